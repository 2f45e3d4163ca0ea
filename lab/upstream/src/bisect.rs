//! Drives `git bisect run` in the lab's own clone.

use std::io::{self, BufRead, BufReader, Write};
use std::process::Stdio;

use crate::{Cache, Commit, Error};

/// The line with which a step asks for its exit status.
const QUESTION: &str = "fp64-lab-step";

/// What a commit is to a bisection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, serde::Serialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// It is from before the change.
    Good,
    /// It has the change.
    Bad,
    /// It cannot tell.
    Skipped,
}

impl Mark {
    fn exit_status(self) -> u8 {
        match self {
            Self::Good => 0,
            Self::Bad => 1,
            Self::Skipped => 125,
        }
    }
}

impl Cache {
    /// Finds the first bad commit. Where skipped commits hide it, gives each that it may be.
    pub fn bisect<E: From<Error>>(
        &self,
        good: &Commit,
        bad: &Commit,
        mut judge: impl FnMut(&Commit) -> Result<Mark, E>,
    ) -> Result<Vec<Commit>, E> {
        let git = self.git();
        self.check_out(bad)?;
        // This also forgets a bisection that was interrupted.
        git.run(&["bisect", "reset", "HEAD"])?;
        let mut search = || {
            git.run(&["bisect", "start", &bad.id, &good.id, "--"])?;
            let last_words = self.answer_steps(&mut judge)?;
            Ok(self.suspects(last_words)?)
        };
        let found = search();
        git.run(&["bisect", "reset", "HEAD"])?;
        found
    }

    /// Each step only relays to this process, which has the configuration and the cache's lock.
    fn answer_steps<E: From<Error>>(
        &self,
        judge: &mut impl FnMut(&Commit) -> Result<Mark, E>,
    ) -> Result<String, E> {
        // A status above 127 stops the run, as it must when no answer comes.
        let step = format!("echo {QUESTION}; read status; exit ${{status:-255}}");
        let start = || -> io::Result<_> {
            let (from_git, output) = io::pipe()?;
            let (input, to_git) = io::pipe()?;
            let mut run = self.git().command();
            run.args(["bisect", "run", "sh", "-c", &step]).stdin(Stdio::from(input));
            Ok((run.stdout(output.try_clone()?).stderr(output).spawn()?, from_git, to_git))
        };
        let (mut run, from_git, mut to_git) = start().map_err(Error::start("git"))?;
        let converse = move || {
            let mut last_words = String::new();
            for line in BufReader::new(from_git).split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line);
                if line.trim_end() == QUESTION {
                    let mark = judge(&self.commit("HEAD")?)?;
                    writeln!(to_git, "{}", mark.exit_status()).map_err(Error::start("git"))?;
                    last_words.clear();
                } else {
                    last_words += &format!("{line}\n");
                }
            }
            Ok(last_words)
        };
        let last_words = converse();
        run.wait().map_err(Error::start("git"))?;
        last_words
    }

    /// Reads the outcome from git's refs, since its words are translated.
    fn suspects(&self, last_words: String) -> Result<Vec<Commit>, Error> {
        let git = self.git();
        let open =
            git.run(&["rev-list", "refs/bisect/bad", "--not", "--glob=refs/bisect/good-*"])?;
        let skipped = git.run(&["for-each-ref", "--format=%(objectname)", "refs/bisect/skip-*"])?;
        let is_finished = !open.is_empty() && open.lines().skip(1).all(|id| skipped.contains(id));
        if !is_finished {
            let message = last_words.trim().to_owned();
            return Err(Error::Git { command: "bisect run".to_owned(), message });
        }
        open.lines().rev().map(|id| self.commit(id)).collect()
    }
}
