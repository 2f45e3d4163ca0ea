//! How words travel to the page and back. Browsers run little-endian, so that is their order.

use std::io::{self, Read, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use fp64_lab_kernel::{Fault, Job};
use sha2::{Digest, Sha256};

/// A hash of some bytes, as 16 hex digits.
pub(crate) fn digest(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..8])
}

/// What names a job in a page and in the results that it saves.
pub fn job_digest(job: &Job) -> String {
    let kernel = &job.kernel;
    let resources: Vec<&[u32]> = kernel.resources.iter().map(|one| &one.words[..]).collect();
    let code = [&kernel.library, &kernel.helpers, &kernel.body].map(|code| code.replace('\r', ""));
    let parts = serde_json::json!([code, resources, digest(&to_bytes(&job.input))]);
    digest(parts.to_string().as_bytes())
}

pub(crate) fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}

pub(crate) fn to_words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

/// Bytes as base64 of gzip.
pub(crate) fn pack(bytes: &[u8]) -> io::Result<String> {
    // The default level takes twice as long over random numbers, and gains little.
    let mut gzip = GzEncoder::new(Vec::new(), Compression::new(2));
    gzip.write_all(bytes)?;
    Ok(BASE64_STANDARD.encode(gzip.finish()?))
}

/// Undoes [`pack`], which must give `length` bytes.
pub(crate) fn unpack(text: &str, length: u64) -> io::Result<Vec<u8>> {
    let gzip = BASE64_STANDARD.decode(text).map_err(io::Error::other)?;
    let mut bytes = Vec::new();
    GzDecoder::new(&gzip[..]).take(length + 1).read_to_end(&mut bytes)?;
    match bytes.len() as u64 == length {
        true => Ok(bytes),
        false => Err(io::Error::other("the length is wrong")),
    }
}

/// Restores the padding that the page leaves out of each lane's output.
pub(crate) fn padded(job: &Job, words: &[u32]) -> Result<Vec<u32>, Fault> {
    let used = job.kernel.output_words;
    let due = job.lanes * used;
    if words.len() != due {
        return Err(Fault::Failed(format!("the page gave {} words, not {due}", words.len())));
    }
    let mut output = vec![0; job.output_len()];
    for (lane, words) in output.chunks_mut(job.output_stride()).zip(words.chunks(used.max(1))) {
        lane[..used].copy_from_slice(words);
    }
    Ok(output)
}
