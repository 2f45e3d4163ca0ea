//! The one cell that a bisection watches.

use anyhow::{Context, Result, anyhow, bail};
use fp64_lab_kernel::Backend;
use fp64_lab_results::Results;
use fp64_lab_runners::{RunnerName, Selector};
use fp64_lab_source::did_you_mean;
use fp64_lab_upstream::{Build, Scope};

use super::reading::Reading;
use crate::execute::execute;
use crate::lab::Lab;
use crate::plan::Plan;
use crate::selection::Selection;
use crate::settings::{Policy, Retry};
use crate::upstream::side;

/// A cell, and the selection that is narrowed to it.
pub struct Watched<'a> {
    id: String,
    measure: Measure,
    lab: &'a Lab,
    selection: Selection,
    /// What must be built to read it.
    pub scope: Scope,
}

/// What the cell records.
#[derive(Clone, Copy)]
enum Measure {
    Numbers,
    Code,
    Cost,
}

impl<'a> Watched<'a> {
    /// Takes an id apart, and reads the cell once on the built-in naga to see that it exists.
    pub fn new(lab: &'a Lab, id: &str) -> Result<Self> {
        let forms = "SUBJECT/PROBE/RUNNER, SUBJECT/code/BACKEND or SUBJECT/cost-OP/BACKEND";
        let malformed = || anyhow!("`{id}` is not a cell's id, which is {forms}");
        let (rest, place) = id.rsplit_once('/').ok_or_else(malformed)?;
        let (mut selection, subject) = owner(lab, rest).ok_or_else(malformed)?;
        let is_check = selection.flavors.is_empty();
        let (measure, scope) = match place.parse::<Backend>() {
            Ok(backend) => {
                selection.backends = vec![backend];
                (if subject == "code" { Measure::Code } else { Measure::Cost }, Scope::Naga)
            }
            Err(_) => {
                let runner: Selector = place.parse()?;
                // The naga under test answers for the reference where a fault is that naga refuses.
                let is_refusal = !selection.faults.is_empty() && runner.name == RunnerName::Strict;
                let scope = runner.name.row().scope().or(is_refusal.then_some(Scope::Naga));
                let scope = scope.with_context(|| {
                    format!(
                        "`{}` never runs another naga, so no commit changes `{id}`",
                        runner.name
                    )
                })?;
                selection.runners = vec![runner];
                selection.probes.extend((!is_check).then(|| subject.to_owned()));
                (Measure::Numbers, scope)
            }
        };
        let watched = Self { id: id.to_owned(), measure, lab, selection, scope };
        let readings = watched.readings(lab)?;
        if !readings.iter().any(|(known, _)| known == id) {
            let known = readings.iter().map(|(known, _)| known);
            bail!("there is no cell `{id}`{}", did_you_mean(id, known));
        }
        Ok(watched)
    }

    /// Whether the search may be for a repair too, as it may where `check` fills the cell.
    pub fn may_improve(&self) -> bool {
        matches!(self.measure, Measure::Numbers) && self.selection.flavors.is_empty()
    }

    /// What the cell is with `build` beneath it.
    pub fn read(&self, build: Build) -> Reading {
        let lab = self.lab.with_tools(self.lab.tools.with_build(build));
        // The built-in naga has shown the cell to exist, so what goes wrong now is the build's doing.
        match self.readings(&lab) {
            Ok(readings) => (readings.into_iter().find(|(id, _)| *id == self.id))
                .map_or_else(|| Reading::no_answer("its code is invalid"), |(_, reading)| reading),
            Err(error) => Reading::no_answer(format!("{error:#}")),
        }
    }

    /// Each cell of this kind that the selection has, by its id.
    fn readings(&self, lab: &Lab) -> Result<Vec<(String, Reading)>> {
        let results = match self.measure {
            Measure::Numbers => numbers(lab, &self.selection)?,
            Measure::Code | Measure::Cost => side::code_and_cost(lab, &self.selection)?,
        };
        Ok(match self.measure {
            Measure::Numbers => {
                results.cells.iter().map(|cell| (cell.id().to_string(), cell.into())).collect()
            }
            Measure::Code => results.code.iter().map(|cell| (cell.id(), cell.into())).collect(),
            Measure::Cost => results.costs.iter().map(|cell| (cell.id(), cell.into())).collect(),
        })
    }
}

/// The selection of the subject with which `path` starts, and what follows that subject.
fn owner<'a>(lab: &Lab, path: &'a str) -> Option<(Selection, &'a str)> {
    // Any subject's name may have a slash of its own, and so may a probe's, but not a function's.
    let known = lab
        .known_flavors()
        .filter_map(|(name, _)| Some((name.as_str(), path.strip_prefix(name)?.strip_prefix('/')?)));
    let flavor = known.max_by_key(|(name, _)| name.len());
    let (start, function) = path.rsplit_once('/')?;
    let mut selection = Selection::default();
    let (names, (name, rest)) = match (flavor, start.split_once(':')) {
        (Some(flavor), _) => (&mut selection.flavors, flavor),
        (None, Some(("shader", name))) => (&mut selection.shaders, (name, function)),
        (None, Some(("fault", name))) => (&mut selection.faults, (name, function)),
        (None, _) => (&mut selection.flavors, path.split_once('/')?),
    };
    names.push(name.to_owned());
    Some((selection, rest))
}

fn numbers(lab: &Lab, selection: &Selection) -> Result<Results> {
    let policy = Policy { retry: Retry::Always, ..lab.settings.policy };
    execute(lab, &Plan::with_shaders(lab, selection)?, &lab.runners(selection)?, policy)
}
