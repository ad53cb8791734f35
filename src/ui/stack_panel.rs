//! The user values, and every stack with a switch for each module and a control for each input.

use imgui::{StyleVar, TreeNodeFlags, Ui};

use super::curve_editor::CurveEditor;
use super::theme::{self, Fonts};
use super::{editor, input_row, widgets};
use crate::live::Session;
use crate::program::{ItemOutline, Program, StackOutline};

pub fn show(ui: &Ui, fonts: Fonts, session: &mut Session, curves: &mut CurveEditor) {
    let Some(executable) = session
        .running
        .as_ref()
        .map(|running| running.simulation.executable.clone())
    else {
        return;
    };
    let program = &executable.program;
    let _compact = [
        StyleVar::FramePadding([6.0, 2.0]),
        StyleVar::ItemSpacing([6.0, 3.0]),
    ]
    .map(|style| ui.push_style_var(style));
    let mut spare_rows = spare_rows(ui, program);
    if !program.user_outline.is_empty() && section(ui, fonts, "User values") {
        program
            .user_outline
            .iter()
            .for_each(|input| input_row::show(ui, input, session, curves));
    }
    for stacks in program.outline.chunk_by(|a, b| a.emitter == b.emitter) {
        let name = stacks[0]
            .emitter
            .map_or("System", |index| &program.emitters[index].name);
        let _id = ui.push_id(format!("{}{name}", stacks[0].emitter.is_some()));
        let mut used = stacks
            .iter()
            .filter(|stack| !stack.items.is_empty() || !stack.inputs.is_empty())
            .peekable();
        if (stacks[0].emitter.is_some() || used.peek().is_some()) && section(ui, fonts, name) {
            used.for_each(|outline| stack(ui, fonts, outline, &mut spare_rows, session, curves));
            ui.spacing();
        }
    }
}

/// The rows left for inputs once every module is listed. Modules start expanded until these run
/// out.
fn spare_rows(ui: &Ui, program: &Program) -> usize {
    let stacks = program
        .outline
        .iter()
        .filter(|stack| !stack.items.is_empty() || !stack.inputs.is_empty());
    let taken = stacks
        .map(|stack| 1 + stack.inputs.len() + stack.items.len())
        .sum::<usize>()
        + program.user_outline.len()
        + 2 * program.emitters.len()
        + 2;
    ((ui.window_size()[1] / ui.frame_height_with_spacing()) as usize).saturating_sub(taken)
}

fn section(ui: &Ui, fonts: Fonts, name: &str) -> bool {
    let (_font, _padding) = (
        ui.push_font(fonts.bold),
        ui.push_style_var(StyleVar::FramePadding([6.0, 4.0])),
    );
    ui.collapsing_header(name, TreeNodeFlags::DEFAULT_OPEN)
}

fn stack(
    ui: &Ui,
    fonts: Fonts,
    stack: &StackOutline,
    spare_rows: &mut usize,
    session: &mut Session,
    curves: &mut CurveEditor,
) {
    let _id = ui.push_id(&stack.name);
    let color = match stack.name.as_str() {
        _ if stack.emitter.is_none() => theme::ACCENT,
        "emitter_spawn" | "emitter_update" => theme::WARNING,
        "particle_spawn" | "particle_update" => theme::GOOD,
        _ => theme::CODE,
    };
    widgets::heading(ui, fonts, color, &stack.name);
    stack
        .inputs
        .iter()
        .for_each(|input| input_row::show(ui, input, session, curves));
    for outline in &stack.items {
        let left = spare_rows.checked_sub(outline.inputs.len());
        *spare_rows = left.unwrap_or(*spare_rows);
        item(ui, outline, left.is_some(), session, curves);
    }
}

fn item(
    ui: &Ui,
    item: &ItemOutline,
    starts_open: bool,
    session: &mut Session,
    curves: &mut CurveEditor,
) {
    let _id = ui.push_id(&item.name);
    let mut enabled = session.is_enabled(item);
    if ui.checkbox("##enabled", &mut enabled) {
        session.switch(item, enabled);
    }
    ui.same_line_with_spacing(0.0, 0.0);
    let color = ui.push_style_color(
        imgui::StyleColor::Text,
        if enabled { theme::TEXT } else { theme::DIM },
    );
    let flags = TreeNodeFlags::SPAN_AVAIL_WIDTH
        | TreeNodeFlags::NO_TREE_PUSH_ON_OPEN
        | TreeNodeFlags::FRAME_PADDING;
    let open = ui
        .tree_node_config(&item.name)
        .flags(flags)
        .leaf(item.inputs.is_empty())
        .default_open(starts_open)
        .push()
        .is_some();
    color.pop();
    widgets::tooltip(
        ui,
        &format!("{}\n\nRight-click to open it in your editor.", item.doc),
    );
    if ui.is_item_clicked_with_button(imgui::MouseButton::Right) {
        editor::open(&item.code_at, session);
    }
    if open {
        ui.indent_by(26.0);
        item.inputs
            .iter()
            .for_each(|input| input_row::show(ui, input, session, curves));
        ui.unindent_by(26.0);
    }
}
