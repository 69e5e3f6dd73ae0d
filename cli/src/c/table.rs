//! A capsule's table as its header describes it.
//!
//! A header does so in one of two ways. numpy's has a macro for each entry of an array, such as
//! `#define F (*(int (*)(void))ARRAY[7])`. `datetime.h` has a struct of pointers.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use python_capi_manifest::Table;

use super::compiler::{Compiler, Stage};
use super::declaration::Declarations;
use super::tokens::{self, is_word, is_word_character, spell};
use super::types::CType;
use super::{headers, numbers, numpy};
use crate::Result;

/// Sets the expansions of macros apart from the headers' own text, and from one another.
const MARK: &str = "python_capi_expansion";

/// The preprocessor's view of a table's header.
pub struct Header {
    /// The last of the table's headers. The others are what it needs.
    pub name: String,
    source: String,
    structure: Option<String>,
    /// Each macro's definition, from the end of its name.
    macros: BTreeMap<String, String>,
    /// The preprocessed text, and then the expansions.
    text: String,
    /// The version of the table, where the header tells it.
    pub version: Option<u32>,
}

/// One pointer of a table.
pub struct Pointer<'a> {
    /// The macro or the member.
    pub name: &'a str,
    pub index: u32,
    pub ty: CType<'a>,
    /// The array or the struct that holds it.
    pub holder: String,
}

/// What a [`Header`] says.
pub struct Contents<'a> {
    header: &'a Header,
    /// The preprocessed text.
    pub context: &'a str,
    pub known: Declarations<'a>,
    pub pointers: Vec<Pointer<'a>>,
    pub is_struct: bool,
}

impl Header {
    pub fn read(table: &Table, compiler: &Compiler) -> Result<Self> {
        let Some((name, needed)) = table.headers.split_last() else {
            return Err(format!(
                "the table `{}` has no `header` to draft from",
                table.name
            ));
        };
        let source = headers::named(compiler, &table.headers)?;
        let macros = compiler.macros(&source)?;
        // An earlier header may describe a table of its own, as numpy's for arrays does.
        let earlier = match needed {
            [] => BTreeMap::new(),
            _ => compiler.macros(&headers::named(compiler, needed)?)?,
        };
        let mut probes = source.clone();
        for (name, body) in &macros {
            if body.starts_with(' ') && body.contains('[') && !earlier.contains_key(name) {
                _ = writeln!(probes, "{MARK} \"{name}\" {name}");
            }
        }
        Ok(Self {
            name: name.to_owned(),
            structure: table.structure.clone(),
            text: compiler.preprocess(&probes)?,
            version: if numpy::owns(name) {
                let values = numbers::evaluate(compiler, &source, &[numpy::INSTALLED])?;
                values[0].and_then(|version| version.try_into().ok())
            } else {
                None
            },
            source,
            macros,
        })
    }

