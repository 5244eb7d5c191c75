//! Swapping kernels as the simulation runs, and the performance panel.

use std::time::Duration;

use egui::{Key, OutputCommand, vec2};
use egui_kittest::kittest::Queryable;

use super::driver::{
    Window, choose, click, go_to_step, is_wave_coloured, open, pause, photograph, playback, wait,
    wait_for_playback,
};
use super::scenes::{SMALL_SCENE, small_window, uninterrupted};
use crate::app::workers::Command;
use crate::engine::known_devices;
use crate::{Component, Device, Kernel, Scene};

/// The column of a report that says whether a kernel's result is the same as the reference's.
const CHECK_COLUMN: usize = 5;

/// Waits until the kernel is running, and has taken this many steps.
fn run_kernel(window: &mut Window, kernel: Kernel, steps: usize) {
    wait_for_playback(window, "the swap", |playback| {
        let status = playback.status.as_ref();
        status.is_some_and(|status| status.kernel == kernel)
    });
    let swapped_at = playback(window).step();
    wait_for_playback(window, "steps with the new kernel", |playback| {
        playback.step() >= swapped_at + steps
    });
}

fn open_performance_panel(window: &mut Window) {
    window.key_press(Key::P);
    window.run_steps(3);
}

#[test]
fn swapping_kernels_leaves_the_trace_unbroken_and_their_figures_on_show() {
    let mut window = small_window();
    window.get_by_label("1 naive").click();
    run_kernel(&mut window, Kernel::Naive, 40);
    for (key, kernel) in [
        (Key::Num2, Kernel::Shared),
        (Key::Num3, Kernel::Fused),
        (Key::Num4, Kernel::Blocked),
    ] {
        window.key_press(key);
        run_kernel(&mut window, kernel, 40);
    }
    let steps = pause(&mut window);
    let trace = &playback(&window).samples[0];
    assert!(trace.iter().any(|value| value.abs() > 1.0));
    assert_eq!(
        *trace,
        uninterrupted(steps).trace(0, Component::Ez).unwrap()
    );
    for label in ["naive", "shared", "fused", "blocked"] {
        window.get_by_label(label);
    }
    window.get_by_label_contains("declared traffic");
}

#[test]
#[ignore = "needs a wgpu adapter"]
fn adapter_takes_over_the_wave_and_hands_it_back() {
    let mut window = small_window();
    go_to_step(&mut window, 200);
    let on_cpu = playback(&window).samples[0].clone();
    let peak = crate::base::precision::peak(&on_cpu);
    assert!(peak > 1.0);

    for (device, name) in known_devices().into_iter().rev() {
        choose(&mut window, "Device", &name);
        wait_for_playback(&mut window, "the same instant on the device", |playback| {
            playback.info.roofline.device == device
                && playback.step() == 200
                && playback.samples[0].len() == on_cpu.len()
        });
        assert!(!playback(&window).is_playing());
        let mut pairs = playback(&window).samples[0].iter().zip(&on_cpu);
        assert!(pairs.all(|(found, expected)| (found - expected).abs() < 1e-5 * peak));
        assert!(playback(&window).status.as_ref().unwrap().profiles.len() >= 4);
    }
}

#[test]
#[ignore = "needs a wgpu adapter"]
fn adapter_kernels_race_to_within_rounding() {
    let mut window = open(
        "small",
        Scene::from_toml(SMALL_SCENE).unwrap(),
        Device::Wgpu(0),
    );
    go_to_step(&mut window, 100);
    open_performance_panel(&mut window);
    click(&mut window, "Race");
    wait(&mut window, "the race", |app| {
        app.performance.reports.len() == 1
    });
    let rows = &window.state().performance.reports[0].rows;
    assert_eq!(rows.len(), 4);
    assert!(
        rows.iter().all(|row| row[CHECK_COLUMN] != "DIFFER"),
        "{rows:?}"
    );
    assert_eq!(playback(&window).step(), 100);
}

