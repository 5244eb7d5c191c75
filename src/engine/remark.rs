//! What a run tells the user while it works.

use std::fmt;
use std::sync::Arc;

/// Something that the user should know, but that does not stop the run.
#[derive(Clone, Debug)]
pub(crate) enum Remark {
    /// No GPU can be used for this reason, so the CPU is used instead.
    FallbackToCpu { reason: String },
    /// CUDA cannot be used for this reason, so this adapter is used instead.
    FallbackToAdapter { adapter: String, reason: String },
    /// Kernels are being compiled, which can take some seconds.
    Compiling {
        program: &'static str,
        device: String,
    },
    /// Compiled kernels could not be stored for later runs.
    NotCached { reason: String },
    /// This trace, counted from 0, grows by itself.
    GrowingTrace { trace: usize },
    /// The run goes ahead, but its result may not be what was meant.
    Doubt { warning: String },
}

/// A function that is called with each remark, from any thread.
pub(crate) type Listener = Arc<dyn Fn(&Remark) + Send + Sync>;

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FallbackToCpu { reason } => write!(f, "running on the CPU: {reason}"),
            Self::FallbackToAdapter { adapter, reason } => {
                write!(f, "running on {adapter}: {reason}")
            }
            Self::Compiling { program, device } => write!(
                f,
                "compiling kernels ({program}) for the {device}; later runs will find them cached"
            ),
            Self::NotCached { reason } => write!(
                f,
                "the compiled kernels could not be cached ({reason}); set GROUNDWAVE_CACHE to a \
                 folder that can be written"
            ),
            Self::Doubt { warning } => write!(f, "warning: {warning}"),
            Self::GrowingTrace { trace } => write!(
                f,
                "warning: trace {} keeps growing although no source feeds it, so the model is \
                 unstable and its traces are wrong; keep materials with poles out of the PML, use \
                 the PML's default settings, or lower the stability factor",
                trace + 1
            ),
        }
    }
}
