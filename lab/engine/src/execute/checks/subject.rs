//! A shader or a known fault, made ready for `check`.

use anyhow::{Context, Result};
use fp64_lab_check::{KnownFault, Range, Unit};
use fp64_lab_results::{Cause, Cell, CellId, Check, Subject, Target, Verdict, WHOLE};
use fp64_lab_runners::Selector;

use crate::cache::cache_key;
use crate::check::{Checker, Units};
use crate::lab::Lab;
use crate::shader::Shader;

/// The code of some cells, and where they run.
pub struct Checkable<'a> {
    pub subject: Subject,
    /// Its functions and entry points, or why the lab can call none.
    pub units: Result<Units, String>,
    /// The key of its files in the cache.
    pub key: String,
    origin: Origin<'a>,
}

enum Origin<'a> {
    Shader(&'a Shader),
    /// With the runners that its header names.
    Fault(&'a KnownFault, Vec<Selector>),
}

impl<'a> Checkable<'a> {
    pub fn of_shader(lab: &Lab, shader: &'a Shader) -> Self {
        let (subject, ranges) = (shader.info.subject(), &shader.ranges);
        let units = shader.units(lab).map_err(|why| {
            format!(
                "the lab cannot call it: {}",
                why.to_string().lines().next().unwrap_or_default()
            )
        });
        // A cell names the file and the line of its function, which the digest leaves out.
        let places = format!("{:?}", (&shader.info.functions, &shader.arguments, ranges));
        let text = (shader.text.source.text(), shader.text.stage.map(|stage| stage.to_string()));
        let key = cache_key((&subject, &shader.info.digest, text, places));
        Self { subject, units, key, origin: Origin::Shader(shader) }
    }

    pub fn of_fault(lab: &Lab, fault: &'a KnownFault) -> Result<Self> {
        let read = || {
            let runners = fault.header.signature.runners.iter().map(|name| name.parse());
            let runners = runners.collect::<Result<Vec<Selector>, _>>()?;
            let units =
                Checker { lab, runners: &[], seed: 0, ranges: &[] }.units_of_fault(fault)?;
            anyhow::Ok((units, Origin::Fault(fault, runners)))
        };
        let (units, origin) = read().with_context(|| format!("known fault `{}`", fault.name))?;
        let subject = Subject::Fault(fault.name.clone());
        Ok(Self { key: cache_key((&subject, &fault.wgsl)), subject, units: Ok(units), origin })
    }

    /// The shader that it is, if it is one.
    pub fn shader(&self) -> Option<&Shader> {
        match self.origin {
            Origin::Shader(shader) => Some(shader),
            Origin::Fault(..) => None,
        }
    }

    /// The fault that it is, if it is one.
    pub fn fault(&self) -> Option<&KnownFault> {
        match self.origin {
            Origin::Shader(_) => None,
            Origin::Fault(fault, _) => Some(fault),
        }
    }

    /// The hash of its code, as the baseline has it. A fault's is not recorded.
    pub fn digest(&self) -> Option<&String> {
        self.shader().map(|shader| &shader.info.digest)
    }

    pub fn runs_on(&self, target: &Target) -> bool {
        match &self.origin {
            Origin::Shader(_) => true,
            Origin::Fault(_, runners) => runners.iter().any(|runner| runner.matches(target)),
        }
    }

    /// The key of a unit's cell, or with no unit of the whole shader's.
    pub fn id(&self, unit: Option<&Unit>, target: &Target) -> CellId {
        let name = unit.map(|unit| &*unit.name).filter(|name| !name.is_empty());
        let probe = name.unwrap_or(WHOLE).to_owned();
        CellId { subject: self.subject.clone(), probe, target: target.id() }
    }

    /// A unit's cell on a target. A runner of another stage has none.
    pub fn cell(
        &self,
        unit: &Unit,
        target: &Target,
        check: &Check,
        ran: &[String],
    ) -> Option<Cell> {
        // A failure of the reference is shown under its own name, which must not hide it from a run
        // that leaves that runner out.
        let unlisted = check.checked.iter().find(|row| !ran.contains(&row.runner));
        let row = unlisted.or(check.checked.iter().find(|row| row.runner == target.id()))?;
        let difference = check.differences.iter().find(|found| found.runner == row.runner);
        let cell = Cell::of_check(self.id(Some(unit), target), row, difference);
        let is_quiet = cell.verdict == Verdict::Pass;
        Some(Cell { replay: if is_quiet { Vec::new() } else { self.replay(unit) }, ..cell })
    }

    /// The cell of a unit whose time-out the baseline records.
    pub fn untried(&self, unit: &Unit, target: &Target) -> Cell {
        let why = "not tried: the baseline records a time-out (--retry-timeouts waits again)";
        let cell = Cell::without_answer(self.id(Some(unit), target), Cause::TimedOut, why);
        Cell { replay: self.replay(unit), ..cell }
    }

    /// The `check` command for one unit, if a file holds it.
    fn replay(&self, unit: &Unit) -> Vec<String> {
        let Origin::Shader(Shader { arguments: Some(file), ranges, .. }) = self.origin else {
            return Vec::new();
        };
        let function = (!unit.name.is_empty()).then(|| format!("--function={}", unit.name));
        let ranges = ranges.iter().filter(|range| unit.takes(range));
        let ranges = ranges
            .map(|Range { name, ends: [low, high] }| format!("--range={name}={low:?}..{high:?}"));
        ["check".to_owned()].into_iter().chain(file.clone()).chain(function).chain(ranges).collect()
    }
}
