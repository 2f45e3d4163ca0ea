//! What each target does to float code, as a table.

use std::collections::HashMap;

use fp64_lab_results::Results;
use serde::Serialize;

use crate::order::distinct;

/// A column for each fact, and a row for each target that was asked.
#[derive(Serialize)]
pub(crate) struct Facts<'a> {
    pub names: Vec<&'a str>,
    /// A target's id, and its answers.
    pub rows: Vec<(String, Vec<&'static str>)>,
}

impl<'a> Facts<'a> {
    pub fn new(results: &'a Results) -> Self {
        let names = distinct(results.facts.iter().map(|cell| cell.fact.as_str()));
        let mut by_target: HashMap<&String, HashMap<&str, Option<bool>>> = HashMap::new();
        for cell in &results.facts {
            by_target.entry(&cell.target).or_default().insert(&cell.fact, cell.holds);
        }
        let row = |id: String| {
            let own = by_target.get(&id)?;
            let answer = |name| match own.get(name) {
                Some(Some(true)) => "yes",
                Some(Some(false)) => "no",
                Some(None) => "no answer",
                None => "-",
            };
            Some((id, names.iter().map(answer).collect()))
        };
        let rows = results.targets.iter().filter_map(|target| row(target.id())).collect();
        Self { names, rows }
    }
}
