//! The methods that rearrange a tensor's elements, and copy none.

use super::Elaborator;
use super::element::Domain;
use super::shape::is_one;
use super::value::{Arg, Array, Value, all};
use crate::graph::build::Step;
use crate::graph::{Movement, NodeId, Size, Test};
use crate::scalar::{Alu, Elem};
use crate::syntax::ast::Method;
use crate::syntax::diagnostic::{Checked, Site, counted, with_help};

impl<'a> Elaborator<'a> {
    /// What some steps show of a tensor.
    pub(super) fn through(&mut self, x: Array, steps: &[Step]) -> Array {
        x.with(steps.iter().fold(x.node, |node, step| self.builder.view(node, step)))
    }

    /// The view that a method takes, if it is one that can be written through.
    pub(super) fn view(&mut self, x: Array, method: &'a Method) -> Option<Checked<Vec<Step>>> {
        let shape = self.shape(x).to_vec();
        let step = match method.name.as_str() {
            "diagonal" => return Some(self.diagonal(x, method)),
            "squeeze" => self.squeeze(x, method),
            "unsqueeze" => self.unsqueeze(shape, method),
            "narrow" => self.narrow(x, method),
            "step_by" => self.step_by(&shape, method),
            "flip" => {
                self.along_axis(x, method, Domain::Any).map(|axis| Step::Move(Movement::Flip(axis), shape))
            }
            "permute" => self.permutation(shape.len(), method).map(|order| Step::permute(&shape, order)),
            "t" => self.exactly::<0>(method, "x.permute([1, 0])").and_then(|_| {
                let Some(outer) = shape.len().checked_sub(2) else {
                    let message =
                        format!("`t` swaps the last two axes, but this is {}", self.kind_of(&x.into()));
                    return Err(
                        self.report(method.site, with_help(message, "to make a column, use `.unsqueeze(1)`"))
                    );
                };
                Ok(Step::permute(&shape, (0..outer).chain([outer + 1, outer]).collect()))
            }),
            _ => return None,
        };
        Some(step.map(|step| vec![step]))
    }

    fn diagonal(&mut self, x: Array, method: &'a Method) -> Checked<Vec<Step>> {
        self.exactly::<0>(method, "")?;
        let [outer @ .., rows, columns] = &self.shape(x).to_vec()[..] else {
            let message =
                format!("`diagonal` is of the last two axes, but this is {}", self.kind_of(&x.into()));
            return Err(self.report(method.site, message));
        };
        let flat = [outer, &[self.count_elements(&[rows.clone(), columns.clone()], method.site)?]].concat();
        let (len, step) =
            (self.extent(rows.checked_min(columns), method.site)?, columns.plus(1).unwrap_or_default());
        let along = Step::slice(&flat, outer.len(), Size::constant(0), step, len);
        Ok(vec![Step::Move(Movement::Reshape, flat), along])
    }

    fn narrow(&mut self, x: Array, method: &'a Method) -> Checked<Step> {
        let name = self.describe(x.node);
        let [axis, start, len] = self.exactly(method, "x.narrow(axis, start, len)")?;
        let (shape, site) = (self.shape(x).to_vec(), start.site.to(len.site));
        let (axis, start, len) =
            (self.axis(&axis, shape.len())?, self.integer(&start, "the start")?, self.size(&len)?);
        self.part(
            &shape,
            (axis, start, len),
            &name,
            site,
            "the arguments are the axis, the start and the length",
        )
    }

    /// Some elements of an axis of the tensor `name`, from a start on.
    pub(super) fn part(
        &mut self,
        shape: &[Size],
        (axis, start, len): (usize, NodeId, Size),
        name: &str,
        site: Site,
        help: &str,
    ) -> Checked<Step> {
        self.builder.narrow(shape, axis, start, len, name).map_err(|overrun| {
            let (end, size) =
                (self.builder.show(&overrun.reaches.unwrap_or_default()), self.builder.show(&shape[axis]));
            let message = format!("this range reaches {end} on axis {axis} of {name}, whose size is {size}");
            self.misfit(site, with_help(message, help))
        })
    }

