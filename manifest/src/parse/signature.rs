//! The grammar of `signature` and `type`: the part of Rust's type syntax that C can express.
//!
//! A parser of our own gives byte offsets for diagnostics, which syn cannot inside a macro.

use crate::names::is_rust_keyword;
use crate::{
    Class, Diagnostic, Parameter, Signature, Span, TYPE_NAMES, Type, Width, is_c_identifier,
    nearest,
};

pub(super) const MAX_BYTES: usize = 4 << 10;
pub(super) const TOO_LONG: &str = "this is longer than the limit of 4 KiB";
const MAX_DEPTH: usize = 32;

/// Paths under which the bare names are commonly written.
const KNOWN_MODULES: &[&str] = &[
    "ffi",
    "python_capi::ffi",
    "std::ffi",
    "core::ffi",
    "std::os::raw",
    "libc",
];

pub(super) const C_PROTOTYPE: &str =
    "`signature` must be in Rust syntax, and this looks like a C prototype";

type Parsed<T> = Result<T, Diagnostic>;

pub(super) fn parse_signature(text: &str) -> Parsed<Signature> {
    let mut parser = Parser::new(text)?;
    let lacks_fn =
        |(head, _): (&str, _)| !head.split([' ', '\t', '\n', '"']).any(|word| word == "fn");
    if text.split_once('(').is_some_and(lacks_fn) && !text.contains(':') {
        return Err(fault(
            &(0..text.len()),
            C_PROTOTYPE,
            "write it like \"fn(list: *mut PyObject) -> c_int\"",
        ));
    }
    let signature = parser.signature()?;
    parser.end()?;
    Ok(signature)
}

pub(super) fn parse_data_type(text: &str) -> Parsed<Type> {
    let mut parser = Parser::new(text)?;
    let ty = parser.ty()?;
    parser.end()?;
    Ok(ty)
}

fn fault(span: &Span, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
    Diagnostic {
        help: Some(help.into()),
        ..Diagnostic::new(span, message)
    }
}

fn word_length(bytes: &[u8]) -> usize {
    let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    bytes.iter().take_while(is_in_word).count()
}

/// `word` without the `r#` that makes a name of a keyword.
pub(super) fn unraw(word: &str) -> &str {
    let cannot_be_raw = |name: &&str| matches!(*name, "_" | "crate" | "self" | "Self" | "super");
    word.strip_prefix("r#")
        .filter(|name| !cannot_be_raw(name))
        .unwrap_or(word)
}

/// Whether these segments can name a function from anywhere in a crate. One alone could be hidden by a parameter.
pub(super) fn is_function_path(path: &[String]) -> bool {
    let is_name = |word: &String| is_c_identifier(unraw(word)) && !is_rust_keyword(word);
    let is_start = |word: &&String| matches!(word.as_str(), "crate" | "self" | "Self" | "super");
    let names = &path[path.iter().take_while(is_start).count()..];
    path.len() > 1 && !names.is_empty() && names.iter().all(is_name)
}

fn suggest_type(name: &str) -> String {
    let mut known = TYPE_NAMES.iter().map(|(known, _)| *known);
    let from_c = format!("c_{name}");
    let near = known
        .clone()
        .find(|known| *known == from_c)
        .or_else(|| nearest(name, &mut known));
    let is_an_object = name.trim_start_matches('_').starts_with("Py") && name.ends_with("Object");
    match near {
        // The structs of objects have names so alike that only a slip of one letter is a typo.
        Some(near) if !is_an_object || strsim::osa_distance(name, near) == 1 => {
            format!("did you mean `{near}`?")
        }
        _ if is_an_object => "write `PyObject`, which stands for any object's struct".to_owned(),
        _ => format!("a type of your own needs a path, such as `crate::{name}`"),
    }
}

