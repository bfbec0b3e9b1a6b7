//! The event loop: it passes events on, runs errands, and draws only when something has changed.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use glam::Vec2;
use winit::application::ApplicationHandler;
use winit::error::ExternalError;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{CursorGrabMode, Fullscreen, Window, WindowId};

use super::bindings::Errand;
use super::dialogs;
use super::export::render_command;
use super::graphics::{Drawn, Graphics};
use super::input::Input;
use super::session::{Message, Outcome, Post, Reason, Session};
use super::state::State;
use crate::args::{SkyArgs, ViewArgs};

const HINT: &str = "drag to look   ·   W A S D to move   ·   M strip or cube   ·   H all keys";
/// A device that fails this many times with no frame between is given up on.
const MOST_FAILURES: u32 = 3;

pub struct App {
    state: State,
    session: Session,
    graphics: Option<Graphics>,
    window: Option<Arc<Window>>,
    /// Whether the command line said where to look.
    is_aimed: bool,
    note: fn(&str),
    /// Dropped files come as one event each.
    dropped: Vec<PathBuf>,
    title: String,
    is_grabbing: bool,
    next_frame: Option<Instant>,
    failures: u32,
    result: Result<()>,
}

impl App {
    pub fn new(sky: SkyArgs, arguments: &ViewArgs, post: Post, note: fn(&str)) -> Self {
        let view = arguments.view(&sky);
        Self {
            state: State::new(view, arguments.tour(), Instant::now()),
            session: Session::new(sky, view.needs_lighting(), post),
            graphics: None,
            window: None,
            is_aimed: arguments.is_aimed(),
            note,
            dropped: Vec::new(),
            title: String::new(),
            is_grabbing: false,
            next_frame: None,
            failures: 0,
            result: Ok(()),
        }
    }

    pub fn finish(self) -> Result<()> {
        self.result
    }

