// Written by `MOROK_BLESS=1 cargo test -p morok-differential up_to_date`.

use morok_differential::back_end::rustc::Call;

mod seed_1000000 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
pub fn seed_1000000(x1: &Tensor<i64, 2, 1, 2>, x2: &Tensor<f64, 2, 1, 2>, x5: &mut Tensor<i64, 2, 1, 2>) -> (Tensor<f64, 2, 1, 2>, Tensor<bf16, 2, 1, 2>) {
    let v4 = x2.clamp(-1.0, 1.0).silu();
    *x5 = tensor([2, 1, 2], |i6, i7, i8| (-2i64));
    let v12 = (tensor([2, 1, 2], |i9, i10, i11| (((x5.get([i9, i10, 1 * i11 + 0 - 1]).unwrap_or(3i64) % 7) as bf16) - ((x5.get([i9, i10, 1 * i11 + 4 - 1]).unwrap_or(3i64) % 7) as bf16))) + ((x1 % 7) as bf16));
    (v4, v12)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x5, to_v4, to_v12] = operands else { unreachable!() };
    seed_1000000::into((&mut to_v4.view_mut::<f64>(), &mut to_v12.view_mut::<bf16>()), &x1.view::<i64>(), &x2.view::<f64>(), &mut x5.view_mut::<i64>())?;
    Ok(())
}
}

mod seed_1000001 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 fuse=on streams=16 keep=on vectors=1 rows=1 task=1 bypass=on")]
pub fn seed_1000001(x1: &Tensor<f32, 17>, x4: &Tensor<f32, 17>, x7: f32, x9: &Tensor<f32, 17>) -> Tensor<f32, 17> {
    let v5 = { let mut a2 = x1; let mut a3 = x1; a2 = (a2.div_euclid(x4) + x1.mul_add(1e10f32, a2)); a2 };
    let v10 = tensor([17], |i6| f32::max((({ let t8 = x7; (t8 + t8) }) / v5[i6].copysign(x9[i6].max(-1.0))), v5[i6].copysign((v5[i6] + x7).max(-1.0))));
    v10
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x7, x9, to_v10] = operands else { unreachable!() };
    seed_1000001::into(&mut to_v10.view_mut::<f32>(), &x1.view::<f32>(), &x4.view::<f32>(), *x7.plain(), &x9.view::<f32>())?;
    Ok(())
}
}

mod seed_1000002 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(helper)]
fn call12(to: &mut Tensor<i16, 1>, from: &Tensor<i16, 1>) {
    *to = from;
}
pub fn seed_1000002(x1: &Tensor<i16, 3, 256>, x2: i16, x3: &Tensor<i16, 256>, x10: &mut Tensor<i16, 3>) -> (Tensor<i16, 3, 256>, i16) {
    let v4 = (x1 + x2);
    let v5 = x3;
    let v8 = (tensor([3], |i6| sum([256], |i7| (v4[[i6, i7]] * v5[[i7]]))) + x2);
    let v9 = select(x2 != 0, (v8 / x2), 0);
    call12(x10.flip(0).narrow(0, 1, 1).flip(0), ({ let t11 = x10.flip(0).narrow(0, 1, 1).flip(0); (t11 + x2) }));
    let v13 = v9.sum_axis(0);
    (v4, v13)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x3, x10, to_v4, to_v13] = operands else { unreachable!() };
    let (v4, v13) = seed_1000002(&x1.view::<i16>(), *x2.plain(), &x3.view::<i16>(), &mut x10.view_mut::<i16>())?;
    to_v4.store(v4);
    *to_v13.plain() = v13;
    Ok(())
}
}

mod seed_1000003 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(helper)]
fn call17(p15: &Tensor<u64, 3, 64, 3>, p16: &Tensor<u64, 3, 64, 3>) -> Tensor<u64, 3, 64, 3> {
    (p15 + select((select((p16 > 1u64), p16, p15) == p16), (p16 / (2u64 | 1)), (p15 ^ p15)))
}
pub fn seed_1000003(x1: &Tensor<u64, 2>, x4: &Tensor<u64, 5>, x6: &Tensor<f32, 2, 2>, x11: &Tensor<u64, 5>, x13: &Tensor<u64, 3, 64, 3>, x14: &Tensor<u64, 64, 3>, x19: &mut Tensor<u64, 5>, x27: u64) -> (Tensor<f32, 2>, Tensor<u64, 5>, Tensor<u64, 3, 64, 3>) {
    let v5 = tensor([2], |i2| sum([5], |i3| (x1.get([1 * i2 + i3 - 1]).unwrap_or(2u64) * x4[[i3]])));
    let v7 = (({ let t = (v5 as f32); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }).matmul(({ let t = x6; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) })) + 0.0);
    let v8 = x4.cumsum(-1);
    let v9 = v8;
    let v10 = (v9 - v9.sum_keepdim(0));
    let v12 = (v10 - v10.sum_keepdim(-1)).clamp(x11.min(3), 9).rem_euclid(2u64);
    let v18 = call17(x13, select((x13 == x13), x14, x14));
    *x19.step_by(0, 1).narrow(0, 0, 3).flip(0) = tensor([3], |i20| ({ let t24 = sum([64], |i21| min([4, 1], |i22, i23| (if i23 >= 0 && i23 < 5 { x4[i23] } else { 0u64 }))); (t24 >> sum([i20 + 0], |i25| (if i20 >= 0 && i20 < 64 { tensor([64], |i26| x27)[i20] } else { 9223372036854775808u64 }))) }));
    (v7, v12, v18)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x6, x11, x13, x14, x19, x27, to_v7, to_v12, to_v18] = operands else { unreachable!() };
    seed_1000003::into((&mut to_v7.view_mut::<f32>(), &mut to_v12.view_mut::<u64>(), &mut to_v18.view_mut::<u64>()), &x1.view::<u64>(), &x4.view::<u64>(), &x6.view::<f32>(), &x11.view::<u64>(), &x13.view::<u64>(), &x14.view::<u64>(), &mut x19.view_mut::<u64>(), *x27.plain())?;
    Ok(())
}
}

mod seed_1000004 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
pub fn seed_1000004<K, U, V>(x1: &Tensor<f32, K, V>, x15: &Tensor<f32, 3>, x23: &Tensor<f32, K, 1, U>, x24: &Tensor<f32, 1>, q: usize) -> (Tensor<f32, K, 1, { V - 2 }>, Tensor<f32, K, 1>, Tensor<f32, 1>) {
    let v5: Tensor<f32, K, 1, V> = tensor(|i2, i3, i4| x1[[i2, i4]]);
    let v10 = tensor([K, 1, V], |i6, i7, i8| sum([1], |i9| v5.get([(i6 + 1), i9, i8]).unwrap_or((-2f32))));
    let v16 = tensor([K, 1, (V - 2)], |i11, i12, i13| sum([3], |i14| (v10[[i11, i12, 1 * i13 + i14 - 0]] * x15[[i14]]))).minimum((-2f32));
    let v25 = tensor([K, 1], |i17, i18| fold_while(U, (v5[[i17, (i17 | (i18 + -3)).rem_euclid(1), ((i17 * 6 + (q - i18)) % 3).clamp(0, V - 1)]], 0f32, (if ((i18 * 1 + 2) / 2) >= 0 && ((i18 * 1 + 2) / 2) < V { v10[[i17, i18, ((i18 * 1 + 2) / 2)]] } else { (-1f32) })), |(a19, a20, a21)| !(a19 > 1f32) || (i17 >= (i17.div_euclid(3) - i17.rem_euclid(4))), |(a19, a20, a21), i22| ((a19 * (x1[[i17, 0]] + ((i22 % 7) as f32))).clamp(-64.0, 64.0), ((a20 * x23.get([(i17 + -1), (i18 - 1).max(0), i22]).unwrap_or(3f32)) + (v10.get([(i22 + -1).rem_euclid(K), (i18 + -1), ((3 - i22) % 4).rem_euclid(V)]).unwrap_or(2f32) + x24[i18])).clamp(-64.0, 64.0), (a21.abs() + ((i22 % 7) as f32)).clamp(-64.0, 64.0))).0);
    let v28 = tensor([1], |i26| sum([K], |i27| ((4i32 % 7) as f32)));
    (v16, v25, v28)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x15, x23, x24, q, to_v16, to_v25, to_v28] = operands else { unreachable!() };
    seed_1000004::into((&mut to_v16.view_mut::<f32>(), &mut to_v25.view_mut::<f32>(), &mut to_v28.view_mut::<f32>()), &x1.view::<f32>(), &x15.view::<f32>(), &x23.view::<f32>(), &x24.view::<f32>(), *q.plain::<i64>() as usize)?;
    Ok(())
}
}

