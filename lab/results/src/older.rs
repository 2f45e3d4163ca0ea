//! Results that are about older code than the lab has, which a saved page can hold.

use std::collections::HashMap;

use crate::join::Part;
use crate::{FlavorInfo, Results, Subject};

/// The name under which an older form of a flavor or a probe stands beside today's.
pub fn older_name(name: &str, digest: &str) -> String {
    format!("{name}@{digest:.8}")
}

impl Results {
    /// What a verdict must add if some flavors' cells are about older code.
    pub fn older_code(&self) -> Option<String> {
        let older = self.flavors.iter().filter(|flavor| flavor.older);
        let names: Vec<&str> = older.map(|flavor| flavor.name.as_str()).collect();
        (!names.is_empty()).then(|| format!("older code, not today's, for {}", names.join(", ")))
    }

    fn rename_flavor(&mut self, old: &str, new: &str) {
        for flavor in self.flavors.iter_mut().filter(|flavor| flavor.name == old) {
            flavor.name = new.to_owned();
        }
        for cell in self.cells.iter_mut().filter(|cell| cell.subject.is_flavor(old)) {
            cell.subject = Subject::flavor(new);
        }
        for finding in self.findings.iter_mut().filter(|one| one.flavor.as_deref() == Some(old)) {
            finding.subject = finding.subject.replacen(old, new, 1);
            finding.flavor = Some(new.to_owned());
        }
    }
}

/// Renames each older flavor of which another part has another form, so that both keep their cells.
pub(crate) fn set_apart(parts: &mut [Part]) {
    let mut forms: HashMap<String, Vec<(String, bool)>> = HashMap::new();
    for FlavorInfo { name, digest, older, .. } in parts.iter().flat_map(|it| &it.results.flavors) {
        forms.entry(name.clone()).or_default().push((digest.clone(), *older));
    }
    for Part { results, .. } in parts {
        for FlavorInfo { name, digest, older, .. } in results.flavors.clone() {
            if older && forms[&name].iter().any(|form| *form != (digest.clone(), older)) {
                results.rename_flavor(&name, &older_name(&name, &digest));
            }
        }
    }
}
