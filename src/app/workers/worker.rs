//! The worker thread. It carries out commands, takes the steps that are due, sends a frame, and
//! gives the rest of its time to the scan. With nothing to do, it sleeps on its channel.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::channels::{WindowSender, receive_all, without_superseded_edits};
use super::job::{JobSender, sensitivity, time_lapse};
use super::live_scan::LiveScan;
use super::messages::{
    Command, Event, FieldView, Frame, Job, JobOutput, JobTicket, Notice, OpenReason, OpenRequest,
    ProcessingRequest, SceneVariant, Status,
};
use super::pace::FRAME_TIME;
use super::race::race;
use super::scan_cache::{Fingerprints, ScanCache};
use super::session::Session;
use super::timings::{PeakRates, Timings};
use super::transport::Transport;
use crate::base::error::{Error, Result};
use crate::base::precision::Precision;
use crate::engine::{Device, Kernel, Remark};
use crate::model::PreparedScene;
use crate::simulation::memory::MemoryEstimate;
use crate::simulation::{Context, LazyContext, Options, Replay, WavePart};

/// The state of the worker thread.
pub(super) struct Worker {
    window: WindowSender,
    processor: Sender<ProcessingRequest>,
    context: LazyContext,
    /// The precision of a scan, unless stored traces have another.
    precision: Precision,
    /// The kernel that the next new scene starts with. One that is named on the command line is
    /// meant for the first scene only.
    starting_kernel: Kernel,
    peak_rates: PeakRates,
    session: Option<Session>,
    transport: Transport,
    wave_part: WavePart,
    scan: Option<LiveScan>,
    /// Those of the scene whose traces the processor has.
    scanned: Option<Fingerprints>,
    cache: ScanCache,
    is_scan_paused: bool,
    /// The thread of the latest job that had one.
    job_thread: Option<JoinHandle<()>>,
}

impl Worker {
    pub fn new(
        mut options: Options,
        processor: Sender<ProcessingRequest>,
        window: WindowSender,
    ) -> Self {
        // The device's remarks go to the window as well as to the caller's listener.
        let listener = options.listener.clone();
        let remark_sender = window.clone();
        options.listener = Arc::new(move |remark: &Remark| {
            listener(remark);
            remark_sender.send(Event::Notice(Notice::Device(remark.clone())));
        });
        Self {
            window,
            processor,
            precision: options.precision,
            starting_kernel: options.kernel,
            context: LazyContext::new(options),
            peak_rates: PeakRates::default(),
            session: None,
            transport: Transport::new(),
            wave_part: WavePart::Total,
            scan: None,
            scanned: None,
            cache: ScanCache::default(),
            is_scan_paused: false,
            job_thread: None,
        }
    }

    /// Works until the window drops its end of the channel.
    pub fn run(mut self, receiver: &Receiver<Command>) {
        let window = self.window.clone();
        let mut next_frame = Instant::now();
        while let Some(commands) = receive_all(receiver, self.wake_time(next_frame)) {
            let has_commands = !commands.is_empty();
            for command in without_superseded_edits(commands) {
                window.attempt(|| self.handle(command));
            }

            let began = Instant::now();
            if has_commands || began >= next_frame {
                next_frame = began + FRAME_TIME;
                let succeeded = window.attempt(|| {
                    let has_moved = self.advance_simulation()?;
                    if has_moved || has_commands {
                        self.send_samples_and_frame()?;
                    }
                    Ok(())
                });
                if !succeeded {
                    self.transport.pause();
                    self.send_frame(None);
                }
            }

            // The scan gets at least as much time as the wave.
            let slice = FRAME_TIME.max(2 * began.elapsed());
            if !window.attempt(|| self.advance_scan(slice)) {
                self.stop_scan();
            }
        }
        if let Some(thread) = self.job_thread {
            // If the thread panicked, the panic hook has already printed why.
            let _ = thread.join();
        }
    }

    /// When there will be work to do even if no command comes.
    fn wake_time(&self, next_frame: Instant) -> Option<Instant> {
        if self.variant_to_scan().is_some() {
            Some(Instant::now())
        } else if self.session.is_some() && self.transport.is_moving() {
            Some(next_frame)
        } else {
            None
        }
    }

