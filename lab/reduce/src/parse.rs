//! Finds the statements and declarations of any text, and what each name refers to.

use std::collections::HashMap;

use fp64_lab_source::Language;

use crate::expression::{self, DEEPEST};
use crate::token::{Class, scan};
use crate::tree::{Declaration, Role, Span, Statement, Tree};

const CONTROL: [&str; 9] = ["if", "else", "for", "while", "do", "switch", "case", "return", "{"];

/// Never fails: what is not understood is a statement with no parts.
pub fn parse<'t>(text: &'t str, language: Language, keep: &'t str) -> Tree<'t> {
    let tokens = scan(text, language);
    let (statements, expressions, declarations) = Default::default();
    let tree = Tree { language, keep, tokens, statements, expressions, declarations };
    let mut parser = Parser { tree, scopes: Vec::new() };
    parser.statements(0..parser.tree.tokens.len(), 0);
    parser.resolve();
    parser.tree
}

struct Parser<'t> {
    tree: Tree<'t>,
    /// Where each local and parameter is visible, with its index among the declarations.
    scopes: Vec<(Span, usize)>,
}

impl Parser<'_> {
    fn statements(&mut self, block: Span, depth: usize) {
        let mut start = block.start;
        while start < block.end && depth < DEEPEST {
            if self.tree.is(start, Class::Directive) {
                start += 1;
                continue;
            }
            let end = self.statement_end(start..block.end);
            self.statement(start..end, block.end, depth);
            start = end;
        }
    }

    fn statement_end(&self, rest: Span) -> usize {
        let tree = &self.tree;
        let (first, is_glsl) = (tree.at(rest.start), tree.language == Language::Glsl);
        let ends = |&at: &usize| match tree.at(at) {
            ";" => true,
            ":" => is_glsl && matches!(first, "case" | "default"),
            // GLSL's structs, interface blocks and `do` loops go on to a semicolon.
            "{" if is_glsl => first != "do" && (CONTROL.contains(&first) || tree.before(at) == ")"),
            text => text == "{",
        };
        let mut ends = tree.outermost(rest.clone()).filter(ends).map(|at| tree.after(at));
        ends.find(|&end| tree.at(end) != "else").map_or(rest.end, |end| end.min(rest.end))
    }

    fn statement(&mut self, span: Span, scope_end: usize, depth: usize) {
        let tree = &self.tree;
        let mut head = span.start;
        while head < span.end && tree.at(head) == "@" {
            head = tree.attribute_end(head).min(span.end);
        }
        let braces = tree.outermost(span.clone()).filter(|&at| tree.at(at) == "{");
        let bodies: Vec<Span> = braces.filter_map(|at| tree.inside(at)).collect();
        let declared = self.declared(head..span.end, depth);
        let mut code = if depth == 0 { span.end..span.end } else { head..span.end };
        if let Some((role, name)) = declared {
            let end = span.end - usize::from(tree.before(span.end) == ";");
            let assigned =
                tree.find(name..end, "=").filter(|_| role != Role::Function).map(|at| at + 1..end);
            code = assigned.clone().unwrap_or(end..end);
            let value = assigned.or(bodies.first().cloned());
            let declaration = Declaration { role, name, span: span.clone(), value, uses: vec![] };
            self.declare(declaration, span.end..scope_end);
            if role == Role::Function {
                self.parameters(name, span.end);
            }
        }
        let header = self.tree.inside(head + 1).filter(|_| self.tree.at(head) == "for");
        if let Some(header) = header.filter(|it| depth < DEEPEST && it.end < span.end) {
            code.start = header.end + 1;
            for part in self.tree.split(header, ";") {
                self.statement(part, span.end, depth + 1);
            }
        }
        expression::find_all(&mut self.tree, code);
        if !matches!(declared, Some((Role::Struct, _))) {
            for body in &bodies {
                self.statements(body.clone(), depth + 1);
            }
        }
        let declares = declared.is_some();
        self.tree.statements.push(Statement { span, head, depth, bodies, declares });
    }

    /// What a statement declares, and the token that names it.
    fn declared(&self, span: Span, depth: usize) -> Option<(Role, usize)> {
        let tree = &self.tree;
        let variable = if depth == 0 { Role::Global } else { Role::Local };
        let (role, name) = match (tree.language, tree.at(span.start)) {
            (_, "struct") => (Role::Struct, span.start + 1),
            (Language::Wgsl, "fn") => (Role::Function, span.start + 1),
            (Language::Wgsl, "let" | "var" | "const" | "override" | "alias") => {
                (variable, tree.name_end(span.start))
            }
            (Language::Wgsl, _) | (_, "precision") => return None,
            (_, first) if CONTROL.contains(&first) => return None,
            _ => {
                let is_name = |&at: &usize| {
                    at > span.start
                        && tree.is(at, Class::Word)
                        && (tree.is(at - 1, Class::Word) || tree.before(at) == "]")
                        && matches!(tree.at(at + 1), "=" | ";" | "(" | "[")
                };
                let name = tree.outermost(span.clone()).filter(is_name).last()?;
                if tree.find(span.clone(), ",").is_some() {
                    return None;
                }
                (if tree.at(name + 1) == "(" { Role::Function } else { variable }, name)
            }
        };
        (name + 1 < span.end && tree.is(name, Class::Word)).then_some((role, name))
    }

    fn parameters(&mut self, function: usize, end: usize) {
        let scope = self.tree.after(function + 1)..end;
        for span in self.tree.arguments(function).unwrap_or_default() {
            let tree = &self.tree;
            let name = match tree.language {
                Language::Wgsl => tree.find(span.clone(), ":").map(|colon| colon - 1),
                Language::Glsl => tree
                    .outermost(span.clone())
                    .filter(|&at| tree.is(at, Class::Word))
                    .skip(1)
                    .last(),
            };
            if let Some(name) = name {
                let role = Role::Parameter;
                let parameter = Declaration { role, name, span, value: None, uses: vec![] };
                self.declare(parameter, scope.clone());
            }
        }
    }

    fn declare(&mut self, declaration: Declaration, scope: Span) {
        if matches!(declaration.role, Role::Local | Role::Parameter) {
            self.scopes.push((scope, self.tree.declarations.len()));
        }
        self.tree.declarations.push(declaration);
    }

    fn resolve(&mut self) {
        let tree = &mut self.tree;
        let mut is_declared_name = vec![false; tree.tokens.len()];
        // GLSL has overloads and prototypes, so a name can have several declarations.
        let mut globals: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, declaration) in tree.declarations.iter().enumerate() {
            is_declared_name[declaration.name] = true;
            if !matches!(declaration.role, Role::Local | Role::Parameter) {
                globals.entry(tree.at(declaration.name)).or_default().push(index);
            }
        }
        self.scopes.sort_by_key(|it| it.0.start);
        let mut scopes = self.scopes.iter().peekable();
        let mut locals: HashMap<&str, Vec<(usize, usize)>> = HashMap::new();
        let mut struct_end = 0;
        for (at, is_declared) in is_declared_name.into_iter().enumerate() {
            while let Some((scope, index)) = scopes.next_if(|it| it.0.start <= at) {
                let name = tree.at(tree.declarations[*index].name);
                locals.entry(name).or_default().push((scope.end, *index));
            }
            if tree.at(at) == "struct" {
                struct_end = tree.after(at + 2);
            }
            let is_member = tree.before(at) == "." || (at < struct_end && tree.at(at + 1) == ":");
            let is_attribute = tree.before(at) == "@"
                || (tree.before(at) == "(" && tree.at(at.wrapping_sub(2)) == "builtin");
            if is_declared || is_member || is_attribute || !tree.is(at, Class::Word) {
                continue;
            }
            let local = locals.get_mut(tree.at(at)).and_then(|visible| {
                while visible.pop_if(|it| it.0 <= at).is_some() {}
                visible.last().map(|it| it.1)
            });
            let global = globals.get(tree.at(at)).filter(|_| local.is_none());
            for &index in local.iter().chain(global.into_iter().flatten()) {
                tree.declarations[index].uses.push(at);
            }
        }
    }
}
