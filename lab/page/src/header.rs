//! What a page tests, which it copies to the start of the results that it saves.

use std::collections::BTreeMap;

use fp64_lab_kernel::Job;
use fp64_lab_results::{FlavorInfo, ProbeInfo, Results};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::packing::{digest, to_bytes};

/// The version of the raw results that a page of probes saves.
pub(crate) const PROBES_FORMAT: u32 = 1;
/// The version of those that have a survey. A lab that knows only probes must not take them as empty.
pub(crate) const SURVEY_FORMAT: u32 = 2;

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
    /// What it asks about the user's own functions or draws, in place of flavors and probes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub survey: Option<Value>,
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
            page_format: PROBES_FORMAT,
            lab_version: results.lab_version.clone(),
            translator: translator.to_owned(),
            flavors: flavors.iter().map(|one| (one.name.clone(), one.digest.clone())).collect(),
            probes: probes.iter().map(|one| (one.name.clone(), probe_digest(one))).collect(),
            contents: Some(Contents { flavors: flavors.clone(), probes: probes.clone(), jobs }),
            survey: None,
        }
    }

    /// The header of a page that has a survey, which `web/survey-types.d.ts` describes.
    pub fn of_survey(translator: &str, survey: Value) -> Self {
        Self {
            page_format: SURVEY_FORMAT,
            lab_version: env!("CARGO_PKG_VERSION").to_owned(),
            translator: translator.to_owned(),
            flavors: BTreeMap::new(),
            probes: BTreeMap::new(),
            contents: None,
            survey: Some(survey),
        }
    }

    /// Whether the page had this probe, with the same expression and inputs.
    pub fn has_probe(&self, probe: &ProbeInfo) -> bool {
        self.probes.get(&probe.name) == Some(&probe_digest(probe))
    }
}
