//! Plans, executes and judges the lab's runs.

pub mod cache;
pub mod config;
pub mod lab;
pub mod notes;
pub mod options;
pub mod programs;
pub mod progress;
pub mod reports;
pub mod results_file;
pub mod saved_page;
pub mod stages;
pub mod trials;
