//! Asks each realm of the page for what it holds, and makes one capture of it.

use std::collections::BTreeMap;
use std::time::Instant;

use fp64_lab_capture::{Api, Capture, Draw, Entry, Program, Texture};
use fp64_lab_kernel::Stage;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::Cause;
use crate::names::Names;
use crate::needs::{self, Needs};
use crate::watch::{Realm, Watch};

/// A stage as the page gave it to the browser.
#[derive(Deserialize)]
pub(crate) struct HeldStage {
    pub text: String,
    pub label: Option<String>,
    pub entry_point: Option<String>,
    #[serde(default)]
    pub overrides: BTreeMap<String, f64>,
}

#[derive(Deserialize)]
pub(crate) struct HeldProgram {
    pub api: Api,
    pub vertex: Option<HeldStage>,
    pub fragment: Option<HeldStage>,
    pub compute: Option<HeldStage>,
    #[serde(default)]
    has_drawn: bool,
}

#[derive(Deserialize)]
struct Sample {
    draws: Vec<Draw>,
    /// The draws of the last frame that were not kept, and are not known to repeat one that was.
    left_out: u64,
}

#[derive(Deserialize)]
struct Samples {
    /// One for each program.
    samples: Vec<Sample>,
    textures: Vec<Texture>,
    missing: Vec<String>,
}

impl HeldProgram {
    /// Each stage that it has, with its entry point.
    pub fn stages(&self) -> impl Iterator<Item = (Stage, &HeldStage, String)> {
        let stages = [
            (Stage::Vertex, &self.vertex),
            (Stage::Fragment, &self.fragment),
            (Stage::Compute, &self.compute),
        ];
        stages.into_iter().filter_map(|(stage, held)| {
            let held = held.as_ref()?;
            let entry_point = held.entry_point.clone().unwrap_or_else(|| match self.api {
                Api::Webgpu => needs::only_entry_point(&held.text, stage),
                _ => "main".to_owned(),
            });
            Some((stage, held, entry_point))
        })
    }

    fn needs(&self) -> Needs {
        let stages = Vec::from_iter(self.stages().map(|(_, held, name)| (&held.text[..], name)));
        match (self.api, &stages[..]) {
            _ if !self.has_drawn => Needs::default(),
            (Api::Webgl1 | Api::Webgl2, [(vertex, _), (fragment, _)]) => {
                needs::of_glsl(vertex, fragment)
            }
            _ => needs::of_wgsl(&Vec::from_iter(
                stages.iter().map(|(text, name)| (*text, &name[..])),
            )),
        }
    }

    fn listed(&self, names: &Names) -> Program {
        let entry = |wanted: Stage| {
            let (stage, held, entry_point) = self.stages().find(|(stage, ..)| *stage == wanted)?;
            let file = names.file(self.api, stage, held);
            Some(Entry { file, entry_point, overrides: held.overrides.clone() })
        };
        let [vertex, fragment, compute] =
            [Stage::Vertex, Stage::Fragment, Stage::Compute].map(entry);
        Program { name: names.program(self), api: self.api, vertex, fragment, compute }
    }
}

fn ask<T: DeserializeOwned>(watch: &mut Watch, realm: &Realm, call: &str) -> Result<T, Cause> {
    let params = json!({ "expression": format!("fp64LabRecorder.{call}"), "contextId": realm.1 });
    let answer =
        watch.evaluate(&realm.0, params, "the draws to be read back")?.map_err(Cause::Recorder)?;
    serde_json::from_str(answer.as_str().unwrap_or_default())
        .map_err(|why| Cause::Recorder(why.to_string()))
}

/// Ends the recording, and gives the capture.
pub(crate) fn assemble(watch: &mut Watch, page: String) -> Result<Capture, Cause> {
    watch.deadline = Instant::now() + watch.timeout;
    // The page's drawing is about to be disabled, and it may well throw.
    watch.ignores_errors = true;
    let blocked = watch.visit.blocked().iter().map(ToString::to_string).collect();
    let mut realms = Vec::new();
    for realm in Vec::from_iter(watch.realms.keys().cloned()) {
        let programs: Vec<HeldProgram> = ask(watch, &realm, "stop()")?;
        let needs = json!(Vec::from_iter(programs.iter().map(HeldProgram::needs)));
        let samples: Samples = ask(watch, &realm, &format!("sample({needs})"))?;
        realms.push((programs, samples));
    }
    let names = Names::of(realms.iter().flat_map(|(programs, _)| programs));
    let mut capture = Capture { page, blocked, ..Capture::default() };
    let (mut programs, mut draws) = (BTreeMap::new(), Vec::new());
    let mut left_out = BTreeMap::<String, u64>::new();
    for (held, Samples { samples, textures, missing }) in &realms {
        watch.missing.extend(missing.iter().cloned());
        for (held, sample) in held.iter().zip(samples) {
            let program = held.listed(&names);
            for (entry, (_, stage, _)) in program.entries().zip(held.stages()) {
                capture.shaders.insert(entry.file.clone(), stage.text.clone());
            }
            let named =
                |draw: &Draw| (Draw { program: program.name.clone(), ..draw.clone() }, textures);
            draws.extend(sample.draws.iter().map(named));
            *left_out.entry(program.name.clone()).or_default() += sample.left_out;
            programs.insert(program.name.clone(), program);
        }
    }
    capture.programs = programs.into_values().collect();
    // The order in which a page makes its programs often depends on the network.
    draws.sort_by(|(first, _), (second, _)| first.program.cmp(&second.program));
    for (draw, textures) in draws {
        add_draw(&mut capture, draw, textures)?;
    }
    if capture.draws.is_empty() {
        return Err(Cause::NothingDrawn);
    }
    let unkept = left_out.iter().filter(|(_, count)| **count > 0).map(|(name, count)| {
        format!("{count} of the draws of `{name}` are left out. --draws keeps more")
    });
    capture.missing = watch.missing.iter().cloned().chain(unkept).collect();
    Ok(capture)
}

/// Adds a draw that refers to a realm's `textures`, unless the capture has the same one.
fn add_draw(capture: &mut Capture, mut draw: Draw, textures: &[Texture]) -> Result<(), Cause> {
    for place in draw.textures.values_mut() {
        let texture =
            textures.get(*place).ok_or_else(|| Cause::Recorder("a texture is lost".into()))?;
        *place = capture.textures.iter().position(|known| known == texture).unwrap_or_else(|| {
            capture.textures.push(texture.clone());
            capture.textures.len() - 1
        });
    }
    if !capture.draws.contains(&draw) {
        capture.draws.push(draw);
    }
    Ok(())
}
