//! The kernel that calls one function of a GLSL shader or library.

use anyhow::{Context, Result, bail};
use fp64_lab_call::{Call, add_glsl_call, glsl_functions};
use fp64_lab_glsl::{Function, Glsl};
use fp64_lab_kernel::{Kernel, Language};
use fp64_lab_source::{ShaderText, Source};
use fp64_lab_translate::Global;

use crate::lab::{Lab, glsl::globals_of};

/// A kernel with one call in it, whose resources have no values yet.
pub(crate) struct GlslCall {
    /// The shader's expanded text, which the spans of the call and the globals are of.
    pub source: Source,
    pub kernel: Kernel,
    pub call: Call,
    pub globals: Vec<Global>,
}

impl GlslCall {
    /// Reads a shader and checks the whole of it, for messages at the author's lines.
    pub fn read(lab: &Lab, text: &ShaderText) -> Result<Glsl> {
        let glsl = Glsl::of(text)?;
        glsl.spirv("", &|text, stage| lab.tools.compilers.compile_lifted(text, stage))?;
        Ok(glsl)
    }

    pub fn new(lab: &Lab, text: &ShaderText, name: &str) -> Result<Self> {
        let glsl = Self::read(lab, text)?;
        let function = match glsl_functions(&glsl, name)?[..] {
            [function] => function,
            ref overloads => {
                let each = Vec::from_iter(overloads.iter().map(|x| format!("'{}'", x.signature())));
                bail!("`{name}` has overloads; name one of {}", each.join(", "))
            }
        };
        for test in &glsl.driver_tests {
            crate::notes::note(format!("note: {}", test.one_line()));
        }
        Self::of(lab, &glsl, function)
    }

    /// The kernel alone, which no compiler has seen yet.
    pub fn kernel(glsl: &Glsl, function: &Function) -> Result<(Kernel, Call)> {
        let library = glsl.for_kernel([function]);
        let mut kernel = Kernel { language: Language::Glsl, ..Kernel::over(library.text()) };
        let call =
            add_glsl_call(&mut kernel, glsl, function, &glsl.name_in_kernel(function), false)?;
        Ok((kernel, call))
    }

    /// A call of `main`, whose parameters and results are the stage's inputs and outputs.
    pub fn of_main(lab: &Lab, glsl: &Glsl) -> Result<Self> {
        let (callable, prefix) = (glsl.with_main_as_function()?, glsl.prefix());
        let mut made = Self::of(lab, &callable, callable.functions.last().context("it is empty")?)?;
        let inputs = made.call.parameters.iter_mut().flat_map(|(_, words)| words);
        for word in inputs.chain(&mut made.call.written) {
            word.path = word.path.replacen(&prefix, "", 1);
        }
        Ok(made)
    }

    pub fn of(lab: &Lab, glsl: &Glsl, function: &Function) -> Result<Self> {
        let name = &function.name;
        if name == "main" {
            bail!("`main` is an entry point, which cannot be called; name a function");
        }
        let (kernel, call) = Self::kernel(glsl, function)?;
        let mut globals = match globals_of(lab, &kernel, &kernel.library) {
            Ok(globals) => globals,
            Err(fault) => bail!("`{name}` cannot run outside its own shader: {fault}"),
        };
        for global in &mut globals {
            let name = global.slots.first().and_then(|slot| slot.path.split(['.', '[']).next());
            let loose = glsl.globals.iter().map(|x| &x.variable).find(|x| Some(&*x.name) == name);
            let block = || glsl.blocks.iter().find(|block| block.name == global.name);
            let span = loose.map(|x| x.span.clone()).or_else(|| Some(block()?.span.clone()));
            global.span = span.unwrap_or(function.name_span.clone());
        }
        Ok(Self { source: glsl.as_used.clone(), kernel, call, globals })
    }
}
