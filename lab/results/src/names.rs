//! Lists of names in messages.

/// A few names, and how many more there are.
pub fn some_of(names: &[String]) -> String {
    match names.len() {
        ..=4 => names.join(", "),
        count => format!("{} and {} more", names[..3].join(", "), count - 3),
    }
}
