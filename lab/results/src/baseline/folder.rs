//! Reads and writes a baseline's folder: a file for each runner, and one each for cells, costs,
//! statistics and audits.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::audit_record::AuditsFile;
use super::cells::CellsFile;
use super::costs::{CostsFile, CostsFile1};
use super::files::{FormatVersion, Text, by_subject, save};
use super::lock::Lock;
use super::record::SubjectRecord;
use super::statistics::StatisticsFile;
use super::store::{Baseline, TargetRecord};
use crate::{Cause, Error, Target, slug};

const CELLS: &str = "cells";
const COSTS: &str = "costs";
const STATISTICS: &str = "statistics";
const AUDITS: &str = "audits";

/// The versions on which a runner's records were made, and its facts.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RunnerFile {
    format_version: FormatVersion,
    target: Target,
    #[serde(default)]
    facts: BTreeMap<String, bool>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    unanswered_facts: BTreeMap<String, Cause>,
    /// In format 1 each runner's cells are here, and `cells.toml` has no say in them.
    #[serde(default, skip_serializing)]
    flavors: BTreeMap<String, SubjectRecord>,
}

/// A baseline as it was read.
#[derive(Default)]
struct Folder {
    baseline: Baseline,
    /// The runners that `cells.toml` lists.
    listed: BTreeSet<String>,
    /// The names of the files in format 1.
    outdated: BTreeSet<String>,
}

impl Baseline {
    /// Reads the costs, the audits and the records of `targets`, on every version of each.
    pub fn load<'a>(
        folder: &Path,
        targets: impl IntoIterator<Item = &'a Target>,
    ) -> Result<Self, Error> {
        let stems: BTreeSet<String> = targets.into_iter().map(|on| slug(&on.selector())).collect();
        let is_wanted = |name: &str| name.split('.').next().is_some_and(|it| stems.contains(it));
        Ok(Folder::read(folder, is_wanted)?.baseline)
    }

    /// Reads the records of every target, whether or not it ran.
    pub fn load_all(folder: &Path) -> Result<Self, Error> {
        Ok(Folder::read(folder, |_| true)?.baseline)
    }

    /// Changes the baseline in `folder` under its lock, and returns the files that were written:
    /// those that changed, and those that were in an older format.
    pub(super) fn update(
        folder: &Path,
        change: impl FnOnce(&mut Self),
    ) -> Result<Vec<PathBuf>, Error> {
        let _lock = Lock::take(folder)?;
        let Folder { baseline: old, listed, outdated } = Folder::read(folder, |_| true)?;
        let mut new = old.clone();
        change(&mut new);

        let mut written = Vec::new();
        let mut place = |name: &str| {
            written.push(path_of(folder, name));
            path_of(folder, name)
        };
        // The cells go first, so that a crash leaves no runner's file without them.
        let has_new_cells = new.targets.iter().any(|(name, on)| {
            outdated.contains(name)
                || old.targets.get(name).is_none_or(|old| old.subjects != on.subjects)
        });
        if has_new_cells || !listed.iter().eq(new.targets.keys()) {
            save(&place(CELLS), &CellsFile::new(&new.targets), 2)?;
        }
        for (name, TargetRecord { target, facts, unanswered_facts, .. }) in
            std::mem::take(&mut new.targets)
        {
            let is_same = old.targets.get(&name).is_some_and(|old| {
                (&old.target, &old.facts, &old.unanswered_facts)
                    == (&target, &facts, &unanswered_facts)
            });
            if !is_same || outdated.contains(&name) {
                let (format_version, flavors) = (FormatVersion::NEWEST, BTreeMap::new());
                let file = RunnerFile { format_version, target, facts, unanswered_facts, flavors };
                save(&place(&name), &file, 1)?;
            }
        }
        if new.costs != old.costs || outdated.contains(COSTS) {
            save(&place(COSTS), &CostsFile::new(&new.costs), 3)?;
        }
        if new.statistics != old.statistics {
            save(&place(STATISTICS), &StatisticsFile::new(&new.statistics), StatisticsFile::DEPTH)?;
        }
        if new.audits != old.audits || new.shaders != old.shaders || outdated.contains(AUDITS) {
            save(&place(AUDITS), &AuditsFile::new(&new), 3)?;
        }
        Ok(written)
    }
}

