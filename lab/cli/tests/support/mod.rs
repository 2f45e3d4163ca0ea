//! Runs the real binary in a temporary project.

mod server;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
pub use server::{Response, Server};

/// A small library of a user's own: a struct for its values, and a guard behind a define.
pub const LIBRARY: &str = "\
struct Pair { hi: f32, lo: f32 }
struct Knobs { one: f32, spare: f32 }
@group(3) @binding(0) var<uniform> knobs: Knobs;

fn keep(x: f32) -> f32 {
#ifdef FENCED
    return bitcast<f32>(bitcast<u32>(x) | (bitcast<u32>(knobs.one) ^ 0x3f800000u));
#else
    return x;
#endif
}

fn two_sum(x: f32, y: f32) -> Pair {
    let a = keep(x); let b = keep(y); let sum = keep(a + b);
    let b_kept = keep(sum - a);
    return Pair(sum, keep(keep(a - keep(sum - b_kept)) + keep(b - b_kept)));
}

fn plus(a: Pair, b: Pair) -> Pair {
    let high = two_sum(a.hi, b.hi);
    let low = two_sum(a.lo, b.lo);
    let middle = two_sum(high.hi, keep(high.lo + low.hi));
    return two_sum(middle.hi, keep(middle.lo + low.lo));
}
";

/// A configuration for [`LIBRARY`] with its guard on.
pub const CONFIG: &str = r#"
[flavors.mine]
source = "mine.wgsl"
defines = ["FENCED"]
ops = { add = "plus" }
uniforms = { "knobs.one" = 1.0 }
bits = { add = 46 }
immune = true
"#;

/// This repository's top folder.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().to_owned()
}

/// A folder that the binary runs in.
pub struct Project {
    folder: tempfile::TempDir,
    hides_fxc: bool,
}

/// What a finished command did.
pub struct Ran {
    /// Its exit status.
    pub status: i32,
    /// Its standard output.
    pub out: String,
    /// Its standard error.
    pub err: String,
}

impl Project {
    /// A folder with nothing in it.
    pub fn empty() -> Self {
        let folder = tempfile::Builder::new().prefix("fp64 lab ").tempdir().unwrap();
        Self { folder, hides_fxc: false }
    }

    /// The same project for a test of predictions, which the machine's FXC would overrule.
    pub fn without_fxc(self) -> Self {
        Self { hides_fxc: true, ..self }
    }

    /// A folder with [`LIBRARY`] and [`CONFIG`].
    pub fn with_library() -> Self {
        let project = Self::empty();
        project.write("mine.wgsl", LIBRARY);
        project.write("fp64-lab.toml", CONFIG);
        project
    }

    /// A folder whose configuration reads luma.gl's modes from its npm package.
    pub fn with_luma() -> Self {
        let peers = repository().join("matrix/peers");
        assert!(peers.join("node_modules").exists(), "run `npm ci --prefix matrix/peers` first");
        let config = std::fs::read_to_string(peers.join("fp64-lab.toml")).unwrap();
        let installed = format!("\"{}/node_modules", peers.display()).replace('\\', "/");
        let project = Self::empty();
        project.write("fp64-lab.toml", &config.replace("\"node_modules", &installed));
        project
    }

    /// A path inside it.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file, making its folder.
    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    /// Reads a file.
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Replaces text that a file must have.
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "{name} has no `{old}`");
        self.write(name, &self.read(name).replace(old, new));
    }

    /// The binary, with arguments as a shell would split them, outside any CI.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fp64-lab"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.folder.path());
        command.env("FP64_LAB_NO_CACHE", "true");
        command.env_remove("CI").env_remove("GITHUB_ACTIONS").env_remove("GITHUB_STEP_SUMMARY");
        if self.hides_fxc {
            command.env_remove("FP64_LAB_FXC");
        }
        command
    }

    /// Runs the binary, which must exit with `status`.
    #[track_caller]
    pub fn expect(&self, status: i32, arguments: &str) -> Ran {
        let ran = Ran::from(self.command(arguments).output().unwrap());
        assert_eq!(ran.status, status, "fp64-lab {arguments}\n{:.4000}\n{}", ran.out, ran.err);
        ran
    }

    /// Runs the binary with `--format json`, and reads its answer.
    #[track_caller]
    pub fn json(&self, status: i32, arguments: &str) -> Value {
        serde_json::from_str(&self.expect(status, &format!("{arguments} --format json")).out)
            .unwrap()
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap_or(-1), out, err }
    }
}

impl Ran {
    /// Asserts that either stream has `text`.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        let found = self.out.contains(text) || self.err.contains(text);
        assert!(found, "no `{text}` in:\n{}\n{}", self.out, self.err);
        self
    }
}

/// The rows of a JSON list whose fields have the given values. There must be some.
#[track_caller]
pub fn rows<'a>(list: &'a Value, fields: &[(&str, &str)]) -> Vec<&'a Value> {
    let matches = |row: &&Value| fields.iter().all(|(field, value)| row[field] == *value);
    let rows: Vec<_> = list.as_array().unwrap().iter().filter(matches).collect();
    assert!(!rows.is_empty(), "no row has {fields:?}");
    rows
}
