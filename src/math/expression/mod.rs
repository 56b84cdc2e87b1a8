//! Formulas that users type.

mod parse;
mod tree;
mod wgsl;

use crate::error::Result;

/// The most characters that an expression can have. It bounds the depth of the tree too.
pub const MAX_EXPRESSION_LENGTH: usize = 4096;
/// How deep brackets, calls, signs and powers can lie within each other.
pub const MAX_NESTING: usize = 64;

/// A formula in named variables, such as `exp(-x^2) * sin(pi*y)`.
#[derive(Clone, Debug)]
pub struct Expression(tree::Node);

impl From<f64> for Expression {
    fn from(number: f64) -> Self {
        Self(tree::Node::Number(number))
    }
}

impl Expression {
    /// Reads `text`, or says where it goes wrong.
    ///
    /// Letter case matters only to tell apart `variables` like `t` and `T`. Of two that are spelt
    /// the same, the first is meant.
    pub fn parse(text: &str, variables: &[&str]) -> Result<Self> {
        parse::parse(text, variables).map(Self)
    }

    /// The value where the variables have `values`, in their order. A missing one counts as NaN.
    pub fn evaluate(&self, values: &[f64]) -> f64 {
        self.0.evaluate(values)
    }

    /// Whether the variable at this place appears in it.
    pub fn uses(&self, variable: usize) -> bool {
        self.0.any_variable(&|index| index == variable)
    }

    /// Whether that variable appears within a `step`.
    pub fn steps_along(&self, variable: usize) -> bool {
        self.0.steps_along(variable)
    }

    /// Its value, if no variable appears in it.
    pub fn constant(&self) -> Option<f64> {
        self.0.constant()
    }

    /// Two factors of it: one without the variable at this place, and one with no other.
    pub fn separated(&self, variable: usize) -> Option<[Self; 2]> {
        self.0.separated(variable).map(|factors| factors.map(Self))
    }

    /// The same with a value for the variable at this place, and all that follows from it worked out.
    pub fn fixing(&self, variable: usize, value: f64) -> Self {
        Self(self.0.fixing(variable, value))
    }

    /// WGSL statements that return its value, from an array `variables` and `lib/formula.wgsl`.
    pub fn wgsl(&self) -> String {
        wgsl::statements(&self.0)
    }
}
