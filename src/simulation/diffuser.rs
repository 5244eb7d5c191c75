//! The library's view of a scene's diffusion.

use super::context::Context;
use super::diffusion::DiffusionSimulation;
use super::options::Options;
use super::stepper::Stepper;
use crate::base::error::Result;
use crate::engine::{Device, Kernel, Timing};
use crate::model::PreparedScene;
use crate::scene::Scene;

/// The diffusion of heat or water that a scene's `[diffusion]` table describes, as it is computed.
/// It can be stepped, inspected, and handed to another kernel at any step.
pub struct Diffuser(DiffusionSimulation);

impl Context {
    /// Builds a scene's diffusion on this device, in its initial state.
    pub fn diffuser(&self, scene: &Scene) -> Result<Diffuser> {
        let scene = PreparedScene::new(scene.clone());
        Ok(Diffuser(DiffusionSimulation::new(self, &scene)?))
    }
}

impl Diffuser {
    /// Opens a device and calls [`Context::diffuser`] on it.
    pub fn new(scene: &Scene, options: &Options) -> Result<Self> {
        Context::new(options)?.diffuser(scene)
    }

    /// What diffuses, such as "temperature".
    pub fn quantity(&self) -> &str {
        &self.0.diffusion.quantity
    }

    /// The unit of [`Self::field`] and [`Self::readings`], as the scene names it.
    pub fn unit(&self) -> &str {
        &self.0.diffusion.unit
    }

    /// The device in use. It is never [`Device::Auto`].
    pub fn device(&self) -> Device {
        self.0.context().device()
    }

    /// The kernel in use. It is never [`Kernel::Auto`].
    pub fn kernel(&self) -> Kernel {
        self.0.kernel()
    }

    /// Hands the next steps to another kernel. Diffusion has `naive`, `shared` and `blocked`, and
    /// takes `blocked` in place of any other.
    pub fn set_kernel(&mut self, kernel: Kernel) {
        self.0.set_kernel(kernel);
    }

    /// The time step, in seconds.
    pub fn time_step(&self) -> f64 {
        self.0.timeline().time_step
    }

    /// The number of steps in the scene's whole duration.
    pub fn steps(&self) -> usize {
        self.0.timeline().steps
    }

    /// The number of steps taken so far.
    pub fn step(&self) -> usize {
        self.0.step()
    }

    /// The time that has been reached, in seconds.
    pub fn time(&self) -> f64 {
        self.0.time()
    }

    /// Whether the scene's duration has ended.
    pub fn is_finished(&self) -> bool {
        self.0.steps_left() == 0
    }

    /// Takes this many steps, or as many as are left.
    pub fn advance(&mut self, steps: usize) -> Result<()> {
        self.0.run(steps, Timing::Off)?;
        Ok(())
    }

    /// Returns to the initial state.
    pub fn restart(&mut self) -> Result<()> {
        self.0.rewind()
    }

    /// The value of each of the scene's cells, row by row from the bottom. It is an error if one is
    /// not finite.
    pub fn field(&self) -> Result<Vec<f64>> {
        Ok(self.0.field()?.iter().collect())
    }

    /// For each of the scene's probes, its value at the start and after each
    /// [`Self::reading_interval`] so far.
    pub fn readings(&self) -> &[Vec<f64>] {
        &self.0.readings
    }

    /// The time between two readings of a probe, in seconds.
    pub fn reading_interval(&self) -> f64 {
        self.0.timeline().stride as f64 * self.time_step()
    }
}
