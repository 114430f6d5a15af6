// Written by `MOROK_BLESS=1 cargo test --test differential up_to_date`.

morok::kernel! {
pub fn seed_1000000(x1: &Tensor<f32, 13>, x8: &Tensor<f32, 16, 13, 2>) -> (Tensor<f32, 13>, f32) {
    let v2 = x1;
    let v3 = (v2 - v2.sum_keepdim(0));
    let v10 = min([16, 13], |i4, i5| prod(|i6| fold(2, x8[[i4, i5, i6]], |a7, i9| ((a7 * (((i9 * (i6 + 1)) % 7) as f32)) + a7).clamp(-64.0, 64.0)).clamp(-2.0, 2.0)));
    (v3, v10)
}
}

morok::kernel! {
pub fn seed_1000001(x1: &Tensor<u64, 13, 2>) -> (Tensor<f32, 13, 2>, Tensor<u64, 11, 0>) {
    let v2 = ((x1 % 7) as f32).cumsum(0);
    let v3 = v2.powi(2);
    let v6 = tensor([11, 0], |i4, i5| ((((x1[[1 * i4 + 2 - 0, 1 * i5 + 2 - 0]] + x1[[1 * i4 + 0 - 0, 1 * i5 + 1 - 0]]) + x1[[1 * i4 + 0 - 0, 1 * i5 + 0 - 0]]) - x1[[1 * i4 + 2 - 0, 1 * i5 + 2 - 0]]) + x1[[1 * i4 + 2 - 0, 1 * i5 + 2 - 0]]));
    (v3, v6)
}
}

morok::kernel! {
pub fn seed_1000002(x1: &Tensor<f32, 16, 16>, x2: &Tensor<i16, 16, 16>, x5: u8, x11: &Tensor<u8, 16, 16>, x13: &Tensor<u8, 16, 2>) -> (Tensor<u8, 16, 16>, Tensor<u8, 16, 16>, Tensor<u8, 16, 2>) {
    let v7 = { let call6_1000002 = |p3: u8, p4: i16| (p3 & x5); call6_1000002((x1 as u8), (x2.permute([1, 0]) * x2)) };
    let v8 = (v7 - v7);
    let v12 = tensor(|i9, i10| (v8[[i10, i9]] + x11.get([(i10 + -1), ((if (i10 + 1) >= 0 && (i10 + 1) < 16 && (i10 + 0) >= 0 && (i10 + 0) < 16 { v7[[(i10 + 1), (i10 + 0)]] } else { 4u8 }) as i64)]).unwrap_or(255u8)));
    let v14 = v12;
    let v15 = x13;
    let v19 = (!tensor([16, 2], |i16, i17| sum([16], |i18| (v14[[i16, i18]] * v15[[i18, i17]]))));
    (v12, v14, v19)
}
}

morok::kernel! {
pub fn seed_1000003(x1: &Tensor<i32, 7>, x6: &Tensor<i32, 3, 9>, x9: &Tensor<f64, 11, 9>, x15: &Tensor<f64, 11, 9>, x16: &Tensor<f32, 11, 9>, x17: &Tensor<f32, 11, 9>, x18: &Tensor<f64, 11, 9>) -> (Tensor<f64, 7>, Tensor<i32, 9, 6>, Tensor<f64, 11, 9>, Tensor<i32, 7>) {
    let (v4, v5) = tensor(|i2| { let t3 = ((x1[i2].div_euclid((-4i32)) % 7) as f64); (t3, (((t3 as i32) % 7) as f64)) });
    let v7 = concat(1, [x6.permute([1, 0]), x6.reshape([9, 3])]);
    let v8 = v4.flip(0).flip(-1).pad([(3, 1)], ((x1[(0i64 - 1i64).clamp(0, 7 - 1)] % 7) as f64)).flip(-1);
    let v10 = v8;
    let v11 = x9;
    let v14 = tensor([9], |i12| sum([11], |i13| (v10[[i13]] * v11[[i13, i12]])));
    let v19 = (v11 + ((x15 + v14) + select((x16 != x17), x18, v14)));
    let v22 = { let mut a20 = x1; for r21 in 0..1 { a20 = (a20.wrapping_sub([(-3i32), 4i32, (-2i32), (-1i32), (-2i32), 2i32, 4i32]) + (x1 - 1073741824i32)); } a20 };
    (v5, v7, v19, v22)
}
}

morok::kernel! {
#[morok(helper)]
fn call5_1000004(p3: bf16, p4: f32) -> bf16 {
    (p3 % 3.0)
}
pub fn seed_1000004<K, U, V>(x1: &Tensor<bool, V>, x2: f32, x9: bf16, x10: i64, x14: &Tensor<bf16, 4, V, U>, x18: &Tensor<i32, { (V + 2) / 3 }, K>) -> (Tensor<bf16, V>, f64, Tensor<i32, 1, K>) {
    let v6 = call5_1000004((x1 as bf16), (x2 * 0f32));
    let (v12, v13) = scan([V], || (x9, v6[x10.rem_euclid(V)]), |(a7, a8), i11| (((a7 % 3.0) + v6[i11].powi(2)).clamp(-64.0, 64.0), ((a8 * a8) + a8).clamp(-64.0, 64.0)));
    let v15 = ((x14 as i64) + select(((x10 as u64) >= 0u64), (v12.unsqueeze(1) as i64), (v12.unsqueeze(1) as i64)));
    let v16 = ((v15 % 7) as f64).min();
    let v17 = x1.flip(0).step_by(0, 3).reshape([1, ((V + 2) / 3)]);
    let v19 = einsum("ay,yz->az", (v17 as i32), x18).min(((V as i64) as i32)).clamp(1, 9);
    (v13, v16, v19)
}
}

morok::kernel! {
pub fn seed_1000005<K, U>(x1: &Tensor<i32, K>, x10: &Tensor<i32, K, U>) -> (Tensor<i32, K>, Tensor<i32, K>) {
    let v2 = x1.clamp(1, 9);
    let v11 = tensor([K], |i3| sum(|i4| ({ let t7 = fold(2, 0i32, |a5, i6| ((a5 % (-10i32)) + (a5 + 1i32))); (t7 + ((t7 / 7i32) * fold(2, 2147483647i32, |a8, i9| ((a8 + x10[[i3, i4]]) + t7)))) })));
    (v2, v11)
}
}

morok::kernel! {
pub fn seed_1000006<V>(x1: &Tensor<u32, V, 4>, x7: &Tensor<i64, V>, x8: f64, x10: u32, x11: u32) -> (Tensor<u32, { (V + 1) / 2 }, 1>, Tensor<i64, { (V + 1) / 2 }>, Tensor<u32, V>, Tensor<u32, V>) {
    let v2 = (x1 * 1u32).max_keepdim(1);
    let v3 = v2.step_by(-2, 2);
    let v4 = (v3 as i64).min_axis(1);
    let (v12, v13) = tensor([V], |i5| { let t9 = sum([i5 + -1], |i6| (x1.get([x7[(V - 1)].clamp(0, V - 1), i5]).unwrap_or(4u32) ^ (x8.max(-9.0).to_bits() as u32))); ((((i5 + 0) as u32) & v3.get([3i64, ((-3 - i5) % 4).rem_euclid(1)]).unwrap_or(1u32)), (x10 - x11)) });
    (v3, v4, v12, v13)
}
}

morok::kernel! {
pub fn seed_1000009<Q, U>(x1: &Tensor<f32, 4, Q>, x5: f32, x13: &Tensor<f32, Q>, x15: &Tensor<f32, U>, x18: &Tensor<f32, 4>) -> (Tensor<f32, Q, 4>, Tensor<f32, Q>, Tensor<f32, 4>) {
    let v2 = x1.clamp(-4.0, 4.0).cosh();
    let v10 = tensor([Q, 4], |i3, i4| (x5.relu() * fold(Q, (x1[[i4, (Q - 1 - i3)]], (((i4 + 4) % 7) as f32), x1[[i4, (i3 / 2)]]), |(a6, a7, a8), i9| (((a6 * 0.25).round() + x5).clamp(-64.0, 64.0), (a7.powi(2) + a8).clamp(-64.0, 64.0), ((a8 % 3.0) + a8).clamp(-64.0, 64.0))).0));
    let v11 = v2.cumsum(1);
    let v16 = tensor([Q], |i12| select(((U - i12).max((4 - i12)) < i12), select(((Q - i12).max(((-3 - i12) % 4)) != (i12 + 0)), 1f32, (x5 + x13[(i12 - 1).max(0)])), (x13.get([(i12 + 2)]).unwrap_or(2f32) + prod(|i14| (x5 + x15[i14]).clamp(-1.0, 1.0)))));
    let v17 = v11.sum_axis(1);
    let v19 = (v17 + (x18 + 5.0).log2());
    (v10, v16, v19)
}
}

