//! The items that one kernel becomes: its function, and the type that holds its companions.

use std::borrow::Cow;

use morok_core::graph::{Function, ParamKind};
use morok_core::syntax::{Form, Kernel, Passing};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

use crate::build::{Build, is_unoptimised};
use crate::checks::Checks;
use crate::constants;
use crate::interface::{Interface, Role, leaves, local, nest};

/// The kernel's errors and items. Without a build the items have only their signatures.
pub fn kernel(root: &TokenStream, kernel: &Kernel, build: Option<&Build>) -> TokenStream {
    if kernel.helper {
        let (cfgs, errors) = (attributes(kernel, &["cfg"]), errors(kernel));
        return quote!(#(#cfgs #errors)*);
    }
    let compiled = kernel.function.as_ref().zip(build).filter(|_| kernel.errors.is_empty());
    Expansion { interface: Interface::new(root, kernel), support: quote!(#root::__private), compiled }.items()
}

fn errors(kernel: &Kernel) -> impl Iterator<Item = TokenStream> {
    kernel.errors.iter().flatten().map(syn::Error::into_compile_error)
}

/// A `const` item of the block, or a visibility, with the tokens that begin or end an item made the macro's. rustc
/// calls no such item unused: kernels hold the value of a constant and not its name, and few programs want every
/// companion.
pub fn adopted(item: TokenStream) -> TokenStream {
    let adopt = |mut token: TokenTree| {
        if ["pub", "const", ";"]
            .iter()
            .any(|end| !matches!(token, TokenTree::Group(_)) && token.to_string() == *end)
        {
            token.set_span(Span::call_site().located_at(token.span()));
        }
        token
    };
    item.into_iter().map(adopt).collect()
}

/// The kernel's attributes that have one of these names.
pub fn attributes(kernel: &Kernel, names: &[&str]) -> TokenStream {
    let attributes =
        kernel.attrs.iter().filter(|attribute| names.iter().any(|name| attribute.path().is_ident(name)));
    quote!(#(#attributes)*)
}

struct Expansion<'a> {
    interface: Interface<'a>,
    /// The path of the runtime's hidden items.
    support: TokenStream,
    compiled: Option<(&'a Function, &'a Build)>,
}

impl Expansion<'_> {
    fn items(&self) -> TokenStream {
        let Interface { root, kernel, plain, companions, .. } = &self.interface;
        let Kernel { attrs, vis, name, .. } = kernel;
        let vis = adopted(quote!(#vis));
        let (cfgs, lints) = (attributes(kernel, &["cfg"]), attributes(kernel, &["allow"]));
        let hidden =
            attrs.iter().filter(|attribute| attribute.path().is_ident("doc") && is_hidden(attribute));
        let inline = plain.then(|| quote!(#[inline]));
        let own_inline = inline.as_ref().filter(|_| attributes(kernel, &["inline"]).is_empty());
        let about = format!("The companions of the function `{}`.", name.unraw());
        let [call, explain, prepare] =
            [Role::Call, Role::Explain, Role::Prepare].map(|role| self.function(role));
        let into = (!leaves(&kernel.result).is_empty()).then(|| {
            let into = self.function(Role::Into);
            quote_spanned! {self.interface.span=>
                /// Writes the result into existing storage, whose values are unspecified after a failure.
                #inline #vis fn into #into
            }
        });
        // `into` has one more parameter than the user wrote.
        let long = (kernel.params.len() >= 7).then(|| quote!(#[allow(clippy::too_many_arguments)]));
        let (target, table) = (local("target"), self.table());
        let vars = self.compiled.map(|(function, _)| self.vars(function));
        quote_spanned! {self.interface.span=>
            #(#attrs)* #long #own_inline #vis fn #name #call

            #[doc = #about] #cfgs #(#hidden)*
            #vis enum #companions {}

            #cfgs #lints #long
            impl #companions {
                #into

                /// What a call with these arguments would run.
                #vis fn explain #explain

                /// Compiles and reserves all that a call with such arguments needs, without running it.
                #vis fn prepare #prepare

                /// The generated code.
                #vis fn source(#target: #root::Target) -> ::core::result::Result<#root::__private::String, #root::Error> {
                    #root::__private::source(Self::__kernel(), #target)
                }

                #table
                #vars
            }
        }
    }

    /// The signature and body of a function, after its name.
    fn function(&self, role: Role) -> TokenStream {
        let (support, names) = (&self.support, &self.interface.names);
        let body = match self.compiled {
            None => quote!(#support::stub((#(#names,)*))),
            Some(_) if role == Role::Explain => self.dry(role, quote!(explain)),
            Some(_) if role == Role::Prepare => self.dry(role, quote!(prepare)),
            Some((function, build)) if self.interface.plain => self.plain(role, function, build),
            Some(_) => self.fallible(role),
        };
        let signature = self.interface.signature(role);
        quote_spanned!(self.interface.span=> #signature { #body })
    }

    /// The private function that gives the runtime's description of the kernel, or else the kernel's errors.
    fn table(&self) -> TokenStream {
        let support = &self.support;
        let Some((_, Build { graph, code, is_fallback, needs_vnni, stack_bytes, cuda, .. })) = self.compiled
        else {
            let errors = errors(self.interface.kernel);
            return quote! {
                const __ERRORS: ::core::primitive::usize = [#(#errors,)* 0][0];
                fn __kernel() -> &'static #support::Kernel { #support::stub(()) }
            };
        };
        // Reading the variable makes Cargo expand the macro again when it changes.
        let debug = quote!(::core::option_env!("MOROK_DEBUG"));
        let (modules, kernel) = if self.interface.plain {
            let isa = code[0].0;
            (quote!(), quote!(#support::Kernel::inline(#graph, #debug, #isa)))
        } else {
            let modules = code.iter().map(|(isa, items)| self.module(isa, items));
            let entries = code.iter().map(|(isa, _)| {
                let module = local(isa);
                quote!((#isa, #module::run))
            });
            let (cuda, unoptimised) =
                (cuda.iter().flatten(), is_unoptimised().then(|| quote!(.unoptimised())));
            let fallback = is_fallback.then(|| quote!(.fallback()));
            let vnni = needs_vnni.then(|| quote!(.with_vnni()));
            let stack = (*stack_bytes > 0).then(|| quote!(.with_stack(#stack_bytes)));
            (
                quote!(#(#modules)*),
                quote!(#support::Kernel::new(#graph, #debug, &[#(#entries),*]) #(.with_cuda(#cuda))* #stack #vnni #fallback #unoptimised),
            )
        };
        let warning = cuda.as_ref().err().map(|fault| gpu_warning(&self.interface.kernel.name, fault));
        quote! {
            #[inline]
            fn __kernel() -> &'static #support::Kernel {
                #warning
                #modules
                static __KERNEL: #support::Kernel = #kernel;
                &__KERNEL
            }
        }
    }

    /// The module of the items rendered for one instruction set. None of the user's names reach into it.
    fn module(&self, isa: &str, items: &str) -> TokenStream {
        let (support, module, isa) = (&self.support, local(isa), Ident::new(isa, Span::call_site()));
        // The functions of a plain kernel dissolve into their one caller, where its sizes are constants.
        let (call, items) = match self.interface.plain {
            true => (quote!(InlineCall as Call), Cow::from(items.replace("#[inline]", "#[inline(always)]"))),
            false => (quote!(Call), Cow::from(items)),
        };
        // The compiler's own lexer is quick, and its tokens pass through `quote!` without being visited.
        let items: proc_macro::TokenStream = items.parse().expect("rendered code is Rust");
        let items = TokenStream::from(items);
        quote! {
            #[allow(clippy::approx_constant)]
            mod #module {
                use #support::{#call, Frame, Launch, None, Some, Step, bytes, simd::#isa::*};
                #items
            }
        }
    }

    /// The body of a companion that gives the arguments to this function of the device, and runs nothing.
    fn dry(&self, role: Role, name: TokenStream) -> TokenStream {
        let (vars, declare_vars) = (local("vars"), self.declare_vars());
        let device = self.interface.device(role);
        let operands = self.inputs().map(|(form, place, _)| self.operand(&device, form, &place, false));
        quote!(#declare_vars #device::#name(Self::__kernel(), &[#(#operands),*], &mut { #vars }))
    }

    /// The body of a function that goes through the runtime's checks.
    fn fallible(&self, role: Role) -> TokenStream {
        let (device, companions, result) =
            (self.interface.device(role), &self.interface.companions, &self.interface.kernel.result);
        let mut operands: Vec<_> =
            self.inputs().map(|(form, place, write)| self.operand(&device, form, &place, write)).collect();
        for (number, form) in leaves(result).into_iter().enumerate() {
            let name = result_name(number);
            operands.push(match (role, form) {
                (Role::Call, Form::Tensor { .. }) => quote!(#name.operand()),
                (Role::Call, _) => self.operand(&device, form, &quote!(#name), true),
                _ => self.operand(&device, form, &quote!(*#name), true),
            });
        }
        let value = match role {
            Role::Call => nest(result, |number, form| {
                let name = result_name(number);
                if let Form::Tensor { .. } = form { quote!(#name.finish()) } else { quote!(#name) }
            }),
            _ => quote!(()),
        };
        let (declare_vars, declare_results) = (self.declare_vars(), self.declare_results(role));
        let vars = local("vars");
        // The signature gives each operand and variable the type that the graph has for it.
        quote! {
            #declare_vars
            #declare_results
            unsafe {
                #device::call(#companions::__kernel(), [#(#operands),*], &mut { #vars })?;
                ::core::result::Result::Ok(#value)
            }
        }
    }

    /// The body of a function on plain arrays. The code is in `into`, if there is a result.
    fn plain(&self, role: Role, function: &Function, build: &Build) -> TokenStream {
        let (support, companions) = (&self.support, &self.interface.companions);
        let Interface { kernel, names, .. } = &self.interface;
        let declare_results = self.declare_results(role);
        let results: Vec<Ident> = (0..leaves(&kernel.result).len()).map(result_name).collect();
        let nested = |prefix: TokenStream| {
            nest(&kernel.result, |number, _| {
                let name = &results[number];
                quote!(#prefix #name)
            })
        };
        if role == Role::Call && !results.is_empty() {
            let (generics, out, value) =
                (self.interface.generic_arguments(), nested(quote!(&mut)), nested(quote!()));
            return quote!(#declare_results #companions::into::<#generics>(#out, #(#names),*); #value);
        }
        let (isa, items) = &build.code[0];
        let (module, code) = (local(isa), self.module(isa, items));
        let [vars, buffers, call] = ["vars", "buffers", "call"].map(local);
        let declare_vars = self.declare_vars();
        let conditions = Checks { value: quote!(#support::Value), vars: &vars }.conditions(kernel, function);
        let inputs = self.inputs().map(|(_, place, write)| address(&place, write));
        let addresses = inputs.chain(results.iter().map(|name| address(&quote!(*#name), true)));
        let unit = (role == Role::Call).then(|| nested(quote!())).filter(|_| !is_unit(&kernel.result));
        let run = match build.stack_bytes {
            0 => quote_spanned!(self.interface.span=> unsafe { #module::run(&mut #call) }),
            bytes => {
                quote_spanned!(self.interface.span=> #call.with_stack(#bytes, |#call| unsafe { #module::run(#call) }))
            }
        };
        quote_spanned! {self.interface.span=>
            #code
            #declare_vars
            #declare_results
            #(if !(#conditions) { #companions::__kernel().refuse(#vars) })*
            let #buffers = [#(#support::buffer(#addresses)),*];
            let mut #call = #companions::__kernel().start(&#buffers, &#vars);
            #run;
            #companions::__kernel().finish(#call);
            #unit
        }
    }

    /// Declares the array of variables.
    fn declare_vars(&self) -> TokenStream {
        let (vars, companions, generics) =
            (local("vars"), &self.interface.companions, self.interface.const_arguments());
        let names = self.scalars().map(|(name, _)| name);
        quote!(let #vars = #companions::__vars::<#generics>(#(#names),*);)
    }

    /// The private function that gives the variables, so that each Rust constant is named, and any mistake in
    /// it reported, once. Declared sizes are 0 until the runtime reads them from the operands.
    fn vars(&self, function: &Function) -> TokenStream {
        let (support, Interface { kernel, names, .. }) = (&self.support, &self.interface);
        let mut values = vec![quote!(0); function.vars.len()];
        let elem = |var: usize| self.interface.elem(function.vars[var].elem);
        for ((declared, param), name) in function.params.iter().zip(&kernel.params).zip(names) {
            if let ParamKind::Scalar(var) = declared.kind {
                let convert = if let Form::Usize = param.form { quote!(size) } else { quote!(exact) };
                values[var] = quote!(#support::var::#convert(#name));
            }
        }
        for constant in &kernel.constants {
            values[constant.var] = constants::variable(support, constant, elem(constant.var));
        }
        let (generics, count) = (self.interface.const_generics(), values.len());
        let (names, types): (Vec<_>, Vec<_>) =
            self.scalars().map(|(name, form)| (name, self.interface.owned(form))).unzip();
        quote! {
            #[inline]
            fn __vars<#(#generics),*>(#(#names: #types),*) -> [::core::primitive::u64; #count] {
                [#(#values),*]
            }
        }
    }

    fn scalars(&self) -> impl Iterator<Item = (&Ident, &Form)> {
        let params =
            self.interface.names.iter().zip(self.interface.kernel.params.iter().map(|param| &param.form));
        params.filter(|(_, form)| matches!(form, Form::Scalar(_) | Form::Usize))
    }

    /// Declares a variable for each result: its storage, or in `into` a reference to that.
    fn declare_results(&self, role: Role) -> TokenStream {
        let (support, result) = (&self.support, &self.interface.kernel.result);
        if role == Role::Into {
            let (out, names) = (
                local("out"),
                nest(result, |number, _| quote::ToTokens::into_token_stream(result_name(number))),
            );
            return quote!(let #names = #out;);
        }
        let declare = |(number, form): (usize, &Form)| {
            let storage = match form {
                Form::Tensor { elem, .. } => {
                    let (elem, device) = (self.interface.elem(*elem), self.interface.device_type(role));
                    quote!(#support::NewTensor::<#elem, #device>::EMPTY)
                }
                // Every element type is valid when zeroed.
                _ => {
                    let ty = self.interface.owned(form);
                    quote!(unsafe { ::core::mem::zeroed::<#ty>() })
                }
            };
            let name = result_name(number);
            quote!(let mut #name = #storage;)
        };
        leaves(result).into_iter().enumerate().map(declare).collect()
    }

    /// Each parameter that has a buffer: its form, the place that holds it, and whether it is written.
    fn inputs(&self) -> impl Iterator<Item = (&Form, TokenStream, bool)> {
        let params = self.interface.kernel.params.iter().zip(&self.interface.names);
        params.filter(|(param, _)| matches!(param.form, Form::Tensor { .. } | Form::Array { .. })).map(
            |(param, name)| {
                let place = if param.passing == Passing::Value { quote!(#name) } else { quote!(*#name) };
                (&param.form, place, param.passing == Passing::Mutable)
            },
        )
    }

    fn operand(&self, device: &TokenStream, form: &Form, place: &TokenStream, write: bool) -> TokenStream {
        let (root, support, address) = (self.interface.root, &self.support, address(place, write));
        match form {
            Form::Tensor { .. } if write => quote!(#root::Output::operand_mut(&mut #place)),
            Form::Tensor { .. } => quote!(#root::Input::operand(&#place)),
            Form::Array { lengths, .. } => {
                quote!(#device::host(#support::Operand::dense(#address, &[#(#lengths),*])))
            }
            _ => quote!(#device::host(#support::Operand::dense(#address, &[]))),
        }
    }
}

/// Statements that make rustc warn of a fault of the compiler for the GPU. An error would keep the function from running
/// on the CPU, and a macro on stable Rust has no other way to warn.
fn gpu_warning(name: &Ident, fault: &str) -> TokenStream {
    let note = format!("`{}` cannot be compiled for a GPU, and runs only on the CPU: {fault}", name.unraw());
    quote_spanned! {Span::call_site().located_at(name.span())=>
        #[deprecated(note = #note)]
        const __FOR_CUDA: () = ();
        let () = __FOR_CUDA;
    }
}

fn result_name(number: usize) -> Ident {
    local(&format!("result{number}"))
}

fn address(place: &TokenStream, write: bool) -> TokenStream {
    if write { quote!(&raw mut #place) } else { quote!(&raw const #place) }
}

fn is_unit(form: &Form) -> bool {
    matches!(form, Form::Tuple(parts) if parts.is_empty())
}

fn is_hidden(attribute: &syn::Attribute) -> bool {
    attribute.parse_args::<Ident>().is_ok_and(|argument| argument == "hidden")
}

#[cfg(test)]
mod tests {
    use morok_core::graph::NodeId;

    use super::*;
    use crate::build::for_gpu;

    /// No source is known to make the compiler fail, so this breaks a graph.
    #[test]
    fn a_fault_of_the_compiler_for_the_gpu_becomes_a_warning() {
        let source = quote! { fn twice(x: &Tensor<f32, 8>) -> Tensor<f32, 8> { x + x } };
        let kernel = morok_core::syntax::check(source).kernels.remove(0);
        let mut function = kernel.function.clone().unwrap();
        assert!(for_gpu(&function).unwrap().is_some());

        function.outputs[0].node = NodeId(1000);
        let (graph, trace) = Default::default();
        let build = Build {
            graph,
            code: Vec::new(),
            is_fallback: false,
            needs_vnni: false,
            stack_bytes: 0,
            cuda: for_gpu(&function),
            trace,
        };
        let items = super::kernel(&quote!(morok), &kernel, Some(&build)).to_string();
        let note = "`twice` cannot be compiled for a GPU, and runs only on the CPU: internal error in Morok";
        assert!(items.contains(&format!("deprecated (note = \"{note}")), "{items}");
    }
}
