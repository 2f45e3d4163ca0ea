//! What `compare` and `bisect` both need to put a lab on another translator.

use anyhow::Result;
use fp64_lab_results::{CodeStatus, Results};
use fp64_lab_runners::{RunnerName, Tools};
use fp64_lab_toolchains::upstream::{Cache, PUBLIC_REPOSITORY, Scope};

use crate::output;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::stages::snapshots::{self, Mode};
use fp64_lab_engine::stages::{code, cost};

/// Where revisions come from.
#[derive(clap::Args)]
pub struct Upstream {
    /// The wgpu repository in which revisions are named [default: wgpu's own, on GitHub]
    #[arg(long, value_name = "PATH|URL")]
    pub repo: Option<String>,
}

impl Upstream {
    pub fn repository(&self) -> &str {
        self.repo.as_deref().unwrap_or(PUBLIC_REPOSITORY)
    }
}

/// The folder in which other versions are built, which reports its progress.
pub fn open_cache() -> Result<Cache> {
    Ok(Cache::open(|message| output::note(message))?)
}

/// What must be built for a runner to use a checkout, if it can use one at all.
pub fn scope(runner: RunnerName) -> Option<Scope> {
    use RunnerName::*;
    match runner {
        Strict | FastMath | ChromiumWebgpu => None,
        MslLlvm | HlslGlslang | GlslGlslang | SpirvOpt | Fxc | ChromiumWebgl2 => Some(Scope::Naga),
        Vulkan | Gl | Metal | Dx12Fxc | Dx12Dxc => Some(Scope::Wgpu),
    }
}

/// The same lab with other tools.
pub fn with_tools(lab: &Lab, tools: Tools) -> Lab {
    let mut other = lab.clone();
    other.tools = tools;
    other
}

/// The code and its cost, held against neither snapshots nor a baseline.
pub fn code_and_cost(lab: &Lab) -> Result<Results> {
    let flavors = lab.flavors()?;
    let code = code::generate(lab, &flavors);
    let mut results = lab.start_results(&flavors);
    snapshots::check(lab, &code, Mode::WhereKept, &mut results)?;
    results.orphans.clear();
    for cell in results.code.iter_mut().filter(|cell| !cell.code.is_empty()) {
        (cell.status, cell.detail) = (CodeStatus::Unchecked, None);
    }
    cost::measure(lab, &code, &mut results)?;
    Ok(results)
}
