//! What the window, the pictures and the benchmarks need from any simulation, whether of a wave or
//! of diffusion.

use std::sync::Arc;

use super::context::Context;
use crate::base::error::Result;
use crate::base::precision::Values;
#[cfg(feature = "window")]
use crate::engine::Resources;
use crate::engine::profile::{KernelProfile, Statistics};
use crate::engine::{Kernel, Timing, Viewport, Work};
use crate::model::{Marker, Model, PreparedScene};
use crate::scene::{Scene, Timeline};

/// A copy on the host of everything that changes as a simulation runs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SavedState {
    pub step: usize,
    pub values: Values,
}

/// One of the arrays that can be shown, such as Ez or temperature.
#[derive(Clone, Debug)]
pub(crate) struct Quantity {
    pub name: String,
    pub unit: String,
    /// The least and greatest value for a colour scale. It is `None` for a wave's field, whose
    /// scale is symmetric about zero.
    pub range: Option<[f64; 2]>,
}

/// A simulation of a scene that can be stepped, shown, saved and timed.
pub(crate) trait Stepper: Send {
    fn prepared(&self) -> &PreparedScene;

    fn context(&self) -> &Context;

    fn timeline(&self) -> Timeline;

    /// The arrays that it can show. [`Self::view`] takes an index into this list.
    fn quantities(&self) -> Vec<Quantity>;

    /// Where its receivers or probes are, in their order, and then its sources.
    fn markers(&self) -> Vec<Marker>;

    /// The additions and multiplications in one cell update outside the PML.
    #[cfg(feature = "window")]
    fn operations_per_update(&self) -> f64;

    /// The kernels that this kind of simulation has, from the plainest to the fastest.
    fn kernels(&self) -> &'static [Kernel];

    /// Why one of [`Self::kernels`] cannot run this scene on this device, if it cannot.
    fn refusal(&self, _kernel: Kernel) -> Option<String> {
        None
    }

    /// Those of [`Self::kernels`] that can run this scene on this device.
    fn usable_kernels(&self) -> Vec<Kernel> {
        let kernels = self.kernels().iter().copied();
        kernels
            .filter(|&kernel| self.refusal(kernel).is_none())
            .collect()
    }

    /// The current kernel. It is never `Auto`.
    fn kernel(&self) -> Kernel;

    /// Hands the next steps to one of [`Self::usable_kernels`], or to `Auto`.
    fn set_kernel(&mut self, kernel: Kernel);

    /// Compiles the kernel if need be, and returns the number of steps that it takes in one pass.
    fn prepare(&mut self) -> Result<usize>;

    /// What each pass of the kernel occupies of a GPU. The list is empty on a CPU.
    #[cfg(feature = "window")]
    fn resources(&mut self) -> Result<Vec<Resources>>;

    /// The bytes that the kernel works on.
    fn working_set(&self) -> usize;

    /// The number of steps taken so far.
    fn step(&self) -> usize;

    /// Returns to step 0. From there on, no cell is skipped.
    fn rewind(&mut self) -> Result<()>;

    /// Takes this many steps, or as many as are left.
    fn run(&mut self, steps: usize, timing: Timing) -> Result<Work>;

    fn save(&self) -> Result<SavedState>;

    fn load(&mut self, state: &SavedState) -> Result<()>;

    /// A state at step 0 with a random value in every cell. Checks start from it, because an error
    /// cannot hide in it as it can in a field that is mostly zero.
    fn noise_state(&self) -> SavedState;

    /// Reduces a quantity to pixels, row by row from the bottom.
    fn view(&self, quantity: usize, viewport: Viewport) -> Result<Vec<f32>>;

    /// What one receiver or probe has recorded of each quantity, from sample `from` on.
    #[cfg(feature = "window")]
    fn recorded(&self, receiver: usize, from: usize) -> Result<Vec<Vec<f64>>>;

    fn scene(&self) -> &Scene {
        self.prepared().scene()
    }

    fn model(&self) -> &Arc<Model> {
        self.prepared().model()
    }

    fn steps_left(&self) -> usize {
        self.timeline().steps - self.step()
    }

    /// The median bandwidth of a memory copy as large as the working set, in bytes read plus bytes
    /// written per second.
    fn copy_rate(&self, repeats: usize) -> Result<f64> {
        let rates = self
            .context()
            .backend()
            .copy_rates(self.working_set(), repeats)?;
        Ok(Statistics::of(rates).median)
    }

    /// Loads `start`, takes `steps` steps with `kernel`, and returns the state that results.
    fn state_after(
        &mut self,
        kernel: Kernel,
        start: &SavedState,
        steps: usize,
    ) -> Result<SavedState> {
        self.set_kernel(kernel);
        self.load(start)?;
        self.run(steps, Timing::Off)?;
        self.save()
    }

    /// Times this many passes of the kernel, after two to warm up.
    fn profile(&mut self, passes: usize) -> Result<KernelProfile> {
        let depth = self.prepare()?;
        self.context().backend().warm_up()?;
        let copy_rate = self.copy_rate(passes)?;
        self.run(2 * depth, Timing::Off)?;
        let work = self.run(passes * depth, Timing::EachPass)?;
        Ok(KernelProfile::new(&work.passes, copy_rate))
    }
}
