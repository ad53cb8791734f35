//! Generates the code that raises events, and that loads a handler's current event.

use std::collections::BTreeSet;

use super::KernelWriter;
use super::faults::sent_flag;
use crate::compile::check::{Call, DEATH, Domain, Role};
use crate::compile::wgsl::names;
use crate::module::{Namespace, Reference};
use crate::program::{AttributeId, BufferKind, Channel, FaultKind};
use crate::scene::Apply;

impl<'a> KernelWriter<'a> {
    /// `None` if nothing handles the event.
    pub(super) fn channel(&self, event: &str) -> Option<&'a Channel> {
        self.plan.events.find(self.spec.emitter?, event)
    }

    /// The attributes that the events of a call carry.
    pub(super) fn sent_by(&self, call: &Call) -> BTreeSet<AttributeId> {
        call.emits()
            .filter_map(|event| self.channel(event))
            .flat_map(|channel| channel.payload.keys().copied())
            .collect()
    }

    fn raised(&self) -> BTreeSet<&'a str> {
        self.spec
            .calls()
            .flat_map(Call::emits)
            .chain(self.spec.raises.map(|channel| channel.event.as_str()))
            .collect()
    }

    fn is_born_at_event(&self) -> bool {
        self.spec.handler.is_some() && self.spec.domain == Domain::Spawn
    }

    pub(super) fn add_what_events_touch(&mut self) {
        for event in self.raised() {
            self.read.extend(
                self.channel(event)
                    .into_iter()
                    .flat_map(|channel| channel.payload.keys()),
            );
        }
        if self.is_born_at_event() {
            self.written.extend(self.table.with_role(Role::Position));
        }
    }

    /// Defines the function behind each `emit`, which copies what the handlers read.
    pub(super) fn define_raising(&mut self) {
        if !self.raised().is_empty() {
            self.code.line("var<private> event_source_slot: u32;");
            self.statement(format!(
                "event_source_slot = {};",
                self.index_of_slot("slot")
            ));
        }
        for event in self.raised() {
            let statements = self
                .channel(event)
                .map(|channel| self.raise(channel))
                .unwrap_or_default();
            self.code.line(format!(
                "fn {}(index: u32) {{\n    {}\n}}",
                names::emit(event),
                statements.join("\n    ")
            ));
        }
    }

    fn raise(&mut self, channel: &Channel) -> Vec<String> {
        let (bits, second_half) = (
            self.offset(BufferKind::Atomics, channel.bits),
            self.params.word(channel.second_half),
        );
        let steps_ahead = u32::from(self.spec.handler.is_some());
        let mut statements = vec![
            // Only a kernel over chains has an `index` other than 0.
            "let link = min(index, LINKS - 1u);".into(),
            format!("if !set_event_bit({bits}, event_source_slot + link) {{ return; }}"),
            format!(
                "let at = payload_slot(event_source_slot + link, {second_half}, {steps_ahead}u);"
            ),
        ];
        for (index, start) in &channel.payload {
            let (ty, start) = (
                &self.attribute(*index).ty,
                self.offset(BufferKind::Shared, *start),
            );
            let mut value = self.own(*index);
            if self.local_space().is_some() {
                let place = self.own_role(Role::Position);
                value = self.in_world(self.attribute(*index), &value, "space", &place);
            }
            // A module can move the particle before it raises the event.
            if self.attribute(*index).role == Some(Role::WorldPosition) {
                value = self.formula(*index).unwrap_or(value);
            }
            if let Some(broken) = self
                .non_finite(*index)
                .filter(|_| self.attribute(*index).transient)
            {
                let flag = sent_flag(&self.attribute(*index).name);
                if self.declared.insert(flag.clone()) {
                    self.code.line(format!("var<private> {flag}: bool;"));
                }
                statements.push(format!("{flag} |= {broken};"));
            }
            for (word, (leaf, scalar)) in ty.leaves(&value).into_iter().enumerate() {
                statements.push(format!(
                    "shared_data[{start} + at * {}u + {word}u] = {};",
                    ty.words(),
                    scalar.encode(&leaf)
                ));
            }
        }
        statements
    }

    pub(super) fn raise_built_in(&mut self) {
        let Some(channel) = self.spec.raises else {
            return;
        };
        self.compute(&channel.payload.keys().copied().collect());
        let condition = if channel.event == DEATH {
            "!is_alive(slot)"
        } else {
            "slot % LINKS == 0u"
        };
        self.statement(format!(
            "if {condition} {{ {}(0u); }}",
            names::emit(&channel.event)
        ));
    }

    pub(super) fn find_spawn_origin(&mut self) {
        if let Some(handler) = self
            .spec
            .handler
            .filter(|handler| self.has_particles() && handler.apply == Apply::Spawned)
        {
            let channel = &self.plan.events.channels[handler.channel];
            let position = self.payload(
                channel,
                self.plan.checked.symbols.emitters[channel.emitter]
                    .particle
                    .with_role(Role::Position),
            );
            let origin = if self.has_space() {
                format!("pl_fn_to_local({position})")
            } else {
                position
            };
            self.statement(format!("spawn_origin = {origin};"));
        }
    }

    /// Fills in `Event`. A handler with `apply = "all"` loops over the events here.
    pub(super) fn open_event(&mut self) {
        let Some(handler) = self.spec.handler else {
            return;
        };
        let channel = &self.plan.events.channels[handler.channel];
        let apply = handler.apply as u32;
        let words = self.params.list(&[
            channel.counter,
            channel.queue,
            handler.counter,
            handler.limit,
            handler.firsts,
            apply,
        ]);
        self.code.line(format!(
            "fn own_handler() -> Handler {{ return handler_at({words}); }}"
        ));
        let source = &self.plan.checked.symbols.emitters[channel.emitter].particle;
        let ids = self.offset(
            BufferKind::Shared,
            source
                .with_role(Role::Id)
                .map_or(0, |id| channel.payload[&id]),
        );
        self.code.line(format!(
            "fn event_id() -> u32 {{ return shared_data[{ids} + event_slot]; }}"
        ));
        if self.goes_through_events() {
            self.statement("for (var number = 0u; number < events_taken(); number++) {");
            self.statement("open_event(number);");
        }
        if self.is_born_at_event() {
            let position = self.own_role(Role::Position);
            self.statement(format!("{position} = spawn_origin;"));
        }
        let mentioned: BTreeSet<&Reference> = self
            .spec
            .calls()
            .flat_map(|call| call.mentions.keys())
            .collect();
        for reference in mentioned {
            let Reference::Attribute(Namespace::Event, name) = reference else {
                continue;
            };
            let (variable, index) = (self.variable(Namespace::Event, name), source.find(name));
            if index.is_none_or(|index| channel.payload.contains_key(&index)) {
                let value = self.payload(channel, index);
                self.statement(format!("{variable} = {value};"));
            }
        }
    }

    pub(super) fn close_event(&mut self) {
        if let Some(handler) = self.spec.handler.filter(|_| self.goes_through_events()) {
            self.statement("}");
            self.check(
                FaultKind::LoopBudget,
                &handler.name,
                None,
                "exceeded_loop_budget()",
            );
        }
    }

    fn goes_through_events(&self) -> bool {
        self.has_particles()
            && self
                .spec
                .handler
                .is_some_and(|handler| handler.apply == Apply::All)
    }

    /// WGSL that gives an attribute of the event's particle, or else `Event.index`.
    fn payload(&mut self, channel: &Channel, attribute: Option<AttributeId>) -> String {
        let Some(index) = attribute else {
            return "event_index".into();
        };
        let ty = &self.plan.checked.symbols.emitters[channel.emitter]
            .particle
            .attributes[index]
            .ty;
        let start = self.offset(BufferKind::Shared, channel.payload[&index]);
        ty.decode(|word| {
            format!(
                "shared_data[{start} + event_slot * {}u + {word}u]",
                ty.words()
            )
        })
    }
}
