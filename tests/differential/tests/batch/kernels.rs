// Written by `MOROK_BLESS=1 cargo test -p morok-differential up_to_date`.

use morok_differential::back_end::rustc::Call;

mod seed_1000000 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::__private::for_other! { ::morok_differential::morok {
#[morok(schedule = "v1 block_columns=16 pack=on vectors=2 rows=1 task=2 bypass=off nest=13")]
pub fn seed_1000000(x6: &Tensor<i64, 2, 2>, x11: &Tensor<i64, 2>, x12: &Tensor<i64, 1>) -> Tensor<i64, 2, 1> {
    let v7 = tensor([2, 1, 2], |i2, i3, i4| i64::max(tensor([13], |i5| ((1 - i3) % 4).rotate_left(2i64 as u32)).get([i4]).unwrap_or(100i64), (if ((3 * i4 + i4 + -4) != i2) { i4 } else { (x6.get([i2, i2]).unwrap_or(2i64) / ((i4 + -2) | 1)) })));
    let v8 = v7;
    let v9 = (v8 - v8.max_keepdim(2));
    let v10 = (v9 - v9.max_keepdim(2));
    let v13 = v10.matmul(x11).div_euclid((x12 | 1));
    v13
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x6, x11, x12, to_v13] = operands else { unreachable!() };
    let v13 = seed_1000000(&x6.view::<i64>(), &x11.view::<i64>(), &x12.view::<i64>())?;
    to_v13.store(v13);
    Ok(())
}
}

mod seed_1000001 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::__private::for_other! { ::morok_differential::morok {
#[morok(aot)]
pub fn seed_1000001(x1: &Tensor<f32, 17>, x6: &Tensor<bool, 17>, x7: &Tensor<f32, 17>) -> (Tensor<f32, 17>, Tensor<f32, 17>) {
    let v2 = ((x1 as i32 % 7) as f32);
    let v3 = (v2 - v2.powi(2).sum_keepdim(0));
    let v4 = ((v3 - v3.sum_keepdim(0)).clamp(-2048.0, 2048.0) * v2).clamp(-2048.0, 2048.0).powi(2);
    let v8 = tensor(|i5| (if (if (i5 + i5).max((i5 + 2)) >= 0 && (i5 + i5).max((i5 + 2)) < 17 { x6[(i5 + i5).max((i5 + 2))] } else { true }) { v4[i5] } else { x7[i5] }).min(&(((v4.get([(i5 + 1)]).unwrap_or(2f32) + 0.0) as i32 % 7) as f32)));
    (v3, v8)
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x6, x7, to_v3, to_v8] = operands else { unreachable!() };
    seed_1000001::into((&mut to_v3.view_mut::<f32>(), &mut to_v8.view_mut::<f32>()), &x1.view::<f32>(), &x6.view::<bool>(), &x7.view::<f32>())?;
    Ok(())
}
}

mod seed_1000002 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 keep=off candidate=15")]
pub fn seed_1000002(x2: &Tensor<f32, 4, 4>, x6: &mut Tensor<i32, 4, 4>, x7: &Tensor<i32>, x8: i16, x9: i64, x11: &Tensor<i16, 4, 3>, x12: &Tensor<i16, 3>, x13: &Tensor<i16, 4, 3>) -> (Tensor<f32, 4, 4>, Tensor<i16, 4, 3>) {
    let v5 = (1f32 / x2).ln();
    if (select((x6.get([(((((2i64 + 1) * 6 + 1i64) % 3).div_euclid(3) - ((1i64 * 1 + 3) / 4).rem_euclid(4)) - 0i64), (3 - 2i64).rem_euclid(4)]).unwrap_or((-1i32)) > 1i32), x8, x8) == (x7 as i16)) { x6[[(11 - 2i64).rem_euclid(4), (4 - 2i64).clamp(0, 4 - 1)]] = (x7.trailing_zeros() as i32); }
    let v10 = x6.reshape([4, 4]).narrow(0, x9.rem_euclid(2), 3).permute([1, 0]).step_by(0, 1);
    let v14 = ((v10 as i16) + (((11 as i64) as i16) - x11).wrapping_add(select((x8 > x12), x13, 3i16)));
    (v5, v14)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x6, x7, x8, x9, x11, x12, x13, to_v5, to_v14] = operands else { unreachable!() };
    seed_1000002::into((&mut to_v5.view_mut::<f32>(), &mut to_v14.view_mut::<i16>()), &x2.view::<f32>(), &mut x6.view_mut::<i32>(), &x7.view::<i32>(), *x8.plain(), *x9.plain(), &x11.view::<i16>(), &x12.view::<i16>(), &x13.view::<i16>())?;
    Ok(())
}
}

mod seed_1000003 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
pub fn seed_1000003(x1: &Tensor<u64, 2>, x5: u64, x10: &Tensor<u64, 5>, x11: u64, x14: &Tensor<u64, 2>) -> (Tensor<i64, 1>, Tensor<u64, 2>, Tensor<u64, 2>) {
    let v2 = ((x1 % 7) as f32).argmin_keepdim(0);
    let v3 = x1.saturating_add(x1);
    let v6: Tensor<u64, 2> = tensor(|i4| x5.pow(2));
    let v7 = v6.wrapping_add(1u64);
    let v12 = ((tensor([1], |i8| sum([5], |i9| (v7.get([2 * i8 + i9 - 1]).unwrap_or(3u64) * x10[[i9]]))) % 127u64) - x11);
    let v15 = tensor(|i13| select((v12.get([(2 - i13)]).unwrap_or(1u64) < x14[i13]), (i13 as u64), 2u64));
    (v2, v3, v15)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, x10, x11, x14, to_v2, to_v3, to_v15] = operands else { unreachable!() };
    seed_1000003::into((&mut to_v2.view_mut::<i64>(), &mut to_v3.view_mut::<u64>(), &mut to_v15.view_mut::<u64>()), &x1.view::<u64>(), *x5.plain(), &x10.view::<u64>(), *x11.plain(), &x14.view::<u64>())?;
    Ok(())
}
}

mod seed_1000004 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(helper)]
fn call6<K, Q>((p4, p5): (&Tensor<f32, 4, Q, K, 3>, &Tensor<f32, 4, Q, K, 3>)) -> Tensor<f32, 4, Q, K, 3> {
    p4.min(&(((-2f32) + p5) + (if ((-2i16) <= (-3i16)) { p5 } else { p5 })))
}
pub fn seed_1000004<K, Q>(x1: &Tensor<f32, 4, Q, K, 3>, x3: &Tensor<f32, 4, Q, 3>, x8: &Tensor<f64, Q, K>, x10: &Tensor<f32, 3, 3>, x23: &Tensor<f32, K, 4, Q>, x25: &Tensor<f32, 4, Q, 3, 1>) -> (Tensor<f32, 4, Q, K, 3>, Tensor<f32, 4, Q, K, 3>) {
    let v2 = select(tensor([K, 3], |i, j| j <= i + 1), x1, f32::NEG_INFINITY).softmax(3);
    let v7 = call6((v2, x3.unsqueeze(2).powi(2).broadcast([4, Q, K, 3])));
    let v9 = (v7 + ((0f32 - v2) + select((x8.unsqueeze(2) < (x1 as f64)), v2, v7)));
    let v11 = v9;
    let v12 = x10;
    let v18 = (tensor([4, Q, K, 3], |i13, i14, i15, i16| sum([3], |i17| (v11[[i13, i14, i15, i17]] * v12[[i17, i16]]))) * 0.0009765625).softmax(-3);
    let v26 = tensor([4, Q, K, 3], |i19, i20, i21, i22| select(((if (i22 == i22) { (x10.get([(i22.min(((i19 * -2 + -4) / 2)) as i8 as i64 + i20 as u8 as i64), (i22 - 1).max(0)]).unwrap_or((-3f32)) / 2.0).floor() } else { x23[[((i21 + 1) % K), i19, i20]] }) > v12[[i22, i22]]), ((((1i64 as f32) + ((if (i22 + -1) >= 0 && (i22 + -1) < 3 { v12[[i22, (i22 + -1)]] } else { 4f32 }) + 0.0)) as i32 % 7) as f32), (-sum(|i24| x25[[i19, i20, i22, i24]]).clamp(-4.0, 4.0).abs()).exp()));
    (v18, v26)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, x8, x10, x23, x25, to_v18, to_v26] = operands else { unreachable!() };
    seed_1000004::into((&mut to_v18.view_mut::<f32>(), &mut to_v26.view_mut::<f32>()), &x1.view::<f32>(), &x3.view::<f32>(), &x8.view::<f64>(), &x10.view::<f32>(), &x23.view::<f32>(), &x25.view::<f32>())?;
    Ok(())
}
}

mod seed_1000005 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(helper)]
fn call6<Q>((p4, p5): (&Tensor<i64, Q>, &Tensor<i64, Q>)) -> Tensor<i64, Q> {
    p4.max((p4 - p4))
}
#[morok(schedule = "v1 candidate=0")]
pub fn seed_1000005<const Q: usize, const W: usize>(x1: &Tensor<f64, Q>, x2: &Tensor<i64, Q>, x8: i64, x12: &Tensor<i64, Q>, x13: &Tensor<i64, Q>, x15: &Tensor<i64>) -> (Tensor<i64, Q>, Tensor<i64, Q>, Tensor<i64, Q>, Tensor<i64, { ((Q + W) + 2) + 8 }>) {
    let v3 = einsum("a,a,a->a", (x1 as i64), x2, (x2 - x2));
    let v7 = call6((x2, select(v3 != 0, ((x1 as i64) % v3), 0)));
    let v9 = (v7 * (x8 + v3));
    let v14 = { let mut a10 = x12; let mut a11 = x13; *a10.step_by(-1, 4) = (a10.step_by(-1, 4) % 127i64); a10 };
    let v16 = v14.pad([(W, 0)], x15).pad([(0, 2)], v9[(2 * 2i64 + 0i64 + 3).clamp(0, Q - 1)]).pad([(1, 7)], v7[0]).flip(0);
    let v17 = v16;
    let v18 = (v17 * v17.pow(2).sum_keepdim(0));
    let v19 = (((v18 - v18.sum_keepdim(0)) * v17) / 8i64);
    (v3, v9, v14, v19)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x8, x12, x13, x15, _, to_v3, to_v9, to_v14, to_v19] = operands else { unreachable!() };
    let (v3, v9, v14, v19) = seed_1000005::<11, 1, _>(&x1.view::<f64>(), &x2.view::<i64>(), *x8.plain(), &x12.view::<i64>(), &x13.view::<i64>(), &x15.view::<i64>())?;
    to_v3.store(v3);
    to_v9.store(v9);
    to_v14.store(v14);
    to_v19.store(v19);
    Ok(())
}
}

