//! Writes the C header, the C++ functions and the R package's tables and header from `src/ffi`.
//!
//! With `--check` it writes nothing, and fails if a committed file differs.

mod c;
mod cpp;
mod docs;
mod linking_to;
mod model;
mod r;
mod source;

use std::error::Error;
use std::fs;
use std::path::Path;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let check = std::env::args().any(|argument| argument == "--check");
    let interface = source::read(&root.join("src"))?;
    let manifest = fs::read_to_string(root.join("Cargo.toml"))?;
    let files = [
        ("include/markerstat.h", c::header(&interface, &manifest)?),
        ("bindings/cpp/include/markerstat/generated.hpp", cpp::header(&interface)?),
        ("bindings/r/src/interface.h", r::tables(&interface)),
        ("bindings/r/src/callables.h", linking_to::callables(&interface)),
        ("bindings/r/inst/include/markerstat.h", linking_to::header(&interface)),
    ];
    for (name, text) in files {
        let path = root.join(name);
        if fs::read_to_string(&path).is_ok_and(|current| current == text) {
            continue;
        } else if check {
            return Err(format!("{name} is out of date; run tools/generate.sh").into());
        }
        fs::write(path, text)?;
    }
    Ok(())
}
