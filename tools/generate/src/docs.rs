//! Doc comments, which are written for Rust, in the terms of C.

use std::collections::HashMap;

use regex::{Captures, Regex};

use crate::Result;
use crate::model::{Interface, Shape};

/// Drops links and gives types their C names. Fails on wording that only Rust knows.
pub fn in_terms_of_c(interface: &mut Interface) -> Result<()> {
    let mirrored = interface.definitions.iter();
    let names: HashMap<_, _> =
        mirrored.filter_map(|own| Some((own.rust_name.clone()?, own.name.clone()))).collect();
    let link = Regex::new(r"\[`(?:\w+::)*(\w+)`\](?:\([\w:]+\))?|`(\w+)`")?;
    let foreign =
        Regex::new(r"::|`[A-Z][a-z]|`(true|false)`|\b(Rust|iterator|slices?|Vec|crate)\b")?;
    let mut docs: Vec<&mut Vec<String>> =
        interface.functions.iter_mut().map(|function| &mut function.doc).collect();
    for definition in &mut interface.definitions {
        docs.push(&mut definition.doc);
        match &mut definition.shape {
            Shape::Struct { fields, .. } => docs.extend(fields.iter_mut().map(|own| &mut own.doc)),
            Shape::Choice(variants) => docs.extend(variants.iter_mut().map(|own| &mut own.doc)),
            _ => {}
        }
    }
    for line in docs.into_iter().flatten() {
        let plain = link.replace_all(line, |found: &Captures| {
            let name = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
            format!("`{}`", names.get(name).map_or(name, String::as_str))
        });
        if foreign.is_match(&plain) {
            return Err(
                format!("this comment would confuse a reader of the C header: {line}").into()
            );
        }
        *line = plain.into_owned();
    }
    Ok(())
}
