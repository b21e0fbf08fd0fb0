//! Reads the interface out of `src/ffi`, and its docs and choices out of the rest of the library.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use heck::{ToKebabCase, ToSnakeCase};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Expr, FnArg, GenericArgument, Item, Lit, Meta, PathArguments, ReturnType, Token,
};

use crate::Result;
use crate::docs::in_terms_of_c;
use crate::model::{Definition, Field, Function, Interface, Shape, Type, Variant};

pub fn read(src: &Path) -> Result<Interface> {
    let mut reader = Reader::default();
    let mut exports = Vec::new();
    for area in fs::read_dir(src)?.map(|entry| entry.map(|entry| entry.path())) {
        let area = area?;
        if area.ends_with("ffi") {
            read_modules(&area, &mut exports)?;
        } else if area.is_dir() {
            reader.read_library(&area)?;
        }
    }
    for item in &exports {
        reader.add(item)?;
    }
    in_terms_of_c(&mut reader.interface)?;
    Ok(reader.interface)
}

/// The order of the modules is the order of the header.
fn read_modules(folder: &Path, items: &mut Vec<Item>) -> Result<()> {
    for item in parse(&folder.join("mod.rs"))? {
        let Item::Mod(module) = item else { continue };
        match folder.join(module.ident.to_string()) {
            inner if inner.is_dir() => read_modules(&inner, items)?,
            file => items.extend(parse(&file.with_extension("rs"))?),
        }
    }
    Ok(())
}

fn parse(path: &Path) -> Result<Vec<Item>> {
    Ok(syn::parse_file(&fs::read_to_string(path)?)?.items)
}

fn public_item(item: Item) -> Option<(String, Item)> {
    let (visibility, name) = match &item {
        Item::Struct(item) => (&item.vis, &item.ident),
        Item::Enum(item) => (&item.vis, &item.ident),
        Item::Fn(item) => (&item.vis, &item.sig.ident),
        _ => return None,
    };
    matches!(visibility, syn::Visibility::Public(_))
        .then(|| name.to_string())
        .map(|name| (name, item))
}

#[derive(Default)]
struct Reader {
    library: HashMap<String, Item>,
    interface: Interface,
}

impl Reader {
    fn read_library(&mut self, path: &Path) -> Result<()> {
        if path.is_dir() {
            return fs::read_dir(path)?.try_for_each(|entry| self.read_library(&entry?.path()));
        }
        self.library.extend(parse(path)?.into_iter().filter_map(public_item));
        Ok(())
    }
    fn add(&mut self, item: &Item) -> Result<()> {
        match item {
            Item::Macro(call) if call.ident.is_none() => self.add_macro(&call.mac)?,
            Item::Struct(item) if item.ident.to_string().starts_with("mstat_") => {
                let shape =
                    match item.attrs.iter().any(|attribute| attribute.path().is_ident("repr")) {
                        true => {
                            let fields = self.fields(&item.fields);
                            Shape::Struct { has_init: fields[0].name == "size", fields }
                        }
                        false => Shape::Opaque,
                    };
                self.define(item.ident.to_string(), None, doc(&item.attrs), shape);
            }
            Item::Enum(item) => {
                self.define(item.ident.to_string(), None, doc(&item.attrs), choice(item))
            }
            Item::Type(alias) => {
                let shape = match generic(&alias.ty, "View") {
                    Some(element) => Shape::View(self.convert(element)),
                    None => Shape::Alias(alias.ty.to_token_stream().to_string()),
                };
                self.define(alias.ident.to_string(), None, doc(&alias.attrs), shape);
            }
            Item::Fn(function) if function.sig.abi.is_some() => self.add_function(function),
            _ => {}
        }
        Ok(())
    }

    /// Fails on anything that it cannot read, which would otherwise be missing from the header.
    fn add_macro(&mut self, call: &syn::Macro) -> Result<()> {
        let name = call.path.to_token_stream().to_string();
        match name.as_str() {
            "inputs" | "outputs" => {}
            "same_in_c" => return Ok(()),
            _ => return Err(format!("the generator does not know the macro {name}!").into()),
        }
        let body: syn::File = call.parse_body().map_err(|cause| format!("in {name}!: {cause}"))?;
        body.items.iter().try_for_each(|item| match item {
            Item::Struct(mirror) => self.add_mirror(mirror),
            _ => Err(format!("{name}! holds something other than structs").into()),
        })
    }

    fn add_mirror(&mut self, mirror: &syn::ItemStruct) -> Result<()> {
        let names = arguments(&mirror.attrs, "mirrors");
        let name = mirror.ident.to_string();
        let rust_name = names[0].to_token_stream().to_string();
        let mut fields = self.fields(&mirror.fields);
        let Some(Item::Struct(original)) = self.library.get(&rust_name) else {
            return Err(format!("{name} mirrors {rust_name}, which is no public struct").into());
        };
        for source in &original.fields {
            let namesake = fields
                .iter_mut()
                .find(|field| source.ident.as_ref().is_some_and(|id| *id == field.name));
            namesake.ok_or(format!("{name} lacks a field of {rust_name}"))?.doc =
                doc(&source.attrs);
        }
        let summary = doc(&original.attrs);
        if let Some(init) = names.get(1) {
            let size = |doc| Field { name: "size".into(), ty: Type::Named("usize".into()), doc };
            fields.insert(0, size(vec!["Set by the init function.".into()]));
            let value = Field {
                name: "value".into(),
                ty: Type::Mut(Type::Named(name.clone()).into()),
                doc: vec![],
            };
            self.interface.functions.push(Function {
                name: init.to_token_stream().to_string(),
                doc: vec!["Sets the defaults; `size` is `sizeof *value`.".into()],
                parameters: vec![value, size(Vec::new())],
                returns: None,
            });
        }
        self.define(
            name,
            Some(rust_name),
            summary,
            Shape::Struct { fields, has_init: names.len() > 1 },
        );
        Ok(())
    }

