//! A temporary folder that programs run in, with the lab's own C and C++.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use fp64_lab_kernel::Fault;
use fp64_lab_process::Scratch;

macro_rules! files {
    ($folder:literal: $($name:literal),+) => {
        &[$(($name, include_str!(concat!("../", $folder, "/", $name)))),+]
    };
}

/// The stand-in for Metal's library.
pub(crate) const HEADERS: &[(&str, &str)] = files!("metal": "metal_stdlib", "simd/simd.h",
    "vectors.h", "functions.h", "matrices.h", "atomics.h", "invocations.h", "textures.h",
    "utility.h", "runtime.h", "launch.h");

/// The program that runs compiled kernels. It also needs `runtime.h`.
pub(crate) const RUNTIME: &[(&str, &str)] =
    files!("runtime": "runtime.c", "main.c", "dispatch.h", "dispatch.c", "texels.c");

pub(crate) struct Folder {
    scratch: Scratch,
    time_limit: Duration,
}

impl Folder {
    pub(crate) fn new(time_limit: Duration) -> Result<Self, Fault> {
        Ok(Self { scratch: Scratch::new()?, time_limit })
    }

    pub(crate) fn path(&self) -> &Path {
        self.scratch.path()
    }

    pub(crate) fn write(&self, name: &str, bytes: &[u8]) -> Result<(), Fault> {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(self.path()))
            .and_then(|()| fs::write(&path, bytes))
            .map_err(|error| Fault::Failed(format!("cannot write {}: {error}", path.display())))
    }

    pub(crate) fn write_all(&self, files: &[(&str, &str)]) -> Result<(), Fault> {
        files.iter().try_for_each(|(name, text)| self.write(name, text.as_bytes()))
    }

    pub(crate) fn run(&self, program: &Path, arguments: &[&str]) -> Result<Vec<u8>, Fault> {
        self.run_within(program, arguments, self.time_limit)
    }

    pub(crate) fn run_within(
        &self,
        program: &Path,
        arguments: &[&str],
        time_limit: Duration,
    ) -> Result<Vec<u8>, Fault> {
        let mut command = Command::new(program);
        self.scratch.run(command.args(arguments).current_dir(self.path()), time_limit)
    }
}