mod seed_1000005 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::__private::for_other! { ::morok_differential::morok {
pub fn seed_1000005<const Q: usize, const U: usize>(x1: &Tensor<f64, Q>, x5: i64, x7: &Tensor<i64, Q>, x8: &Tensor<u8, Q>, x9: &Tensor<u8, Q>, x15: &Tensor<u8, Q>, x19: u8, x22: &Tensor<u32, Q, Q>, x26: u32, x27: &Tensor<u32, Q>) -> (Tensor<u8, Q>, Tensor<u32, Q, Q>, Tensor<u32, Q>, Tensor<u8, Q>) {
    let (v10, v11, v12) = scan([Q], || (x5, x5, (x1[(Q - 1)] as u8)), |(a2, a3, a4), i6| ((a2.min(i6) + x7.get([(i6 + 2)]).unwrap_or((-1i64))), ((a3 * (a4 as i64)) + 9223372036854775807i64), ((a4 + (a3 as u8)) + (x8[i6] >> x9[(i6 - 1).max(0)]))));
    let v13 = (v11 * (x9 as i64)).argmax_axis(-1);
    let (v20, v21) = tensor([Q], |i14| { let t18 = select(((2i64 + v13) == v13), (v11[i14] as u8).clamp(x15[i14].min(3), 9), fold(i14 + -1, (i14 as u8), |a16, i17| u8::max(a16, a16))); ((t18 + 2u8), (x19 ^ ((t18 as bf16).max(-9.0).to_bits() as u8))) });
    let v23 = x22.contiguous();
    let v28 = tensor([Q], |i24| ((if i24 >= 0 && i24 < U { tensor([U], |i25| x26)[i24] } else { 4u32 }) & x27[i24].rem_euclid(8u32)));
    let v30 = tensor([Q], |i29| ((i29 + 1) as u8));
    (v21, v23, v28, v30)
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, x7, x8, x9, x15, x19, x22, x26, x27, _, to_v21, to_v23, to_v28, to_v30] = operands else { unreachable!() };
    seed_1000005::into::<11, 5, _>((&mut to_v21.view_mut::<u8>(), &mut to_v23.view_mut::<u32>(), &mut to_v28.view_mut::<u32>(), &mut to_v30.view_mut::<u8>()), &x1.view::<f64>(), *x5.plain(), &x7.view::<i64>(), &x8.view::<u8>(), &x9.view::<u8>(), &x15.view::<u8>(), *x19.plain(), &x22.view::<u32>(), *x26.plain(), &x27.view::<u32>())?;
    Ok(())
}
}

mod seed_1000006 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot)]
pub fn seed_1000006<K, Q>(x1: &Tensor<f32, Q, K>, x4: &mut Tensor<f16, 1, { (2 * K) + (j + 1) }>, j: usize) -> Tensor<f32, 1, { (2 * K) + (j + 1) }> {
    let v2 = ({ let size = 1; ({ let size = (2 * K); x1.narrow(0, (Q - 2), 2).reshape([size, ]) }).flip(-1).reshape([size, (2 * K)]) });
    let v3 = v2.pad([(0, 0), (j, 1)], (-3f32));
    *x4 = ((3f32 as f16) * 0.25).round();
    let v5 = (-(v3 + 0.0)).cbrt();
    v5
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, j, to_v5] = operands else { unreachable!() };
    let v5 = seed_1000006(&x1.view::<f32>(), &mut x4.view_mut::<f16>(), *j.plain::<i64>() as usize)?;
    to_v5.store(v5);
    Ok(())
}
}

mod seed_1000007 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(helper)]
fn call22(p20: f32, p21: f32) -> f32 {
    (p20 % 3.0)
}
pub fn seed_1000007<const K: usize, const Q: usize, const U: usize>(x1: &Tensor<f32, K>, x7: i32, x11: &Tensor<f32, U, U>, x12: &Tensor<f32, U, Q>, x19: &Tensor<f32, U, U>) -> (Tensor<f32, K>, Tensor<i32, K>, Tensor<f32, U, Q>, Tensor<f32, U, U>) {
    let v2 = x1;
    let v3 = (v2 - v2.max_keepdim(0));
    let v5 = v3.sum_axis(0);
    let (v9, v10) = tensor(|i6| { let t8 = (if ((i6 + 1) > (((i6 + -2) >> 1) + ((i6 + -4) & 3))) { (v3[i6] as i32) } else { x7 }).pow(((v5 as i32) + (x1[i6] as i32)) as u32); (((3i64 % 7) as f32), ((v3[i6] as i32) - t8)) });
    let v13 = x11;
    let v14 = x12;
    let v18 = tensor([U, Q], |i15, i16| sum([U], |i17| (v13[[i15, i17]] * v14[[i17, i16]])));
    let v23 = call22(v13, ((-2f32) + x19));
    (v9, v10, v18, v23)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x7, x11, x12, x19, to_v9, to_v10, to_v18, to_v23] = operands else { unreachable!() };
    let (v9, v10, v18, v23) = seed_1000007::<9, 1, 1, _>(&x1.view::<f32>(), *x7.plain(), &x11.view::<f32>(), &x12.view::<f32>(), &x19.view::<f32>())?;
    to_v9.store(v9);
    to_v10.store(v10);
    to_v18.store(v18);
    to_v23.store(v23);
    Ok(())
}
}

mod seed_1000009 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot)]
pub fn seed_1000009<const U: usize, const V: usize>(x1: &Tensor<u8, U, 1, U, V>, x3: &mut Tensor<u8, U, 1, U, V>) -> Tensor<u8, U, 1, U, V> {
    let v2 = x1.rem_euclid(7u8);
    *x3.permute([3, 2, 0, 1]) -= tensor([V, U, U, 1], |i4, i5, i6, i7| fold(1, ((u8::BITS as u8), x3[[i6, i7, i5, i4]]), |(a8, a9), i10| ((a8 - a9), (a9.pow(x1.get([i5, (i7 + 0), i6, (i4 + 2)]).unwrap_or(3u8) as u32) + a9))).0.rem_euclid((4u8 | 1)));
    v2
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, to_v2] = operands else { unreachable!() };
    seed_1000009::into::<3, 17, _>(&mut to_v2.view_mut::<u8>(), &x1.view::<u8>(), &mut x3.view_mut::<u8>())?;
    Ok(())
}
}

mod seed_1000010 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
pub fn seed_1000010<K, Q>(x1: &Tensor<f32, 4, Q, 3, K>, u: usize) -> (Tensor<f16, 3, 1>, Tensor<f32, 1, 1>) {
    let v2 = (x1 * x1).sum_axis(0);
    let v6 = scatter_add([3], |i3, i4, i5| ([i4], (v2[[i3, i4, i5]] + (((u as i64) % 7) as f32))));
    let v7 = v6.reshape([1, 3]).contiguous().reshape([3, 1]);
    let v9 = ((v7 + 0.0) as f16).exp();
    let v10 = v7.narrow(0, 1, 1);
    (v9, v10)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, u, to_v9, to_v10] = operands else { unreachable!() };
    let (v9, v10) = seed_1000010(&x1.view::<f32>(), *u.plain::<i64>() as usize)?;
    to_v9.store(v9);
    to_v10.store(v10);
    Ok(())
}
}

mod seed_1000011 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot)]
pub fn seed_1000011<K, Q, V>(x1: &Tensor<u16, Q, K, Q>, x2: &mut Tensor<u16>, x4: &Tensor<u16, Q, V>, x11: &Tensor<f64, V, 4, K>) -> (Tensor<u16, Q, K, V>, Tensor<f64, Q, K, 4, V>, Tensor<u16, V, 1, 4, Q>) {
    *x2 ^= (x2 | 1);
    let v5 = einsum("aby,yz->abz", x1.wrapping_mul(x2), (x4 * x4)).saturating_sub([x4.get([((if (3i64 + 2) >= 0 && (3i64 + 2) < K { x1[[((1i64 * 2 + 4) / 5).rem_euclid(Q), (3i64 + 2), 0i64.clamp(0, Q - 1)]] } else { 4u16 }) as i64).rem_euclid(Q), 1i64]).unwrap_or(3u16); V]);
    let v10 = tensor([Q, K, 4, V], |i6, i7, i8, i9| x4.get([i6, i9]).unwrap_or(1u16));
    let v12 = ((v10 as f64) * x11.permute([2, 1, 0])).tanh();
    let v13 = v10.reshape([V, K, 4, Q]).narrow(1, (K - 1), 1);
    (v5, v12, v13)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x4, x11, to_v5, to_v12, to_v13] = operands else { unreachable!() };
    let (v5, v12, v13) = seed_1000011(&x1.view::<u16>(), &mut x2.view_mut::<u16>(), &x4.view::<u16>(), &x11.view::<f64>())?;
    to_v5.store(v5);
    to_v12.store(v12);
    to_v13.store(v13);
    Ok(())
}
}

mod seed_1000012 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const V: usize = 0;
morok::kernel! {
#[morok(schedule = "v1 streams=3 keep=off vectors=6")]
pub fn seed_1000012(x1: &[f16; V]) -> [i32; 32] {
    let v4 = scatter_add([32], [V, 32], |i2, i3| ([(i3 + i2).clamp(0, 32 - 1)], ((x1.get([((i2 + -2) as i8 as i64 + (i3 + 0) as u8 as i64)]).unwrap_or(f16::INFINITY) as i32) + ((if (i3 + -3).min((i2 + 3)) >= 0 && (i3 + -3).min((i2 + 3)) < V { x1[(i3 + -3).min((i2 + 3))] } else { (2f32 as f16) }) as i32))));
    v4
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, to_v4] = operands else { unreachable!() };
    seed_1000012::into(to_v4.plain(), x1.plain());
    Ok(())
}
}

mod seed_1000013 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 fuse=on streams=2 keep=off chain=13 depth=13 block_rows=19 block_columns=20 pack=off task=1048576")]
pub fn seed_1000013(x1: &Tensor<f16, 1, 1, 1>, x3: &Tensor<u64, 1, 3>) -> (f16, Tensor<f16, 1, 7, 1>, Tensor<u64, 1, 1, 3>) {
    let v2 = x1.min();
    let v4 = einsum("aby,yz->abz", (x1 as u64), (x3 * x3));
    let v6 = concat(-3, [x1, ({ let t5 = x1; (t5 + t5) }).broadcast([5, 1, 1]), x1]).reshape([1, 7, 1]);
    let v7 = v4.flip(0);
    (v2, v6, v7)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, to_v2, to_v6, to_v7] = operands else { unreachable!() };
    seed_1000013::into((to_v2.plain(), &mut to_v6.view_mut::<f16>(), &mut to_v7.view_mut::<u64>()), &x1.view::<f16>(), &x3.view::<u64>())?;
    Ok(())
}
}

