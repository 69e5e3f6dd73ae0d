//! The options of the attributes, and doc comments.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, Parser};
use syn::spanned::Spanned;
use syn::{Attribute, Expr, ExprLit, Ident, Lit, LitStr, Meta, Path, Result, Token};

use crate::class::Faults;
use crate::class::model::Name;

/// The options of one item. Each place allows some of them.
#[derive(Default)]
pub struct Options {
    /// Every option that was given.
    given: Vec<(String, Span)>,
    name: Option<LitStr>,
    runtime: Option<Path>,
    pub module: Option<LitStr>,
    pub default: Option<Expr>,
    pub value: Option<LitStr>,
    pub extends: Option<Path>,
    pub traverse: Vec<syn::Member>,
    /// The fields of `get(…)` and `set(…)`.
    pub getters: Vec<Ident>,
    pub setters: Vec<Ident>,
}

impl Options {
    /// Reads the arguments of `#[class]` or `#[function]`.
    pub fn of_attribute(tokens: TokenStream, allowed: &[&str], faults: &mut Faults) -> Self {
        let mut options = Self::default();
        faults.keep(syn::meta::parser(|meta| options.read(&meta, allowed)).parse2(tokens));
        options
    }

    /// The path of the runtime, from the arguments of an attribute. Their faults are reported later.
    pub fn runtime_in(tokens: TokenStream) -> TokenStream {
        Self::of_attribute(tokens, &super::CLASS_OPTIONS, &mut Faults::default()).runtime()
    }

    /// Reads the `#[python]` attributes, and removes them.
    pub fn take(attributes: &mut Vec<Attribute>, allowed: &[&str], faults: &mut Faults) -> Self {
        let mut options = Self::default();
        for attribute in attributes.extract_if(.., |attribute| attribute.path().is_ident("python"))
        {
            faults.keep(attribute.parse_nested_meta(|meta| options.read(&meta, allowed)));
        }
        options
    }

    fn read(&mut self, meta: &ParseNestedMeta<'_>, allowed: &[&str]) -> Result<()> {
        let word = meta.path.require_ident()?.to_string();
        if !allowed.contains(&word.as_str()) {
            let known = match allowed {
                [] => "none is allowed here".to_owned(),
                _ => format!("the options here are `{}`", allowed.join("`, `")),
            };
            return Err(meta.error(format!("unknown option `{word}`; {known}")));
        } else if self.has(&word) {
            return Err(meta.error(format!("`{word}` is given twice")));
        }
        match word.as_str() {
            "name" => self.name = Some(meta.value()?.parse()?),
            "module" => self.module = Some(meta.value()?.parse()?),
            "default" => self.default = Some(meta.value()?.parse()?),
            "crate" => self.runtime = Some(meta.value()?.call(Path::parse_mod_style)?),
            "value" => self.value = Some(meta.value()?.parse()?),
            "extends" => self.extends = Some(meta.value()?.parse()?),
            "traverse" => self.traverse = list(meta)?,
            // On a function these two are marks.
            "get" if allowed.contains(&"traverse") => self.getters = list(meta)?,
            "set" if allowed.contains(&"traverse") => self.setters = list(meta)?,
            _ if meta.input.is_empty() || meta.input.peek(Token![,]) => {}
            _ => return Err(meta.error(format!("`{word}` takes no value"))),
        }
        self.given.push((word, meta.path.span()));
        Ok(())
    }

    pub fn has(&self, option: &str) -> bool {
        self.span_of(option).is_some()
    }

    pub fn span_of(&self, option: &str) -> Option<Span> {
        let given = self.given.iter().find(|(word, _)| word == option);
        given.map(|&(_, span)| span)
    }

    /// The one of these options that was given. They exclude one another.
    pub fn one_of(&self, choices: &[&str], faults: &mut Faults) -> Option<&str> {
        let mut chosen = self
            .given
            .iter()
            .filter(|(word, _)| choices.contains(&word.as_str()));
        let (first, _) = chosen.next()?;
        if let Some((second, span)) = chosen.next() {
            faults.at(
                *span,
                format!("`{second}` cannot be combined with `{first}`"),
            );
        }
        Some(first)
    }

    /// The option `name`, or else `ident` without `prefix`.
    pub fn name(&self, ident: &Ident, prefix: &str) -> Name {
        let own = ident.unraw().to_string();
        match &self.name {
            Some(name) => Name {
                text: name.value(),
                span: name.span(),
            },
            None => Name {
                text: own.strip_prefix(prefix).unwrap_or(&own).to_owned(),
                span: ident.span(),
            },
        }
    }

    pub fn runtime(&self) -> TokenStream {
        self.runtime
            .as_ref()
            .map_or_else(|| quote!(::python_capi), |path| quote!(#path))
    }
}

fn list<T: Parse>(meta: &ParseNestedMeta<'_>) -> Result<Vec<T>> {
    let items;
    syn::parenthesized!(items in meta.input);
    Ok(Vec::from_iter(items.parse_terminated(T::parse, Token![,])?))
}

/// The doc comments, as an expression of type `&str`.
pub fn doc(attributes: &[Attribute]) -> TokenStream {
    let mut lines = attributes
        .iter()
        .filter_map(|attribute| match &attribute.meta {
            Meta::NameValue(pair) if pair.path.is_ident("doc") => Some(match &pair.value {
                Expr::Lit(ExprLit {
                    lit: Lit::Str(line),
                    ..
                }) => {
                    let line = line.value();
                    let line = line.strip_prefix(' ').unwrap_or(&line);
                    quote!(#line)
                }
                computed => quote!(#computed),
            }),
            _ => None,
        });
    let first = lines.next();
    quote!(::core::concat!(#first #(, "\n", #lines)*))
}

pub fn conditions(attributes: &[Attribute]) -> Vec<Attribute> {
    let conditions = attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("cfg"));
    conditions.cloned().collect()
}
