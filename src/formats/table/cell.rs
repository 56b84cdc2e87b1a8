//! What one field of a text table means.

use crate::formats::dates;

const MISSING: [&str; 7] = ["na", "n/a", "#n/a", "<na>", "nat", "null", "none"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Number(f64),
    Date(f64),
    Blank,
    /// A mark such as `NaN`, `NA` or `inf`.
    Missing,
    /// Begins like a number but is none, like `12 m`, `<0.5` or `01/02/2024`.
    Malformed,
    Word,
}

impl Cell {
    #[inline]
    pub fn parse(field: &[u8], decimal_comma: bool) -> Self {
        match fast_float2::parse::<f64, _>(field) {
            Ok(_) if decimal_comma && could_group_thousands(field, b'.') => Self::Malformed,
            Ok(number) if number.is_finite() => Self::Number(number),
            Ok(_) => Self::Missing,
            Err(_) => Self::parse_unusual(field, decimal_comma),
        }
    }

    fn parse_unusual(field: &[u8], decimal_comma: bool) -> Self {
        if let Some(number) = with_decimal_comma(field) {
            let ambiguous = !decimal_comma && could_group_thousands(field, b',');
            return if ambiguous { Self::Malformed } else { Self::Number(number) };
        }
        if let Some(day) = dates::parse(field) {
            return Self::Date(day);
        }
        let text = String::from_utf8_lossy(field);
        // No-break spaces, the typographic minus sign and Fortran's exponents.
        let plain = text.trim().replace('−', "-").replace("D+", "e+").replace("D-", "e-");
        if plain.is_empty() {
            Self::Blank
        } else if plain != text {
            Self::parse(plain.as_bytes(), decimal_comma)
        } else if MISSING.iter().any(|mark| mark.eq_ignore_ascii_case(&plain)) {
            Self::Missing
        } else if plain.trim_start_matches(is_number_prefix).starts_with(char::is_numeric) {
            Self::Malformed
        } else {
            Self::Word
        }
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::Number(_) | Self::Date(_))
    }

    /// Whether it was meant as a number or a date.
    pub fn is_numeric(self) -> bool {
        self.is_value() || self == Self::Malformed
    }
}

fn is_number_prefix(symbol: char) -> bool {
    "+-–.,<>=≤≥~±('\"$€£ ".contains(symbol)
}

pub(super) fn with_decimal_comma(field: &[u8]) -> Option<f64> {
    let comma = field.iter().position(|&byte| byte == b',').filter(|at| at + 1 < field.len())?;
    let mut buffer = [0; 64];
    let copy = buffer.get_mut(..field.len())?;
    copy.copy_from_slice(field);
    copy[comma] = b'.';
    fast_float2::parse(copy).ok().filter(|number: &f64| number.is_finite())
}

/// Whether a number such as `1,234` could also be a whole number with `mark` between thousands.
pub(super) fn could_group_thousands(field: &[u8], mark: u8) -> bool {
    let ([b'-' | b'+', digits @ ..] | digits) = field;
    matches!(digits, [b'1'..=b'9', lead @ .., found, a, b, c]
        if *found == mark && lead.len() < 3 && lead.iter().chain([a, b, c]).all(u8::is_ascii_digit))
}
