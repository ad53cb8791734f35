//! Every particle of an emitter as a table, with the system's and the emitter's values beside it.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use imgui::{TableColumnFlags, TableColumnSetup, TableFlags, TableSortDirection, Ui};

use super::sheet_rows::{Order, PROBE, Rows};
use super::theme::{self, Fonts};
use super::widgets;
use crate::live::{Running, Session};
use crate::program::is_hidden;
use crate::render::brief_words;
use crate::scene::EmitterId;
use crate::sim::{AttributeValue, Selected};

const VALUES_WIDTH: f32 = 210.0;
const SHORTEST_REST: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Sheet {
    emitter: EmitterId,
    filter: String,
    shows_transients: bool,
    order: Order,
    rows: Option<Rows>,
    /// The requested sort order of `rows`.
    asked_order: Order,
    worker: Option<(JoinHandle<Result<Rows, String>>, Instant)>,
    rests_until: Option<Instant>,
    is_stale: bool,
}

impl Sheet {
    pub fn is_busy(&self) -> bool {
        self.worker.is_some() || self.is_stale
    }

    /// Frees the panel's memory and its watched attributes.
    pub fn release(&mut self, session: &mut Session) {
        if self.rows.take().is_some() | self.worker.take().is_some() {
            session.probe(PROBE, None);
            session.watch("sheet", []);
        }
    }

    fn refresh(&mut self, Running { simulation, .. }: &Running) {
        if let Some((worker, started)) = self.worker.take_if(|(worker, _)| worker.is_finished()) {
            self.rows = worker.join().ok().and_then(Result::ok);
            self.rests_until = Some(Instant::now() + (2 * started.elapsed()).max(SHORTEST_REST));
        }
        let is_same_table = self.rows.as_ref().is_some_and(|Rows { snapshot, .. }| {
            Arc::ptr_eq(&snapshot.executable, &simulation.executable)
                && snapshot.emitter == self.emitter
                && self.order == self.asked_order
        });
        self.is_stale = !is_same_table
            || self
                .rows
                .as_ref()
                .is_some_and(|rows| rows.snapshot.step != simulation.step);
        if self.is_stale
            && self.worker.is_none()
            && (!is_same_table || self.rests_until.is_none_or(|until| Instant::now() > until))
        {
            let (pending, order) = (simulation.snapshot(self.emitter), self.order.clone());
            self.asked_order.clone_from(&order);
            self.worker = Some((
                std::thread::spawn(move || Ok(Rows::new(pending.wait()?, &order))),
                Instant::now(),
            ));
        }
    }

    pub fn show(&mut self, ui: &Ui, fonts: Fonts, session: &mut Session) {
        let Some(executable) = session
            .running
            .as_ref()
            .map(|running| running.simulation.executable.clone())
        else {
            return;
        };
        let program = &executable.program;
        let Some(emitter) = widgets::choose_emitter(ui, program, &mut self.emitter) else {
            return;
        };
        ui.same_line();
        ui.checkbox("Transients", &mut self.shows_transients);
        ui.same_line();
        ui.set_next_item_width((ui.content_region_avail()[0] - VALUES_WIDTH - 8.0).max(60.0));
        widgets::condition(ui, &mut self.filter);
        session.probe(
            PROBE,
            Some(self.filter.as_str()).filter(|filter| !filter.is_empty()),
        );
        let transients =
            emitter.layout.columns.iter().filter(|column| {
                column.on_demand && self.shows_transients && !is_hidden(&column.name)
            });
        session.watch("sheet", transients.map(|column| column.name.clone()));
        session
            .running
            .iter()
            .for_each(|running| self.refresh(running));
        if let Some(rows) = &self.rows {
            ui.same_line();
            let [shown, all, step] = [
                rows.slots.len() as u64,
                rows.snapshot.count.into(),
                rows.snapshot.step,
            ]
            .map(widgets::thousands);
            ui.text_disabled(format!("{shown} of {all}, step {step}"));
        }
        if !self.filter.is_empty()
            && emitter.layout.column(PROBE).is_none()
            && session.is_up_to_date()
        {
            let error = program.debugging.probe_errors.get(PROBE);
            widgets::wrapped(
                ui,
                theme::ERROR,
                error.map_or(
                    "This emitter lacks something that the filter names.",
                    String::as_str,
                ),
            );
        }
        ui.child_window("rows")
            .size([-VALUES_WIDTH - 8.0, 0.0])
            .build(|| self.table(ui, session));
        ui.same_line();
        ui.child_window("values").build(|| {
            session
                .running
                .iter()
                .for_each(|running| values(ui, fonts, running, self.emitter))
        });
    }

