// Written by `MOROK_BLESS=1 cargo test -p morok-differential up_to_date`.

use morok_differential::back_end::rustc::Call;

mod seed_1000000 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const R: usize = 2;
morok::kernel! {
#[morok(aot, schedule = "v1 block_columns=16 pack=on vectors=2 rows=1 task=2 bypass=off candidate=13 nest=1048576")]
pub fn seed_1000000(x1: &Tensor<f64, 13, 13, 3>, x8: &Tensor<i64, 13, 13, 3>, x10: &Tensor<i64, 13, 3, 2>, x18: &Tensor<i64, 16, 2, 13>) -> (Tensor<f64, 13, 3, 13>, Tensor<i64, 13, 13, 3>, Tensor<i64, 13, 13, 2>, Tensor<i64, 13, 13>) {
    let v7 = tensor([13, 3, 13], |i2, i3, i4| sum([R, 3], |i5, i6| x1.permute([0, 2, 1]).get([i2, i3 + i5 - 3, i4 + i6 - 0]).unwrap_or((-3f64))));
    let v11 = ((x1 as i64) + x8);
    let v12 = x10;
    let v17 = tensor([13, 13, 2], |i13, i14, i15| sum([3], |i16| (v11[[i13, i14, i16]] * v12[[i13, i16, i15]])));
    let v22 = scatter_add([13, 13], [16, 2, 13], |i19, i20, i21| ([((i21 + 1) % 13), (i21 / 3)], x18.get([(i19 / 2), i20, (i21 + 2)]).unwrap_or(3i64).abs()));
    (v7, v11, v17, v22)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x8, x10, x18, _, to_v7, to_v11, to_v17, to_v22] = operands else { unreachable!() };
    let (v7, v11, v17, v22) = seed_1000000(&x1.view::<f64>(), &x8.view::<i64>(), &x10.view::<i64>(), &x18.view::<i64>())?;
    to_v7.store(v7);
    to_v11.store(v11);
    to_v17.store(v17);
    to_v22.store(v22);
    Ok(())
}
}

mod seed_1000001 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::__private::for_other! { ::morok_differential::morok {
#[morok(aot)]
pub fn seed_1000001(x1: &Tensor<u64, 1, 13, 9>, x5: &Tensor<f32, 11, 7>, x9: &Tensor<f32, 4>) -> Tensor<f32, 4> {
    let v6 = (tensor([1, 11, 7], |i2, i3, i4| (((x1[[i2, 1 * i3 + 2 - 0, 1 * i4 + 2 - 0]] % 7) as f32) - ((x1[[i2, 1 * i3 + 0 - 0, 1 * i4 + 1 - 0]] % 7) as f32))) * x5);
    let v10 = tensor([4], |i8| (((x5.get([(((-1 - i8) % 5) / (i8.abs() + 1)).rem_euclid(11), ((i8 + -4) >> i8)]).unwrap_or((-2f32)) + 0.0) - ((if i8 >= 0 && i8 < 1 { v6[[i8, (i8 - i8).rem_euclid(11), (i8 + 0).rem_euclid(7)]] } else { 1f32 }) + 0.0)) + (if (i8 > ((((i8 * 0 + 4) / 3) * 8 + ((i8 - i8) / (((-1 - i8) % 5).abs() + 1))) / 8)) { x9.get([7i64]).unwrap_or((-0.0f32)) } else { x9[i8] })));
    v10
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, x9, to_v10] = operands else { unreachable!() };
    seed_1000001::into(&mut to_v10.view_mut::<f32>(), &x1.view::<u64>(), &x5.view::<f32>(), &x9.view::<f32>())?;
    Ok(())
}
}

mod seed_1000002 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 keep=off chain=4 tile_rows=13 block_rows=8 reshape=on nest=11")]
pub fn seed_1000002(x1: &Tensor<f32, 3>, x6: &Tensor<i16, 256, 3>, x7: &Tensor<i16, 3, 4>, x9: &Tensor<i16, 256, 4>, x10: &Tensor<u8, 256, 4>) -> (f32, Tensor<f32, 3>, Tensor<i16, 256, 4>, Tensor<u32, 256>) {
    let v2 = ((x1 as i32 % 7) as f32).clamp(-2.0, 2.0).prod_axis(0);
    let v5 = tensor([3], |i3| (min([7], |i4| x1[[(i3 - i4 - 0).abs() % (3 as i64)]]) + 0.0));
    let v8 = x6.matmul(x7);
    let v11 = ((x9 as u32) * (x10 as u32)).sum_axis(-1);
    (v2, v5, v8, v11)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x6, x7, x9, x10, to_v2, to_v5, to_v8, to_v11] = operands else { unreachable!() };
    let (v2, v5, v8, v11) = seed_1000002(&x1.view::<f32>(), &x6.view::<i16>(), &x7.view::<i16>(), &x9.view::<i16>(), &x10.view::<u8>())?;
    *to_v2.plain() = v2;
    to_v5.store(v5);
    to_v8.store(v8);
    to_v11.store(v11);
    Ok(())
}
}

mod seed_1000003 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 reshape=on")]
pub fn seed_1000003(x1: &Tensor<u64, 2, 64>, x9: &Tensor<u64, 3>, x11: &Tensor<u64, 2, 64>, x12: &Tensor<u64, 64, 3>) -> (Tensor<u64, 2, 3>, Tensor<u64, 3>) {
    let v2 = x1.saturating_sub(x1);
    let v3 = v2.cumsum(-1);
    let v6 = scatter_add([3], [2, 64], |i4, i5| ([((i5 * 1 + -1) / 2).rem_euclid(3)], v3[[(i4 - 1).max(0), i5]]));
    let v7 = scatter_add([3], [2, 64], |i4, i5| ([((i5 * 1 + -1) / 2).rem_euclid(3)], v3[[i4, i5]]));
    let v10 = (tensor([3], |i8| (v7.get([1 * i8 + 0 - 1]).unwrap_or(0u64) + v7.get([1 * i8 + 2 - 1]).unwrap_or(0u64))).clamp(v7.min(3), 9) - x9);
    let v13 = tensor([2, 3], |i, j| (sum([64], |k| if (x12[[k, j]] > 1u64) && (x11[[i, k]] > 1u64) { (x11[[i, k]] * x12[[k, j]]) } else { 0u64 }) + 0u64));
    let v18 = tensor(|i14| ((v7[i14] + v10[i14]) << (v6[i14] ^ ((-3f32).max(-9.0).to_bits() as u64))).min((fold(2, (v10.get([((131 - i14) / (i14.abs() + 1))]).unwrap_or(2u64), v10[i14]), |(a15, a16), i17| (((a15 - (i14 as u64)) + v10[i14]), (a16.div_euclid(4u64) + (((i17 * 0 + 2) / 2) as u64)))).0.leading_zeros() as u64)));
    (v13, v18)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x9, x11, x12, to_v13, to_v18] = operands else { unreachable!() };
    seed_1000003::into((&mut to_v13.view_mut::<u64>(), &mut to_v18.view_mut::<u64>()), &x1.view::<u64>(), &x9.view::<u64>(), &x11.view::<u64>(), &x12.view::<u64>())?;
    Ok(())
}
}

mod seed_1000004 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 reshape=on")]
pub fn seed_1000004<H>(x2: &Tensor<f32, H, 3>, x4: &Tensor<u8, H, H>, x5: &Tensor<u8, H, H>, x9: f32, w: usize) -> (i32, Tensor<f32, { ((H * H) + (w + 1)) + 2 }>) {
    let v3 = tensor([H, H], |i, j| max([3], |k| (x2[[i, k]] - x2[[j, k]])));
    let v6 = ((x4 as i32) * (x5 as i32)).sum();
    let v7 = v3.powi(2);
    let v8 = select(tensor([H, H], |i, j| j <= i + 1), v7.clamp(-8.0, 8.0), f32::NEG_INFINITY).softmax(1);
    let v10 = v8.reshape([H, H]).reshape([(H * H)]).pad([(w, 1)], x9).pad([(0, 2)], v8.get([((0i64 * 1 + 2) / 2), 3i64]).unwrap_or(1f32));
    (v6, v10)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x4, x5, x9, w, to_v6, to_v10] = operands else { unreachable!() };
    seed_1000004::into((to_v6.plain(), &mut to_v10.view_mut::<f32>()), &x2.view::<f32>(), &x4.view::<u8>(), &x5.view::<u8>(), *x9.plain(), *w.plain::<i64>() as usize)?;
    Ok(())
}
}

mod seed_1000005 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const H: usize = 1;
pub const V: usize = 8;
pub const W: usize = 2;
morok::kernel! {
#[morok(aot, schedule = "v1 reshape=off")]
pub fn seed_1000005(x2: &Tensor<u16, H, 2>, x3: &Tensor<u16, 2, V>, x6: &Tensor<f64, V, H>, x7: i32, x10: &Tensor<i64, V>, x14: &Tensor<i64, V>) -> (Tensor<f64, V, H>, Tensor<u16, 2, { H + (2 + W) }>, Tensor<i64, V>, Tensor<i64, V>) {
    let v8 = (-x6).tan();
    let v9 = x2.reshape([2, H]).pad([(0, 0), (2, W)], (if ((3 - 0i64) % 2) >= 0 && ((3 - 0i64) % 2) < V { x3[[(i64::BITS as i64).clamp(0, 2 - 1), ((3 - 0i64) % 2)]] } else { 2u16 })).reshape([2, (H + (2 + W))]);
    let v11 = x10.saturating_sub((x10 * 2i64));
    let v15 = { let mut a12 = (x7 as i64).broadcast([V]); let mut a13 = x10; *a13.narrow(0, 0, V).flip(0) = ((a13.narrow(0, 0, V).flip(0) + x14) + 3i64); a12 };
    (v8, v9, v11, v15)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x3, x6, x7, x10, x14, _, to_v8, to_v9, to_v11, to_v15] = operands else { unreachable!() };
    let (v8, v9, v11, v15) = seed_1000005(&x2.view::<u16>(), &x3.view::<u16>(), &x6.view::<f64>(), *x7.plain(), &x10.view::<i64>(), &x14.view::<i64>())?;
    to_v8.store(v8);
    to_v9.store(v9);
    to_v11.store(v11);
    to_v15.store(v15);
    Ok(())
}
}

