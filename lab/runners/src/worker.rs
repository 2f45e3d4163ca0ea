//! Child processes that answer requests under a time limit, so that a hang or a crash costs one.

use std::ffi::OsString;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::marker::PhantomData;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use fp64_lab_device::wire;
use fp64_lab_kernel::Fault;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// How much of a dead worker's standard error its fault quotes.
const LAST_WORDS_BYTES: u64 = 600;

/// How to start a worker.
#[derive(Clone, Debug)]
pub struct WorkerCommand {
    /// The program.
    pub program: PathBuf,
    /// Its arguments.
    pub arguments: Vec<OsString>,
}

/// What a pool of workers may take.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    /// The longest that one reply may take, once a worker is free.
    pub time: Duration,
    /// The most workers at once. Each holds a driver or a compiler, so this bounds the memory.
    pub workers: NonZeroUsize,
}

impl Allowance {
    /// Two workers, which keep a default run to about 1 GB however many cores there are.
    pub fn new(time: Duration) -> Self {
        Self { time, workers: NonZeroUsize::MIN.saturating_add(1) }
    }
}

/// Workers that start on demand, and end with this.
pub struct Workers<Request, Reply> {
    command: WorkerCommand,
    allowance: Allowance,
    pool: Mutex<Pool<Reply>>,
    freed: Condvar,
    request: PhantomData<fn(Request)>,
}

struct Pool<Reply> {
    idle: Vec<Worker<Reply>>,
    busy: usize,
}

struct Worker<Reply> {
    child: Child,
    requests: Sender<Vec<u8>>,
    replies: Receiver<Reply>,
    errors: std::fs::File,
}

impl<Request: Serialize, Reply: DeserializeOwned + Send + 'static> Workers<Request, Reply> {
    /// A pool with no workers yet.
    pub fn new(command: WorkerCommand, allowance: Allowance) -> Self {
        let pool = Mutex::new(Pool { idle: Vec::new(), busy: 0 });
        Self { command, allowance, pool, freed: Condvar::new(), request: PhantomData }
    }

    /// The program that its workers run.
    pub(crate) fn program(&self) -> &Path {
        &self.command.program
    }

    /// Gets one reply. A worker that gives none is killed, and the next call gets a new one.
    pub fn ask(&self, request: &Request) -> Result<Reply, Fault> {
        let frame = wire::frame(request).map_err(Fault::failed)?;
        let lock = || self.pool.lock().unwrap_or_else(PoisonError::into_inner);
        let is_full = |pool: &mut Pool<Reply>| pool.busy >= self.allowance.workers.get();
        let mut pool =
            self.freed.wait_while(lock(), is_full).unwrap_or_else(PoisonError::into_inner);
        pool.busy += 1;
        let waiting = pool.idle.pop();
        drop(pool);

        let answered = self.exchange(waiting, frame);
        let mut pool = lock();
        pool.busy -= 1;
        self.freed.notify_one();
        let (reply, worker) = answered?;
        pool.idle.push(worker);
        Ok(reply)
    }

    fn exchange(
        &self,
        waiting: Option<Worker<Reply>>,
        frame: Vec<u8>,
    ) -> Result<(Reply, Worker<Reply>), Fault> {
        let mut worker =
            waiting.map_or_else(|| Worker::start(&self.command), Ok).map_err(|error| {
                Fault::Failed(format!("cannot start {}: {error}", self.command.program.display()))
            })?;
        // A failed send means that the worker has died, which waiting for its reply reports.
        drop(worker.requests.send(frame));
        match worker.replies.recv_timeout(self.allowance.time) {
            Ok(reply) => Ok((reply, worker)),
            Err(RecvTimeoutError::Timeout) => Err(Fault::TimedOut(self.allowance.time.as_secs())),
            Err(RecvTimeoutError::Disconnected) => {
                Err(worker.last_words().map_or_else(Fault::failed, Fault::Failed))
            }
        }
    }
}

impl<Reply: DeserializeOwned + Send + 'static> Worker<Reply> {
    fn start(command: &WorkerCommand) -> io::Result<Self> {
        let errors = tempfile::tempfile()?;
        let (their_input, mut input) = io::pipe()?;
        let (output, their_output) = io::pipe()?;
        let child = Command::new(&command.program)
            .args(&command.arguments)
            .stdin(their_input)
            .stdout(their_output)
            .stderr(Stdio::from(errors.try_clone()?))
            .spawn()?;
        // Both pipes get a thread, since a stuck worker would block a write as well as a read.
        let (requests, unsent) = mpsc::channel::<Vec<u8>>();
        std::thread::spawn(move || unsent.iter().try_for_each(|frame| input.write_all(&frame)));
        let (received, replies) = mpsc::channel();
        std::thread::spawn(move || {
            let mut output = BufReader::new(output);
            std::iter::from_fn(|| wire::receive(&mut output).ok())
                .try_for_each(|r| received.send(r))
        });
        Ok(Self { child, requests, replies, errors })
    }

    fn last_words(&mut self) -> io::Result<String> {
        self.child.kill()?;
        let status = self.child.wait()?;
        let length = self.errors.metadata()?.len();
        self.errors.seek(SeekFrom::Start(length.saturating_sub(LAST_WORDS_BYTES)))?;
        let mut tail = Vec::new();
        self.errors.read_to_end(&mut tail)?;
        let message =
            format!("the worker gave no answer ({status}) {}", String::from_utf8_lossy(&tail));
        Ok(message.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

impl<Reply> Drop for Worker<Reply> {
    fn drop(&mut self) {
        drop(self.child.kill().and_then(|()| self.child.wait()));
    }
}
