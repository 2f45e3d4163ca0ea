//! Child processes that answer requests under a time limit, so that a hang or a crash costs one.

use std::ffi::OsString;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::process::Command;

use fp64_lab_device::wire;
use fp64_lab_kernel::Fault;
use fp64_lab_process::{Pool, Scratch, Service};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Allowance;

/// How to start a worker.
#[derive(Clone, Debug)]
pub struct WorkerCommand {
    /// The program.
    pub program: PathBuf,
    /// Its arguments.
    pub arguments: Vec<OsString>,
}

/// Workers that start on demand, and end with this.
pub struct Workers<Request, Reply> {
    command: WorkerCommand,
    /// What is added to each worker's environment.
    variables: Vec<(&'static str, &'static str)>,
    allowance: Allowance,
    pool: Pool<Service<Reply>>,
    request: PhantomData<fn(Request)>,
}

impl<Request: Serialize, Reply: DeserializeOwned + Send + 'static> Workers<Request, Reply> {
    /// A pool with no workers yet.
    pub fn new(command: WorkerCommand, allowance: Allowance) -> Self {
        let pool = Pool::new(allowance.workers);
        Self { command, variables: Vec::new(), allowance, pool, request: PhantomData }
    }

    /// The same pool, whose workers start with these environment variables set.
    pub(crate) fn with_variables(self, variables: Vec<(&'static str, &'static str)>) -> Self {
        Self { variables, ..self }
    }

    /// The program that its workers run.
    pub(crate) fn program(&self) -> &Path {
        &self.command.program
    }

    /// Gets one reply. A worker that gives none is killed, and the next call gets a new one.
    pub fn ask(&self, request: &Request) -> Result<Reply, Fault> {
        let frame = wire::frame(request).map_err(Fault::failed)?;
        let start = || {
            let mut command = Command::new(&self.command.program);
            command.args(&self.command.arguments).envs(self.variables.iter().copied());
            Service::start(Scratch::new()?, command, wire::receive)
        };
        self.pool.lend(start, |worker| worker.ask(frame, self.allowance.time))
    }
}
