//! Chooses engines' ordinary shaders, by a rule that knows nothing of the audit.
//!
//! An engine's shaders are put in the order of their SHA-256, and the first few are taken.

use std::path::PathBuf;
use std::sync::OnceLock;

use sha2::{Digest, Sha256};

use crate::crates::{bevy, entry_points, fetched, pipelines, shaders_under};
use crate::scenes::{Shader, shaders_of};

/// Each engine that runs in Chromium: its name, its scenes, their argument, and how many to take.
const IN_BROWSER: [(&str, &str, &str, usize); 4] = [
    ("three", "three", "", 16),
    ("maplibre", "maplibre", "", 16),
    ("cesium", "cesium", "", 14),
    ("deck9", "deck", "9", 8),
];
const FROM_BEVY: usize = 18;
const FROM_VELLO: usize = 8;

/// A shader with one of these takes positions as high and low words, so it is not ordinary.
const SPLIT_POSITIONS: [&str; 2] = ["czm_translateRelativeToEye", "position64Low"];

/// A whole shader of an engine's.
pub struct Ordinary {
    /// `ENGINE/FILE`.
    pub name: String,
    pub text: String,
    /// For a shader in a crate, its file and then the options that it is read with.
    pub in_crate: Option<Vec<String>>,
}

impl Ordinary {
    fn digest(&self) -> [u8; 32] {
        Sha256::digest(&self.text).into()
    }

    /// 1 if it is in the first held-out set, or 0 if the search was developed on it.
    pub fn held_out(&self) -> usize {
        usize::from(self.digest()[31] % 2)
    }
}

/// The shaders that an engine's scenes give the browser.
pub fn assembled(engine: &str) -> &'static [Shader] {
    static SHOWN: [OnceLock<Vec<Shader>>; IN_BROWSER.len()] = [const { OnceLock::new() }; _];
    let at = IN_BROWSER.iter().position(|(name, ..)| *name == engine).unwrap();
    SHOWN[at].get_or_init(|| shaders_of(IN_BROWSER[at].1, IN_BROWSER[at].2))
}

fn first(count: usize, all: impl Iterator<Item = Ordinary>) -> Vec<Ordinary> {
    let is_plain = |one: &Ordinary| !SPLIT_POSITIONS.iter().any(|name| one.text.contains(name));
    let mut plain = Vec::from_iter(all.filter(is_plain));
    assert!(plain.len() >= count, "an engine has only {} shaders", plain.len());
    plain.sort_by_cached_key(Ordinary::digest);
    plain.truncate(count);
    plain
}

fn in_crates(engine: &str, folders: &[PathBuf], table: &str, count: usize) -> Vec<Ordinary> {
    let files = folders.iter().flat_map(|folder| shaders_under(folder));
    let shader = |file: PathBuf| {
        let mut arguments = vec![file.display().to_string()];
        arguments.extend(pipelines(table, &file).swap_remove(0));
        arguments.extend(folders.iter().map(|folder| format!("-I{}", folder.display())));
        Ordinary {
            name: format!("{engine}/{}", file.file_name().unwrap().display()),
            text: std::fs::read_to_string(file).unwrap(),
            in_crate: Some(arguments),
        }
    };
    first(count, files.filter(|file| !entry_points(file).is_empty()).map(shader))
}

/// The chosen shaders that engines assemble in a browser. All are GLSL.
pub fn from_browser() -> Vec<Ordinary> {
    let of_engine = |(engine, _, _, count): (&str, &str, &str, usize)| {
        let shader = |shader: &Shader| Ordinary {
            name: format!("{engine}/{}", shader.file()),
            text: shader.text.clone(),
            in_crate: None,
        };
        first(count, assembled(engine).iter().map(shader))
    };
    IN_BROWSER.into_iter().flat_map(of_engine).collect()
}

/// All of the chosen shaders.
pub fn all() -> Vec<Ordinary> {
    let vello = [fetched("vello_shaders", "0.12.1")];
    let mut all = from_browser();
    all.extend(in_crates("bevy", &bevy("0.20.1"), include_str!("../imports/bevy.txt"), FROM_BEVY));
    all.extend(in_crates("vello", &vello, include_str!("../imports/vello.txt"), FROM_VELLO));
    all
}
