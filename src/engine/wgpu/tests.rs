//! Tests of the wgpu backend that need no adapter: that its kernels fit any device, and translate
//! to the shading language of every platform.

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module};
use rayon::prelude::*;

use super::plan::{Specialisation, TilePath};
use super::program::{Access, Program};
use super::{arrays, diffusion, view};
use crate::base::precision::Precision::{self, Double, Single};
use crate::engine::layout::Layout;
use crate::engine::media_storage::MediaStorage::{self, Dense};
use crate::grid::Mode::{Te, Tm};
use crate::model::{Physics, PmlExtent};

/// Programs that between them reach every branch of the kernels.
fn programs(precision: Precision) -> Vec<Program> {
    let indexed = |id_bytes| MediaStorage::Indexed { id_bytes };
    let mut programs = vec![
        view::program(precision),
        super::gradient::program(Tm, precision),
        super::gradient::program(Te, precision),
        arrays::program(precision, 0.1),
        diffusion::program(precision, 1),
        diffusion::program(precision, 100_000),
        #[cfg(feature = "window")]
        super::peak::program(precision),
    ];
    for (mode, magnetic, poles, pole_parts, storage) in [
        (Tm, false, 0, 1, indexed(1)),
        (Tm, true, 2, 1, indexed(2)),
        (Te, false, 1, 2, indexed(4)),
        (Te, true, 0, 1, Dense),
        (Tm, false, crate::base::limits::POLES, 2, Dense),
    ] {
        let physics = Physics {
            mode,
            magnetic,
            poles,
            pole_parts,
        };
        let pml = [PmlExtent { low: 10, high: 90 }; 2];
        let specialisation = Specialisation {
            layout: Layout::new([100; 2], physics, pml, precision),
            storage,
            has_many_models: storage == Dense,
        };
        programs.push(specialisation.in_place_program());
        programs.extend(TilePath::ALL.map(|path| specialisation.tiled_program(path)));
    }
    programs
}

/// Parses and validates a program, with no optional capability but f64 where it needs that.
fn validated(program: &Program, precision: Precision) -> (Module, ModuleInfo) {
    let source = program.source();
    let module = naga::front::wgsl::parse_str(&source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    let capabilities = match precision {
        Single => Capabilities::empty(),
        Double => Capabilities::FLOAT64,
    };
    let info = Validator::new(ValidationFlags::all(), capabilities)
        .validate(&module)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    (module, info)
}

#[test]
fn every_kernel_translates_to_metal_hlsl_and_spir_v() {
    programs(Single).par_iter().for_each(|program| {
        let (module, info) = validated(program, Single);
        let entries = module.entry_points.len();

        let options = msl::Options {
            lang_version: (2, 0),
            ..Default::default()
        };
        let (text, translated) =
            msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(translated.entry_point_names.iter().all(Result::is_ok));
        assert_eq!(text.matches("kernel void").count(), entries);

        // Shader model 5.1 is that of FXC, the compiler that every Windows has.
        let options = hlsl::Options {
            shader_model: hlsl::ShaderModel::V5_1,
            ..Default::default()
        };
        let mut text = String::new();
        let translated = hlsl::Writer::new(&mut text, &options, &Default::default())
            .write(&module, &info, None)
            .unwrap();
        assert!(translated.entry_point_names.iter().all(Result::is_ok));
        assert_eq!(text.matches("[numthreads(").count(), entries);

        spv::write_vec(&module, &info, &Default::default(), None).unwrap();
    });
}

#[test]
fn every_kernel_is_within_the_default_limits_of_webgpu() {
    let limits = wgpu::Limits::default();
    for precision in [Single, Double] {
        programs(precision).par_iter().for_each(|program| {
            let buffers = program.bindings.iter();
            let storage = buffers.filter(|&&access| access != Access::Uniform);
            assert!(storage.count() <= limits.max_storage_buffers_per_shader_stage as usize);

            let (module, info) = validated(program, precision);
            for (number, entry) in module.entry_points.iter().enumerate() {
                let uses = info.get_entry_point(number);
                let variables = module.global_variables.iter();
                let workgroup_bytes: u32 = variables
                    .filter(|(_, variable)| variable.space == AddressSpace::WorkGroup)
                    .filter(|&(handle, _)| !uses[handle].is_empty())
                    .map(|(_, variable)| module.types[variable.ty].inner.size(module.to_ctx()))
                    .sum();
                assert!(workgroup_bytes <= limits.max_compute_workgroup_storage_size);
                let threads: u32 = entry.workgroup_size.iter().product();
                assert!(threads <= limits.max_compute_invocations_per_workgroup);
            }
        });
    }
}
