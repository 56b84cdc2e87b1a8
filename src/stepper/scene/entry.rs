//! Values of a TOML document that know their key, so that every refusal names it.

use super::Formula;
use crate::error::{Error, Result};
use crate::math::Expression;
use glam::DVec2;
use std::fmt::Display;
use std::ops::RangeInclusive;
use toml::Value;

/// A value, such as that of `obstacle[2].circle.radius`.
#[derive(Clone)]
pub(super) struct Entry<'a> {
    pub key: String,
    pub value: &'a Value,
}

/// A table whose keys are all known. They match in any letter case.
#[derive(Default)]
pub(super) struct Section<'a> {
    key: String,
    entries: Vec<(&'static str, &'a Value)>,
}

impl<'a> Section<'a> {
    fn key_of(&self, name: &str) -> String {
        if self.key.is_empty() { name.into() } else { format!("{}.{name}", self.key) }
    }

    pub fn get(&self, name: &str) -> Option<Entry<'a>> {
        let (_, value) = self.entries.iter().find(|(known, _)| *known == name)?;
        Some(Entry { key: self.key_of(name), value })
    }

    pub fn need(&self, name: &str) -> Result<Entry<'a>> {
        self.get(name)
            .ok_or_else(|| Error::Input(format!("{} is missing; add it", self.key_of(name))))
    }

    /// The value under `name` as `read` takes it, if there is one.
    pub fn read<T>(&self, name: &str, read: impl Fn(&Entry<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(name).as_ref().map(read).transpose()
    }

    /// An inner table, which is empty if it is left out.
    pub fn section(&self, name: &str, known: &[&'static str]) -> Result<Self> {
        let inner = self.read(name, |entry| entry.section(known))?;
        Ok(inner.unwrap_or_else(|| Self { key: self.key_of(name), entries: Vec::new() }))
    }
}

impl<'a> Entry<'a> {
    pub fn fail<T>(&self, problem: impl Display) -> Result<T> {
        Err(Error::Input(format!("{}: {problem}", self.key)))
    }

    pub fn section(&self, known: &[&'static str]) -> Result<Section<'a>> {
        let choice = if known.is_empty() {
            "remove it".into()
        } else {
            format!("choose from {}", known.join(", "))
        };
        let Value::Table(table) = self.value else {
            return self.fail(format!("expected a table with {}", known.join(", ")));
        };
        let mut section = Section { key: self.key.clone(), entries: Vec::new() };
        for (name, value) in table {
            let entry = Entry { key: section.key_of(name), value };
            match known.iter().find(|known| known.eq_ignore_ascii_case(name)) {
                Some(name) if section.get(name).is_some() => {
                    return entry.fail("given twice; remove one");
                }
                Some(name) => section.entries.push((name, value)),
                None => return entry.fail(format!("there is no such key here; {choice}")),
            }
        }
        Ok(section)
    }

    /// The items of a list, numbered from 1.
    pub fn list(&self, limit: usize) -> Result<Vec<Self>> {
        let item = |(value, number)| Self { key: format!("{}[{number}]", self.key), value };
        match self.value {
            Value::Array(items) if items.len() <= limit => {
                Ok(items.iter().zip(1..).map(item).collect())
            }
            Value::Array(items) => self.fail(format!(
                "it has {} items and the limit is {limit}; remove some",
                items.len()
            )),
            _ => self.fail("expected a list in square brackets"),
        }
    }

    pub fn pair<T>(&self, read: impl Fn(&Self) -> Result<T>) -> Result<[T; 2]> {
        match self.list(2).as_deref() {
            Ok([x, y]) => Ok([read(x)?, read(y)?]),
            _ => self.fail("expected two items, like [1, 0.5]"),
        }
    }

    pub fn text(&self) -> Result<&'a str> {
        self.value.as_str().map_or_else(|| self.fail("expected text in quotes"), Ok)
    }

    pub fn flag(&self) -> Result<bool> {
        self.value.as_bool().map_or_else(|| self.fail("expected true or false"), Ok)
    }

    pub fn formula(&self) -> Result<Formula> {
        let expression = match self.value {
            Value::Integer(number) => Expression::from(*number as f64),
            Value::Float(number) => Expression::from(*number),
            Value::String(text) => {
                Expression::parse(text, &["x", "y", "t"]).or_else(|it| self.fail(it))?
            }
            _ => return self.fail("expected a number, or an expression in quotes"),
        };
        Ok(Formula { key: self.key.clone(), expression })
    }

    /// A number, or an expression without variables.
    pub fn number(&self) -> Result<f64> {
        match self.formula()?.expression.constant() {
            Some(number) if number.is_finite() => Ok(number),
            _ => self.fail("expected a finite number that does not depend on x, y or t"),
        }
    }

    pub fn positive(&self) -> Result<f64> {
        self.number_within(1e-30..=1e30, "a positive number, from 1e-30 to 1e30")
    }

    pub fn not_negative(&self) -> Result<f64> {
        self.number_within(0.0..=1e30, "zero, or a positive number up to 1e30")
    }

    pub fn number_within(&self, range: RangeInclusive<f64>, wanted: &str) -> Result<f64> {
        match self.number()? {
            number if range.contains(&number) => Ok(number),
            number => self.fail(format!("expected {wanted}, not {number}")),
        }
    }

    pub fn count(&self, limit: usize) -> Result<usize> {
        match self.number()? {
            number if number.fract() == 0.0 && (1.0..=limit as f64).contains(&number) => {
                Ok(number as usize)
            }
            number => self.fail(format!(
                "expected a whole number from 1 to the limit of {limit}, not {number}"
            )),
        }
    }

    pub fn point(&self) -> Result<DVec2> {
        self.pair(Self::number).map(DVec2::from)
    }
}
