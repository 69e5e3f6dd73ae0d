"""Write a module's stub from its live objects, and from the types that Rust recorded."""

from __future__ import annotations

import builtins
import enum
import inspect
import keyword
import re
import sys
import unicodedata
from collections.abc import Mapping, Sequence
from types import FunctionType, ModuleType
from typing import Any, Iterator, NamedTuple

# A type expression, a class, or a pair of a generic class's name (or "|") and a list of hints.
# Or a dict with the "base", "name" and "fields" of a derived struct.
Hint = Any
ANY = "typing.Any"
SELF = "typing_extensions.Self"

POSITIONAL_ONLY, POSITIONAL_OR_KEYWORD, VAR_POSITIONAL, KEYWORD_ONLY, VAR_KEYWORD = range(5)
# Every module has these, and type checkers know it.
IMPLICIT = re.compile(r"__(name|doc|package|loader|spec|file|path|cached|builtins|annotations)__")
STRING_OR_NAME = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\b([^\W\d][\w.]*)""")
VALUE_HINTS: dict[type, str] = {
    **{scalar: scalar.__name__ for scalar in (bool, int, float, complex, str, bytes, bytearray)},
    **{collection: f"{collection.__name__}[{ANY}]" for collection in (list, set, frozenset)},
    tuple: f"tuple[{ANY}, ...]",
    dict: f"dict[{ANY}, {ANY}]",
}
TPFLAGS_BASETYPE = 1 << 10
COLLECTION_METHODS = {*dir(Mapping), *dir(Sequence)} - {*dir(object)}
# Such a member need not have the type of the one that it overrides: it may take no slice, take
# only its own class, describe another constructor, or be `None`.
MAY_DIFFER = "  # type: ignore[{}, unused-ignore]"


class Member(NamedTuple):
    """A `Description` of `description.rs`."""

    name: str
    doc: str
    role: str
    is_async: bool
    # The name, kind, default as text, and type of each.
    parameters: list[tuple[str, int, str | None, Hint]]
    returns: Hint


def is_name(name: object) -> bool:
    """Whether source code can spell the name. The parser normalises identifiers."""
    return (
        isinstance(name, str)
        and name.isidentifier()
        and not keyword.iskeyword(name)
        and unicodedata.normalize("NFKC", name) == name
    )


def is_importable(cls: type) -> bool:
    """Whether the class is where its `__module__` and `__name__` say."""
    module = sys.modules.get(cls.__module__)
    names = [*cls.__module__.split("."), cls.__name__]
    return all(map(is_name, names)) and getattr(module, cls.__name__, None) is cls


def is_text_enum(cls: type) -> bool:
    """Such a class is spelt out, since a stub serves every version and `StrEnum` is new in 3.11."""
    return cls.__bases__ in ((str, enum.Enum), (getattr(enum, "StrEnum", None),))


def omitted(name: object) -> list[str]:
    return [f"# Left out, since Python code cannot spell the name: {name!a}"]


def docstring(doc: object) -> list[str]:
    """The lines of a literal whose value is the text, whatever characters it has."""
    if not isinstance(doc, str) or not doc.strip():
        return []
    text = re.sub(r'\\|"(?="|\Z)', r"\\\g<0>", doc.strip("\n"))
    text = "".join(c if c == "\n" or c.isprintable() else ascii(c)[1:-1] for c in text)
    return ('"""' + text + ('\n"""' if "\n" in text else '"""')).split("\n")


def block(heading: str, body: list[str]) -> list[str]:
    if not body:
        return [f"{heading}: ..."]
    return [f"{heading}:", *(line and f"    {line}" for line in body)]


def alternatives(hint: Hint) -> list[Hint]:
    """The members of a union and of the unions in it, or else the hint alone."""
    if isinstance(hint, tuple) and hint[0] == "|":
        return [each for member in hint[1] for each in alternatives(member)]
    return [hint]


