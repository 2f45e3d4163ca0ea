//! Puts a lab on a translator other than the built-in naga.

use std::path::Path;

use anyhow::{Result, bail};
use fp64_lab_runners::{Runner, RunnerName, Tools, Translator};
use fp64_lab_upstream::{Build, External, PUBLIC_REPOSITORY, Scope};

use super::side;
use crate::lab::{Lab, Runners};

/// A translator to use in place of the built-in one.
#[derive(Clone, Copy)]
pub enum Other<'a> {
    /// naga and wgpu, which reach every runner that has a translator under test.
    Wgpu {
        /// A checkout's folder, or a revision.
        version: &'a str,
        /// Where revisions are named, if not in wgpu's own repository.
        repository: Option<&'a str>,
    },
    /// A naga-cli, which reaches the compiler runners.
    NagaCli(&'a Path),
    /// Any translator's command line, which reaches the compiler runners.
    Command(&'a str),
}

impl Other<'_> {
    /// The same lab with this translator under test.
    ///
    /// `runners` finds those that will be used. wgpu is built only if one of them needs it.
    pub fn lab(self, lab: &Lab, runners: impl FnOnce() -> Result<Runners>) -> Result<Lab> {
        let external = match self {
            Self::Wgpu { version, repository } => {
                let build = build(version, repository, scope(&runners()?))?;
                return Ok(lab.with_tools(lab.tools.with_build(build)));
            }
            Self::NagaCli(program) => External::naga_cli(program, lab.tools.time_limit)?,
            Self::Command(line) => External::command(line, lab.tools.time_limit)?,
        };
        let translator = Translator::External(external);
        let mut lab = lab.with_tools(Tools { translator, ..lab.tools.clone() });
        // Each runner that the configuration lists must be present, and these cannot be.
        if let Some(runners) = &mut lab.config.runners {
            runners.retain(|runner| !runner.name.refuses_commands());
        }
        Ok(lab)
    }
}

fn scope(runners: &Runners) -> Scope {
    let is_device = |runner: &dyn Runner| {
        RunnerName::of(runner.target()).and_then(|name| name.row().scope()) == Some(Scope::Wgpu)
    };
    let has_device = runners.present.iter().any(|runner| is_device(runner.as_ref()));
    if has_device { Scope::Wgpu } else { Scope::Naga }
}

fn build(wgpu: &str, repository: Option<&str>, scope: Scope) -> Result<Build> {
    let path = Path::new(wgpu);
    let is_folder = repository.is_none() && path.is_dir();
    if !path.is_dir() && (path.is_absolute() || wgpu.starts_with(['.', '~'])) {
        bail!("there is no folder {wgpu}");
    }
    let cache = side::open_cache()?;
    Ok(match is_folder {
        true => cache.build_folder(path, scope)?,
        false => cache
            .build_commit(&cache.resolve(repository.unwrap_or(PUBLIC_REPOSITORY), wgpu)?, scope)?,
    })
}
