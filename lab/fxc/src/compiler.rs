//! Compiles HLSL with the user's FXC or DXC, in processes that can be killed.

use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use fp64_lab_kernel::Stage;
use fp64_lab_process::Pool;

use crate::host::{Host, microseconds};
use crate::launch::{Launcher, locate};
use crate::options::profile;
use crate::{Error, Flags, Product, Timing, Unavailable, angle};

/// How long a host may take to load its compiler.
const START_LIMIT: Duration = Duration::from_secs(60);
const DOS_STUB_BYTES: u64 = 128;
/// What FXC writes at the top of a listing.
const FXC_BANNER: &str = "Microsoft (R) HLSL Shader Compiler";

/// One of Microsoft's compilers. It keeps as many processes as it has had callers at once.
pub struct Compiler {
    product: Product,
    version: String,
    /// The library's path, as the host spells it.
    library: String,
    launcher: Launcher,
    time_limit: Duration,
    cpu_limit: Option<Duration>,
    hosts: Pool<Host>,
}

/// What a compiler made of a shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compiled {
    /// The container that a driver takes.
    pub bytecode: Vec<u8>,
    /// FXC's listing, with literals in hexadecimal, or DXC's in LLVM's assembly language.
    pub disassembly: String,
    /// How long it took.
    pub time: Timing,
}

impl Compiler {
    /// Loads a compiler, and checks that it is Microsoft's.
    ///
    /// `path` names its library or that library's folder. Windows needs no path for its own FXC.
    pub fn open(
        product: Product,
        path: Option<&Path>,
        time_limit: Duration,
    ) -> Result<Self, Error> {
        let path = locate(product, path)?;
        refuse_wines(&path)?;
        let launcher = Launcher::prepare()?;
        let library = launcher.windows_path(&path);
        let hosts = Pool::new(NonZeroUsize::MAX);
        let mut version = String::new();
        let first = || {
            let (host, number) = start(&launcher, &library, product)?;
            version = format!("{product} {number}");
            Ok::<_, Error>(host)
        };
        (hosts.lend(first, |_| Ok(())))
            .map_err(Error::cannot(format!("use {} as {product}", path.display())))?;
        Ok(Self { product, version, library, launcher, time_limit, cpu_limit: None, hosts })
    }

    /// Also stops it once it has used this much CPU time on a shader, with [`Error::Stopped`].
    ///
    /// Unlike the time limit, this does not depend on how busy the machine is.
    #[must_use]
    pub fn limit_cpu(self, cpu: Duration) -> Self {
        Self { cpu_limit: Some(cpu), ..self }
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
        self.ask([hlsl, entry_point, &self.product.profile(stage), &self.product.options(flags)])
    }

    /// Compiles ANGLE's HLSL with FXC as ANGLE does, with its flags and its further attempts.
    pub fn compile_as_angle(&self, hlsl: &str, stage: Stage) -> Result<Compiled, Error> {
        let profile = profile(stage, "5_0");
        angle::compile(hlsl, |hlsl, flags| self.ask([hlsl, "main", &profile, &flags.to_string()]))
    }

    /// Sends a host the HLSL, the entry point, the profile and the options.
    fn ask(&self, [hlsl, entry_point, profile, options]: [&str; 4]) -> Result<Compiled, Error> {
        let limit = self.cpu_limit.map(|cpu| cpu.as_micros().to_string()).unwrap_or_default();
        let request = [hlsl, entry_point, profile, options, &limit];
        let another = || Ok(start(&self.launcher, &self.library, self.product)?.0);
        let [bytecode, disassembly, log, cpu, wall] =
            self.hosts.lend(another, |host| host.ask(&request, self.time_limit))?;
        let time = Timing { cpu: microseconds(&cpu), wall: microseconds(&wall) };
        if bytecode.is_empty() {
            return Err(Error::from_log(&text(&log), time));
        }
        let disassembly = text(&disassembly);
        if self.product == Product::Fxc && !disassembly.contains(FXC_BANNER) {
            return Err(Unavailable::NotMicrosofts(self.library.clone()).into());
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
        let is_fxcs = self.disassembly.contains(FXC_BANNER);
        is_fxcs.then(|| self.disassembly.lines().filter_map(declared).sum())
    }
}

/// Whether an outcome that took `wall` on the clock would come again, so that it may be cached.
///
/// A crash or a refusal with no code may be Wine's, and a time of over `slow_seconds` a busy machine's.
pub fn would_recur(outcome: &Result<Compiled, Error>, wall: Duration, slow_seconds: f64) -> bool {
    let time = match outcome {
        Ok(compiled) => compiled.time,
        &Err(Error::Stopped(cpu)) => Timing { cpu, wall },
        Err(error) => return matches!(error, Error::Refused { code: Some(_), .. }),
    };
    time.busy().as_secs_f64() <= slow_seconds || !time.had_to_wait()
}

/// Wine's libraries name Microsoft as their maker, but carry Wine's mark in the DOS stub.
fn refuse_wines(library: &Path) -> Result<(), Error> {
    let (name, mut stub) = (library.display(), Vec::new());
    File::open(library)
        .and_then(|file| file.take(DOS_STUB_BYTES).read_to_end(&mut stub))
        .map_err(Error::cannot(format!("read {name}")))?;
    if text(&stub).contains("Wine ") {
        return Err(Unavailable::WinesLibrary(library.to_owned()).into());
    }
    Ok(())
}

/// Starts a host, and gives the version of the library that it loaded.
fn start(launcher: &Launcher, library: &str, product: Product) -> Result<(Host, String), Error> {
    let _turn = launcher.wait_for_turn()?;
    let mut host = Host::start(launcher.command()).map_err(Error::cannot("start its host"))?;
    let [error, version_resource] = host.ask(&[library, &product.to_string()], START_LIMIT)?;
    if !error.is_empty() {
        return Err(Unavailable::NotLoaded(text(&error)).into());
    }
    let version = file_version(&version_resource);
    Ok((host, version.ok_or(Unavailable::NoVersion)?))
}

/// Reads `VS_FIXEDFILEINFO`: a signature, its own version, then the file's in two words.
fn file_version(resource: &[u8]) -> Option<String> {
    let words = resource.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes));
    let mut version = words.skip_while(|word| *word != 0xfeef_04bd).skip(2);
    let (high, low) = (version.next()?, version.next()?);
    Some(format!("{}.{}.{}.{}", high >> 16, high & 0xffff, low >> 16, low & 0xffff))
}

fn text(field: &[u8]) -> String {
    String::from_utf8_lossy(field).trim_end_matches('\0').to_owned()
}
