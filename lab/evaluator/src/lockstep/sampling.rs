//! Sampling, with the one sampler that jobs have: the nearest texel of the nearest level, repeating.
//!
//! Devices round coordinates differently, so close to a boundary the reference allows both sides.

use std::ops::RangeInclusive;

use fp64_lab_kernel::{Dimension, Texture};

use super::image::Image;
use super::machine::{Halt, Machine, Role, truth};
use crate::Domain;
use crate::ir::{Binary, Level, Sampling, Type, Value};

/// The layers of a cube.
pub const FACES: u32 = 6;
/// How close to a boundary a device may take the other side, in texels, levels or half faces.
const SLACK: f64 = 1.0 / 64.0;
/// Past this many texels from the origin, a coordinate has too few bits left to be that exact.
const MAX_TEXELS_AWAY: f64 = 16384.0;
/// With more texels than this to choose from, a sample is anything.
const MAX_CHOICES: i64 = 16;
/// The texels of a gather, from the least column and row.
const CORNERS: [[i64; 2]; 4] = [[0, 1], [1, 1], [1, 0], [0, 0]];
/// For each face, the axis and sign that its columns follow, and those that its rows follow.
const FACE_AXES: [[(usize, f64); 2]; FACES as usize] = [
    [(2, -1.0), (1, -1.0)],
    [(2, 1.0), (1, -1.0)],
    [(0, 1.0), (2, 1.0)],
    [(0, 1.0), (2, -1.0)],
    [(0, 1.0), (1, -1.0)],
    [(0, -1.0), (1, -1.0)],
];

/// The least and the greatest that a number may be.
type Span = [f64; 2];

/// Where one invocation samples. A coordinate or a level that may be anything is `None`.
struct Footprint {
    texture: Texture,
    coordinates: [Option<Span>; 4],
    offsets: [u32; 3],
    corner: Option<usize>,
    slack: f64,
}

impl<D: Domain> Machine<'_, D> {
    /// One scalar of a sample, unless it may be anything.
    pub fn sample(
        &mut self,
        image: Image,
        sampling: Sampling,
        operands: &[Value],
        ty: Type,
        lane: usize,
    ) -> Result<Option<D::Scalar>, Halt> {
        let (domain, texture, is_reference) =
            (self.domain, image.texture, self.role == Role::Reference);
        let &[s, t, r, q, level, depth, ref offsets @ ..] = operands else { return Ok(None) };
        let span = |value| domain.bounds(Type::F32, self.get(value, lane));
        let Some(offsets) = self.words(offsets, lane) else { return Ok(None) };
        let footprint = Footprint {
            texture,
            coordinates: [s, t, r, q].map(span),
            offsets,
            corner: sampling.corner,
            slack: if is_reference { SLACK } else { 0.0 },
        };
        let level = match sampling.level {
            Level::Given => span(level),
            Level::Neighbours if is_reference && !self.is_whole() => None,
            Level::Neighbours | Level::Gradients => Some([0.0, texture.levels.into()]),
        };
        let Some(words) = level.and_then(|level| footprint.words(level)) else { return Ok(None) };
        let mut choices = Vec::with_capacity(words.len());
        for word in words {
            let texel = self.texel(image, word + sampling.channel, ty, lane)?;
            choices.push(if sampling.compares {
                self.compare(self.get(depth, lane), texel)
            } else {
                texel
            });
        }
        Ok(choices.into_iter().reduce(|a, b| domain.either(ty, a, b)))
    }

    /// 1 where `depth` is less than the texel. Some devices first clamp it to the range of depths.
    fn compare(&self, depth: D::Scalar, texel: D::Scalar) -> D::Scalar {
        let domain = self.domain;
        let binary = |op, a, b| domain.binary(op, Type::F32, [a, b], None);
        let [zero, one] = [0f32, 1f32].map(|x| domain.exactly(Type::F32, x.to_bits().into()));
        let clamped = binary(Binary::FMin, binary(Binary::FMax, depth, zero), one);
        let [raw, clamped] = [depth, clamped].map(|depth| binary(Binary::FLess, depth, texel));
        match truth(domain, domain.either(Type::Bool, raw, clamped)) {
            Some(true) => one,
            Some(false) => zero,
            None => domain.either(Type::F32, one, zero),
        }
    }
}

