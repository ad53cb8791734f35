//! A dialog that asks for some text and makes an edit of it. It stays open if the edit is refused,
//! so that the text is not lost.

use imgui::{Key, Ui};

use super::{theme, widgets};
use crate::live::Session;
use crate::scene::Edit;

const WIDTH: f32 = 560.0;

type MakeEdit = Box<dyn Fn(&[String]) -> Edit>;

pub struct Prompt {
    title: String,
    /// Each with its label.
    fields: Vec<(String, String)>,
    make_edit: MakeEdit,
    is_submitted: bool,
    needs_focus: bool,
    refusal: Option<String>,
}

impl Prompt {
    pub fn with_fields(
        title: String,
        fields: Vec<(String, String)>,
        make_edit: impl Fn(&[String]) -> Edit + 'static,
    ) -> Self {
        Self {
            title,
            fields,
            make_edit: Box::new(make_edit),
            is_submitted: false,
            needs_focus: true,
            refusal: None,
        }
    }

    pub fn new(title: String, text: &str, make_edit: impl Fn(&str) -> Edit + 'static) -> Self {
        Self::with_fields(title, vec![(String::new(), text.into())], move |texts| {
            make_edit(&texts[0])
        })
    }

    /// Returns whether it is still open. Call it before the session's refusal is announced.
    pub fn show(&mut self, ui: &Ui, fonts: theme::Fonts, session: &mut Session) -> bool {
        if self.is_submitted && !session.editing.is_busy() {
            (self.is_submitted, self.needs_focus, self.refusal) =
                (false, true, session.editing.refusal.take());
            if self.refusal.is_none() {
                widgets::dialog(ui, "prompt", WIDTH, || false);
                return false;
            }
        }
        widgets::dialog(ui, "prompt", WIDTH, || {
            widgets::wrapped(ui, theme::TEXT, &self.title);
            let mut is_entered = false;
            for (label, text) in &mut self.fields {
                if !label.is_empty() {
                    widgets::wrapped(ui, theme::DIM, label);
                }
                if std::mem::take(&mut self.needs_focus) {
                    ui.set_keyboard_focus_here();
                }
                let (_font, id) = (ui.push_font(fonts.code), format!("##{label}"));
                ui.set_next_item_width(-1.0);
                is_entered |= match text.contains('\n') {
                    true => ui
                        .input_text_multiline(id, text, [-1.0, 160.0])
                        .enter_returns_true(true)
                        .build(),
                    false => ui
                        .input_text(id, text)
                        .enter_returns_true(true)
                        .auto_select_all(true)
                        .build(),
                };
            }
            self.refusal
                .iter()
                .for_each(|why| widgets::wrapped(ui, theme::ERROR, why));
            if (ui.button("Apply") || is_entered) && !self.is_submitted {
                let texts: Vec<String> = self
                    .fields
                    .iter()
                    .map(|(_, text)| text.trim().into())
                    .collect();
                session.edit(vec![(self.make_edit)(&texts)]);
                self.is_submitted = true;
            }
            ui.same_line();
            !ui.button("Cancel") && !ui.is_key_pressed(Key::Escape)
        })
    }
}
