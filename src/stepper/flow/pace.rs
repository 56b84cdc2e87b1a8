//! How long a step of flow may be.
//!
//! A speed here is the cells crossed along both axes in unit time, times [`Mesh::unit`].
//!
//! [`Mesh::unit`]: crate::stepper::mesh::Mesh::unit

/// The cells that flow may cross in a step, without slowed ripples and with them. More would cost
/// more in cells than it saves in steps.
const COURANT: [f64; 2] = [0.06, 0.14];
/// The cutoff of [`inertia`] times the Courant number. No wave then turns by more than 0.6 in a
/// step, and the step is stable up to 0.63.
///
/// [`inertia`]: super::forms::inertia
const CUTOFF: f64 = 0.94;
/// Viscosity alone keeps a step stable, on any cells, up to this times viscosity over speed squared.
const VISCOUS: f64 = 0.4;

#[derive(Clone, Copy)]
pub struct Pace {
    pub unit: f64,
    pub viscosity: f64,
}

impl Pace {
    /// The longest step that is stable at a speed, and worth taking at a tolerance.
    pub fn step(self, speed: f64, tolerance: f64) -> f64 {
        self.courant_step(speed, tolerance).max(self.viscous_step(speed))
    }

    pub fn courant_step(self, speed: f64, tolerance: f64) -> f64 {
        let worthwhile = COURANT[1] * (100.0 * tolerance).powf(1.0 / 6.0);

        worthwhile.clamp(COURANT[0], COURANT[1]) * self.unit / speed
    }

    pub fn viscous_step(self, speed: f64) -> f64 {
        VISCOUS * self.viscosity / (speed * speed)
    }

    /// The cutoff for steps at an expected speed, and the greatest speed that is then stable.
    pub fn cutoff_and_limit(self, time_step: f64, expected: f64) -> (f64, f64) {
        let viscous = (VISCOUS * self.viscosity / time_step).sqrt();
        let courant = if expected <= viscous { 0.0 } else { expected * time_step / self.unit };
        let courant = courant.max(COURANT[0]);
        (CUTOFF / courant, viscous.max(courant * self.unit / time_step))
    }
}
