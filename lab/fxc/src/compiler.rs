//! Compiles HLSL with the user's FXC or DXC, in processes that can be killed.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use fp64_lab_kernel::Stage;

use crate::host::Host;
use crate::launch::Launcher;
use crate::{Error, Flags, Product};

/// How long a host may take to load its compiler.
const START_LIMIT: Duration = Duration::from_secs(60);
const DOS_STUB_BYTES: u64 = 128;

/// One of Microsoft's compilers. It keeps as many processes as it has had callers at once.
pub struct Compiler {
    kind: Product,
    version: String,
    /// The library's path, as the host spells it.
    library: String,
    launcher: Launcher,
    time_limit: Duration,
    idle: Mutex<Vec<Host>>,
}

/// How long the call to the compiler took, without starting it or disassembling its output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// Processor time, which the system counts in steps of 10 to 16 ms.
    pub cpu: Duration,
    /// Time on the clock.
    pub wall: Duration,
}

/// What a compiler made of a shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compiled {
    /// The container that a driver takes.
    pub bytecode: Vec<u8>,
    /// FXC's listing, with literals in hexadecimal. DXC's is empty.
    pub disassembly: String,
    /// How long it took.
    pub time: Timing,
}

impl Compiler {
    /// Loads a compiler, and checks that it is Microsoft's.
    ///
    /// `path` names `d3dcompiler_47.dll` or its folder, and DXC is the `dxcompiler.dll` there.
    /// Windows needs no path for its own FXC.
    pub fn open(kind: Product, path: Option<&Path>, time_limit: Duration) -> Result<Self, Error> {
        let path = kind.locate(path)?;
        refuse_wines(&path)?;
        let (launcher, _lock) = Launcher::prepare()?;
        let library = launcher.windows_path(&path);
        let (host, version) = start(&launcher, &library, kind)
            .map_err(Error::cannot(format!("use {} as {kind}", path.display())))?;
        let version = format!("{kind} {version}");
        Ok(Self { kind, version, library, launcher, time_limit, idle: Mutex::new(vec![host]) })
    }

    /// Its name and its library's version, as in `FXC 10.0.22621.2428`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Compiles one entry point. At the time limit the compiler is killed; the next call gets another.
    pub fn compile(
        &self,
        hlsl: &str,
        entry_point: &str,
        stage: Stage,
        flags: Flags,
    ) -> Result<Compiled, Error> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = idle().pop();
        let mut host = match waiting {
            Some(host) => host,
            None => start(&self.launcher, &self.library, self.kind)?.0,
        };
        let request = [hlsl, entry_point, &self.kind.profile(stage), &self.kind.options(flags)];
        let [bytecode, disassembly, log, cpu, wall] = host.ask(&request, self.time_limit)?;
        idle().push(host);
        let time = Timing { cpu: microseconds(&cpu), wall: microseconds(&wall) };
        if bytecode.is_empty() {
            return Err(Error::from_log(&text(&log), time));
        }
        let disassembly = text(&disassembly);
        if self.kind == Product::Fxc && !disassembly.contains("Microsoft (R) HLSL Shader Compiler")
        {
            return Err(Error::Unavailable(format!("{} is not Microsoft's FXC", self.library)));
        }
        Ok(Compiled { bytecode, disassembly, time })
    }
}

impl Compiled {
    /// FXC's own count of instruction slots.
    pub fn instruction_slots(&self) -> Option<u64> {
        let (_, rest) = self.disassembly.rsplit_once("// Approximately ")?;
        rest.split(' ').next()?.parse().ok()
    }

    /// FXC's temporary registers, indexable ones included. It allows 4,096.
    pub fn temporaries(&self) -> Option<u64> {
        let declared = |line: &str| -> Option<u64> {
            let indexable = || line.strip_prefix("dcl_indexableTemp ")?.split(['[', ']']).nth(1);
            line.strip_prefix("dcl_temps ").or_else(indexable)?.trim().parse().ok()
        };
        (!self.disassembly.is_empty()).then(|| self.disassembly.lines().filter_map(declared).sum())
    }
}

/// Wine's libraries name Microsoft as their maker, but carry Wine's mark in the DOS stub.
fn refuse_wines(library: &Path) -> Result<(), Error> {
    let (name, mut stub) = (library.display(), Vec::new());
    File::open(library)
        .and_then(|file| file.take(DOS_STUB_BYTES).read_to_end(&mut stub))
        .map_err(Error::cannot(format!("read {name}")))?;
    if text(&stub).contains("Wine ") {
        return Err(Error::Unavailable(format!("{name} is Wine's library, not Microsoft's")));
    }
    Ok(())
}

/// Starts a host, and gives the version of the library that it loaded.
fn start(launcher: &Launcher, library: &str, kind: Product) -> Result<(Host, String), Error> {
    let mut host = Host::start(launcher.command()).map_err(Error::cannot("start its host"))?;
    let [error, version_resource] = host.ask(&[library, &kind.to_string()], START_LIMIT)?;
    if !error.is_empty() {
        return Err(Error::Unavailable(text(&error)));
    }
    let version = file_version(&version_resource);
    Ok((host, version.ok_or_else(|| Error::Unavailable("it states no version".to_owned()))?))
}

/// Reads `VS_FIXEDFILEINFO`: a signature, its own version, then the file's in two words.
fn file_version(resource: &[u8]) -> Option<String> {
    let words = resource.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes));
    let mut version = words.skip_while(|word| *word != 0xfeef_04bd).skip(2);
    let (high, low) = (version.next()?, version.next()?);
    Some(format!("{}.{}.{}.{}", high >> 16, high & 0xffff, low >> 16, low & 0xffff))
}

fn microseconds(field: &[u8]) -> Duration {
    Duration::from_micros(field.try_into().map_or(0, u64::from_le_bytes))
}

fn text(field: &[u8]) -> String {
    String::from_utf8_lossy(field).trim_end_matches('\0').to_owned()
}
