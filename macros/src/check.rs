//! Reads the manifest and picks the entries that a table holds.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use proc_macro2::Span;
use python_capi_manifest::{
    Catalog, Diagnostic, Entry, Manifest, Source, Table, c_macro_help, is_c_identifier, nearest,
    reserved_reason,
};
use syn::ext::IdentExt;
use syn::{Error, Ident, Result};

use crate::abridge::abridge;
use crate::parse::{Api, Field, Options, Role, gather};

/// A manifest on disk.
pub struct File {
    pub path: PathBuf,
    pub source: Source,
    /// What rustc underlines for a fault in the file.
    pub span: Span,
}

/// An entry of the table.
pub struct Member<'a> {
    pub name: Ident,
    pub entry: Entry,
    pub field: Option<&'a Field>,
}

pub struct Checked<'a> {
    pub members: Vec<Member<'a>>,
    pub private: Vec<Entry>,
    pub tables: Vec<Arc<Table>>,
}

impl File {
    /// Reads the table's manifest. A struct with fields can do without the default one.
    pub fn read(options: &Options, api: &Api) -> Result<Option<Self>> {
        let (name, span) = match &options.manifest {
            Some(path) => (path.value(), path.span()),
            None => ("symbols.toml".to_owned(), api.item.ident.span()),
        };
        let package = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
        let working_folder = std::env::current_dir().unwrap_or_default();
        let path = package.as_ref().unwrap_or(&working_folder).join(name);
        // Errors show the path as rustc shows those of source files.
        let shown = path
            .strip_prefix(&working_folder)
            .ok()
            .filter(|path| path.file_name().is_some());
        let shown = shown.unwrap_or(&path);
        let problem = match Source::read(shown) {
            Ok(source) => return Ok(Some(Self { path, source, span })),
            Err(error) if error.kind() != io::ErrorKind::NotFound => error.to_string(),
            Err(_) if options.manifest.is_none() && api.fields.is_some() => return Ok(None),
            Err(_) => "there is no such file; create it, or give `manifest = \"path\"`, relative to Cargo.toml".to_owned(),
        };
        Err(Error::new(
            span,
            format!("cannot read the manifest {}: {problem}", shown.display()),
        ))
    }

    /// The part of this catalog that the runtime beside it uses.
    fn abridged(&self, catalog: &Catalog<'_>) -> Result<Self> {
        let runtime = self.path.with_file_name("runtime").join("src");
        let text = abridge(catalog, &runtime).map_err(|error| {
            let message = format!("cannot read {}: {error}", runtime.display());
            Error::new(self.span, message)
        })?;
        Ok(Self {
            path: self.path.clone(),
            source: Source::new("<abridged catalog>", &text),
            span: self.span,
        })
    }

    fn refuse(&self, diagnostics: &[Diagnostic]) -> Result<()> {
        let messages = self.source.render_page(diagnostics).into_iter();
        gather::<()>(messages.map(|message| Err(Error::new(self.span, message)))).map(drop)
    }
}

pub fn check<'a>(
    options: &Options,
    api: &'a Api,
    file: Option<&File>,
    catalog: &Catalog<'_>,
) -> Result<Checked<'a>> {
    let mut manifest = Manifest::default();
    let abridged = file.filter(|_| options.is_abridged);
    let abridged = abridged.map(|file| file.abridged(catalog)).transpose()?;
    if let Some(file) = &abridged {
        match Manifest::parse_catalog(file.source.text()) {
            Ok(parsed) => manifest = parsed,
            Err(diagnostics) => file.refuse(&diagnostics)?,
        }
    // Fields that pick from the catalog need not pay for parsing all of it.
    } else if let Some(file) =
        file.filter(|file| api.fields.is_none() || file.source.text() != catalog.text())
    {
        match Manifest::parse(file.source.text(), catalog) {
            Ok(parsed) => manifest = parsed,
            Err(diagnostics) => file.refuse(&diagnostics)?,
        }
    }
    let members = match &api.fields {
        Some(fields) => {
            let entries = manifest
                .entries
                .iter()
                .map(|entry| (entry.name.as_str(), entry))
                .collect();
            gather(fields.iter().map(|field| pick(field, &entries, catalog)))?
        }
        None => {
            let member = |entry: Entry| Member {
                name: Ident::new(&entry.name, Span::call_site()),
                entry,
                field: None,
            };
            manifest.entries.into_iter().map(member).collect()
        }
    };
    if let (Some(file), false, Role::User) = (file, options.vouch, options.role) {
        file.refuse(&Vec::from_iter(
            members.iter().filter_map(|member| member.entry.unvouched()),
        ))?;
    }
    Ok(Checked {
        members,
        private: manifest.private,
        tables: manifest.tables,
    })
}

fn pick<'a>(
    field: &'a Field,
    entries: &HashMap<&str, &Entry>,
    catalog: &Catalog<'_>,
) -> Result<Member<'a>> {
    let symbol = field.symbol.value();
    let name = field.name.unraw();
    // A keyword can only be here as a raw identifier, which is fine.
    if let (Some(reason), true) = (reserved_reason(&name.to_string()), name == field.name) {
        return Err(Error::new(
            name.span(),
            format!("`{name}` is {reason}; rename the field"),
        ));
    }
    if let Some(entry) = entries
        .get(symbol.as_str())
        .map(|entry| (*entry).clone())
        .or_else(|| catalog.get(&symbol))
    {
        if entry.exports().is_empty() {
            let message = format!(
                "`{symbol}` is not a symbol that the library exports, so `bind` cannot put it in a field; use it through a unit struct or `CApi`"
            );
            return Err(Error::new(field.symbol.span(), message));
        }
        return Ok(Member {
            name: field.name.clone(),
            entry,
            field: Some(field),
        });
    }
    let message = if let Some(help) = c_macro_help(&symbol) {
        format!("`{symbol}` cannot be a field: {help}")
    } else if is_c_identifier(&symbol) {
        let fix = match nearest(
            &symbol,
            entries
                .keys()
                .copied()
                .chain(catalog.names().map(|name| name as &str)),
        ) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => "add it to symbols.toml, or name another entry with `#[symbol = \"Name\"]`"
                .to_owned(),
        };
        format!("neither the manifest nor the catalog has `{symbol}`; {fix}")
    } else {
        format!("`{}` is not a C identifier", symbol.escape_debug())
    };
    Err(Error::new(field.symbol.span(), message))
}