morok::kernel! {
pub fn seed_1000010<Q, V>(x1: &Tensor<i16, 2, V, 1, Q>, x7: &Tensor<i16, 2>, x8: &mut Tensor<i16, 2>, x14: &Tensor<f32, 2, V, 1>, k: usize) -> (Tensor<i16, 2, V, 1, Q>, i64, Tensor<i16, 2, V, 1>) {
    let v6 = tensor([2, V, 1, Q], |i2, i3, i4, i5| (x1.get([i2, i3, i4, 1 * i5 + 1 - 1]).unwrap_or(4i16) - x1.get([i2, i3, i4, 1 * i5 + 0 - 1]).unwrap_or(4i16)));
    *x8 -= (x8 + ({ let t9 = 2i16; t9.div_euclid(2i16) }));
    let v10 = x8.argmin();
    let v18 = tensor([2, V, 1], |i11, i12, i13| (((x14.get([(i11 + -2), i12, i13]).unwrap_or((-1f32)) as i16) - min([k], |i15| (x14[[((i11 + 3) % 2), i12, i13]] as i16))) + fold(i11 + 0, x7[i11], |a16, i17| (a16 >> (1i16.rem_euclid(2i16) as u8)))));
    (v6, v10, v18)
}
}

morok::kernel! {
#[morok(helper)]
fn call8_1000011(p6: f32, p7: f32) -> f32 {
    (p6 + ((-3f32) + p6).powi(2))
}
pub fn seed_1000011<U>(x2: &mut Tensor<f32, U>, x4: &Tensor<f32, U>) -> (i64, Tensor<f32, U>) {
    *x2.flip(0) += tensor([U], |i3| (if ((x2[i3] * 0.25).round() >= x2.get([i3]).unwrap_or(4f32)) { x2[i3].powi(2) } else { x2.get([((i3 * 3 + -2) / 5)]).unwrap_or((-3f32)).max(x4[i3]) }));
    let v5 = (x4 as i64).max_axis(0);
    let v9 = call8_1000011(x4, select((x2 >= x4), x2, (-2f32)));
    (v5, v9)
}
}

morok::kernel! {
pub fn seed_1000012<Q>(x1: &Tensor<u32, 4, 2, 32, Q>, x2: &Tensor<u32, Q, 1>, x14: &Tensor<u32, 1>) -> (Tensor<u32, 4, 2, 32, 1>, u32) {
    let v3 = (x1 >> (0u32 as u8));
    let v4 = x2;
    let v10 = tensor([4, 2, 32, 1], |i5, i6, i7, i8| sum([Q], |i9| (if (((i8 * 3 + -3) / 2) != (((1 - i6) % 3) as i8 as i64 + i8 as u8 as i64).max((i9 - i7))) { (v3[[i5, i6, i7, i9]] * v4[[i9, i8]]) } else { 0u32 })));
    let v11 = v10.reshape([32, 1, 2, 4]);
    let v12 = (v10 * (!(v11.permute([3, 2, 0, 1]) & 1u32)));
    let v15 = max([1], |i13| x14[(4 * i13 + i13 + 3).rem_euclid(1)]);
    (v12, v15)
}
}

morok::kernel! {
pub fn seed_1000013(x1: &Tensor<f32, 1, 1, 1>, x7: &mut Tensor<f32, 1, 1, 1>, x8: &Tensor<f32, 1, 1>, x10: &Tensor<f32, 1, 1>, x13: &Tensor<f32, 1, 2>) -> (Tensor<f32, 1, 2>, Tensor<f32, 1, 1, 1>, Tensor<f32, 1, 1>, Tensor<f32, 1, 2>) {
    let v2 = concat(-1, [x1.step_by(2, 2), x1]).reshape([1, 2]).reshape([1, 2]);
    let v6 = tensor([1, 1, 1], |i3, i4, i5| (x1.get([i3, i4, 1 * i5 + 1 - 1]).unwrap_or(1f32) - x1.get([i3, i4, 1 * i5 + 0 - 1]).unwrap_or(1f32))).relu();
    *x7.step_by(-2, 3).step_by(2, 3).flip(0) -= select(((x7.step_by(-2, 3).step_by(2, 3).flip(0) + 0.0) > (v6 + 0.0)), x8, x7.step_by(-2, 3).step_by(2, 3).flip(0));
    let v12 = { let mut a9 = x10; for r11 in 0..1 { a9 = (a9 + (a9.flip(0) + x10)).clamp(-64.0, 64.0); } a9 };
    let v14 = x10.matmul(x13);
    *x7.permute([1, 0, 2]) = x1;
    (v2, v6, v12, v14)
}
}

morok::kernel! {
pub fn seed_1000014<K, Q>(x1: &Tensor<f32, K, Q, 4>, x2: &Tensor<f32, 4>, x13: &mut Tensor<f32, K, Q>) -> Tensor<f32, K, Q> {
    let v3 = x1;
    let v4 = x2;
    let v8 = ((-tensor([K, Q], |i5, i6| sum([4], |i7| (v3[[i5, i6, i7]] * v4[[i7]]))).clamp(-4.0, 4.0).sinh()) * 0.25).log_softmax(-1);
    let v9 = v4.sum_axis(0);
    let v12 = { let mut a10 = 1f32.broadcast([K, Q]); for r11 in 1..1 { a10 = ((a10 * ((r11 % 7) as f32)) + v9.max(v9)).clamp(-64.0, 64.0); } a10 };
    *x13 = tensor([K, Q], |i14, i15| v12[[(i14 - 1).max(0), i15]]);
    v8
}
}

morok::kernel! {
pub fn seed_1000015<K>(x1: &Tensor<u8, K, 3>, q: usize) -> Tensor<u8, 1, q> {
    let v2 = x1.max_keepdim(0);
    let v5 = scatter_add([q], [1, 3], |i3, i4| ([i3.rem_euclid(q)], v2.get([(i3 + 1), (i4 + 2)]).unwrap_or(4u8)));
    let v6 = v5.reshape([1, q]);
    let v7 = (v6 / 4u8);
    v7
}
}

morok::kernel! {
pub fn seed_1000016<V>(x1: &Tensor<i32, V, V>, x13: &Tensor<i32, 3, 5>, q: usize, u: usize) -> (Tensor<i32, V>, Tensor<i32, V>, Tensor<i32, { (V + 3) / 4 }, u>) {
    let v4 = tensor([V], |i2| sum([q], |i3| 3i32.broadcast([V]).min()));
    let v5 = (x1 * x1).min_axis(-1);
    let v6 = v5.reshape([V, 1]);
    let v7 = v6.sum_axis(1);
    let v8 = v7.step_by(0, 4).unsqueeze(1).broadcast([((V + 3) / 4), u]).narrow(1, 0, u);
    let v14 = tensor([((V + 3) / 4), u], |i9, i10| sum([3, 5], |i11, i12| (v8.get([1 * i9 + i11 - 1, 1 * i10 + i12 - 1]).unwrap_or(4i32) * x13[[i11, i12]])));
    (v4, v7, v14)
}
}

morok::kernel! {
#[morok(helper)]
fn call11_1000017(p9: bool, p10: i64) -> bool {
    (p9 || (((((0u8 % 7) as bf16) + 0.0) as f64) <= (p9 as f64)))
}
pub fn seed_1000017<Q, V>(x1: &Tensor<f64, Q>, x2: &Tensor<f64, V, Q>, x3: u64, x6: f64, x8: i64) -> (Tensor<f64, { (1 + V) + 2 }, { Q + 12 }>, Tensor<bool, V, Q>) {
    let v4 = concat(-2, [x2, x1.reshape([1, Q])]).pad([(2, 0), (9, 3)], x1[x3]);
    let v5 = x1.cumsum(0);
    let v7 = (v5 + 0.0).minimum(x6);
    let v12 = call11_1000017((x2 > 1f64), ((v7 as i64) | x8));
    (v4, v12)
}
}

morok::kernel! {
pub fn seed_1000018(x2: &Tensor<i32, 11, 3>, x4: &Tensor<bf16, 2, 17>, x5: &mut Tensor<bf16, 2, 17>, x9: &Tensor<i16, 2>, x11: &Tensor<u64, 3>, x12: &Tensor<f32, 2>, x14: &Tensor<bf16, 17, 17>) -> (Tensor<i32, 2>, Tensor<bf16, 2, 17>, Tensor<bf16, 17, 17>, Tensor<bf16, 2, 17>) {
    *x5.permute([1, 0]) = ((-1f32 as bf16).powi(2) + x4.permute([1, 0]).maximum(x4.permute([1, 0])));
    let v6 = x5;
    let v13 = tensor(|i7| fold_while(3, (v6[[i7, x9[i7]]] as i32), |a8| !(a8 > 1i32) || (x12[i7] <= x12[i7]), |a8, i10| a8.div_euclid(x2[[x11[((i10 + 2) % 3)], i10]])));
    let v15 = (v6 + (-3f32 as bf16)).clamp(-16.0, 16.0);
    let v16 = x14;
    let v20 = tensor([2, 17], |i17, i18| sum([17], |i19| (v15[[i17, i19]] * v16[[i19, i18]]))).relu();
    (v13, v15, v16, v20)
}
}

