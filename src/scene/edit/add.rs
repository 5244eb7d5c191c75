//! Adds items to a scene, with a size and in a place that suit it.

use crate::base::diagnostic::{Item, Origin};
use crate::base::named::named;
use crate::base::units::{LIGHT_SPEED, round_down, round_to_digits, tidy};
use crate::grid::Grid;
use crate::scene::antenna::{Receiver, Source, SourceKind};
use crate::scene::definition::Scene;
use crate::scene::diffusion::{DiffusionSource, Probe, Supply};
use crate::scene::domain::TimeWindow;
use crate::scene::material::Material;
use crate::scene::object::{Body, Object, Shape};
use crate::scene::point::Point;
use crate::scene::table::Table;
use crate::scene::waveform::{Pulse, Signal, Waveform};

/// The ground level of a scene that has neither ground nor a source, as a fraction of the domain's
/// height.
const DEFAULT_GROUND_LEVEL: f64 = 0.8;
/// The thickness of a layer that is added to existing ground, as a fraction of the ground under it.
const LAYER_THICKNESS: f64 = 0.2;
/// The material of a new layer is the first of these that the scene does not use, or else the last.
const LAYER_MATERIALS: [&str; 4] = ["gravel", "limestone", "silt", "granite"];

/// The height of a new target, as a fraction of the ground level.
const TARGET_HEIGHT: f64 = 0.65;
/// Where a new target may go, as fractions of the domain's width. Of places that are equally free,
/// the last is taken.
const TARGET_PLACES: [f64; 7] = [0.75, 0.25, 0.67, 0.33, 0.58, 0.42, 0.5];
/// The radius of a new target, as a fraction of the ground level or of the domain's width,
/// whichever is less.
const TARGET_RADIUS: f64 = 0.06;
/// The least radius of a new target, in cells.
const LEAST_RADIUS_CELLS: f64 = 2.0;
/// The corners of a new box, in radii from its centre.
const BOX_CORNERS: [Point; 2] = [[-2.0, -1.0], [2.0, 1.0]];
/// The vertices of a new polygon, in radii from its centre.
const POLYGON_VERTICES: [Point; 5] = [
    [-2.0, -1.0],
    [1.5, -1.5],
    [2.5, 0.5],
    [0.0, 1.5],
    [-1.5, 1.0],
];

/// The cells between a new antenna and the one beside it.
const ANTENNA_GAP_CELLS: f64 = 10.0;
/// The cells in a wavelength in air, for a new waveform. This many leave enough in any dry ground.
const CELLS_PER_WAVELENGTH_IN_AIR: f64 = 100.0;

/// The fraction of water that the first source of a time-lapse holds its cells at.
const WET_GROUND: f64 = 0.3;

/// A kind of item that the user can add.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Addition {
    Layer,
    Pipe,
    Box,
    Polygon,
    Source,
    Receiver,
    Probe,
    DiffusionSource,
}

named!(Addition {
    Layer => "Layer",
    Pipe => "Pipe",
    Box => "Box",
    Polygon => "Polygon",
    Source => "Source",
    Receiver => "Receiver",
    Probe => "Probe",
    DiffusionSource => "Diffusion source",
});

/// Where a new target goes, and how large it is.
struct TargetSite {
    grid: Grid,
    centre: Point,
    /// The radius of a pipe, in metres. Other targets are scaled by it.
    radius: f64,
}

impl TargetSite {
    /// The node nearest to the point that lies so many radii across and up from the centre.
    fn node_at(&self, radii: Point) -> Point {
        let point = [0, 1].map(|axis| self.centre[axis] + radii[axis] * self.radius);
        nearest_node(&self.grid, point)
    }
}

impl Scene {
    /// Whether the scene's physics has a use for this kind of item.
    pub(crate) fn can_add(&self, addition: Addition) -> bool {
        match addition {
            Addition::Source | Addition::Receiver => self.has_radar(),
            Addition::DiffusionSource => self.diffusion.is_some(),
            _ => true,
        }
    }

    /// Adds an item with its middle on the node nearest to a point, and returns it. A layer gets
    /// its top there.
    pub(crate) fn add_at(&mut self, addition: Addition, point: Point) -> Item {
        let grid = self.grid();
        let point = nearest_node(&grid, point);
        let item = self.add(addition);
        if let Some(position) = self.position_mut(item) {
            *position = point;
        } else if let Item::Object(index) = item {
            let [position, cover] = self.position_and_cover(index);
            let middle = match self.layer_faces(index) {
                Some(_) => [position, self.datum() - cover],
                None => self.objects[index].middle(&grid),
            };
            self.shift(item, [0, 1].map(|axis| point[axis] - middle[axis]));
        }
        item
    }

