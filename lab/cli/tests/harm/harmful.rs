//! Reads the shaders with real faults. Each folder of `harmful/` is one kind of fault.

use std::collections::BTreeMap;
use std::fs::read_to_string;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::ordinary::assembled;
use crate::support::repository;

/// Relative to the crate, in which Cargo starts a test.
const FOLDER: &str = "tests/harm/harmful";

/// One table of a `cases.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(skip)]
    pub name: String,
    /// The shader, as the audit gets it.
    #[serde(skip)]
    pub text: String,
    /// A file beside the table.
    file: Option<PathBuf>,
    /// Or a file of an installed package.
    package: Option<PathBuf>,
    /// Or a shader that an engine assembles, as `ENGINE/FILE`.
    scene: Option<String>,
    /// What comes just before and just after the shader, in a file that holds more.
    between: Option<[String; 2]>,
    /// Lines that the shader's host would put before it.
    before: Option<String>,
    /// The extension that tells the language and stage, if the file's own does not.
    #[serde(default)]
    extension: String,
    /// A public report of a fault of this shape.
    pub report: Option<String>,
    /// The held-out set that it is in, 1 or 2, or 0 if the search was developed on it.
    #[serde(default)]
    pub held_out: usize,
    /// Whether the audit is known to miss it, even with its ranges.
    #[serde(default)]
    pub missed: bool,
    /// The values of `--range` that its author would know.
    #[serde(default)]
    pub ranges: Vec<String>,
    /// For each line at fault, some of its text, and then any text that repairs that.
    blame: Vec<Vec<String>>,
    /// The real compiler that loses the answer.
    pub runner: String,
    /// The arguments of `fp64-lab call`, after the file.
    pub call: Option<String>,
    /// Or how to run a compute shader.
    pub dispatch: Option<Dispatch>,
    /// The first results, as they should be.
    pub right: Vec<f64>,
    /// How far a result may be from that and still be right.
    pub within: f64,
}

/// One workgroup of a compute shader.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dispatch {
    pub entry: String,
    pub size: u32,
    /// Each storage buffer, as runs of a count and a value. The last holds the results.
    pub buffers: Vec<Vec<(usize, f32)>>,
}

impl Case {
    fn read(mut self, name: String, folder: &Path) -> Self {
        let read =
            |path: PathBuf| read_to_string(&path).unwrap_or_else(|x| panic!("{path:?}: {x}"));
        let (path, whole) = match (&self.file, &self.package, &self.scene) {
            (Some(file), None, None) => (file.clone(), read(folder.join(file))),
            (None, Some(file), None) => {
                (file.clone(), read(repository().join("matrix/engines/node_modules").join(file)))
            }
            (None, None, Some(scene)) => {
                let (engine, file) = scene.split_once('/').unwrap();
                let shader = assembled(engine).iter().find(|shader| shader.file() == file);
                (file.into(), shader.unwrap().text.clone())
            }
            _ => panic!("{name} needs one of `file`, `package` and `scene`"),
        };
        let own = self.between.as_ref().map_or(&*whole, |[start, end]| {
            whole.split_once(start).unwrap().1.split_once(end).unwrap().0
        });
        self.text = self.before.as_ref().map_or(own.to_owned(), |lines| format!("{lines}\n{own}"));
        if self.extension.is_empty() {
            self.extension = path.extension().unwrap().to_str().unwrap().to_owned();
        }
        Self { name, ..self }
    }

    /// The name to give its text.
    pub fn file_name(&self) -> String {
        format!("{}.{}", self.name, self.extension)
    }

    /// The numbers of the lines at fault.
    pub fn lines(&self) -> Vec<u64> {
        let lines_with = |text: &str| {
            let lines = (1..).zip(self.text.split_inclusive('\n'));
            let found = Vec::from_iter(lines.filter(|(_, x)| x.contains(text)).map(|(at, _)| at));
            assert!(!found.is_empty(), "{} has no `{text}`", self.name);
            found
        };
        self.blame.iter().flat_map(|blame| lines_with(&blame[0])).collect()
    }

    /// The shader with the lines at fault repaired, and nothing else changed, if there is a repair.
    pub fn repaired(&self) -> Option<String> {
        let repairs = self.blame.iter().filter_map(|blame| Some((&blame[0], blame.get(1)?)));
        let text = repairs.fold(self.text.clone(), |text, (old, new)| text.replace(old, new));
        (text != self.text).then_some(text)
    }
}

/// Every case, by kind and then by name.
pub fn cases() -> Vec<Case> {
    let mut kinds =
        Vec::from_iter(Path::new(FOLDER).read_dir().unwrap().map(|x| x.unwrap().path()));
    kinds.sort();
    let of_kind = |folder: PathBuf| {
        let text = read_to_string(folder.join("cases.toml")).unwrap();
        let tables: BTreeMap<String, Case> = toml::from_str(&text).unwrap();
        tables.into_iter().map(move |(name, case)| case.read(name, &folder))
    };
    kinds.into_iter().flat_map(of_kind).collect()
}
