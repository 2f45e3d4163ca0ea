//! The program so far: its text, what is in scope, and what may be written next.

use std::collections::BTreeSet;

use crate::calls::Function;
use crate::features::{FEATURES, Feature, HAZARDS};
use crate::random::Random;
use crate::tables::{self, Row};
use crate::types::{Scalar, Type};

/// Writes one program.
pub struct Generator<'a> {
    pub random: &'a Random,
    features: Vec<Feature>,
    /// The operations that this program has switched on.
    pub operations: Vec<&'static Row>,
    /// The uses of resources and built-ins that its entry point has set up.
    pub effects: Vec<Effect>,
    /// Every name that is taken.
    pub names: Vec<String>,
    pub structs: Vec<Type>,
    pub aliases: Vec<(Type, String)>,
    pub functions: Vec<Function>,
    /// What is in scope, outermost first.
    pub variables: Vec<Variable>,
    /// The finished declarations of the module.
    pub items: Vec<String>,
    /// The bindings that are taken.
    pub bindings: usize,
    /// Whether the program is only to be compiled, by FXC.
    pub is_for_fxc: bool,
    /// The uniform that `hazards` takes numbers from.
    pub shared: Option<String>,
    pub body: Body,
    pub context: Context,
}

/// The function that is being written.
#[derive(Default)]
pub struct Body {
    pub lines: Vec<String>,
    /// The number of lines after which no more statements start.
    pub budget: usize,
    /// A `u32` that is known only at run time, and that nothing hides.
    pub anchor: String,
    /// The statement that leaves the function.
    pub exit: String,
    /// The type that an early `return` may make afresh.
    pub result: Option<Type>,
    /// The roots of the variables that it uses, itself or through calls.
    pub touched: BTreeSet<usize>,
    /// The most loop passes that one call makes.
    pub passes: usize,
}

/// What depends on the statements and expressions around the one that is being written.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// How many blocks are open.
    pub depth: usize,
    /// The first variable of the innermost scope.
    pub scope_start: usize,
    /// How often this place may be reached in one call.
    pub repeats: usize,
    pub may_shadow: bool,
    pub may_break: bool,
    pub may_continue: bool,
    pub may_return: bool,
    pub may_discard: bool,
    /// Whether floats must be free of rounding, because an integer depends on them.
    pub is_exact: bool,
    /// Whether this is inside an index, where further indices stay simple.
    pub is_index: bool,
    /// Whether this is in the initializer of a constant, an override or a private variable.
    pub is_declaration: bool,
}

/// Something that an expression can name.
#[derive(Clone)]
pub struct Variable {
    /// Its name, if an inner declaration may hide it.
    pub name: Option<String>,
    /// The expression for it, such as `(*p)`.
    pub text: String,
    pub ty: Type,
    pub kind: Kind,
    /// Stands for the memory that it is in, which a pointer shares with its target.
    pub root: usize,
    /// Whether it counts a loop's passes.
    pub is_counter: bool,
}

/// What can be done with a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A `const` or an `override`.
    Constant,
    /// A value that the lab supplies, so no rounding has touched it.
    Input,
    /// Any other value, or a variable that must not be written.
    Value,
    /// Writable memory, with its address space.
    Memory(&'static str),
}

/// Statements that use a resource. `%v` in them names a new value of the type, if there is one.
#[derive(Clone)]
pub struct Effect {
    pub template: String,
    /// What `T` and `N` stand for in the template.
    pub ty: Type,
    /// Whether every invocation must reach it together.
    pub needs_uniformity: bool,
}

impl Variable {
    /// Whether it may be assigned to.
    pub fn is_writable(&self) -> bool {
        matches!(self.kind, Kind::Memory(_))
    }
}

