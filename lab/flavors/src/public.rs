//! The shader that reaches every public function of a flavor, for its snapshots.

use std::collections::HashSet;

use fp64_lab_call::is_public;
use fp64_lab_kernel::{Kernel, Stage};
use fp64_lab_translate::{Shader, Signature};

use crate::Flavor;

impl Flavor {
    /// [`Flavor::catalogue`], with a call of each public function that it does not reach.
    ///
    /// There is none if no such function can be called from a compute shader.
    pub fn public_shader(&self) -> Option<Shader> {
        let catalogue = self.catalogue();
        let stem = format!("{}argument", catalogue.prefix);
        let unreached = self.unreached_by(self.catalogue_shader()?);
        let public = unreached.into_iter().filter(|function| is_public(&function.name));
        let calls: Vec<String> = public.filter_map(|one| one.placeholder_call(&stem)).collect();
        let with = |calls: &str| {
            let kernel = Kernel { body: format!("{}{calls}", catalogue.body), ..catalogue.clone() };
            let wgsl = kernel.wgsl(Stage::Compute);
            let (library, harness) = wgsl.split_at_checked(kernel.library.len())?;
            Shader::parse_with(library, harness).ok().filter(|_| !calls.is_empty())
        };
        // A function that discards, or takes a derivative, would spoil the shader for the rest.
        with(&calls.concat()).or_else(|| {
            with(&calls.iter().filter(|call| with(call).is_some()).cloned().collect::<String>())
        })
    }

    /// The WGSL of the functions that `shader` does not reach, if a public one is among them.
    pub fn source_outside(&self, shader: &Shader) -> String {
        let unreached = self.unreached_by(shader);
        if !unreached.iter().any(|function| is_public(&function.name)) {
            return String::new();
        }
        let texts = unreached.iter().filter_map(|one| self.source.text().get(one.span.clone()));
        texts.collect::<Vec<_>>().join("\n")
    }

    fn unreached_by(&self, shader: &Shader) -> Vec<&Signature> {
        let entry_point = Kernel::over(self.source.text()).entry_point(Stage::Compute);
        let reached: HashSet<&str> = shader.reached(&entry_point).into_iter().flatten().collect();
        self.functions.iter().filter(|one| !reached.contains(one.name.as_str())).collect()
    }
}
