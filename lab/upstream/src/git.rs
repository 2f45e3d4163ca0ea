//! Runs git on exactly one repository.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Error;

/// What git exports to hooks and to `bisect run`, which would turn a command on that repository.
const INHERITED: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
];

/// A repository.
pub(crate) enum Git {
    /// The user's, which is only read.
    Users(PathBuf),
    /// The lab's own clone.
    Own(PathBuf),
}

impl Git {
    pub(crate) fn command(&self) -> Command {
        let mut git = Command::new("git");
        for name in INHERITED {
            git.env_remove(name);
        }
        // Without this, `git status` rewrites the index.
        git.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_TERMINAL_PROMPT", "0");
        match self {
            Self::Users(folder) => git.current_dir(folder),
            // Left to search, git would take a repository around the cache for a damaged clone.
            Self::Own(folder) => (git.current_dir(folder)).args([
                "--git-dir=.git",
                "--work-tree=.",
                "-c",
                "core.hooksPath=.git/no-hooks",
            ]),
        };
        git
    }

    /// Runs a command that must succeed, and gives its output.
    pub(crate) fn run<A: AsRef<OsStr>>(&self, arguments: &[A]) -> Result<String, Error> {
        let output = self.command().args(arguments).output().map_err(Error::start("git"))?;
        let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
        if output.status.success() {
            return Ok(text(&output.stdout));
        }
        let command = arguments.first().map(|word| word.as_ref().display().to_string());
        Err(Error::Git { command: command.unwrap_or_default(), message: text(&output.stderr) })
    }

    /// The commit of the first of `names` that has one.
    pub(crate) fn first_commit(&self, names: &[String]) -> Result<Option<String>, Error> {
        for name in names {
            let commit = format!("{name}^{{commit}}");
            match self.run(&["rev-parse", "--quiet", "--verify", "--end-of-options", &commit]) {
                // `^REV` verifies too, and comes back with its caret.
                Ok(id) if is_hash(&id) => return Ok(Some(id)),
                Ok(_) => {}
                Err(Error::Git { message, .. }) if message.is_empty() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }
}

pub(crate) fn is_hash(text: &str) -> bool {
    text.len() >= 4 && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// A checkout's commit and whether it has been edited since, if it is a repository.
pub(crate) fn state(checkout: &Path) -> Option<String> {
    let git = checkout.join(".git").exists().then(|| Git::Users(checkout.to_owned()))?;
    let commit = git.run(&["rev-parse", "--short=12", "HEAD"]).ok()?;
    let is_clean = git.run(&["status", "--porcelain"]).ok()?.is_empty();
    Some(if is_clean { commit } else { format!("{commit}, edited") })
}
