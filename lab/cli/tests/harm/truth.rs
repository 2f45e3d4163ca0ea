//! Real compilers decide which shaders are harmful and which are ordinary.

use std::collections::BTreeMap;

use fp64_lab_glsl::{Direction, Glsl, Scalar, Storage, Word};
use rand_core::Rng;
use rand_pcg::Pcg32;
use rayon::prelude::*;

use crate::harmful::{Case, cases};
use crate::ordinary::{Ordinary, from_browser};
use crate::running::{Callable, call, dispatch, results};

/// The results of a case's input, in its shader or in a repaired one.
fn run(case: &Case, text: &str, runner: &str) -> Result<Vec<f64>, String> {
    let file = case.file_name();
    let Some(arguments) = &case.call else {
        return dispatch(text, case.dispatch.as_ref().unwrap(), runner);
    };
    let answer = match arguments.strip_prefix("main ") {
        Some(rest) => {
            let callable = Callable::new(&file, text);
            call(&file, callable.0.text(), &format!("{} {rest}", callable.main().name), runner)
        }
        None => call(&file, text, arguments, runner),
    };
    results(answer?)
}

/// The compiler must lose the answer, and give it once the blamed lines are repaired. Where no
/// repair keeps the answer, as for a hash, IEEE arithmetic must give it.
fn confirm(case: &Case) -> Result<(), String> {
    let Case { name, runner, right, within, .. } = case;
    let is_right = |got: &[f64]| (0..right.len()).all(|at| (got[at] - right[at]).abs() <= *within);
    let got = run(case, &case.text, runner)?;
    let (control, answer) = match case.repaired() {
        Some(text) => ("repaired", run(case, &text, runner)?),
        None => ("on strict", run(case, &case.text, "strict")?),
    };
    let [got, answer] = [&got, &answer].map(|all| &all[..right.len()]);
    let story = format!("{right:?} is {got:?} on {runner}, and {answer:?} {control}");
    println!("{name}: {story}");
    (!is_right(got) && is_right(answer)).then_some(()).ok_or(story)
}

#[test]
#[ignore = "takes a minute"]
fn a_real_compiler_loses_the_answer_of_each_harmful_shader() {
    let failure = |case: &Case| Some(format!("{}: {}", case.name, confirm(case).err()?));
    let failures: Vec<String> = cases().par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

/// The compilers that break the harmful shaders most often.
const COMPILERS: [&str; 2] = ["msl-llvm:fast-o2", "gl:fragment"];
/// How far an ordinary result may move, as a share of its size or of 1. `mediump` has 11 bits.
const TOLERANCE: f64 = 1.0 / 64.0;

/// Made-up values put this shader's pixel behind the eye, where it takes a negative root.
const UNSUITED: &str = "cesium/ambientocclusion.frag";

/// Each scalar of a shader's uniforms.
fn uniforms(glsl: &Glsl) -> BTreeMap<String, Scalar> {
    let loose = glsl.globals.iter().filter(|global| global.storage == Storage::Uniform);
    let loose = loose.map(|global| (String::new(), &global.variable));
    let in_blocks = glsl.blocks.iter().flat_map(|block| {
        let prefix = block.instance.as_ref().map_or(String::new(), |name| format!("{name}."));
        block.members.iter().map(move |member| (prefix.clone(), member))
    });
    let words = loose.chain(in_blocks).flat_map(|(prefix, variable)| {
        glsl.words(&(prefix + &variable.name), &variable.ty).unwrap_or_default()
    });
    words.map(|Word { path, scalar }| (path, scalar)).collect()
}

/// The arguments of a call of `main`. Each float is between 1/4 and 1, and all else is 1.
fn ordinary_call(file: &str, callable: &Callable) -> Result<String, String> {
    let mut dice = Pcg32::new(1, 1);
    let mut value = |scalar| match scalar {
        Scalar::Float => (f64::from(256 + dice.next_u32() % 768) / 1024.0).to_string(),
        _ => "1".to_owned(),
    };
    let (glsl, main) = (&callable.0, callable.main());
    let mut arguments = main.name.clone();
    for parameter in main.parameters.iter().filter(|one| one.direction == Direction::In) {
        let words = glsl.words("", &parameter.variable.ty).unwrap();
        arguments += " ";
        arguments += &Vec::from_iter(words.iter().map(|word| value(word.scalar))).join(",");
    }
    arguments += " --fill 1";
    let (uniforms, first) = (uniforms(glsl), call(file, glsl.text(), &arguments, "strict")?);
    for name in first["filled"].as_array().unwrap().iter().map(|x| x["name"].as_str().unwrap()) {
        if let Some(scalar) = uniforms.get(name) {
            arguments += &format!(" --set '{name}={}'", value(*scalar));
        }
    }
    Ok(arguments)
}

/// For each compiler, how far the furthest result is from `strict`'s.
fn deviations(shader: &Ordinary) -> Result<Vec<Result<f64, String>>, String> {
    let file = &shader.name;
    if file == UNSUITED {
        return Err("the made-up input is outside its domain".to_owned());
    }
    let callable = Callable::new(file, &shader.text);
    let arguments = ordinary_call(file, &callable)?;
    let run = |runner| results(call(file, callable.0.text(), &arguments, runner)?);
    let right = run("strict")?;
    if !right.iter().all(|value| value.is_finite()) {
        return Err("the made-up input gives no finite result".to_owned());
    }
    let apart = |(got, right): (f64, &f64)| ((got - right) / right.abs().max(1.0)).abs();
    let furthest = |got: Vec<f64>| got.into_iter().zip(&right).map(apart).max_by(f64::total_cmp);
    Ok(COMPILERS.map(|runner| furthest(run(runner)?).ok_or("it has no results".to_owned())).into())
}

#[test]
#[ignore = "takes minutes"]
fn real_compilers_keep_the_answers_of_ordinary_shaders() {
    let shaders = from_browser();
    let measure = |shader: &Ordinary| {
        let outcome = deviations(shader);
        println!("{}: {:.400}", shader.name, format!("{outcome:?}"));
        outcome.into_iter().flatten().flatten().collect::<Vec<f64>>()
    };
    let measured: Vec<Vec<f64>> = shaders.par_iter().map(measure).collect();
    let compared = measured.iter().filter(|each| !each.is_empty()).count();
    println!("{compared} of {} shaders were compared", shaders.len());
    assert!(compared * 2 > shaders.len());
    for (shader, each) in shaders.iter().zip(measured) {
        assert!(each.iter().all(|apart| *apart <= TOLERANCE), "{}: {each:?}", shader.name);
    }
}
