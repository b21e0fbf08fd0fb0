//! What is known of one class of one gene.

/// The moments of the values present in one class of one gene.
#[derive(Debug, Clone, Copy, Default, bytemuck::Zeroable)]
pub(crate) struct Moments {
    pub count: f64,
    /// One of the values. Sums are taken about it, so a large offset costs no digits and equal
    /// values have a spread of exactly zero.
    pub(super) origin: f64,
    pub(super) offset: f64,
    /// The sum of squared deviations from the mean; not finite if the values are too large.
    pub squares: f64,
    /// How many values lie above a zero, if that was asked for.
    pub detected: f64,
}

impl Moments {
    /// This mean minus the other's.
    pub fn minus(&self, other: &Self) -> f64 {
        (self.origin - other.origin) + (self.offset - other.offset)
    }

    /// Those of both sets of values together (Chan, Golub and LeVeque 1979).
    #[inline]
    pub fn merged(&self, other: &Self) -> Self {
        if self.count == 0.0 || other.count == 0.0 {
            return if self.count == 0.0 { *other } else { *self };
        }
        let (count, gap) = (self.count + other.count, other.minus(self));
        let shift = gap * other.count / count;
        Self {
            count,
            origin: self.origin,
            offset: self.offset + shift,
            squares: self.squares + other.squares + gap * shift * self.count,
            detected: self.detected + other.detected,
        }
    }

    pub fn variance(&self) -> f64 {
        self.squares / (self.count - 1.0)
    }

    /// Whether the values differ by no more than rounding, as 0.3 and 0.1 + 0.2 do.
    pub fn is_constant(&self) -> bool {
        self.squares <= self.count * (4.0 * f64::EPSILON * self.origin).powi(2)
    }
}
