//! A program that stays alive, and answers on standard output what it is sent on standard input.

use std::io::{self, BufReader, PipeReader, Write};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{iter, thread};

use fp64_lab_kernel::Fault;

use crate::Scratch;
use crate::child::Child;

/// The size of a pipe on Linux, so that one read can empty it.
const BUFFER_BYTES: usize = 1 << 16;

/// A running program that answers with `Message`s. Dropping it ends the program and its children.
pub struct Service<Message> {
    requests: Sender<Vec<u8>>,
    messages: Receiver<Message>,
    child: Child,
    _scratch: Scratch,
}

impl<Message: Send + 'static> Service<Message> {
    /// Starts `command` as the program of `scratch`. `read` takes one message from its output.
    pub fn start(
        scratch: Scratch,
        mut command: Command,
        read: fn(&mut BufReader<PipeReader>) -> io::Result<Message>,
    ) -> Result<Self, Fault> {
        let (their_input, mut input) = io::pipe().map_err(Fault::failed)?;
        let (output, their_output) = io::pipe().map_err(Fault::failed)?;
        let child = Child::start(&scratch, command.stdin(their_input).stdout(their_output))?;
        // Both pipes get a thread, since a stuck program would block a write as well as a read.
        let (requests, unsent) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || unsent.iter().try_for_each(|bytes| input.write_all(&bytes)));
        let (received, messages) = mpsc::channel();
        thread::spawn(move || {
            let mut output = BufReader::with_capacity(BUFFER_BYTES, output);
            iter::from_fn(|| read(&mut output).ok()).try_for_each(|message| received.send(message))
        });
        Ok(Self { requests, messages, child, _scratch: scratch })
    }

    /// Sends a request, and gives the next message.
    pub fn ask(&mut self, request: Vec<u8>, time_limit: Duration) -> Result<Message, Fault> {
        self.send(request);
        self.receive(time_limit, |_| true)
    }

    /// Sends a request without waiting. If the program has died, the next `receive` says so.
    pub fn send(&self, request: Vec<u8>) {
        _ = self.requests.send(request);
    }

    /// The next message that is wanted. Those before it are dropped.
    ///
    /// The fault is [`Fault::TimedOut`] or [`Fault::Crashed`], and the service is then of no more use.
    pub fn receive(
        &mut self,
        time_limit: Duration,
        is_wanted: impl Fn(&Message) -> bool,
    ) -> Result<Message, Fault> {
        let start = Instant::now();
        loop {
            match self.messages.recv_timeout(time_limit.saturating_sub(start.elapsed())) {
                Ok(message) if is_wanted(&message) => return Ok(message),
                Ok(_) => {}
                Err(RecvTimeoutError::Timeout) => {
                    return Err(Fault::TimedOut(time_limit.as_secs()));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    let status = self.child.kill().map_err(Fault::failed)?.to_string();
                    let stderr = self.child.last_words().map_err(Fault::failed)?;
                    return Err(Fault::Crashed { status, stderr });
                }
            }
        }
    }
}
