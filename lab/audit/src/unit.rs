//! Turns functions, operations and entry points into programs.

use std::ops::Range;
use std::sync::OnceLock;

use fp64_lab_call::Caller;
use fp64_lab_evaluator::Program;
use fp64_lab_kernel::{INPUT_BINDING, Kernel, OUTPUT_BINDING, TEXEL_WORDS};
use fp64_lab_source::Diagnostic;
use fp64_lab_translate::Shader;
use rayon::prelude::*;

use crate::Context;
use crate::allowance::{Allowance, check_passed};
use crate::graph::{Role, simplify};
use crate::proof::{Fences, Word};
use crate::unfollowed::Unfollowed;

/// One function, operation or entry point.
pub struct Unit {
    /// Its name.
    pub name: String,
    /// What surrounds it.
    pub context: Context,
    /// Its code, or the construct that could not be followed.
    pub program: Result<Program, Unfollowed>,
    pub(crate) simplified: OnceLock<Program>,
    /// Where it is declared, if that is known.
    pub(crate) span: Option<Range<usize>>,
    /// The name of each word of its arguments.
    pub(crate) parameters: Vec<String>,
    /// How many words it returns.
    pub(crate) results: usize,
    /// For an operation on pairs, the relative error that its library claims.
    pub(crate) bound: Option<crate::Bound>,
    /// Reasons why a driver may compile other code than the program.
    pub(crate) doubts: Vec<(crate::Rule, Diagnostic)>,
    /// The bytes at which it has a constant whose value may depend on the compiler.
    pub(crate) folded: Vec<usize>,
}

/// Scalar operations in a unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Float arithmetic and comparisons.
    pub float_operations: usize,
    /// Fences, each one integer operation.
    pub fences: usize,
}

impl Unit {
    /// A unit that has no program yet.
    pub(crate) fn new(name: impl ToString, context: Context) -> Self {
        Self {
            name: name.to_string(),
            context,
            program: Err(Unfollowed::Pending),
            simplified: OnceLock::new(),
            span: None,
            parameters: Vec::new(),
            results: 0,
            bound: None,
            doubts: Vec::new(),
            folded: Vec::new(),
        }
    }

    /// The names of its parameters, and of the attributes, uniforms and buffers that it reads.
    pub(crate) fn input_names(&self) -> Vec<String> {
        let Ok(program) = &self.program else { return self.parameters.clone() };
        let names = crate::names::Names::new(program, &self.parameters);
        let read = program.operations().filter_map(|(value, _)| names.of_reader(value));
        read.chain(self.parameters.iter().cloned()).collect()
    }

    /// Its code as a compiler sees it, or the construct that could not be followed.
    pub(crate) fn simplified(&self) -> Result<&Program, &Unfollowed> {
        let program = self.program.as_ref()?;
        Ok(self.simplified.get_or_init(|| simplify(program)))
    }

    /// The words of its fences.
    pub(crate) fn fence_words(&self) -> Vec<Word> {
        let words = self.simplified().map(|program| Fences::of(program).words().cloned().collect());
        words.unwrap_or_default()
    }

    /// What one call runs, once equal expressions are shared. A loop's body counts once.
    pub fn work(&self) -> Work {
        let Ok(program) = self.simplified() else { return Work::default() };
        let (live, fences) = (program.liveness(), Fences::of(program));
        let mut work = Work::default();
        for (value, operation) in program.operations().filter(|(value, _)| live[value.index()]) {
            work.float_operations += usize::from(Role::of(&operation.op).reads_floats());
            work.fences += usize::from(fences.words_at(value).next().is_some());
        }
        work
    }
}

