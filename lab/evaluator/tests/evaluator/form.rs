//! What the lowered form tells an analysis, and rewriting it.

use fp64_lab_evaluator::ir::{Binary, Op, Operation, ScopeKind, Type, Unary, Value};
use fp64_lab_evaluator::{Program, Semantics, run};
use fp64_lab_kernel::Job;

use crate::harness::{Route, bits, float_kernel};

fn lower(library: &str, outputs: &[&str]) -> Program {
    Program::lower(&Route::Lines.spirv(&float_kernel(library, outputs))).unwrap()
}

fn find(program: &Program, wanted: Binary) -> Vec<&Operation> {
    let operations = program.operations().map(|(_, operation)| operation);
    operations.filter(|found| matches!(found.op, Op::Binary(op, ..) if op == wanted)).collect()
}

#[test]
fn operations_keep_their_line_and_call_stack() {
    let library = "fn inner(p: f32) -> f32 {
        return p * p;
    }
    fn outer(p: f32) -> f32 {
        let q = inner(p);
        return inner(q);
    }";
    let program = lower(library, &["outer(x)"]);
    let stack = |product: &Operation| {
        let frames = program.frames(product.origin.site).take(2);
        frames.map(|frame| (frame.function, frame.line.unwrap())).collect::<Vec<_>>()
    };
    let stacks: Vec<_> = find(&program, Binary::FMul).into_iter().map(stack).collect();
    assert_eq!(stacks, [[("inner", 2), ("outer", 5)], [("inner", 2), ("outer", 6)]]);
}

#[test]
fn fences_stay_and_name_their_word() {
    let library = "
        @group(0) @binding(2) var<uniform> words: vec4u;
        fn fence(p: f32) -> f32 { return bitcast<f32>(bitcast<u32>(p) | words.z); }";
    let program = lower(library, &["fence(fence(x) + 0.0)"]);
    assert_eq!(find(&program, Binary::FAdd).len(), 1);
    let words = find(&program, Binary::Or).into_iter().map(|fence| {
        let [value, word] = fence.op.operands().collect::<Vec<_>>()[..] else { panic!() };
        assert!(matches!(program[value].op, Op::Unary(Unary::Bitcast, _)));
        let Op::Load(address) = program[word].op else { panic!("{:?}", program[word]) };
        (program[address.buffer].binding, address.offset, address.index)
    });
    assert_eq!(words.collect::<Vec<_>>(), [(Some(2), 2, None); 2]);
}

#[test]
fn the_parts_of_a_built_in_belong_together() {
    let program = lower("", &["dot(vec2(x, y), vec2(z))", "mix(x, y, z)", "x * y"]);
    let products = find(&program, Binary::FMul);
    let compounds: Vec<_> = products.iter().map(|product| product.origin.compound).collect();
    let [Some(dot), _, Some(mix), ..] = compounds[..] else { panic!("{compounds:?}") };
    assert_eq!(compounds, [Some(dot), Some(dot), Some(mix), Some(mix), None]);
    assert_eq!([dot, mix].map(|id| program.compound_name(id)), ["Dot", "FMix"]);
}

#[test]
fn scopes_say_when_an_operation_runs() {
    let library = "fn f(p: f32, q: f32) -> f32 {
        var r = p;
        if p < q { r = p * q; }
        for (var n = 0; n < 3; n++) { r /= q; }
        return r - p;
    }";
    let program = lower(library, &["f(x, y)"]);
    let [product, quotient, difference] =
        [Binary::FMul, Binary::FDiv, Binary::FSub].map(|op| find(&program, op)[0].scope);
    assert!(matches!(program[program[product].condition].op, Op::Binary(Binary::FLess, ..)));
    assert!(program.enclosing(quotient).any(|scope| program[scope].kind == ScopeKind::Loop));
    assert_eq!((program[difference].parent, program[difference].condition), (None, Value::TRUE));
}

#[test]
fn a_rewritten_program_runs() {
    let library = "fn total(p: f32, terms: u32) -> f32 {
        var sum = 1.0;
        for (var n = 0u; n < terms; n++) { sum += p; }
        return sum;
    }";
    let kernel = float_kernel(library, &["total(x, b)"]);
    let program = Program::lower(&Route::Naga.spirv(&kernel)).unwrap();
    let powers = program.rewrite(|builder, value, op| match op {
        Op::Binary(Binary::FAdd, a, b) => builder.binary(Binary::FMul, a, b),
        op => builder.push(op, program[value].ty),
    });
    let job = Job::new(kernel, [[3_f32.to_bits(), 4]]);
    let results = [&program, &powers].map(|p| run(p, &job, Semantics::default()).unwrap()[0]);
    assert_eq!(results, bits([13.0, 81.0]));
}

#[test]
fn arithmetic_around_an_opaque_value_can_still_be_read() {
    let library = "var<workgroup> shared_value: f32;";
    let program = lower(library, &["shared_value * x"]);
    let factor = find(&program, Binary::FMul)[0].op.operands().next().unwrap();
    assert_eq!(program[factor].op, Op::opaque("workgroup memory", Vec::new()));
    assert_eq!(program[factor].ty, Type::F32);
}

#[test]
fn the_table_of_nesting_agrees_with_walking_the_scopes() {
    let library = "fn f(p: f32) -> f32 {
        var q = p;
        if p < 1.0 { if p < 0.5 { return p * p; } q += 1.0; } else if p < 2.0 { q *= 3.0; }
        while q < 9.0 { if q > p { q += 2.0; continue; } if q < 0.0 { break; } q *= q; }
        switch u32(q) { case 1u: { q -= p; } default: { if q > 3.0 { q /= p; } } }
        return q - 1.0;
    }";
    let program = lower(library, &["f(f(x))"]);
    let scopes: Vec<_> = program.operations().map(|(_, operation)| operation.scope).collect();
    let is_within = program.nesting();
    assert!(program.scopes().len() > 20);
    for &inner in &scopes {
        for &outer in &scopes {
            assert_eq!(is_within(inner, outer), program.is_within(inner, outer));
        }
    }
}
