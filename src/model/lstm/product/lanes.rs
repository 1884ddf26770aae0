//! Narrows the lines of a factor (a left one's rows, a right one's columns) for the kernel, which
//! reads 32-bit lanes of neighbours along the summed dimension: two 16-bit numbers or four
//! bytes.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};

use super::super::simd::{ROUNDER, greatest_magnitude, magnitude, sum_of, transpose, vectorized};
use super::{Matrix, signed_steps};

/// Lines of a panel: two vectors of lanes.
pub const PANEL: usize = 32;
/// Lines that one task narrows and keeps in cache.
pub const BLOCK: usize = 2 * PANEL;

/// One lane of each line of a panel.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Lanes(pub [u32; PANEL]);

/// Lanes of a line that the kernel takes in one turn of its loop.
pub const TURN: usize = 4;

/// How a number is narrowed.
#[derive(Clone, Copy)]
pub enum Code {
    Bf16,
    /// A 16-bit integer, whose step makes its line `i16::MAX` steps long. By Cauchy and Schwarz, no
    /// sum of products of two such lines overflows 32 bits.
    Short,
    Byte(Levels),
}

impl Code {
    /// Lanes for a line of so many numbers.
    pub fn depth(self, length: usize) -> usize {
        match self {
            Self::Bf16 | Self::Short => length.div_ceil(2).next_multiple_of(TURN),
            Self::Byte(_) => length.div_ceil(4).next_multiple_of(TURN),
        }
    }
}

/// A byte counts steps from `zero`, and `most` steps make its line's greatest magnitude.
#[derive(Clone, Copy)]
pub struct Levels {
    most: f32,
    pub zero: f32,
}

impl Levels {
    pub const fn signed(bits: u32) -> Self {
        let most = signed_steps(bits);
        Self { most, zero: 0.0 }
    }

    /// Zero is a level, so that dropped weights stay dropped, unless the bits are too few to spare one.
    pub const fn unsigned(bits: u32) -> Self {
        let most = Self::signed(bits).most + if bits <= 4 { 0.5 } else { 0.0 };
        Self { most, zero: most }
    }

    #[inline(always)]
    fn step(self, greatest: u32) -> f32 {
        f32::from_bits(greatest.max(magnitude(1e-30))) / self.most
    }

    #[inline(always)]
    fn nearest(self, steps: f32) -> i32 {
        nearest(steps + self.zero)
    }
}

#[inline(always)]
fn nearest(value: f32) -> i32 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i32
}

/// In f64, where no square overflows or vanishes.
#[inline(always)]
fn square(value: f32) -> f64 {
    f64::from(value) * f64::from(value)
}

/// The step of `Code::Short`. It is never zero, and passes a NaN on.
#[inline(always)]
fn short_step(squares: f64) -> f32 {
    (squares.sqrt() / f64::from(i16::MAX) + 1e-30) as f32
}

/// What turns the integers of a panel's lines back into numbers.
#[derive(Clone, Copy, Default)]
pub struct Scales {
    pub steps: [f32; PANEL],
    /// Of each line's bytes.
    pub sums: [i32; PANEL],
}

/// At most `BLOCK` rows of a left factor.
pub struct Block {
    /// [rows, depth]
    lanes: Vec<u32>,
    pub scales: [Scales; BLOCK / PANEL],
    pub depth: usize,
}

impl Block {
    pub fn new(code: Code, left: Matrix, first: usize, rows: usize) -> Self {
        let depth = code.depth(left.shape()[1]);
        let mut scales = [Scales::default(); BLOCK / PANEL];
        let mut lanes;
        if left.transposed {
            let bands = rows.div_ceil(PANEL);
            let mut panels: Vec<Lanes> = bytemuck::zeroed_vec(bands * depth);
            let columns = Matrix::new(left.values, left.width);
            interleave(code, columns, first, &mut panels, &mut scales[..bands]);
            lanes = vec![0; bands * PANEL * depth];
            for (panel, rows) in panels.chunks(depth).zip(lanes.chunks_mut(PANEL * depth)) {
                transpose(
                    bytemuck::cast_slice(panel),
                    PANEL,
                    bytemuck::cast_slice_mut(rows),
                );
            }
        } else {
            lanes = vec![0; rows * depth];
            let values = &left.values[first * left.width..][..rows * left.width];
            let bands = values.chunks(PANEL * left.width).zip(&mut scales);
            for ((rows, scales), lanes) in bands.zip(lanes.chunks_mut(PANEL * depth)) {
                narrow_rows(code, rows, left.width, lanes, scales);
            }
        }
        Self {
            lanes,
            scales,
            depth,
        }
    }

    /// The lanes of so many rows.
    #[inline]
    pub fn rows(&self, first: usize, count: usize) -> &[u32] {
        &self.lanes[first * self.depth..][..count * self.depth]
    }
}

/// Narrows the columns of `matrix` from `first` on, into as many panels as there are `scales`.
pub fn interleave(
    code: Code,
    matrix: Matrix,
    first: usize,
    panels: &mut [Lanes],
    scales: &mut [Scales],
) {
    let Matrix { values, width, .. } = matrix;
    if !matrix.transposed {
        return match code {
            Code::Bf16 => bf16_across(values, width, first, panels),
            Code::Short => shorts_across(values, width, first, panels, scales),
            Code::Byte(levels) => {
                bytes_across(levels, values, width, first, panels, scales);
            }
        };
    }
    let depth = code.depth(width);
    let mut lines = vec![0; PANEL * depth];
    let sources = values[first * width..].chunks(PANEL * width);
    for ((source, panel), scales) in sources.zip(panels.chunks_mut(depth)).zip(scales) {
        narrow_rows(code, source, width, &mut lines, scales);
        // Moving lanes as floats keeps their bits.
        transpose(
            bytemuck::cast_slice(&lines),
            depth,
            bytemuck::cast_slice_mut(panel),
        );
    }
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

/// A panel's part of a row, with zeros beyond the matrix.
#[inline(always)]
fn piece(values: &[f32], width: usize, row: usize, first: usize) -> [f32; PANEL] {
    let rest = values.get(row * width + first..(row + 1) * width);
    let rest = rest.unwrap_or_default();
    rest.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0.0; PANEL];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    })
}

