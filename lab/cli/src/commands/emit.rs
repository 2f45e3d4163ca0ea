//! `fp64-lab emit`.

use anyhow::{Result, bail};
use fp64_lab_flavors::Flavor;
use fp64_lab_flavors::call::Caller;
use fp64_lab_flavors::emit::{Binding, FenceHome, emit, with_fence_home, with_fence_word};
use fp64_lab_kernel::{Job, Kernel};
use fp64_lab_results::audit::Verdict;
use fp64_lab_runners::Task;
use fp64_lab_source::{Defines, Source};
use serde_json::json;

use super::Status;
use crate::output;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::stages::audits::audit_flavor;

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

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        let backend = match lab.options.backends[..] {
            [] => None,
            [backend] => Some(backend),
            _ => bail!("name one --backend"),
        };
        let mut flavor = lab.flavor(&self.name)?;
        if let Some(home) = self.fence_in {
            flavor = with_fence_home(flavor, home)?;
        }
        if let Some(word) = &self.fence_word {
            flavor = with_fence_word(flavor, word)?;
            require_fence(lab, &flavor, word)?;
        }
        let code = emit(&flavor, backend, self.binding)?;
        let json = json!({ "flavor": flavor.name, "backend": backend, "code": code });
        output::answer(&json, || code.clone())?;
        Ok(Status::AsExpected)
    }
}

/// A word that the compiler can see through would leave a library that only looks fenced, and one
/// that is not zero a library that is wrong.
fn require_fence(lab: &Lab, flavor: &Flavor, word: &str) -> Result<()> {
    if let Err(error) = flavor.resources() {
        if !error.message.contains("no definition in scope") {
            return Err(error.into());
        }
        if !lab.options.backends.is_empty() {
            bail!("a fence word that reads a name of your own can be printed only as WGSL");
        }
        output::note(
            "note: the fence word reads a name of yours; run `fp64-lab audit` on the whole shader",
        );
        return Ok(());
    }
    if audit_flavor(lab, flavor)?.verdict != Verdict::Proved {
        bail!(
            "fences with `{word}` would not hold: the word must come from a uniform, unseen by the compiler"
        );
    }
    let reader = format!("{}word", Kernel::over(flavor.source.text()).prefix);
    let mut source = flavor.source.clone();
    let function = format!("\nfn {reader}() -> u32 {{ return {word}; }}\n");
    source.append(&Source::from_text("--fence-word", function));
    let mut caller = Caller::new(&source, &Defines::default())?;
    caller.add(&reader)?;
    caller.fill(&flavor.spec.uniforms, "")?;
    match Task::new(Job::new(caller.kernel, [[0]])).run_strict()?[0] {
        0 => Ok(()),
        value => bail!("`{word}` is {value:#x} at run time, and a fence word must be zero"),
    }
}
