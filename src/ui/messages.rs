//! Errors, warnings, faults and notices, shown over the running scene.

use std::time::{Duration, Instant};

use imgui::Ui;

use super::theme::{self, Fonts};
use super::viewport::Rect;
use super::{editor, widgets};
use crate::live::{Event, Session};
use crate::source::{Diagnostic, Severity, Span};

const NOTICE_TIME: Duration = Duration::from_secs(4);
const WIDEST_CARD: f32 = 860.0;

#[derive(Default)]
pub struct Messages {
    last_reload: Option<String>,
    notices: Vec<(String, Instant)>,
}

impl Messages {
    pub fn note(&mut self, event: &Event) {
        match event {
            Event::Reloaded { notices, .. } => {
                self.last_reload = event.summary();
                notices
                    .iter()
                    .for_each(|notice| self.notify(notice.clone()));
            }
            Event::Notice(notice) | Event::Recovered(notice) => self.notify(notice.clone()),
            _ => {}
        }
    }

    pub fn notify(&mut self, notice: String) {
        self.notices.retain(|(shown, _)| *shown != notice);
        self.notices.push((notice, Instant::now()));
    }

    pub fn notify_of<T>(&mut self, result: Result<T, String>) {
        result.err().into_iter().for_each(|why| self.notify(why));
    }

    pub fn has_notices(&self) -> bool {
        self.notices
            .iter()
            .any(|(_, since)| since.elapsed() < NOTICE_TIME)
    }

    /// One line for the toolbar, and its colour.
    pub fn status(&self, session: &Session) -> ([f32; 4], String) {
        match (session.diagnostics.count(Severity::Error), &session.running) {
            (0, Some(running)) if running.simulation.fault.is_some() => {
                (theme::ERROR, "stopped by a fault".into())
            }
            (0, _) => (
                theme::GOOD,
                self.last_reload
                    .clone()
                    .unwrap_or("watching for saves".into()),
            ),
            (errors, running) => {
                let state = if running.is_some() {
                    "the last good version is running"
                } else {
                    "waiting for a fix"
                };
                (
                    theme::ERROR,
                    format!(
                        "{errors} error{}; {state}",
                        if errors == 1 { "" } else { "s" }
                    ),
                )
            }
        }
    }

    /// Says whether the user asked to trace the particle at fault.
    pub fn show(&mut self, ui: &Ui, fonts: Fonts, view: Rect, session: &mut Session) -> bool {
        let (fault, mut clicked, mut traces) = (session.fault(), None, false);
        if fault.is_some() || session.diagnostics.iter().next().is_some() {
            view.card(ui, "problems", [0.5, 0.0], WIDEST_CARD, || {
                if let Some(fault) = fault {
                    title(ui, fonts, theme::ERROR, &format!("fault: {fault}"));
                    fault
                        .span
                        .iter()
                        .for_each(|span| place(ui, fonts, span, "", theme::ERROR, &mut clicked));
                    if fault.particle.is_some() {
                        traces = ui.button("Trace this particle");
                        ui.same_line();
                    }
                    ui.text_disabled("Mend the file to carry on, or step back.");
                }
                for (index, diagnostic) in session.diagnostics.iter().enumerate() {
                    if index > 0 || fault.is_some() {
                        ui.separator();
                    }
                    problem(ui, fonts, diagnostic, &mut clicked);
                }
            });
        }
        self.notices
            .retain(|(_, since)| since.elapsed() < NOTICE_TIME);
        if !self.notices.is_empty() {
            view.card(ui, "notices", [1.0, 1.0], 380.0, || {
                self.notices
                    .iter()
                    .for_each(|(notice, _)| widgets::wrapped(ui, theme::TEXT, notice))
            });
        }
        clicked.inspect(|span| editor::open(span, session));
        traces
    }
}

fn title(ui: &Ui, fonts: Fonts, color: [f32; 4], text: &str) {
    let _font = ui.push_font(fonts.bold);
    widgets::wrapped(ui, color, text);
}

fn problem(ui: &Ui, fonts: Fonts, diagnostic: &Diagnostic, clicked: &mut Option<Span>) {
    let color = if diagnostic.severity == Severity::Error {
        theme::ERROR
    } else {
        theme::WARNING
    };
    title(ui, fonts, color, &diagnostic.message);
    place(ui, fonts, &diagnostic.span, "", color, clicked);
    diagnostic
        .related
        .iter()
        .for_each(|(span, label)| place(ui, fonts, span, label, theme::ACCENT, clicked));
    diagnostic
        .notes
        .iter()
        .for_each(|note| widgets::wrapped(ui, theme::TEXT, note));
}

fn place(
    ui: &Ui,
    fonts: Fonts,
    span: &Span,
    label: &str,
    color: [f32; 4],
    clicked: &mut Option<Span>,
) {
    let wrap = ui.push_text_wrap_pos();
    if widgets::link(ui, theme::ACCENT, &format!("{span:?}  {label}")) {
        *clicked = Some(span.clone());
    }
    wrap.end();
    source_line(ui, fonts, span, color);
}

/// The line with its number, and the span underlined.
fn source_line(ui: &Ui, fonts: Fonts, span: &Span, color: [f32; 4]) {
    let (text, line) = (&span.file.text, span.line_range());
    if text.is_empty() {
        return;
    }
    let _font = ui.push_font(fonts.code);
    ui.text_disabled(format!("{:>4} |", span.line()));
    ui.same_line();
    let character = ui.calc_text_size("0000000000")[0] / 10.0;
    let room = (ui.content_region_avail()[0] / character) as usize;
    let (before, after) = (
        text[line.start..span.range.start].trim_start(),
        &text[span.range.start..line.end],
    );
    // Truncate a long line at the front, to keep the span visible.
    let surplus = if before.chars().count() + after.chars().count() > room {
        before.chars().count().saturating_sub(room / 2)
    } else {
        0
    };
    let shown: String = before
        .chars()
        .chain(after.chars())
        .skip(surplus)
        .take(room)
        .map(|c| if c == '\t' { ' ' } else { c })
        .collect();
    let [x, y] = ui.cursor_screen_pos();
    ui.text(shown);
    let start = before.chars().count() - surplus;
    let end = (start
        + span
            .text()
            .lines()
            .next()
            .map_or(0, |marked| marked.chars().count()))
    .min(room)
    .max(start + 1);
    let y = y + ui.text_line_height();
    let corners = [
        [x + start as f32 * character, y],
        [x + end as f32 * character, y + 2.0],
    ];
    ui.get_window_draw_list()
        .add_rect(corners[0], corners[1], color)
        .filled(true)
        .build();
    ui.spacing();
}
