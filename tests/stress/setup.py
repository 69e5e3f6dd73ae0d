"""What the steps call. It leaves `threading` for a worker to import."""

import atexit
import gc
import os
import sys
import warnings

# About forking with threads.
warnings.simplefilter("ignore", DeprecationWarning)
shared = list(range(50))
local = __import__("_thread")._local()


def work(n, callback, memory):
    shared[:] = range(n % 50)
    local.value = memory
    return [memory, callback(n), {str(n): 1.5 * n}]


def fail(memory):
    raise ValueError("failed", memory) if len(shared) % 2 else KeyError(memory)


def cycle(memory):
    box = [memory]
    box.append(box)


def on_python_thread(callback, memory):
    import threading

    results = []
    thread = threading.Thread(target=lambda: results.append(work(3, callback, memory)[1]))
    thread.start()
    thread.join()
    return results[0]


def spin():
    while True:
        pass


def is_on_main_thread():
    import threading

    return threading.current_thread() is threading.main_thread()


def start_child():
    atexit._clear()
    gc.collect()


def prepare_exit(rust_callback):
    atexit.register(rust_callback)
    atexit.register(print, "Python's callback")
    print("buffered")


fork, set_switch_interval = getattr(os, "fork", None), sys.setswitchinterval