impl Folder {
    fn read(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Self, Error> {
        let mut read = Self::default();
        if let Some(text) = Text::read(&path_of(folder, COSTS))? {
            read.baseline.costs = match read.note_if_outdated(COSTS, text.version()?) {
                true => text.parse::<CostsFile1>()?.into_costs(),
                false => text.parse::<CostsFile>()?.into_costs(),
            };
        }
        if let Some(text) = Text::read(&path_of(folder, STATISTICS))? {
            read.baseline.statistics = text.parse::<StatisticsFile>()?.into_records();
        }
        if let Some(text) = Text::read(&path_of(folder, AUDITS))? {
            let file: AuditsFile = text.parse()?;
            read.note_if_outdated(AUDITS, file.format_version);
            (read.baseline.audits, read.baseline.shaders) = file.into_records();
        }
        for name in runner_names(folder)?.into_iter().filter(|name| is_wanted(name)) {
            read.runner(&path_of(folder, &name), name)?;
        }
        // The cells are read last and written first, so an `accept` under way cannot part them
        // from a runner's file.
        read.cells(folder)?;
        Ok(read)
    }

    fn note_if_outdated(&mut self, name: &str, version: FormatVersion) -> bool {
        self.outdated.extend(version.is_outdated().then(|| name.to_owned()));
        version.is_outdated()
    }

    fn runner(&mut self, path: &Path, name: String) -> Result<(), Error> {
        let Some(text) = Text::read(path)? else { return Ok(()) };
        let RunnerFile { format_version, target, facts, unanswered_facts, flavors } =
            match text.parse() {
                Err(_) if text.is_foreign() => return Ok(()),
                file => file?,
            };
        if !self.note_if_outdated(&name, format_version) && !flavors.is_empty() {
            return Err(text.refusal(format!("its `flavors` belong in {CELLS}.toml")));
        }
        let subjects = by_subject([flavors]).collect();
        let record = TargetRecord { target, facts, unanswered_facts, subjects };
        self.baseline.targets.insert(name, record);
        Ok(())
    }

    /// Gives each runner its cells. Those of a runner whose file was deleted go with that file.
    fn cells(&mut self, folder: &Path) -> Result<(), Error> {
        let mut records = match Text::read(&path_of(folder, CELLS))? {
            Some(text) => {
                text.parse::<CellsFile>()?.into_records().map_err(|it| text.refusal(it))?
            }
            None => BTreeMap::new(),
        };
        self.listed = records.keys().cloned().collect();
        let targets = self.baseline.targets.iter_mut();
        for (name, on) in targets.filter(|(name, _)| !self.outdated.contains(*name)) {
            on.subjects = records.remove(name).ok_or_else(|| Error::Malformed {
                path: path_of(folder, name),
                why: format!(
                    "its cells belong in {CELLS}.toml, which is missing or does not list it; \
                     restore that file, or delete this one to drop the runner's records"
                ),
            })?;
        }
        Ok(())
    }
}

fn path_of(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}.toml"))
}

/// The names of the runners that have a file.
fn runner_names(folder: &Path) -> Result<Vec<String>, Error> {
    let entries = match std::fs::read_dir(folder).and_then(Iterator::collect) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        entries => entries.map_err(|source| Error::Read { path: folder.to_owned(), source })?,
    };
    let names = entries.iter().filter_map(|entry| {
        Some(entry.file_name().to_string_lossy().strip_suffix(".toml")?.to_owned())
    });
    Ok(names.filter(|name| ![CELLS, COSTS, STATISTICS, AUDITS].contains(&name.as_str())).collect())
}
