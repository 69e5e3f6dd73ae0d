"""Two extensions, each with a copy of the crate, patch the same types."""

import importlib.util
import os
import shutil
from collections import OrderedDict, deque

import toolbox as first

folder = os.path.join(os.path.dirname(first.__file__), "second")
os.mkdir(folder)
spec = importlib.util.spec_from_file_location("toolbox", shutil.copy(first.__file__, folder))
second = importlib.util.module_from_spec(spec)
spec.loader.exec_module(second)


class Derived(deque):
    pass


def is_refused(cls, name):
    try:
        _, revert = second.patch(cls, name, lambda *_: "second")
    except RuntimeError as error:
        assert "another library" in str(error), error
        return True
    revert()
    return False


for name, others in [
    ("__sub__", [(deque, "__sub__"), (deque, "__rsub__"), (Derived, "__sub__")]),
    ("copy", [(deque, "copy")]),
]:
    reverts = [first.patch(deque, name, lambda *_: "first")[1] for _ in range(2)]
    for revert in reverts:
        assert all(is_refused(*other) for other in others), name
        assert not is_refused(deque, "__neg__") and not is_refused(OrderedDict, "__matmul__")
        assert getattr(deque(), name)(1) == "first"
        revert()
    assert not any(is_refused(*other) for other in others), name

assert deque("a").copy() == deque("a") and not hasattr(deque, "__sub__")
