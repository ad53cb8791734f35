//! The asset buffer: the data that modules read, followed by the distance grids of mesh colliders.

use wgpu::BufferUsages as Usage;

use super::sdf_baker::SdfBaker;
use crate::gpu::PipelineCache;
use crate::program::{MeshGrid, Program};
use crate::source::Diagnostic;

/// The buffer is reused while its contents are the same, and only new meshes are baked.
pub fn buffer(program: &Program, cache: PipelineCache<'_>) -> Result<wgpu::Buffer, Diagnostic> {
    let (gpu, site) = (cache.gpu, program.file.span(0..0));
    let grids: Vec<&MeshGrid> = program
        .colliders
        .all
        .iter()
        .filter_map(|collider| collider.grid.as_ref())
        .collect();
    let data: Vec<_> = program
        .data
        .iter()
        .map(|(start, key, _)| (start, key))
        .collect();
    let (placed, shader) = (
        grids
            .iter()
            .map(|grid| (grid.start, grid.key()))
            .collect::<Vec<_>>(),
        cache.code("bake_sdf")?,
    );
    let buffer = cache.memo.try_get((data, placed, &shader), |_| {
        let baked = grids.iter().map(|grid| {
            cache.memo.try_get((grid.key(), &shader), |_| {
                gpu.with_error_scope(|| SdfBaker::new(gpu, &shader).bake(grid))
            })
        });
        let baked = baked.collect::<Result<Vec<_>, _>>()?;
        gpu.with_error_scope(|| {
            let buffer = gpu.buffer(
                "assets",
                u64::from(program.colliders.asset_words) * 4,
                Usage::STORAGE | Usage::COPY_DST,
            );
            for (start, _, words) in &program.data {
                gpu.queue
                    .write_buffer(&buffer, u64::from(*start) * 4, bytemuck::cast_slice(words));
            }
            for (grid, baked) in grids.iter().zip(baked) {
                gpu.submit(|encoder| {
                    encoder.copy_buffer_to_buffer(
                        &baked,
                        0,
                        &buffer,
                        u64::from(grid.start) * 4,
                        None,
                    )
                });
            }
            buffer
        })
    });
    buffer
        .map(|buffer| (*buffer).clone())
        .map_err(|why| Diagnostic::error(&site, format!("a mesh cannot be baked: {why}")))
}