impl Footprint {
    /// The first word of each texel that may be read, unless there are too many to say.
    fn words(&self, level: Span) -> Option<Vec<usize>> {
        let texture = self.texture;
        let mut words = Vec::new();
        for level in self.nearest(level, texture.levels) {
            let size = texture.size_at(level);
            let along = |axis: usize| self.repeating(axis, size[axis]);
            let layers = |axis: usize, count| Some(self.nearest(self.coordinates[axis]?, count));
            let blocks = match texture.dimension {
                Dimension::D1 => vec![[along(0)?, vec![0], vec![0]]],
                Dimension::D2 => vec![[along(0)?, along(1)?, vec![0]]],
                Dimension::D2Array => vec![[along(0)?, along(1)?, layers(2, size[2])?.collect()]],
                Dimension::D3 => vec![[along(0)?, along(1)?, along(2)?]],
                Dimension::Cube => self.faces(size[0], &(0..=0))?,
                Dimension::CubeArray => self.faces(size[0], &layers(3, size[2] / FACES)?)?,
            };
            for [columns, rows, layers] in &blocks {
                for &z in layers {
                    for &y in rows {
                        words.extend(
                            columns.iter().filter_map(|&x| texture.word_of([x, y, z], level, 0)),
                        );
                    }
                }
            }
        }
        Some(words)
    }

    /// The levels or layers, of `count`, that a number may round to.
    fn nearest(&self, [low, high]: Span, count: u32) -> RangeInclusive<u32> {
        let round = |x: f64| (x.round_ties_even() as u32).min(count.saturating_sub(1));
        round(low - self.slack)..=round(high + self.slack)
    }

    /// The texels along an axis, counted from the edge, that a coordinate from 0 to 1 may name.
    fn texels(&self, span: Span, axis: usize, size: u32) -> Option<RangeInclusive<i64>> {
        let (shift, step) = match self.corner {
            Some(corner) => (0.5, CORNERS[corner].get(axis).copied().unwrap_or(0)),
            None => (0.0, 0),
        };
        let [low, high] = span.map(|end| end * f64::from(size) - shift);
        let step = step + i64::from(self.offsets[axis] as i32);
        let [first, last] = [low - self.slack, high + self.slack].map(|end| end.floor() as i64);
        let is_near = low.abs().max(high.abs()) < MAX_TEXELS_AWAY;
        (is_near && last - first < MAX_CHOICES).then(|| first + step..=last + step)
    }

    fn repeating(&self, axis: usize, size: u32) -> Option<Vec<u32>> {
        let texels = self.texels(self.coordinates[axis]?, axis, size)?;
        Some(texels.map(|texel| texel.rem_euclid(size.into()) as u32).collect())
    }

    /// The columns, rows and layers on each face that a direction may point at.
    fn faces(&self, size: u32, cubes: &RangeInclusive<u32>) -> Option<Vec<[Vec<u32>; 3]>> {
        let [x, y, z, _] = self.coordinates;
        let direction = [x?, y?, z?];
        let signed = |(axis, sign): (usize, f64)| {
            let [low, high] = direction[axis].map(|end| end * sign);
            [low.min(high), low.max(high)]
        };
        let least = |[low, high]: Span| low.max(-high).max(0.0);
        let longest = direction.into_iter().map(least).fold(0.0, f64::max);
        // Devices divide by the longest component, which must be far from zero and from overflow.
        if !(1e-30..1e30).contains(&longest) {
            return None;
        }
        let mut blocks = Vec::new();
        for (face, axes) in (0..).zip(FACE_AXES) {
            let [near, far] = signed((face as usize / 2, if face % 2 == 0 { 1.0 } else { -1.0 }));
            let threshold = longest * (1.0 - self.slack);
            if far < threshold {
                continue;
            }
            let near = near.max(threshold);
            let [columns, rows] = [0, 1].map(|axis| {
                let [low, high] = signed(axes[axis]);
                let ratios = [(low / near).min(low / far), (high / near).max(high / far)];
                let span = ratios.map(|ratio| ratio.clamp(-1.0, 1.0) / 2.0 + 0.5);
                let (texels, last) = (self.texels(span, axis, size)?, i64::from(size) - 1);
                // At an edge, a gather takes texels from the next face.
                let stays =
                    self.corner.is_none() || (*texels.start() >= 0 && *texels.end() <= last);
                stays.then(|| texels.map(|texel| texel.clamp(0, last) as u32).collect())
            });
            blocks.push([columns?, rows?, cubes.clone().map(|cube| cube * FACES + face).collect()]);
        }
        Some(blocks)
    }
}
