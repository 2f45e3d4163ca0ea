//! Runs a job on a device, in as many submissions as its lanes need.

use fp64_lab_kernel::{Fault, Job, Language, Stage, TEXEL_WORDS, TEXTURE_WIDTH, WORKGROUP_SIZE};

use crate::compute::Compute;
use crate::draw::Draw;
use crate::gpu::{Gpu, Pipeline};

/// The most texels that one submission reads or writes: a square texture's worth.
const BATCH_TEXELS: usize = TEXTURE_WIDTH * TEXTURE_WIDTH;

impl Gpu {
    pub(crate) fn run(&self, job: &Job, stage: Stage) -> Result<Vec<u32>, Fault> {
        let kernel = &job.kernel;
        self.require(kernel)?;
        let compiled = self.checked(|| -> Result<Box<dyn Pipeline>, Fault> {
            Ok(match stage {
                Stage::Compute => Box::new(Compute::new(self, kernel)?),
                Stage::Fragment | Stage::Vertex => Box::new(Draw::new(self, kernel, stage)?),
            })
        });
        let pipeline = compiled.map_err(|fault| match kernel.language {
            Language::Wgsl => self.blame(fault, &kernel.wgsl(stage), &kernel.entry_point(stage)),
            Language::Glsl => fault,
        })??;
        let widest = kernel.input_texels().max(kernel.output_texels());
        let batch_lanes = (BATCH_TEXELS / widest / WORKGROUP_SIZE).max(1) * WORKGROUP_SIZE;
        let input_stride = kernel.input_texels() * TEXEL_WORDS;
        let mut output = Vec::with_capacity(job.output_len());
        for input in job.input.chunks(batch_lanes * input_stride) {
            let lanes = input.len() / input_stride;
            let mut words = Vec::new();
            for _ in 0..=job.warm_up_runs {
                let readback = self.submit(|encoder| pipeline.encode(encoder, input, lanes))?;
                words = self.read(&readback)?;
            }
            output.extend(&words[..lanes * job.output_stride()]);
        }
        Ok(output)
    }
}
