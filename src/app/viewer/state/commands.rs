//! What each key, and the button that stands for it, does to the state.

use welkin::Named;
use welkin::camera::Rig;
use welkin::view::SceneKind;

use super::{Label, LabelTime, State, Tool};
use crate::still_life::GROUND_HEIGHT;
use crate::viewer::bindings::{Command, SkyRequest};

impl State {
    /// Carries a command out, and names its result on screen.
    pub fn run(&mut self, command: Command) {
        if let Some(result) = self.apply(command) {
            self.announce(result, LabelTime::Brief);
        }
        self.show_adjustments();
    }

    fn apply(&mut self, command: Command) -> Option<String> {
        let (view, shown) = (&mut self.view, &mut self.shown);
        Some(match command {
            Command::Lens => format!("{} lens", cycle(&mut view.lens)),
            Command::Shading => format!("shading: {}", cycle(&mut view.sky.shading)),
            Command::Outside => cycle_or_off(&mut view.sky.outside)
                .map_or("inside".into(), |how| format!("outside, hidden faces by {how}")),
            Command::Unfold => {
                view.sky.magnifier = Default::default();
                let shape = cycle_or_off(&mut view.sky.unfold);
                shape.map_or("folded".into(), |shape| format!("unfolded: {shape}"))
            }
            Command::Unfiltered => either(flip(&mut view.sky.unfiltered), "unfiltered", "filtered"),
            Command::Edges => either(flip(&mut shown.edges), "face edges on", "face edges off"),
            Command::Seams => either(flip(&mut shown.seams), "seam error on", "seam error off"),
            Command::Guide => {
                either(flip(&mut shown.guide), "horizon guide on", "horizon guide off")
            }
            Command::Exposure(stops) => {
                let exposure_ev = &mut self.edits.now.adjustments.exposure_ev;
                *exposure_ev = (*exposure_ev + stops).clamp(-64.0, 64.0);
                format!("exposure {exposure_ev:+.1}")
            }
            Command::Undo => either(self.edits.undo(), "undone", "nothing to undo"),
            Command::Redo => either(self.edits.redo(), "redone", "nothing to redo"),
            Command::Level(step) => {
                view.sky.level = stepped(view.sky.level, step, self.last_level);
                view.roughness = None;
                view.sky.level.map_or("all mip levels".into(), |level| format!("mip level {level}"))
            }
            Command::Roughness(step) => {
                view.roughness = stepped(view.roughness, step, 1.0);
                view.sky.level = None;
                let named = view.roughness.map(|roughness| format!("roughness {roughness:.2}"));
                named.unwrap_or("the sky itself".into())
            }
            Command::Rig => {
                self.mouse_look = false;
                format!("{} camera", cycle(&mut self.rig))
            }
            Command::MouseLook => {
                self.rig = Rig::FirstPerson;
                let is_captured = flip(&mut self.mouse_look);
                either(is_captured, "mouse look: Esc releases the pointer", "pointer released")
            }
            Command::Objects => {
                let kind = view.scene.next();
                self.set_scene_kind(kind);
                either(kind == SceneKind::Objects, "objects on", "objects off")
            }
            Command::Ground => {
                let height = view.sky.ground.is_none().then_some(GROUND_HEIGHT);
                self.set_ground(height);
                either(height.is_some(), "ground on", "ground off")
            }
            Command::FiniteBox => self.switch_box().into(),
            Command::Tour => self.switch_tour().into(),
            Command::Freeze => self.switch_freeze().into(),
            Command::Reset => {
                self.reset_camera();
                "camera reset".into()
            }
            Command::Panel => {
                return (!flip(&mut shown.panel)).then(|| "Tab brings the panel back".into());
            }
            Command::Mode => {
                cycle(&mut view.sky.mode);
                self.show_label(Label::Lesson, LabelTime::Long);
                return None;
            }
            Command::ShowExport => {
                self.label = None;
                return (!flip(&mut shown.export)).then(|| "the sky itself".into());
            }
            Command::Tool(tool) => {
                self.tool = if self.tool.is_like(tool) { Tool::Look } else { tool };
                self.mouse_look = false;
                self.label = None;
                return None;
            }
            Command::Help => {
                flip(&mut shown.help);
                return None;
            }
            Command::Escape => {
                self.mouse_look = false;
                shown.help = false;
                shown.export = false;
                view.selected = None;
                self.picked = None;
                self.label = None;
                self.tool = Tool::Look;
                self.sky_requests.push(SkyRequest::Dismiss);
                return None;
            }
            Command::Sky(request) => {
                self.sky_requests.push(request);
                return None;
            }
            Command::Window(request) => {
                self.window_requests.push(request);
                return None;
            }
        })
    }
}

fn flip(flag: &mut bool) -> bool {
    *flag = !*flag;
    *flag
}

fn either(flag: bool, if_set: &str, if_not: &str) -> String {
    if flag { if_set } else { if_not }.into()
}

fn cycle<T: Named>(choice: &mut T) -> T {
    *choice = choice.next();
    *choice
}

fn cycle_or_off<T: Named>(choice: &mut Option<T>) -> Option<T> {
    *choice =
        choice.map_or(Some(T::ALL[0]), |now| Some(now.next()).filter(|&next| next != T::ALL[0]));
    *choice
}

/// Steps through off, 0, and on up to `most`.
fn stepped(value: Option<f32>, step: f32, most: f32) -> Option<f32> {
    Some(value.map_or(step.min(0.0), |value| value + step).min(most)).filter(|&value| value >= 0.0)
}
