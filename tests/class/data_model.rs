//! Every special method of the data model, beside a twin in Python. `data_model.py` runs the comparison.
//!
//! Each method reports its call to a Python function, which logs it and chooses the result.

use python_capi::{Object, Python, Result, class};

use crate::{exports, run_alone, support};

fn report<'py>(method: &str, this: &Object<'py>, given: &[&Object<'py>]) -> Result<Object<'py>> {
    let report = this.py().import("sys")?.getattr("report")?;
    report.call((method, this, given.to_vec()))
}

/// A class with the methods named. Each group is a number of arguments, and for some a type of result.
macro_rules! reporting {
    ($name:ident ($($option:tt)*) -> $values:ty = $new:expr;
        $(none: [$($none:ident)*])? $(unary: [$($unary:ident)*])? $(binary: [$($binary:ident)*])?
        $(ternary: [$($ternary:ident)*])? $(optional: [$($optional:ident)*])?
        $(typed: [$($typed:ident($($argument:ident)?) -> $output:ty,)*])?
    ) => {
        struct $name;

        #[class($($option)*)]
        #[allow(non_upper_case_globals)]
        impl $name {
            #[python(new)]
            fn new() -> $values {
                $new
            }

            fn names() -> Vec<&'static str> {
                vec![$($(stringify!($unary),)*)? $($(stringify!($binary),)*)? $($(stringify!($ternary),)*)?
                    $($(stringify!($optional),)*)? $($(stringify!($typed),)*)?]
            }

            fn disabled() -> Vec<&'static str> {
                vec![$($(stringify!($none),)*)?]
            }

            $($(const $none: () = ();)*)?

            $($(fn $unary(this: Object<'_>) -> Result<Object<'_>> {
                report(concat!(stringify!($name), ".", stringify!($unary)), &this, &[])
            })*)?

            $($(fn $binary<'py>(&self, #[python(this)] this: Object<'py>, other: Object<'py>) -> Result<Object<'py>> {
                report(concat!(stringify!($name), ".", stringify!($binary)), &this, &[&other])
            })*)?

            $($(fn $ternary<'py>(this: Object<'py>, first: Object<'py>, second: Object<'py>) -> Result<Object<'py>> {
                report(concat!(stringify!($name), ".", stringify!($ternary)), &this, &[&first, &second])
            })*)?

            $($(fn $optional<'py>(this: Object<'py>, #[python(args)] rest: Vec<Object<'py>>) -> Result<Object<'py>> {
                report(concat!(stringify!($name), ".", stringify!($optional)), &this, &Vec::from_iter(&rest))
            })*)?

            $($(fn $typed(this: Object<'_> $(, $argument: Object<'_>)?) -> Result<$output> {
                let method = concat!(stringify!($name), ".", stringify!($typed));
                let report = this.py().import("sys")?.getattr("report")?;
                let given: Vec<python_capi::Handle> = vec![$($argument.unbind())?];
                report.call((method, &this, given))?.extract()
            })*)?
        }
    };
}

reporting! {
    Full () -> Self = Self;
    unary: [__repr__ __str__ __bytes__ __hash__ __neg__ __pos__ __abs__ __invert__ __int__ __float__ __complex__
        __index__ __trunc__ __floor__ __ceil__ __iter__ __reversed__ __await__ __aiter__ __anext__
        __enter__ __aenter__ __dir__ __fspath__ __copy__]
    binary: [__lt__ __le__ __eq__ __ne__ __gt__ __ge__ __getitem__ __delitem__ __missing__ __format__ __buffer__
        __release_buffer__ __instancecheck__ __subclasscheck__ __mro_entries__
        __add__ __sub__ __mul__ __matmul__ __truediv__ __floordiv__ __mod__ __divmod__ __lshift__ __rshift__ __and__
        __xor__ __or__ __radd__ __rsub__ __rmul__ __rmatmul__ __rtruediv__ __rfloordiv__ __rmod__ __rdivmod__
        __rlshift__ __rrshift__ __rand__ __rxor__ __ror__ __iadd__ __isub__ __imul__ __imatmul__ __itruediv__
        __ifloordiv__ __imod__ __ilshift__ __irshift__ __iand__ __ixor__ __ior__ __ipow__]
    ternary: [__setitem__]
    optional: [__pow__ __rpow__ __call__ __round__ __exit__ __aexit__]
    typed: [__len__() -> usize, __bool__() -> bool, __contains__(item) -> bool, __next__() -> Option<i64>,]
}

