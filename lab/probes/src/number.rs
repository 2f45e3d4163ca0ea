//! Numbers as text.

/// Writes a hexadecimal float that [`fp64_lab_source::parse_number`] reads back exactly.
pub fn hex(value: f64) -> String {
    if !value.is_finite() {
        return value.to_string();
    }
    let sign = if value.is_sign_negative() { "-" } else { "" };
    let bits = value.abs().to_bits();
    let exponent = if bits == 0 { 0 } else { (bits >> 52).max(1) as i64 - 1023 };
    let digits = format!("{}.{:013x}", u8::from(value.is_normal()), bits % (1 << 52));
    format!("{sign}0x{}p{exponent}", digits.trim_end_matches('0').trim_end_matches('.'))
}

/// `nearest + tail`, with an odd last bit if that is inexact. It then rounds to `f32` as the exact
/// value does, with no false tie (Boldo and Melquiond, 2008).
pub(crate) fn rounded_to_odd(nearest: f64, tail: f64) -> f64 {
    match tail {
        _ if tail == 0.0 || nearest.to_bits() & 1 == 1 => nearest,
        0.0.. => nearest.next_up(),
        _ => nearest.next_down(),
    }
}

/// Two to a power from -1074 to 1023.
pub(crate) const fn power_of_two(exponent: i64) -> f64 {
    if exponent >= -1022 {
        f64::from_bits(((exponent + 1023) as u64) << 52)
    } else {
        f64::from_bits(1 << (exponent + 1074))
    }
}
