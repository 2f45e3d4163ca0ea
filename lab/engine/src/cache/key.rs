//! The names of the cache's files and entries.

use std::hash::{Hash, Hasher};

use sha2::{Digest, Sha256};

/// The length of a key, before it is written in hexadecimal.
pub const KEY_BYTES: usize = 16;

/// Collects what a value feeds to a hasher. The standard hasher's 64 bits could collide.
#[derive(Default)]
struct Sha256Hasher(Sha256);

impl Hasher for Sha256Hasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.clone().finalize()[..8].iter().fold(0, |hash, byte| hash << 8 | u64::from(*byte))
    }
}

/// A value's key. `Hash` may differ between builds, which is harmless: no two builds share entries.
pub fn cache_key(value: impl Hash) -> String {
    let mut hasher = Sha256Hasher::default();
    value.hash(&mut hasher);
    hex::encode(&hasher.0.finalize()[..KEY_BYTES])
}
