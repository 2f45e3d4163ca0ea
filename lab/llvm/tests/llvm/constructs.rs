//! With no rewrite allowed, all that the stand-in covers gives the evaluator's bits.

use fp64_lab_kernel::{Resource, ResourceKind};
use fp64_lab_llvm::Variant;

use crate::harness::{AMPLE, Case, compiler, kernel, run};

const LIBRARY: &str = include_str!("constructs.wgsl");

const OF_ONE_FLOAT: &str = "abs sign floor ceil trunc round fract sqrt inverseSqrt saturate exp exp2 \
    log log2 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh radians degrees normalize \
    quantizeToF16";
const OF_TWO_FLOATS: &str = "min max step pow atan2 reflect";
const OF_THREE_FLOATS: &str = "fma mix faceForward";
const OF_ONE_INTEGER: &str = "abs countLeadingZeros countTrailingZeros countOneBits reverseBits \
    firstLeadingBit firstTrailingBit";

const FLOAT_EXPRESSIONS: &[&str] = &[
    "(a + b) * c - a / b",
    "a % b",
    "-a * 0.1 + 3.0 * b.wzyx / c.x",
    "clamp(a, min(b, c), max(b, c))",
    "smoothstep(vec4f(-2.0), vec4f(3.0), a)",
    "mix(a, b, c.x)",
    "refract(a, b, c.x)",
    "vec4f(dot(a, b), length(a.xyz), distance(a.xy, b.xy), length(a.x))",
    "vec4f(cross(a.xyz, b.xyz), fma(a.x, b.x, c.x))",
    "vec4f(modf(a.xy).fract, modf(a.z).whole, modf(a.w).fract)",
    "vec4f(frexp(a.xy).fract, vec2f(frexp(a.zw).exp))",
    "ldexp(a, j % 140)",
    "select(a, b, (a < c) & !(b >= c) | (a == b))",
    "vec4f(vec4<bool>(a)) + vec4f(a > b) + f32(all(a <= b)) + f32(any(a < c))",
    "vec4f(i) + vec4f(v)",
    "mat4x4f(a, b, c, a.wzyx) * b",
    "a.xyz * mat4x3f(a.xyz, b.xyz, c.xyz, c.wzy)",
    "(mat2x4f(a, b) * mat3x2f(c.xy, c.zw, a.xy))[2]",
    "(transpose(mat4x2f(a.xy, b.xy, c.xy, c.zw)) * c.x - mat2x4f(a, b) + b.x * mat2x4f(c, a))[1]",
    "vec4f(determinant(mat2x2f(a.xy, b.xy)), determinant(mat3x3f(a.xyz, b.xyz, c.xyz)),
        determinant(mat4x4f(a, b, c, a.wzyx)), 0.0)",
    "unpack4x8snorm(u.x) + unpack4x8unorm(v.x)",
    "vec4f(unpack2x16snorm(u.x) + unpack2x16unorm(v.x), unpack2x16float(w.x))",
    "control_flow(a, u)",
    "packed_members(a, b, u.x)",
    "resources(a, u.x)",
];

const INTEGER_EXPRESSIONS: &[&str] = &[
    "(u + v) * w - ~u ^ (v & w | u)",
    "u / v + u % w",
    "(i + j) * -i - i / j + i % j + sign(i)",
    "min(i, j) + max(i, j) + clamp(i, vec4i(-5), vec4i(9))",
    "(u << v) + (u >> w) + vec4u(i >> v)",
    // A compiler that took C++'s rule would know that these counts are too large.
    "vec4u(u.x << (v.x | 32u), u.y >> (v.y | 64u), u32(i.z >> (v.z | 32u)), dot(u, v))",
    "extractBits(u, v.x % 34u, w.x % 34u) + vec4u(extractBits(i, v.y % 34u, w.y % 34u))",
    "insertBits(u, v, w.x % 34u, w.y % 34u)",
    "vec4u(a) + vec4u(vec4i(b)) + u32(c.x)",
    "vec4u(pack4x8snorm(a), pack4x8unorm(a), pack2x16snorm(b.xy), pack2x16unorm(b.zw))",
    "vec4u(pack2x16float(a.xy), pack4xI8Clamp(i), pack4xU8(u), dot4U8Packed(u.x, v.x))",
    "unpack4xI8(u.x) + vec4i(unpack4xU8(v.x)) + dot4I8Packed(u.y, v.y)",
];

/// Floats of ordinary size with full significands, and among them the special ones.
fn lanes() -> Vec<[u32; 12]> {
    let special = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, 1e-40, f32::MAX, f32::INFINITY];
    let word = |place: u32| {
        let mixed = (place * place + 1).wrapping_mul(0x9e37_79b9).rotate_left(13);
        match special.get(mixed.wrapping_mul(0x85eb_ca6b) as usize >> 26) {
            Some(value) => value.to_bits(),
            None => (mixed & 0x83ff_ffff) + 0.125_f32.to_bits(),
        }
    };
    (0..256).map(|lane| std::array::from_fn(|i| word(12 * lane + i as u32))).collect()
}

