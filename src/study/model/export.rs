//! Models as JSON text, which is the same in every language.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::rule::{ModelKind, SignatureModel};
use crate::base::resample::hash::Hash;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::{ensure, invalid};
use crate::classify::Classifier;
use crate::{Context, Names, Result};

const FORMAT: &str = "markerstat model";
/// A change to any field of a model needs a new version, and a migration from this one.
const VERSION: u32 = 1;

/// A model as text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelText {
    /// JSON in UTF-8.
    pub text: String,
}

#[derive(Serialize, Deserialize)]
struct Document {
    format: String,
    version: u32,
    checksum: i32,
    model: Value,
}

/// Writes a model as versioned JSON text, with every bit of its numbers and no patient's outcome.
pub fn export_model(ctx: &Context, model: &SignatureModel) -> Result<ModelText> {
    begin!(ctx);
    model.check()?;
    ctx.admit::<[Value; 16]>(model.genes.len() + model.classifier.weights.len(), "the text")?;
    let unwritable = |error| invalid!("model: cannot be written: {error}");
    let sealed = SignatureModel { trained_on: model.trained_on.sealed()?, ..model.clone() };
    let model = serde_json::to_value(sealed).map_err(unwritable)?;
    let document =
        Document { format: FORMAT.into(), version: VERSION, checksum: checksum(&model), model };
    Ok(ModelText { text: serde_json::to_string(&document).map_err(unwritable)? })
}

/// Reads the text of `export_model`. A model that is damaged, or from a later version, is refused.
pub fn import_model(ctx: &Context, text: &str) -> Result<SignatureModel> {
    begin!(ctx);
    ctx.admit::<Value>(text.len() / 2, "the model")?;
    let damaged = |error| invalid!("text: is no whole markerstat model: {error}");
    let Document { format, version, checksum: stated, model } =
        serde_json::from_str(text).map_err(damaged)?;
    ensure!(format == FORMAT, "text: is no markerstat model");
    ensure!(
        version == VERSION,
        "text: has version {version} of the format, but this library reads version {VERSION}"
    );
    // A fuzzer could not get past the checksum, which anyone else can compute.
    ensure!(
        cfg!(fuzzing) || stated == checksum(&model),
        "text: is damaged, for its checksum does not match"
    );
    let model: SignatureModel = serde_json::from_value(model).map_err(damaged)?;
    model.check()?;
    Ok(model)
}

/// A classifier with the names of its genes and classes, which may be empty, as a model that
/// `export_model` and `predict_signature` take.
pub fn classifier_model(
    ctx: &Context,
    classifier: &Classifier,
    gene_names: Names,
    class_names: Names,
) -> Result<SignatureModel> {
    begin!(ctx);
    let genes = classifier.center.len();
    let texts = |argument, names: Names, len| {
        let given = names.len();
        ensure!([0, len].contains(&given), "{argument}: has {given} entries, but needs {len}");
        ctx.collect((0..given).map(|at| names.text(at)), argument)
    };
    let model = SignatureModel {
        genes: ctx.collect(0..genes, "the model")?,
        n_genes: genes,
        center: vec![0.0; genes],
        spread: vec![1.0; genes],
        classifier: classifier.clone(),
        kind: ModelKind::Classifier,
        names: texts("gene_names", gene_names, genes)?,
        classes: classifier.classes.clone(),
        class_names: texts("class_names", class_names, classifier.classes.len())?,
        ..Default::default()
    };
    model.check().map(|()| model)
}

/// A hash of the content, which the layout of the text and the order of the keys do not change.
fn checksum(model: &Value) -> i32 {
    let mut hash = Hash::of(&[]);
    match model {
        Value::Number(number) => hash.add_number(number.as_f64().unwrap_or(f64::NAN) + 0.0),
        Value::String(text) => hash = Hash::of(text.as_bytes()),
        Value::Array(items) => items.iter().for_each(|item| hash.add_number(checksum(item).into())),
        Value::Object(fields) => {
            let own = |(key, value): (&String, &Value)| {
                let mut hash = Hash::of(key.as_bytes());
                hash.add_number(checksum(value).into());
                f64::from(hash.finish())
            };
            hash.add_number(fields.iter().map(own).sum());
        }
        Value::Null | Value::Bool(_) => {}
    }
    hash.finish()
}
