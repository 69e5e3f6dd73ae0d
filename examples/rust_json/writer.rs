//! Python objects to JSON text.

use python_capi::types::{Dict, DictItems, List, Str, Tuple, Type};
use python_capi::{Exception, Iter, Object, Result};

use crate::shared::{check_depth, encode_with_surrogates};

pub fn write(value: &Object<'_>) -> Result<String> {
    let builtins = value.py().import("builtins")?;
    let mut writer = Writer {
        text: String::new(),
        open: Vec::new(),
        boolean: builtins.getattr("bool")?,
        integer: builtins.getattr("int")?,
        float: builtins.getattr("float")?,
    };
    writer.begin(value)?;
    while let Some(value) = writer.next_value()? {
        writer.begin(&value)?;
    }
    Ok(writer.text)
}

/// A container that is being written.
struct Open<'py> {
    container: Object<'py>,
    rest: Rest<'py>,
    separator: &'static str,
}

enum Rest<'py> {
    Items(Iter<'py>),
    Pairs(DictItems<'py>),
}

struct Writer<'py> {
    text: String,
    open: Vec<Open<'py>>,
    boolean: Object<'py>,
    integer: Object<'py>,
    float: Object<'py>,
}

impl<'py> Writer<'py> {
    /// Writes a scalar, or opens a container.
    fn begin(&mut self, value: &Object<'py>) -> Result<()> {
        let (bracket, rest) = if let Some(text) = value.cast::<Str>() {
            return self.string(text);
        } else if let Some(dict) = value.cast::<Dict>() {
            ('{', Rest::Pairs(dict.items()?))
        } else if value.cast::<List>().is_some() || value.cast::<Tuple>().is_some() {
            ('[', Rest::Items(value.iter()?))
        } else if let Some(word) = self.word(value)? {
            self.text += &word;
            return Ok(());
        } else {
            let class = Type::of(value)?.name()?;
            let message = format!("Object of type {class} is not JSON serializable");
            return Err(Exception::TypeError.error(message));
        };
        if self.open.iter().any(|outer| outer.container.is(value)) {
            return Err(Exception::ValueError.error("Circular reference detected"));
        }
        check_depth(self.open.len())?;
        self.text.push(bracket);
        self.open.push(Open {
            container: value.clone(),
            rest,
            separator: "",
        });
        Ok(())
    }

    /// Closes the containers that have ended, and writes what comes before the next value.
    fn next_value(&mut self) -> Result<Option<Object<'py>>> {
        while let Some(open) = self.open.last_mut() {
            let (entry, bracket) = match &mut open.rest {
                Rest::Items(items) => (items.next().transpose()?.map(|item| (None, item)), ']'),
                Rest::Pairs(pairs) => (
                    pairs
                        .next()
                        .transpose()?
                        .map(|(key, value)| (Some(key), value)),
                    '}',
                ),
            };
            if let Some((key, value)) = entry {
                self.text += std::mem::replace(&mut open.separator, ", ");
                key.map_or(Ok(()), |key| self.key(&key))?;
                return Ok(Some(value));
            }
            self.text.push(bracket);
            self.open.pop();
        }
        Ok(None)
    }

    fn key(&mut self, key: &Object<'py>) -> Result<()> {
        if let Some(text) = key.cast::<Str>() {
            self.string(text)?;
        } else if let Some(word) = self.word(key)? {
            self.text.extend(["\"", &word, "\""]);
        } else {
            let class = Type::of(key)?.name()?;
            let message = format!("keys must be str, int, float, bool or None, not {class}");
            return Err(Exception::TypeError.error(message));
        }
        self.text += ": ";
        Ok(())
    }

    /// The text of `None`, a `bool` or a number. A subclass's own `repr`, such as an enum's, is not used.
    fn word(&self, value: &Object<'py>) -> Result<Option<String>> {
        let class = Type::of(value)?;
        let repr = |base: &Object<'py>| base.call_method("__repr__", (value,))?.extract::<String>();
        Ok(Some(if value.is_none() {
            "null".to_owned()
        } else if class.is(&self.boolean) {
            value.is_truthy()?.to_string()
        } else if class.is_subclass(&self.integer)? {
            repr(&self.integer)?
        } else if class.is_subclass(&self.float)? {
            repr(&self.float)?
                .replace("nan", "NaN")
                .replace("inf", "Infinity")
        } else {
            return Ok(None);
        }))
    }

    fn string(&mut self, text: &Str<'py>) -> Result<()> {
        self.text.push('"');
        if let Ok(text) = text.as_str() {
            text.encode_utf16().for_each(|unit| self.unit(unit));
        } else {
            let bytes = encode_with_surrogates(text, "utf-16-le")?;
            let units = bytes.as_chunks().0.iter();
            units.for_each(|&pair| self.unit(u16::from_le_bytes(pair)));
        }
        self.text.push('"');
        Ok(())
    }

    /// Writes one unit of UTF-16, escaped unless it is printable ASCII.
    fn unit(&mut self, unit: u16) {
        match u8::try_from(unit) {
            Ok(b'"') => self.text += "\\\"",
            Ok(b'\\') => self.text += "\\\\",
            Ok(b'\x08') => self.text += "\\b",
            Ok(b'\x0c') => self.text += "\\f",
            Ok(b'\n') => self.text += "\\n",
            Ok(b'\r') => self.text += "\\r",
            Ok(b'\t') => self.text += "\\t",
            Ok(byte @ b' '..=b'~') => self.text.push(byte.into()),
            _ => self.text += &format!("\\u{unit:04x}"),
        }
    }
}
