//! The Stacks panel: the scene's parts, with the controls that tune, add, move and remove them.

mod curve_editor;
mod effects;
mod emitter;
mod input_forms;
mod input_row;
mod item;
mod key_row;
mod module_picker;
mod value_controls;

use std::collections::BTreeMap;

use imgui::{StyleVar, TreeNodeFlags, Ui};

use self::curve_editor::CurveEditor;
use self::module_picker::ModulePicker;
use super::prompt::Prompt;
use super::theme::{self, Fonts};
use super::widgets;
use crate::live::Session;
use crate::program::{Program, StackOutline};
use crate::scene::{self, Edit, StackId, quoted};
use crate::source::Vfs;

pub use self::effects::chosen_effect;

#[derive(Default)]
pub struct StacksPanel {
    pub spawned_effect: Option<String>,
    /// The path of the emitter or the collider that has the gizmo.
    pub selected: Option<String>,
    pub prompt: Option<Prompt>,
    curves: CurveEditor,
    picker: ModulePicker,
    /// The key whose number is being dragged, and that number. The scene follows a frame or two later.
    dragged_key: Option<(String, f64)>,
    /// The stack that a module was just added to, and the items that it had.
    awaited_item: Option<(String, Vec<String>)>,
}

/// What every row needs.
struct Rows<'a> {
    ui: &'a Ui,
    fonts: Fonts,
    program: &'a Program,
    session: &'a mut Session,
    panel: &'a mut StacksPanel,
    unsaved: BTreeMap<String, Vec<u32>>,
    /// The rows left for inputs. Modules start expanded until these run out.
    spare_rows: usize,
}

impl StacksPanel {
    pub fn show(&mut self, ui: &Ui, fonts: Fonts, session: &mut Session) {
        let _compact = [
            StyleVar::FramePadding([6.0, 2.0]),
            StyleVar::ItemSpacing([6.0, 3.0]),
        ]
        .map(|style| ui.push_style_var(style));
        let executable = session
            .running
            .as_ref()
            .map(|running| running.simulation.executable.clone());
        if let Some(program) = executable.as_ref().map(|executable| &executable.program) {
            let spare_rows = spare_rows(ui, program);
            Rows {
                ui,
                fonts,
                program,
                unsaved: session.unsaved_values(),
                session,
                panel: self,
                spare_rows,
            }
            .scene();
            ui.spacing();
        }
        self.add_buttons(ui, session);
    }

    fn add_buttons(&mut self, ui: &Ui, session: &mut Session) {
        widgets::menu_button(ui, "Add emitter", || {
            let templates = scene::templates(&Vfs::on_disk());
            let templates = templates
                .iter()
                .filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()));
            for template in [None].into_iter().chain(templates.map(Some)) {
                if ui.menu_item(template.as_ref().map_or("Blank".into(), |name| {
                    format!("A copy of the template {name}")
                })) {
                    let name = template.clone().unwrap_or("emitter".into());
                    let edit = move |name: &str| Edit::AddEmitter {
                        name: name.into(),
                        template: template.clone(),
                    };
                    self.prompt = Some(Prompt::new("The new emitter's name".into(), &name, edit));
                }
            }
        });
        ui.same_line();
        widgets::menu_button(ui, "Add collider", || {
            // The others need a file or code.
            for shape in kinds("collider").filter(|shape| !["mesh", "wgsl"].contains(shape)) {
                if ui.menu_item(shape) {
                    session.edit(vec![Edit::AddCollider {
                        shape: shape.into(),
                    }]);
                }
            }
        });
    }
}

/// The values of a table's `type` or `shape`.
fn kinds(table: &str) -> impl Iterator<Item = &'static str> {
    let mut kinds: Vec<&str> = scene::keys_of_table(table, None)
        .into_iter()
        .filter_map(|(_, schema)| schema["const"].as_str())
        .collect();
    kinds.dedup();
    kinds.into_iter()
}

fn spare_rows(ui: &Ui, program: &Program) -> usize {
    let stacks = program
        .outline
        .iter()
        .filter(|stack| stack.emitter.is_some() || !stack.items.is_empty());
    let taken = stacks
        .map(|stack| 1 + stack.inputs.len() + stack.items.len())
        .sum::<usize>()
        + program.user_outline.len()
        + 3 * program.own_emitters().len()
        + 3 * program.effects.len()
        + 3;
    ((ui.window_size()[1] / ui.frame_height_with_spacing()) as usize).saturating_sub(taken)
}

