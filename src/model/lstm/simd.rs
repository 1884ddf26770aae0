//! Loops over floats, compiled once for each vector width and chosen at run time.
//!
//! They fuse only where the source does and sum in a fixed order, so every width gives the same bits.

use std::f32::consts::{LN_2, LOG2_E};
use std::iter::Sum;
use std::ops::{Add, AddAssign};

/// Defines functions whose bodies are compiled for AVX-512, for AVX2 and for the baseline.
macro_rules! vectorized {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)?
        $body:block
    )*) => {$(
        $(#[$attribute])*
        $visibility fn $name($($argument: $type),*) $(-> $result)? {
            #[inline(always)]
            fn baseline($($argument: $type),*) $(-> $result)? $body

            #[cfg(target_arch = "x86_64")]
            {
                #[target_feature(enable = "avx512f")]
                fn avx512($($argument: $type),*) $(-> $result)? {
                    baseline($($argument),*)
                }
                #[target_feature(enable = "avx2,fma")]
                fn avx2($($argument: $type),*) $(-> $result)? {
                    baseline($($argument),*)
                }
                if is_x86_feature_detected!("avx512f") {
                    // SAFETY: the body is safe code, and the processor has the feature.
                    return unsafe { avx512($($argument),*) };
                }
                if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
                    // SAFETY: as above.
                    return unsafe { avx2($($argument),*) };
                }
            }
            baseline($($argument),*)
        }
    )*};
}
pub(crate) use vectorized;

const LANES: usize = 32;
/// Adding 1.5 * 2^23 rounds to a whole number, and leaves it in the low bits.
pub const ROUNDER: f32 = 12_582_912.0;

/// e^x to six digits. The argument is held to ±60, so that sums neither overflow nor go subnormal.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    let x = x.clamp(-60.0, 60.0);
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let r = (rounded - ROUNDER).mul_add(-LN_2, x);
    let series = [0.041_875, 0.166_666_67, 0.5, 1.0, 1.0]
        .into_iter()
        .fold(0.008_333_334f32, |series, term| series.mul_add(r, term));
    series * f32::from_bits((rounded.to_bits() << 23).wrapping_add(1f32.to_bits()))
}

#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + exp(-x))
}

#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    2.0 * sigmoid(2.0 * x) - 1.0
}

/// Orders as magnitudes do, and puts a NaN above all, so that it reaches the product.
#[inline(always)]
pub fn magnitude(value: f32) -> u32 {
    value.abs().to_bits()
}

#[inline(always)]
pub fn greatest_magnitude(values: &[f32]) -> u32 {
    values
        .iter()
        .fold(0, |greatest, &value| magnitude(value).max(greatest))
}

/// The sum of `term` over two slices of one length.
#[inline(always)]
pub fn sum_of<T>(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> T) -> T
where
    T: Copy + Default + Sum + Add<Output = T> + AddAssign,
{
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [T::default(); LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let rest: T = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum();
    // By halves, since adding the lanes one after another takes longer than a short slice.
    for half in [16, 8, 4, 2, 1] {
        for lane in 0..half {
            let other = sums[lane + half];
            sums[lane] += other;
        }
    }
    sums[0] + rest
}

vectorized! {
    pub fn sum(values: &[f32]) -> f32 {
        sum_of(values, values, |value, _| value)
    }

    pub fn dot(a: &[f32], b: &[f32]) -> f32 {
        sum_of(a, b, |a, b| a * b)
    }

    pub fn scale(values: &mut [f32], factor: f32) {
        for value in values {
            *value *= factor;
        }
    }

    pub fn scale_columns(rows: &mut [f32], factors: &[f32]) {
        for row in rows.chunks_exact_mut(factors.len()) {
            for (value, factor) in row.iter_mut().zip(factors) {
                *value *= factor;
            }
        }
    }

    pub fn add_scaled(sums: &mut [f32], values: &[f32], factor: f32) {
        for (sum, value) in sums.iter_mut().zip(values) {
            *sum += factor * value;
        }
    }

    /// Adds even noise around zero, whose range is this share of the greatest magnitude.
    pub fn add_noise(values: &mut [f32], share: f32, seed: u32) {
        let range = share * f32::from_bits(greatest_magnitude(values));
        // Multiples of the golden ratio spread evenly, so their errors nearly cancel.
        let mut noise = seed.wrapping_mul(0x85eb_ca6b) as i32;
        for value in values {
            noise = noise.wrapping_add(0x61c8_8647);
            *value += range * (noise as f32 * 0.5f32.powi(32));
        }
    }

    /// Fills `out` with the transpose of rows of `width` values.
    pub fn transpose(values: &[f32], width: usize, out: &mut [f32]) {
        const SIDE: usize = 16;
        let height = values.len() / width;
        for left in (0..width).step_by(SIDE) {
            for top in (0..height).step_by(SIDE) {
                if left + SIDE > width || top + SIDE > height {
                    for column in left..width.min(left + SIDE) {
                        for row in top..height.min(top + SIDE) {
                            out[column * height + row] = values[row * width + column];
                        }
                    }
                    continue;
                }
                let mut square = [[0.0; SIDE]; SIDE];
                for (row, part) in (top..).zip(&mut square) {
                    part.copy_from_slice(&values[row * width + left..][..SIDE]);
                }
                // Four perfect shuffles transpose it, and compile to permutations of vectors.
                for _ in 0..4 {
                    let before = square;
                    let (upper, lower) = before.as_flattened().split_at(SIDE * SIDE / 2);
                    let twos = square.as_flattened_mut().as_chunks_mut().0;
                    for (two, (&upper, &lower)) in twos.iter_mut().zip(upper.iter().zip(lower)) {
                        *two = [upper, lower];
                    }
                }
                for (column, part) in (left..).zip(&square) {
                    out[column * height + top..][..SIDE].copy_from_slice(part);
                }
            }
        }
    }

    pub fn extend_scaled(list: &mut Vec<f32>, values: &[f32], factor: f32) {
        list.extend(values.iter().map(|value| factor * value));
    }

    /// Replaces each logit by e^(logit + bias - shift), and returns their sum.
    pub fn exponentiate(logits: &mut [f32], biases: &[f32], shift: f32) -> f32 {
        for (logit, bias) in logits.iter_mut().zip(biases) {
            *logit = exp(*logit + bias - shift);
        }
        sum_of(logits, logits, |odds, _| odds)
    }
}
