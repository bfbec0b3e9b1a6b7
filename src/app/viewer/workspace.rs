//! The state and the session together: all of the viewer that needs neither window nor device.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use crate::viewer::daylight::Daylight;
use anyhow::Result;
use glam::DVec3;
use welkin::adjust::Adjustments;
use welkin::camera::Heading;
use welkin::color::WhiteBalance;
use welkin::io::file_name;
use welkin::view::SceneKind;

use super::bindings::SkyRequest;
use super::export::{ExportForm, ExportPreview};
use super::history::History;
use super::session::{
    Activity, Arrival, News, OpenSky, Reason, Session, TextureEdits, Waker, identity,
};
use super::state::{Edits, LabelTime, State, Tab, Tool};
use crate::advice::{self, explain};
use crate::args::{SkyArgs, ViewArgs};
use crate::builtin::Canvas;

/// A click on something grey is read from faces of this size, which averages its noise away.
const GREY_FACE_SIZE: usize = 256;

/// Where the sun of a new clear sky starts: in sight, and low enough for long shadows.
const FIRST_SUN: Heading = Heading::new(28.0, 16.0, 0.0);

pub struct Workspace {
    pub state: State,
    pub session: Session,
    pub form: ExportForm,
    pub preview: ExportPreview,
    /// The sky that the state's adjustments belong to.
    adjusted_sky: Option<PathBuf>,
    /// Those of the other skies that have been open.
    put_away: HashMap<PathBuf, History<Edits>>,
    /// Whether the command line said where to look.
    is_aimed: bool,
    note: fn(&str),
}

