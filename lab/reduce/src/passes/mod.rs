//! The edits that may shrink a shader.
//!
//! A pass knows no types. It offers what is plausible, since an invalid shader is refused cheaply.

mod declarations;
mod expressions;
mod inline;
mod statements;
mod tokens;
mod types;

use crate::edit::Edit;
use crate::tree::{Declaration, Expression, Statement, Tree};

/// Gives the edits to try at one site, boldest first.
pub enum Pass {
    Declaration(fn(&Tree, &Declaration) -> Vec<Edit>),
    Statement(fn(&Tree, &Statement) -> Vec<Edit>),
    Expression(fn(&Tree, &Expression) -> Vec<Edit>),
    Token(fn(&Tree, usize) -> Vec<Edit>),
    Whole(fn(&Tree) -> Vec<Edit>),
}

/// The passes that cut much.
pub const COARSE: [Pass; 9] = [
    Pass::Declaration(declarations::empty_function),
    Pass::Statement(statements::remove),
    Pass::Statement(statements::unwrap),
    Pass::Statement(expressions::return_inner_value),
    Pass::Expression(expressions::replace),
    Pass::Declaration(declarations::remove_parts),
    Pass::Declaration(inline::function),
    Pass::Declaration(inline::value),
    Pass::Statement(inline::assignment),
];

/// The passes that have many sites and gain little at each, so wait until the others are done.
pub const FINE: [Pass; 8] = [
    Pass::Statement(statements::discard_value),
    Pass::Whole(types::shrink_vectors),
    Pass::Token(types::shrink_array),
    Pass::Declaration(declarations::unwrap_struct),
    Pass::Expression(expressions::replace_by_distant),
    Pass::Token(tokens::remove_syntax),
    Pass::Token(tokens::remove_run),
    Pass::Token(tokens::shrink_literal),
];

impl Pass {
    /// The edits at a site, or none past the last site.
    ///
    /// Sites count from the end of the text: uses then go before what they use, outer parts before
    /// inner ones, and a cut leaves the numbers of the sites already passed as they were.
    pub fn edits(&self, tree: &Tree, site: usize) -> Option<Vec<Edit>> {
        Some(match self {
            Self::Declaration(pass) => pass(tree, tree.declarations.iter().nth_back(site)?),
            Self::Statement(pass) => pass(tree, tree.statements.iter().nth_back(site)?),
            Self::Expression(pass) => pass(tree, tree.expressions.iter().nth_back(site)?),
            Self::Token(pass) => pass(tree, tree.tokens.len().checked_sub(site + 1)?),
            Self::Whole(pass) => (site == 0).then(|| pass(tree))?,
        })
    }
}