def item_hint(collection: Hint) -> Hint:
    """The type of one of `*args` or `**kwargs`, from that of them all."""
    first = next(iter(alternatives(collection)), None)
    if isinstance(first, tuple) and first[0] == "tuple":
        return ("|", first[1])
    return first[1][-1] if isinstance(first, tuple) and first[1] else ANY


def abstract_base(cls: type, members: list[Member]) -> Hint | None:
    """`Mapping[K, V]` or `Sequence[T]`, for a class that is one while its base is not."""
    for kind in (Mapping, Sequence):
        if issubclass(cls, kind) and not issubclass(cls.__mro__[1], kind):
            getters = [each for each in members if each.name == "__getitem__" and each.parameters]
            key, value = (
                (getters[0].parameters[0][3], getters[0].returns) if getters else (ANY, ANY)
            )
            return f"collections.abc.{kind.__name__}", [key, value] if kind is Mapping else [value]
    return None


def supplied_members(cls: type, members: list[Member]) -> Iterator[Member]:
    """What the class has besides its own members, where a checker would assume otherwise."""
    for member in members:
        if member.role == "Constructor" and issubclass(cls, BaseException):
            yield member._replace(name="__init__", doc="", role="Method", returns="None")
    abstract = abstract_base(cls, members)
    key, value = (abstract[1][0], abstract[1][-1]) if abstract else (ANY, ANY)
    mixins: dict[Any, tuple[list[tuple[str, str | None, Hint]], Hint]] = {
        Mapping.get: ([("key", None, key), ("default", "None", ANY)], ("|", [value, ANY])),
        Sequence.count: ([("value", None, ANY)], "int"),
        Sequence.index: (
            [("value", None, ANY), ("start", "0", "int"), ("stop", "None", "int | None")],
            "int",
        ),
    }
    for function, (parameters, returns) in mixins.items():
        if any(each is function for each in vars(cls).values()):
            named = [(each[0], POSITIONAL_OR_KEYWORD, each[1], each[2]) for each in parameters]
            yield Member(function.__name__, "", "Method", False, named, returns)
    is_unset = {
        "__reversed__": vars(cls).get("__reversed__", True) is None,
        "__hash__": cls.__hash__ is None and cls.__mro__[1].__hash__ is not None,
    }
    for name in is_unset:
        if is_unset[name] and all(member.name != name for member in members):
            yield Member(name, "", "Constant", False, [], "None")