// The rules for subclasses are the same for each operator, so these have a few.
reporting! {
    Open (subclass) -> Self = Self;
    unary: [__repr__ __neg__ __index__]
    binary: [__add__ __radd__ __iadd__ __mul__ __rmul__ __rsub__ __lt__ __gt__ __eq__ __getitem__ __buffer__]
    optional: [__pow__ __rpow__]
    typed: [__hash__() -> u64, __len__() -> usize,]
}
reporting! {
    Forward (subclass) -> Self = Self;
    binary: [__add__ __sub__ __mul__ __le__ __delitem__]
    optional: [__pow__]
    typed: [__eq__(other) -> bool, __hash__() -> i64,]
}
reporting! { Reflected () -> Self = Self; unary: [__length_hint__] binary: [__radd__ __rsub__ __rmul__ __ge__ __ne__] ternary: [__setitem__] }
reporting! { Heir (extends = Open) -> (Self, Open) = (Self, Open); binary: [__sub__ __eq__] }
reporting! { Overrider (extends = Open) -> (Self, Open) = (Self, Open); binary: [__radd__ __gt__] }
reporting! {
    Middle (extends = Forward, subclass) -> (Self, Forward) = (Self, Forward);
    binary: [__radd__ __ge__] ternary: [__setitem__]
}
reporting! {
    Leaf (extends = Middle) -> (Self, Middle, Forward) = (Self, Middle, Forward);
    none: [__mul__ __hash__] binary: [__rsub__ __add__]
}
reporting! {
    Disabled (subclass) -> Self = Self;
    none: [__hash__ __iter__ __reversed__ __contains__ __add__ __eq__ __bool__ __call__]
    binary: [__getitem__ __radd__] typed: [__len__() -> usize,]
}
reporting! { Attributes (subclass) -> Self = Self; binary: [__getattr__ __delattr__] ternary: [__setattr__] }
reporting! { Interceptor () -> Self = Self; binary: [__getattribute__ __getattr__] }
reporting! { Descriptor (subclass) -> Self = Self; binary: [__delete__] ternary: [__get__ __set__ __set_name__] }
reporting! { Bare (subclass) -> Self = Self; }

/// Its operands have types, where the twin asks `isinstance`.
struct Typed(i64);

#[class(subclass)]
impl Typed {
    #[python(new)]
    fn new(#[python(default = 3)] number: i64) -> Self {
        Self(number)
    }
    fn __add__(&self, other: &Self) -> i64 {
        self.0 + other.0
    }
    fn __sub__(&self, other: i64) -> i64 {
        self.0 - other
    }
    fn __and__(&self, other: &str) -> String {
        format!("{}{other}", self.0)
    }
    fn __eq__(&self, other: &Self) -> bool {
        self.0 == other.0
    }
    fn __lt__(&self, other: Option<&Self>) -> bool {
        other.is_some_and(|other| self.0 < other.0)
    }
    fn __imul__(&mut self, _py: Python<'_>, other: i64) {
        self.0 *= other;
    }
}

#[test]
fn generated_operations_end_as_those_on_twins_do() {
    let file = support::root().join("tests/class/data_model.py");
    run_alone(
        exports!(
            Full,
            Open,
            Forward,
            Reflected,
            Heir,
            Overrider,
            Middle,
            Leaf,
            Disabled,
            Attributes,
            Interceptor,
            Descriptor,
            Bare,
            Typed
        ),
        &(std::fs::read_to_string(file).unwrap() + "compare(module, range(20_000))"),
    );
}
