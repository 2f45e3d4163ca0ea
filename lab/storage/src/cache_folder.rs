//! Where the lab keeps what it can make again.

use std::env;
use std::path::PathBuf;

/// `FP64_LAB_CACHE`, or else `fp64-lab` in the user's cache folder, if there is a home to hold one.
pub fn cache_folder() -> Option<PathBuf> {
    let named = |name| env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
    let caches = || {
        named("XDG_CACHE_HOME").or(named("LOCALAPPDATA")).or(Some(env::home_dir()?.join(".cache")))
    };
    named("FP64_LAB_CACHE").or_else(|| Some(caches()?.join("fp64-lab")))
}
