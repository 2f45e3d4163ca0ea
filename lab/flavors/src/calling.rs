//! Calls a flavor's functions by name.

use fp64_lab_call::{add_call, parse_kernel};
use fp64_lab_kernel::{Kernel, Language};
use fp64_lab_probes::Op;
use fp64_lab_source::Diagnostic;
use fp64_lab_translate::Signature;

use crate::flavor::{Flavor, HOW_TO_SET};

/// Why a flavor has no kernel for some probes.
#[derive(Debug, thiserror::Error)]
pub enum NotCovered {
    /// They use an operation that it lacks.
    #[error("the flavor has no `{0}`")]
    Lacks(Op),
    /// It has a function that they call, but the lab cannot call it.
    #[error("{}", .0.message)]
    Uncallable(Diagnostic),
    /// They are for another kind of flavor, as this says.
    #[error("{0}")]
    OutOfScope(&'static str),
}

impl Flavor {
    /// Whether it has a function of this name and these WGSL types, as in `(f32) -> vec2<f32>`.
    pub fn has_function(&self, name: &str, types: &str) -> bool {
        self.functions.iter().any(|function| function.name == name && types_of(function) == types)
    }

    /// A kernel that calls each named function in turn, on words of its own; `None` for no names.
    pub fn calling(
        &self,
        names: impl IntoIterator<Item: AsRef<str>>,
    ) -> Result<Option<Kernel>, NotCovered> {
        if self.language != Language::Wgsl {
            return Err(NotCovered::OutOfScope("only WGSL functions are called by name"));
        }
        let mut kernel = Kernel::over(self.source.text());
        for name in names {
            add_call(&mut kernel, name.as_ref(), &self.functions, &self.source)
                .map_err(NotCovered::Uncallable)?;
        }
        if kernel.body.is_empty() {
            return Ok(None);
        }
        let fill = |shader| self.spec.uniforms.fill_for(&kernel, &shader, &self.source, HOW_TO_SET);
        let resources =
            parse_kernel(&kernel, &self.source).and_then(fill).map_err(NotCovered::Uncallable)?;
        Ok(Some(Kernel { resources, ..kernel }))
    }
}

fn types_of(function: &Signature) -> String {
    let parameters: Vec<_> = function.parameters.iter().map(|(_, ty)| ty.to_string()).collect();
    let result = function.result.as_ref().map(|ty| format!(" -> {ty}")).unwrap_or_default();
    format!("({}){result}", parameters.join(", "))
}
