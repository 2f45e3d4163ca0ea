//! Finds the name that a mistyped one was meant to be.

/// The known name closest to `typed`, if it is close enough to be a slip.
pub fn nearest<Name: AsRef<str>>(
    typed: &str,
    known: impl IntoIterator<Item = Name>,
) -> Option<Name> {
    let typed = typed.to_lowercase();
    // One slip turns any letter into any other.
    let length = typed.chars().count();
    let slips_allowed = (length / 3).clamp(usize::from(length > 1), 3);
    known
        .into_iter()
        .map(|name| (strsim::damerau_levenshtein(&typed, &name.as_ref().to_lowercase()), name))
        .filter(|(slips, _)| *slips <= slips_allowed)
        .min_by_key(|(slips, _)| *slips)
        .map(|(_, name)| name)
}

/// The end of a message about an unknown name: the nearest known one, or else the choices.
pub fn did_you_mean<Name: AsRef<str>>(
    typed: &str,
    known: impl IntoIterator<Item = Name>,
) -> String {
    const LISTED: usize = 24;
    let known: Vec<Name> = known.into_iter().collect();
    let names: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    match nearest(typed, &names) {
        Some(name) => format!("; did you mean `{name}`?"),
        None if names.is_empty() => String::new(),
        None if names.len() <= LISTED => format!("; the choices are {}", names.join(", ")),
        None => format!("; the choices include {}", names[..LISTED].join(", ")),
    }
}
