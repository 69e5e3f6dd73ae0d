//! Why a name gave no draft, and what to do instead.

use python_capi_manifest::{Catalog, Table, c_macro_help, nearest};

use super::{Interpreter, cython, versions};
use crate::Result;
use crate::c::headers::Scope;
use crate::c::meaning::{self, Meaning};
use crate::c::table::Header;

/// Where a name was looked for.
pub struct Search<'a> {
    pub catalog: &'a Catalog<'a>,
    /// The table that `--table` names.
    pub table: Option<&'a Table>,
    pub manifest_has_tables: bool,
    pub scope: Scope<'a>,
    pub interpreters: &'a [Interpreter],
}

impl Search<'_> {
    pub fn why_not(&self, name: &str) -> Result<String> {
        if let Some(help) = c_macro_help(name) {
            return Ok(help);
        }
        if let Some(table) = self.table.filter(|table| !table.cython.is_empty()) {
            return cython::why_not(name, table, self.interpreters);
        }
        if let Some(table) = self.table.filter(|_| !name.contains('.')) {
            return self.why_not_in(table, name);
        }
        let guess = nearest(name, self.catalog.names());
        for Interpreter { target, compiler } in self.interpreters.iter().rev() {
            let Some(meaning) = meaning::of(&[name], self.scope, compiler)?.pop().flatten() else {
                continue;
            };
            let reason = format!("in Python {}, {meaning}", target.build_name());
            return Ok(match (meaning, guess) {
                // As numpy's entries are.
                (Meaning::Macro(body), _) if self.manifest_has_tables && body.contains('[') => {
                    "it is a macro that indexes an array; an entry of a table needs `--table`"
                        .to_owned()
                }
                (Meaning::MacroWithArguments | Meaning::InlineFunction, Some(guess)) => {
                    format!("{reason}; the nearest in the catalog is `{guess}`")
                }
                _ => reason,
            });
        }
        let fix = match guess {
            _ if name.contains('.') => {
                "`--header` can name the header that defines the struct".to_owned()
            }
            Some(guess) => format!("did you mean `{guess}`?"),
            None if self.manifest_has_tables => "an entry of a table needs `--table`".to_owned(),
            None => "`--python` can name another version, and `--header` the header of a constant"
                .to_owned(),
        };
        let pythons = versions::list(self.interpreters);
        Ok(format!("it is not in the catalog, nor in {pythons}; {fix}"))
    }

    fn why_not_in(&self, table: &Table, name: &str) -> Result<String> {
        let mut reason = format!("the table `{}` has no such entry", table.name);
        let Some(Interpreter { compiler, .. }) = self.interpreters.last() else {
            return Ok(reason);
        };
        let header = Header::read(table, compiler)?;
        let contents = header.contents(compiler)?;
        if let Some(reason) = contents.why_empty() {
            return Ok(reason);
        }
        let scope = Scope::Only(&table.headers);
        match meaning::of(&[name], scope, compiler)?.pop().flatten() {
            Some(Meaning::Macro(body)) if body.contains('[') => {
                reason += "; it is in another table's array"
            }
            Some(meaning) => reason += &format!("; {meaning}"),
            None => {
                if let Some(guess) =
                    nearest(name, contents.pointers.iter().map(|pointer| pointer.name))
                {
                    reason += &format!("; did you mean `{guess}`?");
                }
            }
        }
        Ok(reason)
    }
}