    pub fn contents(&self, compiler: &Compiler) -> Result<Contents<'_>> {
        let mut parts = self.text.split(MARK);
        let context = parts.next().unwrap_or_default();
        let known = Declarations::parse(context);
        let mut found = Vec::from_iter(
            parts
                .filter(|_| self.structure.is_none())
                .filter_map(array_entry),
        );
        let is_struct = found.is_empty();
        if is_struct {
            found = self.members(&known);
        }
        let questions = Vec::from_iter(
            found
                .iter()
                .map(|(_, offset)| format!("{offset} / sizeof(void *)").into()),
        );
        let indices = compiler.ask(context, Stage::Preprocessed, &questions)?;
        let placed = found
            .into_iter()
            .zip(indices)
            .filter_map(|((pointer, _), index)| {
                Some(Pointer {
                    index: index?,
                    ..pointer
                })
            });
        let pointers = Vec::from_iter(placed);
        Ok(Contents {
            header: self,
            context,
            known,
            pointers,
            is_struct,
        })
    }

    /// The structs that could be the table.
    fn structs<'a>(&self, known: &Declarations<'a>) -> Vec<&'a str> {
        let is_table = |name: &&str| match (&self.structure, known.struct_named(name)) {
            (Some(structure), _) => structure == name,
            (None, Some(body)) => {
                let has_function = body
                    .members
                    .iter()
                    .any(|member| known.function(&member.ty).is_some());
                Path::new(body.file).ends_with(&self.name) && has_function
            }
            (None, None) => false,
        };
        let mut names = Vec::from_iter(known.struct_names().filter(is_table));
        // A struct may go by both a tag and a typedef.
        names.sort_by_key(|name| (known.struct_named(name).map(|body| body.line), *name));
        names.dedup_by_key(|name| known.struct_named(name).map(|body| body.line));
        names
    }

    /// The members of the table's struct, each with an expression for its offset.
    fn members<'a>(&self, known: &Declarations<'a>) -> Vec<(Pointer<'a>, String)> {
        let [name] = self.structs(known)[..] else {
            return Vec::new();
        };
        let holder = known.type_named(name).unwrap_or_default();
        let members = known
            .struct_named(name)
            .into_iter()
            .flat_map(|body| &body.members);
        let member = |member: &super::structs::Member<'a>| {
            let pointer = Pointer {
                name: member.name,
                index: 0,
                ty: member.ty.clone(),
                holder: holder.clone(),
            };
            (
                pointer,
                format!("__builtin_offsetof({holder}, {})", member.name),
            )
        };
        members.map(member).collect()
    }

    /// For each macro, the first version of the table that has it; `None` if all do, or if that is not known.
    pub fn first_versions(&self, names: &[&str], compiler: &Compiler) -> Result<Vec<Option<u32>>> {
        let mut first = vec![None; names.len()];
        for version in numpy::OLDEST..=self.version.unwrap_or(0) {
            if first.iter().all(Option::is_some) {
                break;
            }
            let macros = compiler.macros(&numpy::with_target(&self.source, version))?;
            for (name, first) in names.iter().zip(&mut first) {
                *first = first.or((macros.get(*name) == self.macros.get(*name)).then_some(version));
            }
        }
        Ok(first
            .into_iter()
            .map(|first| first.filter(|&first| first > numpy::OLDEST))
            .collect())
    }
}

impl<'a> Contents<'a> {
    /// Why no pointer was found, with the remedy.
    pub fn why_empty(&self) -> Option<String> {
        let Header {
            name, structure, ..
        } = self.header;
        let structs = self.header.structs(&self.known);
        self.pointers.is_empty().then(|| match (structure, &structs[..]) {
            (Some(structure), _) => {
                format!("{name} defines no struct `{structure}`; correct the table's `struct`")
            }
            (None, [_, _, ..]) => format!(
                "{name} has several structs of function pointers; give the table a `struct`, one of `{}`",
                structs.join("`, `")
            ),
            (None, _) => format!(
                "{name} has neither macros that index an array nor a struct of function pointers; \
                 the table's own header must be the last in `header`"
            ),
        })
    }

    /// The pointer of this name, or the first member that the macro of this name reaches through `->`.
    pub fn named(&self, name: &str) -> Option<&Pointer<'a>> {
        let find = |name| self.pointers.iter().find(|pointer| pointer.name == name);
        find(name).or_else(|| {
            let (_, rest) = self
                .header
                .macros
                .get(name)
                .filter(|_| self.is_struct)?
                .split_once("->")?;
            find(rest.trim_start().split(|c| !is_word_character(c)).next()?)
        })
    }
}

/// Reads `"NAME" … (TYPE) ARRAY[INDEX] …`, and gives an expression for the entry's offset.
fn array_entry(expansion: &str) -> Option<(Pointer<'_>, String)> {
    let words = tokens::words(expansion);
    let (name, mut rest) = words.split_first()?;
    // The parentheses around all, and the `*` that follows the pointer.
    while let ["(", inner @ .., ")"] = rest
        && closing(rest) == Some(rest.len() - 1)
    {
        rest = inner;
    }
    let rest = rest.strip_prefix(&["*"]).unwrap_or(rest);
    let (cast, operand) = rest.split_at(closing(rest)? + 1);
    let holder = *operand.iter().find(|word| is_word(word))?;
    let ty = CType::of(&cast[1..cast.len() - 1]);
    let from_null = operand
        .iter()
        .map(|&word| if word == holder { "((void **)0)" } else { word });
    let offset = format!("(size_t)&({})", spell(&Vec::from_iter(from_null)));
    let pointer = Pointer {
        name: name.trim_matches('"'),
        index: 0,
        ty,
        holder: holder.to_owned(),
    };
    (operand.last() == Some(&"]")).then_some((pointer, offset))
}

/// Where the parenthesis that `words` starts with is closed.
fn closing(words: &[&str]) -> Option<usize> {
    let mut depth = 0;
    let at = words.iter().position(|word| {
        depth += i32::from(*word == "(") - i32::from(*word == ")");
        depth == 0
    });
    at.filter(|&at| at > 0)
}
