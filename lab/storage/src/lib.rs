//! Writes files whole, and finds the lab's cache folder.

mod cache_folder;
mod write;

pub use cache_folder::cache_folder;
pub use write::{write_atomically, write_disposable};
