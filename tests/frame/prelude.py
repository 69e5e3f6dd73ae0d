"""What the Python side of every test can use. `toolbox` is put into the namespace beforehand."""

import contextlib
import sys

toolbox = globals()["toolbox"]
here = sys._getframe
CO_OPTIMIZED = 1


def by_index(frame):
    """The bound variables, read slot by slot."""
    found = {}
    for index, name in enumerate(toolbox.local_names(frame.f_code)):
        with contextlib.suppress(NameError):
            found.setdefault(name, toolbox.frame_local(frame, index))
    return found


def assert_identical(ours, theirs):
    assert ours.keys() == theirs.keys(), (list(ours), list(theirs))
    for name in ours:
        assert ours[name] is theirs[name], name


def compare(frame):
    """Holds both ways of reading to `f_locals`, and gives the variables."""
    as_dict, indexed = toolbox.frame_locals(frame), by_index(frame)
    expected = dict(frame.f_locals)
    assert_identical(as_dict, expected)
    if frame.f_code.co_flags & CO_OPTIMIZED:
        assert_identical(indexed, expected)
    return as_dict
