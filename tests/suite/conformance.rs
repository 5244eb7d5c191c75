//! Our traces against gprMax 4.0.1's, for every model in tests/data/conformance.

use std::path::{Path, PathBuf};

use groundwave::{Device, Kernel, Options, Precision, Scene, Simulation};
use hdf5::Group;
use hdf5::types::VarLenUnicode;

use crate::support::{Folder, data, on_cpu, read, relative_error, trace};

/// The kernels that can run every scene on every device.
const KERNELS: [Kernel; 4] = [
    Kernel::Naive,
    Kernel::Shared,
    Kernel::Fused,
    Kernel::Blocked,
];

/// The numeric attributes that gprMax's users read.
const NUMERIC_ATTRIBUTES: &str = "Iterations dt nx_ny_nz dx_dy_dz nrx nsrc srcsteps rxsteps \
    ntraces Position GridPosition iteration time magnetic_time origin Origin Spacing WholeExtent \
    Version Direction";
const TEXT_ATTRIBUTES: [&str; 4] = ["Title", "Name", "ID", "Polarisation"];
/// The members of gprMax's files that Groundwave does not write. They name the files that gprMax's
/// merge tool and its imports read, or hold a voltage source's port spectra.
const NOT_WRITTEN: [&str; 5] = [
    "InputFiles",
    "InputReceiverPath",
    "Name",
    "material_database_provenance",
    "ports",
];

/// The paths of all the models. Beside each NAME.in lies gprMax's result, NAME.h5.
fn cases() -> Vec<PathBuf> {
    let cases: Vec<_> = std::fs::read_dir(data("conformance"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|e| e == "in"))
        .collect();
    assert!(cases.len() >= 50);
    cases
}

fn name(case: &Path) -> &str {
    case.file_stem().unwrap().to_str().unwrap()
}

/// The number of traces of a case. `NAME.n12.in` is a scan of 12 traces.
fn traces(case: &Path) -> usize {
    name(case)
        .rsplit_once(".n")
        .map_or(1, |(_, count)| count.parse().unwrap())
}

/// Asserts a relative error of at most `limit`. If theirs is all zeros, ours must be too.
fn assert_close(ours: &[f64], theirs: &[f64], limit: f64, what: &str) {
    if theirs.iter().all(|&value| value == 0.0) {
        assert_eq!(ours, theirs, "{what} should be all zeros");
    } else {
        let error = relative_error(ours, theirs);
        assert!(error <= limit, "{what} is off by {error:e}");
    }
}

/// Compares the attributes that gprMax's group has. They are exact but for rounding.
fn assert_same_attributes(ours: &Group, theirs: &Group, case: &str) {
    let names = theirs.attr_names().unwrap();
    let is_there = |name: &&str| names.iter().any(|known| known == name);
    for name in NUMERIC_ATTRIBUTES.split(' ').filter(is_there) {
        let numbers = |group: &Group| group.attr(name).unwrap().read_raw::<f64>().unwrap();
        let what = format!("{case}: {name} of {}", theirs.name());
        assert_close(&numbers(ours), &numbers(theirs), 1e-12, &what);
    }
    for name in TEXT_ATTRIBUTES.into_iter().filter(is_there) {
        let text = |group: &Group| -> VarLenUnicode {
            let attribute = group.attr(name).unwrap();
            attribute.read_scalar().unwrap()
        };
        assert_eq!(text(ours), text(theirs), "{case}");
    }
}

/// Compares everything in and below a group of gprMax's file. `limit` is the greatest relative
/// error of a dataset.
fn assert_same_group(ours: &Group, theirs: &Group, limit: f64, case: &str) {
    assert_same_attributes(ours, theirs, case);
    for member in theirs.member_names().unwrap() {
        if NOT_WRITTEN.contains(&member.as_str()) {
            continue;
        }
        if let Ok(expected) = theirs.dataset(&member) {
            let found = ours.dataset(&member).unwrap();
            let what = format!("{case}: {}", expected.name());
            assert_eq!(found.shape(), expected.shape(), "{what}");
            let values = found.read_raw().unwrap();
            assert_close(&values, &expected.read_raw().unwrap(), limit, &what);
        } else {
            let expected = theirs.group(&member).unwrap();
            assert_same_group(&ours.group(&member).unwrap(), &expected, limit, case);
        }
    }
}

fn assert_same_file(ours: &Path, theirs: &Path, limit: f64) {
    assert_same_group(
        &hdf5::File::open(ours).unwrap(),
        &hdf5::File::open(theirs).unwrap(),
        limit,
        name(theirs),
    );
}

/// The greatest relative error of a trace. The scheme is gprMax's, so only rounding differs. In
/// single precision that matters more for a source that starts or stops abruptly.
fn tolerance(case: &Path, precision: Precision) -> f64 {
    let is_abrupt = name(case).contains("waveforms") || name(case).contains("gated");
    match precision {
        Precision::Double => 1e-10,
        _ if is_abrupt => 2e-3,
        _ => 2e-4,
    }
}

fn assert_all_match(options: &Options, precision: Precision) {
    assert_cases_match(cases(), options, precision);
}

