//! The premises of a proof, with the lines that rely on each.

use std::collections::BTreeMap;

use fp64_lab_source::plain;

use super::Detail;
use super::layout::{joined, paragraph, wrapped};
use crate::outcome::{Assumption, Premise};

/// With more places than this, the premises are only named.
const PLACES_SHOWN: usize = 6;

/// Each premise with its statement and its places or, if those are many, one line for all.
/// A condition is always stated.
pub fn assumptions_text<'a>(
    assumptions: impl IntoIterator<Item = &'a Assumption>,
    detail: Detail,
) -> String {
    let mut places: BTreeMap<Premise, Vec<String>> = BTreeMap::new();
    for Assumption { location, function, premise, .. } in assumptions {
        let place = location.as_ref().map_or(function.clone(), ToString::to_string);
        let listed = places.entry(*premise).or_default();
        listed.extend((!listed.contains(&place)).then_some(place));
    }
    let count: usize = places.values().map(Vec::len).sum();
    if detail == Detail::All || count <= PLACES_SHOWN {
        return statements(places);
    }
    let names = Vec::from_iter(places.keys().map(Premise::to_string)).join(", ");
    places.retain(|premise, _| premise.condition().is_some());
    places.values_mut().for_each(|listed| listed.truncate(PLACES_SHOWN));
    statements(places)
        + &paragraph(&format!("assumed at {count} places, which --all lists: {names}"))
}

fn statements(places: BTreeMap<Premise, Vec<String>>) -> String {
    joined(places.into_iter().flat_map(|(premise, places)| {
        let heading = wrapped("", 2, &format!("assumed[{premise}]: {}", premise.statement()));
        heading.into_iter().chain(places.into_iter().map(|place| plain(&format!(" --> {place}"))))
    }))
}
