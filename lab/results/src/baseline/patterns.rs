//! Short lists of runners, in which `gl-*` stands for every runner whose name begins with `gl-`.

/// Whether a pattern, or a whole name, selects a runner.
pub(super) fn selects(pattern: &str, name: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == name, |prefix| name.starts_with(prefix))
}

/// A short list that selects `chosen` from `all`, and no other. Both are sorted.
pub(super) fn abbreviate(chosen: &[&str], all: &[&str]) -> Vec<String> {
    let mut patterns = Vec::new();
    let mut rest = chosen;
    while let Some(name) = rest.first() {
        let ends = name.match_indices(['-', '.']).map(|(at, _)| at + 1);
        let pattern = [0].into_iter().chain(ends).find_map(|end| {
            let prefix = &name[..end];
            let count = rest.iter().take_while(|name| name.starts_with(prefix)).count();
            let is_exact = all.iter().filter(|name| name.starts_with(prefix)).count() == count;
            // A lone runner keeps its name, less the device's version that follows the dot.
            (is_exact && (count > 1 || prefix.ends_with('.')))
                .then(|| (format!("{prefix}*"), count))
        });
        let (pattern, count) = pattern.unwrap_or_else(|| ((*name).to_owned(), 1));
        patterns.push(pattern);
        rest = &rest[count..];
    }
    patterns
}
