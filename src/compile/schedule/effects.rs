//! The kernels that start, advance and end an effect's instances.

use super::scheduler::Scheduler;
use crate::compile::codegen::Params;
use crate::compile::plan::ValueRef;
use crate::program::{
    AttributeId, Dispatch, EffectTable, Header, KernelId, LISTS, Loops, Needs, When,
    effect_counters, record,
};
use crate::scene::EmitterId;

impl Scheduler<'_> {
    /// The header of a kernel in the next pass, which stands still after a fault in an earlier one.
    fn halting_header(&self, emitter: Option<EmitterId>) -> Header {
        Header {
            first_pass: self.passes.len() as u32,
            ..self.plan.header(emitter)
        }
    }

    /// Starts the instances of one of this scene's effects.
    pub fn start_instances(&mut self, index: usize) {
        let (plan, code) = (self.plan, self.code);
        let table = [plan.effects[index].table];

        let name = format!("{}/start", plan.checked.scene.effects[index].name.value);
        let EffectTable {
            capacity,
            entry_count,
            ..
        } = table[0];
        // The CPU can request a start for each place.
        let scans = [
            ("update_instances", capacity),
            ("start_instances", entry_count + capacity),
        ];
        let kernels = scans.map(|(shader, items)| {
            let params =
                Params::with_table(self.halting_header(None), bytemuck::cast_slice(&table));
            let dispatch = match plan.instancing {
                Some(_) => self.place_scan(items),
                None => self.scan_over_places(1, capacity),
            };
            let kernel = self.named_kernel(&name, None, &[shader], dispatch, params);
            self.kernels[kernel].needs = Needs::Changes(plan.effects[index].id());
            kernel
        });
        self.pass(kernels.into(), When::Always);
        for handler in &code.system.effect_handlers[index] {
            let kernel = self.add(handler);
            self.pass(vec![kernel], When::Always);
        }
    }

    /// The first pass of an effect's own scene. Returns the kernels to run after a reload.
    pub fn begin_instances(&mut self) -> Vec<KernelId> {
        let Some(instancing) = &self.plan.instancing else {
            return Vec::new();
        };
        let header = self.halting_header(None);
        let three_scans = self.scan_over_places(3, instancing.places);
        let number = self.named_kernel(
            "instances",
            None,
            &["number_instances"],
            three_scans,
            Params::new(header),
        );
        let resets = Params::with_table(
            header,
            &[instancing.resets.start, instancing.resets.len() as u32 / 2],
        );
        let reset = self.named_kernel(
            "instances",
            None,
            &["reset_instances"],
            Dispatch::Resets,
            resets,
        );
        let [advance, refresh] = [true, false].map(|takes_step| {
            let params = self.advancing(header, takes_step);
            self.named_kernel(
                "instances",
                None,
                &["advance_instances"],
                Dispatch::Places,
                params,
            )
        });
        self.pass(vec![number, reset, advance], When::Always);
        vec![number, refresh]
    }

    /// The table of `shaders/instances/advance_instances.wgsl`.
    fn advancing(&self, header: Header, takes_step: bool) -> Params {
        let (mut params, checked) = (Params::new(header), self.plan.checked);
        let Some(instancing) = &self.plan.instancing else {
            return params;
        };
        let (loops, values) = (
            Loops::new(checked.scene.looping, checked.scene.step_rate),
            &checked.symbols.user_values,
        );
        let mut table = vec![loops.duration, loops.period, loops.count, takes_step.into()];
        table.extend([
            instancing.stream_names,
            instancing.streams.len() as u32,
            instancing.seeds,
            values.len() as u32,
        ]);
        let mut curves = Vec::new();
        for (index, (value, (_, _, offset))) in
            values.iter().zip(&instancing.user.values).enumerate()
        {
            let slot = params.reserve(ValueRef::User(AttributeId::new(index)), value.words.len());
            let curve_start = value
                .curve
                .as_ref()
                .map_or(u32::MAX, |_| (2 + values.len() + curves.len() / 4) as u32);
            curves.extend(value.curve.iter().flat_map(|curve| curve.words()));
            table.extend([*offset, value.words.len() as u32, slot as u32, curve_start]);
        }
        params.set_table(&[table, curves].concat());
        params
    }

    /// The last pass of an effect's own scene.
    pub fn end_instances(&mut self) {
        let plan = self.plan;
        if plan.instancing.is_none() {
            return;
        }
        let of_emitters = plan.emitters.iter().flat_map(|emitter| {
            [record::COUNT, record::CAN_SPAWN, record::REMAINS]
                .map(|word| emitter.record.words.start + word)
        });
        let of_effects = plan
            .effects
            .iter()
            .map(|effect| effect.counters.start + effect_counters::IS_BUSY);
        let params = Params::with_table(
            self.halting_header(None),
            &Vec::from_iter(of_emitters.chain(of_effects)),
        );
        let end = self.named_kernel("end", None, &["end_instances"], Dispatch::Places, params);
        self.pass(vec![end], When::Always);
    }

    /// In an effect, this must follow each kernel that changes an emitter's counts. With `halts`, the
    /// emitter's dispatches are empty after a fault.
    pub fn size_lists(&mut self, emitter: EmitterId, halts: bool) -> Option<KernelId> {
        self.plan.instancing.as_ref()?;
        let params = Params::with_table(self.halting_header(Some(emitter)), &[halts.into()]);
        let dispatch = self.scan_over_places(LISTS, self.plan.places());
        Some(self.named_kernel(
            &self.kernel_name(emitter, "lists"),
            Some(emitter),
            &["size_lists"],
            dispatch,
            params,
        ))
    }
}
