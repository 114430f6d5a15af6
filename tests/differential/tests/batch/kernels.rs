// Written by `MOROK_BLESS=1 cargo test -p morok-differential up_to_date`.

use morok_differential::back_end::rustc::Call;

mod seed_1000000 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 block_columns=16 pack=on vectors=2 rows=1 task=2 bypass=off candidate=13 nest=1048576")]
pub fn seed_1000000(x2: &Tensor<f32, 18, 5>, x3: &Tensor<f32, 16, 5>, x8: &Tensor<f32, 18, 5>, x9: &Tensor<f32, 1>, x11: &Tensor<i64, 5>, x16: &Tensor<i64, 18>) -> (Tensor<f32, 18, 5>, Tensor<f32, 18, 5>, Tensor<i64, 18>) {
    let v4 = ({ let s = tensor([18, 16], |i, j| sum([5], |k| (x2[[i, k]] * x3[[j, k]]))); select(tensor([18, 16], |i, j| j <= i + 9), 0.25 * s, f32::NEG_INFINITY).softmax(1).matmul(x3) });
    let v10 = tensor([18, 5], |i5, i6| sum([1], |i7| ((if (i6 + i7 + 2) % 2 == 0 { x8.get([i5, (i6 + i7 + 2) / 2]).unwrap_or(0f32) } else { 0f32 }) * x9[i7])));
    let v12 = (v10 as i64);
    let v13 = x11;
    let v17 = (tensor([18], |i14| sum([5], |i15| (if ((i14 + 1) < (i15 + i14).min(i15)) { (v12[[i14, i15]] * v13[[i15]]) } else { 0i64 }))) - x16);
    (v4, v10, v17)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x3, x8, x9, x11, x16, to_v4, to_v10, to_v17] = operands else { unreachable!() };
    let (v4, v10, v17) = seed_1000000(&x2.view::<f32>(), &x3.view::<f32>(), &x8.view::<f32>(), &x9.view::<f32>(), &x11.view::<i64>(), &x16.view::<i64>())?;
    to_v4.store(v4);
    to_v10.store(v10);
    to_v17.store(v17);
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
#[morok(schedule = "v1 keep=off reshape=on nest=11")]
pub fn seed_1000002(x1: &Tensor<f32, 3>, x5: &Tensor<f16, 256, 3>, x7: &Tensor<i16, 256>, x11: &Tensor<i16>) -> (Tensor<f16, 256>, Tensor<i16, 256>) {
    let v4 = tensor([3], |i2| (prod([1], |i3| ({ let t = x1[[(i2 + i3 - 1).rem_euclid((3 as i64))]]; select(t.is_finite(), t.clamp(-1.0, 1.0).trunc(), t) })) + 0.0));
    let v6 = (({ let t = (v4 as f16); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t as f16) }).matmul(({ let t = x5.permute([1, 0]); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t as f16) })) + 0.0);
    let v10 = tensor([256], |i8| (prod([4], |i9| (x7[i8] >> (x7.get([(i8 + 0)]).unwrap_or(2i16) as u8))) as usize as i16));
    let v13 = v10.wrapping_sub(({ let t12 = x11; (t12 ^ t12) }));
    (v6, v13)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, x7, x11, to_v6, to_v13] = operands else { unreachable!() };
    let (v6, v13) = seed_1000002(&x1.view::<f32>(), &x5.view::<f16>(), &x7.view::<i16>(), &x11.view::<i16>())?;
    to_v6.store(v6);
    to_v13.store(v13);
    Ok(())
}
}

mod seed_1000003 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 reshape=on")]
pub fn seed_1000003(x1: &Tensor<u64, 2, 64>, x14: &Tensor<f32, 2, 192>, x15: f32, x16: &Tensor<f32, 2>, x19: &Tensor<f32, 2, 192>) -> (Tensor<u64, 2, 64>, Tensor<f32, 2, 2>) {
    let v2 = (x1 | x1);
    let v3 = v2.cumsum(-1);
    let v6 = tensor([2, 192], |i4, i5| (if i5 % 3 == 1 { v3[[i4, i5 / 3]] } else { v3[[i4, 64 - 1 - i5 / 3]] }));
    let v13 = tensor([192, 2], |i7, i8| (if (i8 + -2) >= 0 && (i8 + -2) < 2 { tensor([2], |i9| tensor([1], |i10| min([4, 1], |i11, i12| v6[[i8, i7]])).get([((-1 - i7) % 5)]).unwrap_or(2u64))[(i8 + -2)] } else { 1u64 }));
    let v17 = x14.rem_euclid(((x15 + x16.unsqueeze(1)) - (v13.permute([1, 0]) as f32).copysign(x16.unsqueeze(1).max(-1.0))));
    let v20 = (({ let t = x19; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }).matmul(({ let t = (v17.permute([1, 0]) + x14.permute([1, 0])); select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) })) + 0.0);
    (v3, v20)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x14, x15, x16, x19, to_v3, to_v20] = operands else { unreachable!() };
    seed_1000003::into((&mut to_v3.view_mut::<u64>(), &mut to_v20.view_mut::<f32>()), &x1.view::<u64>(), &x14.view::<f32>(), *x15.plain(), &x16.view::<f32>(), &x19.view::<f32>())?;
    Ok(())
}
}

mod seed_1000004 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 reshape=on")]
pub fn seed_1000004<H>(x2: &Tensor<f32, H, 3>, x4: &Tensor<f32, 22, 4>, x5: &Tensor<f32, 24, 4>, v: usize) -> (Tensor<f32, H, H>, Tensor<i32, v>) {
    let v3 = tensor([H, H], |i, j| max([3], |k| (x2[[i, k]] - x2[[j, k]])));
    let v6 = ({ let s = tensor([22, 24], |i, j| sum([4], |k| (x4.clamp(-2.0, 2.0)[[i, k]] * x5.clamp(-2.0, 2.0)[[j, k]]))); (s.sum_axis(1).sum_axis(0) + s.min_axis(0).min_axis(0)) });
    let v7 = ({ let x = x5; let y = x * 0.37 + x.flip(1) * 0.11; (y == y.min_keepdim(0)).any_keepdim(0) });
    let v9 = (v7 | (({ let t8 = v6; t8.clamp(-2048.0, 2048.0).powi(2) }) > v6));
    let v12 = scatter_add([v], [1, 4], |i10, i11| ([(v - 1)], ((v9.get([i10, (i11 + 1)]).unwrap_or(false) as i32) * (v9.get([i10, (i10 + 1)]).unwrap_or(true) as i32))));
    (v3, v12)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x4, x5, v, to_v3, to_v12] = operands else { unreachable!() };
    seed_1000004::into((&mut to_v3.view_mut::<f32>(), &mut to_v12.view_mut::<i32>()), &x2.view::<f32>(), &x4.view::<f32>(), &x5.view::<f32>(), *v.plain::<i64>() as usize)?;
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
pub fn seed_1000005(x2: &Tensor<u16, H, 2>, x3: &Tensor<u16, 2, V>, x6: &Tensor<f64, V, H>, x7: i32, x10: &Tensor<i64>, x15: u16) -> (Tensor<u16, { (((H + (2 + W)) + 1) / 2) - 1 }>, Tensor<u16, { (((H + (2 + W)) + 1) / 2) - 1 }>, Tensor<i64, { (((H + (2 + W)) + 1) / 2) - 1 }>, Tensor<f64, { (((H + (2 + W)) + 1) / 2) - 1 }>) {
    let v5 = x3.reshape([1, 2, V]);
    let v9 = x2.reshape([2, H]).pad_wrap([(0, 0), (2, W)]).pad_wrap([(0, 0), (0, 1)]);
    let v11 = v9[[..,((((H + (2 + W)) + 1) / 3)) as i64..((((H + (2 + W)) + 1) / 3)) as i64 + (((H + (2 + W)) + 1) / 2)]].reshape([2, (((H + (2 + W)) + 1) / 2)])[[x10.clamp(0, 2 - 1)]].narrow(0, (x7 as i64).rem_euclid(2), ((((H + (2 + W)) + 1) / 2) - 1));
    let (v17, v18, v19) = scan([((((H + (2 + W)) + 1) / 2) - 1)], || (x15, (x6.get([2i64, ((2i64 * -1 + 3) / 4)]).unwrap_or(2f64) as i64), (v5.get([3i64.rem_euclid(1), ((4 - 2i64) % 4), ((1i64 * -1 + 2) / 3)]).unwrap_or(1u16) as f64)), |(a12, a13, a14), i16| ((a12 + (2i64 as u16)), (a13 - (if ((a14 as i64) < (x15 as i64)) { (a14 as i64) } else { a13 })), (a14 * (f64::NAN * a14))));
    (v11, v17, v18, v19)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x3, x6, x7, x10, x15, _, to_v11, to_v17, to_v18, to_v19] = operands else { unreachable!() };
    let (v11, v17, v18, v19) = seed_1000005(&x2.view::<u16>(), &x3.view::<u16>(), &x6.view::<f64>(), *x7.plain(), &x10.view::<i64>(), *x15.plain())?;
    to_v11.store(v11);
    to_v17.store(v17);
    to_v18.store(v18);
    to_v19.store(v19);
    Ok(())
}
}

