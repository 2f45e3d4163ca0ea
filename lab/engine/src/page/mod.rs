//! A plan as a web page, and the outputs that a browser saved from one.

mod jobs;
mod likeness;
mod older;
mod own;
mod read;
mod removed;
mod write;

pub use own::{write_capture, write_shader};
pub(crate) use read::judge_recording;
pub use write::{Page, write};
