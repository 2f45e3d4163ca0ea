//! A flavor as the subject of an audit: its operations, and every other public function.

use fp64_lab_audit::{Bound, Callee, Subject};
use fp64_lab_glsl::Compile;
use fp64_lab_kernel::Kernel;
use fp64_lab_probes::{Expr, Op, Subnormals};
use fp64_lab_source::{Diagnostic, did_you_mean};

use crate::Flavor;

impl Flavor {
    /// One operation or public function, or else all of them, ready to audit.
    ///
    /// `compile` runs glslang, for a flavor in GLSL.
    pub fn audit_subject(
        &self,
        only: Option<&str>,
        compile: Compile,
    ) -> Result<Subject, Diagnostic> {
        let ops = &self.spec.ops;
        let kernels = ops.iter().map(|(&op, function)| operation(self, op, function));
        let kernels: Vec<(Callee, Kernel)> = kernels.collect::<Result<_, _>>()?;
        let kernels = kernels.into_iter().chain(self.guarded_callers()).collect();
        let subject = match &self.glsl {
            None => Subject::of_kernels(&self.source, kernels)?,
            Some(glsl) => Subject::of_glsl_kernels(glsl, kernels, compile)?,
        };
        let mut subject = subject.with_resources(self.resources().unwrap_or_default());
        subject.conditions.clone_from(&self.spec.assumes);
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
    let claim = flavor.claim(Subnormals::Kept);
    let bound = flavor.resources().ok().map(|_| Bound {
        error: claim.relative_error(op),
        is_relative_to_operands: claim.is_relative_to_operands(op),
    });
    let (name, function) = (op.to_string(), function.to_owned());
    let callee =
        Callee { name, function, span: None, parameters: words.collect(), results: 2, bound };
    Ok((callee, kernel))
}
