//! One running host, and the messages that `host/host.c` describes.

use std::io::{self, BufReader, Read, Seek, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{fs, iter, thread};

use crate::Error;

/// More than any answer holds. It keeps stray output from being read as a huge message.
const MAX_FIELDS: u32 = 8;

/// A process that holds a compiler. It ends when this is dropped, or when the lab dies.
pub(crate) struct Host {
    child: Child,
    requests: ChildStdin,
    replies: Receiver<Vec<Vec<u8>>>,
    errors: fs::File,
}

impl Host {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let errors = tempfile::tempfile()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors.try_clone()?);
        let mut child = command.spawn()?;
        let (requests, output) = (child.stdin.take().zip(child.stdout.take()))
            .ok_or_else(|| io::Error::other("it has no pipes"))?;
        let (received, replies) = mpsc::channel();
        thread::spawn(move || {
            let mut output = BufReader::new(output);
            iter::from_fn(|| receive(&mut output).ok()).try_for_each(|reply| received.send(reply))
        });
        Ok(Self { child, requests, replies, errors })
    }

    /// Gets an answer of `N` fields. After an error the host is of no more use.
    pub fn ask<const N: usize>(
        &mut self,
        fields: &[&str],
        limit: Duration,
    ) -> Result<[Vec<u8>; N], Error> {
        // The write cannot stall: the first message fits in the pipe, and from then on one thread of
        // the host does nothing but read. If it fails the host has died, which the wait reports.
        drop(self.requests.write_all(&frame(fields)));
        match self.replies.recv_timeout(limit).map(<[Vec<u8>; N]>::try_from) {
            Ok(Ok(reply)) => Ok(reply),
            Err(RecvTimeoutError::Timeout) => Err(Error::TimedOut(limit)),
            _ => Err(Error::Crashed(self.last_words().unwrap_or_else(|cause| cause.to_string()))),
        }
    }

    fn last_words(&mut self) -> io::Result<String> {
        self.child.kill()?;
        let mut words = format!("{} ", self.child.wait()?);
        self.errors.rewind()?;
        (&self.errors).take(600).read_to_string(&mut words)?;
        Ok(words.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        drop(self.child.kill().and_then(|()| self.child.wait()));
    }
}

fn frame(fields: &[&str]) -> Vec<u8> {
    let number = |count: usize| (count as u32).to_le_bytes().into_iter();
    let fields_bytes = fields.iter().flat_map(|field| number(field.len()).chain(field.bytes()));
    number(fields.len()).chain(fields_bytes).collect()
}

fn receive(from: &mut impl Read) -> io::Result<Vec<Vec<u8>>> {
    let count = receive_number(from)?;
    if count > MAX_FIELDS {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let receive_field = |_| {
        let (length, mut field) = (receive_number(from)?, Vec::new());
        let whole = from.take(length.into()).read_to_end(&mut field)? == length as usize;
        if whole { Ok(field) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    };
    (0..count).map(receive_field).collect()
}

fn receive_number(from: &mut impl Read) -> io::Result<u32> {
    let mut bytes = [0; 4];
    from.read_exact(&mut bytes)?;
    Ok(u32::from_le_bytes(bytes))
}
