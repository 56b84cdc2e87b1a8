//! Reporting how far long work has come.

/// A share of some work, and whom to tell about it.
#[derive(Clone, Copy)]
pub struct Progress<'a> {
    listener: &'a dyn Fn(f64),
    start: f64,
    length: f64,
}

impl<'a> Progress<'a> {
    /// Tells nobody.
    pub const SILENT: Self = Self::new(&|_| ());

    /// Calls `listener` with the fraction of the whole work that is done.
    pub const fn new(listener: &'a dyn Fn(f64)) -> Self {
        Self { listener, start: 0.0, length: 1.0 }
    }

    /// The stretch of this work between two fractions.
    pub fn between(self, from: f64, to: f64) -> Self {
        Self { start: self.start + from * self.length, length: (to - from) * self.length, ..self }
    }

    /// One of `count` equal parts of this work.
    pub fn part(self, index: usize, count: usize) -> Self {
        self.between(index as f64 / count as f64, (index + 1) as f64 / count as f64)
    }

    /// Says that this fraction of it is done.
    pub fn report(self, fraction: f64) {
        (self.listener)(self.start + fraction * self.length);
    }
}
