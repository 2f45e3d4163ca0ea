//! What a page tests, which it copies to the start of the results that it saves.

use std::collections::BTreeMap;

use fp64_lab_kernel::Job;
use fp64_lab_results::{FlavorInfo, ProbeInfo, Results};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::packing::{digest, to_bytes};

/// The version of raw results that this build's pages save, and the only one that it reads.
pub(crate) const PAGE_FORMAT: u32 = 1;

/// What a page tests.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    page_format: u32,
    /// The version of fp64-lab that wrote the page.
    pub lab_version: String,
    /// What wrote the GLSL.
    pub translator: String,
    /// Each flavor's digest, by its name.
    pub flavors: BTreeMap<String, String>,
    /// A digest of each probe's expression and inputs, by its name.
    pub probes: BTreeMap<String, String>,
    /// The rest of what it tests. Pages from the first release do not say.
    #[serde(default)]
    pub contents: Option<Contents>,
}

/// What lets a later fp64-lab, or the same one after an edit, tell what the page's answers are to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contents {
    /// The flavors, as they were.
    pub flavors: Vec<FlavorInfo>,
    /// The probes, as they were.
    pub probes: Vec<ProbeInfo>,
    /// Each job's digest.
    pub jobs: JobDigests,
}

/// Jobs' digests by their flavor's name, and then by their [`question_digest`].
pub type JobDigests = BTreeMap<String, BTreeMap<String, String>>;

/// What a job asks, whatever code answers it: its probes, its inputs and the size of its output.
pub fn question_digest<'a>(probes: impl Iterator<Item = &'a ProbeInfo>, job: &Job) -> String {
    let probes: Vec<_> = probes.map(|probe| (&probe.name, probe_digest(probe))).collect();
    let parts = json!([probes, digest(&to_bytes(&job.input)), job.kernel.output_words]);
    digest(parts.to_string().as_bytes())
}

fn probe_digest(ProbeInfo { expr, promoted, digest: inputs, .. }: &ProbeInfo) -> String {
    digest(format!("{expr};{};{inputs}", promoted.join(",")).as_bytes())
}

impl Header {
    /// The header of a page with these results' flavors and probes.
    pub fn new(results: &Results, translator: &str, jobs: JobDigests) -> Self {
        let Results { flavors, probes, .. } = results;
        Self {
            page_format: PAGE_FORMAT,
            lab_version: results.lab_version.clone(),
            translator: translator.to_owned(),
            flavors: flavors.iter().map(|one| (one.name.clone(), one.digest.clone())).collect(),
            probes: probes.iter().map(|one| (one.name.clone(), probe_digest(one))).collect(),
            contents: Some(Contents { flavors: flavors.clone(), probes: probes.clone(), jobs }),
        }
    }

    /// Whether the page had this probe, with the same expression and inputs.
    pub fn has_probe(&self, probe: &ProbeInfo) -> bool {
        self.probes.get(&probe.name) == Some(&probe_digest(probe))
    }
}
