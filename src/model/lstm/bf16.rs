//! Matrix products on AVX-512 BF16, whose one instruction adds two bf16 products to each of
//! sixteen f32 sums. So factors are packed as pairs of neighbours along the summed dimension.

use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::product::Matrix;
use super::simd::{sum_of, vectorized};

/// Columns of a panel: two vectors.
const PANEL: usize = 32;
/// Rows of the left factor that one task packs and keeps in cache.
const BLOCK: usize = 64;

/// One pair for each column of a panel.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Pairs([u32; PANEL]);

pub fn is_available() -> bool {
    is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bf16")
}

/// The nearest bf16, in the high half.
#[inline(always)]
fn round(value: f32) -> u32 {
    value.to_bits().wrapping_add(0x8000) & 0xffff_0000
}

#[inline(always)]
fn pair(first: f32, second: f32) -> u32 {
    round(first) >> 16 | round(second)
}

vectorized! {
    pub fn dot(a: &[f32], b: &[f32]) -> f32 {
        sum_of(a, b, |a, b| f32::from_bits(round(a)) * f32::from_bits(round(b)))
    }

    /// Pairs the neighbours in each row.
    fn pair_along(pairs: &mut [u32], rows: &[f32], width: usize) {
        for (pairs, row) in pairs.chunks_exact_mut(width.div_ceil(2)).zip(rows.chunks_exact(width)) {
            let (twos, odd) = row.as_chunks::<2>();
            for (packed, two) in pairs.iter_mut().zip(twos) {
                *packed = pair(two[0], two[1]);
            }
            if let [last] = odd {
                pairs[twos.len()] = pair(*last, 0.0);
            }
        }
    }

    /// Pairs each row with the next, in the panel's columns from `first` on.
    fn pair_across(panel: &mut [Pairs], rows: &[f32], width: usize, first: usize) {
        let columns = first..width.min(first + PANEL);
        for (pairs, two) in panel.iter_mut().zip(rows.chunks(2 * width)) {
            let (upper, lower) = two.split_at(width);
            let lower = lower.get(columns.clone()).unwrap_or(&[0.0; PANEL]);
            let upper = &upper[columns.clone()];
            if let (Some(upper), Some(lower)) = (upper.as_array::<PANEL>(), lower.as_array::<PANEL>()) {
                for column in 0..PANEL {
                    pairs.0[column] = pair(upper[column], lower[column]);
                }
            } else {
                for ((packed, &upper), &lower) in pairs.0.iter_mut().zip(upper).zip(lower) {
                    *packed = pair(upper, lower);
                }
            }
        }
    }
}

/// A right factor, as panels of `depth` rows of pairs.
pub struct Panels {
    pairs: Vec<Pairs>,
    depth: usize,
    columns: usize,
}

impl Panels {
    pub fn new(right: Matrix) -> Self {
        let [rows, columns] = right.shape();
        let depth = rows.div_ceil(2);
        let mut pairs = bytemuck::zeroed_vec::<Pairs>(columns.div_ceil(PANEL) * depth);
        pairs
            .par_chunks_mut(depth)
            .enumerate()
            .for_each(|(index, panel)| {
                let first = index * PANEL;
                if !right.transposed {
                    return pair_across(panel, right.values, right.width, first);
                }
                let mut column = vec![0; depth];
                let sources = right.values[first * rows..].chunks_exact(rows);
                for (place, source) in sources.take(PANEL).enumerate() {
                    pair_along(&mut column, source, rows);
                    for (pairs, &packed) in panel.iter_mut().zip(&column) {
                        pairs.0[place % PANEL] = packed;
                    }
                }
            });
        Self {
            pairs,
            depth,
            columns,
        }
    }

    pub fn product(&self, left: Matrix, out: &mut [f32], add: bool) {
        let [rows, inner] = left.shape();
        assert!(
            is_available() && inner.div_ceil(2) == self.depth && out.len() == rows * self.columns
        );
        out.par_chunks_mut(BLOCK * self.columns)
            .enumerate()
            .for_each(|(index, out)| {
                let block = Block::new(left, index * BLOCK, out.len() / self.columns);
                for (index, panel) in self.pairs.chunks_exact(self.depth).enumerate() {
                    let first = index * PANEL;
                    let mut row = 0;
                    while row < block.rows {
                        let tile = Tile {
                            left: block.from(row),
                            strides: block.strides,
                            panel,
                            out: &mut out[row * self.columns + first..],
                            out_stride: self.columns,
                            columns: PANEL.min(self.columns - first),
                            // The first two tiles fetch half of the next panel each.
                            ahead: size_of_val(panel) + row / 8 % 2 * 64,
                            add,
                        };
                        // SAFETY: the processor's features were asserted above.
                        row += unsafe {
                            match block.rows - row {
                                8.. => tile.multiply::<8>(),
                                4.. => tile.multiply::<4>(),
                                2.. => tile.multiply::<2>(),
                                _ => tile.multiply::<1>(),
                            }
                        };
                    }
                }
            });
    }
}

