//! A flavor as the subject of an audit: its operations, and every other public function.

use fp64_lab_audit::{Callee, Subject};
use fp64_lab_kernel::{Fault, Kernel, Language};
use fp64_lab_probes::{Expr, Op, Subnormals};
use fp64_lab_source::{Diagnostic, did_you_mean};

use crate::Flavor;
use crate::glsl_callers::GlslCaller;

/// What glslang says of a function whose definition the preprocessor left out.
const NOT_COMPILED: &str = "no matching overloaded function";
/// Stands for the name of a GLSL function whose signature could not be read.
const UNREAD: &str = "(unread)";

impl Flavor {
    /// One operation or public function, or else all of them, ready to audit.
    ///
    /// `compile_glsl` gives a GLSL kernel's SPIR-V.
    pub fn audit_subject(
        &self,
        only: Option<&str>,
        compile_glsl: impl Fn(Kernel) -> Result<Vec<u32>, Fault>,
    ) -> Result<Subject, Diagnostic> {
        let ops = &self.spec.ops;
        let kernels = ops.iter().map(|(&op, function)| operation(self, op, function));
        let kernels: Vec<(Callee, Kernel)> = kernels.collect::<Result<_, _>>()?;
        let subject = match self.language {
            Language::Wgsl => Subject::of_kernels(&self.source, kernels)?,
            Language::Glsl => {
                let compile = |(callee, kernel)| (callee, compile_glsl(kernel));
                let functions = glsl_functions(self).into_iter().map(compile).filter(is_compiled);
                let unread = self.unread_glsl_blocks().into_iter().map(|span| {
                    let callee = Callee { name: UNREAD.to_owned(), span: Some(span), ..Callee::default() };
                    (callee, Err(Fault::failed("cannot tell what a driver compiles here; keep macros and `#if` out of signatures, and test no extension's macro")))
                });
                let all = kernels.into_iter().map(compile).chain(functions).chain(unread);
                Subject::of_spirv(&self.source, all)?
            }
        };
        let mut subject = subject.with_resources(self.resources().unwrap_or_default());
        let Some(name) = only else { return Ok(subject) };
        let op = ops.iter().find(|(_, function)| *function == name).map(|(op, _)| op.to_string());
        if subject.narrow(op.as_deref().unwrap_or(name)) {
            return Ok(subject);
        }
        let hint = did_you_mean(name, subject.units.iter().map(|unit| &unit.name));
        let flavor = &self.name;
        Err(Diagnostic::new(format!(
            "flavor `{flavor}` has no operation or function `{name}`{hint}"
        )))
    }
}

fn operation(flavor: &Flavor, op: Op, function: &str) -> Result<(Callee, Kernel), Diagnostic> {
    let names = &["a", "b", "c"][..op.arity()];
    let expr = Expr::parse(&format!("{op}({})", names.join(", ")));
    let kernel = expr.ok().and_then(|expr| flavor.kernel(&expr, &vec![false; names.len()]).ok());
    let kernel =
        kernel.ok_or_else(|| Diagnostic::new(format!("cannot write a kernel for `{op}`")))?;
    let words = names.iter().flat_map(|name| [format!("{name}.x"), format!("{name}.y")]);
    // With its uniforms unset a flavor is outside its bound already.
    let bound = flavor.resources().ok().map(|_| flavor.claim(Subnormals::Kept).relative_error(op));
    let (name, function) = (op.to_string(), function.to_owned());
    let callee =
        Callee { name, function, span: None, parameters: words.collect(), results: 2, bound };
    Ok((callee, kernel))
}

/// A GLSL library's functions, other than those that only serve an operation.
fn glsl_functions(flavor: &Flavor) -> Vec<(Callee, Kernel)> {
    let callers = flavor.glsl_callers();
    let is_operation = |caller: &&GlslCaller| {
        flavor.spec.ops.values().any(|name| *name == caller.name)
            && callers.iter().filter(|other| other.name == caller.name).count() == 1
    };
    let called = |GlslCaller { name, span, kernel }: &GlslCaller| {
        let (name, function, span) = (name.clone(), name.clone(), Some(span.clone()));
        (Callee { name, function, span, ..Callee::default() }, kernel.clone())
    };
    callers.iter().filter(|caller| !is_operation(caller)).map(called).collect()
}

fn is_compiled((callee, spirv): &(Callee, Result<Vec<u32>, Fault>)) -> bool {
    let absent = format!("'{}' : {NOT_COMPILED}", callee.name);
    !spirv.as_ref().is_err_and(|fault| fault.to_string().contains(&absent))
}
