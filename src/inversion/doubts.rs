//! The reasons why an inversion's result may not be trusted. Each is a sentence for the user.

use super::observed::Observed;
use super::start::Start;
use super::unknowns::Unknowns;
use crate::base::error::{Error, Result};
use crate::base::spectrum::spectrum;
use crate::base::units::{LIGHT_SPEED, duration, metres, round_down, si_digits, significant};
use crate::scene::{FEW_CELLS, bounds};

/// The start is too far off if it misses more than this share of the traces by half a period.
const MOST_SKIPPED: f64 = 0.1;
/// It is also too far off if it leaves more than this share of the data's energy unexplained.
const MOST_START_MISFIT: f64 = 0.8;
/// A result that leaves more than this share of the data's energy unexplained is doubtful.
const MOST_MISFIT: f64 = 0.25;
/// The survey hardly sees a cell whose sensitivity is under this fraction of the median.
const FAINT: f64 = 0.2;
/// Fewer such cells than this share are not worth a warning.
const LEAST_UNSEEN: f64 = 0.02;
/// The frequencies of the start's wavelet and of the data may differ by this factor.
const MOST_FREQUENCY_RATIO: f64 = 2.0;
/// A time window that cuts off more than this share of the data's energy is doubtful.
const MOST_CUT_OFF: f64 = 0.2;
/// With more than this share cut off, what is left is only the onset of the first arrival.
const NOTHING_LEFT: f64 = 0.95;
/// A fitted wavelet with more than this share of its energy outside the time window is not whole.
const MOST_OUTSIDE: f64 = 0.02;
/// Fewer cells on a bound than this share are not worth a warning.
const LEAST_BOUNDED: f64 = 0.01;

fn percent(share: f64) -> String {
    format!("{:.0} %", 100.0 * share)
}

pub(super) fn traces_left_out(observed: &Observed) -> Option<String> {
    let recorded = observed.left_out + observed.traces.len();
    (observed.left_out > 0).then(|| {
        format!(
            "the antennas of {} of the {recorded} traces lie outside the start or in its PML, so \
             those traces are left out",
            observed.left_out
        )
    })
}

/// The data are taken to come `delay` seconds later than the start's traces. It is an error if the
/// window leaves nothing to invert.
pub(super) fn window_too_short(
    start: &Start,
    observed: &Observed,
    delay: f64,
) -> Result<Option<String>> {
    let window = start.wavelet.len() as f64 * start.scene.time_step();
    // The traces fade out before the end. A window that is too short also feigns a positive delay.
    let share_cut_off =
        |delay: f64| observed.share_after(window + delay - 0.5 / observed.frequency);
    let share = share_cut_off(delay.min(0.0));
    if share <= MOST_CUT_OFF || window + delay.min(0.0) >= 0.98 * observed.duration() {
        return Ok(None);
    }
    let message = format!(
        "the start's time window of {} cuts off {} of the data's energy, which the inversion and \
         its misfit then leave out; give it a `time_window` of {}",
        duration(window),
        percent(share),
        duration(observed.duration() - delay.min(0.0))
    );
    match share_cut_off(delay) > NOTHING_LEFT {
        true => Err(Error::Request(message)),
        false => Ok(Some(message)),
    }
}

pub(super) fn poles_not_kept(start: &Start) -> Option<String> {
    (start.ground.relaxation_times().len() > 0).then(|| {
        format!(
            "the result's maps give the permittivity and the conductivity at {}, and its scene has \
             no Debye poles, so running it will not give the predicted traces",
            si_digits(start.scene.ground_frequency(), "Hz", 3)
        )
    })
}

/// `share` is that of the fitted wavelet's energy which lies outside the time window.
pub(super) fn wavelet_cut_off(share: f64) -> Option<String> {
    (share > MOST_OUTSIDE).then(|| {
        format!(
            "{} of the fitted wavelet lies outside the time window, as it does if the data begin at \
             time zero; the saved wavelet lacks that part, so running the result will not give the \
             predicted traces",
            percent(share)
        )
    })
}

/// `share` is that of the free cells whose permittivity has moved to one of its bounds.
pub(super) fn held_by_bounds(share: f64) -> Option<String> {
    (share > LEAST_BOUNDED).then(|| {
        format!(
            "the permittivity of {} of the ground has ended on one of its bounds, so the data call \
             for values beyond them",
            percent(share)
        )
    })
}

