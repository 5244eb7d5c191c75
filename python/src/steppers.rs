//! A radar shot and a diffusion, which Python advances step by step.

use std::time::{Duration, Instant};

use groundwave::{Component, Error, Kernel, Result};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::arrays::array;
use crate::errors::{exception, parse};
use crate::jobs::{Control, Run};
use crate::scenes::Scene;
use crate::shared::Shared;

/// A call to the device that is quicker than this is followed by one of twice the steps.
const QUICK_CALL: Duration = Duration::from_millis(40);
/// The steps of the first call. It is a whole number of passes of every kernel.
const FIRST_STEPS: usize = 24;

/// Takes `steps` steps by calls of `advance`, each brief enough for Ctrl-C to be heeded.
fn advance_in_calls<T: Send + 'static>(
    py: Python,
    run: &Run,
    shared: &Shared<T>,
    steps: usize,
    advance: fn(&mut T, usize) -> Result<()>,
) -> PyResult<()> {
    let shared = shared.clone();
    let in_calls = move |value: &mut T, control: &Control| {
        let mut done = 0;
        let mut per_call = FIRST_STEPS;
        while done < steps {
            let count = per_call.min(steps - done);
            let start = Instant::now();
            advance(value, count)?;
            done += count;
            if start.elapsed() < QUICK_CALL {
                per_call *= 2;
            } else if start.elapsed() > 4 * QUICK_CALL {
                per_call = per_call.div_ceil(2);
            }
            control.report(done as f64 / steps as f64)?;
        }
        Ok(())
    };
    run.watch(py, move |control| {
        shared.unless_busy(|value| in_calls(value, control))
    })
}

#[pyclass(frozen, module = "groundwave._core")]
pub struct Simulation(Shared<groundwave::Simulation>);

#[pymethods]
impl Simulation {
    #[new]
    fn new(py: Python, run: Run, scene: Scene) -> PyResult<Self> {
        let simulation = run.on_device(py, move |context| context.simulation(&scene.0))?;
        Ok(Self(Shared::new(simulation)))
    }

    fn step(&self) -> PyResult<usize> {
        self.0.now(|simulation| simulation.step())
    }

    fn kernel(&self) -> PyResult<String> {
        self.0.now(|simulation| simulation.kernel().to_string())
    }

    fn set_kernel(&self, name: &str) -> PyResult<()> {
        let kernel: Kernel = parse("kernel", name)?;
        let set = |simulation: &mut groundwave::Simulation| {
            if let Some(reason) = simulation.why_unavailable(kernel) {
                return Err(Error::Request(format!(
                    "`kernel` cannot be `{name}`: {reason}"
                )));
            }
            simulation.set_kernel(kernel);
            Ok(())
        };
        self.0.now(set)?.map_err(exception)
    }

    fn restart(&self, py: Python, trace: usize) -> PyResult<()> {
        self.0
            .as_job(py, move |simulation| simulation.restart(trace))
    }

    fn advance(&self, py: Python, run: Run, steps: usize) -> PyResult<()> {
        advance_in_calls(py, &run, &self.0, steps, groundwave::Simulation::advance)
    }

    /// The three components that the mode has, each as `[y, x]`.
    fn fields<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Bound<'py, PyAny>)>> {
        use Component::{Ex, Ey, Ez, Hx, Hy, Hz};
        let snapshot = self.0.as_job(py, |simulation| simulation.snapshot())?;
        let [columns, rows] = snapshot.cells();
        let mut fields = Vec::new();
        for component in [Ex, Ey, Ez, Hx, Hy, Hz] {
            if let Some(values) = snapshot.values(component) {
                fields.push((component.to_string(), array(py, values, &[rows, columns])?));
            }
        }
        Ok(fields)
    }

    fn trace<'py>(
        &self,
        py: Python<'py>,
        receiver: usize,
        component: &str,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let component = parse("component", component)?;
        let read = move |one: &mut groundwave::Simulation| one.trace(receiver, component);
        Ok(PyArray1::from_vec(py, self.0.as_job(py, read)?))
    }
}

#[pyclass(frozen, module = "groundwave._core")]
pub struct Diffuser {
    shared: Shared<groundwave::Diffuser>,
    #[pyo3(get)]
    quantity: String,
    #[pyo3(get)]
    unit: String,
    #[pyo3(get)]
    time_step: f64,
    #[pyo3(get)]
    steps: usize,
    #[pyo3(get)]
    reading_interval: f64,
}

#[pymethods]
impl Diffuser {
    #[new]
    fn new(py: Python, run: Run, scene: Scene) -> PyResult<Self> {
        let diffuser = run.on_device(py, move |context| context.diffuser(&scene.0))?;
        Ok(Self {
            quantity: diffuser.quantity().to_owned(),
            unit: diffuser.unit().to_owned(),
            time_step: diffuser.time_step(),
            steps: diffuser.steps(),
            reading_interval: diffuser.reading_interval(),
            shared: Shared::new(diffuser),
        })
    }

    fn step(&self) -> PyResult<usize> {
        self.shared.now(|diffuser| diffuser.step())
    }

    fn advance(&self, py: Python, run: Run, steps: usize) -> PyResult<()> {
        advance_in_calls(py, &run, &self.shared, steps, groundwave::Diffuser::advance)
    }

    /// The value of each cell, row by row from the bottom.
    fn field<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let values = self.shared.as_job(py, |diffuser| diffuser.field())?;
        Ok(PyArray1::from_vec(py, values))
    }

    fn readings(&self) -> PyResult<Vec<Vec<f64>>> {
        self.shared.now(|diffuser| diffuser.readings().to_vec())
    }
}
