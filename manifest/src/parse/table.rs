//! Typed reading of TOML values, with a report of each that is ill-formed.

use toml::de::{DeTable, DeValue};

use crate::availability::parse_minor;
use crate::diagnostic::Report;
use crate::{Number, Span, is_c_identifier};

/// A value and where it is written.
#[derive(Clone, Debug)]
pub(crate) struct At<T> {
    pub value: T,
    pub span: Span,
}

/// A key and its value, or one element of the array that is its value.
#[derive(Clone)]
pub(super) struct Key<'a> {
    pub name: &'a str,
    pub name_span: Span,
    pub value: &'a DeValue<'a>,
    pub span: Span,
}

impl<'a> Key<'a> {
    pub fn all(table: &'a DeTable<'a>) -> Vec<Self> {
        let keys = table.iter().map(|(name, value)| Self {
            name: name.get_ref(),
            name_span: name.span(),
            value: value.get_ref(),
            span: value.span(),
        });
        keys.collect()
    }

    /// The elements of an array; any other value counts as an array of one.
    pub fn elements(&self) -> Vec<Self> {
        let DeValue::Array(array) = self.value else {
            return vec![self.clone()];
        };
        array
            .iter()
            .map(|item| Self {
                value: item.get_ref(),
                span: item.span(),
                ..self.clone()
            })
            .collect()
    }

    pub fn at<T>(&self, value: T) -> At<T> {
        At {
            value,
            span: self.span.clone(),
        }
    }
}

pub(super) struct Reader<'a> {
    pub text: &'a str,
    pub report: &'a mut Report,
}

