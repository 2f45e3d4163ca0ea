//! The hash by which results files tell one list of words from another.

use sha2::{Digest, Sha256};

/// Words hashed at a time. One by one, the calls would cost more than the hash.
const BATCH: usize = 1024;

/// A hash of words as 16 hex digits, the same on every system.
pub fn digest(words: impl IntoIterator<Item = u32>) -> String {
    let (mut hash, mut batch) = (Sha256::new(), [[0; 4]; BATCH]);
    let filled = words.into_iter().fold(0, |filled, word| {
        batch[filled] = word.to_le_bytes();
        if filled + 1 == BATCH {
            hash.update(batch.as_flattened());
        }
        (filled + 1) % BATCH
    });
    ::hex::encode(&hash.chain_update(batch[..filled].as_flattened()).finalize()[..8])
}
