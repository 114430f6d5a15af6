//! A tensor of any element type.

use std::io::{self, BufRead, Write};

use morok::jit::{AnyTensor, Argument};
use morok::{Element, Tensor, bf16, f16};

use crate::{Outcome, line};

macro_rules! values {
    ($($variant:ident($type:ident) => $to_bytes:expr,)*) => {
        /// An argument or a result of a kernel.
        pub enum Value {
            $(#[doc = concat!("Of `", stringify!($type), "`.")] $variant(Tensor<$type>),)*
        }

        $(impl From<Tensor<$type>> for Value {
            fn from(tensor: Tensor<$type>) -> Self {
                Self::$variant(tensor)
            }
        })*

        impl From<AnyTensor> for Value {
            fn from(tensor: AnyTensor) -> Self {
                $(let tensor = match tensor.downcast() {
                    Ok(tensor) => return Self::$variant(tensor),
                    Err(tensor) => tensor,
                };)*
                unreachable!("{tensor:?} has an unknown element type")
            }
        }

        impl Value {
            /// As an argument of a parsed program.
            pub fn argument(&self) -> Argument<'_> {
                match self {
                    $(Self::$variant(tensor) => tensor.into(),)*
                }
            }

            pub(crate) fn read(from: &mut impl BufRead) -> Outcome<Self> {
                let header = line(from)?;
                let mut words = header.split_whitespace();
                let elem = words.next();
                let shape = words.map(str::parse).collect::<Result<Vec<usize>, _>>()?;
                match elem {
                    $(Some(stringify!($type)) => read(from, &shape).map(Self::$variant),)*
                    _ => Err(format!("`{header}` does not start with an element type").into()),
                }
            }

            pub(crate) fn write(&self, to: &mut impl Write) -> io::Result<()> {
                match self {
                    $(Self::$variant(tensor) => write(to, stringify!($type), tensor, $to_bytes),)*
                }
            }
        }
    };
}

values! {
    Bool(bool) => |value| [u8::from(value)],
    U8(u8) => u8::to_le_bytes,
    U16(u16) => u16::to_le_bytes,
    U32(u32) => u32::to_le_bytes,
    U64(u64) => u64::to_le_bytes,
    I8(i8) => i8::to_le_bytes,
    I16(i16) => i16::to_le_bytes,
    I32(i32) => i32::to_le_bytes,
    I64(i64) => i64::to_le_bytes,
    F16(f16) => f16::to_le_bytes,
    Bf16(bf16) => bf16::to_le_bytes,
    F32(f32) => f32::to_le_bytes,
    F64(f64) => f64::to_le_bytes,
}

fn read<T: Element>(from: &mut impl BufRead, shape: &[usize]) -> Outcome<Tensor<T>> {
    let mut bytes = vec![0; shape.iter().product::<usize>() * size_of::<T>()];
    from.read_exact(&mut bytes)?;
    Ok(Tensor::from_bytes(shape, &bytes)?)
}

fn write<T: Element, const N: usize>(
    to: &mut impl Write,
    elem: &str,
    tensor: &Tensor<T>,
    to_bytes: fn(T) -> [u8; N],
) -> io::Result<()> {
    let sizes: Vec<String> = tensor.shape().iter().map(usize::to_string).collect();
    writeln!(to, "{elem} {}", sizes.join(" "))?;
    to.write_all(&tensor.as_slice().iter().copied().flat_map(to_bytes).collect::<Vec<u8>>())
}
