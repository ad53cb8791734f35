//! The section that lists a scene's effects. Their own scenes are tuned by opening them.

use super::Rows;
use crate::program::{Effect, Program};
use crate::source::SourceFile;
use crate::ui::{editor, theme, widgets};

/// The effect that a click in the view starts: the wanted one, or else the first.
pub fn chosen_effect<'a>(program: &'a Program, wanted: Option<&str>) -> Option<&'a str> {
    let names = || program.effects.iter().map(|effect| effect.name.as_str());
    names()
        .find(|name| Some(*name) == wanted)
        .or(names().next())
}

impl Rows<'_> {
    pub(super) fn effects(&mut self) {
        let program = self.program;
        if program.effects.is_empty() || !self.section("Effects") {
            return;
        }
        for effect in program
            .effects
            .iter()
            .filter(|effect| effect.parent.is_none())
        {
            self.effect(effect);
        }
        widgets::wrapped(
            self.ui,
            theme::DIM,
            "Shift-click in the view to start the chosen one.",
        );
    }

    fn effect(
        &mut self,
        Effect {
            name,
            scene,
            written_at,
            ..
        }: &Effect,
    ) {
        let (ui, _id) = (self.ui, self.ui.push_id(format!("effect {name}")));
        let is_chosen =
            chosen_effect(self.program, self.panel.spawned_effect.as_deref()) == Some(name);
        if ui.radio_button_bool("##chosen", is_chosen) {
            self.panel.spawned_effect = Some(name.clone());
        }
        ui.same_line();
        ui.text(widgets::fit(
            ui,
            name,
            ui.content_region_avail()[0] - 3.0 * widgets::END_BUTTON_WIDTH,
        ));
        widgets::tooltip(ui, &scene.display().to_string());
        self.solo_and_mute(name, true);
        ui.popup("menu", || {
            for (label, span) in [
                ("Open in your editor", written_at),
                (
                    "Open its scene in your editor",
                    &SourceFile::empty(scene).span(0..0),
                ),
            ] {
                if ui.menu_item(label) {
                    editor::open(span, self.session);
                }
            }
        });
    }
}
