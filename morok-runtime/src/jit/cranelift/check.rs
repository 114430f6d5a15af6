//! Checks, and what they record when they fail.

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use morok_core::ir::Id;
use morok_core::scalar::Elem;

use super::emit::{Parts, TRUSTED};
use super::{LANES, Lowering};

impl Lowering<'_> {
    /// Leaves the task with this fault unless `ok` holds in every lane.
    pub(super) fn check(&mut self, fault: u32, ok: Id, shown: &[Id]) {
        let (mask, [failed, passed]) = (self.scalar(ok), [(); 2].map(|()| self.builder.create_block()));
        let holds = self.all(mask);
        self.builder.ins().brif(holds, passed, &[], failed, &[]);
        self.builder.set_cold_block(failed);
        self.enter(failed);
        for (&id, offset) in shown.iter().zip((0..).step_by(size_of::<u64>())) {
            let bits = self.first_failing(mask, id);
            self.builder.ins().store(TRUSTED, bits, self.shown, offset);
        }
        let code = self.builder.ins().iconst(I32, i64::from(fault) + 1);
        self.builder.ins().jump(self.leave, &[code.into()]);
        self.enter(passed);
    }

    /// The bits of a number in the first lane where a mask is off, as an `i64`.
    fn first_failing(&mut self, mask: Value, id: Id) -> Value {
        if let Some(value) = self.known_scalar(id) {
            return self.builder.ins().iconst(I64, value.bits as i64);
        }
        let (value, dtype) = (self.value(id), self.ir[id].dtype);
        let mut scalar = if dtype.lanes == 1 { value[0] } else { self.lane(value, dtype.elem(), LANES - 1) };
        for lane in (0..dtype.lanes as usize - 1).rev() {
            let (holds, own) =
                (self.lane(Parts::from(mask), Elem::Bool, lane), self.lane(value, dtype.elem(), lane));
            scalar = self.select(holds, scalar, own);
        }
        let bits = self.bits(scalar);
        self.extend(bits, false, self.scopes.len() - 1)
    }
}