    fn step_by(&mut self, shape: &[Size], method: &'a Method) -> Checked<Step> {
        let [axis, arg] = self.exactly(method, "x.step_by(axis, n)")?;
        let (axis, step) = (self.axis(&axis, shape.len())?, self.size(&arg)?);
        if step.as_constant() == Some(0) {
            return Err(self.misfit(arg.site, "a step must be at least 1"));
        }
        let message = format!("the step `{}` is {{1}}, but must be at least 1", self.builder.show(&step));
        self.builder.require(Test::Less(Size::constant(0), step.clone()), Vec::new(), message);
        let len = shape[axis]
            .checked_add(&step)
            .and_then(|end| end.checked_sub(&Size::constant(1))?.checked_div(&step));
        Ok(Step::slice(shape, axis, Size::constant(0), step, self.extent(len, arg.site)?))
    }

    fn permutation(&mut self, rank: usize, method: &'a Method) -> Checked<Vec<usize>> {
        let [order] = self.exactly(method, "x.permute([2, 0, 1])")?;
        let axes = all(self.items(&order).iter().map(|axis| self.axis(axis, rank)).collect::<Vec<_>>())?;
        if axes.len() != rank || (0..rank).any(|axis| !axes.contains(&axis)) {
            return Err(self.report(
                order.site,
                format!("`permute` must name each of the {} once", counted(rank, "axis")),
            ));
        }
        Ok(axes)
    }

    pub(super) fn count_elements(&mut self, shape: &[Size], site: Site) -> Checked<Size> {
        self.extent(shape.iter().try_fold(Size::constant(1), |count, size| count.checked_mul(size)), site)
    }

    pub(super) fn reshape(&mut self, x: Array, method: &'a Method) -> Checked<NodeId> {
        let [arg] = self.exactly(method, "x.reshape([A, B])")?;
        let (own, shape) = (self.shape(x).to_vec(), self.sizes(&arg)?);
        let (before, after) = (self.count_elements(&own, arg.site)?, self.count_elements(&shape, arg.site)?);
        let problem = format!(
            "cannot reshape {} to {}",
            self.builder.show_shape(&own),
            self.builder.show_shape(&shape)
        );
        let name = self.describe(x.node);
        if !self
            .builder
            .agree(&before, &after, |_| format!("{problem}: {name} has {{0}} elements, not {{1}}"))
        {
            let message = format!(
                "{problem}: it has {} elements, not {}",
                self.builder.show(&before),
                self.builder.show(&after)
            );
            return Err(self.misfit(arg.site, message));
        }
        Ok(self.builder.reshape(x.node, shape))
    }

    pub(super) fn broadcast(&mut self, x: Array, method: &'a Method) -> Checked<NodeId> {
        let [arg] = self.exactly(method, "x.broadcast([M, N])")?;
        let shape = self.sizes(&arg)?;
        self.expect_broadcast(x, &shape, arg.site, "broadcast")?;
        Ok(self.builder.broadcast(x.node, &shape))
    }

    fn unsqueeze(&mut self, mut shape: Vec<Size>, method: &'a Method) -> Checked<Step> {
        let [axis] = self.exactly(method, "x.unsqueeze(axis)")?;
        self.limit_rank(shape.len() + 1, method.site)?;
        shape.insert(self.axis(&axis, shape.len() + 1)?, Size::constant(1));
        Ok(Step::Move(Movement::Reshape, shape))
    }

    fn squeeze(&mut self, x: Array, method: &'a Method) -> Checked<Step> {
        let axis = self.along_axis(x, method, Domain::Any)?;
        let mut shape = self.shape(x).to_vec();
        let problem = format!("cannot squeeze axis {axis} of {}", self.describe(x.node));
        if !is_one(&shape[axis])
            && !self.builder.agree(&shape[axis], &Size::constant(1), |_| {
                format!("{problem}: its size is {{0}}, not {{1}}")
            })
        {
            return Err(self.misfit(
                method.args[0].site,
                format!("{problem}: its size is {}, not 1", self.builder.show(&shape[axis])),
            ));
        }
        shape.remove(axis);
        Ok(Step::Move(Movement::Reshape, shape))
    }

    pub(super) fn pad(&mut self, x: Array, method: &'a Method) -> Checked<Array> {
        let [amounts, value] = self.exactly(method, "x.pad([(before, after), …], value)")?;
        let (before, shape) = self.paddings(x, &amounts, method)?;
        let fill = self.scalar(&value, "a scalar to pad with")?;
        self.expect_type(fill, x.ty, value.site)?;
        let fill = fill.with(self.computed(fill));
        Ok(self
            .assemble(&[x, fill], &|builder, parts| builder.pad(parts[0], &before, shape.clone(), parts[1])))
    }

