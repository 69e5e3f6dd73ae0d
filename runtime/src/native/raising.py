"""Copies of native functions that hand their exceptions to Rust.

numba, ctypes and cffi print an exception and return a number. Each `*_copy` function here gives the
address of code that does the same work, and the object that owns it, or None if it needs no copy.
"""

import gc
import itertools
import math
import operator
import sys
import weakref
from typing import Any, Callable, Dict, Optional, Sequence, Tuple

Copy = Tuple[int, object]

# Rust sets these two. The second has the addresses of its functions, by the names they replace.
deliver: Callable[[BaseException], None] = globals()["deliver"]
STAND_INS: Dict[str, int] = globals()["STAND_INS"]

# numba never frees machine code, so a library is copied once.
numba_copies: "weakref.WeakKeyDictionary[Any, Copy]" = weakref.WeakKeyDictionary()
serial_numbers = itertools.count()


def numba_copy(library: Any, entry: str) -> Copy:
    """Link the library's code again, with Rust's `STAND_INS`."""
    from llvmlite import binding
    from numba.core.compiler_lock import global_compiler_lock

    with global_compiler_lock:
        if library not in numba_copies:
            # All libraries share one table of symbols, and a process may hold this crate twice.
            name = f"python_capi.{min(STAND_INS.values())}.{next(serial_numbers)}"
            module = library._get_module_for_linking().clone()
            for function in module.functions:
                if function.name in STAND_INS:
                    stand_in = f"{name}.{function.name}"
                    binding.add_symbol(stand_in, STAND_INS[function.name])
                    function.name = stand_in
                elif function.name == entry:
                    function.name, function.linkage = name, "external"
                elif not function.is_declaration:
                    # Else the linker would take the original, which has the same name.
                    function.linkage = "internal"
            copy = library.codegen.create_library(name)
            copy.add_llvm_module(module)
            numba_copies[library] = copy.get_pointer_to_function(name), copy
        return numba_copies[library]


def ctypes_copy(address: int, thunks: Sequence[Any]) -> Optional[Copy]:
    """Make the callback at `address` again, if it is one of `thunks`."""
    import ctypes

    # ctypes does not tell where a thunk's code is, but the thunk's own bytes hold that address.
    for thunk in thunks:
        count = type(thunk).__basicsize__ // ctypes.sizeof(ctypes.c_size_t)
        if address in (ctypes.c_size_t * count).from_address(id(thunk)):
            break
    else:
        return None
    parameters, body, result_type = gc.get_referents(thunk)[-3:]

    def call(*arguments: Any) -> Any:
        try:
            result = body(*arguments)
            return result_type and stored_exactly(result, result_type)
        except BaseException as error:
            deliver(error)
            return result_type and result_type.__new__(result_type).value

    copy = ctypes.CFUNCTYPE(result_type, *parameters)(call)
    return ctypes.c_size_t.from_address(ctypes.addressof(copy)).value, copy


def stored_exactly(value: Any, kind: Any) -> Any:
    """Give `value`, unless the ctypes class `kind` refuses it, wraps it or makes it infinite."""
    place = kind.__new__(kind)
    place.value = value
    if kind._type_ in "bBhHiIlLqQ":
        fits = place.value == operator.index(value)
    else:
        fits = kind._type_ != "f" or math.isinf(place.value) == math.isinf(value)
    if not fits:
        raise OverflowError(f"expected a number that fits in {kind.__name__}, got {value}")
    return value


def cffi_copy(callback: Any) -> Optional[Copy]:
    """Make the callback again, unless its `onerror` deals with exceptions."""
    backend = sys.modules["_cffi_backend"]
    signature, body, error_bytes, onerror = gc.get_referents(callback)[-1]
    if onerror is not None:
        return None
    error = None
    if signature.result.kind != "void":
        # cffi widens an integer to a whole word.
        is_last = sys.byteorder == "big" and signature.result.cname != "float"
        start = -backend.sizeof(signature.result) if is_last else 0
        place = backend.newp(backend.new_pointer_type(signature.result))
        backend.memmove(place, error_bytes[start:], backend.sizeof(signature.result))
        error = place[0]

    def report(kind: Any, value: Any, traceback: Any) -> None:
        deliver((value if isinstance(value, kind) else kind(value)).with_traceback(traceback))

    copy = backend.callback(signature, body, error, report)
    return int(backend.cast(backend.new_primitive_type("uintptr_t"), copy)), copy


def numba_adapter(function: Any, count: int, result_type: Any = None) -> Any:
    """Make a dispatcher that passes `count` arguments on, and raises if the result does not fit."""
    from numba import njit, types

    message = f"expected a result that fits in {result_type}"

    def to_integer(result: Any) -> Any:
        narrow = result_type(result)
        if narrow != result or (narrow < 0) != (result < 0):
            raise OverflowError(message)
        return narrow

    def to_float(result: Any) -> Any:
        narrow = result_type(result)
        if math.isinf(narrow) and not math.isinf(result + 0.0):
            raise OverflowError(message)
        return narrow

    names = "".join(f"x{index}, " for index in range(count))
    call = f"function({names})"
    namespace: Dict[str, Any] = {"function": function}
    if isinstance(result_type, (types.Integer, types.Float)):
        namespace["convert"] = njit(
            to_float if isinstance(result_type, types.Float) else to_integer
        )
        call = f"convert({call})"
    return njit(eval(f"lambda {names}: {call}", namespace))
