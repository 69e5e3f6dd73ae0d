//! C types and function types, as every source's are compared.

use std::fmt;

use crate::error::{Error, Result};

/// What a type is, or finally points at. Sizes are in bytes.
#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    Void,
    Bool,
    Signed(usize),
    Unsigned(usize),
    Float(usize),
    Complex(usize),
    /// A struct, array, Python object or anything else that cannot be passed, as its source spells it.
    Other(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub base: Base,
    /// How many stars follow it.
    pub pointers: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prototype {
    pub parameters: Vec<Type>,
    pub result: Type,
}

impl From<Base> for Type {
    fn from(base: Base) -> Self {
        Self { base, pointers: 0 }
    }
}

impl Type {
    pub fn other(spelling: impl Into<String>) -> Self {
        Base::Other(spelling.into()).into()
    }

    pub fn pointer(mut self) -> Self {
        self.pointers += 1;
        self
    }

    /// The base, unless this is a pointer.
    pub fn by_value(&self) -> Option<&Base> {
        (self.pointers == 0).then_some(&self.base)
    }

    pub fn is_void_pointer(&self) -> bool {
        self.base == Base::Void && self.pointers == 1
    }

    /// The member of `numba.types` for a type of Rust's, and how many `CPointer`s go around it.
    pub fn numba_name(&self) -> (String, usize) {
        let name = match self.base {
            Base::Void if self.pointers > 0 => return ("voidptr".to_owned(), self.pointers - 1),
            Base::Void | Base::Other(_) => "void".to_owned(),
            Base::Bool => "boolean".to_owned(),
            Base::Signed(size) => format!("int{}", size * 8),
            Base::Unsigned(size) => format!("uint{}", size * 8),
            Base::Float(size) => format!("float{}", size * 8),
            Base::Complex(size) => format!("complex{}", size * 8),
        };
        (name, self.pointers)
    }

    fn can_be_passed(&self) -> bool {
        !matches!(self.by_value(), Some(Base::Other(_)))
    }

    /// As in C, `void *` stands for any pointer.
    fn matches(&self, other: &Self) -> bool {
        let covers = |a: &Self, b: &Self| a.is_void_pointer() && b.pointers > 0;
        self == other || covers(self, other) || covers(other, self)
    }
}

impl Prototype {
    pub fn matches(&self, other: &Self) -> bool {
        self.parameters.len() == other.parameters.len()
            && self.types().zip(other.types()).all(|(a, b)| a.matches(b))
    }

    fn types(&self) -> impl Iterator<Item = &Type> {
        self.parameters.iter().chain([&self.result])
    }

    /// The error for a function of type `found`, where one of this type was wanted.
    pub fn mismatch(&self, found: &Self) -> Error {
        let mut message = format!("expected a native {self}, got {found}");
        if let Some(culprit) = found.types().find(|ty| !ty.can_be_passed()) {
            message += &format!("; only numbers and pointers can be passed, not `{culprit}`");
        }
        Error::type_error(message)
    }

    /// numba passes a complex number as two floats and C as one struct. The two are known to agree
    /// on Unix for x86-64 and 64-bit Arm, for as long as the eight registers for floats last.
    pub fn check_abi(&self) -> Result<()> {
        let registers = |ty: &Type| match ty.by_value() {
            Some(Base::Complex(_)) => 2,
            Some(Base::Float(_)) => 1,
            _ => 0,
        };
        let limit = if !self.types().any(|ty| registers(ty) == 2) {
            return Ok(());
        } else if !cfg!(all(
            unix,
            any(target_arch = "x86_64", target_arch = "aarch64")
        )) {
            "on Unix for x86-64 and 64-bit Arm"
        } else if self.parameters.iter().map(registers).sum::<usize>() > 8 {
            "among at most eight floats, counting two for each"
        } else {
            return Ok(());
        };
        Err(Error::type_error(format!(
            "cannot bind {self}: complex numbers are passed by value only {limit}; pass pointers"
        )))
    }
}

/// Types are shown as Rust would spell them.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&"*mut ".repeat(self.pointers))?;
        match &self.base {
            Base::Void if self.pointers == 0 => f.write_str("()"),
            Base::Void => f.write_str("c_void"),
            Base::Bool => f.write_str("bool"),
            Base::Signed(size) => write!(f, "i{}", size * 8),
            Base::Unsigned(size) => write!(f, "u{}", size * 8),
            Base::Float(size) => write!(f, "f{}", size * 8),
            Base::Complex(16) => f.write_str("Complex"),
            Base::Complex(size) => write!(f, "complex{}", size * 8),
            Base::Other(spelling) => f.write_str(spelling),
        }
    }
}

impl fmt::Display for Prototype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(Type::to_string).collect();
        write!(f, "fn({})", parameters.join(", "))?;
        match self.result.by_value() {
            Some(Base::Void) => Ok(()),
            _ => write!(f, " -> {}", self.result),
        }
    }
}
