//! A kernel with its inputs.

use serde::{Deserialize, Serialize};

use crate::{Kernel, TEXEL_WORDS, WORKGROUP_SIZE};

/// A NaN that fills the output beforehand, so that a lane which never ran cannot read as zero.
pub const UNWRITTEN: u32 = 0x7fc0_dead;

/// What a runner runs. It answers with [`Job::output_len`] words, laid out as the input is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Job {
    /// The shader.
    pub kernel: Kernel,
    /// Lanes to run: a whole number of workgroups, so that no kernel tests its lane number.
    pub lanes: usize,
    /// [`Kernel::input_texels`] texels for each lane.
    pub input: Vec<u32>,
    /// Times that a device runs the compiled kernel before the run that counts.
    pub warm_up_runs: u32,
}

impl Job {
    /// Packs each lane's words into texels, repeating the last lane to fill its workgroup.
    pub fn new<Lane: AsRef<[u32]>>(kernel: Kernel, lanes: impl IntoIterator<Item = Lane>) -> Self {
        let stride = kernel.input_texels() * TEXEL_WORDS;
        let lanes = lanes.into_iter();
        let mut input = Vec::with_capacity((lanes.size_hint().0 + WORKGROUP_SIZE) * stride);
        for lane in lanes {
            let end = input.len() + stride;
            input.extend_from_slice(lane.as_ref());
            input.resize(end, 0);
        }
        while input.len() % (stride * WORKGROUP_SIZE) != 0 {
            input.extend_from_within(input.len() - stride..);
        }
        Self { lanes: input.len() / stride, kernel, input, warm_up_runs: 0 }
    }

    /// Whether another job differs only in the values of its inputs and resources.
    pub fn shares_code_with(&self, other: &Self) -> bool {
        fn shape(job: &Job) -> impl PartialEq {
            let Kernel { language, library, prefix, helpers, body, resources, .. } = &job.kernel;
            let bound = resources.iter().map(|x| (&x.name, x.binding, x.kind, x.words.len()));
            let sizes = (job.lanes, job.input.len(), job.output_len(), Vec::from_iter(bound));
            (sizes, language, body, helpers, prefix, library)
        }
        shape(self) == shape(other)
    }

    /// Words between the starts of two lanes' outputs.
    pub fn output_stride(&self) -> usize {
        self.kernel.output_texels() * TEXEL_WORDS
    }

    /// Words in a whole answer.
    pub fn output_len(&self) -> usize {
        self.lanes * self.output_stride()
    }
}