mod seed_1000014 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(fast_math)]
pub fn seed_1000014<const K: usize, const Q: usize, const V: usize>(x1: &Tensor<i8, V, 4, K>, x8: &Tensor<i8, 4>, x11: &Tensor<i8, Q, 4, 3>) -> (Tensor<i8, V, 4, K>, Tensor<i8, V, 4, K>, Tensor<i8, V, 4>, Tensor<i8, V, K>, Tensor<i8, V, 4, K>, Tensor<i8, Q, 4, 3>) {
    let v2 = (x1 & x1);
    let v3 = (x1 >> (v2 as u8));
    let v4 = select(v2 != 0, (x1 % v2), 0).sum_axis(2);
    let v5 = x1.min(&v2);
    let v6 = (x1 - v5);
    let v7 = (x1 + v6);
    let v9 = einsum("...bc,b->...c", v7, x8);
    let v10 = v7.min(v5);
    let v12 = select(x8.unsqueeze(1) != 0, x11.div_euclid(x8.unsqueeze(1)), 0);
    (v2, v3, v4, v9, v10, v12)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x8, x11, to_v2, to_v3, to_v4, to_v9, to_v10, to_v12] = operands else { unreachable!() };
    seed_1000014::into::<2, 11, 11, _>((&mut to_v2.view_mut::<i8>(), &mut to_v3.view_mut::<i8>(), &mut to_v4.view_mut::<i8>(), &mut to_v9.view_mut::<i8>(), &mut to_v10.view_mut::<i8>(), &mut to_v12.view_mut::<i8>()), &x1.view::<i8>(), &x8.view::<i8>(), &x11.view::<i8>())?;
    Ok(())
}
}

mod seed_1000015 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const Q: usize = 32;
pub const U: usize = 32;
morok::kernel! {
#[morok(helper)]
fn call4<Q, U>((p2, p3): (&Tensor<f64, Q, 1, U, 1>, &Tensor<f64, Q, 1, U, 1>)) -> Tensor<f64, Q, 1, U, 1> {
    (p2 + (p3.powi(2) % 3.0))
}
#[morok(aot)]
pub fn seed_1000015(x1: &Tensor<f64, Q, 1, U, 1>, x11: &Tensor<f64, 3>, x12: f64, x17: &Tensor<f64, Q, U, 0>) -> (Tensor<f64, Q, 1, U, 1>, Tensor<f64, Q, 1, U, 0>, Tensor<f64, Q, U, 0>) {
    let v5 = call4((x1, x1.powi(2)));
    let v13 = (tensor([Q, 1, U, 0], |i6, i7, i8, i9| sum([3], |i10| (x1.get([i6, i7, i8, 2 * i9 + i10 - 1]).unwrap_or(1f64) * x11[[i10]]))) - x12);
    let v18: Tensor<f64, Q, U, 0> = tensor([Q, U, 0], |i14, i15, i16| f64::max((((3 - i16) % 7) as f64), (if (i14 + 2) >= 0 && (i14 + 2) < Q && (i15 + 0) >= 0 && (i15 + 0) < U { x17[[(i14 + 2), (i15 + 0), i16]] } else { 0f64 })));
    (v5, v13, v18)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x11, x12, x17, to_v5, to_v13, to_v18] = operands else { unreachable!() };
    let (v5, v13, v18) = seed_1000015(&x1.view::<f64>(), &x11.view::<f64>(), *x12.plain(), &x17.view::<f64>())?;
    to_v5.store(v5);
    to_v13.store(v13);
    to_v18.store(v18);
    Ok(())
}
}

mod seed_1000016 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot)]
pub fn seed_1000016<const U: usize, const V: usize>(x1: &Tensor<bool, V, V, U, 2>, x2: &Tensor<i32, V, V, 2, 2>) -> Tensor<i32, V, V, U, 2> {
    let v3 = einsum("abcy,abyz->abcz", (x1 as i32), x2);
    v3
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, to_v3] = operands else { unreachable!() };
    seed_1000016::into::<24, 12, _>(&mut to_v3.view_mut::<i32>(), &x1.view::<bool>(), &x2.view::<i32>())?;
    Ok(())
}
}

mod seed_1000017 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 streams=2 bypass=on")]
pub fn seed_1000017<U>(x3: &Tensor<i32, U>, x4: &Tensor<i64, U>, x5: &Tensor<u32, U>) -> Tensor<i64, U> {
    let v6 = tensor(|i2| (if (x3[i2] == x3.get([(i2 + 2)]).unwrap_or((-3i32))) { x4[x5[i2]] } else { (4 * i2 + i2 + 0) }));
    v6
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x3, x4, x5, to_v6] = operands else { unreachable!() };
    seed_1000017::into(&mut to_v6.view_mut::<i64>(), &x3.view::<i32>(), &x4.view::<i64>(), &x5.view::<u32>())?;
    Ok(())
}
}

mod seed_1000018 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(helper)]
fn call7(p5: &Tensor<bool, 17, 17>, p6: &Tensor<bool, 17, 17>) -> Tensor<bool, 17, 17> {
    (p5 != ((p6 != true) | p5))
}
#[morok(aot)]
pub fn seed_1000018(x1: &Tensor<bool, 17, 17>, x4: &Tensor<bool, 17, 17>) -> (Tensor<bool, 17, 17>, f16) {
    let v2 = x1.all_axis(0);
    let v3 = x1.all_axis(1);
    let v8 = call7(x1, (x4 == v3));
    let v9 = (({ let t = (v3 as f16); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }).matmul(({ let t = (v2 as f16); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) })) + 0.0);
    (v8, v9)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, to_v8, to_v9] = operands else { unreachable!() };
    let (v8, v9) = seed_1000018(&x1.view::<bool>(), &x4.view::<bool>())?;
    to_v8.store(v8);
    *to_v9.plain() = v9;
    Ok(())
}
}

mod seed_1000020 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
pub fn seed_1000020<Q>(x3: u32, x5: &Tensor<u32, Q>, x7: &Tensor<u32, Q>, x8: &Tensor<u32, Q>, x9: &Tensor<u32, Q>, x13: &Tensor<f64, Q>, k: usize) -> (Tensor<u32, { (Q + Q) + Q }>, Tensor<u32, Q>, Tensor<u32, Q>) {
    let v6 = fold_while(Q, x3, |a2| !(a2 > 1u32) || (2u32 >= x5[(k - 0i64).clamp(0, Q - 1)]), |a2, i4| ((a2 << x5[i4]) + a2.max(3u32)));
    let v10 = concat(-1, [x8.max(x9), x5, (x7 * x3)]);
    let (v15, v16) = tensor(|i11| { let t14 = sum([3], |i12| (f64::max(((v6 % 7) as f64), x13[i11]) as u32)); ((0u32 - t14), v6) });
    (v10, v15, v16)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x3, x5, x7, x8, x9, x13, k, to_v10, to_v15, to_v16] = operands else { unreachable!() };
    let (v10, v15, v16) = seed_1000020(*x3.plain(), &x5.view::<u32>(), &x7.view::<u32>(), &x8.view::<u32>(), &x9.view::<u32>(), &x13.view::<f64>(), *k.plain::<i64>() as usize)?;
    to_v10.store(v10);
    to_v15.store(v15);
    to_v16.store(v16);
    Ok(())
}
}

mod seed_1000021 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
pub fn seed_1000021(x5: &[[f32; 33]; 1], x12: &[u32; 1], x13: &[f32; 1], x14: &[i64; 1], x15: &[f32; 1], x17: &[[i64; 33]; 1], x21: &mut [[f32; 33]; 1]) -> ([[f32; 33]; 1], [[f32; 33]; 1], [[f32; 33]; 1], [[f32; 33]; 1]) {
    let v7 = tensor(|i2, i3| fold(4, x5[[i2, i3]], |a4, i6| ((a4 / 2.0).floor() + a4.maximum(x5[[i2, i3]])).clamp(-64.0, 64.0)));
    let (v18, v19, v20) = scan([1, 33], |i8| (v7[[i8, x12[i8]]], (if x14[i8] >= 0 && x14[i8] < 1 { x13[x14[i8]] } else { (-3f32) }), x15[i8]), |(a9, a10, a11), i8, i16| ((a9 / 2.0).floor(), (a10 - (((v7[[i8, x17[[i8, (i16 / 3)]].clamp(0, 33 - 1)]] as i64) % 7) as f32)).clamp(-64.0, 64.0), (a11.powi(2) + 0f32.relu()).clamp(-64.0, 64.0)));
    *x21.flip(1).flip(0) -= 4f32.powi(2);
    let v22 = (v7 % 3.0);
    (v18, v19, v20, v22)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x5, x12, x13, x14, x15, x17, x21, to_v18, to_v19, to_v20, to_v22] = operands else { unreachable!() };
    let (v18, v19, v20, v22) = seed_1000021(x5.plain(), x12.plain(), x13.plain(), x14.plain(), x15.plain(), x17.plain(), x21.plain());
    *to_v18.plain() = v18;
    *to_v19.plain() = v19;
    *to_v20.plain() = v20;
    *to_v22.plain() = v22;
    Ok(())
}
}

mod seed_1000022 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
pub fn seed_1000022<U>(x2: &mut Tensor<i64, U, U>, x3: &Tensor<i64, U, { U / 2 }>, x9: &Tensor<i64, U>, x10: &Tensor<i64, U, U>) -> (Tensor<i64, U, U>, Tensor<i64, U, U>, Tensor<i64, U, U>) {
    *x2.narrow(-1, (U / 3), (U / 2)) = x3;
    let v4 = x2;
    let v5 = ((v4 as usize * 3 >> 61) as i64);
    let v6 = v5;
    let v7 = (v6 - v6.sum_keepdim(1));
    let v8 = (v7 * v7.pow(2).prod_keepdim(1));
    let v11 = i64::max(v7, ((4i64 >> v8) + (x9 + x10)));
    let v12 = select(v11 != 0, v8.div_euclid(v11), 0);
    (v4, v11, v12)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x3, x9, x10, to_v4, to_v11, to_v12] = operands else { unreachable!() };
    let (v4, v11, v12) = seed_1000022(&mut x2.view_mut::<i64>(), &x3.view::<i64>(), &x9.view::<i64>(), &x10.view::<i64>())?;
    to_v4.store(v4);
    to_v11.store(v11);
    to_v12.store(v12);
    Ok(())
}
}

