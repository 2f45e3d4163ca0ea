//! Builds the host program on first use, and starts it: directly on Windows, elsewhere under Wine.

use std::env;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use fp64_lab_storage::cache_folder;

use crate::{Error, Product, Unavailable};

const SOURCE: &str = include_str!("../host/host.c");
#[cfg(not(windows))]
const MINGW: &str = "x86_64-w64-mingw32-gcc";

/// Loads Microsoft's library and not Wine's, and keeps Wine's own programs from starting.
const WINE_OVERRIDES: &str =
    "d3dcompiler_47=n;wineboot.exe,winedbg.exe,conhost.exe,mscoree,mshtml=";

/// How to start the host.
pub(crate) struct Launcher {
    folder: PathBuf,
    host: PathBuf,
    wine: Option<PathBuf>,
}

impl Launcher {
    /// Finds Wine and builds the host.
    pub fn prepare() -> Result<Self, Error> {
        let wine = if cfg!(windows) { None } else { Some(find_wine()?) };
        // Wine refuses a relative prefix.
        let folder = cache_folder().and_then(|cache| std::path::absolute(cache.join("fxc")).ok());
        let folder = folder.ok_or(Unavailable::NoCache)?;
        let _lock = lock(&folder)?;
        let mut hasher = DefaultHasher::new();
        SOURCE.hash(&mut hasher);
        let host = folder.join(format!("host-{:016x}.exe", hasher.finish()));
        if !host.exists() {
            let unfinished = folder.join("unfinished.exe");
            build(&unfinished)?;
            fs::rename(unfinished, &host).map_err(Error::cannot("keep FXC's host"))?;
        }
        Ok(Self { folder, host, wine })
    }

    /// Keeps other threads and other labs from starting a host until the file is dropped.
    ///
    /// Two Wines must not make the same prefix at once. And a Wine that starts while another is
    /// starting waits five minutes for a signal from `wineboot`, which is not allowed to run.
    pub fn wait_for_turn(&self) -> Result<File, Error> {
        lock(&self.folder)
    }

    pub fn command(&self) -> Command {
        let Some(wine) = &self.wine else { return Command::new(&self.host) };
        let mut command = Command::new(wine);
        // Bootstrap mode loads Wine's libraries from where they are installed. The prefix then
        // stays empty, and no service runs: only the server, which ends with its last client.
        command
            .arg(&self.host)
            .current_dir(&self.folder)
            .env("WINEPREFIX", self.folder.join("wine"))
            // Debian's Wine gives each prefix's server a temporary folder, and never removes it.
            .env("TMPDIR", &self.folder)
            .env("WINEBOOTSTRAPMODE", "1")
            .env("WINEDLLOVERRIDES", WINE_OVERRIDES)
            .env("WINEDEBUG", "-all");
        command
    }

    /// An absolute path, as the host must spell it.
    pub fn windows_path(&self, path: &Path) -> String {
        let drive = if self.wine.is_some() { "Z:" } else { "" };
        format!("{drive}{}", path.display()).replace('/', "\\")
    }
}

fn lock(folder: &Path) -> Result<File, Error> {
    fs::create_dir_all(folder)
        .and_then(|()| File::create(folder.join("lock")))
        .and_then(|lock| lock.lock().map(|()| lock))
        .map_err(Error::cannot(format!("write in {}", folder.display())))
}

/// Finds the library from the user's path to it or to its folder.
pub(crate) fn locate(product: Product, given: Option<&Path>) -> Result<PathBuf, Error> {
    // Windows has its own FXC, but no DXC.
    let system = env::var_os("SystemRoot").filter(|_| cfg!(windows) && product == Product::Fxc);
    let library = match (given, system) {
        (Some(folder), _) if folder.is_dir() => folder.join(product.file_name()),
        (Some(library), _) => library.to_owned(),
        (None, Some(windows)) => Path::new(&windows).join("System32").join(product.file_name()),
        (None, None) => {
            return Err(Unavailable::NoPath(product).into());
        }
    };
    if !library.is_file() {
        return Err(Unavailable::NoFile(library).into());
    }
    std::path::absolute(&library).map_err(Error::cannot(format!("find {}", library.display())))
}

fn find_wine() -> Result<PathBuf, Error> {
    // Debian's `wine64` package puts nothing on the path.
    let mut found = ["wine64", "wine", "/usr/lib/wine/wine64"].into_iter().flat_map(which::which);
    found.next().ok_or(Unavailable::NoWine.into())
}

#[cfg(windows)]
fn build(output: &Path) -> Result<(), Error> {
    fs::write(output, include_bytes!(concat!(env!("OUT_DIR"), "/host.exe")))
        .map_err(Error::cannot("write FXC's host"))
}

#[cfg(not(windows))]
fn build(output: &Path) -> Result<(), Error> {
    let source = output.with_extension("c");
    fs::write(&source, SOURCE).map_err(Error::cannot("write FXC's host"))?;
    let built = Command::new(MINGW).args(["-O1", "-s", "-o"]).args([output, &source]).output();
    let built = built.map_err(Error::cannot(format!("run {MINGW}")))?;
    if built.status.success() {
        return Ok(());
    }
    Err(Error::cannot("build FXC's host")(String::from_utf8_lossy(&built.stderr).trim()))
}
