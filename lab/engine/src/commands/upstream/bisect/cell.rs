//! The one cell that a bisection watches.

use anyhow::{Context, Result, anyhow, bail};
use fp64_lab_kernel::Backend;
use fp64_lab_results::Results;
use fp64_lab_runners::Selector;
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
        let forms = "FLAVOR/PROBE/RUNNER, FLAVOR/code/BACKEND or FLAVOR/cost-OP/BACKEND";
        let malformed = || anyhow!("`{id}` is not a cell's id, which is {forms}");
        let (rest, place) = id.rsplit_once('/').ok_or_else(malformed)?;
        // A flavor's name may have a slash of its own.
        let known = lab.known_flavors().filter_map(|(name, _)| {
            Some((name.as_str(), rest.strip_prefix(name)?.strip_prefix('/')?))
        });
        let longest = known.max_by_key(|(name, _)| name.len());
        let (flavor, subject) = longest.or_else(|| rest.split_once('/')).ok_or_else(malformed)?;
        let mut selection = Selection { flavors: vec![flavor.into()], ..Selection::default() };
        let (measure, scope) = match place.parse::<Backend>() {
            Ok(backend) => {
                selection.backends = vec![backend];
                (if subject == "code" { Measure::Code } else { Measure::Cost }, Scope::Naga)
            }
            Err(_) => {
                let runner: Selector = place.parse()?;
                let scope = runner.name.row().scope().with_context(|| {
                    format!(
                        "`{}` never runs another naga, so no commit changes `{id}`",
                        runner.name
                    )
                })?;
                (selection.runners, selection.probes) = (vec![runner], vec![subject.into()]);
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

fn numbers(lab: &Lab, selection: &Selection) -> Result<Results> {
    let policy = Policy { retry: Retry::Always, ..lab.settings.policy };
    execute(lab, &Plan::new(lab, selection)?, &lab.runners(selection)?, policy)
}
