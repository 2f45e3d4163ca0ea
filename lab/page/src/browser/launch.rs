//! Finds Chromium, and starts it headless with a profile that ends with it.

use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::process::Command;

use fp64_lab_kernel::Fault;
use fp64_lab_process::{Scratch, Service};
use serde_json::Value;

const VARIABLE: &str = "FP64_LAB_CHROMIUM";
const PROGRAMS: [&str; 4] = [
    "chromium",
    "google-chrome",
    "chromium-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/// Chromium takes DevTools commands on descriptor 3, and answers on 4.
const LAUNCHER: &str = r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >&2"#;

/// The one name that [`FLAGS`] let Chromium resolve. It leads to this machine.
pub(super) const PROXY_NAME: &str = "proxy.fp64-lab.invalid";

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
    // Every name and address fails to resolve, but for the name of a visit's own proxy.
    "--host-resolver-rules=MAP proxy.fp64-lab.invalid 127.0.0.1, MAP * ~NOTFOUND",
    // WebRTC sends UDP without the resolver or a proxy.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--no-first-run",
    "--no-startup-window",
    "--password-store=basic",
    "--use-mock-keychain",
    // Drawing the window and the address bar on a software GPU takes two thirds of a start.
    "--disable-gpu-compositing",
    "--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,\
     InitialWebUI,PreloadTopChromeWebUI,OptimizationHints,MediaRouter,WebRtcHideLocalIpsWithMdns,\
     AutofillServerCommunication",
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

/// Why there is no Chromium to start.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum NoChromium {
    #[error("{VARIABLE} names {}, which is not a program", .0.display())]
    NotAProgram(PathBuf),
    #[error("Chromium is not on PATH")]
    NotOnPath,
}

/// The browser that `FP64_LAB_CHROMIUM` names, or else the one on `PATH`.
pub fn find_chromium() -> Result<PathBuf, NoChromium> {
    match std::env::var_os(VARIABLE).filter(|named| !named.is_empty()) {
        Some(named) => which::which(&named).map_err(|_| NoChromium::NotAProgram(named.into())),
        None => {
            PROGRAMS.iter().find_map(|name| which::which(name).ok()).ok_or(NoChromium::NotOnPath)
        }
    }
}

/// Starts the browser. Its messages are JSON, and each ends in a zero byte.
pub(super) fn start(program: &Path, flags: &[&str]) -> Result<Service<Value>, Fault> {
    if !cfg!(unix) {
        return Err(Fault::failed("the lab drives it only on Linux and macOS"));
    }
    let scratch = Scratch::new()?;
    let folder = scratch.path();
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
        .envs(["TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"].map(|name| (name, folder)));
    Service::start(scratch, launcher, |output| {
        let message = output.split(0).next().transpose()?.unwrap_or_default();
        Ok(serde_json::from_slice(&message)?)
    })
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
