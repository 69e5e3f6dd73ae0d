"""What the steps call. It leaves `threading` for a worker to import."""

import _thread
import atexit
import contextlib
import gc
import os
import sys
import warnings

# About forking with threads.
warnings.simplefilter("ignore", DeprecationWarning)
shared = list(range(50))
IS_FREE_THREADED = sys.version_info >= (3, 13) and not sys._is_gil_enabled()
local = _thread._local()

# On 3.13t, a fork while another thread starts to collect hangs the child in plain Python too.
if sys.version_info[:2] == (3, 13) and IS_FREE_THREADED:
    gc.disable()
    fork_or_collection = _thread.allocate_lock()
else:
    fork_or_collection = contextlib.nullcontext()


def collect():
    with fork_or_collection:
        gc.collect()


def fork():
    with fork_or_collection:
        return os.fork()


def work(n, callback, memory):
    shared[:] = range(n % 50)
    # Without the GIL, a fork while threads wait for one of these hangs plain Python too.
    own_local = _thread._local() if IS_FREE_THREADED else local
    own_local.value = memory
    return [memory, callback(n), {str(n): 1.5 * n}, own_local]


def fail(memory):
    raise ValueError("failed", memory) if len(shared) % 2 else KeyError(memory)


def cycle(memory):
    box = [memory]
    box.append(box)


latest = {"instance": None, "till": None, "text": ""}
numbers = []
lengths, pairs = {}, []


def share(instance, callback):
    """Use the instance that another thread made, and tie the new one into a cycle."""
    instance.link([instance])
    other, latest["instance"] = latest["instance"] or instance, instance
    try:
        other.deposit(callback)
        assert other.is_balanced
    except RuntimeError as error:
        if "borrow" not in str(error):
            raise
    return other


def share_and_raise(joint, error, till, callback):
    joint.join(joint)
    joint.error, joint.view = error, bytes(joint)
    share(error.account, callback)
    other, latest["till"] = latest["till"], till
    if other is not None:
        till.swap(other)
        other.swap_with_handle(till)
        assert other == till and len(other) == 3
    raise error


def forget_instance():
    latest["instance"] = latest["till"] = None


def exchange(new_numbers, text):
    numbers[:] = new_numbers
    other, latest["text"] = latest["text"], text
    return numbers, other


def containers():
    if len(pairs) > 30:
        lengths.clear()
        pairs.clear()
    return lengths, pairs


def start_asyncio():
    import asyncio
    import logging

    # Development mode warns of each callback that a busy machine has made slow.
    logging.getLogger("asyncio").setLevel(logging.ERROR)
    return asyncio.sleep(0)


async def await_holding(awaitable, memory):
    return await awaitable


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


def report_unless_interrupted(unraisable):
    if unraisable.exc_type is not KeyboardInterrupt:
        sys.__unraisablehook__(unraisable)


sys.unraisablehook = report_unless_interrupted


def is_on_main_thread():
    import threading

    return threading.current_thread() is threading.main_thread()


def start_child():
    atexit._clear()
    gc.collect()


class Farewell:
    def __init__(self, log):
        self.log = log
        log.write("written, ")

    def __del__(self):
        self.log.write("freed")
        # A real finalisation would warn of it in development mode.
        if sys.is_finalizing():
            self.log.close()


def prepare_exit(rust_callback):
    # A task that exit refuses never awaits its argument.
    warnings.filterwarnings("ignore", "coroutine 'awaitable' was never awaited")
    atexit.register(rust_callback)
    atexit.register(print, "Python's callback")
    print("buffered")
    # Written by its destructor, to a file that nothing flushes.
    main = sys.modules["__main__"]
    main.farewell = Farewell(open(os.environ["PYTHON_CAPI_STRESS_LOG"], "w"))  # noqa: SIM115


set_switch_interval = sys.setswitchinterval
