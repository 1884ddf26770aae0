//! Sixteen states' values at a time, in a form that the compiler turns into vector instructions.
//!
//! Nothing here fuses or reorders arithmetic, so every processor gives the same bits.

use std::ops::{Add, AddAssign, Mul};

use bytemuck::{Pod, Zeroable};

pub const LANES: usize = 16;
/// ln 2 in two parts, of which the first has exact products with small integers.
const LN_2_HIGH: f32 = 355.0 / 512.0;
const LN_2_LOW: f32 = -2.121_944_4e-4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Lanes([f32; LANES]);

/// Runs `work` compiled for the widest vectors that this processor has. Only inlined code gains.
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f")]
        fn avx512<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        #[target_feature(enable = "avx2")]
        fn avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        if is_x86_feature_detected!("avx512f") {
            // SAFETY: the processor has the feature.
            return unsafe { avx512(work) };
        }
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has the feature.
            return unsafe { avx2(work) };
        }
    }
    work()
}

#[inline(always)]
pub fn flat(lanes: &[Lanes]) -> &[f32] {
    bytemuck::cast_slice(lanes)
}

#[inline(always)]
pub fn flat_mut(lanes: &mut [Lanes]) -> &mut [f32] {
    bytemuck::cast_slice_mut(lanes)
}

impl Lanes {
    pub const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    fn zip(mut self, other: Self, join: impl Fn(f32, f32) -> f32) -> Self {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own = join(*own, other);
        }
        self
    }

    #[inline(always)]
    fn fold(self, join: impl Fn(f32, f32) -> f32) -> f32 {
        let eight: [f32; 8] = std::array::from_fn(|at| join(self.0[at], self.0[at + 8]));
        let four: [f32; 4] = std::array::from_fn(|at| join(eight[at], eight[at + 4]));
        join(join(four[0], four[2]), join(four[1], four[3]))
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        self.fold(f32::add)
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.zip(other, greater)
    }

    #[inline(always)]
    pub fn greatest(self) -> f32 {
        self.fold(greater)
    }

    /// e to the power of values up to zero, to a relative error near 1e-7. It stops falling at
    /// e^-60, which no transition can outweigh, so that products rarely go subnormal.
    #[inline(always)]
    pub fn exp(mut self) -> Self {
        // Adding this rounds to an integer, and leaves it in the low bits.
        const ROUND: f32 = 12_582_912.0;
        for value in &mut self.0 {
            let x = greater(*value, -60.0);
            let shifted = x * std::f32::consts::LOG2_E + ROUND;
            let twos = shifted - ROUND;
            let r = x - twos * LN_2_HIGH - twos * LN_2_LOW;
            let tail = 1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0)));
            let series = 1.0 + r * (1.0 + r * (0.5 + r * tail));
            *value = f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23));
        }
        self
    }

    /// The logarithms of normal, positive values, to a relative error near 1e-7.
    #[inline(always)]
    pub fn ln(mut self) -> Self {
        const ROOT_HALF: u32 = std::f32::consts::FRAC_1_SQRT_2.to_bits();
        for value in &mut self.0 {
            // The value is 2^twos × near, with near between √½ and √2.
            let above = value.to_bits().wrapping_sub(ROOT_HALF);
            let twos = (above.cast_signed() >> 23) as f32;
            let near = f32::from_bits((above & 0x7f_ffff) + ROOT_HALF);
            // ln(near) is twice the inverse hyperbolic tangent of s.
            let s = (near - 1.0) / (near + 1.0);
            let z = s * s;
            let tail = z * (2.0 / 3.0 + z * (2.0 / 5.0 + z * (2.0 / 7.0 + z * (2.0 / 9.0))));
            *value = twos * LN_2_HIGH + (2.0 * s + (s * tail + twos * LN_2_LOW));
        }
        self
    }

    /// Adds each value to a sum of double precision.
    #[inline(always)]
    pub fn add_to(self, sums: &mut [f64; LANES]) {
        for (sum, value) in sums.iter_mut().zip(self.0) {
            *sum += f64::from(value);
        }
    }
}

/// Unlike `f32::max`, one instruction.
#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[cfg(test)]
#[test]
fn ln_agrees_with_the_librarys() {
    for value in (-7000..1000).map(|step| (step as f32 / 100.0).exp()) {
        let (found, expected) = (Lanes::splat(value).ln().0[0], value.ln());
        assert!((found - expected).abs() <= 3e-7 * expected.abs(), "{value}");
    }
}

impl Add for Lanes {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, f32::add)
    }
}

impl AddAssign for Lanes {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul for Lanes {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.zip(other, f32::mul)
    }
}

impl Mul<f32> for Lanes {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        self * Self::splat(factor)
    }
}
