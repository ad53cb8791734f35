//! An emitter's data flow: its modules from left to right, and a line for each attribute or event
//! that they pass on.

use imgui::Ui;

use super::theme::{self, Fonts};
use super::{editor, widgets};
use crate::live::Session;
use crate::program::{Flow, FlowNode, Resource};
use crate::scene::EmitterId;

const ROW_HEIGHT: f32 = 16.0;
const HEADING_HEIGHT: f32 = 36.0;

#[derive(Default)]
pub struct FlowPanel {
    emitter: EmitterId,
}

impl FlowPanel {
    pub fn show(&mut self, ui: &Ui, fonts: Fonts, session: &mut Session) {
        let Some(executable) = session
            .running
            .as_ref()
            .map(|running| running.simulation.executable.clone())
        else {
            return;
        };
        let flow = &executable.program.flow;
        widgets::choose_emitter(ui, &executable.program, &mut self.emitter);
        ui.same_line();
        ui.text_colored(theme::WARNING, "● writes");
        ui.same_line();
        ui.text_colored(theme::ACCENT, "○ reads");
        let (nodes, resources) = self.in_view(flow);
        let label = |resource: &Resource| match resource.emitter {
            Some(other) if other != self.emitter => {
                format!("{}: {}", flow.owner(resource.emitter), resource.name)
            }
            _ => resource.name.clone(),
        };
        let [left, top] = ui.cursor_screen_pos();
        let row_y = |row: usize| top + HEADING_HEIGHT + (row as f32 + 0.5) * ROW_HEIGHT;
        let mut x = left
            + resources
                .iter()
                .map(|resource| ui.calc_text_size(label(resource))[0])
                .fold(0.0, f32::max)
            + 16.0;
        let (start, mut middles) = (x, Vec::new());
        for stack in nodes.chunk_by(|a, b| (a.emitter, &a.stack) == (b.emitter, &b.stack)) {
            let owner = if stack[0].emitter == Some(self.emitter) {
                String::new()
            } else {
                format!("{}/", flow.owner(stack[0].emitter))
            };
            let (title, font) = (
                format!("{owner}{}", stack[0].stack)
                    .to_uppercase()
                    .replace('_', " "),
                ui.push_font(fonts.small),
            );
            let end = x + ui.calc_text_size(&title)[0] + 16.0;
            ui.get_window_draw_list()
                .add_line(
                    [x - 6.0, top],
                    [x - 6.0, row_y(resources.len())],
                    theme::FIELD,
                )
                .build();
            ui.get_window_draw_list()
                .add_text([x, top], theme::GOOD, title);
            font.pop();
            for node in stack {
                ui.set_cursor_screen_pos([x, top + 15.0]);
                if widgets::link(ui, theme::TEXT, &node.name) {
                    editor::open(&node.code_at, session);
                }
                middles.push(x + ui.item_rect_size()[0] / 2.0);
                x += ui.item_rect_size()[0] + 14.0;
            }
            x = x.max(end);
        }
        for (row, resource) in resources.iter().enumerate() {
            let is_own = resource.emitter == Some(self.emitter) && !resource.is_event;
            ui.get_window_draw_list().add_text(
                [left, row_y(row) - 8.0],
                if is_own { theme::DIM } else { theme::CODE },
                label(resource),
            );
            line(ui, resource, &nodes, &middles, [start, row_y(row)]);
        }
        ui.set_cursor_screen_pos([left, top]);
        ui.dummy([x - left, row_y(resources.len()) - top]);
    }

    /// The modules of the system, of the emitter, and of other emitters that use it. Also returns
    /// their resources, in order of first use.
    fn in_view<'a>(&self, flow: &'a Flow) -> (Vec<&'a FlowNode>, Vec<&'a Resource>) {
        let is_own = |emitter: Option<EmitterId>| emitter.is_none_or(|index| index == self.emitter);
        let touched = |node: &'a FlowNode| {
            node.reads
                .iter()
                .chain(&node.writes)
                .filter(move |resource| {
                    is_own(node.emitter) || resource.emitter == Some(self.emitter)
                })
        };
        let mut nodes: Vec<&FlowNode> = flow
            .nodes
            .iter()
            .filter(|node| is_own(node.emitter) || touched(node).next().is_some())
            .collect();
        nodes.sort_by_key(|node| !is_own(node.emitter));
        let mut resources = Vec::new();
        for resource in nodes.iter().flat_map(|node| touched(node)) {
            resources.extend((!resources.contains(&resource)).then_some(resource));
        }
        (nodes, resources)
    }
}

fn line(ui: &Ui, resource: &Resource, nodes: &[&FlowNode], middles: &[f32], [start, y]: [f32; 2]) {
    let uses = nodes.iter().zip(middles).map(|(node, x)| {
        (
            *x,
            node.reads.contains(resource),
            node.writes.contains(resource),
        )
    });
    let (uses, list): (Vec<_>, _) = (
        uses.filter(|(_, reads, writes)| *reads || *writes)
            .collect(),
        ui.get_window_draw_list(),
    );
    let Some(((first, ..), (last, ..))) = uses.first().zip(uses.last()) else {
        return;
    };
    list.add_line([start - 10.0, y], [*first, y], theme::FIELD)
        .build();
    list.add_line([*first, y], [*last, y], theme::FILL)
        .thickness(2.0)
        .build();
    for (x, reads, writes) in &uses {
        list.add_circle([*x, y], 5.5, theme::BAR)
            .filled(true)
            .build();
        if *reads {
            list.add_circle([*x, y], 5.5, theme::ACCENT)
                .thickness(1.5)
                .build();
        }
        if *writes {
            list.add_circle([*x, y], 3.5, theme::WARNING)
                .filled(true)
                .build();
        }
    }
}