mod seed_1000006 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot)]
pub fn seed_1000006<H, V>(x1: &Tensor<i32, H, V>, x4: &Tensor<f32, 1, V>, x7: &Tensor<f32, 1, { V - 2 }>, x13: &Tensor<f32, 1>, x14: &Tensor<f32, 2>) -> (Tensor<f32, H, V>, Tensor<f32, 1, { V - 2 }>, Tensor<f32, 1>, Tensor<f32, 1>) {
    let v2 = ((x1 % 7) as f32);
    let v3 = (v2 - v2.powi(2).sum_keepdim(-1));
    let v8 = (tensor([1, (V - 2)], |i5, i6| ((((x4[[i5, 1 * i6 + 1 - 0]] - x4[[i5, 1 * i6 + 2 - 0]]) + x4[[i5, 1 * i6 + 2 - 0]]) + x4[[i5, 1 * i6 + 2 - 0]]) + x4[[i5, 1 * i6 + 2 - 0]])) + x7);
    let v10 = tensor([1], |i9| ((v2.get([i9, ((i9 >> 1) + ((5 * i9 + i9 + -1) & 3))]).unwrap_or(0f32) + 3f32) % 3.0));
    let v15 = tensor([1], |i11| sum([2], |i12| (if (i11 - i12 + 1) % 2 == 0 { (x13.get([(i11 - i12 + 1) / 2]).unwrap_or(0f32) * x14[i12]) } else { 0f32 })));
    (v3, v8, v10, v15)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x7, x13, x14, to_v3, to_v8, to_v10, to_v15] = operands else { unreachable!() };
    let (v3, v8, v10, v15) = seed_1000006(&x1.view::<i32>(), &x4.view::<f32>(), &x7.view::<f32>(), &x13.view::<f32>(), &x14.view::<f32>())?;
    to_v3.store(v3);
    to_v8.store(v8);
    to_v10.store(v10);
    to_v15.store(v15);
    Ok(())
}
}

mod seed_1000007 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 reshape=on")]
pub fn seed_1000007<const Q: usize, const U: usize>(x1: &Tensor<f32, 2, Q, U>, x2: &mut Tensor<f32, 2, Q, U>, x3: f32, x4: &Tensor<f32, { Q.min(U) }>, x5: f64, x12: &Tensor<f32, 2>) -> (Tensor<f32, 2, Q, U>, Tensor<f32, 2, U>) {
    if (x4[1i64.rem_euclid((Q.min(U)))] < x3) { *x2.diagonal() = (if ((x3 * x3) <= x3) { x2.diagonal().min(&x4) } else { select((x5 > (x4 as f64)), x2.diagonal(), x2.diagonal()) }); }
    let v6 = x2;
    let v7 = (v6 - v6.min_keepdim(-1));
    let v8 = x1.relu();
    let v11 = tensor([2, U], |i9, i10| v8.get([i9, (i10 + -1).saturating_sub((4 * i10 + i10 + -2)), i10]).unwrap_or(2f32));
    let v13 = (v11 * (x12.unsqueeze(1).maximum(x3) * (v11 * 0.25).round()));
    (v7, v13)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x3, x4, x5, x12, to_v7, to_v13] = operands else { unreachable!() };
    let (v7, v13) = seed_1000007::<1, 1, _>(&x1.view::<f32>(), &mut x2.view_mut::<f32>(), *x3.plain(), &x4.view::<f32>(), *x5.plain(), &x12.view::<f32>())?;
    to_v7.store(v7);
    to_v13.store(v13);
    Ok(())
}
}

mod seed_1000009 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const H: usize = 7;
pub const V: usize = 17;
morok::kernel! {
#[morok(schedule = "v1 reshape=on")]
pub fn seed_1000009(x2: &[[f32; 6]; 4], x3: &[[f32; 6]; 20], x8: &[u8; 6]) -> [u8; 6] {
    let v4 = ({ let s = tensor([4, 20], |i, j| sum([6], |k| (x2[[i, k]] * x3[[j, k]]))); s.cumsum(1).max_axis(1).sum_axis(0) });
    let v9 = tensor(|i5| (fold(V, (v4 as u8), |a6, i7| (a6.rotate_left((v4 as u8) as u32) + (2i64 as u8))) - (if (1u8 < x8[i5]) { (v4 as u8) } else { ((H as i64) as u8) })));
    v9
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x3, x8, _, _, to_v9] = operands else { unreachable!() };
    seed_1000009::into(to_v9.plain(), x2.plain(), x3.plain(), x8.plain());
    Ok(())
}
}

mod seed_1000010 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 streams=10 tile_rows=1 depth=16 block_rows=4096 block_columns=17 vectors=8 rows=1 task=1048576 bypass=off reshape=on candidate=12")]
pub fn seed_1000010<V>(x1: &Tensor<f32, 2>, x5: &Tensor<f32, 5>, x7: &mut Tensor<f32, 2>, x11: &Tensor<f32, 1>, x15: &Tensor<f32, V, 2>, x16: &Tensor<f32, 2, 2>, x22: &Tensor<f32, V, 2>, h: usize, q: usize) -> (Tensor<f32, 1>, Tensor<f32, 2, 2>, Tensor<f32, V, 2>) {
    let v2 = (-x1);
    let v6 = tensor([1], |i3| sum([5], |i4| (v2.get([2 * i3 + i4 - 1]).unwrap_or((-2f32)) * x5[[i4]])));
    *x7[[(0) as i64..(0) as i64 + 1]].step_by(0, 2).flip(-1) = v6;
    let (v13, v14) = tensor(|i8| { let t10 = (({ let t9 = 0f32; t9.powi(2) }) % 3.0); (v6[i8].max(x11[(i8 / 2)]), tensor([h], |i12| t10)[(q - i8).clamp(0, h - 1)]) });
    let v17 = x15.powi(2);
    let v18 = x16.powi(2);
    let v23 = (tensor([V, 2], |i19, i20| sum([2], |i21| (if (x22[[(V - 1), i20]] != v18[[i21, i20]]) { (v17[[i19, i21]] * v18[[i21, i20]]) } else { 0f32 }))) - v13);
    (v14, v18, v23)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, x7, x11, x15, x16, x22, h, q, to_v14, to_v18, to_v23] = operands else { unreachable!() };
    let (v14, v18, v23) = seed_1000010(&x1.view::<f32>(), &x5.view::<f32>(), &mut x7.view_mut::<f32>(), &x11.view::<f32>(), &x15.view::<f32>(), &x16.view::<f32>(), &x22.view::<f32>(), *h.plain::<i64>() as usize, *q.plain::<i64>() as usize)?;
    to_v14.store(v14);
    to_v18.store(v18);
    to_v23.store(v23);
    Ok(())
}
}

