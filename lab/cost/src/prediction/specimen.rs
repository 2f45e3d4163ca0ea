//! One shader that the lab writes for FXC to be timed on.

use fp64_lab_kernel::Language;

/// One shader to time.
pub struct Specimen {
    /// A name that no other has.
    pub name: String,
    /// The library that it calls, if it is made of one.
    pub library: Option<String>,
    /// If it is a chain of that library's twoSum, the calls in the chain.
    pub two_sums: Option<u32>,
    /// Its language. GLSL is a fragment shader.
    pub language: Language,
    /// The whole shader, with one entry point.
    pub text: String,
}

impl Specimen {
    pub(super) fn new(name: String, language: Language, text: String) -> Self {
        Self { name, library: None, two_sums: None, language, text }
    }

    /// A compute shader whose `body` updates `v`, and may read `data` and the invocation's `n`.
    pub(super) fn compute(name: String, library: &str, body: &str) -> Self {
        let wgsl = format!(
            "{library}
            @group(0) @binding(0) var<storage, read_write> data: array<vec4f>;
            @compute @workgroup_size(64)
            fn calibrated(@builtin(local_invocation_index) n: u32) {{
                var v = data[n];
                {body}
                data[n] = v;
            }}"
        );
        Self::new(name, Language::Wgsl, wgsl)
    }
}
