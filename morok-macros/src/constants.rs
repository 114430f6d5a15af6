//! Rust constants, as the variables of a call.

use morok_core::syntax::{Constant, Conversion};
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::interface::{local, relocate};

/// The expression that gives a constant's variable, whose type is `elem`. rustc's errors point at its first use.
pub fn variable(support: &TokenStream, constant: &Constant, elem: TokenStream) -> TokenStream {
    let Constant { path, span, conversion, .. } = constant;
    let span = Span::call_site().located_at(*span);
    let [var, elem, usize, u64] =
        [quote!(#support::var), elem, quote!(::core::primitive::usize), quote!(::core::primitive::u64)]
            .map(|tokens| relocate(tokens, span));
    let name = local("constant");
    // As an item, it is evaluated even by `cargo check`.
    let integer = quote_spanned!(span=> const __INTEGER: #u64 = #var::integer(#path); __INTEGER);
    match conversion {
        // Through a typed variable, a constant of the wrong type gets rustc's plainest error.
        Conversion::Exact => quote!({ let #name: #elem = #path; #var::exact(#name) }),
        Conversion::Size => quote!({ let #name: #usize = #path; #var::size(#name) }),
        Conversion::Integer => quote!({ #integer }),
        Conversion::Presumed => quote_spanned!(span=> #var::exact(#var::presumed::<#elem>(#path))),
        Conversion::PresumedUsize => quote_spanned!(span=> { #var::presumed::<#usize>(#path); #integer }),
        Conversion::Cast => quote_spanned!(span=> #var::cast::<#elem>(#path)),
    }
}