mod seed_1000023 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(helper)]
fn call20<V>(p18: &Tensor<bool, V, 1>, p19: &Tensor<bool, V, 1>) -> Tensor<bool, V, 1> {
    (p18 ^ ((true || (4f32 != 1f32)) == (((p19 as f32) - (p19 as f32)) != (p19 as f32))))
}
#[morok(aot, fast_math)]
pub fn seed_1000023<const U: usize, const V: usize>(x1: &Tensor<u16, U, V, U, 1>, x6: &Tensor<bool, U, 1>, x7: &Tensor<i8, V, U>, x9: &Tensor<bool, U>, x13: &mut Tensor<bool, V, U, 1>, x24: &Tensor<i64, V>) -> (Tensor<bool, V, U, 1>, Tensor<bool, V, U, 1>, Tensor<bool, V, U, 1>, Tensor<bool, V, U, 1>, Tensor<f32, V, 1>, Tensor<bool, V, 1>) {
    let v8 = tensor([V, U, 1], |i2, i3, i4| all([i4 + 0], |i5| (((if (i3 + -1) >= 0 && (i3 + -1) < U { x1[[(i3 + -1), i2, i3, i4]] } else { 4u16 }) > 1u16) == ((x6[(i3 - 1).max(0)][i4] as i8) < x7[[(i2 - 1).max(0), (U - 1 - i3)]]))));
    let v10 = (v8 | x9.unsqueeze(1));
    let v11 = v8.flip(-3);
    let v12 = v8.all_axis(1);
    *x13.flip(-1) = tensor([V, U, 1], |i14, i15, i16| true);
    let v17 = x13;
    let v21 = call20(v12, v12);
    let (v26, v27) = tensor([V, 1], |i22, i23| { let t25 = (((if x24[i22] >= 0 && x24[i22] < V { v21[[x24[i22], ((-3 - i23) % 5).clamp(0, 1 - 1)]] } else { true }) ^ (x24[i22] > 1i64)) || ((i22.div_euclid(3) - (((i22 * 8 + i22) / 8) - ((i23 + 0) - i23)).rem_euclid(4)) >= i23)); (((((5 * i23 + i22 + 3) % 7) as f32).clamp(-4.0, 4.0) * 0.125).asin(), (t25 != (i22 > (((5 * i23 + i23 + 3) >> 1) + (i23 & 3))))) });
    (v8, v10, v11, v17, v26, v27)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x6, x7, x9, x13, x24, to_v8, to_v10, to_v11, to_v17, to_v26, to_v27] = operands else { unreachable!() };
    let (v8, v10, v11, v17, v26, v27) = seed_1000023::<9, 17, _>(&x1.view::<u16>(), &x6.view::<bool>(), &x7.view::<i8>(), &x9.view::<bool>(), &mut x13.view_mut::<bool>(), &x24.view::<i64>())?;
    to_v8.store(v8);
    to_v10.store(v10);
    to_v11.store(v11);
    to_v17.store(v17);
    to_v26.store(v26);
    to_v27.store(v27);
    Ok(())
}
}

mod seed_1000024 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, threads = 1)]
pub fn seed_1000024<K>(x1: &Tensor<i64, K, K>, x2: &Tensor<f32, K>, x11: &Tensor<f32, 4, 1>) -> (Tensor<f32, K, K>, Tensor<i64, K, K>, Tensor<f32, K>, Tensor<f32, 1, 4>) {
    let v3 = x2.broadcast([K, K]).gelu();
    let v8 = scan([K, K], |i4| (i4 + -1), |a5, i4, i6| ((if x1[[(i6 - 1).max(0), i6]] == 0 { 1 } else { (a5 / x1[[(i6 - 1).max(0), i6]]) }) + ({ let t7 = a5; (t7 * (x2[i6] as i64)) })));
    let v10 = scatter_add([K], [K], |i9| ([i9], ((x2[(((-1i64) >> 1) + ((17 - i9) & 3)).clamp(0, K - 1)] as i32 % 7) as f32)));
    let v12 = x11.reshape([1, 4]);
    (v3, v8, v10, v12)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x11, to_v3, to_v8, to_v10, to_v12] = operands else { unreachable!() };
    let (v3, v8, v10, v12) = seed_1000024(&x1.view::<i64>(), &x2.view::<f32>(), &x11.view::<f32>())?;
    to_v3.store(v3);
    to_v8.store(v8);
    to_v10.store(v10);
    to_v12.store(v12);
    Ok(())
}
}

mod seed_1000025 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 fuse=off keep=off tile_rows=16 block_columns=27 pack=on vectors=8 rows=1 task=1048576")]
pub fn seed_1000025<U>(x1: &Tensor<u64, 2, 2, U, 17>, x2: &mut Tensor<u64, 2, 2, U, 17>, x3: &Tensor<i64>, x4: u64, x6: &Tensor<f32, 2, 2, U, 17>, x7: &Tensor<f32, 17>, x9: &Tensor<u64, 4>, x10: &Tensor<i64>, x15: u64, x18: &Tensor<u64, 1>) -> (Tensor<f32, 2, 1, { (U + U) + U }, 2>, Tensor<u64, 2, U>, Tensor<u64, 1>) {
    x2[[(2 - 1), 1i64.rem_euclid(2), x3.rem_euclid(U), ((3i64 + 0) - (2i64.div_euclid(3) - (1i64 + -3).rem_euclid(4))).rem_euclid(17)]] = x1.get([(x1.get([2i64.clamp(0, 2 - 1), 1i64.rem_euclid(2), x3, 1i64.clamp(0, 17 - 1)]).unwrap_or((u64::BITS as u64)) as i64).rem_euclid(2), (2i64 + 2).rem_euclid(2), (5 * 1i64 + 3i64 + -1), 3i64]).unwrap_or(2u64).div_euclid((x4 | 1));
    let v5 = x2;
    let v8 = (({ let t = x6.permute([1, 0, 2, 3]); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }).matmul(({ let t = x7; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) })) + 0.0);
    if ((if (-1i64) >= 0 && (-1i64) < 2 && (0i64 + 2) >= 0 && (0i64 + 2) < 2 && x10 >= 0 && x10 < U && ((3 - 3i64) % 2) >= 0 && ((3 - 3i64) % 2) < 17 { v5[[(-1i64), (0i64 + 2), x10, ((3 - 3i64) % 2)]] } else { 2u64 }) <= x15) { *x2.narrow(-2, (x9.get([x10]).unwrap_or((u64::MIN as u64)) as i64).rem_euclid(3), (U - 2)).flip(-3).permute([2, 0, 3, 1]) /= (tensor([(U - 2), 2, 17, 2], |i11, i12, i13, i14| (x10 as u64)) | 1); }
    let v16 = concat(2, [(x3 as f32).broadcast([2, 1, U, 2]), v8.t().reshape([2, 1, U, 2]), v8.permute([1, 2, 0]).unsqueeze(1)]);
    let v17 = (v8 as u64).sum_axis(0);
    let v19 = (x18 >> (x18 as u8)).sum_keepdim(0);
    (v16, v17, v19)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x3, x4, x6, x7, x9, x10, x15, x18, to_v16, to_v17, to_v19] = operands else { unreachable!() };
    let (v16, v17, v19) = seed_1000025(&x1.view::<u64>(), &mut x2.view_mut::<u64>(), &x3.view::<i64>(), *x4.plain(), &x6.view::<f32>(), &x7.view::<f32>(), &x9.view::<u64>(), &x10.view::<i64>(), *x15.plain(), &x18.view::<u64>())?;
    to_v16.store(v16);
    to_v17.store(v17);
    to_v19.store(v19);
    Ok(())
}
}

mod seed_1000026 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::__private::for_other! { ::morok_differential::morok {
#[morok(aot, schedule = "v1 tile_rows=1 tile_vectors=3 block_columns=4096 pack=on bypass=on")]
pub fn seed_1000026<const K: usize, const Q: usize>(x1: &Tensor<u16, Q, K, K>, x6: &Tensor<f32, 3>, x8: &Tensor<i64>, x10: &mut Tensor<f32, Q, K, { K - 2 }>, x15: i64, x16: i64) -> (Tensor<u16, { Q + 10 }, K, K>, Tensor<u16, { Q + 10 }, K, K>) {
    let v7 = tensor([Q, K, (K - 2)], |i2, i3, i4| sum([3], |i5| (((x1[[i2, i3, 1 * i4 + i5 - 0]] % 7) as f32) * x6[[i5]])));
    let v9 = x1.pad([(2, 8), (0, 0), (0, 0)], (x6[((1 - 2i64) % 3).saturating_add(x8).clamp(0, 3 - 1)] as u16)).permute([0, 2, 1]);
    if ((if x15 >= 0 && x15 < Q && (0i64 + -4) >= 0 && (0i64 + -4) < (K - 2) { x10[x15][x16.rem_euclid(K)][(0i64 + -4)] } else { 3f32 }).powi(2) >= (if 2i64 >= 0 && 2i64 < Q && x16 >= 0 && x16 < (K - 2) { v7[[2i64, (((3 - 1i64) % 5) / 2 + (1i64 + -3) % 3).rem_euclid(K), x16]] } else { (-3f32) })) { *x10.narrow(0, x8.rem_euclid(1), Q).permute([1, 2, 0]) = tensor([K, (K - 2), Q], |i11, i12, i13| min([1], |i14| ((1f32 as i32 % 7) as f32))); }
    *x10.flip(2) = select(((x10.flip(2).flip(1) * x10.flip(2)) > v7), v7, select((x10.flip(2) >= x10.flip(2)), v7, ((x15 % 7) as f32)));
    *x10.step_by(-2, 1) = ((x15 % 7) as f32).powi(2).powi(2);
    let v20 = tensor([(Q + 10), K, K], |i17, i18, i19| (0f32 as u16).rem_euclid(8u16));
    (v9, v20)
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x6, x8, x10, x15, x16, to_v9, to_v20] = operands else { unreachable!() };
    let (v9, v20) = seed_1000026::<8, 6, _>(&x1.view::<u16>(), &x6.view::<f32>(), &x8.view::<i64>(), &mut x10.view_mut::<f32>(), *x15.plain(), *x16.plain())?;
    to_v9.store(v9);
    to_v20.store(v20);
    Ok(())
}
}

