"""Write a module's stub from its live objects, and from the types that Rust recorded."""

from __future__ import annotations

import builtins
import enum
import inspect
import keyword
import math
import re
import sys
import unicodedata
from inspect import Parameter
from types import ModuleType
from typing import Any, Callable, Iterable, Iterator, NamedTuple

# A type expression, a class, or a pair of a generic class's name (or "|") and a list of hints.
Hint = Any
ANY = "typing.Any"
SELF = "typing_extensions.Self"

KINDS = (
    Parameter.POSITIONAL_ONLY,
    Parameter.POSITIONAL_OR_KEYWORD,
    Parameter.VAR_POSITIONAL,
    Parameter.KEYWORD_ONLY,
    Parameter.VAR_KEYWORD,
)
STARS: dict[object, str] = {Parameter.VAR_POSITIONAL: "*", Parameter.VAR_KEYWORD: "**"}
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


class Member(NamedTuple):
    """A `Member` of `description.rs`."""

    name: str
    doc: str
    role: str
    is_async: bool
    parameters: list[tuple[str, int, bool, Hint]]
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


def omitted(name: object) -> list[str]:
    return [f"# Left out, since Python code cannot spell the name: {name!a}"]


def literal(value: object) -> str:
    if type(value) is float and math.isfinite(value):
        return repr(value)
    return ascii(value) if type(value) in (type(None), bool, int, str, bytes) else "..."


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


def live_parameters(function: Any) -> list[Parameter] | None:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return None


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