    fn handle(&mut self, command: Command) -> Result<()> {
        let transport = &mut self.transport;
        match (command, &mut self.session) {
            (Command::Open(request), _) => self.open(*request)?,
            (Command::SetSpeed(speed), _) => transport.pace.speed = speed,
            (Command::SetWavePart(part), _) => self.set_wave_part(part)?,
            (Command::SetDevice(device), _) => self.set_device(device)?,
            (Command::ResumeScan, _) => self.is_scan_paused = false,
            (Command::PauseScan, _) => self.is_scan_paused = true,
            (Command::ForgetScans, _) => self.cache = ScanCache::default(),
            (Command::StartJob { job, ticket }, _) => self.start_job(job, ticket),
            (Command::Invert(request), _) => {
                transport.pause();
                let context = self.job_context();
                self.send_to_processor(ProcessingRequest::Invert { request, context });
            }
            // The other commands need a simulation.
            (_, None) => {}
            (Command::Play, Some(session)) => {
                if session.is_finished() {
                    session.back_to(0)?;
                }
                session.set_echo(None);
                transport.play();
            }
            (Command::Pause, _) => transport.pause(),
            (Command::Restart, Some(session)) => {
                if transport.is_playing || session.is_finished() {
                    transport.play();
                } else {
                    transport.pause();
                }
                session.set_echo(None);
                session.back_to(0)?;
            }
            (Command::Seek(step), _) => transport.seek(step),
            (Command::SkipSteps(steps), Some(session)) => {
                transport.seek(
                    transport
                        .intended_step(session)
                        .saturating_add_signed(steps),
                );
            }
            (Command::GoToTrace(trace), Some(session)) => {
                let step = transport.intended_step(session);
                let had_finished = session.is_finished();
                session.go_to_trace(trace)?;
                if had_finished {
                    transport.play();
                } else {
                    transport.catch_up_to(step);
                }
            }
            (Command::ReplayTo { trace, step }, Some(session)) => {
                session.go_to_trace(trace)?;
                session.set_echo(Some(step));
                transport.replay_to(step);
            }
            (Command::SetKernel(kernel), Some(session)) => {
                // The command may have been meant for the scene before, which had other kernels.
                if session.stepper().usable_kernels().contains(&kernel) {
                    session.stepper_mut().set_kernel(kernel);
                    transport.pace.reset();
                }
            }
            (Command::Race, Some(session)) => {
                let report = race(session.stepper_mut())?;
                self.window.send(Event::Report(Box::new(report)));
                transport.pace.reset();
            }
            (Command::SetPicture(settings), Some(session)) => {
                session.picture_settings = Some(settings);
            }
            (Command::SelectReceiver(receiver), Some(session)) => session.select_receiver(receiver),
            (Command::SaveSnapshot { format, folder }, Some(session)) => {
                transport.reach_goal(session)?;
                let path = session.save_snapshot(format, &folder)?;
                self.window.send(Event::Notice(Notice::Saved(path)));
            }
        }
        Ok(())
    }

    /// A benchmark runs on this thread, so that no command, step or scan can share the device with
    /// it. Any other job gets a thread of its own.
    fn start_job(&mut self, job: Job, ticket: JobTicket) {
        self.transport.pause();
        if self.variant_to_scan().is_some() {
            self.stop_scan();
        }
        let sender = JobSender {
            ticket,
            window: self.window.clone(),
        };
        match job {
            Job::Benchmark(benchmark) => {
                sender.window.attempt(|| self.send_samples_and_frame());
                sender.run(|| {
                    let context = self.job_context()?;
                    let report =
                        benchmark.run_until_cancelled(&context, &sender.ticket.cancellation)?;
                    Ok(JobOutput::Report(Box::new(report)))
                });
            }
            Job::TimeLapse => self.spawn_job(sender, time_lapse),
            Job::Sensitivity(arrival) => self.spawn_job(sender, move |scene, context, job| {
                sensitivity(arrival, scene, context, job)
            }),
        }
    }

