//! A captured vertex shader, as a kernel that runs one sampled vertex in each lane.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fp64_lab_audit::harden::{Fences, Sites};
use fp64_lab_call::Call;
use fp64_lab_capture::{Capture, Draw, Entry};
use fp64_lab_kernel::{Job, Kernel, Language, TEXEL_WORDS, TEXTURE_WIDTH};
use fp64_lab_results::{Clip, Positions};
use fp64_lab_source::{LineStarts, ShaderFile, Source, wgsl_tokens};

use super::glsl::GlslShader;
use super::wgsl::WgslShader;
use crate::lab::Lab;

/// A device runs a job with more input than this in parts, and no part could see all of a texture.
const MAX_INPUT_TEXELS: usize = TEXTURE_WIDTH * TEXTURE_WIDTH;

/// The vertex stage of some of a capture's programs.
pub(super) struct VertexShader<'a> {
    pub lab: &'a Lab,
    pub capture: &'a Capture,
    pub entry: &'a Entry,
    pub file: PathBuf,
    code: Code,
    /// The variable that holds the word of a trial's fences.
    fence_word: String,
}

enum Code {
    Glsl(Box<GlslShader>),
    Wgsl(Box<WgslShader>),
}

/// What one job is to hold.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    /// The draws that share its kernel. A uniform that differs among them travels with each vertex.
    pub draws: &'a [&'a Draw],
    /// Those of them whose vertices it runs.
    pub shown: &'a [&'a Draw],
    /// Fences for a trial, with the variable that is to hold their word.
    pub fences: Option<(&'a Fences, &'a str)>,
}

/// A line with arithmetic on it, which the entry point reaches.
#[derive(Clone)]
pub(super) struct Line {
    pub number: usize,
    pub function: String,
    pub text: String,
    /// About how often it runs for one vertex.
    pub runs: f64,
}

impl<'a> VertexShader<'a> {
    pub fn read(
        lab: &'a Lab,
        capture: &'a Capture,
        folder: &Path,
        entry: &'a Entry,
    ) -> Result<Self> {
        let file = folder.join(&entry.file);
        let text = capture.shaders.get(&entry.file).context("the capture lacks its text")?;
        let fence_word = Kernel::over(text).prefix.replace("lab_", "lab_trial_") + "word";
        let read =
            ShaderFile { path: file.clone(), text: Some(text.clone()), ..Default::default() };
        let read = read.read(drop)?;
        let code = match read.language {
            Language::Glsl => Code::Glsl(Box::new(GlslShader::read(&read)?)),
            Language::Wgsl => Code::Wgsl(Box::new(WgslShader::read(&read.source, entry)?)),
        };
        Ok(Self { lab, capture, entry, file, code, fence_word })
    }

    pub fn language(&self) -> Language {
        match self.code {
            Code::Glsl(_) => Language::Glsl,
            Code::Wgsl(_) => Language::Wgsl,
        }
    }

    /// The job that runs the vertices of `shown`, in order, with fences on some lines.
    pub fn job(&self, draws: &[&Draw], shown: &[&Draw], fenced: &BTreeSet<usize>) -> Result<Job> {
        let starts = self.line_starts();
        let is_fenced = |at| self.line_at(&starts, at).is_some_and(|line| fenced.contains(&line));
        let sites = (!fenced.is_empty()).then(|| self.sites()).transpose()?;
        let fences = sites.map(|sites| sites.fences(is_fenced));
        let fences = fences.as_ref().map(|fences| (fences, &*self.fence_word));
        let request = Request { draws, shown, fences };
        let job = match &self.code {
            Code::Glsl(shader) => shader.job(self.lab, self.capture, request)?,
            Code::Wgsl(shader) => shader.job(self.capture, request)?,
        };
        ensure!(
            job.input.len() <= MAX_INPUT_TEXELS * TEXEL_WORDS,
            "its vertices and textures pass the limit of {MAX_INPUT_TEXELS} texels"
        );
        Ok(job)
    }

    /// Why naga cannot write it as SPIR-V, if it is known that it cannot.
    pub fn spirv_defect(&self) -> Option<&str> {
        match &self.code {
            Code::Glsl(_) => None,
            Code::Wgsl(shader) => shader.spirv_defect.as_deref(),
        }
    }

    /// What is right for a draw, given what the reference made of its vertices.
    pub fn positions(&self, draw: &Draw, right: &[Clip]) -> Positions {
        let near = if self.language() == Language::Glsl { -1.0 } else { 0.0 };
        Positions {
            viewport: [draw.viewport.width, draw.viewport.height],
            near,
            right: right.into(),
        }
    }

