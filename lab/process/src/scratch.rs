//! A temporary folder and a group of processes, which end with the lab however the lab ends.

use std::io;
use std::path::Path;
use std::process::{Child, Command};

use fp64_lab_kernel::Fault;
use tempfile::TempDir;

/// A temporary folder, and the programs that were started for it.
///
/// Dropping it removes the folder. On Unix that first kills the programs and their own children, and
/// the same happens if the lab is killed.
pub struct Scratch {
    // Fields drop in order, and the processes must end before their folder does.
    #[cfg(unix)]
    janitor: janitor::Janitor,
    folder: TempDir,
}

impl Scratch {
    /// An empty folder, with nothing running.
    pub fn new() -> Result<Self, Fault> {
        let folder = TempDir::with_prefix("fp64-lab-").map_err(Fault::failed)?;
        Ok(Self {
            #[cfg(unix)]
            janitor: janitor::Janitor::start(folder.path()).map_err(Fault::failed)?,
            folder,
        })
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Starts one of its programs.
    pub(crate) fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        #[cfg(unix)]
        self.janitor.adopt(command);
        command.spawn()
    }
}

/// Two shells that wait for a line, or for the end of input that follows even a `SIGKILL` of the lab.
///
/// A parent-death signal would leave the folder, miss grandchildren, and cost a `fork` of the whole
/// lab for each child.
#[cfg(unix)]
mod janitor {
    use std::io::{self, PipeWriter, Write};
    use std::os::unix::process::CommandExt;
    use std::path::Path;
    use std::process::{Child, Command, Stdio};

    /// Ends its whole process group, and so closes its own output.
    const LEADER: &str = "read _; kill -s KILL 0";
    /// Reads that output. A process that is still dying can add a file during the first removal.
    const SWEEPER: &str = r#"read _; rm -rf -- "$0" || { sleep 1; rm -rf -- "$0"; }"#;

    pub(super) struct Janitor {
        leader: Child,
        to_leader: PipeWriter,
        sweeper: Child,
        to_sweeper: PipeWriter,
    }

    impl Janitor {
        pub(super) fn start(folder: &Path) -> io::Result<Self> {
            let ((leaders_input, to_leader), (sweepers_input, to_sweeper)) =
                (io::pipe()?, io::pipe()?);
            let leader =
                shell(LEADER).stdin(leaders_input).stdout(to_sweeper.try_clone()?).spawn()?;
            let sweeper = shell(SWEEPER).arg(folder).stdin(sweepers_input).spawn()?;
            Ok(Self { leader, to_leader, sweeper, to_sweeper })
        }

        pub(super) fn adopt(&self, command: &mut Command) {
            command.process_group(self.leader.id().cast_signed());
        }
    }

    impl Drop for Janitor {
        fn drop(&mut self) {
            // Closing is not enough: on macOS another thread's child can inherit a new pipe.
            _ = writeln!(self.to_leader);
            _ = self.leader.wait();
            _ = writeln!(self.to_sweeper);
            _ = self.sweeper.wait();
        }
    }

    /// A script in a process group of its own, which Ctrl-C does not reach.
    fn shell(script: &str) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]).process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }
}
