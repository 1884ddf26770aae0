//! Products of narrow numbers: cuts the factors into tiles, and shares them among the cores.

use std::ops::Range;

use rayon::prelude::*;

use super::lanes::{self, BLOCK, Block, Code, Lanes, Levels, PANEL, Scales};
use super::{Format, Matrix, avx2, avx512, own_share};

/// With fewer rows than this, reading the right factor is the work, so cores share its columns.
const FEW_ROWS: usize = 16;
/// The fewest bytes of it that are worth handing to another core.
const SHARE: usize = 200 << 10;

/// The product of a block and some panels, as a kernel gets it.
pub struct Tiles<'a, 'b> {
    /// 16-bit numbers, or signed bytes.
    pub left: &'a Block,
    /// 16-bit numbers, or unsigned integers. At 4 or 2 bits, a byte holds its place in several
    /// lanes, the first in its low bits.
    pub panels: &'a [Lanes],
    /// The lanes of one panel.
    pub depth: usize,
    pub scales: &'a [Scales],
    /// Each row's columns of these panels.
    pub out: &'a mut [&'b mut [f32]],
    pub add: bool,
}

impl Tiles<'_, '_> {
    #[inline]
    pub fn panel(&self, index: usize) -> &[Lanes] {
        &self.panels[index * self.depth..][..self.depth]
    }
}

/// A right factor.
pub struct Panels {
    format: Format,
    shape: [usize; 2],
    lanes: Vec<Lanes>,
    /// One for each panel.
    scales: Vec<Scales>,
}

impl Panels {
    pub fn new(format: Format, right: Matrix) -> Self {
        let code = match format {
            Format::Int(bits) => Code::Byte(Levels::unsigned(bits)),
            Format::Int16 => Code::Short,
            _ => Code::Bf16,
        };
        let shape = right.shape();
        let (depth, count) = (code.depth(shape[0]), shape[1].div_ceil(PANEL));
        let mut lanes: Vec<Lanes> = bytemuck::zeroed_vec(count * depth);
        let mut scales = vec![Scales::default(); count];
        let blocks = lanes.par_chunks_mut(BLOCK / PANEL * depth);
        blocks
            .zip(scales.par_chunks_mut(BLOCK / PANEL))
            .enumerate()
            .for_each(|(index, (panels, scales))| {
                lanes::interleave(code, right, index * BLOCK, panels, scales);
            });
        if let Format::Int(bits @ ..=4) = format {
            let merge = |parts: &[Lanes]| {
                let parts = parts.iter().rev();
                let lane = |line| {
                    parts
                        .clone()
                        .fold(0, |lane, part| lane << bits | part.0[line])
                };
                Lanes(std::array::from_fn(lane))
            };
            lanes = lanes.chunks(8 / bits as usize).map(merge).collect();
        }
        Self {
            format,
            shape,
            lanes,
            scales,
        }
    }

    pub fn product(&self, left: Matrix, out: &mut [f32], add: bool) {
        let ([rows, inner], columns) = (left.shape(), self.shape[1]);
        assert!(inner == self.shape[0] && out.len() == rows * columns);
        let code = match self.format {
            Format::Int(7) => Code::Byte(Levels::signed(7)),
            Format::Int(_) => Code::Byte(Levels::signed(8)),
            Format::Int16 => Code::Short,
            _ => Code::Bf16,
        };
        let cores = match rows < FEW_ROWS {
            true => rayon::current_num_threads().min(size_of_val(&self.lanes[..]) / SHARE),
            false => 1,
        };
        let blocks = out.par_chunks_mut(BLOCK * columns).enumerate();
        blocks.for_each(|(index, out)| {
            let mut out: Vec<&mut [f32]> = out.chunks_mut(columns).collect();
            let block = Block::new(code, left, index * BLOCK, out.len());
            self.fill(&block, 0..self.scales.len(), cores, &mut out, add);
        });
    }

    /// `out` holds each row's columns of these panels.
    fn fill(
        &self,
        block: &Block,
        panels: Range<usize>,
        cores: usize,
        out: &mut [&mut [f32]],
        add: bool,
    ) {
        if cores > 1 && panels.len() > 1 {
            let kept = own_share(panels.len(), cores).clamp(1, panels.len() - 1);
            let halves = out.iter_mut().map(|row| row.split_at_mut(kept * PANEL));
            let (mut early, mut late): (Vec<_>, Vec<_>) = halves.unzip();
            let middle = panels.start + kept;
            rayon::join(
                || {
                    self.fill(
                        block,
                        panels.start..middle,
                        cores.div_ceil(2),
                        &mut early,
                        add,
                    )
                },
                || self.fill(block, middle..panels.end, cores / 2, &mut late, add),
            );
            return;
        }
        let depth = self.lanes.len() / self.scales.len();
        let tiles = Tiles {
            left: block,
            panels: &self.lanes[panels.start * depth..panels.end * depth],
            depth,
            scales: &self.scales[panels],
            out,
            add,
        };
        match (self.format, avx512::is_available()) {
            (Format::Int(2), true) => avx512::multiply::<2>(tiles),
            (Format::Int(2), false) => avx2::multiply::<2>(tiles),
            (Format::Int(4), true) => avx512::multiply::<4>(tiles),
            (Format::Int(4), false) => avx2::multiply::<4>(tiles),
            (Format::Int(7), _) => avx2::multiply::<7>(tiles),
            (Format::Int(_), _) => avx512::multiply::<8>(tiles),
            (Format::Int16, _) => avx2::multiply::<16>(tiles),
            _ => avx512::multiply::<16>(tiles),
        }
    }
}
