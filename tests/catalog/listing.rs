//! The committed listing of wrappers, `wrappers.txt`.
//!
//! It is held to the catalog as text, rustc holds it to the real wrappers, and the sweep is
//! expanded from it.

use std::ffi::*;

use python_capi::__private::UntypedSymbol;
use python_capi::ffi::*;
use python_capi::{CApi, Object, Python, Result};

use crate::arguments::Values;
use crate::outcome::Outcome;

/// A parameter's name, and the labels of its choices.
pub type Parameter = (&'static str, Vec<String>);

/// Takes the result of a call, and says whether to repeat it with the same arguments.
pub type Again<'a> = &'a mut dyn FnMut(Result<&dyn Outcome>) -> bool;

/// A safe wrapper, callable with one choice for each parameter.
pub struct Wrapper {
    pub name: &'static str,
    pub symbol: fn() -> &'static UntypedSymbol,
    pub parameters: fn(&Values<'_>) -> Vec<Parameter>,
    pub call: fn(&Values<'_>, &[usize], Again<'_>),
}

macro_rules! wrappers {
    ($table:ident $(fn $name:ident($($parameter:ident: $ty:ty),*) -> $output:ty;)*) => {
        &[$($crate::listing::Wrapper {
            name: stringify!($name),
            symbol: || $table::symbols().$name().untyped(),
            parameters: |_values| vec![$(
                (stringify!($parameter), <$ty as $crate::arguments::Argument>::labels(_values))
            ),*],
            call: |_values, choices, again| {
                let mut _choices = choices.iter().copied();
                $(let mut $parameter =
                    <$ty as $crate::arguments::Argument>::make(_values, _choices.next().unwrap());)*
                loop {
                    let result: $output = $table::$name($(
                        <$ty as $crate::arguments::Argument>::lend(&mut $parameter)
                    ),*);
                    let repeat = match result {
                        Ok(value) => again(Ok(&value)),
                        Err(error) => again(Err(error)),
                    };
                    if !repeat {
                        break;
                    }
                }
            },
        }),*]
    };
}

macro_rules! safe_wrappers {
    ($($lines:tt)*) => {
        pub const SAFE: &[Wrapper] = wrappers!(CApi $($lines)*);
    };
}

macro_rules! unsafe_wrappers {
    ($(unsafe fn $name:ident($($parameter:ident: $ty:ty),*) -> $output:ty;)*) => {
        #[allow(dead_code, reason = "it only has to compile")]
        #[deny(unused_unsafe)]
        fn unsafe_wrappers_have_these_types() {
            fn any<T>() -> T {
                unreachable!()
            }
            // SAFETY: this never runs.
            $(let _: $output = unsafe { CApi::$name($(any::<$ty>()),*) };)*
        }
    };
}

include!("wrappers.txt");

mod once {
    use std::collections::BTreeSet;
    use std::{env, fs};

    use python_capi_manifest::Entry;

    #[test]
    fn the_listing_has_every_wrapper_and_no_other() {
        let path = crate::support::root().join("tests/catalog/wrappers.txt");
        let text = fs::read_to_string(&path).unwrap();
        let listed: BTreeSet<_> = text
            .lines()
            .filter_map(|line| Some(line.strip_suffix(';')?.to_owned()))
            .collect();
        let actual: BTreeSet<_> = crate::entries()
            .iter()
            .filter_map(Entry::wrapper_signature)
            .collect();

        if env::var_os("PYTHON_CAPI_LIST_WRAPPERS").is_some() {
            let block = |start| {
                String::from_iter(
                    actual
                        .iter()
                        .filter(|line| line.starts_with(start))
                        .map(|line| format!("{line};\n")),
                )
            };
            let (safe, others) = (block("fn"), block("unsafe"));
            let text = format!("safe_wrappers! {{\n{safe}}}\n\nunsafe_wrappers! {{\n{others}}}\n");
            return fs::write(path, text).unwrap();
        }
        let differences = Vec::from_iter(actual.symmetric_difference(&listed));
        assert!(
            differences.is_empty(),
            "wrappers.txt is out of date; run scripts/checks/public_api.py --write: {differences:#?}"
        );
    }
}
