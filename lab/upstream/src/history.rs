//! Brings revisions into the lab's own clone.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use crate::git::{Git, is_hash};
use crate::{Cache, Error};

/// Where wgpu and naga are developed.
pub const PUBLIC_REPOSITORY: &str = "https://github.com/gfx-rs/wgpu.git";

/// Holds the last commit that was fetched by itself, so that the next fetch sends only the rest.
const FETCHED: &str = "refs/fetched";

/// A commit that the cache has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Commit {
    /// Its whole hash.
    pub id: String,
    /// The first line of its message.
    pub subject: String,
}

impl Commit {
    /// Enough of its hash to name it.
    pub fn short_id(&self) -> &str {
        self.id.get(..12).unwrap_or(&self.id)
    }
}

impl fmt::Display for Commit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.short_id(), self.subject)
    }
}

impl Cache {
    /// Fetches what `revision` now means in `repository`, which is a folder or a URL.
    pub fn resolve(&self, repository: &str, revision: &str) -> Result<Commit, Error> {
        let tree = self.tree();
        std::fs::create_dir_all(&tree).map_err(Error::file(&tree))?;
        self.git().run(&["init", "--quiet"])?;
        let id = match Path::new(repository).is_dir() {
            true => self.fetch_from_folder(Path::new(repository), revision)?,
            false => self.fetch_from_url(repository, revision)?,
        };
        self.commit(&id.ok_or_else(|| Error::NoRevision {
            repository: repository.to_owned(),
            revision: revision.to_owned(),
        })?)
    }

    /// Whether `commit` is `tip`, or comes before it.
    pub fn is_in_history(&self, commit: &Commit, tip: &Commit) -> Result<bool, Error> {
        Ok(self.git().run(&["rev-list", "-1", &commit.id, "--not", &tip.id, "--"])?.is_empty())
    }

    fn fetch_from_folder(&self, folder: &Path, revision: &str) -> Result<Option<String>, Error> {
        let names = [revision.to_owned(), format!("origin/{revision}")];
        let id = Git::Users(folder.to_owned()).first_commit(&names)?;
        if let Some(id) = &id {
            let folder = std::path::absolute(folder).map_err(Error::file(folder))?;
            self.fetch(&folder.to_string_lossy(), &[&format!("{id}:{FETCHED}")])?;
        }
        Ok(id)
    }

    fn fetch_from_url(&self, url: &str, revision: &str) -> Result<Option<String>, Error> {
        (self.note)(&format!("fetching {url}"));
        self.fetch(url, &["refs/heads/*:refs/source/heads/*", "refs/tags/*:refs/source/tags/*"])?;
        // A bare name could mean something else in this clone, as `HEAD` does.
        let (base, ancestry) =
            revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let mut names =
            ["tags", "heads"].map(|kind| format!("refs/source/{kind}/{revision}")).to_vec();
        names.extend(is_hash(base).then(|| revision.to_owned()));
        match self.git().first_commit(&names)? {
            // It may be outside the branches and tags, as `pull/123/head` is.
            None if !base.is_empty()
                && self.fetch(url, &[&format!("{base}:{FETCHED}")]).is_ok() =>
            {
                self.git().first_commit(&[format!("{FETCHED}{ancestry}")])
            }
            found => Ok(found),
        }
    }

    fn fetch(&self, repository: &str, refspecs: &[&str]) -> Result<(), Error> {
        // Pruning would take an abbreviated name for one that has gone, and delete it.
        let prune =
            if refspecs.iter().all(|spec| spec.contains('*')) { "--prune" } else { "--no-prune" };
        let flags = ["--quiet", "--force", prune, "--no-tags", "--update-shallow", "--"];
        match self.git().run(&[&["fetch"], &flags[..], &[repository], refspecs].concat()) {
            Err(Error::Git { message, .. }) => {
                Err(Error::Fetch { repository: repository.to_owned(), message })
            }
            other => other.map(drop),
        }
    }

    pub(crate) fn git(&self) -> Git {
        Git::Own(self.tree())
    }

    pub(crate) fn commit(&self, name: &str) -> Result<Commit, Error> {
        let line =
            self.git().run(&["log", "-1", "--no-show-signature", "--format=%H %s", name, "--"])?;
        let (id, subject) = line.split_once(' ').unwrap_or((&line, ""));
        Ok(Commit { id: id.to_owned(), subject: subject.to_owned() })
    }

    pub(crate) fn check_out(&self, commit: &Commit) -> Result<(), Error> {
        self.git().run(&["checkout", "--quiet", "--force", "--detach", &commit.id, "--"]).map(drop)
    }
}