#[test]
fn the_overlay_opens_with_every_kernel_measured_and_keeps_them() {
    let mut window = small_window();
    pause(&mut window);
    let speeds = |window: &Window| -> Vec<f64> {
        let profiles = playback(window).status.as_ref().unwrap().profiles.values();
        profiles
            .map(|profile| profile.updates_per_second())
            .collect()
    };
    let at_first = speeds(&window);
    assert_eq!(at_first.len(), 4);
    assert!(at_first.iter().all(|speed| speed.is_normal()));
    assert!(window.query_all_by_label("1 ×").next().is_some());
    window.get_by_label_contains("The blocked kernel takes");

    // Only the running kernel is timed again.
    let owners = std::sync::Arc::strong_count(playback(&window).info.prepared.model());
    click(&mut window, "Scattered only");
    wait_for_playback(&mut window, "the scattered field", |playback| {
        let has_arrived = playback.status.as_ref().unwrap().goal.is_none();
        std::sync::Arc::strong_count(playback.info.prepared.model()) > owners && has_arrived
    });
    assert_eq!(speeds(&window)[..3], at_first[..3]);
}

#[test]
fn the_button_of_a_kernel_that_cannot_run_says_why() {
    let mut window = small_window();
    run_kernel(&mut window, Kernel::Blocked, 10);
    window.get_by_label("5 resident").hover();
    wait_for_label(
        &mut window,
        "Not available: it needs the registers of an NVIDIA GPU",
    );
    window.key_press(Key::Num5);
    run_kernel(&mut window, Kernel::Blocked, 40);
    assert_eq!(
        playback(&window).status.as_ref().unwrap().kernel,
        Kernel::Blocked
    );
}

/// Runs frames until a tooltip with these words has appeared.
fn wait_for_label(window: &mut Window, words: &str) {
    for _ in 0..200 {
        if window.query_by_label_contains(words).is_some() {
            return;
        }
        window.step();
    }
    panic!("nothing says {words:?}");
}

#[test]
fn diffusion_swaps_kernels_and_gives_a_time_lapse() {
    let mut text = SMALL_SCENE
        .replace("permittivity = 5", "diffusivity = 1e-6")
        .replace("3000", "300");
    text += "\ndiffusion = { duration = 5e4, edges.left = 0.1, \
             probes = [{ position = [0.1, 0.2] }], \
             radar = { times = [0, 5e4], material = 'soil' } }";
    let mut window = open("wet", Scene::from_toml(&text).unwrap(), Device::Cpu);
    assert!(window.query_by_label("3 fused").is_none());
    assert!(window.query_by_label("5 resident").is_none());
    for (key, kernel) in [
        (Key::Num1, Kernel::Naive),
        (Key::Num2, Kernel::Shared),
        (Key::Num4, Kernel::Blocked),
    ] {
        window.key_press(key);
        run_kernel(&mut window, kernel, 100);
    }
    let readings = &playback(&window).samples[0];
    assert!(readings.is_sorted() && readings[readings.len() - 1] > 0.0);
    window.get_by_label("Time-lapse").click();
    wait(&mut window, "the radargrams", |app| {
        app.time_lapse.is_some()
    });
}

#[test]
fn the_panel_races_the_kernels_runs_a_benchmark_and_copies_both() {
    let mut window = small_window();
    wait_for_playback(&mut window, "a wave", |playback| playback.step() > 150);
    let step = pause(&mut window);
    open_performance_panel(&mut window);
    for (button, reports) in [("Race", 1), ("Shared memory", 2)] {
        window.get_by_label(button).click();
        wait(&mut window, button, |app| {
            app.performance.reports.len() == reports && app.jobs.is_idle()
        });
    }
    let rows = &window.state().performance.reports[1].rows;
    let checks: Vec<&str> = rows
        .iter()
        .map(|row| row[CHECK_COLUMN].as_str().unwrap())
        .collect();
    assert_eq!(checks, ["same"; 4]);
    assert_eq!(playback(&window).step(), step);
    let overlay = window.get_by_label_contains("declared traffic").rect();
    assert!(overlay.bottom() < window.get_by_label("Race").rect().top());

    window.get_by_label("Copy as Markdown").click();
    window.step();
    let copied = copied_text(&window).unwrap();
    for words in ["| blocked | H+E |", "### A race", "### The H update"] {
        assert!(copied.contains(words), "{copied:?}");
    }
}

