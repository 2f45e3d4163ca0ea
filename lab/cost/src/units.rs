//! Times, as every report writes them.

/// A time to two or three significant digits, with its unit.
pub fn seconds(seconds: f64) -> String {
    if seconds >= 1e6 {
        return format!("{seconds:.1e} s");
    }
    let (value, unit) = if seconds < 0.9995 { (seconds * 1e3, "ms") } else { (seconds, "s") };
    let decimals = usize::from(value < 9.95) + usize::from(value < 0.995);
    let digits = format!("{value:.decimals$}");
    format!("{} {unit}", digits.strip_suffix(".0").unwrap_or(&digits))
}

/// A predicted time, marked as one, with its range: `40 ms predicted (21 to 95 ms)`.
pub fn predicted(likeliest: f64, range: Option<[f64; 2]>) -> String {
    let range = range.map(|range| {
        let [low, high] = range.map(seconds);
        let unit = high.find(' ').map_or("", |at| &high[at..]);
        format!(" ({} to {high})", low.strip_suffix(unit).unwrap_or(&low))
    });
    format!("{} predicted{}", seconds(likeliest), range.unwrap_or_default())
}
