//! A manifest's type as a condition on the headers' type, for the compiler to decide.
//!
//! A condition that does not compile, as when it follows a pointer that is not one, is false.
//! Nothing of the manifest reaches the C but array lengths and names from the closed list.

use std::ffi::{c_char, c_int, c_long, c_longlong, c_short};
use std::fmt::Write;

use python_capi::ffi::wchar_t;
use python_capi_manifest::{Class, Signature, TYPE_NAMES, Type, Width};

use crate::c::compiler::Question;
use crate::c::declaration::Declarations;
use crate::c::types::{CFunction, CType};

/// What every condition may use. `unsigned` is compatible with this enum, and no other enum is.
pub const PRELUDE: &str = "enum python_capi_enum { python_capi_member };";

const C_INTEGERS: [(&str, usize); 5] = [
    ("char", 1),
    ("short", size_of::<c_short>()),
    ("int", size_of::<c_int>()),
    ("long", size_of::<c_long>()),
    ("long long", size_of::<c_longlong>()),
];

/// Builds conditions for one translation unit.
pub struct Claims<'d, 'a> {
    known: &'d Declarations<'a>,
    typedef_count: usize,
    typedefs: String,
    doubt: Option<String>,
}

impl<'d, 'a> Claims<'d, 'a> {
    pub fn new(known: &'d Declarations<'a>) -> Self {
        Self {
            known,
            typedef_count: 0,
            typedefs: String::new(),
            doubt: None,
        }
    }

    /// Wraps a condition with the typedefs made for it.
    pub fn question(&mut self, expression: String) -> Question {
        Question {
            declarations: std::mem::take(&mut self.typedefs),
            expression,
        }
    }

    /// Why the conditions since the last call prove less than the whole, if they do.
    pub fn take_doubt(&mut self) -> Option<String> {
        self.doubt.take()
    }

    pub fn parameter(&mut self, ty: &Type, c: &CType<'a>) -> String {
        // The comma makes a pointer of an array or a function, as a call does.
        let name = self.typedef(&format!("(0, *(__typeof__({}) *)0)", c.text()));
        self.value(ty, &name, c)
    }

    pub fn output(&mut self, ty: &Type, c: &CType<'a>) -> String {
        let name = self.typedef(&c.text());
        self.value(ty, &name, c)
    }

    /// `symbol` is a name that the headers declare, or an expression.
    pub fn variable(&mut self, ty: &Type, symbol: &str, c: &CType<'a>) -> String {
        let name = self.typedef(symbol);
        match ty {
            Type::Path(_) => self.value(ty, &name, c),
            _ => self.pointee(ty, &name, c),
        }
    }

    fn typedef(&mut self, of: &str) -> String {
        self.typedef_count += 1;
        let name = format!("python_capi_t{}", self.typedef_count);
        _ = write!(self.typedefs, "typedef __typeof__({of}) {name}; ");
        name
    }

    fn doubt(&mut self, reason: String) -> String {
        self.doubt.get_or_insert(reason);
        "1".to_owned()
    }

    /// Whether the C type `name`, which is all or a part of `c`, is `ty`.
    fn value(&mut self, ty: &Type, name: &str, c: &CType<'a>) -> String {
        if self.known.is_undefined(c) && !(c.is_pointer() && matches_any_pointer(ty)) {
            return self.doubt(format!(
                "no header or `.pxd` file defines `{}`",
                c.base().text()
            ));
        }
        match ty {
            Type::Unit | Type::Never => same(name, "void"),
            Type::Path(_) => self.doubt(format!("C cannot see the Rust type `{ty}`")),
            Type::Named(_) => self.named(ty, name, c),
            Type::Pointer { to, .. } => {
                let target = self.typedef(&format!("*({name})0"));
                if matches_any_pointer(ty) {
                    return "1".to_owned();
                }
                // Both sides of `||` must compile, so `void` gives way to what can be followed further.
                let is_void = same(&target, "void");
                let stand_in = format!("(char {})0", "*".repeat(depth(to) + 1));
                let target = self.typedef(&format!(
                    "*__builtin_choose_expr({is_void}, {stand_in}, ({name})0)"
                ));
                let c = c.decayed().pointee().unwrap_or_else(|| c.clone());
                format!("({is_void} || {})", self.pointee(to, &target, &c))
            }
            Type::Array(element, length) => {
                let item = self.typedef(&format!("(*({name} *)0)[0]"));
                let length = if *length == 0 {
                    String::new()
                } else {
                    length.to_string()
                };
                format!(
                    "({} && {})",
                    same(name, &format!("{item}[{length}]")),
                    self.pointee(element, &item, c)
                )
            }
            Type::Callback { signature, .. } => match self.known.function(c) {
                Some(function) => {
                    // Only a pointer to a function survives being followed twice.
                    let is_pointer = same(name, &format!("__typeof__(&**({name})0)"));
                    format!("({is_pointer} && {})", self.callback(signature, &function))
                }
                None if c.text().contains('(') => {
                    self.doubt("a callback's type is too involved to compare".to_owned())
                }
                None => same(name, "void *"),
            },
        }
    }

