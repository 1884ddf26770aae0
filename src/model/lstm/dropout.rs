//! Dropout masks that are computed, never stored: the backward pass asks for the same one again.

use super::simd::vectorized;

#[derive(Clone, Copy)]
pub struct Mask {
    key: u32,
    /// A place whose hash is below this is dropped.
    threshold: u32,
    kept: f32,
}

impl Mask {
    pub fn new(rate: f32, key: u32) -> Self {
        Self {
            key,
            threshold: (f64::from(rate) * f64::from(u32::MAX)) as u32,
            kept: (1.0 - rate).recip(),
        }
    }

    /// Zero, or the factor that keeps the mean.
    #[inline(always)]
    pub fn factor(self, place: u32) -> f32 {
        let mixed = place.wrapping_mul(0x9e37_79b9) ^ self.key;
        let mixed = (mixed ^ mixed >> 16).wrapping_mul(0x85eb_ca6b);
        let mixed = (mixed ^ mixed >> 13).wrapping_mul(0xc2b2_ae35);
        if mixed < self.threshold {
            0.0
        } else {
            self.kept
        }
    }

    /// Applies one row of the mask.
    pub fn apply(self, row: usize, values: &mut [f32]) {
        if self.threshold > 0 {
            multiply(self, (row * values.len()) as u32, values);
        }
    }
}

vectorized! {
    fn multiply(mask: Mask, first: u32, values: &mut [f32]) {
        let mut place = first;
        for value in values {
            *value *= mask.factor(place);
            place = place.wrapping_add(1);
        }
    }
}
