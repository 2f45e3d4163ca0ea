//! `fp64-lab emit`.

use anyhow::Result;
use fp64_lab_call::FenceHome;
use fp64_lab_engine::emit::{self, Fence};
use fp64_lab_engine::lab::Lab;
use fp64_lab_flavors::emit::{Binding, emit};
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
  fp64-lab emit fenced --binding auto --fence-word \"bitcast<u32>(fp64arithmetic.ONE) ^ 0x3f800000u\"")]
pub struct Args {
    /// The flavor
    #[arg(value_name = "FLAVOR")]
    name: String,
    /// The language to print: wgsl, msl, hlsl or glsl
    #[arg(long, value_name = "NAME", default_value = "wgsl", value_parser = language)]
    backend: Language,
    /// Where its texture or uniform is bound: GROUP,BINDING, or auto for luma.gl's assembler
    #[arg(long, default_value = "0,0")]
    binding: Binding,
    /// What holds the fence's zeros: texture, as `fenced` has it, or uniform, which a driver may inline
    #[arg(long, value_name = "KIND", conflicts_with = "fence_word")]
    fence_in: Option<FenceHome>,
    /// A WGSL u32 that is zero at run time, read from a uniform that you already bind
    #[arg(long, value_name = "EXPR")]
    fence_word: Option<String>,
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
            (Some(home), None) => Fence::In(home),
            (None, None) => Fence::AsWritten,
        };
        let flavor = emit::flavor(lab, &self.name, fence, backend)?;
        let code = emit(&flavor, backend, self.binding)?;
        let json = json!({ "flavor": flavor.name, "backend": backend, "code": code });
        output::answer(&json, || code.clone())?;
        Ok(Status::AsExpected)
    }
}
