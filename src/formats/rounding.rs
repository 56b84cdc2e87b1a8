//! Numbers as people read them.

/// A number to `digits` significant digits, without an exponent where that reads well.
pub fn rounded(number: f64, digits: usize) -> String {
    let (exponent, digits) = (number.abs().log10().floor(), digits.max(1));
    if number == 0.0 {
        "0".into()
    } else if (-3.0..7.0).contains(&exponent) {
        format!("{number:.*}", (digits as f64 - 1.0 - exponent).max(0.0) as usize)
    } else {
        format!("{number:.*e}", digits - 1)
    }
}