mod seed_1000006 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot)]
pub fn seed_1000006<K, Q, U>(x1: &Tensor<f32, Q, K>, x4: &Tensor<f32, K, 3>, x7: &mut Tensor<i32, 2, Q, U>, x8: i64, x10: &Tensor<bool>, x11: i64) -> Tensor<f32, Q, 3> {
    let v3 = tensor([K], |i2| x1[[((i2 * -1 + -4) / 3).rem_euclid(Q), (i2 / 3)]]);
    let v5 = (x1 * v3).matmul((x4 + v3.unsqueeze(1)));
    if all([((if 1i64 >= 0 && 1i64 < 2 { x7[[1i64, select((x7[[(x1.get([(3i64 + -4).clamp(0, Q - 1), ((3 * 1i64 + 1i64 + -4) / (0i64.abs() + 1))]).unwrap_or((-2f32)) as i64).clamp(0, 2 - 1), 0i64.clamp(0, Q - 1), ((2i64 >> 1) + (((4 - 1i64) % 3) & 3)).clamp(0, U - 1)]] as i64) != 0, ((Q - 1i64).max(1i64) / (x7[[(x1.get([(3i64 + -4).clamp(0, Q - 1), ((3 * 1i64 + 1i64 + -4) / (0i64.abs() + 1))]).unwrap_or((-2f32)) as i64).clamp(0, 2 - 1), 0i64.clamp(0, Q - 1), ((2i64 >> 1) + (((4 - 1i64) % 3) & 3)).clamp(0, U - 1)]] as i64)), 0).clamp(0, Q - 1), x8.rem_euclid(U)]] } else { 4i32 }) as i64) % 7], |i9| (if ((x8 as f64) < ((4 as i64) as f64)) { x10 } else { (x4.get([x11, (i9 + i9)]).unwrap_or(3f32) > 1f32) })) { *x7.flip(-2).narrow(1, x8.rem_euclid(2), (Q - 1)) = x7.flip(-2).narrow(1, x8.rem_euclid(2), (Q - 1)).pow(2); }
    let v12 = v5;
    let v13 = (v12 - v12.max_keepdim(1));
    let v14 = (v13.clamp(-2048.0, 2048.0) * v13.clamp(-2048.0, 2048.0).powi(2).max_keepdim(1).clamp(-2048.0, 2048.0));
    v14
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x7, x8, x10, x11, to_v14] = operands else { unreachable!() };
    let v14 = seed_1000006(&x1.view::<f32>(), &x4.view::<f32>(), &mut x7.view_mut::<i32>(), *x8.plain(), &x10.view::<bool>(), *x11.plain())?;
    to_v14.store(v14);
    Ok(())
}
}

mod seed_1000007 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(helper)]
fn call8(p5: f32, p6: f32) -> f32 {
    p5.min(&({ let t7 = (1f32 + p5); (t7 - (t7 - t7)) }))
}
#[morok(helper)]
fn call12(to: &mut Tensor<f32, 2>, from: &Tensor<f32, 2>) {
    *to = from;
}
pub fn seed_1000007<const K: usize>(x1: &Tensor<f32, K>, x3: &Tensor<f32, K>, x4: &Tensor<f32, K>, x10: &mut Tensor<f32, K>, x11: &Tensor<f32, 2>) -> (bool, Tensor<f32, K>, Tensor<f32, K>) {
    let v2 = (x1 > 1f32).all();
    let v9 = call8(x1, (x3 * x4));
    call12(x10.narrow(-1, (K - 2), 2).flip(0).step_by(-1, 1), (x11 % 3.0));
    let v14: Tensor<f32, K> = tensor(|i13| (v9[i13] / 2.0).floor());
    let v15 = v9.abs();
    (v2, v14, v15)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, x4, x10, x11, to_v2, to_v14, to_v15] = operands else { unreachable!() };
    let (v2, v14, v15) = seed_1000007::<9, _>(&x1.view::<f32>(), &x3.view::<f32>(), &x4.view::<f32>(), &mut x10.view_mut::<f32>(), &x11.view::<f32>())?;
    *to_v2.plain() = v2;
    to_v14.store(v14);
    to_v15.store(v15);
    Ok(())
}
}

mod seed_1000009 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot)]
pub fn seed_1000009<const K: usize, const Q: usize, const U: usize, const V: usize>(x1: &Tensor<u8, U, 1, U, V>, x9: i64, x10: u8) -> u8 {
    let v6 = tensor([U, 1, U, V], |i2, i3, i4, i5| ((x1.get([i2, i3, 1 * i4 + 1 - 1, 1 * i5 + 0 - 1]).unwrap_or(2u8) + x1.get([i2, i3, 1 * i4 + 1 - 1, 1 * i5 + 1 - 1]).unwrap_or(2u8)) + x1.get([i2, i3, 1 * i4 + 2 - 1, 1 * i5 + 2 - 1]).unwrap_or(2u8)));
    let v12 = fold(K, (v6.get([((-3 - 3i64) % 2), ((1i64 + 0i64) as i8 as i64 + 2i64 as u8 as i64), (x1.get([x9, (Q - 3i64).max((1i64 + 4).max((1 - 0i64))).max(3i64).rem_euclid(1), 0, (2i64 - 2i64).rem_euclid(V)]).unwrap_or(4u8) as i64).rem_euclid(U), (2i64 / (((2i64 - 0i64) + (1 - 3i64)).abs() + 1)).rem_euclid(V)]).unwrap_or(4u8), x10), |(a7, a8), i11| (a7.min(&a7), ((a8 | x10) + 0u8))).0;
    v12
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x9, x10, _, _, to_v12] = operands else { unreachable!() };
    seed_1000009::into::<7, 2, 3, 17, _>(to_v12.plain(), &x1.view::<u8>(), *x9.plain(), *x10.plain())?;
    Ok(())
}
}

mod seed_1000010 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 streams=10 tile_rows=1 depth=16 block_rows=4096 block_columns=17 vectors=8 rows=1 task=1048576 bypass=off candidate=15 nest=20")]
pub fn seed_1000010<K, Q>(x1: &Tensor<f32, 4, Q, 3, K>, x4: u8, x5: &Tensor<u8>, x7: &Tensor<f32, 4, Q, 3, K>, x14: &Tensor<f32, 3>) -> (Tensor<f32, 4, Q, 3, K>, Tensor<f32, 3>, Tensor<f32, 4, Q, 3, { ((((K - 2) + 3) - 1) / 3) / 2 }>) {
    let v8 = { let mut a2 = x1; let mut a3 = 0f32.broadcast([4, Q, 3, K]); if (x4 != x5) { a2 = ((a2 + a2) + a2.powi(2)).clamp(-64.0, 64.0); } (a2, a3) = (a3, (a2.powi(2) + select(((a2 as i64) == (x1 as i64)), a2, x7)).clamp(-64.0, 64.0)); a2 };
    let v15 = tensor([4, Q, 3, (K - 2)], |i9, i10, i11, i12| sum([3], |i13| (x7[[i9, i10, i11, 1 * i12 + i13 - 0]] * x14[[i13]])));
    let v16 = einsum("a,a->a", x14, x14);
    let v17 = v15.contiguous().narrow(-1, (x5 as i64).rem_euclid(1), (K - 2)).step_by(3, 3);
    let v22 = tensor([4, Q, 3, (((((K - 2) + 3) - 1) / 3) / 2)], |i18, i19, i20, i21| ((v17.get([i18, i19, i20, 2 * i21 + 2 - 1]).unwrap_or((-3f32)) + v17.get([i18, i19, i20, 2 * i21 + 1 - 1]).unwrap_or((-3f32))) - v17.get([i18, i19, i20, 2 * i21 + 1 - 1]).unwrap_or((-3f32))));
    (v8, v16, v22)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x5, x7, x14, to_v8, to_v16, to_v22] = operands else { unreachable!() };
    seed_1000010::into((&mut to_v8.view_mut::<f32>(), &mut to_v16.view_mut::<f32>(), &mut to_v22.view_mut::<f32>()), &x1.view::<f32>(), *x4.plain(), &x5.view::<u8>(), &x7.view::<f32>(), &x14.view::<f32>())?;
    Ok(())
}
}

mod seed_1000011 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 chain=23 depth=17 pack=on rows=2 bypass=on candidate=6")]
pub fn seed_1000011<K, Q>(x1: &Tensor<u16, Q, K, Q>, x7: &Tensor<f64, Q, K>) -> (Tensor<u16, Q, K>, Tensor<u16, Q, K>, Tensor<bool, 1, K>, Tensor<u16, Q, 1>) {
    let v2 = (x1 - x1).sum_axis(2);
    let v5 = scatter_add([Q], [Q, K], |i3, i4| ([i4.rem_euclid(Q)], v2[[(i3 / 2), i4]]));
    let v6 = (v2 * v5.unsqueeze(1));
    let v8 = ({ let x = (x7 + ((v5.unsqueeze(1) % 7) as f64)); let y = (x * 0.37).sum_keepdim(0).broadcast([Q, K]); (y == y.min_keepdim(0)).any_keepdim(0) });
    let v9 = v2.sum_keepdim(-1);
    (v2, v6, v8, v9)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x7, to_v2, to_v6, to_v8, to_v9] = operands else { unreachable!() };
    let (v2, v6, v8, v9) = seed_1000011(&x1.view::<u16>(), &x7.view::<f64>())?;
    to_v2.store(v2);
    to_v6.store(v6);
    to_v8.store(v8);
    to_v9.store(v9);
    Ok(())
}
}

