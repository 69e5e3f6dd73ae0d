//! Fieldless enums.

use python_capi::Flags;

use crate::{exports, run, run_alone};

/// A direction.
#[python_capi::class]
#[derive(Debug, PartialEq)]
pub enum Side {
    /// Towards the start.
    Left = -1,
    #[python(name = "NONE")]
    None,
    #[cfg(any())]
    Absent,
    Right = 7,
}

#[python_capi::function]
pub fn flip(#[python(default = Side::None)] side: Side) -> Side {
    match side {
        Side::Left => Side::Right,
        Side::None => Side::None,
        Side::Right => Side::Left,
    }
}

#[test]
fn an_enum_is_a_real_enum_in_both_directions() {
    run(
        exports!(flip, Side),
        r#"
import enum
assert issubclass(Side, enum.Enum)
same([(side.name, side.value) for side in Side], [('Left', -1), ('NONE', 0), ('Right', 7)])
assert flip(Side.Left) is Side.Right and flip(Side(7)) is Side['Left'] and flip() is Side.NONE
same((Side.__module__, Side.__qualname__, Side.__doc__), ('sample', 'Side', 'A direction.'))
same(Side.Left.__doc__, 'Towards the start.')
for wrong in (7, 'Left', enum.Enum('Side', 'Left').Left):
    raises(TypeError, "expected a member of Side", flip, wrong)
"#,
    );
}

#[python_capi::methods]
impl Side {
    const DEFAULT: Self = Self::Right;
    #[allow(non_upper_case_globals)]
    const __hash__: () = ();

    /// The other one.
    fn opposite(self) -> Self {
        flip(self)
    }

    #[python(get)]
    fn is_none(&self) -> bool {
        *self == Self::None
    }

    fn of(number: i32) -> Self {
        if number < 0 { Self::Left } else { Self::Right }
    }

    fn __neg__(self) -> Self {
        flip(self)
    }

    fn __lt__(self, other: Self) -> bool {
        (self as i32) < other as i32
    }
}

#[test]
fn an_enum_has_methods() {
    run(
        exports!(Side),
        "
same((Side.Left.opposite(), -Side.Right, Side.of(-3), Side.DEFAULT), (Side.Right, Side.Left, Side.Left, Side.Right))
same((Side.NONE.is_none, Side.opposite.__doc__, len(Side)), (True, 'The other one.', 3))
same(sorted([Side.Right, Side.Left]), [Side.Left, Side.Right])
raises(TypeError, 'not supported between', lambda: Side.Left < 1)
raises(TypeError, 'unhashable', hash, Side.Left)
",
    );
}

#[python_capi::class(extends = IntEnum, module = "sample")]
pub enum Level {
    Low = 1,
    High = 5,
}

#[python_capi::class(extends = StrEnum, module = "sample")]
pub enum Colour {
    DarkRed,
    #[python(name = "BLUE", value = "sky blue")]
    Blue,
}

#[python_capi::class(extends = Flag, module = "sample")]
pub enum Access {
    Read = 1,
    Write = 2,
    Run = 8,
}

#[python_capi::function]
pub fn permit(access: Flags<Access>, more: Access) -> (Flags<Access>, bool, u64) {
    (access | more, access.contains(Access::Read), access.bits())
}

#[python_capi::function]
fn echo(level: Level, colour: Colour) -> (Level, Colour) {
    (level, colour)
}

#[test]
fn the_other_kinds_of_enum_do_what_their_twins_do() {
    run_alone(
        exports!(Level, Colour, Access, permit, echo),
        r#"
import enum, json
sys.modules['sample'] = module
if sys.version_info >= (3, 11):
    TwinColour = enum.StrEnum('Colour', [('DarkRed', enum.auto()), ('BLUE', 'sky blue')])
else:
    TwinColour = enum.Enum('Colour', [('DarkRed', 'darkred'), ('BLUE', 'sky blue')], type=str)
    TwinColour.__str__ = str.__str__
twins = enum.IntEnum('Level', dict(Low=1, High=5)), TwinColour, enum.Flag('Access', dict(Read=1, Write=2, Run=8))
def facts(level, colour, access):
    members = [*level, *colour, *access, access.Read | access.Run, ~access.Read, access(0)]
    shown = [(each.name, each.value, repr(each), str(each), f'{each}') for each in members]
    return shown, level.High + 1, colour.BLUE.upper(), colour('darkred').name, json.dumps([level.Low, colour.BLUE])
same(facts(Level, Colour, Access), facts(*twins))
for member in (Level.High, Colour.BLUE, Access.Read | Access.Run):
    assert pickle.loads(pickle.dumps(member)) is member

same(echo(Level.High, Colour.BLUE), (Level.High, Colour.BLUE))
same(permit(Access.Read | Access.Run, Access.Write), (Access(11), True, 9))
same(permit(Access(0), Access.Run), (Access.Run, False, 0))
raises(ValueError, 'expected one member of Access', permit, Access(0), Access(3))
raises(TypeError, 'expected a member of Access', permit, 1, Access.Run)
raises(TypeError, 'expected a member of Level', echo, 5, Colour.BLUE)
"#,
    );
}
