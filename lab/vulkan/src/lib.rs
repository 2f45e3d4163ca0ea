//! Asks Vulkan drivers for the statistics of the code that they compile.
//!
//! A driver compiles pipelines, not shaders, and removes whatever a pipeline does not use. So
//! `interface` reads what a SPIR-V entry point takes and gives, `partner` writes the other stage of
//! a draw, and `pipeline` builds them with state under which every input is unknown and every
//! output is needed. `VK_KHR_pipeline_executable_properties` then gives the counts. Nothing is run.
//!
//! Drivers hang and crash, so only a worker process may open a [`Session`].

mod interface;
mod partner;
mod pipeline;
mod session;

use serde::{Deserialize, Serialize};

pub use session::Session;

/// An adapter whose driver gives statistics.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Adapter {
    /// Its name.
    pub name: String,
    /// The driver's version, in its own words.
    pub driver: String,
    /// Whether the driver is Mesa's RADV.
    pub is_radv: bool,
}

/// What a driver says of the code that it made for one entry point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Executable {
    /// Each count, under the driver's own name.
    pub statistics: Vec<(String, u64)>,
    /// The wall time of creating the pipeline.
    pub seconds: f64,
}