/// `share` is that of the traces which the start misses by more than half a period, and `misfit` is
/// the start's own.
pub(super) fn start_too_far_off(share: f64, misfit: f64) -> Option<String> {
    (share > MOST_SKIPPED || misfit > MOST_START_MISFIT).then(|| {
        format!(
            "the start may be too far off: it misses {} of the traces by more than half a period, \
             and leaves {} of their energy unexplained, so the inversion may match the wrong \
             cycles; bring its velocity closer to that of the first arrivals",
            percent(share),
            percent(misfit.min(1.0))
        )
    })
}

pub(super) fn poor_fit(misfit: f64) -> Option<String> {
    (misfit > MOST_MISFIT).then(|| {
        format!(
            "the result leaves {} of the data's energy unexplained, so the start was too far off, \
             the data are noisy, or a 2D model cannot give them",
            percent(misfit.min(1.0))
        )
    })
}

/// `band` is the highest that the data call for, in hertz.
pub(super) fn grid_too_coarse(start: &Start, band: f64) -> Option<String> {
    let [width, height] = start.scene.domain.cell;
    let slowest = start
        .velocity
        .min(LIGHT_SPEED / start.ground.highest_permittivity().sqrt());
    let wavelength = slowest / band;
    let cells = wavelength / width.max(height);
    (cells < FEW_CELLS).then(|| {
        format!(
            "the grid is too coarse for the data: at {} a wavelength in the start is only {} cells \
             long, which slows the simulated waves and so lowers the permittivity; use cells of {} \
             or less, or lower bands",
            si_digits(band, "Hz", 3),
            significant(cells, 2),
            metres(round_down(wavelength / FEW_CELLS))
        )
    })
}

pub(super) fn other_frequency(start: &Start, observed: &Observed) -> Option<String> {
    let amplitudes = spectrum(&start.wavelet, start.scene.time_step());
    // A dipole radiates the derivative of its current.
    let by_radiated = |a: &[f64; 2], b: &[f64; 2]| (a[0] * a[1]).total_cmp(&(b[0] * b[1]));
    let [own, _] = amplitudes.into_iter().max_by(by_radiated)?;
    let ratio = own / observed.frequency;
    (ratio.max(1.0 / ratio) > MOST_FREQUENCY_RATIO).then(|| {
        format!(
            "the start's pulse is centred on {}, but the data are on {}; give it their frequency, \
             since only what it holds can be fitted",
            si_digits(own, "Hz", 2),
            si_digits(observed.frequency, "Hz", 2)
        )
    })
}

pub(super) fn common_offset(observed: &Observed) -> Option<String> {
    let offset = |(source, receiver): (&[f64; 2], &[f64; 2])| {
        (receiver[0] - source[0]).hypot(receiver[1] - source[1])
    };
    let mut offsets = observed.sources.iter().zip(&observed.receivers).map(offset);
    let first = offsets.next()?;
    let is_common =
        observed.receivers_per_shot() == 1 && offsets.all(|own| (own - first).abs() < 1e-6);
    is_common.then(|| {
        "common-offset data hardly constrain the velocity, so the result shows where the ground \
         changes, but its mean permittivity is mostly the start's"
            .to_owned()
    })
}

pub(super) fn unseen_cells(sensitivity: &[f64], unknowns: &Unknowns) -> Option<String> {
    let grid = &unknowns.grid;
    let free = || (0..sensitivity.len()).filter(|&cell| unknowns.is_free[cell]);
    let unseen = free().filter(|&cell| sensitivity[cell] < FAINT).count();
    let share = unseen as f64 / free().count() as f64;
    if share < LEAST_UNSEEN {
        return None;
    }
    let corner = |cell: usize| {
        grid.metres([cell % grid.cells[0], cell / grid.cells[0]].map(|index| index as i64))
    };
    let seen = Vec::from_iter(
        free()
            .filter(|&cell| sensitivity[cell] >= FAINT)
            .map(corner),
    );
    if seen.is_empty() {
        return Some(
            "the survey sees none of the ground within the start's time window".to_owned(),
        );
    }
    let [[left, bottom], [right, top]] = bounds(&seen).map(|corner| corner.map(metres));
    Some(format!(
        "the survey hardly sees {} of the ground, where the result is mostly the start; those cells \
         have a sensitivity under {FAINT}, and the others lie within x = {left} to {right} and \
         y = {bottom} to {top}",
        percent(share)
    ))
}
