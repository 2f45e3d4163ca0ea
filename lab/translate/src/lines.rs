//! Gives every expression its own line and column in SPIR-V.
//!
//! naga writes one `OpLine` for each statement, and one `Emit` statement covers many expressions.

use fp64_lab_source::LineStarts;
use naga::{Arena, Block, Expression, Module, Range, Span, Statement};

use crate::reach::blocks_in;

const OP_LINE: u32 = 8;
pub(crate) const HEADER_WORDS: usize = 5;

/// The source offset of each statement of a module whose spans are now indices into this.
///
/// naga finds each statement's line by scanning the source from its start. Given a blank source
/// with one byte for each statement, it writes the index as the column, and scans next to nothing.
#[derive(Default)]
pub(crate) struct Offsets(Vec<usize>);

impl Offsets {
    /// Gives every expression a statement of its own, and every statement an index.
    pub(crate) fn take_from(module: &mut Module) -> Self {
        let mut offsets = Self::default();
        let functions = module.functions.iter_mut().map(|(_, function)| function);
        let entry_points = module.entry_points.iter_mut().map(|entry| &mut entry.function);
        for function in functions.chain(entry_points) {
            offsets.split(&mut function.body, &function.expressions);
        }
        offsets
    }

    /// The source to give naga.
    pub(crate) fn blank_source(&self) -> String {
        " ".repeat(self.0.len())
    }

    /// Turns each `OpLine`'s index into its line and byte column, given where the lines start.
    pub(crate) fn restore(&self, words: &mut [u32], line_starts: &LineStarts) {
        let mut at = HEADER_WORDS;
        while let Some(first) = words.get(at) {
            let length = (first >> 16).max(1) as usize;
            if first & 0xffff == OP_LINE {
                let offset = self.0[words[at + 3] as usize - 1];
                let (line, start) = line_starts.line_of(offset);
                words[at + 2] = line as u32;
                words[at + 3] = (offset - start + 1) as u32;
            }
            at += length;
        }
    }

    fn index(&mut self, span: Span) -> Span {
        self.0.push(span.to_range().unwrap_or_default().start);
        Span::from(self.0.len() - 1..self.0.len())
    }

    fn split(&mut self, block: &mut Block, expressions: &Arena<Expression>) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            if let Statement::Emit(range) = &statement {
                for handle in range.clone() {
                    let own_span = expressions.get_span(handle);
                    let emit = Statement::Emit(Range::new_from_bounds(handle, handle));
                    block.push(
                        emit,
                        self.index(if own_span.is_defined() { own_span } else { span }),
                    );
                }
                continue;
            }
            // naga writes no line for a jump, but does for an `Emit` of nothing.
            let is_jump = matches!(
                statement,
                Statement::Break | Statement::Continue | Statement::Return { .. } | Statement::Kill
            );
            if is_jump && span.is_defined() {
                let nothing = Range::from_index_range(0..0, expressions);
                block.push(Statement::Emit(nothing), self.index(span));
            }
            blocks_in(&mut statement).into_iter().for_each(|inner| self.split(inner, expressions));
            block.push(statement, self.index(span));
        }
    }
}
