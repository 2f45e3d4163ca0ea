//! Remembers what a runner answered, so that a second run repeats only what has changed.

mod key;

use std::collections::BTreeMap;
use std::fs::DirEntry;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{env, fs};

use fp64_lab_results::{Evidence, Target};
use fp64_lab_runners::Translator;
use fp64_lab_storage::write_disposable;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::key::KEY_BYTES;
pub use self::key::cache_key;
use crate::lab::Lab;
use crate::notes;
use crate::settings::Policy;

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

/// One subject's answers on one target, by their keys.
pub struct CacheFile<'a, Answer> {
    cache: &'a Cache,
    path: Option<PathBuf>,
    answers: BTreeMap<String, Answer>,
    has_changed: bool,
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
    /// The user's cache, unless it is switched off or the translator is not the built-in one.
    pub fn open(lab: &Lab, policy: Policy) -> Self {
        let Translator::BuiltIn(layout) = lab.tools.translator else { return Self::default() };
        let place = || {
            let folder = fp64_lab_storage::cache_folder()?.join("results");
            let binary = fs::metadata(&lab.tools.lab).ok()?;
            let steers = |name: &str| STEERING.iter().any(|start| name.starts_with(start));
            let variables: BTreeMap<_, _> =
                env::vars_os().filter(|(name, _)| steers(&name.to_string_lossy())).collect();
            let build = (&lab.tools.lab, binary.len(), binary.modified().ok()?);
            let shared = (build, layout, lab.tools.time_limit, variables);
            prune(&folder);
            Some((folder, cache_key(shared)))
        };
        Self { place: (!policy.no_cache).then(place).flatten(), hits: AtomicUsize::new(0) }
    }

    /// What is remembered of `subject` on `target`. A device that hides its version has nothing.
    pub fn file<Answer: DeserializeOwned>(
        &self,
        target: &Target,
        subject: &str,
    ) -> CacheFile<'_, Answer> {
        let has_version = target.evidence != Evidence::Device
            || target.driver.is_some()
            || target.compiler.is_some();
        let place = self.place.as_ref().filter(|_| has_version);
        let path = place.map(|(folder, shared)| folder.join(cache_key((shared, target, subject))));
        let stored =
            path.as_ref().and_then(|path| serde_json::from_slice(&fs::read(path).ok()?).ok());
        CacheFile { cache: self, path, answers: stored.unwrap_or_default(), has_changed: false }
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
        question: impl Hash,
        work: impl FnOnce() -> Result<Answer, Fault>,
    ) -> Result<Answer, Fault> {
        if self.place.is_none() {
            return work();
        }
        let question = cache_key(question);
        let mut file = self.file::<Answer>(target, &question);
        if let Some(answer) = file.answers.remove(&question) {
            return Ok(answer);
        }
        let answer = work().inspect(|answer| file.insert(&question, answer));
        file.save();
        answer
    }
}

impl<Answer: Clone + Serialize> CacheFile<'_, Answer> {
    /// The answers under some keys, if all are there.
    pub fn get_all<'q>(&self, keys: impl IntoIterator<Item = &'q String>) -> Option<Vec<Answer>> {
        let answers = keys.into_iter().map(|key| self.answers.get(key).cloned());
        let answers: Vec<Answer> = answers.collect::<Option<_>>()?;
        self.cache.hits.fetch_add(answers.len(), Ordering::Relaxed);
        Some(answers)
    }

    /// The answer under a key, if it is there and still `holds`.
    pub fn get_if(&self, key: &str, holds: impl FnOnce(&Answer) -> bool) -> Option<Answer> {
        let answer = self.answers.get(key).filter(|answer| holds(answer))?;
        self.cache.hits.fetch_add(1, Ordering::Relaxed);
        Some(answer.clone())
    }

    /// Adds an answer. Faults must not be added, since they may not recur.
    pub fn insert(&mut self, key: &str, answer: &Answer) {
        if self.path.is_some() {
            self.answers.insert(key.to_owned(), answer.clone());
            self.has_changed = true;
        }
    }

    /// Stores what was added. A cache that cannot be written only costs time, so that is no error.
    pub fn save(self) {
        if let Some(path) = self.path.filter(|_| self.has_changed)
            && let Ok(json) = serde_json::to_vec(&self.answers)
        {
            _ = write_disposable(&path, &json);
        }
    }
}
