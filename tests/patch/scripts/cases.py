"""Single cases, through `toolbox.patch`."""

import collections
import datetime
import functools
import gc
import pickle
import threading
import types
import weakref
from collections import deque

import numpy
import toolbox
from common import CALLS, always, always_raises, patched, raises, run_tests, snapshot, traced
from numpy import ndarray


def test_an_attribute_looked_up_before_it_is_added():
    for cls, instance in [(ndarray, numpy.zeros(1)), (str, "a")]:
        always_raises(lambda x=instance: x.added(), AttributeError)
        with patched(cls, "added", lambda self: 7) as original:
            assert original is None
            always(lambda x=instance: x.added(), 7)
        always_raises(lambda x=instance: x.added(), AttributeError)


def test_int_whose_tp_dict_is_null_from_3_12():
    before = snapshot(int)
    with patched(int, "bit_length", lambda self: original(self) + 100) as original:
        always(lambda: ((5).bit_length(), True.bit_length()), (103, 101))
    with patched(int, "__iter__", lambda self: iter(range(self))):
        always(lambda: list(3), [0, 1, 2])
    always(lambda: (5).bit_length(), 3)
    assert snapshot(int) == before


def test_ndarray_is_constructible_after_new_is_reverted():
    class Early(ndarray):
        def __init__(self, shape, dtype):
            self.given = shape

    calls = []
    with traced(ndarray, "__new__", calls):

        class Late(Early):
            pass

        always(lambda: [cls(2, dtype="i1").shape for cls in (ndarray, Early, Late)], [(2,)] * 3)
    always(lambda: [cls(2, dtype="i1").shape for cls in (ndarray, Early, Late)], [(2,)] * 3)
    assert len(calls) == 3 * CALLS
    assert pickle.loads(pickle.dumps(numpy.ones(2))).tolist() == [1, 1]


def test_new_cannot_make_a_broken_instance():
    with patched(ndarray, "__new__", lambda cls, *args: object.__new__(cls)) as original:
        always_raises(lambda: ndarray(2), TypeError, "not safe")
        for arguments in [(), (5,), (int,), (object,)]:
            always_raises(lambda a=arguments: original(*a), TypeError)
    with patched(ndarray, "__new__", lambda cls: "text"):
        always_raises(ndarray, TypeError, "returned str")
    with patched(
        dict, "fromkeys", classmethod(lambda cls, keys: original(cls, keys, 1))
    ) as original:
        always(lambda: dict.fromkeys("a"), {"a": 1})
    with traced(BaseException, "__new__", []) as original:
        always_raises(lambda: original(OSError), TypeError, "cannot make")


def test_originals_of_object_ignore_the_other_constructors_arguments():
    class Plain:
        def __init__(self, value):
            self.value = value

    with traced(Plain, "__new__", []), traced(ndarray, "__init__", []):
        always(lambda: (Plain(1).value, ndarray(2).shape), (1, (2,)))
    always(lambda: Plain(1).value, 1)


def test_a_c_subtype_can_still_call_its_base():
    with patched(dict, "__repr__", lambda self: "patched"):
        always(lambda: repr({}), "patched")
        always(lambda: repr(collections.defaultdict()), "defaultdict(None, {})")
    calls = []
    with traced(collections.defaultdict, "__repr__", calls), traced(dict, "__repr__", calls):
        always(lambda: repr(collections.defaultdict()), "defaultdict(None, {})")
    assert len(calls) == CALLS


def test_a_c_subtype_inherits():
    with patched(datetime.date, "__neg__", lambda self: self.day):
        always(lambda: -datetime.datetime(2000, 1, 2), 2)
    always_raises(lambda: -datetime.datetime(2000, 1, 2), TypeError)


def test_bases_and_types_that_share_a_table_are_untouched():
    mapping = {1: 2}
    with patched(type(mapping.keys()), "__sub__", lambda self, other: "patched"):
        always(lambda: (mapping.keys() - set(), mapping.items() - set()), ("patched", {(1, 2)}))
    ordered = collections.OrderedDict()
    with patched(type(ordered), "__contains__", lambda self, key: True):
        always(lambda: (0 in ordered, 0 in mapping), (True, False))


def test_a_table_that_was_added_goes_away():
    def repeat():
        count = 2
        count *= [0]
        return count

    with patched(int, "__len__", lambda self: self):
        always(lambda: len(5), 5)
    always(repeat, [0, 0])


def test_a_sequence_keeps_its_own_in_place_add():
    class Other:
        def __radd__(self, left):
            return "reflected"

    def extends_in_place(cls):
        before = after = cls()
        after += "a"
        return before is after

    with patched(deque, "__add__", lambda self, other: "patched"):
        late = type("Late", (deque,), {})
        always(lambda: (deque() + 1, late() + 1), ("patched", "patched"))
        always(lambda: (extends_in_place(deque), extends_in_place(late)), (True, True))
    always(lambda: (late("a") + late("b"), late() + Other()), (deque("ab"), "reflected"))


def test_attribute_access_of_a_type_with_its_own():
    local, calls = threading.local(), []

    def use():
        local.value = 1
        value = local.value
        del local.value
        return value

    for name in ["__setattr__", "__delattr__", "__getattribute__"]:
        before = snapshot(type(local))
        with traced(type(local), name, calls):
            always(use, 1)
        assert calls.count(name) == CALLS
        assert snapshot(type(local)) == before


def test_a_loop_outlives_the_next_that_was_added():
    def step(self):
        revert()
        return 1

    with patched(types.SimpleNamespace, "__iter__", lambda self: self):
        _, revert = toolbox.patch(types.SimpleNamespace, "__next__", step)
        try:
            for _ in types.SimpleNamespace():
                pass
        except TypeError:
            return
    raise AssertionError("the loop did not fail")


