//! The browser's two APIs, and a kernel as each takes it.

use std::collections::BTreeMap;

use fp64_lab_kernel::{Fault, Job, Kernel, Language, Resource, ResourceKind, Stage};
use fp64_lab_translate::{Dialect, Translation};
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

use crate::refusal::require_standard_wgsl;

/// A browser's way to the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Display, VariantArray, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Api {
    /// WebGPU. The browser translates the WGSL itself.
    Webgpu,
    /// WebGL2, which takes GLSL ES 3.00.
    Webgl2,
}

/// An API, and the stage in which it runs a kernel.
pub type Route = (Api, Stage);

impl Api {
    /// The stages that it has.
    pub fn stages(self) -> &'static [Stage] {
        match self {
            Self::Webgpu => Stage::VARIANTS,
            Self::Webgl2 => &[Stage::Fragment, Stage::Vertex],
        }
    }
}

/// A kernel in one API's language, with its body in one stage.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shader {
    stage: Stage,
    pub(crate) source: String,
    /// WebGL2's shader for the other stage.
    partner: String,
    entry_points: BTreeMap<Stage, String>,
    bindings: BTreeMap<String, u32>,
    resources: Vec<Resource>,
    input_texels: usize,
    output_texels: usize,
    output_words: usize,
    warm_up_runs: u32,
}

impl Shader {
    /// Prepares a job's kernel. `translate` gives its `stage` in a dialect, where the API needs that.
    pub fn new(
        job: &Job,
        api: Api,
        stage: Stage,
        translate: impl FnOnce(Dialect) -> Result<Translation, Fault>,
    ) -> Result<Self, Fault> {
        let kernel = &job.kernel;
        let unsupported = |why: &str| Err(Fault::Unsupported(why.to_owned()));
        let has_storage = kernel.resources.iter().any(|one| one.kind == ResourceKind::Storage);
        if api == Api::Webgpu {
            require_standard_wgsl(&kernel.library)?;
        }
        let (source, bindings) = match (api, kernel.language) {
            (Api::Webgpu, Language::Wgsl) => (kernel.wgsl(stage), BTreeMap::new()),
            (Api::Webgpu, Language::Glsl) => return unsupported("WebGPU does not take GLSL"),
            (Api::Webgl2, _) if has_storage => return unsupported("WebGL2 has no storage buffers"),
            (Api::Webgl2, _) => {
                let translation = translate(Dialect::GlslEs300)?;
                (translation.text().unwrap_or_default().to_owned(), translation.bindings)
            }
        };
        let partner = match api {
            Api::Webgpu => String::new(),
            Api::Webgl2 => Kernel::glsl_partner(stage, &source),
        };
        Ok(Self {
            stage,
            partner,
            source,
            entry_points: api.stages().iter().map(|&one| (one, kernel.entry_point(one))).collect(),
            bindings,
            resources: kernel.resources.clone(),
            input_texels: kernel.input_texels(),
            output_texels: kernel.output_texels(),
            output_words: kernel.output_words,
            warm_up_runs: job.warm_up_runs,
        })
    }
}
