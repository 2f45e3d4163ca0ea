//! Names for what a browser says about its adapter and itself.

use std::ops::RangeInclusive;

use fp64_lab_kernel::Stage;
use fp64_lab_results::{Evidence, Target, slug};
use serde::Deserialize;

use crate::packing::digest;

/// Words that give a software adapter away, each with the adapter's usual name.
const SOFTWARE: [(&str, &str); 5] = [
    ("swiftshader", "swiftshader"),
    ("llvmpipe", "llvmpipe"),
    ("softpipe", "softpipe"),
    ("basic render", "warp"),
    ("software renderer", "software"),
];

/// What precedes the version in each browser's user agent. Those that imitate others come first.
const BROWSERS: [(&str, &str); 9] = [
    ("CriOS/", "Chrome for iOS"),
    ("FxiOS/", "Firefox for iOS"),
    ("EdgiOS/", "Edge for iOS"),
    ("Edg/", "Edge"),
    ("EdgA/", "Edge"),
    ("SamsungBrowser/", "Samsung Internet"),
    ("Firefox/", "Firefox"),
    ("Chrome/", "Chrome"),
    ("Version/", "Safari"),
];

/// An adapter in the browser's own words, any of which it may leave empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Adapter {
    /// Who made it.
    pub vendor: String,
    /// Its family, on WebGPU.
    pub architecture: String,
    /// Its description on WebGPU, or the renderer string on WebGL.
    pub description: String,
    /// Its driver and version.
    pub driver: String,
    /// The browser says that it runs on the CPU.
    pub software: bool,
}

impl Adapter {
    /// A short name that survives upgrades, such as `llvmpipe` or `apple-m2`.
    pub fn label(&self) -> String {
        let (name, _) = self.name_and_driver();
        // Versions and bus numbers come in brackets, and Direct3D's shader models after them.
        let model = name.split(" (").next().and_then(|model| model.split(" Direct3D").next());
        let label = slug(self.software_name().or(model).unwrap_or_default());
        if label.is_empty() { "unnamed".to_owned() } else { label }
    }

    /// This adapter in one stage of a runner.
    pub fn target(&self, runner: impl ToString, stage: Stage, translator: &str) -> Target {
        let (name, driver) = self.name_and_driver();
        let known = |text: String| Some(text).filter(|text| !text.is_empty());
        Target {
            variant: Some(format!("{}-{stage}", self.label())),
            device: known(name),
            driver: known(driver),
            software: self.software || self.software_name().is_some(),
            ..Target::new(runner, Evidence::Device, translator)
        }
    }

    fn software_name(&self) -> Option<&'static str> {
        let words = format!("{} {}", self.architecture, self.description).to_lowercase();
        SOFTWARE.iter().find(|(word, _)| words.contains(word)).map(|(_, name)| *name)
    }

    /// ANGLE describes itself as `ANGLE (vendor, renderer, driver)`.
    fn name_and_driver(&self) -> (String, String) {
        let inside = self.description.strip_prefix("ANGLE (").and_then(|s| s.strip_suffix(')'));
        let parts = inside.and_then(|inside| inside.split_once(", ")?.1.rsplit_once(", "));
        let family = format!("{} {}", self.vendor, self.architecture);
        let (name, driver) = match parts {
            Some((name, driver)) => (name.trim_start_matches("ANGLE Metal Renderer: "), driver),
            None if self.description.is_empty() => (family.trim(), self.driver.as_str()),
            None => (self.description.as_str(), self.driver.as_str()),
        };
        (name.to_owned(), driver.to_owned())
    }
}

/// The name that a user typed for a device, as part of a variant.
///
/// A slug drops what may be all that tells two names apart, such as an emoji or the plus of `S24+`,
/// and a file's name must be short. Where either applies, a hash of the whole name follows.
pub(crate) fn device_label(typed: &str) -> String {
    const MOST_BYTES: usize = 64;
    const DASHES_AND_QUOTES: RangeInclusive<char> = '\u{2010}'..='\u{201f}';
    let only_separates = |c: char| {
        c.is_whitespace()
            || (c.is_ascii_punctuation() && c != '+')
            || DASHES_AND_QUOTES.contains(&c)
    };
    let words = slug(typed);
    if words.len() <= MOST_BYTES && typed.chars().all(|c| c.is_alphanumeric() || only_separates(c))
    {
        return words;
    }
    let start = &words[..words.floor_char_boundary(MOST_BYTES)];
    format!("{start}-{:.6}", digest(typed.trim().as_bytes()))
}

/// The name and version of the browser that has this user agent.
pub(crate) fn browser(user_agent: &str) -> (&'static str, &str) {
    let found = BROWSERS.iter().find_map(|(marker, name)| {
        Some((*name, user_agent.split_once(marker)?.1.split(' ').next()?))
    });
    found.unwrap_or(("unknown browser", ""))
}
