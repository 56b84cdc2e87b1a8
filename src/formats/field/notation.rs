//! Numbers as text, with the digits that matter.

use super::finite_range;
use crate::formats::dates;

/// Enough to tell any two single-precision numbers apart.
const SINGLE_DIGITS: f64 = 9.0;

/// How the numbers of a column are written.
#[derive(Clone, Copy)]
pub(super) enum Notation {
    Exact,
    Digits(f64),
    Date(&'static str),
}

impl Notation {
    /// Single precision relative to the values' spread, plus the digits that their offset takes up.
    pub fn for_values<'a>(values: impl Iterator<Item = &'a f64>) -> Self {
        let (low, high) = finite_range(values);
        let offset_digits = (low.abs().max(high.abs()) / (high - low)).log10().round();
        match SINGLE_DIGITS + offset_digits.max(0.0) {
            digits @ ..=15.0 => Self::Digits(digits),
            _ => Self::Exact,
        }
    }

    pub fn write(self, number: f64, text: &mut Vec<u8>) {
        let number = match self {
            _ if number.is_nan() => return,
            Self::Date(pattern) if let Some(date) = dates::format(number, pattern) => {
                return text.extend_from_slice(date.as_bytes());
            }
            Self::Digits(digits) => round(number, digits),
            _ => number,
        };
        text.extend_from_slice(zmij::Buffer::new().format(number).as_bytes());
    }
}

/// Keeps `digits` significant digits. Only powers of ten up to 1e22 are exact enough to do so.
fn round(number: f64, digits: f64) -> f64 {
    match digits - 1.0 - number.abs().log10().floor() {
        decimals @ 0.0..=22.0 => {
            let scale = 10f64.powi(decimals as i32);
            (number * scale).round() / scale
        }
        _ => number,
    }
}
