//! The values that a page gives a function: ordinary ones, and those at and around a witness.

use std::hash::{DefaultHasher, Hash, Hasher};

use fp64_lab_audit::{Realistic, Row};
use fp64_lab_call::FENCE_WORD;
use fp64_lab_translate::Scalar;

/// Jobs of ordinary values, each with its own uniforms.
pub(super) const ORDINARY_SETS: usize = 4;

/// The pixels that a fragment may be at.
const SCREEN: [f64; 2] = [0.5, 1919.5];

/// One scalar of a function's arguments or uniforms.
pub(super) struct Input {
    pub name: String,
    pub scalar: Scalar,
    pub is_uniform: bool,
}

/// Where the values of one job come from.
#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    /// The numbered set of ordinary values. Those that a capture recorded come before any made up.
    Ordinary(usize),
    /// The first call has a witness's values. The others have its uniforms, and other arguments.
    Witness(&'a Row),
}

/// A number from 0 to 1 that depends only on `seed`, so that one shader always gives one page.
pub(super) fn fraction(seed: &impl Hash) -> f64 {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    (hasher.finish() >> 11) as f64 / (1_u64 << 53) as f64
}

impl Input {
    /// Its word in one call of a job.
    pub fn word(&self, origin: Origin, call: usize, Realistic { ranges, rows }: &Realistic) -> u32 {
        let call = if self.is_uniform { 0 } else { call };
        let ends = ranges.iter().rfind(|range| range.covers(&self.name)).map(|range| range.ends);
        let is_pixel = matches!(&*self.name, "gl_FragCoord.x" | "gl_FragCoord.y");
        let value = match origin {
            _ if self.name.split(['.', '[']).next() == Some(FENCE_WORD) => 0.0,
            Origin::Ordinary(set) => {
                let row = rows.get((set * rows.len() / ORDINARY_SETS + call) % rows.len().max(1));
                let recorded = row.and_then(|row| row.get(&self.name)).filter(|_| ends.is_none());
                let ends = ends.or(is_pixel.then_some(SCREEN));
                recorded.copied().unwrap_or_else(|| self.ordinary(set, call, ends))
            }
            Origin::Witness(row) => match row.get(&self.name) {
                Some(&value) if call == 0 => value,
                Some(&value) => self.around(value, call, ends),
                None => self.ordinary(0, 0, ends),
            },
        };
        match self.scalar {
            Scalar::F32 => (value as f32).to_bits(),
            Scalar::Bool => u32::from(value.round() % 2.0 != 0.0),
            // The audit gives a float for an integer whose bits the code reads as one.
            _ if value.fract() != 0.0 => (value as f32).to_bits(),
            _ => value as i64 as u32,
        }
    }

    fn ordinary(&self, set: usize, call: usize, ends: Option<[f64; 2]>) -> f64 {
        let any = fraction(&(&self.name, set, call));
        if let Some([low, high]) = ends {
            // Inputs with one range often lie close together, as a vertex and the eye do.
            let component = self.name.rsplit_once('.').map(|(_, last)| last);
            let shared = fraction(&(set, component.filter(|last| last.len() == 1)));
            let share = match call % 8 {
                0 if set > 0 && self.is_uniform => shared,
                0..4 => shared + (any - 0.5) * (-((8 + call % 13) as f64)).exp2(),
                4 => any.round(),
                5 => any.powi(8),
                _ => any,
            };
            let value = (low + share * (high - low)).clamp(low, high);
            let is_whole = self.scalar != Scalar::F32;
            return if is_whole { value.round().min(high.floor()).max(low.ceil()) } else { value };
        }
        match (self.scalar, (set + call) % 4) {
            // In the first set, each uniform is what a guard or a fence word would be.
            (Scalar::F32, 0) if self.is_uniform => 1.0,
            (_, 0) if self.is_uniform => 0.0,
            (Scalar::F32, 0) => (any * 16.0).floor() / 2.0 - 2.0,
            (Scalar::F32, 2) => any * 16.0 - 8.0,
            (Scalar::F32, _) => any,
            _ => (any * 4.0).floor() + 1.0,
        }
    }

    /// A multiple of a witness's value, which keeps quotients whole, or else a value near to it.
    fn around(&self, value: f64, call: usize, ends: Option<[f64; 2]>) -> f64 {
        // A zero or a one may be a guard, and an integer may be a count or a float's bits.
        if self.scalar != Scalar::F32 || !value.is_finite() || value.abs() == 1.0 {
            return value;
        }
        let factor = match call % 2 {
            0 => (call / 2 + 1) as f64,
            _ => 1.0 + (fraction(&(&self.name, call)) - 0.5) * (-((call / 2 % 20) as f64)).exp2(),
        };
        ends.map_or(value * factor, |[low, high]| (value * factor).clamp(low, high))
    }
}
