//! The kernel for AVX-512: a few rows times one panel, summed in registers. One instruction adds to
//! each of sixteen sums the products within a lane: two of bf16, or four of bytes.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::lanes::{Block, Lanes, Levels, PANEL, TURN};
use super::panels::Tiles;

/// Bytes to prefetch ahead where each is used only once or twice.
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
        let panels = self.panels.chunks(self.panels.len() / self.scales.len());
        for (index, panel) in panels.enumerate() {
            let mut row = 0;
            while row < self.out.len() {
                row += match self.out.len() - row {
                    8.. => self.tile::<BITS, 8>(row, index, panel),
                    4.. => self.tile::<BITS, 4>(row, index, panel),
                    2.. => self.tile::<BITS, 2>(row, index, panel),
                    _ => self.tile::<BITS, 1>(row, index, panel),
                };
            }
        }
    }

    /// Returns the number of rows done.
    #[inline]
    #[target_feature(enable = "avx512f,avx512bf16,avx512vnni")]
    fn tile<const BITS: u32, const ROWS: usize>(
        &mut self,
        first: usize,
        index: usize,
        panel: &[Lanes],
    ) -> usize {
        let sums = sums::<BITS, ROWS>(self.left, first, panel);
        // SAFETY: both types are 128 bytes of any bits.
        let steps = unsafe { transmute::<[f32; PANEL], [__m512; 2]>(self.scales[index].steps) };
        let left = &self.left.scales[first / PANEL];
        for (row, sums) in (first..).zip(sums) {
            let out = &mut self.out[row][index * PANEL..];
            let wanted = (1u64 << out.len().min(PANEL)) - 1;
            for half in 0..2 {
                let mut sum = _mm512_castsi512_ps(sums[half]);
                if BITS < 16 {
                    let excess = left.sums[row % PANEL] as f32 * Levels::unsigned(BITS).zero;
                    let whole =
                        _mm512_sub_ps(_mm512_cvtepi32_ps(sums[half]), _mm512_set1_ps(excess));
                    let step = _mm512_mul_ps(steps[half], _mm512_set1_ps(left.steps[row % PANEL]));
                    sum = _mm512_mul_ps(whole, step);
                }
                let place = out.as_mut_ptr().wrapping_add(16 * half);
                let mask = (wanted >> (16 * half)) as u16;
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

/// For each row from `first` on, two vectors: of floats for bf16, and else of integers. Those
/// cannot overflow, as no product is deeper than a step's 65,536 tokens.
#[inline]
#[target_feature(enable = "avx512f,avx512bf16,avx512vnni")]
fn sums<const BITS: u32, const ROWS: usize>(
    left: &Block,
    first: usize,
    panel: &[Lanes],
) -> [[__m512i; 2]; ROWS] {
    let (depth, left) = (left.depth, left.rows(first, ROWS));
    let parts = (8 / BITS).max(1) as usize;
    assert_eq!(parts * panel.len(), depth);
    // With few rows each sum would wait for itself, so each lane of a turn has its own, and a part
    // of a byte is shifted down only once, in its sum. Floats are never summed apart: they would
    // round by the number of rows.
    let apart = BITS < 16 && ROWS <= 2;
    let shift = |lane: usize| _mm_cvtsi32_si128((lane % parts) as i32 * BITS as i32);
    let low_bits = _mm512_set1_epi8(((1 << BITS) - 1) as i8);
    let mut sums = [[[_mm512_setzero_si512(); 2]; ROWS]; TURN];
    // Unrolled for many rows, the loop would run out of registers.
    let chains = if apart { TURN } else { 1 };
    for turn in 0..depth / chains {
        for (chain, sums) in sums[..chains].iter_mut().enumerate() {
            let lane = chains * turn + chain;
            let lanes = &panel[lane / parts];
            let ahead = |bytes| lanes.0.as_ptr().wrapping_byte_add(bytes).cast();
            if ROWS > 2 && lane % parts == 0 {
                // The first two tiles fetch half of the next panel each.
                _mm_prefetch::<_MM_HINT_T1>(ahead(size_of_val(panel) + first / 8 % 2 * 64));
            } else if lane % parts == 0 {
                _mm_prefetch::<_MM_HINT_T0>(ahead(STREAM_AHEAD));
                _mm_prefetch::<_MM_HINT_T0>(ahead(STREAM_AHEAD + 64));
            }
            // SAFETY: both types are 128 bytes of any bits.
            let mut right = unsafe { transmute::<Lanes, [__m512i; 2]>(*lanes) };
            for right in &mut right {
                *right = match (parts, apart) {
                    (1, _) => *right,
                    (_, true) => _mm512_and_si512(*right, _mm512_sll_epi32(low_bits, shift(lane))),
                    (_, false) => _mm512_and_si512(_mm512_srl_epi32(*right, shift(lane)), low_bits),
                };
            }
            for (row, sums) in sums.iter_mut().enumerate() {
                let place = row * depth + lane;
                // SAFETY: `left` holds `ROWS` rows of `depth` lanes, as many as the panel has.
                let left = _mm512_set1_epi32(unsafe { *left.get_unchecked(place) } as i32);
                sums[0] = multiply_add::<BITS>(sums[0], left, right[0]);
                sums[1] = multiply_add::<BITS>(sums[1], left, right[1]);
            }
        }
    }
    let mut totals = sums[0];
    for (chain, sums) in sums[..chains].iter().enumerate().skip(1) {
        for (total, &sum) in totals
            .as_flattened_mut()
            .iter_mut()
            .zip(sums.as_flattened())
        {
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