mod seed_1000012 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const V: usize = 0;
morok::kernel! {
#[morok(schedule = "v1 candidate=11")]
pub fn seed_1000012(x1: &[f16; V], x4: &[f16; 3]) -> [f16; V / 2] {
    let v5 = tensor([(V / 2)], |i2| sum([3], |i3| (((x1.get([2 * i2 + i3 - 1]).unwrap_or((-0.0f32 as f16)) as i32 % 7) as f16) * x4[[i3]])));
    v5
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, to_v5] = operands else { unreachable!() };
    let v5 = seed_1000012(x1.plain(), x4.plain());
    *to_v5.plain() = v5;
    Ok(())
}
}

mod seed_1000013 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
pub fn seed_1000013(x6: &Tensor<u64, 1, 1>, x13: &Tensor<u64, 1, 1>, x15: &Tensor<f32, 1, 1>) -> (Tensor<u64, 1, 1, 1>, Tensor<u64, 1, 1, 1>, Tensor<u64, 1, 1>, Tensor<f32, 1, 1>) {
    let (v8, v9) = scan([1, 1, 1], |i2, i3| (x6.get([i3, (i2 + -2)]).unwrap_or(2u64), x6[[((i2 + 2) % 1), i2]]), |(a4, a5), i2, i3, i7| ((a4 + x6[[i7, i2]].clamp(1, 9)), ((a5 * x6[[i7, i2]]) + a5.min(a5))));
    let v12 = tensor([1, 1], |i10, i11| ((x6.get([1 * i10 + 0 - 1, 1 * i11 + 1 - 1]).unwrap_or(9223372036854775808u64) + x6.get([1 * i10 + 0 - 1, 1 * i11 + 2 - 1]).unwrap_or(9223372036854775808u64)) + x6.get([1 * i10 + 0 - 1, 1 * i11 + 1 - 1]).unwrap_or(9223372036854775808u64)));
    let v14 = (v12 * (x13 + x13));
    let v16 = x15.permute([0, 1]);
    (v8, v9, v14, v16)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x6, x13, x15, to_v8, to_v9, to_v14, to_v16] = operands else { unreachable!() };
    let (v8, v9, v14, v16) = seed_1000013(&x6.view::<u64>(), &x13.view::<u64>(), &x15.view::<f32>())?;
    to_v8.store(v8);
    to_v9.store(v9);
    to_v14.store(v14);
    to_v16.store(v16);
    Ok(())
}
}

mod seed_1000014 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::__private::for_other! { ::morok_differential::morok {
#[morok(fast_math, schedule = "v1 streams=2 chain=23 depth=8 pack=off vectors=1 task=1048576")]
pub fn seed_1000014<const K: usize, const V: usize>(x1: &Tensor<i8, 1, V, V, V>, x2: &Tensor<i8, 1, V, V, 4>, x4: &Tensor<i8, 4, 1>, x11: i64, x16: &Tensor<i8>, x17: &Tensor<i8>) -> (Tensor<f32, K>, i8) {
    let v3 = ((x1 + x1).matmul(x2) - x2);
    let v5 = (x4 + (x4 * x4));
    let v10 = scatter_add([K], [1, V, V, 4], |i6, i7, i8, i9| ([(i9 + 2).clamp(0, K - 1)], ((v3[i6][i7][(i8 / 2)][(i9 - 1).max(0)] % 7) as f32)));
    let v19 = sum([x11 % 7], |i12| fold(1, (x4[[i12.rem_euclid(4), (K - i12).rem_euclid(1)]], x16, x17), |(a13, a14, a15), i18| (((a13 + x17) + (a13 + a15)), ((a14 + (i18 as i8)) + (((a15 % 7) as f32) as i8)), ((a15 - x16) + (3i8 ^ v5.get([i18, (i18 + i18)]).unwrap_or(3i8))))).0);
    (v10, v19)
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x4, x11, x16, x17, _, to_v10, to_v19] = operands else { unreachable!() };
    let (v10, v19) = seed_1000014::<2, 11, _>(&x1.view::<i8>(), &x2.view::<i8>(), &x4.view::<i8>(), *x11.plain(), &x16.view::<i8>(), &x17.view::<i8>())?;
    to_v10.store(v10);
    *to_v19.plain() = v19;
    Ok(())
}
}

mod seed_1000015 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const K: usize = 31;
pub const Q: usize = 32;
pub const U: usize = 32;
pub const V: usize = 16;
morok::kernel! {
#[morok(aot)]
pub fn seed_1000015(x1: &Tensor<f64, Q, 1, U, 1>, x3: &Tensor<f64, 4, K, U>, x8: &Tensor<f64, 1, K, U, 4>, x9: &Tensor<i64, 1, 4, U>, x10: &Tensor<f64, 1, 4, K, U>) -> (Tensor<f64, Q, 1, U, 1>, Tensor<f64, 1, 4, K, U>, Tensor<f64, 1, 4, K, U>, Tensor<f64, 1, 4, U>) {
    let v2 = x1.gelu();
    let (v12, v13) = tensor([1, 4, K, U], |i4, i5, i6, i7| { let t11 = (x8.get([(i4 + 1), ((1 - i6) / (((i6 * 1 + 3) / 5).abs() + 1)), i7, i5]).unwrap_or(4f64) + 5.0).powf(x8.get([(i4 / 2), i6, x9.get([(i5 + -3), i5, i7]).unwrap_or(3i64), (((i7 * 4 + 0) / 4) / ((i7 + i6).abs() + 1))]).unwrap_or((-2f64)) * 0.25).minimum(x10.get([(i4 + 1), i5, i6, i7]).unwrap_or(4f64)); (t11, (if ((-3f64) > x3.get([i5, (i6 + 0), i7]).unwrap_or((-3f64))) { ((((i5 as i8 as i64 + ((i7 * -2 + 3) / 4) as u8 as i64) / 4 * 4 + (((i7 + -1) * 6 + i4) % 3) % 4) % 7) as f64) } else { 3f64 })) });
    let v17 = tensor([1, 4, U], |i14, i15, i16| x10.get([(i14 + 1), i15, (V - i15), i16]).unwrap_or(0f64));
    (v2, v12, v13, v17)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, x8, x9, x10, _, to_v2, to_v12, to_v13, to_v17] = operands else { unreachable!() };
    let (v2, v12, v13, v17) = seed_1000015(&x1.view::<f64>(), &x3.view::<f64>(), &x8.view::<f64>(), &x9.view::<i64>(), &x10.view::<f64>())?;
    to_v2.store(v2);
    to_v12.store(v12);
    to_v13.store(v13);
    to_v17.store(v17);
    Ok(())
}
}

mod seed_1000016 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot)]
pub fn seed_1000016<const Q: usize>(x1: &Tensor<i8, Q>, x2: &Tensor<i8, Q>) -> Tensor<i8, 1> {
    let v3 = (x1 * x2).sum_keepdim(-1);
    v3
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, to_v3] = operands else { unreachable!() };
    seed_1000016::into::<19, _>(&mut to_v3.view_mut::<i8>(), &x1.view::<i8>(), &x2.view::<i8>())?;
    Ok(())
}
}

mod seed_1000017 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot)]
pub fn seed_1000017<Q, U>(x1: &Tensor<i64, Q, 2, U>, x2: &Tensor<i64, Q, Q, U>) -> Tensor<i64, Q, 2, Q> {
    let v3 = x1;
    let v4 = (x2.permute([0, 2, 1]) + x2.permute([0, 2, 1]));
    let v9 = tensor([Q, 2, Q], |i5, i6, i7| sum([U], |i8| (v3[[i5, i6, i8]] * v4[[i5, i8, i7]])));
    v9
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, to_v9] = operands else { unreachable!() };
    seed_1000017::into(&mut to_v9.view_mut::<i64>(), &x1.view::<i64>(), &x2.view::<i64>())?;
    Ok(())
}
}

mod seed_1000018 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 fuse=off chain=21 tile_vectors=4 depth=19 vectors=4 task=19 bypass=off candidate=0")]
pub fn seed_1000018(x1: &Tensor<bool, 17, 17>, x4: &Tensor<i16, 17>, x5: &Tensor<u32, 17>, x7: &Tensor<i32, 11, 3>, x14: &mut Tensor<bool, 11, 11>, x15: i32, x16: i64) -> (Tensor<i32, 11, 3>, Tensor<f32, 11, 11>) {
    let v6 = scatter_add([11, 11], |i2, i3| ([x4[i3], x5[i3]], ((x1[[(i3 % 2), i3]] as i32) % (x5[i2] as i32))));
    let v8 = v6;
    let v9 = (x7 * x7);
    let v13 = (tensor([11, 3], |i10, i11| sum([11], |i12| (v8[[i10, i12]] * v9[[i12, i11]]))) - x7);
    x14[[x15, x16]] = ((x16 > 1i64) ^ x14[[x15, x16]]);
    let v17 = ((v6 % 7) as f32);
    let v18 = (v17 * v17.sum_keepdim(1));
    let v19 = ((v18 - v18.sum_keepdim(-1)).minimum(1f32) - v18.permute([1, 0]));
    (v13, v19)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x5, x7, x14, x15, x16, to_v13, to_v19] = operands else { unreachable!() };
    seed_1000018::into((&mut to_v13.view_mut::<i32>(), &mut to_v19.view_mut::<f32>()), &x1.view::<bool>(), &x4.view::<i16>(), &x5.view::<u32>(), &x7.view::<i32>(), &mut x14.view_mut::<bool>(), *x15.plain(), *x16.plain())?;
    Ok(())
}
}

