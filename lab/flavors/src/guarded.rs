//! Kernels that call a library's other functions with the values of `arguments`, for the audit.
//!
//! The audit would otherwise give a guard any value, and could neither show what breaks at the real
//! one nor take it for a fence. Each kernel calls a small function that adds the guards.

use fp64_lab_audit::Callee;
use fp64_lab_call::{Call, add_call, add_glsl_call};
use fp64_lab_glsl::{Direction, Function, Glsl, Parameter, Precision};
use fp64_lab_kernel::Kernel;
use fp64_lab_translate::Signature;

use crate::Flavor;

/// A function, with its guards told from its other parameters.
struct Guarded<'a> {
    function: &'a Signature,
    is_guard: Vec<bool>,
    /// The name of the function that adds the guards.
    name: String,
    /// The call that this makes.
    call: String,
}

impl Flavor {
    /// A kernel for each function that takes one of `arguments`, and is no operation.
    pub(crate) fn guarded_callers(&self) -> impl Iterator<Item = (Callee, Kernel)> {
        let is_other = |one: &&Signature| self.spec.ops.values().all(|name| *name != one.name);
        self.functions.iter().filter(is_other).filter_map(|function| self.guarded_caller(function))
    }

    fn guarded_caller(&self, function: &Signature) -> Option<(Callee, Kernel)> {
        let values =
            Vec::from_iter(function.parameters.iter().map(|one| self.arguments.value_for(one)));
        let is_guard = Vec::from_iter(values.iter().map(Option::is_some));
        if !is_guard.contains(&true) {
            return None;
        }
        let mut kernel = Kernel::over(self.source.text());
        let own = function.parameters.iter().map(|(name, _)| name.clone());
        let passed =
            Vec::from_iter(values.into_iter().zip(own).map(|(value, own)| value.unwrap_or(own)));
        let (name, call) = (
            format!("{}guarded", kernel.prefix),
            format!("{}({})", function.name, passed.join(", ")),
        );
        let guarded = Guarded { function, is_guard, name, call };
        let call = match &self.glsl {
            None => guarded.in_wgsl(&mut kernel, self)?,
            Some(glsl) => guarded.in_glsl(&mut kernel, glsl)?,
        };
        let words = call.parameters.into_iter().flat_map(|(_, words)| words);
        let callee = Callee {
            name: function.name.clone(),
            function: function.name.clone(),
            span: Some(function.span.clone()),
            parameters: words.map(|word| word.path).collect(),
            results: kernel.output_words,
            bound: None,
        };
        Some((callee, kernel))
    }
}

impl Guarded<'_> {
    fn rest<T: Clone>(&self, parameters: &[T]) -> Vec<T> {
        let rest = parameters.iter().zip(&self.is_guard).filter(|(_, is_guard)| !**is_guard);
        rest.map(|(parameter, _)| parameter.clone()).collect()
    }

    fn in_wgsl(&self, kernel: &mut Kernel, flavor: &Flavor) -> Option<Call> {
        let Self { function, name, call, .. } = self;
        let parameters = self.rest(&function.parameters);
        let declared = Vec::from_iter(parameters.iter().map(|(name, ty)| format!("{name}: {ty}")));
        let body = match &function.result {
            Some(ty) => format!("-> {ty} {{ return {call}; }}"),
            None => format!("{{ {call}; }}"),
        };
        kernel.helpers = format!("fn {name}({}) {body}\n", declared.join(", "));
        let adder = Signature { name: name.clone(), parameters, ..(*function).clone() };
        add_call(kernel, name, &[adder], &flavor.source).ok()
    }

    fn in_glsl(&self, kernel: &mut Kernel, glsl: &Glsl) -> Option<Call> {
        let Self { function, name, call, .. } = self;
        let own = glsl.functions.iter().find(|one| one.span == function.span)?;
        let parameters = self.rest(&own.parameters);
        let declare = |Parameter { direction, variable }: &Parameter| {
            let direction = match direction {
                Direction::In => "in",
                Direction::Out => "out",
                Direction::InOut => "inout",
            };
            format!("{direction} {}", variable.ty.declare(Precision::High, &variable.name))
        };
        if parameters.iter().any(|one| one.variable.name.is_empty()) {
            return None;
        }
        let declared = Vec::from_iter(parameters.iter().map(declare)).join(", ");
        let keyword = if function.result.is_some() { "return " } else { "" };
        kernel.helpers = format!("{} {name}({declared}) {{ {keyword}{call}; }}\n", own.result);
        add_glsl_call(kernel, glsl, &Function { parameters, ..own.clone() }, name, false).ok()
    }
}
