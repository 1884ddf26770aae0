//! Matrix products: rten-gemm in f32, or our kernel in bf16. Both sum in f32, use idle cores,
//! and give the same bits on any number of threads.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use serde::{Deserialize, Serialize};

#[cfg(target_arch = "x86_64")]
use super::bf16;
use super::simd;

/// The type of the numbers that are multiplied. Weights and sums are always f32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// bf16 where the processor has it, else f32
    #[default]
    Auto,
    /// 32-bit floats
    F32,
    /// 16-bit brain floats; needs AVX-512 BF16
    Bf16,
}

impl Precision {
    /// Whether this processor multiplies in bf16 under this setting.
    pub fn is_bf16(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        if self != Self::F32 {
            return bf16::is_available();
        }
        false
    }

    /// One element of a product, its factors rounded as the product's are.
    pub(super) fn dot(self, a: &[f32], b: &[f32]) -> f32 {
        #[cfg(target_arch = "x86_64")]
        if self.is_bf16() {
            return bf16::dot(a, b);
        }
        simd::dot(a, b)
    }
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

    fn view(self) -> rten_tensor::Matrix<'a, f32> {
        let strides = if self.transposed {
            [1, self.width]
        } else {
            [self.width, 1]
        };
        rten_tensor::Matrix::from_slice_with_strides(self.shape(), self.values, strides)
            .expect("the shape comes from the length")
    }
}

/// The right factor of products, laid out once for the kernel.
pub enum Packed {
    F32(PackedBMatrix<f32>),
    #[cfg(target_arch = "x86_64")]
    Bf16(bf16::Panels),
}

impl Packed {
    pub fn new(precision: Precision, right: Matrix) -> Self {
        match precision {
            #[cfg(target_arch = "x86_64")]
            _ if precision.is_bf16() => Self::Bf16(bf16::Panels::new(right)),
            _ => Self::F32(GemmExecutor::<f32>::new().prepack_b(right.view())),
        }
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
                let left = GemmInputA::Unpacked(left.view());
                GemmExecutor::<f32>::new()
                    .gemm(out, left, GemmInputB::Packed(right), options)
                    .expect("the shapes agree");
            }
            #[cfg(target_arch = "x86_64")]
            Self::Bf16(right) => right.product(left, out, add),
        }
    }
}