    /// The lines that fences could change, function by function, and in each from the last.
    ///
    /// A search that fences more and more of this list then meets a library before its callers, and
    /// the sum that loses an answer before the lines that only lead up to it.
    pub fn lines(&self) -> Result<Vec<Line>> {
        let (starts, sites) = (self.line_starts(), BTreeSet::from_iter(self.sites()?.starts()));
        let written = Vec::from_iter(self.written().lines());
        let functions = match &self.code {
            Code::Glsl(shader) => shader.functions(),
            Code::Wgsl(shader) => shader.functions(),
        };
        let (mut lines, mut seen) = (Vec::new(), BTreeSet::new());
        let runs = runs(self.source().text(), &functions);
        for ((function, span), runs) in functions.into_iter().zip(runs) {
            let own = sites.range(span).rev().filter_map(|at| self.line_at(&starts, *at));
            lines.extend(own.filter(|number| seen.insert(*number)).map(|number| Line {
                number,
                function: function.clone(),
                runs,
                text: written.get(number - 1).map_or("", |text| text.trim()).to_owned(),
            }));
        }
        Ok(lines)
    }

    /// A vertex's attributes under the shader's names for them.
    pub fn attribute_name(&self, key: &str) -> Option<String> {
        match &self.code {
            Code::Glsl(_) => Some(key.to_owned()),
            Code::Wgsl(shader) => shader.attribute_name(key),
        }
    }

    fn sites(&self) -> Result<Sites<'_>> {
        Ok(match &self.code {
            Code::Glsl(shader) => Sites::of_glsl(&shader.glsl, &self.fence_word),
            Code::Wgsl(shader) => Sites::of_wgsl(&shader.source, &self.fence_word)?,
        })
    }

    fn source(&self) -> &Source {
        match &self.code {
            Code::Glsl(shader) => &shader.glsl.as_used,
            Code::Wgsl(shader) => &shader.source,
        }
    }

    fn written(&self) -> &str {
        self.capture.shaders.get(&self.entry.file).map_or("", String::as_str)
    }

    fn line_starts(&self) -> LineStarts {
        LineStarts::new(self.written())
    }

    fn line_at(&self, starts: &LineStarts, at: usize) -> Option<usize> {
        Some(starts.line_of(self.source().origin(at)?.1).0)
    }
}

/// The functions that an entry point reaches, with the bytes of each.
pub(super) type Functions = Vec<(String, Range<usize>)>;

/// How often each function is called, going by names alone and as if every branch were taken.
fn runs(text: &str, functions: &Functions) -> Vec<f64> {
    const DEEPEST_CALL: usize = 8;
    let names = |span: &Range<usize>| Vec::from_iter(wgsl_tokens(&text[span.clone()]).map(|x| x.1));
    let named = Vec::from_iter(functions.iter().map(|(_, span)| names(span)));
    let mut runs = vec![1.0; functions.len()];
    for _ in 0..DEEPEST_CALL {
        let mut calls = BTreeMap::<&str, f64>::new();
        for (((caller, _), names), runs) in functions.iter().zip(&named).zip(&runs) {
            for name in names.iter().filter(|name| **name != caller) {
                *calls.entry(name).or_default() += runs;
            }
        }
        runs =
            functions.iter().map(|(name, _)| calls.get(&**name).copied().unwrap_or(1.0)).collect();
    }
    runs
}

/// The bits of scalars, by the paths that a shader names them by.
pub(super) type Scalars = BTreeMap<String, u32>;

/// Leaves a kernel with five output words: the position's four, and all the others folded into one.
///
/// A compiler rewrites a value differently when it has more uses, so the varyings must stay alive.
/// But a drawing stage runs the shader again for each four words that it gives.
pub(super) fn keep_position(kernel: &mut Kernel, call: &Call, position: &str) -> Result<()> {
    let axes = ["x", "y", "z", "w"].map(|axis| format!("{position}.{axis}"));
    let words = || call.returned.iter().chain(&call.written);
    ensure!(words().any(|word| word.path == axes[0]), "it gives no position");
    let stores = BTreeMap::from_iter(words().map(|word| {
        let place = axes.iter().position(|axis| *axis == word.path).unwrap_or(axes.len());
        (kernel.output(word.index), kernel.output(place))
    }));
    let fold = |line: &str| match line.trim_start().split_once(" = ") {
        Some((word, bits)) if stores.contains_key(word) => {
            format!("    {} ^= {bits}\n", stores[word])
        }
        _ => format!("{line}\n"),
    };
    kernel.body = kernel.body.lines().map(fold).collect();
    kernel.output_words = kernel.output_words.min(axes.len() + 1);
    Ok(())
}

/// Has each lane start by reading the fence word, which is one more input word and is zero.
///
/// A driver may write a uniform's value into the shader, and so undo fences that read one.
pub(super) fn read_fence_word(kernel: &mut Kernel, word: &str) {
    let statement = format!("    {word} = {};\n", kernel.input(kernel.input_words));
    kernel.body.insert_str(0, &statement);
    kernel.input_words += 1;
}

/// The position that each lane of a replay's job gave.
pub fn clips(job: &Job, words: &[u32]) -> Vec<Clip> {
    words.chunks(job.output_stride()).filter_map(|lane| lane.first_chunk().copied()).collect()
}
