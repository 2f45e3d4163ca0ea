//! Turns byte offsets into lines, and back.

/// The byte at which each line of a text starts. LF, CRLF and a lone CR each end a line.
#[derive(Clone, Debug)]
pub struct LineStarts(Vec<usize>);

impl LineStarts {
    /// Scans a text once.
    pub fn new(text: &str) -> Self {
        let breaks = text.match_indices(['\r', '\n']).map(|(at, _)| at);
        let breaks = breaks.filter(|at| !text[*at..].starts_with("\r\n"));
        Self(std::iter::once(0).chain(breaks.map(|at| at + 1)).collect())
    }

    /// The start of a line, which is numbered from 1.
    pub fn start(&self, line: usize) -> Option<usize> {
        self.0.get(line.checked_sub(1)?).copied()
    }

    /// The number, from 1, and the start of the line that holds a byte.
    pub fn line_of(&self, offset: usize) -> (usize, usize) {
        let number = self.0.partition_point(|start| *start <= offset);
        (number, self.0[number - 1])
    }
}
