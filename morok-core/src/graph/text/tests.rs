use crate::graph::{Function, Movement, Node, NodeId, Op, Size, Test};
use crate::scalar::{Alu, Elem, Scalar};

/// Holds every kind of line and of operation.
const EVERYTHING: &str = r#"fn "all \"of\" it\n\\ é" aot single_thread fast_math inline
var "N" i64 declared 0 1
var "n" i64 usize
var "s" f32 scalar
var "C" i64 const_size
var "EPS" f64 constant
param "x" tensor f32[2,v0]
param "n" scalar 1
param "y" mut bf16[]
require extent v0-1 [] "{0}"
require equal -v3*div(v1,2)+3*v0*v1 -9223372036854775808 [v0,rem(div(v0+1,v1),3)] "{0} is not {1}"
require less 0 v0 [] ""
require at_most v1 v0 [] "too long"
fault "division by zero"
%0 f32[2,v0] = param 0
%1 i64 = size v0
%2 i64 = index 7 %1
%3 f32 = var 2
%4 f32 = carry 0 %2 %3
%5 bool = lt %4 %3
%6 f32 = fold %2 %5 %4 %3
%7 f32 = pick 0 %6
%8 f32[v0] = scan %2 %4 %3
%9 f32 = at %0 %5 %2 %2
%10 f32 = at_wrapping %0 %5 %2 %2
%11 f32[v0] = tensor %3 %2
%12 i64 = reduce argmax %3 %2
%13 f32[v0] = scatter_add %3 %5 %2 %2
%14 f32[2*v0] = reshape %0
%15 f32[v0,2] = permute [1,0] %0
%16 f32[3,2,v0] = expand %0
%17 f32[2,1] = slice 1 v0-1 2 %0
%18 f32[2,v0] = flip 1 %0
%19 f32[3,v1+v0] = pad [1,v1] %0 %3
%20 f32[2,v0] = contiguous %18
%21 bf16 = cast %7
%22 u32 = bitcast %7
%23 u32 = check 0 %22 %5
%24 bf16 = param 2
%25 bf16 = write %24 %21
output %20
output %7
"#;

#[test]
fn every_form_round_trips() {
    let function = Function::from_text(EVERYTHING).unwrap();
    assert_eq!(function.to_text(), EVERYTHING);
    assert_eq!(function.name, "all \"of\" it\n\\ é");
    let last = Size::var(0).checked_sub(&Size::constant(1)).unwrap();
    assert_eq!(function.requirements[0].test, Test::Extent(last.clone()));
    let slice = Movement::Slice { axis: 1, start: last, step: Size::constant(2) };
    assert_eq!(function.graph[NodeId(17)].op, Op::Move(slice));
}

#[test]
fn constants_keep_their_bits_and_operations_their_meaning() {
    let patterns = [0, 1, 0x80, 0x7e01, 0x8000, 0x7fc0_0001, 0x8000_0000, 0x3dcc_cccd, 1 << 63, u64::MAX];
    let mut function = Function::default();
    for elem in Elem::ALL {
        let mask = if elem == Elem::Bool { 1 } else { u64::MAX };
        let values = patterns.map(|bits| Scalar::from_bits(elem, bits & mask));
        let constants = values.map(Op::Const).into_iter().chain([Op::Table(values.into())]);
        for op in constants.chain(Alu::ALL.iter().copied().map(Op::Alu)) {
            function.graph.add(Node { op, elem, shape: Vec::new(), sources: Vec::new() });
        }
    }
    assert_eq!(Function::from_text(&function.to_text()).unwrap().graph.nodes(), function.graph.nodes());
}

#[test]
fn bad_lines_are_named() {
    let deep = format!("%0 i64 = size {}", "div(".repeat(100_000));
    let lines = [
        "%1 i64 = size 1",
        "%0 i64 = neg %0",
        "%0 i64 = size v0",
        "%0 i64 = size 9223372036854775808",
        "%0 i64 = fold",
        "%0 i64 = param 0",
        "%0 i64 = frobnicate",
        "fault \"open",
        "fault \"closed\" twice",
        "output %0",
        &deep,
    ];
    for line in lines {
        let error = Function::from_text(&format!("fn \"f\"\n{line}\n")).unwrap_err();
        assert!(error.starts_with("line 2 is malformed"), "{error}");
    }
    assert!(Function::from_text("").is_err());
    assert!(Function::from_text("fn \"f\"\n%0 i64 = size 1\n%1 i64 = size 1").is_err());
    assert!(Function::from_text("fn \"f\"\nvar \"N\" i64 declared 0 0").is_err());
}

#[test]
fn damaged_text_is_refused_or_means_something() {
    for (at, char) in EVERYTHING.char_indices() {
        let (before, after) = (&EVERYTHING[..at], &EVERYTHING[at + char.len_utf8()..]);
        for damaged in [before.to_owned(), format!("{before}{after}"), format!("{before}é{after}")] {
            if let Ok(function) = Function::from_text(&damaged) {
                let again = Function::from_text(&function.to_text()).unwrap();
                assert_eq!(again.graph.nodes(), function.graph.nodes());
            }
        }
    }
}
