//! What differs between the languages in how a fence is written.

use fp64_lab_call::FenceHome;
use fp64_lab_source::Edit;

use crate::harden::draft::Draft;
use crate::harden::sites::Site;

/// The comments on fences that add a word, and on those that OR one.
pub const ADDED: &str = "\
// Fences against fast-math: each adds to a float's bits a zero that the compiler cannot see.
// Results (pin), operands (hold) and what min or max chose (pick) each have a zero of their own,
// since one word that is added twice can cancel.
// Never compare those words or branch on them, since one test undoes every fence.";
pub const ORED: &str = "\
// Fences against fast-math: each ORs a float's bits with a zero that the compiler cannot see.
// Never compare that word or branch on it, since one test undoes every fence.";

/// The fence functions of one shader, which it may not have declared yet.
pub trait Fencing {
    /// The function that fences a site.
    fn function(&self, site: &Site) -> String;
    /// What a fence's call has between its bracket and its value.
    fn first_argument(&self) -> String {
        String::new()
    }
    /// What the functions that have these sites must start with.
    fn preludes(&self, _sites: &[&Site]) -> Vec<Edit> {
        Vec::new()
    }
    /// The same fences in a form that reads the texture once in each function, if there is one.
    fn reading_once(&self, _draft: &Draft) -> Option<Box<dyn Fencing + '_>> {
        None
    }
    /// What fences at these sites need and the shader lacks.
    fn declarations(&self, sites: &[&Site]) -> Declarations;
    /// Functions of the same names for what is not a float, if sites are found without their types.
    fn for_other_types(&self) -> String {
        String::new()
    }
    /// The resource that holds the words.
    fn binding(&self) -> Binding;
    /// The edits that move the words of a shader that declares them to another `home`.
    fn moved(&self, home: FenceHome) -> Vec<Edit>;
}

/// Text to put around a shader's own.
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    /// What goes before its functions, since GLSL needs a declaration before its use.
    pub first: String,
    /// What goes at its end, where it moves no line.
    pub last: String,
    /// The lines around `first` in a file, which let files that each have it be joined.
    pub guard: (String, String),
    /// What stands for `first` in GLSL ES 1.00, which can have no fence.
    pub stand_in: String,
}

impl Declarations {
    /// The same for an included file, which shaders in ES 1.00 may include too.
    pub fn for_any_version(&self) -> Self {
        let Self { first, stand_in, .. } = self;
        let either = format!("#if __VERSION__ >= 300\n{first}#else\n{stand_in}#endif\n");
        Self { first: if first.is_empty() { String::new() } else { either }, ..self.clone() }
    }

    /// `first`, as it is written into a file.
    pub fn guarded(&self) -> String {
        let (open, close) = &self.guard;
        if self.first.is_empty() {
            String::new()
        } else {
            [open, &self.first, close].map(String::as_str).concat()
        }
    }
}

/// The resource that holds the fence words.
#[derive(Clone, Debug)]
pub struct Binding {
    /// Its declaration.
    pub declaration: String,
    /// The variable's name.
    pub name: String,
    /// In WGSL, its group and its binding, unless that is `auto`.
    pub slot: Option<(u32, u32)>,
    /// What the host must do about it.
    pub how_to_bind: &'static str,
    /// Its kind.
    pub home: FenceHome,
    /// Whether the shader declared it already.
    pub(super) is_declared: bool,
}
