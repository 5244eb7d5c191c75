//! Finds the distinct media of a painted grid. A medium is one kind of cell: a response for each of
//! the three fields.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::blend::Blend;
use super::physics::Physics;
use super::response::Response;
use crate::grid::{Field, Mode};
use crate::scene::{Material, Mean};

/// The distinct responses and media of a model, each numbered in the order in which it was added.
///
/// Medium 0 lies off the grid, and holds every field at zero.
pub(super) struct ResponseTable<'a> {
    mode: Mode,
    palette: &'a [Material],
    magnetic_mean: Mean,
    /// The responses, with their bits as keys.
    responses: IndexMap<Vec<u64>, Response, FxBuildHasher>,
    /// For each medium, each field's index into `responses`.
    media: IndexSet<[u32; 3], FxBuildHasher>,
    /// The response of each blend that has been averaged already.
    averaged: FxHashMap<(FieldKind, Blend), u32>,
}

/// Whether a field is a component of E or of H.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum FieldKind {
    Electric,
    Magnetic,
}

impl<'a> ResponseTable<'a> {
    pub fn new(mode: Mode, palette: &'a [Material], magnetic_mean: Mean) -> Self {
        let mut table = Self {
            mode,
            palette,
            magnetic_mean,
            responses: IndexMap::default(),
            media: IndexSet::default(),
            averaged: FxHashMap::default(),
        };
        let wall = table.add_response(Response::WALL);
        table.add_medium([wall; 3]);
        table
    }

    /// The number of the medium whose three fields have these blends.
    pub fn medium_of(&mut self, blends: [Blend; 3]) -> u32 {
        let responses = Field::ALL.map(|field| self.response_of(field, blends[field as usize]));
        self.add_medium(responses)
    }

    /// The number of the medium that is `medium` with more conductivity, in S/m, for one field.
    pub fn with_conductivity(&mut self, medium: u32, field: Field, conductivity: f64) -> u32 {
        let mut responses = self.media[medium as usize];
        let mut response = self.response(responses[field as usize]).clone();
        response.loss += conductivity;
        responses[field as usize] = self.add_response(response);
        self.add_medium(responses)
    }

    /// The responses of each medium's three fields, in the order of the media's numbers.
    pub fn media(&self) -> impl Iterator<Item = [&Response; 3]> {
        self.media.iter().map(|ids| ids.map(|id| self.response(id)))
    }

    /// What an engine must be able to do for these media.
    pub fn physics(&self) -> Physics {
        let mut physics = Physics::dielectric(self.mode);
        // Medium 0 is left out, so that it does not make every model magnetic.
        for medium in self.media().skip(1) {
            for (field, response) in Field::ALL.into_iter().zip(medium) {
                if self.mode.is_electric(field) {
                    physics.poles = physics.poles.max(response.poles.len());
                    if response.poles.iter().any(|pole| pole.rate.im != 0.0) {
                        physics.pole_parts = 2;
                    }
                } else if *response != Response::FREE_SPACE {
                    physics.magnetic = true;
                }
            }
        }
        physics
    }

    fn response(&self, id: u32) -> &Response {
        &self.responses[id as usize]
    }

    /// The number of the response that a field's element has if it averages this blend.
    fn response_of(&mut self, field: Field, blend: Blend) -> u32 {
        let kind = if self.mode.is_electric(field) {
            FieldKind::Electric
        } else {
            FieldKind::Magnetic
        };
        if let Some(&id) = self.averaged.get(&(kind, blend)) {
            return id;
        }
        let material = |id: u32| &self.palette[id as usize];
        let response = match kind {
            _ if blend == Blend::WALL => Response::WALL,
            FieldKind::Electric => Response::electric(blend.quarters().map(material)),
            FieldKind::Magnetic => {
                Response::magnetic(blend.halves().map(material), self.magnetic_mean)
            }
        };
        let id = self.add_response(response);
        self.averaged.insert((kind, blend), id);
        id
    }

    fn add_response(&mut self, response: Response) -> u32 {
        let (id, _) = self.responses.insert_full(response.to_bits(), response);
        id as u32
    }

    fn add_medium(&mut self, responses: [u32; 3]) -> u32 {
        let (id, _) = self.media.insert_full(responses);
        id as u32
    }
}
