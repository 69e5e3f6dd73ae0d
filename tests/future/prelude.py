import asyncio
import contextvars
import gc
import os
import sys
import threading
import time
import warnings

started, ended = threading.Event(), threading.Event()


async def echo(value):
    await asyncio.sleep(0)
    return value


async def throw(error):
    await asyncio.sleep(0)
    raise error


async def forever():
    try:
        started.set()
        await asyncio.Event().wait()
    finally:
        await asyncio.sleep(0.001)
        ended.set()


async def spin():
    started.set()
    while True:
        pass


async def running_loop():
    return asyncio.get_running_loop()


def start_loop(loop):
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    return loop, thread


def close_loop(loop, thread):
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


__all__ = ["contextvars", "gc", "os", "sys", "time", "warnings"]