mod seed_1000006 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot)]
pub fn seed_1000006<H, V>(x1: &Tensor<i32, H, V>, x4: &Tensor<f32, 1, V>, x7: &Tensor<f32, 1, { V - 2 }>) -> (Tensor<f32, H, V>, Tensor<f32, 1, { V - 2 }>, Tensor<f32, 1>) {
    let v2 = ((x1 % 7) as f32);
    let v3 = (v2 - v2.powi(2).sum_keepdim(-1));
    let v8 = (tensor([1, (V - 2)], |i5, i6| ((((x4[[i5, 1 * i6 + 1 - 0]] - x4[[i5, 1 * i6 + 2 - 0]]) + x4[[i5, 1 * i6 + 2 - 0]]) + x4[[i5, 1 * i6 + 2 - 0]]) + x4[[i5, 1 * i6 + 2 - 0]])) + x7);
    let v10 = tensor([1], |i9| ((v2.get([i9, ((i9 >> 1) + ((5 * i9 + i9 + -1) & 3))]).unwrap_or(0f32) + 3f32) % 3.0));
    let v13 = tensor([1], |i11| max([50], |i12| v10[[(i11 - i12 - 2).clamp(0, (1 as i64) - 1)]]));
    (v3, v8, v13)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x7, to_v3, to_v8, to_v13] = operands else { unreachable!() };
    let (v3, v8, v13) = seed_1000006(&x1.view::<i32>(), &x4.view::<f32>(), &x7.view::<f32>())?;
    to_v3.store(v3);
    to_v8.store(v8);
    to_v13.store(v13);
    Ok(())
}
}

mod seed_1000007 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 reshape=on")]
pub fn seed_1000007<const Q: usize, const U: usize, const V: usize>(x2: &mut Tensor<f32, 2, Q, U>, x3: f32, x4: &Tensor<f32, 2, Q, U>, x5: &Tensor<bf16, U, V>, x11: &Tensor<bf16, V, Q>) -> (bf16, Tensor<bf16, 2, Q, V>) {
    *x2.flip(0) = (if ((x3 * x3) <= x3) { x2.flip(0).minimum(x4) } else { x2.flip(0).powi(2) });
    let v6 = (({ let t = (((x2 + 0.0) as bf16) * (f32::NAN as bf16)); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t as bf16) }).matmul(({ let t = x5; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t as bf16) })) + 0.0);
    let v10 = tensor([2, Q, V], |i7, i8, i9| v6[[i7, i8, i9 / 8]]);
    let v12 = einsum("abc,cb->", ((v10 as i32 % 7) as bf16).clamp(-4.0, 4.0), x11);
    let v13 = v6.sqrt();
    (v12, v13)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x3, x4, x5, x11, to_v12, to_v13] = operands else { unreachable!() };
    let (v12, v13) = seed_1000007::<1, 1, 0, _>(&mut x2.view_mut::<f32>(), *x3.plain(), &x4.view::<f32>(), &x5.view::<bf16>(), &x11.view::<bf16>())?;
    *to_v12.plain() = v12;
    to_v13.store(v13);
    Ok(())
}
}

mod seed_1000009 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 reshape=on")]
pub fn seed_1000009(x1: &[u8; 4]) -> ([u8; 4], [u8; 4]) {
    let v3 = tensor([4], |i2| x1[[i2 / 3]]);
    let v4 = (x1 ^ (([(0.0f32 as f16), f16::NEG_INFINITY, (0f32 as f16), (-2f32 as f16)] / (x1 as f16)).max(-9.0).to_bits() as u8));
    (v3, v4)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, to_v3, to_v4] = operands else { unreachable!() };
    seed_1000009::into((to_v3.plain(), to_v4.plain()), x1.plain());
    Ok(())
}
}

mod seed_1000010 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 streams=10 vectors=8 rows=1 task=1048576 bypass=off reshape=on candidate=12")]
pub fn seed_1000010(x1: &Tensor<f32, 2>, x5: &Tensor<f32, 5>, x7: &mut Tensor<f32, 2>) -> (Tensor<f32, 1>, Tensor<f32, 2>, Tensor<f32, 1>) {
    let v2 = (-x1);
    let v6 = tensor([1], |i3| sum([5], |i4| (v2.get([2 * i3 + i4 - 1]).unwrap_or((-2f32)) * x5[[i4]])));
    *x7.narrow(0, 0, 1).step_by(0, 2).narrow(-1, 1, 0) = tensor([0], |i8| v6[(1 - 1)]);
    let v10 = tensor([2], |i9| v2[[(i9 + 2) / 3 % 2]]);
    let v11 = v6.powi(2);
    (v6, v10, v11)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, x7, to_v6, to_v10, to_v11] = operands else { unreachable!() };
    let (v6, v10, v11) = seed_1000010(&x1.view::<f32>(), &x5.view::<f32>(), &mut x7.view_mut::<f32>())?;
    to_v6.store(v6);
    to_v10.store(v10);
    to_v11.store(v11);
    Ok(())
}
}

mod seed_1000011 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 chain=23 depth=17 pack=on rows=2 bypass=on reshape=off nest=15")]
pub fn seed_1000011<Q, U>(x2: &Tensor<u16, U, Q>, x4: &mut Tensor<u16, U, U>, x5: &Tensor<u16, { U / 2 }, U>, x10: i64) -> (Tensor<u16, U, U>, Tensor<u16, { U / 2 }, U>) {
    let v3 = tensor([U, U], |i, j| (if (j <= i && j + 5 > i) { prod([Q], |k| (x2[[i, k]] * x2[[j, k]])) } else { 0u16 }));
    *x4.narrow(0, (U / 3), (U / 2)) = (x5 * x5);
    let v6 = (einsum("ay,yz->az", x4, x4.wrapping_mul(v3)) + x4);
    let v7 = x5.cumsum(0);
    let v11 = (v7.scan_axis(-2, x4.get([(2i64 + -2), (3i64 * x10)]).unwrap_or(2u16), |a8, t9| ((a8 + v7.get([0i64, (3 * 1i64 + 2i64 + 0).clamp(0, U - 1)]).unwrap_or((u16::MIN as u16))) + (t9 as usize as u16))) - v7);
    let v12 = (v11 * v7);
    let v13 = v3;
    let v17 = tensor([(U / 2), U], |i14, i15| sum([U], |i16| (v12[[i14, i16]] - v13[[i16, i15]]).pow(2)));
    (v6, v17)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x4, x5, x10, to_v6, to_v17] = operands else { unreachable!() };
    let (v6, v17) = seed_1000011(&x2.view::<u16>(), &mut x4.view_mut::<u16>(), &x5.view::<u16>(), *x10.plain())?;
    to_v6.store(v6);
    to_v17.store(v17);
    Ok(())
}
}

mod seed_1000012 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 candidate=11")]
pub fn seed_1000012<const V: usize>(x1: &Tensor<f16, V, V>) -> Tensor<f16, V, V> {
    let v2 = ((x1 as i32 % 7) as f16);
    let v3 = ((v2 - v2.powi(2).min_keepdim(1).max(-64.0).min(64.0)) + v2);
    v3
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, to_v3] = operands else { unreachable!() };
    let v3 = seed_1000012::<0, _>(&x1.view::<f16>())?;
    to_v3.store(v3);
    Ok(())
}
}

mod seed_1000013 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 reshape=on")]
pub fn seed_1000013(x2: &Tensor<i8, 1, 1, 8>, x3: &Tensor<u8, 4, 1, 8>, x7: &Tensor<u64, 1, 4>, x10: &Tensor<u64, 1>) -> (Tensor<i32, 1, 4>, Tensor<u64, 1, 4>, Tensor<u64, 0>) {
    let v4 = tensor([1, 4], |i, j| sum([1], |b| (b as i32 + 2) * sum([8], |k| (x2[[i, b, k]] as i32) * (((x3[[j, b, k]] & 15) as i32) - 8))));
    let v8 = { let mut a5 = x7; let mut a6 = x7; a5 = (a5 as usize as u64); a5 };
    let v11 = tensor(|i9| x10[i9]);
    let v12 = v11.flip(0).narrow(0, 0, 0);
    (v4, v8, v12)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x3, x7, x10, to_v4, to_v8, to_v12] = operands else { unreachable!() };
    let (v4, v8, v12) = seed_1000013(&x2.view::<i8>(), &x3.view::<u8>(), &x7.view::<u64>(), &x10.view::<u64>())?;
    to_v4.store(v4);
    to_v8.store(v8);
    to_v12.store(v12);
    Ok(())
}
}

mod seed_1000014 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const V: usize = 11;
morok::kernel! {
#[morok(aot, fast_math, schedule = "v1 streams=2 chain=23 depth=8 pack=off vectors=1 task=1048576 nest=3")]
pub fn seed_1000014(x1: &Tensor<i8, 1, V, V, V>, x5: &mut Tensor<i8, V, 4, 4>, x6: &Tensor<i8, 4, 4>, x7: &Tensor<i8, 4, 4>) -> (Tensor<i8, V>, i8, Tensor<i8, 4, 4>) {
    let v2 = einsum("abbb->b", x1);
    let v3 = (v2 / 7i8).sum_axis(-1);
    x5[[(4 - 0i64).rem_euclid(V), 0, ((if 2i64 >= 0 && 2i64 < V { v2[2i64] } else { 127i8 }) as i64).rem_euclid(4)]] = x5[[(4 - 0i64).rem_euclid(V), 0, ((if 2i64 >= 0 && 2i64 < V { v2[2i64] } else { 127i8 }) as i64).rem_euclid(4)]];
    let v8 = tensor([4, 4], |i, j| (sum([4], |k| if (x6[[i, k]] > 1i8) { (x6[[i, k]] * x7[[k, j]]) } else { 0i8 }) + 0i8));
    (v2, v3, v8)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, x6, x7, to_v2, to_v3, to_v8] = operands else { unreachable!() };
    seed_1000014::into((&mut to_v2.view_mut::<i8>(), to_v3.plain(), &mut to_v8.view_mut::<i8>()), &x1.view::<i8>(), &mut x5.view_mut::<i8>(), &x6.view::<i8>(), &x7.view::<i8>())?;
    Ok(())
}
}

