//! The kernel for AVX2, which multiplies twice as many 16-bit integers as floats in one
//! instruction, and four times as many bytes.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::lanes::{Block, Lanes, Levels, PANEL, TURN};
use super::panels::Tiles;

/// Lanes of a vector.
const WIDTH: usize = 8;

pub fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
}

/// For panels of integers of 16 bits, or of at most 7.
pub fn multiply<const BITS: u32>(tiles: Tiles) {
    assert!(is_available());
    // SAFETY: the processor has the feature.
    unsafe { all::<BITS>(tiles) }
}

#[target_feature(enable = "avx2")]
fn all<const BITS: u32>(mut tiles: Tiles) {
    for index in 0..tiles.scales.len() {
        let mut row = 0;
        while row < tiles.out.len() {
            row += match tiles.out.len() - row {
                4.. => band::<BITS, 4, 2>(&mut tiles, row, index),
                2.. => band::<BITS, 2, 4>(&mut tiles, row, index),
                _ => band::<BITS, 1, 4>(&mut tiles, row, index),
            };
        }
    }
}

/// Some rows times one panel, so many vectors of it at a time. Returns the number of rows done.
#[inline]
#[target_feature(enable = "avx2")]
fn band<const BITS: u32, const ROWS: usize, const VECTORS: usize>(
    tiles: &mut Tiles,
    first: usize,
    index: usize,
) -> usize {
    let (left, steps) = (
        &tiles.left.scales[first / PANEL],
        &tiles.scales[index].steps,
    );
    let zero = if BITS < 16 {
        Levels::unsigned(BITS).zero
    } else {
        0.0
    };
    for part in (0..PANEL / WIDTH).step_by(VECTORS) {
        let sums = sums::<BITS, ROWS, VECTORS>(tiles.left, first, tiles.panel(index), part);
        for (row, sums) in (first..).zip(sums) {
            let excess = _mm256_set1_ps(left.sums[row % PANEL] as f32 * zero);
            let row_step = _mm256_set1_ps(left.steps[row % PANEL]);
            for (vector, sum) in (part..).zip(sums) {
                let step = _mm256_mul_ps(cast(steps.as_chunks::<WIDTH>().0[vector]), row_step);
                let values = _mm256_mul_ps(_mm256_sub_ps(_mm256_cvtepi32_ps(sum), excess), step);
                let out = tiles.out[row].get_mut(index * PANEL + vector * WIDTH..);
                store(values, out.unwrap_or_default(), tiles.add);
            }
        }
    }
    ROWS
}

/// Writes or adds as many of the values as `out` has room for.
#[inline]
#[target_feature(enable = "avx2")]
fn store(values: __m256, out: &mut [f32], add: bool) {
    match out.first_chunk_mut::<WIDTH>() {
        Some(out) if add => *out = cast(_mm256_add_ps(values, cast(*out))),
        Some(out) => *out = cast(values),
        None => {
            for (out, value) in out.iter_mut().zip(cast::<_, [f32; WIDTH]>(values)) {
                *out = if add { *out + value } else { value };
            }
        }
    }
}

/// For each row from `first` on, the exact sums of the panel's vectors from `part` on.
#[inline]
#[target_feature(enable = "avx2")]
fn sums<const BITS: u32, const ROWS: usize, const VECTORS: usize>(
    left: &Block,
    first: usize,
    panel: &[Lanes],
    part: usize,
) -> [[__m256i; VECTORS]; ROWS] {
    let (depth, left) = (left.depth, left.rows(first, ROWS));
    let parts = (8 / BITS).max(1) as usize;
    assert_eq!(parts * panel.len(), depth);
    assert!(part + VECTORS <= PANEL / WIDTH);
    // Products of bytes come as 16-bit sums of two. Those of so many lanes cannot overflow, and are
    // added before they are widened.
    let together = match BITS {
        16 => 1,
        7 => 2,
        _ => TURN,
    };
    let (ones, low_bits) = (
        _mm256_set1_epi16(1),
        _mm256_set1_epi8(((1 << BITS) - 1) as i8),
    );
    let mut sums = [[_mm256_setzero_si256(); VECTORS]; ROWS];
    for (turn, group) in panel.chunks_exact(together / parts).enumerate() {
        for (row, sums) in sums.iter_mut().enumerate() {
            let left = |lane: usize| {
                let place = row * depth + turn * together + lane;
                // SAFETY: `left` holds `ROWS` rows of `depth` lanes, as many as the panel has.
                _mm256_set1_epi32(unsafe { *left.get_unchecked(place) } as i32)
            };
            for (vector, sum) in (part..).zip(sums) {
                let right =
                    |lane: usize| cast(group[lane / parts].0.as_chunks::<WIDTH>().0[vector]);
                let products = if BITS == 16 {
                    _mm256_madd_epi16(right(0), left(0))
                } else {
                    let mut twos = _mm256_setzero_si256();
                    for lane in 0..together {
                        let mut bytes = right(lane);
                        if parts > 1 {
                            let shift = _mm_cvtsi32_si128((lane % parts) as i32 * BITS as i32);
                            bytes = _mm256_and_si256(_mm256_srl_epi32(bytes, shift), low_bits);
                        }
                        twos = _mm256_add_epi16(twos, _mm256_maddubs_epi16(bytes, left(lane)));
                    }
                    _mm256_madd_epi16(twos, ones)
                };
                *sum = _mm256_add_epi32(*sum, products);
            }
        }
    }
    sums
}
