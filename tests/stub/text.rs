//! Users' names and docstrings stay text.

use python_capi::{Python, Result};

use crate::stub_of;
use crate::support::Scope;

#[test]
fn any_docstring_is_read_back() -> Result<()> {
    const PIECES: [&str; 14] = [
        "\"", "\"\"\"", "'", "\\", "\\n", "\\N{", "\n", "\r", "\x0c", "\u{2028}", "é", "#", "x",
        "\x1b",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut doc =
        || String::from_iter((0..random.usize(..8)).map(|_| PIECES[random.usize(..PIECES.len())]));
    // A letter at the start, since blank lines around a docstring are not kept.
    let docs = Vec::from_iter((0..300).map(|_| format!("x{}", doc())));
    let stub = stub_of("docstrings", |module| {
        docs.iter().enumerate().try_for_each(|(index, doc)| {
            let function = module.py().function(&format!("f{index}")).doc(doc);
            function.add_to(module, |_, ()| Ok(()))
        })
    })?;
    Python::attach(|py| {
        let scope = Scope::new(py, "import ast")?;
        scope.set("stub", &stub)?;
        let read = "[ast.get_docstring(node, clean=False) for node in ast.parse(stub).body]";
        let read: Vec<String> = scope.eval(read)?.extract()?;
        let plain = |doc: &String| {
            doc.replace("\n    ", "\n")
                .trim_end_matches('\n')
                .to_owned()
        };
        assert_eq!(
            Vec::from_iter(read.iter().map(plain)),
            Vec::from_iter(docs.iter().map(plain))
        );
        Ok(())
    })
}

#[test]
fn a_name_that_code_cannot_spell_is_a_comment() -> Result<()> {
    let stub = stub_of("names", |module| {
        module
            .py()
            .function("from")
            .add_to(module, |_, ()| Ok(()))?;
        ["a\nimport os", "ﬁle", "größe"]
            .into_iter()
            .try_for_each(|name| module.setattr(name, 1))
    })?;
    let note = "# Left out, since Python code cannot spell the name:";
    assert_eq!(
        stub,
        format!("{note} 'from'\n\n{note} 'a\\nimport os'\n\n{note} '\\ufb01le'\n\ngröße: int\n")
    );
    Ok(())
}

#[test]
fn a_type_whose_name_the_module_hides_gets_an_alias() -> Result<()> {
    let stub = stub_of("hiding", |module| {
        module.setattr("Sequence", 1)?;
        let list = module.py().function("list").param("items");
        list.optional("quote", "'\"\\\n")
            .add_to(module, |_, (items, _): (Vec<i64>, String)| Ok(items))
    })?;
    assert_eq!(
        stub,
        r#"from builtins import list as _list
from collections.abc import Sequence as _Sequence

Sequence: int

def list(items: _Sequence[int], quote: str = '\'"\\\n') -> _list[int]: ...
"#
    );
    Ok(())
}

#[test]
fn a_default_that_is_no_literal_hides_no_other() -> Result<()> {
    let stub = stub_of("defaults", |module| {
        let f = module.py().function("f").optional("a", 1);
        f.optional("b", (2,))
            .add_to(module, |_, (a, (b,)): (i8, (i8,))| Ok(a + b))
    })?;
    assert_eq!(stub, "def f(a: int = 1, b: tuple[int] = ...) -> int: ...\n");
    Ok(())
}

#[test]
fn only_a_module_has_a_stub() {
    let error = Python::attach(|py| python_capi::stub(&py.empty_dict()?)).unwrap_err();
    assert_eq!(error.to_string(), "TypeError: expected a module, got dict");
}