class Writer:
    """Declares one module's members, and gathers the imports that they need."""

    def __init__(
        self, module: ModuleType, members_of: Callable[[object], Any], hints_of: Callable[..., Any]
    ) -> None:
        self.module = module
        self.members_of = members_of
        self.hints_of = hints_of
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
        # The members of the class that is being written. In its body they hide other names.
        self.class_scope: set[str] = set()
        for name, value in self.values.items():
            is_ours = is_name(name) and isinstance(value, type) and self.is_defined_here(value)
            # A class that is here under several names is defined under its own.
            if is_ours and (value not in self.classes or name == value.__name__):
                self.classes[value] = name

    def is_defined_here(self, cls: type) -> bool:
        """A class that claims a parent package is ours too: the package imports it from here."""
        is_ours = f"{self.module.__name__}.".startswith(f"{cls.__module__}.")
        return is_ours or not is_importable(cls)

    def is_taken(self, name: str) -> bool:
        used = (self.values, self.class_scope, self.classes.values(), self.imports)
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

    def spell(self, hint: Hint) -> str:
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

    def parameter_list(self, parameters: Iterable[Parameter]) -> str:
        words: list[str] = []
        slash, has_star = 0, False
        for parameter in parameters:
            if parameter.kind == Parameter.KEYWORD_ONLY and not has_star:
                words.append("*")
            has_star = parameter.kind >= Parameter.VAR_POSITIONAL
            if parameter.kind == Parameter.POSITIONAL_ONLY:
                slash = len(words) + 1
            word = STARS.get(parameter.kind, "") + parameter.name
            if parameter.annotation is not Parameter.empty:
                word += f": {self.spell(parameter.annotation)}"
            if parameter.default is not Parameter.empty:
                word += f" = {literal(parameter.default)}"
            words.append(word)
        if slash:
            words.insert(slash, "/")
        return ", ".join(words)

    def define(self, member: Member, parameters: list[Parameter]) -> list[str]:
        start = "async def" if member.is_async else "def"
        signature = f"({self.parameter_list(parameters)}) -> {self.spell(member.returns)}"
        return block(f"{start} {member.name}{signature}", docstring(member.doc))

    def recorded(self, member: Member, live: object, receiver: str | None = None) -> list[str]:
        """A function or method of the macros. `live` has the values of its defaults."""
        defaults = {each.name: each.default for each in live_parameters(live) or ()}
        parameters = [
            Parameter(
                name,
                KINDS[kind],
                default=defaults.get(name, ...) if has_default else Parameter.empty,
                annotation=item_hint(hint) if KINDS[kind] in STARS else hint,
            )
            for name, kind, has_default, hint in member.parameters
        ]
        if receiver:
            while any(parameter.name == receiver for parameter in parameters):
                receiver += "_"
            parameters.insert(0, Parameter(receiver, Parameter.POSITIONAL_OR_KEYWORD))
        return self.define(member, parameters)

    def function(self, name: str, function: object) -> list[str]:
        members = self.members_of(function)
        if members is not None:
            return self.recorded(Member(*members[0])._replace(name=name), function)
        hints, returns = self.hints_of(function) or ([], ANY)
        parameters = live_parameters(function)
        if parameters is None:
            parameters = [Parameter("args", KINDS[2]), Parameter("kwargs", KINDS[4])]
            hints = []
        hints = hints or [ANY] * len(parameters)
        parameters = [each.replace(annotation=hint) for each, hint in zip(parameters, hints)]
        doc, is_async = function.__doc__ or "", inspect.iscoroutinefunction(function)
        return self.define(Member(name, doc, "Function", is_async, [], returns), parameters)

    def method(self, cls: type, member: Member) -> list[str]:
        name, role = member.name, member.role
        if role == "Constructor":
            return self.recorded(member._replace(returns=SELF), cls, "cls")
        if role == "Constant":
            return [f"{name}: {self.spell(('typing.ClassVar', [member.returns]))}"]
        if role == "Getter":
            return [f"@{self.spell('property')}", *self.recorded(member, None, "self")]
        if role == "Setter":
            setter = member._replace(doc="", returns="None")
            return [f"@{name}.setter", *self.recorded(setter, None, "self")]
        live = getattr(cls, name, None)
        if role == "StaticMethod":
            return [f"@{self.spell('staticmethod')}", *self.recorded(member, live)]
        if role == "ClassMethod":
            return [f"@{self.spell('classmethod')}", *self.recorded(member, live, "cls")]
        if name in ("__eq__", "__ne__"):
            # An operand of another type is no error here: Python falls back on identity.
            member = member._replace(parameters=[(*p[:3], "object") for p in member.parameters])
        return self.recorded(member, live, "self")

    def methods(self, cls: type, members: list[Member]) -> Iterator[str]:
        if not any(member.role == "Constructor" for member in members):
            # No value has this type, so a checker refuses every call.
            never = [("no_constructor", 0, False, "typing.NoReturn")]
            members = [Member("__new__", "", "Constructor", False, never, SELF), *members]
        getters = {member.name for member in members if member.role == "Getter"}
        setters = {member.name: member for member in members if member.role == "Setter"}
        for member in members:
            if not is_name(member.name):
                yield from omitted(member.name)
            elif member.role != "Setter":
                yield from self.method(cls, member)
                # A setter must follow its getter directly.
                if member.name in setters:
                    yield from self.method(cls, setters[member.name])
            elif member.name not in getters:
                yield f"{member.name}: {self.spell(member.parameters[0][3])}"
        if cls.__hash__ is None:
            yield f"__hash__: {self.spell('typing.ClassVar[None]')}  # type: ignore[assignment]"

    def class_body(self, cls: type, members: list[Member]) -> Iterator[str]:
        # Python before 3.11 gives this text to an enum that has none.
        yield from docstring(cls.__doc__ if cls.__doc__ != "An enumeration." else None)
        if issubclass(cls, enum.Enum):
            for name, variant in cls.__members__.items():
                if is_name(name):
                    yield f"{name} = {literal(variant.value)}"
                    yield from docstring(vars(variant).get("__doc__"))
                else:
                    yield from omitted(name)
            return
        if self.members_of(cls) is not None:
            yield from self.methods(cls, members)
        for name, value in vars(cls).copy().items():
            if is_name(name) and name[0] != "_" and all(name != each.name for each in members):
                hint = self.value_hint(value)
                yield f"{name}: {self.spell(hint if hint == ANY else ('typing.ClassVar', [hint]))}"

    def define_class(self, cls: type) -> list[str]:
        recorded, decorators = self.members_of(cls), []
        if self.values.get(self.classes[cls]) is not cls:
            decorators.append("typing.type_check_only")
        if not cls.__flags__ & TPFLAGS_BASETYPE:
            decorators.append("typing.final")
        elif recorded is not None:
            decorators.append("typing_extensions.disjoint_base")
        lines = [f"@{self.spell(decorator)}" for decorator in decorators]
        bases = ", ".join(self.spell(base) for base in cls.__bases__ if base is not object)
        members = [Member(*member) for member in recorded or ()]
        self.class_scope = {*vars(cls), *getattr(cls, "__members__", ())}
        body = list(self.class_body(cls, members))
        self.class_scope = set()
        return lines + block(f"class {self.classes[cls]}" + (bases and f"({bases})"), body)

    def declare(self, name: str, value: object) -> list[str]:
        if not is_name(name):
            return omitted(name)
        if name == "__all__" and isinstance(value, (list, tuple)):
            return [f"__all__ = [{', '.join(map(literal, value))}]"]
        if isinstance(value, type):
            if self.classes.get(value) == name:
                return self.define_class(value)
            return [f"{name} = {self.spell(value)}"]
        if isinstance(value, ModuleType) and all(map(is_name, value.__name__.split("."))):
            parent, _, child = value.__name__.rpartition(".")
            if child == name:
                # Only this form makes an import public.
                return [(parent and f"from {parent} ") + f"import {name} as {name}"]
        if inspect.isbuiltin(value) or inspect.isfunction(value) or self.members_of(value):
            return self.function(name, value)
        return [f"{name}: {self.spell(self.value_hint(value))}"]

    def import_lines(self) -> list[str]:
        by_module: dict[str, list[str]] = {}
        for local, (module, name) in sorted(self.imports.items(), key=lambda pair: pair[1]):
            by_module.setdefault(module, []).append(name if name == local else f"{name} as {local}")
        return [f"from {module} import {', '.join(names)}" for module, names in by_module.items()]


def write(
    module: ModuleType, members_of: Callable[[object], Any], hints_of: Callable[[object], Any]
) -> str:
    """The stub. The two functions give what Rust knows of an object, or `None`."""
    writer = Writer(module, members_of, hints_of)
    parts = [writer.declare(name, value) for name, value in writer.values.items()]
    while writer.pending:
        parts.append(writer.define_class(writer.pending.pop(0)))
    parts = [docstring(vars(module).get("__doc__")), writer.import_lines(), *parts]
    return "\n".join("".join(f"{line}\n" for line in part) for part in parts if part)
