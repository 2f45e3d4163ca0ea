//! Holds what another translator gives against what the built-in naga gives.

use std::path::Path;

use anyhow::{Context, Result, bail};
use fp64_lab_kernel::Language;
use fp64_lab_results::Results;
use fp64_lab_results::join::{ChangeKind, Diff};
use fp64_lab_runners::{Runner, RunnerName, Selector, Tools, Translator};
use fp64_lab_snapshot::{Change, classify};
use fp64_lab_translate::BUILT_IN;
use fp64_lab_upstream::{Build, External, PUBLIC_REPOSITORY, Scope};
use serde::Serialize;
use strum::VariantArray;

use super::side;
use crate::lab::{Lab, Runners};
use crate::plan::Plan;
use crate::run;
use crate::selection::Selection;
use crate::settings::Policy;

/// The translator to set beside the built-in one.
#[derive(Clone, Copy)]
pub enum Other<'a> {
    /// naga and wgpu, for code, cost and numbers.
    Wgpu {
        /// A checkout's folder, or a revision.
        version: &'a str,
        /// Where revisions are named, if not in wgpu's own repository.
        repository: Option<&'a str>,
    },
    /// A naga-cli, for code and cost.
    NagaCli(&'a Path),
    /// Any translator's command line, for code and cost.
    Command(&'a str),
}

/// What each translator gave.
pub struct Sides {
    other_name: String,
    /// The built-in naga's results.
    pub built_in: Results,
    /// The other translator's.
    pub other: Results,
}

/// How the two sides differ.
#[derive(Serialize)]
pub struct Comparison<'a> {
    /// The built-in naga's name.
    pub built_in: &'a str,
    /// The other translator's.
    pub other: &'a str,
    /// The targets whose numbers came through the other translator.
    pub targets: Vec<String>,
    /// The differences.
    #[serde(flatten)]
    pub diff: Diff,
}

/// Measures the selection through both translators.
pub fn measure_both(lab: &Lab, selection: &Selection, other: Other) -> Result<Sides> {
    let (flavors, shaders) = lab.flavors_and_shaders(selection)?;
    let languages = flavors.iter().map(|flavor| flavor.language);
    if languages.chain(shaders.iter().map(|it| it.text.language)).all(|it| it != Language::Wgsl) {
        bail!("none of these flavors is WGSL, and no shader, so no translator touches them");
    }
    let time_limit = lab.tools.time_limit;
    match other {
        Other::Wgpu { version, repository } => run_checkout(lab, selection, version, repository),
        Other::NagaCli(program) => {
            run_external(lab, selection, External::naga_cli(program, time_limit)?)
        }
        Other::Command(line) => run_external(lab, selection, External::command(line, time_limit)?),
    }
}

fn run_checkout(
    lab: &Lab,
    selection: &Selection,
    wgpu: &str,
    repository: Option<&str>,
) -> Result<Sides> {
    // Both sides are measured now, so that nothing but the translator lies between them.
    let policy = Policy { no_cache: true, ..lab.settings.policy };
    let all = || RunnerName::VARIANTS.iter().map(|name| Selector::from(*name)).collect();
    let mut usual: Vec<Selector> = lab.config.runners.clone().unwrap_or_else(all);
    usual.retain(|runner| runner.name == RunnerName::Strict || runner.name.row().scope().is_some());
    // A mistake in the command should not cost a build.
    let plan = Plan::with_shaders(lab, selection)?;
    let runners_of = |lab: &Lab| match lab.checks_flavors(selection) {
        true => lab.runners_or(selection, &usual),
        false => Ok(Runners::default()),
    };
    let runners = runners_of(lab)?;
    let is_device = |runner: &dyn Runner| {
        RunnerName::of(runner.target()).and_then(|name| name.row().scope()) == Some(Scope::Wgpu)
    };
    let has_device = runners.present.iter().any(|runner| is_device(runner.as_ref()));
    let build = build(wgpu, repository, if has_device { Scope::Wgpu } else { Scope::Naga })?;
    let built_in = run::measure(lab, &plan, &runners, policy)?;
    drop(runners);
    let other_name = build.name.clone();
    let lab = &lab.with_tools(lab.tools.with_build(build));
    let other = runners_of(lab)
        .and_then(|runners| run::measure(lab, &plan, &runners, policy))
        .with_context(|| format!("cannot run {other_name}"))?;
    Ok(Sides { other_name, built_in, other })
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

fn run_external(lab: &Lab, selection: &Selection, external: External) -> Result<Sides> {
    if !(selection.runners.is_empty() && selection.probes.is_empty()) {
        bail!("a command is compared in code and cost alone; drop --runner and --probe");
    }
    let measure = |translator| {
        let lab = lab.with_tools(Tools { translator, ..lab.tools.clone() });
        side::code_and_cost(&lab, selection)
            .with_context(|| format!("cannot run {}", lab.tools.translator.name()))
    };
    Ok(Sides {
        other_name: external.name().to_owned(),
        built_in: measure(Translator::BuiltIn(external.layout()))?,
        other: measure(Translator::External(external))?,
    })
}

impl Sides {
    /// Their differences. Having nothing to compare is an error.
    pub fn compare(&self) -> Result<Comparison<'_>> {
        let Self { other_name, built_in, other } = self;
        let mut diff = Diff::new(built_in, other);
        let has_code = other.code.iter().any(|cell| !cell.code.is_empty());
        if diff.is_empty() && !has_code && other.cells.is_empty() {
            bail!("neither side has valid code for these subjects, so there is nothing to compare");
        }
        for change in diff.changes.iter_mut().filter(|change| change.kind == ChangeKind::Code) {
            let [old, new] = [built_in, other]
                .map(|side| side.code.iter().find(|cell| cell.id() == change.subject));
            let how = old.zip(new).map(|(old, new)| classify(&old.code, &new.code));
            if how == Some(Change::RenamedOnly) {
                change.message += ", in names only";
            }
        }
        let targets = other.targets.iter().filter(|target| target.translator == *other_name);
        let targets = targets.map(|target| target.id()).collect();
        Ok(Comparison { built_in: BUILT_IN, other: other_name, targets, diff })
    }
}