mod seed_1000020 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
pub fn seed_1000020<K, V>(x1: &Tensor<u32, V, K>, x7: &Tensor<u32, V>, x8: &Tensor<u32, V>) -> u32 {
    let v5: Tensor<u32, V, K> = tensor(|i2, i3| max([2], |i4| x1.get([((i2 + 3) % V), (i3 + 2)]).unwrap_or(3u32)));
    let v9 = tensor([V], |i6| (if (0u32 >= 2u32) { ((v5.get([i6, i6]).unwrap_or(3u32) - x7[i6]) * (2u32 * x8[i6])) } else { (i6 as u32) }));
    let v10 = v9.sum_axis(0);
    v10
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x7, x8, to_v10] = operands else { unreachable!() };
    let v10 = seed_1000020(&x1.view::<u32>(), &x7.view::<u32>(), &x8.view::<u32>())?;
    *to_v10.plain() = v10;
    Ok(())
}
}

mod seed_1000021 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 candidate=15")]
pub fn seed_1000021<const J: usize, const W: usize, const Z: usize>(x1: &Tensor<i32, 33, 1>, x3: i32, x8: &Tensor<i32, 99, { (1 + (0 + J)) + (W + Z) }>, x9: i32) -> (f32, Tensor<i32, 99, { (1 + (0 + J)) + (W + Z) }>) {
    let v2 = concat(0, [x1, x1, x1]).flip(0);
    let v4 = v2.flip(-2).pad([(0, 0), (0, J)], x3).pad([(0, 0), (W, Z)], x3).reshape([99, ((1 + (0 + J)) + (W + Z))]);
    let v5 = einsum("ab->", ((v2 % 7) as f32));
    let v10 = { let mut a6 = x8; let mut a7 = v4; *a6.permute([0, 1]) = select(v2 != 0, (a6.permute([0, 1]) % v2), 0); a7 ^= ((x9 + v2) | 1); a6 };
    (v5, v10)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, x8, x9, _, _, _, to_v5, to_v10] = operands else { unreachable!() };
    seed_1000021::into::<1, 1, 2, _>((to_v5.plain(), &mut to_v10.view_mut::<i32>()), &x1.view::<i32>(), *x3.plain(), &x8.view::<i32>(), *x9.plain())?;
    Ok(())
}
}

mod seed_1000022 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 candidate=15")]
pub fn seed_1000022<U>(x1: &Tensor<u32, U, U>, x2: bf16, x5: &mut Tensor<f64, U, U>, x6: &Tensor<f64, U>, x10: &Tensor<f64, 3>) -> (Tensor<u32, U, U>, Tensor<f64, U>) {
    let v3 = x1.min(&(x2 as u32));
    let v4 = (({ let t = (x1 as f64); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }).cumsum(1) + 0.0);
    *x5.flip(1) -= x6.ceil();
    let v11 = (tensor([U, U], |i7, i8| sum([3], |i9| (((v4.get([i7, 1 * i8 + i9 - 1]).unwrap_or(0f64) as i32 % 7) as f64) * x10[[i9]]))) * ((v4 as i32 % 7) as f64));
    let v13 = tensor([U], |i12| (select(((x1[[i12, (((4 * i12 + i12 + -1) >> 1) + ((i12 as i8 as i64 + ((0 - i12) % 4) as u8 as i64) & 3)).rem_euclid(U)]] > 1u32) == ((v11.get([(i12 + -2), (i12 + 2)]).unwrap_or((-2f64)) as i64) != (v11[[i12, i12]] as i64))), v11[[i12, i12]].relu(), ((v4.get([(i12 + -2), i12]).unwrap_or(f64::INFINITY) as i32 % 7) as f64).powi(2)) * (v11[[i12, i12]].abs() * select(((5 * i12 + i12 + -4) > ((-3 - i12) % 4)), 4f64, v11.get([i12, ((i12 + i12) / 2 + ((i12 * 0 + 3) / 5) % 3)]).unwrap_or((-1f64)))).clamp(-2048.0, 2048.0)));
    (v3, v13)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x5, x6, x10, to_v3, to_v13] = operands else { unreachable!() };
    let (v3, v13) = seed_1000022(&x1.view::<u32>(), *x2.plain(), &mut x5.view_mut::<f64>(), &x6.view::<f64>(), &x10.view::<f64>())?;
    to_v3.store(v3);
    to_v13.store(v13);
    Ok(())
}
}

mod seed_1000023 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, fast_math)]
pub fn seed_1000023<const Q: usize, const U: usize, const V: usize>(x2: &mut Tensor<i64, U, V, U, 1>, x7: i64, x27: &Tensor<bool, U, U>) -> (i64, Tensor<i64, U, V, U, 4>, Tensor<i32, U, V, U, 1>, Tensor<i64, U, V, U, 1>) {
    if ((x2.get([((Q - 1i64) / 4 * 4 + (0i64 + 2) % 4), (V - 1), ((((1i64 * -2 + -2) / 3) >> 1) + ((1i64 + -1) & 3)), ((1 - 2i64) % 3).wrapping_neg().clamp(0, 1 - 1)]).unwrap_or(1i64) > 1i64) == ((if (3 * 3i64 + 0i64 + 3) >= 0 && (3 * 3i64 + 0i64 + 3) < 1 { x2[[(1i64 + -4).rem_euclid(U), 0, x7.rem_euclid(U), (3 * 3i64 + 0i64 + 3)]] } else { (-3i64) }) > 1i64)) { *x2 *= (tensor([U, V, U, 1], |i3, i4, i5, i6| (if (i3 <= (((-4 - i5) % 2) / (2i64.abs() + 1))) { (x2[[i3, i4, ((i5 + 1) % U), i6]] - x2[[(U - i6).rem_euclid(U), i4, i5, i6]]) } else { (x2.get([i3, (i4 + 2), i5, (i6 + -1)]).unwrap_or((-2i64)) << i4) })) | 1); }
    let v8 = x2;
    let v9 = v8.abs().sum();
    let v10 = v8;
    let v11 = x7.broadcast([1, 4]);
    let v17 = ((tensor([U, V, U, 4], |i12, i13, i14, i15| sum([1], |i16| (v10[[i12, i13, i14, i16]] * v11[[i16, i15]]))) % 64i64) / 1i64);
    let v18 = (v10 as i32);
    let v19 = (v18 - v18.pow(2).sum_keepdim(-3));
    let v29 = scan([U, V, U, 1], |i20, i21, i22| (v18.get([(i20 - 1).max(0), i21, (i20 + 2), i22.clamp(0, 1 - 1)]).unwrap_or((-1i32)) as i64), |a23, i20, i21, i22, i24| a23.pow(fold(1, ((3 * i24 + i24 + 3), x27.get([0, (i22 + -2)]).unwrap_or(true)), |(a25, a26), i28| ((a25.abs() + a23), (a26 != (i21 != 3i64)))).0 as u32));
    (v9, v17, v19, v29)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x7, x27, _, to_v9, to_v17, to_v19, to_v29] = operands else { unreachable!() };
    let (v9, v17, v19, v29) = seed_1000023::<9, 9, 17, _>(&mut x2.view_mut::<i64>(), *x7.plain(), &x27.view::<bool>())?;
    *to_v9.plain() = v9;
    to_v17.store(v17);
    to_v19.store(v19);
    to_v29.store(v29);
    Ok(())
}
}

mod seed_1000024 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, threads = 1)]
pub fn seed_1000024<K>(x1: &Tensor<i64, K, K>, x5: &Tensor<i64, K>, x8: &mut Tensor<i64, K, K>, x12: i64) -> (Tensor<i64, K, { ((K + 4) - 1) / 4 }>, Tensor<i64, K, K>, Tensor<i64, K, K>, Tensor<i64, K, K>) {
    let v2 = ({ let size = (((K + 4) - 1) / 4); x1.step_by(0, 4).reshape([size, K]) }).permute([1, 0]);
    let v7 = { let mut a3 = x5.broadcast([K, K]); let mut a4 = x1; *a4.permute([0, 1]) = (a4.permute([0, 1]) - x5); for r6 in 1..1 { *a3.flip(1) = ((a3.flip(1) * (i64::MAX as i64)) + r6); } a3 };
    *x8.t() = ((-1i64) - x5).saturating_add(x8.t());
    let v9 = x8;
    let v13 = tensor([K, K], |i10, i11| (if ((i11 + i10) < i11) { (x12 + (6i64.div_euclid(3) - (2 * i10 + i11 + -4).max(((i10 * 1 + 3) / 4)).rem_euclid(4))) } else { (i10 - ((i11 * -1 + -2) / 5)) }));
    (v2, v7, v9, v13)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, x8, x12, to_v2, to_v7, to_v9, to_v13] = operands else { unreachable!() };
    let (v2, v7, v9, v13) = seed_1000024(&x1.view::<i64>(), &x5.view::<i64>(), &mut x8.view_mut::<i64>(), *x12.plain())?;
    to_v2.store(v2);
    to_v7.store(v7);
    to_v9.store(v9);
    to_v13.store(v13);
    Ok(())
}
}

