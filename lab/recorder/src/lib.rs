//! Records a running page's shaders and draws, as a [`Capture`].
//!
//! The scripts in `web/` run in each frame and worker of the page, before the page's own code. They
//! follow WebGL's and WebGPU's state, and hold each program's last frame. Once the page is ready,
//! this crate asks them for a sample.

mod assemble;
mod error;
mod names;
mod needs;
mod page;
mod script;
mod waiting;
mod watch;

use std::path::Path;
use std::time::Duration;

pub use error::{Cause, RecordError, blocked_hosts};
use fp64_lab_capture::Capture;
pub use fp64_lab_page::{Driver, Host, find_chromium};
use fp64_lab_page::{Injection, Visit};

use crate::page::Page;
use crate::watch::Watch;

/// What to record, and when.
#[derive(Clone, Debug)]
pub struct Options {
    /// An `http` or `https` address, or the path of an HTML file.
    pub page: String,
    /// The hosts that the page may reach besides its own.
    pub allow: Vec<Host>,
    /// An expression that becomes true once the page is ready.
    pub wait_for: Option<String>,
    /// A script to run once it is ready.
    pub run: Option<String>,
    /// How long to wait at the end, in place of waiting for the page to go quiet.
    pub wait: Option<Duration>,
    /// How long all of that may take, apart from `wait`. Reading the draws back may take as long.
    pub timeout: Duration,
    /// Whether to go on when the page throws.
    pub ignore_errors: bool,
    /// Whether to draw the pixels from the start. Without it that is done only if they are read back.
    pub rasterize: bool,
    /// What Chromium draws with.
    pub driver: Driver,
    /// The GPU's name that the page is told, if not the true one.
    pub gpu: Option<String>,
    /// The window's width and height in pixels.
    pub window: [u32; 2],
    /// The most draws that are kept of each program.
    pub draws: u32,
    /// The most vertices that are kept of each draw.
    pub vertices: u32,
}

/// Opens a page in the Chromium at `program`, and records it.
pub fn record(program: &Path, options: &Options) -> Result<Capture, RecordError> {
    match record_once(program, options) {
        Err(RecordError { cause: Cause::NeedsPixels, .. }) => {
            record_once(program, &Options { rasterize: true, ..options.clone() })
        }
        outcome => outcome,
    }
}

fn record_once(program: &Path, options: &Options) -> Result<Capture, RecordError> {
    let page = Page::named(&options.page)?;
    let injection = Injection { script: script::recorder(options), binding: script::SIGNAL };
    let visit = Visit::start(program, options.driver, options.window, page.site(), injection);
    let mut watch = Watch::new(visit.map_err(Cause::from)?, options);
    let mut steps = || {
        let name = page.open(&mut watch, &options.allow)?;
        waiting::wait(&mut watch, options)?;
        assemble::assemble(&mut watch, name)
    };
    steps().map_err(|cause| RecordError {
        cause,
        blocked: watch.visit.blocked(),
        not_found: watch.not_found.into_iter().collect(),
    })
}
