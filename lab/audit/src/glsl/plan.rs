//! The functions that the lab adds to a GLSL shader, each of which calls one of its own.

use fp64_lab_call::add_glsl_call;
use fp64_lab_evaluator::Functions;
use fp64_lab_glsl::{Compile, Function, Glsl};
use fp64_lab_kernel::{INPUT_BINDING, Kernel, OUTPUT_BINDING, TEXEL_WORDS};
use fp64_lab_source::Diagnostic;

use super::lowering::Lowering;
use crate::allowance::check_passed;
use crate::{Context, Subject, Unit};

/// A unit that has no program yet.
pub struct Planned {
    pub unit: Unit,
    /// The added function that calls it. `main` needs none.
    pub caller: Option<String>,
    /// Why it could not be called as it is, if it is given samplers that stand in for a caller's.
    pub stood_in: Option<Diagnostic>,
}

/// The functions that the lab adds to a shader, one for each kernel.
pub struct Plan<'g> {
    glsl: &'g Glsl,
    prefix: String,
    text: String,
    kernels: usize,
    /// The scalars that they pass and return.
    passed: usize,
}

pub fn is_overloaded(glsl: &Glsl, function: &Function) -> bool {
    glsl.functions.iter().any(|other| other.name == function.name && other.span != function.span)
}

impl<'g> Plan<'g> {
    pub fn new(glsl: &'g Glsl) -> Self {
        let p = glsl.prefix();
        let text = format!(
            "precision highp float; precision highp int;
layout(std430, binding = {INPUT_BINDING}) readonly buffer {p}Input {{ uvec4 {p}input[]; }};
layout(std430, binding = {OUTPUT_BINDING}) buffer {p}Output {{ uvec4 {p}output[]; }};\n"
        );
        Self { glsl, prefix: p, text, kernels: 0, passed: 0 }
    }

    /// Adds a function that runs a kernel's body once, and gives its name.
    pub fn add(&mut self, kernel: &Kernel) -> String {
        let (p, own) = (&self.prefix, format!("{}{}_", self.prefix, self.kernels));
        let texel = |word: String| word.trim_end_matches(".x").replace(&kernel.prefix, &own);
        let (mut before, mut after) = (String::new(), String::new());
        for n in 0..kernel.input_texels() {
            before += &format!("uvec4 {} = {p}input[{n}];", texel(kernel.input(n * TEXEL_WORDS)));
        }
        for n in 0..kernel.output_texels() {
            let output = texel(kernel.output(n * TEXEL_WORDS));
            before += &format!("uvec4 {output} = uvec4(0u);");
            after += &format!("{p}output[{n}] = {output};");
        }
        let [helpers, body] =
            [&kernel.helpers, &kernel.body].map(|x| x.replace(&kernel.prefix, &own));
        self.text += &format!("{helpers}\nvoid {own}main() {{ {before}\n{body}{after} }}\n");
        self.kernels += 1;
        format!("{own}main")
    }

    /// Adds a caller for each function. An overload is named by its signature.
    pub fn functions(&mut self, functions: &[&Function]) -> Result<Vec<Planned>, Diagnostic> {
        let glsl = self.glsl;
        let planned = functions.iter().map(|&function| {
            let Function { name, span, .. } = function;
            let shown = if is_overloaded(glsl, function) { &function.signature() } else { name };
            let mut unit = Unit { span: Some(span.clone()), ..Unit::new(shown, Context::Called) };
            if name == "main" {
                unit.context = Context::EntryPoint;
                return Ok(Planned { unit, caller: None, stood_in: None });
            }
            let write = |samplers| {
                let mut kernel = Kernel { prefix: self.prefix.clone(), ..Kernel::over("") };
                add_glsl_call(&mut kernel, glsl, function, name, samplers)
                    .map(|call| (kernel, call))
            };
            let ((kernel, call), stood_in) = match write(false).map_err(|why| (write(true), why)) {
                Ok(written) => (written, None),
                Err((Ok(written), why)) => (written, Some(why)),
                Err((Err(why), _)) => {
                    unit.program = Err(why.into());
                    return Ok(Planned { unit, caller: None, stood_in: None });
                }
            };
            let words = call.parameters.into_iter().flat_map(|(_, words)| words);
            unit.parameters = words.map(|word| word.path).collect();
            unit.results = call.returned.len() + call.written.len();
            self.passed += unit.parameters.len() + unit.results;
            check_passed(self.passed)?;
            Ok(Planned { unit, caller: Some(self.add(&kernel)), stood_in })
        });
        planned.collect()
    }

    /// Compiles the shader with what was added, for `work` to lower.
    pub fn compile(
        self,
        compile: Compile,
        work: impl FnOnce(&Lowering) -> Result<Subject, Diagnostic>,
    ) -> Result<Subject, Diagnostic> {
        let (glsl, spirv) = (self.glsl, self.glsl.spirv(&self.text, compile)?);
        let lower = |module: &Functions| work(&Lowering::new(glsl, module));
        Functions::of(&spirv, lower).map_err(|why| Diagnostic::new(why.to_string()))?
    }
}
