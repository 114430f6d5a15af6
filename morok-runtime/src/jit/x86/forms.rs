//! The table of instructions. A family is indexed by the logarithm of its lanes' size in bytes, unless it says otherwise.
//! One of floats has vectors of `f32` and `f64`, and then scalars of each.

use super::form::{Field::*, File::*, Form, Operand, Size::*};

const V: Operand = Operand::new(Vector, Register, Full);
const V2: Operand = Operand::new(Vector, Second, Full);
const VM: Operand = Operand::new(Vector, Any, Full);
const R: Operand = Operand::new(Int, Register, Full);
const R2: Operand = Operand::new(Int, Second, Full);
const RM: Operand = Operand::new(Int, Any, Full);
const K: Operand = Operand::new(Mask, Register, Full);
const KM: Operand = Operand::new(Mask, Any, Full).in_register();

/// The low bytes of a vector register, or so many of memory.
const fn low(bytes: u8) -> Operand {
    VM.sized(Bytes(bytes))
}

/// The same for a general register.
const fn int(bytes: u8) -> Operand {
    RM.sized(Bytes(bytes))
}

/// An instruction on general registers. Its opcode starts with any prefix and escape bytes, as in Intel's manual.
const fn plain(name: &'static str, opcode: u32, operands: &[Operand]) -> Form {
    Form::new(name, opcode, operands)
}

const fn update(name: &'static str, opcode: u32) -> Form {
    plain(name, opcode, &[R, RM]).updating()
}

const fn with_constant(name: &'static str, extension: u8) -> Form {
    plain(name, 0x81, &[RM]).extended(extension).immediate(4).updating()
}

const fn vex(name: &'static str, opcode: u32, operands: &[Operand]) -> Form {
    Form::new(name, opcode, operands).vector()
}

const fn binary(name: &'static str, opcode: u32) -> Form {
    vex(name, opcode, &[V, V2, VM])
}

const fn commuting(name: &'static str, opcode: u32) -> Form {
    binary(name, opcode).commuting()
}

const fn unary(name: &'static str, opcode: u32) -> Form {
    vex(name, opcode, &[V, VM])
}

const fn widening(name: &'static str, opcode: u32) -> Form {
    vex(name, opcode, &[V, VM.sized(Half)])
}

const fn shift(name: &'static str, opcode: u32, extension: u8) -> Form {
    vex(name, opcode, &[V2, VM.in_register()]).extended(extension).immediate(1)
}

/// The four forms of one on vectors of `f32`, whose opcode has no prefix.
const fn floats(form: Form) -> [Form; 4] {
    [
        form.suffixed("ps"),
        form.suffixed("pd").prefixed(0x66).long(),
        form.suffixed("ss").prefixed(0xf3).scalar(4),
        form.suffixed("sd").prefixed(0xf2).scalar(8).long(),
    ]
}

/// Those of a multiply-add, in the three orders 231, 132 and 213 of its operands.
const fn fused(names: [&'static str; 3], offset: u32) -> [Form; 12] {
    let (mut all, mut at) = ([binary("", 0); 12], 0);
    while at < 12 {
        let opcode = 0x660f3800 + [0xb8, 0x98, 0xa8][at / 4] + offset + (at as u32 / 2 % 2);
        let form = binary(names[at / 4], opcode).updating().suffixed(["ps", "pd", "ss", "sd"][at % 4]);
        let form = if at % 2 == 1 { form.wide() } else { form };
        let form = if at % 4 >= 2 { form.scalar(4 << (at % 2)) } else { form };
        all[at] = if at < 4 { form.commuting() } else { form };
        at += 1;
    }
    all
}

const fn conditional_moves() -> [Form; 16] {
    let (mut all, mut at) = ([update("", 0); 16], 0);
    while at < 16 {
        all[at] = update("cmov", 0x0f40 + at as u32).suffixed(CONDITIONS[at]);
        at += 1;
    }
    all
}

/// The name of each condition on the flags.
pub const CONDITIONS: [&str; 16] =
    ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];

