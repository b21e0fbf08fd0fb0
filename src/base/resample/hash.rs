//! A hash that is the same on every machine and in every release, because results store it.

/// FNV-1a.
pub(crate) struct Hash(u32);

impl Hash {
    pub fn of(bytes: &[u8]) -> Self {
        let mut hash = Self(2_166_136_261);
        hash.add(bytes);
        hash
    }

    pub fn of_numbers(values: impl IntoIterator<Item = f64>) -> Self {
        let mut hash = Self::of(&[]);
        values.into_iter().for_each(|value| hash.add_number(value));
        hash
    }

    fn add(&mut self, bytes: &[u8]) {
        self.0 = bytes
            .iter()
            .fold(self.0, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(16_777_619));
    }

    /// All missing values hash alike.
    pub fn add_number(&mut self, value: f64) {
        self.add(&if value.is_nan() { u64::MAX } else { value.to_bits() }.to_le_bytes());
    }

    /// 31 bits of which each depends on all of the input, for use as a random number.
    pub fn mixed(&self) -> i32 {
        let stir = |value: u64| (value ^ value >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (stir(stir(stir(self.0.into()))) >> 33) as i32
    }

    /// 31 bits, which R's integers hold.
    pub fn finish(&self) -> i32 {
        (self.0 >> 1) as i32
    }
}
