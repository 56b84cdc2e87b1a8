//! One warped wave, as `shaders/global/waves.wgsl` defines it.

use crate::cascade::site::Point;
use std::collections::BTreeSet;

/// The variable after the axes: a ring's radius.
const RADIUS: usize = 4;

/// What a term belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The factor in front.
    Amplitude,
    /// The logarithm of the envelope.
    Decay,
    /// The warped coordinate that the wave runs along.
    Phase,
    /// A ring's centre along one axis.
    Centre,
    /// A ring's wavenumber along one axis.
    Scale,
}

/// Which parameter of a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// What it belongs to.
    pub role: Role,
    /// Four bits for each variable's degree; or, for a ring's own parameters, the axis.
    pub powers: u32,
}

/// A parameter and its value.
pub type Term = (Key, f64);

/// `A(x) exp(D(x)) cos(P(x))`. One without a phase is a trend.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wave {
    /// Its parameters.
    pub terms: Vec<Term>,
    /// For a ring, the offset and the scale that map `log(1 + radius)` to `[-1, 1]`.
    pub radial: Option<[f64; 2]>,
}

impl Role {
    /// Every role, by its number in the kernels.
    pub const ALL: [Self; 5] =
        [Self::Amplitude, Self::Decay, Self::Phase, Self::Centre, Self::Scale];

    /// The constant term.
    pub fn constant(self) -> Key {
        Key { role: self, powers: 0 }
    }

    /// The term that is linear along an axis, or a ring's parameter for that axis.
    pub fn along(self, axis: usize) -> Key {
        Key { role: self, powers: if self >= Self::Centre { axis as u32 } else { 1 << (4 * axis) } }
    }
}

impl Key {
    fn power(self, variable: usize) -> u32 {
        self.powers >> (4 * variable) & 15
    }

    /// Its total degree; zero for a ring's own parameters.
    pub fn degree(self) -> u32 {
        if self.role >= Role::Centre { 0 } else { (0..=RADIUS).map(|it| self.power(it)).sum() }
    }

    /// Every term of a role up to a total degree.
    pub fn up_to(role: Role, dims: usize, degree: u32) -> impl Iterator<Item = Self> {
        (0..1 << (4 * dims))
            .map(move |powers| Self { role, powers })
            .filter(move |it| it.degree() <= degree)
    }

    /// How far from zero it is expected to be, for values of unit variance.
    pub fn prior_spread(self) -> f64 {
        let above = |free: u32| self.degree().saturating_sub(free) as i32;
        match self.role {
            Role::Amplitude => 10.0 * 0.5f64.powi(above(0)),
            Role::Decay => 5.0 * 0.5f64.powi(above(2)),
            Role::Phase if self.degree() >= 2 => 15.0 * 0.45f64.powi(above(2)),
            _ => 1e5,
        }
    }

    /// The same with one variable's degree changed, unless that leaves the allowed terms.
    fn raised(self, variable: usize, by: i32, dims: usize) -> Option<Self> {
        let power = self.power(variable).checked_add_signed(by).filter(|&it| it <= 15)?;
        let key = Self {
            powers: self.powers & !(15 << (4 * variable)) | power << (4 * variable),
            ..self
        };
        let most = if self.role == Role::Phase || dims == 1 { 14 } else { 8 };
        let mixed = key.power(RADIUS) > 0 && key.degree() > key.power(RADIUS);
        (key.degree() <= most && !mixed).then_some(key)
    }
}

impl Wave {
    /// `amplitude cos(wavenumber . x + phase)`.
    pub fn plane(dims: usize, wavenumber: Point, amplitude: f64, phase: f64) -> Self {
        let mut terms =
            vec![(Role::Amplitude.constant(), amplitude), (Role::Phase.constant(), phase)];
        terms.extend((0..dims).map(|axis| (Role::Phase.along(axis), wavenumber[axis])));
        Self { terms, radial: None }
    }

    /// A parameter's value, which is zero if the wave lacks it.
    pub fn get(&self, key: Key) -> f64 {
        self.terms.iter().find(|term| term.0 == key).map_or(0.0, |term| term.1)
    }

    /// The keys of its terms.
    pub fn keys(&self) -> Vec<Key> {
        self.terms.iter().map(|term| term.0).collect()
    }

    /// Adds those of the terms that it lacks, at zero.
    pub fn widen(&mut self, keys: impl IntoIterator<Item = Key>) {
        let own = self.keys();
        self.terms.extend(keys.into_iter().filter(|key| !own.contains(key)).map(|key| (key, 0.0)));
    }

    /// Whether it has a phase.
    pub fn oscillates(&self) -> bool {
        self.terms.iter().any(|term| term.0.role == Role::Phase)
    }

    /// Whether its fronts are curved or unevenly spaced.
    pub fn is_warped(&self) -> bool {
        self.radial.is_some()
            || self.terms.iter().any(|(key, _)| key.role == Role::Phase && key.degree() > 1)
    }

    /// The terms that it lacks and could take next: those within two degrees of one that it has.
    pub fn candidates(&self, dims: usize) -> Vec<Key> {
        let roles = &Role::ALL[..if self.oscillates() { 3 } else { 1 }];
        let mut from: BTreeSet<Key> = roles.iter().map(|role| role.constant()).collect();
        from.extend(self.keys().into_iter().filter(|key| key.role < Role::Centre));
        from.extend(roles.iter().flat_map(|role| (0..dims).map(|axis| role.along(axis))));
        let variables = (0..dims).chain(self.radial.map(|_| RADIUS));
        let moves: Vec<_> =
            variables.flat_map(|variable| [-2, -1, 0, 1, 2].map(|by| (variable, by))).collect();
        let own = self.keys();
        // Only terms that it has may rise by two.
        let near = |key: &Key| -> Vec<Key> {
            let settled = own.contains(key) || key.powers == 0;
            moves
                .iter()
                .filter(|(_, by)| settled || *by < 2)
                .filter_map(|&(variable, by)| key.raised(variable, by, dims))
                .collect()
        };
        let all: BTreeSet<Key> = from.iter().flat_map(near).collect();
        all.into_iter().filter(|key| !own.contains(key) && *key != Role::Decay.constant()).collect()
    }

    /// The phase at a point and its gradient there, without the radial polynomials.
    pub fn phase(&self, at: &Point) -> (f64, Point) {
        let value = |at: &Point| {
            let squares = (0..4).map(|a| {
                (self.get(Role::Scale.along(a)) * (at[a] - self.get(Role::Centre.along(a)))).powi(2)
            });
            let terms = self
                .terms
                .iter()
                .filter(|(key, _)| key.role == Role::Phase && key.power(RADIUS) == 0);
            let product = |key: &Key| {
                (0..4)
                    .map(|axis| crate::math::chebyshev(key.power(axis) as usize, at[axis]))
                    .product::<f64>()
            };
            squares.sum::<f64>().sqrt() + terms.map(|(key, size)| size * product(key)).sum::<f64>()
        };
        let moved =
            |axis: usize| std::array::from_fn(|it| at[it] + if it == axis { 1e-7 } else { 0.0 });
        (value(at), std::array::from_fn(|axis| (value(&moved(axis)) - value(at)) / 1e-7))
    }
}

/// The real numbers in some waves.
pub fn parameters(waves: &[Wave]) -> usize {
    waves.iter().map(|wave| wave.terms.len()).sum()
}