mod seed_1000015 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot)]
pub fn seed_1000015(x2: &Tensor<f64, 3>) -> (bool, Tensor<bool, 1>) {
    let v3 = ({ let x = (x2 / 2.0).floor(); let y = (x * 0.37).cumsum(0) * 0.11 + x; (y == y.contiguous()).all_keepdim(0) });
    let v4 = v3.all_axis(0);
    let v5 = v3.contiguous();
    (v4, v5)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, to_v4, to_v5] = operands else { unreachable!() };
    let (v4, v5) = seed_1000015(&x2.view::<f64>())?;
    *to_v4.plain() = v4;
    to_v5.store(v5);
    Ok(())
}
}

mod seed_1000016 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 reshape=on")]
pub fn seed_1000016<const U: usize, const V: usize>(x1: &Tensor<bool, V, V, U, 2>) -> Tensor<bool, V, V, { U / 2 }, 2> {
    let v6 = tensor([V, V, (U / 2), 2], |i2, i3, i4, i5| x1[[i2, i3, 2 * i4 + 1, i5]]);
    v6
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, to_v6] = operands else { unreachable!() };
    seed_1000016::into::<24, 12, _>(&mut to_v6.view_mut::<bool>(), &x1.view::<bool>())?;
    Ok(())
}
}

mod seed_1000017 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 reshape=on")]
pub fn seed_1000017<Q, U>(x1: &Tensor<i64, Q, 2, U>, x5: i64) -> Tensor<i64, Q, 2, { U / 2 }> {
    let v6 = tensor([Q, 2, (U / 2)], |i2, i3, i4| ((x1.get([i2, i3, 2 * i4 + 2 - 1]).unwrap_or(4611686018427387904i64) + x1.get([i2, i3, 2 * i4 + 0 - 1]).unwrap_or(4611686018427387904i64)) - x1.get([i2, i3, 2 * i4 + 0 - 1]).unwrap_or(4611686018427387904i64))).saturating_sub([x5; (U / 2)]);
    v6
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, to_v6] = operands else { unreachable!() };
    seed_1000017::into(&mut to_v6.view_mut::<i64>(), &x1.view::<i64>(), *x5.plain())?;
    Ok(())
}
}

mod seed_1000018 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 fuse=off chain=21 tile_vectors=4 depth=19 vectors=4 task=19 bypass=off reshape=off nest=7")]
pub fn seed_1000018(x1: &Tensor<bool, 13, 3, 11>, x2: &Tensor<f32, 13, 3, 11>) -> (bool, Tensor<f32, 13, 1, 11>, Tensor<bool, 13, 1, 11>, Tensor<f32, 13, 1, 11, 3>) {
    let v3 = (x1 ^ ((x1 as f32) >= x2)).all();
    let v7 = tensor([13, 1, 11], |i4, i5, i6| x2[[i4, 3 * i5 + 0, i6]]);
    let v8 = ({ let x = v7; let y = (x * 0.05).softmax(0); (y == y.contiguous()).all_keepdim(1) });
    let v9 = v7.unsqueeze(3).broadcast([13, 1, 11, 3]);
    (v3, v7, v8, v9)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, to_v3, to_v7, to_v8, to_v9] = operands else { unreachable!() };
    let (v3, v7, v8, v9) = seed_1000018(&x1.view::<bool>(), &x2.view::<f32>())?;
    *to_v3.plain() = v3;
    to_v7.store(v7);
    to_v8.store(v8);
    to_v9.store(v9);
    Ok(())
}
}

mod seed_1000020 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 reshape=on")]
pub fn seed_1000020<Q>(x2: &mut Tensor<u32, 3, Q, Q>, x3: &Tensor<u32, 3, 2>, x9: &Tensor<u32, 3>, x10: u32, x16: &Tensor<i16, 3, 2>) -> (Tensor<u32, 3, 2>, Tensor<u32, 3, 2>, Tensor<u32, 3, 2>, Tensor<i16, 3, 2>) {
    *x2.permute([0, 2, 1]).flip(0).narrow(1, (Q - 2), 2) = x3.unsqueeze(2).rotate_right(2u32 as u32);
    let (v11, v12, v13) = scan([3, 2], |i4| ((if ((-1 - i4) % 5) >= 0 && ((-1 - i4) % 5) < Q { x2[i4][((-1 - i4) % 5)][i4.clamp(0, Q - 1)] } else { 2u32 }), x2[[i4, i4.rem_euclid(Q), (((0i64 - i4) / 4 * 4 + i4 % 4) / 2 + (i4 - i4) % 3).rem_euclid(Q)]], x3[[i4, (5 * i4 + i4 + 3).rem_euclid(2)]]), |(a5, a6, a7), i4, i8| (((a5 + (if (i4 + 2) >= 0 && (i4 + 2) < 3 { x3[[(i4 + 2), i8]] } else { 3u32 })) + a6), (a6.max(a6) + x9[i4]), ((a7 - x10) + a6)));
    let v17 = tensor(|i14, i15| select(x16[[i14, i15]] != 0, ((v13[[i14, i15]] as i16) % x16[[i14, i15]]), 0));
    (v11, v12, v13, v17)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x3, x9, x10, x16, to_v11, to_v12, to_v13, to_v17] = operands else { unreachable!() };
    let (v11, v12, v13, v17) = seed_1000020(&mut x2.view_mut::<u32>(), &x3.view::<u32>(), &x9.view::<u32>(), *x10.plain(), &x16.view::<i16>())?;
    to_v11.store(v11);
    to_v12.store(v12);
    to_v13.store(v13);
    to_v17.store(v17);
    Ok(())
}
}

mod seed_1000021 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 candidate=15")]
pub fn seed_1000021(x2: &mut Tensor<f32, 3, 4>, x3: &Tensor<f32, 1, 4>, x4: &Tensor<f32, 1, 4>, x7: f32, x12: &Tensor<f32, 4, 1>, x16: f32) -> (Tensor<f32, 1, 4>, Tensor<f32, 1, 4>, Tensor<f32, 1, 4>) {
    *x2.narrow(0, 2, 1) += (x3 - x4);
    let v8 = x4.scan_axis(-2, x7, |a5, t6| a5.powi(2).clamp(-64.0, 64.0)).powi(2);
    let v13 = tensor([1, 4], |i9, i10| min([(x7 as i64) % 7], |i11| f32::max(x12[[i10, i9]], x3[[i9, i10]])).max(-4.0).min(4.0));
    let v17 = x4.scan_axis(1, x16, |a14, t15| (a14 * 0.25).round());
    (v8, v13, v17)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x3, x4, x7, x12, x16, to_v8, to_v13, to_v17] = operands else { unreachable!() };
    seed_1000021::into((&mut to_v8.view_mut::<f32>(), &mut to_v13.view_mut::<f32>(), &mut to_v17.view_mut::<f32>()), &mut x2.view_mut::<f32>(), &x3.view::<f32>(), &x4.view::<f32>(), *x7.plain(), &x12.view::<f32>(), *x16.plain())?;
    Ok(())
}
}

mod seed_1000022 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 candidate=15")]
pub fn seed_1000022<H>(x1: &Tensor<i64, H, H, 3>, x15: &Tensor<i64, 3, 3>, x19: &mut Tensor<i64, H, 3>) -> (Tensor<i64, H, H, 3>, Tensor<i64, 3, H, H, 3>) {
    let v5 = tensor([H, H, 3], |i2, i3, i4| (((i3 * 1 + -1) / 2).div_euclid(3) - i4.rem_euclid(4)));
    let v6 = x1.max_axis(0);
    let v9 = tensor([H, 3], |i7, i8| ((((v6.get([1 * i7 + 1 - 1, 1 * i8 + 1 - 1]).unwrap_or((i64::MIN as i64)) + v6.get([1 * i7 + 0 - 1, 1 * i8 + 1 - 1]).unwrap_or((i64::MIN as i64))) + v6.get([1 * i7 + 2 - 1, 1 * i8 + 3 - 1]).unwrap_or((i64::MIN as i64))) + v6.get([1 * i7 + 0 - 1, 1 * i8 + 1 - 1]).unwrap_or((i64::MIN as i64))) + v6.get([1 * i7 + 2 - 1, 1 * i8 + 3 - 1]).unwrap_or((i64::MIN as i64))));
    let v18 = tensor([3, H, H, 3], |i10, i11, i12, i13| (fold(4, x15.get([(i12 + 1), i13]).unwrap_or(0i64), |a14, i16| ((a14 - 4i64) + v9[[i12, i13]].signum())) + argmax([2], |i17| ((x1[[i11, i12, i10]] % 7) as bf16)).rotate_right(v6[[i11, (i10 / 3)]] as u32)));
    *x19.t().flip(0) = tensor([3, H], |i20, i21| (i21 | (((3 * i20 + i20 + 0) - (i21 + i21)) << ((((1 - i21) % 4) * 6 + (i21 + -2)) % 3).min((3 * i21 + i20 + -1).max(i20)))));
    (v5, v18)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x15, x19, to_v5, to_v18] = operands else { unreachable!() };
    let (v5, v18) = seed_1000022(&x1.view::<i64>(), &x15.view::<i64>(), &mut x19.view_mut::<i64>())?;
    to_v5.store(v5);
    to_v18.store(v18);
    Ok(())
}
}

