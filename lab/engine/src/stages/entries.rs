//! The whole shaders that real compilers are given: one for each entry point, and for each operation.

use std::hash::Hash;
use std::sync::Arc;

use fp64_lab_cost::{EntryCode, File};
use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::{Backend, Fault, Kernel, Language, Stage};
use fp64_lab_probes::{Expr, Op};
use fp64_lab_results::{Results, Subject};
use fp64_lab_runners::verbatim;
use fp64_lab_translate::{Dialect, Shader, Translation};

use super::code::Code;
use crate::lab::Lab;

/// One shader that a compiler can take. It stands for one row of costs on each back end.
pub(crate) struct Entry {
    /// The flavor or the shader. A file is a shader whose name is its path.
    pub subject: Subject,
    /// The operation or the entry point, as the report calls it.
    pub label: String,
    pub stage: Stage,
    /// What a device can run, or why there is none.
    pub kernel: Result<Kernel, Fault>,
    written: Written,
    /// A file's code, as it was counted on each back end.
    counted: Vec<EntryCode>,
}

#[derive(Hash)]
enum Written {
    Wgsl {
        text: Arc<str>,
        entry_point: String,
    },
    GlslKernel(Translation),
    GlslFile(Arc<str>),
    /// A library's function that no shader of the lab's can call, and why.
    Uncallable(Language, String),
}

impl Written {
    fn of_kernel(kernel: &Kernel) -> (Stage, Self) {
        match kernel.language {
            Language::Glsl => (Stage::Fragment, Self::GlslKernel(verbatim(kernel))),
            Language::Wgsl => {
                let stage = Stage::Compute;
                let (text, entry_point) = (kernel.wgsl(stage).into(), kernel.entry_point(stage));
                (stage, Self::Wgsl { text, entry_point })
            }
        }
    }
}

impl Entry {
    /// The entries of the flavors that have costs in `results`, and of the shaders.
    pub fn of_code(code: &Code, results: &Results) -> Vec<Self> {
        let mut flavors: Vec<&Flavor> = code.flavors.iter().map(|it| it.flavor).collect();
        flavors.dedup_by_key(|flavor| &flavor.name);
        flavors.retain(|flavor| results.costs.iter().any(|it| it.subject.is_flavor(&flavor.name)));
        let of_shaders = code.shaders.iter().filter_map(|(shader, inspection)| {
            Some(Self::of_file(shader.file.as_ref()?, &inspection.code))
        });
        flavors.into_iter().flat_map(Self::of_flavor).chain(of_shaders.flatten()).collect()
    }

    /// A kernel for each of a flavor's operations.
    pub fn of_flavor(flavor: &Flavor) -> impl Iterator<Item = Self> {
        flavor.spec.ops.keys().filter_map(|op: &Op| {
            let operands: Vec<String> = ('a'..).take(op.arity()).map(String::from).collect();
            let expr = Expr::parse(&format!("{op}({})", operands.join(", "))).ok()?;
            let kernel = flavor.kernel(&expr, &vec![false; op.arity()]).ok()?;
            let (stage, written) = Written::of_kernel(&kernel);
            let kernel = flavor
                .resources()
                .map(|_| kernel)
                .map_err(|unset| Fault::Unsupported(unset.message));
            let (subject, label) = (Subject::flavor(&flavor.name), op.to_string());
            Some(Self { subject, label, stage, kernel, written, counted: Vec::new() })
        })
    }

    /// One function of a library, given the kernel that calls it or why there is none.
    pub fn of_function(
        subject: Subject,
        name: &str,
        language: Language,
        kernel: Result<Kernel, String>,
    ) -> Self {
        let (stage, written) = match kernel {
            Ok(kernel) => Written::of_kernel(&kernel),
            Err(why) => (Stage::Compute, Written::Uncallable(language, why)),
        };
        let kernel = Err(Fault::Unsupported("its resources have no values".to_owned()));
        Self { subject, label: name.to_owned(), stage, kernel, written, counted: Vec::new() }
    }

    /// Each entry point of a file whose stage the compilers take. A library has none.
    pub fn of_file(file: &File, code: &[EntryCode]) -> Vec<Self> {
        let text: Arc<str> = file.source.text().into();
        let entry = |code: &[EntryCode]| {
            let EntryCode { entry_point, stage, .. } = code.first()?;
            Some(Self {
                subject: Subject::shader(&file.name),
                label: entry_point.clone(),
                stage: (*stage)?,
                kernel: Err(Fault::Unsupported(
                    "it takes only the lab's own kernels, whose resources are known".into(),
                )),
                written: match file.language() {
                    Language::Wgsl => {
                        Written::Wgsl { text: Arc::clone(&text), entry_point: entry_point.clone() }
                    }
                    Language::Glsl => Written::GlslFile(Arc::clone(&text)),
                },
                counted: code.to_vec(),
            })
        };
        let entries = code.chunk_by(|a, b| a.entry_point == b.entry_point);
        entries.filter(|_| !file.is_library()).filter_map(entry).collect()
    }

    /// All that its code comes from, so that a cache can answer with no translation.
    pub fn source(&self) -> impl Hash {
        (&self.written, self.stage)
    }

    /// Whether its HLSL is naga's, which wgpu compiles. Otherwise it is ANGLE's.
    pub fn is_wgsl(&self) -> bool {
        matches!(self.written, Written::Wgsl { .. } | Written::Uncallable(Language::Wgsl, _))
    }

    /// Its code on one back end. A file's is the very code that was counted.
    pub fn translate(&self, lab: &Lab, backend: Backend) -> Result<Translation, Fault> {
        // glslang makes no SPIR-V of ES 1.00 as it is written, so no compiler takes that row.
        let counted = self.counted.iter().find(|code| code.backend == backend);
        match counted.filter(|_| self.is_wgsl() || backend != Backend::Glsl) {
            Some(counted) => counted.code.clone(),
            None => self.translate_again(lab, backend),
        }
    }

    /// Its HLSL for shader model 6, which is what wgpu gives to DXC.
    pub fn translate_for_dxc(&self, lab: &Lab) -> Result<Translation, Fault> {
        let Written::Wgsl { text, entry_point } = &self.written else {
            return self.translate(lab, Backend::Hlsl);
        };
        lab.tools.translator.translate_text(text, entry_point, self.stage, Dialect::Hlsl6)
    }

    /// Its SPIR-V as wgpu writes it for a desktop driver, which needs fewer checks than were counted.
    pub fn translate_for_driver(&self, lab: &Lab) -> Result<Translation, Fault> {
        let Written::Wgsl { text, entry_point } = &self.written else {
            return self.translate(lab, Backend::Spirv);
        };
        Ok(Shader::parse(text)?.spirv_for_robust_driver(entry_point)?)
    }

    /// Its code on one back end, from its source, which is how a translator is timed.
    pub fn translate_again(&self, lab: &Lab, backend: Backend) -> Result<Translation, Fault> {
        match &self.written {
            Written::Wgsl { text, entry_point } => {
                lab.tools.translator.translate_text(text, entry_point, self.stage, backend.into())
            }
            Written::GlslKernel(own) => {
                lab.tools.compilers.translate_glsl(own, self.stage, backend)
            }
            Written::Uncallable(_, why) => Err(Fault::Unsupported(why.clone())),
            Written::GlslFile(_) => Err(Fault::failed("only its counted code is kept")),
        }
    }
}
