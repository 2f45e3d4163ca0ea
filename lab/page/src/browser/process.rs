//! A headless Chromium whose processes and folder end with the lab, however the lab ends.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::path::Path;
use std::process::{Child, Command};

use fp64_lab_process::Scratch;

/// Chromium takes DevTools commands on descriptor 3, and answers on 4.
const LAUNCHER: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >&2"#;

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    // Nothing may reach the network or the user's own settings.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-first-run",
    "--no-startup-window",
    "--password-store=basic",
    "--use-mock-keychain",
    // Drawing the window and the address bar on a software GPU takes two thirds of a start.
    "--disable-gpu-compositing",
    "--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,\
     InitialWebUI,PreloadTopChromeWebUI,OptimizationHints,MediaRouter",
    // Timers and frames must not slow down in a tab that nobody sees.
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
    // The lab has its own time limit, and one crash must not change the adapter for later kernels.
    "--disable-domain-blocking-for-3d-apis",
    "--disable-gpu-process-crash-limit",
    "--disable-gpu-watchdog",
    "--disable-gpu-shader-disk-cache",
    "--enable-unsafe-webgpu",
    // This adds the adapter's name and driver to what WebGPU tells a page.
    "--enable-webgpu-developer-features",
];

const LOG: &str = "chromium.log";

pub(super) struct Process {
    browser: Child,
    scratch: Scratch,
}

impl Process {
    /// Starts the browser, and gives its DevTools pipes too.
    pub(super) fn start(
        program: &Path,
        flags: &[&str],
    ) -> io::Result<(Self, PipeWriter, PipeReader)> {
        if !cfg!(unix) {
            return Err(io::Error::other("the lab drives it only on Linux and macOS"));
        }
        let scratch = Scratch::new()?;
        let folder = scratch.path();
        let (their_input, input) = io::pipe()?;
        let (output, their_output) = io::pipe()?;
        let mut profile = std::ffi::OsString::from("--user-data-dir=");
        profile.push(folder.join("profile"));
        let mut launcher = Command::new("/bin/sh");
        launcher
            .args(["-c", LAUNCHER])
            .arg(program)
            .args(FLAGS)
            .args(flags)
            .args(is_root(folder).then_some("--no-sandbox"))
            .arg(profile)
            // Whatever else it writes goes into the same folder.
            .envs(["TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"].map(|name| (name, folder)))
            .stdin(their_input)
            .stdout(their_output)
            .stderr(File::create(folder.join(LOG))?);
        Ok((Self { browser: scratch.spawn(&mut launcher)?, scratch }, input, output))
    }

    /// The last line that the browser wrote.
    pub(super) fn last_words(&self) -> String {
        let log = std::fs::read(self.scratch.path().join(LOG)).unwrap_or_default();
        String::from_utf8_lossy(&log).trim().lines().last().unwrap_or_default().to_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.browser.kill().and_then(|()| self.browser.wait()));
    }
}

/// Chromium refuses to start its sandbox as root. A new folder belongs to the current user.
#[cfg(unix)]
fn is_root(new_folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    new_folder.metadata().is_ok_and(|metadata| metadata.uid() == 0)
}

#[cfg(not(unix))]
fn is_root(_: &Path) -> bool {
    false
}
