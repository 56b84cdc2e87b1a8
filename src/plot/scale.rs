//! Mapping numbers onto an axis, and choosing its ticks.

use super::Label;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

const DAY: i64 = 86_400;
/// Steps between ticks on a date axis, in seconds and then in months.
const CLOCK_STEPS: [i64; 16] = [
    1,
    5,
    15,
    30,
    60,
    300,
    900,
    1800,
    3600,
    10_800,
    21_600,
    43_200,
    DAY,
    2 * DAY,
    7 * DAY,
    14 * DAY,
];
const MONTH_STEPS: [i64; 13] = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24_000];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Linear,
    Dates,
    /// The ends are exponents of ten.
    Logarithmic,
}

/// An axis with distinct, finite ends.
#[derive(Clone)]
pub(super) struct Scale {
    name: String,
    kind: Kind,
    low: f64,
    high: f64,
}

/// Positions along an axis, and their texts.
type Marks = Vec<(f64, String)>;

pub(super) struct Ticks {
    /// Each tick's fraction of the axis, and its text, which minor ticks lack.
    pub marks: Marks,
    /// The axis' name, with what the ticks' texts have in common.
    pub caption: String,
}

impl Scale {
    /// Covers the `values` that can be shown, and `margin` times their span beyond each end.
    pub fn covering(
        label: &Label,
        logarithmic: bool,
        values: impl Iterator<Item = f64>,
        margin: f64,
    ) -> Self {
        let kind = match (label.dates, logarithmic) {
            (true, _) => Kind::Dates,
            (_, true) => Kind::Logarithmic,
            _ => Kind::Linear,
        };
        let shown = values.map(|value| kind.transform(value)).filter(|value| value.is_finite());
        let ends = shown.map(|value| value.clamp(-1e300, 1e300)).map(|value| (value, value));
        let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let size = low.abs().max(high.abs());
        let margin = match high - low {
            span if span > 1e-13 * size && span > 1e-290 => margin * span,
            _ if kind == Kind::Linear && size > 1e-280 => 0.05 * size,
            _ => 1f64.max(1e-12 * size),
        };
        let (mut low, mut high) = (low - margin, high + margin);
        if kind == Kind::Logarithmic && high.floor() <= low.ceil() {
            (low, high) = (low.floor(), high.ceil());
        }
        Self { name: label.text.clone(), kind, low, high }
    }

    pub fn span(&self) -> f64 {
        self.high - self.low
    }

    /// 0 at the low end and 1 at the high end; not finite for a value that cannot be shown.
    pub fn fraction(&self, value: f64) -> f64 {
        (self.kind.transform(value) - self.low) / self.span()
    }

    /// Round ticks that cut the axis into at most `parts`.
    pub fn ticks(&self, parts: f64) -> Ticks {
        let least_step = self.span() / parts;
        let (mut marks, common) = match self.kind {
            Kind::Logarithmic => (self.decades(least_step), None),
            Kind::Dates if let Some(dates) = self.dates(least_step) => dates,
            _ => self.numbers(least_step),
        };
        for (position, _) in &mut marks {
            *position = (*position - self.low) / self.span();
        }
        marks.retain(|(fraction, _)| (-1e-6..=1.0 + 1e-6).contains(fraction));
        let caption =
            common.map_or(self.name.clone(), |common| format!("{} ({common})", self.name));
        Ticks { marks, caption }
    }

    fn numbers(&self, least_step: f64) -> (Marks, Option<String>) {
        let step = round_step(least_step);
        let exponent = |number: f64| (number.log10() + 1e-9).floor() as i32;
        let power = Some(exponent(self.low.abs().max(self.high.abs())))
            .filter(|power| !(-3..7).contains(power));
        let unit = power.unwrap_or(0);
        let decimals = (unit - exponent(step)).max(0) as usize;
        let mark = |value: f64| {
            (value, format!("{:.decimals$}", value / 10f64.powi(unit)).replace('-', "−"))
        };
        let marks = multiples(step, self.low, self.high).map(mark).collect();
        (marks, power.map(|power| format!("×{}", power_of_ten(power))))
    }

