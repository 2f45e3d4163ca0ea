//! Gives resources their binding numbers.

use std::ops::Range;

use crate::{Source, wgsl_tokens};

/// A `@group` or `@binding` attribute.
struct Attribute<'t> {
    is_binding: bool,
    /// All that is between its brackets.
    argument: Range<usize>,
    /// Its argument, if that is one token.
    word: Option<&'t str>,
}

impl Attribute<'_> {
    fn is_automatic(&self) -> bool {
        self.is_binding && self.word == Some("auto")
    }

    fn literal_binding(&self) -> Option<u32> {
        let digits = self.word.filter(|_| self.is_binding)?.trim_end_matches(['u', 'i']);
        match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
            Some(digits) => u32::from_str_radix(digits, 16).ok(),
            None => digits.parse().ok(),
        }
    }
}

fn attributes(text: &str) -> impl Iterator<Item = Attribute<'_>> {
    let mut tokens = wgsl_tokens(text);
    std::iter::from_fn(move || {
        let mut before = ["", ""];
        let (open, _) = tokens.find(|&(_, token)| {
            let opens = token == "(" && matches!(before, ["@", "group" | "binding"]);
            before = if opens { before } else { [before[1], token] };
            opens
        })?;
        let (mut depth, mut words) = (1, Vec::new());
        let (close, _) = tokens.find(|&(_, token)| {
            depth += i32::from(token == "(") - i32::from(token == ")");
            words.extend((!matches!(token, "(" | ")" | ",")).then_some(token));
            depth == 0
        })?;
        let word = words.pop().filter(|_| words.is_empty());
        Some(Attribute { is_binding: before[1] == "binding", argument: open + 1..close, word })
    })
}

impl Source {
    /// The lowest number above every literal `@binding`. Only a compiler can evaluate the others.
    pub fn first_free_binding(&self) -> u32 {
        let numbers = attributes(self.text()).filter_map(|attribute| attribute.literal_binding());
        numbers.max().map_or(0, |number| number.saturating_add(1))
    }

    /// Each literal `@binding` in its files, even in a branch or a string that it leaves out.
    pub fn written_bindings(&self) -> Vec<u32> {
        let numbers = |text: &str| {
            Vec::from_iter(attributes(text).filter_map(|attribute| attribute.literal_binding()))
        };
        self.opened().flat_map(|file| numbers(&file.text)).chain(numbers(self.text())).collect()
    }

    /// Whether it leaves some resource's number to luma.gl, with `@binding(auto)`.
    pub fn has_auto_bindings(&self) -> bool {
        attributes(self.text()).any(|attribute| attribute.is_automatic())
    }

    /// Numbers each `@binding(auto)` after the file's own bindings, which stay.
    pub fn with_auto_bindings(&self) -> Self {
        self.with_auto_bindings_from(self.first_free_binding())
    }

    /// Numbers each `@binding(auto)` from `first`. The other bindings stay.
    pub fn with_auto_bindings_from(&self, first: u32) -> Self {
        let automatic = attributes(self.text()).filter(Attribute::is_automatic);
        let numbers = u64::from(first)..;
        self.replaced(automatic.zip(numbers).map(|(auto, n)| (auto.argument, n.to_string())))
    }

    /// Moves every resource to group 0, numbered from `first` in source order.
    pub fn with_bindings_from(&self, first: u32) -> Self {
        self.with_bindings(0, Some(first))
    }

    /// Moves every resource to `group`, numbered from `first` or else as `auto`.
    pub fn with_bindings(&self, group: u32, first: Option<u32>) -> Self {
        let mut numbers = first.into_iter().flat_map(|first| first..);
        self.replaced(attributes(self.text()).map(|attribute| {
            let number = if attribute.is_binding { numbers.next() } else { Some(group) };
            (attribute.argument, number.map_or("auto".to_owned(), |number| number.to_string()))
        }))
    }
}
