//! A searchable list of the modules that suit a stack.

use std::sync::Arc;

use imgui::{Key, Ui};

use super::Rows;
use crate::module::{Declaration, Handle, Kind, Module, ModuleFinder, Namespace, Reference};
use crate::program::StackOutline;
use crate::scene::{Edit, Place, quoted};
use crate::source::{Memo, Vfs};
use crate::ui::prompt::Prompt;
use crate::ui::{theme, widgets};

const HEIGHT: f32 = 290.0;

#[derive(Default)]
pub struct ModulePicker {
    modules: Vec<(String, Arc<Module>)>,
    query: String,
    /// Among the matches.
    highlighted: usize,
}

fn attributes(module: &Module) -> impl Iterator<Item = (Namespace, &str)> {
    module
        .declarations
        .iter()
        .flat_map(Declaration::references)
        .filter_map(|(reference, _)| match reference {
            Reference::Attribute(namespace, name) => Some((*namespace, name.as_str())),
            _ => None,
        })
}

/// The namespace that a stack must write for the module to work there.
fn domain_of(module: &Module) -> Namespace {
    let named = attributes(module)
        .map(|(namespace, _)| namespace)
        .filter(|namespace| *namespace != Namespace::Event);
    match named.max() {
        None | Some(Namespace::Engine | Namespace::User | Namespace::Parent | Namespace::Child) => {
            Namespace::Particle
        }
        Some(widest) => widest,
    }
}

/// A force goes before the solver, and anything else at the end.
fn place_for(module: &Module, stack: &StackOutline) -> Option<Place> {
    let is_force = attributes(module).any(|(_, name)| name == "force");
    let solver = stack
        .items
        .iter()
        .find(|item| is_force && item.solves_forces)?;
    Some(Place::Before(solver.name.clone()))
}

/// The name of its folder, such as `forces`.
fn category(module: &Module) -> &str {
    let folder = module
        .snippet
        .file
        .path
        .parent()
        .and_then(|folder| folder.file_name()?.to_str());
    folder.filter(|name| *name != "modules").unwrap_or("")
}

fn inputs(module: &Module) -> impl Iterator<Item = &Declaration> {
    module
        .declarations
        .iter()
        .filter(|declaration| declaration.kind.is_input())
}

impl ModulePicker {
    /// Names that start with the query come first, then those that have it, then folders and descriptions.
    fn matches(&self) -> Vec<(String, Arc<Module>)> {
        let query = self.query.trim().to_lowercase();
        let in_name = query.replace(' ', "_");
        let rank = |(name, module): &(String, Arc<Module>)| {
            [
                name.starts_with(&in_name),
                name.contains(&in_name),
                category(module).contains(&in_name),
                module.doc.to_lowercase().contains(&query),
            ]
            .iter()
            .position(|holds| *holds)
        };
        let mut found: Vec<_> = self
            .modules
            .iter()
            .filter(|entry| rank(entry).is_some())
            .cloned()
            .collect();
        found.sort_by_key(rank);
        found
    }

    fn show(&mut self, ui: &Ui) -> Option<(String, Arc<Module>)> {
        if ui.is_window_appearing() {
            ui.set_keyboard_focus_here();
        }
        ui.set_next_item_width(-1.0);
        if ui
            .input_text("##query", &mut self.query)
            .hint("Search")
            .build()
        {
            self.highlighted = 0;
        }
        let matches = self.matches();
        let step = isize::from(ui.is_key_pressed(Key::DownArrow))
            - isize::from(ui.is_key_pressed(Key::UpArrow));
        self.highlighted = self
            .highlighted
            .saturating_add_signed(step)
            .min(matches.len().saturating_sub(1));
        let mut is_chosen = ui.is_key_pressed(Key::Enter) || ui.is_key_pressed(Key::KeypadEnter);
        ui.child_window("names").size([170.0, HEIGHT]).build(|| {
            for (index, (name, _)) in matches.iter().enumerate() {
                let is_clicked = ui
                    .selectable_config(name)
                    .selected(index == self.highlighted)
                    .build();
                if is_clicked || ui.is_item_hovered() && ui.io().mouse_delta != [0.0; 2] {
                    self.highlighted = index;
                }
                if step != 0 && index == self.highlighted {
                    ui.set_scroll_here_y();
                }
                is_chosen |= is_clicked;
            }
        });
        ui.same_line();
        ui.child_window("about").size([340.0, HEIGHT]).build(|| {
            match matches.get(self.highlighted) {
                Some((_, module)) => {
                    ui.text_colored(theme::ACCENT, category(module));
                    widgets::wrapped(ui, theme::TEXT, &module.doc);
                    for input in inputs(module) {
                        ui.spacing();
                        ui.text_colored(theme::CODE, &input.name);
                        widgets::wrapped(ui, theme::DIM, &input.hints.doc);
                    }
                }
                None => {
                    widgets::wrapped(ui, theme::DIM, "No module that suits this stack matches.")
                }
            }
        });
        matches.get(self.highlighted).filter(|_| is_chosen).cloned()
    }
}

impl Rows<'_> {
    pub(super) fn open_picker(&mut self, stack: &StackOutline) {
        let (vfs, memo) = (Vfs::on_disk(), Memo::default());
        let all = ModuleFinder::for_scene(&vfs, &memo, &self.session.scene)
            .all()
            .into_iter();
        let modules = all
            .filter(|(_, module)| module.main().is_some() && domain_of(module) == stack.writes)
            .collect();
        self.panel.picker = ModulePicker {
            modules,
            ..ModulePicker::default()
        };
        self.ui.open_popup("modules");
    }

    pub(super) fn picker(&mut self, stack: &StackOutline) {
        let ui = self.ui;
        let Some(_popup) = ui.begin_popup("modules") else {
            return;
        };
        let chosen = self.panel.picker.show(ui);
        if chosen.is_some() || ui.is_key_pressed(Key::Escape) {
            ui.close_current_popup();
        }
        let Some((name, module)) = chosen else {
            return;
        };
        let (path, place) = (self.path_of(stack), place_for(&module, stack));
        self.panel.awaited_item = Some((
            path.clone(),
            stack.items.iter().map(|item| item.name.clone()).collect(),
        ));
        let is_required = |input: &&Declaration| {
            matches!(
                input.kind,
                Kind::Input { has_default: false } | Kind::Handle(Handle::Data(_))
            )
        };
        let required: Vec<&Declaration> = inputs(&module).filter(is_required).collect();
        let fields: Vec<_> = required
            .iter()
            .map(|input| {
                (
                    format!("{}: {}", input.name, input.hints.doc),
                    String::new(),
                )
            })
            .collect();
        let (names, title) = (
            Vec::from_iter(required.iter().map(|input| input.name.clone())),
            format!("{name} needs these inputs"),
        );
        let edit = move |texts: &[String]| {
            let values = texts.iter().map(|text| super::key_row::typed_value(text));
            let keys = [("module".into(), quoted(&name))]
                .into_iter()
                .chain(names.iter().cloned().zip(values));
            Edit::AddItem {
                stack: path.clone(),
                keys: keys.collect(),
                place: place.clone(),
            }
        };
        match fields.is_empty() {
            true => self.edit(edit(&[])),
            false => self.panel.prompt = Some(Prompt::with_fields(title, fields, edit)),
        }
    }
}