    fn exit_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() && self.result.is_ok() {
            self.result = result;
            event_loop.exit();
        }
    }

    fn redraw(&self) {
        self.window.iter().for_each(|window| window.request_redraw());
    }

    fn current_title(&self) -> String {
        format!(
            "{} - welkin - {}",
            self.session.name().replace(char::is_control, " "),
            self.state.view.sky.mode
        )
    }

    /// Makes the window if there is none, and a device for it.
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let attributes = Window::default_attributes()
            .with_title(self.current_title())
            .with_inner_size(winit::dpi::LogicalSize::new(1280, 720));
        let window = match &self.window {
            Some(window) => window,
            None => self.window.insert(Arc::new(
                event_loop.create_window(attributes).context("cannot open a window")?,
            )),
        };
        // A window takes one surface at a time.
        (self.graphics, self.session.upload) = (None, None);
        let graphics =
            self.graphics.insert(Graphics::new(window, &event_loop.owned_display_handle())?);
        self.session.sky.iter_mut().for_each(|sky| graphics.show_sky(sky));
        self.state.size_px = Vec2::from(<[f32; 2]>::from(window.inner_size()));
        self.redraw();
        Ok(())
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        self.next_frame = None;
        self.update_window();
        let Some((graphics, window)) =
            self.graphics.as_mut().zip(self.window.as_ref()).filter(|_| self.state.is_drawable())
        else {
            return Ok(());
        };
        let now = Instant::now();
        self.state.advance(now);
        match graphics.draw(window, &mut self.state, &mut self.session) {
            Ok(Drawn::Frame) => {
                let label_ends = self.state.label.as_ref().map(|label| label.1);
                self.next_frame =
                    [self.state.is_moving().then_some(now), label_ends, graphics.ui.next_frame]
                        .into_iter()
                        .flatten()
                        .min();
                self.failures = 0;
            }
            Ok(Drawn::NotYet) => self.next_frame = Some(now + Duration::from_millis(16)),
            Ok(Drawn::Hidden) => {}
            Err(error) if self.failures < MOST_FAILURES => {
                log::warn!("{error}; opening the device again");
                self.failures += 1;
                return self.open(event_loop);
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    fn show_new_sky(&mut self, reason: Reason) {
        let Some(sky) = &mut self.session.sky else { return };
        self.graphics.iter_mut().for_each(|graphics| graphics.show_sky(sky));
        let (state, report) = (&mut self.state, &sky.loaded.report);
        log::info!("opened {} ({reason:?})", report.name);
        state.last_level = (sky.levels.levels().len() - 1) as f32;
        let may_aim = reason == Reason::Open || (reason == Reason::Launch && !self.is_aimed);
        if may_aim {
            state.aim_at(report.coverage);
        }
        match reason {
            Reason::Launch => {
                report.notes().iter().for_each(|note| (self.note)(note));
                state.announce(HINT, 6.0);
            }
            Reason::Open => state.announce(&report.name, 2.0),
            Reason::Reload | Reason::SecondTry => state.announce("reloaded", 1.5),
            Reason::Again => {}
        }
    }

    fn run_errand(&mut self, errand: Errand, event_loop: &ActiveEventLoop) {
        let (Some(graphics), Some(window)) = (&mut self.graphics, &self.window) else { return };
        let (state, session) = (&mut self.state, &mut self.session);
        let size = state.size_px.as_uvec2().into();
        match (errand, &session.sky) {
            (Errand::Dismiss, _) => session.error = None,
            (Errand::Quit, _) => event_loop.exit(),
            (Errand::FullScreen, _) => window.set_fullscreen(
                window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
            ),
            (Errand::Browse, _) => dialogs::choose_sky(window, &session.post),
            (Errand::ChooseFolder, _) => dialogs::choose_folder(window, &session.post),
            (Errand::Step(by), _) => {
                if !session.step(by) {
                    state.announce("there is no other sky in this folder", 2.0);
                }
            }
            (Errand::FlipRepair, _) => state.announce(
                session.flip_repair().unwrap_or("the solver found nothing to change"),
                2.0,
            ),
            (_, None) => {}
            (Errand::Export, Some(sky)) => session.save(session.form.export(sky, &state.view)),
            (Errand::Bake, Some(sky)) => session.save(session.form.bake(sky, &state.view)),
            (Errand::Screenshot, Some(sky)) => match graphics.screenshot(&state.view, size) {
                Some(Ok(picture)) => session.save(session.form.screenshot(sky, picture)),
                Some(Err(error)) => session.fail(error),
                None => {}
            },
            (Errand::CopyCommand, Some(sky)) => {
                graphics.ui.copy(render_command(sky, &state.view, size));
                state.announce("copied the render command", 2.0);
            }
        }
        self.redraw();
    }

    /// Brings the window's title and pointer into line with the state.
    fn update_window(&mut self) {
        let (title, Some(window)) = (self.current_title(), &self.window) else { return };
        if title != self.title {
            window.set_title(&title);
            self.title = title;
        }
        if self.is_grabbing != self.state.mouse_look {
            self.is_grabbing = self.state.mouse_look;
            set_grab(self.is_grabbing, |mode| window.set_cursor_grab(mode));
            window.set_cursor_visible(!self.is_grabbing);
        }
    }
}

/// macOS can only lock the pointer and X11 only confine it. Mouse look works even with neither.
pub fn set_grab(
    is_wanted: bool,
    mut grab: impl FnMut(CursorGrabMode) -> Result<(), ExternalError>,
) {
    let modes: &[_] = if is_wanted {
        &[CursorGrabMode::Locked, CursorGrabMode::Confined]
    } else {
        &[CursorGrabMode::None]
    };
    if !modes.iter().any(|&mode| grab(mode).is_ok()) {
        log::info!("the pointer could not be held");
    }
}

impl ApplicationHandler<Message> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let opened = self.open(event_loop);
        self.exit_on_error(event_loop, opened);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let (Some(graphics), Some(window)) = (&mut self.graphics, &self.window) else { return };
        let before = self.state.view;
        let input = Input::from_event(&event, window.scale_factor());
        let is_taken = graphics.ui.offer(window, &event, input, &self.state);
        if let Some(input) = input.filter(|_| !is_taken) {
            self.state.handle(input, Instant::now());
        }
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::Resized(size) => self.state.size_px = Vec2::from(<[f32; 2]>::from(size)),
            WindowEvent::DroppedFile(path) => self.dropped.push(path),
            WindowEvent::RedrawRequested => {
                let drawn = self.draw(event_loop);
                return self.exit_on_error(event_loop, drawn);
            }
            WindowEvent::Moved(_) => return,
            // With no panel to read it out, a pointer that only hovers changes nothing.
            WindowEvent::CursorMoved { .. }
                if self.state.view == before
                    && !self.state.shown.panel
                    && self.session.error.is_none() =>
            {
                return;
            }
            _ => {}
        }
        self.redraw();
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event
            && self.state.mouse_look
        {
            self.state.handle(Input::MouseMotion(Vec2::new(x as f32, y as f32)), Instant::now());
            self.redraw();
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, message: Message) {
        let now = Instant::now();
        self.state.advance(now);
        match self.session.receive(message, now) {
            Outcome::Nothing => {}
            Outcome::Sky(reason) => self.show_new_sky(reason),
            Outcome::Lighting => self
                .graphics
                .iter_mut()
                .zip(&self.session.sky)
                .for_each(|(graphics, sky)| graphics.show_lighting(sky)),
            Outcome::Done(text) => self.state.announce(text, 5.0),
            Outcome::Fatal(error) => return self.exit_on_error(event_loop, Err(error.into())),
        }
        self.redraw();
    }

    /// On a Mac, Cmd+Q ends the process from here.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.window.iter().for_each(|window| window.set_visible(false));
        self.session.finish_saving();
        // The clipboard and the surface must go before the display does.
        (self.graphics, self.session.upload) = (None, None);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.session.upload = self
            .graphics
            .as_ref()
            .map(|graphics| (graphics.gpu().clone(), self.state.view.sky.mode));
        if !self.dropped.is_empty() {
            self.session.open(std::mem::take(&mut self.dropped));
        }
        for errand in std::mem::take(&mut self.state.errands) {
            self.run_errand(errand, event_loop);
        }
        if self.state.view.needs_lighting() {
            self.session.want_lighting();
        }
        self.update_window();

        let now = Instant::now();
        if self.next_frame.take_if(|due| *due <= now).is_some() {
            self.redraw();
        }
        let wake = [self.next_frame, self.session.tick(now)].into_iter().flatten().min();
        event_loop.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }
}