morok::kernel! {
pub fn seed_1000021(x1: &Tensor<bf16, 33, 3>, x3: &Tensor<bf16, 3>, x4: &Tensor<bf16, 33>, x8: &Tensor<u32, 33>, x12: &Tensor<bf16, 17, 3, 4>) -> (Tensor<bf16, 17, 3, 3>, Tensor<i64, 1>, Tensor<f32, 17, 3, 3>, Tensor<bf16, 17, 3, 4>) {
    let v2 = x1.reshape([3, 33]).reshape([33, 3]).unsqueeze(2).broadcast([33, 3, 3]).step_by(-3, 2);
    let v5 = ((((x1 as i32 % 7) as bf16).matmul(x3) % 3.0).clamp(-128.0, 128.0) * x4);
    let v9 = tensor(|i6| (if ((i6 + -4) == (i6 + 4)) { tensor([17], |i7| ((v5[i6] + 0.0) as f64).trunc())[x8.get([(i6 + 1)]).unwrap_or(4u32)] } else { ((x8[i6] > 1u32) as f64) }));
    let v10 = ((v9 as f32) + ((v5 + 0.0) as f32)).argmax_keepdim(0);
    let v11 = ((v2 as i32 % 7) as f32).softmax(0);
    let v13 = einsum("aby,ayz->abz", ((v2 as i32 % 7) as bf16), x12).max((((3 as i64) % 7) as bf16));
    (v2, v10, v11, v13)
}
}

morok::kernel! {
pub fn seed_1000022<K, V>(x3: &Tensor<f32, K, V>, x15: &Tensor<u64, 4, 4>, x19: i32, x21: &Tensor<f32, 4>, x26: f64, x27: &Tensor<f32, 4>, u: usize) -> (Tensor<u64, 4, 4>, f32, Tensor<f32, 4, 4>, Tensor<f32, 4>) {
    let v16 = x15.min(x15);
    let v20 = fold_while(u, (((if (-1i64) >= 0 && (-1i64) < 4 { v16[[(-1i64), (-3i64).clamp(0, 4 - 1)]] } else { 0u64 }) % 7) as f32), |a17| !(a17 > 1f32) || (x19 <= (a17 as i32)), |a17, i18| ((a17 / 2.0).floor() + (if (0i64 > (u - i18)) { a17 } else { x3.get([(i18 + i18), (i18 + 3)]).unwrap_or(2f32) })).clamp(-64.0, 64.0));
    let v22 = ((v16 % 7) as f32).softmax(1);
    let v23 = (x21 + 5.0).log2();
    let v28 = ((tensor([4], |i24| sum([4], |i25| (if (((v16.get([((i24 * -1 + 4) / 5), i24]).unwrap_or(3u64) % 7) as f64) > x26) { (v22[[i24, i25]] * v23[[i25]]) } else { 0f32 }))) + (((V as i64) % 7) as f32)) + x27);
    (v16, v20, v22, v28)
}
}

morok::kernel! {
pub fn seed_1000023<K, V>(x1: &Tensor<f32, K, V, 3, 3>, x7: &mut Tensor<f32, K, V, 3, 3>, x12: f32) -> (Tensor<f32, K, V, 3, 3>, Tensor<f32, K, V, 3, 3>) {
    let v6 = tensor([K, V, 3, 3], |i2, i3, i4, i5| ((((x1.get([i2, i3, 1 * i4 + 1 - 1, 1 * i5 + 0 - 1]).unwrap_or(4f32) - x1.get([i2, i3, 1 * i4 + 0 - 1, 1 * i5 + 0 - 1]).unwrap_or(4f32)) + x1.get([i2, i3, 1 * i4 + 1 - 1, 1 * i5 + 0 - 1]).unwrap_or(4f32)) - x1.get([i2, i3, 1 * i4 + 2 - 1, 1 * i5 + 1 - 1]).unwrap_or(4f32)) + x1.get([i2, i3, 1 * i4 + 1 - 1, 1 * i5 + 0 - 1]).unwrap_or(4f32))).clamp(-4.0, 4.0).sinh();
    *x7.narrow(3, 2, 1) = tensor([K, V, 3, 1], |i8, i9, i10, i11| ({ let t13 = x12.powi(2); (t13 - (t13 + x1[[i8, i11.rem_euclid(V), i10, i10]])) }));
    *x7.narrow(1, 0, V) = (x1 - (x7.narrow(1, 0, V) - x1));
    let v14 = x7;
    (v6, v14)
}
}

morok::kernel! {
#[morok(helper)]
fn call9_1000024(p6: i32, p7: i32) -> i32 {
    (p6 - (({ let t8 = p7; (!t8) }) + (if (p7 > 1i32) { p6 } else { p6 })))
}
pub fn seed_1000024<K>(x2: &mut Tensor<i32, K, 7, 4, K>, x4: i32, x5: &Tensor<i32, K, 7, 4, K>) -> Tensor<i32, K, 7, 4, K> {
    *x2.t() *= 1073741824i32;
    let v3 = x2;
    let v10 = call9_1000024(x2, select((v3 == x4), x5, v3));
    v10
}
}

morok::kernel! {
pub fn seed_1000025(x1: &Tensor<u8, 1>) -> (u8, Tensor<u8, 1>) {
    let v2 = x1.sum_axis(0);
    let v3 = x1;
    let v4 = ((v3 * v3.prod_keepdim(-1)) * v3).pow(5);
    (v2, v4)
}
}

morok::kernel! {
pub fn seed_1000026<U, V>(x2: &mut Tensor<f64, 2, U, V, 1>) -> (Tensor<f64, 2, U, V, 1>, Tensor<f64, 2, U, V, 1>) {
    *x2 = x2;
    let v8 = scan([2, U, V, 1], |i3, i4, i5| (-2f64), |a6, i3, i4, i5, i7| (a6 * 0.25).round());
    let v9 = (-v8).min_keepdim(-1);
    let v10 = (v8 / 2.0).floor();
    (v9, v10)
}
}

morok::kernel! {
pub fn seed_1000027<K>(x1: &Tensor<f32, K, K>) -> Tensor<f32, K, K> {
    let v2 = x1.log_softmax(1);
    v2
}
}

morok::kernel! {
pub fn seed_1000028<K, Q, V>(x1: &Tensor<i64, K, K, Q>, x5: &Tensor<i64, Q, V>, u: usize) -> (Tensor<f32, K, Q>, Tensor<i64, u, { (Q + 3) - 2 }, { (V + 9) - 2 }>) {
    let v2 = x1.prod_axis(1);
    let v3 = v2.cumsum(-1);
    let v6 = v3;
    let v7 = x5;
    let v11 = (((tensor([K, V], |i8, i9| sum([Q], |i10| (v6[[i8, i10]] * v7[[i10, i9]]))) % 7) as f32).softmax(1).matmul(((x5.permute([1, 0]) % 7) as f32).clamp(-4.0, 4.0).softplus()) * 0.03125).atan2(2.0);
    let v12 = v7.unsqueeze(0).broadcast([u, Q, V]).pad([(0, 0), (0, 3), (9, 0)], 1i64);
    let v16 = tensor([u, ((Q + 3) - 2), ((V + 9) - 2)], |i13, i14, i15| (((v12[[i13, 1 * i14 + 0 - 0, 1 * i15 + 1 - 0]] + v12[[i13, 1 * i14 + 1 - 0, 1 * i15 + 2 - 0]]) + v12[[i13, 1 * i14 + 1 - 0, 1 * i15 + 2 - 0]]) - v12[[i13, 1 * i14 + 2 - 0, 1 * i15 + 2 - 0]]));
    (v11, v16)
}
}

morok::kernel! {
pub fn seed_1000029<U>(x1: &Tensor<bf16, U>, x3: &mut Tensor<i64, U>) -> (Tensor<bf16, U>, Tensor<f32, U>, Tensor<i64, U>) {
    let v2 = x1.recip();
    *x3.flip(0).flip(0).flip(0) = (v2 as i64);
    let v5 = tensor([U], |i4| (((((v2.get([1 * i4 + 2 - 1]).unwrap_or((-0.0f32 as bf16)) as i32 % 7) as bf16) + ((v2.get([1 * i4 + 0 - 1]).unwrap_or((-0.0f32 as bf16)) as i32 % 7) as bf16)) + ((v2.get([1 * i4 + 0 - 1]).unwrap_or((-0.0f32 as bf16)) as i32 % 7) as bf16)) + ((v2.get([1 * i4 + 2 - 1]).unwrap_or((-0.0f32 as bf16)) as i32 % 7) as bf16)));
    let v7 = tensor(|i6| ((v2[i6] as i32 % 7) as f32).powi(2));
    *x3 = ((x1 as i64) + x3);
    let v8 = x3;
    let v9 = (v8 * 2i64);
    (v5, v7, v9)
}
}

