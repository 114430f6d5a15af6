//! The formulas that the rules are checked on, written as in [`formula`](crate::formula). Each has neighbours on both
//! sides of a rule's side conditions.

use crate::check::Family;
use crate::rule_names;

const INTEGERS: &str = "u8 i8 u16 i16 u32 i32 u64 i64";
const FLOATS: &str = "f32 f64";
const INDICES: Family =
    Family { fires: "", types: "int", stages: &[4], fast_math: false, holes: &[], templates: &[] };

/// Indices that are of one sign, of both, and of both only just.
const SIGNS: &str = "{i<9|(sub i<9 4)|(sub i<9 1)|(sub -1 i<9)}";

macro_rules! families {
    ($($name:ident: $family:expr,)*) => {
        $(#[test]
        fn $name() {
            $family.check();
        })*

        #[test]
        fn every_rule_has_a_family_that_fires_it() {
            let claimed = [$($family.fires),*].map(str::split_whitespace).into_iter().flatten();
            let mut unchecked = rule_names::all();
            claimed.for_each(|rule| _ = unchecked.remove(rule));
            assert!(unchecked.is_empty(), "no family fires {unchecked:?}");
        }
    };
}

families! {
    integer_identities: Family {
        fires: "fold-constants known-by-bounds identity involution extreme-by-bounds euclid-of-non-negative",
        types: INTEGERS,
        holes: &[
            ('O', "{add|sub|mul|div|rem|div_euclid|rem_euclid|min|max|and|or|xor|shl|shr|lt|le|eq|ne}"),
            ('U', "{neg|not|abs}"),
        ],
        templates: &[
            "(O x K)", "(O K x)", "(O x x)", "(O a..3 K)", "({min|max} K a..3)", "(O {-1|7} K)", "(U K)",
            "(U ({neg|not|abs} x))", "({div_euclid|rem_euclid} (sub a..5 {0|1}) y)",
        ],
        ..INDICES
    },
    idle_integer_steps: Family {
        fires: "mask-clears-nothing difference-undone",
        types: INTEGERS,
        templates: &["(and {a..3|a..4|a..5|x} {0|1|2|3|7|-1})", "(add (sub x {y|K}) {x|y|K})"],
        ..INDICES
    },
    float_identities: Family {
        fires: "identity involution",
        types: FLOATS,
        holes: &[('O', "{add|sub|mul|div|rem|min|max|minimum|maximum|lt|le|eq|ne}")],
        templates: &[
            "(O x K)", "(O K x)", "(O x x)", "(O {0|-0|nan|inf} K)", "({neg|abs|sqrt} {K|(neg x)|(abs x)})",
            "(not ({lt|le|eq|ne} x y))",
        ],
        ..INDICES
    },
    fast_math: Family {
        fires: "fast-math div-as-reciprocal",
        types: "f32 f64 i32",
        stages: &[4, 18],
        fast_math: true,
        holes: &[('X', "{x|(check x p)}")],
        templates: &["({add|sub|mul|div} X {0|-0|1|3|X|y})", "({add|sub|mul|div} {0|1} X)"],
    },
    casts: Family {
        fires: "lossless-cast",
        types: INTEGERS,
        holes: &[('T', "{u8|i8|u16|i16|u32|i32|u64|i64|int|f32|bool}")],
        templates: &[
            "({u8|i32|u64|i64|int|f32} (T x))", "({i8|i64|f64} ({u8|i8} (sub {a..127|a..126} {0|1|-1})))",
            "(T {-1|1|2147483647})", "({u8|i64} ({neg|not} x))",
        ],
        ..INDICES
    },
    float_casts: Family {
        fires: "fold-constants",
        types: FLOATS,
        templates: &[
            "({u8|i8|u32|i32|u64|i64|f32|f64} {K|x})", "({i64|f32|f64} ({i32|f32|f64} x))",
            "(bitcast/{u32|i32} (f32 K))", "(bitcast/f64 (i64 K))",
        ],
        ..INDICES
    },
    logic: Family {
        fires: "repeated-clause opposite-clauses decided-select passed-check",
        types: "i8",
        holes: &[
            ('P', "{p|q|true|false|(not p)|(and p q)|(or p q)|(check p q)|(not (check p q))}"),
            ('Q', "{p|true|false|(not p)|(and q p)|(and (and p q) s:bool)|(check p q)|(not (check p q))}"),
            ('X', "{a..3|(check a..3 p)}"),
        ],
        templates: &[
            "({and|or|xor} P Q)", "(not P)", "(where P X {X|b..3})", "(check a..3 P)",
            "({and|or} x {(not x)|(and x y)})", "({and|or} (not x) x)", "({mul|min|max|lt|and} X {0|9})",
        ],
        ..INDICES
    },
    lanes: Family {
        fires: "uniform-lanes uniform-gate",
        types: "i8 f32",
        holes: &[('V', "{(splat x)|(vector x 1)|(splat 1)}")],
        templates: &[
            "({add|div|lt} V {(splat y)|(splat 0)|(vector 1 y)})", "(f64 V)", "(where (splat p) V (splat 0))",
            "({read|load} in (lanes/3/1) {(splat p)|(vector p q)|(splat false)|(splat true)})",
        ],
        ..INDICES
    },
    sums: Family {
        fires: "normal-form",
        holes: &[('X', SIGNS)],
        templates: &[
            "({add|sub|mul} (add (mul i<3 A) 1) {(sub j<3 i<3)|(neg i<3)|(mul 2 i<3)|(mul (sub i<3 2) j<3)|-3})",
            "(add (mul (div X C) {C|2|-2}) (mul (rem X {C|2}) {1|-1}))",
            "(add (mul (mul (div X {3|n}) {3|n}) j<3) (add 1 (mul (rem X {3|n}) {j<3|2})))",
            "(add (mul (div X {4|6}) 3) (rem (div X 2) 3))",
            "(add (mul (div (add X 2) 6) 3) (rem (add (div X 2) 1) 3))",
        ],
        ..INDICES
    },
    division_of_every_interval: Family {
        fires: "one-quotient euclid-of-non-negative",
        templates: &["({div|rem|div_euclid|rem_euclid} (add i<C A) B)"],
        ..INDICES
    },
    division_of_sums: Family {
        fires: "multiples-leave common-factor",
        holes: &[('X', "{i<4|(sub i<4 1)}")],
        templates: &[
            "({div|rem} (add (add (mul i<4 {-4|-2|2|3|4|6}) j<{2|3|4}) A) C)",
            "({div|rem} (add (mul X {2|4|6}) (mul j<2 {0|-1|2|3})) {2|4|6|12})",
        ],
        ..INDICES
    },
    nested_divisions: Family {
        fires: "div-of-div rem-inside-rem",
        holes: &[('X', "{i<16|(sub i<16 8)|(sub i<16 1)|(sub i<16 3)}")],
        templates: &[
            "({div|rem} (add ({div|rem} X {-2|2|3|4}) A) {-2|2|3})",
            "(rem (add (mul (rem X {-4|3|4|6}) {1|-1|3}) {j<3|(sub j<3 1)|(neg j<3)}) {2|3|4})",
        ],
        ..INDICES
    },
    run_time_sizes: Family {
        fires: "row-and-column",
        holes: &[('R', "(range {n|(mul n m)|(add n 1)})"), ('N', "{n|m|(mul n m)|(add n 1)}")],
        templates: &[
            "({div|rem} (add (mul {0|1|2|-1|i<3|(sub i<3 1)|(mul i<3 n)} N) R) N)",
            "({div|rem} (add (mul i<3 n) {(add r<n 1)|(mul r<n 2)|(add r<n j<2)|(neg r<n)}) n)",
        ],
        ..INDICES
    },
    comparisons: Family {
        fires: "at-most-as-less not-less less-normal-form quotient-less",
        holes: &[('X', SIGNS), ('O', "{lt|le}")],
        templates: &[
            "(O (mul (sub i<5 2) A) {B|(add (mul j<3 2) 1)|(sub i<5 j<3)})",
            "(O ({div|rem} X {-2|2|3}) A)", "(O A (div X 3))", "(not ({lt|le|eq} X {A|j<3}))",
        ],
        ..INDICES
    },
    indices_at_the_ends_of_i64: Family {
        fires: "i64-as-index",
        stages: &[4, 15, 16],
        holes: &[
            ('X', "{(int x:i64)|U|(sub i<4 2)}"),
            ('O', "{add|sub|mul|div|rem|div_euclid|rem_euclid|min|max|lt|le|eq|ne}"),
            ('E', "{-9223372036854775808|-4611686018427387904|-1|2|4611686018427387904|9223372036854775807}"),
            ('U', "u..9223372036854775807"),
            ('V', "v..9223372036854775807"),
        ],
        templates: &[
            "(O {X|(i64 X)} K)", "({sub|div|lt|le} K (i64 X))", "(neg (i64 X))", "(where p (i64 X) {E|y:i64})",
            "({div|rem|lt|le} ({add|mul|div|rem} {X|(i64 X)} E) E)",
            "({lt|le} (i64 X) (i64 {(int y:i64)|(sub V 1)}))",
            "({div|rem} (add (rem U 6) V) 3)",
            "(div (add (div U 3) 1) 2)",
            "({div|rem} (add (add (add U V) (mul w..2 -3)) 6) 3)",
            "({div|rem} (add (sub (add U 3) (mul w..1 3)) (mul V {1|2})) 3)",
            "({div|rem} (add (sub (mul (add (div U 2) 1) 2) (mul w..1 3)) (max V 3)) 3)",
            "(lt (add (i64 (int x:i64)) 1) (i64 X))",
            "(O (u64 {X|i<4}) {3|9223372036854775808|(u64 V)})", "({sub|div|lt} 2 (u64 i<4))",
        ],
        ..INDICES
    },
    indices_at_the_ends_of_i32: Family {
        fires: "offset-as-wide-as-an-address widen-before-arithmetic",
        types: "i32",
        stages: &[4, 15, 16, 17, 18],
        holes: &[
            ('X', "{a..2147483647:int|a..2147483648:int|(sub -1 a..2147483647:int)|(int x)|b..1073741823:int}"),
            ('Y', "({add|sub|mul|div|rem|min} X {-1|1|2|3|i<3|2147483648})"),
        ],
        templates: &[
            "Y", "(lt Y 2)", "(load in Y true)", "(i64 ({add|sub|mul|div} {x|a..1073741823|a..1073741824} {-1|2|b..2}))",
            "({i16|u64} (add a..9 1))", "(i64 (add a..9:i16 1))",
        ],
        ..INDICES
    },
    ranges: Family {
        fires: "range-as-one-comparison",
        types: "i8 i32 u32 i64",
        stages: &[17],
        templates: &["(and (le {0|1} x) (lt {x|y} {0|3|a..9|y}))", "(and (lt x a..9) ({le|lt} 0 x))"],
        ..INDICES
    },
    widened_comparisons: Family {
        fires: "compare-in-32-bits",
        types: "i64 u64",
        stages: &[17],
        templates: &["({lt|le|eq|ne} (own (vector {x:i8 y:i8|x:u32 y:u32|x:i32 y:i32})) (splat {K|a..9|z}))"],
        ..INDICES
    },
    narrow_integers: Family {
        fires: "mean-of-two compute-in-16-bits",
        types: "u8 i8 u16 i16",
        stages: &[0],
        holes: &[
            ('Z', "(i32 (read in i<2 true))"),
            ('Y', "{(i32 y)|(i32 3)|(shl (i32 1) (i32 17))}"),
            ('O', "{add|sub|mul|div|rem|div_euclid|rem_euclid|min|max|and|xor|shl|shr}"),
        ],
        templates: &[
            "({u8|u16|i8} ({shr|div} (add (add (i32 x) {(i32 y)|1}) {1|2|(i32 y)}) {1|2}))",
            "({u8|u16} (shr (add (add (u16 x) (u16 y)) 1) 1))",
            "({u8|i16} (O ({add|sub|mul} Z (i32 x)) Y))",
            "(i8 (where ({lt|eq} (sub (i32 x) Z) Y) (abs (i32 x)) (neg Z)))",
        ],
        ..INDICES
    },
    strength: Family {
        fires: "mul-as-shift div-as-shift div-as-mul div-as-high-product",
        types: INTEGERS,
        stages: &[18],
        templates: &["({mul|div|rem|div_euclid|rem_euclid} {x|a..127|(sub a..9 1)} {K|7|8})", "(div (splat a..99) 7)"],
        ..INDICES
    },
    negations: Family {
        fires: "negated-comparison de-morgan",
        types: "u8 i32 f32",
        stages: &[18],
        templates: &[
            "(not ({lt|le|eq|ne} x y))", "(not ({and|xor} p q))", "({and|or|xor} {p|(not p)} {q|(not q)})",
            "({and|or} (not a:i32) (not b:i32))",
        ],
        ..INDICES
    },
    floats_and_constants: Family {
        fires: "div-as-reciprocal extreme-with-constant",
        types: "f32 f64 i32",
        stages: &[17, 18],
        templates: &["({mul|div|rem|min|max} x {K|4|6|y})", "({minimum|maximum} (f32 x) (f32 y))"],
        ..INDICES
    },
    extremes: Family {
        fires: "extreme-with-constant",
        types: FLOATS,
        stages: &[17],
        templates: &["({minimum|maximum} {x|1} K)"],
        ..INDICES
    },
    conversions: Family {
        fires: "convert-through-i32 convert-through-bits",
        types: "u32 i32 u64 i64",
        stages: &[17],
        holes: &[
            ('X', "{x|(W a..2147483647)|(W a..2251799813685247:i64)}"),
            ('W', "{add 0|add 1|add 2|sub -1|sub -2}"),
        ],
        templates: &["({f32|f64|i8} {X|(splat X)})"],
        ..INDICES
    },
    accesses: Family {
        fires: "closed-gate known-entry select-already-gated condition-into-gate",
        types: "i32 f32",
        stages: &[8],
        holes: &[
            ('G', "{true|false|p|(and p q)|(lt i<3 2)}"),
            ('H', "{p|q|(and q p)|(lt j<2 1)|(and (lt i<3 2) (lt j<2 1))|(lt (read in 7 true) x)}"),
        ],
        templates: &[
            "({read|load} {in|table} {-1|0|2|3|i<3|(lanes/1/2)} G)", "(read table 1 (vector p q))", "(write out i<3 G x)",
            "(where H {(read in i<3 G)|y} {0|-0|1})", "(where H 0 (read in i<3 G))",
        ],
        ..INDICES
    },
    loops: Family {
        fires: "single-iteration no-iterations drop-removed-ranges single-term gate-implied-by-loop flat-group",
        types: "i8 f32",
        holes: &[
            ('R', "{r<-1|r<0|r<1|r<2|r<n|(range (max (sub n 2) 0))|(range (max (sub n 2) 1))|(range (min n 1))}"),
            ('G', "(lt {0|1} {n|m|(sub n 2)})"),
            ('O', "o<{0|1|2|n}"),
            ('W', "(write out {0|1} true 1)"),
        ],
        templates: &[
            "(end (write out (add R (mul s<2 9)) true (read in {R|(mul R 0)|(sub R R)} true)) R s<2)",
            "(end (write out R true (check 1 (lt (mul R 0) m))) R)",
            "(reduce/{sum|prod|max|min} {(read in R true)|x} R)", "(reduce/sum (read in (add R s<2) true) s<2 R)",
            "(fold x {add|sub} (read in O true) O)",
            "(end (write out R {G|(and G p)} (read in {0|R} G)) R)",
            "(read in a..9:int (lt 0 a..9:int))", "(read in (range (max v..9:int 0)) (lt 0 v..9:int))",
            "(read in (range (max (int d:i8) {0|1|-1})) (lt 0 {(int d:i8)|n}))",
            "({group|sink} {W|(group)|(group W)|(group W (write out 2 p 0))|x})", "(group (group W) (write out 2 p 0))",
        ],
        ..INDICES
    },
    closed_sums: Family {
        fires: "sum-of-one-term sum-of-a-prefix",
        types: "i8 f32",
        stages: &[2],
        holes: &[
            ('R', "r<{0|1|3|n}"),
            ('P', "{(O R Y)|(O Y R)|(O (i64 R) d:i64)|(O (i8 R) d:i8)|(O R (sub 2 R))|(O R (check m q))}"),
            ('Q', "({eq|lt} R Y)"),
            ('O', "{eq|lt|le}"),
            ('Y', "(sub m 1)"),
            ('V', "{(read in R true)|-3}"),
        ],
        templates: &[
            "(reduce/sum (where P V 0) R)",
            "(reduce/{sum|max} (where Q {V|x} {0|1}) R)",
            "(reduce/sum (where (eq R Y) (check x (lt R 1)) 0) R)",
            "(reduce/sum {(mul (own Q) V)|(mul V (own Q))|(mul V (own R))} R)",
        ],
        ..INDICES
    },
    closed_sums_with_fast_math: Family {
        fires: "sum-of-one-term sum-of-a-prefix",
        types: "f32",
        stages: &[2],
        fast_math: true,
        holes: &[('R', "r<{0|3|n}"), ('P', "({eq|lt} R (sub m 1))"), ('V', "{(read in R true)|x}")],
        templates: &["(reduce/sum {(where P V 0)|(mul (f32 P) V)|(mul V (f32 P))} R)"],
    },
    movements: Family {
        fires: "index-through-movement",
        types: "i32",
        stages: &[1],
        holes: &[
            ('V', "{(reshape in 2 3 4)|(strided in 2 3 4 -1 0 5)|(reshape (reshape in 24) 2 3 4)\
                |(permute/2/0/1 (reshape in 3 4 2) 2 3 4)|(flip/1 (reshape in 2 3 4) 2 3 4)\
                |(expand (reshape in 1 4) 2 3 4)|(shrink/2 (reshape in 2 3 9) 2 3 4 1 2)\
                |(reshape (flip/0 (reshape in 2 1 12) 2 1 12) 2 3 4)}"),
        ],
        templates: &[
            "(read V i<2 j<3 k<4 p)", "(read (reshape V 24) i<24 true)", "(read (reshape V 6 4) i<6 j<4 true)",
            "(read (reshape V 2 12) i<2 j<12 true)", "(read (reshape V 4 1 3 2) i<4 0 j<3 k<2 true)",
            "(read (reshape V 2 3 1 4) i<2 j<3 0 k<4 true)", "(read (flip/{0|2} V 2 3 4) i<2 j<3 k<4 true)",
            "(read (permute/1/2/0 V 3 4 2) i<3 j<4 k<2 true)", "(read (expand V 2 2 3 4) h<2 i<2 j<3 k<4 true)",
            "(read (shrink/1 V 2 2 4 0 2) i<2 j<2 k<4 true)",
            "(read (reshape (permute/1/0 (reshape in n m) m n) n m) i<n j<m true)",
            "(read (expand {(reshape in 3)|(reshape in 1 3)} n 3) i<n 2 true)",
        ],
        ..INDICES
    },
    printable_forms: Family {
        fires: "constant-lanes lane-of-built-vector shuffle-by-lanes load-fallback one-range-an-end",
        types: "i8 u32",
        stages: &[19],
        holes: &[('V', "{(lanes/3/127)|(splat x)|(vector x y)|(neg (vector x 1))}")],
        templates: &[
            "V", "(gep/{0|1|1/0|1/1} V)", "(load in {i<3|(lanes/2/0)} {true|p|(vector p q)})",
            "(end (write out (add (mul i<2 9) (add j<n (mul k<2 99))) true 1) {i<2 j<n k<2|j<n k<2|k<2})",
        ],
        ..INDICES
    },
}
