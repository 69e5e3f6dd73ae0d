//! JSON text to Python objects.

use std::borrow::Cow;

use python_capi::types::{Bytes, Dict, List, Str};
use python_capi::{Error, IntoPython, Object, Result};

use crate::shared::{check_depth, encode_with_surrogates};

pub fn read<'py>(document: &Str<'py>) -> Result<Object<'py>> {
    let text = document.as_str().ok();
    let bytes = match text {
        Some(text) => Cow::Borrowed(text.as_bytes()),
        None => Cow::Owned(encode_with_surrogates(document, "utf-8")?),
    };
    let mut reader = Reader {
        document,
        text,
        bytes: &bytes,
        position: 0,
    };
    if bytes.starts_with("\u{feff}".as_bytes()) {
        return reader.fail("Unexpected UTF-8 BOM (decode using utf-8-sig)", 0);
    }
    let value = reader.value()?;
    reader.skip_space();
    match reader.peek() {
        None => Ok(value),
        Some(_) => reader.fail("Extra data", reader.position),
    }
}

/// A container that waits for its next value.
enum Open<'a, 'py> {
    List(List<'py>),
    Dict(Dict<'py>, Key<'a, 'py>),
}

/// Most keys stay a `&str`, since `Dict::set` then shares one `str` among those that repeat.
enum Key<'a, 'py> {
    Plain(&'a str),
    Escaped(Object<'py>),
}

struct Reader<'a, 'py> {
    document: &'a Str<'py>,
    /// `None` if the document has a lone surrogate.
    text: Option<&'a str>,
    bytes: &'a [u8],
    position: usize,
}

impl<'a, 'py> Reader<'a, 'py> {
    fn value(&mut self) -> Result<Object<'py>> {
        let (py, mut open) = (self.document.py(), Vec::new());
        loop {
            check_depth(open.len())?;
            let mut value = if self.take_mark("[") {
                let list = List::empty(py)?;
                if !self.take_mark("]") {
                    open.push(Open::List(list));
                    continue;
                }
                list.into()
            } else if self.take_mark("{") {
                let dict = Dict::new(py)?;
                if !self.take_mark("}") {
                    open.push(Open::Dict(dict, self.key()?));
                    continue;
                }
                dict.into()
            } else {
                self.scalar()?
            };
            // Puts the value in its container, and that in the next if it ends here.
            loop {
                let (container, end) = match open.pop() {
                    None => return Ok(value),
                    Some(Open::List(list)) => {
                        list.append(value)?;
                        if self.take_mark(",") {
                            open.push(Open::List(list));
                            break;
                        }
                        (list.into(), "]")
                    }
                    Some(Open::Dict(dict, key)) => {
                        match key {
                            Key::Plain(key) => dict.set(key, value)?,
                            Key::Escaped(key) => dict.set(key, value)?,
                        }
                        if self.take_mark(",") {
                            open.push(Open::Dict(dict, self.key()?));
                            break;
                        }
                        (dict.into(), "}")
                    }
                };
                if !self.take_mark(end) {
                    return self.fail("Expecting ',' delimiter", self.position);
                }
                value = container;
            }
        }
    }

    /// A key and its colon.
    fn key(&mut self) -> Result<Key<'a, 'py>> {
        if !self.take_mark("\"") {
            return self.fail(
                "Expecting property name enclosed in double quotes",
                self.position,
            );
        }
        let key = match self.plain_string() {
            Some(text) => Key::Plain(text),
            None => Key::Escaped(self.string()?),
        };
        match self.take_mark(":") {
            true => Ok(key),
            false => self.fail("Expecting ':' delimiter", self.position),
        }
    }

    fn scalar(&mut self) -> Result<Object<'py>> {
        let py = self.document.py();
        match () {
            () if self.take("\"") => match self.plain_string() {
                Some(text) => text.into_python(py),
                None => self.string(),
            },
            () if self.peek().is_some_and(|it| it.is_ascii_digit()) => self.number(),
            () if self.take("null") => py.none(),
            () if self.take("true") => true.into_python(py),
            () if self.take("false") => false.into_python(py),
            () if self.take("NaN") => f64::NAN.into_python(py),
            () if self.take("Infinity") => f64::INFINITY.into_python(py),
            () if self.take("-Infinity") => f64::NEG_INFINITY.into_python(py),
            () => self.number(),
        }
    }

    fn number(&mut self) -> Result<Object<'py>> {
        let (py, start) = (self.document.py(), self.position);
        self.take("-");
        if !(self.take("0") || self.take_digits()) {
            return self.fail("Expecting value", start);
        }
        let has_fraction = self.attempt(|it| it.take(".") && it.take_digits());
        let has_exponent = self.attempt(|it| {
            (it.take("e") || it.take("E")) && {
                _ = it.take("+") || it.take("-");
                it.take_digits()
            }
        });
        // Only ASCII has been taken.
        let text = str::from_utf8(&self.bytes[start..self.position]).unwrap_or_default();
        if has_fraction || has_exponent {
            return text.parse::<f64>()?.into_python(py);
        }
        match text.parse::<i64>() {
            Ok(small) => small.into_python(py),
            Err(_) => py.import("builtins")?.call_method("int", (text,)),
        }
    }

    /// The rest of a string after its opening quote, if it has no escape and no fault.
    fn plain_string(&mut self) -> Option<&'a str> {
        let rest = self.text?.get(self.position..)?;
        let length = rest
            .bytes()
            .position(|it| matches!(it, b'"' | b'\\' | ..0x20))?;
        let (text, after) = rest.split_at_checked(length)?;
        after.starts_with('"').then(|| {
            self.position += length + 1;
            text
        })
    }