morok::kernel! {
pub fn seed_1000030(x1: &Tensor<i64, 12>, x2: i64, x7: &mut Tensor<i64, 12, 7>, x8: i64) -> (Tensor<i64, 7>, i64) {
    let v3 = x1.contiguous().narrow(-1, 8, 4).pad([(1, 1)], (-1i64)).pad([(0, 1)], x2);
    let v4 = (x1 + (1i64 % 3i64).wrapping_sub(x2.div_euclid((x1 | 1))));
    let v5 = concat(0, [v4, v4.pad([(2, 0)], x1.get([((2i64 + -3).div_euclid(3) - (4 * 0i64 + 0i64 + -2).rem_euclid(4))]).unwrap_or((-2i64)))]);
    *x7.flip(0) /= (select((((x7.flip(0) % 7) as f32) == ((v4.unsqueeze(1) % 7) as f32)), x7.flip(0), x7.flip(0).flip(0)) | 1);
    let v9 = (v5 - x8).argmin();
    (v3, v9)
}
}

morok::kernel! {
pub fn seed_1000031<Q>(x1: &Tensor<i32, Q, Q>, x3: &Tensor<i32, Q, 2>, x5: &Tensor<f64, Q, 2>, x6: &Tensor<i32, 2, 2>, x7: &Tensor<i32, 2, 2>, x14: &mut Tensor<i32, Q, 2>, x15: i16, x16: u64, x17: i32, x18: &Tensor<i32, Q, Q>, x19: &Tensor<i32, Q, Q>, x25: &Tensor<i32, 3>, x26: &Tensor<i32, Q, 2>) -> (Tensor<i32, Q, 2>, Tensor<i32, Q, 2>) {
    let v4 = x1.matmul(x3);
    let v8 = (x3 ^ (x5.max(-9.0).to_bits() as i32));
    let v9 = (x6 + x7.permute([1, 0]));
    let v13 = tensor([Q, 2], |i10, i11| sum([2], |i12| (v8[[i10, i12]] - v9[[i12, i11]]).pow(2)));
    *x14.permute([1, 0]) = (if (((x5[[x15, 0i64.clamp(0, 2 - 1)]] as u64) + x16) != 4u64) { (v13.permute([1, 0]) - x14.permute([1, 0])) } else { (x17 >> (v13.permute([1, 0]) as u8)) });
    let v20 = concat(1, [(x18 / x19), v13]).narrow(0, (Q - 1), 1);
    let v21 = (v20 + x17).max_axis(1);
    let v27 = ((tensor([Q, 2], |i22, i23| sum([3], |i24| (v13.get([i22, 1 * i23 + i24 - 1]).unwrap_or(100i32) * x25[[i24]]))) % v21) * x26);
    (v4, v27)
}
}

morok::kernel! {
#[morok(helper)]
fn call14_1000032(p12: f32, p13: u16) -> f32 {
    p12.relu()
}
pub fn seed_1000032(x1: &Tensor<f32, 11, 11>, x7: &Tensor<i64, 11, 11>) -> (Tensor<f32, 11, 11, 11>, Tensor<f32, 11, 11>) {
    let v11 = tensor([11, 11, 11], |i2, i3, i4| (if (fold_while(4, x1[[i4, i3]], |a5| !(a5 > 1f32) || ((-1f32) == x1[[i2, x7[[(i4 + 3).clamp(0, 11 - 1), i4]].rem_euclid(11)]]), |a5, i6| (a5 / 2.0).floor()) >= x1.get([((i3 + 5) % 11), (i4 + 0)]).unwrap_or((-1f32))) { fold(1, x1[[i4, i3]], |a8, i9| a8.powi(2).clamp(-64.0, 64.0)) } else { select(((-0f32) >= (if (i2 + 2) >= 0 && (i2 + 2) < 11 { x1[[i3, (i2 + 2)]] } else { 4f32 })), ({ let t10 = x1[[i4, i3]]; t10.powi(2) }), x1[[i3, i2]].min(x1[[i2, i4]])) }));
    let v15 = call14_1000032(x1, (((11 as i64) as u16) / 64u16));
    (v11, v15)
}
}

morok::kernel! {
pub fn seed_1000033<U>(x1: &Tensor<f32, U, U>, x5: &Tensor<f32, U, U, 3>, x6: &Tensor<i64, U>) -> (Tensor<f32, U, U>, Tensor<f32, 5>) {
    let v7 = tensor(|i2, i3| select(((2 * i3 + i3 + -1) <= (i3 - i3).min(((i2 + i2).div_euclid(3) - (i3 + i3).rem_euclid(4)))), sum([3], |i4| x5[[((i2 + 3) % U), i3, (i4 / 3)]]), x1[[i2, x6[(i2 / 3)]]].powi(2)));
    let v9 = scatter_add([5], [U], |i8| ([i8.rem_euclid(5)], ((x6[i8] % 7) as f32)));
    let v10 = v9.relu();
    (v7, v10)
}
}

morok::kernel! {
pub fn seed_1000034(x1: &Tensor<f32, 37, 11>) -> (Tensor<f32, 37, 37>, Tensor<f32, 37, 11>) {
    let v2 = einsum("ay,yz->az", x1, (x1.permute([1, 0]) * 0.125).asin());
    let v3 = (-x1);
    (v2, v3)
}
}

morok::kernel! {
pub fn seed_1000035<V>(x1: &Tensor<f32, V>, x7: i64, x8: i64, x16: &Tensor<f32, 3>, k: usize) -> (Tensor<i64, V>, Tensor<i64, { (V + 2) + 3 }>, Tensor<f32, V>, Tensor<f32, 3, k, { (V + 2) + 3 }>) {
    let v2 = x1.clamp(-1.0, 1.0).prod_axis(-1);
    let v4 = tensor([V], |i3| (v2 - v2).powi(2));
    let v5 = (x1 as i64);
    let v6 = (v5 - v5.max_keepdim(0));
    let v9 = v5.flip(0).pad([(1, 1)], x7).pad([(0, 3)], x8);
    let v10 = v4;
    let v11 = (((v10 - v10.min_keepdim(-1)) + v4) / 2.0).floor();
    let v17 = tensor([3, k, ((V + 2) + 3)], |i13, i14, i15| x16[i13]);
    (v6, v9, v11, v17)
}
}

morok::kernel! {
pub fn seed_1000036<V>(x1: &Tensor<f64, 4, 1, V, 3>, x7: &Tensor<f64, 1, 4, V>, x11: i64, x13: &Tensor<f64, 3, 17>) -> (Tensor<f64, { V * 3 }, 1, 4, V>, Tensor<f64, { V * 3 }, 1, 4, V>, Tensor<f64, 4, 1, V, 17>, u64) {
    let v2 = x1.unsqueeze(4).broadcast([4, 1, V, 3, V]).permute([2, 3, 1, 0, 4]).reshape([(V * 3), 1, 4, V]);
    let v8 = tensor([(V * 3), 1, 4, V], |i3, i4, i5, i6| x7[[i4, i5, i6]]);
    let v12 = x1.scan_axis(3, (if (1 as i64) >= 0 && (1 as i64) < (V * 3) && x11 >= 0 && x11 < 4 { v2[[(1 as i64), (((((((5 * 0i64 + 1i64 + -3) / ((((((5 * 3i64 + 0i64 + -3) * 6 + 1i64) % 3) * 6 + 0i64) % 3).abs() + 1)) >> 1) + (((1i64 * 6 + ((0 - 3i64) % 5)) % 3).min((3i64 / 2 + (1i64 + -3) % 3)) & 3)) / ((3i64 + 1).abs() + 1)) * 8 + ((1i64 * 2 + -4) / 3)) / 8).clamp(0, 1 - 1), x11, ((1i64 * 2 + 2) / 2).clamp(0, V - 1)]] } else { (f32::INFINITY as f64) }), |a9, t10| a9.signum());
    let v14 = ((v12 as i32 % 7) as f64).matmul(x13);
    let v15 = (x13 as u64).sum();
    (v2, v8, v14, v15)
}
}

morok::kernel! {
pub fn seed_1000037<K, Q>(x1: &Tensor<u8, Q, K>) -> Tensor<u64, Q, K> {
    let v4 = { let mut a2 = (x1 as u64); for r3 in 0..4 { a2 = (a2 | ((x1 as u64) + 3u64)); } a2 };
    v4
}
}

