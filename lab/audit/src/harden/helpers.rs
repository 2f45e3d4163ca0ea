//! The declarations that fences need, named so that they clash with nothing.

use fp64_lab_source::Source;

use crate::harden::syntax::is_name_character;

/// The fence functions of one source.
pub struct Helpers<'a> {
    /// The code that is compiled, in which a declaration may be reused.
    active: &'a str,
    /// The user's expression for the word.
    word: Option<&'a str>,
    stem: String,
    binding: String,
}

fn mentions(text: &str, name: &str) -> bool {
    text.split(|c| !is_name_character(c)).any(|word| word == name)
}

impl<'a> Helpers<'a> {
    pub fn new(whole: &Source, active: &'a str, word: Option<&'a str>) -> Self {
        let binding = match whole.text().contains("@binding(auto)") {
            true => "auto".to_owned(),
            false => whole.first_free_binding().to_string(),
        };
        let mut helpers = Self { active, word, stem: "fp64".to_owned(), binding };
        let clashes = |helpers: &Self| {
            let mut all = helpers.declarations(&[1, 2, 3, 4]).into_iter();
            all.any(|(name, text)| !active.contains(&text) && mentions(whole.text(), &name))
        };
        while clashes(&helpers) {
            helpers.stem.push('x');
        }
        helpers
    }

    /// The function that fences `width` components.
    pub fn pin(&self, width: usize) -> String {
        if width == 1 { format!("{}_pin", self.stem) } else { format!("{}_pin{width}", self.stem) }
    }

    /// The lab fills this name with zeros, so it is kept even when the functions' names are not.
    fn resource(&self) -> String {
        let usual = "fp64_fence";
        let is_free = !mentions(self.active, usual) || self.active.contains(&variable(usual));
        if is_free { usual.to_owned() } else { format!("{}_fence", self.stem) }
    }

    /// Each name that fences of these widths need, with its declaration.
    fn declarations(&self, widths: &[usize]) -> Vec<(String, String)> {
        let (resource, reader) = (self.resource(), format!("{}_fence_word", self.stem));
        let word = self.word.map_or_else(|| format!("{resource}.x"), str::to_owned);
        let mut all = Vec::new();
        if self.word.is_none() {
            all.push((resource.clone(), variable(&resource)));
        }
        all.push((reader.clone(), format!("fn {reader}() -> u32 {{\n    return {word};\n}}")));
        all.extend(widths.iter().map(|&width| {
            let (float, bits, word) = match width {
                1 => ("f32".to_owned(), "u32".to_owned(), format!("{reader}()")),
                n => (format!("vec{n}f"), format!("vec{n}u"), format!("vec{n}u({reader}())")),
            };
            let name = self.pin(width);
            let body = format!("return bitcast<{float}>(bitcast<{bits}>(x) | {word});");
            (name.clone(), format!("fn {name}(x: {float}) -> {float} {{\n    {body}\n}}"))
        }));
        all
    }

    /// The resource that the host must now bind, unless the source had one.
    pub fn new_binding(&self) -> Option<String> {
        let variable = variable(&self.resource());
        let is_new = self.word.is_none() && !self.active.contains(&variable);
        is_new.then(|| format!("@group(0) @binding({}) {variable}", self.binding))
    }

    /// The text to append for fences of these widths. At the end, it moves no line.
    pub fn text(&self, widths: &[usize]) -> String {
        let missing = self.declarations(widths).into_iter().map(|(_, text)| text);
        let functions =
            missing.filter(|text| text.starts_with("fn ") && !self.active.contains(text));
        let binding = self.new_binding().map(|line| format!("// Sixteen zero bytes.\n{line}"));
        let parts: Vec<String> = binding.into_iter().chain(functions).collect();
        if widths.is_empty() || parts.is_empty() {
            return String::new();
        }
        format!(
            "\n// Fences against fast-math: each ORs a float's bits with a zero that the compiler cannot see.\n\
             // Never compare that word or branch on it, since one test undoes every fence.\n\n{}\n",
            parts.join("\n\n")
        )
    }
}

fn variable(name: &str) -> String {
    format!("var<uniform> {name}: vec4u;")
}
