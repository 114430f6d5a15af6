//! No input makes the front end panic, overflow its stack or fail without a word.

use proc_macro2::{Group, TokenStream, TokenTree};

use super::{Random, check_source};

/// Checks a body on half of the stack that rustc gives a macro.
fn check_body(body: &str) -> Result<usize, String> {
    let source = format!("fn f<N>(x: &Tensor<f32, N>, s: f32, t: u32) -> f32 {{ {body} }}");
    let check = move || check_source(&source).map(|functions| functions[0].graph.nodes().len());
    std::thread::Builder::new().stack_size(4 << 20).spawn(check).unwrap().join().unwrap()
}

fn nest(open: &str, close: &str, depth: usize) -> String {
    format!("{}s{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn brackets_nest_up_to_the_limit() {
    for (open, close) in [
        ("(s + ", ").exp()"),
        ("{ let a = ", "; a }"),
        ("if s > 0.0 { s * ", "} else { s }"),
        ("fold(N, 0.0, |a, k| a + ", ")"),
    ] {
        assert!(check_body(&nest(open, close, 256)).is_ok(), "{open}");
        assert!(check_body(&nest(open, close, 257)).unwrap_err().contains("256 deep"), "{open}");
    }
}

#[test]
fn nesting_without_brackets_is_refused() {
    for body in [
        nest("-", "", 5000),
        nest("|a| ", "", 5000),
        nest("if ", "", 5000),
        "let f = |g| g(g); f(f)".to_owned(),
    ] {
        assert!(check_body(&body).unwrap_err().contains("nested more than"));
    }
    assert!(check_body("let mut p = s; for _ in 0..60 { let q = (p, p); p = q.0; } p").is_ok());
    assert!(
        check_body(&format!("let p = s; {} s", "let p = (p, p);".repeat(60)))
            .unwrap_err()
            .contains("nested parts")
    );
}

#[test]
fn long_chains_are_not_recursed_on() {
    assert_eq!(check_body(&nest("", " + s", 60_000)), Ok(60_001));
    assert_eq!(check_body(&nest("", ".exp()", 30_000)), Ok(30_001));
    assert!(check_body(&nest("if t == 1 { 1.0 } else ", "", 3000).replace("else s", "else { s }")).is_ok());
    assert!(check_body("let mut t = t; for _ in 0..5000 { t = t * t + t; } x[t]").is_ok());
}

#[test]
fn ordinary_operations_reach_the_limit() {
    let steps = |count| format!("let mut v = x; for k in 0..{count} {{ v = v * 0.5 + x.flip(0); }} v.sum()");
    assert!(check_body(&steps(33_333)).is_ok());
    assert!(check_body(&steps(33_334)).unwrap_err().contains("100,000 operations"));
}

const SAMPLE: &str = r#"
    const D: usize = 4;
    const W: [f32; 2] = [0.5, -1.0];
    #[morok(helper)]
    fn turn(p: (f32, f32), k: usize) -> (f32, f32) { (p.1 * W[k % 2], -p.0) }
    fn bump<N>(y: &mut Tensor<f32, N>, n: usize) { if n > 0 { *y.narrow(0, n - 1, 1).flip(0) += 1.0; } }
    fn f<M, N, const K: usize>(a: &Tensor<f32, M, N>, b: &Tensor<i32, N>, y: &mut Tensor<f32, N>, h: &[f16; D])
        -> (Tensor<f32, M, { N + 1 }>, i64) {
        let (p, q) = fold_while(K, (0.0, 1.0), |z| z.0 < LIMIT, |z, k| turn(z, k));
        let mut s = scan([M, N], |i| p, |acc, i, j| acc + a.get([i - 1, j]).unwrap_or(q));
        for k in (0..D).rev() { s += (h[k] as f32).powi(k).max(a[[0, b[k]]]); }
        bump(y, 2);
        let c = scatter_add([N], |n| ([b[n] as usize], 1u8 << 2));
        let e = einsum("ij,kj->ik", a, s).matmul(a).softmax(-1).cumsum(0).t().permute([1, 0]);
        let z = select(b != 0 && c > 1, 7 / b, -b.pow(2)).map(|v| v.clamp(0, 9) as f32);
        (concat(1, [e * z, s.mean_keepdim(1)]).pad([(0, 0), (0, 0)], f32::MIN), argmax(|j| y[j]))
    }"#;

/// Drops, repeats or replaces the token at `target`, counting through groups.
fn mutate(stream: TokenStream, target: &mut isize, pool: &[TokenTree], random: &mut Random) -> TokenStream {
    let mut result = Vec::new();
    for tree in stream {
        *target -= 1;
        let other = pool[random.below(pool.len())].clone();
        match (tree, *target, random.below(6)) {
            (_, 0, 0) => {}
            (tree, 0, 1) => result.extend([other, tree]),
            (_, 0, _) => result.push(other),
            (TokenTree::Group(group), ..) => result
                .push(Group::new(group.delimiter(), mutate(group.stream(), target, pool, random)).into()),
            (tree, ..) => result.push(tree),
        }
    }
    result.into_iter().collect()
}

#[test]
fn a_mangled_block_gives_functions_or_errors() {
    assert_eq!(check_source(SAMPLE).map(|functions| functions.len()), Ok(2));
    let sample: TokenStream = SAMPLE.parse().unwrap();
    let mut pool: Vec<TokenTree> = sample.clone().into_iter().collect();
    let mut next = 0;
    while let Some(tree) = pool.get(next).cloned() {
        next += 1;
        if let TokenTree::Group(group) = tree {
            pool.extend(group.stream());
        }
    }
    let mut random = Random(2);
    for _ in 0..1000 {
        let mut target = random.below(pool.len()) as isize + 1;
        let tokens = mutate(sample.clone(), &mut target, &pool, &mut random);
        let block = crate::syntax::check(tokens.clone());
        let has_errors =
            !block.errors.is_empty() || block.kernels.iter().any(|kernel| !kernel.errors.is_empty());
        assert!(
            has_errors || block.kernels.iter().all(|kernel| kernel.helper || kernel.function.is_some()),
            "{tokens}"
        );
    }
}
