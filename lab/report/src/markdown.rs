//! GitHub's Markdown, in which users' text stays text and the whole fits a comment.

use fp64_lab_source::is_unprintable;

/// The most characters in a GitHub comment. Bytes are counted, which are never fewer.
const COMMENT_LIMIT: usize = 65_536;
const LEFT_OUT: &str = "_Some detail was left out to fit. The results file has it all._\n";
const NAME_CHARACTERS: usize = 160;
const TEXT_CHARACTERS: usize = 600;

/// At most `limit` characters on one line.
pub(crate) fn clipped(text: &str, limit: usize) -> String {
    let visible = text.chars().take(limit).map(|c| if is_unprintable(c) { ' ' } else { c });
    visible.chain(text.chars().nth(limit).map(|_| '…')).collect()
}

/// More backticks than `text` has in a row, and at least `least`.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(least.max(longest + 1))
}

/// A name as a code span, the one place where GitHub makes no link, mention or emoji.
pub fn code(name: &str) -> String {
    let name = clipped(name, NAME_CHARACTERS);
    let fence = fence(&name, 1);
    let padding = if fence.len() > 1 || name.is_empty() { " " } else { "" };
    format!("{fence}{padding}{name}{padding}{fence}")
}

/// Prose that may hold users' text. Any word that could be markup becomes a code span.
///
/// It must not start a line, where even `1.` or `-` is markup.
pub fn text(prose: &str) -> String {
    let is_harmless = |word: &str| {
        let body = word.strip_suffix(':').unwrap_or(word);
        body.chars().all(|c| c.is_alphanumeric() || ",.;()'\"/+-=%→…".contains(c))
            && !body.to_lowercase().contains("www.")
    };
    let word = |word: &str| match word.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) {
        Some(name) => code(name),
        None if is_harmless(word) => word.to_owned(),
        None => code(word),
    };
    clipped(prose, TEXT_CHARACTERS).split_whitespace().map(word).collect::<Vec<_>>().join(" ")
}

/// A fenced block that nothing in `lines` can close.
pub fn fenced(language: &str, lines: &str) -> String {
    let fence = fence(lines, 3);
    format!("{fence}{language}\n{}\n{fence}\n", lines.trim_end_matches('\n'))
}

/// The start of a unified diff, as a fenced block.
pub(crate) fn patch(diff: &str) -> String {
    const LINES: usize = 80;
    let mut lines: Vec<String> = diff.lines().take(LINES).map(|line| clipped(line, 200)).collect();
    if let Some(more @ 1..) = diff.lines().count().checked_sub(LINES) {
        lines.push(format!("@@ {more} more lines @@"));
    }
    fenced("diff", &lines.join("\n"))
}

/// Markdown that is hidden until its title is clicked. The title is the lab's own text.
pub fn folded(title: &str, body: &str) -> String {
    format!("<details><summary>{title}</summary>\n\n{body}\n</details>\n")
}

fn row(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    // A table is split at bars before code spans are looked for.
    let cells = cells.into_iter().map(|cell| format!(" {} |", cell.as_ref().replace('|', "\\|")));
    format!("|{}\n", cells.collect::<String>())
}

/// A table whose cells are Markdown already, from [`code`] and [`text`].
pub fn table<Row: IntoIterator<Item = String>>(
    header: impl IntoIterator<Item = impl AsRef<str>>,
    rows: impl IntoIterator<Item = Row>,
) -> String {
    let header: Vec<String> = header.into_iter().map(|title| title.as_ref().to_owned()).collect();
    row(&header)
        + &row(header.iter().map(|_| "---"))
        + &rows.into_iter().map(row).collect::<String>()
}

/// A comment that takes blocks while they fit, and says so if some did not.
#[derive(Default)]
pub(crate) struct Comment {
    text: String,
    is_cut: bool,
}

impl Comment {
    /// Adds a block, whole or not at all.
    pub fn push(&mut self, block: &str) {
        if self.text.len() + block.len() + 2 + LEFT_OUT.len() > COMMENT_LIMIT {
            self.is_cut = true;
        } else if !block.is_empty() {
            self.text += block.trim_end();
            self.text += "\n\n";
        }
    }

    /// Adds a titled section with as many of its items as fit in `share` bytes.
    pub fn section(&mut self, title: &str, share: usize, items: impl IntoIterator<Item = String>) {
        let (mut body, mut left_out) = (String::new(), 0);
        let share = share.min(COMMENT_LIMIT.saturating_sub(self.text.len() + 512));
        for item in items {
            match body.len() + item.len() <= share {
                true => body += &item,
                false => left_out += 1,
            }
        }
        if left_out > 0 {
            self.is_cut = true;
            body += &format!("\n_{left_out} not shown._\n");
        }
        if !body.is_empty() {
            self.push(&format!("### {title}\n\n{body}"));
        }
    }

    pub fn finish(self) -> String {
        self.text + if self.is_cut { LEFT_OUT } else { "" }
    }
}
