//! The radix sort and the scan, against plain loops.

use super::*;
use crate::gpu::Readback;
use crate::module::ShaderLibrary;
use crate::source::{Diagnostics, Memo, Vfs};

const READABLE: Usage = Usage::STORAGE.union(Usage::COPY_SRC);

fn with_cache(test: impl FnOnce(PipelineCache<'_>)) {
    let (gpu, memo) = (Gpu::new(&Gpu::instance(), None).unwrap(), Memo::default());
    let shaders = ShaderLibrary::load(&Vfs::on_disk(), &memo, &mut Diagnostics::default());
    test(PipelineCache {
        gpu: &gpu,
        memo: &memo,
        shaders: &shaders,
    });
}

#[test]
fn the_radix_sort_equals_a_stable_sort() {
    with_cache(|cache| {
        let (gpu, mut rng) = (cache.gpu, fastrand::Rng::with_seed(1));
        let layouts = Layouts::new(gpu);
        let pipelines = pipelines(cache, &layouts).unwrap();
        // The pairs, the room for them, and the bits that keys can have.
        let cases = [
            (0, 5, !0),
            (1, 1, !0),
            (31, 33, 3),
            (2047, 2047, !0),
            (2048, 2048, 0),
            (2049, 2049, !0),
            (7, 70_000, !0),
            (8193, 9000, 0xff00_00ff),
            (100_003, 100_003, !0),
            (1_050_001, 1_050_001, 0x0101_ffff),
        ];
        for (count, capacity, mask) in cases {
            let mut pairs: Vec<[u32; 2]> = (0..capacity)
                .map(|item| [rng.u32(..) & mask, item])
                .collect();
            let buffers = [(); 2].map(|()| gpu.buffer_of("pairs", pairs.as_flattened(), READABLE));
            let draws = gpu.buffer_of("draws", &[0, 0, 0, 0, 0, count, 0, 0], Usage::STORAGE);
            gpu.submit(|encoder| {
                Sorter::new(
                    gpu,
                    &layouts,
                    &pipelines,
                    0..4,
                    1 + count % 2,
                    &draws,
                    &buffers,
                )
                .record(encoder, "sort", None)
            });
            pairs[..count as usize].sort_by_key(|[key, _]| *key);
            assert!(
                Readback::now(gpu, &[(&buffers[0], 0, 2 * capacity)]).unwrap()
                    == pairs.as_flattened(),
                "{count} of {capacity}"
            );
        }
    });
}

/// `data` has each segment's items, and then its total.
const SUMMING: &str = "
@group(0) @binding(0) var<uniform> given: vec4u;
@group(0) @binding(1) var<storage, read_write> data: array<u32>;
@group(0) @binding(2) var<storage, read_write> partials: array<u32>;
var<private> start: u32;
fn enter_segment(segment: u32) { start = segment * (given.x + 1u); }
fn is_second_dispatch() -> bool { return given.y == 1u; }
fn load_partial(at: u32) -> u32 { return partials[at]; }
fn store_partial(at: u32, sum: u32) { partials[at] = sum; }
fn scan_count() -> u32 { return given.x; }
fn weigh(item: u32) -> u32 { return data[start + item]; }
fn place(item: u32, before: u32) -> u32 { let own = weigh(item); data[start + item] = before; return own; }
fn finish_scan(total: u32) { data[start + given.x] = total; }";

#[test]
fn the_scan_equals_a_running_sum() {
    with_cache(|cache| {
        let (gpu, mut rng) = (cache.gpu, fastrand::Rng::with_seed(2));
        let pipeline = cache.compute("scan", &[SUMMING], &[]).unwrap();
        let counts = [0, 1, 2, 127, 128, 129, 1023, 1025, 16_385, 131_073, 300_007];
        // The capacity that it is dispatched for, the segments, and the largest value. The last saturates.
        for (count, (spare, segments, most)) in counts.into_iter().flat_map(|count| {
            [
                (0, 1, 9),
                (1_000_000, 1, 9),
                (3000, 3, 9),
                (5000, 2, 1 << 23),
            ]
            .map(|case| (count, case))
        }) {
            let mut words: Vec<u32> = (0..segments * (count + 1))
                .map(|_| rng.u32(..=most))
                .collect();
            let data = gpu.buffer_of("data", &words, READABLE);
            let partials = gpu.buffer_of(
                "partials",
                &[0xdead_beef; scan::MAX_PARTIAL_WORDS as usize],
                Usage::STORAGE,
            );
            let tiles = scan::tiles(count + spare, segments);
            gpu.submit(|encoder| {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(&pipeline);
                for nth in 0..tiles.min(2) {
                    let given = gpu.buffer_of("given", &[count, nth, 0, 0], Usage::UNIFORM);
                    pass.set_bind_group(
                        0,
                        &gpu.bind_whole(
                            &pipeline.get_bind_group_layout(0),
                            &[&given, &data, &partials],
                        ),
                        &[],
                    );
                    pass.dispatch_workgroups(segments, tiles, 1);
                }
            });
            for segment in words.chunks_mut(count as usize + 1) {
                segment.iter_mut().fold(0u32, |sum, word| {
                    sum.saturating_add(std::mem::replace(word, sum))
                });
            }
            assert!(
                Readback::now(gpu, &[(&data, 0, words.len() as u32)]).unwrap() == words,
                "{count} items in {segments} segments of {tiles} tiles"
            );
        }
    });
}
