//! Kernels that repeat one operation in a way that no compiler can shorten.
//!
//! Each result is masked by a word that is zero only at run time, and added to the bits of every
//! operand of the next step. So every step waits for the last and nothing is invariant, while the
//! values never drift: the output is one operation's result, which the judge holds to the claim.

use fp64_lab_flavors::Flavor;
use fp64_lab_kernel::{Fault, Job, Kernel, Language};
use fp64_lab_probes::{Cases, Distribution, Error, Op, Probe, ProbeSpec, Sweep};
use serde::Serialize;
use strum::{Display, EnumString, VariantArray};

/// The inlined size up to which a loop's body is written out again, to hide the loop's own cost.
const ROUND_SIZE: u64 = 1200;
const MOST_STEPS_IN_A_ROUND: u64 = 8;

/// What the benchmark times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantArray, Serialize)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[serde(rename_all = "kebab-case")]
pub enum Operation {
    /// `a + b`.
    Add,
    /// `a * b`.
    Mul,
    /// `a / b`.
    Div,
    /// `sqrt(a)`.
    Sqrt,
    /// `a * b + c`.
    MulAdd,
    /// `exp(a)`.
    Exp,
    /// `log(a)`.
    Log,
    /// `pow(a, b)`.
    Pow,
    /// `sin(a)`.
    Sin,
    /// `cos(a)`.
    Cos,
    /// `tan(a)`.
    Tan,
    /// `asin(a)`.
    Asin,
    /// `acos(a)`.
    Acos,
    /// `atan2(a, b)`.
    Atan2,
    /// A latitude's place on the screen, through Web Mercator.
    Mercator,
    /// A point's place on the screen, through a row of a matrix and the perspective divide.
    Perspective,
}

impl Operation {
    /// The arithmetic, which is all that the page times.
    pub const ARITHMETIC: [Self; 5] = [Self::Add, Self::Mul, Self::Div, Self::Sqrt, Self::MulAdd];

    /// Its expression, the exponents of its operands, and the one that must be positive.
    fn case(self) -> (&'static str, [i32; 2], Option<&'static str>) {
        match self {
            Self::Add => ("a + b", [-8, 8], None),
            Self::Mul => ("a * b", [-8, 8], None),
            Self::Div => ("a / b", [-8, 8], None),
            Self::Sqrt => ("sqrt(a)", [-8, 8], Some("a")),
            Self::MulAdd => ("a * b + c", [-8, 8], None),
            Self::Exp => ("exp(a)", [-3, 2], None),
            Self::Log => ("log(a)", [-8, 8], Some("a")),
            Self::Pow => ("pow(a, b)", [-3, 2], Some("a")),
            Self::Sin => ("sin(a)", [-3, 2], None),
            Self::Cos => ("cos(a)", [-3, 2], None),
            Self::Tan => ("tan(a)", [-4, -1], None),
            Self::Asin => ("asin(a)", [-4, -1], None),
            Self::Acos => ("acos(a)", [-4, -1], None),
            Self::Atan2 => ("atan2(a, b)", [-8, 8], None),
            Self::Mercator => {
                ("(6378137 * log(tan(radians(45 + lat * 0.5))) - eye) * zoom", [0, 5], None)
            }
            Self::Perspective => ("(a * x + b * y + c * z + d) / w", [-8, 8], None),
        }
    }
}

/// One operation, with its random operands.
pub struct Chain {
    /// The operation.
    pub operation: Operation,
    probe: Probe,
}

/// A chain as one flavor runs it.
pub struct Repeated {
    /// One lane for each case, each of which makes one round.
    pub job: Job,
    /// The input word that holds a lane's number of rounds. The mask follows it.
    pub rounds_word: usize,
    /// Operations in each round.
    pub steps: u32,
    /// The operands and their exact results.
    pub cases: Cases,
}

impl Chain {
    /// A chain over `count` sets of operands.
    pub fn new(operation: Operation, count: usize) -> Result<Self, Error> {
        let (expr, exponents, positive) = operation.case();
        let sweep = Sweep {
            count,
            seed: 0,
            distribution: Distribution::Uniform,
            exponents,
            positive: positive.map(str::to_owned).into_iter().collect(),
        };
        let spec = ProbeSpec { expr: Some(expr.into()), sweep: Some(sweep), ..Default::default() };
        let probe = Probe::expand(&operation.to_string(), &spec)?.swap_remove(0);
        Ok(Self { operation, probe })
    }

    /// Whether a flavor has every operation that it takes.
    pub fn is_within(&self, flavor: &Flavor) -> bool {
        self.probe.expr.ops().iter().all(|op| flavor.spec.ops.contains_key(op))
    }

    /// Whether it takes an operation.
    pub fn uses(&self, op: Op) -> bool {
        self.probe.expr.ops().contains(&op)
    }

    /// A flavor's job, or why it has none. `size` gives a job's size after inlining.
    pub fn repeated(
        &self,
        flavor: &Flavor,
        size: impl FnOnce(&Job) -> u64,
    ) -> Result<Repeated, Fault> {
        if flavor.language == Language::Glsl {
            return Err(Fault::Unsupported("the benchmark takes only WGSL".to_owned()));
        }
        let Probe { expr, promoted, .. } = &self.probe;
        let lacks = |op| Fault::Unsupported(format!("it has no `{op}`"));
        let once = flavor.kernel(expr, promoted).map_err(lacks)?;
        let cases = Cases::of(&self.probe, flavor.spec.format);
        let step_size = size(&Job::new(once.clone(), [cases.words(0)])).max(1);
        let steps = (ROUND_SIZE / step_size).clamp(1, MOST_STEPS_IN_A_ROUND) as u32;
        let rounds_word = once.input_words;
        let lanes = (0..cases.len()).map(|case| [cases.words(case), &[1, 0]].concat());
        Ok(Repeated { job: Job::new(looped(once, steps), lanes), rounds_word, steps, cases })
    }
}

fn looped(once: Kernel, steps: u32) -> Kernel {
    let (link, round) = (format!("{}link", once.prefix), format!("{}round", once.prefix));
    let (rounds, mask) = (once.input(once.input_words), once.input(once.input_words + 1));
    let operands = (0..once.input_words).map(|word| once.input(word));
    let linked = operands
        .fold(once.body.clone(), |body, word| body.replace(&word, &format!("({word} + {link})")));
    let (high, low) = (once.output(0), once.output(1));
    let step = format!("    {{\n{linked}    {link} = ({high} ^ {low}) & {mask};\n    }}\n");
    let body = format!(
        "    var {link} = {mask};\n    for (var {round} = 0u; {round} < {rounds}; {round}++) {{\n{}    }}\n",
        step.repeat(steps as usize)
    );
    Kernel { body, input_words: once.input_words + 2, ..once }
}
