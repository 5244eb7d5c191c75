//! Ground that is given as arrays, many scenes in one call, and the library's diffusion.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use groundwave::{
    Acquisition, Component, Context, Device, Diffuser, Dipole, Error, Gathers, Ground, Kernel,
    Options, Precision, Scene,
};

use crate::support::{Folder, data, on_cpu, peak, read, relative_error};

const CELLS: [usize; 2] = [90, 70];
const SAMPLES: usize = 300;

fn scene(permittivity: f64) -> Scene {
    Scene::from_toml(&format!(
        "version = 1
         domain = {{ size = [0.9, 0.7], cell = 0.01, samples = {SAMPLES} }}
         materials.sand = {{ permittivity = {permittivity}, conductivity = 0.002 }}
         waveforms.pulse.frequency = 400e6
         shapes = [
             {{ type = 'layer', material = 'sand', top = 0.5 }},
             {{ type = 'circle', material = 'pec', centre = [0.45, 0.38], radius = 0.04 }},
         ]
         sources = [{{ position = [0.3, 0.52], waveform = 'pulse' }}]
         receivers = [{{ position = [0.4, 0.52] }}]
         survey = {{ traces = 3, step = [0.05, 0] }}"
    ))
    .unwrap()
}

/// The survey of [`scene`].
fn acquisition() -> Acquisition {
    let mut acquisition = Acquisition::new([0.01; 2]);
    let ricker = |sample: usize| {
        let time = (sample as f64 + 0.5) * acquisition.time_step();
        let a = (std::f64::consts::PI * (400e6 * time - 2f64.sqrt())).powi(2);
        (1.0 - 2.0 * a) * (-a).exp()
    };
    let current: Arc<[f64]> = (0..SAMPLES).map(ricker).collect();
    for x in [0.3, 0.35, 0.4] {
        let source = Dipole::new([x, 0.52], current.clone());
        acquisition.add_shot([source], &[[x + 0.1, 0.52]]);
    }
    acquisition
}

/// A ground that has another permittivity in every cell.
fn rippled(phase: f32) -> Ground {
    let ripple = |index: usize| 4.0 + (index as f32 * 0.37 + phase).sin();
    let permittivity = Vec::from_iter((0..CELLS[0] * CELLS[1]).map(ripple));
    Ground::new(CELLS, permittivity, 0.001).unwrap()
}

fn cpu() -> Context {
    Context::new(&on_cpu(Precision::Single)).unwrap()
}

#[test]
fn the_ground_of_a_scene_gives_the_scenes_own_traces() {
    let context = cpu().with_precision(Precision::Double);
    let scenes = [3.0, 6.0].map(scene);
    let grounds = scenes.each_ref().map(|scene| scene.ground().unwrap());
    assert_eq!(grounds[1].permittivity([5, 49]), 6.0);
    assert_eq!(grounds[1].conductivity([45, 38]), f64::INFINITY);
    let gathers = context.simulate(&grounds, &acquisition()).unwrap();
    assert_eq!(gathers.shape(), [2, 3, 1, SAMPLES]);
    for (ground, scene) in scenes.iter().enumerate() {
        let radargram = context.scan(scene, 3).unwrap();
        for shot in 0..3 {
            let expected = radargram.trace(0, Component::Ez, shot).unwrap();
            let trace = gathers.trace(ground, shot, 0).unwrap();
            assert!(peak(expected).abs() > 1.0 && relative_error(&trace, expected) < 1e-12);
        }
    }
    assert_eq!(gathers.trace(0, 3, 0), None);
}

/// Runs a batch of dense and layered grounds with each kernel, and then in smaller batches. The
/// traces may differ from those of each ground alone on the CPU by this fraction of their peak.
fn grounds_share_batches(device: Device, tolerance: f64) {
    let grounds = [rippled(0.0), scene(5.0).ground().unwrap(), rippled(1.0)];
    let alone = |ground| cpu().simulate(std::slice::from_ref(ground), &acquisition());
    let alone = grounds.iter().map(|ground| alone(ground).unwrap());
    let expected: Vec<f64> = alone.flat_map(Gathers::into_double).collect();
    let context = Context::new(&Options::default().device(device)).unwrap();
    let kernels = [
        Kernel::Naive,
        Kernel::Shared,
        Kernel::Fused,
        Kernel::Blocked,
    ];
    let mut contexts = Vec::from(kernels.map(|kernel| context.with_kernel(kernel)));
    contexts.push(context.with_memory_limit(1_500_000));
    if let Device::Cuda(_) = device {
        contexts.push(context.with_kernel(Kernel::Resident));
    }
    for context in contexts {
        let gathers = context.simulate(&grounds, &acquisition()).unwrap();
        let error = relative_error(&gathers.into_double(), &expected);
        assert!(error <= tolerance, "{context:?}: {error}");
    }
}