fn assert_cases_match(cases: Vec<PathBuf>, options: &Options, precision: Precision) {
    let folder = Folder::new();
    let options = options.clone().precision(precision);
    for case in cases {
        let scene = Scene::load(&case).unwrap();
        let radargram = groundwave::scan(&scene, traces(&case), &options).unwrap();
        let ours = folder.path("out.h5");
        radargram.save(&ours).unwrap();
        let limit = tolerance(&case, precision);
        assert_same_file(&ours, &case.with_extension("h5"), limit);
    }
}

#[test]
fn double_precision_matches_gprmax() {
    assert_all_match(&on_cpu(Precision::Double), Precision::Double);
}

#[test]
fn single_precision_matches_gprmax_with_every_kernel() {
    for kernel in KERNELS {
        assert_all_match(&on_cpu(Precision::Single).kernel(kernel), Precision::Single);
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn gpu_matches_gprmax_with_every_kernel() {
    // Most of the time goes into compiling, which threads can do side by side.
    std::thread::scope(|scope| {
        for precision in [Precision::Single, Precision::Double] {
            for kernel in KERNELS {
                let options = Options::default().device(Device::Cuda(0)).kernel(kernel);
                scope.spawn(move || assert_all_match(&options, precision));
            }
        }
    });
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn gpu_matches_gprmax_with_the_resident_kernel_wherever_it_fits() {
    for precision in [Precision::Single, Precision::Double] {
        let options = Options::default()
            .device(Device::Cuda(0))
            .precision(precision);
        let fits = |case: &PathBuf| {
            let simulation = Simulation::new(&Scene::load(case).unwrap(), &options).unwrap();
            simulation.why_unavailable(Kernel::Resident).is_none()
        };
        let (fitting, others): (Vec<_>, Vec<_>) = cases().into_iter().partition(fits);
        assert!(fitting.len() > 2 * others.len(), "{others:?}");
        assert_cases_match(fitting, &options.kernel(Kernel::Resident), precision);
    }
}

#[test]
fn snapshot_files_match_gprmaxs() {
    let folder = Folder::new();
    let mut compared = 0;
    for case in cases() {
        let snapshots = case.with_file_name(format!("{}_snaps", name(&case)));
        if !snapshots.is_dir() {
            continue;
        }
        let model = case.to_str().unwrap();
        let outcome = folder.run(["run", model, "-o", "out.h5", "--precision", "double"]);
        assert_eq!(outcome.status, 0, "{outcome:?}");
        for entry in std::fs::read_dir(snapshots).unwrap() {
            let theirs = entry.unwrap();
            let ours = folder.path("out_snaps").join(theirs.file_name());
            assert_same_file(&ours, &theirs.path(), 1e-10);
            compared += 1;
        }
    }
    assert_eq!(compared, 8);
}

#[test]
fn a_converted_model_gives_the_same_bits() {
    let folder = Folder::new();
    for case in cases() {
        let model = Scene::load(&case).unwrap();
        model.save(folder.path("scene.toml")).unwrap();
        let converted = Scene::load(folder.path("scene.toml"))
            .unwrap_or_else(|why| panic!("{}: {why}", name(&case)));
        // This runs a scene, and opens the receivers' group of its result.
        let receivers = |scene: &Scene, file: &str| {
            let radargram = groundwave::scan(scene, traces(&case), &on_cpu(Precision::Single));
            radargram.unwrap().save(folder.path(file)).unwrap();
            let result = hdf5::File::open(folder.path(file)).unwrap();
            result.group("rxs").unwrap()
        };
        let expected = receivers(&model, "model.h5");
        let found = receivers(&converted, "converted.h5");
        assert_same_group(&found, &expected, 0.0, name(&case));
        assert_eq!(converted.to_toml(), model.to_toml());
    }
}

/// gprMax 3 lists an imported geometry's materials in a text file, and gprMax 4 in a JSON database.
#[test]
fn a_version_3_material_list_imports_like_the_database() {
    let folder = Folder::new();
    let geometry = std::fs::read(data("conformance/assets/trench.h5")).unwrap();
    folder.write("trench.h5", geometry);
    let materials = "#material: 9 0.01 1 0 backfill\n\
                     #material: 3 0 1 0 duct\n\
                     #material: 1 0 1 0 free_space\n\
                     #material: 900 0 1 0 unused\n";
    folder.write("trench.txt", materials);
    let model = std::fs::read_to_string(data("conformance/geometry_read.in")).unwrap();
    let model = model.replace("assets/trench.h5 trench_materials", "trench.h5 trench.txt");
    let scene = folder.load("model.in", model).unwrap();
    let expected = read(&data("conformance/geometry_read.h5"), "rxs/rx1/Ez");
    assert_close(&trace(&scene), &expected, 1e-10, "Ez");
}

#[test]
#[ignore = "needs a wgpu adapter"]
fn adapter_matches_gprmax_in_single_precision() {
    assert_all_match(
        &Options::default().device(Device::Wgpu(0)),
        Precision::Single,
    );
}
