//! The raw results that a page saves: words, adapters, and its own verdicts to fall back on.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;

use fp64_lab_kernel::{Fault, Job, Stage};
use fp64_lab_results::{Cause, Cell, Target, Verdict, slug};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::adapter::{browser, device_label};
use crate::header::{PROBES_FORMAT, SURVEY_FORMAT};
use crate::packing::{padded, to_words, unpack};
use crate::{Adapter, Api, Header};

/// The most words that a file may unpack to: 1 GiB.
const MAX_WORDS: u64 = 1 << 28;
/// How a page starts its file, which tells one that was cut short from any other.
const FIRST_KEY: &str = r#"{"page_format":"#;

/// Why raw results cannot be read.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum RecordingError {
    #[error(
        "its page has format {0}, which this fp64-lab does not read; use the one that wrote it"
    )]
    OtherFormat(u64),
    #[error("it is truncated or damaged ({0}); save it from the page again")]
    Damaged(String),
    #[error("it unpacks to more than 1 GiB; write the page with fewer flavors or probes")]
    TooLarge,
}

fn damaged(why: impl ToString) -> RecordingError {
    RecordingError::Damaged(why.to_string())
}

/// What one browser saved.
pub struct Recording {
    /// What the page tested.
    pub header: Header,
    /// When the run started, in RFC 3339.
    pub started: String,
    /// The answers of each API and stage that the browser had.
    pub tracks: Vec<Track>,
    /// Every job, in the order in which the page ran them.
    pub jobs: Vec<SavedJob>,
}

/// One job of a page.
pub struct SavedJob {
    /// Its [`crate::job_digest`].
    pub digest: String,
    /// Its lanes' output, without padding, from the first track that gave any.
    pub words: Option<Arc<[u32]>>,
}

/// The answers of one API and stage.
pub struct Track {
    /// The API.
    pub api: Api,
    /// The stage.
    pub stage: Stage,
    /// What gave them.
    pub target: Target,
    answers: HashMap<String, Result<Arc<[u32]>, Fault>>,
    verdicts: Verdicts,
}

/// The page's own verdicts, by flavor and then by probe.
type Verdicts = HashMap<String, HashMap<String, Judgement>>;

#[derive(Clone, Deserialize)]
struct Judgement {
    verdict: Verdict,
    detail: String,
    bits: Option<f64>,
    #[serde(default)]
    judged: usize,
    #[serde(default)]
    failed: usize,
}

#[derive(Deserialize)]
struct Marked {
    page_format: u64,
}

#[derive(Deserialize)]
struct File {
    #[serde(flatten)]
    header: Header,
    started: String,
    user_agent: String,
    device_name: String,
    targets: Vec<SavedTarget>,
    blocks: Vec<Block>,
    words: String,
}

#[derive(Deserialize)]
struct SavedTarget {
    api: Api,
    stage: Stage,
    adapter: Adapter,
    /// By each job's digest, the number of the block that is its output.
    #[serde(deserialize_with = "in_order")]
    answers: Answers,
    #[serde(default)]
    verdicts: Verdicts,
}

type Answers = Vec<(String, Result<usize, Fault>)>;

/// Reads an object's entries in the order of the file, which is the order in which they ran.
fn in_order<'de, D: Deserializer<'de>>(from: D) -> Result<Answers, D::Error> {
    struct Entries;
    impl<'de> Visitor<'de> for Entries {
        type Value = Answers;

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str("an answer for each job")
        }

        fn visit_map<Map: MapAccess<'de>>(self, mut map: Map) -> Result<Answers, Map::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }
    from.deserialize_map(Entries)
}

/// One distinct output. It is saved as its XOR with an earlier block, if it has a base.
#[derive(Deserialize)]
struct Block {
    length: u32,
    base: Option<usize>,
}

impl Recording {
    /// Reads a file's text, or gives `None` if no page saved it.
    pub fn parse(text: &str) -> Option<Result<Self, RecordingError>> {
        let page_format = match serde_json::from_str(text) {
            Ok(Marked { page_format }) => page_format,
            Err(error) => return text.starts_with(FIRST_KEY).then(|| Err(damaged(error))),
        };
        if ![PROBES_FORMAT, SURVEY_FORMAT].map(u64::from).contains(&page_format) {
            return Some(Err(RecordingError::OtherFormat(page_format)));
        }
        Some(serde_json::from_str(text).map_err(damaged).and_then(File::read))
    }
}

impl File {
    fn read(self) -> Result<Recording, RecordingError> {
        let started = humantime::parse_rfc3339(&self.started).map_err(damaged)?;
        let routes: BTreeSet<_> = self.targets.iter().map(|one| (one.api, one.stage)).collect();
        if routes.len() != self.targets.len() {
            return Err(damaged("it has one API and stage twice"));
        }
        let outputs = self.outputs()?;
        let tracks = self.targets.iter().map(|saved| self.track(saved, &outputs));
        let tracks: Vec<Track> = tracks.collect::<Result<_, _>>()?;
        let job = |digest: &String| SavedJob {
            words: tracks.iter().find_map(|track| track.answers.get(digest)?.clone().ok()),
            digest: digest.clone(),
        };
        Ok(Recording {
            jobs: self.order().into_iter().map(job).collect(),
            tracks,
            started: humantime::format_rfc3339_seconds(started).to_string(),
            header: self.header,
        })
    }

