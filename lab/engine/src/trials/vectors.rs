//! Trials of the vector and matrix functions.

use anyhow::Result;
use fp64_lab_flavors::{Flavor, NotCovered};
use fp64_lab_kernel::Job;
use fp64_lab_probes::contracts::vectors::{Function, Vectors};
use fp64_lab_probes::digest;
use fp64_lab_results::{Cell, ProbeInfo, Target};

use super::judge::{HAS_NONE, Judge};
use super::{Entry, Trial};

const KIND: &str = "vector";

/// These trials.
pub const ENTRIES: &[Entry] = &[
    Entry {
        names: &["vec-lanewise"],
        kind: KIND,
        make: || named("vec-lanewise", Vectors::lanewise()?),
    },
    Entry { names: &["vec2"], kind: KIND, make: || named("vec2", Vectors::geometry(2)?) },
    Entry { names: &["vec3"], kind: KIND, make: || named("vec3", Vectors::geometry(3)?) },
    Entry { names: &["vec4"], kind: KIND, make: || named("vec4", Vectors::geometry(4)?) },
];

struct Named {
    name: &'static str,
    vectors: Vectors,
}

fn named(name: &'static str, vectors: Vectors) -> Result<Box<dyn Trial>> {
    Ok(Box::new(Named { name, vectors }))
}

impl Named {
    fn called(&self, flavor: &Flavor) -> Vec<&Function> {
        let all = self.vectors.functions.iter();
        all.filter(|function| flavor.has_function(&function.name, &function.signature)).collect()
    }
}

impl Trial for Named {
    fn probes(&self) -> Vec<ProbeInfo> {
        vec![ProbeInfo {
            name: self.name.to_owned(),
            description: self.vectors.description.to_owned(),
            kind: KIND.to_owned(),
            digest: digest(self.vectors.cases().flatten().copied()),
            ..ProbeInfo::default()
        }]
    }

    fn job(&self, flavor: &Flavor) -> Result<Job, NotCovered> {
        let called = self.called(flavor);
        let kernel = flavor
            .calling(called.iter().map(|function| &function.name))?
            .ok_or(NotCovered::OutOfScope(HAS_NONE))?;
        let lane =
            |case| called.iter().flat_map(|function| function.input(case)).collect::<Vec<_>>();
        Ok(Job::new(kernel, self.vectors.cases().map(lane)))
    }

    fn judge(&self, flavor: &Flavor, target: &Target, job: &Job, mut words: &[u32]) -> Vec<Cell> {
        let (judge, mut parts) = (Judge::new(flavor, target), Vec::new());
        for function in self.called(flavor) {
            for cases in &function.results {
                let cell = judge.accuracy(self.name, cases, words, job.output_stride());
                parts.push((function.name.clone(), cell));
                words = &words[2..];
            }
        }
        vec![judge.merge(self.name, parts)]
    }
}
