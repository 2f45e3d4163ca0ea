//! A flavor as the subject of an audit: its operations, and every other public function.

use fp64_lab_flavors::call::Caller;
use fp64_lab_flavors::{Flavor, GlslCaller, is_public};
use fp64_lab_kernel::{Kernel, Language};
use fp64_lab_probes::{Expr, Op, Subnormals};
use fp64_lab_source::{Defines, Diagnostic, did_you_mean};

use crate::allowance::Allowance;
use crate::unit::{lower_kernels, units_of};
use crate::{Context, Subject, Unit};

/// What glslang says of a function whose definition the preprocessor left out.
const NOT_COMPILED: &str = "no matching overloaded function";

impl Subject {
    /// One operation or public function of a flavor, or else all of them.
    ///
    /// `compile_glsl` gives a GLSL kernel's SPIR-V.
    pub fn flavor(
        flavor: &Flavor,
        only: Option<&str>,
        compile_glsl: impl Fn(Kernel) -> Result<Vec<u32>, String>,
    ) -> Result<Self, Diagnostic> {
        let ops = &flavor.spec.ops;
        let (mut units, kernels): (Vec<Unit>, Vec<Kernel>) =
            ops.keys().map(|&op| operation(flavor, op)).collect::<Result<_, _>>()?;
        let allowance = match flavor.catalogue_shader() {
            Some(shader) => Allowance::for_functions(shader, ops.values())?,
            None => Allowance::default(),
        };
        let lower_glsl = |kernel| allowance.lower(&compile_glsl(kernel)?, Context::Called);
        let (programs, functions) = match flavor.language {
            Language::Glsl => {
                (kernels.into_iter().map(lower_glsl).collect(), glsl_functions(flavor, lower_glsl))
            }
            Language::Wgsl => {
                let mut module = Caller::new(&flavor.source, &Defines::default())?;
                let is_other = |unit: &Unit| ops.values().all(|name| *name != unit.name);
                let programs = lower_kernels(flavor.source.text(), &kernels, &allowance);
                (programs, units_of(&mut module, is_other)?)
            }
        };
        allowance.check()?;
        units.iter_mut().zip(programs).for_each(|(unit, program)| unit.program = program);

        let (public, private): (Vec<Unit>, Vec<Unit>) = (functions.into_iter())
            .partition(|unit| unit.context == Context::Called && is_public(&unit.name));
        units.extend(public);
        let mut subject = Self::new(flavor.source.clone(), units);
        subject.resources = flavor.resources().unwrap_or_default().to_vec();
        subject.others = private;
        subject.leave_uncallable_to_callers();
        if let Some(name) = only {
            let op =
                ops.iter().find(|(_, function)| *function == name).map(|(op, _)| op.to_string());
            subject.narrow(op.as_deref().unwrap_or(name)).map_err(|names| {
                let hint = did_you_mean(name, names);
                let flavor = &flavor.name;
                Diagnostic::new(format!(
                    "flavor `{flavor}` has no operation or function `{name}`{hint}"
                ))
            })?;
        }
        Ok(subject)
    }

    /// Audits only the units of this name, or gives the names that there are.
    fn narrow(&mut self, name: &str) -> Result<(), Vec<String>> {
        if self.units.iter().all(|unit| unit.name != name) {
            return Err(self.units.iter().map(|unit| unit.name.clone()).collect());
        }
        self.others.extend(self.units.extract_if(.., |unit| unit.name != name));
        self.through_callers.clear();
        Ok(())
    }
}

fn operation(flavor: &Flavor, op: Op) -> Result<(Unit, Kernel), Diagnostic> {
    let names = &["a", "b", "c"][..op.arity()];
    let expr = Expr::parse(&format!("{op}({})", names.join(", ")));
    let kernel = expr.ok().and_then(|expr| flavor.kernel(&expr, &vec![false; names.len()]).ok());
    let kernel =
        kernel.ok_or_else(|| Diagnostic::new(format!("cannot write a kernel for `{op}`")))?;
    let words = names.iter().flat_map(|name| [format!("{name}.x"), format!("{name}.y")]);
    // With its uniforms unset a flavor is outside its bound already.
    let bound = flavor.resources().ok().map(|_| flavor.claim(Subnormals::Kept).relative_error(op));
    let unit =
        Unit { parameters: words.collect(), results: 2, bound, ..Unit::new(op, Context::Called) };
    Ok((unit, kernel))
}

/// A GLSL library's functions, other than those that only serve an operation.
fn glsl_functions(
    flavor: &Flavor,
    lower: impl Fn(Kernel) -> Result<fp64_lab_evaluator::Program, String>,
) -> Vec<Unit> {
    let callers = flavor.glsl_callers();
    let is_operation = |caller: &&GlslCaller| {
        flavor.spec.ops.values().any(|name| *name == caller.name)
            && callers.iter().filter(|other| other.name == caller.name).count() == 1
    };
    let units = callers.iter().filter(|caller| !is_operation(caller)).map(|caller| Unit {
        program: lower(caller.kernel.clone()),
        span: Some(caller.span.clone()),
        ..Unit::new(&caller.name, Context::Called)
    });
    let is_left_out = |unit: &Unit| {
        let absent = format!("'{}' : {NOT_COMPILED}", unit.name);
        unit.program.as_ref().is_err_and(|why| why.contains(&absent))
    };
    units.filter(|unit| !is_left_out(unit)).collect()
}
