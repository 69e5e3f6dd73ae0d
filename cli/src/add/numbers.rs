//! Drafts of fields and constants.

use python_capi_manifest::{Number, Type};

use super::{Draft, Interpreter, rust_type, versions};
use crate::Result;
use crate::c::declaration::Declarations;
use crate::c::headers::{self, Scope};
use crate::c::numbers::evaluate;

/// C's integer types that a constant can have once promoted, and their names in a manifest.
const INTEGERS: [(&str, &str); 6] = [
    ("int", "c_int"),
    ("unsigned", "c_uint"),
    ("long", "c_long"),
    ("unsigned long", "c_ulong"),
    ("long long", "i64"),
    ("unsigned long long", "u64"),
];

/// Macros that change with each patch release, which no entry can follow.
const OF_THE_PATCH_RELEASE: [&str; 3] =
    ["PY_MICRO_VERSION", "PY_RELEASE_LEVEL", "PY_RELEASE_SERIAL"];

/// Macros that differ on every minor version, and the part of each that its patch releases share.
const OF_THE_MINOR_VERSION: [(&str, &str); 2] = [
    ("PY_MINOR_VERSION", "PY_MINOR_VERSION"),
    ("PY_VERSION_HEX", "PY_VERSION_HEX & 0xffff0000"),
];

const RUNNING_VERSION: &str = "`Library::version` gives the whole version of the running Python";

/// What one interpreter's headers say of a name: an offset or a value, and a type.
#[derive(Clone)]
struct Measured {
    number: i128,
    ty: Type,
}

/// A field or a constant to draft.
pub struct Request<'a> {
    /// As the user gave it: `Struct.member`, or a constant.
    pub c: &'a str,
    /// The entry's name.
    pub name: String,
}

/// For each request: nothing if no header has it, else its draft or why there can be none.
pub fn draft(
    requests: &[Request<'_>],
    scope: Scope<'_>,
    interpreters: &[Interpreter],
) -> Result<Vec<Option<Result<Draft>>>> {
    let names = Vec::from_iter(requests.iter().map(|request| request.c));
    let mut rows = vec![Vec::new(); requests.len()];
    for Interpreter { compiler, .. } in interpreters {
        let found = headers::search(
            compiler,
            scope,
            &names,
            |name| headers::last_word(name),
            |names, source| {
                let text = compiler.preprocess(source)?;
                let known = Declarations::parse(&text);
                let questions =
                    Vec::from_iter(names.iter().flat_map(|name| questions(name, &known)));
                let answers = evaluate(compiler, source, &questions)?;
                Ok(names
                    .iter()
                    .zip(answers.as_chunks().0)
                    .map(|(name, answers)| measured(name, *answers, &known))
                    .collect())
            },
        )?;
        rows.iter_mut()
            .zip(found)
            .for_each(|(row, found)| row.push(found.ok()));
    }
    let header = match scope {
        Scope::Only([header]) => format!("header = \"{header}\"\n"),
        Scope::Only(headers) => format!("header = [\"{}\"]\n", headers.join("\", \"")),
        _ => String::new(),
    };
    let draft_one = |(request, row): (&Request<'_>, Vec<Option<Result<Measured>>>)| {
        row.iter().flatten().next()?;
        let row: Result<Vec<_>> = row.into_iter().map(Option::transpose).collect();
        Some(row.and_then(|row| match request.c.split_once('.') {
            Some((structure, member)) => field(
                &request.name,
                structure,
                member,
                &header,
                &row,
                interpreters,
            ),
            None => constant(&request.name, &header, &row, interpreters),
        }))
    };
    Ok(requests.iter().zip(rows).map(draft_one).collect())
}

/// A name's number, and for a constant the position of its type in [`INTEGERS`].
fn questions(name: &str, known: &Declarations<'_>) -> [String; 2] {
    match name.split_once('.') {
        Some((structure, member)) => [known.offset_of(structure, member), "0".to_owned()],
        None => {
            let cases = INTEGERS
                .iter()
                .zip(0..)
                .map(|((c, _), position)| format!(", {c}: {position}"));
            [
                of_the_minor_version(name).unwrap_or(name).to_owned(),
                format!("_Generic(+({name}){})", String::from_iter(cases)),
            ]
        }
    }
}

fn of_the_minor_version(name: &str) -> Option<&'static str> {
    let found = OF_THE_MINOR_VERSION
        .iter()
        .find(|(known, _)| *known == name);
    found.map(|(_, c)| *c)
}

