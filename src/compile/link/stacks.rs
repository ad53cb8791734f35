//! Links every item of the system's stacks, or of one emitter's.

use std::collections::BTreeMap;
use std::sync::Arc;

use index_vec::IndexVec;

use super::linker::{LinkedModule, Linker};
use crate::compile::options::{Options, is_under};
use crate::scene::{self, ItemId, Over, Scene, StackId, Stage};
use crate::source::{Diagnostics, Spanned, Version};

pub struct LinkedItem {
    /// Whether it is enabled, after the options are applied.
    pub enabled: bool,
    /// `None` if it could not be found.
    pub module: Option<Arc<LinkedModule>>,
}

pub struct LinkedStack {
    pub id: StackId,
    pub name: String,
    /// Such as `sparks/particle_update`.
    pub path: String,
    pub items: IndexVec<ItemId, LinkedItem>,
}

pub struct LinkedEmitter {
    pub version: Version,
    pub written: Arc<scene::Emitter>,
    /// In the order of `Emitter::stacks`. `None` for a renderer that is switched off, and for a
    /// stage over an unknown grid.
    stacks: Vec<Option<LinkedStack>>,
    pub problems: Diagnostics,
}

impl LinkedEmitter {
    /// Each linked stack, with the stack as it is written.
    pub fn stacks(&self) -> impl Iterator<Item = (&LinkedStack, &scene::Stack)> {
        self.stacks
            .iter()
            .zip(self.written.stacks())
            .filter_map(|(linked, (_, _, written))| Some((linked.as_ref()?, written)))
    }
}

impl Linker<'_> {
    pub fn system<'s>(
        &self,
        scene: &'s Scene,
        options: &Options,
        sink: &mut Diagnostics,
    ) -> [(LinkedStack, &'s scene::Stack); 2] {
        [
            (StackId::SystemSpawn, "spawn", &scene.system_spawn),
            (StackId::SystemUpdate, "update", &scene.system_update),
        ]
        .map(|stack| {
            (
                self.stack("system", stack, true, &options.switches, sink),
                stack.2,
            )
        })
    }

    pub fn emitter(&self, written: &Arc<scene::Emitter>, options: &Options) -> Arc<LinkedEmitter> {
        let name = &written.name.value;
        let mut switches = options.switches.clone();
        switches.retain(|path, _| is_under(path, name));
        self.memo.get_reading(
            self.vfs,
            (written.version, &switches, &self.finder.folders),
            || {
                let mut problems = Diagnostics::default();
                let stacks = written.stacks().map(|stack| {
                    let enabled = match stack.0 {
                        StackId::Stage(index) => match &written.stages[index] {
                            Stage {
                                over:
                                    Spanned {
                                        value: Over::Grid(grid),
                                        ..
                                    },
                                ..
                            } if written.grid_named(grid).is_none() => return None,
                            stage => stage.enabled,
                        },
                        StackId::Handler(index) => written.handlers[index].enabled,
                        StackId::Material(index)
                            if !(written.enabled && written.renderers[index].enabled) =>
                        {
                            return None;
                        }
                        _ => true,
                    };
                    Some(self.stack(
                        name,
                        stack,
                        enabled && written.enabled,
                        &switches,
                        &mut problems,
                    ))
                });
                LinkedEmitter {
                    stacks: stacks.collect(),
                    version: Version::unique(),
                    written: written.clone(),
                    problems,
                }
            },
        )
    }

    /// `enabled` is false if the whole stage or handler is switched off.
    fn stack(
        &self,
        owner: &str,
        (id, name, written): (StackId, &str, &scene::Stack),
        enabled: bool,
        switches: &BTreeMap<String, bool>,
        sink: &mut Diagnostics,
    ) -> LinkedStack {
        let path = format!("{owner}/{name}");
        let items = written.iter().map(|item| {
            let switch = switches.get(&format!("{path}/{}", item.name));
            let enabled = enabled && *switch.unwrap_or(&item.enabled);
            LinkedItem {
                enabled,
                module: self.item(item, enabled, sink),
            }
        });
        LinkedStack {
            items: items.collect(),
            id,
            name: name.into(),
            path,
        }
    }
}
