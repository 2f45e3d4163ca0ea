//! Values as a configuration spells them.

use std::fmt::Display;

pub(crate) fn quoted(text: impl Display) -> String {
    toml::Value::from(text.to_string()).to_string()
}

pub(crate) fn list(items: &[impl Display]) -> String {
    format!("[{}]", items.iter().map(quoted).collect::<Vec<_>>().join(", "))
}
