//! Making, reading and printing tensors.

use morok::{Tensor, View, ViewMut, bf16, f16};

use crate::{message, ramp};

#[test]
fn constructors_fill_in_row_major_order() {
    assert_eq!(Tensor::from_vec([2, 3], ramp(6)).unwrap()[[1, 0]], 3.0);
    assert_eq!(Tensor::from_slice([3, 2], &ramp(6)).unwrap()[[1, 0]], 2.0);
    assert_eq!(Tensor::<f32>::zeros([2, 3]).as_slice(), [0.0; 6]);
    assert_eq!(Tensor::<bool>::zeros([2]).as_slice(), [false; 2]);
    assert_eq!(Tensor::full([2, 2], f16::ONE).to_vec(), [f16::ONE; 4]);
    assert_eq!(Tensor::full([1], bf16::NEG_ONE).to_vec(), [bf16::NEG_ONE]);
    assert_eq!(Tensor::from_fn([2, 3], |[i, j]| (10 * i + j) as i32).into_vec(), [0, 1, 2, 10, 11, 12]);
    assert_eq!(Tensor::from(vec![1u8, 2]).shape(), [2]);
}

#[test]
fn a_shape_is_an_array_a_slice_or_a_vector() {
    let like = Tensor::<u8>::zeros([2, 3]);
    assert_eq!(Tensor::full(like.shape(), 1u8).shape(), [2, 3]);
    assert_eq!(Tensor::<u8>::zeros(vec![4]).shape(), [4]);
    let by_slice = Tensor::from_fn(like.shape(), |index| (10 * index[0] + index[1]) as u8);
    assert_eq!(by_slice.as_slice(), [0, 1, 2, 10, 11, 12]);
    assert_eq!(by_slice[&[1, 2][..]], 12);
}

#[test]
fn rank_0_has_one_element_and_an_axis_of_size_0_has_none() {
    let scalar = Tensor::from_fn([], |[]| 7i64);
    assert_eq!((scalar[[]], scalar.len(), scalar.rank(), scalar.is_empty()), (7, 1, 0, false));
    let empty = Tensor::<f64>::zeros([3, 0]);
    assert_eq!((empty.len(), empty.is_empty(), empty.get([0, 0])), (0, true, None));
    assert!(empty.clone().into_vec().is_empty());
    assert_ne!(empty, Tensor::zeros([0, 3]));
}

#[test]
fn bad_shapes_are_errors() {
    assert_eq!(message(Tensor::from_vec([2, 3], ramp(5))), "shape [2, 3] has 6 elements, but the data has 5");
    assert!(message(Tensor::<u8>::try_zeros([1; 9])).ends_with("has rank 9, but the limit is 8"));
}

#[test]
fn elements_are_read_and_written_by_index() {
    let mut t = Tensor::<i32>::zeros([2, 3]);
    t[[1, 2]] = 5;
    t.as_mut_slice()[1] = 4;
    *t.get_mut([1, 0]).unwrap() = 3;
    assert_eq!(t.as_slice(), [0, 4, 0, 3, 0, 5]);
    assert_eq!([t.get([0, 3]), t.get([2, 0]), t.get([1]), t.get([0, 0, 0])], [None; 4]);
    let mut flat = t.into_shape([6]).unwrap();
    flat[0] = flat[5];
    assert_eq!(flat.iter().sum::<i32>(), 17);
}

#[test]
#[should_panic(expected = "index [0, 3] is out of bounds for shape [2, 3]")]
fn a_subscript_does_not_spill_into_the_next_row() {
    Tensor::<i32>::zeros([2, 3])[[0, 3]] = 1;
}

#[test]
#[should_panic(expected = "index [1] has the wrong rank for shape [2, 3]")]
fn an_index_needs_a_subscript_for_each_axis() {
    let _ = Tensor::<i32>::zeros([2, 3]).view()[1];
}

#[test]
fn allocated_data_is_aligned_to_64_bytes() {
    for len in [0, 1, 3, 100, 70_000, 5 << 20] {
        let bytes = Tensor::<u8>::zeros([len]);
        for t in [&bytes, &bytes.clone(), &Tensor::from_bytes([len], bytes.as_slice()).unwrap()] {
            assert_eq!(t.as_slice().as_ptr().addr() % 64, 0);
        }
    }
}

#[test]
fn a_vector_goes_in_and_out_without_a_copy() {
    let mut data = ramp(1000);
    data.reserve(77);
    let address = data.as_ptr();
    let back = Tensor::from_vec([10, 100], data).unwrap().into_vec();
    assert_eq!((back.as_ptr(), &back), (address, &ramp(1000)));
}

#[test]
fn bytes_are_borrowed_if_aligned_and_otherwise_copied() {
    #[repr(align(4))]
    struct Aligned([u8; 9]);
    let mut bytes = Aligned([0; 9]);
    bytes.0[1..5].copy_from_slice(&1.5f32.to_ne_bytes());
    assert_eq!(Tensor::<f32>::from_bytes([2], &bytes.0[1..]).unwrap().as_slice(), [1.5, 0.0]);
    assert!(message(View::<f32>::from_bytes([2], &bytes.0[1..])).contains("not aligned"));
    assert!(View::<f32>::from_bytes([0], &bytes.0[1..1]).unwrap().is_empty());

    bytes.0[4..8].copy_from_slice(&2.5f32.to_ne_bytes());
    let view = View::<f32>::from_bytes([2], &bytes.0[..8]).unwrap();
    assert_eq!((view[1], (&raw const view[0]).addr()), (2.5, bytes.0.as_ptr().addr()));
    let too_long = message(View::<f32>::from_bytes([2], &bytes.0));
    assert_eq!(too_long, "shape [2] of `f32` takes 8 bytes, but the data has 9");
}

#[test]
fn display_nests_and_abridges() {
    let t = Tensor::from_vec([2, 2], ramp(4)).unwrap();
    assert_eq!(format!("{t}"), "[[0, 1],\n [2, 3]]");
    assert_eq!(format!("{:4.1}", t.t()), "[[ 0.0,  2.0],\n [ 1.0,  3.0]]");
    assert_eq!(t.reshape([2, 1, 2]).unwrap().to_string(), "[[[0, 1]],\n\n [[2, 3]]]");
    assert_eq!(format!("{t:?}"), "Tensor { shape: [2, 2], data: [0.0, 1.0, 2.0, 3.0] }");
    assert_eq!(Tensor::full([], true).to_string(), "true");
    assert_eq!(Tensor::<u8>::zeros([2, 0]).to_string(), "[[],\n []]");
    assert_eq!(Tensor::from(ramp(2000)).to_string(), "[0, 1, 2, ..., 1997, 1998, 1999]");
}

#[test]
fn tensors_and_views_cross_threads() {
    fn across<T: Send + Sync + std::fmt::Debug>(value: T) -> String {
        std::thread::scope(|scope| scope.spawn(move || format!("{value:?}")).join().unwrap())
    }
    assert_eq!(across(Tensor::full([1], 2u8)), "Tensor { shape: [1], data: [2] }");
    assert_eq!(across(View::from_slice([1], &[2u8]).unwrap()), "View { shape: [1], data: [2] }");
    assert_eq!(across(ViewMut::from_slice([1], &mut [2u8]).unwrap()), "ViewMut { shape: [1], data: [2] }");
    let error: Box<dyn std::error::Error + Send + Sync> = Tensor::from_vec([2], ramp(1)).unwrap_err().into();
    assert!(across(error).starts_with("Layout"));
}
