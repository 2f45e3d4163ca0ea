//! `fp64-lab emit`.

use anyhow::Result;
use fp64_lab_call::FenceHome;
use fp64_lab_engine::emit::{self, Fence};
use fp64_lab_engine::lab::Lab;
use fp64_lab_flavors::emit::luma::{self, Module, Version};
use fp64_lab_flavors::emit::{Binding, Options, Prefix, StartupForm, emit, startup_test};
use fp64_lab_kernel::Backend;
use serde_json::json;

use super::Status;
use crate::options::one_of;
use crate::output;

/// Print a flavor as a library to paste or include
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab emit fenced --binding 0,3
  fp64-lab emit fenced --fence-in uniform
  fp64-lab emit integer --backend glsl
  fp64-lab emit fenced --function sum_fp64,mul_fp64 --prefix geo_
  fp64-lab emit fused --startup-test
  fp64-lab emit fenced --for luma.gl@10 --module fp64arithmetic")]
pub struct Args {
    /// The flavor
    #[arg(value_name = "FLAVOR")]
    name: String,
    /// The language to print: wgsl, msl, hlsl or glsl
    #[arg(long, value_name = "NAME", default_value = "wgsl", value_parser = language)]
    backend: Language,
    /// Where its texture or uniform is bound: GROUP,BINDING, or auto for luma.gl's assembler [default: 0,0, or auto with --for]
    #[arg(long)]
    binding: Option<Binding>,
    /// What holds the fence's zeros: texture, as `fenced` has it, or uniform, which a driver may inline
    #[arg(long, value_name = "KIND", conflicts_with = "fence_word")]
    fence_in: Option<FenceHome>,
    /// A WGSL u32 that is zero at run time, read from a uniform that you already bind
    #[arg(long, value_name = "EXPR")]
    fence_word: Option<String>,
    /// Only this function, with what it calls; may be repeated, or be a list with commas
    #[arg(long = "function", value_name = "NAME", value_delimiter = ',')]
    functions: Vec<String>,
    /// What to put before every name that the library declares
    #[arg(long, value_name = "TEXT")]
    prefix: Option<Prefix>,
    /// Print a shader module of this library, with its signatures: luma.gl@9 or luma.gl@10
    #[arg(long = "for", value_name = "LIBRARY", value_parser = one_of::<Version>("library"))]
    #[arg(requires = "module", conflicts_with_all = ["fence_word", "functions", "prefix"])]
    library: Option<Version>,
    /// The module that --for prints: fp64arithmetic or fp64
    #[arg(long, value_name = "NAME", value_parser = one_of::<Module>("module"), requires = "library")]
    module: Option<Module>,
    /// Print the test of whether a device can run `fused`: js for WebGPU, or wgsl for the shader alone
    #[arg(long, value_name = "FORM", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "js", value_parser = one_of::<StartupForm>("form"))]
    #[arg(conflicts_with_all = ["backend", "binding", "fence_in", "fence_word", "functions", "prefix", "library"])]
    startup_test: Option<StartupForm>,
}

/// A back end, or none for WGSL itself.
type Language = Option<Backend>;

fn language(name: &str) -> Result<Language, String> {
    match name.eq_ignore_ascii_case("wgsl") {
        true => Ok(None),
        false => one_of("back end")(name).map(Some),
    }
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let backend = self.backend;
        let fence = match (self.fence_in, &self.fence_word) {
            (_, Some(word)) => Fence::Word(word),
            (None | Some(FenceHome::Uniform), None) if self.library.is_some() => {
                Fence::InLumasUniform
            }
            (Some(home), None) => Fence::In(home),
            (None, None) => Fence::AsWritten,
        };
        let flavor = emit::flavor(lab, &self.name, fence, backend)?;
        let code = match (self.startup_test, self.library.zip(self.module)) {
            (Some(form), _) => startup_test(&flavor, form)?,
            (None, Some((version, module))) => {
                let binding = self.binding.unwrap_or(Binding::Auto);
                luma::module(&flavor, version, module, backend, binding)?
            }
            (None, None) => {
                let binding = self.binding.unwrap_or(Binding::At(0, 0));
                let (functions, prefix) = (self.functions.clone(), self.prefix.clone());
                emit(&flavor, &Options { backend, binding, functions, prefix })?
            }
        };
        let json = json!({ "flavor": flavor.name, "backend": backend, "code": code });
        output::answer(&json, || code.clone())?;
        Ok(Status::AsExpected)
    }
}
