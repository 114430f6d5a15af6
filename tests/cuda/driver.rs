//! The code that talks to NVIDIA's driver. Without a GPU it runs under the emulator.

use std::process::Command;

use morok::cuda::Device;
use morok::{Target, Tensor, kernel};

use crate::rerun;
use crate::support::emulator::Emulator;
use crate::support::*;

kernel!(
    pub fn axpy<M, N>(y: &mut Tensor<f32, M, N>, a: f32, x: &Tensor<f32, M, N>) -> Tensor<f32, M> {
        *y += a * x;
        y.sum_axis(1)
    }
);

#[test]
fn rerun_under_the_emulator() {
    let Some(emulator) = Emulator::build("cuda") else { return };
    for module in ["tensors::", "calls::", "cases::", "mappings::", "driver::"] {
        rerun::rerun(module, &emulator.variables());
    }
    rerun::rerun("tensors::dropped", &[emulator.variables(), vec![("EMULATOR_POOLS", "0")]].concat());
    if cfg!(feature = "cudarc") {
        rerun::rerun("sharing::", &emulator.variables());
        let alone = [("EMULATOR_MIB", "16"), ("RUST_TEST_THREADS", "1")];
        rerun::rerun("sharing::streams_share", &[emulator.variables(), alone.into()].concat());
    }
}

#[test]
fn an_argument_may_be_dropped_while_its_call_is_queued() -> Outcome {
    kernel!(
        fn shift<N>(x: &Tensor<f32, N>, by: &[f32; 64]) -> Tensor<f32, N> {
            x + by.sum()
        }
    );
    let gpu = own_gpu();
    let (mut x, mut by) = (gpu.zeros([3])?, [0.0; 64]);
    // These are more bytes than the device keeps for uploads.
    let steps = if has_driver() { 5000 } else { 3 };
    for step in 0..steps {
        by.fill((step % 2) as f32);
        x = shift(&x, &by)?;
    }
    by.fill(f32::NAN);
    std::hint::black_box(&by);
    assert_eq!(x.download()?.as_slice(), [(steps / 2 * 64) as f32; 3]);
    Ok(())
}

/// Tests a kernel that takes a scalar of each of these names.
macro_rules! many_parameters {
    ($($name:ident)*) => {
        kernel!(
            fn many(x: &Tensor<i64, 3>, $($name: i64),*) -> Tensor<i64, 3> {
                let y = x;
                $(let y = y.wrapping_mul(3) ^ $name;)*
                y
            }
        );

        #[test]
        fn a_kernel_may_have_more_parameters_than_a_launch() -> Outcome {
            let gpu = gpu();
            let (x, mut results) = (gpu.upload(&[0i64, 1, 2])?, Vec::new());
            assert!(many::source(Target::Cuda)?.contains("table["));
            for mut last in [0i64, 1000] {
                let mut expected = [0i64, 1, 2];
                $(
                    last += 1;
                    let $name = last;
                    expected = expected.map(|y| y.wrapping_mul(3) ^ $name);
                )*
                results.push((many(&x, $($name),*)?, expected));
            }
            for (found, expected) in results {
                assert_eq!(found.download()?.as_slice(), expected);
            }
            Ok(())
        }
    };
}

