//! Recognises a double-single library in a WGSL, TypeScript or JavaScript file.

use std::collections::BTreeMap;
use std::path::Path;

use fp64_lab_call::FENCE_WORD;
use fp64_lab_flavors::{Flavor, FlavorSpec, with_variants};
use fp64_lab_kernel::{OUTPUT_BINDING, Stage};
use fp64_lab_probes::Op;
use fp64_lab_results::slug;
use fp64_lab_source::{Defines, Part, Root, Source, read_text};
use fp64_lab_translate::{Shader, Signature};
use strum::VariantArray;

use crate::Refusal;
use crate::toml_text::{list, quoted};

/// Words that, in a function's name, say that it is for emulated doubles and no more than that.
const TYPE_WORDS: [&str; 13] = [
    "fp", "f", "64", "df", "ds", "dd", "ff", "ef", "double", "single", "float", "pair", "emulated",
];

/// Each variant multiplies the time of every job, so a file with many switches gets only some.
const MAX_VARIANTS: usize = 4;

const IMMUNE: &str =
    "# immune = true    # claims to hold under fast-math, so that any failure is a regression\n";

/// A library, as far as its source tells.
#[derive(Clone, Debug)]
pub struct Library {
    /// A name for its flavor.
    pub name: String,
    /// Where it is.
    pub part: Part,
    /// The function for each operation.
    pub ops: BTreeMap<Op, String>,
    /// The uniforms that it reads, each with a value where its name tells one.
    pub uniforms: BTreeMap<String, Option<f64>>,
    /// The defines that change its arithmetic.
    pub defines: Vec<String>,
    /// The bytes of its source.
    pub length: usize,
}

impl Library {
    /// The libraries in a file, whose path is relative to the current folder.
    pub(crate) fn read(file: &Path) -> Vec<Self> {
        parts(file).into_iter().filter_map(Self::recognise).collect()
    }

    /// Why a file holds no library, if its WGSL or a function named for `add` or `mul` is refused.
    pub fn refusal(file: &Path) -> Option<Refusal> {
        let of_part = |part| {
            let whole = here().load(std::slice::from_ref(&part)).ok()?;
            let (library, functions) = match Self::without_ops(part, &whole) {
                Ok(read) => read,
                Err(why) => return whole.text().contains("fn ").then_some(why),
            };
            let mut named = [Op::Add, Op::Mul].into_iter().flat_map(|op| named_for(op, &functions));
            Self { ops: [named.next()?].into(), ..library }.load().err()
        };
        parts(file).into_iter().find_map(of_part)
    }

    fn without_ops(part: Part, whole: &Source) -> Result<(Self, Vec<Signature>), Refusal> {
        let source = whole.preprocess(&Defines::default())?;
        let shader = Shader::parse(source.with_bindings_from(0).text());
        let library = Self {
            name: flavor_name(part.file()),
            part,
            ops: BTreeMap::new(),
            uniforms: BTreeMap::new(),
            defines: Vec::new(),
            length: whole.text().len(),
        };
        Ok((library, shader?.functions()))
    }

    fn recognise(part: Part) -> Option<Self> {
        let whole = here().load(std::slice::from_ref(&part)).ok()?;
        let (mut library, functions) = Self::without_ops(part, &whole).ok()?;
        let found = Op::VARIANTS.iter().filter_map(|op| library.function_for(*op, &functions));
        library.ops = found.collect();
        if !library.ops.contains_key(&Op::Add) && !library.ops.contains_key(&Op::Mul) {
            return None;
        }
        let plain = library.load().ok()?.pop()?.digest();
        let changes_code = |define: &String| {
            let varied = Self { defines: vec![define.clone()], ..library.clone() }.load();
            define.is_ascii() && varied.is_ok_and(|both| both.iter().any(|f| f.digest() != plain))
        };
        let tested = whole.tested_names().into_iter().map(str::to_owned);
        library.defines = tested.filter(changes_code).take(MAX_VARIANTS).collect();
        let read =
            library.load().ok()?.iter().filter_map(uniforms_read).collect::<Vec<_>>().concat();
        library.uniforms = read.into_iter().map(|path| (path.clone(), guess(&path))).collect();
        Some(library)
    }

    /// The function that can be `op`, and whose name says least besides.
    fn function_for(&self, op: Op, functions: &[Signature]) -> Option<(Op, String)> {
        let fits =
            |one: &(Op, String)| Self { ops: [one.clone()].into(), ..self.clone() }.load().is_ok();
        named_for(op, functions).find(fits)
    }

    /// Its flavors, by way of the very text that the user will get.
    fn load(&self) -> Result<Vec<Flavor>, Refusal> {
        type Tables = BTreeMap<String, BTreeMap<String, FlavorSpec>>;
        let declared = toml::from_str::<Tables>(&tables(self))?.remove("flavors");
        let specs = with_variants(declared.unwrap_or_default())?;
        let load = |(name, spec): (String, _)| Flavor::load(&name, spec, &here());
        Ok(specs.into_iter().map(load).collect::<Result<_, _>>()?)
    }
}

