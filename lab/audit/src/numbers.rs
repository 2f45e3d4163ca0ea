//! Lists of floats in JSON, which has no NaN or infinity. Those are written as strings.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Number {
    Finite(f64),
    Other(String),
}

pub fn serialize<S: Serializer>(numbers: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    let written =
        |&x: &f64| if x.is_finite() { Number::Finite(x) } else { Number::Other(x.to_string()) };
    serializer.collect_seq(numbers.iter().map(written))
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f64>, D::Error> {
    let read = |number| match number {
        Number::Finite(x) => Ok(x),
        Number::Other(text) => text.parse().map_err(D::Error::custom),
    };
    Vec::deserialize(deserializer)?.into_iter().map(read).collect()
}
