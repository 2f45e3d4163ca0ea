//! Small kernels whose results show what a runner does to float code.

use fp64_lab_call::{Caller, FENCE_WORD, Uniforms, Word};
use fp64_lab_kernel::{Job, Kernel, Language, ResourceKind, UNWRITTEN};
use fp64_lab_source::{Defines, Diagnostic, Source, parse_number};
use fp64_lab_translate::Scalar;
use serde::Deserialize;

use crate::Flavor;

/// Runs before the one that counts, since a driver may specialise a hot shader on its uniforms.
const WARM_UP_RUNS: u32 = 100;

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    uniforms: Uniforms,
    fact: Vec<Fact>,
}

impl File {
    fn read(list: &str) -> Result<Self, Diagnostic> {
        toml::from_str(list).map_err(|error| Diagnostic::new(error.to_string()))
    }
}

#[derive(Deserialize)]
struct Fact {
    name: String,
    function: String,
    arguments: Vec<String>,
    right: Vec<f64>,
    when: When,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum When {
    Right,
    Wrong,
}

/// A job that tests some facts, and how to read its answer.
pub struct Facts {
    /// The job.
    pub job: Job,
    /// Each fact, and the output words that its function returns.
    calls: Vec<(Fact, Vec<Word>)>,
}

impl Flavor {
    /// Whether its fence words come from a texture, so that `texel-fence-holds` speaks for it.
    pub fn has_texel_fence(&self) -> bool {
        let mut resources = self.resources().unwrap_or_default().iter();
        resources.any(|one| one.name == FENCE_WORD && one.kind == ResourceKind::UintTexel)
    }
}

impl Facts {
    /// The jobs that together test every fact.
    pub fn all() -> Result<[Self; 3], Diagnostic> {
        let habits = [include_str!("../facts/facts.toml"), include_str!("../facts/facts.wgsl")];
        let fences = [include_str!("../facts/fences.toml"), include_str!("../facts/fences.wgsl")];
        let isnan = [include_str!("../facts/isnan.toml"), include_str!("../facts/isnan.glsl")];
        Ok([Self::new("facts", habits)?, Self::new("fences", fences)?, Self::in_glsl(isnan)?])
    }

    fn in_glsl([list, glsl]: [&str; 2]) -> Result<Self, Diagnostic> {
        let mut kernel = Kernel { language: Language::Glsl, ..Kernel::over(glsl) };
        let (mut calls, mut lane) = (Vec::new(), Vec::new());
        for (index, fact) in File::read(list)?.fact.into_iter().enumerate() {
            let mut arguments = Vec::new();
            for argument in &fact.arguments {
                let value =
                    parse_number(argument).map_err(|why| Diagnostic::new(why.to_string()))?;
                arguments.push(format!("uintBitsToFloat({})", kernel.input(lane.len())));
                lane.push((value as f32).to_bits());
            }
            let (place, call) = (kernel.output(index), arguments.join(", "));
            kernel.body += &format!("    {place} = floatBitsToUint({}({call}));\n", fact.function);
            calls.push((fact, vec![Word { path: String::new(), scalar: Scalar::F32, index }]));
        }
        (kernel.input_words, kernel.output_words) = (lane.len(), calls.len());
        Ok(Self { job: Job { warm_up_runs: WARM_UP_RUNS, ..Job::new(kernel, [lane]) }, calls })
    }

    fn new(name: &str, [list, wgsl]: [&str; 2]) -> Result<Self, Diagnostic> {
        let file = File::read(list)?;
        let source = Source::from_text(format!("<built-in>/{name}.wgsl"), wgsl);
        let mut caller = Caller::new(&source, &Defines::default())?;
        let (mut calls, mut lane) = (Vec::new(), Vec::new());
        for fact in file.fact {
            let call = caller.add(&fact.function)?;
            lane.extend(call.encode(&caller.source, &fact.arguments)?);
            calls.push((fact, call.returned));
        }
        caller.fill(&file.uniforms, "")?;
        Ok(Self {
            job: Job { warm_up_runs: WARM_UP_RUNS, ..Job::new(caller.kernel, [lane]) },
            calls,
        })
    }

    /// The output word and the right value of the fact `name`, if this job tests it with one `f32`.
    pub fn right_answer(&self, name: &str) -> Option<(usize, f32)> {
        let (fact, returned) = self.calls.iter().find(|(fact, _)| fact.name == name)?;
        match (&returned[..], &fact.right[..]) {
            ([word], &[right]) => Some((word.index, right as f32)),
            _ => None,
        }
    }

    /// Each fact's name, and whether it is true of the runner that gave `output`, if any did.
    pub fn read<'a>(
        &'a self,
        output: Option<&'a [u32]>,
    ) -> impl Iterator<Item = (&'a str, Option<bool>)> {
        self.calls.iter().map(move |(fact, returned)| {
            let written =
                output.filter(|lane| returned.iter().all(|word| lane[word.index] != UNWRITTEN));
            let is_right =
                |lane| returned.iter().map(|word| word.value(lane)).eq(fact.right.iter().copied());
            (fact.name.as_str(), written.map(|lane| is_right(lane) == (fact.when == When::Right)))
        })
    }
}
