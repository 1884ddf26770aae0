//! The kernel for AVX-512: a few rows times a panel or two, summed in registers. One instruction adds to
//! each of sixteen sums the products within a lane: two of bf16, or four of bytes.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::lanes::{Block, Lanes, Levels, PANEL, TURN};
use super::panels::Tiles;

/// Bytes to prefetch ahead for each panel in hand, where each is used only once or twice.
const STREAM_AHEAD: usize = 2048;

pub fn is_available() -> bool {
    is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bf16")
        && is_x86_feature_detected!("avx512vnni")
}

/// For panels of bf16, as 16 bits, or of integers of at most 8.
pub fn multiply<const BITS: u32>(tiles: Tiles) {
    assert!(is_available());
    // SAFETY: the processor has the features.
    unsafe { tiles.all::<BITS>() }
}

impl Tiles<'_, '_> {
    #[target_feature(enable = "avx512f,avx512bf16,avx512vnni")]
    fn all<const BITS: u32>(mut self) {
        let mut index = 0;
        while index < self.scales.len() {
            // Two panels at once take the fewest instructions for a product, but leave too few
            // registers to sum two rows' lanes apart.
            index += match !matches!(self.out.len(), 2 | 3) && index + 2 <= self.scales.len() {
                true => self.column::<BITS, 2>(index),
                false => self.column::<BITS, 1>(index),
            };
        }
    }

    /// Every row times so many panels, whose number it returns.
    #[inline]
    #[target_feature(enable = "avx512f,avx512bf16,avx512vnni")]
    fn column<const BITS: u32, const PANELS: usize>(&mut self, index: usize) -> usize {
        let mut row = 0;
        while row < self.out.len() {
            row += match self.out.len() - row {
                // Eight rows go quicker as two fours.
                6 | 7 | 9.. => self.tile::<BITS, 6, PANELS>(row, index),
                4.. => self.tile::<BITS, 4, PANELS>(row, index),
                2.. => self.tile::<BITS, 2, PANELS>(row, index),
                _ => self.tile::<BITS, 1, PANELS>(row, index),
            };
        }
        PANELS
    }

    /// Returns the number of rows done.
    #[inline]
    #[target_feature(enable = "avx512f,avx512bf16,avx512vnni")]
    fn tile<const BITS: u32, const ROWS: usize, const PANELS: usize>(
        &mut self,
        first: usize,
        index: usize,
    ) -> usize {
        let panels = std::array::from_fn(|panel| self.panel(index + panel));
        let sums = sums::<BITS, ROWS, PANELS>(self.left, first, panels);
        for (row, sums) in (first..).zip(sums) {
            let left = &self.left.scales[row / PANEL];
            let excess = left.sums[row % PANEL] as f32 * Levels::unsigned(BITS).zero;
            let row_step = _mm512_set1_ps(left.steps[row % PANEL]);
            let out = &mut self.out[row][index * PANEL..];
            let wanted = u64::MAX.unbounded_shr(64u32.saturating_sub(out.len() as u32));
            for (vector, &sums) in sums.as_flattened().iter().enumerate() {
                let mut sum = _mm512_castsi512_ps(sums);
                if BITS < 16 {
                    let steps =
                        self.scales[index + vector / 2].steps.as_chunks::<16>().0[vector % 2];
                    let whole = _mm512_sub_ps(_mm512_cvtepi32_ps(sums), _mm512_set1_ps(excess));
                    // SAFETY: both types are 64 bytes of any bits.
                    let steps = unsafe { transmute::<[f32; 16], __m512>(steps) };
                    sum = _mm512_mul_ps(whole, _mm512_mul_ps(steps, row_step));
                }
                let place = out.as_mut_ptr().wrapping_add(16 * vector);
                let mask = (wanted >> (16 * vector)) as u16;
                // SAFETY: the mask keeps both accesses within `out`.
                unsafe {
                    if self.add {
                        sum = _mm512_add_ps(sum, _mm512_maskz_loadu_ps(mask, place));
                    }
                    _mm512_mask_storeu_ps(place, mask, sum);
                }
            }
        }
        ROWS
    }
}