    /// As [`Self::value`], for what is only seen in memory: there, bytes have no sign.
    fn pointee(&mut self, ty: &Type, name: &str, c: &CType<'a>) -> String {
        match ty.class() {
            Some(Class::Void) => "1".to_owned(),
            Some(Class::Integer(Width::Bytes(1))) => {
                any(name, ["char", "signed char", "unsigned char"])
            }
            _ => self.value(ty, name, c),
        }
    }

    fn callback(&mut self, signature: &Signature, function: &CFunction<'a>) -> String {
        if (signature.parameters.len(), signature.variadic)
            != (function.parameters.len(), function.variadic)
        {
            return "0".to_owned();
        }
        let mut parts = vec![self.output(&signature.output, &function.output)];
        for (parameter, c) in signature.parameters.iter().zip(&function.parameters) {
            parts.push(self.parameter(&parameter.ty, c));
        }
        format!("({})", parts.join(" && "))
    }

    fn named(&mut self, ty: &Type, name: &str, c: &CType<'a>) -> String {
        let Some((rust, class)) = ty.canonical() else {
            return "0".to_owned();
        };
        match class {
            Class::Integer(width) => integer(rust, width, name),
            Class::Float(4) => same(name, "float"),
            Class::Float(_) => same(name, "double"),
            Class::Bool => same(name, "_Bool"),
            Class::Void => same(name, "void"),
            // `PyObject`, on either side, stands for any object.
            Class::Object if rust == "PyObject" => {
                let objects = TYPE_NAMES
                    .iter()
                    .filter(|(_, class)| *class == Class::Object);
                let mut names =
                    Vec::from_iter(objects.filter_map(|(object, _)| self.known.type_named(object)));
                names.extend(self.known.is_object(c).then(|| c.base().text()));
                any(name, names)
            }
            Class::Object => any(
                name,
                self.known
                    .type_named(rust)
                    .into_iter()
                    .chain(["PyObject".to_owned()]),
            ),
            _ if rust == "va_list" => same(name, "__typeof__((0, *(va_list *)0))"),
            _ => match self.known.type_named(rust) {
                Some(spelling) => same(name, &spelling),
                None => {
                    self.doubt(format!("the headers have no type `{rust}`"));
                    // It may go by another name here, but a number is not it.
                    let numbers = C_INTEGERS
                        .iter()
                        .flat_map(|(c, _)| [c.to_string(), format!("unsigned {c}")]);
                    format!(
                        "!{}",
                        any(
                            name,
                            numbers.chain(["float", "double", "void"].map(String::from))
                        )
                    )
                }
            },
        }
    }
}

/// The same width and sign. An enum has no sign to speak of.
fn integer(rust: &str, width: Width, name: &str) -> String {
    let (size, signed) = match (rust, width) {
        ("c_char", _) => (1, c_char::MIN != 0),
        ("wchar_t", _) => (size_of::<wchar_t>(), wchar_t::MIN != 0),
        ("c_long" | "c_ulong", _) => (size_of::<c_long>(), rust == "c_long"),
        (_, Width::Bytes(size)) => (size.into(), rust.starts_with('i')),
        (_, Width::Platform) => (size_of::<usize>(), rust.starts_with('i')),
    };
    let sign = if signed { "signed" } else { "unsigned" };
    let fitting = C_INTEGERS.iter().filter(|(_, c_size)| *c_size == size);
    let plain_char = (size == 1 && signed == (c_char::MIN != 0)).then(|| "char".to_owned());
    let exact = any(
        name,
        fitting
            .map(|(c, _)| format!("{sign} {c}"))
            .chain(plain_char),
    );
    if size != size_of::<c_int>() {
        return exact;
    }
    format!(
        "({exact} || ({} && !{}))",
        same(name, "unsigned"),
        same(name, "enum python_capi_enum")
    )
}

fn matches_any_pointer(ty: &Type) -> bool {
    ty.pointee()
        .is_some_and(|to| matches!(to, Type::Path(_)) || to.class() == Some(Class::Void))
}

/// How many times a type can be followed or indexed.
fn depth(ty: &Type) -> usize {
    match ty {
        Type::Pointer { to: inner, .. } | Type::Array(inner, _) => 1 + depth(inner),
        _ => 0,
    }
}

/// Whether two C types are one, but for an outermost `const`.
pub fn same(a: &str, b: &str) -> String {
    format!("__builtin_types_compatible_p({a}, {b})")
}

fn any(name: &str, types: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let tests = Vec::from_iter(types.into_iter().map(|other| same(name, other.as_ref())));
    format!("({})", tests.join(" || "))
}