morok::kernel! {
pub fn seed_1000039(x6: &Tensor<f64, 8, 8>, x9: &Tensor<f64, 8, 8>, x11: &Tensor<u16, 64, 32>, x12: u16, x20: &Tensor<u16, 12, 8, 1, 12>, x23: &Tensor<f64, 1, 1>) -> (Tensor<u16, 64, 32>, Tensor<f64, 8, 1>, Tensor<u16, 1, 12, 8, 1, 12>, Tensor<f64, 8, 1>) {
    let v10 = (x6 + x9).sum_keepdim(1);
    let v17 = { let call16_1000039 = |p14: u16, p15: u16| (p14 & x12); call16_1000039(x11, ({ let t13 = x12; (t13 + x12) })) };
    let v18 = v10;
    let v19 = ((v18 - v18.min_keepdim(1)) + ((x12 % 7) as f64));
    let v21 = x20.contiguous().unsqueeze(3).broadcast([12, 8, 1, 1, 12]).permute([1, 3, 4, 2, 0]).reshape([1, 12, 8, 1, 12]);
    let v24 = v10;
    let v25 = x23;
    let v29 = ((tensor([8, 1], |i26, i27| sum([1], |i28| (v24[[i26, i28]] * v25[[i28, i27]]))) - 1f64) + (-2f64));
    (v17, v19, v21, v29)
}
}

morok::kernel! {
pub fn seed_1000040<Q, U>(x1: &Tensor<u32, Q, 3, U>, x2: &mut Tensor<u32, Q, 3, U>, x6: u32) -> Tensor<u32, Q, 3, U> {
    *x2 -= tensor([Q, 3, U], |i3, i4, i5| ((x6 - x1.get([(i3 + 1), i4, i5]).unwrap_or(0u32)) - x6.rotate_left(0u32 as u32)));
    let v7 = x2;
    v7
}
}

morok::kernel! {
pub fn seed_1000041<K, U, V>(x1: &Tensor<bool, V, U, 2, K>, x2: &Tensor<i32, K, 3>, x10: &Tensor<i32, V, U, 2>, x12: &mut Tensor<i32, K, 3>, x13: &Tensor<i32, { K - 2 }, 3>, x16: &Tensor<bool, { (K + 2) / 3 }, 0>, x17: &Tensor<i32, { (K + 2) / 3 }, 0>, x23: &Tensor<i32, K, U, V, 2>) -> (Tensor<i32, V, U, 2, K>, Tensor<i32, V, U, 2, 3>, Tensor<i32, V, U, 2, K>) {
    let v3 = (x1 as i32);
    let v4 = x2;
    let v11 = (tensor([V, U, 2, 3], |i5, i6, i7, i8| sum([K], |i9| (v3[[i5, i6, i7, i9]] * v4[[i9, i8]]))) * x10.unsqueeze(3));
    *x12.permute([0, 1]).narrow(0, 1, (K - 2)).permute([0, 1]) = x13.wrapping_sub(x12.permute([0, 1]).narrow(0, 1, (K - 2)).permute([0, 1]));
    *x12.permute([0, 1]).narrow(1, 2, 0).step_by(0, 3) -= tensor([((K + 2) / 3), 0], |i14, i15| (if select((4i64 <= (((3 - i15) % 2).div_euclid(3) - (i14 + 3).rem_euclid(4))), (if (i14 + 0) >= 0 && (i14 + 0) < ((K + 2) / 3) && (i15 - (((3 - i14) * 6 + (i14 + -4)) % 3)) >= 0 && (i15 - (((3 - i14) * 6 + (i14 + -4)) % 3)) < 0 { x16[[(i14 + 0), (i15 - (((3 - i14) * 6 + (i14 + -4)) % 3))]] } else { true }), ((i15 + (i14 + i15)) > 1i64)) { select((((((i15 * 6 + (i15 + i15)) % 3).min(((i15 * 2 + -1) / 3)) >> 1) + (((-4 - i15) % 5) & 3)) > i15), 0i32, ((i15 + 2) as i32)) } else { (x17[[i14, i15]] + x17.get([i14, (x16.get([(i14 + 1), i15]).unwrap_or(true) as i64)]).unwrap_or((-1i32))) }));
    let v24 = scan([V, U, 2, K], |i18, i19, i20| 0i32, |a21, i18, i19, i20, i22| ((a21 ^ (-2147483648i32)) + select(x23.get([i22, (i19 % 3), i18, i20]).unwrap_or(100i32) != 0, (v3[[i18, i19, (i20 - 1).max(0), 0]] / x23.get([i22, (i19 % 3), i18, i20]).unwrap_or(100i32)), 0)));
    (v3, v11, v24)
}
}

morok::kernel! {
pub fn seed_1000042<V>(x1: &Tensor<bf16, V>, x2: bf16, x8: f32) -> (Tensor<i32, 31, 31>, f32) {
    let v3 = x1.pad([(1, 0)], x2);
    let v5 = scatter_add([31, 31], [(V + 1)], |i4| ([((i4 * 4 + 1) / 3).rem_euclid(31), (x2 as i64).rem_euclid(31)], (v3[((i4 + 2) % (V + 1))] as i32)));
    let v9 = (max(|i7| (if (i7 == i7) { (x8 * x8) } else { (if ((v3[i7] as f32) == (((i7 + -2).max((4 * i7 + i7 + -2)) % 7) as f32)) { 0.0f32 } else { ((v3[((V + 1) - 1 - i7)] + 0.0) as f32) }) }).abs()) + 0.0);
    (v5, v9)
}
}

morok::kernel! {
pub fn seed_1000043(x1: &Tensor<f64, 9, 16>, x2: &mut Tensor<f64, 9, 16>, x5: f64, x7: &Tensor<i8, 9>, x14: &Tensor<f64, 16>, x15: f64) -> (Tensor<f64, 1, 16>, Tensor<f64, 16>, Tensor<f16, 9>) {
    *x2 = x2.powi(2).powi(2);
    let v6 = x2.scan_axis(0, 1f64, |a3, t4| (a3.maximum(t4) + x5.powi(2)).clamp(-64.0, 64.0));
    let v11 = { let call10_1000043 = |p8: f64, p9: i8| (p8 + (x5 * 0.25).round().relu()); call10_1000043(v6, (x7.unsqueeze(1) * (x5 as i8))) };
    let v12 = x1.sum_keepdim(-2);
    let v16 = tensor([16], |i13| ((x14[i13] * 0.25).round() - ((v11[[(v6[[0, i13]] as i64).rem_euclid(9), i13]] + x14[(((i13 - i13) + i13) as i8 as i64 + (i13 + 4) as u8 as i64).rem_euclid(16)]) - (x15 / 2.0).floor())));
    let v19 = scatter_add([9], [16], |i17| ([0], (x14[i17] as f16)));
    (v12, v16, v19)
}
}

morok::kernel! {
pub fn seed_1000044(x5: u64, x7: u64, x8: &Tensor<u64, 5, 5>, x11: &mut Tensor<u64, 5, 5>, q: usize, u: usize) -> (Tensor<u64, 5, 5>, Tensor<u64, 5, 5>) {
    let (v9, v10) = scan([5, 5], |i2| (x5, (((i2 * -1 + -2) / 3) as u64)), |(a3, a4), i2, i6| ((a3.min(x5) + a4.wrapping_sub(x7)), (a4.pow(5) + (x8[[i6, i2]] + 0u64))));
    *x11.permute([0, 1]).flip(-1).flip(1) *= tensor(|i12, i13| fold_while(q, (v10[[i13, i12]], 18446744073709551615u64), |(a14, a15)| !(a15 > 1u64) || (((i13 * 3 + 1) / 2) >= (u - i12)), |(a14, a15), i16| ((if x11[[(i13 % 4), i13]] == 0 { 1 } else { (a14 % x11[[(i13 % 4), i13]]) }), (a15 - ((i13 as u64) * a14)))).0);
    let v17 = v10.t();
    (v9, v17)
}
}

morok::kernel! {
pub fn seed_1000045<K, U>(x1: &Tensor<f32, U, K>, x4: &Tensor<bool, K, U>, x11: bool, x12: bf16, v: usize) -> (Tensor<f32, K, U>, Tensor<bool, K, U>) {
    let v8 = tensor([K, U], |i2, i3| select(({ let t5 = x4[[(i2 / 3), i3]]; (t5 || (i3 <= ((i2 * 0 + 3) / 3))) }), sum([v, 3], |i6, i7| ((i6 % 7) as f32)), (if ((x4[[(i2 - 1).max(0), i3]] as i8) > (x4[[i2, ((i3 + 3) % U)]] as i8)) { x1[[i3, i2]] } else { x1[[i3, i2]] })));
    let v13 = x4.scan_axis(-2, x11, |a9, t10| (a9 || ((if x11 { x12 } else { (-2.75f32 as bf16) }) >= (3f32 as bf16))));
    (v8, v13)
}
}