/// For each row from `first` on and each panel, two vectors: of floats for bf16, and else of
/// integers. Those cannot overflow, as no product is deeper than a step's 65,536 tokens.
#[inline]
#[target_feature(enable = "avx512f,avx512bf16,avx512vnni")]
fn sums<const BITS: u32, const ROWS: usize, const PANELS: usize>(
    left: &Block,
    first: usize,
    panels: [&[Lanes]; PANELS],
) -> [[[__m512i; 2]; PANELS]; ROWS] {
    let (depth, left) = (left.depth, left.rows(first, ROWS));
    let parts = (8 / BITS).max(1) as usize;
    assert!(panels.iter().all(|panel| parts * panel.len() == depth));
    // With few rows each sum would wait for itself, so each lane of a turn has its own, and a part
    // of a byte is shifted down only once, in its sum. Floats are never summed apart: they would
    // round by the number of rows.
    let apart = BITS < 16 && ROWS * PANELS <= 2;
    let shift = |lane: usize| _mm_cvtsi32_si128((lane % parts) as i32 * BITS as i32);
    let low_bits = _mm512_set1_epi8(((1 << BITS) - 1) as i8);
    let mut sums = [[[[_mm512_setzero_si512(); 2]; PANELS]; ROWS]; TURN];
    // Unrolled for many rows, the loop would run out of registers.
    let chains = if apart { TURN } else { 1 };
    // Each of the first tiles fetches a share of the next panels.
    let share = first / ROWS % (2 * PANELS);
    let next = (panels[0].as_ptr()).wrapping_add((PANELS + share / 2) * panels[0].len());
    let next = next.wrapping_byte_add(share % 2 * 64);
    for turn in 0..depth / chains {
        for (chain, sums) in sums[..chains].iter_mut().enumerate() {
            let lane = chains * turn + chain;
            if ROWS > 2 && lane % parts == 0 {
                _mm_prefetch::<_MM_HINT_T1>(next.wrapping_add(lane / parts).cast());
            } else if lane % parts == 0 {
                for panel in panels {
                    let ahead = panel
                        .as_ptr()
                        .wrapping_add(lane / parts)
                        .wrapping_byte_add(PANELS * STREAM_AHEAD);
                    _mm_prefetch::<_MM_HINT_T0>(ahead.cast());
                    _mm_prefetch::<_MM_HINT_T0>(ahead.wrapping_byte_add(64).cast());
                }
            }
            let mut right = [[_mm512_setzero_si512(); 2]; PANELS];
            for (right, panel) in right.iter_mut().zip(panels) {
                // SAFETY: both types are 128 bytes of any bits.
                *right = unsafe { transmute::<Lanes, [__m512i; 2]>(panel[lane / parts]) };
            }
            for right in right.as_flattened_mut() {
                *right = match (parts, apart) {
                    (1, _) => *right,
                    (_, true) => _mm512_and_si512(*right, _mm512_sll_epi32(low_bits, shift(lane))),
                    (_, false) => _mm512_and_si512(_mm512_srl_epi32(*right, shift(lane)), low_bits),
                };
            }
            for (row, sums) in sums.iter_mut().enumerate() {
                let place = row * depth + lane;
                // SAFETY: `left` holds `ROWS` rows of `depth` lanes, as many as a panel has.
                let left = _mm512_set1_epi32(unsafe { *left.get_unchecked(place) } as i32);
                for (sum, &right) in sums.as_flattened_mut().iter_mut().zip(right.as_flattened()) {
                    *sum = multiply_add::<BITS>(*sum, left, right);
                }
            }
        }
    }
    let mut totals = sums[0];
    for (chain, sums) in sums[..chains].iter().enumerate().skip(1) {
        let totals = totals.as_flattened_mut().as_flattened_mut();
        for (total, &sum) in totals.iter_mut().zip(sums.as_flattened().as_flattened()) {
            *total = _mm512_add_epi32(*total, _mm512_sra_epi32(sum, shift(chain)));
        }
    }
    totals
}

#[inline]
#[target_feature(enable = "avx512f,avx512bf16,avx512vnni")]
fn multiply_add<const BITS: u32>(sums: __m512i, left: __m512i, right: __m512i) -> __m512i {
    if BITS < 16 {
        return _mm512_dpbusd_epi32(sums, right, left);
    }
    // SAFETY: both types are 128 bytes of any bits.
    let [left, right] = unsafe { transmute::<[__m512i; 2], [__m512bh; 2]>([left, right]) };
    _mm512_castps_si512(_mm512_dpbf16_ps(_mm512_castsi512_ps(sums), left, right))
}
