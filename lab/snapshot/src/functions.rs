//! Finds the functions in which two snapshots differ.

use std::collections::HashSet;

use crate::{is_spirv, text};

/// The names of the functions of `new` that `old` does not have as they are.
pub(crate) fn changed_functions(old: &str, new: &str) -> Vec<String> {
    let before: HashSet<_> = functions(old).into_iter().collect();
    let changed = functions(new).into_iter().filter(|function| !before.contains(function));
    // Each entry point that calls a function has a copy of it.
    let mut named = HashSet::new();
    changed.map(|(name, _)| name).filter(|name| named.insert(*name)).map(str::to_owned).collect()
}

/// Each function's name, with its tokens or its lines.
fn functions(rendered: &str) -> Vec<(&str, Vec<&str>)> {
    if !is_spirv(rendered) {
        return text::functions(rendered);
    }
    let (mut functions, mut lines) = (Vec::new(), rendered.lines());
    while let Some(line) = lines.next() {
        if let Some((id, _)) = line.split_once(" = OpFunction ") {
            let body = lines.by_ref().take_while(|line| *line != "OpFunctionEnd");
            functions.push((id.trim_start_matches('%'), [line].into_iter().chain(body).collect()));
        }
    }
    functions
}
