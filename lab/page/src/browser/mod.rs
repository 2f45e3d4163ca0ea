//! Drives the lab's page, or a user's, in headless Chromium.

mod devtools;
mod launch;
mod pool;
mod proxy;
mod visit;

pub use devtools::{Browser, SITE_ADDRESS, Site};
pub use launch::{NoChromium, find_chromium};
pub use pool::Browsers;
pub use proxy::Host;
use strum::VariantArray;
pub use visit::{Injection, Visit};

use crate::Adapter;

/// What Chromium is asked to draw with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Driver {
    /// The software Vulkan driver that comes with it.
    SwiftShader,
    /// The system's: on Linux, OpenGL ES through EGL, which is Mesa where there is no GPU.
    System,
}

impl Driver {
    /// Whether `adapter` is this driver's. Chromium falls back to SwiftShader without saying so.
    pub fn provides(self, adapter: &Adapter) -> bool {
        (adapter.label() == "swiftshader") == (self == Self::SwiftShader)
    }

    fn flags(self) -> &'static [&'static str] {
        match self {
            Self::SwiftShader => &[
                "--use-webgpu-adapter=swiftshader",
                "--use-angle=swiftshader",
                "--enable-unsafe-swiftshader",
            ],
            Self::System if cfg!(target_os = "linux") => &[
                "--use-webgpu-adapter=opengles",
                "--use-angle=gl-egl",
                "--ignore-gpu-blocklist",
                "--enable-gpu",
            ],
            Self::System => &["--ignore-gpu-blocklist", "--enable-gpu"],
        }
    }

    /// Dawn offers OpenGL ES only in compatibility mode.
    fn feature_level(self) -> &'static str {
        if self == Self::System && cfg!(target_os = "linux") { "compatibility" } else { "core" }
    }
}
