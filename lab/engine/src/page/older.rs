//! Keeps what a page found of code and probes that have since changed, and marks it as such.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use fp64_lab_page::Recording;
use fp64_lab_results::{Cause, Cell, FlavorInfo, ProbeInfo, Results, older_name};

use super::jobs::BuiltJob;

/// For the digest of each of today's jobs, that of the saved job which answers it.
pub type Sources = HashMap<String, String>;

const CHANGED: &str = "the flavors or the probes have changed too much since the page was written; \
                       open the file with the configuration of that time";
const REMOVED: &str =
    "the configuration no longer has this flavor; declare it again to judge the file's answers";

/// Makes `results`, which were judged with today's flavors and probes, cover the page's instead.
///
/// Gives a note for each flavor that has cells which neither the host nor the page could judge.
pub fn mark(
    recording: &Recording,
    built: &[&BuiltJob],
    sources: &Sources,
    results: &mut Results,
) -> Vec<String> {
    let header = &recording.header;
    let then = header.contents.as_ref();
    results.probes.retain(|probe| header.has_probe(probe));
    let unchanged: HashSet<String> = results.probes.iter().map(|one| one.name.clone()).collect();

    // What the host could not judge: first for want of a job, then of a flavor or a probe.
    let mut open: Vec<(&String, &String)> = Vec::new();
    let mut older: HashSet<&String> = HashSet::new();
    for BuiltJob { planned, digest, .. } in built {
        let (flavor, probes) = (planned.flavor, planned.probes());
        match sources.get(digest) {
            Some(source) => older.extend((source != digest).then_some(&flavor.name)),
            None => open.extend(probes.iter().map(|probe| (&flavor.name, &probe.name))),
        }
    }
    open.retain(|(_, probe)| unchanged.contains(*probe));
    for flavor in header.flavors.keys() {
        let is_gone = results.flavor(flavor).is_none();
        let probes = header.probes.keys().filter(|probe| is_gone || !unchanged.contains(*probe));
        open.extend(probes.map(|probe| (flavor, probe)));
    }
    let is_open: HashSet<_> = open.iter().map(|&(flavor, probe)| (&**flavor, probe)).collect();
    results.cells.retain(|cell| {
        unchanged.contains(&cell.probe) && !is_open.contains(&(cell.subject.name(), &cell.probe))
    });

    let changed = header.probes.iter().filter(|(name, _)| !unchanged.contains(*name));
    let renamed: HashMap<&String, String> =
        changed.map(|(name, digest)| (name, older_name(name, digest))).collect();
    let mut unjudged: BTreeMap<(&String, &str), BTreeSet<&String>> = BTreeMap::new();
    for (flavor, probe) in open {
        let why = if results.flavor(flavor).is_some() { CHANGED } else { REMOVED };
        for track in &recording.tracks {
            let own = track.own_verdict(flavor, probe);
            // The page's kernel for a probe that is still today's was not today's.
            older.extend((own.is_some() && unchanged.contains(probe)).then_some(flavor));
            let cell = own.unwrap_or_else(|| {
                let names = [flavor.as_str(), probe, &track.target.id()];
                unjudged.entry((flavor, why)).or_default().insert(probe);
                Cell::without_answer(names, Cause::Unsupported, format!("not judged: {why}"))
            });
            results.cells.push(Cell { probe: renamed.get(probe).unwrap_or(probe).clone(), ..cell });
        }
    }

    for (name, digest) in header.probes.iter().filter(|(name, _)| renamed.contains_key(name)) {
        let was = then.and_then(|then| then.probes.iter().find(|probe| probe.name == *name));
        let unknown = || ProbeInfo { digest: digest.clone(), ..ProbeInfo::default() };
        results.probes.push(ProbeInfo {
            name: renamed[name].clone(),
            description: format!("An older form of `{name}`, which has changed or is gone"),
            ..was.cloned().unwrap_or_else(unknown)
        });
    }
    for (name, digest) in &header.flavors {
        match results.flavors.iter_mut().find(|flavor| flavor.name == *name) {
            Some(today) if today.digest == *digest && !older.contains(name) => {}
            Some(today) => *today = as_older(today.clone(), digest),
            None => {
                let was = then.and_then(|then| then.flavors.iter().find(|one| one.name == *name));
                let unknown = || FlavorInfo { name: name.clone(), ..FlavorInfo::default() };
                results.flavors.push(as_older(was.cloned().unwrap_or_else(unknown), digest));
            }
        }
    }
    let note = |((flavor, why), probes): ((_, _), BTreeSet<_>)| {
        let (some, all) = (probes.len(), header.probes.len());
        format!("note: `{flavor}` is not judged on {some} of the page's {all} probes: {why}")
    };
    unjudged.into_iter().map(note).collect()
}

fn as_older(mut flavor: FlavorInfo, digest: &str) -> FlavorInfo {
    // The lines of today's source are not those that ran.
    flavor.locations.clear();
    let description = format!("Older code. {}", flavor.description).trim_end().to_owned();
    FlavorInfo { digest: digest.to_owned(), older: true, description, ..flavor }
}
