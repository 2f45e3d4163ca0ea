//! Functions, and calls that keep WGSL's rules on aliasing.

use std::collections::BTreeSet;

use crate::expressions::{Usage, bare};
use crate::features::Feature;
use crate::generator::{Body, Context, Generator, Kind, Variable};
use crate::types::{BOOL, Type, U32};

/// The most loop passes that one call, with the loops around it, may make.
const MOST_PASSES_IN_A_CALL: usize = 64;

/// A function that later ones may call.
#[derive(Clone)]
pub struct Function {
    name: String,
    parameters: Vec<Parameter>,
    result: Option<Type>,
    /// The roots of the module's variables that it uses.
    touched: BTreeSet<usize>,
    passes: usize,
    is_called: bool,
}

/// A parameter's type, and its address space if it is a pointer to that type.
pub type Parameter = (Type, Option<&'static str>);

impl Generator<'_> {
    /// Starts a function, whose parameters and outermost declarations share a scope.
    pub fn open_function(&mut self) {
        self.body = Body::default();
        self.context = Context {
            depth: 1,
            scope_start: self.variables.len(),
            repeats: 1,
            may_shadow: true,
            may_return: true,
            ..Context::default()
        };
    }

    /// Ends the function, and adds it to the module.
    pub fn close_function(&mut self, heading: &str) {
        if self.body.exit != "return;" {
            self.line(self.body.exit.clone());
        }
        self.items.push(format!("{heading} {{\n{}\n}}", self.body.lines.join("\n")));
        self.variables.truncate(self.context.scope_start);
    }

    /// Declares parameters, of which the first is a `u32`, and gives their list.
    pub fn declare_parameters(&mut self, parameters: &[Parameter], kind: Kind) -> String {
        let mut list = Vec::new();
        for (ty, space) in parameters {
            let (name, type_name) = (self.fresh_name("a"), self.type_name(ty));
            if let Some(space) = space {
                list.push(format!("{name}: ptr<{space}, {type_name}>"));
                self.declare_fixed(&format!("(*{name})"), ty, Kind::Memory(space));
                continue;
            }
            if list.is_empty() {
                self.declare_fixed(&name, ty, kind);
                self.body.anchor.clone_from(&name);
            } else {
                self.declare(&name, ty, kind);
            }
            list.push(format!("{name}: {type_name}"));
        }
        list.join(", ")
    }

    /// Writes a function for the later ones to call.
    pub fn helper(&mut self) {
        let mut parameters = vec![(U32, None)];
        if self.random.chance(50) {
            parameters.push((self.any_type(), None));
        }
        for percent in [85, 25] {
            if self.sometimes(Feature::Pointers, percent) {
                let private = self.variable(|own| own.kind == Kind::Memory("private"));
                parameters.push(match private.filter(|_| self.random.chance(40)) {
                    Some(private) => (private.ty, Some("private")),
                    None if self.random.chance(50) => (U32, Some("function")),
                    None => (self.any_type(), Some("function")),
                });
            }
        }
        self.open_function();
        let list = self.declare_parameters(&parameters, Kind::Value);
        let has_effects = self.variables.iter().any(Variable::is_writable);
        let result = match self.random.below(8) {
            0 if has_effects => None,
            1 | 2 if has_effects => Some(BOOL),
            0..=4 => Some(U32),
            _ => Some(self.any_type()),
        };
        self.body.exit = match &result {
            Some(ty) => format!("return {};", self.result_variable(ty)),
            None => "return;".to_owned(),
        };
        self.body.result.clone_from(&result);
        if has_effects {
            // A side effect on every call shows the order in which operands are evaluated.
            let outer = self.variables.len() - usize::from(result.is_some());
            self.assign_to(|own| own.root < outer);
        }
        let first = self.variables.len();
        self.function_statements(self.random.between(1, 4));
        self.absorb_from(first);

        let name = self.fresh_name("g");
        let arrow = result.as_ref().map(|ty| format!(" -> {ty}")).unwrap_or_default();
        self.close_function(&format!("fn {name}({list}){arrow}"));
        let touched = self.body.touched.range(..self.variables.len()).copied().collect();
        let passes = self.body.passes;
        self.functions.push(Function {
            name,
            parameters,
            result,
            touched,
            passes,
            is_called: false,
        });
    }

    /// A call, or a part of its result, that has a type.
    pub fn call_for(&mut self, ty: &Type, depth: usize) -> Option<String> {
        if self.context.is_exact && ty.has_floats() {
            return None;
        }
        let goal = |part: &Type| part == ty;
        let results = self.functions.iter().map(|function| function.result.clone()).enumerate();
        let results = results.filter_map(|(index, result)| Some((index, result?)));
        let (index, result) = self.random.any(results.filter(|(_, own)| own.holds(&goal)))?;
        let call = self.call(index, depth)?;
        Some(self.part((call, result), &goal, Usage::Read).0)
    }

    /// A call of a function, unless it would take too long or a pointer has nothing to point at.
    fn call(&mut self, index: usize, depth: usize) -> Option<String> {
        let function = self.functions[index].clone();
        let passes = function.passes * self.context.repeats;
        if passes > MOST_PASSES_IN_A_CALL {
            return None;
        }
        // No pointer may share its root with another, or with a variable that the callee names.
        let mut taken = function.touched.clone();
        let mut arguments = Vec::new();
        for (ty, space) in &function.parameters {
            let Some(space) = space else {
                arguments.push(self.value(ty, depth));
                continue;
            };
            let goal = |part: &Type| part == ty;
            let takes_parts = self.has(Feature::PointersToParts);
            let target = self.variable(|own| {
                let fits =
                    if takes_parts { own.ty.holds_addressable(&goal) } else { own.ty == *ty };
                fits && own.kind == Kind::Memory(space) && !taken.contains(&own.root)
            })?;
            taken.insert(target.root);
            arguments
                .push(address_of(&self.part((target.text, target.ty), &goal, Usage::Address).0));
        }
        self.body.touched.extend(&function.touched);
        self.body.passes += passes;
        self.functions[index].is_called = true;
        Some(format!("{}({})", function.name, arguments.join(", ")))
    }

    /// Calls a function in a statement of its own, and says whether it could.
    pub fn call_statement(&mut self, index: usize) -> bool {
        let Some(call) = self.call(index, 1) else { return false };
        match self.functions[index].result.clone() {
            Some(ty) if self.random.chance(85) => self.absorb((call, ty), usize::MAX),
            _ => self.line(format!("{call};")),
        }
        true
    }

    /// Calls each function that nothing has called yet.
    pub fn call_the_rest(&mut self) {
        for index in (0..self.functions.len()).rev() {
            if self.functions[index].is_called || self.call_statement(index) {
                continue;
            }
            for (ty, space) in self.functions[index].parameters.clone() {
                if space == Some("function") {
                    self.local_variable(&ty);
                }
            }
            self.call_statement(index);
        }
    }

    /// The types that some function takes a pointer to.
    pub fn pointees(&self) -> Vec<Type> {
        let parameters = self.functions.iter().flat_map(|function| &function.parameters);
        parameters
            .filter(|(_, space)| *space == Some("function"))
            .map(|(ty, _)| ty.clone())
            .collect()
    }
}

/// A pointer to a place.
pub fn address_of(place: &str) -> String {
    bare(place).strip_prefix('*').map_or_else(|| format!("&{place}"), str::to_owned)
}
