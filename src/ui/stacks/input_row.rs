//! One input or user value: its name, its menu, and a control that suits its form.

use super::input_forms::{FORMS, Form, in_form};
use super::{Rows, value_controls};
use crate::live::curve_edit;
use crate::module::Type;
use crate::program::{Control, Curve, InputOutline, StackOutline, Value, ValueId};
use crate::scene::{Edit, quoted};
use crate::ui::prompt::Prompt;
use crate::ui::{editor, theme, widgets};

fn description(input: &InputOutline, is_set_by_hand: bool, is_unset: bool) -> String {
    let mut lines = vec![
        input
            .hints
            .unit
            .as_ref()
            .map_or(input.name.clone(), |unit| {
                format!("{} ({unit})", input.name)
            }),
    ];
    lines.extend(Some(input.hints.doc.clone()).filter(|doc| !doc.is_empty()));
    lines.extend(is_unset.then(|| "Not set. Changing it sets it.".into()));
    lines.extend(is_set_by_hand.then(|| "Changed here, and not saved.".into()));
    lines.push("Click for a range, a curve or an expression.".into());
    lines.join("\n")
}

fn values_of(control: &Control) -> &[ValueId] {
    match control {
        Control::Value(id) => std::slice::from_ref(id),
        Control::Random { ends, .. } => ends,
        _ => &[],
    }
}

