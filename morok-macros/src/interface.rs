//! The Rust signatures of a kernel and its companions.

use morok_core::scalar::Elem;
use morok_core::syntax::{Form, Kernel, Passing};
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

/// The functions that take a kernel's arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The function itself.
    Call,
    Into,
    Explain,
    Prepare,
}

fn is_tensor(form: &Form) -> bool {
    matches!(form, Form::Tensor { .. })
}

/// The parts of a form that are not tuples, in order.
pub fn leaves(form: &Form) -> Vec<&Form> {
    match form {
        Form::Tuple(parts) => parts.iter().flat_map(leaves).collect(),
        _ => vec![form],
    }
}

/// Tuples nested as in `form`, around what `leaf` gives for each of its leaves and that leaf's number.
pub fn nest(form: &Form, leaf: impl Fn(usize, &Form) -> TokenStream) -> TokenStream {
    fn walk(form: &Form, next: &mut usize, leaf: &dyn Fn(usize, &Form) -> TokenStream) -> TokenStream {
        if let Form::Tuple(parts) = form {
            let parts = parts.iter().map(|part| walk(part, next, leaf));
            return quote!((#(#parts,)*));
        }
        *next += 1;
        leaf(*next - 1, form)
    }
    walk(form, &mut 0, &leaf)
}

/// A name that is shown at the user's tokens but belongs to the macro, so that it raises no lint. It is raw,
/// because the user's edition may have fewer keywords than the macro's.
fn adopt(name: &str, at: Span) -> Ident {
    Ident::new_raw(name, Span::mixed_site().located_at(at))
}

/// Tokens of the macro's own, shown at the user's. They resolve as before.
pub fn relocate(tokens: TokenStream, at: Span) -> TokenStream {
    let relocate_one = |mut token: TokenTree| {
        let span = token.span().located_at(at);
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), relocate(group.stream(), at)).into();
        }
        token.set_span(span);
        token
    };
    tokens.into_iter().map(relocate_one).collect()
}

/// A kernel, as its callers see it.
pub struct Interface<'a> {
    /// The path of the `morok` crate.
    pub root: &'a TokenStream,
    pub kernel: &'a Kernel,
    pub plain: bool,
    /// The type that holds the companions.
    pub companions: Ident,
    /// The name of each parameter. No two are the same.
    pub names: Vec<Ident>,
    /// The span of generated tokens, so that rustc's notes point at this function and not at its whole block.
    pub span: Span,
    /// The type parameter for the device.
    device: Ident,
}

impl<'a> Interface<'a> {
    pub fn new(root: &'a TokenStream, kernel: &'a Kernel) -> Self {
        let mut names: Vec<Ident> = Vec::new();
        for param in &kernel.params {
            let mut name = param.name.unraw().to_string();
            // These cannot be raw, or might be the names of our own variables.
            if ["self", "Self", "super", "crate", "_"].contains(&&*name) || name.starts_with("__") {
                name.insert(0, 'x');
            }
            while names.iter().any(|other| other.unraw() == name) {
                name.push('_');
            }
            names.push(adopt(&name, param.name.span()));
        }
        let span = Span::call_site().located_at(kernel.name.span());
        let device = adopt("MorokDevice", span);
        let companions = adopt(&kernel.companions.unraw().to_string(), kernel.companions.span());
        Self { root, kernel, plain: kernel.is_plain(), companions, names, span, device }
    }

