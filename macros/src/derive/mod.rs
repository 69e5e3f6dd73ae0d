//! `#[derive(FromPython)]` and `#[derive(IntoPython)]`: parse, check, and expand to calls of `runtime/src/derive`.
//! `#[derive(Traverse)]` is small enough for one file.

mod check;
mod expand;
mod generics;
mod model;
mod parse;
pub mod traverse;

pub use model::Direction;

use proc_macro2::TokenStream;
use syn::Result;

pub fn conversion(direction: Direction, item: TokenStream) -> Result<TokenStream> {
    let input = parse::input(syn::parse2(item)?)?;
    check::input(&input, direction)?;
    Ok(expand::implementation(&input, direction))
}
