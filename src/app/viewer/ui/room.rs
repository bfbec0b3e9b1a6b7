//! Shares the window among the cards, so that none covers another.
//!
//! Cards are placed in order of importance. Each takes a band from one edge of what is still free,
//! and one that does not fit is left out.

use egui::{Align, Align2, Rect, ScrollArea, Ui, UiBuilder, vec2};

use super::style::{self, MARGIN};

/// Whether the pointer works on a card, or passes through it to the sky.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// It has controls, and scrolls if it is too tall.
    Controls,
    Text,
}

#[derive(Clone, Copy, Debug)]
pub struct Card {
    pub name: &'static str,
    pub kind: Kind,
    pub align: Align2,
    /// The most that its content may take.
    pub width: f32,
}

/// A card that is on screen.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    pub card: Card,
    pub rect: Rect,
}

pub struct Room<'a> {
    ui: &'a mut Ui,
    free: Rect,
    pub placed: Vec<Placed>,
}

impl<'a> Room<'a> {
    pub fn new(ui: &'a mut Ui) -> Self {
        let free = ui.ctx().content_rect().shrink(MARGIN);
        Self { ui, free, placed: Vec::new() }
    }

    pub fn context(&self) -> &egui::Context {
        self.ui.ctx()
    }

    /// The most that a card's content could take now.
    pub fn space(&self) -> egui::Vec2 {
        self.free.size() - style::card().total_margin().sum()
    }

    /// Shows a card of a fixed width at the top left, and keeps the others out of its column.
    pub fn column(&mut self, name: &'static str, width: f32, content: impl FnOnce(&mut Ui)) {
        let card = Card { name, kind: Kind::Controls, align: Align2::LEFT_TOP, width };
        let mut ui = self.ui.new_child(UiBuilder::new().id_salt(name).max_rect(self.free));
        let shown = style::card().show(&mut ui, |ui| {
            ui.set_width(width);
            content(ui);
        });
        self.free.min.x = shown.response.rect.max.x + MARGIN;
        self.placed.push(Placed { card, rect: shown.response.rect });
    }

    /// `content` runs twice, first unseen and with its controls off, to learn its size.
    pub fn show(&mut self, card: Card, mut content: impl FnMut(&mut Ui)) {
        let space = self.space();
        if space.min_elem() < style::ROW_HEIGHT {
            return;
        }
        let limit = Rect::from_min_size(self.free.min, vec2(card.width.min(space.x), space.y));
        let unseen = UiBuilder::new().id_salt((card.name, "size")).max_rect(limit).invisible();
        let mut measure = self.ui.new_child(unseen);
        content(&mut measure);
        let wanted = measure.min_size().ceil();
        if wanted.x > space.x + 1.0 || (wanted.y > space.y && card.kind == Kind::Text) {
            return;
        }

        let size = wanted.min(space) + style::card().total_margin().sum();
        let mut rect = card.align.align_size_within_rect(size, self.free);
        if card.align.x() == Align::Center {
            // The middle of the window, where there is room for that.
            let centred = self.ui.ctx().content_rect().center().x - size.x / 2.0;
            rect = rect.translate(vec2(centred.max(self.free.min.x) - rect.min.x, 0.0));
        }
        let mut ui = self.ui.new_child(UiBuilder::new().id_salt(card.name).max_rect(rect));
        style::card().show(&mut ui, |ui| {
            ui.set_min_size(wanted.min(space));
            if wanted.y > space.y {
                ScrollArea::vertical().min_scrolled_height(0.0).show(ui, content);
            } else {
                content(ui);
            }
        });
        match card.align.y() {
            Align::Min => self.free.min.y = rect.max.y + MARGIN,
            Align::Center => self.free.min.y = rect.max.y + MARGIN,
            Align::Max => self.free.max.y = rect.min.y - MARGIN,
        }
        self.placed.push(Placed { card, rect: ui.min_rect() });
    }
}
