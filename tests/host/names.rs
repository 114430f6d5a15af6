//! Every public name, in the form in which it is promised. Losing one fails this file's build.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::{Index, IndexMut};

use morok::{
    Backend, Cpu, Device, Element, Error, Indices, Input, Output, Plan, Target, Tensor, View, ViewMut, bf16,
    f16,
};

/// Requires traits of a type.
macro_rules! has {
    ($($type:ty: [$($bounds:tt)*];)*) => {$(
        const _: fn() = || {
            fn check<T: ?Sized + $($bounds)*>() {}
            check::<$type>();
        };
    )*};
}

has! {
    Tensor<f32>: [Clone + Debug + Display + PartialEq + Send + Sync + From<Vec<f32>> + Output<f32, Device = Cpu>];
    Tensor<u8>: [Eq + IndexMut<usize> + IndexMut<[usize; 2]> + for<'a> IndexMut<&'a [usize]>];
    &Tensor<bf16>: [IntoIterator + Into<View<'static, bf16>>];
    View<'static, f16>: [Copy + Debug + Display + PartialEq + Send + Sync + Index<usize> + Input<f16>];
    ViewMut<'static, bool>: [Debug + Display + PartialEq + Send + Sync + IndexMut<usize> + Output<bool>];
    ViewMut<'static, i8>: [From<&'static mut Tensor<i8>> + Into<View<'static, i8>>];
    Error: [Clone + Eq + Send + Sync + std::error::Error];
    Plan: [Clone + Debug + Display + Send + Sync];
    Backend: [Copy + Debug + Eq + Hash];
    Target: [Copy + Debug + Eq + Hash];
    Cpu: [Device<Tensor<f32> = Tensor<f32>> + Copy + Debug];
    [usize]: [Indices];
    u64: [Element];
}

/// The methods that `Tensor`, `View` and `ViewMut` share.
macro_rules! check_shared_methods {
    ($x:expr) => {{
        let x = $x;
        assert_eq!((x.shape(), x.rank(), x.len(), x.is_empty()), (&[1, 2][..], 2, 2, false));
        assert_eq!((x.get([0, 1]), x.iter().len(), x.view().len(), x.to_vec()), (Some(&8), 2, 2, vec![7, 8]));
        assert_eq!($x.t().permute([1, 0])?.strides(), [2, 1]);
        assert_eq!($x.flip(1)?.narrow(1, 0, 1)?.index_axis(1, 0)?[0], 8);
        assert_eq!($x.step_by(1, 2)?.to_tensor().as_slice(), [7]);
        assert!($x.reshape([2])?.is_contiguous());
    }};
}

#[test]
fn tensors_and_views_have_the_same_methods() -> Result<(), Error> {
    let mut x = Tensor::from_vec([1, 2], vec![7, 8])?;
    check_shared_methods!(&x);
    check_shared_methods!(x.view());
    check_shared_methods!(x.view_mut());
    assert_eq!(x.view_mut().view_mut().get_mut([0, 0]), Some(&mut 7));
    Ok(())
}

#[test]
fn each_error_has_its_fields() {
    let kernel = |error: &Error| match *error {
        Error::Rank { kernel, parameter: _, expected: _, shape: _, .. }
        | Error::Size { kernel, parameter: _, axis: _, expected: _, found: _, origin: _, .. }
        | Error::Requirement { kernel, message: _, .. }
        | Error::Fault { kernel, message: _, .. } => Some(kernel),
        Error::OutOfMemory { kernel, bytes: _, .. }
        | Error::Cuda { kernel, message: _, .. }
        | Error::CudaOutOfMemory { kernel, bytes: _, .. } => kernel,
        Error::Layout { message: _, .. }
        | Error::Unsupported { message: _, .. }
        | Error::Internal { message: _, .. } => None,
        #[cfg(feature = "syntax")]
        Error::Syntax { mistakes: _, .. } | Error::Usage { message: _, .. } => None,
        _ => panic!("this list lacks {error:?}"),
    };
    assert_eq!(kernel(&crate::kernels::total(&Tensor::zeros([])).unwrap_err()), Some("total"));
}

/// Names that other tests use only under their features, or not at all.
#[expect(unused_imports)]
mod others {
    use morok::Backend::{Cuda, Interpreter, Jit, Rust};
    use morok::Target::{Cranelift, Cuda as CudaSource, Rust as RustSource};
    #[cfg(feature = "candle")]
    use morok::candle::{CustomOp, Inputs, Operation, SharedElement};
    #[cfg(feature = "cudarc")]
    use morok::cuda::cudarc;
    #[cfg(feature = "jit")]
    use morok::jit::{Stats, set_capacity, stats};
    #[cfg(feature = "safetensors")]
    use morok::safetensors::Loaded;
    #[cfg(feature = "cuda")]
    use morok::{
        CudaTensor,
        cuda::{CudaTensor as _, CudaView, CudaViewMut, Device},
    };
    #[cfg(feature = "syntax")]
    use morok::{
        Program,
        jit::{AnyTensor, Argument, Arguments, Mistake, Program as _, Results},
    };
    use morok::{compile, kernel};
}
