//! Lowers one element of one graph node to IR.

use super::facts::version_under;
use super::{Read, Scheduler, Site};
use crate::graph::{Atom, Known, MAX_SIZE, Movement, NodeId, Op as GraphOp, ParamKind, Size, VarKind};
use crate::ir::{DType, Id, Move, Op, OpSet};
use crate::rewrite::movement::source_indices;
use crate::scalar::{Alu, Elem, Scalar};

const I64: DType = DType::value(Elem::I64);

impl Scheduler<'_> {
    /// Builds the places for inputs, and for the chains of movements over them.
    pub(super) fn find_views(&mut self) {
        for (at, node) in self.graph.nodes().iter().enumerate() {
            self.views[at] = match &node.op {
                &GraphOp::Param(param)
                    if matches!(
                        self.function.params[param].kind,
                        ParamKind::Tensor { mutable: false, .. }
                    ) =>
                {
                    Some(self.operand(self.function.param_buffer(param) as u32, node.elem, &node.shape))
                }
                GraphOp::Table(values) => {
                    let list =
                        self.ir.list(&values.iter().map(|value| value.bits as i64).collect::<Vec<_>>());
                    let table = self.ir.node(Op::Table(list), DType::pointer(node.elem), &[]);
                    Some(self.shaped(table, &node.shape))
                }
                GraphOp::Move(movement) => self.views[node.sources[0].0 as usize]
                    .map(|view| self.viewed(view, movement, &node.shape)),
                _ => None,
            };
        }
    }

    /// A buffer of the call, as a tensor.
    pub(super) fn operand(&mut self, buffer: u32, elem: Elem, shape: &[Size]) -> Id {
        let global = self.ir.node(Op::Global(buffer), DType::pointer(elem), &[]);
        let Some(Some(strides)) = self.function.strides.get(buffer as usize) else {
            return self.shaped(global, shape);
        };
        let mut src = [vec![global], self.extents(shape)].concat();
        src.extend(strides.iter().map(|stride| self.size(stride, DType::INDEX)));
        self.ir.node(Op::Move(Move::Strided), DType::pointer(elem), &src)
    }

    /// Flat storage, seen as a row-major tensor.
    pub(super) fn shaped(&mut self, buffer: Id, shape: &[Size]) -> Id {
        let extents = self.extents(shape);
        self.ir.node(Op::Move(Move::Reshape), self.ir[buffer].dtype, &[&[buffer], &extents[..]].concat())
    }

    /// A tensor in memory, seen through a movement that gives it this shape.
    pub(super) fn viewed(&mut self, place: Id, movement: &Movement, shape: &[Size]) -> Id {
        let (movement, to) = self.movement(movement, shape);
        self.ir.node(Op::Move(movement), self.ir[place].dtype, &[&[place], &to[..]].concat())
    }

    /// An `INDEX` of this type.
    pub(super) fn index(&mut self, dtype: DType, place: Id, indices: &[Id], gate: Id) -> Id {
        self.ir.node(Op::Index, dtype, &[&[place], indices, &[gate]].concat())
    }

    fn movement(&mut self, movement: &Movement, shape: &[Size]) -> (Move, Vec<Id>) {
        let mut to = self.extents(shape);
        let movement = match movement {
            Movement::Reshape => Move::Reshape,
            Movement::Expand => Move::Expand,
            Movement::Permute(axes) => {
                Move::Permute(self.ir.list(&axes.iter().map(|&axis| axis as i64).collect::<Vec<_>>()))
            }
            Movement::Flip(axis) => Move::Flip(*axis as u32),
            Movement::Window(_) => {
                unreachable!("only a place has a window, and no place is a view of an input")
            }
            Movement::Slice { axis, start, step } => {
                to.extend([self.size(start, DType::INDEX), self.size(step, DType::INDEX)]);
                Move::Shrink(*axis as u32)
            }
        };
        (movement, to)
    }

    /// Has a kernel read the start of a movement, if it is a window.
    pub(super) fn read_start(&mut self, id: NodeId, kernel: usize) {
        if let [_, start] = self.graph[id].sources[..] {
            let site = Site { kernel, bound: Vec::new(), gate: self.ir.bool(true) };
            let start = self.read(start, &site, &[]);
            self.starts.entry(id).or_insert(start);
        }
    }

    /// The indices into the source of a movement.
    pub(super) fn moved(&mut self, id: NodeId, indices: &[Id]) -> Vec<Id> {
        let (graph, node) = (self.graph, &self.graph[id]);
        let GraphOp::Move(movement) = &node.op else { return indices.to_vec() };
        if let &Movement::Window(axis) = movement {
            let [whole, part] = [&graph[node.sources[0]], node].map(|node| self.extent(&node.shape[axis]));
            let (start, last) = (self.ir.cast(self.starts[&id], DType::INDEX), self.ir.sub(whole, part));
            let (start, mut indices) = (self.ir.clamp(start, 0, last), indices.to_vec());
            indices[axis] = self.ir.add(start, indices[axis]);
            return indices;
        }
        let ((movement, to), from) =
            (self.movement(movement, &node.shape), self.extents(&graph[node.sources[0]].shape));
        let mut sources = source_indices(self.ir, movement, &from, &to, indices);
        // The index of an axis of size 1 is 0, but in the lanes that pad a loop over it, which must keep off a part that is written.
        let is_written = self.facts(version_under(graph, id)).expires.is_some();
        if let (Move::Reshape, true, Some(last)) = (movement, is_written, sources.last_mut()) {
            for (&index, &size) in indices.iter().zip(&to) {
                if self.ir.as_int(size) == Some(1) && !self.ir.is_invariant(index) {
                    *last = self.ir.add(*last, index);
                }
            }
        }
        sources
    }

    /// A size as an index, where it is known not to wrap, or else as an `i64`.
    fn size(&mut self, size: &Size, dtype: DType) -> Id {
        let mut sum = self.ir.zero(dtype);
        for (atoms, coefficient) in size.terms() {
            let mut product = self.ir.node(Op::Const(*coefficient as u64), dtype, &[]);
            for atom in atoms {
                let factor = match atom {
                    Atom::Var(var) => self.var(*var),
                    Atom::Div(a, b) | Atom::Rem(a, b) | Atom::Min(a, b) => {
                        let operands = [self.size(a, dtype), self.size(b, dtype)];
                        let alu = match atom {
                            Atom::Div(..) => Alu::Div,
                            Atom::Rem(..) => Alu::Rem,
                            _ => Alu::Min,
                        };
                        self.ir.alu(alu, &operands)
                    }
                };
                let factor = self.ir.cast(factor, dtype);
                product = self.ir.mul(product, factor);
            }
            sum = self.ir.add(sum, product);
        }
        self.ir.simplify(sum)
    }

    /// The length of an axis, in a form whose bounds show that it is not negative.
    pub(super) fn extent(&mut self, size: &Size) -> Id {
        if let Some(&extent) = self.known_extents.get(size) {
            return extent;
        }
        let extent = match size.as_constant() {
            Some(value) => self.ir.int(value.max(0)),
            None => {
                let value = self.size(size, DType::INDEX);
                let extent = self.ir.max(value, 0);
                self.ir.simplify(extent)
            }
        };
        if let Some(&(_, likely)) = self.function.options.likely.iter().find(|pair| pair.0 == *size) {
            self.ir.likely.insert(extent, likely as f64);
        }
        // Sizes that have one value in this class cannot be told apart afterwards.
        let (name, value) =
            (self.function.show(&size.without_signs().unwrap_or_default()), self.ir.as_int(extent));
        let unnamed = |name: &mut String| value.into_iter().for_each(|value| *name = value.to_string());
        self.size_names.entry(extent).and_modify(unnamed).or_insert(name);
        self.known_extents.insert(size.clone(), extent);
        extent
    }

    pub(super) fn extents(&mut self, shape: &[Size]) -> Vec<Id> {
        shape.iter().map(|size| self.extent(size)).collect()
    }

    fn var(&mut self, var: usize) -> Id {
        let (max, dtype) = match self.function.vars[var].kind {
            VarKind::Declared { .. } => (MAX_SIZE, DType::INDEX),
            VarKind::Usize | VarKind::ConstSize if self.bounded[var] => (MAX_SIZE, DType::INDEX),
            VarKind::Usize | VarKind::ConstSize => (i64::MAX, DType::INDEX),
            VarKind::Scalar | VarKind::Constant => (0, DType::value(self.function.vars[var].elem)),
        };
        match self.ir.options.known.get(var) {
            Some(&Known::Exactly(bits)) => {
                self.ir.node(Op::Const(Scalar::from_bits(dtype.elem(), bits as u64).bits), dtype, &[])
            }
            Some(&Known::Multiple { of, most, .. }) if dtype.is_index() => {
                let size = self.ir.node(Op::Var(var as u32, max.min(most)), dtype, &[]);
                let count = self.ir.div(size, of);
                self.ir.mul(count, of)
            }
            _ => self.ir.node(Op::Var(var as u32, max), dtype, &[]),
        }
    }

    /// An element of a node. Unless that is a formula or a view, it is pending until the walk reaches the node.
    pub(super) fn read(&mut self, id: NodeId, site: &Site, indices: &[Id]) -> Id {
        let (graph, at) = (self.graph, id.0 as usize);
        let indices = if graph[id].shape.is_empty() { &[] } else { indices };
        if self.facts[at].formula.is_some() {
            return self.lower(id, site, &[]);
        }
        let is_constant = indices.is_empty() && graph.free(id).is_empty();
        let gate = if is_constant { self.ir.bool(true) } else { site.gate };
        let dtype = DType::value(graph[id].elem);
        if let Some(view) = self.views[at] {
            return self.index(dtype, view, indices, gate);
        }
        let mut src: Vec<Id> = graph.free(id).iter().map(|&variable| site.value(variable)).collect();
        src.extend(indices);
        src.push(gate);
        let dtype = if graph[id].op == GraphOp::Fold { DType::VOID } else { dtype };
        let pending = self.ir.node(Op::Pending(u64::from(id.0) << 32 | site.kernel as u64), dtype, &src);
        if !self.resolved.contains(pending) {
            self.resolved.insert(pending, pending);
            self.drafts[site.kernel].spoilers.extend(self.facts[at].expires);
            self.reads[at].push(Read { pending, kernel: site.kernel });
        }
        pending
    }

    /// Computes a node at one of its reads.
    pub(super) fn inline(&mut self, id: NodeId, read: Read) {
        let src = self.ir[read.pending].src.to_vec();
        let (site, indices) = self.site(id, read.kernel, &src[..src.len() - 1], src[src.len() - 1]);
        let value = self.lower(id, &site, &indices);
        self.resolved.insert(read.pending, value);
    }

    /// Splits the values for a node's axes into a site for its free variables, and its indices.
    pub(super) fn site(&self, id: NodeId, kernel: usize, axes: &[Id], gate: Id) -> (Site, Vec<Id>) {
        let free = self.graph.free(id);
        let bound = free.iter().copied().zip(axes.iter().copied()).collect();
        (Site { kernel, bound, gate }, axes[free.len()..].to_vec())
    }

    /// An element of a node, in terms of elements of its sources.
    pub(super) fn lower(&mut self, id: NodeId, site: &Site, indices: &[Id]) -> Id {
        if let Some(at) = self.fused_operand(id) {
            return self.fused(id, at, site, indices);
        }
        let node = &self.graph[id];
        let (sources, dtype) = (&node.sources[..], DType::value(node.elem));
        let value = match &node.op {
            GraphOp::Const(value) => self.ir.constant(*value),
            GraphOp::Size(size) => self.size(size, I64),
            GraphOp::Var(var) => self.var(*var),
            GraphOp::Index(_) | GraphOp::Carry(_) => site.value(id),
            GraphOp::Alu(_) | GraphOp::Cast | GraphOp::Bitcast | GraphOp::Check(_) => {
                let operands: Vec<Id> =
                    sources.iter().map(|&source| self.read(source, site, indices)).collect();
                match node.op {
                    GraphOp::Alu(alu) => self.ir.alu(alu, &operands),
                    GraphOp::Cast => operands[0],
                    GraphOp::Check(fault) => {
                        let check = self.ir.node(Op::Check(fault as u32), dtype, &operands);
                        self.ir.gated(check, site.gate)
                    }
                    _ => self.ir.node(Op::Bitcast, dtype, &operands),
                }
            }
            GraphOp::At { exact } => {
                let gate = self.read(sources[1], site, &[]);
                let subscripts: Vec<Id> =
                    sources[2..].iter().map(|&source| self.subscript(source, site, *exact)).collect();
                let element = self.read_under(sources[0], site, &subscripts, gate);
                let zero = self.ir.zero(dtype);
                self.ir.select(gate, element, zero)
            }
            GraphOp::Tensor => {
                sources[1..].iter().zip(indices).for_each(|(&index, &range)| self.name(range, index));
                self.read(sources[0], &site.with(&sources[1..], indices), &[])
            }
            GraphOp::Reduce(reducer) => self.reduction(id, *reducer, site),
            GraphOp::Fold => return self.fold(id, site),
            GraphOp::Pick(slot) => {
                let fold = self.read(sources[0], site, &[]);
                self.ir.node(Op::Pick(*slot as u32), dtype, &[fold])
            }
            GraphOp::Move(_) => {
                self.read_start(id, site.kernel);
                let (indices, always) = (self.moved(id, indices), self.ir.bool(true));
                self.read_under(sources[0], site, &indices, always)
            }
            GraphOp::Pad(before) => self.pad(id, before, site, indices),
            GraphOp::Concat { .. } => self.concat(id, site, indices),
            GraphOp::Composite(_) => unreachable!("composites are expanded before a function is scheduled"),
            GraphOp::Contiguous => self.read(sources[0], site, indices),
            GraphOp::Param(_) | GraphOp::Write | GraphOp::Table(_) | GraphOp::Scan | GraphOp::ScatterAdd => {
                return self.read(id, site, indices);
            }
        };
        self.ir.cast(value, dtype)
    }

    /// Which operand of a sum or difference is a product that `fast_math` fuses with it. That depends on the graph
    /// alone, so every copy of the node rounds alike.
    fn fused_operand(&self, id: NodeId) -> Option<usize> {
        let (graph, node) = (self.graph, &self.graph[id]);
        let is_own_product = |&at: &usize| {
            let product = node.sources[at];
            graph[product].op == GraphOp::Alu(Alu::Mul)
                && self.facts(product).users == 1
                && (&graph[product].shape, graph.free(product)) == (&node.shape, graph.free(id))
        };
        let is_sum = matches!(node.op, GraphOp::Alu(Alu::Add | Alu::Sub)) && node.elem.is_float();
        (self.ir.options.fast_math && is_sum).then(|| [1, 0].into_iter().find(is_own_product))?
    }

    fn fused(&mut self, id: NodeId, at: usize, site: &Site, indices: &[Id]) -> Id {
        let (graph, node) = (self.graph, &self.graph[id]);
        let factors = &graph[node.sources[at]].sources;
        let [mut a, b, mut c] =
            [factors[0], factors[1], node.sources[1 - at]].map(|source| self.read(source, site, indices));
        if node.op == GraphOp::Alu(Alu::Sub) {
            let subtracted = if at == 0 { &mut c } else { &mut a };
            *subtracted = self.ir.alu(Alu::Neg, &[*subtracted]);
        }
        self.ir.fused(a, b, c)
    }

    /// A scalar as an index. `exact` promises that its arithmetic does not wrap.
    pub(super) fn subscript(&mut self, id: NodeId, site: &Site, exact: bool) -> Id {
        let node = &self.graph[id];
        match &node.op {
            GraphOp::Size(size) if exact => self.size(size, DType::INDEX),
            &GraphOp::Alu(alu @ (Alu::Add | Alu::Sub | Alu::Mul))
                if exact && node.elem == Elem::I64 && self.facts(id).formula.is_some() =>
            {
                let operands = [
                    self.subscript(node.sources[0], site, exact),
                    self.subscript(node.sources[1], site, exact),
                ];
                self.ir.alu(alu, &operands)
            }
            _ => {
                let value = self.read(id, site, &[]);
                self.ir.cast(value, DType::INDEX)
            }
        }
    }

    /// Reads under a further gate. The indices are simplified, so that equal reads are seen to be equal.
    pub(super) fn read_under(&mut self, id: NodeId, site: &Site, indices: &[Id], gate: Id) -> Id {
        let mut gate = self.ir.and(site.gate, gate);
        let mut simple = Vec::new();
        for &index in indices {
            let new = self.simplify_unless_pending(index);
            // An index that loses a range must still not be used if that range is empty.
            for range in self.ir.live(index).to_vec() {
                if !self.ir.varies(new, range) {
                    let runs = self.ir.lt(0, self.ir.extent(range));
                    gate = self.ir.and(gate, runs);
                }
            }
            simple.push(new);
        }
        let gate = self.simplify_unless_pending(gate);
        self.read(id, &Site { gate, ..site.clone() }, &simple)
    }

    /// Simplifies a formula, unless that would rebuild a node that the scheduler still has to recognise.
    pub(super) fn simplify_unless_pending(&mut self, id: Id) -> Id {
        if self.ir.reaches(id, OpSet::PENDING.union(OpSet::MEMORY)) { id } else { self.ir.simplify(id) }
    }

    fn pad(&mut self, id: NodeId, before: &[Size], site: &Site, indices: &[Id]) -> Id {
        let (graph, node) = (self.graph, &self.graph[id]);
        let (mut inside, mut shifted) = (self.ir.bool(true), Vec::new());
        for (axis, size) in graph[node.sources[0]].shape.iter().enumerate() {
            let start = self.size(&before[axis], DType::INDEX);
            let index = self.ir.sub(indices[axis], start);
            if !self.ir.is_zero(start) {
                let past_start = self.ir.le(0, index);
                inside = self.ir.and(inside, past_start);
            }
            if before[axis].checked_add(size).as_ref() != Some(&node.shape[axis]) {
                let extent = self.extent(size);
                let before_end = self.ir.lt(index, extent);
                inside = self.ir.and(inside, before_end);
            }
            shifted.push(index);
        }
        let (element, fill) =
            (self.read_under(node.sources[0], site, &shifted, inside), self.read(node.sources[1], site, &[]));
        self.ir.select(inside, element, fill)
    }
}

impl Site {
    pub(super) fn value(&self, variable: NodeId) -> Id {
        self.bound
            .iter()
            .rev()
            .find(|pair| pair.0 == variable)
            .expect("a node's free variables are bound where it is read")
            .1
    }

    /// The site with more variables bound.
    pub(super) fn with(&self, variables: &[NodeId], values: &[Id]) -> Self {
        let mut site = self.clone();
        site.bound.extend(variables.iter().copied().zip(values.iter().copied()));
        site
    }
}