    fn add_function(&mut self, function: &syn::ItemFn) {
        let name = function.sig.ident.to_string();
        let mut summary = doc(&function.attrs);
        if let (true, Some(Item::Fn(original))) =
            (summary.is_empty(), self.library.get(&name["mstat_".len()..]))
        {
            summary = doc(&original.attrs);
        }
        let mut parameters = Vec::new();
        for input in &function.sig.inputs {
            if let FnArg::Typed(input) = input {
                let name = input.pat.to_token_stream().to_string().replace("mut ", "");
                parameters.push(Field { name, ty: self.convert(&input.ty), doc: Vec::new() });
            }
        }
        let returns = match &function.sig.output {
            ReturnType::Type(_, ty) => Some(self.convert(ty)),
            ReturnType::Default => None,
        };
        self.interface.functions.push(Function { name, doc: summary, parameters, returns });
    }

    fn fields(&mut self, declared: &syn::Fields) -> Vec<Field> {
        let mut fields = Vec::new();
        for field in declared {
            let name = field.ident.to_token_stream().to_string();
            fields.push(Field { name, ty: self.convert(&field.ty), doc: doc(&field.attrs) });
            for pad in arguments(&field.attrs, "pad") {
                let name = pad.to_token_stream().to_string();
                fields.push(Field {
                    name,
                    ty: Type::Named("i32".into()),
                    doc: vec!["Unused.".into()],
                });
            }
        }
        fields
    }

    /// The C type. A library enum is defined where it is first used.
    fn convert(&mut self, ty: &syn::Type) -> Type {
        if let syn::Type::Ptr(pointer) = ty {
            let target = self.convert(&pointer.elem).into();
            return if matches!(pointer.mutability, syn::PointerMutability::Mut(_)) {
                Type::Mut(target)
            } else {
                Type::Const(target)
            };
        }
        if let Some(target) = generic(ty, "Optional") {
            return Type::Const(self.convert(target).into());
        }
        let rust_name = generic(ty, "Choice").unwrap_or(ty).to_token_stream().to_string();
        let Some(Item::Enum(item)) = self.library.get(&rust_name) else {
            return Type::Named(rust_name);
        };
        let name = format!("mstat_{}", rust_name.to_snake_case());
        if self.interface.find(&name).is_none() {
            self.define(name.clone(), Some(rust_name), doc(&item.attrs), choice(item));
        }
        Type::Named(name)
    }

    fn define(&mut self, name: String, rust_name: Option<String>, doc: Vec<String>, shape: Shape) {
        self.interface.definitions.push(Definition { name, rust_name, doc, shape });
    }
}

fn choice(item: &syn::ItemEnum) -> Shape {
    let strum = |attributes: &[Attribute]| arguments(attributes, "strum").first().and_then(text);
    let is_kebab = strum(&item.attrs).is_some_and(|style| style == "kebab-case");
    let variants = item.variants.iter().map(|variant| {
        let ident = variant.ident.to_string();
        let usual = if is_kebab { ident.to_kebab_case() } else { ident.to_snake_case() };
        Variant { text: strum(&variant.attrs).unwrap_or(usual), doc: doc(&variant.attrs), ident }
    });
    Shape::Choice(variants.collect())
}

/// The `T` of `wrapper<T>`.
fn generic<'a>(ty: &'a syn::Type, wrapper: &str) -> Option<&'a syn::Type> {
    let syn::Type::Path(path) = ty else { return None };
    let segment = path.path.segments.last().filter(|segment| segment.ident == wrapper)?;
    let PathArguments::AngleBracketed(brackets) = &segment.arguments else { return None };
    let GenericArgument::Type(inner) = brackets.args.first()? else { return None };
    Some(inner)
}

/// The items inside `#[name(…)]`.
fn arguments(attributes: &[Attribute], name: &str) -> Vec<Meta> {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident(name));
    lists
        .flat_map(|list| list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated))
        .flatten()
        .collect()
}

/// The string in `name = "…"`.
fn text(meta: &Meta) -> Option<String> {
    let Expr::Lit(literal) = &meta.require_name_value().ok()?.value else { return None };
    let Lit::Str(text) = &literal.lit else { return None };
    Some(text.value())
}

/// A doc comment's lines, up to any example.
fn doc(attributes: &[Attribute]) -> Vec<String> {
    let lines = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
    lines
        .filter_map(|line| text(&line.meta))
        .map(|line| line.trim().to_owned())
        .take_while(|line| !line.starts_with("```"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_macro_that_cannot_be_read_is_an_error() {
        for call in ["outputs! { struct a { b: , } }", "inputs! { fn a() {} }", "exports! {}"] {
            assert!(Reader::default().add(&syn::parse_str(call).unwrap()).is_err(), "{call}");
        }
    }
}
