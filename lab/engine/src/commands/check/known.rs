//! The faults that are known, and which of them a difference is.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use fp64_lab_check::{Effort, KnownFault, check};
use fp64_lab_results::Difference;
use fp64_lab_runners::Runner;

use super::Checker;
use crate::lab::Lab;

/// Where a project keeps the faults that it knows of, beside its configuration.
pub const KNOWN_FAULTS_FOLDER: &str = "faults";

/// The built-in suite, and then the project's own faults.
pub fn known_faults(lab: &Lab) -> Result<Vec<KnownFault>> {
    let folder = lab.config.folder().join(KNOWN_FAULTS_FOLDER);
    let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let own = files.filter(|file| file.path().extension().is_some_and(|ending| ending == "wgsl"));
    let own = own.map(|file| Ok(KnownFault::read(file.path())?));
    KnownFault::built_in()?.into_iter().map(Ok).chain(own).collect()
}

/// The known faults, as some runners show them.
pub(super) struct Known<'a> {
    checker: Checker<'a>,
    /// The most particular come first, since such a fault is the likeliest of those that fit.
    faults: Vec<KnownFault>,
    /// Whether a fault's own shader goes wrong on a runner, by the names of both.
    is_live: Mutex<HashMap<(String, String), bool>>,
}

impl<'a> Known<'a> {
    pub fn new(checker: Checker<'a>) -> Result<Self> {
        let mut faults = known_faults(checker.lab)?;
        faults.sort_by_key(|fault| {
            let signature = &fault.header.signature;
            Reverse((signature.message.is_some(), signature.needs.len()))
        });
        let checker = Checker { seed: 0, ranges: &[], ..checker };
        Ok(Self { checker, faults, is_live: Mutex::default() })
    }

    /// The fault that a reduced shader's difference is.
    pub fn of_reduced(&self, difference: &Difference, shader: &str) -> Option<&KnownFault> {
        self.faults.iter().find(|fault| self.explains(fault, difference, shader))
    }

    /// The same before reduction, when only a message says enough.
    pub fn of_whole(&self, difference: &Difference, shader: &str) -> Option<&KnownFault> {
        let mut told = self.faults.iter().filter(|fault| fault.header.signature.message.is_some());
        told.find(|fault| self.explains(fault, difference, shader))
    }

    /// A fault explains nothing where it has been mended, or in a translator that never had it.
    fn explains(&self, fault: &KnownFault, difference: &Difference, shader: &str) -> bool {
        let all = self.checker.runners.iter().copied();
        let own = all.clone().find(|runner| runner.target().id() == difference.runner);
        let Some(target) = own.map(Runner::target) else {
            return fault.header.signature.explains(difference, shader);
        };
        if !fault.header.signature.explains(difference, shader)
            || (fault.header.tool.starts_with("naga") && !could_be_nagas(&target.translator))
        {
            return false;
        }
        let seen = || self.is_live.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (fault.name.clone(), target.runner.clone());
        let earlier = seen().get(&key).copied();
        let is_live = earlier.unwrap_or_else(|| {
            let variants =
                Vec::from_iter(all.filter(|other| other.target().runner == target.runner));
            self.checker.units_of_fault(fault).is_ok_and(|units| {
                let units = Vec::from_iter(units.with_cases(Effort::THOROUGH));
                check(&units, &variants).iter().any(|found| !found.differences.is_empty())
            })
        });
        seen().insert(key, is_live);
        is_live
    }
}

/// Tint in a browser counts, since it shows naga's faults by differing from the reference.
fn could_be_nagas(translator: &str) -> bool {
    translator.starts_with("naga") || translator.starts_with("Tint in ")
}
