//! `usize`-like values: where they keep their type, and where they become `i64`s.

use super::Elaborator;
use super::infer::Ty;
use super::value::Array;
use crate::graph::NodeId;
use crate::graph::build::Build;
use crate::scalar::{Alu, Elem};

impl Elaborator<'_> {
    /// An array in a type that its own has been unified with.
    pub(super) fn converted(&mut self, array: Array, ty: Ty) -> Array {
        let becomes_i64 = self.types.is_usize(array.ty) && !self.types.is_usize(ty);
        Array { node: if becomes_i64 { self.builder.bits(array.node) } else { array.node }, ty }
    }

    /// The type of an operation on arrays whose types have been unified.
    pub(super) fn joint_type(&mut self, arrays: &[Array]) -> Ty {
        arrays[1..].iter().fold(arrays[0].ty, |ty, array| self.types.join(ty, array.ty))
    }

    /// An array whose every element is one of those of `parts`.
    pub(super) fn assemble(&mut self, parts: &[Array], build: Build<'_>) -> Array {
        let (ty, nodes) = self.in_one_type(parts);
        let is_usize = self.types.is_usize(ty);
        Array {
            node: if is_usize {
                self.builder.usize_assembly(&nodes, build)
            } else {
                build(&mut self.builder, &nodes)
            },
            ty,
        }
    }

    /// An array of sums or products of the elements of `parts`.
    pub(super) fn total(&mut self, parts: &[Array], build: Build<'_>) -> Array {
        let (ty, nodes) = self.in_one_type(parts);
        self.presume_types(&nodes, ty, false);
        let is_usize = self.types.is_usize(ty);
        Array {
            node: if is_usize {
                self.builder.usize_total(&nodes, build)
            } else {
                build(&mut self.builder, &nodes)
            },
            ty,
        }
    }

    fn in_one_type(&mut self, parts: &[Array]) -> (Ty, Vec<NodeId>) {
        let ty = self.joint_type(parts);
        let node = |&part: &Array| {
            let part = self.converted(part, ty);
            self.settled(part)
        };
        (ty, parts.iter().map(node).collect())
    }

    /// A method on operands of which some are `usize`-like, if their bits alone do not give its result.
    pub(super) fn usize_method(&mut self, name: &str, x: &[NodeId], is_usize: bool) -> Option<NodeId> {
        let builder = &mut self.builder;
        let alu = match name {
            "min" | "minimum" => Alu::Min,
            "max" | "maximum" => Alu::Max,
            "div_euclid" => Alu::DivEuclid,
            "rem_euclid" => Alu::RemEuclid,
            "saturating_add" if is_usize => Alu::SaturatingAdd,
            "saturating_sub" if is_usize => Alu::SaturatingSub,
            "clamp" => return Some(builder.usize_clamp(x[0], x[1], x[2])),
            "div_ceil" => return Some(builder.usize_div_ceil(x[0], x[1])),
            "abs" => return Some(builder.usize_abs(x[0])),
            "pow" => return Some(builder.usize_pow(x[0], x[1])),
            "relu" | "signum" => {
                let [below, zero, one] = [-1.0, 0.0, 1.0].map(|value| builder.number(Elem::I64, value));
                return Some(match name {
                    "relu" => builder.usize_binary(Alu::Max, x[0], zero),
                    _ => builder.usize_clamp(x[0], below, one),
                });
            }
            _ => return None,
        };
        Some(builder.usize_binary(alu, x[0], x[1]))
    }
}
