//! Writes the implementation of `FromPython` or `IntoPython`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Ident, Lifetime};

use super::generics;
use super::model::{DefaultValue, Direction, Field, Input, Shape, Variant};

/// As `quote!`, but the variables that it names are hidden from a user's `default = …`.
macro_rules! hygienic {
    ($($tokens:tt)*) => { quote_spanned!(Span::mixed_site()=> $($tokens)*) };
}

struct Context<'a> {
    input: &'a Input,
    direction: Direction,
    /// The lifetime of the attachment.
    py: Lifetime,
    /// The derived trait, with that lifetime.
    conversion: TokenStream,
    private: TokenStream,
}

pub fn implementation(input: &Input, direction: Direction) -> TokenStream {
    let (runtime, py) = (&input.runtime, generics::attachment(input));
    let conversion = match direction {
        Direction::FromPython => quote!(#runtime::FromPython<#py>),
        Direction::IntoPython => quote!(#runtime::IntoPython<#py>),
    };
    let bounded = generics::bounded(input, direction, &py, &conversion);
    let (parameters, _, conditions) = bounded.split_for_impl();
    let (ident, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
    let context = Context {
        input,
        direction,
        py,
        conversion,
        private: quote!(#runtime::__private::derive),
    };
    let method = match direction {
        Direction::FromPython => context.reading_method(),
        Direction::IntoPython => context.making_method(),
    };
    let hints = input.variants.iter().map(|variant| context.hint(variant));
    let (conversion, private) = (&context.conversion, &context.private);
    quote! {
        #[automatically_derived]
        impl #parameters #conversion for #ident #arguments #conditions {
            const TYPE_HINT: #runtime::TypeHint = #private::hint(|| {
                (::core::any::type_name::<Self>(), #runtime::TypeHint::union(const { &[#(#hints),*] }))
            });

            #method
        }
    }
}

impl Context<'_> {
    /// An item of the derived trait. If `ty` lacks the trait, rustc underlines `ty`.
    fn item_of(&self, ty: &dyn ToTokens, item: &str) -> TokenStream {
        let (conversion, item) = (&self.conversion, format_ident!("{item}"));
        quote!(<#ty as #conversion>::#item)
    }

    fn path(&self, Variant { ident, .. }: &Variant) -> TokenStream {
        match self.input.is_enum {
            true => quote!(Self::#ident),
            false => quote!(Self),
        }
    }

    /// The name of the struct, or of the enum and then its variant.
    fn name(&self, variant: &Variant, separator: &str) -> String {
        let (outer, own) = (self.input.ident.unraw(), variant.ident.unraw());
        match self.input.is_enum {
            true => format!("{outer}{separator}{own}"),
            false => own.to_string(),
        }
    }

    fn hint(&self, variant: &Variant) -> TokenStream {
        let (runtime, private) = (&self.input.runtime, &self.private);
        let hint_of = |ty: &syn::Type| self.item_of(ty, "TYPE_HINT");
        match &variant.shape {
            Shape::Unit(name) => {
                let literal = python_literal(&name.value());
                quote!(#runtime::TypeHint::generic("typing.Literal", const { &[#runtime::TypeHint::new(#literal)] }))
            }
            Shape::Tuple(types) if types.len() == 1 => hint_of(&types[0]),
            Shape::Tuple(types) => {
                let hints = types.iter().map(hint_of);
                quote!(#runtime::TypeHint::generic("tuple", const { &[#(#hints),*] }))
            }
            Shape::Record(fields) => {
                let (name, is_read) = (
                    self.name(variant, ""),
                    self.direction == Direction::FromPython,
                );
                let required = fields.iter().filter(|it| !is_read || it.default.is_none());
                let (names, hints): (Vec<_>, Vec<_>) =
                    required.map(|it| (&it.name, hint_of(&it.ty))).unzip();
                let fields = quote!(#name, const { &[#((#names, #hints)),*] });
                match is_read {
                    true => {
                        quote!(#runtime::TypeHint::union(const { &[#private::MAPPING, #private::attributes_hint(#fields)] }))
                    }
                    false => quote!(#private::dict_hint(#fields)),
                }
            }
        }
    }

    fn reading_method(&self) -> TokenStream {
        let (runtime, private, py) = (&self.input.runtime, &self.private, &self.py);
        let variants = &self.input.variants;
        let readers = variants.iter().map(|variant| self.read(variant));
        let body = if self.input.is_enum {
            let name = self.input.ident.unraw().to_string();
            let names = variants.iter().map(|it| it.ident.unraw().to_string());
            hygienic!(#private::first_fit(__object, #name, &[#((#names, |__object| #readers)),*]))
        } else {
            quote!(#(#readers)*)
        };
        hygienic! {
            fn from_python(__object: &#runtime::Object<#py>) -> #runtime::Result<Self> {
                #private::nested(__object.py(), || #body)
            }
        }
    }

    /// An expression that reads `__object` as this variant, and gives a `Result`.
    fn read(&self, variant: &Variant) -> TokenStream {
        let (private, path) = (&self.private, self.path(variant));
        match &variant.shape {
            Shape::Unit(name) => hygienic!(#private::is_name(__object, #name).map(|()| #path)),
            Shape::Tuple(types) => {
                let (from_python, items) = (
                    self.item_of(&joined(types), "from_python"),
                    variables(types.len()),
                );
                let pattern = joined(&items);
                hygienic!(#from_python(__object).map(|#pattern| #path(#(#items),*)))
            }
            Shape::Record(fields) => {
                let name = self.name(variant, "::");
                let (names, idents) = (
                    fields.iter().map(|it| &it.name),
                    fields.iter().map(|it| &it.ident),
                );
                let values = fields.iter().map(|field| self.read_field(field));
                hygienic!({
                    let __record = #private::Record::new(__object, #name, &[#(#names),*])?;
                    ::core::result::Result::Ok(#path { #(#idents: #values),* })
                })
            }
        }
    }

    fn read_field(
        &self,
        Field {
            name, ty, default, ..
        }: &Field,
    ) -> TokenStream {
        let from_python = self.item_of(ty, "from_python");
        let default = match default {
            None => return hygienic!(__record.required(#name, #from_python)?),
            Some(DefaultValue::OfType(span)) => {
                quote_spanned!(*span=> ::core::default::Default::default())
            }
            Some(DefaultValue::Given(value)) => value.clone(),
        };
        hygienic! {
            match __record.optional(#name, #from_python)? {
                ::core::option::Option::Some(__value) => __value,
                ::core::option::Option::None => #default,
            }
        }
    }

    fn making_method(&self) -> TokenStream {
        let (runtime, private, py) = (&self.input.runtime, &self.private, &self.py);
        let arms = self.input.variants.iter().map(|variant| self.make(variant));
        hygienic! {
            fn into_python(self, __py: #runtime::Python<#py>) -> #runtime::Result<#runtime::Object<#py>> {
                #private::nested(__py, || match self { #(#arms,)* })
            }
        }
    }

    /// The arm of a `match` that converts this variant.
    fn make(&self, variant: &Variant) -> TokenStream {
        let (private, conversion, path) = (&self.private, &self.conversion, self.path(variant));
        let items = variables(variant.shape.types().len());
        match &variant.shape {
            Shape::Unit(name) => {
                hygienic!(#path => <&::core::primitive::str as #conversion>::into_python(#name, __py))
            }
            Shape::Tuple(types) => {
                let (into_python, value) =
                    (self.item_of(&joined(types), "into_python"), joined(&items));
                hygienic!(#path(#(#items),*) => #into_python(#value, __py))
            }
            Shape::Record(fields) => {
                let (names, idents) = (
                    fields.iter().map(|it| &it.name),
                    fields.iter().map(|it| &it.ident),
                );
                let makers = fields.iter().map(|it| self.item_of(&it.ty, "into_python"));
                hygienic!(#path { #(#idents: #items),* } => {
                    let __dict = __py.empty_dict()?;
                    #(#private::set_field(&__dict, #names, #makers(#items, __py))?;)*
                    ::core::result::Result::Ok(__dict)
                })
            }
        }
    }
}

fn python_literal(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '\'' | '\\' => format!("\\{character}"),
        _ if character.is_control() => format!("\\x{:02x}", u32::from(character)),
        _ => character.to_string(),
    });
    format!("'{}'", escaped.collect::<String>())
}

fn variables(count: usize) -> Vec<Ident> {
    let variable = |index| format_ident!("__field{index}", span = Span::mixed_site());
    (0..count).map(variable).collect()
}

/// What unnamed fields convert as: the only one, or a tuple of them all.
fn joined(items: &[impl ToTokens]) -> TokenStream {
    match items {
        [only] => only.to_token_stream(),
        _ => quote!((#(#items),*)),
    }
}
