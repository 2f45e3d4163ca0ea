//! Translates and counts the shaders that FXC is to be timed on.

use anyhow::{Context, Result};
use fp64_lab_cost::corpus::{self, GENERATED, Library, Specimen};
use fp64_lab_cost::{File, FxcCounts, Route, Simulated};
use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::{Backend, Language, Stage};
use fp64_lab_probes::Format;
use fp64_lab_source::{Defines, ShaderText, Source};
use fp64_lab_translate::{Shader, Translation};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::lab::Lab;
use crate::notes::note;
use crate::selection::Selection;
use crate::stages::code;

/// The name that double-single libraries give their exact sum.
const TWO_SUM: &str = "twoSum";

/// One entry point, ready for FXC.
pub(super) struct Counted {
    pub project: String,
    pub name: String,
    pub two_sums: Option<u32>,
    pub route: Route,
    pub stage: Stage,
    pub hlsl: Translation,
    pub digest: String,
    pub counts: FxcCounts,
}

/// Each entry point of the generated shaders and of the configuration's.
pub(super) fn count(lab: &Lab, selection: &Selection) -> Result<Vec<Counted>> {
    let of_specimen = |specimen: &Specimen| {
        let of_user = specimen.library.as_deref().filter(|it| lab.config.flavors.contains_key(*it));
        let project = of_user.map_or(GENERATED, project_of);
        let counted = entry_points(lab, project, &read(specimen)?)?;
        let name = || specimen.name.clone();
        let named = |it| Counted { name: name(), two_sums: specimen.two_sums, ..it };
        Ok(counted.into_iter().map(named).collect())
    };
    let specimens = corpus::specimens(&libraries(lab, selection)?);
    let shaders = lab.shaders(selection)?;
    let files = shaders.par_iter().filter_map(|shader| shader.file.as_ref());
    let real = files.map(|file| entry_points(lab, project_of(&file.name), file));
    let all: Result<Vec<Vec<_>>> = specimens.par_iter().map(of_specimen).chain(real).collect();
    Ok(all?.into_iter().flatten().collect())
}

/// A flavor or a table of shaders is named after its project, as `bevy-pbr` is.
fn project_of(name: &str) -> &str {
    name.split(['-', '/']).next().unwrap_or(name)
}

fn read(Specimen { name, language, text, .. }: &Specimen) -> Result<File> {
    let mut text = ShaderText::of_wgsl(Source::from_text(name, text), Defines::default())?;
    (text.language, text.stage) = (*language, Some(Stage::Fragment));
    Ok(File::of(name, &text, note)?)
}

/// The entry points of a file that FXC can be given.
fn entry_points(lab: &Lab, project: &str, file: &File) -> Result<Vec<Counted>> {
    if file.is_library() {
        return Ok(Vec::new());
    }
    let inspection = code::inspect(lab, file, &[Backend::Hlsl])
        .with_context(|| format!("cannot count `{}`", file.name))?;
    for gap in &inspection.uncounted {
        note(format!("note: `{}` is left out: {}", gap.name, gap.reason));
    }
    let counted = inspection.code.into_iter().filter_map(|code| {
        let row = inspection.costs.iter().find(|row| row.entry_point == code.entry_point)?;
        let Simulated { route, counts, .. } = row.simulated.clone()?;
        let (stage, hlsl) = (code.stage?, code.code.ok()?);
        let digest = hex::encode(&Sha256::digest(hlsl.text()?)[..8]);
        Some(Counted {
            project: project.to_owned(),
            name: format!("{}:{}", file.name, code.entry_point),
            two_sums: None,
            route,
            stage,
            digest,
            counts,
            hlsl,
        })
    });
    Ok(counted.collect())
}

/// The flavors that were named, or else the built-in ones and the configuration's.
fn libraries(lab: &Lab, selection: &Selection) -> Result<Vec<Library>> {
    let flavors = match selection.flavors.is_empty() {
        true => lab.known_flavors().map(|(name, _)| lab.flavor(name)).collect(),
        false => lab.flavors(selection),
    };
    Ok(flavors?.iter().filter_map(library).collect())
}

fn library(flavor: &Flavor) -> Option<Library> {
    let is_pairs = flavor.spec.format == Format::DoubleSingle;
    let kernel = Some(flavor.catalogue()).filter(|it| is_pairs && it.language == Language::Wgsl)?;
    let functions = Shader::parse(&kernel.library).ok()?.functions();
    let has_two_sum = functions.iter().any(|function| function.name == TWO_SUM);
    let wrapper = |op| (format!("{op}"), format!("{}{op}", kernel.prefix));
    Some(Library {
        name: flavor.name.clone(),
        wgsl: format!("{}\n{}", kernel.library, kernel.helpers),
        operations: flavor.spec.ops.keys().map(wrapper).collect(),
        two_sum: (flavor.spec.immune && has_two_sum).then(|| TWO_SUM.to_owned()),
    })
}
