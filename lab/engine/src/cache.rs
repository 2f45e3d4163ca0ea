//! Remembers what a runner answered, so that a second run repeats only what has changed.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{env, fs};

use fp64_lab_results::{Evidence, Target};
use fp64_lab_runners::Translator;
use fp64_lab_source::write_disposable;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::lab::Lab;
use crate::notes;

/// Starts of the environment variables that steer a loader, a driver or a compiler.
const STEERING: [&str; 20] = [
    "ACO_",
    "AMD_",
    "ANGLE_",
    "CCC_",
    "D3D",
    "DYLD_",
    "FP64_LAB_",
    "GALLI",
    "INTEL_",
    "LD_",
    "LIBGL_",
    "LP_",
    "MESA_",
    "MTL_",
    "NIR_",
    "RADV_",
    "VK_",
    "WGPU_",
    "WINE",
    "__",
];
const KEY_BYTES: usize = 16;
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);
const PRUNED_EVERY: Duration = Duration::from_hours(24);
/// An empty file that is as old as the last pruning.
const PRUNED: &str = "pruned";

/// Answers from earlier runs of this very binary, in this environment. It may be switched off.
#[derive(Default)]
pub struct Cache {
    /// The folder, and a hash of what every key shares.
    place: Option<(PathBuf, String)>,
    hits: AtomicUsize,
}

/// One subject's answers on one target, by the hash of their question.
pub struct Shelf<'a, Answer> {
    cache: &'a Cache,
    file: Option<PathBuf>,
    answers: BTreeMap<String, Answer>,
    has_changed: bool,
}

/// A hash of everything that a value shows of itself.
pub fn fingerprint(value: impl Debug) -> String {
    hex::encode(&Sha256::digest(format!("{value:?}"))[..KEY_BYTES])
}

/// Clears out old files, unless that was done lately.
fn prune(folder: &Path) {
    let age = |file: &Path| fs::metadata(file).ok()?.modified().ok()?.elapsed().ok();
    let stamp = folder.join(PRUNED);
    if age(&stamp).is_some_and(|age| age < PRUNED_EVERY) {
        return;
    }
    _ = write_disposable(&stamp, &[]);
    // The user chooses the folder, so it may hold files of theirs.
    let is_ours = |file: &DirEntry| {
        hex::decode(file.file_name().as_encoded_bytes()).is_ok_and(|key| key.len() == KEY_BYTES)
    };
    let files = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(is_ours)
        .map(|file| file.path());
    files.filter(|file| age(file) > Some(KEPT_FOR)).for_each(|file| _ = fs::remove_file(file));
}

impl Cache {
    /// The user's cache, unless it is switched off, the answers are not `live` or the translator is another.
    pub fn open(lab: &Lab, live: bool) -> Self {
        let Translator::BuiltIn(layout) = lab.tools.translator else { return Self::default() };
        let place = || {
            let folder = fp64_lab_toolchains::process::cache_folder()?.join("results");
            let binary = fs::metadata(&lab.tools.lab).ok()?;
            let steers = |name: &str| STEERING.iter().any(|start| name.starts_with(start));
            let variables: BTreeMap<_, _> =
                env::vars_os().filter(|(name, _)| steers(&name.to_string_lossy())).collect();
            let build = (&lab.tools.lab, binary.len(), binary.modified().ok()?);
            let shared = (build, layout, lab.tools.time_limit, variables);
            prune(&folder);
            Some((folder, fingerprint(shared)))
        };
        let is_on = live && !lab.options.no_cache;
        Self { place: is_on.then(place).flatten(), hits: AtomicUsize::new(0) }
    }

    /// What is remembered of `subject` on `target`. A device that hides its version has nothing.
    pub fn shelf<Answer: DeserializeOwned>(
        &self,
        target: &Target,
        subject: &str,
    ) -> Shelf<'_, Answer> {
        let has_version = target.evidence != Evidence::Device
            || target.driver.is_some()
            || target.compiler.is_some();
        let place = self.place.as_ref().filter(|_| has_version);
        let file =
            place.map(|(folder, shared)| folder.join(fingerprint((shared, target, subject))));
        let stored =
            file.as_ref().and_then(|file| serde_json::from_slice(&fs::read(file).ok()?).ok());
        Shelf { cache: self, file, answers: stored.unwrap_or_default(), has_changed: false }
    }

    /// Says how much was remembered.
    pub fn close(self) {
        if let hits @ 1.. = self.hits.into_inner() {
            notes::note(format!(
                "{hits} results came from the cache; --no-cache measures them again"
            ));
        }
    }

    /// The one answer to `question`, from the cache or else from `work`, whose faults are not kept.
    pub fn answer<Answer: Clone + Serialize + DeserializeOwned, Fault>(
        &self,
        target: &Target,
        question: impl Debug,
        work: impl FnOnce() -> Result<Answer, Fault>,
    ) -> Result<Answer, Fault> {
        if self.place.is_none() {
            return work();
        }
        let question = fingerprint(question);
        let mut shelf = self.shelf::<Answer>(target, &question);
        if let Some(answer) = shelf.answers.remove(&question) {
            return Ok(answer);
        }
        let answer = work().inspect(|answer| shelf.remember(&question, answer));
        shelf.store();
        answer
    }
}

impl<Answer: Clone + Serialize> Shelf<'_, Answer> {
    /// The answers to some questions, if all are there.
    pub fn recall<'q>(
        &self,
        questions: impl IntoIterator<Item = &'q String>,
    ) -> Option<Vec<Answer>> {
        let answers = questions.into_iter().map(|question| self.answers.get(question).cloned());
        let answers: Vec<Answer> = answers.collect::<Option<_>>()?;
        self.cache.hits.fetch_add(answers.len(), Ordering::Relaxed);
        Some(answers)
    }

    /// Adds an answer. Faults must not be added, since they may not recur.
    pub fn remember(&mut self, question: &str, answer: &Answer) {
        if self.file.is_some() {
            self.answers.insert(question.to_owned(), answer.clone());
            self.has_changed = true;
        }
    }

    /// Stores what was added. A cache that cannot be written only costs time, so that is no error.
    pub fn store(self) {
        if let Some(file) = self.file.filter(|_| self.has_changed)
            && let Ok(json) = serde_json::to_vec(&self.answers)
        {
            _ = write_disposable(&file, &json);
        }
    }
}