mod seed_1000023 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, fast_math, schedule = "v1 reshape=on")]
pub fn seed_1000023<const H: usize, const Q: usize, const U: usize, const V: usize, const R: usize, const W: usize, const Z: usize>(x1: &Tensor<f32, V, 3>, x5: &Tensor<bool, H, U>, x17: &Tensor<f32, H, R, W>, x19: i64) -> (Tensor<f32, Q>, Tensor<bool, H, U>, Tensor<f32, H, { U + 2 }, H>) {
    let v4 = scatter_add([Q], [V, 3], |i2, i3| ([i2.clamp(0, Q - 1)], ((if (i3 + -1) >= 0 && (i3 + -1) < 3 { x1[i2][(i3 + -1)] } else { 1f32 }) / 2.0).floor()));
    let v6 = (!x5);
    let (v10, v11) = tensor([H, U], |i7, i8| { let t9 = (x5[[i7, i8.rem_euclid(U)]] || (x5.get([i7, (i8 + 2)]).unwrap_or(false) || (if i8 >= 0 && i8 < U { v6[[(i7 / 2), i8]] } else { true }))); (t9, (v6.get([(i7 + 2), i8]).unwrap_or(false) != t9)) });
    let v18 = tensor([H, H, U], |i16, i12, i13| sum([R, W], |i14, i15| ((v11[[(i12 + i14 - 0).rem_euclid((H as i64)), (i13 + i15 - 2).rem_euclid((U as i64))]] as f32) * x17[[i16, i14, i15]])));
    let v20 = v18.narrow(0, Z, H).flip(1).pad([(0, 0), (0, 0), (0, 2)], x17[[x19.rem_euclid(H), (U - 1i64).rem_euclid(R), (0i64 + -1).clamp(0, W - 1)]]).reshape([H, (U + 2), H]);
    (v4, v10, v20)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, x17, x19, _, _, to_v4, to_v10, to_v20] = operands else { unreachable!() };
    let (v4, v10, v20) = seed_1000023::<7, 9, 9, 17, 3, 5, 0, _>(&x1.view::<f32>(), &x5.view::<bool>(), &x17.view::<f32>(), *x19.plain())?;
    to_v4.store(v4);
    to_v10.store(v10);
    to_v20.store(v20);
    Ok(())
}
}

mod seed_1000024 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, threads = 1)]
pub fn seed_1000024<H>(x4: &Tensor<i64>, x5: i64, x7: &Tensor<i64>, x11: &Tensor<f64, 17>, x12: &Tensor<f64, 17, H>, x16: &Tensor<i64, H>, x19: &Tensor<i64, 2>) -> (i64, Tensor<f64, H>, Tensor<f64, 17, H>, Tensor<i64, H>) {
    let v9 = { let mut a2 = x4; let mut a3 = x5; for r6 in 1..3 { a2 = (a2 - ({ let t8 = x7; (if x7 == 0 { 1 } else { (t8 / x7) }) })); } a2 };
    let v13 = (({ let t = x11; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }).matmul(({ let t = x12; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) })) + 0.0);
    let v14 = ((x12 as i32 % 7) as f64).cumsum(0);
    let v15 = (v14.cumsum(0) - v14);
    let v20 = tensor([H], |i17| sum([2], |i18| (x16.get([1 * i17 + i18 - 1]).unwrap_or((-2i64)) * x19[[i18]])));
    (v9, v13, v15, v20)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x4, x5, x7, x11, x12, x16, x19, to_v9, to_v13, to_v15, to_v20] = operands else { unreachable!() };
    let (v9, v13, v15, v20) = seed_1000024(&x4.view::<i64>(), *x5.plain(), &x7.view::<i64>(), &x11.view::<f64>(), &x12.view::<f64>(), &x16.view::<i64>(), &x19.view::<i64>())?;
    *to_v9.plain() = v9;
    to_v13.store(v13);
    to_v15.store(v15);
    to_v20.store(v20);
    Ok(())
}
}

mod seed_1000025 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(helper)]
fn call18((p16, p17): (&Tensor<u8, 1>, &Tensor<u64, 1>)) -> Tensor<u8, 1> {
    (p16 * ((3u8 * 0u8) & (p16 & (p17 as u8))))
}
#[morok(schedule = "v1 reshape=on")]
pub fn seed_1000025<U>(x1: &Tensor<u8, 2, 9>, x7: &mut Tensor<u8, 2>, x14: &Tensor<u8, 1>, x20: &Tensor<f32, U, 17>) -> (Tensor<u8, 2, 9>, Tensor<u8, 1>, Tensor<u8, 1>, Tensor<f32, U, 2>) {
    let v4 = (tensor([2, 9], |i2, i3| ((x1.get([1 * i2 + 2 - 1, 1 * i3 + 1 - 1]).unwrap_or(2u8) - x1.get([1 * i2 + 0 - 1, 1 * i3 + 0 - 1]).unwrap_or(2u8)) + x1.get([1 * i2 + 2 - 1, 1 * i3 + 2 - 1]).unwrap_or(2u8))).div_euclid(2u8) * [[2u8, 0u8, 2u8, 0u8, 1u8, 4u8, (u8::MIN as u8), 2u8, 2u8], [1u8, 0u8, 4u8, 3u8, 0u8, 4u8, 4u8, 0u8, (u8::MAX as u8)]]);
    *x7 -= scatter_add([2], [2, 9], |i5, i6| ([i5], (v4[[i5, i6]] * 3u8)));
    let v8 = v4;
    let v9 = (v8 - v8.pow(2).sum_keepdim(1));
    let v10 = x7;
    let v11 = x7.unsqueeze(1);
    let v15 = tensor([1], |i12| sum([2], |i13| (v10[[i13]] * v11[[i13, i12]]))).clamp(x14.min(3), 9);
    let v19 = call18((v15, ((v15 as u64) + ((2 as i64) as u64))));
    let v24 = scatter_add([U, 2], [U, 17, 2], |i21, i22, i23| ([(-2i64).clamp(0, U - 1), (i23 / 3)], x20.get([(v10[i23.clamp(0, 2 - 1)] as i64).clamp(0, U - 1), i64::max(i21, i21)]).unwrap_or((-1f32))));
    (v9, v15, v19, v24)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x7, x14, x20, to_v9, to_v15, to_v19, to_v24] = operands else { unreachable!() };
    seed_1000025::into((&mut to_v9.view_mut::<u8>(), &mut to_v15.view_mut::<u8>(), &mut to_v19.view_mut::<u8>(), &mut to_v24.view_mut::<f32>()), &x1.view::<u8>(), &mut x7.view_mut::<u8>(), &x14.view::<u8>(), &x20.view::<f32>())?;
    Ok(())
}
}

mod seed_1000026 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 tile_rows=1 tile_vectors=3 block_columns=4096 pack=on bypass=on reshape=on nest=15")]
pub fn seed_1000026<const U: usize, const V: usize>(x2: &Tensor<u64, 1, V>, x3: &Tensor<u64, V, U>, x8: &Tensor<f32, U, 1>, x11: &Tensor<f32, U, 1>, x13: &Tensor<f32, 1>) -> (Tensor<u64, 1, U, U>, Tensor<bool, { (((U * U) + 3) - 1) / 3 }>, Tensor<f32, U>) {
    let v4 = tensor([1, U], |i, j| (sum([V], |k| if (x2[[i, k]] > 1u64) && i + 1 < k { (x2[[i, k]] * x3[[k, j]]) } else { 0u64 }) + 0u64));
    let v5 = v4.pad([(0, 0), (0, 0)], x3[[(2i64 + -2).rem_euclid(V), (U - 1)]]).unsqueeze(2).broadcast([1, U, U]);
    let v6 = (x3 > 1u64).any_axis(0);
    let v7 = v6.unsqueeze(0).broadcast([U, U]).reshape([(U * U)]).flip(0).step_by(-1, 3);
    let v12 = { let mut a9 = (x8 + 0.0); let mut a10 = x11; *a9.permute([1, 0]) = (a9.permute([1, 0]).abs() + (v6 as f32)); a9 = ((a9 + a9) + (v4.permute([1, 0]) as f32).sqrt()); a9 };
    let v14 = ((v12 as i32 % 7) as f32);
    let v15 = x13;
    let v18 = (tensor([U], |i16| sum([1], |i17| (if (v15[((i17 + 5) % 1)] >= v15[i17]) { (v14[[i16, i17]] * v15[[i17]]) } else { 0f32 }))) + x13).clamp(-4.0, 4.0).abs().ln_1p();
    (v5, v7, v18)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x3, x8, x11, x13, to_v5, to_v7, to_v18] = operands else { unreachable!() };
    let (v5, v7, v18) = seed_1000026::<37, 67, _>(&x2.view::<u64>(), &x3.view::<u64>(), &x8.view::<f32>(), &x11.view::<f32>(), &x13.view::<f32>())?;
    to_v5.store(v5);
    to_v7.store(v7);
    to_v18.store(v18);
    Ok(())
}
}