mod seed_1000011 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 chain=23 depth=17 pack=on rows=2 bypass=on reshape=off nest=15")]
pub fn seed_1000011<V, R>(x2: &Tensor<f64, R, 6>, x3: &Tensor<f64, 23, 6>, x5: &Tensor<f64, R, 6>, x6: &Tensor<f64, 6, V>, x11: f64, x12: &Tensor<u16>, w: usize, z: usize) -> (f64, Tensor<f64, R, V>, Tensor<f64, { (R + (w + 2)) + 9 }, { (V + 12) + (z + 1) }>) {
    let v4 = ({ let s = tensor([R, 23], |i, j| sum([6], |k| (x2.clamp(-2.0, 2.0)[[i, k]] * x3[[j, k]]))); s.clamp(-1.0, 1.0).prod_axis(1).sum_axis(0) });
    let v7 = tensor([R, V], |i, j| (sum([6], |k| if (({ let t = x6[[k, j]]; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }) > 1f64) && k < j { (({ let t = x5[[i, k]]; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }) * ({ let t = x6[[k, j]]; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) })) } else { 0f64 }) + 0f64));
    let v8 = (v7 * v7);
    let v14 = fold(4, (x11, x12), |(a9, a10), i13| ((a9.copysign((a10 as f64).max(-1.0)) + a9), (a10.count_ones() as u16))).0;
    let v15 = v7.reshape([V, R]).t().pad([(w, 2), (9, 3)], v14).pad([(9, 0), (z, 1)], (-0.0f64));
    (v4, v8, v15)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x3, x5, x6, x11, x12, w, z, to_v4, to_v8, to_v15] = operands else { unreachable!() };
    let (v4, v8, v15) = seed_1000011(&x2.view::<f64>(), &x3.view::<f64>(), &x5.view::<f64>(), &x6.view::<f64>(), *x11.plain(), &x12.view::<u16>(), *w.plain::<i64>() as usize, *z.plain::<i64>() as usize)?;
    *to_v4.plain() = v4;
    to_v8.store(v8);
    to_v15.store(v15);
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
pub fn seed_1000013(x4: &Tensor<u64, 1>, x5: &Tensor<u64, 3>, x7: &Tensor<i32, 1, 1>) -> (Tensor<i32, 1, 1>, Tensor<i32, 1>) {
    let v6 = tensor([1], |i2| sum([3], |i3| (if (i2 - i3 + 0) % 2 == 0 { (x4.get([(i2 - i3 + 0) / 2]).unwrap_or(0u64) * x5[i3]) } else { 0u64 })));
    let v8 = (v6 as i32);
    let v9 = x7;
    let v12 = tensor([1], |i10| sum([1], |i11| (if (i10 != ((3 - i10) % 2)) { (v8[[i11]] * v9[[i11, i10]]) } else { 0i32 })));
    let v13 = v12;
    let v14 = (v13 * v13.min_keepdim(0));
    let v15 = ((((v14 - v14.pow(2).min_keepdim(-1)) >> v14) as usize).min(3usize + 1) as i32);
    let v17 = tensor([1], |i16| v15[i16].rotate_left((v15[i16] * ((i16 / 2 + (i16 + i16) % 3) as i32)) as u32));
    (v9, v17)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x4, x5, x7, to_v9, to_v17] = operands else { unreachable!() };
    let (v9, v17) = seed_1000013(&x4.view::<u64>(), &x5.view::<u64>(), &x7.view::<i32>())?;
    to_v9.store(v9);
    to_v17.store(v17);
    Ok(())
}
}

mod seed_1000014 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const V: usize = 11;
morok::kernel! {
#[morok(aot, fast_math, schedule = "v1 streams=2 vectors=1 task=1048576 nest=3")]
pub fn seed_1000014(x1: &Tensor<i8, 1, V, V, V>, x5: &mut Tensor<i8, V, 4, 4>) -> (i8, Tensor<i8, V, 4, 4>) {
    let v2 = einsum("abbb->b", x1);
    let v3 = (v2 / 7i8).sum_axis(-1);
    x5[[(4 - 0i64).rem_euclid(V), 0, ((if 2i64 >= 0 && 2i64 < V { v2[2i64] } else { 127i8 }) as i64).rem_euclid(4)]] = x5[[(4 - 0i64).rem_euclid(V), 0, ((if 2i64 >= 0 && 2i64 < V { v2[2i64] } else { 127i8 }) as i64).rem_euclid(4)]];
    let v9 = tensor([V, 4, 4], |i6, i7, i8| x5[[i6, i7, i8 / 8]]);
    (v3, v9)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, to_v3, to_v9] = operands else { unreachable!() };
    seed_1000014::into((to_v3.plain(), &mut to_v9.view_mut::<i8>()), &x1.view::<i8>(), &mut x5.view_mut::<i8>())?;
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
pub fn seed_1000016(x2: &Tensor<f32, 16, 6>, x3: &Tensor<f32, 16, 6>) -> f32 {
    let v4 = ({ let s = tensor([16, 16], |i, j| sum([6], |k| (x2[[i, k]] * x3.clamp(-2.0, 2.0)[[j, k]]))); s.cumsum(1).clamp(-1.0, 1.0).prod_axis(1).min_axis(0) });
    v4
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x3, to_v4] = operands else { unreachable!() };
    seed_1000016::into(to_v4.plain(), &x2.view::<f32>(), &x3.view::<f32>())?;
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
#[morok(schedule = "v1 fuse=off vectors=4 task=19 bypass=off reshape=off nest=7")]
pub fn seed_1000018(x2: &Tensor<f32, 13, 3, 11>, x15: f32) -> (Tensor<f32, 13, 3, 11>, Tensor<bool, 13, 3, 3, 11>, Tensor<bool, 13, 3, 3, 11>, Tensor<f32, 11, 13, 3>) {
    let v4 = x2.cumsum(2);
    let v8 = (v4.cumsum(-1) - v4);
    let v9 = tensor([11, 13, 3], |i7, i5, i6| v8[[i5, i6, 11 - 1 - i7]]);
    let (v16, v17) = tensor([13, 3, 3, 11], |i10, i11, i12, i13| { let t14 = (((v9[[i13, i10, (i12 - 1).max(0)]] > 1f32) ^ true) || ((((i13 - i13) * 6 + ((i13 + 2) / 2 + (13 - i12) % 3)) % 3) > (i13 + 0))); (((((i13 + i13) as i8 as i64 + i12 as u8 as i64) > 1i64) || (x15 >= (t14 as f32))), (t14 || ((2 * i12 + i12 + 0) == (11 - i13)))) });
    let v21 = tensor([11, 13, 3], |i18, i19, i20| (((v9.get([i18, i19, 1 * i20 + 4 - 1]).unwrap_or((-3f32)) - v9.get([i18, i19, 1 * i20 + 2 - 1]).unwrap_or((-3f32))) - v9.get([i18, i19, 1 * i20 + 3 - 1]).unwrap_or((-3f32))) + v9.get([i18, i19, 1 * i20 + 1 - 1]).unwrap_or((-3f32))));
    (v4, v16, v17, v21)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x15, to_v4, to_v16, to_v17, to_v21] = operands else { unreachable!() };
    let (v4, v16, v17, v21) = seed_1000018(&x2.view::<f32>(), *x15.plain())?;
    to_v4.store(v4);
    to_v16.store(v16);
    to_v17.store(v17);
    to_v21.store(v21);
    Ok(())
}
}

mod seed_1000020 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 reshape=on")]
pub fn seed_1000020<H, Q, V>(x1: &Tensor<u32, 3, Q, Q>, x2: &mut Tensor<u32, 3, Q, Q>, x7: &Tensor<u32, 2, H, V>, u: usize) -> Tensor<u32, 3, Q, Q> {
    *x2.flip(0).flip(-2).diagonal() = tensor([3, Q], |i3, i4| min([u], |i5| ({ let t6 = x2.get([i3, (i4 + 0), i4]).unwrap_or(0u32); (t6 + x1[[i3, 1i64.clamp(0, Q - 1), i4]]) })));
    let v8 = (x7 - x7.wrapping_add(x7));
    let v12: Tensor<u32, 3, Q, Q> = tensor(|i9, i10, i11| ((if ((i11 * 1 + -2) / 2) >= 0 && ((i11 * 1 + -2) / 2) < V { v8[[(3 * i11 + i10 + 2).clamp(0, 2 - 1), (i11 + 4).rem_euclid(H), ((i11 * 1 + -2) / 2)]] } else { 0u32 }) * x1[[i9, i10, i11]]));
    v12
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x7, u, to_v12] = operands else { unreachable!() };
    let v12 = seed_1000020(&x1.view::<u32>(), &mut x2.view_mut::<u32>(), &x7.view::<u32>(), *u.plain::<i64>() as usize)?;
    to_v12.store(v12);
    Ok(())
}
}

