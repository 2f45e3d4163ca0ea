//! Puts the expanded tokens together as text.

use std::ops::Range;

use fp64_lab_source::{MAX_BYTES, Source};

use super::{Expanded, Lexeme, Place, Preprocessor, Result};

impl Preprocessor<'_> {
    pub(super) fn finish(self) -> Result<Expanded> {
        let (mut source, mut as_used) = (Source::default(), Source::default());
        let mut calls: Vec<(Range<usize>, Place)> = Vec::new();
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
            let start = source.text().len();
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
            if let Some(call) = first.call {
                let is_same =
                    |(_, open): &mut (_, Place)| (open.file, open.start) == (call.file, call.start);
                let start = calls.pop_if(is_same).map_or(start, |(span, _)| span.start);
                calls.push((start..source.text().len(), call));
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
        let variable_calls = calls.iter().filter_map(|&(_, Place { file, start, end })| {
            let end = end.max(start);
            self.variable_uses.range((file, start)..(file, end)).next()?;
            self.files[file].written(start..end).map(|(path, span)| (path.to_owned(), span))
        });
        let variable_calls = variable_calls.collect();
        let (mut as_called, mut copied) = (Source::default(), 0);
        for (span, call) in calls {
            as_called.copy(&as_used, copied..span.start);
            let written = call.start..call.end.max(call.start);
            as_called.stand_in(&self.files[call.file], written, &source.text()[span.clone()]);
            copied = span.end;
        }
        as_called.copy(&as_used, copied..as_used.text().len());
        let Self { stated: version, driver_tests, included, .. } = self;
        Ok(Expanded { source, as_used, as_called, version, driver_tests, included, variable_calls })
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