mod seed_1000027 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, fast_math)]
pub fn seed_1000027<const Q: usize, const U: usize, const V: usize>(x1: &Tensor<u8, U, V, U>, x5: &Tensor<u64, Q>, x8: u64, x12: i64, x13: i64, x15: &Tensor<u64>, x19: &Tensor<i8, V, U, 8>, x20: &Tensor<i8, V, U, 8>, x24: u64) -> (Tensor<u8, U, V>, Tensor<u64, Q>, Tensor<i32, V, V>, i64) {
    let v4 = tensor([U, V], |i2, i3| (((if (i2 + -2) >= 0 && (i2 + -2) < V { x1[[(i2 / 4), (i2 + -2), i2]] } else { 1u8 }) - (!x1.get([(i2 + -2), i3, (i3 - i2)]).unwrap_or(0u8))) - (((x1.get([i2, (i2 + i2), i2]).unwrap_or((u8::BITS as u8)) as u64) >> (((U as i64) as u64) as u8)) as u8)));
    let v9 = x5.scan_axis(-1, x8, |a6, t7| ((a6 + x5.get([((Q - 0i64).min((2 * 0i64 + 2i64 + 3)) - 3i64)]).unwrap_or(0u64)) + (((if (-1i64) >= 0 && (-1i64) < U { v4[[(-1i64), ((0 - 1i64) % 4).rem_euclid(V)]] } else { 1u8 }) as u64) + 0u64)));
    let v17 = (v9.scan_axis(0, ((if ((if x12 >= 0 && x12 < U { v4[[x12, (2i64 + 2).rem_euclid(V)]] } else { 0u8 }) as i64) >= 0 && ((if x12 >= 0 && x12 < U { v4[[x12, (2i64 + 2).rem_euclid(V)]] } else { 0u8 }) as i64) < U && x13 >= 0 && x13 < V && 3i64 >= 0 && 3i64 < U { x1[[((if x12 >= 0 && x12 < U { v4[[x12, (2i64 + 2).rem_euclid(V)]] } else { 0u8 }) as i64), x13, 3i64]] } else { (u8::BITS as u8) }) as u64), |a10, t11| (a10 - ({ let t14 = a10; t14.rotate_left(x15 as u32) }))) - v9);
    let v18 = tensor([Q], |i16| v17[[i16]]);
    let v21 = tensor([V, V], |i, j| sum([U, 8], |b, k| (x19[[i, b, k]] as i32) * (((x20[[j, b, k]] >> 4) as i32) - 8)));
    let v25 = tensor([V, V], |i22, i23| (if (((i22 * 3 + 4) / 2) == i23) { x24 } else { v9[(Q - 1)] }));
    let v28 = tensor([V, (V - 1)], |i26, i27| (((v25[[i26, 1 * i27 + 0 - 0]] - v25[[i26, 1 * i27 + 0 - 0]]) + v25[[i26, 1 * i27 + 1 - 0]]) - v25[[i26, 1 * i27 + 1 - 0]]));
    let v29 = (v28 as i64).sum();
    (v4, v18, v21, v29)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, x8, x12, x13, x15, x19, x20, x24, to_v4, to_v18, to_v21, to_v29] = operands else { unreachable!() };
    seed_1000027::into::<2, 3, 3, _>((&mut to_v4.view_mut::<u8>(), &mut to_v18.view_mut::<u64>(), &mut to_v21.view_mut::<i32>(), to_v29.plain()), &x1.view::<u8>(), &x5.view::<u64>(), *x8.plain(), *x12.plain(), *x13.plain(), &x15.view::<u64>(), &x19.view::<i8>(), &x20.view::<i8>(), *x24.plain())?;
    Ok(())
}
}

mod seed_1000028 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const H: usize = 256;
pub const U: usize = 2;
pub const V: usize = 100;
morok::__private::for_other! { ::morok_differential::morok {
pub fn seed_1000028(x1: &[i32; H], x5: &[[i32; 1]; V]) -> ([bool; 1], [i32; V]) {
    let v3 = tensor([H], |i2| (((x1.get([1 * i2 + 2 - 1]).unwrap_or(2i32) + x1.get([1 * i2 + 0 - 1]).unwrap_or(2i32)) + x1.get([1 * i2 + 1 - 1]).unwrap_or(2i32)) - x1.get([1 * i2 + 0 - 1]).unwrap_or(2i32)));
    let v4 = ({ let x = ((v3 % 7) as f32); let y = (x * x.flip(0)).mean_keepdim(0) * 0.37 + x; (y == y.contiguous()).all_keepdim(0) });
    let v6 = (x5.cumsum(0) + ((U as i64) as i32));
    let v8 = tensor([V], |i7| (select(((i7 + -3) == i7), x1[((i7 * 3 + -4) / 5).rem_euclid(H)], v6.get([(i7 + 1), i7.clamp(0, 1 - 1)]).unwrap_or(3i32)) + i32::max((((i7 * -2 + 4) / 4) as i32), (i7 as i32))));
    (v4, v8)
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, _, to_v4, to_v8] = operands else { unreachable!() };
    seed_1000028::into((to_v4.plain(), to_v8.plain()), x1.plain(), x5.plain());
    Ok(())
}
}

mod seed_1000029 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(helper)]
fn call10((p8, p9): (&Tensor<bool, 2, 16>, &Tensor<bf16, 2, 16>)) -> Tensor<bool, 2, 16> {
    (p8 ^ (((p9 as f32).clamp(-1.0, 1.0) - ((p9 as f32) * (-3f32))) >= (p8 as f32)))
}
#[morok(schedule = "v1 fuse=off streams=23 keep=off chain=14 tile_rows=1 tile_vectors=3 depth=512 block_rows=23 block_columns=4096 pack=on vectors=2 candidate=4 nest=23")]
pub fn seed_1000029(x1: &Tensor<bool, 2, 16>, x6: &Tensor<i32, 3, 3>) -> (Tensor<i32, 0, 14>, Tensor<bool, 2, 16>) {
    let v7 = (tensor([0, 14], |i2, i3| sum([3, 3], |i4, i5| ((x1[[1 * i2 + i4 - 0, 1 * i3 + i5 - 0]] as i32) * x6[[i4, i5]]))) * (-1i32)).wrapping_neg();
    let v11 = call10((x1, (-1f32 as bf16).powi(2).broadcast([2, 16])));
    (v7, v11)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x6, to_v7, to_v11] = operands else { unreachable!() };
    seed_1000029::into((&mut to_v7.view_mut::<i32>(), &mut to_v11.view_mut::<bool>()), &x1.view::<bool>(), &x6.view::<i32>())?;
    Ok(())
}
}

mod seed_1000030 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 candidate=2")]
pub fn seed_1000030<const V: usize>(x1: &Tensor<f16, V, 67>, x2: &Tensor<f32, 67, 3>, x3: &Tensor<f32, 67, 3>, x4: &Tensor<f32, V, 3>, x10: &Tensor<f32, 3, 5>, x12: &mut Tensor<f32, { V / 2 }, 1>) -> (Tensor<f32, { V / 2 }, 1>, Tensor<f32, { V / 2 }, 1>) {
    let v5 = ((einsum("ay,yz->az", select(tensor([V, 67], |i, j| j <= i + 1), ((x1 as i32 % 7) as f32), f32::NEG_INFINITY).softmax(1), (x2 - x3)) * 0.001953125) / (x4.clamp(-4.0, 4.0).abs() + 1.0));
    let v11 = ((tensor([(V / 2), 1], |i6, i7| sum([3, 5], |i8, i9| (v5.get([2 * i6 + i8 - 1, 2 * i7 + i9 - 1]).unwrap_or((-2f32)) * x10[[i8, i9]]))) * 0.0078125) + 5.0).rsqrt();
    *x12.permute([0, 1]) = x12;
    let v13 = x12;
    (v11, v13)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x3, x4, x10, x12, to_v11, to_v13] = operands else { unreachable!() };
    seed_1000030::into::<130, _>((&mut to_v11.view_mut::<f32>(), &mut to_v13.view_mut::<f32>()), &x1.view::<f16>(), &x2.view::<f32>(), &x3.view::<f32>(), &x4.view::<f32>(), &x10.view::<f32>(), &mut x12.view_mut::<f32>())?;
    Ok(())
}
}

mod seed_1000031 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const U: usize = 8;
morok::kernel! {
#[morok(schedule = "v1 candidate=7")]
pub fn seed_1000031(x1: &[[bf16; U]; U], x3: &[[[bool; 1]; 3]; 1], x4: &mut [[[bool; 1]; 3]; 1], x5: &[[[bf16; 1]; 3]; 1], x6: &[[bool; 3]; 1], x7: &[[f64; 3]; 3], x9: &[[[bf16; 2]; 3]; 1]) -> ([[bf16; 1]; U], [[f64; 3]; 3], [[[i8; 1]; 3]; 3]) {
    let v2 = (x1 * 0.25).round().clamp(-2.0, 2.0).prod_keepdim(1);
    *x4.flip(-2) = select((((x3 as bf16) * (1f32 as bf16)) >= x5), (x6.unsqueeze(2) | ((-3f32 as bf16) == (x3.permute([2, 1, 0]) as bf16))), (x4 != ((x6.unsqueeze(2) as bf16) < (x6.permute([1, 0]) as bf16))));
    let v8 = x7.t();
    let v10 = concat(0, [x5.broadcast([1, 3, 2]), x9, x9]).reshape([3, 3, 1, 2]);
    let v11 = (v10 as i8).sum_axis(3);
    (v2, v8, v11)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, x4, x5, x6, x7, x9, to_v2, to_v8, to_v11] = operands else { unreachable!() };
    seed_1000031::into((to_v2.plain(), to_v8.plain(), to_v11.plain()), x1.plain(), x3.plain(), x4.plain(), x5.plain(), x6.plain(), x7.plain(), x9.plain());
    Ok(())
}
}

mod seed_1000032 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 fuse=off keep=off vectors=1 bypass=off reshape=off nest=1048576")]
pub fn seed_1000032(x1: &Tensor<i64, 11, 11, 11>, x2: &Tensor<i64, 11, 2>) -> Tensor<i64, 11> {
    let v3 = einsum("abc,bd->c", x1, (x2 | (-9223372036854775808i64)));
    v3
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, to_v3] = operands else { unreachable!() };
    let v3 = seed_1000032(&x1.view::<i64>(), &x2.view::<i64>())?;
    to_v3.store(v3);
    Ok(())
}
}

mod seed_1000033 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const U: usize = 2;
morok::kernel! {
#[morok(schedule = "v1 candidate=13")]
pub fn seed_1000033(x1: &Tensor<f64, U, U, 72>, x10: &Tensor<f64, U, 72, 2>) -> (Tensor<f32, U, 72>, Tensor<f64, U, U, 2>) {
    let v7 = tensor([U, U, 72], |i2, i3, i4| sum([U, U], |i5, i6| x1.get([i5, i5, i4]).unwrap_or((-3f64)).clamp(-1.0, 1.0)));
    let v8 = v7.clamp(-2.0, 2.0).prod_axis(0);
    let v9 = (({ let t = ((v8 + 0.0) as f32); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }).cumsum(0) + 0.0);
    let v11 = v7.matmul(x10);
    (v9, v11)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x10, to_v9, to_v11] = operands else { unreachable!() };
    seed_1000033::into((&mut to_v9.view_mut::<f32>(), &mut to_v11.view_mut::<f64>()), &x1.view::<f64>(), &x10.view::<f64>())?;
    Ok(())
}
}