mod seed_1000021 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 candidate=15")]
pub fn seed_1000021(x1: &Tensor<f32, 3, 4>, x2: &mut Tensor<f32, 3, 4>, x7: &Tensor<f32, 3, 1>, x8: &Tensor<f32, 3>) -> (Tensor<f32, 1, 3>, Tensor<f32, 1, 3>, Tensor<f32, 3, 4, 1>) {
    *x2.diagonal() = x2.diagonal();
    let v3 = ({ let all = x2; tensor([3], |row| all[row]) }).reshape([1, 3, 4]).t().contiguous();
    let (v9, v10) = tensor([1, 3], |i4, i5| { let t6 = (x1.get([(i5 + 2), i4.rem_euclid(4)]).unwrap_or(1f32) * v3.get([(i4 + 1), (-1i64), i5]).unwrap_or(0f32)); (select((t6 > 1f32), t6, t6), ((if (t6 as i64) >= 0 && (t6 as i64) < 3 { x7[[(t6 as i64), i5.rem_euclid(1)]] } else { 3f32 }) - x8[i5])) });
    let v16 = tensor([3, 4, 1], |i11, i12, i13| prod([5, 50], |i14, i15| v3.permute([2, 1, 0])[[i11, (i12 + i14 - 1).clamp(0, (4 as i64) - 1), (i13 + i15 - 1).clamp(0, (1 as i64) - 1)]].clamp(-1.0, 1.0)));
    (v9, v10, v16)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x7, x8, to_v9, to_v10, to_v16] = operands else { unreachable!() };
    seed_1000021::into((&mut to_v9.view_mut::<f32>(), &mut to_v10.view_mut::<f32>(), &mut to_v16.view_mut::<f32>()), &x1.view::<f32>(), &mut x2.view_mut::<f32>(), &x7.view::<f32>(), &x8.view::<f32>())?;
    Ok(())
}
}

mod seed_1000022 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 candidate=15")]
pub fn seed_1000022<H>(x1: &Tensor<i64, H, H, 3>, x11: &mut Tensor<i64, { H + 3 }>, x12: &Tensor<f64, { ((((H + 3) - 3) + 2) - 1) / 2 }>, x14: &mut Tensor<i64>, x15: &Tensor<i64>, x16: &Tensor<f64, 23, 5>, x17: &Tensor<f64, 15, 5>, r: usize) -> (Tensor<i64, { H + 3 }>, Tensor<i64, { H + 3 }>, Tensor<i64, { H + 3 }>, Tensor<f64, 23, 5>) {
    let v9 = scatter_add([(H + 3)], [H, H, 3], |i6, i7, i8| ([i7 * 1 + i8], x1[[i6, i7, (i8 - 1).max(0)]]));
    let v10 = scatter_add([(H + 3)], [H, H, 3], |i6, i7, i8| ([i7 * 1 + i8], (if ((-2 - i7) % 3) >= 0 && ((-2 - i7) % 3) < H { x1[[((-2 - i7) % 3), (i7 - 1).max(0), i8]] } else { 0i64 })));
    *x11.narrow(0, r, ((H + 3) - 3)).step_by(0, 2).flip(-1) ^= ((4i64 ^ (x12.max(-9.0).to_bits() as i64)) | 1);
    let v13 = x11;
    *x14 = x15;
    let v18 = ({ let s = tensor([23, 15], |i, j| sum([5], |k| (x16.clamp(-2.0, 2.0)[[i, k]] * x17.clamp(-2.0, 2.0)[[j, k]]))); select(tensor([23, 15], |i, j| j <= i), 0.25 * s, f64::NEG_INFINITY).softmax(1).matmul(x17.clamp(-2.0, 2.0)) });
    (v9, v10, v13, v18)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x11, x12, x14, x15, x16, x17, r, to_v9, to_v10, to_v13, to_v18] = operands else { unreachable!() };
    let (v9, v10, v13, v18) = seed_1000022(&x1.view::<i64>(), &mut x11.view_mut::<i64>(), &x12.view::<f64>(), &mut x14.view_mut::<i64>(), &x15.view::<i64>(), &x16.view::<f64>(), &x17.view::<f64>(), *r.plain::<i64>() as usize)?;
    to_v9.store(v9);
    to_v10.store(v10);
    to_v13.store(v13);
    to_v18.store(v18);
    Ok(())
}
}

mod seed_1000023 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, fast_math, schedule = "v1 reshape=on")]
pub fn seed_1000023<const H: usize, const Q: usize, const U: usize, const V: usize, const R: usize, const W: usize>(x1: &Tensor<f32, V, 3>, x5: &Tensor<bool, H, U>, x12: &Tensor<f32, R, 6>, x13: &Tensor<f32, R, 6>) -> (Tensor<f32, Q>, Tensor<bool, H, U>, Tensor<f32, R, 6>, Tensor<bool, { (H + (W + 2)).min((U + 1)) }>) {
    let v4 = scatter_add([Q], [V, 3], |i2, i3| ([i2.clamp(0, Q - 1)], ((if (i3 + -1) >= 0 && (i3 + -1) < 3 { x1[i2][(i3 + -1)] } else { 1f32 }) / 2.0).floor()));
    let v6 = (!x5);
    let (v10, v11) = tensor([H, U], |i7, i8| { let t9 = (x5[[i7, i8.rem_euclid(U)]] || (x5.get([i7, (i8 + 2)]).unwrap_or(false) || (if i8 >= 0 && i8 < U { v6[[(i7 / 2), i8]] } else { true }))); (t9, (v6.get([(i7 + 2), i8]).unwrap_or(false) != t9)) });
    let v14 = ({ let s = tensor([R, R], |i, j| sum([6], |k| (x12.clamp(-2.0, 2.0)[[i, k]] * x13[[j, k]]))); select(tensor([R, R], |i, j| j == 0 || j % 8 >= 5), 0.25 * s, f32::NEG_INFINITY).softmax(1).matmul(x13) });
    let v15 = ({ let all = ({ let all = v11; tensor([H], |row| all[row]) }).pad([(W, 2), (0, 1)], (x1.get([7i64, (((3i64 * -1 + 2) / 5) * (0i64 + 1)).clamp(0, 3 - 1)]).unwrap_or(2f32) > 1f32)).diagonal(); tensor([((H + (W + 2)).min((U + 1)))], |row| all[row]) });
    (v4, v10, v14, v15)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, x12, x13, _, _, to_v4, to_v10, to_v14, to_v15] = operands else { unreachable!() };
    let (v4, v10, v14, v15) = seed_1000023::<7, 9, 9, 17, 24, 2, _>(&x1.view::<f32>(), &x5.view::<bool>(), &x12.view::<f32>(), &x13.view::<f32>())?;
    to_v4.store(v4);
    to_v10.store(v10);
    to_v14.store(v14);
    to_v15.store(v15);
    Ok(())
}
}

mod seed_1000024 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(helper)]
fn call16(p14: i64, p15: i64) -> i64 {
    (p14 * (p15 - p14))
}
#[morok(aot, threads = 1)]
pub fn seed_1000024<H>(x1: &Tensor<i64, 17, 4, H>, x4: &Tensor<i64>, x5: i64, x7: i64, x9: &Tensor<u8, 17, 4, 4>, x11: &Tensor<i32, 7, H, 17>, x13: &Tensor<i64, 7, H>) -> (Tensor<u8, H, 17, 4>, Tensor<i64, 7, H, H>, Tensor<i64, 7, H, H>) {
    let v8 = { let mut a2 = x4; let mut a3 = x5; for r6 in 1..3 { if (r6 > 1i64) { break; } a3 = ((if x4 == 0 { 1 } else { (a3 / x4) }) + (x7 % 1i64)); } a2 };
    let v10 = einsum("abc,abd->cad", (x1 as u8), x9);
    let v12 = (x11 as i64).matmul(v8.broadcast([7, 17, H])).signum().rotate_right(v8 as u32);
    let v17 = call16(v12, (x13.unsqueeze(1) + (H as i64)));
    (v10, v12, v17)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x5, x7, x9, x11, x13, to_v10, to_v12, to_v17] = operands else { unreachable!() };
    let (v10, v12, v17) = seed_1000024(&x1.view::<i64>(), &x4.view::<i64>(), *x5.plain(), *x7.plain(), &x9.view::<u8>(), &x11.view::<i32>(), &x13.view::<i64>())?;
    to_v10.store(v10);
    to_v12.store(v12);
    to_v17.store(v17);
    Ok(())
}
}

