//! Morok's procedural macros. Programs use them through the `morok` crate.
//!
//! `morok_core::syntax` parses and checks a block, `build` compiles its functions, and `expand` writes each
//! host function and its companions.

mod build;
mod checks;
mod constants;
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
    kernel(input.into(), &Target::X86_64, cfg!(feature = "jit")).into()
}

/// What `morok::kernel!` calls on AArch64.
#[doc(hidden)]
#[proc_macro]
pub fn for_aarch64(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    kernel(input.into(), &[Target::NEON], cfg!(feature = "jit")).into()
}

/// What `morok::kernel!` calls on any other architecture.
#[doc(hidden)]
#[proc_macro]
pub fn for_other(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    kernel(input.into(), &[Target::PORTABLE], false).into()
}

/// The targets go from the one that every processor of the architecture has to the widest.
fn kernel(input: TokenStream, targets: &[Target], has_jit: bool) -> TokenStream {
    let expansion = match &input.into_iter().collect::<Vec<_>>()[..] {
        [root @ .., TokenTree::Group(items)] => {
            build::without_panic(|| block(&root.iter().cloned().collect(), targets, has_jit, items.stream()))
        }
        _ => Err("call this through `morok::kernel!`".to_owned()),
    };
    expansion.unwrap_or_else(|message| syn::Error::new(Span::call_site(), message).into_compile_error())
}

fn block(root: &TokenStream, targets: &[Target], has_jit: bool, items: TokenStream) -> TokenStream {
    let syntax::Block { consts, mut kernels, errors } = syntax::check(items);
    let builds = build::all(&mut kernels, targets, has_jit);
    if errors.is_empty() {
        expose_hidden_errors(&mut kernels);
    }
    let consts = consts.into_iter().map(expand::adopted);
    let errors = errors.iter().map(syn::Error::to_compile_error);
    let kernels =
        kernels.iter().zip(&builds).map(|(kernel, build)| expand::kernel(root, kernel, build.as_ref()));
    quote!(#(#errors)* #(#consts)* #(#kernels)*)
}

/// A function that fails through another's mistake has no error of its own. It gets one if `#[cfg]` might
/// remove all the others, so that a stub is never built.
fn expose_hidden_errors(kernels: &mut [syntax::Kernel]) {
    if kernels
        .iter()
        .any(|kernel| !kernel.errors.is_empty() && expand::attributes(kernel, &["cfg"]).is_empty())
    {
        return;
    }
    for kernel in kernels {
        if kernel.function.is_none() && kernel.errors.is_empty() && !kernel.helper {
            let message = format!("`{}` calls a function that has an error", kernel.name);
            kernel.errors.push(syn::Error::new(kernel.name.span(), message));
        }
    }
}

/// Compiles one function, as a `kernel!` block that holds only it would.
///
/// If the `morok` crate has another name, give its path: `#[compile(crate = path)]`.
#[proc_macro_attribute]
pub fn compile(arguments: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let mut root = quote!(::morok);
    let parser = |input: ParseStream<'_>| {
        if !input.is_empty() {
            input.parse::<syn::Token![crate]>()?;
            input.parse::<syn::Token![=]>()?;
            root = input.parse::<syn::Path>()?.into_token_stream();
            input.parse::<Option<syn::Token![,]>>()?;
        }
        Ok(())
    };
    let error = parser.parse(arguments).err().map(|error| {
        let message = "`compile` takes only `crate = path`; options go in `#[morok(…)]` below it";
        syn::Error::new(error.span(), message).into_compile_error()
    });
    // Going through the wrapper gives the expansion `$crate`, which unlike a relative path works anywhere.
    let item = TokenStream::from(item);
    quote!(#error #root::kernel! { #item }).into()
}
