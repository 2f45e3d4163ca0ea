//! What a cell is about, and the key that tells one cell from another.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

/// The code under test. In JSON it is one field of its cell: `flavor`, `shader` or `fault`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    /// A library of emulated doubles.
    Flavor(String),
    /// A whole shader.
    Shader(String),
    /// The small shader that shows a known fault of translation.
    Fault(String),
}

impl Subject {
    /// The flavor of this name.
    pub fn flavor(name: &str) -> Self {
        Self::Flavor(name.to_owned())
    }

    /// The shader of this name.
    pub fn shader(name: &str) -> Self {
        Self::Shader(name.to_owned())
    }

    /// Its name in the configuration. A flavor and a shader may share one.
    pub fn name(&self) -> &str {
        let (Self::Flavor(name) | Self::Shader(name) | Self::Fault(name)) = self;
        name
    }

    /// Its name, if it is a flavor.
    pub fn as_flavor(&self) -> Option<&str> {
        match self {
            Self::Flavor(name) => Some(name),
            Self::Shader(_) | Self::Fault(_) => None,
        }
    }

    /// Its name, if it is a shader.
    pub fn as_shader(&self) -> Option<&str> {
        match self {
            Self::Flavor(_) | Self::Fault(_) => None,
            Self::Shader(name) => Some(name),
        }
    }

    /// Its name, if it is a known fault.
    pub fn as_fault(&self) -> Option<&str> {
        match self {
            Self::Flavor(_) | Self::Shader(_) => None,
            Self::Fault(name) => Some(name),
        }
    }

    /// `subject/records`: the id of a finding about records that are no longer checked.
    pub fn records_id(&self) -> String {
        format!("{self}/records")
    }

    /// Whether it is the flavor of this name.
    pub fn is_flavor(&self, name: &str) -> bool {
        self.as_flavor() == Some(name)
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Flavor(name) => out.write_str(name),
            Self::Shader(name) => write!(out, "shader:{name}"),
            Self::Fault(name) => write!(out, "fault:{name}"),
        }
    }
}

/// The key of a [`crate::Cell`]. It is shown as `subject/probe/target`.
///
/// A name may hold a slash, so that text is for people, and is never taken apart again.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellId {
    /// The code under test.
    pub subject: Subject,
    /// The probe's name, or that of a shader's function.
    pub probe: String,
    /// The target's [`crate::Target::id`].
    pub target: String,
}

/// A flavor's cell, from the names of the flavor, the probe and the target.
impl From<[&str; 3]> for CellId {
    fn from(names: [&str; 3]) -> Self {
        let [flavor, probe, target] = names.map(str::to_owned);
        Self { subject: Subject::Flavor(flavor), probe, target }
    }
}

impl fmt::Display for CellId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}/{}", self.subject, self.probe, self.target)
    }
}

impl Serialize for CellId {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}