    fn spawn_job(
        &mut self,
        sender: JobSender,
        work: impl FnOnce(&PreparedScene, &Context, &JobSender) -> Result<JobOutput> + Send + 'static,
    ) {
        // The thread reports these errors, because every job must tell of its end.
        let scene = self.scene_for(&sender);
        let context = self.job_context();
        self.job_thread = Some(thread::spawn(move || {
            sender.run(|| work(&scene?, &context?, &sender));
        }));
    }

    fn job_context(&self) -> Result<Context> {
        Ok(self.context.get()?.with_kernel(Kernel::Auto))
    }

    /// The scene that a job is meant for.
    fn scene_for(&self, job: &JobSender) -> Result<PreparedScene> {
        let Some(session) = &self.session else {
            return Err(Error::Request("no scene is open".to_owned()));
        };
        job.ensure_revision(session.revision)?;
        Ok(session.stepper().prepared().clone())
    }

    fn set_wave_part(&mut self, part: WavePart) -> Result<()> {
        self.wave_part = part;
        self.reopen_session()
    }

    /// The new device computes the wave again up to the same instant, and the scan keeps its
    /// finished traces. So nothing is read from the old device, which may have been lost. If the
    /// new one cannot run the scene, the old one stays.
    fn set_device(&mut self, device: Device) -> Result<()> {
        let context = self.context.opened_on(device)?;
        let old_context = std::mem::replace(&mut self.context, context);
        let finished = self
            .session
            .as_ref()
            .filter(|session| session.is_finished());
        let last_step = finished.map(Session::step);
        if let Err(error) = self.reopen_session() {
            self.context = old_context;
            return Err(error);
        }
        if let Some(step) = last_step {
            self.transport.seek(step);
        }
        self.transport.pace.reset();
        if let Some(scan) = &mut self.scan {
            scan.leave_device();
        }
        Ok(())
    }

    /// Starts the simulation of the open scene anew, if there is one.
    fn reopen_session(&mut self) -> Result<()> {
        let Some(session) = &self.session else {
            return Ok(());
        };
        let name = session.name.clone();
        let scene = session.stepper().prepared().clone();
        self.open_session(&name, &scene, session.revision)
    }

    /// Prepares the scene once, and hands it to the processor, the simulation and the scan.
    fn open(&mut self, request: OpenRequest) -> Result<()> {
        let OpenRequest {
            revision,
            name,
            scene,
            stored_traces,
            instant,
            reason,
        } = request;
        let precision = stored_traces
            .as_ref()
            .map_or(self.precision, |traces| traces.precision);
        let scene = scene.map(PreparedScene::new);
        let scene_to_scan = scene
            .as_ref()
            .filter(|scene| scene.scene().gives_radargram());
        let fingerprints = scene_to_scan.map(|scene| Fingerprints::of(scene, precision));

        // An edit that cannot change the traces, such as a new title, needs no new scan.
        if let Some(scene) = scene_to_scan
            && reason == OpenReason::Edit
            && stored_traces.is_none()
            && fingerprints == self.scanned
        {
            self.send_to_processor(ProcessingRequest::ReplaceScene {
                revision,
                scene: scene.clone(),
            });
            return self.open_session(&name, scene, revision);
        }

        self.scan = None;
        self.scanned = None;
        if reason != OpenReason::Edit {
            self.close_session();
        }
        let mut scan = None;
        if let (Some(scene), Some(fingerprints)) = (scene_to_scan, &fingerprints) {
            MemoryEstimate::of(scene.scene(), precision, scene.scene().traces())
                .ensure_fits_host()?;
            let scan = scan.insert(LiveScan::new(scene, precision));
            if let Some(stored) = &stored_traces {
                scan.skip_stored_traces();
                self.cache
                    .add_stored(&fingerprints.with_targets, scene.scene(), stored);
            }
            if reason == OpenReason::BuiltIn {
                scan.start_time_budget();
            }
        }
        let variants_to_restore: &[SceneVariant] = match stored_traces {
            Some(_) => &[SceneVariant::Background],
            None => &[SceneVariant::WithTargets, SceneVariant::Background],
        };
        self.send_to_processor(ProcessingRequest::Begin {
            revision,
            scene: scene.clone(),
            stored_traces,
        });
        if let (Some(scan), Some(fingerprints)) = (&mut scan, &fingerprints) {
            for &variant in variants_to_restore {
                let traces = self.cache.traces_of(fingerprints.of_variant(variant));
                scan.skip(variant, &traces);
                self.send_to_processor(ProcessingRequest::AddTraces { traces, variant });
            }
        }
        if let Some(scene) = &scene {
            self.open_session(&name, scene, revision)?;
        }
        self.scan = scan;
        self.scanned = fingerprints;
        if let (Some(instant), Some(session)) = (instant, &mut self.session) {
            session.go_to_trace(instant.trace.unwrap_or(session.trace))?;
            self.transport.seek(instant.step);
        }
        Ok(())
    }

