//! The event loop: it passes events on, and draws only when something has changed.

mod dialogs;
mod graphics;
mod pointer;
#[cfg(all(test, target_os = "linux"))]
mod recovery_test;
mod screen;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use dialogs::Answer;
use glam::Vec2;
use graphics::Graphics;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Fullscreen, Window, WindowId};

use super::bindings::WindowRequest;
use super::export::render_command;
use super::input::Input;
use super::session::{Destination, Waker, Worker};
use super::state::LabelTime;
use super::workspace::Workspace;
use crate::advice::explain;

const FIRST_SIZE: LogicalSize<u32> = LogicalSize::new(1280, 720);
/// The window waits this long for its sky, and then opens to show the progress.
const PATIENCE: Duration = Duration::from_millis(1500);
/// A device that fails this many times with no frame between is given up on.
const MOST_FAILURES: u32 = 3;
/// A display's headroom ramps up and follows its brightness, and no event says so.
const HEADROOM_POLL: Duration = Duration::from_millis(100);

pub struct App {
    workspace: Workspace,
    graphics: Option<Graphics>,
    window: Option<Arc<Window>>,
    dialog: Worker<Answer>,
    /// While the window is hidden, the time at which it shows even with no sky.
    hidden_until: Option<Instant>,
    /// Dropped files come as one event each.
    dropped: Vec<PathBuf>,
    title: String,
    is_captured: bool,
    failures: u32,
    result: Result<()>,
}

impl App {
    pub fn new(workspace: Workspace, waker: &Waker) -> Self {
        Self {
            workspace,
            graphics: None,
            window: None,
            dialog: Worker::new(waker),
            hidden_until: Some(Instant::now() + PATIENCE),
            dropped: Vec::new(),
            title: String::new(),
            is_captured: false,
            failures: 0,
            result: Ok(()),
        }
    }

    /// It is a failure too if no sky ever opened.
    pub fn finish(self) -> Result<()> {
        match (self.workspace.session.sky, self.workspace.session.failure) {
            (None, Some(failure)) => self.result.and(Err(anyhow::anyhow!(failure.message))),
            _ => self.result,
        }
    }

