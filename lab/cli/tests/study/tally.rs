//! The study's counts, and the tables that show them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

/// Counts by table, row and column.
#[derive(Default)]
pub struct Tally(BTreeMap<(String, String, String), usize>);

impl Tally {
    pub fn add(&mut self, table: &str, row: &str, column: &str, count: usize) {
        *self.0.entry((table.into(), row.into(), column.into())).or_default() += count;
    }

    pub fn get(&self, table: &str, row: &str, column: &str) -> usize {
        self.0.get(&(table.into(), row.into(), column.into())).copied().unwrap_or_default()
    }

    pub fn absorb(&mut self, other: Self) {
        other.0.into_iter().for_each(|(key, count)| *self.0.entry(key).or_default() += count);
    }

    /// Appends the counts to a file, and gives the sum of every run that is in it.
    pub fn accumulate(&self, path: &Path) -> Self {
        let line = serde_json::to_string(&self.0.iter().collect::<Vec<_>>()).unwrap() + "\n";
        let mut file = OpenOptions::new().create(true).append(true).open(path).unwrap();
        file.write_all(line.as_bytes()).unwrap();
        let mut sum = Self::default();
        for line in std::fs::read_to_string(path).unwrap().lines() {
            sum.absorb(Self(serde_json::from_str::<Vec<_>>(line).unwrap().into_iter().collect()));
        }
        sum
    }
}

impl fmt::Display for Tally {
    /// A Markdown table for each, or a list where there is only one column.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for table in self.0.keys().map(|key| &*key.0).collect::<BTreeSet<_>>() {
            let keys = || self.0.keys().filter(|key| key.0 == table);
            let rows: BTreeSet<&str> = keys().map(|key| &*key.1).collect();
            let columns: Vec<&str> =
                keys().map(|key| &*key.2).collect::<BTreeSet<_>>().into_iter().collect();
            let cells = |row| columns.iter().map(move |it| self.get(table, row, it).to_string());
            if table.starts_with("Coverage") {
                let entry = |row| format!("`{row}` {}", cells(row).collect::<Vec<_>>().join("/"));
                let entries: Vec<String> = rows.into_iter().map(entry).collect();
                writeln!(out, "{table} ({}): {}\n", columns.join("/"), entries.join(", "))?;
                continue;
            }
            writeln!(
                out,
                "| {table} | {} |\n|{}",
                columns.join(" | "),
                "---|".repeat(columns.len() + 1)
            )?;
            for row in rows {
                writeln!(out, "| {row} | {} |", cells(row).collect::<Vec<_>>().join(" | "))?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