fn resources() -> Vec<Resource> {
    let resource = |name: &str, binding, kind, length: u32| Resource {
        name: name.to_owned(),
        binding,
        kind,
        words: (0..length).map(|i| ((binding * 100 + i) as f32).to_bits()).collect(),
    };
    vec![
        resource("unread", 2, ResourceKind::Uniform, 4),
        resource("table", 3, ResourceKind::Storage, 8),
        resource("settings", 4, ResourceKind::Uniform, 24),
        resource("words", 5, ResourceKind::UintTexel, 4),
        resource("floats", 6, ResourceKind::FloatTexel, 4),
    ]
}

fn calls(functions: &str, arguments: &str) -> Vec<String> {
    functions.split_whitespace().map(|function| format!("{function}({arguments})")).collect()
}

fn assert_exact(expressions: &[String], same: impl Fn(u32, u32) -> bool) {
    let case = |expression: &String| {
        let mut kernel = kernel(LIBRARY, expression);
        kernel.resources = resources();
        Case::new(kernel, &lanes())
    };
    let cases: Vec<Case> = expressions.iter().map(case).collect();
    let outcomes = run(&compiler(AMPLE), Variant::SafeUnfused, &cases);
    let difference = |(case, outcome): (&Case, Result<Vec<u32>, _>)| {
        let (got, due) = (outcome.map_err(|fault| format!("{fault}"))?, case.strict());
        let Some(at) = (0..due.len()).find(|&at| !same(got[at], due[at])) else { return Ok(()) };
        Err(format!(
            "{:08x}, not {:08x}, in word {at} from {:08x?}",
            got[at],
            due[at],
            lanes()[at / 4]
        ))
    };
    let differences = cases.iter().zip(outcomes).map(difference).zip(expressions);
    let differences: Vec<_> = differences.filter(|(result, _)| result.is_err()).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn float_code_gives_the_evaluators_bits() {
    let mut expressions =
        [calls(OF_ONE_FLOAT, "a"), calls(OF_TWO_FLOATS, "a, b"), calls(OF_THREE_FLOATS, "a, b, c")]
            .concat();
    expressions.extend(FLOAT_EXPRESSIONS.iter().map(ToString::to_string));
    let is_nan = |bits| f32::from_bits(bits).is_nan();
    assert_exact(&expressions, |got, due| got == due || is_nan(got) && is_nan(due));
}

#[test]
fn integer_code_gives_the_evaluators_bits() {
    let mut expressions = [calls(OF_ONE_INTEGER, "u"), calls(OF_ONE_INTEGER, "i")].concat();
    expressions.extend(INTEGER_EXPRESSIONS.iter().map(ToString::to_string));
    assert_exact(&expressions, |got, due| got == due);
}

#[test]
fn a_shaders_own_function_is_not_taken_for_metals() {
    let library = "struct Packed { place: vec3f, weight: f32 }
        fn rsqrt(v: vec3f) -> vec3f { return v + 1.0; }
        fn next(p: Packed) -> vec4f { return vec4f(rsqrt(p.place), p.weight); }";
    let case = Case::of(library, "next(Packed(a.xyz, b.x))", [4.0, 5.0, 0.0]);
    let outcomes = run(&compiler(AMPLE), Variant::SafeUnfused, &[case]);
    assert_eq!(outcomes, [Ok(vec![5.0_f32.to_bits(); 4 * 64])]);
}

/// A `half` is exact in a float, so the float's result is within a rounding of the half's.
#[test]
fn half_functions_stay_near_those_of_floats() {
    let halves = "enable f16; fn h(v: vec4f) -> vec4h { return vec4h(v); }";
    let mut expressions =
        [calls(OF_ONE_FLOAT, "A"), calls(OF_TWO_FLOATS, "A, B"), calls(OF_THREE_FLOATS, "A, B, C")]
            .concat();
    expressions.retain(|call| !call.starts_with("quantize") && !call.starts_with("acosh"));
    let others = ["A % B", "smoothstep(C, B, A)", "refract(A, B, C.x)", "cross(A.xyz, B.xyz).xyzz"];
    expressions.extend(others.map(str::to_owned));
    let cases = |form: &str| -> Vec<Case> {
        let case = |expression: &String| {
            let operand = |text: String, name: char| {
                text.replace(name, &form.replace('_', &name.to_ascii_lowercase().to_string()))
            };
            let expression = "ABC".chars().fold(expression.clone(), operand);
            Case::of(halves, &format!("vec4f({expression})"), [0.625, 1.5, 0.25])
        };
        expressions.iter().map(case).collect()
    };
    let outcomes = run(&compiler(AMPLE), Variant::SafeUnfused, &cases("h(_)"));
    for ((outcome, float), expression) in outcomes.into_iter().zip(cases("_")).zip(&expressions) {
        let [got, due] = [outcome.unwrap()[0], float.strict()[0]].map(f32::from_bits);
        assert!((got - due).abs() <= due.abs() / 256.0, "{expression}: {got}, not {due}");
    }
}