mod seed_1000025 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
pub fn seed_1000025<U>(x1: &Tensor<u64, 2, 2, U, 17>, x4: &mut Tensor<u64, 2, 2, U, 17>, x5: &Tensor<u64, 0, 2, U, 17>, x8: &Tensor<u64, 2, 2, { ((U + 4) - 1) / 4 }, U, 1>, x9: &Tensor<u64, 2, 2, { ((U + 4) - 1) / 4 }, { (17 + U) + 1 }, 1>, x13: &Tensor<u64, 2, 6, { ((U + 4) - 1) / 4 }, { (17 + U) + 1 }, 1>, x14: &Tensor<u64, 2, 6, { ((U + 4) - 1) / 4 }, { (17 + U) + 1 }, 1>, x15: &Tensor<u64, 3, { ((U + 4) - 1) / 4 }, { (17 + U) + 1 }, 1>) -> (Tensor<u64, 2, 2, { ((U + 4) - 1) / 4 }, 1, 17>, Tensor<u64, 2, 2, { ((U + 4) - 1) / 4 }, 1, 17>, Tensor<u64, 2, 6, { ((U + 4) - 1) / 4 }, { (17 + U) + 1 }, 1>, Tensor<u64, 2, 6, { ((U + 4) - 1) / 4 }, { (17 + U) + 1 }, 1>) {
    let v2 = x1.unsqueeze(3).broadcast([2, 2, U, 1, 17]).step_by(2, 4);
    let v3 = v2.argmin();
    *x4.narrow(0, 2, 0) = (((v3 as u64) * 18446744073709551615u64) % (x5 | 1));
    let v6 = v2;
    let v7 = (v6 * v6.min_keepdim(4));
    let v10 = concat(1, [x9, concat(3, [v6.t(), (v3 as u64).broadcast([2, 2, (((U + 4) - 1) / 4), 1, 1]), x8]), (((v3 % 7) as f32) as u64).broadcast([2, 2, (((U + 4) - 1) / 4), ((17 + U) + 1), 1])]);
    let v16 = { let mut a11 = x13; let mut a12 = x14; *a12.narrow(1, 2, 3).narrow(2, 0, (((U + 4) - 1) / 4)) = select(x15 != 0, a12.narrow(1, 2, 3).narrow(2, 0, (((U + 4) - 1) / 4)).div_euclid(x15), 0); a11 };
    (v2, v7, v10, v16)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x5, x8, x9, x13, x14, x15, to_v2, to_v7, to_v10, to_v16] = operands else { unreachable!() };
    seed_1000025::into((&mut to_v2.view_mut::<u64>(), &mut to_v7.view_mut::<u64>(), &mut to_v10.view_mut::<u64>(), &mut to_v16.view_mut::<u64>()), &x1.view::<u64>(), &mut x4.view_mut::<u64>(), &x5.view::<u64>(), &x8.view::<u64>(), &x9.view::<u64>(), &x13.view::<u64>(), &x14.view::<u64>(), &x15.view::<u64>())?;
    Ok(())
}
}

mod seed_1000026 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const K: usize = 8;
pub const Q: usize = 6;
pub const V: usize = 67;
pub const J: usize = 1;
morok::__private::for_other! { ::morok_differential::morok {
#[morok(aot, schedule = "v1 bypass=on candidate=13")]
pub fn seed_1000026(x2: &mut Tensor<u16, Q, K, K>, x5: &Tensor<f32, Q, K>, x6: &Tensor<f32, { ((Q + J) - 1) / J }, K, K>, x7: &Tensor<f32, K>, x9: &Tensor<f32, Q, Q>, x14: f32, x17: &Tensor<f32, { Q - 1 }>, x18: &Tensor<u32, { Q - 1 }>) -> (Tensor<f32, Q, K, K>, Tensor<f32, { Q - 1 }>) {
    *x2.permute([1, 0, 2]).t().t() += (((-3f32) * ((x2.permute([1, 0, 2]).t().t().flip(2) % 7) as f32)) as u16);
    let v8 = { let mut a3 = x5.unsqueeze(2).broadcast([Q, K, K]); let mut a4 = ((x2 % 7) as f32); *a4.step_by(0, J).t() = (a4.step_by(0, J).t() * x6).clamp(-64.0, 64.0); a4 = (a4.powi(2) + x7).clamp(-64.0, 64.0); a3 };
    let v10 = x9.narrow(0, 0, (Q - 1));
    let v11 = (({ let t = v10.floor(); select(t.is_finite(), t.clamp(-8.0, 8.0).trunc(), t) }).sum_axis(1) + 0.0);
    let v16 = (prod([K, V], |i12, i13| ({ let t = (if ((4 - i13) <= (((3 - i13) % 5) / 2 + (i13 + -3) % 3)) { (x14 + 0.0) } else { (sum([K], |i15| ({ let t = x9.get([(4 * i15 + i12 + 4), ((i15 >> 1) + (((i15 >> 1) + (((1 - i12) % 4) & 3)) & 3)).rem_euclid(Q)]).unwrap_or(4f32); select(t.is_finite(), t.clamp(-8.0, 8.0).trunc(), t) })) + 0.0) }); select(t.is_finite(), t.clamp(-1.0, 1.0).trunc(), t) })) + 0.0);
    let v19 = v11.min(f32::from_bits(select((x17 != 4f32), (v16 as u32), x18)));
    (v8, v19)
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x5, x6, x7, x9, x14, x17, x18, _, _, to_v8, to_v19] = operands else { unreachable!() };
    seed_1000026::into((&mut to_v8.view_mut::<f32>(), &mut to_v19.view_mut::<f32>()), &mut x2.view_mut::<u16>(), &x5.view::<f32>(), &x6.view::<f32>(), &x7.view::<f32>(), &x9.view::<f32>(), *x14.plain(), &x17.view::<f32>(), &x18.view::<u32>())?;
    Ok(())
}
}

mod seed_1000027 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, fast_math)]
pub fn seed_1000027<const U: usize, const V: usize>(x1: &Tensor<u8, U, V, U>, x2: &Tensor<u8, U, V, U>, x3: &Tensor<u8, U, U>, x4: &Tensor<u8, U, U, U>, x6: &Tensor<u64, U, U>, x13: &Tensor<u64, V, U, U>) -> (Tensor<u8, U, V, U>, Tensor<u64, U, U>) {
    let v5 = (!x1.clamp(x2.min(3), 9).matmul(x4).clamp(x3.unsqueeze(1).min(3), 9));
    let v7 = ((x3 as u64) + x6.permute([1, 0]));
    let v8 = v7.sum_axis(1);
    let v11 = tensor(|i9, i10| (v7[[i9, i10]].wrapping_mul(3u64) - ((if ((((1 - i9) % 4) * 6 + i10) % 3) >= 0 && ((((1 - i9) % 4) * 6 + i10) % 3) < U { v8[((((1 - i9) % 4) * 6 + i10) % 3)] } else { (u64::BITS as u64) }) | 0u64)));
    let v12 = v7.saturating_sub(((v11 / 127u64) % 1u64));
    let v14 = einsum("ab,cab->ab", v12, x13);
    (v5, v14)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x3, x4, x6, x13, to_v5, to_v14] = operands else { unreachable!() };
    seed_1000027::into::<3, 3, _>((&mut to_v5.view_mut::<u8>(), &mut to_v14.view_mut::<u64>()), &x1.view::<u8>(), &x2.view::<u8>(), &x3.view::<u8>(), &x4.view::<u8>(), &x6.view::<u64>(), &x13.view::<u64>())?;
    Ok(())
}
}

mod seed_1000028 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::__private::for_other! { ::morok_differential::morok {
#[morok(aot)]
pub fn seed_1000028<const U: usize, const V: usize>(x3: i32, x4: &Tensor<i32, U>, x5: &Tensor<i32, U>) -> (i32, Tensor<i32, U>) {
    let v6 = tensor(|i2| (x3.max(x4[i2]) + (if (x4[i2] > (i2 as i32)) { x4.get([((1 - i2) % 2)]).unwrap_or(1i32) } else { x5.get([(i2 + 1)]).unwrap_or(3i32) })).signum());
    let v7 = select(x5 != 0, v6.rem_euclid(x5), 0).max();
    let v8 = x5.unsqueeze(0).broadcast([V, U]).narrow(1, (x3 as i64).rem_euclid(1), U);
    let v9 = einsum("ab->b", v8);
    (v7, v9)
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x3, x4, x5, _, to_v7, to_v9] = operands else { unreachable!() };
    seed_1000028::into::<2, 100, _>((to_v7.plain(), &mut to_v9.view_mut::<i32>()), *x3.plain(), &x4.view::<i32>(), &x5.view::<i32>())?;
    Ok(())
}
}

mod seed_1000029 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 fuse=off streams=23 keep=off vectors=2 nest=12")]
pub fn seed_1000029<U>(x1: &Tensor<bf16, 2, U, 16>, x5: &Tensor<bf16, U, 16, 2>) -> (i64, Tensor<bf16, 2, U, 16>) {
    let v2 = x1.argmin();
    let v6 = { let mut a3 = x1; let mut a4 = x5.permute([2, 0, 1]); a3 = ((a3 / 2.0).floor() + (1f32 as bf16)).clamp(-64.0, 64.0); a3 };
    (v2, v6)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, to_v2, to_v6] = operands else { unreachable!() };
    seed_1000029::into((to_v2.plain(), &mut to_v6.view_mut::<bf16>()), &x1.view::<bf16>(), &x5.view::<bf16>())?;
    Ok(())
}
}

mod seed_1000030 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 candidate=2")]
pub fn seed_1000030<const K: usize>(x1: &Tensor<i8, 12, K, K>, x2: &Tensor<i8, K>, x9: &Tensor<i32, 67>, x15: &Tensor<i32>) -> (Tensor<i8, 12, K>, Tensor<i32, 67>) {
    let v3 = x1;
    let v4 = x2;
    let v8 = (tensor([12, K], |i5, i6| sum([K], |i7| (v3[[i5, i6, i7]] - v4[[i7]]).pow(2))) + 3i8);
    let v16 = tensor([67, 67], |i10, i11| (sum([1, 3], |i12, i13| max([1], |i14| x9[i11])) / (x15 | 1)));
    let v17 = v16.sum_axis(0);
    (v8, v17)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x9, x15, to_v8, to_v17] = operands else { unreachable!() };
    seed_1000030::into::<12, _>((&mut to_v8.view_mut::<i8>(), &mut to_v17.view_mut::<i32>()), &x1.view::<i8>(), &x2.view::<i8>(), &x9.view::<i32>(), &x15.view::<i32>())?;
    Ok(())
}
}

