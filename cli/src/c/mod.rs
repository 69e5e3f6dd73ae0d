//! Reading an interpreter's headers, with the help of a C compiler.

pub mod compiler;
pub mod cython;
pub mod declaration;
pub mod headers;
pub mod meaning;
pub mod numbers;
pub mod numpy;
pub mod structs;
pub mod table;
pub mod tokens;
pub mod types;