    /// The jobs of all tracks in one sequence. Each track has some of them, in the page's order.
    fn order(&self) -> Vec<&String> {
        let mut tracks: Vec<&Answers> = self.targets.iter().map(|saved| &saved.answers).collect();
        tracks.sort_by_key(|answers| std::cmp::Reverse(answers.len()));
        // A job that the longer tracks lack goes after the one that it follows in its own.
        let mut places: HashMap<&String, (usize, usize)> = HashMap::new();
        for (number, answers) in tracks.into_iter().enumerate() {
            let mut last = 0;
            for (position, (job, _)) in answers.iter().enumerate() {
                let new = if number == 0 { (position + 1, 0) } else { (last, places.len()) };
                last = places.entry(job).or_insert(new).0;
            }
        }
        let mut jobs: Vec<&String> = places.keys().copied().collect();
        jobs.sort_by_key(|job| places[job]);
        jobs
    }

    fn outputs(&self) -> Result<Vec<Arc<[u32]>>, RecordingError> {
        let words: u64 = self.blocks.iter().map(|block| u64::from(block.length)).sum();
        if words > MAX_WORDS {
            return Err(RecordingError::TooLarge);
        }
        let bytes = unpack(&self.words, words * size_of::<u32>() as u64).map_err(damaged)?;
        let mut rest = &bytes[..];
        let mut outputs: Vec<Arc<[u32]>> = Vec::new();
        for block in &self.blocks {
            let (own, later) = rest.split_at(block.length as usize * size_of::<u32>());
            let mut words = to_words(own);
            if let Some(base) = block.base {
                let base = outputs.get(base).filter(|base| base.len() == words.len());
                let base = base.ok_or_else(|| damaged("a block's base does not fit it"))?;
                words.iter_mut().zip(base.iter()).for_each(|(word, base)| *word ^= base);
            }
            outputs.push(words.into());
            rest = later;
        }
        Ok(outputs)
    }

    fn track(&self, saved: &SavedTarget, outputs: &[Arc<[u32]>]) -> Result<Track, RecordingError> {
        let output = |block: usize| outputs.get(block).ok_or_else(|| damaged("a block is missing"));
        let answers = saved.answers.iter().map(|(job, answer)| match answer {
            Ok(block) => Ok((job.clone(), Ok(output(*block)?.clone()))),
            Err(fault) => Ok((job.clone(), Err(fault.clone()))),
        });
        let answers = answers.collect::<Result<_, _>>()?;
        let (target, verdicts) = (self.target(saved), saved.verdicts.clone());
        Ok(Track { api: saved.api, stage: saved.stage, target, answers, verdicts })
    }

    fn target(&self, SavedTarget { api, stage, adapter, .. }: &SavedTarget) -> Target {
        let (name, version) = browser(&self.user_agent);
        let browser = format!("{name} {version}");
        let translator = match api {
            Api::Webgpu => browser.trim(),
            Api::Webgl2 => &self.header.translator,
        };
        let target = adapter.target(format!("browser-{api}"), *stage, translator);
        // Phones hide their model, so only the name that was typed tells two of them apart.
        let device = device_label(&self.device_name);
        let variant = slug(&format!("{device} {name} {} {stage}", adapter.label()));
        Target { variant: Some(variant), compiler: Some(self.user_agent.clone()), ..target }
    }
}

impl Track {
    /// What the page got for the job that has this digest, as `job`'s output.
    pub fn answer(&self, digest: &str, job: &Job) -> Result<Vec<u32>, Fault> {
        padded(job, self.words(digest)?)
    }

    /// Whether the page had that job for this API and stage.
    pub fn has(&self, digest: &str) -> bool {
        self.answers.contains_key(digest)
    }

    /// What the page got for that job: each lane's words, without padding.
    pub fn words(&self, digest: &str) -> Result<&[u32], Fault> {
        match self.answers.get(digest) {
            Some(answer) => answer.as_deref().map_err(Clone::clone),
            None => Err(Fault::Unsupported("the page did not have this kernel".to_owned())),
        }
    }

    /// The page's own verdict, which it has for the probes that are expressions.
    pub fn own_verdict(&self, flavor: &str, probe: &str) -> Option<Cell> {
        let Judgement { verdict, detail, bits, judged, failed } =
            self.verdicts.get(flavor)?.get(probe)?.clone();
        let cell =
            |cause, why| Cell::without_answer([flavor, probe, &self.target.id()], cause, why);
        Some(match verdict {
            Verdict::Error => cell(Cause::Failed, detail),
            Verdict::Skipped => cell(Cause::Unsupported, detail),
            Verdict::Pass | Verdict::Fail => {
                let said = cell(Cause::Failed, format!("as the page judged it: {detail}"));
                Cell { verdict, bits, judged, failed, cause: None, ..said }
            }
        })
    }
}