mod seed_1000025 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 reshape=on")]
pub fn seed_1000025(x1: &Tensor<u8, 2, 9>, x14: &Tensor<u8, 2, 9>, x15: &Tensor<u8, 9, 9>, x22: &mut Tensor<f32>, r: usize, w: usize) -> (Tensor<u8, 9, 2>, Tensor<f32, 2, 9>, f32, Tensor<u8, 10>) {
    let v4 = (tensor([2, 9], |i2, i3| ((x1.get([1 * i2 + 2 - 1, 1 * i3 + 1 - 1]).unwrap_or(2u8) - x1.get([1 * i2 + 0 - 1, 1 * i3 + 0 - 1]).unwrap_or(2u8)) + x1.get([1 * i2 + 2 - 1, 1 * i3 + 2 - 1]).unwrap_or(2u8))).div_euclid(2u8) * [[2u8, 0u8, 2u8, 0u8, 1u8, 4u8, (u8::MIN as u8), 2u8, 2u8], [1u8, 0u8, 4u8, 3u8, 0u8, 4u8, 4u8, 0u8, (u8::MAX as u8)]]);
    let v9 = tensor([9, 2], |i5, i6| sum([r, 0], |i7, i8| v4.permute([1, 0]).get([i5 + i7 - 3, i6 + i8 - 1]).unwrap_or(2u8)));
    let v13 = tensor([2, 9], |i10, i11| sum([6], |i12| v4[[i10, (i11 + i12 - 1).rem_euclid((9 as i64))]]));
    let v16 = (v13 >> (x14 as u8));
    let v17 = x15;
    let v21 = (((tensor([2, 9], |i18, i19| sum([9], |i20| (v16[[i18, i20]] * v17[[i20, i19]]))) + 1u8) % 7) as f32).log_softmax(1);
    if (((x22 as u64) - ((if (2 * 2i64 + 1i64 + 4) >= 0 && (2 * 2i64 + 1i64 + 4) < 2 && (x22 as i64) >= 0 && (x22 as i64) < 9 { v16[[(2 * 2i64 + 1i64 + 4), (x22 as i64)]] } else { 0u8 }) as u64)) >= 4u64) { *x22 = ((v16[[(3i64 - 2i64).rem_euclid(2), 2i64.clamp(0, 9 - 1)]] % 7) as f32); }
    let v23 = x22;
    let v24 = ({ let size = 9; v17.reshape([size, 9]) }).pad_edge([(0, 1), (w, 1)])[[..,((9 + (w + 1)) - 1)]].flip(0);
    (v9, v21, v23, v24)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x14, x15, x22, r, w, to_v9, to_v21, to_v23, to_v24] = operands else { unreachable!() };
    seed_1000025::into((&mut to_v9.view_mut::<u8>(), &mut to_v21.view_mut::<f32>(), to_v23.plain(), &mut to_v24.view_mut::<u8>()), &x1.view::<u8>(), &x14.view::<u8>(), &x15.view::<u8>(), &mut x22.view_mut::<f32>(), *r.plain::<i64>() as usize, *w.plain::<i64>() as usize)?;
    Ok(())
}
}

mod seed_1000026 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const R: usize = 24;
morok::kernel! {
#[morok(schedule = "v1 tile_rows=1 tile_vectors=3 block_columns=4096 pack=on bypass=on reshape=on nest=15")]
pub fn seed_1000026(x2: &[u8; 1], x3: &[u16; 1], x8: &mut [f32; 1], x9: f32, x10: &[[f32; 5]; R], x11: &[[f32; 5]; 18]) -> ([f32; 1], f32, [[f32; 5]; R]) {
    let v4 = (((x2 as u16) - x3) * ((x2 as u16) - x3)).sum_axis(-1);
    let v5 = einsum("a->a", ((x2 % 7) as f32));
    let v7 = tensor([1], |i6| ((if ((-3f32) >= v5.get([i6]).unwrap_or(4f32)) { v5[i6] } else { (if (i6 + 1) >= 0 && (i6 + 1) < 1 { v5[(i6 + 1)] } else { (-2f32) }) }) / 2.0).floor());
    *x8.flip(-1).flip(-1) += x9;
    let v12 = ({ let s = tensor([R, 18], |i, j| sum([5], |k| (x10[[i, k]] * x11[[j, k]]))); s.cumsum(1).clamp(-1.0, 1.0).prod_axis(1).sum_axis(0) });
    let v15 = tensor([R, 5], |i13, i14| ((v4 % 7) as f32));
    (v7, v12, v15)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x2, x3, x8, x9, x10, x11, to_v7, to_v12, to_v15] = operands else { unreachable!() };
    let (v7, v12, v15) = seed_1000026(x2.plain(), x3.plain(), x8.plain(), *x9.plain(), x10.plain(), x11.plain());
    *to_v7.plain() = v7;
    *to_v12.plain() = v12;
    *to_v15.plain() = v15;
    Ok(())
}
}

mod seed_1000027 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
const C13: [f32; 4] = [1f32, 1f32, 3f32, (-3f32)];
#[morok(aot, fast_math)]
pub fn seed_1000027<const Q: usize, const U: usize, const V: usize, const R: usize>(x1: &Tensor<u8, U, V, U>, x6: &Tensor<f32, R, 4>, x7: &Tensor<f32, R, 4>, x11: i64, x14: &Tensor<f32, 4>, x17: &Tensor<u8, V>, x22: &Tensor<u8, U>, x23: &Tensor<u8, U>) -> (Tensor<f32, R, 4>, Tensor<f32, R, 4>, Tensor<f32, { R + R }>, Tensor<u8, U>) {
    let v4 = tensor([U, V], |i2, i3| (((if (i2 + -2) >= 0 && (i2 + -2) < V { x1[[(i2 / 4), (i2 + -2), i2]] } else { 1u8 }) - (!x1.get([(i2 + -2), i3, (i3 - i2)]).unwrap_or(0u8))) - (((x1.get([i2, (i2 + i2), i2]).unwrap_or((u8::BITS as u8)) as u64) >> (((U as i64) as u64) as u8)) as u8)));
    let v8 = ({ let s = tensor([R, R], |i, j| sum([4], |k| (x6.clamp(-2.0, 2.0)[[i, k]] * x7[[j, k]]))); select(tensor([R, R], |i, j| j == 0 || j % 8 >= 5), 0.25 * s, f32::NEG_INFINITY).softmax(1).matmul(x7) });
    let v12 = x6.scan_axis(-1, 3f32, |a9, t10| (a9 - x6[[(Q - 3i64).rem_euclid(R), (4 - 1)]].min(x7[[((5 * 1i64 + 0i64 + -2) * x11).rem_euclid(R), (4 - 1)]])).clamp(-64.0, 64.0)).powi(2);
    let v15 = v12.maximum(C13).clamp(-1024.0, 1024.0).matmul((x14 * ((x11 % 7) as f32)));
    let v16 = concat(-1, [v15.flip(0).flip(0), ((x11 % 7) as f32).powi(2).broadcast([R])]);
    let v18 = v4;
    let v19 = x17;
    let v24 = (tensor([U], |i20| sum([V], |i21| (v18[[i20, i21]] - v19[[i21]]).pow(2))) + x22).div_ceil(x23 | 1);
    (v8, v12, v16, v24)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x6, x7, x11, x14, x17, x22, x23, _, to_v8, to_v12, to_v16, to_v24] = operands else { unreachable!() };
    seed_1000027::into::<2, 3, 3, 8, _>((&mut to_v8.view_mut::<f32>(), &mut to_v12.view_mut::<f32>(), &mut to_v16.view_mut::<f32>(), &mut to_v24.view_mut::<u8>()), &x1.view::<u8>(), &x6.view::<f32>(), &x7.view::<f32>(), *x11.plain(), &x14.view::<f32>(), &x17.view::<u8>(), &x22.view::<u8>(), &x23.view::<u8>())?;
    Ok(())
}
}

