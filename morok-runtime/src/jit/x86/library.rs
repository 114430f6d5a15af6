//! What emitted code calls for the functions of floats that have no instructions.

use morok_core::scalar::{Alu, Elem, Scalar};

/// Room for any vector of floats.
type Lanes = [u8; 128];

#[repr(C)]
pub struct Request {
    /// The operands. The results replace the first.
    pub operands: [Lanes; 2],
    /// A bit for each lane that is wanted.
    pub lanes: u64,
    /// The operation's number, and the size of the floats.
    pub alu: u32,
    pub bytes: u32,
}

pub extern "sysv64" fn serve(request: &mut Request) {
    let (elem, [x, y]) = (if request.bytes == 4 { Elem::F32 } else { Elem::F64 }, &mut request.operands);
    let pairs = x.chunks_exact_mut(elem.bytes()).zip(y.chunks_exact(elem.bytes()));
    for (_, (x, y)) in pairs.enumerate().filter(|(lane, _)| request.lanes >> lane & 1 == 1) {
        let operands = [&*x, y].map(|bytes| Scalar::read(elem, bytes).cast(Elem::F64));
        Alu::ALL[request.alu as usize].apply(&operands).cast(elem).write(x);
    }
}
