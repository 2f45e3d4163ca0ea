//! Finds a repository's double-single libraries and shaders, and writes their tables.
//!
//! Names decide nothing. `search` lists the sources, and each function whose signature could be an
//! operation's runs on the reference: `behaviour` tells which operation it is, `guards` which values
//! its uniforms need, and `claims` how many bits it keeps. A source that is close to being a library
//! or a shader is reported as a [`NearMiss`], with the reason.

mod behaviour;
mod bench;
mod claims;
mod functions;
mod guards;
mod library;
mod names;
mod near_miss;
mod samples;
mod search;
mod shader;
mod tables;

use std::cmp::Reverse;
use std::path::Path;

use anyhow::Result;
use fp64_lab_engine::lab::Lab;
use fp64_lab_flavors::Library;
use fp64_lab_probes::Op;
use fp64_lab_source::Language;
use rayon::prelude::*;

pub use crate::claims::Measured;
pub use crate::functions::Reach;
pub use crate::library::Found;
use crate::library::Subject;
use crate::names::Names;
pub use crate::near_miss::{NearMiss, Resemblance};
use crate::near_miss::{Reason, has_error_term, in_one_line};
use crate::samples::Samples;
use crate::search::Candidate;
pub use crate::search::Place;
pub use crate::shader::Shader;

/// Each library multiplies the time of every job.
const MAX_LIBRARIES: usize = 4;

const COMPUTED: &str = "the code is not in a constant that can be read without running the script; \
                        move it to one, or to a file";

/// What a search found.
#[derive(Default)]
pub struct Discovery {
    /// The libraries, the fullest first.
    pub libraries: Vec<Found>,
    /// The shaders.
    pub shaders: Vec<Shader>,
    /// What was left out, libraries first.
    pub near_misses: Vec<NearMiss>,
}

/// What one source turned out to be. It may be both a library and a shader.
#[derive(Default)]
struct Examined {
    /// With its language and the length of its text.
    library: Option<(Found, Language, usize)>,
    shader: Option<Place>,
    near_misses: Vec<NearMiss>,
}

/// Searches a file or a folder, whose path is relative to the current folder.
pub fn discover(lab: &Lab, path: &Path) -> Result<Discovery> {
    let (candidates, samples) = (search::candidates(path), Samples::new()?);
    let folder = search::common_folder(&candidates);
    let examine_one =
        |one: &Candidate| examine(lab, &samples, one, folder.as_deref(), one.part.file() == path);
    let examined: Vec<Examined> = candidates.par_iter().map(examine_one).collect();
    let (mut discovery, mut libraries, mut shaders) =
        (Discovery::default(), Vec::new(), Vec::<Place>::new());
    for one in examined {
        libraries.extend(one.library);
        shaders.extend(one.shader);
        discovery.near_misses.extend(one.near_misses);
    }
    // Built-in flavors serve as controls, so no table may hide one.
    let mut names = Names::avoiding(fp64_lab_flavors::built_in()?.into_keys());
    discovery.choose(libraries, &mut names);
    let extend = |one: &Candidate| {
        discovery.libraries.iter().find_map(|base| functions_over(lab, &samples, base, one))
    };
    for found in candidates.par_iter().filter_map(extend).collect::<Vec<_>>() {
        discovery.add_functions(found, &mut names);
    }
    for in_file in shaders.chunk_by(|one, next| one.part.file() == next.part.file()) {
        discovery.shaders.extend(in_file.iter().map(|place| Shader {
            name: names.for_part(&place.part, "shader", in_file.len() > 1),
            place: place.clone(),
        }));
    }
    discovery.near_misses.sort_by_key(|miss| miss.kind);
    Ok(discovery)
}

impl Discovery {
    /// Keeps the fullest libraries, and one of each set of copies.
    fn choose(&mut self, mut libraries: Vec<(Found, Language, usize)>, names: &mut Names) {
        // A shader that splices a library in has the same operations, but is longer.
        libraries.sort_by_key(|(found, _, length)| (Reverse(found.ops.len()), *length));
        let mut languages = Vec::new();
        for (found, language, _) in libraries {
            let is_copy = |(kept, of): &(&Found, &Language)| {
                (&kept.ops, &kept.measured, **of) == (&found.ops, &found.measured, language)
            };
            let reason = match self.libraries.iter().zip(&languages).find(is_copy) {
                Some((kept, _)) => format!("it computes just what {} does", kept.place),
                None if self.libraries.len() == MAX_LIBRARIES => {
                    format!("init takes {MAX_LIBRARIES} libraries; name this one with --library")
                }
                None => {
                    let name = names.for_part(&found.place.part, "library", false);
                    self.libraries.push(Found { name, ..found });
                    languages.push(language);
                    continue;
                }
            };
            let source = found.place.to_string();
            self.near_misses.push(NearMiss { source, kind: Resemblance::Library, reason });
        }
    }

