//! Makes a scene whose survey is that of a measured line.

use std::f64::consts::SQRT_2;
use std::fmt::Write;

use crate::base::error::{Error, Result};
use crate::base::units::{LIGHT_SPEED, metres, round_down, round_to_digits, tidy};
use crate::processing::{Bscan, Dataset, HorizontalAxis, ProcessingSettings, median};
use crate::scene::{Hyperbola, Scene, Signal, Table};

/// The cells in a wavelength at the pulse's centre frequency. That leaves ten at its highest.
const CELLS_PER_WAVELENGTH: f64 = 28.0;
/// The cells between an antenna and each edge of the domain, which include the PML.
const MARGIN: f64 = 20.0;
/// A pipe of unknown size has a radius of this many cells.
const LEAST_RADIUS: f64 = 2.0;
/// The conductivity that the ground starts with, in siemens a metre.
const CONDUCTIVITY: f64 = 0.005;
/// A longer line would take hours to simulate, so the user is asked for a section of it.
const MOST_CELLS_ALONG: f64 = 20_000.0;
/// How the scene's radargram and the measured one are processed at first. The direct wave is
/// removed, because a real antenna is shielded against its own.
const STEPS: &str = "dewow,3d-to-2d,time-zero,background";

/// A scene for the section of the dataset that the settings choose, with their velocity and layers.
/// Without a velocity, it takes the median of the picks'. Each pick in that section becomes a metal
/// pipe, at the depth that gives the time of its apex in that ground.
pub(crate) fn scene_of_line(
    dataset: &Dataset,
    settings: &ProcessingSettings,
    picks: &[Hyperbola],
    has_measured_pulse: bool,
) -> Result<Scene> {
    let [from, to] = settings
        .section
        .unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
    let picks = &Vec::from_iter(
        picks
            .iter()
            .copied()
            .filter(|pick| (from..=to).contains(&pick.place)),
    );
    let velocities = Vec::from_iter(picks.iter().map(|pick| pick.velocity));
    let of_picks = (!picks.is_empty()).then(|| median(velocities));
    let settings = ProcessingSettings {
        velocity: settings.velocity.or(of_picks),
        is_thinned: false,
        ..settings.clone()
    };
    let mut line = dataset.raw(&settings)?;
    if line.horizontal_axis != HorizontalAxis::Position || line.columns.len() < 2 {
        return Err(Error::Request(
            "a model needs two or more traces along the ground: if the file has no positions, give \
             its spacing"
                .to_owned(),
        ));
    }
    line.time_zero = settings.pipeline.time_zero().unwrap_or(line.time_zero);
    let plan = Plan::of(&line)?;
    let current = has_measured_pulse
        .then(|| line.source_current())
        .transpose()?;
    // This is when the middle of the pulse leaves the source.
    let delay = current
        .as_ref()
        .and_then(Table::middle)
        .unwrap_or(SQRT_2 / line.frequency);
    let mut scene = Scene::from_toml(&plan.text(&line, picks, delay))?;
    scene.title = format!("A model of {}", line.title);
    scene.interpretation.steps = Some(STEPS.to_owned());
    scene.interpretation.marks.line_origin = Some(plan.origin);
    if let Some(current) = current {
        scene.waveforms[0].signal = Signal::Table(current);
    }
    // The picks stay on their echoes, which the scene has at other places and times.
    let moved = |pick: &Hyperbola| Hyperbola {
        place: round_to_digits(pick.place + plan.origin, 6),
        time: round_to_digits(pick.time - line.time_zero + delay, 6).max(0.0),
        ..*pick
    };
    scene.interpretation.marks.picks = picks.iter().map(moved).collect();
    Ok(scene)
}

/// The grid and the survey of the scene. Lengths are in metres.
struct Plan {
    cell: f64,
    size: [f64; 2],
    /// The height of the surface.
    surface: f64,
    /// The x of the scene at which the line has its position 0.
    origin: f64,
    /// The x of the source and of the receiver in the first trace, and how far each then moves.
    starts: [f64; 2],
    steps: [f64; 2],
    traces: usize,
}

