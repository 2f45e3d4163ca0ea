//! Records that the configuration no longer calls for, and that therefore guard nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::store::Baseline;
use crate::names::some_of;
use crate::{Subject, Target};

/// What a configuration would check, however a command narrows it.
pub trait Declared {
    /// Whether it has a flavor of this name.
    fn has_flavor(&self, flavor: &str) -> bool;
    /// Whether it has a shader of this name.
    fn has_shader(&self, shader: &str) -> bool;
    /// Whether the cells of a shader, or of a known fault, are still called for.
    fn checks(&self, subject: &Subject) -> bool;
    /// Whether one of its flavors has an operation.
    fn has_op(&self, flavor: &str, op: &str) -> bool;
    /// Whether it has a probe of this name.
    fn has_probe(&self, probe: &str) -> bool;
    /// Whether one of its flavors may run on a target.
    fn may_run(&self, flavor: &str, target: &Target) -> bool;
}

/// Some of a subject's records that are no longer checked, all for one reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unchecked {
    /// The subject, as the records name it.
    pub subject: Subject,
    /// Which records they are, and why nothing checks them.
    pub message: String,
    /// The hashes of the code that they were made from.
    pub(crate) sources: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Dropped {
    Flavor,
    Runner,
    Op,
    Probe,
}

impl Baseline {
    /// The records that nothing in the configuration checks.
    pub fn unchecked(&self, declared: &dyn Declared) -> Vec<Unchecked> {
        let mut dropped: BTreeMap<_, (BTreeSet<String>, BTreeSet<String>)> = BTreeMap::new();
        let mut note = |flavor, what, name: Option<&str>, source: Option<&String>| {
            let (names, sources) = dropped.entry((flavor, what)).or_default();
            names.extend(name.map(str::to_owned));
            sources.extend(source.cloned());
        };
        for flavor in self.flavors() {
            let is_declared = declared.has_flavor(flavor);
            if !is_declared {
                note(flavor, Dropped::Flavor, None, None);
            }
            let costs = self.costs.get(&Subject::flavor(flavor));
            let ops = costs.into_iter().flat_map(|costs| costs.inlined_size.keys());
            for op in ops.filter(|op| is_declared && !declared.has_op(flavor, op)) {
                note(flavor, Dropped::Op, Some(op), None);
            }
            for (target, record) in self.records_of(flavor) {
                let source = record.source.as_ref();
                if !is_declared {
                    note(flavor, Dropped::Flavor, None, source);
                } else if !declared.may_run(flavor, target) {
                    note(flavor, Dropped::Runner, Some(&target.id()), source);
                } else {
                    for probe in record.probes.keys().filter(|probe| !declared.has_probe(probe)) {
                        note(flavor, Dropped::Probe, Some(probe), source);
                    }
                }
            }
        }
        let unchecked = dropped.into_iter().map(|((flavor, what), (names, sources))| {
            let names = some_of(&Vec::from_iter(names));
            let message = match what {
                Dropped::Flavor => "is recorded, but no flavor has this name now".to_owned(),
                Dropped::Runner => format!("is recorded on {names}, which its `runners` leave out"),
                Dropped::Op => format!("is recorded for {names}, which its `ops` leave out"),
                Dropped::Probe => {
                    format!("is recorded for {names}, but no probe has that name now")
                }
            };
            Unchecked { subject: Subject::flavor(flavor), message, sources }
        });
        let gone = self.shaders().into_iter().filter(|name| !declared.has_shader(name));
        let gone =
            gone.map(|it| (Subject::shader(it), "is recorded, but no shader has this name now"));
        let idle = BTreeSet::from_iter(self.with_cells()).into_iter().filter_map(|subject| {
            let why = match subject {
                Subject::Shader(name) if declared.has_shader(name) => {
                    "is recorded with checks, which `check = false` leaves out"
                }
                Subject::Fault(_) => "is recorded, but no known fault has this name now",
                Subject::Flavor(_) | Subject::Shader(_) => return None,
            };
            (!declared.checks(subject)).then(|| (subject.clone(), why))
        });
        let others = gone.chain(idle).map(|(subject, why)| {
            let record = subject.as_shader().and_then(|name| self.shader(name));
            let sources = record.map(|record| record.source.clone()).into_iter().collect();
            Unchecked { subject, message: why.to_owned(), sources }
        });
        unchecked.chain(others).collect()
    }

    /// Removes the records that [`Baseline::unchecked`] names.
    pub(super) fn retain(&mut self, declared: &dyn Declared) {
        for on in self.targets.values_mut() {
            on.subjects.retain(|subject, record| {
                let Some(flavor) = subject.as_flavor() else { return declared.checks(subject) };
                record.probes.retain(|probe, _| declared.has_probe(probe));
                declared.has_flavor(flavor)
                    && declared.may_run(flavor, &on.target)
                    && !record.probes.is_empty()
            });
        }
        self.costs.retain(|subject, costs| {
            let Some(flavor) = subject.as_flavor() else {
                return declared.has_shader(subject.name());
            };
            costs.inlined_size.retain(|op, _| declared.has_op(flavor, op));
            costs.over_budget.retain(|op, _| declared.has_op(flavor, op));
            !costs.inlined_size.is_empty()
        });
        self.audits.retain(|flavor, _| declared.has_flavor(flavor));
        self.shaders.retain(|shader, _| declared.has_shader(shader));
    }
}
