//! The flavors that the configuration and `--flavor` select.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow};
use fp64_lab_flavors::emit::operations_with_fma;
use fp64_lab_flavors::{BUILT_IN_ROOT, Flavor, FlavorSpec, in_flavor};
use fp64_lab_kernel::Language;
use fp64_lab_probes::{DEFAULT_BITS, RelativeTo};
use fp64_lab_report::command_line;
use fp64_lab_results::{FlavorInfo, slug};
use fp64_lab_source::{Diagnostic, Part, Root, did_you_mean};
use rayon::prelude::*;

use super::{Lab, glsl};
use crate::notes;
use crate::selection::Selection;

impl Lab {
    /// The flavors under test: the configuration's, or the built-in ones if it has none.
    pub(crate) fn subjects(&self) -> &BTreeMap<String, FlavorSpec> {
        if self.config.flavors.is_empty() { &self.built_in } else { &self.config.flavors }
    }

    /// Whether a selected flavor is there for its own sake, and not as a control.
    pub(crate) fn is_under_test(&self, selection: &Selection, flavor: &str) -> bool {
        !selection.flavors.is_empty() || self.subjects().contains_key(flavor)
    }

    /// Every flavor that `--flavor` can name. The configuration's come first.
    pub(crate) fn known_flavors(&self) -> impl Iterator<Item = (&String, &FlavorSpec)> + Clone {
        self.config.flavors.iter().chain(&self.built_in)
    }

    /// The flavors that were named, or else those under test.
    pub fn flavors(&self, selection: &Selection) -> Result<Vec<Flavor>> {
        self.load_flavors(selection, |name, _| self.subjects().contains_key(name))
    }

    /// The flavors that were named, or else those under test and the controls.
    pub(crate) fn flavors_and_controls(&self, selection: &Selection) -> Result<Vec<Flavor>> {
        self.load_flavors(selection, |name, spec| {
            self.subjects().contains_key(name) || spec.control || spec.canary
        })
    }

    /// One flavor, by its name in any letter case.
    pub fn flavor(&self, typed: &str) -> Result<Flavor> {
        let name = self.flavor_name(typed)?;
        let (spec, root) = match self.config.flavors.get(name) {
            Some(spec) => (spec, Root::Folder(self.config.folder().to_owned())),
            None => (&self.built_in[name], BUILT_IN_ROOT),
        };
        let flavor = self.admit(Flavor::load(name, spec.clone(), &root)?);
        let flavor = flavor.map_err(|error| in_flavor(name, error))?;
        for define in &flavor.idle_defines {
            notes::note(format!("note: no condition in flavor `{name}` tests `{define}`"));
        }
        Ok(flavor)
    }

    /// Makes a flavor ready to run, which for GLSL takes glslang.
    pub fn admit(&self, mut flavor: Flavor) -> Result<Flavor, Diagnostic> {
        if flavor.language == Language::Glsl {
            glsl::admit(self, &mut flavor)?;
        }
        Ok(flavor)
    }

    fn flavor_name(&self, typed: &str) -> Result<&String> {
        let known = self.known_flavors().map(|(name, _)| name);
        let found = known.clone().find(|name| name.to_lowercase() == typed.to_lowercase());
        found.ok_or_else(|| anyhow!("there is no flavor `{typed}`{}", did_you_mean(typed, known)))
    }

    fn load_flavors(
        &self,
        selection: &Selection,
        by_default: impl Fn(&str, &FlavorSpec) -> bool,
    ) -> Result<Vec<Flavor>> {
        let named = selection.flavors.iter().map(|typed| self.flavor_name(typed));
        let named: BTreeSet<&String> = named.collect::<Result<_>>()?;
        let mut chosen: Vec<_> = (self.known_flavors())
            .filter(|(name, spec)| {
                named.contains(name) || (named.is_empty() && by_default(name, spec))
            })
            .collect();
        chosen.sort_by_key(|(_, spec)| (!spec.control, !spec.canary, spec.immune));
        let loaded: Vec<_> = chosen.par_iter().map(|(name, _)| self.flavor(name)).collect();
        loaded.into_iter().collect()
    }

    /// The command that adds fences to a flavor, if it is the user's own.
    pub(crate) fn harden_command(&self, flavor: &Flavor) -> Option<String> {
        let spec = self.config.flavors.get(&flavor.name)?;
        let [part] = &spec.source[..] else {
            let copy = format!("{}-hardened.wgsl", slug(&flavor.name));
            // `harden` reads one file, and `emit` joins the parts into one.
            let config = self.settings.config.iter().map(|at| format!("--config={}", at.display()));
            let emit: Vec<String> =
                ["emit".to_owned(), flavor.name.clone()].into_iter().chain(config).collect();
            let emit = command_line(emit.iter().map(String::as_str));
            let command = format!("{emit} > {copy} && fp64-lab harden {copy} --in-place");
            return (flavor.language == Language::Wgsl).then_some(command);
        };
        let file = self.config.folder().join(part.file()).display().to_string();
        let mut words = vec!["harden".to_owned(), file];
        let define = |name| Some(format!("--define={name}={}", spec.defines.text(name)?));
        words.extend(spec.defines.names().filter_map(define));
        let folders = spec.include.iter().map(|folder| self.config.folder().join(folder));
        words.extend(folders.map(|folder| format!("--include={}", folder.display())));
        if let Part::Export { export, .. } = part {
            words.push(format!("--export={export}"));
        }
        words.push("--in-place".to_owned());
        Some(command_line(words.iter().map(String::as_str)))
    }

    pub(super) fn describe(&self, flavor: &Flavor) -> FlavorInfo {
        let spec = &flavor.spec;
        let own_ops = spec.ops.keys().filter(|_| self.config.flavors.contains_key(&flavor.name));
        let claim = |op| spec.bits.get(op).copied().unwrap_or(DEFAULT_BITS);
        FlavorInfo {
            name: flavor.name.clone(),
            description: spec.description.clone(),
            digest: flavor.digest(),
            older: false,
            audit: None,
            harden: self.harden_command(flavor),
            immune: spec.immune,
            needs_fused_fma: match spec.needs_fused_fma() {
                true => operations_with_fma(flavor).map(|op| op.to_string()).collect(),
                false => Default::default(),
            },
            control: spec.control,
            canary: spec.canary,
            bits: spec.ops.keys().map(|op| (op.to_string(), claim(op))).collect(),
            relative_to_operands: spec.relative_to == RelativeTo::Operands,
            locations: own_ops
                .filter_map(|op| Some((op.to_string(), flavor.location(*op)?)))
                .collect(),
        }
    }
}
