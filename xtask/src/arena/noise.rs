//! Random numbers that are functions of their keys.

const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

/// SplitMix64 over the keys.
pub fn mix(keys: &[u64]) -> u64 {
    keys.iter().fold(GOLDEN, |state, key| {
        let z = (state ^ key).wrapping_add(GOLDEN);
        let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ (z >> 31)
    })
}

pub fn uniform(keys: &[u64]) -> f64 {
    ((mix(keys) >> 11) as f64 + 0.5) / (1u64 << 53) as f64
}

pub fn normal(keys: &[u64]) -> f64 {
    let key = mix(keys);
    (-2.0 * uniform(&[key, 1]).ln()).sqrt() * (std::f64::consts::TAU * uniform(&[key, 2])).cos()
}
