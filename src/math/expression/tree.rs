//! A parsed expression, and the operations that it can hold.

/// An operator or a function. Its name and arity identify it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operation<F> {
    pub name: &'static str,
    apply: F,
}

pub(super) type Unary = Operation<fn(f64) -> f64>;
pub(super) type Binary = Operation<fn(f64, f64) -> f64>;

pub(super) const NEGATION: Unary = Unary { name: "-", apply: |a| -a };
pub(super) const POWER: Binary = Binary { name: "^", apply: f64::powf };
pub(super) const SUMS: [Binary; 2] =
    [Binary { name: "+", apply: |a, b| a + b }, Binary { name: "-", apply: |a, b| a - b }];
pub(super) const PRODUCTS: [Binary; 2] =
    [Binary { name: "*", apply: |a, b| a * b }, Binary { name: "/", apply: |a, b| a / b }];

pub(super) const UNARY_FUNCTIONS: &[Unary] = &[
    Unary { name: "sin", apply: f64::sin },
    Unary { name: "cos", apply: f64::cos },
    Unary { name: "tan", apply: f64::tan },
    Unary { name: "atan", apply: f64::atan },
    Unary { name: "sinh", apply: f64::sinh },
    Unary { name: "cosh", apply: f64::cosh },
    Unary { name: "tanh", apply: f64::tanh },
    Unary { name: "exp", apply: f64::exp },
    Unary { name: "log", apply: f64::ln },
    Unary { name: "sqrt", apply: f64::sqrt },
    Unary { name: "abs", apply: f64::abs },
    Unary { name: "step", apply: |a| f64::from(a >= 0.0) },
    Unary { name: "j0", apply: libm::j0 },
];
pub(super) const BINARY_FUNCTIONS: &[Binary] = &[
    Binary { name: "min", apply: f64::min },
    Binary { name: "max", apply: f64::max },
    Binary { name: "atan2", apply: f64::atan2 },
];

#[derive(Clone, Debug)]
pub(super) enum Node {
    Number(f64),
    /// By its place among the variables.
    Variable(usize),
    Unary(Unary, Box<Node>),
    Binary(Binary, Box<Node>, Box<Node>),
}

impl Node {
    pub fn any_variable(&self, wanted: &dyn Fn(usize) -> bool) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Variable(index) => wanted(*index),
            Self::Unary(_, a) => a.any_variable(wanted),
            Self::Binary(_, a, b) => a.any_variable(wanted) || b.any_variable(wanted),
        }
    }

    pub fn steps_along(&self, variable: usize) -> bool {
        match self {
            Self::Number(_) | Self::Variable(_) => false,
            Self::Unary(step, a) if step.name == "step" => {
                a.any_variable(&|index| index == variable)
            }
            Self::Unary(_, a) => a.steps_along(variable),
            Self::Binary(_, a, b) => a.steps_along(variable) || b.steps_along(variable),
        }
    }

    pub fn separated(&self, variable: usize) -> Option<[Self; 2]> {
        match self {
            _ if !self.any_variable(&|index| index == variable) => {
                Some([self.clone(), Self::Number(1.0)])
            }
            _ if !self.any_variable(&|index| index != variable) => {
                Some([Self::Number(1.0), self.clone()])
            }
            Self::Unary(sign, a) if sign.name == NEGATION.name => {
                a.separated(variable).map(|[rest, own]| [Self::Unary(*sign, rest.into()), own])
            }
            Self::Binary(product, a, b) if PRODUCTS.iter().any(|it| it.name == product.name) => {
                let ([a_rest, a_own], [b_rest, b_own]) =
                    (a.separated(variable)?, b.separated(variable)?);
                Some(
                    [(a_rest, b_rest), (a_own, b_own)]
                        .map(|(a, b)| Self::Binary(*product, a.into(), b.into())),
                )
            }
            _ => None,
        }
    }

    pub fn fixing(&self, variable: usize, value: f64) -> Self {
        match self {
            Self::Variable(index) if *index == variable => Self::Number(value),
            Self::Number(_) | Self::Variable(_) => self.clone(),
            Self::Unary(operation, a) => match a.fixing(variable, value) {
                Self::Number(a) => Self::Number((operation.apply)(a)),
                a => Self::Unary(*operation, a.into()),
            },
            Self::Binary(operation, a, b) => match [a, b].map(|it| it.fixing(variable, value)) {
                [Self::Number(a), Self::Number(b)] => Self::Number((operation.apply)(a, b)),
                [a, b] => Self::Binary(*operation, a.into(), b.into()),
            },
        }
    }

    pub fn constant(&self) -> Option<f64> {
        (!self.any_variable(&|_| true)).then(|| self.evaluate(&[]))
    }

    pub fn evaluate(&self, values: &[f64]) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(index) => values.get(*index).copied().unwrap_or(f64::NAN),
            Self::Unary(operation, a) => (operation.apply)(a.evaluate(values)),
            Self::Binary(operation, a, b) => {
                (operation.apply)(a.evaluate(values), b.evaluate(values))
            }
        }
    }
}