    /// Adds an item that the scene [can have](Self::can_add), and returns it.
    pub(crate) fn add(&mut self, addition: Addition) -> Item {
        match addition {
            Addition::Layer => self.add_layer(),
            Addition::Pipe => {
                let TargetSite { centre, radius, .. } = self.target_site();
                self.add_target(Shape::Circle { centre, radius }, "iron")
            }
            Addition::Box => {
                let site = self.target_site();
                let corners = BOX_CORNERS.map(|radii| site.node_at(radii));
                self.add_target(Shape::Box { corners }, Material::FREE_SPACE)
            }
            Addition::Polygon => {
                let site = self.target_site();
                let vertices = POLYGON_VERTICES.map(|radii| site.node_at(radii)).to_vec();
                self.add_target(Shape::Polygon { vertices }, "plastic")
            }
            Addition::Source => self.add_source(),
            Addition::Receiver => self.add_receiver(Receiver::at(self.antenna_site())),
            Addition::Probe => self.add_probe(),
            Addition::DiffusionSource => self.add_diffusion_source(),
        }
    }

    /// Adds sand up to the ground level if there is no ground yet. Otherwise it adds a layer under
    /// those that are stacked from the surface down.
    fn add_layer(&mut self) -> Item {
        if self.surface().is_none() {
            let ground = Shape::Layer {
                bottom: 0.0,
                top: self.ground_level(),
            };
            return self.insert_solid(0, ground, "dry_sand");
        }
        let top = self.base_of_stack();
        let bottom = tidy(top - round_down(LAYER_THICKNESS * top));
        let used = self.used_materials();
        let is_unused = |name: &&str| used.iter().all(|material| material.name != *name);
        let [.., last] = LAYER_MATERIALS;
        let material = LAYER_MATERIALS.into_iter().find(is_unused).unwrap_or(last);
        self.insert_solid(self.end_of_ground(), Shape::Layer { bottom, top }, material)
    }

    /// Adds an iron pipe whose top is at a point. It gets a radius of at least two cells, since a
    /// thinner one would hardly be painted.
    pub(crate) fn add_pipe_under(&mut self, [across, top]: Point, radius: f64) -> Item {
        let radius = tidy(radius.max(2.0 * self.domain.cell[0]));
        let centre = [across, top - radius].map(|length| round_to_digits(length, 5));
        self.add_target(Shape::Circle { centre, radius }, "iron")
    }

    /// Gives the first source's waveform these samples, whose middle comes `delay` seconds later
    /// than the old pulse's. The time window grows by as much.
    pub(crate) fn set_pulse(&mut self, table: Table, delay: f64) {
        let window = self.time_window() + delay.max(0.0);
        self.domain.window = TimeWindow::Seconds(round_to_digits(window, 3));
        let name = self.sources.first().map(|source| &source.waveform);
        let mut waveforms = self.waveforms.iter_mut();
        if let Some(waveform) = waveforms.find(|waveform| Some(&waveform.name) == name) {
            waveform.signal = Signal::Table(table);
        }
    }

    /// Adds a solid that is painted over all other objects.
    fn add_target(&mut self, shape: Shape, material: &str) -> Item {
        self.insert_solid(self.objects.len(), shape, material)
    }

    /// Inserts a smooth solid at a place in the order of painting. Its material is taken from the
    /// library if the scene lacks it.
    fn insert_solid(&mut self, index: usize, shape: Shape, material: &str) -> Item {
        self.add_library_material(material);
        let body = Body::Solid {
            shape,
            materials: vec![material.to_owned()],
        };
        let object = Object::new(body, Origin::default());
        self.objects.insert(index, object);
        Item::Object(index)
    }

    /// Adds a Hertzian dipole. It shares the waveform of the first source, if there is one.
    fn add_source(&mut self) -> Item {
        let grid = self.grid();
        if self.waveforms.is_empty() {
            self.waveforms.push(default_waveform(&grid));
        }
        let waveform = self.first_waveform().unwrap_or(&self.waveforms[0]);
        let kind = SourceKind::default();
        let source = Source {
            kind,
            axis: kind.default_axis(&grid),
            position: self.antenna_site(),
            waveform: waveform.name.clone(),
            resistance: 0.0,
            start: 0.0,
            stop: None,
            origin: Origin::default(),
        };
        self.sources.push(source);
        Item::Source(self.sources.len() - 1)
    }

    fn add_receiver(&mut self, receiver: Receiver) -> Item {
        self.receivers.push(receiver);
        Item::Receiver(self.receivers.len() - 1)
    }

    /// Adds a probe in the ground. It records the diffusion if the scene has one, and otherwise it
    /// is a receiver that does not move.
    fn add_probe(&mut self) -> Item {
        let position = self.target_site().centre;
        let Some(diffusion) = &mut self.diffusion else {
            return self.add_receiver(Receiver {
                fixed: true,
                ..Receiver::at(position)
            });
        };
        diffusion.probes.push(Probe {
            position,
            name: None,
            origin: Origin::default(),
        });
        Item::Probe(diffusion.probes.len() - 1)
    }