    fn table(&mut self, ui: &Ui, session: &mut Session) {
        let Some(Rows {
            snapshot,
            columns,
            slots,
        }) = &self.rows
        else {
            return;
        };
        let emitter = &snapshot.executable.program.emitters[snapshot.emitter];
        let name = &emitter.name;
        let flags = TableFlags::SORTABLE
            | TableFlags::SCROLL_X
            | TableFlags::SCROLL_Y
            | TableFlags::ROW_BG
            | TableFlags::RESIZABLE
            | TableFlags::NO_SAVED_SETTINGS;
        let Some(_table) =
            ui.begin_table_with_flags(format!("{name} {}", columns.len()), columns.len(), flags)
        else {
            return;
        };
        for (_, subject) in columns {
            let init_width_or_weight = (ui.calc_text_size(&subject.path)[0] + 16.0).max(58.0);
            ui.table_setup_column_with(TableColumnSetup {
                flags: TableColumnFlags::WIDTH_FIXED,
                init_width_or_weight,
                ..TableColumnSetup::new(&subject.path)
            });
        }
        ui.table_setup_scroll_freeze(1, 1);
        ui.table_headers_row();
        if let Some(sorting) = ui.table_sort_specs_mut() {
            for spec in sorting.specs().iter().take(1) {
                self.order = (
                    columns[spec.column_idx()].1.path.clone(),
                    spec.sort_direction() == Some(TableSortDirection::Descending),
                );
            }
        }
        for row in imgui::ListClipper::new(slots.len() as i32).begin(ui).iter() {
            let slot = slots[row as usize];
            let particle = Selected {
                emitter: name.clone(),
                instance: emitter
                    .instance_column()
                    .map(|column| snapshot.word(column, 0, slot)),
                id: snapshot.word(snapshot.layout().id(), 0, slot),
            };
            ui.table_next_row();
            ui.table_next_column();
            if ui
                .selectable_config(format!("{}##{slot}", particle.id))
                .span_all_columns(true)
                .selected(session.selected() == Some(&particle))
                .build()
            {
                session.select(Some(particle));
            }
            for (column, subject) in columns.iter().skip(1).filter(|_| ui.table_next_column()) {
                widgets::right_aligned(
                    ui,
                    theme::TEXT,
                    &brief_words([(
                        subject.scalar,
                        snapshot.word(column, subject.first_word, slot),
                    )]),
                );
            }
        }
    }
}

fn values(ui: &Ui, fonts: Fonts, running: &Running, emitter: EmitterId) {
    let (Some(status), program) = (&running.monitor.latest, running.simulation.program()) else {
        return;
    };
    // In an effect: those of the selected particle's instance, or else of the oldest.
    let effect = program.emitters[emitter]
        .effect
        .map(|effect| &program.effects[effect]);
    let mut base = 0;
    if let Some(effect) = effect {
        let (instances, selected) = (
            status.instances(effect),
            running
                .simulation
                .selected()
                .and_then(|selected| selected.instance),
        );
        let Some(instance) = instances
            .iter()
            .find(|instance| Some(instance.number) == selected)
            .or(instances.first())
        else {
            return;
        };
        widgets::heading(
            ui,
            fonts,
            theme::TEXT,
            &format!("Instance {}", instance.number),
        );
        base = instance.base;
    }
    for (title, record) in [
        (
            "System",
            effect.map_or(&program.system, |effect| &effect.system),
        ),
        ("Emitter", &program.emitters[emitter].record),
    ] {
        widgets::heading(ui, fonts, theme::DIM, title);
        for variable in record
            .variables
            .iter()
            .filter(|variable| variable.offset.is_some() && !is_hidden(&variable.name))
        {
            let reading = AttributeValue {
                name: variable.name.clone(),
                ty: variable.ty.clone(),
                words: status.value(variable, base).into(),
            };
            widgets::row(
                ui,
                &reading.name,
                widgets::color_of(&reading),
                &widgets::text_of(&reading),
            );
        }
    }
}