def test_patches_stack_and_revert_in_any_order():
    def add(amount):
        original, revert = toolbox.patch(deque, "__len__", lambda self: original(self) + amount)
        return revert

    reverts = [add(1), add(10), add(100)]
    for index, length in [(1, 101), (1, 101), (0, 100), (2, 0)]:
        reverts[index]()
        always(lambda: len(deque()), length)


def test_reverting_from_inside_the_replacement():
    def once(self, index):
        revert()
        gc.collect(0)
        return original(self, index) + 1

    values = numpy.arange(3)
    # Without the GIL there are no generations, and each collection would examine every object.
    gc.freeze()
    for _ in range(CALLS):
        original, revert = toolbox.patch(ndarray, "__getitem__", once)
        assert (values[1], values[1]) == (2, 1)
    gc.unfreeze()


def test_exceptions_and_endless_recursion_propagate():
    values = numpy.arange(3)
    with patched(ndarray, "__getitem__", lambda self, index: 1 / 0):
        always_raises(lambda: values[0], ZeroDivisionError)
    for replacement in [lambda self: len(self), len]:
        with patched(ndarray, "__len__", replacement):
            try:
                len(values)
            except RecursionError:
                continue
        raise AssertionError("no RecursionError")


def test_a_faulty_constructor_of_an_exception_does_not_abort():
    def fails_while_handling(action):
        try:
            raise KeyError
        except KeyError:
            raises(action, RecursionError, "keeps raising")

    for name in ["__new__", "__init__"]:
        with patched(TypeError, name, lambda: 0):
            fails_while_handling(lambda: 1 + "a")
        with patched(AttributeError, name, lambda self, *args, **keywords: self.misspelt):
            fails_while_handling(lambda: None.missing)


def test_the_original_checks_its_arguments():
    with traced(ndarray, "__getitem__", []) as original:
        for arguments in [(), ([1], 0), (numpy.zeros(1),)]:
            always_raises(lambda a=arguments: original(*a), TypeError)
        always_raises(lambda: numpy.zeros(1)[1], IndexError)


def test_any_callable_gets_the_instance():
    class Callable:
        def __call__(self, instance):
            return instance

    instance = deque()
    for replacement in [Callable(), Callable().__call__, functools.partial(Callable()), max]:
        with patched(deque, "same", replacement):
            instance = deque([deque()]) if replacement is max else deque()
            always(lambda x=instance: x.same(), deque())
    with patched(deque, "same", len):
        always_raises(type(vars(deque)["same"]), TypeError)


def test_properties_and_values():
    values = numpy.zeros((2, 3))
    with patched(ndarray, "shape", property(lambda self: original(self)[::-1])) as original:
        always(lambda: values.shape, (3, 2))
    with patched(str, "answer", 42), patched(datetime.date, "__hash__", None):
        always(lambda: "".answer, 42)
        always_raises(lambda: hash(datetime.date.min), TypeError, "unhashable")
    with patched(object, "everywhere", property(lambda self: 1)):
        always(lambda: ("".everywhere, values.everywhere), (1, 1))
    always(lambda: values.shape, (2, 3))


def test_an_assignment_over_a_patch_stays():
    class Plain:
        pass

    with patched(Plain, "__len__", lambda self: 1):
        Plain.__len__ = lambda self: 2
        with patched(Plain, "__len__", lambda self: original(self) + 1) as original:
            always(lambda: len(Plain()), 3)
    always(lambda: len(Plain()), 2)


def test_a_patch_outlives_its_revert_function_and_keeps_no_subclass_alive():
    subclass = weakref.ref(type("Sub", (types.SimpleNamespace,), {}))
    toolbox.patch(types.SimpleNamespace, "__invert__", lambda self: 1)
    gc.collect()
    assert subclass() is None
    always(lambda: ~types.SimpleNamespace(), 1)


def test_a_destructor_may_revert():
    class Reverts:
        def __del__(self):
            self.revert()

        def __call__(self, instance):
            return 1

    replacement = Reverts()
    _, replacement.revert = toolbox.patch(deque, "__neg__", lambda self: 2)
    _, revert = toolbox.patch(deque, "__neg__", replacement)
    del replacement
    revert()
    always_raises(lambda: -deque(), TypeError)


def test_refusals_change_nothing():
    for cls, name, replacement, kind, text in [
        (int, "__add__", max, RuntimeError, "partial"),
        (list, "__getitem__", max, RuntimeError, "partial"),
        (dict, "__new__", max, RuntimeError, "partial"),
        (str, "__hash__", max, RuntimeError, "partial"),
        (type, "__eq__", max, RuntimeError, "partial"),
        (object, "__len__", max, RuntimeError, "partial"),
        (object, "__getattribute__", max, RuntimeError, "needs it"),
        (type, "__call__", max, RuntimeError, "needs it"),
        (types.FunctionType, "__call__", max, RuntimeError, "needs it"),
        (types.GeneratorType, "__new__", max, RuntimeError, "only C code"),
        (ndarray, "__del__", max, RuntimeError, "weakref.finalize"),
        (ndarray, "__class__", int, RuntimeError, "keeps that attribute"),
        (ndarray, "__buffer__", max, RuntimeError, "buffer"),
        (ndarray, "__len__", 5, TypeError, "callable"),
        (ndarray, "a\0b", max, ValueError, "NUL"),
    ]:
        before = snapshot(cls)
        raises(functools.partial(toolbox.patch, cls, name, replacement), kind, text)
        assert snapshot(cls) == before
    raises(lambda: toolbox.patch(5, "a", 1), TypeError, "expected a type, got int")


run_tests(globals())
