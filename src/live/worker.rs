//! The worker's loop: obey commands, take the steps that are due, publish. Paused, it sleeps on its channel.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Instant;

use super::pace::{FRAME, Pace};
use super::session::Session;
use super::{Command, Event, Frame, Outbox, Status, errand};
use crate::engine::{Hardware, Kernel};
use crate::error::Result;
use crate::options::Options;
use crate::scene::Scene;

struct Worker<'a> {
    options: Options,
    outbox: &'a Outbox,
    hardware: Option<Hardware>,
    session: Option<Session>,
    playing: bool,
    pace: Pace,
}

pub(super) fn run(options: Options, inbox: &Receiver<Command>, outbox: &Outbox) {
    let (print, show) = (options.notify.clone(), outbox.clone());
    let options = options.on_remark(move |remark| {
        print(remark);
        show.tell(Event::Remark(remark.to_owned()));
    });
    let mut worker = Worker { options, outbox, hardware: None, session: None, playing: false, pace: Pace::new() };
    let mut next_frame = Instant::now();
    loop {
        let first = match worker.playing {
            true => inbox.recv_timeout(next_frame.saturating_duration_since(Instant::now())),
            false => inbox.recv().map_err(|_| RecvTimeoutError::Disconnected),
        };
        if matches!(first, Err(RecvTimeoutError::Disconnected)) {
            return;
        }
        next_frame = Instant::now() + FRAME;
        let commanded = first.is_ok();
        for command in first.into_iter().chain(inbox.try_iter()) {
            if let Err(error) = worker.obey(command) {
                outbox.tell(Event::Failure(error.to_string()));
            }
        }
        if let Err(error) = worker.play().and_then(|moved| if moved || commanded { worker.publish() } else { Ok(()) }) {
            worker.playing = false;
            outbox.tell(Event::Failure(error.to_string()));
        }
    }
}

impl Worker<'_> {
    fn obey(&mut self, command: Command) -> Result<()> {
        match (command, &mut self.session) {
            (Command::Open { name, scene }, _) => self.open(name, *scene)?,
            (Command::Speed(speed), _) => self.pace.speed = speed,
            (_, None) => {}
            (Command::Play(playing), Some(session)) => {
                if playing && session.is_finished() {
                    session.restart()?;
                }
                self.playing = playing;
                self.pace.reset();
            }
            (Command::Step, Some(session)) => {
                self.playing = false;
                session.advance(1)?;
            }
            (Command::Restart, Some(session)) => {
                self.playing |= session.is_finished();
                self.pace.reset();
                session.restart()?;
            }
            (Command::Kernel(kernel), Some(session)) => {
                session.stepper_mut().set_kernel(kernel);
                self.pace.reset();
            }
            (Command::Race, Some(session)) => {
                self.outbox.tell(Event::Report(Box::new(session.race()?)));
                self.pace.reset();
            }
            (Command::Run(errand), Some(session)) => {
                let stepper = session.stepper();
                self.playing = false;
                errand::start(
                    errand,
                    stepper.scene().clone(),
                    stepper.hardware().clone(),
                    self.options.clone(),
                    self.outbox.clone(),
                );
            }
            (Command::Look(look), Some(session)) => session.look = Some(look),
            (Command::Listen(receiver), Some(session)) => session.listen(receiver),
            (Command::Save { format, folder }, Some(session)) => {
                let path = session.save(format, &folder)?;
                self.outbox.tell(Event::Remark(format!("saved {}", path.display())));
            }
        }
        Ok(())
    }

    fn open(&mut self, name: String, scene: Scene) -> Result<()> {
        let hardware = self.hardware.take().map_or_else(|| self.options.open(), Ok)?;
        let hardware = self.hardware.insert(hardware);
        let (session, opened) = Session::open(name, scene, hardware.clone(), &self.options)?;
        self.session = Some(session);
        // A kernel named on the command line was meant for the first scene.
        self.options.kernel = Kernel::Auto;
        // A frame of the old scene must not be taken for one of the new.
        self.outbox.post(None);
        self.outbox.tell(Event::Opened(Box::new(opened)));
        self.playing = true;
        self.pace.reset();
        Ok(())
    }

    /// Takes the steps that are due, and says whether there were any.
    fn play(&mut self) -> Result<bool> {
        let Some(session) = self.session.as_mut().filter(|_| self.playing) else { return Ok(false) };
        let depth = session.stepper_mut().prepare()?;
        // Even in slow motion a kernel begins with a whole pass, so that it has figures to show.
        let steps =
            self.pace.due(session.stepper().timeline().steps, depth).max(if session.is_untimed() { depth } else { 0 });
        if steps > 0 {
            let start = Instant::now();
            session.advance(steps)?;
            self.pace.took(steps, start.elapsed());
            self.playing = !session.is_finished();
        }
        Ok(steps > 0)
    }

    fn publish(&mut self) -> Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        self.outbox.tell(session.new_samples()?);
        let (picture, latest_rate, stepper) = (session.picture()?, session.latest_rate.take(), session.stepper());
        let status = Status {
            step: stepper.step(),
            playing: self.playing,
            kernel: stepper.kernel(),
            profiles: session.profiles(),
            latest_rate,
            costs: session.costs,
        };
        self.outbox.post(Some(Frame { status, picture }));
        Ok(())
    }
}
