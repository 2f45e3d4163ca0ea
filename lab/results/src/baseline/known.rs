//! Finds the records that apply to a target, whichever version of it they were made on.

use std::collections::BTreeMap;

use super::record::{Record, SubjectRecord};
use super::store::{Baseline, TargetRecord, record_name};
use crate::{Cause, Subject, Target};

/// What one subject is known to do on a target, or else on the nearest version of that target.
pub struct Known<'a>(Vec<(&'a Target, &'a SubjectRecord)>);

/// The record that applies to one cell.
#[derive(Clone, Copy)]
pub struct KnownCell<'a> {
    /// The target as it was when the cell was recorded.
    pub target: &'a Target,
    /// The subject's records there.
    pub subject: &'a SubjectRecord,
    /// The cell's own.
    pub record: &'a Record,
}

impl<'a> Known<'a> {
    /// The record of one probe.
    pub fn probe(&self, name: &str) -> Option<KnownCell<'a>> {
        self.0.iter().find_map(|&(target, subject)| {
            Some(KnownCell { target, subject, record: subject.probes.get(name)? })
        })
    }

    /// The record of each probe that has one.
    pub(crate) fn probes(&self) -> BTreeMap<&'a String, &'a Record> {
        self.0.iter().rev().flat_map(|(_, subject)| &subject.probes).collect()
    }

    /// Whether nothing is known.
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Baseline {
    /// What a subject is known to do on a target.
    pub fn known(&self, target: &Target, subject: &Subject) -> Known<'_> {
        let files = self.versions_of(target);
        Known(files.filter_map(|file| Some((&file.target, file.subjects.get(subject)?))).collect())
    }

    /// Whether a fact was true of a target.
    pub fn fact(&self, target: &Target, fact: &str) -> Option<bool> {
        self.versions_of(target).find_map(|file| file.facts.get(fact).copied())
    }

    /// The fault that is known to leave a fact unanswered on a target.
    pub fn fact_fault(&self, target: &Target, fact: &str) -> Option<Cause> {
        let was_asked = |file: &&TargetRecord| {
            file.facts.contains_key(fact) || file.unanswered_facts.contains_key(fact)
        };
        self.versions_of(target).find(was_asked)?.unanswered_facts.get(fact).copied()
    }

    /// A target's own file, and then those of its other versions, the nearest first.
    ///
    /// A variant names its adapter's model, so files of one variant differ only in versions.
    fn versions_of(&self, target: &Target) -> impl Iterator<Item = &TargetRecord> {
        let own = record_name(target);
        let is_a_version = |(name, file): &(&String, &TargetRecord)| {
            **name == own
                || (file.target.runner == target.runner && file.target.variant == target.variant)
        };
        let mut files: Vec<_> = self.targets.iter().filter(is_a_version).collect();
        files.sort_by_cached_key(|(name, file)| (**name != own, distance(&file.target, target)));
        files.into_iter().map(|(_, file)| file)
    }
}

/// How far apart the numbers in two devices' names are, as in `clang 14` and `clang 19`.
fn distance(one: &Target, other: &Target) -> Vec<u64> {
    let numbers = |target: &Target| -> Vec<u64> {
        let name = target.device.as_deref().unwrap_or_default();
        name.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
    };
    numbers(one).into_iter().zip(numbers(other)).map(|(one, other)| one.abs_diff(other)).collect()
}
