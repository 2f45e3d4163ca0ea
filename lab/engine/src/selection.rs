//! What a run covers.

use fp64_lab_kernel::Backend;
use fp64_lab_results::Shard;
use fp64_lab_runners::Selector;
use strum::VariantArray;

/// What `--probe` calls the facts: the small kernels that show what a runner does to float code.
pub(crate) const FACTS: &str = "facts";

/// The part of the configuration that a run covers. An empty list selects everything.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The flavors to run.
    pub flavors: Vec<String>,
    /// The shaders to check. To name only flavors, or only shaders, leaves out the other kind.
    pub shaders: Vec<String>,
    /// The known faults to check, or `all`. To name only these leaves out flavors and shaders.
    pub faults: Vec<String>,
    /// The runners to use.
    pub runners: Vec<Selector>,
    /// The back ends to translate to.
    pub backends: Vec<Backend>,
    /// The probes to run, by name or by kind.
    pub probes: Vec<String>,
    /// The share of the cells to take.
    pub shard: Option<Shard>,
}

impl Selection {
    /// The back ends that were named, or all four.
    pub fn selected_backends(&self) -> Vec<Backend> {
        let selected =
            |backend: &Backend| self.backends.is_empty() || self.backends.contains(backend);
        Backend::VARIANTS.iter().copied().filter(selected).collect()
    }

    /// Whether it leaves any cell out.
    pub fn narrows(&self) -> bool {
        let named = self.runners.len() + self.backends.len() + self.probes.len();
        self.names_subjects() || named > 0 || self.shard.is_some()
    }

    /// Whether it names any flavor, shader or known fault.
    pub fn names_subjects(&self) -> bool {
        !(self.flavors.is_empty() && self.shaders.is_empty() && self.faults.is_empty())
    }

    /// Whether the piece of work at `position` is this run's.
    pub fn takes(&self, position: usize) -> bool {
        self.shard.is_none_or(|shard| shard.takes(position))
    }

    /// Whether the facts are among the probes that were named.
    pub(crate) fn names_facts(&self) -> bool {
        self.probes.iter().any(|typed| typed.eq_ignore_ascii_case(FACTS))
    }
}