    /// Drops the simulation, and the user's choices that belonged to its scene.
    fn close_session(&mut self) {
        self.session = None;
        self.is_scan_paused = false;
        self.wave_part = WavePart::Total;
        // A frame of the old scene must not be taken for one of the new.
        self.window.withdraw_frame();
    }

    /// Starts a simulation of a scene. If there is a session already, the new one keeps its place
    /// on the line, its instant, its kernel and its view. After an error, the old session stays.
    fn open_session(&mut self, name: &str, scene: &PreparedScene, revision: u64) -> Result<()> {
        let previous = self.session.as_ref();
        let trace = starting_trace(scene.scene().traces(), previous);
        let context = self.context.get()?.with_kernel(self.starting_kernel);
        let mut replay = Replay::new(&context, scene, trace, self.wave_part)?;
        if let Some(previous) = previous {
            // If the edit has made the scene too large for that kernel, this takes another.
            replay.stepper_mut().set_kernel(previous.stepper().kernel());
        }
        let device = replay.stepper_mut().context().device();
        let roofline = self.peak_rates.measure_roofline(replay.stepper_mut())?;
        let on_same_device = |old: &&Session| old.stepper().context().device() == device;
        let known = previous.filter(on_same_device).map(|old| &old.timings);
        let timings = Timings::measure(replay.stepper_mut(), &roofline, known)?;
        let mut session = Session::new(name, revision, replay, trace, timings);
        if let Some(previous) = previous {
            session.picture_settings = previous.picture_settings;
            session.receiver = previous.receiver;
        }
        let info = session.describe(roofline, previous);

        match previous {
            Some(previous) if !previous.is_finished() => {
                let old_step = self.transport.intended_step(previous);
                let time = old_step as f64 * previous.stepper().timeline().time_step;
                self.transport
                    .catch_up_to((time / info.timeline.time_step).round() as usize);
            }
            _ => self.transport.play(),
        }
        self.window.send(Event::Opened(Box::new(info)));
        self.session = Some(session);
        self.starting_kernel = Kernel::Auto;
        Ok(())
    }

    /// Takes the steps that are due, and returns whether anything changed.
    fn advance_simulation(&mut self) -> Result<bool> {
        match &mut self.session {
            Some(session) => self.transport.advance(session),
            None => Ok(false),
        }
    }

    fn send_samples_and_frame(&mut self) -> Result<()> {
        let Some(session) = &mut self.session else {
            return Ok(());
        };
        self.window.send(session.take_new_samples()?);
        let view = session.view()?;
        self.send_frame(view);
        Ok(())
    }

    fn send_frame(&mut self, view: Option<FieldView>) {
        let Some(session) = &mut self.session else {
            return;
        };
        let status = Status {
            trace: session.trace,
            step: session.step(),
            goal: self.transport.goal_step(),
            is_playing: self.transport.is_playing,
            kernel: session.stepper().kernel(),
            profiles: session.timings.profiles(),
            latest_rate: session.latest_rate.take(),
            costs: session.costs,
        };
        self.window.send_frame(Frame { status, view });
    }

    /// What the scan would work on next. It is `None` if the scan is paused or complete.
    fn variant_to_scan(&self) -> Option<SceneVariant> {
        if self.is_scan_paused {
            return None;
        }
        self.scan.as_ref()?.next_variant(self.wave_part)
    }

