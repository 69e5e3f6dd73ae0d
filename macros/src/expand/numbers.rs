//! Fields and constants.

use proc_macro2::{Ident, Literal, TokenStream};
use python_capi_manifest::{Builds, ByBuild, Constant, Entry, Field, Number, Only, Targets};
use quote::quote;

use super::Context;

pub fn literal(number: Number) -> Literal {
    match number {
        Number::Integer(value) => Literal::i128_unsuffixed(value),
        Number::Float(value) => Literal::f64_unsuffixed(value),
    }
}

/// Whether an entry's numbers hold on the target, as a constant expression.
fn holds(entry: &Entry, targets: Targets) -> TokenStream {
    let mut conditions = Vec::from_iter(entry.availability.only.iter().filter_map(
        |only| match only {
            Only::Unix => Some(quote!(unix)),
            Only::Windows => Some(quote!(windows)),
            Only::FreeThreaded | Only::Debug => None,
        },
    ));
    if let Targets::LittleEndian(bits) = targets {
        let bits = bits.to_string();
        conditions.push(quote!(target_pointer_width = #bits, target_endian = "little"));
    }
    quote!(::core::cfg!(all(#(#conditions),*)))
}

/// A slice of the runtime's `Row`s.
pub fn by_build(rows: &[(Builds, Literal)]) -> TokenStream {
    let rows = rows.iter().map(|(builds, value)| {
        let Builds {
            first,
            last,
            free_threaded,
        } = builds;
        quote!((#first, #last, #free_threaded, #value))
    });
    quote!(&[#(#rows),*])
}

/// The runtime's `Offset`: a number for each build.
pub fn offset(
    context: &Context<'_>,
    entry: &Entry,
    targets: Targets,
    rows: Vec<(Builds, Literal)>,
) -> TokenStream {
    let (private, name) = (&context.private, &entry.name);
    let rows = by_build(&rows);
    // Numbers that hold on every target cannot lie behind an object header.
    let (holds, after_header) = (holds(entry, targets), targets != Targets::Any);
    quote!(#private::Offset::new(#name, if #holds { #rows } else { &[] }, #after_header))
}

pub fn field_offset(context: &Context<'_>, entry: &Entry, field: &Field) -> TokenStream {
    let mut rows = field.offset.rows();
    // Without the GIL an object's header is longer, so no one number is right for both flavours.
    if field.is_of_an_object && matches!(field.offset, ByBuild::Every(_)) {
        rows.retain(|(builds, _)| !builds.free_threaded);
    }
    let rows = rows
        .into_iter()
        .map(|(builds, offset)| (builds, Literal::u32_unsuffixed(*offset)));
    offset(context, entry, field.targets, rows.collect())
}

/// The method of `…Symbols` that owns the field.
pub fn field_accessor(
    context: &Context<'_>,
    name: &Ident,
    entry: &Entry,
    field: &Field,
) -> TokenStream {
    let Context {
        runtime, private, ..
    } = context;
    let (ty, offset) = (
        field.ty.as_ref().map(|ty| context.ty(ty)),
        field_offset(context, entry, field),
    );
    quote! {
        pub fn #name(&self) -> &'static #runtime::Field<#ty> {
            static FIELD: #runtime::Field<#ty> = #private::field(#offset);
            &FIELD
        }
    }
}

/// An associated constant, or a function if the value depends on the build.
pub fn constant(
    context: &Context<'_>,
    name: &Ident,
    entry: &Entry,
    constant: &Constant,
) -> TokenStream {
    let Context {
        runtime, private, ..
    } = context;
    let ty = context.ty(&constant.ty);
    let rows = match &constant.value {
        ByBuild::Every(value) => {
            let value = literal(*value);
            return quote!(pub const #name: #ty = #value;);
        }
        ByBuild::Listed(rows) => rows.iter().map(|(Builds { first, last, free_threaded }, value)| {
            let value = literal(*value);
            quote!((true, #first..=#last, #free_threaded) => ::core::result::Result::Ok(#value),)
        }),
    };
    let (holds, label) = (holds(entry, constant.targets), &entry.name);
    quote! {
        #[inline]
        pub fn #name(py: #runtime::Python<'_>) -> #runtime::Result<#ty> {
            match (#holds, py.library().version().minor(), py.library().is_free_threaded()) {
                #(#rows)*
                _ => ::core::result::Result::Err(#private::unlisted(#label, "value")),
            }
        }
    }
}
