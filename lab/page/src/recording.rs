//! The raw results that a page saves: words and adapters, and no verdicts.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use fp64_lab_kernel::{Fault, Job, Stage};
use fp64_lab_results::{Target, slug};
use serde::Deserialize;

use crate::adapter::browser;
use crate::header::PAGE_FORMAT;
use crate::packing::{job_digest, padded, to_words, unpack};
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
        "its page has format {0}, and this fp64-lab reads {PAGE_FORMAT}; use the one that wrote it"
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
    answers: HashMap<String, Result<usize, Fault>>,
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
        if page_format != u64::from(PAGE_FORMAT) {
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
        Ok(Recording {
            tracks: tracks.collect::<Result<_, _>>()?,
            started: humantime::format_rfc3339_seconds(started).to_string(),
            header: self.header,
        })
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
        Ok(Track { api: saved.api, stage: saved.stage, target: self.target(saved), answers })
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
        let variant = slug(&format!("{} {name} {} {stage}", self.device_name, adapter.label()));
        Target { variant: Some(variant), compiler: Some(self.user_agent.clone()), ..target }
    }
}

impl Track {
    /// What the page got for a job.
    pub fn answer(&self, job: &Job) -> Result<Vec<u32>, Fault> {
        match self.answers.get(&job_digest(job)) {
            Some(answer) => padded(job, &answer.clone()?),
            None => Err(Fault::Unsupported("the page did not have this kernel".to_owned())),
        }
    }
}
