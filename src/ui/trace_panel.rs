//! What each module did to the selected particle in the last step.

use std::sync::Arc;

use imgui::{TableFlags, TreeNodeFlags, Ui};

use super::theme::{self, Fonts};
use super::{editor, widgets};
use crate::gpu::Readback;
use crate::live::{Event, Session};
use crate::program::TRACE_WORDS;
use crate::sim::{Executable, Selected, Trace};

/// A run this short is simulated again from its start without asking.
const FEW_STEPS: u64 = 30;

/// Identifies what a trace was recorded for.
#[derive(Clone)]
struct TraceKey {
    executable: Arc<Executable>,
    selected: Selected,
    step: u64,
}

impl PartialEq for TraceKey {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.executable, &other.executable)
            && (&self.selected, self.step) == (&other.selected, other.step)
    }
}

#[derive(Default)]
pub struct TracePanel {
    readback: Option<Readback>,
    awaited: Option<TraceKey>,
    shown: Option<(TraceKey, Trace)>,
    replayed: Option<TraceKey>,
}

impl TracePanel {
    pub fn show(&mut self, ui: &Ui, fonts: Fonts, session: &mut Session) {
        let (Some(selected), Some(running)) = (session.selected(), &session.running) else {
            return widgets::wrapped(
                ui,
                theme::DIM,
                "Select a particle, to see what each module does to it.",
            );
        };
        let simulation = &running.simulation;
        let now = TraceKey {
            executable: simulation.executable.clone(),
            selected: selected.clone(),
            step: simulation.step,
        };
        let readback = self
            .readback
            .get_or_insert_with(|| Readback::new(&session.gpu, TRACE_WORDS));
        if let Some((words, moment)) = readback
            .take()
            .and_then(|words| Some((words, self.awaited.take()?)))
        {
            let trace = Trace::decode(&moment.executable.program, &words);
            self.shown = Some((moment, trace));
        }
        if let Some(stretch) = simulation
            .trace()
            .filter(|_| self.awaited.is_none() && session.goal().is_none())
        {
            readback.request(&session.gpu, &[stretch]);
            self.awaited = Some(now.clone());
        }
        let Some((moment, trace)) = self
            .shown
            .as_ref()
            .filter(|(moment, _)| moment.selected == now.selected)
        else {
            return;
        };
        if !trace.entries.is_empty() {
            return table(ui, fonts, moment, trace, session);
        }
        // The step ran before tracing was on, so it is run again.
        if *moment == now
            && now.step > 0
            && self.replayed.as_ref() != Some(&now)
            && !session.playing
            && session.is_up_to_date()
        {
            let is_near = now.step <= FEW_STEPS || session.rewind.before(now.step - 1).is_some();
            if is_near || ui.button("Simulate again from the start, to trace this step") {
                let replayed = session.replay_from(now.step - 1);
                session.events.extend(replayed.err().map(Event::Notice));
                self.replayed = Some(now);
            }
        } else {
            ui.text_disabled("No module ran for it in this step.");
        }
    }
}

fn table(ui: &Ui, fonts: Fonts, moment: &TraceKey, trace: &Trace, session: &mut Session) {
    let flags = TableFlags::ROW_BG | TableFlags::SCROLL_Y | TableFlags::SIZING_STRETCH_PROP;
    let Some(_table) = ui.begin_table_with_flags("trace", 4, flags) else {
        return;
    };
    let title = format!("{} in step {}###module", moment.selected, moment.step);
    widgets::columns(
        ui,
        &[
            (&title, 0.0),
            ("attribute", 0.0),
            ("before", 1.4),
            ("after", 1.4),
        ],
    );
    let is_broken = |entry: &crate::sim::TraceEntry| {
        entry
            .changes
            .iter()
            .any(|[before, after]| before.is_finite() && !after.is_finite())
    };
    let is_short = trace.entries.len() < 60;
    for (index, (title, entries)) in trace.passes().enumerate() {
        let (_id, has_fault) = (ui.push_id_usize(index), entries.iter().any(is_broken));
        ui.table_next_row();
        ui.table_next_column();
        let style = (
            ui.push_font(fonts.bold),
            ui.push_style_color(
                imgui::StyleColor::Text,
                if has_fault { theme::ERROR } else { theme::GOOD },
            ),
        );
        // The numbers of its substep and iteration go on in the next columns if there is no room.
        let fits = ui.calc_text_size(&title)[0] + ui.frame_height() < ui.content_region_avail()[0];
        let parts: Vec<&str> = if fits {
            vec![&title]
        } else {
            title.split(", ").collect()
        };
        let node = ui
            .tree_node_config(parts[0])
            .flags(TreeNodeFlags::NO_TREE_PUSH_ON_OPEN)
            .default_open(is_short || index == 0 || has_fault)
            .push();
        for part in &parts[1..] {
            ui.table_next_column();
            ui.text(part);
        }
        drop(style);
        for entry in entries.iter().filter(|_| node.is_some()) {
            ui.table_next_row();
            ui.table_next_column();
            if widgets::link(
                ui,
                if entry.changes.is_empty() {
                    theme::DIM
                } else {
                    theme::TEXT
                },
                &format!("      {}", entry.module),
            ) {
                editor::open(&entry.code_at, session);
            }
            for (nth, change) in entry.changes.iter().enumerate() {
                if nth > 0 {
                    ui.table_next_row();
                }
                ui.table_set_column_index(1);
                ui.text_colored(theme::CODE, &change[0].name);
                for reading in change {
                    ui.table_next_column();
                    widgets::wrapped(ui, widgets::color_of(reading), &widgets::text_of(reading));
                    if ui.is_item_hovered() {
                        widgets::tooltip(ui, &reading.to_json().to_string());
                    }
                }
            }
        }
    }
    if trace.is_cut_short {
        ui.table_next_row();
        ui.table_next_column();
        ui.text_colored(theme::WARNING, "The rest does not fit.");
    }
}
