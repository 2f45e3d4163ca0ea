//! Makes users' text safe to print in a terminal or a CI log, and to paste into a shell.

/// Whether a character could move a cursor, break a line, reorder text or hide in it.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Users' text on one line, unable to move a terminal's cursor or start a CI runner's command.
///
/// Runners obey `::` only at the start of a line, and `##[` or `##vso[` anywhere. Those get a
/// visible backslash. All else, such as `metal::fma`, stays fit to paste.
pub fn plain(text: &str) -> String {
    let line =
        text.replace(is_unprintable, " ").replace("##[", "##\\[").replace("##vso[", "##vso\\[");
    let first = line.chars().find(|c| c.is_ascii_graphic() || c.is_alphanumeric());
    if first == Some(':') { format!("\\{line}") } else { line }
}

/// One word for a POSIX shell, which [`plain`] would leave as it is.
pub fn quoted(word: &str) -> String {
    // A word with any of these is in single quotes, which can be closed and opened again.
    let escaped =
        shell_escape::unix::escape(word.into()).replace("##", "#''#").replace("#[", "#''[");
    let spell_out = |c: char| match is_unprintable(c) {
        true => {
            let bytes: String = c.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect();
            format!("'$'{bytes}''")
        }
        false => c.to_string(),
    };
    escaped.chars().map(spell_out).collect()
}

/// An `fp64-lab` command line for a POSIX shell.
pub fn command_line<'a>(arguments: impl IntoIterator<Item = &'a str>) -> String {
    arguments.into_iter().fold("fp64-lab".to_owned(), |line, word| line + " " + &quoted(word))
}