fn measured<'a>(
    name: &str,
    [number, position]: [Option<i128>; 2],
    known: &Declarations<'a>,
) -> Option<Result<Measured>> {
    let number = number?;
    let ty = match name.split_once('.') {
        Some((structure, member)) => rust_type::spell(known.member(structure, member)?, known),
        None => {
            // A `long` that needs 64 bits is not one on every platform.
            let wider = INTEGERS
                .iter()
                .skip(position?.try_into().ok()?)
                .map(|(_, rust)| Type::Named(rust));
            Ok(wider
                .into_iter()
                .find(|ty| Number::Integer(number).as_value_of(ty).is_some())?)
        }
    };
    Some(ty.map(|ty| Measured { number, ty }))
}

fn field(
    name: &str,
    structure: &str,
    member: &str,
    header: &str,
    row: &[Option<Measured>],
    interpreters: &[Interpreter],
) -> Result<Draft> {
    let runs = versions::runs(name, row, interpreters, |measured| {
        measured.ty.to_string().replace("*const", "*mut")
    })?;
    let mut texts = Vec::new();
    for run in &runs {
        let ty = run.newest.ty.to_string();
        let quote = if ty.contains('"') { '\'' } else { '"' };
        let member = (run.name != member).then(|| format!("member = \"{member}\"\n"));
        let offsets = by_build(row, interpreters, |minor| run.minors.contains(&minor))?;
        let targets = if cfg!(target_pointer_width = "64") {
            ""
        } else {
            "targets = \"32-bit\"\n"
        };
        texts.push(format!(
            "[fields.{}]\nstruct = \"{structure}\"\n{}{header}type = {quote}{ty}{quote}\noffset = {offsets}\n{targets}",
            run.name,
            member.unwrap_or_default(),
        ));
    }
    Ok(Draft {
        text: texts.join("\n"),
        report: format!(
            "{}; on any other build it is an error\n  to decide: `is`, and `safe` or `unsafe`; until then it has no wrapper",
            versions::summary(&runs, interpreters)
        ),
    })
}

fn constant(
    name: &str,
    header: &str,
    row: &[Option<Measured>],
    interpreters: &[Interpreter],
) -> Result<Draft> {
    if OF_THE_PATCH_RELEASE.contains(&name) {
        return Err(format!(
            "it changes with each patch release, and an entry has one value for a minor version; {RUNNING_VERSION}"
        ));
    }
    let all = Vec::from_iter(row.iter().flatten());
    let holds_all = |ty: &&Type| {
        all.iter()
            .all(|each| Number::Integer(each.number).as_value_of(ty).is_some())
    };
    let ty = all
        .iter()
        .rev()
        .map(|each| &each.ty)
        .find(holds_all)
        .map_or("i64".to_owned(), Type::to_string);
    let opening = format!("[constants.{name}]\n{header}type = \"{ty}\"\n");
    let from = format!("drafted from {}", versions::list(interpreters));
    if let Some(c) = of_the_minor_version(name) {
        let keys = (c != name).then(|| {
            format!(
                "c = \"{c}\"\ndoc = \"The major and the minor version; the lower half is zero.\"\n"
            )
        });
        let values = by_build(row, interpreters, |_| true)?;
        return Ok(Draft {
            text: format!("{opening}value = {values}\n{}", keys.unwrap_or_default()),
            report: format!(
                "{from}, by minor version and with no patch release in it; it is an error on any other build\n  {RUNNING_VERSION}"
            ),
        });
    }
    Ok(
        match versions::runs(name, row, interpreters, |measured| {
            measured.number.to_string()
        })
        .as_deref()
        {
            Ok([run]) => Draft {
                text: format!("{opening}value = {}\n{}", run.newest.number, run.keys),
                report: format!(
                    "{from}\n  to decide: whether other versions have the same value; `check` tells"
                ),
            },
            _ => Draft {
                text: format!(
                    "{opening}value = {}\n",
                    by_build(row, interpreters, |_| true)?
                ),
                report: format!(
                    "{from}; its value varies, so it is a function, and an error on any other build"
                ),
            },
        },
    )
}

fn by_build(
    row: &[Option<Measured>],
    interpreters: &[Interpreter],
    wanted: impl Fn(u8) -> bool,
) -> Result<String> {
    let numbers = row.iter().map(|measured| Some(measured.as_ref()?.number));
    versions::by_build(numbers, interpreters, wanted)
}
