//! Holds the audit's verdicts on random kernels against what LLVM and Mesa do to them.
//!
//! `FP64_LAB_STUDY` sets the number of kernels, and `--nocapture` shows the figures.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use fp64_lab_audit::Subject;
use fp64_lab_audit::harden::{Request, harden};
use fp64_lab_kernel::{Job, Kernel, Resource, ResourceKind};
use fp64_lab_results::audit::{Rule, Verdict};
use fp64_lab_runners::{Allowance, Runner, RunnerName, Task, Tools};
use fp64_lab_source::{Defines, Source};
use rayon::prelude::*;

use crate::kernels::{PER_SHADER, SETTINGS, function, prelude, seeded};

const QUICK_COUNT: usize = 64;
const LANES: usize = 64;
/// Words that a lane gives each kernel, and takes from it.
const INPUTS: usize = 12;
const OUTPUTS: usize = 4;

/// What the compilers did to one kernel, at worst.
#[derive(Clone, Copy, Default)]
struct Harm {
    changed: bool,
    /// Inputs on which a word lost more than 8 of its 24 bits.
    grave_lanes: usize,
}

fn verdict(number: usize) -> Verdict {
    let source = Source::from_text("", prelude() + &function(number));
    let subject = Subject::file(&source, &Defines::default(), Some(&format!("k{number}")));
    subject.unwrap().audit().verdict
}

/// Calls each function on inputs, and a proved one from between float operations as well.
fn task(library: &str, kernels: &[(usize, Verdict)]) -> Task {
    let mut kernel = Kernel::over(library);
    for (slot, &(number, verdict)) in kernels.iter().enumerate() {
        let floats = |first: usize| {
            let words = (0..4).map(|word| kernel.input(slot * INPUTS + first + word));
            format!("bitcast<vec4f>(vec4u({}))", words.collect::<Vec<_>>().join(", "))
        };
        let amid = match verdict {
            Verdict::Proved => {
                format!("k{number}({} * {}) - {}.xy", floats(4), floats(8), floats(0))
            }
            _ => "vec2f()".to_owned(),
        };
        let mut call =
            format!("let r{slot} = bitcast<vec4u>(vec4f(k{number}({}), {amid}));\n", floats(0));
        for word in 0..OUTPUTS {
            call += &format!("{} = r{slot}[{word}];\n", kernel.output(slot * OUTPUTS + word));
        }
        kernel.body += &call;
    }
    (kernel.input_words, kernel.output_words) = (kernels.len() * INPUTS, kernels.len() * OUTPUTS);
    let zeros = |name: &str, binding, words| Resource {
        name: name.to_owned(),
        binding,
        kind: ResourceKind::Uniform,
        words,
    };
    kernel.resources = vec![zeros("settings", 2, SETTINGS.repeat(PER_SHADER))];
    if library.contains("fp64_fence:") {
        kernel.resources.push(zeros("fp64_fence", 3, vec![0; 4]));
    }
    let mut below = seeded(usize::MAX - kernels[0].0);
    let mut float = || (below(2) << 31 | (124 + below(7)) << 23 | below(1 << 23)) as u32;
    let lanes: Vec<Vec<u32>> =
        (0..LANES).map(|_| (0..kernel.input_words).map(|_| float()).collect()).collect();
    Task::new(Job::new(kernel, lanes))
}

fn compilers() -> Vec<Box<dyn Runner>> {
    let tools = Tools::built_in(
        Path::new(env!("CARGO_BIN_EXE_fp64-lab")),
        Allowance::new(Duration::from_secs(600)),
    );
    let find = |name: RunnerName, variant: &str| {
        let mut found =
            name.discover(&tools).unwrap_or_else(|missing| panic!("{}", missing.reason));
        found.retain(|runner| runner.target().id().contains(variant));
        assert!(!found.is_empty(), "{name} has no variant `{variant}`");
        found
    };
    let found = [find(RunnerName::MslLlvm, ":fast-"), find(RunnerName::Vulkan, "llvmpipe-compute")];
    found.into_iter().flatten().collect()
}

fn harm(slot: usize, stride: usize, right: &[u32], got: &[u32]) -> Harm {
    let mut harm = Harm::default();
    for lane in 0..LANES {
        let words = (0..OUTPUTS).map(|word| lane * stride + slot * OUTPUTS + word);
        let pairs: Vec<[f32; 2]> =
            words.map(|word| [right[word], got[word]].map(f32::from_bits)).collect();
        harm.changed |= pairs.iter().any(|[right, got]| right != got);
        harm.grave_lanes += usize::from(
            pairs.iter().any(|[right, got]| (got - right).abs() > right.abs() / 65536.0),
        );
    }
    harm
}

