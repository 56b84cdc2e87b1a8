//! The equations.

use serde::{Deserialize, Serialize};

/// An equation with its material.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Physics {
    /// `u_tt = speed^2 laplacian(u) - damping u_t + source`.
    Wave {
        /// Length over time.
        speed: f64,
        /// One over time.
        damping: f64,
    },
    /// `u_t = diffusivity laplacian(u) + source`.
    Heat {
        /// Area over time.
        diffusivity: f64,
    },
    /// Incompressible Navier-Stokes.
    Flow {
        /// The kinematic one.
        viscosity: f64,
        /// It scales pressure and forces.
        density: f64,
    },
}

impl Physics {
    /// `"wave"`, `"heat"` or `"flow"`.
    pub fn name(self) -> &'static str {
        Pde::from(self).name()
    }

    /// The names of the fields of a frame.
    pub fn quantities(self) -> &'static [&'static str] {
        match self {
            Self::Wave { .. } => &["u", "v"],
            Self::Heat { .. } => &["u"],
            Self::Flow { .. } => &["vx", "vy", "p", "vorticity"],
        }
    }

    pub(crate) fn is_flow(self) -> bool {
        matches!(self, Self::Flow { .. })
    }
}

/// An equation, without its material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Pde {
    /// The damped wave equation.
    Wave,
    /// The heat equation.
    Heat,
    /// Incompressible Navier-Stokes.
    Flow,
}

impl Pde {
    /// `"wave"`, `"heat"` or `"flow"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Wave => "wave",
            Self::Heat => "heat",
            Self::Flow => "flow",
        }
    }

    /// The derivatives of the field that have inertia: flow's is a stream function.
    pub(crate) fn order(self) -> usize {
        usize::from(self == Self::Flow)
    }
}

impl From<Physics> for Pde {
    fn from(physics: Physics) -> Self {
        match physics {
            Physics::Wave { .. } => Self::Wave,
            Physics::Heat { .. } => Self::Heat,
            Physics::Flow { .. } => Self::Flow,
        }
    }
}
