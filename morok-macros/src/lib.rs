//! Morok's procedural macros. Programs use them through the `morok` crate.
//!
//! `morok_core::syntax` parses and checks a block, `build` compiles its functions, and `expand` writes each
//! host function and its companions.

mod build;
mod checks;
mod expand;
mod interface;

use morok_core::{Target, syntax};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};

/// What `morok::kernel!` calls on x86-64, with `$crate { items }`. A procedural macro cannot see what its
/// output is built for, so the `morok` crate chooses.
#[doc(hidden)]
#[proc_macro]
pub fn for_x86_64(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    kernel(input.into(), &[Target::SSE2, Target::AVX2]).into()
}

/// What `morok::kernel!` calls on any other architecture.
#[doc(hidden)]
#[proc_macro]
pub fn for_other(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    kernel(input.into(), &[Target::PORTABLE]).into()
}

/// The targets go from the one that every processor of the architecture has to the widest.
fn kernel(input: TokenStream, targets: &[Target]) -> TokenStream {
    let expansion = match &input.into_iter().collect::<Vec<_>>()[..] {
        [root @ .., TokenTree::Group(items)] => {
            build::without_panic(|| block(&root.iter().cloned().collect(), targets, items.stream()))
        }
        _ => Err("call this through `morok::kernel!`".to_owned()),
    };
    expansion.unwrap_or_else(|message| syn::Error::new(Span::call_site(), message).into_compile_error())
}

fn block(root: &TokenStream, targets: &[Target], items: TokenStream) -> TokenStream {
    let syntax::Block { consts, mut kernels, errors } = syntax::check(items);
    let builds = build::all(&mut kernels, targets);
    share_an_error(&mut kernels, &errors);
    let consts = consts.into_iter().map(expand::constant);
    let errors = errors.iter().map(syn::Error::to_compile_error);
    let kernels =
        kernels.iter().zip(&builds).map(|(kernel, build)| expand::kernel(root, kernel, build.as_ref()));
    quote!(#(#errors)* #(#consts)* #(#kernels)*)
}

/// Gives each function that failed through another's mistake a copy of an error. rustc shows it only once, but
/// the build then fails even if `#[cfg]` removes the other function.
fn share_an_error(kernels: &mut [syntax::Kernel], errors: &[syn::Error]) {
    let has_cfg =
        |kernel: &&syntax::Kernel| kernel.attrs.iter().any(|attribute| attribute.path().is_ident("cfg"));
    let faulty = kernels.iter().filter(|kernel| !kernel.errors.is_empty()).min_by_key(has_cfg);
    let shared = errors.first().or(faulty.map(|kernel| &kernel.errors[0])).cloned();
    for kernel in kernels {
        if kernel.function.is_none() && kernel.errors.is_empty() && !kernel.helper {
            kernel.errors.extend(shared.clone());
        }
    }
}

/// Compiles one function, as a `kernel!` block that holds only it would.
///
/// If the `morok` crate has another name, give its path: `#[compile(crate = path)]`.
#[proc_macro_attribute]
pub fn compile(arguments: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    // Going through the wrapper gives the expansion `$crate`, which unlike a relative path works anywhere.
    let (root, error) = match crate_path.parse(arguments) {
        Ok(root) => (root, None),
        Err(error) => {
            let message = "`compile` takes only `crate = path`; options go in `#[morok(…)]` below it";
            (None, Some(syn::Error::new(error.span(), message).into_compile_error()))
        }
    };
    let (root, item) =
        (root.map_or_else(|| quote!(::morok), ToTokens::into_token_stream), TokenStream::from(item));
    quote!(#error #root::kernel! { #item }).into()
}

fn crate_path(input: ParseStream<'_>) -> syn::Result<Option<syn::Path>> {
    if input.is_empty() {
        return Ok(None);
    }
    input.parse::<syn::Token![crate]>()?;
    input.parse::<syn::Token![=]>()?;
    let path = input.parse()?;
    input.parse::<Option<syn::Token![,]>>()?;
    Ok(Some(path))
}
