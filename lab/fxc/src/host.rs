//! One running host, and the messages that `host/host.c` describes.

use std::io::{self, Read};
use std::process::Command;
use std::time::Duration;

use fp64_lab_kernel::Fault;
use fp64_lab_process::{Scratch, Service};

use crate::Error;

/// More than any answer holds. It keeps stray output from being read as a huge message.
const MAX_FIELDS: u32 = 8;

/// A process that holds a compiler. It ends when this is dropped, or when the lab dies.
pub(crate) struct Host(Service<Vec<Vec<u8>>>);

impl Host {
    pub fn start(command: Command) -> Result<Self, Fault> {
        Service::start(Scratch::new()?, command, receive).map(Self)
    }

    /// Gets an answer of `N` fields. After an error the host is of no more use.
    pub fn ask<const N: usize>(
        &mut self,
        fields: &[&str],
        limit: Duration,
    ) -> Result<[Vec<u8>; N], Error> {
        match self.0.ask(frame(fields), limit) {
            Ok(reply) if reply.len() == 1 => Err(Error::Stopped(microseconds(&reply[0]))),
            Ok(reply) => reply.try_into().map_err(|_| Error::Crashed {
                status: "it answered in the wrong form".to_owned(),
                stderr: String::new(),
            }),
            Err(Fault::TimedOut(_)) => Err(Error::TimedOut(limit)),
            Err(Fault::Crashed { status, stderr }) => Err(Error::Crashed { status, stderr }),
            Err(fault) => Err(Error::cannot("hear from its host")(fault)),
        }
    }
}

/// A field that holds a time.
pub(crate) fn microseconds(field: &[u8]) -> Duration {
    Duration::from_micros(field.try_into().map_or(0, u64::from_le_bytes))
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
