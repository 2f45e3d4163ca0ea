//! Reads an entry point's parameters, and the members of a struct, from any translator's MSL.

use fp64_lab_kernel::Fault;

/// A parameter or a member, such as `device Cells& cells [[buffer(1)]]`.
pub(crate) struct Declaration<'a> {
    /// All that comes before the name.
    pub(crate) ty: &'a str,
    pub(crate) name: &'a str,
    /// What is inside its `[[ ]]`, such as `user(loc0)` and `flat`.
    pub(crate) attributes: Vec<&'a str>,
}

impl<'a> Declaration<'a> {
    fn parse(text: &'a str) -> Self {
        let mut pieces = text.split("[[");
        let head = pieces.next().unwrap_or_default().trim();
        let name = last_word(head);
        let lists = pieces.filter_map(|piece| Some(piece.split_once("]]")?.0));
        let attributes = lists.flat_map(|list| list.split([',', ' ']));
        Self {
            ty: head[..head.len() - name.len()].trim(),
            name,
            attributes: attributes.map(str::trim).filter(|word| !word.is_empty()).collect(),
        }
    }

    pub(crate) fn has(&self, attribute: &str) -> bool {
        self.attributes.contains(&attribute)
    }

    /// The number that ends an attribute's argument, as in `color(1)` and `user(locn1)`.
    pub(crate) fn number(&self, attribute: &str) -> Option<u32> {
        self.attributes.iter().find_map(|written| {
            let argument = written.strip_prefix(attribute)?.strip_prefix('(')?.strip_suffix(')')?;
            argument.trim_start_matches(char::is_alphabetic).parse().ok()
        })
    }

    /// The name of its type, if that is a struct, with no qualifier.
    pub(crate) fn struct_name(&self) -> &'a str {
        last_word(self.ty.trim_end_matches(['&', '*', ' ']))
    }
}

/// The head of an entry point.
pub(crate) struct Signature<'a> {
    /// The name of the type that it returns.
    pub(crate) result: &'a str,
    pub(crate) parameters: Vec<Declaration<'a>>,
}

impl<'a> Signature<'a> {
    pub(crate) fn find(msl: &'a str, entry_point: &str) -> Result<Self, Fault> {
        let at = |(before, after): (&'a str, &'a str)| {
            let result = last_word(before);
            let stage = last_word(before.trim_end().strip_suffix(result)?);
            let list = after.strip_prefix('(')?;
            ["kernel", "vertex", "fragment"]
                .contains(&stage)
                .then(|| Self { result, parameters: declarations(list, ',') })
        };
        occurrences(msl, entry_point).find_map(at).ok_or_else(|| {
            Fault::Uncovered(format!("the lab finds no entry point `{entry_point}` in the MSL"))
        })
    }
}

/// The members of the struct of this name.
pub(crate) fn members<'a>(msl: &'a str, name: &str) -> Result<Vec<Declaration<'a>>, Fault> {
    let definitions = occurrences(msl, name).filter(|(before, _)| last_word(before) == "struct");
    let body = definitions.filter_map(|(_, after)| after.strip_prefix('{')).next();
    let missing = || Fault::Uncovered(format!("the lab finds no struct `{name}` in the MSL"));
    Ok(declarations(body.ok_or_else(missing)?, ';'))
}

pub(crate) fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn last_word(text: &str) -> &str {
    text.trim_end().rsplit(|character| !is_in_word(character)).next().unwrap_or_default()
}

/// The text before and after each place where a word starts with `name`.
fn occurrences<'a>(msl: &'a str, name: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let around = |(at, name): (usize, &str)| (&msl[..at], msl[at + name.len()..].trim_start());
    msl.match_indices(name).map(around).filter(|(before, _)| !before.ends_with(is_in_word))
}

/// Splits a list, up to the bracket that closes it.
fn declarations(list: &str, separator: char) -> Vec<Declaration<'_>> {
    let (mut depth, mut start, mut found) = (0, 0, Vec::new());
    for (at, character) in list.char_indices() {
        match character {
            '(' | '[' | '<' | '{' => depth += 1,
            ')' | ']' | '>' | '}' => depth -= 1,
            _ => {}
        }
        if depth < 0 || depth == 0 && character == separator {
            found.push(Declaration::parse(&list[start..at]));
            start = at + 1;
        }
        if depth < 0 {
            break;
        }
    }
    found.retain(|declaration| !declaration.name.is_empty());
    found
}
