//! The probe page, and the browser that runs it.
//!
//! A [`Document`] becomes one HTML file, which saves a [`Recording`] of raw words. [`Browsers`] show
//! the same page without a plan, and send it one job at a time. Its scripts are in `web/`.

mod adapter;
mod api;
mod arrays;
mod browser;
mod document;
mod entry;
mod header;
mod html;
mod packing;
mod recording;
mod refusal;

pub use adapter::Adapter;
pub use api::{Api, Route, Shader};
pub use browser::{
    Browser, Browsers, Driver, Host, Injection, NoChromium, SITE_ADDRESS, Site, Visit,
    find_chromium,
};
pub use document::{Advice, Benchmark, Check, Document, FenceFact, Shaders};
pub use header::{Contents, Header, JobDigests, question_digest};
pub use packing::job_digest;
pub use recording::{Recording, RecordingError, SavedJob, Track};