#[derive(Clone)]
struct Parser<'a> {
    text: &'a str,
    /// The next token; empty at the end.
    token: Span,
    previous_end: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Parsed<Self> {
        if text.len() > MAX_BYTES {
            return Err(fault(&(0..text.len()), TOO_LONG, "shorten the names"));
        }
        let mut parser = Self {
            text,
            token: 0..0,
            previous_end: 0,
            depth: 0,
        };
        parser.bump();
        Ok(parser)
    }

    fn peek(&self) -> &'a str {
        &self.text[self.token.clone()]
    }

    fn bump(&mut self) -> &'a str {
        let token = self.peek();
        self.previous_end = self.token.end;
        let rest = self.text[self.token.end..].trim_start();
        let start = self.text.len() - rest.len();
        let length = match rest.as_bytes() {
            [b'.', b'.', b'.', ..] => 3,
            [b'-', b'>', ..] | [b':', b':', ..] => 2,
            [b'"', tail @ ..] => tail
                .iter()
                .position(|&byte| byte == b'"')
                .map_or(1, |end| end + 2),
            [b'r', b'#', tail @ ..] if word_length(tail) > 0 => 2 + word_length(tail),
            bytes => match word_length(bytes) {
                0 => rest.chars().next().map_or(0, char::len_utf8),
                word => word,
            },
        };
        self.token = start..start + length;
        token
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.bump();
        }
        found
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{token}`")))
        }
    }

    fn end(&self) -> Parsed<()> {
        if self.token.is_empty() {
            Ok(())
        } else {
            Err(self.unexpected("nothing more"))
        }
    }

    fn unexpected(&self, expected: &str) -> Diagnostic {
        let found = match self.peek() {
            "" => "the end".to_owned(),
            token => format!("`{}`", token.escape_debug()),
        };
        Diagnostic::new(&self.token, format!("expected {expected}, found {found}"))
    }

    fn signature(&mut self) -> Parsed<Signature> {
        self.eat("unsafe");
        if self.eat("extern") {
            self.eat("\"C\"");
        }
        self.expect("fn")?;
        if is_c_identifier(self.peek()) {
            return Err(fault(
                &self.token,
                "a signature has no name",
                "remove it: the entry has the name",
            ));
        }
        self.expect("(")?;
        let mut signature = Signature {
            parameters: Vec::new(),
            variadic: false,
            variadic_parameters: Vec::new(),
            output: Type::Unit,
        };
        while !self.eat(")") {
            if signature.variadic && self.depth > 0 {
                return Err(self.unexpected("`)` after `...`"));
            } else if signature.variadic {
                let parameter = self.variadic_parameter(&signature)?;
                signature.variadic_parameters.push(parameter);
            } else if !signature.parameters.is_empty() && self.eat("...") {
                signature.variadic = true;
            } else {
                let parameter = self.parameter(&signature)?;
                signature.parameters.push(parameter);
            }
            if !self.eat(",") && self.peek() != ")" {
                return Err(self.unexpected("`,` or `)`"));
            }
        }
        if self.eat("->") {
            if self.eat("!") {
                signature.output = Type::Never;
            } else if self.eat("(") {
                self.expect(")")?;
            } else {
                signature.output = self.value_type()?;
            }
        }
        Ok(signature)
    }

    /// C widens small types that follow `...`, and the function reads the wide type.
    fn variadic_parameter(&mut self, earlier: &Signature) -> Parsed<Parameter> {
        let start = self.token.start;
        let parameter = self.parameter(earlier)?;
        let promoted = match parameter.ty.canonical() {
            Some((_, Class::Float(4))) => "c_double",
            Some(("wchar_t", _) | (_, Class::Bool | Class::Integer(Width::Bytes(1 | 2)))) => {
                "c_int"
            }
            _ => return Ok(parameter),
        };
        Err(fault(
            &(start..self.previous_end),
            format!("C promotes `{}` when it follows `...`", parameter.ty),
            format!("write `{promoted}`"),
        ))
    }

    fn parameter(&mut self, earlier: &Signature) -> Parsed<Parameter> {
        let span = self.token.clone();
        let mut name = format!("arg{}", earlier.all_parameters().count() + 1);
        let mut ahead = self.clone();
        let written = unraw(ahead.bump());
        if is_c_identifier(written) && ahead.eat(":") {
            *self = ahead;
            if written != "_" {
                written.clone_into(&mut name);
            }
        }
        let parameter = Parameter {
            name,
            ty: self.value_type()?,
        };
        let rust_name = parameter.rust_name();
        if earlier
            .all_parameters()
            .any(|other| other.rust_name() == rust_name)
        {
            return Err(fault(
                &span,
                format!("two parameters are named `{rust_name}`"),
                "rename one",
            ));
        }
        Ok(parameter)
    }

    /// A type that C can pass or return.
    fn value_type(&mut self) -> Parsed<Type> {
        let start = self.token.start;
        let ty = self.ty()?;
        let help = match (&ty, ty.class()) {
            (_, Some(Class::Void)) => {
                "write `*mut c_void` for a pointer; leave a `void` result out".to_owned()
            }
            (_, Some(Class::Object | Class::Opaque)) => format!("write `*mut {ty}`"),
            (Type::Array(element, _), _) => format!("write `*mut {element}`"),
            _ => return Ok(ty),
        };
        Err(fault(
            &(start..self.previous_end),
            format!("`{ty}` cannot be passed by value"),
            help,
        ))
    }

    fn ty(&mut self) -> Parsed<Type> {
        if self.depth > MAX_DEPTH {
            return Err(fault(
                &self.token,
                "this type is nested deeper than the limit of 32",
                "use `*mut c_void`",
            ));
        }
        self.depth += 1;
        let ty = if self.eat("*") {
            let mutable = self.eat("mut");
            if !mutable && !self.eat("const") {
                return Err(self.unexpected("`mut` or `const`"));
            }
            Type::Pointer {
                mutable,
                to: Box::new(self.ty()?),
            }
        } else if self.eat("[") {
            let element = self.ty()?;
            self.expect(";")?;
            let length = self
                .peek()
                .parse()
                .map_err(|_| self.unexpected("a length"))?;
            self.bump();
            self.expect("]")?;
            Type::Array(Box::new(element), length)
        } else if self.eat("Option") {
            self.expect("<")?;
            let signature = Box::new(self.signature()?);
            self.expect(">")?;
            Type::Callback {
                nullable: true,
                signature,
            }
        } else if matches!(self.peek(), "unsafe" | "extern" | "fn") {
            Type::Callback {
                nullable: false,
                signature: Box::new(self.signature()?),
            }
        } else if self.peek() == "&" {
            return Err(fault(
                &self.token,
                "C has no references",
                "write `*mut` or `*const`",
            ));
        } else {
            self.path()?
        };
        self.depth -= 1;
        Ok(ty)
    }

    fn path(&mut self) -> Parsed<Type> {
        let start = self.token.start;
        self.eat("::");
        let mut modules = Vec::new();
        let name = loop {
            let word = self.peek();
            if !is_c_identifier(unraw(word))
                || is_rust_keyword(word) && !matches!(word, "crate" | "self" | "super")
            {
                return Err(self.unexpected("a type"));
            }
            self.bump();
            if !self.eat("::") {
                break word;
            }
            modules.push(word);
        };
        let ours = modules.is_empty() || KNOWN_MODULES.contains(&modules.join("::").as_str());
        let mut known = TYPE_NAMES.iter().map(|(known, _)| *known);
        if let Some(known) = known.find(|known| ours && *known == name) {
            return Ok(Type::Named(known));
        }
        if !modules.is_empty() {
            return Ok(Type::Path(
                modules
                    .into_iter()
                    .chain([name])
                    .map(str::to_owned)
                    .collect(),
            ));
        }
        Err(fault(
            &(start..self.previous_end),
            format!("unknown type `{name}`"),
            suggest_type(name),
        ))
    }
}
