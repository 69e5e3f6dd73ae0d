"""What Python sees of a Rust function. It imports ctypes and numba only when asked for them."""

import sys
from typing import Any, Callable, List, NoReturn, Tuple

# A member of `numba.types`, and how many pointers go around it.
Type = Tuple[str, int]

CTYPES_NAMES = {
    "boolean": "c_bool",
    "float32": "c_float",
    "float64": "c_double",
    "complex128": "c_double_complex",
    "voidptr": "c_void_p",
}

# numba does not widen these in the register, and Rust relies on its caller to.
NARROW = ("boolean", "int8", "uint8", "int16", "uint16")


def ctypes_type(name: str, pointers: int) -> Any:
    import ctypes

    if name == "void":
        return None
    found = getattr(ctypes, CTYPES_NAMES.get(name, "c_" + name), None)
    if found is None:
        raise TypeError(f"this Python's ctypes has no type for {name}")
    for _ in range(pointers):
        found = ctypes.POINTER(found)
    return found


def numba_type(name: str, pointers: int) -> Any:
    from numba import types

    found = getattr(types, name)
    for _ in range(pointers):
        found = types.CPointer(found)
    return found


class NativeFunction:
    """A native function that Python can call, and that numba takes as a first-class function."""

    def __init__(
        self,
        address: int,
        result: Type,
        parameters: List[Type],
        owner: object,
        stored_exactly: Callable[[Any, Any], Any],
    ) -> None:
        self._address = address
        self._result = result
        self._parameters = parameters
        self._owner = owner
        self._stored_exactly = stored_exactly
        self._ctypes: Any = None
        self._function_type: Any = None

    def __wrapper_address__(self) -> int:
        return self._address

    def signature(self) -> Any:
        """A numba signature, or its text if numba is not loaded."""
        if sys.modules.get("numba") is None:
            return self._text()
        return numba_type(*self._result)(*(numba_type(*each) for each in self._parameters))

    @property
    def _numba_type_(self) -> Any:
        if self._function_type is None:
            from numba import types

            for name, pointers in self._parameters:
                if name in NARROW and not pointers:
                    raise TypeError(f"numba cannot pass {name} to {self!r}: take 32 bits or more")
            self._function_type = types.FunctionType(self.signature())
        return self._function_type

    @property
    def ctypes(self) -> Any:
        """The same function as a ctypes object."""
        if self._ctypes is None:
            import ctypes

            types = (ctypes_type(*each) for each in [self._result, *self._parameters])
            function: Any = ctypes.CFUNCTYPE(*types)(self._address)
            function._owner = self._owner
            self._ctypes = function
        return self._ctypes

    def __call__(self, *arguments: Any) -> Any:
        # By itself ctypes would pass on extra arguments, and wrap a number that does not fit.
        if len(arguments) != len(self._parameters):
            count = len(self._parameters)
            raise TypeError(f"{self!r} takes {count} argument(s), got {len(arguments)}")
        for argument, (name, pointers), kind in zip(
            arguments, self._parameters, self.ctypes.argtypes
        ):
            if not (pointers or name == "voidptr" or isinstance(argument, kind)):
                self._stored_exactly(argument, kind)
        return self.ctypes(*arguments)

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot pickle {self!r}: its address means nothing to another process")

    def __repr__(self) -> str:
        return f"<native function {self._text()}>"

    def _text(self) -> str:
        result, *parameters = (name + "*" * n for name, n in [self._result, *self._parameters])
        return f"{result}({', '.join(parameters)})"
