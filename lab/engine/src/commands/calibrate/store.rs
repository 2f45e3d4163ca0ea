//! The folder that holds the samples and the model.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fp64_lab_cost::{Model, Sample};
use fp64_lab_results::write_atomically;
use fp64_lab_source::read_text;

/// What was timed, as a JSON string, and then one sample on each line.
const SAMPLES_FILE: &str = "samples.jsonl";
const MODEL_FILE: &str = "model.json";

pub(super) struct Store {
    folder: PathBuf,
    timed_on: String,
    pub samples: Vec<Sample>,
}

impl Store {
    /// The folder's samples, if it has any. They must be of the same FXC on the same system.
    pub fn open(folder: &Path, timed_on: &str) -> Result<Self> {
        if !folder.join(SAMPLES_FILE).exists() {
            let (folder, timed_on) = (folder.to_owned(), timed_on.to_owned());
            return Ok(Self { folder, timed_on, samples: Vec::new() });
        }
        let store = Self::load(folder)?;
        ensure!(
            store.timed_on == timed_on,
            "{} holds timings of {}, and this is {timed_on}; name another folder",
            folder.display(),
            store.timed_on
        );
        Ok(store)
    }

    pub fn load(folder: &Path) -> Result<Self> {
        let file = folder.join(SAMPLES_FILE);
        let text = read_text(&file)?;
        let (timed_on, samples) = text.split_once('\n').unwrap_or_default();
        let parse = || -> serde_json::Result<_> {
            let samples = samples.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
            let timed_on = serde_json::from_str(timed_on)?;
            Ok(Self { folder: folder.to_owned(), timed_on, samples })
        };
        parse().with_context(|| format!("{} is not a file of samples", file.display()))
    }

    /// Adds a sample, in place of any with its name or its HLSL.
    pub fn insert(&mut self, new: Sample) {
        self.samples.retain(|old| old.name != new.name && old.run.digest != new.run.digest);
        self.samples.push(new);
    }

    pub fn save(&mut self) -> Result<()> {
        self.samples.sort_by(|a, b| (&a.project, &a.name).cmp(&(&b.project, &b.name)));
        let mut text = serde_json::to_string(&self.timed_on)? + "\n";
        for sample in &self.samples {
            text += &(serde_json::to_string(sample)? + "\n");
        }
        Ok(write_atomically(&self.folder.join(SAMPLES_FILE), text.as_bytes())?)
    }

    /// Fits the model, and writes it.
    pub fn fit(self) -> Result<Model> {
        let model = Model::fit(self.timed_on, &self.samples)?;
        let json = serde_json::to_string_pretty(&model)? + "\n";
        write_atomically(&self.folder.join(MODEL_FILE), json.as_bytes())?;
        Ok(model)
    }
}