class Writer:
    """Declares one module's members, and gathers the imports that they need."""

    def __init__(self, module: ModuleType, rust: Any) -> None:
        self.module = module
        self.rust = rust
        self.values = {
            name: value
            for name, value in vars(module).copy().items()
            if not IMPLICIT.fullmatch(str(name))
        }
        # The `(module, name)` that each imported name stands for.
        self.imports: dict[str, tuple[str, str]] = {}
        # The name of each class that the stub defines.
        self.classes: dict[type, str] = {}
        # Those that only appear in signatures, and are still to be defined.
        self.pending: list[type] = []
        # The lines that define each class which stands for a derived struct.
        self.records: dict[str, list[str]] = {}
        # The members of the class that is being written. In its body they hide other names.
        self.class_scope: set[str] = set()
        for name, value in self.values.items():
            is_ours = is_name(name) and isinstance(value, type) and self.is_defined_here(value)
            # A class that is here under several names is defined under its own.
            if is_ours and (value not in self.classes or name == value.__name__):
                self.classes[value] = name

    def members_of(self, holder: object) -> list[Member] | None:
        """What Rust recorded in a class, or in a function's `__self__`."""
        members = self.rust.members_in(vars(holder))
        return None if members is None else [Member(*member) for member in members]

    def is_defined_here(self, cls: type) -> bool:
        """A class that claims a parent package is ours too: the package imports it from here."""
        is_ours = f"{self.module.__name__}.".startswith(f"{cls.__module__}.")
        return is_ours or not is_importable(cls)

    def is_taken(self, name: str) -> bool:
        used = (self.values, self.class_scope, self.classes.values(), self.imports, self.records)
        return any(name in names for names in used)

    def unused(self, name: str) -> str:
        while self.is_taken(name):
            # Not two leading underscores, which a class's body would mangle.
            name = f"{name}_" if name.startswith("_") else f"_{name}"
        return name

    def refer(self, module: str, name: str) -> str:
        """How to spell `module.name` at this place. It is imported, under an alias if hidden."""
        if module == self.module.__name__ and name not in self.class_scope:
            return name
        if module == "builtins" and not self.is_taken(name):
            return name
        for local, source in self.imports.items():
            if source == (module, name) and local not in self.class_scope:
                return local
        local = self.unused(name)
        self.imports[local] = (module, name)
        return local

    def refer_to_class(self, cls: type) -> str:
        if cls not in self.classes:
            if is_importable(cls):
                return self.refer(cls.__module__, cls.__name__)
            self.classes[cls] = self.unused(cls.__name__ if is_name(cls.__name__) else "Unnamed")
            self.pending.append(cls)
        return self.refer(self.module.__name__, self.classes[cls])

    def define_record(self, name: str, record: dict[str, Any]) -> list[str]:
        """The `TypedDict` that a derived struct becomes, or the `Protocol` that it is read from."""
        outer_scope, self.class_scope = self.class_scope, set()
        base = self.spell(record["base"])
        if record["base"] == "typing.TypedDict":
            items = ", ".join(f"{key!a}: {self.spell(hint)}" for key, hint in record["fields"])
            lines = [f"{name} = {base}({name!r}, {{{items}}})"]
        else:
            fields = {key: hint for key, hint in record["fields"] if is_name(key)}
            self.class_scope = set(fields)
            getters = [Member(key, "", "Getter", False, [], hint) for key, hint in fields.items()]
            body = [line for getter in getters for line in self.method(getter)]
            lines = block(f"class {name}({base})", body)
        self.class_scope = outer_scope
        return lines

    def refer_to_record(self, record: dict[str, Any]) -> str:
        """Records share a name only if they are defined alike."""
        name = f"_{record['name']}{'Dict' if record['base'] == 'typing.TypedDict' else 'Like'}"
        while "spelt" not in record:
            lines = self.define_record(name, record)
            if self.records.get(name) == lines or not self.is_taken(name):
                self.records[name], record["spelt"] = lines, name
            name += "_"
        return str(record["spelt"])

    def spell(self, hint: Hint) -> str:
        if isinstance(hint, dict):
            return self.refer_to_record(hint)
        if isinstance(hint, type):
            return self.refer_to_class(hint)
        if isinstance(hint, str):
            return self.spell_expression(hint)
        head, arguments = hint
        if head == "|":
            members = dict.fromkeys(map(self.spell, alternatives(hint)))
            return " | ".join(members) or self.spell("typing.NoReturn")
        return f"{self.spell(head)}[{', '.join(map(self.spell, arguments)) or '()'}]"

    def spell_expression(self, text: str) -> str:
        def resolve(match: re.Match[str]) -> str:
            module, _, name = (match[1] or "").rpartition(".")
            if module or (is_name(name) and hasattr(builtins, name)):
                return self.refer(module or "builtins", name)
            return match[0]

        try:
            # As it will stand in the stub, where a comment or a second line would do harm.
            compile(f"def f() -> {text}: ...", "<type hint>", "exec")
            compile(text, "<type hint>", "eval")
        except (SyntaxError, ValueError):
            raise ValueError(f"the TypeHint {text!r} is not a type in Python's syntax") from None
        return STRING_OR_NAME.sub(resolve, text)

    def value_hint(self, value: object) -> Hint:
        cls = type(value)
        if cls in self.classes or self.members_of(cls) is not None or isinstance(value, enum.Enum):
            return cls
        return VALUE_HINTS.get(cls, ANY)

    def define(self, member: Member, receiver: str | None = None) -> list[str]:
        words = []
        if receiver:
            while any(name == receiver for name, *_ in member.parameters):
                receiver += "_"
            words.append((POSITIONAL_OR_KEYWORD, receiver))
        for name, kind, default, hint in member.parameters:
            spelt = self.spell(item_hint(hint) if kind in (VAR_POSITIONAL, VAR_KEYWORD) else hint)
            words.append((kind, f"{name}: {spelt}" + (f" = {default}" if default else "")))
        start = "async def" if member.is_async else "def"
        signature = f"({self.rust.parameter_list(words)}) -> {self.spell(member.returns)}"
        return block(f"{start} {member.name}{signature}", docstring(member.doc))

    def describe(self, function: Any) -> Member:
        """What Rust recorded of a function, or else what `inspect` finds."""
        # An `async fn` is a wrapper that only passes for a function.
        wrapped = None if type(function) is FunctionType else getattr(function, "__wrapped__", None)
        owner = getattr(wrapped or function, "__self__", None)
        members = self.members_of(owner) if isinstance(owner, ModuleType) else None
        if members:
            return members[0]
        try:
            signature = inspect.signature(function)
        except (TypeError, ValueError):
            signature = inspect.signature(lambda *args, **kwargs: None)
        parameters = [
            (name, int(p.kind), None if p.default is p.empty else self.rust.literal(p.default), ANY)
            for name, p in signature.parameters.items()
        ]
        is_async = inspect.iscoroutinefunction(function)
        return Member("", function.__doc__ or "", "Function", is_async, parameters, ANY)

    def method(self, member: Member) -> list[str]:
        name, role = member.name, member.role
        if role == "Constructor":
            return self.define(member._replace(returns=SELF), "cls")
        if role == "Constant":
            return [f"{name}: {self.spell(('typing.ClassVar', [member.returns]))}"]
        if role == "Getter":
            return [f"@{self.spell('property')}", *self.define(member, "self")]
        if role == "Setter":
            setter = member._replace(doc="", returns="None")
            return [f"@{name}.setter", *self.define(setter, "self")]
        if role == "StaticMethod":
            return [f"@{self.spell('staticmethod')}", *self.define(member)]
        if role == "ClassMethod":
            return [f"@{self.spell('classmethod')}", *self.define(member, "cls")]
        if name in ("__eq__", "__ne__"):
            # An operand of another type is no error here: Python falls back on identity.
            member = member._replace(parameters=[(*p[:3], "object") for p in member.parameters])
        return self.define(member, "self")

    def methods(self, cls: type, members: list[Member]) -> Iterator[str]:
        is_enum, is_collection = issubclass(cls, enum.Enum), issubclass(cls, (Mapping, Sequence))
        is_derived = self.members_of(cls.__mro__[1]) is not None
        members = [*members, *supplied_members(cls, members)]
        if not is_enum and not any(member.role == "Constructor" for member in members):
            # No value has this type, so a checker refuses every call.
            never = ("no_constructor", POSITIONAL_ONLY, None, "typing.NoReturn")
            members = [Member("__new__", "", "Constructor", False, [never], SELF), *members]
        getters = {member.name for member in members if member.role == "Getter"}
        setters = {member.name: member for member in members if member.role == "Setter"}
        for member in members:
            if not is_name(member.name):
                yield from omitted(member.name)
            elif member.role != "Setter":
                is_special = member.name[:2] == "__" and member.role != "Constructor"
                may_differ = is_collection and member.name in COLLECTION_METHODS
                may_differ |= is_special and is_derived
                for line in self.method(member):
                    if is_special and member.role == "Constant":
                        line += MAY_DIFFER.format("assignment")
                    elif may_differ and line.startswith(("def ", "async def ")):
                        line += MAY_DIFFER.format("override")
                    yield line
                # A setter must follow its getter directly.
                if member.name in setters:
                    yield from self.method(setters[member.name])
            elif member.name not in getters:
                yield f"{member.name}: {self.spell(member.parameters[0][3])}"

    def class_body(self, cls: type, members: list[Member]) -> Iterator[str]:
        # Python before 3.11 gives this text to an enum that has none.
        yield from docstring(cls.__doc__ if cls.__doc__ != "An enumeration." else None)
        if issubclass(cls, enum.Enum):
            for name, variant in cls.__members__.items():
                if is_name(name):
                    yield f"{name} = {self.rust.literal(variant.value)}"
                    yield from docstring(vars(variant).get("__doc__"))
                else:
                    yield from omitted(name)
            if is_text_enum(cls):
                value = ("value", POSITIONAL_OR_KEYWORD, None, "str")
                yield from self.method(Member("__new__", "", "Constructor", False, [value], SELF))
                yield from self.method(Member("value", "", "Getter", False, [], "str"))
        if self.members_of(cls) is not None:
            yield from self.methods(cls, members)
        if issubclass(cls, enum.Enum):
            return
        for name, value in vars(cls).copy().items():
            if any(getattr(base, str(name), base) is value for base in (Mapping, Sequence)):
                continue
            if is_name(name) and name[0] != "_" and all(name != each.name for each in members):
                hint = self.value_hint(value)
                yield f"{name}: {self.spell(hint if hint == ANY else ('typing.ClassVar', [hint]))}"

    def define_class(self, cls: type) -> list[str]:
        recorded, decorators = self.members_of(cls), []
        if self.values.get(self.classes[cls]) is not cls:
            decorators.append("typing.type_check_only")
        if not cls.__flags__ & TPFLAGS_BASETYPE:
            decorators.append("typing.final")
        elif recorded is not None and not issubclass(cls, enum.Enum):
            decorators.append("typing_extensions.disjoint_base")
        lines = [f"@{self.spell(decorator)}" for decorator in decorators]
        abstract = abstract_base(cls, recorded) if recorded else None
        own_bases = (str, enum.Enum) if is_text_enum(cls) else cls.__bases__
        hints = [base for base in (*own_bases, abstract) if base not in (object, None)]
        bases = ", ".join(map(self.spell, hints))
        self.class_scope = {*vars(cls), *getattr(cls, "__members__", ())}
        body = list(self.class_body(cls, recorded or []))
        self.class_scope = set()
        return lines + block(f"class {self.classes[cls]}" + (bases and f"({bases})"), body)

    def declare(self, name: str, value: object) -> list[str]:
        if not is_name(name):
            return omitted(name)
        if name == "__all__" and isinstance(value, (list, tuple)):
            return [f"__all__ = [{', '.join(map(self.rust.literal, value))}]"]
        if isinstance(value, type):
            if self.classes.get(value) == name:
                return self.define_class(value)
            return [f"{name} = {self.spell(value)}"]
        if isinstance(value, ModuleType) and all(map(is_name, value.__name__.split("."))):
            parent, _, child = value.__name__.rpartition(".")
            if child == name:
                # Only this form makes an import public.
                return [(parent and f"from {parent} ") + f"import {name} as {name}"]
        if inspect.isbuiltin(value) or inspect.isfunction(value):
            return self.define(self.describe(value)._replace(name=name))
        return [f"{name}: {self.spell(self.value_hint(value))}"]

    def import_lines(self) -> list[str]:
        by_module: dict[str, list[str]] = {}
        for local, (module, name) in sorted(self.imports.items(), key=lambda pair: pair[1]):
            by_module.setdefault(module, []).append(name if name == local else f"{name} as {local}")
        return [f"from {module} import {', '.join(names)}" for module, names in by_module.items()]


def write(module: ModuleType, rust: Any) -> str:
    """The stub. `rust` has the functions that `mod.rs` makes."""
    writer = Writer(module, rust)
    parts = [writer.declare(name, value) for name, value in writer.values.items()]
    while writer.pending:
        parts.append(writer.define_class(writer.pending.pop(0)))
    parts = [*writer.records.values(), *parts]
    parts = [docstring(vars(module).get("__doc__")), writer.import_lines(), *parts]
    return "\n".join("".join(f"{line}\n" for line in part) for part in parts if part)
