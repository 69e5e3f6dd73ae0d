"""What every script of these tests can use."""

import copy  # noqa: F401
import gc  # noqa: F401
import inspect
import pickle  # noqa: F401
import sys  # noqa: F401
import threading
import weakref  # noqa: F401


def same(got, expected):
    assert got == expected and type(got) is type(expected), f"{got!r} is not {expected!r}"


def raises(kind, text, function, *args, **kwargs):
    try:
        result = function(*args, **kwargs)
    except kind as error:
        assert text in str(error), f"{text!r} is not in {error!r}"
    else:
        raise AssertionError(f"got {result!r} in place of {kind}")


def signature(function):
    return str(inspect.signature(function))


def in_threads(count, work):
    barrier, results = threading.Barrier(count), []

    def run():
        barrier.wait()
        results.append(work())

    threads = [threading.Thread(target=run) for _ in range(count)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(results) == count, "a thread failed"
    return results