mod seed_1000027 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, fast_math, schedule = "v1 fuse=off tile_rows=16 depth=512 block_columns=16 vectors=1 rows=5 task=5")]
pub fn seed_1000027<const K: usize, const Q: usize, const V: usize>(x1: &Tensor<u64, 1, V, K>, x4: &Tensor<u64, 1>, x7: u64, x19: &Tensor<i64, 3>) -> (Tensor<u64, 1, V, K>, Tensor<u64, 1, V, K>, Tensor<u16, V, 1, K>, Tensor<u64, 3, Q>, Tensor<u64, 3, Q>, Tensor<f16, 3, Q>, Tensor<f16, 3, Q>) {
    let v2 = x1.step_by(0, 4);
    let v3 = (x1 / 127u64);
    let v5 = (x1 + x4);
    let v6 = x1.permute([1, 0, 2]);
    let v8 = (x1 - x7);
    let v9 = v8;
    let v10 = (v9 - v9.pow(2).sum_keepdim(0));
    let v11 = ((v6 as u16) + (v5.permute([1, 0, 2]) as u16));
    let v15 = scatter_add([3, Q], [V, 1, K], |i12, i13, i14| ([((if (i14 + -1) >= 0 && (i14 + -1) < K { v6[[i12, i13, (i14 + -1)]] } else { 1u64 }) as i64).rem_euclid(3), (i14 - i12).rem_euclid(Q)], (v11[[i12, i13, ((i14 + 5) % K)]] as u64)));
    let (v21, v22) = scan([3, Q], |i16| (v10.get([((i16 * -1 + -4) / 3), i16, x19[(3 - 1 - i16)]]).unwrap_or(3u64), ((i16 % 7) as f16)), |(a17, a18), i16, i20| ((a17 * v9.get([(1 - 1), i20, 7i64]).unwrap_or(1u64).clamp(1, 9)), a18.minimum(a18.powi(2)).clamp(-64.0, 64.0)));
    let v23 = v22.powi(2);
    (v2, v3, v11, v15, v21, v22, v23)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x7, x19, _, to_v2, to_v3, to_v11, to_v15, to_v21, to_v22, to_v23] = operands else { unreachable!() };
    let (v2, v3, v11, v15, v21, v22, v23) = seed_1000027::<7, 2, 3, _>(&x1.view::<u64>(), &x4.view::<u64>(), *x7.plain(), &x19.view::<i64>())?;
    to_v2.store(v2);
    to_v3.store(v3);
    to_v11.store(v11);
    to_v15.store(v15);
    to_v21.store(v21);
    to_v22.store(v22);
    to_v23.store(v23);
    Ok(())
}
}

mod seed_1000028 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::__private::for_other! { ::morok_differential::morok {
#[morok(aot)]
pub fn seed_1000028<const K: usize, const Q: usize, const U: usize>(x1: &Tensor<i32, U>, x3: i32, x10: &Tensor<i32, K, Q, Q, 1>) -> (Tensor<i32, U>, Tensor<i32, K, Q, Q, 1>) {
    let v7 = scan([U], || x3, |a2, i4| ((a2 - x1[i4]) + sum([Q, 2], |i5, i6| 1i32)));
    let v9 = tensor([U], |i8| v7[i8]);
    let v11 = x10.signum();
    let v12 = (v11 + select((x10 > 1i32), v11, v11));
    (v9, v12)
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, x10, to_v9, to_v12] = operands else { unreachable!() };
    seed_1000028::into::<256, 2, 2, _>((&mut to_v9.view_mut::<i32>(), &mut to_v12.view_mut::<i32>()), &x1.view::<i32>(), *x3.plain(), &x10.view::<i32>())?;
    Ok(())
}
}

mod seed_1000029 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 fuse=off streams=23 keep=off chain=14 tile_rows=1 tile_vectors=3 depth=512 block_rows=23 block_columns=4096 pack=on vectors=2")]
pub fn seed_1000029<U>(x1: &Tensor<bf16, 2, U, 16>, x7: &Tensor<bf16, 3, 3>) -> Tensor<bf16, 2, { (U - 2) * 5 }> {
    let v8 = tensor([2, (U - 2), 14], |i2, i3, i4| sum([3, 3], |i5, i6| (x1[[i2, 1 * i3 + i5 - 0, 1 * i4 + i6 - 0]] * x7[[i5, i6]])));
    let v9 = v8.step_by(-1, 3).reshape([2, ((U - 2) * 5)]);
    v9
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x7, to_v9] = operands else { unreachable!() };
    let v9 = seed_1000029(&x1.view::<bf16>(), &x7.view::<bf16>())?;
    to_v9.store(v9);
    Ok(())
}
}

mod seed_1000030 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(helper)]
fn call4(p2: u8, p3: u32) -> u8 {
    (p2 + ((255u8 * p2) + p2.min(&(p3 as u8))))
}
pub fn seed_1000030<const K: usize>(x1: &Tensor<u8, 1, 12, K, 67>, x8: &Tensor<f32, 1, 67, K, 1>, x9: &Tensor<f32, 1, 67, 12, 1>) -> (Tensor<u8, 1, 12, K, 67>, Tensor<f32, 1, 67, 12, 1>) {
    let v5 = call4(x1, ((x1 as u32) + 3u32));
    let v6 = x1.permute([0, 3, 1, 2]);
    let v10 = (einsum("abcy,abyz->abcz", ((v6 % 7) as f32), x8) + x9);
    (v5, v10)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x8, x9, to_v5, to_v10] = operands else { unreachable!() };
    let (v5, v10) = seed_1000030::<12, _>(&x1.view::<u8>(), &x8.view::<f32>(), &x9.view::<f32>())?;
    to_v5.store(v5);
    to_v10.store(v10);
    Ok(())
}
}

mod seed_1000031 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot)]
pub fn seed_1000031<const Q: usize, const U: usize>(x1: &Tensor<bf16, U, U>, x2: u16, x3: &Tensor<u16, U>, x10: &mut Tensor<u16, U>, x16: &Tensor<u8>) -> (Tensor<u16, U>, Tensor<bf16, U>, Tensor<u16, U, { (1 + Q) + 1 }>, Tensor<bf16, U>) {
    let v4 = einsum("ay,y->a", (x1 as u16), (x3 * 4u16)).max(x3);
    let (v7, v8) = tensor([U], |i5| { let t6 = 4u16; ((x2 * t6), (if (((t6 % 7) as bf16) != ((x3[(U - 1 - i5)] % 7) as bf16)) { ((i5 % 7) as bf16) } else { ((t6 % 7) as bf16) })) });
    let v9 = concat(1, [(v8.unsqueeze(1) as u16).broadcast([U, Q]), v4.reshape([U, 1]).contiguous(), (v7.unsqueeze(1) * (v8.unsqueeze(1) as u16))]);
    *x10.narrow(0, 0, (U - 2)) <<= (x2 | 1);
    let v17 = { let mut a11 = (2f32 as bf16).broadcast([U]); let mut a12 = ((v7 % 7) as bf16); for r13 in 1..1 { for r14 in 1..1 { a11 = (a11 % 3.0); } } for r15 in (0..3).rev() { if ((-2f32 as bf16) == ((r15 % 7) as bf16)) { a11 = a11.powi(2).clamp(-64.0, 64.0); } else if (x16 == (v4.get([3i64]).unwrap_or(3u16) as u8)) { a12 = ((a12 % 3.0) + (((v4 % 7) as bf16) - (4f32 as bf16))).clamp(-64.0, 64.0); } else { a11 = a12; } } a11 };
    (v7, v8, v9, v17)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x3, x10, x16, _, to_v7, to_v8, to_v9, to_v17] = operands else { unreachable!() };
    seed_1000031::into::<33, 8, _>((&mut to_v7.view_mut::<u16>(), &mut to_v8.view_mut::<bf16>(), &mut to_v9.view_mut::<u16>(), &mut to_v17.view_mut::<bf16>()), &x1.view::<bf16>(), *x2.plain(), &x3.view::<u16>(), &mut x10.view_mut::<u16>(), &x16.view::<u8>())?;
    Ok(())
}
}

mod seed_1000032 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 fuse=off keep=off vectors=1 bypass=off")]
pub fn seed_1000032(x1: &Tensor<i64, 11, 64>) -> Tensor<i64, 11, 64> {
    let v2 = (x1 - select((x1 >= x1), x1, x1));
    v2
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, to_v2] = operands else { unreachable!() };
    let v2 = seed_1000032(&x1.view::<i64>())?;
    to_v2.store(v2);
    Ok(())
}
}

