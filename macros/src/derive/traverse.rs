//! `#[derive(Traverse)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Error, Field, Fields, Member, Path, Result, parse_quote};

use crate::parse::gather;

pub fn implementation(item: TokenStream) -> Result<TokenStream> {
    let item: DeriveInput = syn::parse2(item)?;
    let runtime = runtime(&item.attrs)?;
    let variants = match &item.data {
        Data::Struct(data) => vec![(quote!(Self), &data.fields)],
        Data::Enum(data) => Vec::from_iter(data.variants.iter().map(|variant| {
            let ident = &variant.ident;
            (quote!(Self::#ident), &variant.fields)
        })),
        Data::Union(data) => {
            let message = "a union does not know which field it holds; use an enum";
            return Err(Error::new_spanned(data.union_token, message));
        }
    };
    let variants = gather(
        variants
            .into_iter()
            .map(|(path, fields)| Ok((path, traversed(fields)?))),
    )?;
    let arms = variants.iter().map(|(path, fields)| arm(path, fields));
    let types = Vec::from_iter(
        variants
            .iter()
            .flat_map(|it| &it.1)
            .map(|(_, field)| &field.ty),
    );
    // Under a field's span, a local would be hidden wherever `macro_rules!` passed that field in.
    let seen = quote!(__seen);
    let drops = (types.iter())
        .map(|ty| quote_spanned!(ty.span()=> <#ty as __derive::Traverse>::has_drop(#seen)));

    let (ident, mut generics) = (&item.ident, item.generics.clone());
    let predicates = &mut generics.make_where_clause().predicates;
    predicates.push(parse_quote!(Self: 'static));
    for parameter in item.generics.type_params().map(|it| &it.ident) {
        if types
            .iter()
            .any(|ty| mentions(ty.to_token_stream(), parameter))
        {
            predicates.push(parse_quote!(#parameter: __derive::Traverse));
        }
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        #[allow(deprecated, unused_qualifications)]
        const _: () = {
            use #runtime::__private::derive as __derive;

            #[automatically_derived]
            impl #parameters __derive::Traverse for #ident #arguments #bounds {
                fn walk<'__a>(&'__a mut self, __walk: &mut __derive::Walk<'__a>) {
                    __walk.enter(self, |__this, __walk| match *__this { #(#arms)* });
                }

                fn content() -> __derive::Content {
                    __derive::Content::DerivedTypes
                }

                fn has_drop(__seen: &mut ::std::vec::Vec<::core::any::TypeId>) -> ::core::primitive::bool {
                    #[allow(unused_imports)]
                    use __derive::NoDrop as _;
                    __derive::DropProbe::<Self>::IMPLEMENTS_DROP
                        || __derive::has_drop_once::<Self>(__seen, |__seen| #(#drops ||)* false)
                }
            }
        };
    })
}

fn runtime(attributes: &[Attribute]) -> Result<TokenStream> {
    let mut runtime = quote!(::python_capi);
    for attribute in attributes
        .iter()
        .filter(|it| it.path().is_ident("traverse"))
    {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident("crate") {
                return Err(meta.error("unknown option; a type takes `crate`"));
            }
            runtime = meta
                .value()?
                .call(Path::parse_mod_style)?
                .into_token_stream();
            Ok(())
        })?;
    }
    Ok(runtime)
}

/// The fields that have no `#[traverse(skip)]`.
fn traversed(fields: &Fields) -> Result<Vec<(Member, &Field)>> {
    let unless_skipped = fields.members().zip(fields).map(|(member, field)| {
        let mut is_skipped = false;
        for attribute in field
            .attrs
            .iter()
            .filter(|it| it.path().is_ident("traverse"))
        {
            attribute.parse_nested_meta(|meta| {
                is_skipped = meta.path.is_ident("skip");
                (is_skipped.then_some(()))
                    .ok_or_else(|| meta.error("unknown option; a field takes `skip`"))
            })?;
        }
        Ok((!is_skipped).then_some((member, field)))
    });
    Ok(gather(unless_skipped)?.into_iter().flatten().collect())
}

fn arm(path: &TokenStream, fields: &[(Member, &Field)]) -> TokenStream {
    let (mut patterns, mut walks, walk) = (Vec::new(), Vec::new(), quote!(__walk));
    for (index, (member, Field { ty, .. })) in fields.iter().enumerate() {
        let local = format_ident!("__field{index}");
        patterns.push(quote!(#member: ref mut #local));
        walks.push(quote_spanned!(ty.span()=> <#ty as __derive::Traverse>::walk(#local, #walk);));
    }
    quote!(#path { #(#patterns,)* .. } => { #(#walks)* })
}

fn mentions(tokens: TokenStream, name: &syn::Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        proc_macro2::TokenTree::Ident(found) => found == *name,
        proc_macro2::TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}
