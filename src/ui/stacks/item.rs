//! The row of a module or a collider, with its inputs and its menu.

use imgui::{DragDropFlags, StyleColor, TreeNodeFlags};

use super::Rows;
use crate::program::{ItemOutline, StackOutline};
use crate::scene::{Edit, EngineModule, Place};
use crate::source::hash_of;
use crate::ui::{editor, theme, widgets};

pub const INDENT: f32 = 12.0;

impl Rows<'_> {
    /// A name that opens, after a checkbox and before some buttons. Returns whether it is open.
    pub(super) fn tree_row(
        &self,
        name: &str,
        is_enabled: bool,
        is_leaf: bool,
        starts_open: bool,
        buttons: u8,
    ) -> bool {
        let ui = self.ui;
        ui.same_line_with_spacing(0.0, 0.0);
        let _color = ui.push_style_color(
            StyleColor::Text,
            if is_enabled { theme::TEXT } else { theme::DIM },
        );
        let flags = TreeNodeFlags::SPAN_AVAIL_WIDTH
            | TreeNodeFlags::NO_TREE_PUSH_ON_OPEN
            | TreeNodeFlags::FRAME_PADDING
            | TreeNodeFlags::ALLOW_ITEM_OVERLAP;
        let room =
            ui.content_region_avail()[0] - f32::from(buttons) * widgets::END_BUTTON_WIDTH - 30.0;
        let label = format!("{}###row", widgets::fit(ui, name, room));
        ui.tree_node_config(label)
            .flags(flags)
            .leaf(is_leaf)
            .default_open(starts_open)
            .push()
            .is_some()
    }

    pub(super) fn item(&mut self, stack: &StackOutline, index: usize) {
        let (ui, item) = (self.ui, &stack.items[index]);
        // The Trace panel shows what it does, and it has nothing to set.
        if item.engine_module == Some(EngineModule::ToWorld) {
            return;
        }
        let _id = ui.push_id(&item.name);
        let left = self.spare_rows.checked_sub(item.inputs.len());
        self.spare_rows = left.unwrap_or(self.spare_rows);
        if item.engine_module.is_some() {
            ui.dummy([ui.frame_height(); 2]);
        } else {
            self.switch(
                &item.path,
                item.enabled_in_file,
                item.written_at.file != self.program.file,
            );
        }
        let is_added = |(path, earlier): &mut (String, Vec<String>)| {
            item.path.starts_with(&format!("{path}/")) && !earlier.contains(&item.name)
        };
        if self.panel.awaited_item.take_if(is_added).is_some() {
            // SAFETY: it only sets a flag for the next widget. imgui-rs has no wrapper for it.
            unsafe { imgui::sys::igSetNextItemOpen(true, 0) };
        }
        let is_open = self.tree_row(
            &item.name,
            item.enabled_in_file,
            item.inputs.is_empty(),
            left.is_some(),
            2,
        );
        widgets::context_menu(ui, "menu");
        if ui.io().mouse_pos[0] < ui.item_rect_max()[0] - 2.0 * widgets::END_BUTTON_WIDTH
            && !ui.is_item_active()
        {
            widgets::tooltip(ui, &format!("{}\n{}", item.name, item.doc));
        }
        if stack.id.is_none() {
            let is_selected = self.panel.selected.as_ref() == Some(&item.path);
            if widgets::end_button(ui, 1, "◇", is_selected, "Show its gizmo") {
                self.panel.selected = (!is_selected).then(|| item.path.clone());
            }
        } else if item.engine_module.is_none() {
            self.drag_to_move(stack, index);
        }
        if widgets::end_button(ui, 0, "…", false, "More") {
            ui.open_popup("menu");
        }
        ui.popup("menu", || self.item_menu(stack, index));
        if is_open {
            ui.indent_by(INDENT);
            item.inputs
                .iter()
                .for_each(|input| self.input(input, Some(stack)));
            ui.unindent_by(INDENT);
        }
    }

    fn move_item(&mut self, stack: &StackOutline, from: usize, to: usize) {
        let place = if to < from {
            Place::Before
        } else {
            Place::After
        };
        self.edit(Edit::Move {
            item: stack.items[from].path.clone(),
            place: place(stack.items[to].name.clone()),
        });
    }

    fn drag_to_move(&mut self, stack: &StackOutline, index: usize) {
        // An item can be dropped only in its own stack.
        let (ui, kind) = (self.ui, format!("{:x}", hash_of(self.path_of(stack))));
        if let Some(_tooltip) = ui
            .drag_drop_source_config(&kind)
            .flags(DragDropFlags::SOURCE_NO_HOLD_TO_OPEN_OTHERS)
            .begin_payload(index)
        {
            ui.text(&stack.items[index].name);
        }
        let dropped = ui.drag_drop_target().and_then(|target| {
            target
                .accept_payload::<usize, _>(&kind, DragDropFlags::empty())?
                .ok()
        });
        if let Some(from) = dropped
            .map(|payload| payload.data)
            .filter(|from| *from < stack.items.len())
        {
            self.move_item(stack, from, index);
        }
    }

    fn item_menu(&mut self, stack: &StackOutline, index: usize) {
        let (ui, item) = (self.ui, &stack.items[index]);
        let can_move = |item: &ItemOutline| stack.id.is_some() && item.engine_module.is_none();
        for (label, to) in [("Move up", index.wrapping_sub(1)), ("Move down", index + 1)] {
            if can_move(item)
                && ui
                    .menu_item_config(label)
                    .enabled(stack.items.get(to).is_some_and(can_move))
                    .build()
            {
                self.move_item(stack, index, to);
            }
        }
        if item.code_at.file != item.written_at.file
            && ui.menu_item("Open its module in your editor")
        {
            editor::open(&item.code_at, self.session);
        }
        self.part_menu(&item.path, &item.written_at);
    }
}
