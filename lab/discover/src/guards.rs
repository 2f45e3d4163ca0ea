//! The values that a library's guards may need, in the order in which to try them.

use fp64_lab_translate::{Scalar, Slot};

use crate::names::words;

/// Veltkamp's constant for `f32`: 2^12 + 1.
const SPLITTER: f64 = 4097.0;
/// Every combination is tried for this many scalars, which makes 243 runs of one workgroup.
pub(crate) const MAX_UNKNOWN: usize = 5;

/// The value that a name suggests.
pub(crate) fn suggested(name: &str) -> Option<f64> {
    words(name).iter().rev().find_map(|word| match word.as_str() {
        "one" => Some(1.0),
        "zero" | "fence" => Some(0.0),
        "split" | "splitter" => Some(SPLITTER),
        _ => None,
    })
}

/// The name's own suggestion comes first, so that it stands where the value makes no difference.
fn choices(slot: &Slot) -> Vec<f64> {
    let mut values = match slot.scalar {
        Scalar::F32 | Scalar::F64 => vec![1.0, 0.0, SPLITTER],
        Scalar::U32 => vec![0.0, 1.0, u32::MAX.into()],
        Scalar::I32 | Scalar::Bool => vec![0.0, 1.0],
    };
    values.sort_by_key(|value| Some(*value) != suggested(&slot.path));
    values
}

/// Each way to give the slots values. Past [`MAX_UNKNOWN`], the rest keep their likeliest.
pub(crate) fn assignments(slots: &[&Slot]) -> Vec<Vec<f64>> {
    let mut all = vec![Vec::new()];
    for (index, slot) in slots.iter().enumerate() {
        let mut values = choices(slot);
        values.truncate(if index < MAX_UNKNOWN { values.len() } else { 1 });
        let extended =
            |start: &Vec<f64>| Vec::from_iter(values.iter().map(|v| [start, &[*v][..]].concat()));
        all = all.iter().flat_map(extended).collect();
    }
    all
}
