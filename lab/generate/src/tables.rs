//! Reads the tables of operations and resources. Each file explains its own columns.

use std::sync::LazyLock;

use crate::types::{Scalar, Type};

/// Operators, constructors and built-in functions.
pub static OPERATIONS: LazyLock<Vec<Group>> =
    LazyLock::new(|| groups(include_str!("tables/operations.txt")));

/// Textures, with the ways to use each.
pub static TEXTURES: LazyLock<Vec<Group>> =
    LazyLock::new(|| groups(include_str!("tables/textures.txt")));

/// Rows that a program takes or leaves together.
pub struct Group {
    /// The percentage of programs that take it.
    pub percent: usize,
    /// The rest of its heading.
    pub title: &'static str,
    pub rows: Vec<Row>,
}

/// A template, and the types that it can have.
pub struct Row {
    scalars: &'static str,
    shapes: &'static str,
    flags: &'static str,
    pub template: &'static str,
}

impl Row {
    /// Whether it can have a type.
    pub fn gives(&self, ty: &Type) -> bool {
        let (scalar, shape) = match *ty {
            Type::Vector(scalar, width) => (scalar, char::from(b'0' + width as u8)),
            Type::Matrix(scalar, ..) => (scalar, 'm'),
            Type::Array(..) | Type::Struct(_) => return false,
        };
        self.scalars.contains(scalar.letter()) && self.shapes.contains(shape)
    }

    /// The scalars and vectors that it can be.
    pub fn vectors(&self) -> impl Iterator<Item = Type> {
        let widths = |scalar| (1..=4).map(move |width| Type::Vector(scalar, width));
        Scalar::ALL.into_iter().flat_map(widths).filter(|ty| self.gives(ty))
    }

    /// Whether it has a flag.
    pub fn is(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }
}

fn first_word(line: &str) -> (&str, &str) {
    let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
    (word, rest.trim_start())
}

fn groups(table: &'static str) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        let (scalars, rest) = first_word(line);
        if let Some(percent) = scalars.strip_suffix('%').and_then(|digits| digits.parse().ok()) {
            groups.push(Group { percent, title: rest, rows: Vec::new() });
        } else if let Some(group) = groups.last_mut() {
            let (shapes, rest) = first_word(rest);
            let (flags, template) = first_word(rest);
            group.rows.push(Row { scalars, shapes, flags, template });
        }
    }
    groups
}