many_parameters! {
    a0 b0 c0 d0 e0 f0 g0 h0 i0 j0 k0 l0 m0 n0 o0 p0 q0 r0 s0 t0 u0 v0 w0 x0 y0 z0
    a1 b1 c1 d1 e1 f1 g1 h1 i1 j1 k1 l1 m1 n1 o1 p1 q1 r1 s1 t1 u1 v1 w1 x1 y1 z1
    a2 b2 c2 d2 e2 f2 g2 h2 i2 j2 k2 l2 m2 n2 o2 p2 q2 r2 s2 t2 u2 v2 w2 x2 y2 z2
    a3 b3 c3 d3 e3 f3 g3 h3 i3 j3 k3 l3 m3 n3 o3 p3 q3 r3 s3 t3 u3 v3 w3 x3 y3 z3
    a4 b4 c4 d4 e4 f4 g4 h4 i4 j4 k4 l4 m4 n4 o4 p4 q4 r4 s4 t4 u4 v4 w4 x4 y4 z4
    a5 b5 c5 d5 e5 f5 g5 h5 i5 j5 k5 l5 m5 n5 o5 p5 q5 r5 s5 t5 u5 v5 w5 x5 y5 z5
    a6 b6 c6 d6 e6 f6 g6 h6 i6 j6 k6 l6 m6 n6 o6 p6 q6 r6 s6 t6 u6 v6 w6 x6 y6 z6
    a7 b7 c7 d7 e7 f7 g7 h7 i7 j7 k7 l7 m7 n7 o7 p7 q7 r7 s7 t7 u7 v7 w7 x7 y7 z7
    a8 b8 c8 d8 e8 f8 g8 h8 i8 j8 k8 l8 m8 n8 o8 p8 q8 r8 s8 t8 u8 v8 w8 x8 y8 z8
    a9 b9 c9 d9 e9 f9 g9 h9 i9 j9 k9 l9 m9 n9 o9 p9 q9 r9 s9 t9 u9 v9 w9 x9 y9 z9
    ag bg cg dg eg fg gg hg ig jg kg lg mg ng og pg qg rg sg tg ug vg wg xg yg zg
    ah bh ch dh eh fh gh hh ih jh kh lh mh nh oh ph qh rh sh th uh vh wh xh yh zh
    aj bj cj dj ej fj gj hj ij jj kj lj mj nj oj pj qj rj sj tj uj vj wj xj yj zj
    ak bk ck dk ek fk gk hk ik jk kk lk mk nk ok pk qk rk sk tk uk vk wk xk yk zk
    al bl cl dl el fl gl hl il jl kl ll ml nl ol pl ql rl sl tl ul vl wl xl yl zl
    am bm cm dm em fm gm hm im jm km lm mm nm om pm qm rm sm tm um vm wm xm ym zm
    ap bp cp dp ep fp gp hp ip jp kp lp mp np op pp qp rp sp tp up vp wp xp yp zp
    aq bq cq dq eq fq gq hq iq jq kq lq mq nq oq pq qq rq sq tq uq vq wq xq yq zq
    av bv cv dv ev fv gv hv iv jv kv lv mv nv ov pv qv rv sv tv uv vv wv xv yv zv
    aw bw cw dw ew fw gw hw iw jw kw lw mw nw ow pw qw rw sw tw uw vw ww xw yw zw
}

/// Makes a call, and prints how it ends.
#[test]
#[ignore = "the tests of failures run it in a process of its own"]
fn probe() {
    let call = || {
        let gpu = Device::new(0)?;
        let x = gpu.upload(&Tensor::full([1, 1], 3.0))?;
        axpy(&mut gpu.zeros([1, 1])?, 2.0, &x)?.download()
    };
    println!("{}", call().map_or_else(|error| error.to_string(), |sums| format!("the sum is {}", sums[0])));
}

#[track_caller]
fn assert_probe_says(variables: &[(&str, &str)], words: &[&str]) {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "driver::probe", "--ignored", "--nocapture"]).envs(variables.iter().copied());
    let output = child.output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && words.iter().all(|words| said.contains(words)),
        "{variables:?}: {said}"
    );
}

#[test]
fn rerun_without_a_gpu() {
    // A machine that has a driver is told that it has no GPU.
    let expected = if Device::new(0).is_ok() { "nvidia-smi" } else { "driver" };
    assert_probe_says(&[("CUDA_VISIBLE_DEVICES", "")], &[expected]);
}

#[test]
fn rerun_with_each_failure_of_the_driver() {
    let Some(emulator) = Emulator::build("failures") else { return };
    for (variable, words) in [
        (("EMULATOR_FAIL", ""), &["the sum is 6"][..]),
        (("EMULATOR_VERSION", "10020"), &["CUDA 10.2", "update it"]),
        (("EMULATOR_VERSION", "11080"), &["`axpy`", "CUDA 11", "NVRTC 13", "MOROK_NVRTC"]),
        (("EMULATOR_CAPABILITY", "70"), &["the sum is 6"]),
        (("EMULATOR_CAPABILITY", "61"), &["`axpy`", "compute capability 6.1", "nvidia-cuda-nvrtc-cu12"]),
        (("MOROK_NVRTC", "/no/such/folder"), &["`axpy`", "MOROK_NVRTC is `/no/such/folder`"]),
        (("EMULATOR_FAIL", "cuInit 100"), &["CUDA_ERROR_NO_DEVICE", "nvidia-smi"]),
        (("EMULATOR_FAIL", "cuInit 34"), &["stubs"]),
        (("EMULATOR_FAIL", "cuMemAllocAsync 2"), &["no room for 4 more bytes"]),
        (("EMULATOR_FAIL", "nvrtcCompileProgram 7"), &["`axpy`", "nvrtc-builtins"]),
        (("EMULATOR_FAIL", "cuModuleLoadData 222"), &["`axpy`", "loading kernels", "older NVRTC"]),
        (("EMULATOR_FAIL", "cuLaunchKernel 701"), &["`axpy`", "launching a kernel", "registers"]),
        (("EMULATOR_FAIL", "cuMemcpyDtoHAsync_v2 700"), &["CUDA_ERROR_ILLEGAL_ADDRESS", "restarts"]),
        (("EMULATOR_FAIL", "cuStreamSynchronize 719"), &["waiting for the GPU", "compute-sanitizer"]),
    ] {
        assert_probe_says(&[emulator.variables(), vec![variable]].concat(), words);
    }
}
