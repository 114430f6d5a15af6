//! Register tiles, packing, and the shapes that contractions are looped over in.

use morok_core::optimise::Form;

use crate::check::Case;

const STAGED: &str = "what its rows broadcast is computed into scratch";

fn is_contraction(form: Form) -> bool {
    matches!(form, Form::Contraction { .. })
}

#[test]
fn a_convolution_is_one_contraction_over_its_whole_picture() {
    let case = Case::new(
        "fn f<H, W, C, K, O>(x: &Tensor<f32, H, W, C>, w: &Tensor<f32, K, K, C, O>) -> Tensor<f32, H, W, O> {
            tensor([H, W, O], |i, j, o| {
                sum([K, K, C], |p, q, c| x.get([i + p - 1, j + q - 1, c]).unwrap_or(0.0) * w[[p, q, c, o]]).relu()
            })
        }",
    );
    case.check_form(
        is_contraction,
        "",
        &[&[3, 5, 5, 3, 50], &[2, 2, 0, 3, 2], &[2, 2, 3, 0, 2], &[1, 1, 9, 1, 1]],
    );
    assert_eq!(case.forms(&[7, 7, 512, 3, 512]).into_iter().filter(|&form| is_contraction(form)).count(), 1);
    assert!(case.plan(&[7, 7, 512, 3, 512]).scratch_bytes < 1 << 20);
}

#[test]
fn narrow_pictures_with_many_filters_merge_their_columns() {
    Case::new(
        "fn f<C, H, W, O>(x: &Tensor<f32, C, H, W>, w: &Tensor<f32, O, C, 2, 2>) -> Tensor<f32, O, H, W> {
            tensor([O, H, W], |o, i, j| sum(|c, p, q| x.get([c, i + p - 1, j + q]).unwrap_or(0.0) * w[[o, c, p, q]]))
        }",
    )
    .check_form(is_contraction, "", &[&[3, 3, 4, 193]]);
}

#[test]
fn tiles_serve_products_of_any_layout_and_prologue() {
    for (elem, product) in
        [("f32", "a.t().matmul(b)"), ("f64", "a.t().matmul(b)"), ("f32", "(a.t() + 1.0).matmul(b.abs())")]
    {
        Case::new(&format!(
            "fn f<K, M, N>(a: &Tensor<{elem}, K, M>, b: &Tensor<{elem}, K, N>) -> Tensor<{elem}, M, N> {{ {product} }}"
        ))
        .check_form(is_contraction, "", &[&[11, 13, 19], &[0, 7, 9], &[1, 1, 1]]);
    }
}

#[test]
fn products_of_narrow_integers_take_their_terms_in_pairs() {
    for (left, right) in [("i8", "u8"), ("i16", "i16")] {
        Case::new(&format!(
            "fn f<M, K, N>(a: &Tensor<{left}, M, K>, b: &Tensor<{right}, N, K>) -> Tensor<i32, M, N> {{
                tensor(|i, j| sum(|k| a.get([i, k - 1]).unwrap_or(3) as i32 * b[[j, k]] as i32))
            }}"
        ))
        .check_form(is_contraction, "", &[&[9, 13, 19], &[7, 40, 9], &[5, 0, 5], &[5, 1, 5]]);
    }
}

#[test]
fn heads_that_are_merged_afterwards_are_looped_over_apart() {
    let merged = "q.matmul(q.t()).softmax(-1).matmul(q).permute([1, 0, 2]).reshape([T, H * D])";
    for (result, kernels) in [(merged.to_owned(), 1), (format!("{merged}.relu()"), 2)] {
        let case = Case::new(&format!(
            "fn f<H, T, D>(q: &Tensor<f32, H, T, D>) -> Tensor<f32, T, {{ H * D }}> {{ {result} }}"
        ));
        case.check_form(is_contraction, "", &[&[2, 9, 8], &[3, 1, 2], &[0, 2, 2]]);
        let plan = case.generic_plan(&[12, 512, 64]);
        assert!(plan.kernels == kernels && !plan.text.contains("a lane at a time"), "{}", plan.text);
    }
}

#[test]
fn a_product_that_is_summed_in_blocks_packs_both_its_operands() {
    let signature = "fn f<K, M, N>(a: &Tensor<f32, K, M>, b: &Tensor<f32, K, N>)";
    let product = "sum(|k| a.get([k - 1, i]).unwrap_or(0.0) * b[[k, j]])";
    let sources = [
        format!(
            "#[morok(schedule = \"v1 depth=512\")] {signature} -> Tensor<f32, M, N> {{ tensor(|i, j| {product}) }}"
        ),
        // The nest round this product is a reduction, so the product has no cache tiles.
        format!("{signature} -> Tensor<f32, N> {{ tensor(|j| max([M], |i| {product})) }}"),
    ];
    for source in sources {
        Case::new(&source).check_form(is_contraction, STAGED, &[&[19, 7, 49], &[513, 6, 9]]);
    }
}

#[test]
fn rows_that_a_register_tile_repeats_count_once() {
    for (reduction, elem) in [("argmin", "i64"), ("argmax", "i64"), ("min", "f32"), ("sum", "f32")] {
        Case::new(&format!(
            "fn f<N, C, D>(x: &Tensor<f32, N, D>, c: &Tensor<f32, C, D>) -> Tensor<{elem}, N> {{
                tensor(|n| {reduction}(|k| sum(|d| (x[[n, d]] - c[[k, d]]).abs())))
            }}"
        ))
        .with_values(&[f64::INFINITY, f64::NAN])
        .check_form(is_contraction, "", &[&[19, 13, 5], &[9, 1, 2], &[9, 7, 0]]);
    }
}