mod seed_1000034 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(fast_math)]
pub fn seed_1000034<U>(x1: &Tensor<u8, 11, U>, x2: &Tensor<u8, 11, U>) -> u8 {
    let v3 = einsum("ab,ab", x1, x2);
    v3
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, to_v3] = operands else { unreachable!() };
    let v3 = seed_1000034(&x1.view::<u8>(), &x2.view::<u8>())?;
    *to_v3.plain() = v3;
    Ok(())
}
}

mod seed_1000035 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::__private::for_other! { ::morok_differential::morok {
#[morok(schedule = "v1 streams=10 keep=off vectors=1 task=12")]
pub fn seed_1000035<Q, V>(x1: &Tensor<f32, V, Q>, x2: &mut Tensor<f32, V, Q>, x10: &Tensor<f32, 5, 2>, x14: f32, x15: &Tensor<f32>) -> Tensor<f32, V, Q> {
    *x2 += tensor(|i3, i4| ({ let t5 = x1[[i3, i4]]; (t5 * 0.25).round() }));
    let v11 = tensor([V, Q], |i6, i7| sum([5, 2], |i8, i9| (x2.get([1 * i6 + i8 - 1, 1 * i7 + i9 - 1]).unwrap_or((-2f32)) * x10[[i8, i9]])));
    let v16 = v11.scan_axis(1, (if 5i64 >= 0 && 5i64 < Q { x2[[(3i64 - 2i64).rem_euclid(V), 5i64]] } else { 1f32 }), |a12, t13| f32::max(a12, (x14 + x15)));
    v16
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x10, x14, x15, to_v16] = operands else { unreachable!() };
    seed_1000035::into(&mut to_v16.view_mut::<f32>(), &x1.view::<f32>(), &mut x2.view_mut::<f32>(), &x10.view::<f32>(), *x14.plain(), &x15.view::<f32>())?;
    Ok(())
}
}

mod seed_1000036 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const V: usize = 8;
morok::__private::for_other! { ::morok_differential::morok {
#[morok(schedule = "v1 chain=1024 tile_rows=8 tile_vectors=1 depth=512 block_rows=8 rows=1 task=24 bypass=on reshape=on")]
pub fn seed_1000036(x1: &[[f32; 1]; V], x7: &[[f32; V]; V]) -> ([[f32; 1]; V], [[f32; V]; V], [[f32; V]; V]) {
    let v2 = ((x1 as i32 % 7) as f32);
    let v3 = ((x1.permute([1, 0]) as i32 % 7) as f32);
    let v8 = (tensor([V, V], |i4, i5| sum([1], |i6| (v2[[i4, i6]] * v3[[i6, i5]]))).maximum(x7) - x7);
    let v9 = (x7.flip(1).cumsum(0).flip(1) * 0.25).round();
    (v2, v8, v9)
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x7, to_v2, to_v8, to_v9] = operands else { unreachable!() };
    let (v2, v8, v9) = seed_1000036(x1.plain(), x7.plain());
    *to_v2.plain() = v2;
    *to_v8.plain() = v8;
    *to_v9.plain() = v9;
    Ok(())
}
}

mod seed_1000037 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const Q: usize = 130;
pub const U: usize = 31;
morok::__private::for_other! { ::morok_differential::morok {
#[morok(schedule = "v1 candidate=9")]
pub fn seed_1000037(x1: &Tensor<i64, Q, 2, U>) -> Tensor<f32, Q, 2, U> {
    let v2 = ((x1 % 7) as f32).powi(2);
    v2
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, to_v2] = operands else { unreachable!() };
    seed_1000037::into(&mut to_v2.view_mut::<f32>(), &x1.view::<i64>())?;
    Ok(())
}
}

mod seed_1000038 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const R: usize = 5;
pub const W: usize = 2;
morok::kernel! {
#[morok(aot, schedule = "v1 candidate=1")]
pub fn seed_1000038(x1: &Tensor<i32, 8, 8, 3, 5>, x9: &Tensor<i32, 1, R, W>, x15: &Tensor<i32, 1, R, W>, x16: &Tensor<i32, 4>, x18: &mut Tensor<f32, 1, R, W>, x22: &Tensor<i32, 1, W>) -> (Tensor<i32, 1, 8, 8, 3, 5>, Tensor<i32, 1, R, W>, Tensor<i32, 1, R, W>) {
    let v10 = tensor([1, 8, 8, 3, 5], |i8, i2, i3, i4, i5| sum([R, W], |i6, i7| (x1[[i2, i3, (i4 - i6 - 1).clamp(0, (3 as i64) - 1), (i5 + i7 - 3).clamp(0, (5 as i64) - 1)]] * x9[[i8, i6, i7]])));
    let v17 = tensor([1, R, W], |i11, i12, i13| sum([4], |i14| (if (i13 + i14 + 1) % 3 == 0 { (x15.get([i11, i12, (i13 + i14 + 1) / 3]).unwrap_or(0i32) * x16[i14]) } else { 0i32 })));
    *x18.step_by(2, 2) = x18.step_by(2, 2);
    let (v25, v26) = tensor([1, R, W], |i19, i20, i21| { let t23 = (if (((-2i32) + x15[[i21.clamp(0, 1 - 1), i20, i21]]) >= 4i32) { (x9[[i19, i20, i21]] ^ ((v17.get([i19, i20, (i21 + 0)]).unwrap_or(4i32) as f64).max(-9.0).to_bits() as i32)) } else { (if (v17[[i19, i20, i21]] > x22[[i19, i21]]) { 4i32 } else { (-1i32) }) }); (({ let t24 = 0i32; (t24 + (x18[[i19, (i20 - 1).max(0), i21]] as i32)) }), t23) });
    (v10, v25, v26)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x9, x15, x16, x18, x22, to_v10, to_v25, to_v26] = operands else { unreachable!() };
    seed_1000038::into((&mut to_v10.view_mut::<i32>(), &mut to_v25.view_mut::<i32>(), &mut to_v26.view_mut::<i32>()), &x1.view::<i32>(), &x9.view::<i32>(), &x15.view::<i32>(), &x16.view::<i32>(), &mut x18.view_mut::<f32>(), &x22.view::<i32>())?;
    Ok(())
}
}

mod seed_1000039 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(helper)]
fn call9(p6: f32, p7: f32) -> f32 {
    (p6 - ({ let t8 = (3f32 * 0.25).tan(); t8.max((t8 + t8)) }))
}
pub fn seed_1000039(x1: &Tensor<f32, 8, 8, 32>, x3: &Tensor<f64, 8, 8, 32>, x5: &Tensor<f32, 1>, x13: &Tensor<f32, 1>, x14: f32) -> (Tensor<f32, 8, 32>, Tensor<f32, 1>, Tensor<f32, 1>) {
    let v2 = x1.sum_axis(-3);
    let v4 = ({ let x = x3; let y = x * 0.37 + x.flip(0) * 0.11; (y.flip(1) == y.flip(1).contiguous()).all_keepdim(1) });
    let v10 = call9(x5, f32::max(x5, x5));
    let v17 = { let mut a11 = x13; let mut a12 = x13; *a12.flip(0).flip(0).flip(-1) = a12.flip(0).flip(0).flip(-1).clamp(-1.0, 1.0); if (x14 < ((if 2i64 >= 0 && 2i64 < 8 && (x5[0] as i64) >= 0 && (x5[0] as i64) < 1 { v4[[2i64, (x5[0] as i64), (3i64 + 1).rem_euclid(32)]] } else { true }) as f32)) { a11 = ((a11 / 2.0).floor() + a12).clamp(-64.0, 64.0); } a11 };
    (v2, v10, v17)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, x5, x13, x14, to_v2, to_v10, to_v17] = operands else { unreachable!() };
    let (v2, v10, v17) = seed_1000039(&x1.view::<f32>(), &x3.view::<f64>(), &x5.view::<f32>(), &x13.view::<f32>(), *x14.plain())?;
    to_v2.store(v2);
    to_v10.store(v10);
    to_v17.store(v17);
    Ok(())
}
}

mod seed_1000040 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 keep=on vectors=8 bypass=off reshape=off")]
pub fn seed_1000040<U>(x1: &Tensor<f32, U>, x7: &Tensor<f32>, r: usize) -> (Tensor<f32, U>, Tensor<f32, U>, Tensor<f32, { (((U + r) - 1) / r) + 3 }, 2>) {
    let v2 = x1.abs();
    let v6 = { let mut a3 = v2; let mut a4 = x1; for r5 in 1..3 { if (((r5 % 7) as f32) != ((r5 % 7) as f32)) { a4 = a4.powi(2).clamp(-64.0, 64.0); } else if false { a4[[(U - 1)]] = (a4[[(U - 1)]].powi(2) + 4f32).clamp(-64.0, 64.0); } else { a3 = a4; } } a3 };
    let v8 = v2.step_by(-1, r).unsqueeze(1).broadcast([(((U + r) - 1) / r), 2]).pad([(2, 1), (0, 0)], x7);
    let v9 = (v2 + v2);
    let v10 = v8;
    let v11 = (v10 * v10.powi(2).sum_keepdim(0));
    let v12 = (v11 - v11.sum_keepdim(0));
    (v6, v9, v12)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x7, r, to_v6, to_v9, to_v12] = operands else { unreachable!() };
    let (v6, v9, v12) = seed_1000040(&x1.view::<f32>(), &x7.view::<f32>(), *r.plain::<i64>() as usize)?;
    to_v6.store(v6);
    to_v9.store(v9);
    to_v12.store(v12);
    Ok(())
}
}