/// Fills the panels two rows at a time. `pairs` gets a panel's index and its part of both.
#[inline(always)]
fn pairs_across(
    values: &[f32],
    width: usize,
    first: usize,
    panels: &mut [Lanes],
    pairs: impl Fn(usize, [f32; PANEL], [f32; PANEL]) -> [u32; PANEL],
) {
    let depth = Code::Bf16.depth(values.len() / width);
    for place in 0..depth {
        for index in 0..panels.len() / depth {
            let upper = piece(values, width, 2 * place, first + index * PANEL);
            let lower = piece(values, width, 2 * place + 1, first + index * PANEL);
            panels[index * depth + place].0 = pairs(index, upper, lower);
        }
    }
}

vectorized! {
    pub fn bf16_dot(a: &[f32], b: &[f32]) -> f32 {
        sum_of(a, b, |a, b| f32::from_bits(round(a)) * f32::from_bits(round(b)))
    }

    /// Narrows at most `PANEL` rows, each into a run of `lanes`, whose padding must be zero.
    fn narrow_rows(code: Code, rows: &[f32], width: usize, lanes: &mut [u32], scales: &mut Scales) {
        let lines = lanes.chunks_exact_mut(code.depth(width)).zip(rows.chunks_exact(width));
        for (line, (lanes, row)) in lines.enumerate() {
            let levels = match code {
                Code::Byte(levels) => levels,
                Code::Bf16 => {
                    let (twos, odd) = row.as_chunks::<2>();
                    for (lane, two) in lanes.iter_mut().zip(twos) {
                        *lane = pair(two[0], two[1]);
                    }
                    if let [last] = odd {
                        lanes[twos.len()] = pair(*last, 0.0);
                    }
                    continue;
                }
                Code::Short => {
                    scales.steps[line] = short_step(sum_of(row, row, |value, _| square(value)));
                    let factor = scales.steps[line].recip();
                    for (short, value) in bytemuck::cast_slice_mut(lanes).iter_mut().zip(row) {
                        *short = nearest(value * factor) as i16;
                    }
                    continue;
                }
            };
            let step = levels.step(greatest_magnitude(row));
            let (factor, mut sum) = (step.recip(), 0i32);
            for (byte, value) in bytemuck::cast_slice_mut::<_, u8>(lanes).iter_mut().zip(row) {
                let steps = levels.nearest(value * factor);
                (*byte, sum) = (steps as u8, sum.wrapping_add(steps));
            }
            (scales.steps[line], scales.sums[line]) = (step, sum);
        }
    }

    fn bf16_across(values: &[f32], width: usize, first: usize, panels: &mut [Lanes]) {
        pairs_across(values, width, first, panels, |_, upper, lower| {
            from_fn(|line| pair(upper[line], lower[line]))
        });
    }

    fn shorts_across(values: &[f32], width: usize, first: usize, panels: &mut [Lanes], scales: &mut [Scales]) {
        let mut squares = vec![0.0; scales.len() * PANEL];
        for row in values.chunks_exact(width) {
            for (squares, &value) in squares.iter_mut().zip(&row[first..]) {
                *squares += square(value);
            }
        }
        for (scales, squares) in scales.iter_mut().zip(squares.as_chunks::<PANEL>().0) {
            scales.steps = squares.map(short_step);
        }
        let factors: Vec<_> = scales.iter().map(|scales| scales.steps.map(f32::recip)).collect();
        pairs_across(values, width, first, panels, |index, upper, lower| {
            // A plain loop: a closure that takes each row by value is not vectorised.
            let (factors, mut lanes) = (&factors[index], [0; PANEL]);
            for line in 0..PANEL {
                let low = nearest(upper[line] * factors[line]) as u32 & 0xffff;
                lanes[line] = low | (nearest(lower[line] * factors[line]) as u32) << 16;
            }
            lanes
        });
    }

    fn bytes_across(levels: Levels, values: &[f32], width: usize, first: usize, panels: &mut [Lanes], scales: &mut [Scales]) {
        let mut greatest = vec![0; scales.len() * PANEL];
        for row in values.chunks_exact(width) {
            for (greatest, &value) in greatest.iter_mut().zip(&row[first..]) {
                *greatest = magnitude(value).max(*greatest);
            }
        }
        let mut factors = vec![[0.0; PANEL]; scales.len()];
        for (line, &greatest) in greatest.iter().enumerate() {
            let step = levels.step(greatest);
            scales[line / PANEL].steps[line % PANEL] = step;
            factors[line / PANEL][line % PANEL] = step.recip();
        }
        let depth = panels.len() / scales.len();
        for place in 0..depth {
            for (index, (scales, factors)) in scales.iter_mut().zip(&factors).enumerate() {
                let (mut lanes, mut sums) = ([0; PANEL], scales.sums);
                for byte in 0..4 {
                    let row = piece(values, width, 4 * place + byte, first + index * PANEL);
                    for line in 0..PANEL {
                        let steps = levels.nearest(row[line] * factors[line]);
                        lanes[line] |= (steps as u32 & 0xff) << (8 * byte);
                        sums[line] = sums[line].wrapping_add(steps);
                    }
                }
                (panels[index * depth + place].0, scales.sums) = (lanes, sums);
            }
        }
    }
}
