//! `fp64-lab compare`.

pub mod side;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use fp64_lab_kernel::Language;
use fp64_lab_report::terminal::plain;
use fp64_lab_report::{diff, markdown};
use fp64_lab_results::Results;
use fp64_lab_results::join::{ChangeKind, Diff};
use fp64_lab_runners::{Runner, RunnerName, Selector, Tools, Translator};
use fp64_lab_snapshot::{Change, classify};
use fp64_lab_toolchains::upstream::{Build, External, Scope};
use fp64_lab_translate::BUILT_IN;
use serde::Serialize;
use strum::VariantArray;

use self::side::Upstream;
use super::{Status, run};
use crate::output;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::reports;

/// Set another naga, or another translator, beside the built-in one
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fp64-lab compare --wgpu ../wgpu
  fp64-lab compare --wgpu trunk --runner vulkan
  fp64-lab compare --naga-cli naga
  fp64-lab compare --command 'tint --format {backend} -o {output} {input}'

Exit status: 0 if nothing differs, 1 if anything does.")]
pub struct Args {
    #[command(flatten)]
    other: Other,
    #[command(flatten)]
    upstream: Upstream,
    /// Write each side's results and reports to built-in/ and other/ in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also append the differences to this file, as Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Other {
    /// A wgpu checkout, or a revision of --repo, for code, cost and numbers
    #[arg(long, value_name = "PATH|REV")]
    wgpu: Option<String>,
    /// A naga-cli, for code and cost
    #[arg(long, value_name = "PROGRAM", conflicts_with = "repo")]
    naga_cli: Option<PathBuf>,
    /// Any translator, for code and cost; it may use {input}, {output}, {backend} and {entry_point}
    #[arg(long, value_name = "LINE", conflicts_with = "repo")]
    command: Option<String>,
}

/// What each translator gave.
struct Sides {
    other_name: String,
    built_in: Results,
    other: Results,
}

#[derive(Serialize)]
struct Answer<'a> {
    built_in: &'a str,
    other: &'a str,
    /// The targets whose numbers came through the other translator.
    targets: Vec<String>,
    #[serde(flatten)]
    diff: Diff,
}

impl Args {
    pub fn run(&self, lab: &Lab) -> Result<Status> {
        if lab.flavors()?.iter().all(|flavor| flavor.language != Language::Wgsl) {
            bail!("none of these flavors is WGSL, so no translator touches them");
        }
        let time_limit = lab.tools.time_limit;
        let sides = match &self.other {
            Other { wgpu: Some(wgpu), .. } => self.run_checkout(lab, wgpu)?,
            Other { naga_cli: Some(program), .. } => {
                run_external(lab, External::naga_cli(program, time_limit)?)?
            }
            Other { command: Some(line), .. } => {
                run_external(lab, External::command(line, time_limit)?)?
            }
            _ => bail!("name the other side with --wgpu, --naga-cli or --command"),
        };
        if let Some(folder) = &self.out {
            reports::save(&sides.built_in, &folder.join("built-in"))?;
            reports::save(&sides.other, &folder.join("other"))?;
        }
        let answer = sides.compare()?;
        if let Some(path) = &self.markdown {
            let verdict = markdown::text(&answer.verdict());
            reports::append(path, &format!("{}\n{verdict}\n", diff::markdown(&answer.diff)))?;
        }
        output::answer(&answer, || answer.text())?;
        Ok(if answer.diff.is_empty() { Status::AsExpected } else { Status::Findings })
    }

    fn run_checkout(&self, lab: &Lab, wgpu: &str) -> Result<Sides> {
        let mut lab = lab.clone();
        // Both sides are measured now, so that nothing but the translator lies between them.
        lab.options.no_cache = true;
        let all = || RunnerName::VARIANTS.iter().map(|name| Selector::from(*name)).collect();
        lab.config.runners.get_or_insert_with(all).retain(|runner| {
            runner.name == RunnerName::Strict || side::scope(runner.name).is_some()
        });
        // A mistake in the command should not cost a build.
        lab.probes()?;
        let is_device = |runner: &dyn Runner| {
            runner.target().runner.parse().ok().and_then(side::scope) == Some(Scope::Wgpu)
        };
        let has_device = lab.runners()?.present.iter().any(|runner| is_device(runner.as_ref()));
        let build = self.build(wgpu, if has_device { Scope::Wgpu } else { Scope::Naga })?;
        let built_in = run::measure(&lab)?;
        let other_name = build.name.clone();
        let other = run::measure(&side::with_tools(&lab, lab.tools.with_build(build)))
            .with_context(|| format!("cannot run {other_name}"))?;
        Ok(Sides { other_name, built_in, other })
    }

    fn build(&self, wgpu: &str, scope: Scope) -> Result<Build> {
        let path = Path::new(wgpu);
        let is_folder = self.upstream.repo.is_none() && path.is_dir();
        if !path.is_dir() && (path.is_absolute() || wgpu.starts_with(['.', '~'])) {
            bail!("there is no folder {wgpu}");
        }
        let cache = side::open_cache()?;
        Ok(match is_folder {
            true => cache.build_folder(path, scope)?,
            false => {
                cache.build_commit(&cache.resolve(self.upstream.repository(), wgpu)?, scope)?
            }
        })
    }
}

fn run_external(lab: &Lab, external: External) -> Result<Sides> {
    if !(lab.options.runners.is_empty() && lab.options.probes.is_empty()) {
        bail!("a command is compared in code and cost alone; drop --runner and --probe");
    }
    let measure = |translator| {
        let lab = side::with_tools(lab, Tools { translator, ..lab.tools.clone() });
        side::code_and_cost(&lab)
            .with_context(|| format!("cannot run {}", lab.tools.translator.name()))
    };
    Ok(Sides {
        other_name: external.name().to_owned(),
        built_in: measure(Translator::BuiltIn(external.layout()))?,
        other: measure(Translator::External(external))?,
    })
}

impl Sides {
    fn compare(&self) -> Result<Answer<'_>> {
        let Self { other_name, built_in, other } = self;
        let mut diff = Diff::new(built_in, other);
        let has_code = other.code.iter().any(|cell| !cell.code.is_empty());
        if diff.is_empty() && !has_code && other.cells.is_empty() {
            bail!("neither side has valid code for these flavors, so there is nothing to compare");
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
        Ok(Answer { built_in: BUILT_IN, other: other_name, targets, diff })
    }
}

impl Answer<'_> {
    fn verdict(&self) -> String {
        let Self { built_in, other, targets, diff } = self;
        let word = if diff.is_empty() { "SAME" } else { "DIFFERENT" };
        let numbers = match targets.is_empty() {
            true => "code and cost only".to_owned(),
            false => format!("code, cost and numbers on {}", targets.join(", ")),
        };
        let (differences, cells) = (diff.changes.len(), diff.compared);
        format!(
            "{word}: {other} against the built-in {built_in} \
             (differences: {differences}; cells: {cells}; {numbers})"
        )
    }

    fn text(&self) -> String {
        // A diff's last line passes whatever is no worse, and here any difference counts.
        let report = diff::terminal(&self.diff);
        let changes = report.trim_end().rfind('\n').map_or("", |end| &report[..=end]);
        format!("{changes}{}\n", plain(&self.verdict()))
    }
}
