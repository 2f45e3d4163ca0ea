//! What a reader should know about a run.

use fp64_lab_source::Location;
use serde::{Deserialize, Serialize};

use crate::Subject;

/// How much a finding matters, the most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(strum::Display, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It fails the run.
    Regression,
    /// It is better than the baseline.
    Improvement,
    /// News that fails nothing, such as the collapse of a flavor that is unguarded on purpose.
    Reported,
    /// A failure that the baseline records.
    Known,
}

/// One thing that is not as it should be, or not as it was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// How much it matters.
    pub severity: Severity,
    /// The id of the cell that it is about, or the name of a file.
    pub subject: String,
    /// The flavor that it is about.
    pub flavor: Option<String>,
    /// The shader that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shader: Option<String>,
    /// The known fault that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// What happened.
    pub message: String,
    /// The line of the user's source that it comes from.
    pub location: Option<Location>,
}

impl Finding {
    /// A regression that is at no one line.
    pub fn regression(subject: String, flavor: Option<&str>, message: String) -> Self {
        let flavor = flavor.map(str::to_owned);
        let (severity, shader, location) = (Severity::Regression, None, None);
        Self { severity, subject, flavor, shader, fault: None, message, location }
    }

    /// A finding about the cell `id` of a subject, at no one line.
    pub fn about(owner: &Subject, severity: Severity, id: String, message: String) -> Self {
        let shader = owner.as_shader().map(str::to_owned);
        let fault = owner.as_fault().map(str::to_owned);
        Self { severity, shader, fault, ..Self::regression(id, owner.as_flavor(), message) }
    }

    /// The same finding, at a line.
    pub(crate) fn at(self, location: Option<Location>) -> Self {
        Self { location, ..self }
    }

    /// The flavor, the shader or the known fault that it is about.
    pub fn owner(&self) -> Option<Subject> {
        let flavor = self.flavor.clone().map(Subject::Flavor);
        let shader = self.shader.clone().map(Subject::Shader);
        flavor.or(shader).or(self.fault.clone().map(Subject::Fault))
    }
}