mod seed_1000033 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const U: usize = 2;
pub const J: usize = 1;
pub const W: usize = 3;
pub const Z: usize = 0;
morok::kernel! {
#[morok(threads = 1)]
pub fn seed_1000033(x1: &[f64; U], x3: i64, x5: u8, x6: u32, x8: &[f64; U + (W + 1)]) -> ([[f64; (U + (W + 1)) + 5]; (((U + U) + U) + (2 + J)) + (Z + 2)], [f64; U + (W + 1)]) {
    let v4 = concat(-1, [x1.flip(0), ({ let t2 = 1f64; (t2 + t2) }).broadcast([U]), x1]).unsqueeze(1).broadcast([((U + U) + U), U]).pad([(2, J), (W, 1)], (if x3 >= 0 && x3 < U { x1[x3] } else { 0f64 }));
    let v7 = v4.pad([(Z, 2), (3, 2)], v4[[x5, x6]]);
    let v9 = x8.powi(2);
    let v10 = v9.powi(2);
    (v7, v10)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, x5, x6, x8, _, _, _, to_v7, to_v10] = operands else { unreachable!() };
    let (v7, v10) = seed_1000033(x1.plain(), *x3.plain(), *x5.plain(), *x6.plain(), x8.plain());
    *to_v7.plain() = v7;
    *to_v10.plain() = v10;
    Ok(())
}
}

mod seed_1000034 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(fast_math)]
pub fn seed_1000034(x3: &Tensor<u8, 1>) -> Tensor<u8, 1> {
    let v4 = tensor([1], |i2| (0u8 - x3[i2]));
    v4
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x3, to_v4] = operands else { unreachable!() };
    let v4 = seed_1000034(&x3.view::<u8>())?;
    to_v4.store(v4);
    Ok(())
}
}

mod seed_1000035 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 streams=10 keep=off tile_rows=16 depth=8 block_rows=11 vectors=1 task=12")]
pub fn seed_1000035<K, Q, U, V>(x1: &Tensor<f32, Q, Q>, x3: &Tensor<bf16, V, K, 4>, x4: &Tensor<f32, K>, x10: &Tensor<f64, 1>, x13: &Tensor<bf16, Q, U>, x14: &Tensor<bf16, U>) -> (Tensor<f32, { Q / 2 }, Q>, Tensor<bf16, V, K, 4>, Tensor<bf16, Q>) {
    let v2 = x1.contiguous().narrow(-2, (Q / 3), (Q / 2));
    let v12 = { let call11 = |p5: bf16, p6: f32| p5.min(min([1], |i7| fold_while(4, p5, |a8| !(a8 > (1f32 as bf16)) || (x10[i7] != x10[i7]), |a8, i9| a8.powi(2).clamp(-64.0, 64.0)))); call11(x3, x4.unsqueeze(1).powi(2)) };
    let v15 = ((x13 as i32 % 7) as bf16);
    let v16 = (x14 + x14);
    let v19 = tensor([Q], |i17| sum([U], |i18| (v15[[i17, i18]] * v16[[i18]])));
    (v2, v12, v19)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, x4, x10, x13, x14, to_v2, to_v12, to_v19] = operands else { unreachable!() };
    let (v2, v12, v19) = seed_1000035(&x1.view::<f32>(), &x3.view::<bf16>(), &x4.view::<f32>(), &x10.view::<f64>(), &x13.view::<bf16>(), &x14.view::<bf16>())?;
    to_v2.store(v2);
    to_v12.store(v12);
    to_v19.store(v19);
    Ok(())
}
}

mod seed_1000036 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 rows=1 task=24 bypass=on")]
pub fn seed_1000036<const V: usize>(x2: &Tensor<f16, V, V>) -> (Tensor<f16, V, V>, Tensor<f16, { (V + 1) - 1 }, V>) {
    let v4 = x2.permute([1, 0]).fract().powf(x2);
    let v5 = x2.step_by(0, 1);
    (v4, v5)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, to_v4, to_v5] = operands else { unreachable!() };
    seed_1000036::into::<8, _>((&mut to_v4.view_mut::<f16>(), &mut to_v5.view_mut::<f16>()), &x2.view::<f16>())?;
    Ok(())
}
}

mod seed_1000037 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::__private::for_other! { ::morok_differential::morok {
#[morok(aot)]
pub fn seed_1000037<const U: usize>(x1: &Tensor<u16, U>) -> f32 {
    let v2 = ((x1 % 7) as f32).sum_axis(0);
    v2
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, to_v2] = operands else { unreachable!() };
    seed_1000037::into::<31, _>(to_v2.plain(), &x1.view::<u16>())?;
    Ok(())
}
}

mod seed_1000038 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const V: usize = 2;
morok::__private::for_other! { ::morok_differential::morok {
pub fn seed_1000038(x1: &[[i32; V]; V], x8: &[i32; 3]) -> ([[i32; V]; V], [[i32; V]; V]) {
    let v2 = x1;
    let v3 = (v2 - v2.pow(2).prod_keepdim(1));
    let v4 = (v3 - v3.sum_keepdim(1));
    let v9 = tensor([V, V], |i5, i6| sum([3], |i7| (v3.get([i5, 1 * i6 + i7 - 1]).unwrap_or((i32::MIN as i32)) * x8[[i7]])));
    let v12 = tensor([V, V], |i10, i11| (((v9.get([1 * i10 + 2 - 1, 1 * i11 + 1 - 1]).unwrap_or(0i32) - v9.get([1 * i10 + 4 - 1, 1 * i11 + 1 - 1]).unwrap_or(0i32)) - v9.get([1 * i10 + 0 - 1, 1 * i11 + 2 - 1]).unwrap_or(0i32)) + v9.get([1 * i10 + 2 - 1, 1 * i11 + 0 - 1]).unwrap_or(0i32)));
    let v13 = ((v12 as usize * 3 >> 61) as i32);
    (v4, v13)
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x8, to_v4, to_v13] = operands else { unreachable!() };
    seed_1000038::into((to_v4.plain(), to_v13.plain()), x1.plain(), x8.plain());
    Ok(())
}
}

mod seed_1000039 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 keep=on chain=17 tile_vectors=1 depth=27 block_rows=8 block_columns=16 pack=on bypass=on")]
pub fn seed_1000039(x2: &Tensor<f64, 1, 3, 1, 64>, x8: &Tensor<bool, 1, 3, 1, 32>, x9: &Tensor<f64, 1, 3>, x11: &Tensor<i32, 1, 32>, x12: &Tensor<i32, 1, 3, 32>) -> (Tensor<f64, 32, 1, 3, 1, 2, 64>, Tensor<f32, 3, 1>) {
    let v3 = (x2.unsqueeze(3) + x2.unsqueeze(3)).broadcast([32, 1, 3, 1, 2, 64]).gelu_tanh();
    let v10 = tensor([1, 3, 1], |i4, i5, i6| ((all([32], |i7| x8.get([i6, (i5 + 0), (i4 + -2), i7]).unwrap_or(true)) && ((8 - i6) >= (4 * i5 + i6 + 0))) == ((((((2 - i4) % 5) as f64).broadcast([8, 4]).min() + 0.0) + (x8.get([i4, ((i6 * -1 + -3) / 4), i6, ((i4.div_euclid(3) - i6.rem_euclid(4)) / ((i5 - i4).abs() + 1)).rem_euclid(32)]).unwrap_or(false) as f64).rem_euclid(x9.get([i4, (i5 + 1)]).unwrap_or(4f64))) <= x9[[i6, i5]])));
    let v13 = ((v10 as i32).matmul(x11.clamp(1, 9)) + x12);
    let v14 = einsum("abc->ba", ((v13 % 7) as f32));
    (v3, v14)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x8, x9, x11, x12, to_v3, to_v14] = operands else { unreachable!() };
    let (v3, v14) = seed_1000039(&x2.view::<f64>(), &x8.view::<bool>(), &x9.view::<f64>(), &x11.view::<i32>(), &x12.view::<i32>())?;
    to_v3.store(v3);
    to_v14.store(v14);
    Ok(())
}
}

mod seed_1000040 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(threads = 1, schedule = "v1 keep=on tile_rows=16 depth=30 block_rows=9 block_columns=23 pack=off vectors=8 bypass=off")]
pub fn seed_1000040<U, V>(x1: &Tensor<bf16, V>, x2: bf16, x4: &Tensor<i32, V, U, 3, 3, 3, 2>, x5: &Tensor<f32, V, U, 3, 2>, x19: f32, x30: &Tensor<f32, V>, q: usize) -> (Tensor<bf16, V>, Tensor<f32, V, U, 3, 3, 3, 1>, Tensor<f32, V>, Tensor<f32, V>) {
    let v3 = (x1 - (x1 - x2));
    let v6 = ((x4 % 7) as f32);
    let v7 = x5.unsqueeze(2).unsqueeze(5).broadcast([V, U, 3, 3, 2, 1]);
    let v15 = tensor([V, U, 3, 3, 3, 1], |i8, i9, i10, i11, i12, i13| sum([2], |i14| (v6[[i8, i9, i10, i11, i12, i14]] * v7[[i8, i9, i10, i11, i14, i13]])));
    let v21 = { let call20 = |p16: f32, p17: u64| (p16 + ({ let t18 = (v6.get([(3i64 - 2i64), 3i64.rem_euclid(U), 4i64, 2i64.rem_euclid(3), 0i64.clamp(0, 3 - 1), 0]).unwrap_or(2f32) + 0.0).mul_add(p16, (p17 as f32)); (t18 + (if (x19 <= 0f32) { x19 } else { ((1 as i64) as f32) })) })); call20((v15 + 0.0), (((v15 + 0.0) as f64) as u64)) };
    let v28 = scatter_add([V], [V, U, 3, 3, 3, 2], |i22, i23, i24, i25, i26, i27| ([i22], (-(if (i25 + i27) >= 0 && (i25 + i27) < V && (i24 + 0) >= 0 && (i24 + 0) < 3 { v6[[(i25 + i27), i23, i25, ((i26 + 5) % 3), (i24 + 0), i27]] } else { 2f32 }))));
    let v31: Tensor<f32, V> = tensor(|i29| (if ((v6.get([(i29 + 0), ((((i29 - i29) >> 1) + ((i29 + 4) & 3)) / 4 * 4 + ((i29 * -1 + -4) / 5) % 4), (i29 + -3), (i29 + -1).clamp(0, 3 - 1), (4 * i29 + i29 + -3).rem_euclid(3), (i29 as i8 as i64 + (q - i29) as u8 as i64).clamp(0, 2 - 1)]).unwrap_or((-1f32)) + 0.0) < (i29 as f32)) { x30[i29] } else { (((V - i29) % 7) as f32) }));
    (v3, v21, v28, v31)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x4, x5, x19, x30, q, to_v3, to_v21, to_v28, to_v31] = operands else { unreachable!() };
    let (v3, v21, v28, v31) = seed_1000040(&x1.view::<bf16>(), *x2.plain(), &x4.view::<i32>(), &x5.view::<f32>(), *x19.plain(), &x30.view::<f32>(), *q.plain::<i64>() as usize)?;
    to_v3.store(v3);
    to_v21.store(v21);
    to_v28.store(v28);
    to_v31.store(v31);
    Ok(())
}
}

