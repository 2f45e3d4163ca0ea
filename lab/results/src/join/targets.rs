//! Tells which targets of different files are the same.

use std::collections::BTreeSet;

use crate::{Target, slug};

/// What can tell twins apart, the longest-lived first.
const ROLES: [&str; 4] = ["device", "driver", "compiler", "translator"];

fn are_namesakes(a: &Target, b: &Target) -> bool {
    a.runner == b.runner && a.variant == b.variant
}

/// Whether two targets are one runner on one device, with the same tools beneath it.
pub(super) fn is_same(a: &Target, b: &Target) -> bool {
    are_namesakes(a, b) && a.versions() == b.versions()
}

/// Each distinct target once, by kind of evidence. Those that share a name get a `twin` label.
pub(super) fn distinct<'a>(all: impl IntoIterator<Item = &'a Target>) -> Vec<Target> {
    let mut targets: Vec<&Target> = Vec::new();
    for target in all {
        if !targets.iter().any(|known| is_same(known, target)) {
            targets.push(target);
        }
    }
    targets.sort_by_key(|target| target.evidence);
    let label = |target: &&Target| {
        let namesakes = targets.iter().filter(|other| are_namesakes(other, target));
        let twin = twin_label(target, &namesakes.copied().collect::<Vec<_>>());
        Target { twin, ..(*target).clone() }
    };
    targets.iter().map(label).collect()
}

/// The first version that tells all the namesakes apart, or else the target's place among them.
fn twin_label(target: &Target, namesakes: &[&Target]) -> Option<String> {
    if namesakes.len() == 1 {
        return None;
    }
    let version = |of: &Target, role: &str| slug(of.versions().get(role).unwrap_or(&"unknown"));
    let tells_apart = |role: &&str| {
        let labels: BTreeSet<String> = namesakes.iter().map(|one| version(one, role)).collect();
        labels.len() == namesakes.len()
    };
    match ROLES.into_iter().find(tells_apart) {
        Some(role) => Some(version(target, role)),
        None => Some((namesakes.iter().position(|one| is_same(one, target))? + 1).to_string()),
    }
}

/// For each of the `new` targets, the `old` one that it carries on from, perhaps after an upgrade.
pub fn predecessors<'a>(old: &'a [Target], new: &[Target]) -> Vec<Option<&'a Target>> {
    let mut unclaimed: Vec<&Target> = old.iter().collect();
    let mut found = vec![None; new.len()];
    // The closest pairs go first, so that an upgraded twin cannot take its sibling's past.
    for most_changes in 0..=ROLES.len() {
        for (target, found) in new.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
            let is_close =
                |old: &&Target| are_namesakes(old, target) && changes(old, target) <= most_changes;
            *found = unclaimed.iter().position(is_close).map(|at| unclaimed.remove(at));
        }
    }
    found
}

fn changes(old: &Target, new: &Target) -> usize {
    let (before, now) = (old.versions(), new.versions());
    ROLES.iter().filter(|role| before.get(*role) != now.get(*role)).count()
}