mod seed_1000028 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const H: usize = 256;
morok::__private::for_other! { ::morok_differential::morok {
pub fn seed_1000028(x1: &[i32; H], x5: &[[f32; 4]; 13], x6: &[[f32; 4]; 13]) -> (f32, bool) {
    let v3 = tensor([H], |i2| (((x1.get([1 * i2 + 2 - 1]).unwrap_or(2i32) + x1.get([1 * i2 + 0 - 1]).unwrap_or(2i32)) + x1.get([1 * i2 + 1 - 1]).unwrap_or(2i32)) - x1.get([1 * i2 + 0 - 1]).unwrap_or(2i32)));
    let v4 = ({ let x = ((v3 % 7) as f32); let y = (x * x.flip(0)).mean_keepdim(0) * 0.37 + x; (y == y.contiguous()).all_keepdim(0) });
    let v7 = ({ let s = tensor([13, 13], |i, j| sum([4], |k| (x5[[i, k]] * x6[[j, k]]))); (s.clamp(-1.0, 1.0).prod_axis(1).min_axis(0) + s.max_axis(0).max_axis(0)) });
    let v8 = v4.any();
    (v7, v8)
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x5, x6, to_v7, to_v8] = operands else { unreachable!() };
    seed_1000028::into((to_v7.plain(), to_v8.plain()), x1.plain(), x5.plain(), x6.plain());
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
pub fn seed_1000030<const V: usize>(x1: &Tensor<f16, V, 67>, x2: &Tensor<f32, 67, 3>, x3: &Tensor<f32, 67, 3>, x4: &Tensor<f32, V, 3>, x10: &Tensor<f32, 3, 5>, x12: &mut Tensor<f32, { V / 2 }, 1>) -> (Tensor<f32, V, 3>, Tensor<f32, { V / 2 }, 1>) {
    let v5 = ((einsum("ay,yz->az", select(tensor([V, 67], |i, j| j <= i + 1), ((x1 as i32 % 7) as f32), f32::NEG_INFINITY).softmax(1), (x2 - x3)) * 0.001953125) / (x4.clamp(-4.0, 4.0).abs() + 1.0));
    let v11 = ((tensor([(V / 2), 1], |i6, i7| sum([3, 5], |i8, i9| (v5.get([2 * i6 + i8 - 1, 2 * i7 + i9 - 1]).unwrap_or((-2f32)) * x10[[i8, i9]]))) * 0.0078125) + 5.0).rsqrt();
    *x12.narrow(1, 0, 0) = tensor([(V / 2), 0], |i13, i14| max([(V / 2), 4], |i15, i16| max([i14 + -1], |i17| 0f32).max(-4.0).min(4.0)));
    (v5, v11)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x3, x4, x10, x12, to_v5, to_v11] = operands else { unreachable!() };
    seed_1000030::into::<130, _>((&mut to_v5.view_mut::<f32>(), &mut to_v11.view_mut::<f32>()), &x1.view::<f16>(), &x2.view::<f32>(), &x3.view::<f32>(), &x4.view::<f32>(), &x10.view::<f32>(), &mut x12.view_mut::<f32>())?;
    Ok(())
}
}

mod seed_1000031 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const U: usize = 8;
morok::kernel! {
#[morok(schedule = "v1 candidate=7")]
pub fn seed_1000031(x1: &[[bf16; U]; U], x4: &mut [[[bool; 1]; 3]; 1], x5: u8, x6: &[[i8; 1]; 1], x10: &[i64; 1], x13: &[[f32; 4]; 19], x14: &[[f32; 4]; 2]) -> ([[bf16; 1]; U], [[[bf16; 2]; 2]; 1], [[f32; 4]; 19]) {
    let v2 = (x1 * 0.25).round().clamp(-2.0, 2.0).prod_keepdim(1);
    x4[[..,x5]] = ((x5 > 1u8) | (x6 <= x6));
    let v11 = tensor([1, 3, 1], |i7, i8, i9| ((x4.get([i7, ((i8 + 2) % 3), (i9 + -2)]).unwrap_or(true) as bf16).powi(2) + ((x4[[i9, x10[i9], i7]] as bf16) * ((x6[[i7, (2 - i9).rem_euclid(1)]] % 7) as bf16))));
    let v12 = concat(2, [(1f32 as bf16).broadcast([1, 3, 1]), v11]).step_by(1, 2);
    let v15 = ({ let s = tensor([19, 2], |i, j| sum([4], |k| (x13.clamp(-2.0, 2.0)[[i, k]] * x14.clamp(-2.0, 2.0)[[j, k]]))); select(tensor([19, 2], |i, j| j == 0 || j % 8 >= 5), 0.25 * s, f32::NEG_INFINITY).softmax(1).matmul(x14.clamp(-2.0, 2.0)) });
    (v2, v12, v15)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x5, x6, x10, x13, x14, to_v2, to_v12, to_v15] = operands else { unreachable!() };
    seed_1000031::into((to_v2.plain(), to_v12.plain(), to_v15.plain()), x1.plain(), x4.plain(), *x5.plain(), x6.plain(), x10.plain(), x13.plain(), x14.plain());
    Ok(())
}
}

mod seed_1000032 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 fuse=off keep=off vectors=1 bypass=off reshape=off nest=1048576")]
pub fn seed_1000032(x1: &Tensor<i64, 11, 11, 11>, x2: &Tensor<i64, 11, 2>) -> Tensor<i64, 11> {
    let v3 = einsum("abc,bd->c", x1, x2.wrapping_sub((-9223372036854775808i64)));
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
pub fn seed_1000036(x1: &[[f32; 1]; V], x7: &[[f32; V]; V], x11: &mut [f32; V]) -> [[f32; V]; V] {
    let v2 = ((x1 as i32 % 7) as f32);
    let v3 = ((x1.permute([1, 0]) as i32 % 7) as f32);
    let v8 = (tensor([V, V], |i4, i5| sum([1], |i6| (v2[[i4, i6]] * v3[[i6, i5]]))).maximum(x7) - x7);
    *x11 += scatter_add([V], [V, V], |i9, i10| ([i10], x7[[i9, i10]]));
    v8
}
} }
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x7, x11, to_v8] = operands else { unreachable!() };
    let v8 = seed_1000036(x1.plain(), x7.plain(), x11.plain());
    *to_v8.plain() = v8;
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
pub const V: usize = 2;
morok::kernel! {
#[morok(aot, schedule = "v1 candidate=1")]
pub fn seed_1000038(x1: &Tensor<i32, 8, 8, 3, 5>, x3: &Tensor<i32, 8, 3, 5>, x5: &Tensor<i32, 8, 8, 5, 5>, x10: &Tensor<i32, 8, 3, 1>) -> (Tensor<i32, 8, 8, 3, 5>, Tensor<i32, V, 5>) {
    let v2 = x1.sum_axis(0);
    let v6 = einsum("abcy,abyz->abcz", (x1 * x3), x5);
    let v11 = (tensor([8, 3, 1], |i7, i8, i9| (((v2[[i7, i8, 2 * i9 + 2 - 0]] - v2[[i7, i8, 2 * i9 + 0 - 0]]) + v2[[i7, i8, 2 * i9 + 0 - 0]]) - v2[[i7, i8, 2 * i9 + 2 - 0]])).max(x10) % 1i32);
    let v15 = scatter_add([V, 5], [8, 3, 1], |i12, i13, i14| ([i13.clamp(0, V - 1), ((i14 * 6 + i13) % 3).clamp(0, 5 - 1)], v11.get([(i12 + -2), i13, i14]).unwrap_or(3i32)));
    (v6, v15)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, x5, x10, _, to_v6, to_v15] = operands else { unreachable!() };
    seed_1000038::into((&mut to_v6.view_mut::<i32>(), &mut to_v15.view_mut::<i32>()), &x1.view::<i32>(), &x3.view::<i32>(), &x5.view::<i32>(), &x10.view::<i32>())?;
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
const C16: [f32; 1] = [(-3f32)];
pub fn seed_1000039(x1: &Tensor<f32, 8, 8, 32>, x3: &Tensor<f64, 8, 8, 32>, x5: &Tensor<f32, 1>, x13: &Tensor<f32, 1>, x14: i64) -> (Tensor<f32, 8, 32>, Tensor<bool, 8, 1, 32>, Tensor<f32, 1>, Tensor<f32, 1>) {
    let v2 = x1.sum_axis(-3);
    let v4 = ({ let x = x3; let y = x * 0.37 + x.flip(0) * 0.11; (y.flip(1) == y.flip(1).contiguous()).all_keepdim(1) });
    let v10 = call9(x5, f32::max(x5, x5));
    let v17 = { let mut a11 = x13; let mut a12 = x13; *a12.narrow(0, 0, 0)[[(x14.rem_euclid(1)) as i64..(x14.rem_euclid(1)) as i64 + 0]].narrow(0, 0, 0) = (a12.narrow(0, 0, 0)[[(x14.rem_euclid(1)) as i64..(x14.rem_euclid(1)) as i64 + 0]].narrow(0, 0, 0) % 3.0); for r15 in (0..3).rev() { a11 = a11.min(&(C16 - (-2f32))); } a11 };
    (v2, v4, v10, v17)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x3, x5, x13, x14, to_v2, to_v4, to_v10, to_v17] = operands else { unreachable!() };
    let (v2, v4, v10, v17) = seed_1000039(&x1.view::<f32>(), &x3.view::<f64>(), &x5.view::<f32>(), &x13.view::<f32>(), *x14.plain())?;
    to_v2.store(v2);
    to_v4.store(v4);
    to_v10.store(v10);
    to_v17.store(v17);
    Ok(())
}
}