    fn exit_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() && self.result.is_ok() {
            self.result = result;
            event_loop.exit();
        }
    }

    fn redraw(&self) {
        if let Some(window) = self.window.as_ref().filter(|_| self.hidden_until.is_none()) {
            window.request_redraw();
        }
    }

    /// Makes the window if there is none, and a device for it.
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        // A window takes one surface at a time.
        self.close_device();
        let window = match &self.window {
            Some(window) => window,
            None => {
                let attributes = Window::default_attributes()
                    .with_title(self.workspace.title())
                    .with_inner_size(FIRST_SIZE)
                    .with_visible(false);
                let window =
                    event_loop.create_window(attributes).context("cannot open a window")?;
                self.window.insert(Arc::new(window))
            }
        };
        self.graphics = Some(Graphics::new(window, &event_loop.owned_display_handle())?);
        self.workspace.state.size_px = Vec2::from(<[f32; 2]>::from(window.inner_size()));
        self.workspace.state.set_scale_factor(window.scale_factor() as f32);
        self.redraw();
        Ok(())
    }

    fn close_device(&mut self) {
        self.graphics = None;
        self.workspace.session.wishes.destination = None;
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        self.update_window();
        let (Some(graphics), Some(window)) = (&mut self.graphics, &self.window) else {
            return Ok(());
        };
        // Metal gives frames to a window that has never been shown, so the first is drawn unseen.
        let mut reveal = || {
            if self.hidden_until.take().is_some() {
                window.set_visible(true);
            }
        };
        if !self.workspace.state.is_drawable() {
            reveal();
            return Ok(());
        }
        match graphics.draw(window, &mut self.workspace, reveal) {
            Ok(()) => self.failures = 0,
            Err(error) if self.failures < MOST_FAILURES => {
                log::warn!("{error}; opening the device again");
                self.failures += 1;
                self.open(event_loop)?;
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    fn carry_out(&mut self, request: WindowRequest, event_loop: &ActiveEventLoop) {
        let (Some(graphics), Some(window)) = (&mut self.graphics, &self.window) else { return };
        let is_settled = self.workspace.is_settled();
        let Workspace { state, session, form, .. } = &mut self.workspace;
        let size = state.size_px.as_uvec2().into();
        match (request, &session.sky) {
            (WindowRequest::Quit, _) => event_loop.exit(),
            (WindowRequest::Minimise, _) => window.set_minimized(true),
            (WindowRequest::FullScreen, _) => {
                let is_windowed = window.fullscreen().is_none();
                window.set_fullscreen(is_windowed.then_some(Fullscreen::Borderless(None)));
            }
            (
                WindowRequest::ChooseSky | WindowRequest::ChooseModel | WindowRequest::ChooseFolder,
                _,
            ) if self.dialog.is_busy() => {}
            (WindowRequest::ChooseSky, _) => dialogs::choose_sky(window, &mut self.dialog),
            (WindowRequest::ChooseModel, _) => dialogs::choose_model(window, &mut self.dialog),
            (WindowRequest::ChooseFolder, _) => dialogs::choose_folder(window, &mut self.dialog),
            // It waits for the sharp sky and its full light.
            (WindowRequest::Screenshot, _) if !is_settled => {
                return state.window_requests.push(request);
            }
            (_, None) => {}
            (WindowRequest::Screenshot, Some(sky)) => {
                match graphics.compositor.screenshot(&state.view, size) {
                    Some(Ok(picture)) => {
                        session.saves.start(form.save_screenshot(&sky.report.name, picture))
                    }
                    Some(Err(error)) => session.fail(explain(&error)),
                    None => {}
                }
            }
            (WindowRequest::CopyCommand, Some(sky)) => {
                graphics.copy(render_command(&sky.source, session.model.path(), state));
                state.announce("copied the render command", LabelTime::Brief);
            }
        }
        self.redraw();
    }

    /// Opens what was dropped, or chosen in a dialog.
    fn take_files(&mut self) {
        let Workspace { session, form, .. } = &mut self.workspace;
        let dropped = std::mem::take(&mut self.dropped);
        let answer =
            if dropped.is_empty() { self.dialog.poll() } else { Some(Answer::Open(dropped)) };
        match answer {
            Some(Answer::Open(paths)) => session.open(paths),
            Some(Answer::SaveInto(folder)) => form.folder = folder.to_string_lossy().into(),
            Some(Answer::NoDialog) => session.fail(
                "no file dialog opened (on Linux it takes a desktop portal or zenity); \
                 you can drop a sky on the window"
                    .into(),
            ),
            Some(Answer::Cancelled) | None => return,
        }
        self.redraw();
    }

    /// Brings the window's title and pointer into line with the state.
    fn update_window(&mut self) {
        let Some(window) = &self.window else { return };
        let title = self.workspace.title();
        if title != self.title {
            window.set_title(&title);
            self.title = title;
        }
        if self.is_captured != self.workspace.state.mouse_look {
            self.is_captured = self.workspace.state.mouse_look;
            pointer::set_captured(window, self.is_captured);
        }
    }

    /// Does all that is due, and says when there will be more.
    fn update(&mut self, event_loop: &ActiveEventLoop) -> Result<Option<Instant>> {
        let now = Instant::now();
        self.take_files();
        let Some(graphics) = &mut self.graphics else { return Ok(None) };
        let (gpu, mode) = (graphics.compositor.gpu.clone(), self.workspace.state.view.sky.mode);
        self.workspace.session.wishes.destination = Some(Destination { gpu, mode });
        self.workspace.session.wishes.is_launching = self.hidden_until.is_some();
        let mut is_stale = self.workspace.update(now)?;
        graphics.compositor.follow(&mut self.workspace);
        if let Some(sky) = self.workspace.shown_sky() {
            is_stale |= graphics.screen.follow_display(sky.prepared.levels.is_hdr());
        }
        is_stale |= graphics.next_frame.take_if(|due| *due <= now).is_some();

        for request in std::mem::take(&mut self.workspace.state.window_requests) {
            self.carry_out(request, event_loop);
        }
        self.update_window();
        let session = &self.workspace.session;
        let is_ready =
            (session.sky.is_some() && !session.model.is_awaited()) || session.failure.is_some();
        // A hidden window is sent no redraw events.
        while self.hidden_until.is_some_and(|deadline| is_ready || deadline <= now) {
            self.draw(event_loop)?;
            // The work that waited for this frame starts now.
            self.workspace.session.wishes.is_launching = false;
            is_stale = self.workspace.update(now)?;
        }
        if is_stale {
            self.redraw();
        }

        let Some(graphics) = &self.graphics else { return Ok(None) };
        let headroom = graphics.screen.range.is_extended().then_some(now + HEADROOM_POLL);
        let due =
            [graphics.next_frame, self.workspace.session.next_due(), self.hidden_until, headroom];
        Ok(due.into_iter().flatten().min())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let opened = self.open(event_loop);
        self.exit_on_error(event_loop, opened);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let (Some(graphics), Some(window)) = (&mut self.graphics, &self.window) else { return };
        let state = &mut self.workspace.state;
        let before = state.view;
        let input = Input::from_event(&event, window.scale_factor());
        let is_taken = graphics.offer(window, &event, input, state);
        if let Some(input) = input.filter(|_| !is_taken) {
            state.handle(input, Instant::now());
        }
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::Resized(size) => state.size_px = Vec2::from(<[f32; 2]>::from(size)),
            WindowEvent::ScaleFactorChanged { scale_factor, .. } => {
                state.set_scale_factor(scale_factor as f32);
            }
            WindowEvent::DroppedFile(path) => self.dropped.push(path),
            WindowEvent::RedrawRequested if self.hidden_until.is_none() => {
                let drawn = self.draw(event_loop);
                return self.exit_on_error(event_loop, drawn);
            }
            WindowEvent::Moved(_) => return,
            WindowEvent::CursorMoved { .. }
                if state.view == before
                    && !state.follows_pointer()
                    && !graphics.follows_pointer() =>
            {
                return;
            }
            _ => {}
        }
        self.redraw();
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        let state = &mut self.workspace.state;
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event
            && state.mouse_look
        {
            state.handle(Input::MouseMotion(Vec2::new(x as f32, y as f32)), Instant::now());
            self.redraw();
        }
    }

    /// On a Mac, Cmd+Q ends the process from here.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(window) = &self.window {
            window.set_visible(false);
        }
        self.workspace.session.saves.finish();
        // The clipboard and the surface must go before the display does.
        self.close_device();
    }

    /// A worker's wake-up leads here too.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match self.update(event_loop) {
            Ok(Some(due)) => event_loop.set_control_flow(ControlFlow::WaitUntil(due)),
            Ok(None) => event_loop.set_control_flow(ControlFlow::Wait),
            Err(error) => self.exit_on_error(event_loop, Err(error)),
        }
    }
}