impl Workspace {
    /// Starts to load `sky`. `note` is told what that finds.
    pub fn new(sky: SkyArgs, arguments: &ViewArgs, waker: &Waker, note: fn(&str)) -> Self {
        let adjustments = arguments.adjustments();
        let mut session = Session::new(sky.clone(), adjustments, waker);
        if let Some(model) = arguments.model() {
            session.model.open_at_launch(model.into());
        }
        Self {
            state: State::new(arguments.view(&sky), adjustments, arguments.tour(), Instant::now()),
            session,
            form: ExportForm::new(),
            preview: ExportPreview::new(waker),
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

    /// The open sky, or its export while that is being compared with it.
    pub fn shown_sky(&mut self) -> Option<&mut OpenSky> {
        match &mut self.preview.exported {
            Some(exported) if self.state.export_viewing_ev.is_some() => Some(&mut exported.sky),
            _ => self.session.sky.as_mut(),
        }
    }

    pub fn activity(&self) -> Option<Activity> {
        self.session.activity().or_else(|| self.preview.activity())
    }

    /// Whether what is on show is what was last asked for, in full detail.
    pub fn is_settled(&self) -> bool {
        self.session.is_settled() && self.preview.activity().is_none()
    }

    /// Whether a slow frame would hold up neither the user nor a worker.
    pub fn is_idle(&self) -> bool {
        self.state.is_at_rest() && self.is_settled() && !self.session.wishes.is_launching
    }

    /// False while the clear sky has yet to follow its sun.
    fn is_painted(&self) -> bool {
        self.session
            .sky
            .as_ref()
            .is_none_or(|sky| Daylight::of(&sky.source) == self.state.edits.now.clear)
    }

    /// Passes requests to the session, and its news back. True if there is something new to draw.
    pub fn update(&mut self, now: Instant) -> Result<bool> {
        self.state.advance(now);
        let mut has_changed = false;
        loop {
            let requests = std::mem::take(&mut self.state.sky_requests);
            for &request in &requests {
                self.carry_out(request);
            }
            // Those that have to wait are put back.
            has_changed |= requests != self.state.sky_requests;
            let wishes = &mut self.session.wishes;
            let Edits { adjustments, clear } = self.state.edits.now;
            wishes.edits = TextureEdits { retouching: adjustments.retouching(), clear };
            wishes.is_adjusting = self.state.is_adjusting();
            wishes.needs_lighting = self.state.view.needs_lighting();
            let Some(news) = self.session.poll(now) else { break };
            match news {
                News::Opened(reason) => self.welcome(reason)?,
                News::Model(arrival) => self.welcome_model(arrival),
                News::Saved(saved) => {
                    self.state.announce(saved.text, LabelTime::Long);
                    self.form.bake_snippet = saved.snippet.or(self.form.bake_snippet.take());
                }
                News::NoOtherSky => {
                    self.state.announce("there is no other sky in this folder", LabelTime::Brief);
                }
                News::Changed => {}
                News::Fatal(error) => return Err(error),
            }
            has_changed = true;
        }
        // The view follows the sky that is on show, which lags its sun a little.
        if let Some(clear) = self.session.sky.as_ref().and_then(|sky| sky.prepared.edits.clear) {
            self.state.viewing_ev = clear.viewing_exposure_ev();
        }
        has_changed |= self.update_preview();
        if let Some(sky) = self.shown_sky() {
            self.state.last_level = (sky.prepared.levels.levels().len() - 1) as f32;
        }
        self.state.show_adjustments();
        Ok(has_changed)
    }

    /// True if the export has come into view or gone from it.
    fn update_preview(&mut self) -> bool {
        let is_painted = self.is_painted();
        let Self { state, session, form, preview, .. } = self;
        let export = form.export(state);
        preview.forget_unless(export);
        match session.sky.as_ref().and_then(|sky| sky.original.as_ref()).filter(|_| is_painted) {
            Some(original) if state.shown.export && !state.is_adjusting() => {
                preview.ask(export, original, session.wishes.destination.clone());
            }
            Some(_) => {}
            None => preview.forget(),
        }
        let has_failed =
            preview.poll().map_err(|error| session.fail(explain(error.as_ref()))).is_err();
        state.shown.export &= !has_failed;
        let exported = preview.exported.as_ref().filter(|_| state.shown.export);
        // An export that is not HDR is shown as any other program would show it.
        let viewing_ev =
            exported.map(|it| if it.sky.prepared.levels.is_hdr() { state.viewing_ev } else { 0.0 });
        has_failed || std::mem::replace(&mut state.export_viewing_ev, viewing_ev) != viewing_ev
    }

    fn carry_out(&mut self, request: SkyRequest) {
        let is_painted = self.is_painted();
        let Self { state, session, form, .. } = self;
        let original = session.sky.as_ref().and_then(|sky| sky.original.as_ref()).map(Arc::clone);
        match (request, original) {
            (SkyRequest::Dismiss, _) => session.failure = None,
            (SkyRequest::CloseModel, _) => {
                session.model.close();
                state.set_scene(crate::still_life::scene());
            }
            (SkyRequest::Step(steps), _) => session.folder.step(steps),
            (SkyRequest::FlipRepair, _) => {
                let result = session.flip_repair().unwrap_or("the solver found nothing to change");
                state.announce(result, LabelTime::Brief);
            }
            (SkyRequest::MakeSky, _) if state.edits.now.clear.is_some() => state.look_for_sun(),
            (SkyRequest::MakeSky, _) => {
                let ahead = state.view.pose.heading.yaw_deg.round();
                let sun_yaw_deg = (ahead + FIRST_SUN.yaw_deg + 180.0).rem_euclid(360.0) - 180.0;
                let clear = Daylight {
                    sun_yaw_deg,
                    sun_pitch_deg: FIRST_SUN.pitch_deg,
                    ..Daylight::default()
                };
                session.open_builtin(clear.applied_to(SkyArgs::default(), Canvas::USUAL_FACE_SIZE));
            }
            // The clear sky is saved only once it has been painted in full for where its sun now is.
            (SkyRequest::Export | SkyRequest::Bake, Some(_)) if !is_painted => {
                state.sky_requests.push(request)
            }
            (SkyRequest::Export | SkyRequest::Bake, None) if session.is_restoring() => {
                state.sky_requests.push(request)
            }
            (SkyRequest::MakeGrey(cube_direction), _) => self.make_grey(cube_direction),
            (SkyRequest::Export, Some(original)) => {
                session.saves.start(form.save_export(original, state))
            }
            (SkyRequest::Bake, Some(original)) => {
                session.saves.start(form.save_bake(original, state))
            }
            (SkyRequest::Export | SkyRequest::Bake, None) => {
                state.announce("nothing was saved, as no sky is fully open", LabelTime::Long);
            }
        }
    }

    fn make_grey(&mut self, cube_direction: DVec3) {
        let Some(sky) = &self.session.sky else { return };
        let color = sky.prepared.levels.at_most(GREY_FACE_SIZE)[0].sample(cube_direction.as_vec3());
        let Some(balance) = WhiteBalance::of_grey(color.truncate()) else {
            return self
                .state
                .announce("that is black, so it has no colour to take out", LabelTime::Brief);
        };
        self.state.edits.now.adjustments.white_balance = balance;
        self.state.tool = Tool::Look;
        let WhiteBalance { kelvin, tint } = balance;
        self.state.announce(format!("white at {kelvin:.0} K, tint {tint:.0}"), LabelTime::Brief);
    }

    fn welcome_model(&mut self, Arrival { model, is_reload }: Arrival) {
        let (state, name) =
            (&mut self.state, self.session.model.path().map(file_name).unwrap_or_default());
        let selected = state.view.selected.filter(|_| self.adjusted_sky.is_none());
        state.set_scene(model.scene);
        state.view.selected = selected;
        if !is_reload && state.view.scene != SceneKind::Objects {
            state.set_scene_kind(SceneKind::Objects);
        }
        let title = if is_reload { format!("reloaded {name}") } else { name };
        model.notes.iter().for_each(|note| (self.note)(note));
        let time = if model.notes.is_empty() { LabelTime::Brief } else { LabelTime::Long };
        state.announce([vec![title], model.notes].concat().join("\n"), time);
    }

    fn welcome(&mut self, reason: Reason) -> Result<()> {
        let Some(sky) = &self.session.sky else { return Ok(()) };
        let (state, report) = (&mut self.state, &sky.report);
        log::info!("opened {} ({reason:?})", report.name);
        self.preview.forget();
        state.sun = sky.sun;
        match reason {
            Reason::Launch => {
                advice::layouts::notes(report).iter().for_each(|note| (self.note)(note));
            }
            Reason::Open | Reason::Step => state.announce(&report.name, LabelTime::Brief),
            Reason::FilesChanged(_) => state.announce("reloaded", LabelTime::Brief),
            Reason::OptionsChanged | Reason::Restore => {}
        }
        if !reason.is_new_sky() {
            return Ok(());
        }

        // Adjustments belong to one sky. Those on the command line belong to the first.
        let owner = identity(&sky.source);
        let earlier = self.adjusted_sky.replace(owner.clone());
        let clear = Daylight::of(&sky.source);
        let is_first = earlier.is_none();
        if let Some(earlier) = earlier {
            self.put_away.insert(earlier, std::mem::take(&mut state.edits));
            let untouched = || History::new(Edits { clear, ..Edits::default() });
            state.edits = self.put_away.remove(&owner).unwrap_or_else(untouched);
        } else {
            // The controls turn the sky by its rotation, so the sun's place becomes part of that.
            let given = state.edits.now.adjustments;
            let rotate = if clear.is_some() {
                given.rotate
            } else {
                given.reorientation(sky.sun.as_ref())?.rotate
            };
            let adjustments = Adjustments { rotate, sun_at_deg: None, ..given };
            state.edits = History::new(Edits { adjustments, clear });
        }
        state.tool = Tool::Look;
        state.export_viewing_ev = None;
        // An exposure on the command line says how the user wants to see it.
        let is_exposed = is_first && state.edits.now.adjustments.exposure_ev != 0.0;
        state.viewing_ev = if is_exposed { 0.0 } else { sky.prepared.levels.viewing_exposure_ev() };
        state.show_adjustments();
        if reason == Reason::Launch {
            state.announce(state.hint(), LabelTime::Long);
        } else if clear.is_some() {
            state.shown.tab = Tab::Sky;
            state.announce(
                "Drag the sun across the sky, and down past the horizon.",
                LabelTime::Long,
            );
        }
        if let Some(note) = state.viewing_note() {
            if is_first {
                (self.note)(&note);
            }
            state.announce(note, LabelTime::Long);
        }
        if !(is_first && self.is_aimed) {
            state.aim_at(report.initial_view);
            if clear.is_some() {
                state.look_for_sun();
            }
        }
        Ok(())
    }
}
