//! Puts the expanded tokens together as text.

use fp64_lab_source::{MAX_BYTES, Source};

use super::{Expanded, Lexeme, Preprocessor, Result};

impl Preprocessor<'_> {
    pub(super) fn finish(self) -> Result<Expanded> {
        let (mut source, mut as_used) = (Source::default(), Source::default());
        let mut rest = &self.output[..];
        let mut before: Option<&Lexeme> = None;
        while let [first, ..] = rest {
            // One piece for each run of the author's own text keeps the map small.
            let length = 1 + rest.windows(2).take_while(|x| self.is_run(&x[0], &x[1])).count();
            let (last, file) = (&rest[length - 1], &self.files[first.written.file]);
            let (span, used) = (first.written.start..last.written.end, first.used);
            let used = used.unwrap_or(first.written);
            let (user, usage) = (&self.files[used.file], used.start..used.end);
            let gap = before.map_or("", |before| gap(before, first));
            source.stand_in(file, span.start..span.start, gap);
            as_used.stand_in(user, used.start..used.start, gap);
            if self.is_verbatim(first) {
                source.copy(file, span.clone());
            } else {
                source.stand_in(file, span.clone(), &first.text);
            }
            if self.is_verbatim(first) && first.used.is_none() {
                as_used.copy(file, span);
            } else {
                let text = &source.text()[as_used.text().len()..];
                as_used.stand_in(user, usage, text);
            }
            if source.text().len() > MAX_BYTES {
                let message =
                    format!("the expanded text passes the limit of {} MiB", MAX_BYTES >> 20);
                return self.error(first, message);
            }
            (before, rest) = (Some(last), &rest[length..]);
        }
        if let Some(last) = before.filter(|last| &*last.text != "\n").map(|last| last.written) {
            source.stand_in(&self.files[last.file], last.start..last.start, "\n");
            as_used.stand_in(&self.files[last.file], last.start..last.start, "\n");
        }
        let Self { stated: version, driver_tests, included, .. } = self;
        Ok(Expanded { source, as_used, version, driver_tests, included })
    }

    fn is_verbatim(&self, Lexeme { text, written, .. }: &Lexeme) -> bool {
        self.files[written.file].text()[written.start..written.end] == **text
    }

    /// Whether one token follows another in a file, outside any macro, with only white space between.
    fn is_run(&self, a: &Lexeme, b: &Lexeme) -> bool {
        let between = self.files[a.written.file].text().get(a.written.end..b.written.start);
        a.written.file == b.written.file
            && a.used.or(b.used).is_none()
            && between.is_some_and(|text| text.bytes().all(|byte| byte.is_ascii_whitespace()))
            && self.is_verbatim(a)
            && self.is_verbatim(b)
    }
}

/// What keeps two tokens apart.
fn gap(before: &Lexeme, after: &Lexeme) -> &'static str {
    let is_bracket = |lexeme: &Lexeme| lexeme.text.starts_with(['(', ')', '[', ']', ',', ';']);
    let were_joined = before.written.file == after.written.file
        && before.written.end == after.written.start
        && !after.is_spaced;
    if &*before.text == "\n" || &*after.text == "\n" {
        ""
    } else if after.starts_line {
        "\n"
    } else if were_joined || (!after.is_spaced && (is_bracket(before) || is_bracket(after))) {
        ""
    } else {
        " "
    }
}
