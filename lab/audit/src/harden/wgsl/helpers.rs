//! The WGSL declarations that fences need, named so that they clash with nothing.

use std::cmp::Reverse;

use fp64_lab_call::FenceHome;
use fp64_lab_source::{Edit, Source, wgsl_tokens};

use super::code::Code;
use super::resource::FenceResource;
use crate::harden::fencing::{ADDED, Binding, Declarations, Fencing, ORED};
use crate::harden::sites::{Part, Site};
use crate::harden::syntax::mentions;

/// The channels for results, for operands and for choices.
const CHANNELS: &str = "xyz";
/// The same where other code reads the resource. Its fences may OR channel x, and one word must not
/// serve in two forms.
const SPARE_CHANNELS: &str = "zyw";

/// Where fences get their zeros.
#[derive(Clone, Copy)]
enum Words<'a> {
    /// Three words of a resource, which are added.
    Resource,
    /// The user's expression. It is ORed, since one word must fence a value any number of times.
    Expression(&'a str),
}

/// The fence functions of one source.
pub struct Helpers<'a> {
    /// The tokens of the code that is compiled, in which a declaration may be reused.
    active: String,
    whole: &'a Source,
    resource: FenceResource,
    words: Words<'a>,
    stem: String,
}

/// A text's tokens with a space around each, so that neither comments nor layout affect a search.
fn spaced(text: &str) -> String {
    wgsl_tokens(text).flat_map(|(_, token)| [" ", token]).chain([" "]).collect()
}

impl<'a> Helpers<'a> {
    /// Those that the source has, or else new ones that read from `home`.
    pub fn new(whole: &'a Source, code: &Code, home: FenceHome, word: Option<&'a str>) -> Self {
        let (active, resource) = (spaced(code.active.text()), FenceResource::of(whole, code, home));
        let words = word.map_or(Words::Resource, Words::Expression);
        let mut helpers = Self { active, whole, resource, words, stem: "fp64".to_owned() };
        let widths = |part| (1..=4).map(move |width| (part, width));
        let all: Vec<_> =
            [Part::Result, Part::Choice, Part::Operand].into_iter().flat_map(widths).collect();
        let is_taken = |(name, _): &(String, String)| mentions(whole.text(), name) > 0;
        while helpers.missing(&all).iter().any(is_taken) {
            helpers.stem.push('x');
        }
        helpers
    }

    /// The same, for a source whose pipeline has bindings that cannot be seen from it.
    pub fn bound_last(mut self, code: &Code) -> Self {
        self.resource.bind_last(self.whole, code);
        self
    }

    fn name(&self, part: Part, width: usize) -> String {
        let verb = match self.words {
            Words::Resource => part.verb(),
            Words::Expression(_) => Part::Result.verb(),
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
            Words::Resource => {
                let FenceResource { name, home, .. } = &self.resource;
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
}

impl Fencing for Helpers<'_> {
    fn function(&self, site: &Site) -> String {
        self.name(site.part, site.shape.width())
    }

    fn binding(&self) -> Binding {
        let FenceResource { home, is_declared, .. } = self.resource;
        let (declaration, name) = (self.resource.declaration(), self.resource.name.clone());
        let slot = self.resource.slot();
        Binding { declaration, name, slot, how_to_bind: home.how_to_bind(), home, is_declared }
    }

    fn moved(&self, home: FenceHome) -> Vec<Edit> {
        self.resource.moved(self.whole.text(), home)
    }

    fn declarations(&self, sites: &[&Site]) -> Declarations {
        let mut fences: Vec<_> = sites.iter().map(|site| (site.part, site.shape.width())).collect();
        fences.sort_by_key(|&(part, width)| (Reverse(part), width));
        fences.dedup();
        let (comment, resource) = match self.words {
            Words::Resource => (ADDED, Some(&self.resource).filter(|x| !x.is_declared)),
            Words::Expression(_) => (ORED, None),
        };
        let variable = resource.map(|x| format!("// {}\n{}", x.home.contents(), x.declaration()));
        let functions = self.missing(&fences).into_iter().map(|(_, text)| text);
        let parts: Vec<String> = variable.into_iter().chain(functions).collect();
        if sites.is_empty() || parts.is_empty() {
            return Declarations::default();
        }
        let last = format!("\n{comment}\n\n{}\n", parts.join("\n\n"));
        Declarations { last, ..Declarations::default() }
    }
}