    /// Works on the scan for about `slice`, and sends any finished traces to the processor.
    fn advance_scan(&mut self, slice: Duration) -> Result<()> {
        let (Some(variant), Some(scan)) = (self.variant_to_scan(), &mut self.scan) else {
            return Ok(());
        };
        let finished = scan.advance(variant, self.context.get()?, slice)?;
        let final_spacing = scan.check_time_budget();
        if let Some(traces) = finished {
            if let Some(fingerprints) = &self.scanned {
                self.cache.add(fingerprints.of_variant(variant), &traces);
            }
            self.send_to_processor(ProcessingRequest::AddTraces { traces, variant });
        }
        if let Some(spacing) = final_spacing {
            self.window
                .send(Event::Notice(Notice::ScanStoppedEarly { spacing }));
            self.stop_scan();
        }
        Ok(())
    }

    /// Pauses the scan, and tells the window.
    fn stop_scan(&mut self) {
        self.is_scan_paused = true;
        self.window.send(Event::ScanStopped);
    }

    fn send_to_processor(&self, request: ProcessingRequest) {
        // The processor catches its panics and outlives this sender, so this cannot fail.
        let _ = self.processor.send(request);
    }
}

/// The trace that is as far along a line of `traces` as the previous session's was along its own.
/// If there was no line before, it is the middle one.
fn starting_trace(traces: usize, previous: Option<&Session>) -> usize {
    let Some(previous) = previous else {
        return traces / 2;
    };
    match previous.stepper().scene().traces() - 1 {
        0 => traces / 2,
        previous_last => (previous.trace * (traces - 1) + previous_last / 2) / previous_last,
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;
    use crate::scene::Scene;
    use crate::simulation::Stepper;

    const SCENE: &str = "
        version = 1
        domain = { size = [0.4, 0.3], cell = 0.005, samples = 100 }
        waveforms.pulse = { frequency = 800e6 }
        shapes = [{ type = 'circle', material = 'pec', centre = [0.2, 0.1], radius = 0.02 }]
        sources = [{ position = [0.1, 0.2], waveform = 'pulse' }]
        receivers = [{ position = [0.15, 0.2] }]
        survey = { traces = 3, step = [0.02, 0] }";

    #[test]
    fn an_edit_paints_the_scene_once_and_its_background_once() {
        let (processor, requests) = channel();
        let (events, _window) = channel();
        let window = WindowSender {
            events,
            latest: Arc::default(),
            wake: Arc::new(|| {}),
        };
        let mut worker = Worker::new(Options::default().device(Device::Cpu), processor, window);
        let request = OpenRequest {
            revision: 1,
            name: "pipe".to_owned(),
            scene: Some(Scene::from_toml(SCENE).unwrap()),
            stored_traces: None,
            instant: None,
            reason: OpenReason::Edit,
        };
        worker.open(request).unwrap();
        let Ok(ProcessingRequest::Begin {
            scene: Some(processed),
            ..
        }) = requests.try_recv()
        else {
            panic!("the processor was not given the scene");
        };
        let model = processed.model();
        let background = processed.background().model();
        assert!(!Arc::ptr_eq(model, background));

        // The wave's background simulation is private, but it shows as another owner of the model.
        let owners = Arc::strong_count(background);
        worker.set_wave_part(WavePart::Scattered).unwrap();
        assert!(Arc::strong_count(background) > owners);
        let wave = worker.session.as_ref().unwrap().stepper();
        assert!(Arc::ptr_eq(wave.model(), model));
        assert!(Arc::ptr_eq(
            wave.prepared().background().model(),
            background
        ));

        let context = worker.context.get().unwrap();
        let scan = worker.scan.as_mut().unwrap();
        for (variant, expected) in [
            (SceneVariant::WithTargets, model),
            (SceneVariant::Background, background),
        ] {
            scan.advance(variant, context, Duration::ZERO).unwrap();
            let simulation = &scan.queue(variant).unwrap().simulation;
            assert!(Arc::ptr_eq(simulation.model(), expected));
        }
    }
}
