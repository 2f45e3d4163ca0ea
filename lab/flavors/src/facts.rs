//! Small kernels whose results show what a runner does to float code.

use fp64_lab_call::{Call, Caller, FENCE_WORD, Uniforms};
use fp64_lab_kernel::{Job, ResourceKind, UNWRITTEN};
use fp64_lab_source::{Defines, Diagnostic, Source};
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
    calls: Vec<(Fact, Call)>,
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
    pub fn all() -> Result<[Self; 2], Diagnostic> {
        let habits = [include_str!("../facts/facts.toml"), include_str!("../facts/facts.wgsl")];
        let fences = [include_str!("../facts/fences.toml"), include_str!("../facts/fences.wgsl")];
        Ok([Self::new("facts", habits)?, Self::new("fences", fences)?])
    }

    fn new(name: &str, [list, wgsl]: [&str; 2]) -> Result<Self, Diagnostic> {
        let file: File =
            toml::from_str(list).map_err(|error| Diagnostic::new(error.to_string()))?;
        let source = Source::from_text(format!("<built-in>/{name}.wgsl"), wgsl);
        let mut caller = Caller::new(&source, &Defines::default())?;
        let (mut calls, mut lane) = (Vec::new(), Vec::new());
        for fact in file.fact {
            let call = caller.add(&fact.function)?;
            lane.extend(caller.encode(&call, &fact.arguments)?);
            calls.push((fact, call));
        }
        caller.fill(&file.uniforms, "")?;
        Ok(Self {
            job: Job { warm_up_runs: WARM_UP_RUNS, ..Job::new(caller.kernel, [lane]) },
            calls,
        })
    }

    /// The output word and the right value of the fact `name`, if this job tests it with one `f32`.
    pub fn right_answer(&self, name: &str) -> Option<(usize, f32)> {
        let (fact, call) = self.calls.iter().find(|(fact, _)| fact.name == name)?;
        match (&call.returned[..], &fact.right[..]) {
            ([word], &[right]) => Some((word.index, right as f32)),
            _ => None,
        }
    }

    /// Each fact's name, and whether it is true of the runner that gave `output`, if any did.
    pub fn read<'a>(
        &'a self,
        output: Option<&'a [u32]>,
    ) -> impl Iterator<Item = (&'a str, Option<bool>)> {
        self.calls.iter().map(move |(fact, call)| {
            let written = output
                .filter(|lane| call.returned.iter().all(|word| lane[word.index] != UNWRITTEN));
            let is_right = |lane| {
                call.returned.iter().map(|word| word.value(lane)).eq(fact.right.iter().copied())
            };
            (fact.name.as_str(), written.map(|lane| is_right(lane) == (fact.when == When::Right)))
        })
    }
}