#[test]
fn grounds_share_batches_with_every_kernel() {
    grounds_share_batches(Device::Cpu, 0.0);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn gpu_grounds_share_batches_with_every_kernel() {
    grounds_share_batches(Device::Cuda(0), 0.0);
}

#[test]
#[ignore = "needs a wgpu adapter"]
fn adapter_grounds_share_batches_with_every_kernel() {
    grounds_share_batches(Device::Wgpu(0), 2e-5);
}

#[test]
fn arrays_and_shots_that_do_not_fit_together_are_refused() {
    let refusal = |grounds: &[Ground], acquisition: &Acquisition| {
        let error = cpu().simulate(grounds, acquisition).unwrap_err();
        assert!(error.is_bad_input());
        error.to_string()
    };
    let error = Ground::new(CELLS, vec![4.0; 10], 0.0).unwrap_err();
    assert!(error.to_string().contains("has 10 values"), "{error}");
    let other = Ground::new([70, 90], 4.0, 0.0).unwrap();
    assert!(
        refusal(&[rippled(0.0), other], &acquisition()).contains("ground 1 has [70, 90] cells")
    );
    assert!(refusal(&[], &acquisition()).contains("no ground"));

    let ground = [rippled(0.0)];
    let with_shot = |samples: usize, receivers: &[[f64; 2]]| {
        let mut acquisition = acquisition();
        acquisition.add_shot([Dipole::new([0.3; 2], vec![0.0; samples])], receivers);
        refusal(&ground, &acquisition)
    };
    assert!(with_shot(7, &[[0.3; 2]]).contains("7 samples in shot 3"));
    assert!(with_shot(SAMPLES, &[[0.3; 2]; 2]).contains("has 2 for shot 3"));
    assert!(refusal(&ground, &Acquisition::new([0.01; 2])).contains("`sources` is empty"));
    assert!(refusal(&ground, &acquisition().driving(Component::Hz)).contains("not Hz"));
}

#[test]
fn many_scenes_give_the_traces_of_their_own_scans() {
    let scenes = [
        scene(3.0),
        Scene::builtin("bare-ground").unwrap(),
        scene(6.0),
    ];
    let shortened = |scene: &Scene| {
        let survey = format!("traces = {}", scene.traces());
        Scene::from_toml(&scene.to_toml().replace(&survey, "traces = 3")).unwrap()
    };
    let scenes = scenes.each_ref().map(shortened);
    for (scene, radargram) in scenes.iter().zip(cpu().scan_many(&scenes).unwrap()) {
        let alone = cpu().scan(scene, 3).unwrap();
        let expected = alone.trace(0, Component::Ez, 2).unwrap();
        assert!(peak(expected).abs() > 1.0);
        assert_eq!(radargram.trace(0, Component::Ez, 2), Some(expected));
    }
}

#[test]
fn a_watcher_sees_the_progress_and_can_cancel() {
    type Call = fn(&Context) -> groundwave::Result<()>;
    let calls: [Call; 3] = [
        |context| context.scan(&scene(4.0), 3).map(drop),
        |context| context.scan_many(&[scene(4.0)]).map(drop),
        |context| context.simulate(&[rippled(0.0)], &acquisition()).map(drop),
    ];
    for call in calls {
        let fractions = Arc::new(Mutex::new(Vec::new()));
        let seen = fractions.clone();
        let watched = cpu().with_progress(move |fraction| {
            seen.lock().unwrap().push(fraction);
            ControlFlow::Continue(())
        });
        call(&watched).unwrap();
        let fractions = fractions.lock().unwrap();
        assert!(fractions.is_sorted() && fractions.last() == Some(&1.0));
        let cancelled = call(&cpu().with_progress(|_| ControlFlow::Break(())));
        assert!(matches!(cancelled, Err(Error::Cancelled)));
    }
}

#[test]
fn a_stored_scene_of_version_2_reads_its_map() {
    let scene = Scene::load(data("formats/scene-2-map.toml")).unwrap();
    let ground = scene.ground().unwrap();
    // The map's cell in row y and column x has a permittivity of 2 + y + x / 8.
    assert_eq!(ground.permittivity([12 + 4, 11 + 2]), 4.5);
    assert_eq!(ground.conductivity([12, 11]), 0.005);
    assert_eq!(ground.permittivity([11, 11]), 1.0);
    assert!(scene.to_toml().starts_with("version = 2"));
}

#[test]
fn the_librarys_diffusion_gives_what_the_program_stores() {
    let folder = Folder::new();
    let text = "version = 1
        domain = { size = [0.4, 0.5], cell = 0.01, samples = 1 }
        materials.rock.diffusivity = 1e-6
        shapes = [{ type = 'layer', material = 'rock' }]
        diffusion = { duration = 4000, edges.bottom = 1, probes = [{ position = [0.2, 0.05] }] }";
    let scene = folder.load("heat.toml", text).unwrap();
    folder.succeed("run heat.toml -o heat.h5 --device cpu --precision double");
    let mut diffuser = Diffuser::new(&scene, &on_cpu(Precision::Double)).unwrap();
    diffuser.advance(7).unwrap();
    diffuser.set_kernel(Kernel::Naive);
    diffuser.advance(usize::MAX).unwrap();
    assert!(diffuser.is_finished() && (diffuser.time() - 4000.0).abs() < 1e-6);

    let stored = read(&folder.path("heat.h5"), "diffusion/probe1");
    assert!(stored.last() > Some(&0.5));
    assert_eq!(diffuser.readings(), [stored]);
    assert!(diffuser.field().unwrap()[20] > 0.9);
    diffuser.restart().unwrap();
    assert_eq!(peak(&diffuser.field().unwrap()), 0.0);
}