    /// Everything of a function's signature that follows its name.
    pub fn signature(&self, role: Role) -> TokenStream {
        let (root, device, names) = (self.root, &self.device, &self.names);
        let mut generics = self.const_generics();
        let mut bound = None;
        if self.takes_tensors(role) {
            generics.push(quote!(#device: #root::Device));
        } else if self.has_written_generic() {
            generics.push(quote!(#device));
            bound = Some(quote!(where #root::Cpu: #root::__private::Is<#device>));
        }
        let out = (role == Role::Into).then(|| {
            let (name, ty) =
                (local("out"), nest(&self.kernel.result, |_, form| self.passed(form, Passing::Mutable)));
            quote!(#name: #ty,)
        });
        let types = self.kernel.params.iter().map(|param| self.passed(&param.form, param.passing));
        let result = self.result(role);
        quote_spanned!(self.span=> <#(#generics),*>(#out #(#names: #types),*) #result #bound)
    }

    /// The generic arguments with which the function of a plain kernel calls its `into`.
    pub fn generic_arguments(&self) -> TokenStream {
        let (constants, device) =
            (self.const_arguments(), self.has_written_generic().then_some(&self.device));
        quote!(#constants #device)
    }

    /// The const generics as arguments, each with a comma.
    pub fn const_arguments(&self) -> TokenStream {
        let names = self.kernel.const_generics.iter().map(|generic| &generic.name);
        quote!(#({ #names },)*)
    }

    /// The device that a function runs on.
    pub fn device_type(&self, role: Role) -> TokenStream {
        let (root, device) = (self.root, &self.device);
        if self.takes_tensors(role) { quote!(#device) } else { quote!(#root::Cpu) }
    }

    /// The path of that device's functions.
    pub fn device(&self, role: Role) -> TokenStream {
        let (root, device) = (self.root, self.device_type(role));
        quote!(<#device as #root::Device>)
    }

    pub fn elem(&self, elem: Elem) -> TokenStream {
        let (root, name) = (self.root, Ident::new(elem.name(), Span::call_site()));
        if elem.is_half() { quote!(#root::#name) } else { quote!(::core::primitive::#name) }
    }

    /// The declarations of the const generics.
    pub fn const_generics(&self) -> Vec<TokenStream> {
        let mut generics = Vec::new();
        for generic in &self.kernel.const_generics {
            let ty = generic.elem.map_or_else(|| quote!(::core::primitive::usize), |elem| self.elem(elem));
            let name = &generic.name;
            generics.push(quote!(const #name: #ty));
        }
        generics
    }

    fn takes_tensors(&self, role: Role) -> bool {
        self.kernel.params.iter().any(|param| is_tensor(&param.form))
            || role == Role::Into && leaves(&self.kernel.result).into_iter().any(is_tensor)
    }

    /// Whether no array fixes one of the const generics, so that callers write `f::<64, _>`.
    fn has_written_generic(&self) -> bool {
        let forms = self.kernel.params.iter().map(|param| &param.form).chain(leaves(&self.kernel.result));
        let lengths =
            forms.flat_map(|form| if let Form::Array { lengths, .. } = form { &lengths[..] } else { &[] });
        let fixed: Vec<Ident> = lengths.cloned().filter_map(lone_name).collect();
        self.kernel.const_generics.iter().any(|generic| !fixed.contains(&generic.name))
    }

    fn result(&self, role: Role) -> TokenStream {
        let (root, result) = (self.root, &self.kernel.result);
        let value = match role {
            Role::Explain => quote!(#root::Plan),
            Role::Prepare => quote!(()),
            _ if self.result_is_unknown() => {
                let invalid = self.invalid();
                return quote!(-> #invalid);
            }
            Role::Call if self.plain && matches!(result, Form::Tuple(parts) if parts.is_empty()) => {
                return quote!();
            }
            Role::Call => nest(result, |_, form| self.owned(form)),
            Role::Into if self.plain => return quote!(),
            Role::Into => quote!(()),
        };
        if self.plain && role == Role::Call {
            quote!(-> #value)
        } else {
            quote_spanned!(self.span=> -> ::core::result::Result<#value, #root::Error>)
        }
    }

    /// Whether a mistake hides the result's type, or whether it comes in a `Result`.
    fn result_is_unknown(&self) -> bool {
        let is_invalid = |form: &Form| matches!(form, Form::Invalid);
        let in_doubt = |form: &Form| is_invalid(form) || matches!(form, Form::Usize);
        let Kernel { params, result, errors, .. } = self.kernel;
        leaves(result).into_iter().any(is_invalid)
            || self.plain && !errors.is_empty() && params.iter().any(|param| in_doubt(&param.form))
    }

    fn passed(&self, form: &Form, passing: Passing) -> TokenStream {
        let (root, device) = (self.root, &self.device);
        let ty = match form {
            Form::Invalid => return self.invalid(),
            Form::Tensor { elem, .. } => {
                let (elem, bound) = (
                    self.elem(*elem),
                    if passing == Passing::Mutable { quote!(Output) } else { quote!(Input) },
                );
                relocate(
                    quote!((impl #root::#bound<#elem, Device = #device> + ?::core::marker::Sized)),
                    self.span,
                )
            }
            _ => self.owned(form),
        };
        match passing {
            Passing::Value => ty,
            Passing::Shared => quote_spanned!(self.span=> &#ty),
            Passing::Mutable => quote_spanned!(self.span=> &mut #ty),
        }
    }

    /// The type of a result, or of a parameter that is no tensor, without its reference.
    pub fn owned(&self, form: &Form) -> TokenStream {
        let (root, device) = (self.root, &self.device);
        match form {
            Form::Tensor { elem, .. } => {
                let elem = self.elem(*elem);
                if self.takes_tensors(Role::Call) {
                    quote!(#device::Tensor<#elem>)
                } else {
                    quote!(#root::Tensor<#elem>)
                }
            }
            Form::Array { elem, lengths } => {
                lengths.iter().rev().fold(self.elem(*elem), |inner, length| quote!([#inner; #length]))
            }
            Form::Scalar(elem) => self.elem(*elem),
            Form::Usize => quote!(::core::primitive::usize),
            Form::Tuple(_) | Form::Invalid => self.invalid(),
        }
    }

    /// A type that has been reported. Its length is the constant that holds the kernel's errors, so rustc
    /// accepts any use of it.
    fn invalid(&self) -> TokenStream {
        let companions = &self.companions;
        if self.kernel.errors.is_empty() { quote!(()) } else { quote!([(); #companions::__ERRORS]) }
    }
}

/// The name of a local variable. Hygiene keeps it from the user's variables, and the prefix from their
/// constants, which a pattern would match.
pub fn local(name: &str) -> Ident {
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

/// The name that these tokens are, within any brackets.
fn lone_name(tokens: TokenStream) -> Option<Ident> {
    match &tokens.into_iter().collect::<Vec<_>>()[..] {
        [TokenTree::Ident(name)] => Some(name.clone()),
        [TokenTree::Group(group)] => lone_name(group.stream()),
        _ => None,
    }
}
