//! Makes one of the copies that several files hold.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::{Mismatch, Part};
use crate::{
    Cell, CodeCell, CostCell, FactCell, Finding, FlavorInfo, ProbeInfo, Results, ShaderInfo,
    Verdict,
};

/// What several parts may hold a copy of.
pub(super) trait Shared: Clone {
    /// What its copies have in common.
    fn key(&self) -> String;
    /// Whether a copy says the same.
    fn agrees(&self, other: &Self) -> bool;
    /// Whether to keep this copy rather than one that agrees with it.
    fn knows_more(&self, _other: &Self) -> bool {
        false
    }
}

/// A copy that is a result, so that a disagreement is news and not a mistake.
pub(super) trait Measured: Shared {
    /// The flavor that it is about.
    fn flavor(&self) -> Option<&str>;
    /// What this copy says, in words.
    fn reading(&self) -> String;
    /// Whether to show this copy rather than one that disagrees.
    fn is_worse(&self, other: &Self) -> bool;
}

/// One copy of each item, in order; `disagree` may change the copy that is kept.
fn union<T: Shared>(
    parts: &[Part],
    items: impl Fn(&Results) -> &Vec<T>,
    mut disagree: impl FnMut((&str, &mut T), (&str, &T)),
) -> Vec<T> {
    let mut all: Vec<T> = Vec::new();
    let mut places = HashMap::new();
    for Part { name, results } in parts {
        for item in items(results) {
            match places.entry(item.key()) {
                Entry::Vacant(place) => {
                    place.insert((name, all.len(), item));
                    all.push(item.clone());
                }
                Entry::Occupied(place) => {
                    let (first_name, at, first) = *place.get();
                    if !first.agrees(item) {
                        disagree((first_name, &mut all[at]), (name, item));
                    } else if first.agrees(&all[at]) && item.knows_more(&all[at]) {
                        all[at] = item.clone();
                    }
                }
            }
        }
    }
    all
}

/// One copy of each item, all of whose copies must agree.
pub(super) fn identical<T: Shared>(
    parts: &[Part],
    items: impl Fn(&Results) -> &Vec<T>,
) -> Result<Vec<T>, Mismatch> {
    let mut mismatch = None;
    let all = union(parts, items, |(first, _), (second, item)| {
        let (first, second) = (first.to_owned(), second.to_owned());
        mismatch.get_or_insert(Mismatch { first, second, what: item.key() });
    });
    mismatch.map_or(Ok(all), Err)
}

/// The worst copy of each result, and a finding wherever copies disagree.
pub(super) fn reconcile<T: Measured>(
    parts: &[Part],
    items: impl Fn(&Results) -> &Vec<T>,
    findings: &mut Vec<Finding>,
) -> Vec<T> {
    union(parts, items, |(first, kept), (second, item)| {
        let (one, other) = (kept.reading(), item.reading());
        let readings = if one == other { one } else { format!("{one}, against {other}") };
        let message = format!("is not the same in {first} and {second}: {readings}");
        findings.push(Finding::regression(item.key(), item.flavor(), message));
        if item.is_worse(kept) {
            *kept = item.clone();
        }
    })
}

impl Shared for FlavorInfo {
    fn key(&self) -> String {
        format!("flavor `{}`", self.name)
    }

    fn agrees(&self, other: &Self) -> bool {
        self.digest == other.digest && self.has_claim_of(other)
    }
}

impl Shared for ShaderInfo {
    fn key(&self) -> String {
        format!("shader `{}`", self.name)
    }

    fn agrees(&self, other: &Self) -> bool {
        self.digest == other.digest && self.prove == other.prove
    }
}

impl Shared for ProbeInfo {
    fn key(&self) -> String {
        format!("probe `{}`", self.name)
    }

    fn agrees(&self, other: &Self) -> bool {
        self.is_same(other)
    }
}

impl Shared for Cell {
    fn key(&self) -> String {
        self.id().to_string()
    }

    fn agrees(&self, other: &Self) -> bool {
        self.verdict == other.verdict && self.digest == other.digest
    }
}

impl Measured for Cell {
    fn flavor(&self) -> Option<&str> {
        self.subject.as_flavor()
    }

    fn reading(&self) -> String {
        let digest = self.digest.as_ref().map(|digest| format!(" (raw results {digest})"));
        self.outcome() + &digest.unwrap_or_default()
    }

    fn is_worse(&self, other: &Self) -> bool {
        let order = [Verdict::Fail, Verdict::Error, Verdict::Pass, Verdict::Skipped];
        let rank = |cell: &Self| (order.iter().position(|one| *one == cell.verdict), cell.bits);
        rank(self) < rank(other)
    }
}

impl Shared for CodeCell {
    fn key(&self) -> String {
        self.id()
    }

    fn agrees(&self, other: &Self) -> bool {
        self.code == other.code
    }
}

impl Measured for CodeCell {
    fn flavor(&self) -> Option<&str> {
        self.subject.as_flavor()
    }

    fn reading(&self) -> String {
        format!("{} lines from {}", self.code.lines().count(), self.translator)
    }

    fn is_worse(&self, other: &Self) -> bool {
        self.detail.is_some() && other.detail.is_none()
    }
}

impl Shared for CostCell {
    fn key(&self) -> String {
        self.id()
    }

    fn agrees(&self, other: &Self) -> bool {
        self.inlined_size == other.inlined_size
    }

    /// One machine may have FXC, and of two that have, one is slower.
    fn knows_more(&self, other: &Self) -> bool {
        let weight = |cell: &Self| (cell.counts.measured.is_some(), cell.verdict);
        weight(self) > weight(other)
    }
}

impl Measured for CostCell {
    fn flavor(&self) -> Option<&str> {
        self.subject.as_flavor()
    }

    fn reading(&self) -> String {
        format!("{} inlined operations", self.inlined_size)
    }

    fn is_worse(&self, other: &Self) -> bool {
        self.inlined_size > other.inlined_size
    }
}

impl Shared for FactCell {
    fn key(&self) -> String {
        self.id()
    }

    fn agrees(&self, other: &Self) -> bool {
        self.holds == other.holds
    }
}

impl Measured for FactCell {
    fn flavor(&self) -> Option<&str> {
        None
    }

    fn reading(&self) -> String {
        self.holds.map_or("no answer".to_owned(), |holds| holds.to_string())
    }

    fn is_worse(&self, other: &Self) -> bool {
        self.holds < other.holds
    }
}
