//! Holds what another translator gives against what the built-in naga gives.

use anyhow::{Context, Result, bail};
use fp64_lab_kernel::Language;
use fp64_lab_results::Results;
use fp64_lab_results::join::{ChangeKind, Diff};
use fp64_lab_runners::{RunnerName, Selector, Tools, Translator};
use fp64_lab_snapshot::{Change, classify};
use fp64_lab_translate::BUILT_IN;
use serde::Serialize;
use strum::VariantArray;

use super::{Other, side};
use crate::lab::{Lab, Runners};
use crate::plan::Plan;
use crate::run;
use crate::selection::Selection;
use crate::settings::Policy;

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
    let mut languages = languages.chain(shaders.iter().map(|it| it.text.language));
    if selection.faults.is_empty() && languages.all(|it| it != Language::Wgsl) {
        bail!("none of these flavors is WGSL, and no shader, so no translator touches them");
    }
    // Both sides are measured now, so that nothing but the translator lies between them.
    let policy = Policy { no_cache: true, ..lab.settings.policy };
    let usual = usual_runners(lab, selection, other);
    // A mistake in the command should not cost a build.
    let plan = Plan::with_shaders(lab, selection)?.with_faults(lab)?;
    let runners_of = |lab: &Lab| match plan.needs_runners() {
        true => lab.runners_or(selection, &usual),
        false => Ok(Runners::default()),
    };
    let other_lab = other.lab(lab, || runners_of(lab))?;
    let other_name = other_lab.tools.translator.name().to_owned();
    let mut other = runners_of(&other_lab)
        .and_then(|runners| run::measure(&other_lab, &plan, &runners, policy))
        .with_context(|| format!("cannot run {other_name}"))?;

    let mut runners = runners_of(lab)?;
    let Translator::External(external) = &other_lab.tools.translator else {
        let built_in = run::measure(lab, &plan, &runners, policy)?;
        return Ok(Sides { other_name, built_in, other });
    };
    // A command cannot feed every variant of a runner.
    runners.present.retain(|runner| other.targets.iter().any(|it| it.id() == runner.target().id()));
    let translator = Translator::BuiltIn(external.layout());
    let lab = lab.with_tools(Tools { translator, ..lab.tools.clone() });
    let mut built_in = run::measure(&lab, &plan, &runners, policy)?;
    for results in [&mut built_in, &mut other] {
        side::forget_snapshots(results);
    }
    Ok(Sides { other_name, built_in, other })
}

/// The reference, and the configuration's runners that the other translator can feed.
fn usual_runners(lab: &Lab, selection: &Selection, other: Other) -> Vec<Selector> {
    let backends = selection.selected_backends();
    let is_fed = |name: RunnerName| match other {
        Other::Wgpu { .. } => true,
        // A command need not write the back ends that were not asked for.
        Other::NagaCli(_) | Other::Command(_) => {
            !name.refuses_commands()
                && name.row().backend().is_some_and(|it| backends.contains(&it))
        }
    };
    let all = || RunnerName::VARIANTS.iter().map(|name| Selector::from(*name)).collect();
    let mut usual: Vec<Selector> = lab.config.runners.clone().unwrap_or_else(all);
    usual.retain(|Selector { name, .. }| {
        *name == RunnerName::Strict || (name.row().scope().is_some() && is_fed(*name))
    });
    if usual.is_empty() {
        usual.push(RunnerName::Strict.into());
    }
    usual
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
