//! Splits a disassembly into its variables, the blocks of its one function, and its metadata.

use std::collections::HashMap;

use crate::Error;
use crate::tokens::Tokens;

/// The label of an entry block that has none printed.
const UNNAMED_ENTRY: &str = "0";

#[derive(Default)]
pub(crate) struct Listing<'a> {
    /// The lines that declare the module's variables.
    pub variables: Vec<&'a str>,
    /// The entry block comes first.
    pub blocks: Vec<Block<'a>>,
    /// The text of each node of metadata, by its name.
    nodes: HashMap<&'a str, &'a str>,
}

pub(crate) struct Block<'a> {
    /// Its name, without the `%`.
    pub label: &'a str,
    /// Its phis, its other instructions and its terminator.
    pub instructions: Vec<&'a str>,
}

impl<'a> Listing<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        let (mut listing, mut rest, mut is_in_function) = (Self::default(), text, false);
        while !rest.is_empty() {
            // A switch has a line for each case.
            let end =
                if rest.trim_start_matches(' ').starts_with("switch ") { "]\n" } else { "\n" };
            let line;
            (line, rest) = rest.split_once(end).unwrap_or((rest, ""));
            match (Tokens::new(line).next(), is_in_function) {
                (Some("define"), _) if listing.blocks.is_empty() => is_in_function = true,
                (Some("define"), _) => return Err(Error::quoting(line)),
                (Some("}"), true) => is_in_function = false,
                (_, true) => listing.add_to_function(line),
                (Some(name), false) if name.starts_with('@') => listing.variables.push(line),
                (Some(name), false) if name.starts_with('!') => {
                    listing.nodes.insert(name, line);
                }
                _ => {}
            }
        }
        if listing.blocks.is_empty() || is_in_function {
            return Err(Error::quoting("an unfinished shader"));
        }
        Ok(listing)
    }

    fn add_to_function(&mut self, line: &'a str) {
        let mut tokens = Tokens::new(line);
        let first = tokens.next();
        let numbered = line.strip_prefix("; <label>:").and_then(|rest| Tokens::new(rest).next());
        if let Some(label) = numbered.or(first.filter(|_| tokens.eat(":"))) {
            self.blocks.push(Block { label, instructions: Vec::new() });
        } else if first.is_some() {
            match self.blocks.last_mut() {
                Some(block) => block.instructions.push(line),
                None => self.blocks.push(Block { label: UNNAMED_ENTRY, instructions: vec![line] }),
            }
        }
    }

    /// The fields of a node of metadata, without their types. `null` has none.
    pub fn node(&self, name: &str) -> Option<Vec<&'a str>> {
        if name == "null" {
            return Some(Vec::new());
        }
        let tokens = Tokens::new(self.nodes.get(name)?).skip_while(|&token| token != "{");
        let tokens: Vec<&str> = tokens.skip(1).take_while(|&token| token != "}").collect();
        tokens.split(|&token| token == ",").map(|field| field.last().copied()).collect()
    }
}

impl<'a> Block<'a> {
    /// The labels that its terminator names.
    pub fn targets(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let tokens = Tokens::new(self.instructions.last().copied().unwrap_or_default());
        let pairs = tokens.zip(tokens.skip(1));
        pairs.filter(|&(word, _)| word == "label").filter_map(|(_, name)| name.strip_prefix('%'))
    }
}
