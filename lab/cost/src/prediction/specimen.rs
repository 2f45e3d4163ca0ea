//! One shader of the corpus.

use serde::{Deserialize, Serialize};

/// The entry point of every shader here, which is a compute shader.
pub const ENTRY_POINT: &str = "calibrated";

/// What kind of shader a sample is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// One of a library's operations.
    Operation,
    /// A tree of a library's additions and multiplications.
    Tree,
    /// Branch-free code.
    Straight,
    /// Branchy code.
    Branchy,
    /// Loops, kept or unrolled.
    Loops,
    /// Buffers and local arrays.
    Memory,
    /// A chain of one library's twoSum.
    TwoSums {
        /// The library.
        #[serde(rename = "flavor")]
        library: String,
        /// The calls in the chain.
        calls: u32,
    },
}

/// One shader to time.
pub struct Specimen {
    /// A name that no other has.
    pub name: String,
    /// Its kind.
    pub origin: Origin,
    /// Whether the fit must not see it.
    pub held_out: bool,
    /// The whole shader.
    pub wgsl: String,
}

/// A shader whose `body` updates `v`, and may read `data` and the invocation's `n`.
pub(super) fn specimen(name: String, origin: Origin, library: &str, body: &str) -> Specimen {
    let wgsl = format!(
        "{library}
        @group(0) @binding(0) var<storage, read_write> data: array<vec4f>;
        @compute @workgroup_size(64)
        fn {ENTRY_POINT}(@builtin(local_invocation_index) n: u32) {{
            var v = data[n];
            {body}
            data[n] = v;
        }}"
    );
    Specimen { name, origin, held_out: true, wgsl }
}