mod seed_1000031 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const U: usize = 8;
morok::kernel! {
#[morok(schedule = "v1 candidate=7")]
pub fn seed_1000031(x1: &[[bf16; 2]; 3], x7: &mut [bf16; U + 2]) -> (f64, [[[bf16; 3]; 2]; U + 2]) {
    let v2 = (({ let t = ((x1 + 0.0) as f64); select(t.is_finite(), t.clamp(-8.0, 8.0).trunc(), t) }).sum() + 0.0);
    let v3 = (x1 * 0.25).round();
    let v4 = v3.abs();
    let v5 = v4.narrow(-2, 0, 0).unsqueeze(0).broadcast([U, 0, 2]).t().pad([(1, 1), (0, 0), (1, 2)], (-1f32 as bf16));
    *x7 -= ((((x7 + 0.0) as f32) as i32 % 7) as bf16);
    (v2, v5)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x7, _, to_v2, to_v5] = operands else { unreachable!() };
    seed_1000031::into((to_v2.plain(), to_v5.plain()), x1.plain(), x7.plain());
    Ok(())
}
}

mod seed_1000032 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 fuse=off keep=off vectors=1 bypass=off candidate=0")]
pub fn seed_1000032(x1: &Tensor<i64, 11, 64>) -> Tensor<i64, 64> {
    let v4 = scatter_add([64], [11, 64], |i2, i3| ([(i3 / 4)], x1[[i2, i3]].rem_euclid((-8i64))));
    v4
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, to_v4] = operands else { unreachable!() };
    let v4 = seed_1000032(&x1.view::<i64>())?;
    to_v4.store(v4);
    Ok(())
}
}

mod seed_1000033 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const U: usize = 2;
morok::kernel! {
#[morok(schedule = "v1 candidate=13")]
pub fn seed_1000033(x2: &Tensor<f32, U>, x4: &mut Tensor<f32, U>, x5: f32) -> (Tensor<f64, 1>, Tensor<f64, 1>) {
    let v3 = ({ let x = x2; let y = (x * 0.37).tanh() * x - x; (y == y.min_keepdim(0)).any_keepdim(0) });
    *x4.step_by(0, 1) = x5;
    let v6 = (v3 as f64);
    let v7 = (v6 - v6.sum_keepdim(0)).powi(2);
    let v9 = tensor([1], |i8| ((v6.get([1 * i8 + 4 - 1]).unwrap_or((-2f64)) + v6.get([1 * i8 + 3 - 1]).unwrap_or((-2f64))) + v6.get([1 * i8 + 0 - 1]).unwrap_or((-2f64))));
    (v7, v9)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x4, x5, to_v7, to_v9] = operands else { unreachable!() };
    seed_1000033::into((&mut to_v7.view_mut::<f64>(), &mut to_v9.view_mut::<f64>()), &x2.view::<f32>(), &mut x4.view_mut::<f32>(), *x5.plain())?;
    Ok(())
}
}

mod seed_1000034 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(fast_math)]
pub fn seed_1000034<U, V>(x1: &Tensor<u8, 11, U>, x2: &Tensor<u8, U, 37>, x3: &Tensor<f32, 37, V>) -> Tensor<f32, 11, V> {
    let v4 = select(tensor([11, 37], |i, j| j <= i + 0), ((einsum("ay,yz->az", (x1 / 10u8), x2) % 7) as f32), f32::NEG_INFINITY).softmax(1).matmul(x3);
    v4
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x3, to_v4] = operands else { unreachable!() };
    let v4 = seed_1000034(&x1.view::<u8>(), &x2.view::<u8>(), &x3.view::<f32>())?;
    to_v4.store(v4);
    Ok(())
}
}

mod seed_1000035 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 streams=10 keep=off vectors=1 task=12")]
pub fn seed_1000035<K, Q, V>(x1: &Tensor<f32, Q, Q>, x3: &Tensor<bf16, V, K, 4>, x4: &Tensor<i32, V>, u: usize) -> (Tensor<f32, { Q / 2 }, Q>, Tensor<bf16, V, K, 4>, Tensor<i32, V>) {
    let v2 = x1.contiguous().narrow(-2, (Q / 3), (Q / 2));
    let v5 = (x3 + 0.0).to_radians().sigmoid();
    let v8 = tensor([V], |i6| prod([u], |i7| (!x4[i7.rem_euclid(V)])));
    (v2, v5, v8)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, x4, u, to_v2, to_v5, to_v8] = operands else { unreachable!() };
    let (v2, v5, v8) = seed_1000035(&x1.view::<f32>(), &x3.view::<bf16>(), &x4.view::<i32>(), *u.plain::<i64>() as usize)?;
    to_v2.store(v2);
    to_v5.store(v5);
    to_v8.store(v8);
    Ok(())
}
}

mod seed_1000036 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 rows=1 task=24 bypass=on candidate=1")]
pub fn seed_1000036<const V: usize>(x1: &Tensor<i32, V, V>, x4: i32, x7: i32, x10: &Tensor<i32, V, 4>) -> (Tensor<i32, V, V>, Tensor<f32, V, 0>) {
    let v9 = x1.scan_axis(0, x4, |a2, t3| a2.saturating_sub(fold(2, (x7, (t3 as f32)), |(a5, a6), i8| (((if x7 == 0 { 1 } else { a5.rem_euclid(x7) }) + x7), (a6.min(f32::from_bits((a6 as u32))) + ((if ((2 - i8) % 5) >= 0 && ((2 - i8) % 5) < V && ((i8 * -1 + 4) / 5) >= 0 && ((i8 * -1 + 4) / 5) < V { x1[[((2 - i8) % 5), ((i8 * -1 + 4) / 5)]] } else { (-1i32) }) as f32)))).0));
    let v13 = tensor([V, 0], |i11, i12| (((x10[[i11, 1 * i12 + 1 - 0]] % 7) as f32) + ((x10[[i11, 1 * i12 + 4 - 0]] % 7) as f32)));
    (v9, v13)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x7, x10, to_v9, to_v13] = operands else { unreachable!() };
    seed_1000036::into::<8, _>((&mut to_v9.view_mut::<i32>(), &mut to_v13.view_mut::<f32>()), &x1.view::<i32>(), *x4.plain(), *x7.plain(), &x10.view::<i32>())?;
    Ok(())
}
}

mod seed_1000037 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const U: usize = 31;
morok::__private::for_other! { ::morok_differential::morok {
#[morok(schedule = "v1 candidate=9")]
pub fn seed_1000037(x1: &Tensor<u16, U>, x4: i64) -> Tensor<u16, U> {
    let v5 = x1.scan_axis(0, x1[x4.clamp(0, U - 1)], |a2, t3| (a2 * (t3 % 1u16)));
    v5
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, to_v5] = operands else { unreachable!() };
    seed_1000037::into(&mut to_v5.view_mut::<u16>(), &x1.view::<u16>(), *x4.plain())?;
    Ok(())
}
}

mod seed_1000038 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const V: usize = 2;
morok::kernel! {
#[morok(aot, schedule = "v1 candidate=1")]
pub fn seed_1000038(x1: &Tensor<i32, V, V>, x3: &Tensor<i32, V>, x4: &Tensor<i64, V>) -> (Tensor<i32, V, V>, Tensor<i32, V>, Tensor<f32, V, V>) {
    let v2 = (x1 * (i32::MAX as i32));
    let v5 = ((x3 as i64) + x4).sum();
    let v7 = tensor([V], |i6| (i6 as i32).pow(5));
    let v8 = ((x1 as f32) + (v5 as f32));
    (v2, v7, v8)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, x4, to_v2, to_v7, to_v8] = operands else { unreachable!() };
    seed_1000038::into((&mut to_v2.view_mut::<i32>(), &mut to_v7.view_mut::<i32>(), &mut to_v8.view_mut::<f32>()), &x1.view::<i32>(), &x3.view::<i32>(), &x4.view::<i64>())?;
    Ok(())
}
}

mod seed_1000039 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
pub fn seed_1000039(x1: &Tensor<f32, 32, 1, 3, 1, 2, 64>, x4: &Tensor<f32, 3, 2, 1>, x5: &Tensor<f32, 32, 3, 1, 2>, x7: &Tensor<i64>, x9: &Tensor<f32, 32, 2>) -> (Tensor<f32, 2, 1, 32>, Tensor<f32, 32, 1, 2>) {
    let v8 = { let mut a2 = x1; let mut a3 = x4.permute([2, 0, 1]).unsqueeze(2).unsqueeze(4).broadcast([32, 1, 3, 1, 2, 64]); a2 = ((a2 % 3.0) + x5.permute([0, 2, 1, 3]).unsqueeze(3).unsqueeze(5)).clamp(-64.0, 64.0); for r6 in 1..1 { *a2.narrow(5, x7.rem_euclid(3), 62) = ((a2.narrow(5, x7.rem_euclid(3), 62) + ((r6 % 7) as f32)) + ((r6 % 7) as f32)).clamp(-64.0, 64.0); } a2 };
    let v10 = einsum("abc,db->bcd", x4, x9);
    let v11 = v8.t();
    let v15 = tensor([32, 1, 2], |i12, i13, i14| (if ((-1 - i12) % 4) >= 0 && ((-1 - i12) % 4) < 3 { v11[[i12, i13, ((-1 - i12) % 4), i13, (i13 - i12).rem_euclid(64), ((i14 + 1) % 2)]] } else { (-2f32) }).powi(2).clamp(-2048.0, 2048.0).powi(2));
    (v10, v15)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x5, x7, x9, to_v10, to_v15] = operands else { unreachable!() };
    let (v10, v15) = seed_1000039(&x1.view::<f32>(), &x4.view::<f32>(), &x5.view::<f32>(), &x7.view::<i64>(), &x9.view::<f32>())?;
    to_v10.store(v10);
    to_v15.store(v15);
    Ok(())
}
}

