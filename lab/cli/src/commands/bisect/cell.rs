//! The one cell that a bisection watches.

use anyhow::{Context, Result, anyhow, bail};
use fp64_lab_kernel::Backend;
use fp64_lab_results::Results;
use fp64_lab_runners::Selector;
use fp64_lab_source::did_you_mean;
use fp64_lab_toolchains::upstream::{Build, Scope};

use super::reading::Reading;
use crate::commands::compare::side;
use fp64_lab_engine::lab::Lab;
use fp64_lab_engine::stages::probe;

/// A cell, and a lab that is narrowed to it.
pub struct Watched {
    id: String,
    kind: Kind,
    lab: Lab,
    /// What must be built to read it.
    pub scope: Scope,
}

#[derive(Clone, Copy)]
enum Kind {
    Numbers,
    Code,
    Cost,
}

impl Watched {
    /// Takes an id apart, and reads the cell once on the built-in naga to see that it exists.
    pub fn new(lab: &Lab, id: &str) -> Result<Self> {
        let forms = "FLAVOR/PROBE/RUNNER, FLAVOR/code/BACKEND or FLAVOR/cost-OP/BACKEND";
        let malformed = || anyhow!("`{id}` is not a cell's id, which is {forms}");
        let (rest, place) = id.rsplit_once('/').ok_or_else(malformed)?;
        // A flavor's name may have a slash of its own.
        let known = lab.known_flavors().filter_map(|(name, _)| {
            Some((name.as_str(), rest.strip_prefix(name)?.strip_prefix('/')?))
        });
        let longest = known.max_by_key(|(name, _)| name.len());
        let (flavor, subject) = longest.or_else(|| rest.split_once('/')).ok_or_else(malformed)?;
        let mut lab = lab.clone();
        let options = &mut lab.options;
        options.flavors = vec![flavor.into()];
        options.shard = None;
        options.retry_timeouts = true;
        let (kind, scope) = match place.parse::<Backend>() {
            Ok(backend) => {
                options.backends = vec![backend];
                (if subject == "code" { Kind::Code } else { Kind::Cost }, Scope::Naga)
            }
            Err(_) => {
                let runner: Selector = place.parse().map_err(|why: String| anyhow!(why))?;
                let scope = side::scope(runner.name).with_context(|| {
                    format!(
                        "`{}` never runs another naga, so no commit changes `{id}`",
                        runner.name
                    )
                })?;
                (options.runners, options.probes) = (vec![runner], vec![subject.into()]);
                (Kind::Numbers, scope)
            }
        };
        let watched = Self { id: id.to_owned(), kind, lab, scope };
        let readings = watched.readings(&watched.lab)?;
        if !readings.iter().any(|(known, _)| known == id) {
            let known = readings.iter().map(|(known, _)| known);
            bail!("there is no cell `{id}`{}", did_you_mean(id, known));
        }
        Ok(watched)
    }

    /// What the cell is with `build` beneath it.
    pub fn read(&self, build: Build) -> Reading {
        let lab = side::with_tools(&self.lab, self.lab.tools.with_build(build));
        // The built-in naga has shown the cell to exist, so what goes wrong now is the build's doing.
        match self.readings(&lab) {
            Ok(readings) => (readings.into_iter().find(|(id, _)| *id == self.id))
                .map_or_else(|| Reading::no_answer("its code is invalid"), |(_, reading)| reading),
            Err(error) => Reading::no_answer(format!("{error:#}")),
        }
    }

    /// Each cell of this kind that the narrowed lab has, by its id.
    fn readings(&self, lab: &Lab) -> Result<Vec<(String, Reading)>> {
        Ok(match self.kind {
            Kind::Numbers => numbers(lab)?.cells.iter().map(|c| (c.id(), c.into())).collect(),
            Kind::Code => {
                side::code_and_cost(lab)?.code.iter().map(|c| (c.id(), c.into())).collect()
            }
            Kind::Cost => {
                side::code_and_cost(lab)?.costs.iter().map(|c| (c.id(), c.into())).collect()
            }
        })
    }
}

fn numbers(lab: &Lab) -> Result<Results> {
    let flavors = lab.flavors()?;
    let mut results = lab.start_results(&flavors);
    probe::run(lab, &flavors, &lab.probes()?, &lab.runners()?, &mut results)?;
    Ok(results)
}