impl Rows<'_> {
    fn scene(&mut self) {
        let program = self.program;
        if !program.user_outline.is_empty() && self.section("User values") {
            program
                .user_outline
                .iter()
                .for_each(|input| self.input(input, None));
        }
        self.effects();
        for stacks in program.outline.chunk_by(|a, b| a.emitter == b.emitter) {
            match stacks[0].emitter {
                Some(emitter) => self.emitter(emitter, stacks),
                None => self.system(stacks),
            }
        }
    }

    fn section(&self, name: &str) -> bool {
        let (_font, _padding) = (
            self.ui.push_font(self.fonts.bold),
            self.ui.push_style_var(StyleVar::FramePadding([6.0, 4.0])),
        );
        self.ui.collapsing_header(name, TreeNodeFlags::DEFAULT_OPEN)
    }

    fn system(&mut self, stacks: &[StackOutline]) {
        let _id = self.ui.push_id("system");
        if stacks.iter().any(|stack| !stack.items.is_empty()) && self.section("System") {
            let is_shown = |stack: &&StackOutline| {
                !stack.items.is_empty() || stack.id == Some(StackId::SystemUpdate)
            };
            stacks
                .iter()
                .filter(is_shown)
                .for_each(|stack| self.stack(stack));
            self.ui.spacing();
        }
    }

    fn path_of(&self, stack: &StackOutline) -> String {
        format!("{}/{}", self.program.flow.owner(stack.emitter), stack.name)
    }

    fn stack(&mut self, stack: &StackOutline) {
        let (ui, _id) = (self.ui, self.ui.push_id(&stack.name));
        let (color, title) = match stack.id {
            _ if stack.emitter.is_none() => (theme::ACCENT, &*stack.name),
            Some(StackId::EmitterSpawn | StackId::EmitterUpdate) => (theme::WARNING, &*stack.name),
            Some(StackId::ParticleSpawn | StackId::ParticleUpdate) => (theme::GOOD, &*stack.name),
            Some(StackId::Material(_)) => (theme::DIM, "material"),
            _ => (theme::CODE, &*stack.name),
        };
        ui.align_text_to_frame_padding();
        let font = ui.push_font(self.fonts.small);
        ui.text_colored(color, title.to_uppercase().replace('_', " "));
        font.pop();
        if stack.id.is_some() {
            if widgets::end_button(ui, 0, "+", false, "Add a module") {
                self.open_picker(stack);
            }
            self.picker(stack);
        }
        if !matches!(stack.id, Some(StackId::Material(_))) {
            stack
                .inputs
                .iter()
                .for_each(|input| self.input(input, Some(stack)));
        }
        (0..stack.items.len()).for_each(|index| self.item(stack, index));
    }

    fn edit(&mut self, edit: Edit) {
        self.session.edit(vec![edit]);
    }

    /// A checkbox for a part's key `enabled`.
    fn switch(&mut self, part: &str, is_enabled: bool, is_inherited: bool) {
        if self.ui.checkbox("##enabled", &mut { is_enabled }) {
            let value = (is_enabled || is_inherited).then(|| (!is_enabled).to_string());
            self.edit(Edit::set(part, "enabled", value));
        }
        widgets::tooltip(
            self.ui,
            if is_enabled {
                "Disable it"
            } else {
                "Enable it"
            },
        );
    }

    /// The entries that every part's menu has.
    fn part_menu(&mut self, part: &str, written_at: &crate::source::Span) {
        let ui = self.ui;
        if ui.menu_item("Open in your editor") {
            super::editor::open(written_at, self.session);
        }
        if ui.menu_item("Duplicate") {
            self.edit(Edit::Duplicate { part: part.into() });
        }
        if ui.menu_item("Remove") {
            self.edit(Edit::Remove { part: part.into() });
        }
    }

    fn ask_for_string(&mut self, title: String, part: &str, key: &str, text: &str) {
        let (part, key) = (part.to_owned(), key.to_owned());
        self.panel.prompt = Some(Prompt::new(title, text, move |text| {
            Edit::set(&part, &key, Some(quoted(text)))
        }));
    }
}
