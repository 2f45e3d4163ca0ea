//! Where a draw's vertices belong on the screen, and how far a runner moves them.

use fp64_lab_kernel::UNWRITTEN;
use serde::{Deserialize, Serialize};

/// The most pixels that a vertex may move, unless the user says otherwise.
///
/// Past half a pixel, an edge covers other pixel centres along most of its length.
pub const VISIBLE_PIXELS: f64 = 0.5;

/// How far outside the viewport a vertex is still in view, in pixels. Quads end on its very edge.
const EDGE_PIXELS: f64 = 1.0;
/// The same for depth, as a part of `w`. A sky lies on the far plane, to either side by rounding.
const EDGE_DEPTH: f64 = 1.0 / 1024.0;
/// The part of its distance by which rounding alone may move a vertex that is far out of view.
const FAR_ROUNDING: f64 = 1.0 / (1 << 20) as f64;

/// The bits of a position in clip space. As numbers, JSON could not hold a NaN.
pub type Clip = [u32; 4];

/// The right positions of one draw's sampled vertices.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Positions {
    /// The viewport's width and height, in device pixels.
    pub viewport: [f64; 2],
    /// The depth of the near plane: -1 in WebGL, and 0 in WebGPU.
    pub near: f64,
    /// What the shader gives for each vertex when it is evaluated as written.
    pub right: Vec<Clip>,
}

/// What a runner does to a vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// It is in another place, or in the same one.
    Moves,
    /// It belongs in view, and is behind the eye or outside the range of depths.
    Vanishes,
    /// The reverse.
    Appears,
    /// It has a NaN or an infinity, which drops each primitive that it is part of.
    NotANumber,
}

/// What became of one vertex.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Movement {
    /// Its place among the draw's sampled vertices.
    pub vertex: usize,
    /// What became of it.
    pub effect: Effect,
    /// How far it moves. Any other effect counts as the viewport's diagonal.
    pub pixels: f64,
}

impl Positions {
    /// The pixel of a position, from the top left, unless it is clipped by depth or is not finite.
    pub fn pixel(&self, clip: Clip) -> Option<[f64; 2]> {
        self.pixel_within(clip, EDGE_DEPTH)
    }

    fn pixel_within(&self, clip: Clip, slack: f64) -> Option<[f64; 2]> {
        let [x, y, z, w] = clip.map(|bits| f64::from(f32::from_bits(bits)));
        let [width, height] = self.viewport;
        (is_finite(clip) && w > 0.0 && (self.near - slack..=1.0 + slack).contains(&(z / w)))
            .then(|| [(1.0 + x / w) * width / 2.0, (1.0 - y / w) * height / 2.0])
    }

    /// Whether a pixel is in the viewport, or on its edge.
    pub fn is_in_view(&self, pixel: [f64; 2]) -> bool {
        let mut sides = pixel.into_iter().zip(self.viewport);
        sides.all(|(at, size)| (-EDGE_PIXELS..=size + EDGE_PIXELS).contains(&at))
    }

    fn off_centre(&self, pixel: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| pixel[axis] - self.viewport[axis] / 2.0)
    }

    /// The nearest vertex's distance from the centre, if none is in view and yet they lie around it,
    /// as the ends of a road do close up.
    fn surround_view(&self) -> Option<f64> {
        let pixels = Vec::from_iter(self.right.iter().filter_map(|clip| self.pixel(*clip)));
        let spans = |axis: usize| {
            pixels.iter().any(|at| at[axis] >= 0.0)
                && pixels.iter().any(|at| at[axis] <= self.viewport[axis])
        };
        let distances = pixels.iter().map(|at| self.off_centre(*at)).map(|[x, y]| x.hypot(y));
        let is_around = spans(0) && spans(1) && !pixels.iter().any(|at| self.is_in_view(*at));
        distances.reduce(f64::min).filter(|_| is_around)
    }

    /// About how far an edge through the view is shifted when a vertex outside it moves.
    ///
    /// A move along the edge shifts nothing, and the edge swings about its other end, which is taken to
    /// be as close as the `nearest` vertex.
    fn shift_in_view(&self, from: [f64; 2], to: [f64; 2], nearest: f64) -> f64 {
        let [x, y] = self.off_centre(from);
        let distance = x.hypot(y);
        let across = ((to[0] - from[0]) * y - (to[1] - from[1]) * x).abs() / distance;
        (across - distance * FAR_ROUNDING).max(0.0) * nearest / distance
    }

    /// Whether the shader as written gives no vertex a finite position.
    pub fn are_all_lost(&self) -> bool {
        !self.right.iter().copied().any(is_finite)
    }

    /// What becomes of each vertex that counts: one that is in view in either place, or turns NaN.
    /// If the vertices only surround the view, what is drawn between them is seen, so all count.
    ///
    /// The result is `None` if `got` lacks a vertex, or one was never written.
    pub fn movements(&self, got: &[Clip]) -> Option<Vec<Movement>> {
        let got = got.get(..self.right.len())?;
        if got.iter().flatten().any(|word| *word == UNWRITTEN) {
            return None;
        }
        let diagonal = self.viewport[0].hypot(self.viewport[1]);
        let nearest = self.surround_view();
        let movement = |(vertex, (&right, &got)): (usize, (&Clip, &Clip))| {
            // Only what is inside the planes is seen, and only what is well past them is gone.
            let is_seen = |clip| self.pixel_within(clip, 0.0).is_some_and(|at| self.is_in_view(at));
            let (effect, pixels) = match (self.pixel(right), self.pixel(got)) {
                _ if is_finite(right) && !is_finite(got) => (Effect::NotANumber, diagonal),
                (Some(from), Some(to)) if self.is_in_view(from) || self.is_in_view(to) => {
                    (Effect::Moves, (to[0] - from[0]).hypot(to[1] - from[1]))
                }
                (Some(from), Some(to)) => (Effect::Moves, self.shift_in_view(from, to, nearest?)),
                (Some(_), None) if is_seen(right) => (Effect::Vanishes, diagonal),
                (None, Some(_)) if is_seen(got) => (Effect::Appears, diagonal),
                _ => return None,
            };
            Some(Movement { vertex, effect, pixels })
        };
        Some(self.right.iter().zip(got).enumerate().filter_map(movement).collect())
    }
}

impl Movement {
    /// Whether it fails a threshold in pixels. No threshold excuses any effect but a move.
    pub fn is_visible(&self, threshold: f64) -> bool {
        self.effect != Effect::Moves || self.pixels > threshold
    }

    /// The first of the furthest among some. Any other effect is worse than a move.
    pub fn worst(movements: &[Self]) -> Option<Self> {
        let key = |one: &Self| (one.effect != Effect::Moves, one.pixels);
        movements.iter().copied().reduce(|a, b| if key(&b) > key(&a) { b } else { a })
    }
}

fn is_finite(clip: Clip) -> bool {
    clip.iter().all(|bits| f32::from_bits(*bits).is_finite())
}
