//! Values as a configuration spells them.

use std::fmt::Display;

/// A string.
pub fn quoted(text: impl Display) -> String {
    toml::Value::from(text.to_string()).to_string()
}

/// A list of strings.
pub fn list(items: &[impl Display]) -> String {
    format!("[{}]", items.iter().map(quoted).collect::<Vec<_>>().join(", "))
}
