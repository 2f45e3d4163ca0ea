//! One entry on one back end, and what a compiler makes of it.

use std::collections::{HashMap, HashSet};

use fp64_lab_kernel::{Backend, Fault, contain_panic};
use fp64_lab_results::{
    Compilation, CompilerKind, Evidence, Results, Statistics, Subject, Target, Tool, WHOLE,
};
use fp64_lab_runners::BackendCompiler;
use strum::VariantArray;

use crate::cache::{Cache, cache_key};
use crate::lab::Lab;
use crate::settings::{Policy, Retry};
use crate::stages::entries::Entry;

/// The most entry points, or functions of a library, that one file may give to the compilers.
pub(super) const MOST_ENTRIES: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub entry: &'a Entry,
    /// The entry's own, or [`WHOLE`] if this stands for all of a file that has too many.
    pub label: &'a str,
    pub backend: Backend,
    /// Its operations after inlining.
    pub size: u64,
}

impl<'a> Row<'a> {
    /// A row for each entry on each back end where it has a cost.
    pub fn all(entries: impl Iterator<Item = &'a Entry>, results: &Results) -> Vec<Self> {
        let (mut sizes, mut counts) = (HashMap::new(), HashMap::<_, usize>::new());
        for row in results.cost_rows() {
            let subject = row.subject.cloned().unwrap_or_else(|| Subject::shader(row.name));
            *counts.entry((subject.clone(), row.backend)).or_default() += 1;
            sizes.insert((subject, row.entry_point, row.backend), row.size);
        }
        let pairs = entries.flat_map(|entry| Backend::VARIANTS.iter().map(move |&on| (entry, on)));
        let rows = pairs.filter_map(|(entry, backend)| {
            let subject = entry.subject.clone();
            if *counts.get(&(subject.clone(), backend))? > MOST_ENTRIES {
                return Some(Self { entry, label: WHOLE, backend, size: 0 });
            }
            let size = *sizes.get(&(subject, entry.label.as_str(), backend))?;
            Some(Self { entry, label: &entry.label, backend, size })
        });
        let mut seen = HashSet::new();
        rows.filter(|row| seen.insert((&row.entry.subject, row.label, row.backend))).collect()
    }

    /// ANGLE never calls DXC, and a driver would get the same SPIR-V from both of GLSL's own rows.
    pub fn is_for(&self, kind: CompilerKind) -> bool {
        kind.backends().contains(&self.backend)
            && (self.entry.is_wgsl()
                || (kind != CompilerKind::Dxc && self.backend != Backend::Glsl))
    }

    pub fn with(&self, tool: Tool, outcome: Compilation) -> Statistics {
        let (subject, entry_point) = (self.entry.subject.clone(), self.label.to_owned());
        Statistics { subject, entry_point, backend: self.backend, tool, outcome, recorded: None }
    }

    /// Counts are cached, and so are time-outs, which would otherwise stall every run.
    pub fn compile(
        &self,
        lab: &Lab,
        cache: &Cache,
        policy: Policy,
        compiler: &BackendCompiler,
    ) -> Compilation {
        if self.label == WHOLE {
            let reason = format!("it has more than {MOST_ENTRIES} entry points or functions");
            return Compilation::Skipped { reason };
        }
        let target = Target::new(&compiler.tool, Evidence::Compiler, "");
        let key = cache_key((self.entry.source(), self.backend));
        let mut file = cache.file::<Compilation>(&target, &key);
        let is_settled = |known: &Compilation| match known {
            Compilation::Compiled { .. } => true,
            Compilation::TimedOut { .. } => policy.retry == Retry::Never,
            Compilation::Failed { .. } | Compilation::Skipped { .. } => false,
        };
        file.get_if(&key, is_settled).unwrap_or_else(|| {
            let outcome = self.compile_afresh(lab, compiler).unwrap_or_else(Compilation::from);
            if is_settled(&outcome) {
                file.insert(&key, &outcome);
                file.save();
            }
            outcome
        })
    }

    fn compile_afresh(&self, lab: &Lab, compiler: &BackendCompiler) -> Result<Compilation, Fault> {
        let code = contain_panic(|| match compiler.tool.compiler {
            CompilerKind::Dxc => self.entry.translate_for_dxc(lab),
            _ if self.backend == Backend::Spirv => self.entry.translate_for_driver(lab),
            _ => self.entry.translate(lab, self.backend),
        });
        let code = code.map_err(|fault| Fault::Untranslated(fault.to_string()))?;
        compiler.compile(&code, self.entry.stage)
    }
}