    /// Adds a source in the ground, like the scene's last one if it has any. Without a diffusion,
    /// it adds nothing and returns the domain.
    fn add_diffusion_source(&mut self) -> Item {
        let TargetSite { centre, radius, .. } = self.target_site();
        let Some(diffusion) = &mut self.diffusion else {
            return Item::Domain;
        };
        // In a time-lapse the quantity is a fraction of water, which cannot exceed 1.
        let supply = match diffusion.sources.last() {
            Some(last) => last.supply,
            None if diffusion.time_lapse.is_some() => Supply::Value(WET_GROUND),
            None => Supply::Value(diffusion.initial + 1.0),
        };
        diffusion.sources.push(DiffusionSource {
            position: centre,
            radius,
            supply,
            origin: Origin::default(),
        });
        Item::DiffusionSource(diffusion.sources.len() - 1)
    }

    /// The height of the surface, in metres. A scene with no ground would get it a cell under its
    /// first source.
    fn ground_level(&self) -> f64 {
        let grid = self.grid();
        let under_source = self
            .sources
            .first()
            .map(|source| source.position[1] - grid.spacing[1]);
        self.surface().unwrap_or_else(|| {
            let level = under_source.unwrap_or(DEFAULT_GROUND_LEVEL * grid.size()[1]);
            nearest_node(&grid, [0.0, level.max(grid.spacing[1])])[1]
        })
    }

    fn target_site(&self) -> TargetSite {
        let grid = self.grid();
        let level = self.ground_level();
        let cell = longer_cell_side(&grid);
        let radius_cells = (TARGET_RADIUS * level.min(grid.size()[0]) / cell).round();
        TargetSite {
            grid,
            centre: nearest_node(&grid, self.freest_place(TARGET_HEIGHT * level)),
            radius: tidy(radius_cells.max(LEAST_RADIUS_CELLS) * cell),
        }
    }

    /// Of the [`TARGET_PLACES`] at this height, the one that is farthest from any target.
    fn freest_place(&self, height: f64) -> Point {
        /// Only this many targets are looked at, so that a huge scene does not stall the window.
        const MOST_TARGETS: usize = 1000;
        /// Vertical distances count for less than horizontal ones, so targets go side by side.
        const VERTICAL_WEIGHT: f64 = 0.3;
        let grid = self.grid();
        let taken: Vec<Point> = self
            .objects
            .iter()
            .filter(|object| object.is_target(&grid))
            .take(MOST_TARGETS)
            .flat_map(|object| object.outline(&grid))
            .collect();
        let clearance = |place: &Point| {
            taken
                .iter()
                .map(|point| (point[0] - place[0]).hypot(VERTICAL_WEIGHT * (point[1] - place[1])))
                .fold(f64::MAX, f64::min)
        };
        TARGET_PLACES
            .into_iter()
            .map(|fraction| [fraction * grid.size()[0], height])
            .max_by(|a, b| clearance(a).total_cmp(&clearance(b)))
            .expect("the list of places is not empty")
    }

    /// Where a new antenna goes: to the right of all that stand at the height of the first. The
    /// first itself goes on the ground, just clear of the PML on the left.
    fn antenna_site(&self) -> Point {
        let grid = self.grid();
        let gap = ANTENNA_GAP_CELLS * longer_cell_side(&grid);
        let beside_others = self
            .points(0)
            .into_iter()
            .map(|placed| [placed.position[0] + gap, placed.position[1]])
            .reduce(|best, other| {
                let is_further_right = other[1] == best[1] && other[0] > best[0];
                if is_further_right { other } else { best }
            });
        let position = beside_others.unwrap_or_else(|| {
            let [left, _] = self.span_clear_of_pml(0);
            [left as f64 * grid.spacing[0], self.ground_level()]
        });
        nearest_node(&grid, position)
    }
}

/// A Ricker wavelet whose frequency suits the grid.
fn default_waveform(grid: &Grid) -> Waveform {
    let wavelength = CELLS_PER_WAVELENGTH_IN_AIR * longer_cell_side(grid);
    Waveform {
        name: "pulse".to_owned(),
        signal: Signal::Formula {
            pulse: Pulse::Ricker,
            amplitude: 1.0,
            frequency: round_down(LIGHT_SPEED / wavelength),
        },
        origin: Origin::default(),
    }
}

/// The position of the grid node that is nearest to a point, in metres.
fn nearest_node(grid: &Grid, point: Point) -> Point {
    grid.metres(grid.snap(point)).map(tidy)
}

fn longer_cell_side(grid: &Grid) -> f64 {
    grid.spacing[0].max(grid.spacing[1])
}
