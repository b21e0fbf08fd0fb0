//! Turns on the AVX-512 kernels where the compiler has them, which it does from Rust 1.89 on.
//! Whether a processor runs them is decided at run time, so the build stays portable.

use std::env;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(avx512, fuzzing)");
    let is_x86 = env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "x86_64");
    if is_x86 && compiler_version().is_some_and(|version| version >= (1, 89)) {
        println!("cargo::rustc-cfg=avx512");
    }
}

/// The major and minor number in "rustc 1.89.0 (…)". A nightly may predate its version's features.
fn compiler_version() -> Option<(u32, u32)> {
    let output = Command::new(env::var_os("RUSTC")?).arg("--version").output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    let mut numbers = text.split(' ').nth(1)?.split('.').map(|number| number.parse::<u32>().ok());
    Some((numbers.next()??, numbers.next()?? - u32::from(text.contains("nightly"))))
}