/// The text that the last frame sent to the clipboard.
fn copied_text(window: &Window) -> Option<&str> {
    let commands = &window.output().platform_output.commands;
    commands.iter().find_map(|command| match command {
        OutputCommand::CopyText(text) => Some(text.as_str()),
        _ => None,
    })
}

#[test]
#[ignore = "needs an NVIDIA GPU, and Vulkan to render with"]
fn gpu_window_runs_every_kernel_on_a_small_and_a_large_grid() {
    run_every_kernel_on_four_scenes(Device::Cuda(0), "CUDA events");
}

#[test]
#[ignore = "needs a GPU with a Vulkan driver, because a software adapter would take an hour"]
fn gpu_window_runs_every_kernel_through_wgpu() {
    run_every_kernel_on_four_scenes(Device::Wgpu(0), "timestamp queries");
}

/// `clock` is what the overlay should say that the kernels are timed by.
fn run_every_kernel_on_four_scenes(device: Device, clock: &str) {
    let is_cuda = matches!(device, Device::Cuda(_));
    let builtin = |name| Scene::builtin(name).unwrap();
    for (name, scene, steps) in [
        ("soil-iron", builtin("soil-iron"), 230),
        ("street", builtin("street"), 100),
        ("8192", crate::bench::fdtd::scene(8192).unwrap(), 150),
        ("leaking-pipe", builtin("leaking-pipe"), 2000),
    ] {
        let mut window = open(name, scene, device);
        let keys = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5];
        for (key, kernel) in keys.into_iter().zip(Kernel::LADDER) {
            if playback(&window).offers(kernel) {
                window.key_press(key);
                run_kernel(&mut window, kernel, steps);
            }
        }
        let fits_on_chip = is_cuda && name == "street";
        assert_eq!(playback(&window).offers(Kernel::Resident), fits_on_chip);
        pause(&mut window);
        match name {
            "street" => show_the_water_main(&mut window),
            "8192" => race_in_a_large_window(&mut window, is_cuda),
            _ => {}
        }
        window.remove_cursor();
        window.run_steps(3);
        window.get_by_label_contains(clock);
        let picture = window.render().unwrap();
        let wave = picture.pixels().filter(|pixel| is_wave_coloured(&pixel.0));
        assert!(wave.count() > 1000);
        photograph(&mut window, name);
    }
}

/// Sets the street scene up for its picture, at the instant when the water main echoes.
fn show_the_water_main(window: &mut Window) {
    window.set_size(vec2(1400.0, 860.0));
    click(window, "water main");
    let middle = playback(window).scene().traces() / 2;
    window.state().workers.send(Command::GoToTrace(middle));
    window.get_by_label("Timeline").set_value_accesskit(720.0);
    wait_for_playback(window, "the echo", |playback| playback.step() == 720);
    wait(window, "the scan", |app| app.radargram.is_complete());
    std::thread::sleep(Duration::from_millis(200));
}

/// Races the kernels, and then checks that a larger window gets a larger picture of the field.
fn race_in_a_large_window(window: &mut Window, has_equal_bits: bool) {
    open_performance_panel(window);
    window.get_by_label("Race").click();
    wait(window, "the race", |app| {
        !app.performance.reports.is_empty()
    });
    let rows = &window.state().performance.reports[0].rows;
    for check in rows.iter().map(|row| &row[CHECK_COLUMN]) {
        let is_rounding = !has_equal_bits && check != "DIFFER";
        assert!(check == "same" || is_rounding, "{check}");
    }

    window.set_size(vec2(1500.0, 1200.0));
    wait_for_playback(window, "a larger picture", |playback| {
        let field = playback.field.as_ref();
        field.is_some_and(|field| field.view.picture.framing.pixels[1] > 450)
    });
}
