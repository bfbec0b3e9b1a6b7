//! The state and the session together: all of the viewer that needs neither window nor device.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;

use super::bindings::SkyRequest;
use super::export::ExportForm;
use super::history::History;
use super::session::{News, Reason, Session, Waker, identity};
use super::state::{Adjustments, LabelTime, State};
use crate::args::{SkyArgs, ViewArgs};

pub struct Workspace {
    pub state: State,
    pub session: Session,
    pub form: ExportForm,
    /// The sky that the state's adjustments belong to.
    adjusted_sky: Option<PathBuf>,
    /// Those of the other skies that have been open.
    put_away: HashMap<PathBuf, History<Adjustments>>,
    /// Whether the command line said where to look.
    is_aimed: bool,
    note: fn(&str),
}

impl Workspace {
    /// Starts to load `sky`. `note` is told what that finds.
    pub fn new(sky: SkyArgs, arguments: &ViewArgs, waker: &Waker, note: fn(&str)) -> Self {
        Self {
            state: State::new(arguments.view(&sky), arguments.tour(), Instant::now()),
            session: Session::new(sky, waker),
            form: ExportForm::new(),
            adjusted_sky: None,
            put_away: HashMap::new(),
            is_aimed: arguments.is_aimed(),
            note,
        }
    }

    pub fn title(&self) -> String {
        let name = self.session.name().replace(char::is_control, " ");
        format!("{name} - welkin - {}", self.state.view.sky.mode)
    }

    /// Passes requests to the session, and its news back. True if there is something new to draw.
    pub fn update(&mut self, now: Instant) -> Result<bool> {
        self.state.advance(now);
        let requests = std::mem::take(&mut self.state.sky_requests);
        let mut has_changed = !requests.is_empty();
        for request in requests {
            self.carry_out(request);
        }
        loop {
            self.session.wishes.needs_lighting = self.state.view.needs_lighting();
            let Some(news) = self.session.poll(now) else { break };
            match news {
                News::Opened(reason) => self.welcome(reason),
                News::Saved(text) => self.state.announce(text, LabelTime::Long),
                News::NoOtherSky => {
                    self.state.announce("there is no other sky in this folder", LabelTime::Brief);
                }
                News::Changed => {}
                News::Fatal(error) => return Err(error),
            }
            has_changed = true;
        }
        if let Some(sky) = &self.session.sky {
            self.state.last_level = (sky.prepared.levels.levels().len() - 1) as f32;
        }
        Ok(has_changed)
    }

    fn carry_out(&mut self, request: SkyRequest) {
        let Self { state, session, form, .. } = self;
        match request {
            SkyRequest::Dismiss => session.failure = None,
            SkyRequest::Step(steps) => session.folder.step(steps),
            SkyRequest::FlipRepair => {
                let result = session.flip_repair().unwrap_or("the solver found nothing to change");
                state.announce(result, LabelTime::Brief);
            }
            SkyRequest::Export | SkyRequest::Bake => {
                let save = session.sky.as_ref().and_then(|sky| match request {
                    SkyRequest::Bake => form.bake(sky, state),
                    _ => form.export(sky, state),
                });
                match save {
                    Some(save) => session.saves.start(save),
                    None => state.announce("nothing saved: no sky is fully open", LabelTime::Long),
                }
            }
        }
    }

    fn welcome(&mut self, reason: Reason) {
        let Some(sky) = &self.session.sky else { return };
        let (state, report) = (&mut self.state, &sky.report);
        log::info!("opened {} ({reason:?})", report.name);
        match reason {
            Reason::Launch => {
                crate::advice::layouts::notes(report).iter().for_each(|note| (self.note)(note));
                state.announce(state.hint(), LabelTime::Long);
            }
            Reason::Open | Reason::Step => state.announce(&report.name, LabelTime::Brief),
            Reason::FilesChanged(_) => return state.announce("reloaded", LabelTime::Brief),
            Reason::OptionsChanged | Reason::Restore => return,
        }

        // Adjustments belong to one sky. Those on the command line belong to the first.
        let owner = identity(&sky.source);
        if let Some(earlier) = self.adjusted_sky.replace(owner.clone()) {
            self.put_away.insert(earlier, std::mem::take(&mut state.adjustments));
            state.adjustments = self.put_away.remove(&owner).unwrap_or_default();
        }
        // An exposure on the command line says how the user wants to see it.
        let is_exposed = reason == Reason::Launch && state.adjustments.now.exposure_ev != 0.0;
        state.viewing_ev = if is_exposed { 0.0 } else { sky.prepared.levels.viewing_exposure_ev() };
        state.show_adjustments();
        if let Some(note) = state.viewing_note() {
            if reason == Reason::Launch {
                (self.note)(&note);
            }
            state.announce(note, LabelTime::Long);
        }
        if reason != Reason::Launch || !self.is_aimed {
            state.aim_at(report.coverage);
        }
    }
}