mod seed_1000041 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 reshape=on")]
pub fn seed_1000041<U, V>(x4: &Tensor<f64, U, V>, x7: &Tensor<f64, { ((V + r) - 1) / r }, { U - 2 }>, x10: &Tensor<f32, { U - 2 }, { ((V + r) - 1) / r }>, x12: &Tensor<f32, { U - 2 }>, q: usize, r: usize) -> (Tensor<f64, U, V>, Tensor<bf16, { ((V + r) - 1) / r }, { U - 2 }>, Tensor<f32, { ((V + r) - 1) / r }>) {
    let v8 = { let mut a2 = x4; let mut a3 = x4; for r5 in 0..2 { for r6 in 1..3 { a2 = ((a2 + x4) + ((((q as i64) as i16) % 7) as f64)).clamp(-64.0, 64.0); } } *a2.step_by(1, r).narrow(0, 1, (U - 2)) = (a2.step_by(1, r).narrow(0, 1, (U - 2)) + x7.permute([1, 0])).clamp(-64.0, 64.0); a2 };
    let v9 = ((x7 + 0.0) as bf16).map(bf16::sqrt);
    let v13 = (select(tensor([(((V + r) - 1) / r), (U - 2)], |i, k| k <= i && k + 3 > i), ({ let t = x10.permute([1, 0]); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }), 0.0).matmul(({ let t = x12.sqrt(); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) })) + 0.0);
    (v8, v9, v13)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x4, x7, x10, x12, q, r, to_v8, to_v9, to_v13] = operands else { unreachable!() };
    seed_1000041::into((&mut to_v8.view_mut::<f64>(), &mut to_v9.view_mut::<bf16>(), &mut to_v13.view_mut::<f32>()), &x4.view::<f64>(), &x7.view::<f64>(), &x10.view::<f32>(), &x12.view::<f32>(), *q.plain::<i64>() as usize, *r.plain::<i64>() as usize)?;
    Ok(())
}
}

mod seed_1000042 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 candidate=10")]
pub fn seed_1000042<V>(x1: &Tensor<i64, 1, 4, 31, V>, x17: &mut Tensor<u8, 1, 4, 31, V>, x18: &Tensor<u8, 4, 31, V>) -> (Tensor<u8, 1, 4, 31, V>, Tensor<i64, 1, 4, 31, V>, Tensor<i64, 1, 4, 31, V>, Tensor<u8, 1, 4, 31, V>) {
    let v8 = tensor([1, 4, 31, V], |i2, i3, i4, i5| prod([4, 5], |i6, i7| (x1.get([i2, i3, i4 + i6 - 2, i5 + i7 - 1]).unwrap_or(1i64) as u8)));
    let v9 = x1;
    let v10 = (v9 * v9.pow(2).prod_keepdim(-1));
    let v16 = tensor([1, 4, 31, V], |i11, i12, i13, i14| sum([3], |i15| x1.get([i11, i12, i13, i14 + i15 - 3]).unwrap_or(2i64)));
    *x17.permute([1, 3, 2, 0]) &= ((x18.permute([0, 2, 1]).unsqueeze(3) * x18.permute([0, 2, 1]).unsqueeze(3)) | 1);
    let v19 = x17;
    let v23 = { let call22 = |p20: u8, p21: u8| (p20 * ((p21 << p20) << (((if (((3i64 + 0) >> 1) + (2i64 & 3)) >= 0 && (((3i64 + 0) >> 1) + (2i64 & 3)) < 4 && (3 * 0i64 + 0i64 + 1) >= 0 && (3 * 0i64 + 0i64 + 1) < V { x1[[0, (((3i64 + 0) >> 1) + (2i64 & 3)), (1i64 + -2).clamp(0, 31 - 1), (3 * 0i64 + 0i64 + 1)]] } else { (-3i64) }) as u8) + (v10.get([((0i64 * 4 + 4) / 3).rem_euclid(1), (4 - 1), ((((2i64 + 0) - (((2i64 as i8 as i64 + (1i64 + -2) as u8 as i64) * 6 + (3i64 + 0i64)) % 3)) >> 1) + (2i64 & 3)).rem_euclid(31), ((4 * 2i64 + 0i64 + 3) * (if 4i64 >= 0 && 4i64 < 31 && ((2i64 / (1i64.abs() + 1)) as i8 as i64 + (0i64 + 2i64) as u8 as i64) >= 0 && ((2i64 / (1i64.abs() + 1)) as i8 as i64 + (0i64 + 2i64) as u8 as i64) < V { v9[2i64.clamp(0, 1 - 1)][(3i64 + -3).clamp(0, 4 - 1)][4i64][((2i64 / (1i64.abs() + 1)) as i8 as i64 + (0i64 + 2i64) as u8 as i64)] } else { 3i64 }))]).unwrap_or(3i64) as u8)))); call22(v19, v19.rotate_left(v19 as u32)) };
    (v8, v10, v16, v23)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x17, x18, to_v8, to_v10, to_v16, to_v23] = operands else { unreachable!() };
    seed_1000042::into((&mut to_v8.view_mut::<u8>(), &mut to_v10.view_mut::<i64>(), &mut to_v16.view_mut::<i64>(), &mut to_v23.view_mut::<u8>()), &x1.view::<i64>(), &mut x17.view_mut::<u8>(), &x18.view::<u8>())?;
    Ok(())
}
}

mod seed_1000043 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, fast_math, schedule = "v1 candidate=10")]
pub fn seed_1000043(x1: &Tensor<i32, 9, 9, 8, 2>, x6: &Tensor<i32, 9, 9, 8, 2>, x7: &Tensor<i32, 9, 9, 8, 2>) -> (Tensor<i32, 9, 8, 2>, Tensor<i32, 9>) {
    let v8: Tensor<i32, 9, 9, 8, 2> = tensor([9, 9, 8, 2], |i2, i3, i4, i5| select((x6.get([i2, (i3 + -2), i4, i5]).unwrap_or(3i32) > x1.get([(9 - i4), (i2 / 4), i4, i5]).unwrap_or(100i32)), x6[[(i2 / 4), i3, i4, i5]], x7.get([(i3 + 2), i2, i4, i5]).unwrap_or((-1i32))));
    let v13: Tensor<i32, 9, 8, 2> = tensor(|i9, i10, i11| max([9], |i12| ((4 as i64) as i32)));
    let v14 = (v13 - v13);
    let v19 = scatter_add([9], [9, 9, 8, 2], |i15, i16, i17, i18| ([i15], v8[[i16, i15, (i17 / 2), i18]]));
    let v21 = tensor([9], |i20| v19[[i20 / 4]]);
    (v14, v21)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x6, x7, to_v14, to_v21] = operands else { unreachable!() };
    seed_1000043::into((&mut to_v14.view_mut::<i32>(), &mut to_v21.view_mut::<i32>()), &x1.view::<i32>(), &x6.view::<i32>(), &x7.view::<i32>())?;
    Ok(())
}
}

mod seed_1000044 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const Q: usize = 16;
pub const U: usize = 13;
morok::kernel! {
#[morok(aot, schedule = "v1 fuse=off chain=16 block_columns=36 vectors=7 task=1048576 nest=8")]
pub fn seed_1000044(x1: &Tensor<bf16, Q, 5>, x4: &Tensor<bf16, 2, 5>, x6: &Tensor<bf16, 2, 5>, x8: &mut Tensor<bf16, 2, 2>, x9: f32) -> (Tensor<bf16, Q, 5>, Tensor<bf16, { Q * 19 }, 5>, Tensor<bf16, 2, 2>, Tensor<bf16, 2, 5>) {
    let v2 = x1.relu();
    let v3 = ({ let x = x1; concat(0, [x.flip(-1), x.flip(-1), x.flip(0), x, x.flip(0), x, x, x, x.flip(-1), x, x, x, x, x, x.flip(0), x.flip(0), x, x.flip(0), x.flip(-1)]) });
    let v5 = tensor([2, 2], |i, j| (if i + 1 < j { min([5], |k| ((x4[[i, k]] * x4[[j, k]]) + x4[[i, k]])) } else { (0f32 as bf16) }));
    let v7 = (x4 - x6);
    x8[[1i64.clamp(0, 2 - 1), 0i64.rem_euclid(2)]] = (if (2 - 3i64) >= 0 && (2 - 3i64) < 2 { x4[[(2 - 3i64), (((U - 2i64) / 4 * 4 + ((4 - 1i64) % 4) % 4) ^ (x9.max(-9.0).to_bits() as i64)).rem_euclid(5)]] } else { (1f32 as bf16) });
    (v2, v3, v5, v7)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x6, x8, x9, _, to_v2, to_v3, to_v5, to_v7] = operands else { unreachable!() };
    seed_1000044::into((&mut to_v2.view_mut::<bf16>(), &mut to_v3.view_mut::<bf16>(), &mut to_v5.view_mut::<bf16>(), &mut to_v7.view_mut::<bf16>()), &x1.view::<bf16>(), &x4.view::<bf16>(), &x6.view::<bf16>(), &mut x8.view_mut::<bf16>(), *x9.plain())?;
    Ok(())
}
}

mod seed_1000045 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const U: usize = 7;
morok::__private::for_other! { ::morok_differential::morok {
#[morok(aot, schedule = "v1 reshape=on")]
pub fn seed_1000045(x1: &Tensor<f32, U>, x2: &Tensor<f64>, x7: &mut Tensor<f32, U>, x8: &Tensor<f32, U>) -> (Tensor<f32, U>, Tensor<f32, U>) {
    let v6 = { let call5 = |p3: f32, p4: f64| (p3 + (if (((-1f32 as f16) - ((p4 as i32 % 7) as f16)) == ((x2 as i32 % 7) as f16)) { ((x2 as i32 % 7) as f32).min(&((p4 as i32 % 7) as f32)) } else { ((p4 as i32 % 7) as f32) })); call5(x1, x2) };
    *x7.flip(0) = select(((0f32 as f16) >= ((x2 as i32 % 7) as f16)), x8, x7.flip(0).flip(0));
    let v9 = x7;
    (v6, v9)
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x7, x8, to_v6, to_v9] = operands else { unreachable!() };
    seed_1000045::into((&mut to_v6.view_mut::<f32>(), &mut to_v9.view_mut::<f32>()), &x1.view::<f32>(), &x2.view::<f64>(), &mut x7.view_mut::<f32>(), &x8.view::<f32>())?;
    Ok(())
}
}

