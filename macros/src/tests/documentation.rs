//! A user's `doc` and `unsafe` strings stay text, as rustdoc's Markdown parser reads them.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use syn::{Expr, ExprLit, ImplItem, Item, Lit};
use tempfile::NamedTempFile;

use super::expand;

/// The documentation of the wrapper of an entry whose `doc` and `unsafe` are both `text`.
fn documentation(file: &NamedTempFile, text: &str) -> String {
    let escaped: String = text
        .chars()
        .map(|c| format!("\\U{:08X}", u32::from(c)))
        .collect();
    let manifest = format!(
        "[functions.Py_F]\nsignature = 'fn()'\ndoc = \"{escaped}\"\nunsafe = \"{escaped}\""
    );
    let items = syn::parse2::<syn::File>(expand(file, &manifest))
        .unwrap()
        .items;
    let Some(Item::Impl(table)) = items.last() else {
        panic!("{text:?} was refused")
    };
    let Some(ImplItem::Fn(wrapper)) = table.items.last() else {
        panic!("no wrapper")
    };
    match &wrapper.attrs[0].meta.require_name_value().unwrap().value {
        Expr::Lit(ExprLit {
            lit: Lit::Str(doc), ..
        }) => doc.value(),
        _ => panic!("no documentation"),
    }
}

/// What a reader sees in each paragraph, or `None` for one with any markup besides inline code.
fn paragraphs(markdown: &str) -> Vec<Option<String>> {
    let (mut finished, mut open) = (Vec::new(), None::<String>);
    let extensions = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS;
    for event in Parser::new_ext(markdown, extensions) {
        match (event, &mut open) {
            (Event::Start(Tag::Paragraph), _) => open = Some(String::new()),
            (Event::End(TagEnd::Paragraph), _) => finished.push(open.take()),
            (Event::Text(text), Some(open)) => open.push_str(&text),
            (Event::Code(code), Some(open)) => open.push_str(&format!("`{code}`")),
            _ => open = None,
        }
    }
    finished
}

#[test]
fn markup_is_shown_as_typed() {
    let file = NamedTempFile::new().unwrap();
    for text in [
        "``` panic!() ```",
        "~~~rust",
        "# Not a heading",
        "1. Not a list",
        "<script>alert(1)</script> &amp; <b>",
        "[link](https://example.com), [`Api`] and ![image](x)",
        "*/ \"quoted\" \\ {braces} __init__ *stars*",
        "Keeps `inline <code>` and `a\\`.",
        "One ` backtick",
        "[a]: b",
    ] {
        let seen = paragraphs(&documentation(&file, text));
        // The paragraph in between is ours, and has the link to CPython's page.
        assert_eq!(seen, [Some(text.to_owned()), None, Some(text.to_owned())]);
    }
}

#[test]
fn line_breaks_cannot_start_a_doctest() {
    let file = NamedTempFile::new().unwrap();
    let seen = paragraphs(&documentation(
        &file,
        "Text.\n\n    panic!()\r\n\n```\npanic!()\n```",
    ));
    assert_eq!(seen[0].as_deref(), Some("Text. panic!() ``` panic!() ```"));
}

#[test]
fn invisible_characters_are_spelt_out() {
    let file = NamedTempFile::new().unwrap();
    let seen = paragraphs(&documentation(&file, "a\0b\u{202e}c"));
    assert_eq!(seen[0].as_deref(), Some("a\\u{0}b\\u{202e}c"));
}

#[test]
fn a_deprecation_is_text_and_reads_well_in_a_warning() {
    let file = NamedTempFile::new().unwrap();
    let note = |text: &str| {
        let manifest =
            format!("[functions.f]\nsignature = 'fn()'\nsafe = true\ndeprecated = '{text}'");
        let expansion = expand(&file, &manifest).to_string();
        let (_, rest) = expansion.split_once("[deprecated = ").unwrap();
        let (literal, _) = rest.split_once("] # [inline]").unwrap();
        syn::parse_str::<syn::LitStr>(literal).unwrap().value()
    };
    let ordinary = "Use `Py_Other`, which takes the order (or 0).";
    assert_eq!(note(ordinary), ordinary);
    for text in [ordinary, "1. <b>[a](b)</b> *c*", "- &amp; ![d](e)"] {
        assert_eq!(paragraphs(&note(text)), [Some(text.to_owned())]);
    }
}

#[test]
fn only_a_public_name_links_to_cpythons_manual() {
    let file = NamedTempFile::new().unwrap();
    let links = |name| {
        let manifest = format!("[functions.f]\nsignature = 'fn()'\nsymbol = '{name}'");
        expand(&file, &manifest)
            .to_string()
            .contains("docs.python.org")
    };
    assert!(links("PyErr_Clear") && !links("_PyErr_Clear"));
}