mod seed_1000040 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(helper)]
fn call5(p3: bf16, p4: i16) -> bf16 {
    (p3 - ((p3 * ((p4 % 7) as bf16)) * 0.25).round())
}
#[morok(aot, schedule = "v1 keep=on vectors=8 bypass=off candidate=4")]
pub fn seed_1000040<U, V>(x1: &Tensor<bf16, V>, x2: &Tensor<i16>, x11: &Tensor<f64, U>, x14: &Tensor<f64, V>, x21: &Tensor<f16, U, V>, q: usize) -> (Tensor<bf16, V>, f64, Tensor<f32, q, 3>, Tensor<f16, U, V>) {
    let v6 = call5(x1, (x2 ^ ((x2 as f32).max(-9.0).to_bits() as i16)));
    let (v15, v16) = tensor(|i7, i8| { let t13 = (fold_while(3, ((if (i7 + 0) >= 0 && (i7 + 0) < U { x11[(i7 + 0)] } else { (-2f64) }), (x11[i7] as f32)), |(a9, a10)| !(a9 > 1f64) || ((v6[i8] as i64) == (a9 as i64)), |(a9, a10), i12| ((a9 - (-2f64)).clamp(-64.0, 64.0), ((a10 + (v6[i8] as f32)) + a10).clamp(-64.0, 64.0))).0 / 2.0).floor(); (3f32, (t13 * x14[i8])) });
    let v17 = v16.sum();
    let v20 = scatter_add([q, 3], |i18, i19| ([i18.rem_euclid(q), (3 - 1)], ((v15[[i18, i19]] as i32 % 7) as f32).relu()));
    let v22 = (({ let t = x21; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t as f16) }).cumsum(1) + 0.0);
    (v6, v17, v20, v22)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x11, x14, x21, q, to_v6, to_v17, to_v20, to_v22] = operands else { unreachable!() };
    seed_1000040::into((&mut to_v6.view_mut::<bf16>(), to_v17.plain(), &mut to_v20.view_mut::<f32>(), &mut to_v22.view_mut::<f16>()), &x1.view::<bf16>(), &x2.view::<i16>(), &x11.view::<f64>(), &x14.view::<f64>(), &x21.view::<f16>(), *q.plain::<i64>() as usize)?;
    Ok(())
}
}

mod seed_1000041 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
pub fn seed_1000041<K, Q, U>(x1: &Tensor<bf16, K, U, K>, x5: &Tensor<i64, K>, x12: &Tensor<bf16, Q, U, 3>) -> (Tensor<bf16, U, K>, bf16) {
    let v2 = concat(0, [(bf16::INFINITY % (-0.0f32 as bf16)).broadcast([K, U, K]), x1.contiguous(), (x1 + x1)]).narrow(2, 2, (K - 2));
    let v7 = tensor([U, K], |i3, i4| (prod([x5[i4] % 7], |i6| ({ let t = ((-2f32 as bf16) / (if (((i6 + 2) * 8 + (((i4 * 8 + i3) / 8).div_euclid(3) - (-1i64).rem_euclid(4))) / 8) >= 0 && (((i6 + 2) * 8 + (((i4 * 8 + i3) / 8).div_euclid(3) - (-1i64).rem_euclid(4))) / 8) < ((K + K) + K) && (i6 - i6) >= 0 && (i6 - i6) < (K - 2) { v2[[(((i6 + 2) * 8 + (((i4 * 8 + i3) / 8).div_euclid(3) - (-1i64).rem_euclid(4))) / 8), i3, (i6 - i6)]] } else { (-2f32 as bf16) })); select(t.is_finite(), t.clamp(-1.0, 1.0).trunc(), t as bf16) })) + 0.0));
    let v13 = (sum([K, Q], |i8, i9| ({ let t = (min([U, 3], |i10, i11| x12.get([i9, (i10 + 0), i11]).unwrap_or((1e10f32 as bf16)).trunc()) + 0.0); select(t.is_finite(), t.clamp(-8.0, 8.0).trunc(), t as bf16) })) + 0.0);
    (v7, v13)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, x12, to_v7, to_v13] = operands else { unreachable!() };
    seed_1000041::into((&mut to_v7.view_mut::<bf16>(), to_v13.plain()), &x1.view::<bf16>(), &x5.view::<i64>(), &x12.view::<bf16>())?;
    Ok(())
}
}

mod seed_1000042 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 candidate=10")]
pub fn seed_1000042<U, V>(x1: &Tensor<u8, 2, 31, 4, U>, x3: &Tensor<f32, U>, x8: &Tensor<u8, 2, 4, U>, x9: i64, x11: &Tensor<u8, U, V>) -> (Tensor<f32, 2, 31, 2>, Tensor<u8, 2, 31, 4, U>, Tensor<u8, U, V>) {
    let v2 = (x1.leading_zeros() as u8);
    let v4 = (({ let t = (x1 as f32); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }).matmul(({ let t = x3.unsqueeze(1).broadcast([U, 2]); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) })) + 0.0);
    let v5 = (v4.max_axis(2) + 0.0);
    let v10 = { let mut a6 = x1; let mut a7 = x8.unsqueeze(1).broadcast([2, 31, 4, U]); if (v2.get([0i64, 3i64, (1i64 + -2).max(((1i64 + -3).div_euclid(3) - (2i64 + -2).rem_euclid(4))).rem_euclid(4), 2i64.rem_euclid(U)]).unwrap_or(0u8) > v2.get([((2i64 * -1 + 4) / 4), (x3[0] as i64).clamp(0, 31 - 1), (4 * 1i64 + 0i64 + 3), 3i64.rem_euclid(U)]).unwrap_or(1u8)) { a7 = ((a7.leading_zeros() as u8) + (a7.flip(0) >> (a7 as u8))); } else if (x8.get([(-1i64).clamp(0, 2 - 1), ((if 1i64 >= 0 && 1i64 < 2 && (2i64 + 3) >= 0 && (2i64 + 3) < 31 && (2i64 + 2i64) >= 0 && (2i64 + 2i64) < 2 { v4[[1i64, (2i64 + 3), x9.clamp(0, 4 - 1), (2i64 + 2i64)]] } else { (-2.75f32) }) as i64).rem_euclid(4), (3i64 + 0i64)]).unwrap_or(3u8) < x8.get([5i64.rem_euclid(2), (3i64 + 0i64), 0]).unwrap_or(0u8)) { *a6.flip(0) = ((a6.flip(0).trailing_zeros() as u8) + v2); } else { a7 = a6; } a6 };
    let v14 = x11.scan_axis(0, (x9 as u8), |a12, t13| ((a12 as usize * 3 >> 61) as u8));
    (v5, v10, v14)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, x8, x9, x11, to_v5, to_v10, to_v14] = operands else { unreachable!() };
    seed_1000042::into((&mut to_v5.view_mut::<f32>(), &mut to_v10.view_mut::<u8>(), &mut to_v14.view_mut::<u8>()), &x1.view::<u8>(), &x3.view::<f32>(), &x8.view::<u8>(), *x9.plain(), &x11.view::<u8>())?;
    Ok(())
}
}

mod seed_1000043 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, fast_math, schedule = "v1 candidate=10")]
pub fn seed_1000043(x1: &Tensor<i32, 64>, x2: &Tensor<i32, 64>, x4: &Tensor<i32, 64>, x7: i32, x9: i64, x12: &Tensor<i32, 64>, x17: &Tensor<i32, 64>, x18: i32, x19: &Tensor<i32, 64>) -> (Tensor<i32, 64>, Tensor<i32, 64>, Tensor<i32, 64>, Tensor<i32, 63>, Tensor<i32, 64>, Tensor<i32, 64>, Tensor<i32, 64>, i32) {
    let v3 = (x1 * x2);
    let v5 = (x1 * x4);
    let v6 = (x1 - v3);
    let v8 = (x1 << [x7; 64]);
    let v10 = x1.narrow(-1, (x1[x9.rem_euclid(64)] as i64).rem_euclid(2), 63);
    let v11 = x1.min_keepdim(0);
    let v13 = (x1 >> x12);
    let v14 = (x1 % (-4i32));
    let v20 = { let mut a15 = v14; let mut a16 = x17; if ((if (1i64 + 3i64) >= 0 && (1i64 + 3i64) < 64 { x17[(1i64 + 3i64)] } else { (-2147483648i32) }) == x18) { a16 = (a16 * (v14 * v14)); } else if (v14.get([(0i64 + 4)]).unwrap_or(1i32) < v11[(1i64 - 1i64).rem_euclid(1)]) { a15 = (select(x19 != 0, (a15 / x19), 0) + select((a15 <= a15.flip(0)), a15, a15)); } else { a15 = a16; } *a15.narrow(0, 1, 63) = ((a15.narrow(0, 1, 63) | v11) + (-2i32)); a15 };
    let v22 = tensor([60], |i21| ((v20[[1 * i21 + 1 - 0]] + v20[[1 * i21 + 0 - 0]]) + v20[[1 * i21 + 2 - 0]]));
    let (v26, v27) = scan([64], || (x18, (if (((0i64 * 1 + 0) / 2).max(3i64) * 0i64) >= 0 && (((0i64 * 1 + 0) / 2).max(3i64) * 0i64) < 60 { v22[(((0i64 * 1 + 0) / 2).max(3i64) * 0i64)] } else { 2i32 })), |(a23, a24), i25| ((a23 << select(v20[i25] != 0, (a23 % v20[i25]), 0)), ((a24 >> a23) + (2i32 / 4i32))));
    let v28 = v27.matmul(v14);
    (v5, v6, v8, v10, v13, v20, v26, v28)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x4, x7, x9, x12, x17, x18, x19, to_v5, to_v6, to_v8, to_v10, to_v13, to_v20, to_v26, to_v28] = operands else { unreachable!() };
    seed_1000043::into((&mut to_v5.view_mut::<i32>(), &mut to_v6.view_mut::<i32>(), &mut to_v8.view_mut::<i32>(), &mut to_v10.view_mut::<i32>(), &mut to_v13.view_mut::<i32>(), &mut to_v20.view_mut::<i32>(), &mut to_v26.view_mut::<i32>(), to_v28.plain()), &x1.view::<i32>(), &x2.view::<i32>(), &x4.view::<i32>(), *x7.plain(), *x9.plain(), &x12.view::<i32>(), &x17.view::<i32>(), *x18.plain(), &x19.view::<i32>())?;
    Ok(())
}
}

