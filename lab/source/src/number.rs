//! Reads the numbers that users write.

/// Why some text is not a number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NumberError {
    /// It is neither a decimal nor a hexadecimal float.
    #[error("`{0}` is not a number; write a decimal like -1.5e8 or a hex float like 0x1.8p3")]
    NotANumber(String),
    /// It overflows, or is hexadecimal and would have to be rounded.
    #[error("`{0}` does not fit in a double; give it a smaller exponent or fewer hex digits")]
    NotADouble(String),
}

/// Reads a signed decimal or hexadecimal float. A hexadecimal one must be exactly a double.
pub fn parse_number(text: &str) -> Result<f64, NumberError> {
    let mut lower = text.trim().to_ascii_lowercase();
    if !lower.contains("0x") {
        return match lower.parse::<f64>() {
            Ok(value) if value.is_finite() || !lower.contains(char::is_numeric) => Ok(value),
            Ok(_) => Err(NumberError::NotADouble(text.to_owned())),
            Err(_) => Err(NumberError::NotANumber(text.to_owned())),
        };
    }
    if !lower.contains('p') {
        lower.push_str("p0");
    }
    hexf_parse::parse_hexf64(&lower, false).map_err(|error| {
        // The library keeps its error kinds private.
        if Err(error) == hexf_parse::parse_hexf64("0x1p9999", false) {
            NumberError::NotADouble(text.to_owned())
        } else {
            NumberError::NotANumber(text.to_owned())
        }
    })
}
