//! Materials, and the poles that make their permittivity depend on frequency.
//!
//! Fields vary as exp(jωt). A material's relative permittivity is then
//!
//! ```text
//! ε(ω) = ε∞ + Σ χ(ω) + σ / (jωε₀)
//! ```
//!
//! where the sum is over its poles, and each [`Pole`] gives one susceptibility χ.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use num_complex::Complex64;

use crate::base::diagnostic::{Origin, plain_text};
use crate::base::units::EPSILON_0;

/// The conductivity from which a material counts as a metal, in S/m. It lies far from both brine,
/// which has 20 S/m, and the poorest metal, which has a million.
pub(super) const METAL_CONDUCTIVITY: f64 = 1e3;

/// The electrical, magnetic and diffusive properties of one material.
#[derive(Clone, Debug)]
pub(crate) struct Material {
    pub name: String,
    /// The relative permittivity. If there are poles, it is the value at infinite frequency, ε∞.
    pub permittivity: f64,
    /// The conductivity σ, in S/m. It is infinite for a perfect conductor.
    pub conductivity: f64,
    /// The relative permeability.
    pub permeability: f64,
    /// The magnetic loss, in Ω/m. It is infinite for a perfect magnetic conductor.
    pub magnetic_loss: f64,
    pub poles: Vec<Pole>,
    /// The diffusivity, in m²/s. Nothing diffuses through a material in which it is zero.
    pub diffusivity: f64,
    /// The value with which it starts a diffusion, if it does not take the scene's initial value.
    pub initial: Option<f64>,
    /// If this is false, its boundaries stay sharp even where an object asks to be smoothed.
    pub smoothable: bool,
    pub origin: Origin,
}

impl Material {
    /// The name of the material that fills the domain before anything is painted.
    pub const FREE_SPACE: &str = "free_space";
    /// The name of the built-in perfect electric conductor.
    pub const PEC: &str = "pec";
    /// The name of the built-in perfect magnetic conductor.
    pub const PMC: &str = "pmc";

    /// The name of every material of a map, other than its air and its metal.
    pub const MAP: &str = "map";

    /// Ten times the refractive index of water. A material with a higher index is not real ground,
    /// so it is taken to be the user's stand-in for a reflector.
    pub const REFLECTOR_INDEX: f64 = 90.0;

    /// A material with the properties of free space.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            permittivity: 1.0,
            conductivity: 0.0,
            permeability: 1.0,
            magnetic_loss: 0.0,
            poles: Vec::new(),
            diffusivity: 0.0,
            initial: None,
            smoothable: true,
            origin: Origin::default(),
        }
    }

    /// The materials that every scene has: free space first, then the perfect electric conductor
    /// and the perfect magnetic conductor.
    pub fn predefined() -> &'static [Self] {
        static PREDEFINED: LazyLock<[Material; 3]> = LazyLock::new(|| {
            [
                Material::new(Material::FREE_SPACE),
                Material {
                    conductivity: f64::INFINITY,
                    ..Material::new(Material::PEC)
                },
                Material {
                    magnetic_loss: f64::INFINITY,
                    ..Material::new(Material::PMC)
                },
            ]
        });
        &*PREDEFINED
    }

    /// What a picture or the window calls the material with this name.
    pub fn label(name: &str) -> String {
        match name {
            Self::FREE_SPACE => "air".to_owned(),
            Self::PEC => "metal".to_owned(),
            Self::PMC => "magnetic conductor".to_owned(),
            _ => plain_text(&name.replace('_', " ")),
        }
    }

    pub fn is_perfect_conductor(&self) -> bool {
        self.conductivity.is_infinite()
    }

    /// Whether it conducts so well that no radar wave enters it.
    pub fn is_metal(&self) -> bool {
        self.conductivity >= METAL_CONDUCTIVITY
    }

    /// Whether it may be averaged with its neighbours at a boundary. A perfect conductor never is,
    /// and a material with poles only if the scene asks for `dispersive_smoothing`.
    pub fn allows_smoothing(&self, dispersive_smoothing: bool) -> bool {
        self.smoothable
            && self.conductivity.is_finite()
            && self.magnetic_loss.is_finite()
            && (self.poles.is_empty() || dispersive_smoothing)
    }

    /// The real part of the relative permittivity at a frequency in Hz: ε∞ + Re Σ χ.
    pub fn permittivity_at(&self, frequency: f64) -> f64 {
        self.permittivity + self.susceptibility(frequency).re
    }

    /// The conductivity, in S/m, that gives the material's whole loss at a frequency in Hz:
    /// σ - ωε₀ Im Σ χ.
    pub fn conductivity_at(&self, frequency: f64) -> f64 {
        let of_free_charges: f64 = self.poles.iter().map(|pole| pole.conductivity()).sum();
        let of_relaxation = -TAU * frequency * EPSILON_0 * self.susceptibility(frequency).im;
        self.conductivity + of_free_charges + of_relaxation
    }

    /// The sum of the poles' susceptibilities χ at a frequency in Hz.
    fn susceptibility(&self, frequency: f64) -> Complex64 {
        let poles = self.poles.iter();
        poles.map(|pole| pole.susceptibility(frequency)).sum()
    }

    /// The refractive index √(εr μr) at a frequency in Hz. Here εr is the real part of the
    /// permittivity, but at least 1. The conductivity and the magnetic loss are left out.
    pub fn refractive_index(&self, frequency: f64) -> f64 {
        (self.permittivity_at(frequency).max(1.0) * self.permeability).sqrt()
    }
}

