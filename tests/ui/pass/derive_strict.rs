//! Derives under the strictest settings, beside names that hide the usual ones.

#![forbid(unsafe_code, missing_docs)]
#![deny(warnings, elided_lifetimes_in_paths, trivial_casts, unused_qualifications)]
#![no_implicit_prelude]

extern crate python_capi as renamed;
// The usual path now leads nowhere useful.
extern crate std as python_capi;

macro_rules! record {
    ($field:ident: $ty:ty = $default:expr) => {
        /// From a macro.
        #[derive(renamed::FromPython, renamed::IntoPython)]
        #[python(crate = renamed)]
        pub struct Result {
            #[python(default = $default)]
            $field: $ty,
            #[cfg(any())]
            absent: Unknown,
        }
    };
}
record!(object: u8 = 1 + 1);

/// It and its variants have names of the prelude.
#[derive(renamed::FromPython, renamed::IntoPython)]
#[python(crate = ::renamed)]
pub enum Option<'py> {
    /// No fields.
    None,
    /// One field.
    Ok(Result),
    /// Named fields.
    Some {
        /// A live object.
        py: renamed::Object<'py>,
    },
}

fn main() {}
