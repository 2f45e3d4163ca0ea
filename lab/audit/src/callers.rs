//! Checks a function again in each place where the module calls it.
//!
//! A compiler inlines the call, and then knows all that the caller has tested or fenced. A proof of
//! the function alone cannot see that, and the caller's proof can.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use fp64_lab_source::Diagnostic;
use rayon::prelude::*;

use crate::outcome::Rule;
use crate::proof::{Hazard, Known, prove};
use crate::{Context, Subject, Unit};

/// The hazards of all of a module's code, found once some function is proved alone.
pub struct Callers<'s> {
    subject: &'s Subject,
    /// By the byte at which it or a call that leads to it starts, one hazard and the unit that has it.
    hazards: OnceLock<BTreeMap<usize, (&'s Unit, Hazard)>>,
}

impl<'s> Callers<'s> {
    pub fn of(subject: &'s Subject) -> Self {
        Self { subject, hazards: OnceLock::new() }
    }

    /// The hazards that other units have inside their copies of one that has none itself.
    pub fn hazards_in(&self, unit: &Unit, known: &Known) -> Vec<(Rule, Diagnostic)> {
        let Some(span) = unit.span.clone().filter(|_| unit.context == Context::Called) else {
            return Vec::new();
        };
        let within = self.hazards.get_or_init(|| self.find(known)).range(span);
        let describe = |(_, (caller, hazard)): (_, &(&Unit, Hazard))| {
            let message = format!("where `{}` calls it, {}", caller.name, hazard.message);
            Some((hazard.rule, self.subject.blame(caller.simplified().ok()?, hazard.at, &message)))
        };
        within.filter_map(describe).collect()
    }

    fn find(&self, known: &Known) -> BTreeMap<usize, (&'s Unit, Hazard)> {
        let subject = self.subject;
        let of_unit = |unit: &'s Unit| {
            let mut found = BTreeMap::new();
            let Ok(program) = unit.simplified() else { return found };
            let hazards = prove(program, unit.context, known).hazards;
            for hazard in hazards.into_iter().filter(Hazard::may_be_callers_doing) {
                for offset in subject.offsets(program, program[hazard.at].origin.site) {
                    found.entry(offset).or_insert_with(|| (unit, hazard.clone()));
                }
            }
            found
        };
        subject.units.par_iter().chain(&subject.others).flat_map_iter(of_unit).collect()
    }
}