/// Lowers those of a WGSL module's functions and entry points that are `wanted`.
pub(crate) fn units_of(
    module: &mut Caller,
    wanted: impl Fn(&Unit) -> bool,
) -> Result<Vec<Unit>, Diagnostic> {
    // The library is written once for all of the kernels, not into each.
    module.kernel.library.clear();
    let blank = module.kernel.clone();
    let functions = module.functions.iter().map(|function| Unit {
        span: Some(function.span.clone()),
        ..Unit::new(&function.name, Context::Called)
    });
    let mut units: Vec<Unit> = functions.filter(&wanted).collect();
    let entries = module.shader.entry_points().into_iter();
    let entries: Vec<Unit> =
        entries.map(|entry| Unit::new(entry.name, Context::EntryPoint)).filter(wanted).collect();
    let names = units.iter().chain(&entries).map(|unit| &unit.name);
    let allowance = Allowance::for_functions(&module.shader, names)?;

    let (mut called, mut kernels, mut passed) = (Vec::new(), Vec::new(), 0);
    for unit in &mut units {
        match module.add(&unit.name) {
            Ok(call) => {
                let words = call.parameters.into_iter().flat_map(|(_, words)| words);
                unit.parameters = words.map(|word| word.path).collect();
                unit.results = call.returned.len() + call.written.len();
                passed += unit.parameters.len() + unit.results;
                check_passed(passed)?;
                kernels.push(std::mem::replace(&mut module.kernel, blank.clone()));
                called.push(unit);
            }
            Err(error) => unit.program = Err(error.into()),
        }
    }
    let programs = lower_kernels(module.source.text(), &kernels, &allowance);
    for (unit, program) in called.into_iter().zip(programs) {
        unit.program = program;
    }
    units.par_extend(entries.into_par_iter().map(|unit| Unit {
        program: lower_entry(&module.shader, &unit.name, Context::EntryPoint, &allowance),
        ..unit
    }));
    allowance.check()?;
    let mut folded = module.shader.folded_constants();
    for unit in &mut units {
        unit.folded = folded.remove(unit.name.as_str()).unwrap_or_default();
    }
    Ok(units)
}

/// Lowers one of a shader's entry points.
fn lower_entry(
    shader: &Shader,
    name: &str,
    context: Context,
    allowance: &Allowance,
) -> Result<Program, Unfollowed> {
    allowance.lower(&shader.spirv_with_lines(name)?, context)
}

/// Lowers WGSL kernels over one library, which is parsed once unless one of them is refused.
pub(crate) fn lower_kernels(
    library: &str,
    kernels: &[Kernel],
    allowance: &Allowance,
) -> Vec<Result<Program, Unfollowed>> {
    let in_stage = |attribute: &str| {
        let entries = kernels.iter().enumerate().map(|(n, kernel)| entry(kernel, n, attribute));
        let (names, texts): (Vec<String>, String) = entries.unzip();
        let shader = Shader::parse_with(library, &format!("\n{texts}"))?;
        let lower = |name: &String| lower_entry(&shader, name, Context::Called, allowance);
        Ok(names.par_iter().map(lower).collect())
    };
    if kernels.is_empty() {
        return Vec::new();
    }
    // Derivatives and `discard` need a fragment shader, and workgroup memory a compute shader.
    let lowered = in_stage("@compute @workgroup_size(1)").or_else(|_| in_stage("@fragment"));
    lowered.unwrap_or_else(|why: Unfollowed| match kernels.len() {
        1 => vec![Err(why)],
        n => {
            kernels.chunks(n / 2).flat_map(|part| lower_kernels(library, part, allowance)).collect()
        }
    })
}

/// The name and the text of an entry point that runs a kernel's body once.
fn entry(kernel: &Kernel, number: usize, attribute: &str) -> (String, String) {
    let Kernel { prefix: p, helpers, body, .. } = kernel;
    let (inputs, outputs) = (kernel.input_texels(), kernel.output_texels());
    let texel = |word: String| word.trim_end_matches(".x").to_owned();
    let input = |n| texel(kernel.input(n * TEXEL_WORDS));
    let output = |n| texel(kernel.output(n * TEXEL_WORDS));
    let loads: String =
        (0..inputs).map(|n| format!("let {} = {p}input[{n}];\n", input(n))).collect();
    let variables: String =
        (0..outputs).map(|n| format!("var {}: vec4<u32>;\n", output(n))).collect();
    let stores: String =
        (0..outputs).map(|n| format!("{p}output[{n}] = {};\n", output(n))).collect();
    let text = format!(
        "{helpers}
@group(0) @binding({INPUT_BINDING}) var<storage, read> {p}input: array<vec4<u32>, {inputs}>;
@group(0) @binding({OUTPUT_BINDING}) var<storage, read_write> {p}output: array<vec4<u32>, {outputs}>;
{attribute} fn {p}main() {{\n{loads}{variables}{body}{stores}}}\n"
    );
    let own_prefix = format!("{p}{number}_");
    (format!("{own_prefix}main"), text.replace(p, &own_prefix))
}
