//! The keys of an emitter or a renderer that are not inputs. The schema says which control suits each.

use imgui::Drag;
use serde_json::Value;

use super::Rows;
use crate::scene::{Edit, PROPERTIES, quoted};
use crate::source::Span;
use crate::ui::prompt::Prompt;
use crate::ui::{theme, widgets};

/// TOML for what a user typed. Text that is no value, such as a name or a path, becomes a string.
pub fn typed_value(text: &str) -> String {
    if text.parse::<toml_edit::Value>().is_ok() {
        text.into()
    } else {
        quoted(text)
    }
}

/// Without the keys that hold stacks or tables, or that say what is inherited.
pub fn settable<'a>(
    keys: &'a [(&'static str, &'static Value)],
) -> impl Iterator<Item = (&'static str, &'static Value)> + 'a {
    keys.iter().copied().filter(|(key, schema)| {
        schema["items"].get("$ref").is_none() && !["from", "override"].contains(key)
    })
}

fn has_type(schema: &Value, name: &str) -> bool {
    schema["type"] == name
        || schema["type"]
            .as_array()
            .is_some_and(|types| types.iter().any(|ty| ty == name))
}

/// The values of a key that has few, in TOML.
fn choices(schema: &Value) -> Vec<String> {
    let flags = ["true", "false"]
        .into_iter()
        .filter(|_| has_type(schema, "boolean"))
        .map(String::from);
    schema["enum"]
        .as_array()
        .into_iter()
        .flatten()
        .map(Value::to_string)
        .chain(flags)
        .collect()
}

/// A value to start from, in TOML.
fn first_value(part: &str, key: &str, schema: &Value) -> Option<String> {
    let property = PROPERTIES
        .iter()
        .find(|property| property.name == key && part.contains('/'));
    match (key, property) {
        (_, Some(property)) if schema.get("$ref").is_some() => {
            let numbers: Vec<f64> = property
                .otherwise
                .split(',')
                .map(|number| number.trim().parse().unwrap_or(1.0))
                .collect();
            let literal = property.ty.literal_of(&mut numbers.into_iter().cycle());
            let words = crate::compile::to_words(&literal, &property.ty).ok()?;
            Some(crate::live::literal(
                &property.ty,
                &words,
                if key == "color" { "\"#" } else { "" },
            ))
        }
        ("position" | "rotation", _) => Some("[0, 0, 0]".into()),
        _ if schema.get("$ref").is_some() || has_type(schema, "number") => Some("1".into()),
        _ => None,
    }
}

impl Rows<'_> {
    fn ask_for_value(&mut self, part: &str, key: &str, schema: &Value, text: &str) {
        let title = format!("{key}: {}", schema["description"].as_str().unwrap_or(""));
        let (part, key) = (part.to_owned(), key.to_owned());
        self.panel.prompt = Some(Prompt::new(title, text, move |text| {
            Edit::set(&part, &key, Some(typed_value(text)))
        }));
    }

    /// A menu entry that adds a key.
    pub(super) fn new_key_entry(&mut self, part: &str, key: &str, schema: &Value) {
        let (ui, choices) = (self.ui, choices(schema));
        if !choices.is_empty() {
            return ui.menu(key, || {
                for choice in choices
                    .into_iter()
                    .filter(|choice| ui.menu_item(choice.trim_matches('"')))
                {
                    self.edit(Edit::set(part, key, Some(choice)));
                }
            });
        }
        if ui.menu_item(key) {
            match first_value(part, key, schema) {
                Some(value) => self.edit(Edit::set(part, key, Some(value))),
                None => self.ask_for_value(part, key, schema, ""),
            }
        }
        widgets::tooltip(ui, schema["description"].as_str().unwrap_or(""));
    }

    pub(super) fn key(&mut self, part: &str, key: &str, value: &Span, schema: &Value) {
        let (ui, text, _id) = (self.ui, value.text(), self.ui.push_id(key));
        let bare = text.trim_matches(['"', '\'']);
        let width = widgets::label(
            ui,
            key,
            theme::DIM,
            schema["description"].as_str().unwrap_or(""),
            60.0,
        );
        ui.popup(widgets::LABEL_MENU, || {
            if ui.menu_item("Type a value") {
                self.ask_for_value(part, key, schema, bare);
            }
            if ui
                .menu_item_config("Remove the key")
                .enabled(value.file == self.program.file)
                .build()
            {
                self.edit(Edit::set(part, key, None));
            }
        });
        ui.set_next_item_width(width);
        let parsed = text.parse::<toml_edit::Value>().ok();
        let number = parsed.as_ref().and_then(|value| {
            value
                .as_float()
                .or(value.as_integer().map(|whole| whole as f64))
        });
        let new = match (number, parsed.and_then(|value| value.as_bool())) {
            (Some(number), _) => self.number(&format!("{part}/{key}"), number, schema),
            (_, Some(flag)) => ui
                .checkbox("##value", &mut { flag })
                .then(|| (!flag).to_string()),
            _ if schema["enum"].is_array() => ui.begin_combo("##value", bare).and_then(|_list| {
                Vec::from_iter(
                    choices(schema)
                        .into_iter()
                        .filter(|choice| ui.selectable(choice.trim_matches('"'))),
                )
                .pop()
            }),
            _ => {
                if widgets::code(ui, bare) {
                    self.ask_for_value(part, key, schema, bare);
                }
                None
            }
        };
        new.into_iter()
            .for_each(|new| self.edit(Edit::set(part, key, Some(new))));
    }

    /// A whole number, such as a capacity, is costly to change, so it is applied when the drag ends.
    fn number(&mut self, path: &str, in_file: f64, schema: &Value) -> Option<String> {
        let (ui, is_whole) = (self.ui, has_type(schema, "integer"));
        let dragged = self
            .panel
            .dragged_key
            .as_ref()
            .filter(|(own, _)| own == path);
        let mut number = dragged.map_or(in_file, |(_, number)| *number);
        let [least, most] = [("minimum", 1.0), ("maximum", 1e9)]
            .map(|(key, otherwise)| schema[key].as_f64().unwrap_or(otherwise));
        let (speed, format) = if is_whole {
            ((number / 100.0).max(0.1), "%.0f")
        } else {
            (0.01, "%.4g")
        };
        let is_changed = Drag::new("##value")
            .range(least, most)
            .speed(speed as f32)
            .display_format(format)
            .build(ui, &mut number);
        let is_done = if is_whole {
            ui.is_item_deactivated_after_edit()
        } else {
            is_changed
        };
        if ui.is_item_active() {
            self.panel.dragged_key = Some((path.into(), number));
        } else if !is_done && !self.session.editing.is_busy() {
            self.panel.dragged_key.take_if(|(own, _)| own == path);
        }
        is_done.then(|| {
            (if is_whole {
                number.round()
            } else {
                (number * 1e6).round() / 1e6
            })
            .to_string()
        })
    }
}
