//! Fits sentences, lists and commands into a terminal's width.

use fp64_lab_source::plain;
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

/// The width of a terminal. Only a file's path is ever longer, since it must stay whole to be opened.
pub const COLUMNS: usize = 100;

/// What starts a witness in a command. The witness is the last word, and a line end in it is a space.
const WITNESS: &str = " --replay '";

/// The lines of a text that follows `lead`. The later ones are indented by `indent` columns.
pub fn wrapped(lead: &str, indent: usize, text: &str) -> Vec<String> {
    let indent = " ".repeat(indent);
    // `plain` may put a backslash before a line.
    let options = Options::new(COLUMNS - 1).word_splitter(WordSplitter::NoHyphenation);
    let options = options.initial_indent(lead).subsequent_indent(&indent);
    textwrap::wrap(&plain(text), options).iter().map(|line| plain(line)).collect()
}

/// A sentence as whole lines, in which users' text can do no harm.
pub fn paragraph(text: &str) -> String {
    joined(wrapped("", 2, text))
}

pub(super) fn joined(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| line + "\n").collect()
}

/// As many items as fit in some columns, and the number of the others. One is always named.
pub fn list_text(items: &[impl AsRef<str>], separator: &str, columns: usize) -> String {
    let widths = items.iter().scan(0, |width, item| {
        *width += display_width(item.as_ref()) + separator.len();
        Some(*width - separator.len())
    });
    let widths: Vec<usize> = widths.take_while(|&width| width <= columns).collect();
    let first = |count: usize| Vec::from_iter(items[..count].iter().map(AsRef::as_ref));
    if widths.len() == items.len() || items.len() == 1 {
        return first(items.len()).join(separator);
    }
    let room = columns.saturating_sub(format!(" and {} more", items.len()).len());
    let count = widths.partition_point(|&width| width <= room).max(1);
    format!("{} and {} more", first(count).join(separator), items.len() - count)
}

/// A command after `lead`, broken only where a POSIX shell would join it again.
pub fn command_text(lead: &str, command: &str) -> String {
    joined(command_lines(lead, command))
}

pub(super) fn command_lines(lead: &str, command: &str) -> Vec<String> {
    let witness = command.rfind(WITNESS).map_or(usize::MAX, |at| at + WITNESS.len());
    let (mut is_quoted, mut is_escaped, mut start) = (false, false, 0);
    // Each word, and what must end a line before it.
    let (mut words, mut before) = (Vec::new(), "");
    for (at, character) in command.char_indices() {
        if character == ' ' && !is_escaped && (!is_quoted || at >= witness) {
            words.push((before, &command[start..at]));
            (before, start) = (if is_quoted { "" } else { " \\" }, at + 1);
        }
        is_quoted ^= character == '\'' && !is_escaped;
        is_escaped = character == '\\' && !is_quoted && !is_escaped;
    }
    words.push((before, &command[start..]));

    let (mut lines, mut line) = (Vec::new(), format!("{lead}{}", words[0].1));
    for &(before, word) in &words[1..] {
        let fits = display_width(&line) + display_width(word) + "  \\".len() <= COLUMNS;
        // A CI runner would obey a line that starts with a colon.
        if !fits && !word.starts_with(':') {
            let next = " ".repeat(display_width(lead) + 1);
            lines.push(std::mem::replace(&mut line, next) + before);
        }
        line = line + " " + word;
    }
    lines.into_iter().chain([line]).map(|line| plain(&line)).collect()
}