mod seed_1000040 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, schedule = "v1 keep=on tile_rows=16 depth=30 block_rows=9 block_columns=23 pack=off vectors=8 bypass=off reshape=off")]
pub fn seed_1000040<U, V>(x1: &Tensor<f32, U>, x6: &Tensor<f32>, x11: &Tensor<f32, 3, V>, x12: &Tensor<f32, V, U>, x16: &Tensor<f32, U>) -> (Tensor<f32, U>, f32, Tensor<f32, 3, U>, Tensor<f32, U>) {
    let v2 = x1.abs();
    let v8 = { let mut a3 = v2; let mut a4 = x1; for r5 in 1..3 { if (x6 != (r5 as f32)) { continue; } for r7 in 0..=2 { a3 = (a3.powi(2) + x1.powi(2)).clamp(-64.0, 64.0); } } a3 };
    let v9 = einsum("a->", x1);
    let v13 = tensor([3, U], |i, j| (sum([V], |k| if (k <= j && k + 5 > j) && (x12[[k, j]] > 1f32) { (x11[[i, k]] * x12[[k, j]]) } else { 0f32 }) + 0f32));
    let v17 = { let mut a14 = x16; let mut a15 = 1e10f32.broadcast([U]); a14 = ((a14 % 0f32) + ((v9 + 0.0) * ((3 as i64) as f32))); a14 };
    (v8, v9, v13, v17)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x6, x11, x12, x16, to_v8, to_v9, to_v13, to_v17] = operands else { unreachable!() };
    let (v8, v9, v13, v17) = seed_1000040(&x1.view::<f32>(), &x6.view::<f32>(), &x11.view::<f32>(), &x12.view::<f32>(), &x16.view::<f32>())?;
    to_v8.store(v8);
    *to_v9.plain() = v9;
    to_v13.store(v13);
    to_v17.store(v17);
    Ok(())
}
}

mod seed_1000041 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 reshape=on")]
pub fn seed_1000041<H, U, V>(x1: &Tensor<bf16, U, V>, x4: &Tensor<f64, U, V>, x6: f32, x11: &Tensor<bf16, V, U>, x12: &Tensor<bf16, U>, x13: &Tensor<f64, U, V>, x18: &Tensor<f64, H, V, U>, x20: &Tensor<f64, U>) -> (Tensor<f64, U, V>, Tensor<f64, U, V>, Tensor<f64, V, U>) {
    let v10 = { let mut a2 = x4; let mut a3 = x4; for r5 in 0..2 { if (x6 != (r5 as f32)) { continue; } if ((0.1f32 as bf16) != (if (1i64 + 3) >= 0 && (1i64 + 3) < U { x1[[(1i64 + 3), 4i64.clamp(0, V - 1)]] } else { (-1f32 as bf16) })) { *a3.diagonal() = (a3.diagonal().powi(2) + ((r5 % 7) as f64)).clamp(-64.0, 64.0); } } for r9 in 0..=2 { if ((-3f32 as bf16) == (r9 as bf16)) { continue; } (a3, a2) = (a2, ((a3 * a3) + (((x6 as i32 % 7) as f64) * 0.25).round()).clamp(-64.0, 64.0)); } a2 };
    let v14 = (x4 * select((x11.permute([1, 0]) == x12.unsqueeze(1)), x13, (-3f64)).powi(2));
    let v21 = tensor(|i15, i16| ({ let t19 = sum([H], |i17| x18[[((i16 * 6 + (i15 - i17).max(i17)) % 3).rem_euclid(H), i15, i16]]); (t19 * x20[i16]) }));
    (v10, v14, v21)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x4, x6, x11, x12, x13, x18, x20, to_v10, to_v14, to_v21] = operands else { unreachable!() };
    seed_1000041::into((&mut to_v10.view_mut::<f64>(), &mut to_v14.view_mut::<f64>(), &mut to_v21.view_mut::<f64>()), &x1.view::<bf16>(), &x4.view::<f64>(), *x6.plain(), &x11.view::<bf16>(), &x12.view::<bf16>(), &x13.view::<f64>(), &x18.view::<f64>(), &x20.view::<f64>())?;
    Ok(())
}
}

mod seed_1000042 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(schedule = "v1 candidate=10")]
pub fn seed_1000042<V>(x1: &Tensor<i64, 1, 4, 31, V>, x13: &Tensor<bool, V>, x15: &Tensor<i16, 31, 4, 4>, x16: &Tensor<i16, V, 31, 4>) -> (Tensor<i64, V, V>, Tensor<bool, V>, Tensor<f32, 4, V>) {
    let v6 = tensor([1, 4, 31, V], |i2, i3, i4, i5| x1[[i2, i3, i4, (i5 + 0) / 2 % V]]).sum_axis(3);
    let v11 = scatter_add([V, V], [1, 4, 31, V], |i7, i8, i9, i10| ([i10, i10], (if i9 >= 0 && i9 < V { x1[[i7, i8, i9, i9]] } else { 3i64 })));
    let v14: Tensor<bool, V> = tensor(|i12| (x13[i12] == (((if (i12 + 0) >= 0 && (i12 + 0) < 1 { v6[[(i12 + 0), (V - i12).clamp(0, 4 - 1), (i12 + 3).clamp(0, 31 - 1)]] } else { 3i64 }) as i16) > (((i12 * 2 + 3) / 2) as i16))));
    let v17 = tensor([4, V], |i, j| sum([31], |b| (b as i32 + 2) * sum([4], |k| ((x15[[b, k, i]] as i32) - 128) * (((x16[[j, b, k]] >> 4) as i32) - 8))));
    let v18 = select(tensor([4, V], |i, j| j <= i + 1), ((v17 % 7) as f32), f32::NEG_INFINITY).softmax(1);
    (v11, v14, v18)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x13, x15, x16, to_v11, to_v14, to_v18] = operands else { unreachable!() };
    seed_1000042::into((&mut to_v11.view_mut::<i64>(), &mut to_v14.view_mut::<bool>(), &mut to_v18.view_mut::<f32>()), &x1.view::<i64>(), &x13.view::<bool>(), &x15.view::<i16>(), &x16.view::<i16>())?;
    Ok(())
}
}

