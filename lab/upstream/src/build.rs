//! Workers built from a checkout or from a commit.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::cargo::Cargo;
use crate::inventory::Inventory;
use crate::{Cache, Commit, Error, Scope, git, package};

/// Holds naga's version, beside a finished worker.
const VERSION_FILE: &str = "naga-version";

/// A worker that holds another naga. Its one argument is a role, `translator` or `stack`.
pub struct Build {
    /// naga's version and where it came from.
    pub name: String,
    /// The worker.
    pub program: PathBuf,
    /// The folder of a worker that cannot be reused, which goes when this does.
    _scratch: Option<TempDir>,
}

fn program(folder: &Path) -> PathBuf {
    folder.join(format!("fp64-lab-worker{EXE_SUFFIX}"))
}

fn version(folder: &Path) -> Result<String, Error> {
    fs::read_to_string(folder.join(VERSION_FILE)).map_err(Error::file(folder))
}

impl Cache {
    /// Builds a checkout as it stands, with any edits.
    pub fn build_folder(&self, checkout: &Path, scope: Scope) -> Result<Build, Error> {
        let place = checkout.display().to_string();
        let checkout = std::path::absolute(checkout).map_err(Error::file(checkout))?;
        let built = self.build(&checkout, &place, scope)?;
        let state = git::state(&checkout).map(|state| format!(" ({state})")).unwrap_or_default();
        let name = format!("naga {} in {place}{state}", version(built.path())?);
        Ok(Build { name, program: program(built.path()), _scratch: Some(built) })
    }

    /// Builds a commit, unless these sources of the lab have been built against it before.
    pub fn build_commit(&self, commit: &Commit, scope: Scope) -> Result<Build, Error> {
        let kept = self.workers().join(format!("{}-{}", commit.id, package::digest(scope)));
        if !kept.exists() {
            self.check_out(commit)?;
            let built =
                self.build(&self.tree(), &format!("commit {}", commit.short_id()), scope)?;
            fs::rename(built.keep(), &kept).map_err(Error::file(&kept))?;
        }
        let name = format!("naga {} at {}", version(&kept)?, commit.short_id());
        Ok(Build { name, program: program(&kept), _scratch: None })
    }

    /// Builds a worker, and copies it to where the next build cannot replace it.
    fn build(&self, checkout: &Path, label: &str, scope: Scope) -> Result<TempDir, Error> {
        let mut manifests = scope.crates().iter().map(|name| format!("{name}/Cargo.toml"));
        if let Some(manifest) = manifests.find(|manifest| !checkout.join(manifest).exists()) {
            return Err(Error::NotACheckout { checkout: label.to_owned(), manifest });
        }
        (self.note)(&format!("building {scope} from {label}"));
        package::write(&self.package(), checkout, scope)?;
        let cargo = Cargo { cache: self, checkout: label };
        let versions = cargo.upstream_versions()?;
        let inventory = Inventory::take(checkout).map_err(Error::file(checkout))?;
        let record = self.inventory(checkout, scope);
        if inventory.is_backdated(&record) {
            cargo.clean(versions.keys())?;
        }
        inventory.save(&record).map_err(Error::file(&record))?;
        let (worker, version) = (cargo.build()?, versions.get("naga").map_or("", String::as_str));
        let store = || {
            fs::create_dir_all(self.workers())?;
            let folder = TempDir::new_in(self.workers())?;
            fs::copy(&worker, program(folder.path()))?;
            fs::write(folder.path().join(VERSION_FILE), version)?;
            Ok(folder)
        };
        store().map_err(Error::file(&self.workers()))
    }
}
