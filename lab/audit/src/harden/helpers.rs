//! The declarations that fences need, named so that they clash with nothing.

use std::cmp::Reverse;

use fp64_lab_source::{Source, wgsl_tokens};

use crate::harden::resource::FenceResource;
use crate::harden::sites::{Part, Site};
use crate::harden::syntax::mentions;

/// The channels for results, for operands and for choices.
const CHANNELS: &str = "xyz";
/// The same where other code reads the resource. Its fences may OR channel x, and one word must not
/// serve in two forms.
const SPARE_CHANNELS: &str = "zyw";

const ADDED: &str = "\
// Fences against fast-math: each adds to a float's bits a zero that the compiler cannot see.
// Results (pin), operands (hold) and what min or max chose (pick) each have a zero of their own,
// since one word that is added twice can cancel.
// Never compare those words or branch on them, since one test undoes every fence.";
const ORED: &str = "\
// Fences against fast-math: each ORs a float's bits with a zero that the compiler cannot see.
// Never compare that word or branch on it, since one test undoes every fence.";

/// Where fences get their zeros.
#[derive(Clone, Copy)]
pub enum Words<'a> {
    /// Three words of a resource, which are added.
    Resource(&'a FenceResource),
    /// The user's expression. It is ORed, since one word must fence a value any number of times.
    Expression(&'a str),
}

/// The fence functions of one source.
pub struct Helpers<'a> {
    /// The tokens of the code that is compiled, in which a declaration may be reused.
    active: String,
    words: Words<'a>,
    stem: String,
}

/// A text's tokens with a space around each, so that neither comments nor layout affect a search.
fn spaced(text: &str) -> String {
    wgsl_tokens(text).flat_map(|(_, token)| [" ", token]).chain([" "]).collect()
}

impl<'a> Helpers<'a> {
    pub fn new(whole: &Source, active: &str, words: Words<'a>) -> Self {
        let mut helpers = Self { active: spaced(active), words, stem: "fp64".to_owned() };
        let widths = |part| (1..=4).map(move |width| (part, width));
        let all: Vec<_> =
            [Part::Result, Part::Choice, Part::Operand].into_iter().flat_map(widths).collect();
        let is_taken = |(name, _): &(String, String)| mentions(whole.text(), name) > 0;
        while helpers.missing(&all).iter().any(is_taken) {
            helpers.stem.push('x');
        }
        helpers
    }

    /// The function that fences a site.
    pub fn function(&self, site: &Site) -> String {
        self.name(site.part, site.shape.width())
    }

    fn name(&self, part: Part, width: usize) -> String {
        let verb = match (self.words, part) {
            (Words::Resource(_), Part::Operand) => "hold",
            (Words::Resource(_), Part::Choice) => "pick",
            _ => "pin",
        };
        let width = if width == 1 { String::new() } else { width.to_string() };
        format!("{}_{verb}{width}", self.stem)
    }

    fn declares(&self, text: &str) -> bool {
        self.active.contains(&spaced(text))
    }

    /// The name and the text of the function that reads the words.
    fn reader(&self) -> (String, String) {
        let function = |noun, ty, value: &str| {
            let name = format!("{}_fence_{noun}", self.stem);
            let text = format!("fn {name}() -> {ty} {{\n    return {value};\n}}");
            (name, text)
        };
        match self.words {
            Words::Expression(word) => function("word", "u32", word),
            Words::Resource(FenceResource { name, home, .. }) => {
                let [usual, spare] = [CHANNELS, SPARE_CHANNELS].map(|lanes| {
                    function("words", "vec3u", &format!("{}.{lanes}", home.read(name)))
                });
                let is_read = mentions(&self.active, name) > 1;
                if is_read && !self.declares(&usual.1) { spare } else { usual }
            }
        }
    }

    /// The name and the text of each function that these fences need and the source lacks.
    fn missing(&self, fences: &[(Part, usize)]) -> Vec<(String, String)> {
        let mut all = vec![self.reader()];
        for &(part, width) in fences {
            let (operator, member) = match (self.words, part) {
                (Words::Expression(_), _) => ('|', ""),
                (_, Part::Result) => ('+', ".x"),
                (_, Part::Operand) => ('+', ".y"),
                (_, Part::Choice) => ('+', ".z"),
            };
            let word = format!("{}(){member}", all[0].0);
            let (float, bits, word) = match width {
                1 => ("f32".to_owned(), "u32".to_owned(), word),
                n => (format!("vec{n}f"), format!("vec{n}u"), format!("vec{n}u({word})")),
            };
            let name = self.name(part, width);
            let body = format!("return bitcast<{float}>(bitcast<{bits}>(x) {operator} {word});");
            let text = format!("fn {name}(x: {float}) -> {float} {{\n    {body}\n}}");
            let function = (name, text);
            all.extend((!all.contains(&function)).then_some(function));
        }
        all.retain(|(_, text)| !self.declares(text));
        all
    }

    /// The text to append for fences at these sites. At the end, it moves no line.
    pub fn text(&self, sites: &[&Site]) -> String {
        let mut fences: Vec<_> = sites.iter().map(|site| (site.part, site.shape.width())).collect();
        fences.sort_by_key(|&(part, width)| (Reverse(part), width));
        fences.dedup();
        let (comment, resource) = match self.words {
            Words::Resource(resource) => (ADDED, Some(resource).filter(|x| !x.is_declared)),
            Words::Expression(_) => (ORED, None),
        };
        let variable = resource.map(|x| format!("// {}\n{}", x.home.contents(), x.declaration()));
        let functions = self.missing(&fences).into_iter().map(|(_, text)| text);
        let parts: Vec<String> = variable.into_iter().chain(functions).collect();
        if sites.is_empty() || parts.is_empty() {
            return String::new();
        }
        format!("\n{comment}\n\n{}\n", parts.join("\n\n"))
    }
}
