//! Finds a clang, with the `opt` and `llc` of the same release.

use std::env;
use std::path::{Path, PathBuf};

use fp64_lab_process::banner;

/// The environment variable that names the clang to use.
const CLANG_VARIABLE: &str = "FP64_LAB_CLANG";

const OLDEST_MAJOR: u32 = 14;
/// The highest `N` tried in `clang-N`.
const NEWEST_MAJOR: u32 = 30;

/// One LLVM release's tools.
#[derive(Clone, Debug)]
pub struct Toolchain {
    pub(crate) clang: PathBuf,
    pub(crate) opt: PathBuf,
    pub(crate) llc: PathBuf,
    pub(crate) triple: String,
    version: String,
    pub(crate) major: u32,
}

impl Toolchain {
    /// The clang that `FP64_LAB_CLANG` names, else `clang`, else the newest `clang-N` on the path.
    pub fn find() -> Result<Self, String> {
        check_host()?;
        if let Some(name) = env::var_os(CLANG_VARIABLE).filter(|name| !name.is_empty()) {
            let clang = which::which(&name).map_err(|_| {
                format!("{CLANG_VARIABLE} is `{}`, which is not a program", name.display())
            })?;
            return Self::around(clang);
        }
        let versioned = (OLDEST_MAJOR..=NEWEST_MAJOR).rev().map(|major| format!("clang-{major}"));
        let names = ["clang".to_owned()].into_iter().chain(versioned);
        let mut first_problem = None;
        for clang in names.filter_map(|name| which::which(name).ok()) {
            match Self::around(clang) {
                Ok(toolchain) => return Ok(toolchain),
                Err(problem) => _ = first_problem.get_or_insert(problem),
            }
        }
        Err(first_problem.unwrap_or_else(|| "there is no clang on the path".to_owned()))
    }

    /// The full version, as in `clang 14.0.6`.
    pub fn version(&self) -> String {
        format!("clang {}", self.version)
    }

    /// What results depend on: the major version, and the architecture unless it is x86-64.
    pub fn release(&self) -> String {
        match env::consts::ARCH {
            "x86_64" => format!("clang {}", self.major),
            other => format!("clang {} {other}", self.major),
        }
    }

    /// The tools of the clang at this path, for comparing several releases in one process.
    pub fn around(clang: PathBuf) -> Result<Self, String> {
        let banner =
            banner(&clang).map_err(|fault| format!("{} --version: {fault}", clang.display()))?;
        let described = version_in(&banner).zip(word_after(&banner, "Target: "));
        let ((major, version), triple) =
            described.ok_or_else(|| format!("{} is not clang", clang.display()))?;
        if major < OLDEST_MAJOR {
            return Err(format!("{} is {version}, older than {OLDEST_MAJOR}", clang.display()));
        }
        Ok(Self {
            opt: companion(&clang, "opt", major)?,
            llc: companion(&clang, "llc", major)?,
            triple: triple.to_owned(),
            version: version.to_owned(),
            major,
            clang,
        })
    }
}

/// `llc`'s options for a processor with fused multiply-add. Naming one keeps the host's model out.
pub(crate) fn processor() -> &'static [&'static str] {
    if cfg!(target_arch = "x86_64") {
        &["-mcpu=x86-64", "-mattr=+fma,+f16c"]
    } else {
        &["-mcpu=generic"]
    }
}

fn check_host() -> Result<(), String> {
    #[cfg(target_arch = "x86_64")]
    let fuses = is_x86_feature_detected!("fma") && is_x86_feature_detected!("f16c");
    #[cfg(not(target_arch = "x86_64"))]
    let fuses = cfg!(target_arch = "aarch64");
    if cfg!(unix) && fuses {
        return Ok(());
    }
    Err("it needs Linux or macOS, on AArch64 or on x86-64 with FMA".to_owned())
}

/// The tool beside clang's own file, or else on the path, that has clang's major version.
fn companion(clang: &Path, name: &str, major: u32) -> Result<PathBuf, String> {
    let beside = clang.canonicalize().map(|clang| clang.with_file_name(name)).ok();
    let places = beside.into_iter().chain([format!("{name}-{major}").into(), name.into()]);
    let matches = |tool: &PathBuf| {
        banner(tool).is_ok_and(|text| version_in(&text).is_some_and(|(found, _)| found == major))
    };
    let found = places.filter_map(|place| which::which(place).ok()).find(matches);
    found.ok_or_else(|| format!("{} has no `{name}` of version {major}", clang.display()))
}

fn version_in(banner: &str) -> Option<(u32, &str)> {
    let version = word_after(banner, " version ")?;
    Some((version.split('.').next()?.parse().ok()?, version))
}

fn word_after<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    text.split_once(label)?.1.split_whitespace().next()
}
