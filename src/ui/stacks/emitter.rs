//! An emitter's section: its header, keys, stacks and renderers.

use imgui::{StyleColor, StyleVar, TreeNodeFlags};

use super::{Rows, kinds};
use crate::program::{RendererOutline, StackOutline};
use crate::scene::{self, Edit, EmitterId, StackId, WrittenKeys};
use crate::ui::{theme, widgets};

/// They have controls of their own.
const SHOWN_ELSEWHERE: [&str; 4] = ["name", "enabled", "type", "material"];

impl Rows<'_> {
    /// Whether removing `enabled` might not enable it, because a parent has the key too.
    fn inherits_switch(&self, keys: &WrittenKeys) -> bool {
        keys.iter()
            .any(|(key, value)| key == "enabled" && value.file != self.program.file)
    }

    pub(super) fn emitter(&mut self, id: EmitterId, stacks: &[StackOutline]) {
        let (ui, emitter, outline) = (
            self.ui,
            &self.program.emitters[id],
            &self.program.emitter_outlines[id],
        );
        let (name, _id) = (
            &emitter.name,
            ui.push_id(format!("emitter {}", emitter.name)),
        );
        let padding = ui.push_style_var(StyleVar::FramePadding([4.0, 4.0]));
        self.switch(name, emitter.enabled, self.inherits_switch(&outline.keys));
        ui.same_line_with_spacing(0.0, 8.0);
        let is_selected = self.panel.selected.as_ref() == Some(name);
        let style = (
            ui.push_font(self.fonts.bold),
            ui.push_style_color(
                StyleColor::Header,
                if is_selected {
                    theme::FILL
                } else {
                    theme::FIELD
                },
            ),
        );
        let flags = TreeNodeFlags::DEFAULT_OPEN
            | TreeNodeFlags::ALLOW_ITEM_OVERLAP
            | TreeNodeFlags::OPEN_ON_ARROW
            | TreeNodeFlags::OPEN_ON_DOUBLE_CLICK;
        let room = ui.content_region_avail()[0] - 3.0 * widgets::END_BUTTON_WIDTH - 30.0;
        let is_open =
            ui.collapsing_header(format!("{}###header", widgets::fit(ui, name, room)), flags);
        drop(style);
        let is_on_name = ui.io().mouse_pos[0] < ui.item_rect_min()[0] + 30.0 + room;
        if ui.is_item_clicked() && !ui.is_item_toggled_open() && is_on_name {
            self.panel.selected = (!is_selected).then(|| name.clone());
        }
        widgets::context_menu(ui, "menu");
        if is_on_name {
            widgets::tooltip(
                ui,
                &format!("{name}\nClick to show its gizmo and spawn shapes."),
            );
        }
        self.solo_and_mute(name, emitter.enabled);
        drop(padding);
        ui.popup("menu", || {
            if ui.menu_item("Rename") {
                self.ask_for_string(format!("The new name of {name}"), name, "name", name);
            }
            self.add_key_menu(name, &scene::keys_of_table("emitter", None), &outline.keys);
            self.part_menu(name, &emitter.written_at);
        });
        if !is_open {
            return;
        }
        let _faded = (!emitter.enabled).then(|| widgets::faded(ui));
        self.keys(name, "emitter", None, &outline.keys);
        let (materials, stacks): (Vec<_>, Vec<_>) = stacks
            .iter()
            .partition(|stack| matches!(stack.id, Some(StackId::Material(_))));
        stacks.into_iter().for_each(|stack| self.stack(stack));
        self.renderers_heading(name);
        for renderer in &outline.renderers {
            self.renderer(
                name,
                renderer,
                materials
                    .iter()
                    .find(|stack| stack.name == renderer.name)
                    .copied(),
            );
        }
        ui.spacing();
    }

    /// The buttons at the end of an emitter's or a renderer's row. The last opens the popup `menu`.
    pub(super) fn solo_and_mute(&mut self, path: &str, is_drawn: bool) {
        let (ui, session) = (self.ui, &mut *self.session);
        let [is_soloed, is_muted] =
            [&session.visibility.soloed, &session.visibility.muted].map(|set| set.contains(path));
        if is_drawn
            && widgets::end_button(
                ui,
                2,
                "S",
                is_soloed,
                "Solo: draw only what has this on. It is not saved.",
            )
        {
            _ = session.solo(path, !is_soloed);
        }
        if is_drawn
            && widgets::end_button(
                ui,
                1,
                "M",
                is_muted,
                "Mute: simulate it, but do not draw it. It is not saved.",
            )
        {
            _ = session.mute(path, !is_muted);
        }
        if widgets::end_button(ui, 0, "…", false, "More") {
            ui.open_popup("menu");
        }
    }

    fn keys(&mut self, part: &str, table: &str, kind: Option<&str>, written: &WrittenKeys) {
        for (key, schema) in super::key_row::settable(&scene::keys_of_table(table, kind)) {
            // A key that takes the forms of an input has a row among the inputs.
            let is_input = schema.get("$ref").is_some();
            if let Some((_, value)) = written
                .iter()
                .find(|(own, _)| own == key && !is_input && !SHOWN_ELSEWHERE.contains(&key))
            {
                self.key(part, key, value, schema);
            }
        }
    }

    fn add_key_menu(
        &mut self,
        part: &str,
        keys: &[(&'static str, &'static serde_json::Value)],
        written: &WrittenKeys,
    ) {
        self.ui.menu("Add a key", || {
            let is_new = |key: &str| {
                !SHOWN_ELSEWHERE.contains(&key) && written.iter().all(|(own, _)| own != key)
            };
            for (key, schema) in super::key_row::settable(keys).filter(|(key, _)| is_new(key)) {
                self.new_key_entry(part, key, schema);
            }
        });
    }

    fn renderers_heading(&mut self, emitter: &str) {
        let ui = self.ui;
        ui.align_text_to_frame_padding();
        let font = ui.push_font(self.fonts.small);
        ui.text_colored(theme::ERROR, "RENDERERS");
        font.pop();
        if widgets::end_button(ui, 0, "+", false, "Add a renderer") {
            ui.open_popup("kinds");
        }
        ui.popup("kinds", || {
            for kind in kinds("renderer").filter(|kind| ui.menu_item(kind)) {
                self.edit(Edit::AddRenderer {
                    emitter: emitter.into(),
                    kind: kind.into(),
                });
            }
        });
    }

    /// A renderer that is not drawn has no `material`.
    fn renderer(
        &mut self,
        emitter: &str,
        renderer: &RendererOutline,
        material: Option<&StackOutline>,
    ) {
        let (ui, path) = (self.ui, format!("{emitter}/{}", renderer.name));
        let _id = ui.push_id(&path);
        self.switch(
            &path,
            renderer.enabled,
            self.inherits_switch(&renderer.keys),
        );
        let is_open = self.tree_row(
            &renderer.name,
            renderer.enabled,
            renderer.keys.len() <= 1,
            true,
            3,
        );
        widgets::context_menu(ui, "menu");
        self.solo_and_mute(&path, material.is_some());
        let keys = scene::keys_of_table("renderer", Some(renderer.kind));
        let mut adds_material = false;
        ui.popup("menu", || {
            self.add_key_menu(&path, &keys, &renderer.keys);
            adds_material =
                keys.iter().any(|(key, _)| *key == "material") && ui.menu_item("Add a material");
            self.part_menu(&path, &renderer.written_at);
        });
        if let Some(material) = material.filter(|material| material.items.is_empty() || !is_open) {
            if adds_material {
                self.open_picker(material);
            }
            self.picker(material);
        } else if let Some(material) = material.filter(|_| adds_material) {
            let _id = ui.push_id(&material.name);
            self.open_picker(material);
        }
        if is_open {
            ui.indent_by(super::item::INDENT);
            self.keys(&path, "renderer", Some(renderer.kind), &renderer.keys);
            if let Some(material) = material {
                let is_written = |name: &str| renderer.keys.iter().any(|(key, _)| key == name);
                material
                    .inputs
                    .iter()
                    .filter(|input| is_written(&input.name))
                    .for_each(|input| self.input(input, Some(material)));
                if !material.items.is_empty() {
                    self.stack(material);
                }
            }
            ui.unindent_by(super::item::INDENT);
        }
    }
}
