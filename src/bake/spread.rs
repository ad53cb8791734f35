//! Gives empty pixels the values of the pixels near them, so that filtering pulls in no black.

use glam::{Vec3, Vec4};

/// The pixels are straight, with their weight last. Those without weight get a mean of the nearest ones that
/// have some, or `otherwise` if none has. This is the pull-push algorithm (Gortler and others, 1996).
pub fn spread(pixels: &mut [Vec4], width: usize, otherwise: Vec3) {
    let height = pixels.len() / width;
    if pixels.len() == 1 {
        pixels[0] = if pixels[0].w > 0.0 {
            pixels[0]
        } else {
            otherwise.extend(0.0)
        };
        return;
    }
    let (half_width, half_height) = (width.div_ceil(2), height.div_ceil(2));
    let mut smaller = vec![Vec4::ZERO; half_width * half_height];
    // Each pixel counts for the 2 by 2 coarse pixels around it, so that one beside a border is not missed.
    let around = |at: usize| {
        let [xs, ys] =
            [(at % width, half_width), (at / width, half_height)].map(|(place, count)| {
                [
                    place / 2,
                    (place / 2 + place % 2 * 2).saturating_sub(1).min(count - 1),
                ]
            });
        [(0, 0, 9.0), (1, 0, 3.0), (0, 1, 3.0), (1, 1, 1.0)]
            .map(|(x, y, weight)| (ys[y] * half_width + xs[x], weight / 16.0))
    };
    for (at, pixel) in pixels.iter().enumerate().filter(|(_, pixel)| pixel.w > 0.0) {
        around(at)
            .into_iter()
            .for_each(|(coarse, weight)| smaller[coarse] += pixel.with_w(1.0) * pixel.w * weight);
    }
    smaller
        .iter_mut()
        .filter(|sum| sum.w > 0.0)
        .for_each(|sum| *sum = (*sum / sum.w).with_w(sum.w));
    spread(&mut smaller, half_width, otherwise);
    for (at, pixel) in pixels
        .iter_mut()
        .enumerate()
        .filter(|(_, pixel)| pixel.w <= 0.0)
    {
        *pixel = around(at)
            .into_iter()
            .map(|(coarse, weight)| smaller[coarse] * weight)
            .sum::<Vec4>()
            .with_w(0.0);
    }
}
