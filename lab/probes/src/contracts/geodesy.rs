//! Conversions between coordinates on the Earth, as expressions with the places to try them on.

use std::f64::consts::PI;

use crate::random::Random;
use crate::{Cases, Expr, Format, Input, Method, Result};

/// WGS 84's equatorial radius in metres, which is also that of Web Mercator's sphere.
const RADIUS: f64 = 6_378_137.0;
/// The square of WGS 84's eccentricity.
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_141_317e-3;
/// Where Web Mercator's square ends.
const MERCATOR_LATITUDE: f64 = 85.051_128_779_806_59;
/// How many places each conversion is tried on.
const PLACES: usize = 128;
/// The places that come first, as shares of each input's limit: the edges, the axes, and points
/// a few metres from those.
const LANDMARKS: [[f64; 2]; 11] = [
    [1.0, 0.3],
    [-1.0, -0.3],
    [0.3, 1.0],
    [-0.3, -1.0],
    [0.0, 0.0],
    [0.5, 0.0],
    [0.0, 0.5],
    [1e-7, -1e-7],
    [0.499_999_9, 0.999_999_9],
    [-0.999_999_9, -0.999_999_9],
    [0.25, 1e-7],
];

/// A conversion of one point, whose outputs share their inputs.
pub struct Conversion {
    /// What it computes.
    pub description: &'static str,
    /// Its outputs.
    pub outputs: Vec<Output>,
    /// Each variable, with its greatest magnitude.
    limits: Vec<(&'static str, f64)>,
    /// A value for each variable, place after place.
    places: Vec<Vec<f64>>,
}

/// One coordinate of a converted point.
pub struct Output {
    /// Its name.
    pub name: &'static str,
    /// Its formula.
    pub expr: Expr,
    /// The length of its unit in metres. That of a degree is taken at the equator.
    pub metres: f64,
}

impl Conversion {
    /// Longitude and latitude in degrees to Web Mercator's metres (EPSG:3857).
    pub fn mercator() -> Result<Self> {
        let x = format!("{RADIUS} * radians(lon)");
        let y = format!("{RADIUS} * log(tan(radians(45 + lat / 2)))");
        let limits = vec![("lon", 180.0), ("lat", MERCATOR_LATITUDE)];
        Self::new("Longitude and latitude to Web Mercator", limits, [("x", x), ("y", y)], 1.0)
    }

    /// The inverse of [`Conversion::mercator`].
    pub fn inverse_mercator() -> Result<Self> {
        let lon = format!("degrees(x / {RADIUS})");
        let lat = format!("2 * degrees(atan2(exp(y / {RADIUS}), 1)) - 90");
        let (limits, degree) = (vec![("x", PI * RADIUS), ("y", PI * RADIUS)], RADIUS.to_radians());
        let description = "Web Mercator to longitude and latitude";
        Self::new(description, limits, [("lon", lon), ("lat", lat)], degree)
    }

    /// Longitude, latitude and height above the WGS 84 ellipsoid to Earth-centred metres.
    pub fn earth_centred() -> Result<Self> {
        let (sine, cosine) = ("sin(radians(lat))", "cos(radians(lat))");
        let normal = format!("{RADIUS} / sqrt(1 - {ECCENTRICITY_SQUARED} * {sine} * {sine})");
        let outputs = [
            ("x", format!("({normal} + height) * {cosine} * cos(radians(lon))")),
            ("y", format!("({normal} + height) * {cosine} * sin(radians(lon))")),
            ("z", format!("({normal} * (1 - {ECCENTRICITY_SQUARED}) + height) * {sine}")),
        ];
        let limits = vec![("lon", 180.0), ("lat", 90.0), ("height", 10_000.0)];
        Self::new("Longitude, latitude and height to Earth-centred metres", limits, outputs, 1.0)
    }

    /// The words of some of its inputs: two for each, place after place.
    pub fn words(&self, inputs: &[Input], format: Format) -> Vec<u32> {
        let value = |place: &[f64], input: &Input| match input {
            Input::Number(number) => *number,
            Input::Variable(name) => {
                let at = self.limits.iter().position(|(own, _)| own == name);
                at.map_or(f64::NAN, |at| place[at])
            }
        };
        let values =
            self.places.iter().flat_map(|place| inputs.iter().map(|input| value(place, input)));
        values.flat_map(|value| format.encode(value)).collect()
    }

    /// The exact results of each output.
    pub fn solve(&self, format: Format) -> Vec<Cases> {
        let solve = |Output { expr, .. }: &Output| {
            Cases::new(expr, &[], format, self.words(expr.inputs(), format), Method::Fast)
        };
        self.outputs.iter().map(solve).collect()
    }

    fn new(
        description: &'static str,
        limits: Vec<(&'static str, f64)>,
        formulas: impl IntoIterator<Item = (&'static str, String)>,
        metres: f64,
    ) -> Result<Self> {
        let output =
            |(name, text): (_, String)| Ok(Output { name, expr: Expr::parse(&text)?, metres });
        let outputs = formulas.into_iter().map(output).collect::<Result<_>>()?;
        let mut random = Random::new(23);
        let mut share = |place: usize, variable: usize| {
            let landmark = LANDMARKS.get(place).and_then(|shares| shares.get(variable).copied());
            landmark.unwrap_or_else(|| f64::from(random.word() as i32) / -f64::from(i32::MIN))
        };
        let place = |place| {
            Vec::from_iter(limits.iter().zip(0..).map(|((_, most), at)| most * share(place, at)))
        };
        let places = (0..PLACES).map(place).collect();
        Ok(Self { description, outputs, limits, places })
    }
}