    /// The rest of any string, after its opening quote.
    fn string(&mut self) -> Result<Object<'py>> {
        let (py, quote, mut bytes) = (self.document.py(), self.position - 1, Vec::new());
        loop {
            match &self.bytes[self.position..] {
                [] | [b'\\'] => return self.fail("Unterminated string starting at", quote),
                [..0x20, ..] => return self.fail("Invalid control character at", self.position),
                [b'"', ..] => break,
                [b'\\', b'u', ..] => push_code_point(&mut bytes, self.code_point()?),
                [b'\\', letter, ..] => {
                    let Some(index) = br#""\/bfnrt"#.iter().position(|it| it == letter) else {
                        return self.fail("Invalid \\escape", self.position);
                    };
                    bytes.push(b"\"\\/\x08\x0c\n\r\t"[index]);
                    self.position += 2;
                }
                [byte, ..] => {
                    bytes.push(*byte);
                    self.position += 1;
                }
            }
        }
        self.position += 1;
        match str::from_utf8(&bytes) {
            Ok(text) => Ok(Str::new(py, text)?.into()),
            Err(_) => Bytes::new(py, &bytes)?.call_method("decode", ("utf-8", "surrogatepass")),
        }
    }

    /// One `\uXXXX`, or the two that make a surrogate pair.
    fn code_point(&mut self) -> Result<u32> {
        let Some(first) = self.peek_escaped_unit() else {
            return self.fail("Invalid \\uXXXX escape", self.position + 1);
        };
        self.position += 6;
        match (first, self.peek_escaped_unit()) {
            (0xd800..0xdc00, Some(second @ 0xdc00..0xe000)) => {
                self.position += 6;
                Ok(0x1_0000 + ((first - 0xd800) << 10) + (second - 0xdc00))
            }
            _ => Ok(first),
        }
    }

    fn peek_escaped_unit(&self) -> Option<u32> {
        let digits = self.bytes[self.position..].strip_prefix(b"\\u")?.get(..4)?;
        let add = |unit, &digit| Some(unit * 16 + char::from(digit).to_digit(16)?);
        digits.iter().try_fold(0, add)
    }

    fn peek(&self) -> Option<u8> {
        self.bytes.get(self.position).copied()
    }

    fn skip_space(&mut self) {
        while let Some(b' ' | b'\t' | b'\n' | b'\r') = self.peek() {
            self.position += 1;
        }
    }

    /// Moves past `text`, if that comes next.
    #[inline(always)] // So that each literal is compared with no call.
    fn take(&mut self, text: &str) -> bool {
        let is_next = self.bytes[self.position..].starts_with(text.as_bytes());
        self.position += if is_next { text.len() } else { 0 };
        is_next
    }

    /// As `take`, after any space.
    #[inline(always)]
    fn take_mark(&mut self, mark: &str) -> bool {
        self.skip_space();
        self.take(mark)
    }

    /// Moves past the digits that come next, if there are any.
    fn take_digits(&mut self) -> bool {
        let rest = self.bytes[self.position..].iter();
        let count = rest.take_while(|it| it.is_ascii_digit()).count();
        self.position += count;
        count > 0
    }

    /// Moves back again, unless `take` finds all that it looks for.
    fn attempt(&mut self, take: impl FnOnce(&mut Self) -> bool) -> bool {
        let start = self.position;
        let is_taken = take(self);
        if !is_taken {
            self.position = start;
        }
        is_taken
    }

    /// Raises `json.JSONDecodeError`, which counts characters and not bytes.
    fn fail<T>(&self, message: &str, position: usize) -> Result<T> {
        let starts_character = |byte: &&u8| !(0x80..0xc0).contains(*byte);
        let index = self.bytes[..position]
            .iter()
            .filter(starts_character)
            .count();
        let class = self
            .document
            .py()
            .import("json")?
            .getattr("JSONDecodeError")?;
        Err(Error::from_value(class.call((
            message,
            self.document,
            index,
        ))?))
    }
}

/// Appends UTF-8, or for a surrogate the three bytes that Python's `surrogatepass` reads.
fn push_code_point(bytes: &mut Vec<u8>, code: u32) {
    match char::from_u32(code) {
        Some(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        None => bytes.extend([
            0xed,
            0x80 | (code >> 6 & 0x3f) as u8,
            0x80 | (code & 0x3f) as u8,
        ]),
    }
}