/// One term χ(ω) of a permittivity that depends on frequency.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pole {
    /// A relaxation, such as that of water: χ(ω) = Δε / (1 + jωτ).
    Debye {
        /// Δε, which is how much the pole adds to the permittivity at zero frequency.
        strength: f64,
        /// τ, in seconds.
        relaxation_time: f64,
    },
    /// A resonance: χ(ω) = Δε ω₀² / (ω₀² + 2jωδ - ω²), with ω₀ = 2π f₀.
    Lorentz {
        /// Δε, which is how much the pole adds to the permittivity at zero frequency.
        strength: f64,
        /// The resonant frequency f₀, in Hz.
        frequency: f64,
        /// δ, in 1/s.
        damping: f64,
    },
    /// Free charges, as in a plasma: χ(ω) = ωp² / (jωγ - ω²), with ωp = 2π fp.
    Drude {
        /// The plasma frequency fp, in Hz.
        frequency: f64,
        /// The collision rate γ, in 1/s.
        damping: f64,
    },
}

/// One term Re(W exp(q t)) of the susceptibility χ(t).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PoleTerm {
    /// The weight W, in 1/s.
    pub weight: Complex64,
    /// The rate q, in 1/s.
    pub rate: Complex64,
}

impl Pole {
    /// The weight W and the rate q, both in 1/s, that give the pole's response in time as
    /// χ(t) = Re(W exp(q t)).
    ///
    /// - Debye: W = Δε / τ and q = -1 / τ.
    /// - Lorentz: W = -j Δε ω₀² / β and q = -δ + jβ, where β = √(ω₀² - δ²).
    /// - Drude: W = -ωp² / γ and q = -γ.
    ///
    /// The response of a Drude pole also has a constant part, which [`Self::conductivity`] gives.
    pub fn exponential(self) -> PoleTerm {
        match self {
            Self::Debye {
                strength,
                relaxation_time,
            } => {
                let weight = strength / relaxation_time;
                let rate = -1.0 / relaxation_time;
                PoleTerm {
                    weight: weight.into(),
                    rate: rate.into(),
                }
            }
            Self::Lorentz {
                strength,
                frequency,
                damping,
            } => {
                let omega = TAU * frequency;
                let beta = (omega * omega - damping * damping).sqrt();
                let weight = Complex64::new(0.0, -omega * omega * strength / beta);
                let rate = Complex64::new(-damping, beta);
                PoleTerm { weight, rate }
            }
            Self::Drude { frequency, damping } => {
                let weight = -(TAU * frequency).powi(2) / damping;
                let rate = -damping;
                PoleTerm {
                    weight: weight.into(),
                    rate: rate.into(),
                }
            }
        }
    }

    /// The part of a Drude pole's response that never decays. It acts as a conductivity of
    /// ε₀ ωp² / γ, in S/m. The other poles have no such part.
    pub fn conductivity(self) -> f64 {
        match self {
            Self::Drude { frequency, damping } => EPSILON_0 * (TAU * frequency).powi(2) / damping,
            Self::Debye { .. } | Self::Lorentz { .. } => 0.0,
        }
    }

    /// χ at a frequency in Hz, without the part that [`Self::conductivity`] gives. It is the
    /// Laplace transform of Re(W exp(q t)) at s = jω.
    pub fn susceptibility(self, frequency: f64) -> Complex64 {
        let PoleTerm { weight, rate } = self.exponential();
        let s = Complex64::new(0.0, TAU * frequency);
        (weight / (s - rate) + weight.conj() / (s - rate.conj())) / 2.0
    }
}