impl Plan {
    fn of(line: &Bscan) -> Result<Self> {
        let [first, last] = [0, line.columns.len() - 1].map(|index| {
            let column = line.columns[index];
            [column.source[0], column.receiver[0]]
        });
        let gaps = (line.columns.len() - 1) as f64;
        let moves = [0, 1].map(|antenna| (last[antenna] - first[antenna]) / gaps);
        let spacing = moves[0].abs().max(moves[1].abs());

        // The antennas move by whole cells. If the traces are closer than a cell, some are left
        // out.
        let ground = &line.half_space;
        let layer_velocities = ground.layers.iter().map(|layer| layer.velocity);
        let slowest = layer_velocities.fold(ground.velocity, f64::min);
        let largest_cell = slowest / line.frequency / CELLS_PER_WAVELENGTH;
        let thinning = (largest_cell / spacing).floor().clamp(1.0, gaps);
        let step = thinning * spacing;
        let cell = round_to_digits(step / (step / largest_cell).ceil(), 4);
        let in_cells = |length: f64| tidy((length / cell).round() * cell);

        let ends = [first, last];
        let left = ends
            .as_flattened()
            .iter()
            .copied()
            .fold(f64::INFINITY, f64::min);
        let right = ends.as_flattened().iter().copied().fold(left, f64::max);
        if (right - left) / cell > MOST_CELLS_ALONG {
            return Err(Error::Request(format!(
                "this line is {} long, which is too long to model whole: choose a section of at \
                 most {}",
                metres(right - left),
                metres(round_down(MOST_CELLS_ALONG * cell))
            )));
        }
        let starts = first.map(|x| in_cells(x - left + MARGIN * cell));
        let surface = in_cells(line.depth_at(line.duration()) + MARGIN * cell);
        let margin = MARGIN * cell;
        Ok(Self {
            cell,
            size: [right - left + 2.0 * margin, surface + margin].map(in_cells),
            surface,
            origin: round_to_digits((starts[0] + starts[1] - first[0] - first[1]) / 2.0, 9),
            starts,
            steps: moves.map(|length| in_cells(thinning * length) + 0.0),
            traces: (gaps / thinning) as usize + 1,
        })
    }

    /// The scene as TOML. It holds nothing but numbers and fixed names. Its pulse leaves the source
    /// after `delay` seconds.
    fn text(&self, line: &Bscan, picks: &[Hyperbola], delay: f64) -> String {
        let Self {
            cell,
            size,
            surface,
            starts,
            steps,
            traces,
            ..
        } = *self;
        let window = line.duration() - line.time_zero + delay;
        let window = round_to_digits(window, 3);
        let frequency = round_to_digits(line.frequency, 3);
        let [source, receiver] = starts.map(|x| [x, surface]);
        let [source_step, receiver_step] = steps.map(|length| [length, 0.0]);
        let mut text = format!(
            "version = 1
             domain = {{ size = {size:?}, cell = {cell:?}, time_window = {window:?} }}
             waveforms.pulse.frequency = {frequency:?}
             sources = [{{ position = {source:?}, waveform = 'pulse' }}]
             receivers = [{{ position = {receiver:?} }}]
             survey.traces = {traces}
             survey.source_step = {source_step:?}
             survey.receiver_step = {receiver_step:?}
             materials.iron.conductivity = inf\n"
        );
        let mut add = |line: String| writeln!(text, "{line}").expect("a string takes any text");
        let mut shapes = Vec::new();
        let mut add_layer = |name: &str, velocity: f64, [bottom, top]: [f64; 2]| {
            let permittivity = round_to_digits((LIGHT_SPEED / velocity).powi(2).max(1.0), 3);
            add(format!("materials.{name}.permittivity = {permittivity:?}"));
            add(format!("materials.{name}.conductivity = {CONDUCTIVITY}"));
            shapes.push(format!(
                "{{ type = 'layer', material = '{name}', bottom = {bottom:?}, top = {top:?} }}"
            ));
        };
        add_layer("ground", line.half_space.velocity, [0.0, surface]);
        let mut top = surface;
        for (layer, number) in line.half_space.layers.iter().zip(1..) {
            let bottom = tidy(top - layer.thickness).max(0.0);
            if top > 0.0 {
                add_layer(&format!("layer_{number}"), layer.velocity, [bottom, top]);
            }
            top = bottom;
        }
        for pick in picks {
            let radius = tidy(pick.radius.max(LEAST_RADIUS * cell));
            let up = surface - line.depth_at(pick.time) - radius;
            let centre = [pick.place + self.origin, up].map(|length| round_to_digits(length, 5));
            shapes.push(format!(
                "{{ type = 'circle', material = 'iron', centre = {centre:?}, radius = {radius:?} }}"
            ));
        }
        add(format!("shapes = [{}]", shapes.join(", ")));
        text
    }
}
