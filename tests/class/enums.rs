//! Fieldless enums.

use crate::{exports, run};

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