    fn decades(&self, least_step: f64) -> Marks {
        let step = round_step(least_step.max(1.0));
        let mut marks = Vec::new();
        for decade in multiples(step, self.low, self.high) {
            marks.push((decade, power_of_ten(decade as i32)));
            if step == 1.0 {
                marks.extend(
                    (2..10).map(|minor| (decade + f64::from(minor).log10(), String::new())),
                );
            }
        }
        marks
    }

    /// Nothing where the calendar does not reach, or the span is below a few seconds.
    fn dates(&self, least_step: f64) -> Option<(Marks, Option<String>)> {
        let day = DAY as f64;
        let instant = |seconds: f64| Timestamp::from_second(seconds as i64).ok();
        let (start, end) = (instant(self.low * day)?, instant(self.high * day)?);
        let clock_step = CLOCK_STEPS.into_iter().find(|&step| step as f64 >= least_step * day);
        let (instants, pattern): (Vec<Timestamp>, _) = if let Some(step) = clock_step {
            let seconds = multiples(step as f64, self.low * day, self.high * day);
            let pattern = match step {
                DAY.. => "%Y-%m-%d",
                _ if self.span() > 1.0 => "%b %-d %H:%M",
                60.. => "%H:%M",
                _ => "%H:%M:%S",
            };
            (seconds.filter_map(instant).collect(), pattern)
        } else {
            let step = MONTH_STEPS.into_iter().find(|&step| step as f64 * 30.5 >= least_step)?;
            let year = |instant| f64::from(Offset::UTC.to_datetime(instant).year());
            let first_day = |month: f64| {
                let date =
                    Date::new(month.div_euclid(12.0) as i16, month.rem_euclid(12.0) as i8 + 1, 1);
                Offset::UTC.to_timestamp(date.ok()?.into()).ok()
            };
            let months = multiples(step as f64, 12.0 * year(start), 12.0 * year(end) + 12.0);
            (months.filter_map(first_day).collect(), if step < 12 { "%Y-%m" } else { "%Y" })
        };
        let mark = |at: Timestamp| (at.as_second() as f64 / day, at.strftime(pattern).to_string());
        let common =
            pattern.contains("%H").then(|| start.strftime("UTC, from %Y-%m-%d").to_string());
        (self.span() * day >= 2.0).then(|| (instants.into_iter().map(mark).collect(), common))
    }
}

impl Kind {
    fn transform(self, value: f64) -> f64 {
        if self == Self::Logarithmic { value.log10() } else { value }
    }
}

/// The least of 1, 2 or 5 times a power of ten that reaches `least`.
fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    power * [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= least).unwrap_or(10.0)
}

/// The multiples of `step` from just below `low` to just above `high`.
fn multiples(step: f64, low: f64, high: f64) -> impl Iterator<Item = f64> {
    ((low / step).floor() as i64..=(high / step).ceil() as i64)
        .map(move |count| count as f64 * step)
}

fn power_of_ten(exponent: i32) -> String {
    let raise = |symbol: char| {
        symbol.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize))
    };
    "10".chars()
        .chain(exponent.to_string().chars().map(|symbol| raise(symbol).unwrap_or('⁻')))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_have_just_enough_digits() {
        for (ends, dates, logarithmic, expected) in [
            ([-84.41, -84.08], false, false, "x: −84.4 −84.3 −84.2 −84.1"),
            ([5_400_000.0, 5_400_010.0], false, false, "x: 5400000 5400005 5400010"),
            ([-1e-9, 2e-9], false, false, "x (×10⁻⁹): −1 0 1 2"),
            ([0.05, 200.0], false, true, "x: 10⁻¹ 10⁰ 10¹ 10²"),
            ([19_700.0, 20_000.0], true, false, "x: 2024-01 2024-04 2024-07 2024-10"),
            ([1.0, 1.5], true, false, "x (UTC, from 1970-01-02): 00:00 03:00 06:00 09:00 12:00"),
        ] {
            let label = Label { text: "x".into(), dates };
            let ticks = Scale::covering(&label, logarithmic, ends.into_iter(), 0.0).ticks(4.0);
            let texts: Vec<_> = ticks
                .marks
                .into_iter()
                .map(|mark| mark.1)
                .filter(|text| !text.is_empty())
                .collect();
            assert_eq!(format!("{}: {}", ticks.caption, texts.join(" ")), expected);
        }
    }
}
