//! Names a capture's files and programs, by their contents and never by their order.

use std::collections::{BTreeMap, BTreeSet};

use fp64_lab_capture::Api;
use fp64_lab_kernel::Stage;
use sha2::{Digest, Sha256};

use crate::assemble::{HeldProgram, HeldStage};

const MAX_LABEL_LENGTH: usize = 48;
const DIGEST_BYTES: usize = 4;
/// Windows takes a file with one of these names for a device, with or without a digit.
const DEVICES: [&str; 6] = ["aux", "com", "con", "lpt", "nul", "prn"];

/// A thing to be named: the kind of name, the page's label made plain, and a digest of its contents.
type Named = (&'static str, String, String);

/// The names in one capture. A label serves alone if it tells its bearer from all others.
pub(crate) struct Names {
    digests: BTreeMap<(&'static str, String), BTreeSet<String>>,
    /// The label that a text goes by, where the page gave it several.
    labels: BTreeMap<(&'static str, String), String>,
}

/// The words of a label, in lower case with hyphens. Of a path or an address only the end is kept.
fn plain_label(label: Option<&str>) -> String {
    let path = label.unwrap_or_default().split(['?', '#']).next().unwrap_or_default();
    let end = path.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
    let words = end.split(|c: char| !c.is_ascii_alphanumeric());
    let is_telling = |word: &&str| !matches!(*word, "" | "vertex" | "fragment" | "shader" | "wgsl");
    let joined =
        format!("{:.MAX_LABEL_LENGTH$}", Vec::from_iter(words.filter(is_telling)).join("-"));
    if DEVICES.contains(&joined.trim_end_matches(char::is_numeric)) {
        String::new()
    } else {
        joined
    }
}

fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

fn of_file(api: Api, stage: Stage, held: &HeldStage) -> Named {
    let extension = match (api, stage) {
        (Api::Webgpu, _) => "wgsl",
        (_, Stage::Vertex) => "vert",
        _ => "frag",
    };
    (extension, plain_label(held.label.as_deref()), digest(&held.text))
}

fn of_program(program: &HeldProgram) -> Named {
    let stages = program.stages().map(|(stage, held, entry_point)| {
        format!(
            "{stage} {} {entry_point} {}",
            digest(&held.text),
            serde_json::json!(held.overrides)
        )
    });
    let contents = format!("{:?} {}", program.api, Vec::from_iter(stages).join(" "));
    let label = program.stages().next().and_then(|(_, held, _)| held.label.as_deref());
    ("program", plain_label(label), digest(&contents))
}

impl Names {
    pub fn of<'p>(programs: impl Iterator<Item = &'p HeldProgram>) -> Self {
        let all = programs.flat_map(|program| {
            let files = program.stages().map(|(stage, held, _)| of_file(program.api, stage, held));
            files.chain([of_program(program)])
        });
        let sorted = BTreeSet::from_iter(all);
        let labels = BTreeMap::from_iter(
            sorted.into_iter().map(|(kind, label, digest)| ((kind, digest), label)),
        );
        let mut digests = BTreeMap::<_, BTreeSet<_>>::new();
        for ((kind, digest), label) in &labels {
            digests.entry((*kind, label.clone())).or_default().insert(digest.clone());
        }
        Self { digests, labels }
    }

    fn stem(&self, (kind, _, digest): Named, unlabelled: &str) -> String {
        let label = &self.labels[&(kind, digest.clone())];
        let short = &digest[..DIGEST_BYTES * 2];
        match self.digests[&(kind, label.clone())].len() {
            _ if label.is_empty() => format!("{unlabelled}_{short}"),
            1 => label.clone(),
            _ => format!("{label}_{short}"),
        }
    }

    pub fn file(&self, api: Api, stage: Stage, held: &HeldStage) -> String {
        let named @ (extension, ..) = of_file(api, stage, held);
        format!("{}.{extension}", self.stem(named, "shader"))
    }

    pub fn program(&self, program: &HeldProgram) -> String {
        self.stem(of_program(program), "program")
    }
}
