//! Small pictures of skies that open when they are clicked.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use egui::{Align2, Color32, Rect, Response, Sense, Stroke, TextureHandle, Ui, pos2, vec2};
use welkin::Picture;
use welkin::io::file_name;

use super::room::{Card, Kind, Room};
use super::style::{self, ACCENT, FAINT, TEXT};
use crate::viewer::session::{Folder, THUMBNAIL_REACH};

const ROW_TILE_WIDTH: f32 = 104.0;
const CAPTION_HEIGHT: f32 = 16.0;

/// The textures of the pictures that are still in use, by each picture's address.
#[derive(Default)]
pub struct Thumbnails(HashMap<*const Picture, (Weak<Picture>, TextureHandle)>);

impl Thumbnails {
    /// The skies of the folder that the user opened, with the open one in the middle.
    /// Returns the one that was clicked.
    pub fn folder_row(&mut self, room: &mut Room, folder: &Folder) -> Option<PathBuf> {
        self.0.retain(|_, (picture, _)| picture.strong_count() > 0);
        let pitch = ROW_TILE_WIDTH + room.context().global_style().spacing.item_spacing.x;
        let fitting = (room.space().x / pitch) as usize;
        let count = fitting.min(THUMBNAIL_REACH).min(folder.row.len());
        if count == 0 {
            return None;
        }
        let open = folder.index();
        let first = open.unwrap_or(0).saturating_sub(count / 2).min(folder.row.len() - count);
        let mut chosen = None;
        let (align, width) = (Align2::CENTER_BOTTOM, f32::INFINITY);
        room.show(Card { name: "folder", kind: Kind::Controls, align, width }, |ui| {
            ui.horizontal_top(|ui| {
                for (index, path) in folder.row.iter().enumerate().skip(first).take(count) {
                    let (name, picture) = (file_name(path), folder.thumbnails.get(path));
                    let picture = picture.and_then(Option::as_ref);
                    let tile = self.tile(ui, ROW_TILE_WIDTH, picture, &name, open == Some(index));
                    let tip = format!("{name}, {} of {}", index + 1, folder.row.len());
                    if tile.on_hover_text(tip).clicked() {
                        chosen = Some(path.clone());
                    }
                }
            });
        });
        chosen
    }

    /// A panorama over its caption. It is blank until it has a picture.
    pub fn tile(
        &mut self,
        ui: &mut Ui,
        width: f32,
        picture: Option<&Arc<Picture>>,
        caption: &str,
        is_chosen: bool,
    ) -> Response {
        let size = vec2(width, width / 2.0);
        let (rect, response) =
            ui.allocate_exact_size(size + vec2(0.0, CAPTION_HEIGHT), Sense::click());
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::accesskit::Role::Button, true, caption)
        });
        let place = Rect::from_min_size(rect.min, size);
        let mut shape = egui::epaint::RectShape::filled(place, 4, style::WELL);
        if let Some(picture) = picture {
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            shape.fill = Color32::WHITE;
            shape = shape.with_texture(self.texture(ui, picture), whole);
        }
        ui.painter().add(shape);
        if is_chosen || response.hovered() {
            let stroke = Stroke::new(2.0, if is_chosen { ACCENT } else { TEXT });
            ui.painter().rect_stroke(place, 4, stroke, egui::StrokeKind::Inside);
        }
        let color = if is_chosen { TEXT } else { FAINT };
        let text = egui::WidgetText::from(egui::RichText::new(caption).size(11.0));
        let galley =
            text.into_galley(ui, Some(egui::TextWrapMode::Truncate), width, egui::TextStyle::Small);
        let corner = rect.center_bottom() - vec2(galley.size().x / 2.0, galley.size().y);
        ui.painter().galley(corner, galley, color);
        response
    }

    fn texture(&mut self, ui: &Ui, picture: &Arc<Picture>) -> egui::TextureId {
        let upload = || {
            let image =
                egui::ColorImage::from_rgb([picture.width(), picture.height()], picture.bytes());
            (Arc::downgrade(picture), ui.ctx().load_texture("thumbnail", image, Default::default()))
        };
        self.0.entry(Arc::as_ptr(picture)).or_insert_with(upload).1.id()
    }
}
