//! The checks on entry of a function on plain arrays, as expressions that rustc can fold.

use morok_core::graph::{Atom, Function, ParamKind, Size, Test, VarKind};
use morok_core::syntax::{Form, Kernel};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::interface::leaves;

/// Writes sizes as `Value`s over the array `vars`.
pub struct Checks<'a> {
    /// The path of the type `Value`.
    pub value: TokenStream,
    pub vars: &'a Ident,
}

impl Checks<'_> {
    /// Every condition that a call must meet.
    pub fn conditions(&self, kernel: &Kernel, function: &Function) -> Vec<TokenStream> {
        let mut conditions = Vec::new();
        for (number, var) in function.vars.iter().enumerate() {
            if matches!(var.kind, VarKind::Usize | VarKind::ConstSize) {
                let var = self.atom(&Atom::Var(number));
                conditions.push(quote!(#var.is_natural()));
            }
        }
        // The code is sound only for the lengths that it was compiled for, and rustc has the last word on those.
        let params = function.params.iter().map(|param| match &param.kind {
            ParamKind::Tensor { shape, .. } => &shape[..],
            ParamKind::Scalar(_) => &[],
        });
        let shapes =
            params.chain(function.outputs.iter().map(|output| &function.graph[output.node].shape[..]));
        for (form, shape) in
            kernel.params.iter().map(|param| &param.form).chain(leaves(&kernel.result)).zip(shapes)
        {
            let Form::Array { lengths, .. } = form else { continue };
            for (length, size) in lengths.iter().zip(shape) {
                if size.as_constant().is_none_or(|size| size.to_string() != length.to_string()) {
                    let (value, size) = (&self.value, self.size(size));
                    conditions.push(quote!(#value::length([#length]).equals(#size)));
                }
            }
        }
        for requirement in &function.requirements {
            let (test, waivers) =
                (self.test(&requirement.test), requirement.unless_empty.iter().map(|size| self.size(size)));
            conditions.push(quote!(#test #(|| #waivers.is_empty())*));
        }
        conditions
    }

    fn test(&self, test: &Test) -> TokenStream {
        match test {
            Test::Extent(size) => {
                let size = self.size(size);
                quote!(#size.is_extent())
            }
            Test::Equal(a, b) => self.apply(a, quote!(equals), b),
            Test::Less(a, b) => self.apply(a, quote!(is_below), b),
            Test::AtMost(a, b) => self.apply(a, quote!(is_at_most), b),
        }
    }

    /// The operations are those of [`Size::evaluate`], in its order, so that both overflow alike.
    fn size(&self, size: &Size) -> TokenStream {
        let value = &self.value;
        let terms = size.terms().iter().map(|(atoms, coefficient)| {
            let atoms = atoms.iter().map(|atom| self.atom(atom));
            quote!(#value::of(#coefficient) #(.times(#atoms))*)
        });
        quote!(#value::sum([#(#terms),*]))
    }

    fn atom(&self, atom: &Atom) -> TokenStream {
        let Self { value, vars } = self;
        match atom {
            Atom::Var(var) => quote!(#value::var(#vars[#var])),
            Atom::Div(a, b) => self.apply(a, quote!(over), b),
            Atom::Rem(a, b) => self.apply(a, quote!(modulo), b),
            Atom::Min(a, b) => self.apply(a, quote!(least), b),
        }
    }

    fn apply(&self, a: &Size, method: TokenStream, b: &Size) -> TokenStream {
        let (a, b) = (self.size(a), self.size(b));
        quote!(#a.#method(#b))
    }
}
