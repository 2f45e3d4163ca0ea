//! Chooses where a flavor that is to be emitted keeps its fence word.

use anyhow::{Result, bail};
use fp64_lab_audit::Verdict;
use fp64_lab_call::{Caller, FenceHome};
use fp64_lab_flavors::Flavor;
use fp64_lab_flavors::emit::{with_fence_home, with_fence_word, with_lumas_words};
use fp64_lab_kernel::{Backend, Job, Kernel};
use fp64_lab_runners::Task;
use fp64_lab_source::{Defines, Source};
use fp64_lab_translate::Shader;

use crate::lab::Lab;
use crate::notes::note;
use crate::stages::audits::audit_flavor;

/// Where a flavor's fences get their run-time zero.
pub enum Fence<'a> {
    /// Where the flavor has it.
    AsWritten,
    /// In a resource of this kind.
    In(FenceHome),
    /// In the uniform that luma.gl binds.
    InLumasUniform,
    /// From this WGSL expression.
    Word(&'a str),
}

/// The flavor `name` with its fence moved, for printing as `backend` or else as WGSL.
pub fn flavor(lab: &Lab, name: &str, fence: Fence, backend: Option<Backend>) -> Result<Flavor> {
    let flavor = lab.flavor(name)?;
    if flavor.spec.needs_fused_fma() && backend == Some(Backend::Glsl) {
        bail!("`{}` needs a fused `fma`, and GLSL ES 3.00 has none; emit `fenced`", flavor.name);
    }
    match fence {
        Fence::AsWritten => Ok(flavor),
        Fence::In(home) => Ok(with_fence_home(flavor, home)?),
        Fence::InLumasUniform => Ok(with_lumas_words(flavor)),
        Fence::Word(word) => {
            let flavor = with_fence_word(flavor, word)?;
            require_fence(lab, &flavor, word, backend)?;
            Ok(flavor)
        }
    }
}

/// Whether naga refuses the WGSL for a name that nothing declares. A misspelt member is not one.
fn reads_undeclared_name(wgsl: &str) -> bool {
    Shader::parse(wgsl).is_err_and(|error| {
        let before = error.span.as_ref().and_then(|span| wgsl.get(..span.start));
        error.is_unknown_name() && before.is_some_and(|text| !text.trim_end().ends_with('.'))
    })
}

/// A word that the compiler can see through would leave a library that only looks fenced, and one
/// that is not zero a library that is wrong.
fn require_fence(lab: &Lab, flavor: &Flavor, word: &str, backend: Option<Backend>) -> Result<()> {
    if let Err(error) = flavor.resources() {
        if !reads_undeclared_name(flavor.source.text()) {
            return Err(error.into());
        }
        if backend.is_some() {
            bail!("a fence word that reads a name of your own can be printed only as WGSL");
        }
        note(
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
