//! Calls of one function with their right results, and the judge of what a device gave for them.
//!
//! `web/answers.js` has the same judge, for the answer on the device itself.

use fp64_lab_kernel::{Fault, UNWRITTEN};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// All that a page asks of one function.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Calls {
    /// The names of its arguments, and then of its uniforms. A vector has one name.
    pub inputs: Vec<String>,
    /// Those on which a harm that the audit predicts depends.
    pub suspects: Vec<String>,
    pub outputs: Vec<Output>,
    /// The words of one call's output.
    pub stride: usize,
    /// Those that have the audit's witnesses come first.
    pub batches: Vec<Batch>,
}

/// One scalar result, or the sum of a high and a low word.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Output {
    pub name: String,
    pub number: Number,
    /// Which of a call's output words it is.
    pub words: Vec<usize>,
}

/// How a word is read. A `bool` is unsigned.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Number {
    Float,
    Signed,
    Unsigned,
}

/// The calls of one job, which share their uniforms.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Batch {
    /// The job's digest.
    pub job: String,
    pub uniforms: Vec<Value>,
    /// One for each of the job's first lanes.
    pub cases: Vec<Case>,
}

/// One call.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Case {
    pub arguments: Vec<Value>,
    /// Its output words under strict evaluation.
    pub right: Vec<u32>,
    /// How far each output may be from that, unless it may be anything.
    pub margins: Vec<Option<f64>>,
}

/// What a device made of some calls.
pub(super) struct Judged<'c> {
    pub calls: usize,
    pub lost: usize,
    pub first: Option<Loss<'c>>,
}

/// A result that is outside its margin.
pub(super) struct Loss<'c> {
    pub input: Vec<(String, Value)>,
    pub output: &'c str,
    pub right: Value,
    pub got: Value,
}

impl Number {
    pub fn read(self, word: u32) -> f64 {
        match self {
            Self::Float => f32::from_bits(word).into(),
            Self::Signed => (word as i32).into(),
            Self::Unsigned => word.into(),
        }
    }

    /// A word as JSON: a float's shortest decimal, or the name of one that is not finite.
    pub fn show(self, word: u32) -> Value {
        match (self, f32::from_bits(word)) {
            (Self::Float, float) => shown(float.to_string().parse().unwrap_or(f64::NAN)),
            _ => json!(self.read(word) as i64),
        }
    }
}

fn shown(number: f64) -> Value {
    if number.is_finite() { json!(number) } else { json!(number.to_string()) }
}

impl Output {
    /// Its value among a call's output words.
    pub fn value(&self, call: &[u32]) -> f64 {
        self.words.iter().map(|at| self.number.read(call[*at])).sum()
    }

    fn show(&self, call: &[u32]) -> Value {
        match self.words[..] {
            [at] => self.number.show(call[at]),
            _ => shown(self.value(call)),
        }
    }

    fn is_kept(&self, right: &[u32], got: &[u32], margin: f64) -> bool {
        let (right, got) = (self.value(right), self.value(got));
        (got - right).abs() <= margin || got == right || (got.is_nan() && right.is_nan())
    }
}

impl Calls {
    /// Whether its parts fit each other, as those of a file that was damaged may not.
    pub fn is_whole(&self) -> bool {
        let fits = |case: &Case| {
            case.right.len() == self.stride && case.margins.len() == self.outputs.len()
        };
        self.stride > 0
            && self.outputs.iter().flat_map(|output| &output.words).all(|at| *at < self.stride)
            && self.batches.iter().all(|batch| batch.cases.iter().all(fits))
    }

    /// Holds each job's `answer` against its cases. A loss counts even if another job gave no words.
    pub fn judge<'a>(
        &self,
        answer: impl Fn(&str) -> Result<&'a [u32], Fault>,
    ) -> Result<Judged<'_>, Fault> {
        let (mut judged, mut fault) = (Judged { calls: 0, lost: 0, first: None }, None);
        for batch in &self.batches {
            let words = match answer(&batch.job).and_then(|words| self.written(batch, words)) {
                Ok(words) => words,
                Err(why) => {
                    fault.get_or_insert(why);
                    continue;
                }
            };
            for (case, got) in batch.cases.iter().zip(words.chunks(self.stride)) {
                let mut outputs = self.outputs.iter().zip(&case.margins);
                let lost = outputs.find(|(output, margin)| {
                    margin.is_some_and(|margin| !output.is_kept(&case.right, got, margin))
                });
                judged.calls += 1;
                let Some((output, _)) = lost else { continue };
                judged.lost += 1;
                judged.first.get_or_insert_with(|| {
                    let values = case.arguments.iter().chain(&batch.uniforms).cloned();
                    let input = self.inputs.iter().cloned().zip(values).collect();
                    let (right, got) = (output.show(&case.right), output.show(got));
                    Loss { input, output: &output.name, right, got }
                });
            }
        }
        match fault {
            Some(fault) if judged.lost == 0 => Err(fault),
            _ if judged.calls == 0 => Err(Fault::Unsupported("it has no input".to_owned())),
            _ => Ok(judged),
        }
    }

    fn written<'a>(&self, batch: &Batch, words: &'a [u32]) -> Result<&'a [u32], Fault> {
        let words = words.get(..batch.cases.len() * self.stride);
        let words = words.filter(|words| !words.contains(&UNWRITTEN));
        words.ok_or_else(|| Fault::failed("the device left some results unwritten"))
    }
}