/// Rows of a left factor, in pairs.
struct Block {
    pairs: Vec<Pairs>,
    rows: usize,
    depth: usize,
    /// From a row to the next, and from a pair to the next.
    strides: [usize; 2],
}

impl Block {
    fn new(left: Matrix, first: usize, rows: usize) -> Self {
        let Matrix {
            values,
            width,
            transposed,
        } = left;
        let depth = left.shape()[1].div_ceil(2);
        let padded = if transposed {
            rows.next_multiple_of(PANEL)
        } else {
            rows
        };
        let mut pairs = bytemuck::zeroed_vec::<Pairs>((padded * depth).div_ceil(PANEL));
        if transposed {
            for (index, panel) in pairs.chunks_exact_mut(depth).enumerate() {
                pair_across(panel, values, width, first + index * PANEL);
            }
        } else {
            let source = &values[first * width..][..rows * width];
            pair_along(bytemuck::cast_slice_mut(&mut pairs), source, width);
        }
        let strides = if transposed { [1, PANEL] } else { [depth, 1] };
        Self {
            pairs,
            rows,
            depth,
            strides,
        }
    }

    /// The pairs from this row's first on. In either layout, `PANEL` rows lie together.
    fn from(&self, row: usize) -> &[u32] {
        let start = row / PANEL * PANEL * self.depth + row % PANEL * self.strides[0];
        &bytemuck::cast_slice(&self.pairs)[start..]
    }
}

/// A few rows times one panel, summed in registers.
struct Tile<'a> {
    left: &'a [u32],
    strides: [usize; 2],
    panel: &'a [Pairs],
    out: &'a mut [f32],
    out_stride: usize,
    /// From 1 to `PANEL`.
    columns: usize,
    /// How many bytes ahead of the panel to prefetch.
    ahead: usize,
    add: bool,
}

impl Tile<'_> {
    /// Returns the number of rows done.
    #[target_feature(enable = "avx512f,avx512bf16")]
    fn multiply<const ROWS: usize>(self) -> usize {
        let [row_stride, pair_stride] = self.strides;
        assert!((ROWS - 1) * row_stride + (self.panel.len() - 1) * pair_stride < self.left.len());
        // SAFETY: both types are 64 bytes of any bits.
        let as_bf16 = |bits| unsafe { std::mem::transmute::<__m512i, __m512bh>(bits) };
        let mut sums = [[_mm512_setzero_ps(); 2]; ROWS];
        for (index, pairs) in self.panel.iter().enumerate() {
            _mm_prefetch::<_MM_HINT_T1>(pairs.0.as_ptr().wrapping_byte_add(self.ahead).cast());
            // SAFETY: both types are 128 bytes of any bits.
            let right = unsafe { std::mem::transmute::<Pairs, [__m512bh; 2]>(*pairs) };
            for (row, sums) in sums.iter_mut().enumerate() {
                // SAFETY: the greatest index was asserted to be in bounds.
                let left = unsafe {
                    *self
                        .left
                        .get_unchecked(row * row_stride + index * pair_stride)
                };
                let left = as_bf16(_mm512_set1_epi32(left as i32));
                sums[0] = _mm512_dpbf16_ps(sums[0], left, right[0]);
                sums[1] = _mm512_dpbf16_ps(sums[1], left, right[1]);
            }
        }
        let wanted = u32::MAX >> (PANEL - self.columns);
        for (row, sums) in sums.into_iter().enumerate() {
            let out = self.out[row * self.out_stride..][..self.columns].as_mut_ptr();
            for (half, mut sum) in sums.into_iter().enumerate() {
                let (out, mask) = (out.wrapping_add(16 * half), (wanted >> (16 * half)) as u16);
                // SAFETY: the mask keeps both accesses within the `columns` values sliced above.
                unsafe {
                    if self.add {
                        sum = _mm512_add_ps(sum, _mm512_maskz_loadu_ps(mask, out));
                    }
                    _mm512_mask_storeu_ps(out, mask, sum);
                }
            }
        }
        ROWS
    }
}