mod seed_1000046 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
pub fn seed_1000046<Q, U>(x3: &Tensor<i16, 3>, x9: &mut Tensor<f32, 3>, x10: &Tensor<f32, 2>, x12: &Tensor<f32, 3, U>, x13: &Tensor<f32, U, Q>, x17: &Tensor<f32, 3>, x19: f32, h: usize, v: usize) -> (Tensor<i16, { v + 1 }>, Tensor<f32, 3>, Tensor<f32, 3, Q>, Tensor<f32, 0>) {
    let v5 = tensor(|i2| ({ let t4 = (x3[i2] >> (x3[i2] as u8)); (t4 - t4) }));
    let v8 = scatter_add([(v + 1)], [3, h], |i6, i7| ([(i7 + 1).clamp(0, (v + 1) - 1)], (v5.get([((i6 * 2 + 0) / 3)]).unwrap_or(1i16) * v5[((i6 * (i6 + -2)).div_euclid(3) - i6.rem_euclid(4)).rem_euclid(3)])));
    *x9.narrow(0, 1, 2) = (4f32 - x10);
    let v11 = x9;
    let v14 = tensor([3, Q], |i, j| (sum([U], |k| if k <= i { (({ let t = x12[[i, k]]; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }) * ({ let t = x13[[k, j]]; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) })) } else { 0f32 }) + 0f32));
    let v18 = tensor([0], |i15| sum([3], |i16| (x10[[1 * i15 + i16 - 0]] * x17[[i16]])));
    x9[[(5 * 0i64 + 2i64 + 4).rem_euclid(3)]] += (x19 % 3.0).powi(2);
    (v8, v11, v14, v18)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x3, x9, x10, x12, x13, x17, x19, h, v, to_v8, to_v11, to_v14, to_v18] = operands else { unreachable!() };
    let (v8, v11, v14, v18) = seed_1000046(&x3.view::<i16>(), &mut x9.view_mut::<f32>(), &x10.view::<f32>(), &x12.view::<f32>(), &x13.view::<f32>(), &x17.view::<f32>(), *x19.plain(), *h.plain::<i64>() as usize, *v.plain::<i64>() as usize)?;
    to_v8.store(v8);
    to_v11.store(v11);
    to_v14.store(v14);
    to_v18.store(v18);
    Ok(())
}
}

mod seed_1000047 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, fast_math, schedule = "v1 candidate=4")]
pub fn seed_1000047<const H: usize, const Q: usize, const U: usize, const V: usize>(x1: &Tensor<f32, V, U>, x5: &Tensor<f32, Q, V>) -> (Tensor<f32, H, V>, Tensor<f32, Q, V>) {
    let v4 = scatter_add([H, V], [V, U], |i2, i3| ([i2.rem_euclid(H), i2], (x1[[i2, i3]] + (if (i3 + -2) >= 0 && (i3 + -2) < U { x1[i2][(i3 + -2)] } else { 1f32 }))));
    let v6 = x5;
    let v7 = (v6 - v6.sum_keepdim(1));
    let v8 = (v7 * v7.powi(2).clamp(-1.0, 1.0).prod_keepdim(1));
    let v9 = v8;
    let v10 = (v9 * v9.clamp(-1.0, 1.0).prod_keepdim(1));
    let v11 = (((v10 - v10.sum_keepdim(1)) * 0.25).round() - v10);
    let v12 = v11.flip(1);
    (v4, v12)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, _, to_v4, to_v12] = operands else { unreachable!() };
    let (v4, v12) = seed_1000047::<1, 0, 0, 0, _>(&x1.view::<f32>(), &x5.view::<f32>())?;
    to_v4.store(v4);
    to_v12.store(v12);
    Ok(())
}
}

mod seed_1000048 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 fuse=on keep=on vectors=2 rows=1 task=10 bypass=off candidate=12 nest=5")]
pub fn seed_1000048<Q, U>(x1: &Tensor<f64, U, Q>, x4: &Tensor<f64, U, Q>) -> Tensor<f64, U, Q> {
    let v5 = { let mut a2 = x1; let mut a3 = x1; a3 = a3.powi(2).clamp(-64.0, 64.0); (a2, a3) = (a3, (a2 * (x1 - x4)).clamp(-64.0, 64.0)); a2 };
    let v7 = (v5 + 0.0).relu().tanh();
    v7
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, to_v7] = operands else { unreachable!() };
    seed_1000048::into(&mut to_v7.view_mut::<f64>(), &x1.view::<f64>(), &x4.view::<f64>())?;
    Ok(())
}
}

mod seed_1000049 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 keep=on vectors=8 rows=7 task=9")]
pub fn seed_1000049<U>(x1: &Tensor<f32, U>, x4: &Tensor<f32, 3>, x5: &Tensor<f32, { U - 2 }>) -> Tensor<f32, { U - 2 }> {
    let v6 = ((tensor([(U - 2)], |i2| sum([3], |i3| (x1[[1 * i2 + i3 - 0]] * x4[[i3]]))) * 0.25).round() + x5);
    v6
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x5, to_v6] = operands else { unreachable!() };
    let v6 = seed_1000049(&x1.view::<f32>(), &x4.view::<f32>(), &x5.view::<f32>())?;
    to_v6.store(v6);
    Ok(())
}
}

mod seed_1000050 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot)]
pub fn seed_1000050(x1: &Tensor<u64, 33, 2>, x2: &Tensor<f32, 2>, x5: &Tensor<f32, 3, 33, 3, 4>, x9: &Tensor<i32, 3>, x12: &Tensor<f32, 3, 3, 4>) -> (Tensor<f32, 33>, Tensor<f32, 3, 3, 4>, Tensor<f32, 3, 3, 4>) {
    let v3 = einsum("ay,y->a", ((x1 % 7) as f32).softmax(1), x2);
    let v4 = v3.max((v3 * 0.5).erfc());
    let (v14, v15) = tensor([3, 3, 4], |i6, i7, i8| { let t13 = sum([(x5[[i6, x9[i7], i7, i8]] as i64) % 7, 4], |i10, i11| x12.get([(i7 + -2), i6, i8]).unwrap_or(0f32)).clamp(-1.0, 1.0); (t13, t13) });
    (v4, v14, v15)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x5, x9, x12, to_v4, to_v14, to_v15] = operands else { unreachable!() };
    let (v4, v14, v15) = seed_1000050(&x1.view::<u64>(), &x2.view::<f32>(), &x5.view::<f32>(), &x9.view::<i32>(), &x12.view::<f32>())?;
    to_v4.store(v4);
    to_v14.store(v14);
    to_v15.store(v15);
    Ok(())
}
}

mod seed_1000051 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 candidate=4")]
pub fn seed_1000051<const Q: usize, const V: usize>(x1: &Tensor<f32, Q, Q>, x2: &Tensor<i16, Q, Q>, x4: &Tensor<i16, V, Q>) -> (Tensor<i16, Q, Q>, Tensor<i16, V, V>) {
    let v3 = (x1 as i16).max(x2);
    let v5 = tensor([V, V], |i, j| (if i + 1 < j { sum([Q], |k| ((x4[[i, k]] * x4[[j, k]]) + x4[[i, k]])) } else { 0i16 }));
    (v3, v5)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x4, to_v3, to_v5] = operands else { unreachable!() };
    seed_1000051::into::<33, 4, _>((&mut to_v3.view_mut::<i16>(), &mut to_v5.view_mut::<i16>()), &x1.view::<f32>(), &x2.view::<i16>(), &x4.view::<i16>())?;
    Ok(())
}
}

const CALLS: &[(u64, Call)] = &[
    (1000000, seed_1000000::call),
    (1000001, seed_1000001::call),
    (1000002, seed_1000002::call),
    (1000003, seed_1000003::call),
    (1000004, seed_1000004::call),
    (1000005, seed_1000005::call),
    (1000006, seed_1000006::call),
    (1000007, seed_1000007::call),
    (1000009, seed_1000009::call),
    (1000010, seed_1000010::call),
    (1000011, seed_1000011::call),
    (1000012, seed_1000012::call),
    (1000013, seed_1000013::call),
    (1000014, seed_1000014::call),
    (1000015, seed_1000015::call),
    (1000016, seed_1000016::call),
    (1000017, seed_1000017::call),
    (1000018, seed_1000018::call),
    (1000020, seed_1000020::call),
    (1000021, seed_1000021::call),
    (1000022, seed_1000022::call),
    (1000023, seed_1000023::call),
    (1000024, seed_1000024::call),
    (1000025, seed_1000025::call),
    (1000026, seed_1000026::call),
    (1000027, seed_1000027::call),
    (1000028, seed_1000028::call),
    (1000029, seed_1000029::call),
    (1000030, seed_1000030::call),
    (1000031, seed_1000031::call),
    (1000032, seed_1000032::call),
    (1000033, seed_1000033::call),
    (1000034, seed_1000034::call),
    (1000035, seed_1000035::call),
    (1000036, seed_1000036::call),
    (1000037, seed_1000037::call),
    (1000038, seed_1000038::call),
    (1000039, seed_1000039::call),
    (1000040, seed_1000040::call),
    (1000041, seed_1000041::call),
    (1000042, seed_1000042::call),
    (1000043, seed_1000043::call),
    (1000044, seed_1000044::call),
    (1000045, seed_1000045::call),
    (1000046, seed_1000046::call),
    (1000047, seed_1000047::call),
    (1000048, seed_1000048::call),
    (1000049, seed_1000049::call),
    (1000050, seed_1000050::call),
    (1000051, seed_1000051::call),
];
