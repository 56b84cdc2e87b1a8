//! How many passes a stage gets. A network is weaker in some corner of any scene, and what it leaves
//! unsolved there would grow from step to step, so the last pass is watched.

/// The share of its residual that a stage may leave, and the share with which a run has diverged.
/// A step of waves or heat magnifies it about a hundredfold, and one of flow threefold.
const LEFT: [[f64; 2]; 2] = [[0.005, 0.05], [0.4, f64::INFINITY]];
const MAX_SPARE: usize = 4;
/// A pass that should have taken less than this share of its change has overshot. From then on, all
/// take the second share.
const OVERSHOT: f64 = 0.56;
const CAUTIOUS: f32 = 0.7;

pub struct Pace {
    /// The network's own passes.
    passes: usize,
    /// Those that follow them, and the least number of those.
    pub spare: usize,
    least: usize,
    /// The share of each change that is taken.
    pub gain: f32,
    is_flow: bool,
}

impl Pace {
    pub fn new(passes: usize, is_flow: bool, has_movers: bool) -> Self {
        // Where a solid has just been, flow's guess is poor.
        let least = if is_flow && has_movers { 2 } else { 0 };
        Self { passes, spare: least, least, gain: 1.0, is_flow }
    }

    /// Adjusts to the sums of `shaders/neural/commit.wgsl`, and tells whether that will do.
    pub fn keep_up(&mut self, [energy, work, before, after]: [f64; 4]) -> bool {
        if before < 1e-30 {
            return true;
        }
        let [wanted, most] = LEFT[usize::from(self.is_flow)];
        if work < OVERSHOT * energy && self.gain == 1.0 {
            (self.gain, self.spare, self.least) = (CAUTIOUS, MAX_SPARE, 2);
            return true;
        }
        let left = |spare: usize| (after / before).sqrt().powi((self.passes + spare) as i32);
        // Flow's guess carries an overshoot on, unless a second one undoes it.
        let mut choices = (self.least..MAX_SPARE).step_by(1 + usize::from(self.is_flow));
        self.spare = choices.find(|&it| left(it) < wanted).unwrap_or(MAX_SPARE);
        work > f64::from(self.gain) * energy / 2.0 && left(self.spare) < most
    }
}