morok::kernel! {
#[morok(helper)]
fn call5_1000046(p3: i32, p4: u8) -> i32 {
    p3.saturating_sub(((1i32 + (-3i32)) % 1i32))
}
pub fn seed_1000046<Q, U>(x1: &Tensor<i32, U, Q>, x2: &Tensor<u8, Q, U>, x12: &Tensor<i32, Q, 4>, x13: &Tensor<i32, U, 4>, x16: &Tensor<u8, U>) -> (Tensor<f32, U>, Tensor<i32, U, 4>, Tensor<u8, U>) {
    let v6 = call5_1000046(x1, (x2.permute([1, 0]) - x2.permute([1, 0])));
    let v10 = tensor([U, Q], |i7, i8| (prod([4], |i9| v6[[i7, i8]]) - (2i64 as i32)));
    let v11 = (((v10 as f32) + (x1 as f32)).min_axis(1) + 0.0);
    let v14 = (einsum("ay,yz->az", v6, (x12 * x12)) + x13);
    let v17 = tensor([U], |i15| (x16[i15] / 10u8));
    (v11, v14, v17)
}
}

morok::kernel! {
pub fn seed_1000047<Q, U, V>(x1: &Tensor<f32, U, V>, x9: &Tensor<f32, Q>, x10: f32, x15: u32, x16: f32, x18: f32, x19: &Tensor<f32, Q>) -> (Tensor<f32, Q>, Tensor<u32, Q>, Tensor<f32, Q>, Tensor<f32, Q>) {
    let v11 = (((x9 as i32 % 7) as f32) + ((x10.sqrt() as i32 % 7) as f32));
    let (v20, v21, v22) = scan([Q], || (x15, x1.get([(1i64 + 0i64), 4i64]).unwrap_or((f32::NEG_INFINITY as f32)), x16), |(a12, a13, a14), i17| (((!a12) + (a12 / 1u32)), (a13.abs() + (x18 + 0.1f32)), ((a14 / x19[i17]) + (a14 + (i17 as f32)))));
    (v11, v20, v21, v22)
}
}

morok::kernel! {
pub fn seed_1000048<Q, U, V>(x1: &Tensor<i32, U, V>, x3: &Tensor<i32, V>, x5: i32, x8: &Tensor<i32, U, Q, Q>) -> (Tensor<i32, V>, Tensor<i32, U, Q, V, { Q - 1 }>, Tensor<f64, U, Q, V, { Q - 1 }>) {
    let (v6, v7) = tensor(|i2| { let t4 = (x1[[7i64.rem_euclid(U), (i2 % 4)]].max(x3[i2]) + x3.get([(i2 + 2)]).unwrap_or(2i32)); (select(((i2 - i2) > ((3 - i2) % 2)), t4, x3[i2]), (x5 + t4)) });
    let v9 = x8.narrow(2, 1, (Q - 1)).reshape([U, Q, (Q - 1)]).reshape([U, Q, (Q - 1)]).unsqueeze(2).broadcast([U, Q, V, (Q - 1)]);
    let v14 = tensor([U, Q, V, (Q - 1)], |i10, i11, i12, i13| (if ((((((i10 + -3) * 8 + 4i64) / 8) % 7) as f32).broadcast([1]).sum() >= ((v7[i12] % 7) as f32)) { (-1f64) } else { ((x1.get([i10, (i12 + 2)]).unwrap_or((-2i32)) % 7) as f64) }));
    (v6, v9, v14)
}
}

morok::kernel! {
pub fn seed_1000049<K, U>(x1: &Tensor<f32, K>, x7: f32, x11: &Tensor<f32, U>) -> (f32, Tensor<f32, { K - 2 }>, Tensor<f32, U, K>, Tensor<f32, U, K>) {
    let v2 = x1.max();
    let v4 = (tensor([(K - 2)], |i3| ((((x1[[1 * i3 + 1 - 0]] + x1[[1 * i3 + 1 - 0]]) + x1[[1 * i3 + 2 - 0]]) + x1[[1 * i3 + 0 - 0]]) - x1[[1 * i3 + 0 - 0]])) * 0.25).round().maximum(2f32);
    let v8 = x1.scan_axis(0, v2, |a5, t6| (a5.abs() + (x7 * 0.25).round()).clamp(-64.0, 64.0));
    let (v13, v14) = tensor(|i9, i10| { let t12 = ((v8[i10] + v8[i10]) * x11[i9]); ((t12 * 4f32), ((t12 as i32) & (t12 as i32))) });
    let v15 = ((v14 % 7) as f32).clamp(-4.0, 4.0).abs().ln_1p();
    (v2, v4, v13, v15)
}
}

morok::kernel! {
pub fn seed_1000050(x1: &Tensor<f32, 2>, x2: f32, x7: &mut Tensor<f32, 2>, x9: &mut Tensor<f32, 2>) -> (Tensor<f32, 2>, Tensor<f32, 2>, Tensor<f32, 2>) {
    let v3 = (x1 - (x1 + x2).minimum((x2 + x1)));
    let v5 = tensor([2], |i4| x2);
    let v6 = (v5 * 0.25).round();
    *x7.flip(0) += x7.flip(0);
    let v8 = x7;
    *x9.narrow(0, 0, 1).narrow(-1, 1, 0) = x2.powi(2);
    (v3, v6, v8)
}
}

morok::kernel! {
pub fn seed_1000051<K, V>(x1: &Tensor<u64, K, K>, x2: &Tensor<u64, V, K>) -> Tensor<u64, K, V> {
    let v3 = (x1 * x1);
    let v4 = x2.permute([1, 0]);
    let v8 = (tensor([K, V], |i5, i6| sum([K], |i7| (if (((i7 >> 1) + (((1i64 >> 1) + (i5 & 3)) & 3)) < (i6 + 0)) { (v3[[i5, i7]] * v4[[i7, i6]]) } else { 0u64 }))) % 64u64);
    v8
}
}

morok::kernel! {
pub fn seed_1000052<K>(x1: &Tensor<u16, K, 3>, x6: u64, x9: &Tensor<u64, 3, 3>) -> (Tensor<u16, K, 3>, Tensor<u64, K, 3>) {
    let v2 = (x1 * x1).sum_axis(1);
    let (v7, v8) = tensor([K, 3], |i3, i4| { let t5 = select((i3 < (7 - i4)), (4u64 as u16), v2[i3]); ((v2[i3] * t5), (if x6 == 0 { 1 } else { 0u64.div_euclid(x6) })) });
    let v10 = v8.matmul(x9);
    (v7, v10)
}
}

morok::kernel! {
#[morok(helper)]
fn call4_1000053(p2: u8, p3: u8) -> u8 {
    (p2 + ((p3 * p3) * (p3 ^ p2)))
}
pub fn seed_1000053(x1: &Tensor<u8, 9, 0, 9>) -> Tensor<u8, 9, 0, 9> {
    let v5 = call4_1000053(x1, (x1 * 1u8));
    v5
}
}

morok::kernel! {
pub fn seed_1000054(x5: &Tensor<u8, 4>, x9: &Tensor<f64, 17>, x13: &Tensor<f64, 5>, v: usize) -> (Tensor<f16, 4, v>, Tensor<u8, 4, v>, Tensor<f64, 6>) {
    let (v7, v8) = scan([4, v], |i2| (((i2 % 7) as f16), (if (i2 + -2) >= 0 && (i2 + -2) < 4 { x5[(i2 + -2)] } else { 2u8 })), |(a3, a4), i2, i6| (((a3 / 2.0).floor() + (a3 * (-3f32 as f16))).clamp(-64.0, 64.0), (a4.clamp(1, 9) + ((i6 + -3) as u8))));
    let v10 = x9.contiguous();
    let v14 = tensor([6], |i11| sum([5], |i12| (((v10[[2 * i11 + i12 - 0]] as i32 % 7) as f64) * x13[[i12]]))).powi(2).clamp(-2048.0, 2048.0).powi(2);
    (v7, v8, v14)
}
}