impl Rows<'_> {
    /// A value as it is now. An edit in this frame may have replaced the simulation.
    fn value(&self, id: ValueId) -> Value {
        let simulation = self
            .session
            .running
            .as_ref()
            .map(|running| &running.simulation);
        let current =
            simulation.filter(|simulation| std::ptr::eq(simulation.program(), self.program));
        current
            .map_or(&self.program.values[id], |simulation| {
                &simulation.values()[id]
            })
            .clone()
    }

    fn set_value(&mut self, id: ValueId, words: Option<Vec<u32>>) {
        self.session.change_value(
            &self.program.values[id].path,
            words,
            self.session.replays_changes(),
        );
    }

    /// `stack` is `None` for a user value.
    pub(super) fn input(&mut self, input: &InputOutline, stack: Option<&StackOutline>) {
        let (ui, _id) = (self.ui, self.ui.push_id(&input.name));
        let values: Vec<Value> = values_of(&input.control)
            .iter()
            .map(|id| self.value(*id))
            .collect();
        let is_set_by_hand = self.unsaved.contains_key(&input.path)
            || values
                .iter()
                .any(|value| self.unsaved.contains_key(&value.path));
        let is_unset = values.iter().any(|value| value.awaits_given) && !is_set_by_hand;
        let needed = values
            .first()
            .map_or(90.0, |value| value_controls::width_needed(ui, input, value));
        let color = if is_set_by_hand {
            theme::ACCENT
        } else {
            theme::DIM
        };
        let width = widgets::label(
            ui,
            &input.name,
            color,
            &description(input, is_set_by_hand, is_unset),
            needed,
        );
        ui.popup(widgets::LABEL_MENU, || {
            self.input_menu(input, stack, is_set_by_hand)
        });
        let _faded = is_unset.then(|| widgets::faded(ui));
        match &input.control {
            Control::Expression(text) => {
                if widgets::code(ui, text) {
                    self.ask_for_expression(input, text);
                }
            }
            Control::Curve(curve) => self.curve(input, curve, width),
            control => {
                let ids = values_of(control);
                let mut words: Vec<Vec<u32>> =
                    values.iter().map(|value| value.words.clone()).collect();
                let in_file: Vec<&[u32]> = ids
                    .iter()
                    .map(|id| &self.program.values[*id].words[..])
                    .collect();
                let is_changed = ui.group(|| {
                    value_controls::edit(ui, input, &values[0].ty, &mut words, &in_file, width)
                });
                for ((id, value), words) in ids.iter().zip(&values).zip(words) {
                    if is_changed && (is_unset || words != value.words) {
                        self.set_value(*id, Some(words));
                    }
                }
            }
        }
    }

    fn ask_for_expression(&mut self, input: &InputOutline, text: &str) {
        let title = match &input.ty {
            Some(ty) => format!("{}: a WGSL expression that gives {ty}", input.name),
            None => format!("{}: a name", input.name),
        };
        let path = input.path.clone();
        self.panel.prompt = Some(Prompt::new(title, text, move |text| {
            Edit::set_input(&path, None, Some(quoted(text)))
        }));
    }

    fn form_entries(&mut self, input: &InputOutline, ty: &Type, stack: Option<&StackOutline>) {
        let (ui, current) = (self.ui, Form::of(&input.control));
        for (label, form) in FORMS.into_iter().filter(|(_, form)| form.suits(ty, stack)) {
            if ui.menu_item_config(label).selected(form == current).build() && form != current {
                let value = in_form(form, input, ty, stack, |id| self.value(id));
                match form {
                    Form::Expression => self.ask_for_expression(input, value.trim_matches('"')),
                    _ => self.edit(Edit::set_input(&input.path, None, Some(value))),
                }
            }
        }
        if let Control::Random { independent, .. } = input.control
            && ty.words() > 1
            && ui
                .menu_item_config("A draw for each component")
                .selected(independent)
                .build()
        {
            let range = in_form(Form::Range, input, ty, stack, |id| self.value(id));
            let value = if independent {
                range
            } else {
                range.replace("] }", "], independent = true }")
            };
            self.edit(Edit::set_input(&input.path, None, Some(value)));
        }
        ui.separator();
    }

    fn input_menu(
        &mut self,
        input: &InputOutline,
        stack: Option<&StackOutline>,
        is_set_by_hand: bool,
    ) {
        let ui = self.ui;
        input
            .ty
            .iter()
            .for_each(|ty| self.form_entries(input, ty, stack));
        // A save writes all edits of the text, so then it would not be of this input alone.
        if is_set_by_hand
            && !self.session.has_unsaved_edits()
            && ui.menu_item("Save it to the file")
        {
            let saved = self.session.save(Some(&input.path));
            self.session
                .events
                .extend(saved.err().map(crate::live::Event::Notice));
        }
        if is_set_by_hand && ui.menu_item("Go back to the file's value") {
            let of_curve = self
                .program
                .value_at(&input.path)
                .filter(|_| matches!(input.control, Control::Curve(_)));
            values_of(&input.control)
                .iter()
                .chain(&of_curve)
                .for_each(|id| self.set_value(*id, None));
        }
        let written_at = input.written_at.as_ref();
        let is_own =
            stack.is_some() && written_at.is_some_and(|span| span.file == self.program.file);
        if ui
            .menu_item_config("Go back to the default")
            .enabled(is_own)
            .build()
        {
            self.edit(Edit::set_input(&input.path, None, None));
        }
        if ui
            .menu_item_config("Open in your editor")
            .enabled(written_at.is_some())
            .build()
        {
            written_at.inspect(|span| editor::open(span, self.session));
        }
    }

    fn curve(&mut self, input: &InputOutline, in_scene: &Curve, width: f32) {
        let (ui, editor) = (self.ui, &mut self.panel.curves);
        let is_color = input.is_color();
        let (corner, size) = (ui.cursor_screen_pos(), [width, ui.frame_height()]);
        if ui.invisible_button("curve", size) {
            ui.open_popup("keys");
        }
        widgets::tooltip(ui, "Click to edit its keys.");
        widgets::curve(ui, in_scene, in_scene.time_range(), is_color, corner, size);
        let Some(_popup) = ui.begin_popup("keys") else {
            return;
        };
        // The scene lags behind a drag by a build.
        let mut curve = editor
            .edited
            .take()
            .filter(|_| self.session.editing.is_busy())
            .unwrap_or_else(|| in_scene.clone());
        if editor.show(ui, &mut curve, is_color) {
            self.session.edit(Vec::from_iter(curve_edit(
                self.program,
                input,
                &curve,
                in_scene,
            )));
        }
        editor.edited = Some(curve);
    }
}
