//! What the configuration checks, as the baseline needs to know it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use fp64_lab_flavors::FlavorSpec;
use fp64_lab_results::{Declared, Subject, Target};
use fp64_lab_runners::RunnerName;

use super::Lab;
use crate::plan::admits;
use crate::selection::Selection;

/// Every flavor, shader and probe that a command could name.
pub struct Declarations<'a> {
    flavors: BTreeMap<&'a str, &'a FlavorSpec>,
    shaders: BTreeSet<String>,
    /// The shaders that no runner runs.
    unchecked: BTreeSet<String>,
    /// The known faults, if its runs check them. If not, any records of them are left alone.
    faults: Option<BTreeSet<String>>,
    probes: BTreeSet<String>,
}

impl Lab {
    /// What the configuration declares, whatever the command line narrows.
    pub(crate) fn declarations(&self) -> Result<Declarations<'_>> {
        let flavors = self.known_flavors().map(|(name, spec)| (name.as_str(), spec)).collect();
        let shaders = self.shader_names(&Selection::default())?;
        let faults = self.config.checks_faults().then(|| self.faults(&Selection::default(), true));
        let faults = faults.transpose()?.map(|all| all.into_iter().map(|it| it.name).collect());
        let unchecked = self.unchecked_shaders()?;
        Ok(Declarations { flavors, shaders, unchecked, faults, probes: self.probe_names()? })
    }
}

/// Whether the lab itself can run a target. It cannot run a browser that saved a page.
pub fn is_runnable(target: &Target) -> bool {
    RunnerName::of(target).is_some()
}

impl Declared for Declarations<'_> {
    fn has_flavor(&self, flavor: &str) -> bool {
        self.flavors.contains_key(flavor)
    }

    fn has_shader(&self, shader: &str) -> bool {
        self.shaders.contains(shader)
    }

    fn checks(&self, subject: &Subject) -> bool {
        match subject {
            Subject::Flavor(name) => self.has_flavor(name),
            Subject::Shader(name) => self.has_shader(name) && !self.unchecked.contains(name),
            Subject::Fault(name) => self.faults.as_ref().is_none_or(|all| all.contains(name)),
        }
    }

    fn has_op(&self, flavor: &str, op: &str) -> bool {
        let spec = self.flavors.get(flavor);
        spec.is_some_and(|spec| spec.ops.keys().any(|own| own.to_string() == op))
    }

    fn has_probe(&self, probe: &str) -> bool {
        self.probes.contains(probe)
    }

    fn may_run(&self, flavor: &str, target: &Target) -> bool {
        !is_runnable(target) || self.flavors.get(flavor).is_some_and(|spec| admits(spec, target))
    }
}
