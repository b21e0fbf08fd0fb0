//! The C header. cbindgen expands no macros, so it is given the interface as plain Rust.

use std::fmt::Write;
use std::fs;

use cbindgen::{Builder, Config};
use regex::Regex;

use crate::Result;
use crate::model::{Field, Interface, Shape};

pub fn header(interface: &Interface, manifest: &str) -> Result<String> {
    let mut config = Config::from_file(concat!(env!("CARGO_MANIFEST_DIR"), "/cbindgen.toml"))?;
    config.after_includes.get_or_insert_default().insert_str(0, &version_macros(manifest)?);
    let mut source = String::new();
    for definition in &interface.definitions {
        let name = &definition.name;
        source += &comment(&definition.doc);
        match &definition.shape {
            Shape::Opaque => writeln!(source, "pub struct {name};")?,
            Shape::Alias(target) => writeln!(source, "pub type {name} = {target};")?,
            Shape::Struct { fields, .. } => {
                writeln!(source, "#[repr(C)] pub struct {name} {{ {} }}", list(fields))?
            }
            Shape::Choice(variants) => {
                writeln!(source, "#[repr(i32)] pub enum {name} {{")?;
                for (value, variant) in variants.iter().enumerate() {
                    writeln!(source, "{}{} = {value},", comment(&variant.doc), variant.ident)?;
                }
                source += "}\n";
            }
            Shape::View(element) => {
                writeln!(
                    source,
                    "#[repr(C)] pub struct {name} {{ data: *const {}, len: usize }}",
                    element.in_rust()
                )?;
                config.export.body.insert(name.clone(), "  MSTAT_VIEW_MEMBERS".into());
            }
        }
    }
    for function in &interface.functions {
        let returns = function.returns.as_ref().map_or("()".into(), |ty| ty.in_rust());
        let doc = comment(&function.doc);
        let name = &function.name;
        let parameters = list(&function.parameters);
        writeln!(
            source,
            "{doc}#[no_mangle] pub extern \"C\" fn {name}({parameters}) -> {returns} {{}}"
        )?;
    }

    let path = std::env::temp_dir().join(format!("markerstat-interface-{}.rs", std::process::id()));
    fs::write(&path, source)?;
    let bindings = Builder::new().with_config(config).with_src(&path).generate();
    fs::remove_file(path)?;
    let mut header = Vec::new();
    bindings?.write(&mut header);
    Ok(String::from_utf8(header)?)
}

fn version_macros(manifest: &str) -> Result<String> {
    let pattern = Regex::new(r#"(?m)^version = "((\d+)\.(\d+)\.(\d+)[^"]*)""#)?;
    let found = pattern.captures(manifest).ok_or("Cargo.toml has no version")?;
    let (_, [version, major, minor, patch]) = found.extract();
    Ok(format!(
        r#"
// The version of this header. `mstat_version` returns that of the library.
#define MSTAT_VERSION "{version}"
#define MSTAT_VERSION_MAJOR {major}
#define MSTAT_VERSION_MINOR {minor}
#define MSTAT_VERSION_PATCH {patch}
#define MSTAT_VERSION_AT_LEAST(major, minor, patch)                                  \
  (MSTAT_VERSION_MAJOR * 1000000 + MSTAT_VERSION_MINOR * 1000 + MSTAT_VERSION_PATCH >= \
   (major) * 1000000 + (minor) * 1000 + (patch))
"#
    ))
}

pub fn comment(doc: &[String]) -> String {
    doc.iter().map(|line| format!("/// {line}").trim_end().to_owned() + "\n").collect()
}

fn list(fields: &[Field]) -> String {
    let field =
        |field: &Field| format!("\n{}{}: {},", comment(&field.doc), field.name, field.ty.in_rust());
    fields.iter().map(field).collect()
}
