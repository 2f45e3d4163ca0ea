//! From what a device calls itself to the few things that decide how it compiles.

use fp64_lab_kernel::Backend;
use fp64_lab_results::Target;
use serde::Serialize;
use strum::{Display, EnumString, VariantArray};

pub(crate) const APPLE: &str = "apple";
pub(crate) const SOFTWARE: &str = "software";

/// Values, each with lower-case words that give it away. The first that has a match is taken.
pub(crate) type Clues<Value> = &'static [(Value, &'static [&'static str])];

/// Looked for in the vendor and the renderer. Numbers are PCI vendor ids.
pub(crate) const VENDORS: Clues<&str> = &[
    (SOFTWARE, &["llvmpipe", "lavapipe", "softpipe", "swiftshader", "basic render", "software"]),
    ("nvidia", &["nvidia", "geforce", "quadro", "0x10de"]),
    ("amd", &["amd", "radeon", "ati technologies", "0x1002"]),
    ("intel", &["intel", "0x8086"]),
    ("qualcomm", &["qualcomm", "adreno", "0x5143"]),
    (APPLE, &["apple", "0x106b"]),
    ("imagination", &["imagination", "img-tec", "powervr", "0x1010"]),
    ("samsung", &["samsung", "xclipse", "0x144d"]),
    ("arm", &["mali", "immortalis", "arm", "0x13b5"]),
];

/// Looked for in the renderer and the user agent.
pub(crate) const BACKENDS: Clues<Backend> = &[
    (Backend::Msl, &["metal", "iphone", "ipad", "macintosh"]),
    (Backend::Hlsl, &["direct3d", "windows"]),
    (Backend::Glsl, &["opengl"]),
    (Backend::Spirv, &["vulkan", "swiftshader", "android", "linux", "x11"]),
];

/// Looked for in the user agent. Every browser on iOS is WebKit, and the others claim to be Safari.
pub(crate) const STACKS: Clues<Stack> = &[
    (Stack::Webkit, &["iphone", "ipad"]),
    (Stack::Wgpu, &["firefox/"]),
    (Stack::Dawn, &["chrome/"]),
    (Stack::Webkit, &["safari/"]),
];

/// What hands a shader to the driver, and so chooses the floating-point mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Display, EnumString, VariantArray, Serialize)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Stack {
    /// wgpu, natively or in Firefox.
    Wgpu,
    /// Dawn, natively or in Chromium.
    Dawn,
    /// Safari's WebGPU.
    Webkit,
    /// Any browser's WebGL2.
    Webgl,
}

/// A device in its own words, any of which may be missing.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// Who made the GPU.
    pub vendor: String,
    /// The adapter's name, or WebGL's renderer string.
    pub renderer: String,
    /// The browser's user agent.
    pub user_agent: String,
    /// The language that the driver compiles.
    pub backend: Option<Backend>,
    /// The stack.
    pub stack: Option<Stack>,
}

/// What is known of a device.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Situation {
    /// The adapter's name, in lower case.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    /// Its maker.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vendor: Option<&'static str>,
    /// The language that its driver compiles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backend: Option<Backend>,
    /// The stack.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stack: Option<Stack>,
}

fn guess<Value: Copy>(clues: Clues<Value>, texts: &[&str]) -> Option<Value> {
    let text = texts.join(" ").to_lowercase();
    let found = clues.iter().find(|(_, words)| words.iter().any(|word| text.contains(word)));
    found.map(|(value, _)| *value)
}

impl Query {
    /// The query that a target answers, given the back end and the stack that its runner fixes.
    pub fn of(target: &Target, backend: Option<Backend>, stack: Option<Stack>) -> Self {
        // A page records its user agent as the compiler, and ANGLE names its API in the driver.
        let setting = [&target.compiler, &target.driver].map(|text| text.as_deref().unwrap_or(""));
        Self {
            vendor: if target.software { SOFTWARE.to_owned() } else { String::new() },
            renderer: target.device.clone().unwrap_or_default(),
            user_agent: setting.join(" "),
            backend,
            stack,
        }
    }

    /// What its words give away.
    pub fn situation(&self) -> Situation {
        let Self { vendor, renderer, user_agent, backend, stack } = self;
        Situation {
            device: Some(renderer.to_lowercase()).filter(|name| !name.is_empty()),
            vendor: guess(VENDORS, &[vendor, renderer]),
            backend: backend.or_else(|| guess(BACKENDS, &[renderer, user_agent])),
            stack: stack.or_else(|| guess(STACKS, &[user_agent])),
        }
    }
}

impl Situation {
    /// Whether `seen` has all that this one states.
    pub(crate) fn covers(&self, seen: &Self) -> bool {
        // ANGLE puts the adapter's name between commas, or after "Metal Renderer: ".
        let names =
            format!(", {},", seen.device.as_deref().unwrap_or("").replace("renderer: ", ", "));
        self.device.as_ref().is_none_or(|name| names.contains(&format!(", {name},")))
            && self.vendor.is_none_or(|vendor| seen.vendor == Some(vendor))
            && self.backend.is_none_or(|backend| seen.backend == Some(backend))
            && self.stack.is_none_or(|stack| seen.stack == Some(stack))
    }

    /// Whether Apple's compiler gets the shader.
    pub(crate) fn is_apple(&self) -> bool {
        self.vendor == Some(APPLE) || self.backend == Some(Backend::Msl)
    }
}
