//! The cells of a plan's shaders and known faults: from the cache where it has them, and else checked.

mod draws;
mod refusals;
mod subject;

use std::collections::BTreeMap;

use anyhow::Result;
use fp64_lab_check::{Cases, Effort, KnownFault, UNITS_AT_ONCE, Unit, check};
use fp64_lab_kernel::Backend;
use fp64_lab_results::{Baseline, Cause, Cell, Evidence, KnownCell, Symptom, Target, Verdict};
use fp64_lab_runners::Runner;
use rayon::prelude::*;

use self::subject::Checkable;
use crate::cache::{Cache, cache_key};
use crate::lab::Lab;
use crate::plan::Plan;
use crate::progress::Progress;
use crate::settings::{Policy, Retry};

/// What the checks of one run share.
pub struct Checks<'a> {
    pub lab: &'a Lab,
    pub runners: &'a [&'a dyn Runner],
    pub baseline: &'a Baseline,
    pub cache: &'a Cache,
    pub policy: Policy,
}

/// One function or entry point, on the runners that take it.
struct Piece<'a> {
    owner: &'a Checkable<'a>,
    unit: &'a Unit,
    cases: Cases<'a>,
    /// The places of its runners in the run's list.
    runners: Vec<usize>,
    /// Its key in the cache. The blame depends on which runners agree, so the key names them all.
    key: String,
    /// Its cell on each of its runners, once they are known. A runner of another stage has none.
    cells: Vec<Option<Cell>>,
    is_cached: bool,
}