    /// Pads a tensor with its nearest elements, those of its other end, or its mirror image.
    pub(super) fn pad_with_itself(&mut self, x: Array, method: &'a Method) -> Checked<NodeId> {
        let [amounts] = self.exactly(method, &format!("x.{}([(before, after), …])", method.name))?;
        let (before, shape) = self.paddings(x, &amounts, method)?;
        let (indices, name) = (self.builder.axis_indices(&shape), self.describe(x.node));
        let mut subscripts = indices.clone();
        for (axis, size) in
            self.shape(x).to_vec().into_iter().enumerate().filter(|(axis, size)| *size != shape[*axis])
        {
            let message =
                format!("`{}` has nothing to pad with: axis {axis} of {name} is empty", method.name);
            if size.as_constant() == Some(0) {
                return Err(self.misfit(method.site, message));
            }
            let builder = &mut self.builder;
            builder.require(Test::Less(Size::constant(0), size.clone()), Vec::new(), message);
            let (place, len) = (builder.alu(Alu::Sub, &[indices[axis], before[axis]]), builder.size(&size));
            let last = builder.with_number(Alu::Sub, len, 1.0);
            subscripts[axis] = match method.name.as_str() {
                "pad_edge" => {
                    let raised = builder.with_number(Alu::Max, place, 0.0);
                    builder.alu(Alu::Min, &[raised, last])
                }
                "pad_wrap" => builder.alu(Alu::RemEuclid, &[place, len]),
                _ => {
                    let twice = builder.with_number(Alu::Mul, last, 2.0);
                    let period = builder.with_number(Alu::Max, twice, 1.0);
                    let phase = builder.alu(Alu::RemEuclid, &[place, period]);
                    let mirrored = builder.alu(Alu::Sub, &[twice, phase]);
                    builder.alu(Alu::Min, &[phase, mirrored])
                }
            };
        }
        let zero = self.builder.number(self.builder[x.node].elem, 0.0);
        let element = self.builder.element_or(x.node, &subscripts, zero);
        Ok(self.builder.tensor(element, &indices))
    }

    /// The amount before each axis, and the shape with all the padding.
    fn paddings(
        &mut self,
        x: Array,
        amounts: &Arg<'a>,
        method: &Method,
    ) -> Checked<(Vec<NodeId>, Vec<Size>)> {
        let (pairs, mut shape) = (self.items(amounts), self.shape(x).to_vec());
        if pairs.len() != shape.len() {
            let message = format!(
                "`{}` needs a pair `(before, after)` for each of the {}, but is given {}",
                method.name,
                counted(shape.len(), "axis"),
                pairs.len()
            );
            return Err(self.report(amounts.site, message));
        }
        let mut before = Vec::new();
        for (pair, size) in pairs.iter().zip(&mut shape) {
            let (start, added) = self.padding(pair)?;
            *size = self.extent(size.checked_add(&added), pair.site)?;
            before.push(start);
        }
        Ok((before, shape))
    }

    /// The amount before an axis, and the sum of that and the amount after it.
    fn padding(&mut self, pair: &Arg<'a>) -> Checked<(NodeId, Size)> {
        let amounts = match &pair.value {
            Value::Tuple(parts) if parts.items.len() == 2 => &parts.items,
            _ => return Err(self.expected("a pair `(before, after)`", pair)),
        };
        let (before, after) = (self.integer(&amounts[0], "padding")?, self.integer(&amounts[1], "padding")?);
        if self.builder.as_size(before).is_some() {
            let (before, after) = (self.size(&amounts[0])?, self.size(&amounts[1])?);
            return Ok((self.builder.size(&before), self.extent(before.checked_add(&after), pair.site)?));
        }
        let (zero, sum) = (self.builder.number(Elem::I64, 0.0), self.builder.alu(Alu::Add, &[before, after]));
        let sum = self.size(&Value::from(Array::of(sum, Elem::I64)).at(pair.site))?;
        let check = |checked, amount| {
            self.builder.check_order(
                checked,
                [zero, amount],
                &[amount],
                "padding is negative: it is {0}".to_owned(),
            )
        };
        Ok(([before, after].into_iter().fold(before, check), sum))
    }
}