mod seed_1000044 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const U: usize = 13;
morok::kernel! {
#[morok(aot, schedule = "v1 fuse=off chain=16 block_columns=36 vectors=7 task=1048576")]
pub fn seed_1000044(x1: &Tensor<bf16, 4, 5, U, 2>, x2: &Tensor<bf16, U, 2, 4>) -> (Tensor<bf16, 4, 2, { 5 + U }, 2, U>, Tensor<bf16, U, 2, 4>, Tensor<i64, 4, { 5 + U }, 2, U>, Tensor<bf16, 4, 2, { 5 + U }, 2, U>) {
    let v3 = concat(1, [x2.permute([2, 0, 1]).unsqueeze(2).broadcast([4, U, U, 2]), x1]).unsqueeze(3).broadcast([4, (5 + U), U, 2, 2]).permute([0, 4, 1, 3, 2]);
    let v4 = (x2 - (x2 - x2));
    let v5 = v3.powi(2);
    let v6 = ((v5 as f64) / 2.0).floor().argmax_axis(-4);
    let v7 = v5;
    let v8 = (v7 - v7.powi(2).sum_keepdim(2));
    let v9 = (v8 - v8.clamp(-128.0, 128.0).powi(2).clamp(-512.0, 512.0).sum_keepdim(2).clamp(-8192.0, 8192.0)).clamp(-128.0, 128.0).powi(2);
    (v3, v4, v6, v9)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, to_v3, to_v4, to_v6, to_v9] = operands else { unreachable!() };
    seed_1000044::into((&mut to_v3.view_mut::<bf16>(), &mut to_v4.view_mut::<bf16>(), &mut to_v6.view_mut::<i64>(), &mut to_v9.view_mut::<bf16>()), &x1.view::<bf16>(), &x2.view::<bf16>())?;
    Ok(())
}
}

mod seed_1000045 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const K: usize = 8;
pub const Q: usize = 5;
pub const V: usize = 5;
morok::__private::for_other! { ::morok_differential::morok {
const C14: [u16; 1] = [4u16];
#[morok(aot)]
pub fn seed_1000045(x2: &mut Tensor<f16, Q>, x4: &Tensor<u16, K, V, Q, Q>, x5: &Tensor<u16, Q, 1>, x6: &Tensor<u16, 1, Q>, x15: &Tensor<u16, K, Q, 1>) -> (Tensor<f16, Q>, Tensor<u16, K, V, Q, 1>) {
    *x2 = (((Q as i64) % 7) as f16);
    let v3 = x2;
    let v7 = (x4 + (x2 as u16));
    let v8 = (x5 + x6.permute([1, 0]));
    let v16 = ((tensor([K, V, Q, 1], |i9, i10, i11, i12| sum([Q], |i13| (if (((x5[[i13, i12]] % 7) as f16) != (4f32 as f16)) { (v7[[i9, i10, i11, i13]] * v8[[i13, i12]]) } else { 0u16 }))) + C14) % x15.unsqueeze(1));
    (v3, v16)
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x4, x5, x6, x15, to_v3, to_v16] = operands else { unreachable!() };
    seed_1000045::into((&mut to_v3.view_mut::<f16>(), &mut to_v16.view_mut::<u16>()), &mut x2.view_mut::<f16>(), &x4.view::<u16>(), &x5.view::<u16>(), &x6.view::<u16>(), &x15.view::<u16>())?;
    Ok(())
}
}

mod seed_1000046 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
pub fn seed_1000046<K>(x1: &Tensor<i16, K, K>, x6: &Tensor<f64, K, K>, x10: &Tensor<bool, 1, K>, x11: &Tensor<i16, 1>, v: usize) -> (Tensor<bool, 1, K>, Tensor<bool, K, 1>, Tensor<i16, K, v>, Tensor<i16, K, 0>) {
    let v5 = scan([K, K], |i2| x1[[i2.rem_euclid(K), i2]], |a3, i2, i4| ((a3 ^ (((i4 + 0) as bf16).max(-9.0).to_bits() as i16)) + (if true { (-3i16) } else { (if i2 >= 0 && i2 < K { x1[[i2, i4]] } else { (-2i16) }) })));
    let v7 = ({ let x = ((v5 % 7) as f64).min(&x6); let y = (x * 0.05).softmax(1); (y == y.max_keepdim(0)).any_keepdim(0) });
    let (v13, v14) = tensor([K, 1], |i8, i9| { let t12 = ((if (((i8 + -2) / 4 * 4 + i8 % 4) < i8) { true } else { x10[i9][i8] }) != (v5[[i8, i8]] <= x11[i8.rem_euclid(1)])); ((x1[[i8, i8]] + (t12 as i16)), ((v5[[i8, i8]] > 1i16) != (((i8 + 4) as i16) > 3i16))) });
    let v19 = tensor([K, v], |i16, i17| (({ let t18 = 16384i16; t18.div_euclid(10i16) }) << x11.broadcast([v, 1]).sum()));
    let v22 = tensor([K, 1], |i20, i21| ((((v13.get([1 * i20 + 2 - 1, 1 * i21 + 2 - 1]).unwrap_or((i16::BITS as i16)) - v13.get([1 * i20 + 1 - 1, 1 * i21 + 1 - 1]).unwrap_or((i16::BITS as i16))) - v13.get([1 * i20 + 0 - 1, 1 * i21 + 0 - 1]).unwrap_or((i16::BITS as i16))) + v13.get([1 * i20 + 2 - 1, 1 * i21 + 2 - 1]).unwrap_or((i16::BITS as i16))) + v13.get([1 * i20 + 1 - 1, 1 * i21 + 0 - 1]).unwrap_or((i16::BITS as i16))));
    let v25 = (tensor([K, 0], |i23, i24| ((v22.get([i23, 2 * i24 + 2 - 1]).unwrap_or(2i16) + v22.get([i23, 2 * i24 + 0 - 1]).unwrap_or(2i16)) + v22.get([i23, 2 * i24 + 0 - 1]).unwrap_or(2i16))) ^ 0i16);
    (v7, v14, v19, v25)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x6, x10, x11, v, to_v7, to_v14, to_v19, to_v25] = operands else { unreachable!() };
    let (v7, v14, v19, v25) = seed_1000046(&x1.view::<i16>(), &x6.view::<f64>(), &x10.view::<bool>(), &x11.view::<i16>(), *v.plain::<i64>() as usize)?;
    to_v7.store(v7);
    to_v14.store(v14);
    to_v19.store(v19);
    to_v25.store(v25);
    Ok(())
}
}

mod seed_1000047 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, fast_math, schedule = "v1 candidate=4")]
pub fn seed_1000047<const K: usize, const Q: usize, const U: usize>(x1: &Tensor<bool, Q, U>, x2: i64, x6: &Tensor<i32, U>, x10: &mut Tensor<i32, { Q / 2 }, 1>) {
    let v7 = scatter_add([Q], [Q, U, x2 % 7], |i3, i4, i5| ([i3], ((x1[i3][i4] as i32) - x6.get([i5]).unwrap_or(4i32))));
    let v8 = v7.reshape([1, Q]).permute([1, 0]).step_by(1, 1).narrow(-2, (Q / 3), (Q / 2));
    let v9 = (v8 + 0i32);
    *x10 = (((K as i64) as i32) + v9);
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x6, x10, _] = operands else { unreachable!() };
    seed_1000047::<1, 0, 0, _>(&x1.view::<bool>(), *x2.plain(), &x6.view::<i32>(), &mut x10.view_mut::<i32>())?;
    Ok(())
}
}

mod seed_1000048 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 fuse=on keep=on vectors=2 rows=1 task=10 bypass=off nest=4")]
pub fn seed_1000048<Q>(x1: &Tensor<f64, Q>, x3: &Tensor<f32, Q>) -> (Tensor<f64, 1, Q>, Tensor<f32, 1, Q>) {
    let v2 = x1.reshape([1, Q]);
    let v4 = (-x3).broadcast([1, Q]).ln();
    (v2, v4)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, to_v2, to_v4] = operands else { unreachable!() };
    let (v2, v4) = seed_1000048(&x1.view::<f64>(), &x3.view::<f32>())?;
    to_v2.store(v2);
    to_v4.store(v4);
    Ok(())
}
}

mod seed_1000049 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::__private::for_other! { ::morok_differential::morok {
#[morok(aot, schedule = "v1 keep=on vectors=8 rows=7 task=9")]
pub fn seed_1000049(x2: &mut Tensor<f32>) -> f32 {
    if (x2.abs() >= x2) { *x2 = x2; }
    let v3 = x2;
    v3
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, to_v3] = operands else { unreachable!() };
    let v3 = seed_1000049(&mut x2.view_mut::<f32>())?;
    *to_v3.plain() = v3;
    Ok(())
}
}

mod seed_1000050 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot)]
pub fn seed_1000050(x1: &Tensor<f32, 13, 3, 13>, x2: &Tensor<f32, 13>, x4: &Tensor<i64, 2>, x6: u64, j: usize) -> (Tensor<f32, 13, 3>, Tensor<f32, 9>, Tensor<f32, 1, { 9 + (j + 1) }>) {
    let v3 = einsum("aby,y->ab", x1.softmax(2), x2);
    let v5 = x2.narrow(-1, x4[1], 9);
    let v7 = v5.contiguous().pad([(j, 1)], x2[x6]).reshape([1, (9 + (j + 1))]);
    (v3, v5, v7)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x4, x6, j, to_v3, to_v5, to_v7] = operands else { unreachable!() };
    let (v3, v5, v7) = seed_1000050(&x1.view::<f32>(), &x2.view::<f32>(), &x4.view::<i64>(), *x6.plain(), *j.plain::<i64>() as usize)?;
    to_v3.store(v3);
    to_v5.store(v5);
    to_v7.store(v7);
    Ok(())
}
}

mod seed_1000051 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 candidate=4")]
pub fn seed_1000051<const K: usize>(x2: &mut Tensor<i16, K>) {
    *x2 = x2;
    let v3 = x2;
    *x2 = (!select(((K as i64) > 1i64), v3, v3));
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2] = operands else { unreachable!() };
    seed_1000051::<9, _>(&mut x2.view_mut::<i16>())?;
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
