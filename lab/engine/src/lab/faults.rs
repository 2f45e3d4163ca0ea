//! The known faults that the configuration and `--fault` select.

use anyhow::{Result, bail};
use fp64_lab_check::KnownFault;
use fp64_lab_source::did_you_mean;

use super::Lab;
use crate::check::known_faults;
use crate::selection::Selection;

/// What `--fault` calls the whole suite.
const ALL: &str = "all";

impl Lab {
    /// The faults that were named. A selection of everything has them all if `is_wanted`.
    pub(crate) fn faults(&self, selection: &Selection, is_wanted: bool) -> Result<Vec<KnownFault>> {
        let named = &selection.faults;
        let is_whole = !selection.names_subjects() && selection.probes.is_empty();
        if named.is_empty() && !(is_whole && is_wanted) {
            return Ok(Vec::new());
        }
        let mut faults = known_faults(self)?;
        faults.sort_by(|one, other| one.name.cmp(&other.name));
        if let Some(twice) = faults.windows(2).find(|pair| pair[0].name == pair[1].name) {
            bail!("two known faults are named `{}`; rename or remove yours", twice[0].name);
        }
        let answers_to = |fault: &KnownFault, typed: &String| {
            [ALL, &fault.name].iter().any(|own| own.eq_ignore_ascii_case(typed))
        };
        if let Some(typed) = named.iter().find(|it| !faults.iter().any(|one| answers_to(one, it))) {
            let known = faults.iter().map(|fault| &*fault.name).chain([ALL]);
            bail!("there is no known fault `{typed}`{}", did_you_mean(typed, known));
        }
        faults.retain(|one| named.is_empty() || named.iter().any(|typed| answers_to(one, typed)));
        Ok(faults)
    }
}