morok::kernel! {
pub fn seed_1000055<K, U, V>(x1: &Tensor<f32, K, V, V>, x9: &Tensor<f16, K, V>, x10: &Tensor<f16, K, V, V>, x11: &Tensor<f32, K, V, V>, x12: &Tensor<f32, K, V, V>, x13: &Tensor<f32, K, V>, x22: &Tensor<f64, V>, x25: &Tensor<f64, V, V, K>, x30: &mut Tensor<f64, V, V, U>, x36: &Tensor<f64, 1, V>) -> Tensor<f32, V, V, K> {
    let v4 = x1.scan_axis(1, (if 4i64 >= 0 && 4i64 < K { x1[[4i64, 2i64.rem_euclid(V), (-2i64).rem_euclid(V)]] } else { 0.1f32 }), |a2, t3| ((-a2) + (a2 + (if (t3 as i64) >= 0 && (t3 as i64) < V && (V - 3i64) >= 0 && (V - 3i64) < V { x1[[(K - 1), (t3 as i64), (V - 3i64)]] } else { (f32::INFINITY as f32) }))));
    let v5 = v4.narrow(2, 0, (V - 1));
    let v14 = tensor([K, V, V], |i6, i7, i8| ((x1[[i6, i7, i8]] * v4[[i6, i8, i7]]).maximum((if ((((((i8 + -4) >> 1) + (i8 & 3)) % 7) as f64) != ((x1[[i6, i8, i7]] as i32 % 7) as f64)) { v4[[i6, i8, i7]] } else { x1[[i6, i7, i8]] })).abs() - select((x9[[i6, ((i8 * 2 + 2) / 5).clamp(0, V - 1)]] <= x10.get([i6, i8, (5 * i7 + i7 + 4)]).unwrap_or((f32::NEG_INFINITY as f16))), x11[[i6, i8, (i7 / 2)]], v4.get([i6, i8, (i7 + 1)]).unwrap_or((-0.0f32))).mul_add(select((((v4[[i6, i8, i7]] as i32 % 7) as f32) >= ((x9[[i6, i8]] as i32 % 7) as f32)), (f32::INFINITY as f32), x12[[i6, (i7 % 2), i8]]), (if (i6 + -2) >= 0 && (i6 + -2) < K { x13[[(i6 + -2), i8]] } else { (f32::MAX as f32) }))));
    let v18 = tensor(|i15, i16, i17| (v4[[i15, i17, i16]] * 1e10f32));
    let v28 = tensor([V, V, K], |i19, i20, i21| (if (x22[i20].powi(2) != ((v18[[0, i20, i19]] as i32 % 7) as f64)) { select(((v18.get([(i21 + 2), i20, (i19 - 1).max(0)]).unwrap_or(0.0f32) > 1f32) == (x1[[i21, i20, i19]] > 1f32)), select(((i20 - i20) > ((i19 * 3 + 1) / 5)), (f32::INFINITY as f32), v18.get([(i21 + 2), i20, i19]).unwrap_or((-2f32))), v14.get([i21, 7i64, i19]).unwrap_or(0.1f32)) } else { select((fold_while(4, (x25[[i19, i20, i21]], (-3f64)), |(a23, a24)| !(a23 > 1f64) || (4i64 <= ((i19 * 2 + 4) / 5)), |(a23, a24), i26| (a23.minimum(0f64), (a24 * 0.25).round())).0 != (((if ((i20 >> 1) + ((4 * i21 + i21 + 3) & 3)) >= 0 && ((i20 >> 1) + ((4 * i21 + i21 + 3) & 3)) < (V - 1) { v5[[i21, i20, ((i20 >> 1) + ((4 * i21 + i21 + 3) & 3))]] } else { (f32::MIN as f32) }) as i32 % 7) as f64)), (v18.get([i21, (i19 + -1), 6i64]).unwrap_or(0.5f32).abs() + v14[[i21, i19, i20]]), ({ let t27 = (-1f32); (t27 * t27) })) }));
    *x30.narrow(0, 0, V).narrow(2, 0, U).t() += tensor([V, U, V], |i31, i32, i33| sum([4, 1], |i34, i35| (x36[[((i35 + 3) % 1), i31]] % 3.0)));
    v28
}
}

morok::kernel! {
pub fn seed_1000056<U>(x1: &Tensor<f32, U>) -> Tensor<i32, U> {
    let v4 = scan([U], || 0i32, |a2, i3| ((a2 - a2) + (0i64 as i32)));
    let v6 = tensor([U], |i5| (v4.get([1 * i5 + 1 - 1]).unwrap_or(3i32) + v4.get([1 * i5 + 2 - 1]).unwrap_or(3i32)));
    let v8 = (tensor([U], |i7| (((v6.get([1 * i7 + 2 - 1]).unwrap_or(0i32) - v6.get([1 * i7 + 2 - 1]).unwrap_or(0i32)) + v6.get([1 * i7 + 0 - 1]).unwrap_or(0i32)) + v6.get([1 * i7 + 0 - 1]).unwrap_or(0i32))).max(v4) + (x1 as i32));
    v8
}
}

morok::kernel! {
pub fn seed_1000057(x1: &Tensor<i64, 2, 4>, x2: &Tensor<u32, 2>) -> Tensor<u32, 2, 4> {
    let v3 = (x1 as u32).wrapping_mul(x2.unsqueeze(1));
    v3
}
}

morok::kernel! {
pub fn seed_1000058<Q, U>(x1: &Tensor<f32, U, Q, 0>, x7: &Tensor<f32, 2, 3>, x8: &Tensor<f32, U, { Q / 2 }, 0>, x10: &Tensor<f32, { Q / 2 }, 0>) -> (Tensor<f32, U, { Q / 2 }, 0>, Tensor<f32, U, { Q / 2 }, { Q / 2 }>) {
    let v9 = (tensor([U, (Q / 2), 0], |i2, i3, i4| sum([2, 3], |i5, i6| (x1.get([i2, 2 * i3 + i5 - 1, 2 * i4 + i6 - 1]).unwrap_or(2f32) * x7[[i5, i6]]))).abs() - x8);
    let v11 = x8.matmul(x10.permute([1, 0])).clamp(-1.0, 1.0).powi(2).log_softmax(2);
    (v9, v11)
}
}

morok::kernel! {
pub fn seed_1000059(x1: &Tensor<f32, 2>) -> Tensor<f32, 2, 3> {
    let v2 = x1.flip(0).reshape([2, 1]).permute([0, 1]);
    let v3 = v2.sum_keepdim(0);
    let v6 = scatter_add([2, 3], [1, 1], |i4, i5| ([(32 - i5).clamp(0, 2 - 1), ((2 - i4) % 3).rem_euclid(3)], v3[[(1 - 1), i4]].powi(2)));
    v6
}
}

morok::kernel! {
pub fn seed_1000060(x1: &Tensor<f32, 33, 2, 33>, x6: &Tensor<f16, 9, 2>, x10: &Tensor<f32, 33>, x19: &Tensor<f16, 3>) -> (Tensor<f32, 33, 9>, Tensor<f16, 33, 7>) {
    let v5 = tensor(|i2, i3| (((i2 + i2) as f32) + x1[[i2, i3, i2]]).maximum((min([3], |i4| ((i4 + -2) as f32)) + 0.0)));
    let v7 = ((v5 as i32 % 7) as f16).matmul(x6.permute([1, 0]));
    let v12 = scan([33, 9], |i8| x10[i8], |a9, i8, i11| ((a9 - ((i8 + 2) as f32)) + x10[i8].round()));
    let v15 = { let mut a13 = v12; for r14 in 0..2 { a13 = ((a13 / (r14 as f32)) + 0.0f32.abs()); } a13 };
    let v20 = tensor([33, 7], |i16, i17| sum([3], |i18| (v7[[i16, 1 * i17 + i18 - 0]] * x19[[i18]])));
    (v15, v20)
}
}

morok::kernel! {
pub fn seed_1000061(x1: &Tensor<f32, 3, 1, 1>, x3: &mut Tensor<f32, 3, 1, 1>, x7: f32, x8: i64, x10: &Tensor<f32, 1, 3>) -> (Tensor<f32, 18>, Tensor<f32, 3, 3>, Tensor<i64, 3, 3>) {
    let v2 = (-x1);
    *x3 = v2.permute([0, 2, 1]);
    let v6 = tensor(|i4, i5| x1[[i4, i5, i5]]);
    let v9 = concat(-1, [v6.squeeze(1), x7.sqrt().broadcast([13])]).pad([(0, 2)], x1.get([x8, (0i64 + -2).rem_euclid(1), (3i64 + 4)]).unwrap_or((-3f32))).pad([(0, 0)], v2.get([(1i64 + 3i64).rem_euclid(3), 1i64, (2i64 + 0).clamp(0, 1 - 1)]).unwrap_or(0.1f32));
    let v11 = einsum("ay,yz->az", ((v6 as i32 % 7) as f32), x10).abs();
    let v14 = tensor([3, 3], |i12, i13| ((13 - i12) / (7i64 | 1)));
    (v9, v11, v14)
}
}

morok::kernel! {
pub fn seed_1000062(x1: &Tensor<f64, 33>) -> Tensor<f64, 33> {
    let v3 = tensor(|i2| ((((x1[i2] as i32 % 7) as f32).powi(2) + 0.0) as f64));
    v3
}
}