macro_rules! table {
    ($($(#[$doc:meta])* $name:ident $([$count:literal])? = $form:expr;)*) => {
        $($(#[$doc])* pub static $name: table!(@type $($count)?) = $form;)*

        /// Every form.
        #[cfg(test)]
        pub fn all() -> Vec<&'static Form> {
            [$(table!(@slice $name $($count)?)),*].into_iter().flatten().collect()
        }
    };
    (@type) => { Form };
    (@type $count:literal) => { [Form; $count] };
    (@slice $name:ident) => { std::slice::from_ref(&$name) };
    (@slice $name:ident $count:literal) => { &$name[..] };
}

table! {
    MOV = plain("mov", 0x8b, &[R, RM]);
    MOV_CONSTANT = plain("mov", 0xc7, &[RM]).extended(0).immediate(4);
    STORE_INT[4] = [
        plain("mov", 0x88, &[int(1), R.sized(Bytes(1))]).narrow(),
        plain("mov", 0x6689, &[int(2), R.sized(Bytes(2))]).narrow(),
        plain("mov", 0x89, &[int(4), R.sized(Bytes(4))]).narrow(),
        plain("mov", 0x89, &[int(8), R.sized(Bytes(8))]).wide(),
    ];
    ZERO_EXTEND[2] = [plain("movzx", 0x0fb6, &[R, int(1)]), plain("movzx", 0x0fb7, &[R, int(2)])];
    SIGN_EXTEND[3] = [
        plain("movsx", 0x0fbe, &[R, int(1)]),
        plain("movsx", 0x0fbf, &[R, int(2)]),
        plain("movsxd", 0x63, &[R.sized(Bytes(8)), int(4)]).wide(),
    ];
    LEA = plain("lea", 0x8d, &[R, int(0).in_memory()]);
    ADD = update("add", 0x03).commuting();
    SUB = update("sub", 0x2b);
    MUL = update("imul", 0x0faf).commuting();
    /// `and`, `or` and `xor`, here and below.
    LOGIC[3] = [update("and", 0x23).commuting(), update("or", 0x0b).commuting(), update("xor", 0x33).commuting()];
    LOGIC_CONSTANT[3] = [with_constant("and", 4), with_constant("or", 1), with_constant("xor", 6)];
    MUL_CONSTANT = plain("imul", 0x69, &[R, RM]).immediate(4);
    NEG = plain("neg", 0xf7, &[RM]).extended(3).updating();
    CMP = plain("cmp", 0x3b, &[R, RM]).reading();
    CMP_CONSTANT = with_constant("cmp", 7).reading();
    TEST_CONSTANT = plain("test", 0xf7, &[RM]).extended(0).immediate(4).reading();
    /// Left, right, and right with the sign, here and below.
    SHIFT_CONSTANT[3] = [
        plain("shl", 0xc1, &[RM]).extended(4).immediate(1).updating(),
        plain("shr", 0xc1, &[RM]).extended(5).immediate(1).updating(),
        plain("sar", 0xc1, &[RM]).extended(7).immediate(1).updating(),
    ];
    SHIFT[3] = [
        plain("shlx", 0x660f38f7, &[R, RM, R2]).vex_only(),
        plain("shrx", 0xf20f38f7, &[R, RM, R2]).vex_only(),
        plain("sarx", 0xf30f38f7, &[R, RM, R2]).vex_only(),
    ];
    POPCNT = plain("popcnt", 0xf30fb8, &[R, RM]);
    LZCNT = plain("lzcnt", 0xf30fbd, &[R, RM]);
    TZCNT = plain("tzcnt", 0xf30fbc, &[R, RM]);
    CLEAR_LOWEST = plain("blsr", 0x0f38f3, &[R2, RM]).extended(1).vex_only();
    /// By condition.
    CMOV[16] = conditional_moves();
    /// Those that use `rax` and `rdx`: the unsigned and the signed product, and the same for the quotient.
    DOUBLE[4] = [
        plain("mul", 0xf7, &[RM]).extended(4).reading(),
        plain("imul", 0xf7, &[RM]).extended(5).reading(),
        plain("div", 0xf7, &[RM]).extended(6).reading(),
        plain("idiv", 0xf7, &[RM]).extended(7).reading(),
    ];
    PREFETCH = plain("prefetcht0", 0x0f18, &[int(1).in_memory()]).extended(1).narrow();
    CALL = plain("call", 0xff, &[int(8)]).extended(2).narrow().reading();
    PUSH = plain("push", 0xff, &[int(8)]).extended(6).narrow().reading();
    POP = plain("pop", 0x8f, &[int(8)]).extended(0).narrow();
    RET = plain("ret", 0xc3, &[]).narrow();
    VZEROUPPER = vex("vzeroupper", 0x0f77, &[]).vex_only().lengths(16);
    SFENCE = plain("sfence", 0x0fae, &[]).extended(7).narrow();

    MOVE = unary("vmovups", 0x0f10);
    STORE = vex("vmovups", 0x0f11, &[VM, V]);
    /// Bypasses the caches, and needs an aligned place.
    STREAM = vex("vmovntps", 0x0f2b, &[VM.in_memory(), V]);
    /// Of 4 and of 8 bytes, here and below.
    TO_VECTOR[2] = [
        vex("vmovd", 0x660f6e, &[V, int(4)]).lengths(16),
        vex("vmovq", 0x660f6e, &[V, int(8)]).lengths(16).wide(),
    ];
    FROM_VECTOR[2] = [
        vex("vmovd", 0x660f7e, &[int(4), V]).lengths(16),
        vex("vmovq", 0x660f7e, &[int(8), V]).lengths(16).wide(),
    ];
    MASKED_LOAD = vex("vmaskmovps", 0x660f382c, &[V, V2, VM.in_memory()]).vex_only();
    MASKED_STORE = vex("vmaskmovps", 0x660f382e, &[VM.in_memory(), V2, V]).vex_only();
    GATED_LOAD[4] = [
        vex("vmovdqu8", 0xf20f6f, &[V, VM.in_memory()]).gated(),
        vex("vmovdqu16", 0xf20f6f, &[V, VM.in_memory()]).gated().wide(),
        vex("vmovdqu32", 0xf30f6f, &[V, VM.in_memory()]).gated(),
        vex("vmovdqu64", 0xf30f6f, &[V, VM.in_memory()]).gated().wide(),
    ];
    GATED_STORE[4] = [
        vex("vmovdqu8", 0xf20f7f, &[VM.in_memory(), V]).gated(),
        vex("vmovdqu16", 0xf20f7f, &[VM.in_memory(), V]).gated().wide(),
        vex("vmovdqu32", 0xf30f7f, &[VM.in_memory(), V]).gated(),
        vex("vmovdqu64", 0xf30f7f, &[VM.in_memory(), V]).gated().wide(),
    ];

    FADD[4] = floats(commuting("vadd", 0x0f58));
    FSUB[4] = floats(binary("vsub", 0x0f5c));
    FMUL[4] = floats(commuting("vmul", 0x0f59));
    FDIV[4] = floats(binary("vdiv", 0x0f5e));
    /// They give their second operand on a tie and on NaN.
    FMIN[4] = floats(binary("vmin", 0x0f5d));
    FMAX[4] = floats(binary("vmax", 0x0f5f));
    SQRT[4] = [
        unary("vsqrtps", 0x0f51),
        unary("vsqrtpd", 0x660f51).long(),
        binary("vsqrtss", 0xf30f51).scalar(4),
        binary("vsqrtsd", 0xf20f51).scalar(8).long(),
    ];
    /// For VEX and then for EVEX.
    ROUND[4] = [
        unary("vroundps", 0x660f3a08).immediate(1).vex_only(),
        unary("vroundpd", 0x660f3a09).immediate(1).vex_only(),
        unary("vrndscaleps", 0x660f3a08).immediate(1).evex_only(),
        unary("vrndscalepd", 0x660f3a09).immediate(1).evex_only().long(),
    ];
    /// `a * b + c`, `a * b - c` and `c - a * b`.
    FMADD[12] = fused(["vfmadd231", "vfmadd132", "vfmadd213"], 0);
    FMSUB[12] = fused(["vfmsub231", "vfmsub132", "vfmsub213"], 2);
    FNMADD[12] = fused(["vfnmadd231", "vfnmadd132", "vfnmadd213"], 4);
    FCMP[4] = floats(binary("vcmp", 0x0fc2).immediate(1).vex_only());
    FCMP_GATE[4] = floats(vex("vcmp", 0x0fc2, &[K, V2, VM]).immediate(1).evex_only());
    FCMP_FLAGS[2] = [
        unary("vucomiss", 0x0f2e).scalar(4).reading(),
        unary("vucomisd", 0x660f2e).scalar(8).long().reading(),
    ];

    VLOGIC[3] = [commuting("vandps", 0x0f54), commuting("vorps", 0x0f56), commuting("vxorps", 0x0f57)];
    /// `!a & b`.
    AND_NOT = binary("vandnps", 0x0f55);
    /// The second operand where the third holds, and else the first: for bytes, and for longer lanes.
    BLEND[2] = [
        vex("vpblendvb", 0x660f3a4c, &[V, V2, VM, Operand::new(Vector, Last, Full)]).vex_only(),
        vex("vblendvps", 0x660f3a4a, &[V, V2, VM, Operand::new(Vector, Last, Full)]).vex_only(),
    ];
    GATED_BLEND[4] = [
        binary("vpblendmb", 0x660f3866).gated(),
        binary("vpblendmw", 0x660f3866).gated().wide(),
        binary("vblendmps", 0x660f3865).gated(),
        binary("vblendmpd", 0x660f3865).gated().wide(),
    ];
    TERNARY = binary("vpternlogd", 0x660f3a25).immediate(1).updating().evex_only();

    IADD[4] = [
        commuting("vpaddb", 0x660ffc),
        commuting("vpaddw", 0x660ffd),
        commuting("vpaddd", 0x660ffe),
        commuting("vpaddq", 0x660fd4).long(),
    ];
    ISUB[4] = [
        binary("vpsubb", 0x660ff8),
        binary("vpsubw", 0x660ff9),
        binary("vpsubd", 0x660ffa),
        binary("vpsubq", 0x660ffb).long(),
    ];
    /// From 2 bytes up, here and in the shifts.
    IMUL[3] = [
        commuting("vpmullw", 0x660fd5),
        commuting("vpmulld", 0x660f3840),
        commuting("vpmullq", 0x660f3840).long().evex_only(),
    ];
    /// The whole products of the low halves of 64-bit lanes. Here and below, the unsigned forms precede the signed.
    MUL_HALVES[2] = [commuting("vpmuludq", 0x660ff4).long(), commuting("vpmuldq", 0x660f3828).long()];
    MUL_HIGH[2] = [commuting("vpmulhuw", 0x660fe4), commuting("vpmulhw", 0x660fe5)];
    IMIN[8] = [
        commuting("vpminub", 0x660fda),
        commuting("vpminuw", 0x660f383a),
        commuting("vpminud", 0x660f383b),
        commuting("vpminuq", 0x660f383b).long().evex_only(),
        commuting("vpminsb", 0x660f3838),
        commuting("vpminsw", 0x660fea),
        commuting("vpminsd", 0x660f3839),
        commuting("vpminsq", 0x660f3839).long().evex_only(),
    ];
    IMAX[8] = [
        commuting("vpmaxub", 0x660fde),
        commuting("vpmaxuw", 0x660f383e),
        commuting("vpmaxud", 0x660f383f),
        commuting("vpmaxuq", 0x660f383f).long().evex_only(),
        commuting("vpmaxsb", 0x660f383c),
        commuting("vpmaxsw", 0x660fee),
        commuting("vpmaxsd", 0x660f383d),
        commuting("vpmaxsq", 0x660f383d).long().evex_only(),
    ];
    IABS[3] = [unary("vpabsb", 0x660f381c), unary("vpabsw", 0x660f381d), unary("vpabsd", 0x660f381e)];
    AVERAGE[2] = [commuting("vpavgb", 0x660fe0), commuting("vpavgw", 0x660fe3)];
    DOT = commuting("vpmaddwd", 0x660ff5);
    BYTE_PAIRS = binary("vpmaddubsw", 0x660f3804);
    /// VNNI's, for bytes and for halves.
    ADD_DOT[2] = [binary("vpdpbusd", 0x660f3850).updating(), commuting("vpdpwssd", 0x660f3852).updating()];
    SATURATING_ADD[4] = [
        commuting("vpaddusb", 0x660fdc),
        commuting("vpaddusw", 0x660fdd),
        commuting("vpaddsb", 0x660fec),
        commuting("vpaddsw", 0x660fed),
    ];
    SATURATING_SUB[4] = [
        binary("vpsubusb", 0x660fd8),
        binary("vpsubusw", 0x660fd9),
        binary("vpsubsb", 0x660fe8),
        binary("vpsubsw", 0x660fe9),
    ];
    EQUAL[4] = [
        commuting("vpcmpeqb", 0x660f74).vex_only(),
        commuting("vpcmpeqw", 0x660f75).vex_only(),
        commuting("vpcmpeqd", 0x660f76).vex_only(),
        commuting("vpcmpeqq", 0x660f3829).vex_only(),
    ];
    GREATER[4] = [
        binary("vpcmpgtb", 0x660f64).vex_only(),
        binary("vpcmpgtw", 0x660f65).vex_only(),
        binary("vpcmpgtd", 0x660f66).vex_only(),
        binary("vpcmpgtq", 0x660f3837).vex_only(),
    ];
    ICMP_GATE[8] = [
        vex("vpcmpub", 0x660f3a3e, &[K, V2, VM]).immediate(1).evex_only(),
        vex("vpcmpuw", 0x660f3a3e, &[K, V2, VM]).immediate(1).evex_only().wide(),
        vex("vpcmpud", 0x660f3a1e, &[K, V2, VM]).immediate(1).evex_only(),
        vex("vpcmpuq", 0x660f3a1e, &[K, V2, VM]).immediate(1).evex_only().wide(),
        vex("vpcmpb", 0x660f3a3f, &[K, V2, VM]).immediate(1).evex_only(),
        vex("vpcmpw", 0x660f3a3f, &[K, V2, VM]).immediate(1).evex_only().wide(),
        vex("vpcmpd", 0x660f3a1f, &[K, V2, VM]).immediate(1).evex_only(),
        vex("vpcmpq", 0x660f3a1f, &[K, V2, VM]).immediate(1).evex_only().wide(),
    ];
    /// For each size, the three directions.
    VSHIFT_CONSTANT[9] = [
        shift("vpsllw", 0x660f71, 6),
        shift("vpsrlw", 0x660f71, 2),
        shift("vpsraw", 0x660f71, 4),
        shift("vpslld", 0x660f72, 6),
        shift("vpsrld", 0x660f72, 2),
        shift("vpsrad", 0x660f72, 4),
        shift("vpsllq", 0x660f73, 6).long(),
        shift("vpsrlq", 0x660f73, 2).long(),
        shift("vpsraq", 0x660f72, 4).long().evex_only(),
    ];
    /// The same from 4 bytes up.
    VSHIFT[6] = [
        binary("vpsllvd", 0x660f3847),
        binary("vpsrlvd", 0x660f3845),
        binary("vpsravd", 0x660f3846),
        binary("vpsllvq", 0x660f3847).wide(),
        binary("vpsrlvq", 0x660f3845).wide(),
        binary("vpsravq", 0x660f3846).wide().evex_only(),
    ];

    TO_GATE[4] = [
        vex("vpmovb2m", 0xf30f3829, &[K, VM.in_register()]).evex_only(),
        vex("vpmovw2m", 0xf30f3829, &[K, VM.in_register()]).evex_only().wide(),
        vex("vpmovd2m", 0xf30f3839, &[K, VM.in_register()]).evex_only(),
        vex("vpmovq2m", 0xf30f3839, &[K, VM.in_register()]).evex_only().wide(),
    ];
    FROM_GATE[4] = [
        vex("vpmovm2b", 0xf30f3828, &[V, KM]).evex_only(),
        vex("vpmovm2w", 0xf30f3828, &[V, KM]).evex_only().wide(),
        vex("vpmovm2d", 0xf30f3838, &[V, KM]).evex_only(),
        vex("vpmovm2q", 0xf30f3838, &[V, KM]).evex_only().wide(),
    ];
    GATE_BITS = vex("kmovq", 0xf20f93, &[R.sized(Bytes(8)), KM]).vex_only().lengths(16).wide();
    /// Of bytes, and of 4-byte lanes.
    SIGN_BITS[2] = [
        vex("vpmovmskb", 0x660fd7, &[R.sized(Bytes(4)), VM.in_register()]).vex_only(),
        vex("vmovmskps", 0x0f50, &[R.sized(Bytes(4)), VM.in_register()]).vex_only(),
    ];

    /// From 1 byte to 2, from 2 to 4, from 4 to 8, and from 1 to 4.
    EXTEND[8] = [
        widening("vpmovzxbw", 0x660f3830),
        widening("vpmovzxwd", 0x660f3833),
        widening("vpmovzxdq", 0x660f3835),
        vex("vpmovzxbd", 0x660f3831, &[V, VM.sized(Quarter)]),
        widening("vpmovsxbw", 0x660f3820),
        widening("vpmovsxwd", 0x660f3823),
        widening("vpmovsxdq", 0x660f3825),
        vex("vpmovsxbd", 0x660f3821, &[V, VM.sized(Quarter)]),
    ];
    /// The other way.
    TRUNCATE[4] = [
        vex("vpmovwb", 0xf30f3830, &[VM.sized(Half), V]).evex_only(),
        vex("vpmovdw", 0xf30f3833, &[VM.sized(Half), V]).evex_only(),
        vex("vpmovqd", 0xf30f3835, &[VM.sized(Half), V]).evex_only(),
        vex("vpmovdb", 0xf30f3831, &[VM.sized(Quarter), V]).evex_only(),
    ];
    /// Narrows signed lanes, saturating, to 1 byte and to 2.
    PACK[4] = [
        binary("vpackuswb", 0x660f67),
        binary("vpackusdw", 0x660f382b),
        binary("vpacksswb", 0x660f63),
        binary("vpackssdw", 0x660f6b),
    ];
    /// From `i32` to `f32` and to `f64`.
    TO_FLOATS[2] = [unary("vcvtdq2ps", 0x0f5b), widening("vcvtdq2pd", 0xf30fe6)];
    /// What does not fit gives the least integer, here and below.
    TO_INTS[2] = [unary("vcvttps2dq", 0xf30f5b), vex("vcvttpd2dq", 0x660fe6, &[V.sized(Half), VM]).long()];
    /// To `f32` from 4 and from 8 bytes, and the same to `f64`.
    TO_FLOAT[4] = [
        vex("vcvtsi2ss", 0xf30f2a, &[V, V2, int(4)]).lengths(16),
        vex("vcvtsi2ss", 0xf30f2a, &[V, V2, int(8)]).lengths(16).wide(),
        vex("vcvtsi2sd", 0xf20f2a, &[V, V2, int(4)]).lengths(16),
        vex("vcvtsi2sd", 0xf20f2a, &[V, V2, int(8)]).lengths(16).wide(),
    ];
    TO_INT[4] = [
        vex("vcvttss2si", 0xf30f2c, &[R.sized(Bytes(4)), VM]).scalar(4),
        vex("vcvttss2si", 0xf30f2c, &[R.sized(Bytes(8)), VM]).scalar(4).wide(),
        vex("vcvttsd2si", 0xf20f2c, &[R.sized(Bytes(4)), VM]).scalar(8),
        vex("vcvttsd2si", 0xf20f2c, &[R.sized(Bytes(8)), VM]).scalar(8).wide(),
    ];
    /// To the other size of float.
    RESIZE[4] = [
        widening("vcvtps2pd", 0x0f5a),
        vex("vcvtpd2ps", 0x660f5a, &[V.sized(Half), VM]).long(),
        binary("vcvtss2sd", 0xf30f5a).scalar(4),
        binary("vcvtsd2ss", 0xf20f5a).scalar(8).long(),
    ];
    FROM_F16 = widening("vcvtph2ps", 0x660f3813);
    TO_F16 = vex("vcvtps2ph", 0x660f3a1d, &[VM.sized(Half), V]).immediate(1);

    BROADCAST[4] = [
        vex("vpbroadcastb", 0x660f3878, &[V, low(1)]),
        vex("vpbroadcastw", 0x660f3879, &[V, low(2)]),
        vex("vbroadcastss", 0x660f3818, &[V, low(4)]),
        vex("vpbroadcastq", 0x660f3859, &[V, low(8)]).long(),
    ];
    INSERT[4] = [
        vex("vpinsrb", 0x660f3a20, &[V, V2, int(1)]).immediate(1).lengths(16),
        vex("vpinsrw", 0x660fc4, &[V, V2, int(2)]).immediate(1).lengths(16),
        vex("vpinsrd", 0x660f3a22, &[V, V2, int(4)]).immediate(1).lengths(16),
        vex("vpinsrq", 0x660f3a22, &[V, V2, int(8)]).immediate(1).lengths(16).wide(),
    ];
    INSERT_F32 = binary("vinsertps", 0x660f3a21).immediate(1).scalar(4);
    /// With a register, its name is `vmovlhps`.
    INSERT_F64 = binary("vmovhps", 0x0f16).scalar(8);
    /// Of 32 bytes for VEX, and of 32 and 64 for EVEX.
    INSERT_HALF[3] = [
        vex("vinsertf128", 0x660f3a18, &[V, V2, VM.sized(Half)]).immediate(1).vex_only().lengths(32),
        vex("vinsertf32x4", 0x660f3a18, &[V, V2, VM.sized(Half)]).immediate(1).evex_only().lengths(32),
        vex("vinsertf32x8", 0x660f3a1a, &[V, V2, VM.sized(Half)]).immediate(1).evex_only().lengths(64),
    ];
    EXTRACT_HALF[3] = [
        vex("vextractf128", 0x660f3a19, &[VM.sized(Half), V]).immediate(1).vex_only().lengths(32),
        vex("vextractf32x4", 0x660f3a19, &[VM.sized(Half), V]).immediate(1).evex_only().lengths(32),
        vex("vextractf32x8", 0x660f3a1b, &[VM.sized(Half), V]).immediate(1).evex_only().lengths(64),
    ];
    /// These four work within each group of 16 bytes.
    PICK_BYTES = binary("vpshufb", 0x660f3800);
    PICK_IN_GROUPS = unary("vpshufd", 0x660f70).immediate(1);
    PICK_PAIRS = binary("vshufps", 0x0fc6).immediate(1);
    INTERLEAVE[2] = [binary("vunpcklps", 0x0f14), binary("vunpckhps", 0x0f15)];
    PICK_GROUPS = binary("vperm2f128", 0x660f3a06).immediate(1).vex_only().lengths(32);
    PICK_LONGS = unary("vpermpd", 0x660f3a01).immediate(1).wide().lengths(32 | 64);
    PICK_BY_SIDE = binary("vblendps", 0x660f3a0c).immediate(1).vex_only();
    /// The first operand has the numbers of the lanes, and in the next it is the second.
    PICK = binary("vpermps", 0x660f3816).lengths(32 | 64);
    PICK_OF_TWO = binary("vpermt2ps", 0x660f387f).updating().evex_only();
}

/// For a multiply-add that replaces its addend, those that replace a factor: with the other factor last, and with the addend.
pub fn replacing_factor(form: &'static Form) -> Option<[&'static Form; 2]> {
    [&FMADD, &FMSUB, &FNMADD].into_iter().find_map(|family| {
        let at = family[..4].iter().position(|member| member == form)?;
        Some([&family[4 + at], &family[8 + at]])
    })
}
