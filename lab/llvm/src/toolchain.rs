//! Finds a clang, with the `opt` and `llc` of the same release.

use std::env;
use std::path::{Path, PathBuf};

use fp64_lab_kernel::Fault;
use fp64_lab_process::banner;

/// The environment variable that names the clang to use.
const CLANG_VARIABLE: &str = "FP64_LAB_CLANG";

const OLDEST_MAJOR: u32 = 14;
/// The highest `N` tried in `clang-N`.
const NEWEST_MAJOR: u32 = 30;

/// Why there is no toolchain to use.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Unavailable {
    #[error("it needs Linux or macOS, on AArch64 or on x86-64 with FMA")]
    Host,
    #[error("there is no clang on the path")]
    NoClang,
    #[error("{CLANG_VARIABLE} is `{}`, which is not a program", .0.display())]
    NotAProgram(PathBuf),
    #[error("{} --version: {fault}", clang.display())]
    NoVersion { clang: PathBuf, fault: Fault },
    #[error("{} is not clang", .0.display())]
    NotClang(PathBuf),
    #[error("{} is {version}, older than {OLDEST_MAJOR}", clang.display())]
    TooOld { clang: PathBuf, version: String },
    #[error("{} has no `{tool}` of version {major}", clang.display())]
    NoCompanion { clang: PathBuf, tool: &'static str, major: u32 },
}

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
    pub fn find() -> Result<Self, Unavailable> {
        check_host()?;
        if let Some(name) = env::var_os(CLANG_VARIABLE).filter(|name| !name.is_empty()) {
            let clang = which::which(&name).map_err(|_| Unavailable::NotAProgram(name.into()))?;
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
        Err(first_problem.unwrap_or(Unavailable::NoClang))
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
    pub fn around(clang: PathBuf) -> Result<Self, Unavailable> {
        let banner = banner(&clang)
            .map_err(|fault| Unavailable::NoVersion { clang: clang.clone(), fault })?;
        let described = version_in(&banner).zip(word_after(&banner, "Target: "));
        let ((major, version), triple) =
            described.ok_or_else(|| Unavailable::NotClang(clang.clone()))?;
        if major < OLDEST_MAJOR {
            return Err(Unavailable::TooOld { clang, version: version.to_owned() });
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

fn check_host() -> Result<(), Unavailable> {
    #[cfg(target_arch = "x86_64")]
    let fuses = is_x86_feature_detected!("fma") && is_x86_feature_detected!("f16c");
    #[cfg(not(target_arch = "x86_64"))]
    let fuses = cfg!(target_arch = "aarch64");
    if cfg!(unix) && fuses {
        return Ok(());
    }
    Err(Unavailable::Host)
}

/// The tool beside clang's own file, or else on the path, that has clang's major version.
fn companion(clang: &Path, name: &'static str, major: u32) -> Result<PathBuf, Unavailable> {
    let beside = clang.canonicalize().map(|clang| clang.with_file_name(name)).ok();
    let places = beside.into_iter().chain([format!("{name}-{major}").into(), name.into()]);
    let matches = |tool: &PathBuf| {
        banner(tool).is_ok_and(|text| version_in(&text).is_some_and(|(found, _)| found == major))
    };
    let found = places.filter_map(|place| which::which(place).ok()).find(matches);
    found.ok_or_else(|| Unavailable::NoCompanion { clang: clang.to_owned(), tool: name, major })
}

fn version_in(banner: &str) -> Option<(u32, &str)> {
    let version = word_after(banner, " version ")?;
    Some((version.split('.').next()?.parse().ok()?, version))
}

fn word_after<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    text.split_once(label)?.1.split_whitespace().next()
}