mod seed_1000043 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, fast_math, schedule = "v1 candidate=10")]
pub fn seed_1000043(x1: &Tensor<i32, 9, 9, 8, 2>, x6: &Tensor<i32, 9, 9, 8, 2>, x7: &Tensor<i32, 9, 9, 8, 2>) -> (Tensor<i32, 9, 8, 2>, Tensor<i32, 9>, Tensor<i32, 9, 9, 8, 2>) {
    let v8: Tensor<i32, 9, 9, 8, 2> = tensor([9, 9, 8, 2], |i2, i3, i4, i5| select((x6.get([i2, (i3 + -2), i4, i5]).unwrap_or(3i32) > x1.get([(9 - i4), (i2 / 4), i4, i5]).unwrap_or(100i32)), x6[[(i2 / 4), i3, i4, i5]], x7.get([(i3 + 2), i2, i4, i5]).unwrap_or((-1i32))));
    let v13: Tensor<i32, 9, 8, 2> = tensor(|i9, i10, i11| max([9], |i12| ((4 as i64) as i32)));
    let v14 = (v13 - v13);
    let v19 = scatter_add([9], [9, 9, 8, 2], |i15, i16, i17, i18| ([i15], v8[[i16, i15, (i17 / 2), i18]]));
    let v20 = v8.flip(0).cumsum(1).flip(0).abs();
    (v14, v19, v20)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x6, x7, to_v14, to_v19, to_v20] = operands else { unreachable!() };
    seed_1000043::into((&mut to_v14.view_mut::<i32>(), &mut to_v19.view_mut::<i32>(), &mut to_v20.view_mut::<i32>()), &x1.view::<i32>(), &x6.view::<i32>(), &x7.view::<i32>())?;
    Ok(())
}
}

mod seed_1000044 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
pub const Q: usize = 16;
pub const U: usize = 13;
morok::kernel! {
#[morok(aot, schedule = "v1 fuse=off vectors=7 task=1048576 nest=8")]
pub fn seed_1000044(x1: &Tensor<bf16, Q, 5>, x6: &mut Tensor<bf16, { Q + 1 }, 2>, x7: bf16, x9: &Tensor<bf16, U>) -> (Tensor<bf16, Q, 5>, Tensor<bf16, { (((((Q * 19).min(5)) + 4) + 5) + U) + 2 }>) {
    let v2 = x1.relu();
    let v3 = ({ let x = x1; concat(0, [x.flip(-1), x.flip(-1), x.flip(0), x, x.flip(0), x, x, x, x.flip(-1), x, x, x, x, x, x.flip(0), x.flip(0), x, x.flip(0), x.flip(-1)]) });
    *x6 -= scatter_add([(Q + 1), 2], |i4, i5| ([(((i4 + -3) * 6 + (i5 + 4)) % 3).clamp(0, (Q + 1) - 1), 0], (v3[[i4, i5]] * v3[[(i4 / 2), (5 - 1)]]).clamp(-8.0, 8.0)));
    let v8 = v3.t().diagonal().pad([(3, 1)], x7);
    let v10 = concat(0, [x9, concat(0, [x7.broadcast([5]), v8])]).pad([(2, 0)], (1f32 as bf16));
    (v2, v10)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x6, x7, x9, to_v2, to_v10] = operands else { unreachable!() };
    seed_1000044::into((&mut to_v2.view_mut::<bf16>(), &mut to_v10.view_mut::<bf16>()), &x1.view::<bf16>(), &mut x6.view_mut::<bf16>(), *x7.plain(), &x9.view::<bf16>())?;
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
pub fn seed_1000046(x3: &Tensor<i16, 3>, x9: &mut Tensor<f32, 3>, x15: &Tensor<i16, { v + 1 }>, x19: &Tensor<i16, 3>, x20: &Tensor<i16, 1>, h: usize, v: usize) -> (Tensor<i16, { v + 1 }>, Tensor<i16, 1>) {
    let v5 = tensor(|i2| ({ let t4 = (x3[i2] >> (x3[i2] as u8)); (t4 - t4) }));
    let v8 = scatter_add([(v + 1)], [3, h], |i6, i7| ([(i7 + 1).clamp(0, (v + 1) - 1)], (v5.get([((i6 * 2 + 0) / 3)]).unwrap_or(1i16) * v5[((i6 * (i6 + -2)).div_euclid(3) - i6.rem_euclid(4)).rem_euclid(3)])));
    *x9.flip(0) = tensor(|i10| ((v5[i10] % 7) as f32));
    let v12 = scatter_add([3], [(v + 1)], |i11| ([(3 - 1)], v8.get([(v - i11)]).unwrap_or((-2i16))));
    let v16 = { let mut a13 = v8; let mut a14 = x15; *a13.flip(-1).unsqueeze(0) = (a13.flip(-1).unsqueeze(0).rem_euclid((v8 | 1)) + v8); a13 };
    let v21 = ((tensor([1], |i17| sum([3], |i18| (v12[[1 * i17 + i18 - 0]] * x19[[i18]]))) % (x20 | 1)) + x20);
    (v16, v21)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x3, x9, x15, x19, x20, h, v, to_v16, to_v21] = operands else { unreachable!() };
    let (v16, v21) = seed_1000046(&x3.view::<i16>(), &mut x9.view_mut::<f32>(), &x15.view::<i16>(), &x19.view::<i16>(), &x20.view::<i16>(), *h.plain::<i64>() as usize, *v.plain::<i64>() as usize)?;
    to_v16.store(v16);
    to_v21.store(v21);
    Ok(())
}
}

mod seed_1000047 {
#[allow(unused_imports)]
use morok_differential::{Placed, morok::{self, bf16, f16}};
morok::kernel! {
#[morok(aot, fast_math, schedule = "v1 candidate=4")]
pub fn seed_1000047<const H: usize, const Q: usize, const U: usize, const V: usize>(x1: &Tensor<f32, V, U>, x5: &Tensor<f32, Q, V>) -> (Tensor<f32, H, V>, Tensor<f32, { Q.min(V) }>) {
    let v4 = scatter_add([H, V], [V, U], |i2, i3| ([i2.rem_euclid(H), i2], (x1[[i2, i3]] + (if (i3 + -2) >= 0 && (i3 + -2) < U { x1[i2][(i3 + -2)] } else { 1f32 }))));
    let v6 = x5;
    let v7 = (v6 - v6.sum_keepdim(1));
    let v8 = (v7 * v7.powi(2).clamp(-1.0, 1.0).prod_keepdim(1));
    let v9 = v8;
    let v10 = (v9 * v9.clamp(-1.0, 1.0).prod_keepdim(1));
    let v11 = (((v10 - v10.sum_keepdim(1)) * 0.25).round() - v10);
    let v12 = v11.diagonal();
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
pub fn seed_1000051<const Q: usize, const V: usize>(x1: &Tensor<f32, Q, Q>, x2: &Tensor<i16, Q, Q>, x4: &Tensor<f64, Q, Q>, x5: &Tensor<f64, Q, V>) -> (Tensor<i16, Q, Q>, Tensor<f64, Q, V>) {
    let v3 = (x1 as i16).max(x2);
    let v6 = tensor([Q, V], |i, j| (sum([Q], |k| if (({ let t = x5[[k, j]]; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }) > 1f64) { (({ let t = x4[[i, k]]; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) }) * ({ let t = x5[[k, j]]; select(t.is_finite(), t.clamp(-4.0, 4.0).trunc(), t) })) } else { 0f64 }) + 0f64));
    (v3, v6)
}
}
pub fn call(operands: &mut [Placed]) -> Result<(), morok::Error> {
    let [x1, x2, x4, x5, to_v3, to_v6] = operands else { unreachable!() };
    seed_1000051::into::<33, 4, _>((&mut to_v3.view_mut::<i16>(), &mut to_v6.view_mut::<f64>()), &x1.view::<f32>(), &x2.view::<i16>(), &x4.view::<f64>(), &x5.view::<f64>())?;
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