mod seed_1000041 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
pub fn seed_1000041<K, Q, U, V>(x1: &Tensor<bf16, K, U, K>, x7: &Tensor<bf16, 3, 3>, x8: &Tensor<bf16, K, { U - 2 }, { K - 2 }>, x9: &Tensor<bf16, { K - 2 }, { U - 2 }, K>, x11: &Tensor<f32, Q, 3, V, K>, x12: &Tensor<f32, K>) -> (Tensor<f32, Q, 3, V>, Tensor<bf16, K, { U - 2 }, { K - 2 }>) {
    let v10 = ((tensor([K, (U - 2), (K - 2)], |i2, i3, i4| sum([3, 3], |i5, i6| (((x1[[i2, 1 * i3 + i5 - 0, 1 * i4 + i6 - 0]] as i32 % 7) as bf16) * x7[[i5, i6]]))) + x8) - x9.permute([2, 1, 0]));
    let v13 = x11.matmul(x12);
    let v14 = v10.clamp(-128.0, 128.0).powi(2);
    (v13, v14)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x7, x8, x9, x11, x12, to_v13, to_v14] = operands else { unreachable!() };
    seed_1000041::into((&mut to_v13.view_mut::<f32>(), &mut to_v14.view_mut::<bf16>()), &x1.view::<bf16>(), &x7.view::<bf16>(), &x8.view::<bf16>(), &x9.view::<bf16>(), &x11.view::<f32>(), &x12.view::<f32>())?;
    Ok(())
}
}

mod seed_1000042 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
pub fn seed_1000042<K, V>(x1: &Tensor<i64, 1, 4, 31, V>, x2: &Tensor<i64, 2>, x3: &Tensor<i64, V, 2>, x10: &Tensor<u8, K>, x11: u8, x13: &Tensor<i64, 2, K>, x16: &Tensor<f32, 31>) -> (Tensor<i64, 1, 4, 31, 2>, Tensor<u8, K>, Tensor<i64, V, K>, i64) {
    let v4 = (((-x1).matmul(x3) * x2) * (K as i64));
    let v7 = scatter_add([K], [V, 2], |i5, i6| ([(31 - i5).clamp(0, K - 1)], (x3.get([(i5 + -1), (i6 + -1).clamp(0, 2 - 1)]).unwrap_or(2i64) + i6)));
    let v12 = { let mut a8 = (v7 as u8); let mut a9 = x10; a9[[2i64.rem_euclid(K)]] = (a9[[2i64.rem_euclid(K)]].clamp(1, 9) + x11); a8 };
    let v14 = x3.matmul(x13.saturating_sub(v7)).rem_euclid((-8i64)).rotate_left(v7 as u32);
    let v17 = argmax([31], |i15| (if (((i15 * 8 + ((i15 * -2 + -2) / 4)) / 8) < (2 * i15 + i15 + -2)) { (if ((i15 * (i15 + -2)) != ((i15 * 2 + -3) / 4)) { ((x11 % 7) as f32) } else { (if (i15 + -2) >= 0 && (i15 + -2) < 31 { x16[(i15 + -2)] } else { 3f32 }) }) } else { (x16[5i64.rem_euclid(31)] * 0.25).round() }));
    (v4, v12, v14, v17)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x3, x10, x11, x13, x16, to_v4, to_v12, to_v14, to_v17] = operands else { unreachable!() };
    seed_1000042::into((&mut to_v4.view_mut::<i64>(), &mut to_v12.view_mut::<u8>(), &mut to_v14.view_mut::<i64>(), to_v17.plain()), &x1.view::<i64>(), &x2.view::<i64>(), &x3.view::<i64>(), &x10.view::<u8>(), *x11.plain(), &x13.view::<i64>(), &x16.view::<f32>())?;
    Ok(())
}
}

mod seed_1000043 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const W: usize = 5;
morok::kernel! {
#[morok(fast_math)]
pub fn seed_1000043(x1: &Tensor<i32, 64>, x2: &Tensor<i32, 64>, x5: &mut Tensor<i32, 64>) -> (Tensor<i32, { 64 + (1 + W) }>, Tensor<i32, { 64 + (1 + W) }>, i32, i64, i32, i32) {
    let v3 = x1.rem_euclid((x2 | 1)).sum();
    let v4 = (x2 as i64).sum();
    *x5.narrow(0, 3, 60) = tensor([60], |i6| ((1i64 as i32) - (if ((4 - i6) / ((((131 - i6) >> 1) + ((131 - i6) & 3)).abs() + 1)) >= 0 && ((4 - i6) / ((((131 - i6) >> 1) + ((131 - i6) & 3)).abs() + 1)) < 64 { x1[((4 - i6) / ((((131 - i6) >> 1) + ((131 - i6) & 3)).abs() + 1))] } else { 3i32 })));
    let v7 = x5;
    let v8 = v7.contiguous().pad([(1, W)], v3);
    let v9 = select((v4 as i32) != 0, v8.div_euclid((v4 as i32)), 0);
    let v10 = v8.sum_axis(-1);
    let v11 = v8.argmin_axis(0);
    let v12 = v8.min_axis(0);
    let v13 = v8.signum().max_axis(-1);
    (v8, v9, v10, v11, v12, v13)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x5, _, to_v8, to_v9, to_v10, to_v11, to_v12, to_v13] = operands else { unreachable!() };
    seed_1000043::into((&mut to_v8.view_mut::<i32>(), &mut to_v9.view_mut::<i32>(), to_v10.plain(), to_v11.plain(), to_v12.plain(), to_v13.plain()), &x1.view::<i32>(), &x2.view::<i32>(), &mut x5.view_mut::<i32>())?;
    Ok(())
}
}

mod seed_1000044 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const U: usize = 13;
morok::kernel! {
#[morok(aot)]
pub fn seed_1000044(x1: &Tensor<bf16, 4, 5, U, 2>, x2: &mut Tensor<bf16, 4, 5, U, 2>, x3: &Tensor<f16, 4, 5, U>, x6: &mut Tensor<bf16, 4, 5, U, 0>, x12: &Tensor<bf16, 4, 5>, x14: &Tensor<bf16, 4, 5, U>, x15: &Tensor<bf16, U, 5, 0, 4>) -> (Tensor<bf16, 4, 5, U, 2>, Tensor<bf16, 4, 5, U, 0>, Tensor<bf16, 4, 5, U, 0>, Tensor<bf16, 4, 5, U, 0>) {
    *x2 = (select((x3.unsqueeze(3) > x3.unsqueeze(3)), x1, (x3.unsqueeze(3) as bf16)) + x2.powi(2));
    let v4 = x2;
    let v5 = v4.narrow(3, 1, 0);
    *x6.narrow(-2, 2, (U - 2)).flip(0).step_by(0, 1) -= ((((x6.narrow(-2, 2, (U - 2)).flip(0).step_by(0, 1) + 0.0) as f32) as i32 % 7) as bf16).min(&x6.narrow(-2, 2, (U - 2)).flip(0).step_by(0, 1).powi(2));
    let (v16, v17) = scan([4, 5, U, 0], |i7, i8, i9| (x12[[i7, i8]], v5.get([i7, i8, i9, ((i9 + -3) - ((i9 * 0 + -1) / 4))]).unwrap_or((1f32 as bf16))), |(a10, a11), i7, i8, i9, i13| ((a10 * (if ((5 - i13) > i7) { a11 } else { v5[[(i7 % 4), i8, i9, i13]] })).clamp(-64.0, 64.0), ((a11 + x14[[((i7 + 1) % 4), i8, i9]]) + ((if (i13 + 0) >= 0 && (i13 + 0) < 0 { x15[[(i13 - i9).clamp(0, U - 1), i8, (i13 + 0), i7]] } else { (1f32 as bf16) }) % 3.0)).clamp(-64.0, 64.0)));
    let v18 = v5.powi(2);
    (v4, v16, v17, v18)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x3, x6, x12, x14, x15, to_v4, to_v16, to_v17, to_v18] = operands else { unreachable!() };
    seed_1000044::into((&mut to_v4.view_mut::<bf16>(), &mut to_v16.view_mut::<bf16>(), &mut to_v17.view_mut::<bf16>(), &mut to_v18.view_mut::<bf16>()), &x1.view::<bf16>(), &mut x2.view_mut::<bf16>(), &x3.view::<f16>(), &mut x6.view_mut::<bf16>(), &x12.view::<bf16>(), &x14.view::<bf16>(), &x15.view::<bf16>())?;
    Ok(())
}
}