morok::kernel! {
pub fn seed_1000063<V>(x1: &Tensor<i64, V>, x4: &Tensor<f32, 3>) -> Tensor<f32, V> {
    let v5 = tensor([V], |i2| sum([3], |i3| (((x1.get([1 * i2 + i3 - 1]).unwrap_or((-3i64)) % 7) as f32) * x4[[i3]])));
    v5
}
}

morok::kernel! {
pub fn seed_1000064<K, Q>(x2: &mut Tensor<bool, Q, K>) {
    *x2 = x2;
}
}

const CALLS: [Call; SIZE] = [
    call!(seed_1000000(x1: tensor f32, x8: tensor f32) -> (v3, v10)),
    call!(seed_1000001(x1: tensor u64) -> (v3, v6)),
    call!(seed_1000002(x1: tensor f32, x2: tensor i16, x5: scalar u8, x11: tensor u8, x13: tensor u8) -> (v12, v14, v19)),
    call!(seed_1000003(x1: tensor i32, x6: tensor i32, x9: tensor f64, x15: tensor f64, x16: tensor f32, x17: tensor f32, x18: tensor f64) -> (v5, v7, v19, v22)),
    call!(seed_1000004(x1: tensor bool, x2: scalar f32, x9: scalar bf16, x10: scalar i64, x14: tensor bf16, x18: tensor i32) -> (v13, v16, v19)),
    call!(seed_1000005(x1: tensor i32, x10: tensor i32) -> (v2, v11)),
    call!(seed_1000006(x1: tensor u32, x7: tensor i64, x8: scalar f64, x10: scalar u32, x11: scalar u32) -> (v3, v4, v12, v13)),
    call!(seed_1000009(x1: tensor f32, x5: scalar f32, x13: tensor f32, x15: tensor f32, x18: tensor f32) -> (v10, v16, v19)),
    call!(seed_1000010(x1: tensor i16, x7: tensor i16, x8: written i16, x14: tensor f32, k: size i64) -> (v6, v10, v18)),
    call!(seed_1000011(x2: written f32, x4: tensor f32) -> (v5, v9)),
    call!(seed_1000012(x1: tensor u32, x2: tensor u32, x14: tensor u32) -> (v12, v15)),
    call!(seed_1000013(x1: tensor f32, x7: written f32, x8: tensor f32, x10: tensor f32, x13: tensor f32) -> (v2, v6, v12, v14)),
    call!(seed_1000014(x1: tensor f32, x2: tensor f32, x13: written f32) -> (v8)),
    call!(seed_1000015(x1: tensor u8, q: size i64) -> (v7)),
    call!(seed_1000016(x1: tensor i32, x13: tensor i32, q: size i64, u: size i64) -> (v4, v7, v14)),
    call!(seed_1000017(x1: tensor f64, x2: tensor f64, x3: scalar u64, x6: scalar f64, x8: scalar i64) -> (v4, v12)),
    call!(seed_1000018(x2: tensor i32, x4: tensor bf16, x5: written bf16, x9: tensor i16, x11: tensor u64, x12: tensor f32, x14: tensor bf16) -> (v13, v15, v16, v20)),
    call!(seed_1000021(x1: tensor bf16, x3: tensor bf16, x4: tensor bf16, x8: tensor u32, x12: tensor bf16) -> (v2, v10, v11, v13)),
    call!(seed_1000022(x3: tensor f32, x15: tensor u64, x19: scalar i32, x21: tensor f32, x26: scalar f64, x27: tensor f32, u: size i64) -> (v16, v20, v22, v28)),
    call!(seed_1000023(x1: tensor f32, x7: written f32, x12: scalar f32) -> (v6, v14)),
    call!(seed_1000024(x2: written i32, x4: scalar i32, x5: tensor i32) -> (v10)),
    call!(seed_1000025(x1: tensor u8) -> (v2, v4)),
    call!(seed_1000026(x2: written f64) -> (v9, v10)),
    call!(seed_1000027(x1: tensor f32) -> (v2)),
    call!(seed_1000028(x1: tensor i64, x5: tensor i64, u: size i64) -> (v11, v16)),
    call!(seed_1000029(x1: tensor bf16, x3: written i64) -> (v5, v7, v9)),
    call!(seed_1000030(x1: tensor i64, x2: scalar i64, x7: written i64, x8: scalar i64) -> (v3, v9)),
    call!(seed_1000031(x1: tensor i32, x3: tensor i32, x5: tensor f64, x6: tensor i32, x7: tensor i32, x14: written i32, x15: scalar i16, x16: scalar u64, x17: scalar i32, x18: tensor i32, x19: tensor i32, x25: tensor i32, x26: tensor i32) -> (v4, v27)),
    call!(seed_1000032(x1: tensor f32, x7: tensor i64) -> (v11, v15)),
    call!(seed_1000033(x1: tensor f32, x5: tensor f32, x6: tensor i64) -> (v7, v10)),
    call!(seed_1000034(x1: tensor f32) -> (v2, v3)),
    call!(seed_1000035(x1: tensor f32, x7: scalar i64, x8: scalar i64, x16: tensor f32, k: size i64) -> (v6, v9, v11, v17)),
    call!(seed_1000036(x1: tensor f64, x7: tensor f64, x11: scalar i64, x13: tensor f64) -> (v2, v8, v14, v15)),
    call!(seed_1000037(x1: tensor u8) -> (v4)),
    call!(seed_1000039(x6: tensor f64, x9: tensor f64, x11: tensor u16, x12: scalar u16, x20: tensor u16, x23: tensor f64) -> (v17, v19, v21, v29)),
    call!(seed_1000040(x1: tensor u32, x2: written u32, x6: scalar u32) -> (v7)),
    call!(seed_1000041(x1: tensor bool, x2: tensor i32, x10: tensor i32, x12: written i32, x13: tensor i32, x16: tensor bool, x17: tensor i32, x23: tensor i32) -> (v3, v11, v24)),
    call!(seed_1000042(x1: tensor bf16, x2: scalar bf16, x8: scalar f32) -> (v5, v9)),
    call!(seed_1000043(x1: tensor f64, x2: written f64, x5: scalar f64, x7: tensor i8, x14: tensor f64, x15: scalar f64) -> (v12, v16, v19)),
    call!(seed_1000044(x5: scalar u64, x7: scalar u64, x8: tensor u64, x11: written u64, q: size i64, u: size i64) -> (v9, v17)),
    call!(seed_1000045(x1: tensor f32, x4: tensor bool, x11: scalar bool, x12: scalar bf16, v: size i64) -> (v8, v13)),
    call!(seed_1000046(x1: tensor i32, x2: tensor u8, x12: tensor i32, x13: tensor i32, x16: tensor u8) -> (v11, v14, v17)),
    call!(seed_1000047(x1: tensor f32, x9: tensor f32, x10: scalar f32, x15: scalar u32, x16: scalar f32, x18: scalar f32, x19: tensor f32) -> (v11, v20, v21, v22)),
    call!(seed_1000048(x1: tensor i32, x3: tensor i32, x5: scalar i32, x8: tensor i32) -> (v6, v9, v14)),
    call!(seed_1000049(x1: tensor f32, x7: scalar f32, x11: tensor f32) -> (v2, v4, v13, v15)),
    call!(seed_1000050(x1: tensor f32, x2: scalar f32, x7: written f32, x9: written f32) -> (v3, v6, v8)),
    call!(seed_1000051(x1: tensor u64, x2: tensor u64) -> (v8)),
    call!(seed_1000052(x1: tensor u16, x6: scalar u64, x9: tensor u64) -> (v7, v10)),
    call!(seed_1000053(x1: tensor u8) -> (v5)),
    call!(seed_1000054(x5: tensor u8, x9: tensor f64, x13: tensor f64, v: size i64) -> (v7, v8, v14)),
    call!(seed_1000055(x1: tensor f32, x9: tensor f16, x10: tensor f16, x11: tensor f32, x12: tensor f32, x13: tensor f32, x22: tensor f64, x25: tensor f64, x30: written f64, x36: tensor f64) -> (v28)),
    call!(seed_1000056(x1: tensor f32) -> (v8)),
    call!(seed_1000057(x1: tensor i64, x2: tensor u32) -> (v3)),
    call!(seed_1000058(x1: tensor f32, x7: tensor f32, x8: tensor f32, x10: tensor f32) -> (v9, v11)),
    call!(seed_1000059(x1: tensor f32) -> (v6)),
    call!(seed_1000060(x1: tensor f32, x6: tensor f16, x10: tensor f32, x19: tensor f16) -> (v15, v20)),
    call!(seed_1000061(x1: tensor f32, x3: written f32, x7: scalar f32, x8: scalar i64, x10: tensor f32) -> (v9, v11, v14)),
    call!(seed_1000062(x1: tensor f64) -> (v3)),
    call!(seed_1000063(x1: tensor i64, x4: tensor f32) -> (v5)),
    call!(seed_1000064(x2: written bool) -> ()),
];
