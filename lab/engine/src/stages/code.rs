//! Translates each flavor and shader to each back end, and validates the flavors' code.

use anyhow::Context;
use fp64_lab_cost::{Counting, File, Inspection};
use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::{Backend, Fault, Kernel, Language, Stage, contain_panic};
use fp64_lab_results::{Evidence, Results, Target};
use fp64_lab_runners::{Compilers, verbatim};
use fp64_lab_source::Diagnostic;
use fp64_lab_translate::Translation;
use rayon::prelude::*;

use crate::cache::Cache;
use crate::lab::Lab;
use crate::progress::Progress;
use crate::selection::Selection;
use crate::shader::Shader;

/// A run's share of the code.
pub struct Code<'a> {
    /// Each flavor's, with its back ends side by side.
    pub flavors: Vec<Generated<'a>>,
    /// Each shader's, with its costs.
    pub shaders: Vec<(&'a Shader, Inspection)>,
}

impl<'a> Code<'a> {
    /// The shaders that have any function.
    pub(crate) fn files(&self) -> Vec<&'a File> {
        self.shaders.iter().filter_map(|(shader, _)| shader.file.as_ref()).collect()
    }

    /// Adds this run's share of some shaders, and describes all of them in the results.
    pub(crate) fn with_shaders(
        self,
        lab: &Lab,
        selection: &Selection,
        shaders: &'a [Shader],
        results: &mut Results,
    ) -> anyhow::Result<Self> {
        results.shaders = shaders.iter().map(|shader| shader.info.clone()).collect();
        let shared = shaders.iter().enumerate().filter(|(position, _)| selection.takes(*position));
        let shared: Vec<&Shader> = shared.map(|(_, shader)| shader).collect();
        let backends = selection.selected_backends();
        let progress = Progress::new("translating", shared.len());
        let translate = |shader: &'a Shader| {
            let name = &shader.info.name;
            let inspection = shader.file.as_ref().map(|file| inspect(lab, file, &backends));
            progress.advance(1, name);
            let inspection = inspection.transpose().with_context(|| format!("shader `{name}`"))?;
            Ok((shader, inspection.unwrap_or_default()))
        };
        let shaders: Vec<anyhow::Result<_>> = shared.into_par_iter().map(translate).collect();
        Ok(Self { shaders: shaders.into_iter().collect::<Result<_, _>>()?, ..self })
    }
}

/// One flavor's operations on one back end.
pub struct Generated<'a> {
    /// The flavor.
    pub flavor: &'a Flavor,
    /// The kernel that calls each of its operations.
    pub kernel: Kernel,
    /// The back end.
    pub backend: Backend,
    /// The code, if it is valid.
    pub code: Result<Valid, Fault>,
}

/// Code that its validator took.
pub struct Valid {
    /// What the translator wrote.
    pub translation: Translation,
    /// The same as SPIR-V, for every back end but MSL.
    pub spirv: Option<Vec<u32>>,
}

/// So many GLSL shaders make up for the time that one more worker takes to start.
const GLSL_FOR_EACH_WORKER: usize = 48;

/// Generates this run's share of some flavors' code.
pub fn generate<'a>(
    lab: &Lab,
    selection: &Selection,
    flavors: impl IntoIterator<Item = &'a Flavor>,
) -> Code<'a> {
    let shared = flavors.into_iter().enumerate().filter(|(position, _)| selection.takes(*position));
    let flavors: Vec<&Flavor> = shared.map(|(_, flavor)| flavor).collect();
    let backends = selection.selected_backends();
    let progress = Progress::new("translating", flavors.len() * backends.len());
    let mut code: Vec<Generated> =
        flavors.into_par_iter().flat_map_iter(|flavor| translate(lab, flavor, &backends)).collect();

    let cache = Cache::open(lab, lab.settings.policy);
    let validate_one = |generated: &mut Generated| {
        if let Err(fault) = validate(lab, &cache, generated) {
            generated.code = Err(fault);
        }
        // glslang judges a GLSL library. What its translators cannot take is their own lack.
        if let (Language::Glsl, Err(Fault::Failed(why))) =
            (generated.flavor.language, &generated.code)
            && generated.backend != Backend::Glsl
        {
            generated.code = Err(Fault::Unsupported(why.clone()));
        }
        progress.advance(1, &generated.flavor.name);
    };
    let (glsl, rest): (Vec<_>, Vec<_>) =
        code.iter_mut().partition(|generated| generated.backend == Backend::Glsl);
    rayon::join(
        || glsl.into_par_iter().with_min_len(GLSL_FOR_EACH_WORKER).for_each(validate_one),
        || rest.into_par_iter().for_each(validate_one),
    );
    Code { flavors: code, shaders: Vec::new() }
}

/// A flavor through the translator under test, not yet validated.
fn translate<'a>(lab: &Lab, flavor: &'a Flavor, backends: &[Backend]) -> Vec<Generated<'a>> {
    let kernel = flavor.catalogue();
    let entry_point = kernel.entry_point(Stage::Compute);
    let translation = |backend: Backend| match flavor.catalogue_shader() {
        Some(shader) => {
            let translator = &lab.tools.translator;
            translator.translate_shader(shader, &entry_point, Stage::Compute, backend.into())
        }
        None if flavor.language == Language::Wgsl => {
            let why = flavor.resources().err().map(|error| error.message);
            Err(Fault::Failed(why.unwrap_or_default()))
        }
        None => lab.tools.compilers.translate_glsl(&verbatim(&kernel), Stage::Fragment, backend),
    };
    let for_backend = |&backend: &Backend| {
        let code = contain_panic(|| translation(backend));
        let code = code.map(|translation| Valid { translation, spirv: None });
        Generated { flavor, kernel: kernel.clone(), backend, code }
    };
    backends.par_iter().map(for_backend).collect()
}

fn validate(lab: &Lab, cache: &Cache, generated: &mut Generated) -> Result<(), Fault> {
    let backend = generated.backend;
    let (Ok(Valid { translation, spirv }), Some(validator)) =
        (&mut generated.code, Compilers::validator(backend))
    else {
        return Ok(());
    };
    let stage = match generated.flavor.language {
        Language::Wgsl => Stage::Compute,
        Language::Glsl => Stage::Fragment,
    };
    let work = || match (generated.flavor.language, backend) {
        // This is only counted, and glslang is no judge of what ANGLE writes for FXC.
        (Language::Glsl, Backend::Hlsl) => {
            lab.tools.compilers.for_counting(backend, stage, translation)
        }
        _ => lab.tools.compilers.validate(backend, stage, translation),
    };
    let tool = Target::new(validator, Evidence::Compiler, "");
    *spirv = Some(cache.answer(&tool, (backend, stage, &translation), work)?);
    Ok(())
}

/// What wrote a shader's code on one back end.
pub(super) fn translator_of(lab: &Lab, inspection: &Inspection, backend: Backend) -> String {
    let own = inspection.code.iter().find(|code| code.backend == backend);
    own.and_then(|code| code.translator).unwrap_or(lab.tools.translator.name()).to_owned()
}

/// Each entry point of a file on each of `backends`, as code and as cost.
pub fn inspect(lab: &Lab, file: &File, backends: &[Backend]) -> Result<Inspection, Diagnostic> {
    file.inspect(Counting { budget: lab.config.budget, backends, translators: &lab.tools })
}