impl<'a> Generator<'a> {
    /// An empty program, with its features chosen.
    pub fn new(random: &'a Random) -> Self {
        let chosen = FEATURES.iter().filter(|(_, percent)| random.chance(*percent));
        let features = chosen.map(|(feature, _)| *feature).collect();
        let groups = tables::OPERATIONS.iter().filter(|group| random.chance(group.percent));
        Self {
            random,
            features,
            operations: groups.flat_map(|group| &group.rows).collect(),
            effects: Vec::new(),
            names: Vec::new(),
            structs: Vec::new(),
            aliases: Vec::new(),
            functions: Vec::new(),
            variables: Vec::new(),
            items: Vec::new(),
            bindings: 0,
            is_for_fxc: false,
            shared: None,
            body: Body::default(),
            context: Context::default(),
        }
    }

    /// An empty program with an entry point, and with hazards among its features.
    pub fn for_fxc(random: &'a Random) -> Self {
        let mut generator = Self { is_for_fxc: true, ..Self::new(random) };
        let chosen = HAZARDS.iter().filter(|(_, percent)| random.chance(*percent));
        generator.features.extend(chosen.map(|(feature, _)| *feature));
        generator.features.extend([Feature::EntryPoint, Feature::If, Feature::For]);
        generator.features.extend([Feature::Derivatives, Feature::Workgroup]);
        // FXC has no 16-bit floats.
        generator.features.retain(|feature| *feature != Feature::Halves);
        generator
    }

    /// Whether this program has a feature.
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    /// Whether to use a feature here.
    pub fn sometimes(&self, feature: Feature, percent: usize) -> bool {
        self.has(feature) && self.random.chance(percent)
    }

    /// Whether this program uses a scalar type freely.
    pub fn has_scalar(&self, scalar: Scalar) -> bool {
        match scalar {
            Scalar::U32 => true,
            Scalar::Bool => self.has(Feature::Booleans),
            Scalar::I32 => self.has(Feature::Signed),
            Scalar::F32 => self.has(Feature::Floats),
            Scalar::F16 => self.has(Feature::Halves) && self.has(Feature::EntryPoint),
        }
    }

    /// The variables that nothing hides, with their places in the list.
    pub fn visible(&self) -> impl Iterator<Item = (usize, &Variable)> {
        self.variables.iter().enumerate().filter(|(index, variable)| {
            let inner = &self.variables[index + 1..];
            variable.name.is_none() || inner.iter().all(|other| other.name != variable.name)
        })
    }

    /// A visible variable that passes a test, which the function is then taken to use.
    pub fn variable(&mut self, test: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let fitting = self.visible().map(|(_, variable)| variable).filter(|own| test(own));
        let variable = self.random.any(fitting)?.clone();
        self.body.touched.insert(variable.root);
        Some(variable)
    }

    /// Brings something into scope that no inner declaration will hide.
    pub fn declare_fixed(&mut self, text: &str, ty: &Type, kind: Kind) -> Variable {
        let (text, root) = (text.to_owned(), self.variables.len());
        let variable = Variable { name: None, text, ty: ty.clone(), kind, root, is_counter: false };
        self.variables.push(variable.clone());
        variable
    }

    /// Brings a name into scope.
    pub fn declare(&mut self, name: &str, ty: &Type, kind: Kind) {
        let (text, root) = (name.to_owned(), self.variables.len());
        self.variables.push(Variable {
            name: Some(text.clone()),
            text,
            ty: ty.clone(),
            kind,
            root,
            is_counter: false,
        });
    }

    /// Adds a line to the function.
    pub fn line(&mut self, text: impl AsRef<str>) {
        self.body.lines.push("    ".repeat(self.context.depth) + text.as_ref());
    }

    /// Runs `write` in another context, and then returns to this one.
    pub fn within<T>(&mut self, context: Context, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let written = write(self);
        self.context = outer;
        written
    }

    /// The program's text.
    pub fn finish(mut self) -> String {
        if self.has(Feature::AnyOrder) {
            self.random.shuffle(&mut self.items);
        }
        let directives = match self.has_scalar(Scalar::F16) {
            true => "enable f16;\n",
            false if self.is_for_fxc => "diagnostic(off, derivative_uniformity);\n",
            false => "",
        };
        format!("{directives}{}\n", self.items.join("\n"))
    }
}