/// The functions that are named for `op`, those whose names say least besides first.
fn named_for(op: Op, functions: &[Signature]) -> impl Iterator<Item = (Op, String)> {
    let named = functions.iter().filter_map(|f| Some((other_words(op, &f.name)?, &f.name)));
    let mut named: Vec<_> = named.collect();
    named.sort_by_key(|(others, name)| (*others, name.len()));
    named.into_iter().map(move |(_, name)| (op, name.clone()))
}

fn here() -> Root {
    Root::Folder("".into())
}

/// The file itself, or each constant that it may export.
fn parts(file: &Path) -> Vec<Part> {
    if file.extension().is_some_and(|extension| extension == "wgsl") {
        return vec![Part::File(file.to_owned())];
    }
    let text = read_text(file).unwrap_or_default();
    let constants = text.lines().filter_map(|line| {
        let rest = line.trim_start_matches("export ").strip_prefix("const ")?;
        rest.split([' ', ':', '=']).next()
    });
    let part = |name: &str| Part::Export { file: file.to_owned(), export: name.to_owned() };
    constants.chain(["default"]).map(part).collect()
}

/// A name from the file's. It must not hide a built-in flavor, which serve as controls.
fn flavor_name(file: &Path) -> String {
    // The name becomes a bare key in TOML, which must be ASCII.
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let name = slug(&stem.replace(|c: char| !c.is_ascii(), " "));
    let name = name.trim_end_matches("-wgsl");
    let is_taken = fp64_lab_flavors::built_in().is_ok_and(|flavors| flavors.contains_key(name));
    if name.is_empty() || is_taken { "library".to_owned() } else { name.to_owned() }
}

/// The words and numbers of a name in snake or camel case, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut before = '_';
    for c in name.chars() {
        let starts_word = (c.is_uppercase() && !before.is_uppercase())
            || (c.is_numeric() && !before.is_numeric());
        spaced.extend(starts_word.then_some('_').into_iter().chain([c]));
        before = c;
    }
    slug(&spaced).split('-').map(str::to_owned).collect()
}

/// If a function is named for `op`, how many other words its name has, less those for the type.
fn other_words(op: Op, function: &str) -> Option<usize> {
    let mut words = words(function);
    let own =
        words.iter().position(|w| *w == op.to_string() || op.synonyms().contains(&w.as_str()))?;
    words.remove(own);
    let others: Vec<_> = words.iter().filter(|word| !TYPE_WORDS.contains(&word.as_str())).collect();
    // One word may be the library's prefix, but these make another function of it.
    let is_another = |word: &&String| {
        ["vec", "mat", "two", "complex", "inverse", "inv", "recip"].contains(&word.as_str())
    };
    (others.len() <= 1 && !others.iter().any(is_another)).then_some(others.len())
}

fn uniforms_read(flavor: &Flavor) -> Option<Vec<String>> {
    let catalogue = flavor.catalogue();
    let shader = Shader::parse(&catalogue.wgsl(Stage::Compute)).ok()?;
    let globals = shader.globals(&catalogue.entry_point(Stage::Compute)).ok()?.into_iter();
    let theirs = globals.filter(|g| g.binding > OUTPUT_BINDING && g.name != FENCE_WORD);
    Some(theirs.flat_map(|g| g.slots).filter(|slot| slot.read).map(|slot| slot.path).collect())
}

fn guess(uniform: &str) -> Option<f64> {
    match words(uniform).last()?.as_str() {
        "one" => Some(1.0),
        "zero" | "fence" => Some(0.0),
        // Veltkamp's constant for f32: 2^12 + 1.
        "split" | "splitter" => Some(4097.0),
        _ => None,
    }
}

/// A library's `[flavors.NAME]` table, and those of its variants.
pub(crate) fn tables(library: &Library) -> String {
    let Library { name, part, ops, uniforms, defines, .. } = library;
    let file = quoted(part.file().display().to_string().replace('\\', "/"));
    let source = match part {
        Part::File(_) => file,
        Part::Export { export, .. } => format!("{{ file = {file}, export = {} }}", quoted(export)),
    };
    let ops: Vec<_> =
        ops.iter().map(|(op, function)| format!("{op} = {}", quoted(function))).collect();
    let mut text = format!("[flavors.{name}]\nsource = {source}\nops = {{ {} }}\n", ops.join(", "));
    for (path, guess) in uniforms {
        text += &match guess {
            Some(value) => format!("uniforms.{} = {value:?}\n", quoted(path)),
            None => format!("# uniforms.{} =    # the code reads this: set it\n", quoted(path)),
        };
    }
    text += IMMUNE;
    for define in defines {
        let variant = slug(&define[shared_prefix(defines)..]);
        text += &format!("\n[flavors.{name}.variants.{variant}]\ndefines = {}\n", list(&[define]));
    }
    text
}

/// The length of the words, such as `LUMA_FP64_`, that start each of several defines.
fn shared_prefix(defines: &[String]) -> usize {
    let [first, _, ..] = defines else { return 0 };
    let ends = first.match_indices('_').map(|(at, _)| at + 1);
    let is_shared = |end: &usize| {
        defines.iter().all(|define| define.len() > *end && define.starts_with(&first[..*end]))
    };
    ends.take_while(is_shared).last().unwrap_or(0)
}