    /// Adds a library of functions, which was a near miss by itself, unless it is a copy.
    fn add_functions(&mut self, found: Found, names: &mut Names) {
        let is_copy = |kept: &Found| {
            (&kept.ops, &kept.measured, kept.language)
                == (&found.ops, &found.measured, found.language)
        };
        if self.libraries.len() < MAX_LIBRARIES && !self.libraries.iter().any(is_copy) {
            let source = found.place.to_string();
            self.near_misses.retain(|miss| miss.source != source);
            let name = names.for_part(&found.place.part, "functions", false);
            self.libraries.push(Found { name, ..found });
        }
    }

    /// The tables of all that was found.
    pub fn tables(&self) -> Vec<String> {
        let flavors = self.libraries.iter().map(ToString::to_string);
        flavors.chain(self.shaders.iter().map(ToString::to_string)).collect()
    }
}

/// A source that adds elementary functions to a library whose operations it calls, and which an
/// engine joins to that library at run time.
fn functions_over(lab: &Lab, samples: &Samples, base: &Found, one: &Candidate) -> Option<Found> {
    let calls = |op| base.ops.get(&op).is_some_and(|function| one.text.contains(function));
    if one.is_computed || shader::mentions_entry_point(&one.text) || !calls(Op::Mul) {
        return None;
    }
    let before = Some(base.place.part.clone());
    let place = Place { part: one.part.clone(), before, include: base.place.include.clone() };
    let library = place.library(&[]).ok().filter(|joined| joined.language() == base.language)?;
    let found = Subject { lab, samples, place: &place, library: &library }.recognise().ok()?;
    found.ops.keys().any(|op| op.is_function() && !base.ops.contains_key(op)).then_some(found)
}

/// `folder` is where imports may be. The user is always told why a file that they named is left out.
fn examine(
    lab: &Lab,
    samples: &Samples,
    Candidate { part, text, is_computed }: &Candidate,
    folder: Option<&Path>,
    is_named: bool,
) -> Examined {
    let mut place = Place { part: part.clone(), before: None, include: None };
    let parse = |place: &Place| {
        let read = place.read(&[])?;
        Ok::<_, anyhow::Error>((Library::new(read.clone())?, read))
    };
    let mut parsed = if *is_computed { Err(anyhow::anyhow!(COMPUTED)) } else { parse(&place) };
    if parsed.is_err()
        && !is_computed
        && ["import", "#include", "::"].iter().any(|x| text.contains(x))
    {
        place.include = folder.map(Path::to_owned);
        parsed = parse(&place);
    }
    let mut examined = Examined::default();
    let mut miss = |kind, reason| {
        examined.near_misses.push(NearMiss { source: place.to_string(), kind, reason });
    };
    let recognised = match &parsed {
        Ok((library, _)) => Subject { lab, samples, place: &place, library }.recognise(),
        Err(error) => Err(Reason::Refused(in_one_line(error))),
    };
    let is_shader = shader::mentions_entry_point(text);
    match (recognised, &parsed) {
        (Ok(found), Ok((_, read))) => examined.library = Some((found, read.language, text.len())),
        (Err(why), _) => {
            // A script's own arithmetic, as in a split on the host, is no shader library.
            let is_shader_code = !is_computed || is_shader || text.contains("vec2");
            if is_named || why.is_of_pairs() || (is_shader_code && has_error_term(text)) {
                miss(Resemblance::Library, why.to_string());
            }
        }
        (Ok(_), Err(_)) => {}
    }
    if is_shader {
        match parsed.and_then(|(library, read)| Ok(shader::check(lab, &read, &library)?)) {
            Ok(()) => examined.shader = Some(place.clone()),
            Err(error) => miss(Resemblance::Shader, in_one_line(&error)),
        }
    }
    examined
}
