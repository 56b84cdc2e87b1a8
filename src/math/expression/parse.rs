//! Recursive descent over this grammar:
//!
//! ```text
//! sum     = product {("+" | "-") product}
//! product = factor {("*" | "/") factor}
//! factor  = ("+" | "-") factor | atom [("^" | "**") factor]
//! atom    = number | name | name "(" sum ["," sum] ")" | "(" sum ")"
//! ```

use super::tree::{
    BINARY_FUNCTIONS, Binary, NEGATION, Node, POWER, PRODUCTS, SUMS, UNARY_FUNCTIONS,
};
use super::{MAX_EXPRESSION_LENGTH, MAX_NESTING};
use crate::error::{Result, refuse};
use std::f64::consts::PI;

/// How many characters a message quotes on each side of a fault.
const CONTEXT: usize = 40;

pub(super) fn parse(text: &str, variables: &[&str]) -> Result<Node> {
    let length = text.chars().count();
    if length > MAX_EXPRESSION_LENGTH {
        refuse!(
            "the expression has {length} characters and the limit is {MAX_EXPRESSION_LENGTH}; \
             shorten it"
        );
    }
    let mut parser = Parser { text, rest: text.trim_start(), variables, nesting: 0 };
    let tree = parser.sum()?;
    match parser.rest.chars().next() {
        None => Ok(tree),
        Some(')') => parser.fail("this \")\" closes nothing; remove it, or add its \"(\""),
        Some(',') => parser.fail("expected an operator; write decimals with a point, like 1.5"),
        Some(_) => parser.fail("expected one of + - * / ^; write a product like 2*x"),
    }
}

struct Parser<'a> {
    text: &'a str,
    /// What is still to be read. It never starts with a space.
    rest: &'a str,
    variables: &'a [&'a str],
    nesting: usize,
}

impl Parser<'_> {
    fn sum(&mut self) -> Result<Node> {
        self.chain(&SUMS, |parser| parser.chain(&PRODUCTS, Self::factor))
    }

    /// Operands joined from the left.
    fn chain(
        &mut self,
        operators: &[Binary],
        operand: fn(&mut Self) -> Result<Node>,
    ) -> Result<Node> {
        let mut left = operand(self)?;
        while let Some(&operator) = operators.iter().find(|operator| self.take(operator.name)) {
            left = Node::Binary(operator, left.into(), operand(self)?.into());
        }
        Ok(left)
    }

    /// Every recursion passes through here, so this is where nesting is counted.
    fn factor(&mut self) -> Result<Node> {
        if self.nesting > MAX_NESTING {
            return self
                .fail(&format!("the limit on nesting is {MAX_NESTING} levels; simplify it"));
        }
        self.nesting += 1;
        let factor = if self.take(NEGATION.name) {
            Node::Unary(NEGATION, self.factor()?.into())
        } else if self.take("+") {
            self.factor()?
        } else {
            let base = self.atom()?;
            let raised = self.take(POWER.name) || self.take("**");
            if raised { Node::Binary(POWER, base.into(), self.factor()?.into()) } else { base }
        };
        self.nesting -= 1;
        Ok(factor)
    }

    fn atom(&mut self) -> Result<Node> {
        let in_name = |symbol: char| symbol.is_alphanumeric() || symbol == '_';
        if self.take("(") {
            let inner = self.sum()?;
            self.expect(")", "add it, or an operator")?;
            Ok(inner)
        } else if self.rest.starts_with(|symbol: char| symbol.is_ascii_digit() || symbol == '.') {
            self.number()
        } else if self.rest.starts_with(in_name) {
            let after = self.rest.trim_start_matches(in_name);
            let name = &self.rest[..self.rest.len() - after.len()];
            if after.trim_start().starts_with('(') { self.call(name) } else { self.value(name) }
        } else {
            self.fail("expected a number, a name or \"(\"; add one")
        }
    }

    fn number(&mut self) -> Result<Node> {
        match fast_float2::parse_partial::<f64, _>(self.rest) {
            Ok((number, length)) if number.is_finite() => {
                self.skip(length);
                Ok(Node::Number(number))
            }
            _ => self.fail("this is not a finite number; write one like 2.5 or 1e-3"),
        }
    }

    fn value(&mut self, name: &str) -> Result<Node> {
        let known = [self.variables, &["pi"]].concat();
        let lower = name.to_lowercase();
        let alike: Vec<&str> =
            known.iter().copied().filter(|it| it.to_lowercase() == lower).collect();
        let meant = match alike[..] {
            _ if alike.contains(&name) => name,
            [first, ..] if alike.iter().all(|&other| other == first) => first,
            [_, ..] => {
                return self.fail(&format!("{name} could be {}; write one", alike.join(" or ")));
            }
            [] if function_names().any(|function| function == lower) => {
                return self.fail(&format!("{name} is a function; write {name}(...)"));
            }
            [] => {
                let distinct = (0..known.len()).filter(|&at| !known[..at].contains(&known[at]));
                let known = distinct.map(|at| known[at]).collect::<Vec<_>>().join(", ");
                return self.fail(&format!("there is no variable {name}; choose from {known}"));
            }
        };
        self.skip(name.len());
        Ok(self
            .variables
            .iter()
            .position(|&it| it == meant)
            .map_or(Node::Number(PI), Node::Variable))
    }

    fn call(&mut self, name: &str) -> Result<Node> {
        let lower = name.to_lowercase();
        if let Some(&function) = UNARY_FUNCTIONS.iter().find(|it| it.name == lower) {
            self.skip(name.len());
            let usage = format!("write {name}(a)");
            let a = self.argument("(", &usage)?;
            self.expect(")", &usage).map(|()| Node::Unary(function, a))
        } else if let Some(&function) = BINARY_FUNCTIONS.iter().find(|it| it.name == lower) {
            self.skip(name.len());
            let usage = format!("write {name}(a, b)");
            let (a, b) = (self.argument("(", &usage)?, self.argument(",", &usage)?);
            self.expect(")", &usage).map(|()| Node::Binary(function, a, b))
        } else {
            let known = function_names().collect::<Vec<_>>().join(", ");
            self.fail(&format!(
                "there is no function {name}; write {name}*(...) for a product, \
                 or choose from {known}"
            ))
        }
    }

    fn argument(&mut self, opener: &str, usage: &str) -> Result<Box<Node>> {
        self.expect(opener, usage)?;
        self.sum().map(Box::new)
    }

    fn expect(&mut self, symbol: &str, remedy: &str) -> Result<()> {
        if self.take(symbol) {
            Ok(())
        } else {
            self.fail(&format!("expected {symbol:?}; {remedy}"))
        }
    }

    /// Moves past `symbol` if it comes next.
    fn take(&mut self, symbol: &str) -> bool {
        self.rest.starts_with(symbol).then(|| self.skip(symbol.len())).is_some()
    }

    fn skip(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
    }

    /// Refuses the expression at the place that has been reached.
    fn fail<T>(&self, problem: &str) -> Result<T> {
        let at = self.text.chars().count() - self.rest.chars().count();
        let start = at.saturating_sub(CONTEXT);
        let near: String = self.text.chars().take(at + CONTEXT).skip(start).collect();
        let relation = if near == self.text { "in" } else { "near" };
        match self.rest {
            "" => refuse!("{relation} {near:?}, at the end: {problem}"),
            _ => refuse!("{relation} {near:?}, at character {}: {problem}", at + 1),
        }
    }
}

fn function_names() -> impl Iterator<Item = &'static str> {
    UNARY_FUNCTIONS.iter().map(|it| it.name).chain(BINARY_FUNCTIONS.iter().map(|it| it.name))
}
