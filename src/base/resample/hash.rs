//! A hash that is the same on every machine and in every release, because results store it.

/// FNV-1a.
pub(crate) struct Hash(u32);

impl Hash {
    pub fn of(bytes: &[u8]) -> Self {
        let mut hash = Self(2_166_136_261);
        hash.add(bytes);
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

    /// 31 bits, which R's integers hold.
    pub fn finish(&self) -> i32 {
        (self.0 >> 1) as i32
    }
}
