//! Matrix products: rten-gemm in f32, or our kernels in narrower numbers. Both use idle cores, and
//! give the same bits on any number of threads.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "x86_64")]
mod lanes;
#[cfg(target_arch = "x86_64")]
mod panels;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use serde::{Deserialize, Serialize};

use super::simd::{self, transpose};

/// The type of the numbers that are multiplied. Weights and updates are always f32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// int8 where the processor has it, else f32
    #[default]
    Auto,
    /// 32-bit floats
    F32,
    /// 16-bit brain floats; needs AVX-512 BF16 and VNNI
    Bf16,
    /// 16-bit integers; needs AVX2
    Int16,
    /// Bytes to train, and 16 bits for scores; needs AVX2
    Int8,
}

impl Precision {
    /// What this processor makes of the setting.
    pub(super) fn in_force(self) -> Self {
        match self {
            _ if !Format::Int16.runs_here() => Self::F32,
            Self::Auto => Self::Int8,
            Self::Bf16 if !Format::Bf16.runs_here() => Self::Int16,
            _ => self,
        }
    }

    pub(super) fn of_scores(self) -> Format {
        match self.in_force() {
            Self::F32 => Format::F32,
            Self::Bf16 | Self::Int8 if Format::Bf16.runs_here() => Format::Bf16,
            _ => Format::Int16,
        }
    }

    /// In training, rounding adds little to the noise of a batch.
    pub(super) fn of_training(self) -> Format {
        match self.in_force() {
            Self::Int8 => self.of_writing(),
            _ => self.of_scores(),
        }
    }

    /// Bytes, unless this is f32 by choice or for want of the instructions.
    pub(super) fn of_writing(self) -> Format {
        match self.in_force() {
            Self::F32 => Format::F32,
            _ if Format::Int(8).runs_here() => Format::Int(8),
            _ => Format::Int(7),
        }
    }
}

/// The numbers of a right factor.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    F32,
    Bf16,
    /// Even levels, whose step follows each line's length, in both factors.
    Int16,
    /// Integers of 8, 7, 4 or 2 bits: even levels between plus and minus each column's greatest
    /// magnitude. The left factor's rows are treated likewise, in 8 bits or, beside 7, in 7: AVX2
    /// has no room for the products of whole bytes.
    Int(u32),
}

impl Format {
    pub fn runs_here(self) -> bool {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Bf16 | Self::Int(8) => avx512::is_available(),
            #[cfg(target_arch = "x86_64")]
            Self::Int16 | Self::Int(_) => avx2::is_available(),
            _ => self == Self::F32,
        }
    }

    /// Adds a step's worth of noise to a left factor's row that will be rounded to bytes. Many
    /// values below half a step then keep their sum, where rounding alone would drop them all.
    pub fn dither(self, row: &mut [f32], seed: u32) {
        if let Self::Int(bits) = self {
            simd::add_noise(row, signed_steps(bits).recip(), seed);
        }
    }

    /// One element of a product. Of the formats that score, only bf16 rounds enough to matter.
    pub fn dot(self, a: &[f32], b: &[f32]) -> f32 {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Bf16 => lanes::bf16_dot(a, b),
            _ => simd::dot(a, b),
        }
    }
}

/// The steps from zero to the greatest signed integer of so many bits.
const fn signed_steps(bits: u32) -> f32 {
    (1 << (bits - 1)) as f32 - 1.0
}

/// How much of some microseconds' work a thread keeps for the larger half of `cores`, which it is
/// in. That is more than their due, since the others are slow to start and to answer.
pub fn own_share(work: usize, cores: usize) -> usize {
    work * cores.div_ceil(2) / cores + work / (8 * cores)
}

/// Rows of `width` values, or their transpose.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub values: &'a [f32],
    pub width: usize,
    pub transposed: bool,
}

impl<'a> Matrix<'a> {
    pub fn new(values: &'a [f32], width: usize) -> Self {
        Self {
            values,
            width,
            transposed: false,
        }
    }

    pub fn transposed(values: &'a [f32], width: usize) -> Self {
        Self {
            values,
            width,
            transposed: true,
        }
    }

    /// Rows and columns.
    pub fn shape(self) -> [usize; 2] {
        let height = self.values.len() / self.width;
        match self.transposed {
            true => [self.width, height],
            false => [height, self.width],
        }
    }

    /// rten-gemm packs a transpose one number at a time, so that is laid out in `room` first.
    fn view(self, room: &'a mut Vec<f32>) -> rten_tensor::Matrix<'a, f32> {
        if !self.transposed {
            return rten_tensor::Matrix::from_data(self.shape(), self.values);
        }
        *room = vec![0.0; self.values.len()];
        transpose(self.values, self.width, room);
        rten_tensor::Matrix::from_data(self.shape(), &room[..])
    }
}

/// The right factor of products, laid out once for the kernel.
pub enum Packed {
    F32(PackedBMatrix<f32>),
    #[cfg(target_arch = "x86_64")]
    Narrow(panels::Panels),
}

impl Packed {
    pub fn new(format: Format, right: Matrix) -> Self {
        #[cfg(target_arch = "x86_64")]
        if format != Format::F32 {
            return Self::Narrow(panels::Panels::new(format, right));
        }
        assert!(format == Format::F32);
        Self::F32(GemmExecutor::<f32>::new().prepack_b(right.view(&mut Vec::new())))
    }

    /// `out = left · self`
    pub fn multiply(&self, left: Matrix, out: &mut [f32]) {
        self.product(left, out, false);
    }

    /// `out += left · self`
    pub fn multiply_add(&self, left: Matrix, out: &mut [f32]) {
        self.product(left, out, true);
    }

    fn product(&self, left: Matrix, out: &mut [f32], add: bool) {
        match self {
            Self::F32(right) => {
                let options = GemmOptions {
                    beta: f32::from(add),
                    ..GemmOptions::default()
                };
                let mut room = Vec::new();
                let left = GemmInputA::Unpacked(left.view(&mut room));
                GemmExecutor::<f32>::new()
                    .gemm(out, left, GemmInputB::Packed(right), options)
                    .expect("the shapes agree");
            }
            #[cfg(target_arch = "x86_64")]
            Self::Narrow(right) => right.product(left, out, add),
        }
    }
}
