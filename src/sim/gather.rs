//! Joins the pages of a large emitter, or the instances of one in an effect, for a host that binds one buffer.

use wgpu::BufferUsages as Usage;

use super::Simulation;
use crate::program::{GROUP_SIZE, Lane};
use crate::scene::EmitterId;

/// Where the particles start in a gathered buffer, as in `shaders/sim/gather.wgsl`.
pub const GATHERED_OFFSET: u64 = 256;

impl Simulation {
    /// Fills a buffer with the count of all pages, followed by the lane if there is one. A `spare`
    /// buffer of the right size is reused. This does not wait.
    pub fn gather(
        &self,
        emitter: EmitterId,
        lane: Option<Lane>,
        spare: Option<wgpu::Buffer>,
    ) -> wgpu::Buffer {
        let (gpu, program, pipeline) = (&self.gpu, self.program(), &self.executable.gather);
        let own = &program.emitters[emitter];
        let slots = if lane.is_some() {
            own.layout.living_slots()
        } else {
            1
        };
        let in_use = own
            .effect
            .map_or(0, |effect| program.effects[effect].summary);
        let bytes = GATHERED_OFFSET + 4 * u64::from(slots) * program.pages(emitter).count() as u64;
        let usage = Usage::STORAGE | Usage::VERTEX | Usage::COPY_SRC;
        let gathered = spare
            .filter(|spare| spare.size() == bytes)
            .unwrap_or_else(|| gpu.buffer("gathered", bytes, usage));
        gpu.submit(|encoder| {
            let (mut pass, mut table) = (
                encoder.begin_compute_pass(&Default::default()),
                vec![
                    lane.map_or(0, Lane::packed),
                    own.lists.unwrap_or(u32::MAX),
                    in_use,
                    own.layout.places,
                    own.layout.room,
                ],
            );
            pass.set_pipeline(pipeline);
            for page in program.pages(emitter) {
                table.push(program.count_word(page));
                let (table, columns) = (
                    gpu.buffer_of("page", &table, Usage::STORAGE),
                    &self.emitters[page].columns,
                );
                let buffers = [
                    table.as_entire_binding(),
                    self.buffers.state.as_entire_binding(),
                    columns.quads.binding(),
                    columns.words.binding(),
                    gathered.as_entire_binding(),
                ];
                pass.set_bind_group(
                    0,
                    &gpu.bind_group(&pipeline.get_bind_group_layout(0), buffers),
                    &[],
                );
                pass.dispatch_workgroups(slots.div_ceil(GROUP_SIZE), 1, 1);
            }
        });
        gathered
    }
}