#[test]
fn no_proved_kernel_changes_and_those_that_collapse_are_broken() {
    let count = std::env::var("FP64_LAB_STUDY").map_or(QUICK_COUNT, |count| count.parse().unwrap());
    let kernels: Vec<(usize, Verdict)> =
        (0..count).into_par_iter().map(|n| (n, verdict(n))).collect();
    let compilers = compilers();
    let harms = kernels.par_chunks(PER_SHADER).flat_map(|kernels| {
        let functions: String = kernels.iter().map(|&(number, _)| function(number)).collect();
        let task = task(&(prelude() + &functions), kernels);
        let right = task.run_strict().unwrap();
        let outcomes: Vec<Vec<u32>> =
            compilers.iter().map(|runner| runner.run(&task).unwrap()).collect();
        let harms = |slot| {
            outcomes.iter().map(|got| harm(slot, task.job.output_stride(), &right, got)).collect()
        };
        (0..kernels.len()).map(harms).collect::<Vec<Vec<Harm>>>()
    });
    let harms: Vec<Vec<Harm>> = harms.collect();

    let tally = |label: &str, counts: &dyn Fn(&[Harm]) -> bool| {
        let mut by_verdict: BTreeMap<Verdict, Vec<usize>> = BTreeMap::new();
        for (&(number, verdict), _) in kernels.iter().zip(&harms).filter(|(_, harms)| counts(harms))
        {
            by_verdict.entry(verdict).or_default().push(number);
        }
        let sizes: Vec<String> =
            by_verdict.iter().map(|(verdict, all)| format!("{} {verdict}", all.len())).collect();
        println!("{label}: {}", sizes.join(", "));
        by_verdict
    };
    let all = tally("kernels", &|_| true);
    for (index, runner) in compilers.iter().enumerate() {
        let changed =
            tally(&format!("changed by {}", runner.target().id()), &|harms| harms[index].changed);
        assert!(
            changed.contains_key(&Verdict::Broken),
            "{} rewrites nothing",
            runner.target().id()
        );
    }
    let changed = tally("changed by any", &|harms| harms.iter().any(|harm| harm.changed));
    let ever = tally("lost over 8 bits on any input", &|harms| {
        harms.iter().any(|harm| harm.grave_lanes > 0)
    });
    tally("on an eighth of the inputs", &|harms| {
        harms.iter().any(|harm| 8 * harm.grave_lanes >= LANES)
    });
    for (verdict, numbers) in ever.iter().filter(|(verdict, _)| **verdict != Verdict::Broken) {
        for &number in numbers {
            let lanes: Vec<usize> = harms[number].iter().map(|harm| harm.grave_lanes).collect();
            println!("{verdict}, and lost over 8 bits on {lanes:?} inputs:\n{}", function(number));
        }
    }

    assert!(all[&Verdict::Proved].len() * 5 > count);
    if let Some(numbers) = changed.get(&Verdict::Proved) {
        panic!("proved kernels {numbers:?} changed; the first is\n{}", function(numbers[0]));
    }
    assert!(100 * ever[&Verdict::Broken].len() >= 95 * ever.values().map(Vec::len).sum::<usize>());
}

#[test]
fn hardening_a_random_kernel_proves_it_and_changes_no_bit() {
    (0..32).into_par_iter().for_each(|number| {
        let (name, defines) = (format!("k{number}"), Defines::default());
        let run = |text: &str| {
            let whole = &Source::from_text("", text);
            harden(Request { whole, defines: &defines, function: Some(&name), fence_word: None })
                .unwrap()
        };
        let original = prelude() + &function(number);
        let hardened = run(&original);
        let is_beyond_fences = |rule| matches!(rule, Rule::Unfuse | Rule::BuiltIn);
        assert!(
            hardened.remaining.iter().all(|x| is_beyond_fences(x.rule)),
            "{:#?}",
            hardened.remaining
        );
        let bits = |text| task(text, &[(number, Verdict::Exposed)]).run_strict().unwrap();
        assert_eq!(bits(&hardened.text), bits(&original), "{}", hardened.text);
        assert_eq!(run(&hardened.text).text, hardened.text);
    });
}