impl Checks<'_> {
    /// The cells of this shard's shaders and faults.
    pub fn cells(&self, plan: &Plan) -> Result<Vec<Cell>> {
        if self.runners.is_empty() {
            return Ok(Vec::new());
        }
        let owners = self.owners(plan)?;
        let (mut pieces, mut cells) = (Vec::new(), Vec::new());
        for owner in &owners {
            pieces.extend(self.pieces(owner, &mut cells));
        }
        let is_of_one = |one: &Piece, next: &Piece| one.owner.key == next.owner.key;
        pieces.chunk_by_mut(is_of_one).for_each(|own| self.recall(own));
        self.run(pieces.iter_mut().filter(|piece| !piece.is_cached).collect());
        pieces.chunk_by(is_of_one).for_each(|own| self.remember(own));

        let takes_spirv = plan.selection().selected_backends().contains(&Backend::Spirv);
        let finish = |Piece { owner, unit, runners, cells, .. }| {
            let fault = owner.fault().filter(|_| takes_spirv);
            runners.into_iter().zip(cells).filter_map(move |(at, cell)| match fault {
                Some(fault) if self.target(at).evidence == Evidence::Reference => {
                    Some(refusals::through(&self.lab.tools.translator, fault, unit, cell?))
                }
                _ => cell,
            })
        };
        cells.par_extend(pieces.into_par_iter().flat_map_iter(finish));
        let shaders = owners.par_iter().filter_map(Checkable::shader);
        cells.par_extend(shaders.flat_map(|shader| draws::cells(self.lab, shader, self.runners)));
        Ok(cells)
    }

    fn target(&self, at: usize) -> &Target {
        self.runners[at].target()
    }

    /// A shader goes to the shard that audits it.
    fn owners<'p>(&self, plan: &'p Plan) -> Result<Vec<Checkable<'p>>> {
        let (lab, selection) = (self.lab, plan.selection());
        let shaders = plan.shaders().par_iter().enumerate().filter(|(position, shader)| {
            selection.takes(*position) && selection.probes.is_empty() && shader.is_checked
        });
        let faults = plan.faults().par_iter().enumerate().filter(|(at, _)| selection.takes(*at));
        let of_fault = |(_, fault): (_, &'p KnownFault)| Checkable::of_fault(lab, fault);
        let shaders = shaders.map(|(_, shader)| Ok(Checkable::of_shader(lab, shader)));
        shaders.chain(faults.map(of_fault)).collect()
    }

    /// A subject's work. The cells that need none go in `settled`.
    fn pieces<'p>(&self, owner: &'p Checkable, settled: &mut Vec<Cell>) -> Vec<Piece<'p>> {
        let admitted = (0..self.runners.len()).filter(|at| owner.runs_on(self.target(*at)));
        let admitted = Vec::from_iter(admitted);
        let units = match &owner.units {
            Ok(units) => units.with_cases(Effort::THOROUGH),
            Err(why) => {
                let ids = admitted.iter().map(|at| owner.id(None, self.target(*at)));
                settled.extend(ids.map(|id| Cell::without_answer(id, Cause::Unsupported, why)));
                return Vec::new();
            }
        };
        let pieces = units.filter_map(|(unit, cases)| {
            let (stalled, runners): (Vec<usize>, Vec<usize>) = admitted
                .iter()
                .partition(|at| self.is_known_time_out(owner, unit, self.target(**at)));
            settled.extend(stalled.into_iter().map(|at| owner.untried(unit, self.target(at))));
            let targets = Vec::from_iter(runners.iter().map(|at| self.target(*at)));
            let key = cache_key((&unit.name, targets));
            (!runners.is_empty()).then_some(Piece {
                owner,
                unit,
                cases,
                runners,
                key,
                cells: Vec::new(),
                is_cached: false,
            })
        });
        pieces.collect()
    }

    /// Whether the baseline records a time-out of this very code, under these very tools.
    fn is_known_time_out(&self, owner: &Checkable, unit: &Unit, target: &Target) -> bool {
        let known = self.baseline.known(target, &owner.subject);
        let predicts = |KnownCell { target: then, record, .. }| {
            record.is_time_out()
                && record.source.as_ref() == owner.digest()
                && target.changes_since(then).is_empty()
        };
        self.policy.retry == Retry::Never && known.probe(&unit.name).is_some_and(predicts)
    }

    /// Gives one subject's pieces the cells that the cache has for all of their runners.
    fn recall(&self, pieces: &mut [Piece]) {
        let mut files = BTreeMap::new();
        for piece in pieces {
            let mut cells = Vec::new();
            for at in &piece.runners {
                let open = || self.cache.file::<Option<Cell>>(self.target(*at), &piece.owner.key);
                let Some(cell) = files.entry(*at).or_insert_with(open).get_all([&piece.key]) else {
                    break;
                };
                cells.extend(cell);
            }
            (piece.is_cached, piece.cells) = (cells.len() == piece.runners.len(), cells);
        }
    }

    /// Stores the cells of one subject's pieces, but for those with an error, which may not recur.
    fn remember(&self, pieces: &[Piece]) {
        let mut files = BTreeMap::new();
        for Piece { owner, runners, key, cells, is_cached, .. } in pieces {
            if *is_cached || cells.iter().flatten().any(|cell| cell.verdict == Verdict::Error) {
                continue;
            }
            for (at, cell) in runners.iter().zip(cells) {
                let open = || self.cache.file::<Option<Cell>>(self.target(*at), &owner.key);
                files.entry(*at).or_insert_with(open).insert(key, cell);
            }
        }
        files.into_values().for_each(|file| file.save());
    }

    /// Checks the pieces. Those with the same runners go together, and share a compiler's start.
    fn run(&self, pieces: Vec<&mut Piece>) {
        let progress = Progress::new("checking", pieces.len());
        let mut groups: BTreeMap<Vec<usize>, Vec<&mut Piece>> = BTreeMap::new();
        for piece in pieces {
            groups.entry(piece.runners.clone()).or_default().push(piece);
        }
        groups.into_par_iter().for_each(|(places, mut pieces)| {
            let runners = Vec::from_iter(places.iter().map(|at| self.runners[*at]));
            for batch in pieces.chunks_mut(UNITS_AT_ONCE) {
                self.run_batch(batch, &runners);
                progress.advance(batch.len(), &batch[0].owner.subject.to_string());
            }
        });
    }

    fn run_batch(&self, batch: &mut [&mut Piece], runners: &[&dyn Runner]) {
        let ids = Vec::from_iter(runners.iter().map(|runner| runner.target().id()));
        let units = Vec::from_iter(batch.iter().map(|piece| (piece.unit, piece.cases)));
        for (piece, mut found) in batch.iter_mut().zip(check(&units, runners)) {
            // A busy machine can stall once, so a time-out that will be recorded gets a second try.
            let has_stalled = found.differences.iter().any(|it| it.symptom == Symptom::TimedOut);
            if has_stalled && self.policy.confirms_timeouts {
                found = check(&[(piece.unit, piece.cases)], runners).pop().unwrap_or(found);
            }
            let cell = |on: &&dyn Runner| piece.owner.cell(piece.unit, on.target(), &found, &ids);
            piece.cells = runners.iter().map(cell).collect();
        }
    }
}