mod seed_1000045 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const Q: usize = 5;
morok::__private::for_other! { ::morok_differential::morok {
#[morok(aot)]
pub fn seed_1000045(x1: &Tensor<f16, Q>, x2: f16) -> (Tensor<f16, 1, { Q + 6 }>, Tensor<f32, 1>) {
    let v3 = x1.pad([(4, 2)], x2).reshape([1, (Q + 6)]);
    let v4 = (({ let t = ((x1 + 0.0) as f32); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }).matmul(({ let t = ((x1.unsqueeze(1) + 0.0) as f32); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) })) + 0.0);
    (v3, v4)
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, to_v3, to_v4] = operands else { unreachable!() };
    seed_1000045::into((&mut to_v3.view_mut::<f16>(), &mut to_v4.view_mut::<f32>()), &x1.view::<f16>(), *x2.plain())?;
    Ok(())
}
}

mod seed_1000046 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(threads = 1, schedule = "v1 fuse=on streams=4 keep=on vectors=8 rows=6 bypass=on")]
pub fn seed_1000046<K>(x1: &Tensor<i16, K, K>, x2: f32, x3: &Tensor<f32, K>, x10: i64, x11: &Tensor<i16>, x12: i16, x13: i16, x14: i16, x15: i16, x17: i16, x20: &Tensor<f32, { K / 2 }>, x21: &Tensor<f32, { K / 2 }>, x23: &Tensor<f64, { K / 2 }>, x24: &Tensor<f64, { K / 2 }, { K / 2 }>, x26: &mut Tensor<i16, { K / 2 }>, x28: i16, x29: i64, u: usize) -> (Tensor<f32, K>, Tensor<f32, { K / 2 }>, Tensor<f64, { K / 2 }>, Tensor<i16, { K / 2 }>) {
    let v4 = (({ let t = (x1 as f32); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }).matmul(({ let t = x3; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) })) + 0.0);
    let v6 = x3.sinh();
    let v18 = { let mut a8 = x1.get([(x2 as i64), x10]).unwrap_or(1i16); let mut a9 = x11; if (0i16 < (-2i16)) { a8 = ((a8 - a9) + x12); } else if (x13 == x14) { a8 = ((a8 - 0i16) + x15.broadcast([K]).min()); } else { a8 = a9; } for r16 in (0..3).rev() { if (x15 <= 1i16) { a8 = ((a8 - x17) + (4i16 + ((4 as i64) as i16))); } else if ((r16 as i16) != x15) { a8 = ((a8 * x17) + (if (x15 != x13) { ((u as i64) as i16) } else { a8 })); } else { a8 = a9; } } a8 };
    let v22 = (tensor([(K / 2)], |i19| (((((v4.get([2 * i19 + 0 - 1]).unwrap_or(0.0f32) as i32 % 7) as f32) + ((v4.get([2 * i19 + 1 - 1]).unwrap_or(0.0f32) as i32 % 7) as f32)) + ((v4.get([2 * i19 + 1 - 1]).unwrap_or(0.0f32) as i32 % 7) as f32)) + ((v4.get([2 * i19 + 2 - 1]).unwrap_or(0.0f32) as i32 % 7) as f32))) + x20).maximum(x21);
    let v25 = (({ let t = x23.max(x23); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }).matmul(({ let t = x24; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) })) + 0.0);
    if (x28.min(x26.get([(0i64 + x29)]).unwrap_or(2i16)) != v18) { *x26.flip(-1) = tensor([(K / 2)], |i27| (i16::MAX as i16)); }
    let v30 = x26;
    (v6, v22, v25, v30)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x3, x10, x11, x12, x13, x14, x15, x17, x20, x21, x23, x24, x26, x28, x29, u, to_v6, to_v22, to_v25, to_v30] = operands else { unreachable!() };
    seed_1000046::into((&mut to_v6.view_mut::<f32>(), &mut to_v22.view_mut::<f32>(), &mut to_v25.view_mut::<f64>(), &mut to_v30.view_mut::<i16>()), &x1.view::<i16>(), *x2.plain(), &x3.view::<f32>(), *x10.plain(), &x11.view::<i16>(), *x12.plain(), *x13.plain(), *x14.plain(), *x15.plain(), *x17.plain(), &x20.view::<f32>(), &x21.view::<f32>(), &x23.view::<f64>(), &x24.view::<f64>(), &mut x26.view_mut::<i16>(), *x28.plain(), *x29.plain(), *u.plain::<i64>() as usize)?;
    Ok(())
}
}

mod seed_1000047 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const Q: usize = 0;
pub const U: usize = 0;
morok::__private::for_other! { ::morok_differential::morok {
#[morok(fast_math)]
pub fn seed_1000047(x1: &[[bool; U]; Q], x7: &[i32; 3], x12: &[[i32; 2]; U]) -> ([i32; Q], [[i64; 1]; Q], [[i32; 2]; Q]) {
    let v2 = (x1 as i32);
    let v3 = ((v2 - v2.max_keepdim(1)) - v2);
    let v8 = tensor([Q, U], |i4, i5| sum([3], |i6| (v3.get([i4, 1 * i5 + i6 - 1]).unwrap_or(2i32) * x7[[i6]]))).wrapping_add(v3).min(&v3);
    let v9 = v8.max();
    let v10 = select(v9 != 0, (v8 / v9), 0).prod_axis(1);
    let v11 = (v8 as i64).sum_keepdim(1);
    let v13 = ((v3.matmul(x12) + 1i32) + v9);
    (v10, v11, v13)
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x7, x12, to_v10, to_v11, to_v13] = operands else { unreachable!() };
    let (v10, v11, v13) = seed_1000047(x1.plain(), x7.plain(), x12.plain());
    *to_v10.plain() = v10;
    *to_v11.plain() = v11;
    *to_v13.plain() = v13;
    Ok(())
}
}

mod seed_1000048 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 fuse=on keep=on vectors=2 rows=1 task=10 bypass=off")]
pub fn seed_1000048<Q>(x2: &Tensor<f32, Q>, u: usize) -> (Tensor<f32, Q>, Tensor<f32, { ((Q + 4) - 1) / 4 }, u, Q>) {
    let v3 = (({ let t = x2; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }).cumsum(0) + 0.0);
    let v4 = v3.unsqueeze(1).broadcast([Q, u]).unsqueeze(0).broadcast([Q, Q, u]).reshape([Q, u, Q]).step_by(0, 4);
    (v3, v4)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, u, to_v3, to_v4] = operands else { unreachable!() };
    seed_1000048::into((&mut to_v3.view_mut::<f32>(), &mut to_v4.view_mut::<f32>()), &x2.view::<f32>(), *u.plain::<i64>() as usize)?;
    Ok(())
}
}

mod seed_1000049 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 keep=on chain=23 tile_rows=1 block_rows=13 block_columns=16 pack=on vectors=8 rows=7 task=9")]
pub fn seed_1000049<K, Q, V>(x1: &Tensor<f32, K, V, Q>) -> Tensor<f32, K, V, Q> {
    let v2 = x1;
    let v3 = (v2 - v2.powi(2).clamp(-2.0, 2.0).prod_keepdim(1));
    let v4 = (v3 * v3.powi(2).clamp(-2.0, 2.0).prod_keepdim(-2));
    v4
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, to_v4] = operands else { unreachable!() };
    seed_1000049::into(&mut to_v4.view_mut::<f32>(), &x1.view::<f32>())?;
    Ok(())
}
}

mod seed_1000050 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot)]
pub fn seed_1000050(x1: &Tensor<f32, 3, 4>, x4: &Tensor<i16, 3>, x6: &Tensor<f32, 13>, x7: &Tensor<f32, 13>, x13: f32) -> (Tensor<f32, 3, 3>, Tensor<f32, 13>, u8, f32, Tensor<f32, 13>, Tensor<f32, 13>, Tensor<f32, 13>) {
    let v5 = scatter_add([3, 3], [3, 4], |i2, i3| ([x4[i2], (2 * i2 + i2 + 3).rem_euclid(3)], (x1.get([i2, (i3 + -2)]).unwrap_or(4f32) * (((if (i2 + -2) >= 0 && (i2 + -2) < 3 { x4[(i2 + -2)] } else { 1i16 }) % 7) as f32))));
    let v8 = (x6 + x7);
    let v9 = (x6 * x7);
    let v10 = (x6 + v8);
    let v11 = (x6 as u8).sum_axis(0);
    let v12 = x6.maximum(v10).sum();
    let v14 = (x6 + x13);
    let v15 = (x6 * 0.25).round();
    let v16 = (x6 * 0.25).round().clamp(-1.0, 1.0).prod();
    let v20: Tensor<f32, 13> = tensor(|i18| ({ let t19 = v16; (t19 + t19) }));
    (v5, v9, v11, v12, v14, v15, v20)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x6, x7, x13, to_v5, to_v9, to_v11, to_v12, to_v14, to_v15, to_v20] = operands else { unreachable!() };
    let (v5, v9, v11, v12, v14, v15, v20) = seed_1000050(&x1.view::<f32>(), &x4.view::<i16>(), &x6.view::<f32>(), &x7.view::<f32>(), *x13.plain())?;
    to_v5.store(v5);
    to_v9.store(v9);
    *to_v11.plain() = v11;
    *to_v12.plain() = v12;
    to_v14.store(v14);
    to_v15.store(v15);
    to_v20.store(v20);
    Ok(())
}
}

mod seed_1000051 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const K: usize = 9;
morok::__private::for_other! { ::morok_differential::morok {
#[morok(schedule = "v1 fuse=on streams=16 keep=off vectors=2 rows=8 bypass=on")]
pub fn seed_1000051(x1: &Tensor<f16, K>, x2: &Tensor<f32, K>) -> i64 {
    let v3 = ((x1 + 0.0) as f32).minimum(x2);
    let v4 = ((x2 as i64) + (v3 as i64)).max_axis(0);
    v4
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, to_v4] = operands else { unreachable!() };
    let v4 = seed_1000051(&x1.view::<f16>(), &x2.view::<f32>())?;
    *to_v4.plain() = v4;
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
