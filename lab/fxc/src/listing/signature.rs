//! Reads the tables, in a listing's comments, that say which register holds each input and output.

use super::parse::{component, number};
use crate::spirv::Type;

/// One row of a signature.
pub(super) struct Element {
    /// Its semantic in capitals, without the index.
    pub semantic: String,
    pub index: u32,
    pub register: String,
    pub components: Vec<usize>,
    pub ty: Type,
    /// Whether the shader reads or writes any of it.
    pub is_used: bool,
}

/// The inputs, or else the row that cannot be read.
pub(super) fn inputs(listing: &str) -> Result<Vec<Element>, &str> {
    table(listing, "// Input signature:", 'v')
}

/// The outputs, or else the row that cannot be read.
pub(super) fn outputs(listing: &str) -> Result<Vec<Element>, &str> {
    table(listing, "// Output signature:", 'o')
}

fn table<'a>(listing: &'a str, title: &str, prefix: char) -> Result<Vec<Element>, &'a str> {
    let lines = listing.lines().map(str::trim).skip_while(|line| *line != title);
    let rows = lines.skip_while(|line| !line.starts_with("// ---")).skip(1);
    let rows =
        rows.map_while(|line| line.strip_prefix("// ").filter(|row| !row.starts_with("no ")));
    rows.map(|row| element(row, prefix).ok_or(row)).collect()
}

/// As in `LOC 3 xyz 1 NONE int x z`, or `SV_Depth 0 N/A oDepth DEPTH float YES`.
fn element(row: &str, prefix: char) -> Option<Element> {
    let words: Vec<&str> = row.split_whitespace().collect();
    let [semantic, index, mask, register, _, format, ref used @ ..] = words[..] else {
        return None;
    };
    let (register, components) = match mask {
        "N/A" => (register.to_owned(), vec![0]),
        _ => (format!("{prefix}{register}"), mask.chars().map(component).collect::<Option<_>>()?),
    };
    let ty = match format {
        "float" => Type::Float,
        "int" | "uint" => Type::Word,
        _ => return None,
    };
    let (semantic, index) = (semantic.to_uppercase(), number(index)?);
    Some(Element { semantic, index, register, components, ty, is_used: !used.is_empty() })
}
