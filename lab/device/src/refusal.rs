//! Says whose refusal an error of wgpu's is: the adapter's lack, naga's, or the driver's.

use fp64_lab_kernel::{Fault, contain_panic};
use fp64_lab_translate::{Dialect, Error, Shader};

use crate::Api;
use crate::gpu::Gpu;

/// How wgpu's validation says that naga could not work out the expressions of a shader's overrides.
const OVERRIDES_REFUSED: &str = "Pipeline constant error";

/// wgpu's own validation refuses what the adapter lacks, and pipelines that the API cannot have.
pub(crate) fn fault_of(error: &wgpu::Error) -> Fault {
    let text = error.to_string();
    // The heading says "Validation Error" even of a driver's failure.
    let causes = text.split_once("Caused by:").map_or(&*text, |(_, causes)| causes);
    let message = causes.trim().lines().map(str::trim).collect::<Vec<_>>().join(": ");
    match error {
        wgpu::Error::Validation { .. } => Fault::Unsupported(message),
        _ => Fault::Failed(message),
    }
}

impl Gpu {
    /// A shader module, or why naga refused it.
    pub(crate) fn module(&self, wgsl: &str) -> Result<wgpu::ShaderModule, Fault> {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let descriptor = wgpu::ShaderModuleDescriptor { label: None, source };
        let (module, error) = self.first_error(|| self.device.create_shader_module(descriptor));
        match error.as_ref().map(fault_of) {
            None => Ok(module),
            Some(Fault::Unsupported(brief)) => {
                // With every capability naga takes a shader that only this adapter cannot have.
                Shader::parse(wgsl)?;
                let info = pollster::block_on(module.get_compilation_info());
                let detail = info.messages.first().map_or(brief, |first| gist(&first.message));
                Err(Fault::Unsupported(format!("the adapter lacks a capability: {detail}")))
            }
            Some(fault) => Err(fault),
        }
    }

    /// The fault of a pipeline that was refused. wgpu words naga's refusals like a driver's.
    pub(crate) fn blame(&self, fault: Fault, wgsl: &str, entry_point: &str) -> Fault {
        let dialect = match self.api {
            Api::Vulkan => Dialect::Spirv,
            Api::Gl => Dialect::Glsl,
            Api::Metal => Dialect::Msl,
            Api::Dx12Fxc | Api::Dx12Dxc => Dialect::Hlsl,
        };
        let translate = || {
            let shader = Shader::parse(wgsl)?;
            // The limit on the size of a translation is the lab's, and not naga's.
            if shader.check_size(entry_point, dialect).is_ok() {
                shader.translate(entry_point, dialect)?;
            }
            Ok(())
        };
        match fault {
            Fault::Unsupported(why) if why.contains(OVERRIDES_REFUSED) => Fault::Untranslated(why),
            Fault::Failed(message) => contain_panic(translate).err().unwrap_or_else(|| {
                // The adapter's version of the language may have less than the lab's.
                match Fault::from(Error::new(message.clone())) {
                    lack @ Fault::Unsupported(_) => lack,
                    _ => Fault::Failed(message),
                }
            }),
            _ => fault,
        }
    }
}

/// The innermost cause in one of naga's diagnostics, without the source that it quotes.
fn gist(diagnostic: &str) -> String {
    let lines = diagnostic.lines().map(str::trim);
    let cause = lines.clone().filter_map(|line| line.strip_prefix("= ")).next_back();
    let heading = lines.clone().find_map(|line| Some(line.split_once("error: ")?.1));
    let is_about_extension = heading.is_some_and(|heading| heading.contains("extension"));
    cause.filter(|_| !is_about_extension).or(heading).unwrap_or(diagnostic).to_owned()
}
