//! Writes fences into a source.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use fp64_lab_source::is_word_character;

use crate::harden::fencing::Fencing;
use crate::harden::sites::{Assignment, Part, Shape, Site};
use crate::harden::syntax::{Tokens, grouping_brackets};

/// A replacement, and the end of the expression that it opens. One that closes has none.
struct Edit {
    span: Range<usize>,
    opens_until: Option<usize>,
    text: String,
}

impl Edit {
    fn around(span: &Range<usize>, opening: String, closing: &str) -> [Self; 2] {
        [
            Self { span: span.start..span.start, opens_until: Some(span.end), text: opening },
            Self { span: span.end..span.end, opens_until: None, text: closing.to_owned() },
        ]
    }
}

/// The edits that put a fence at each site. `label` gives text to put before a fence's call.
pub fn fences(
    text: &str,
    sites: &[&Site],
    helpers: &dyn Fencing,
    label: impl Fn(usize) -> String,
) -> Vec<fp64_lab_source::Edit> {
    let call = |index: usize| format!("{}{}", label(index), helpers.function(sites[index]));
    let first_argument = helpers.first_argument();
    let opened = |index: usize| format!("{}({first_argument}", call(index));
    let preludes = helpers.preludes(sites).into_iter();
    let mut edits =
        Vec::from_iter(preludes.map(|(span, text)| Edit { span, opens_until: None, text }));
    let mut assignments: Vec<&Assignment> = Vec::new();
    let spans: HashSet<&Range<usize>> = sites.iter().map(|site| &site.span).collect();
    let mut parts: HashMap<&Assignment, HashMap<Part, usize>> = HashMap::new();
    for (index, site) in sites.iter().enumerate() {
        if let Shape::UpTo(width) = site.shape {
            edits.extend(Edit::around(&site.span, format!("{}(vec{width}f(", call(index)), "))"));
            continue;
        }
        // Brackets that are another fence's whole operand cannot serve this one as well.
        let is_free =
            |brackets: &Range<usize>| !spans.contains(brackets) && first_argument.is_empty();
        match (&site.within, grouping_brackets(text, &site.span).filter(is_free)) {
            (Some(assignment), _) => {
                assignments.extend((!parts.contains_key(assignment)).then_some(assignment));
                parts.entry(assignment).or_default().insert(site.part, index);
            }
            (None, Some(brackets)) => edits.extend(Edit::around(&brackets, call(index), "")),
            (None, None) => edits.extend(Edit::around(&site.span, opened(index), ")")),
        }
    }
    for assignment @ Assignment { target, operator, value } in assignments {
        let wrapper = |part| {
            let index = parts[assignment].get(&part);
            index.map_or_else(Default::default, |&index| (opened(index), ")"))
        };
        let ((open, close), (open_target, close_target)) =
            (wrapper(Part::Result), wrapper(Part::Operand));
        let is_bare = !spans.contains(value) && Tokens::new(text, value.clone()).has_operator();
        let (group, ungroup) = if is_bare { ("(", ")") } else { ("", "") };
        let target = Tokens::new(text, target.clone()).on_one_line();
        let symbol = &text[operator.start..operator.end - 1];
        let opening = format!("{open}{open_target}{target}{close_target} {symbol} {group}");
        let [opening, closing] = Edit::around(value, opening, &format!("{ungroup}{close}"));
        edits.push(Edit { span: operator.clone(), opens_until: None, text: "=".to_owned() });
        edits.extend([Edit { opens_until: Some(usize::MAX), ..opening }, closing]);
    }
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end, edit.opens_until.map(Reverse)));
    // In `return(a + b) * c` a call would run into the keyword.
    for together in edits.chunk_by_mut(|a, b| a.span.start == b.span.start) {
        if let [first, ..] = together
            && first.opens_until.is_some()
            && text[..first.span.start].ends_with(is_word_character)
        {
            first.text.insert(0, ' ');
        }
    }
    edits.into_iter().map(|edit| (edit.span, edit.text)).collect()
}
