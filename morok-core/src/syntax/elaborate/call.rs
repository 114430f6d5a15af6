//! Calls: what a name means, and the inlining of the block's functions.

use super::blame::Mistake;
use super::infer::Ty;
use super::value::{Arg, Array, Hint, Value, all};
use super::{Binding, Elaborator, Frame, array, element, index};
use crate::graph::NodeId;
use crate::scalar::Elem;
use crate::syntax::ast::{Call, ExprKind, FnItem, Method, Slot, Type, TypeKind};
use crate::syntax::diagnostic::{Checked, Diagnostic, Reported, Site, counted, with_help, with_nearest};

/// The functions of the language, other than the reductions.
const FORMS: [&str; 8] =
    ["tensor", "fold", "fold_while", "scan", "scatter_add", "select", "concat", "einsum"];

fn is_builtin(name: &str) -> bool {
    FORMS.contains(&name) || index::Reduction::from_name(name).is_some()
}

impl<'a> Elaborator<'a> {
    pub(super) fn call(&mut self, call: &'a Call, hint: Hint<'_>, site: Site) -> Checked<Value<'a>> {
        self.spend(1)?;
        let method = &call.method;
        let name = method.name.as_str();
        if let Some(qualifier) = &call.qualifier {
            return self.qualified_call(qualifier, method, hint);
        }
        // A variable that is not a closure does not hide a function: `let sum = sum(…)` may come twice.
        let local = call.local.map(|slot| self.binding(slot).value.clone().at(method.site));
        if let Some(closure) = local.as_ref().filter(|local| matches!(local.value, Value::Closure(_))) {
            return self.call_closure(closure, &method.args, site);
        }
        if let Some(function) = self.callee(method)? {
            return self.call_function(function, call, site);
        }
        match name {
            "tensor" => self.tensor(method, hint),
            "fold" | "fold_while" => self.fold(method),
            "scan" => self.scan(method, hint),
            "scatter_add" => self.scatter_add(method),
            "select" => self.select(method, hint),
            "concat" => self.concat(method),
            "einsum" => self.einsum(method),
            _ if is_builtin(name) => self.reduction(method),
            _ => Err(self.unknown_function(method, local)),
        }
    }

    fn unknown_function(&mut self, method: &Method, local: Option<Arg<'a>>) -> Reported {
        if let Some(local) = local {
            return self.expected("a closure", &local);
        }
        let name = method.name.as_str();
        let message = format!("cannot find the function `{name}` in this block");
        let functions: Vec<String> = self.module.functions.iter().map(|item| item.name.to_string()).collect();
        self.charge(functions.len() + self.item().locals.len());
        let locals = self.item().locals.iter().map(|local| local.name.as_str());
        let known =
            functions.iter().map(String::as_str).chain(FORMS).chain(index::Reduction::NAMES).chain(locals);
        let message = if array::method_names().any(|method| method == name) {
            with_help(message, format!("it is a method: write `x.{name}(…)`"))
        } else if matches!(name, "Ok" | "Some") {
            with_help(message, "give the value itself: the Rust function wraps it in a `Result`")
        } else {
            with_nearest(message, name, known)
        };
        self.report(method.site, message)
    }

    fn qualified_call(&mut self, qualifier: &str, method: &'a Method, hint: Hint<'_>) -> Checked<Value<'a>> {
        let elem = Elem::from_name(qualifier);
        elem.and_then(|elem| self.associated(elem, method, hint)).unwrap_or_else(|| {
            let help = match elem {
                Some(elem) if method.name.starts_with("from") => format!("convert with `as {elem}`"),
                _ if qualifier == "Tensor" => "make a tensor with `tensor([M, N], |i, j| …)`".to_owned(),
                _ => "a kernel can call the functions of its own block, by their bare names".to_owned(),
            };
            Err(self.report(
                method.site,
                with_help(format!("a kernel cannot call `{qualifier}::{}`", method.name), help),
            ))
        })
    }

    /// The function of the block that a call means. One named `sum` can still use the language's `sum`.
    fn callee(&mut self, method: &Method) -> Checked<Option<usize>> {
        let functions = &self.module.functions;
        let mut namesakes = self.module.namesakes.get(&method.name).cloned().unwrap_or_default();
        if is_builtin(&method.name) {
            let has_form =
                method.args.iter().any(|arg| matches!(arg.kind, ExprKind::Closure(_) | ExprKind::Str(_)));
            namesakes.retain(|&n| {
                !has_form && n != self.frame().function && functions[n].params.len() == method.args.len()
            });
        }
        if namesakes.len() > 1 {
            namesakes.retain(|&n| functions[n].conditions() == self.item().conditions());
            if namesakes.len() != 1 {
                let help =
                    "the macro cannot tell which `#[cfg]` holds: give the caller the same one as its callee";
                return Err(self.report(
                    method.site,
                    with_help(format!("several functions are named `{}`", method.name), help),
                ));
            }
        }
        Ok(namesakes.pop())
    }

    fn call_function(&mut self, function: usize, call: &'a Call, site: Site) -> Checked<Value<'a>> {
        let (item, method) = (&self.module.functions[function], &call.method);
        self.inlined[function] = true;
        if matches!(item.body.kind, ExprKind::Error) || self.too_large[function] {
            return Err(Reported);
        }
        self.refuse_recursion(function, site)?;
        self.arity(method, item.params.len()..=item.params.len(), "")?;
        let generics = all(call
            .generics
            .iter()
            .map(|generic| generic.as_ref().map(|expr| self.arg(expr, None)).transpose()))?;
        let pairs = method.args.iter().zip(&item.params);
        let args =
            all(pairs.map(
                |(arg, param)| if param.ty.is_mutable() { self.reference(arg) } else { self.arg(arg, None) },
            ))?;
        self.refuse_aliases(&args, &[])?;
        if item.params.iter().all(|param| param.ty.is_scalar()) {
            self.lift(&args, site, &mut |this, args| this.inline(function, &generics, args, site))
        } else {
            self.inline(function, &generics, &args, site)
        }
    }

    fn refuse_recursion(&mut self, function: usize, site: Site) -> Checked<()> {
        let Some(start) = self.frames.iter().position(|frame| frame.function == function) else {
            return Ok(());
        };
        // Wherever the cycle was entered, it is reported in its first function.
        let mut cycle = self.frames[start..].to_vec();
        cycle[0].call = site;
        let first = (0..cycle.len()).min_by_key(|&n| cycle[n].function).unwrap_or(0);
        cycle.rotate_left(first);
        let names: Vec<String> = cycle
            .iter()
            .chain(&cycle[..1])
            .map(|frame| format!("`{}`", self.module.functions[frame.function].name))
            .collect();
        let message = format!(
            "calls are inlined, so they cannot recurse: {} calls {}",
            names[0],
            names[1..].join(", which calls ")
        );
        let message = with_help(message, "repeat with `fold`, `fold_while` or `for`");
        let mut mistake =
            Mistake::new(&cycle[..1], Diagnostic { site: cycle[1 % cycle.len()].call, message });
        mistake.is_certain = true;
        self.mistakes.push(mistake);
        Err(Reported)
    }

    /// Refuses two `&mut` arguments that are one tensor, or one that the callee also captures.
    pub(super) fn refuse_aliases(&mut self, args: &[Arg<'a>], captures: &[Slot]) -> Checked<()> {
        let mut borrowed = Vec::new();
        for arg in args {
            if let Value::Place(place) = &arg.value {
                if borrowed.contains(&place.binding) {
                    return Err(self.report(arg.site, "one tensor cannot be passed as `&mut` twice"));
                }
                if captures.iter().any(|slot| self.frame().base + slot == place.binding) {
                    return Err(self.report(
                        arg.site,
                        "a variable that a closure reads cannot be passed to it as `&mut`",
                    ));
                }
                borrowed.push(place.binding);
            }
        }
        Ok(())
    }

    /// Applies a function of scalars to each element, if any of its arguments is a tensor.
    pub(super) fn lift(
        &mut self,
        args: &[Arg<'a>],
        site: Site,
        apply: &mut dyn FnMut(&mut Self, &[Arg<'a>]) -> Checked<Value<'a>>,
    ) -> Checked<Value<'a>> {
        let leaves = all(args.iter().map(|arg| self.leaves(arg)))?.concat();
        let shape = self.joint_shape(&leaves, "apply one function to")?;
        if shape.is_empty() {
            return apply(self, args);
        }
        let indices = self.builder.axis_indices(&shape);
        let mut element =
            |this: &mut Self, leaf: Array, _| Ok(leaf.with(this.builder.broadcast_at(leaf.node, &indices)));
        let elements = all(args.iter().map(|arg| Ok(self.map_leaves(arg, &mut element)?.at(arg.site))))?;
        self.builder.enter_loops(&indices);
        let result = apply(self, &elements);
        self.builder.leave_loops(indices.len());
        self.tabulate(&result?.at(site), &indices)
    }

    /// The tensor of each scalar of a value, over these indices.
    pub(super) fn tabulate(&mut self, body: &Arg<'a>, indices: &[NodeId]) -> Checked<Value<'a>> {
        self.map_leaves(body, &mut |this, leaf, site| {
            this.expect_element(leaf, site)?;
            Ok(this.assemble(&[leaf], &|builder, body| builder.tensor(body[0], indices)))
        })
    }

    fn inline(
        &mut self,
        function: usize,
        generics: &[Option<Arg<'a>>],
        args: &[Arg<'a>],
        site: Site,
    ) -> Checked<Value<'a>> {
        let item = &self.module.functions[function];
        let frame = Frame { function, base: self.bindings.len(), call: site };
        self.charge(item.locals.len() / 4);
        self.bindings.resize(frame.base + item.locals.len(), Binding::default());
        let result = self.pass(item, frame, generics, args).and_then(|()| self.within(frame, Self::body));
        self.bindings.truncate(frame.base);
        result
    }

    fn within<T>(&mut self, frame: Frame, run: impl FnOnce(&mut Self) -> T) -> T {
        self.frames.push(frame);
        let are_sizes = std::mem::take(&mut self.constants.are_sizes);
        let result = run(self);
        self.constants.are_sizes = are_sizes;
        self.frames.pop();
        result
    }

    /// Binds a callee's sizes and parameters.
    fn pass(
        &mut self,
        item: &'a FnItem,
        frame: Frame,
        generics: &[Option<Arg<'a>>],
        args: &[Arg<'a>],
    ) -> Checked<()> {
        let constants: Vec<_> = item
            .generics
            .iter()
            .filter_map(|generic| Some((generic.slot, generic.constant.as_ref()?)))
            .collect();
        if let Some(extra) = generics.iter().skip(constants.len()).flatten().next() {
            let message = format!("`{}` has {}", item.name, counted(constants.len(), "const generic"));
            return Err(self.report(extra.site, with_help(message, "declared sizes come from the arguments")));
        }
        for (&(slot, ty), arg) in constants.iter().zip(generics) {
            if let Some(arg) = arg {
                let declared = self.within(frame, |this| this.declared(ty))?;
                self.bindings[frame.base + slot].value = self.ascribe(arg, &declared, "a const generic")?;
            }
        }
        all(item.params.iter().zip(args).map(|(param, arg)| self.bind_sizes(item, frame, &param.ty, arg)))?;
        if let Some(generic) = item
            .generics
            .iter()
            .find(|generic| matches!(self.bindings[frame.base + generic.slot].value, Value::Unset))
        {
            if generic.constant.is_none() {
                return Err(Reported);
            }
            let message = format!("no argument fixes the const generic `{}`", item.locals[generic.slot].name);
            return Err(self
                .report(frame.call, with_help(message, format!("write it, as in `{}::<4>(…)`", item.name))));
        }
        for has_sizes in [false, true] {
            let pairs = item.params.iter().zip(args).filter(|(param, _)| param.ty.has_sizes() == has_sizes);
            all(pairs.map(|(param, arg)| {
                let declared = self.within(frame, |this| this.declared(&param.ty))?;
                let value = self.ascribe(arg, &declared, &format!("this argument of `{}`", item.name))?;
                self.within(frame, |this| this.bind(&param.pattern, value));
                Ok(())
            }))?;
        }
        Ok(())
    }

    /// Gives each size that stands alone in a parameter's type the size of the argument.
    fn bind_sizes(&mut self, item: &FnItem, frame: Frame, ty: &Type, arg: &Arg<'a>) -> Checked<()> {
        if let TypeKind::Tuple(types) = &ty.referent().kind {
            return match &arg.value {
                Value::Tuple(parts) if parts.items.len() == types.len() => types
                    .iter()
                    .zip(&parts.items)
                    .try_for_each(|(ty, part)| self.bind_sizes(item, frame, ty, part)),
                _ => Err(self.expected(&format!("a tuple of {}", types.len()), arg)),
            };
        }
        if ty.sizes().is_empty() {
            return Ok(());
        }
        let array = self.array(arg)?;
        let shape = self.shape(array).to_vec();
        if shape.len() != ty.sizes().len() {
            let message = format!(
                "this argument of `{}` must have rank {}, but it is {}",
                item.name,
                ty.sizes().len(),
                self.kind_of(&array.into())
            );
            return Err(self.report(arg.site, message));
        }
        for (written, size) in ty.sizes().iter().zip(&shape) {
            if let Some(slot) =
                written.as_local().filter(|&slot| item.generics.iter().any(|generic| generic.slot == slot))
                && matches!(self.bindings[frame.base + slot].value, Value::Unset)
            {
                self.bindings[frame.base + slot].value =
                    Array { node: self.builder.size(size), ty: Ty::Usize }.into();
            }
        }
        Ok(())
    }

    /// A method of any kind.
    pub(super) fn method(
        &mut self,
        receiver: &Arg<'a>,
        method: &'a Method,
        hint: Hint<'_>,
    ) -> Checked<Value<'a>> {
        if let Some(site) = method.type_args {
            let help = "remove them, and convert with `as` if need be";
            Err(self.report(site, with_help("methods take no type arguments", help)))
        } else if let Value::Range(range) = &receiver.value {
            self.range_method(range, method)
        } else if element::is_elementwise(&method.name, method.args.len()) {
            self.elementwise_method(receiver, method, hint)
        } else {
            self.array_method(receiver, method)
        }
    }
}
