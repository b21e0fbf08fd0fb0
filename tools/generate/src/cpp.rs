//! The generated part of the C++ header: choices, options, results and one function per analysis.

use std::fmt::Write;

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};

use crate::Result;
use crate::c::comment;
use crate::model::{Field, Function, Interface, Shape, Type};

const BEGIN: &str = "// From here on, tools/generate.sh writes this file.\n";
const END: &str = "\n}  // namespace markerstat\n\n#endif  // MARKERSTAT_HPP\n";

/// Keeps the hand-written start of `current`, and writes the rest anew.
pub fn header(interface: &Interface, current: &str) -> Result<String> {
    let (start, _) = current.split_once(BEGIN).ok_or("the C++ header has lost its marker")?;
    let mut text = format!("{start}{BEGIN}");
    for definition in &interface.definitions {
let name = &definition.name;
let doc = comment(&definition.doc);
        let Some(alias) = &definition.rust_name else { continue };
        if let Shape::Choice(variants) = &definition.shape {
            writeln!(text, "\n{doc}struct {alias} {{")?;
            for variant in variants {
                let constant = format!("{name}_{}", variant.ident).to_shouty_snake_case();
                let member = if variant.ident == "Auto" {
                    "automatic".into()
                } else {
                    variant.ident.to_snake_case()
                };
                writeln!(text, "  static constexpr {name} {member} = {constant};")?;
            }
            text += "};\n";
        } else if name.ends_with("_options") {
            writeln!(text, "\n{doc}using {alias} = Options<{name}, {name}_init>;")?;
        } else if interface.analyses().any(|function| function.result() == Some(name)) {
            writeln!(text, "\n{doc}using {alias} = Result<{name}>;")?;
        }
    }
    for function in interface.analyses() {
        text += &forwarder(interface, function);
    }
    Ok(text + END)
}

fn forwarder(interface: &Interface, function: &Function) -> String {
    let alias =
        |name: &str| interface.find(name).and_then(|definition| definition.rust_name.clone());
    let parameter = |Field { name, ty, .. }: &Field| match (ty, ty.base().strip_prefix("mstat_")) {
        (Type::Const(_), _) if name == "options" => {
            format!("const {} &options = {{}}", alias(ty.base()).unwrap_or_default())
        }
        (Type::Const(_), None) => format!("const std::string &{name}"),
        (Type::Const(_), _) => format!("const {} &{name}", ty.base()),
        (_, Some(view)) => format!("const {} &{name}", view.to_upper_camel_case()),
        (_, None) => format!("{} {name}", ty.in_c()),
    };
    let argument = |Field { name, ty, .. }: &Field| match ty {
        Type::Const(_) if ty.base() == "c_char" => format!(", {name}.c_str()"),
        Type::Const(_) => format!(", &{name}"),
        _ => format!(", {name}"),
    };
    let (returns, call) = match function.result() {
        Some(result) => (
            alias(result).unwrap_or(format!("Result<{result}>")),
            format!("return context.call<{result}>"),
        ),
        None => ("void".into(), "context.run".into()),
    };
    let parameters: String =
        function.arguments().map(|field| format!(",\n    {}", parameter(field))).collect();
    let arguments: String = function.arguments().map(argument).collect();
let doc = comment(&function.doc);
let name = function.short_name();
let export = &function.name;
    format!(
        "\n{doc}inline {returns} {name}(\n    Context &context{parameters}) {{\n  {call}({export}{arguments});\n}}\n"
    )
}
