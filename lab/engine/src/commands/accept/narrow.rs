//! Narrows results to a selection.

use std::collections::HashSet;

use anyhow::Result;
use fp64_lab_results::{Results, Subject, Target};

use crate::lab::Lab;
use crate::selection::Selection;
use crate::trials;

/// Drops what the selection leaves out, so that accepting one change does not accept the rest.
pub fn to_selection(lab: &Lab, selection: &Selection, results: &mut Results) -> Result<()> {
    if selection.names_subjects() {
        let mut named = HashSet::new();
        if !selection.flavors.is_empty() {
            named.extend(lab.flavors(selection)?.into_iter().map(|it| Subject::Flavor(it.name)));
        }
        if !selection.shaders.is_empty() {
            named.extend(lab.shader_names(selection)?.into_iter().map(Subject::Shader));
        }
        named.extend(lab.faults(selection, false)?.into_iter().map(|it| Subject::Fault(it.name)));
        results.cells.retain(|cell| named.contains(&cell.subject));
        results.costs.retain(|cell| named.contains(&cell.subject));
        results.flavors.retain(|flavor| named.contains(&flavor.subject()));
        results.shaders.retain(|shader| named.contains(&shader.subject()));
    }
    if !selection.probes.is_empty() {
        let probes = lab.probes(selection)?;
        let entries = trials::entries()
            .filter(|entry| selection.probes.iter().any(|name| entry.answers_to(name)));
        let names: HashSet<&str> = entries
            .flat_map(|entry| entry.names)
            .copied()
            .chain(probes.iter().map(|probe| probe.name.as_str()))
            .collect();
        results
            .cells
            .retain(|cell| cell.subject.as_flavor().is_some() && names.contains(&*cell.probe));
    }
    if !selection.runners.is_empty() {
        results.targets.retain(|target| selection.runners.iter().any(|only| only.matches(target)));
    }
    let ids: HashSet<String> = results.targets.iter().map(Target::id).collect();
    results.cells.retain(|cell| ids.contains(&cell.target));
    let names_facts = selection.names_facts();
    let takes_facts = names_facts || (selection.probes.is_empty() && !selection.names_subjects());
    results.facts.retain(|cell| takes_facts && ids.contains(&cell.target));
    let backends = selection.selected_backends();
    results.costs.retain(|cell| backends.contains(&cell.backend));
    for shader in &mut results.shaders {
        shader.counted_on.retain(|backend| backends.contains(backend));
        shader.uncounted.retain(|gap| backends.contains(&gap.backend));
    }
    Ok(())
}

/// Whether it names probes or runners, and no back end.
pub fn names_only_numbers(selection: &Selection) -> bool {
    selection.backends.is_empty() && !(selection.probes.is_empty() && selection.runners.is_empty())
}
