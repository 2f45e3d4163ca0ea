//! The worker's cargo package: the lab's own sources, with a checkout for naga and wgpu.

use std::fs;
use std::path::{Path, PathBuf};

use include_dir::Dir;
use sha2::{Digest, Sha256};
use toml::{Table, Value, toml};

use crate::Error;

const MAIN: &str = include_str!("../worker/main.rs");
const MANIFEST: &str = include_str!("../worker/manifest.toml");

/// The lab's crates that make up the worker. Each may depend on those before it.
static CRATES: [(&str, &Dir); 4] = [
    ("kernel", &fp64_lab_kernel::SOURCES),
    ("source", &fp64_lab_source::TEXT_SOURCES),
    ("translate", &fp64_lab_translate::SOURCES),
    ("device", &fp64_lab_device::SOURCES),
];

/// How much of a checkout a worker holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Scope {
    /// Enough for code, cost and the compiler runners.
    #[strum(to_string = "naga")]
    Naga,
    /// Enough for the device runners too.
    #[strum(to_string = "naga and wgpu")]
    Wgpu,
}

impl Scope {
    /// The checkout's crates, each of which is in a folder of its name.
    pub(crate) fn crates(self) -> &'static [&'static str] {
        match self {
            Self::Naga => &["naga"],
            Self::Wgpu => &["naga", "wgpu"],
        }
    }
}

/// Each source file, by its path in the package.
fn sources() -> Vec<(PathBuf, &'static [u8])> {
    let mut files = vec![(PathBuf::from("main.rs"), MAIN.as_bytes())];
    for (name, top) in CRATES {
        let place = Path::new(name).join("src");
        let mut folders = vec![top];
        while let Some(folder) = folders.pop() {
            folders.extend(folder.dirs());
            files.extend(folder.files().map(|file| {
                // A module's folder serves as a crate once its root has a crate's name.
                let is_root = file.path() == Path::new("mod.rs");
                (
                    place.join(if is_root { Path::new("lib.rs") } else { file.path() }),
                    file.contents(),
                )
            }));
        }
    }
    files
}

/// A hash of all that goes into a worker besides the checkout.
pub(crate) fn digest(scope: Scope) -> String {
    let mut hash =
        Sha256::new_with_prefix(format!("{scope} {} {MANIFEST}", std::env::consts::ARCH));
    for (path, contents) in sources() {
        hash.update(format!("{} {}", path.display(), contents.len()));
        hash.update(contents);
    }
    hex::encode(&hash.finalize()[..8])
}

/// Makes `folder` the package for `checkout`, which is an absolute path.
pub(crate) fn write(folder: &Path, checkout: &Path, scope: Scope) -> Result<(), Error> {
    for (path, contents) in sources() {
        update(&folder.join(path), contents)?;
    }
    // The checkout's dependencies keep the versions that its own tests run with.
    if let Ok(lock) = fs::read(checkout.join("Cargo.lock")) {
        update(&folder.join("Cargo.lock"), &lock)?;
    }
    let mut worker: Table = MANIFEST.parse().unwrap_or_default();
    let mut dependencies = take_table(&mut worker, "dependencies");
    for name in Scope::Wgpu.crates() {
        let dependency = take_table(&mut dependencies, name);
        if scope.crates().contains(name) {
            dependencies.insert((*name).to_owned(), at(&checkout.join(name), dependency));
        }
    }
    let crates = CRATES.iter().filter(|(name, _)| scope == Scope::Wgpu || *name != "device");
    for (name, _) in crates {
        let package = format!("fp64-lab-{name}");
        let mut own = dependencies.clone();
        // A crate is rebuilt whenever one of its dependencies is, used or not.
        match *name {
            "kernel" | "source" => own.retain(|name, _| !matches!(name, "naga" | "wgpu")),
            "translate" => own.retain(|name, _| name != "wgpu"),
            _ => {}
        }
        let manifest = toml! {
            dependencies = (own)
            [package]
            name = (package.as_str())
            edition = "2024"
        };
        update(&folder.join(name).join("Cargo.toml"), manifest.to_string().as_bytes())?;
        dependencies.insert(package, at(&folder.join(name), Table::new()));
    }
    worker.insert("dependencies".to_owned(), dependencies.into());
    if scope == Scope::Wgpu {
        worker.extend(toml! { features = { default = ["wgpu"], wgpu = [] } });
    }
    worker.insert("patch".to_owned(), patches(checkout).into());
    update(&folder.join("Cargo.toml"), worker.to_string().as_bytes())
}

fn take_table(from: &mut Table, key: &str) -> Table {
    from.remove(key).and_then(|table| table.try_into().ok()).unwrap_or_default()
}

fn at(path: &Path, mut dependency: Table) -> Value {
    dependency.insert("path".to_owned(), path.to_string_lossy().as_ref().into());
    dependency.into()
}

/// The checkout's `[patch]` tables, which cargo would ignore in a dependency.
fn patches(checkout: &Path) -> Table {
    let manifest = fs::read_to_string(checkout.join("Cargo.toml")).unwrap_or_default();
    let mut patches = take_table(&mut manifest.parse().unwrap_or_default(), "patch");
    let registries = patches.iter_mut().filter_map(|(_, registry)| registry.as_table_mut());
    for (_, patch) in registries.flatten() {
        if let Some(Value::String(path)) = patch.get_mut("path") {
            *path = checkout.join(&*path).to_string_lossy().into_owned();
        }
    }
    patches
}

/// Leaves alone a file that is already right, since cargo goes by modification times.
fn update(path: &Path, contents: &[u8]) -> Result<(), Error> {
    if fs::read(path).is_ok_and(|present| present == contents) {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).and_then(|()| fs::write(path, contents)).map_err(Error::file(path))
}