impl Reader<'_> {
    pub fn expected<T>(&mut self, key: &Key<'_>, expected: &str) -> Option<T> {
        let found = key.value.type_str();
        let article = if found.starts_with(['a', 'i']) {
            "an"
        } else {
            "a"
        };
        self.report.error(
            &key.span,
            format!(
                "`{}` must be {expected}, not {article} {found}",
                key.name.escape_debug()
            ),
        );
        None
    }

    pub fn unknown_key(&mut self, key: &Key<'_>, known: &[&str]) {
        let message = format!("unknown key `{}`", key.name.escape_debug());
        if key.name == "python" {
            let fault = self.report.error(&key.name_span, message);
            fault.help("move it to the top of the file, before the first `[header]`");
            return;
        }
        let otherwise = format!("the keys here are `{}`", known.join("`, `"));
        self.report.unknown(
            &key.name_span,
            message,
            key.name,
            known.iter().copied(),
            &otherwise,
        );
    }

    pub fn table<'a>(&mut self, key: &Key<'a>) -> Vec<Key<'a>> {
        let table = key
            .value
            .as_table()
            .or_else(|| self.expected(key, "a table"));
        table.map(Key::all).unwrap_or_default()
    }

    pub fn string(&mut self, key: &Key<'_>) -> Option<At<String>> {
        let text = key
            .value
            .as_str()
            .or_else(|| self.expected(key, "a string"))?;
        Some(key.at(text.to_owned()))
    }

    /// One string, or an array of at least one.
    pub fn strings(&mut self, key: &Key<'_>) -> Vec<At<String>> {
        let elements = key.elements();
        if elements.is_empty() {
            self.report
                .error(&key.span, format!("`{}` is empty", key.name))
                .help("give a name, or remove the key");
        }
        elements
            .iter()
            .filter_map(|element| self.string(element))
            .collect()
    }

    /// Text for documentation, with line breaks and runs of white space folded.
    pub fn prose(&mut self, key: &Key<'_>) -> Option<At<String>> {
        let text = self.string(key)?.value;
        Some(key.at(text.split_whitespace().collect::<Vec<_>>().join(" ")))
    }

    /// Where a boolean is written, if it equals `wanted`.
    pub fn flag(&mut self, key: &Key<'_>, wanted: bool) -> Option<Span> {
        let value = key
            .value
            .as_bool()
            .or_else(|| self.expected(key, "`true` or `false`"))?;
        (value == wanted).then(|| key.name_span.clone())
    }

    pub fn integer(&mut self, key: &Key<'_>) -> Option<i64> {
        let integer = key
            .value
            .as_integer()
            .or_else(|| self.expected(key, "an integer"))?;
        let value = i64::from_str_radix(integer.as_str(), integer.radix()).ok();
        if value.is_none() {
            self.report.error(
                &key.span,
                format!("`{}` does not fit in a signed 64-bit integer", key.name),
            );
        }
        value
    }

    /// An integer from zero to `most`.
    pub fn unsigned<T: Copy + Into<i64> + TryFrom<i64>>(
        &mut self,
        key: &Key<'_>,
        most: T,
    ) -> Option<T> {
        let (value, most) = (self.integer(key)?, most.into());
        if value < 0 || value > most {
            self.report.error(
                &key.span,
                format!("`{}` must be from 0 to {most}", key.name),
            );
        }
        T::try_from(value).ok()
    }

    pub fn number(&mut self, key: &Key<'_>) -> Option<Number> {
        let number = match key.value {
            DeValue::Integer(integer) => i128::from_str_radix(integer.as_str(), integer.radix())
                .ok()
                .map(Number::Integer),
            DeValue::Float(float) => float
                .as_str()
                .parse()
                .ok()
                .filter(|float: &f64| float.is_finite())
                .map(Number::Float),
            _ => return self.expected(key, "a number"),
        };
        if number.is_none() {
            self.report.error(
                &key.span,
                format!("`{}` must be a finite number that C can hold", key.name),
            );
        }
        number
    }

    pub fn identifier(&mut self, key: &Key<'_>) -> Option<String> {
        let text = self.string(key)?.value;
        if !is_c_identifier(&text) {
            self.report
                .error(&key.span, format!("`{}` must be a C identifier", key.name))
                .help("give the name alone, such as \"PyCodeObject\"");
        }
        Some(text)
    }

    /// What stands between `<` and `>` in each of some `#include`s.
    pub fn headers(&mut self, key: &Key<'_>) -> Vec<String> {
        let elements = key.elements();
        elements.iter().filter_map(|key| self.header(key)).collect()
    }

    fn header(&mut self, key: &Key<'_>) -> Option<String> {
        let text = self.string(key)?.value;
        if !crate::is_header_name(&text) {
            self.report
                .error(&key.span, "`header` must be a plain path below a folder of headers")
                .help("write it like \"numpy/arrayobject.h\", and give `check` the folder with `--include`");
        }
        Some(text)
    }

    pub fn choice<T: Copy>(&mut self, key: &Key<'_>, choices: &[(&str, T)]) -> Option<At<T>> {
        let text = self.string(key)?.value;
        if let Some((_, choice)) = choices.iter().find(|(name, _)| *name == text) {
            return Some(key.at(*choice));
        }
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        let message = format!("`{}` cannot be {text:?}", key.name);
        let otherwise = format!("write one of \"{}\"", names.join("\", \""));
        self.report
            .unknown(&key.span, message, &text, names, &otherwise);
        None
    }

    pub fn version(&mut self, key: &Key<'_>) -> Option<u8> {
        if key.value.is_float() {
            let written = self.text.get(key.span.clone()).unwrap_or_default();
            self.report
                .error(
                    &key.span,
                    format!(
                        "`{}` must be a string: as numbers, 3.10 and 3.1 are the same",
                        key.name
                    ),
                )
                .help(format!("write \"{written}\""));
            return None;
        }
        let text = self.string(key)?.value;
        let minor = parse_minor(&text);
        if minor.is_none() {
            self.report
                .error(
                    &key.span,
                    format!("{text:?} is not a minor version of Python 3"),
                )
                .help("write it like \"3.12\"; a flavour goes in `only`");
        }
        minor
    }
}
