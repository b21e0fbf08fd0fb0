//! Finds subtypes in one cohort, picks the genes that stably separate them, clusters an independent
//! cohort on those genes, and compares its subtypes' survival.
//!
//! With no arguments it simulates both cohorts.

mod table;

use std::collections::HashSet;
use std::error::Error;
use std::process::ExitCode;

use markerstat::cluster::{CutOptions, TreeOptions, cluster_tree, cut_tree};
use markerstat::prepare::standardize_genes;

use markerstat::simulate::{CohortOptions, TruthOptions, simulate_cohort, simulate_truth};
use markerstat::study::{SignatureOptions, SubtypeOptions, find_subtypes, select_signature};
use markerstat::survival::{PMethod, Survival};
use markerstat::{Context, Genes, Labels, Matrix};

use table::{Expression, FollowUp};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: subtypes [DISCOVERY VALIDATION FOLLOW_UP [--log2]]
  DISCOVERY, VALIDATION  tables with a gene in each row and a sample in each column
  FOLLOW_UP              a table of the validation samples, with columns sample, time and event
  --log2                 take log2(value + 1) first";

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let ctx = Context::new().counting_from_one(true);
    let (flags, paths): (Vec<_>, Vec<_>) =
        std::env::args_os().skip(1).partition(|argument| argument == "--log2");
    let log2 = !flags.is_empty();
    let (discovery, validation, follow_up) = match paths.as_slice() {
        [] if !log2 => simulate(&ctx)?,
        [discovery, validation, follow_up] => (
            Expression::read(discovery.as_ref(), log2)?,
            Expression::read(validation.as_ref(), log2)?,
            FollowUp::read(follow_up.as_ref())?,
        ),
        _ => return Err(USAGE.into()),
    };
    let signature = discover(&ctx, &shared_genes(discovery, &validation)?)?;
    validate(&ctx, &validation, &follow_up, &signature)
}

/// Clusters the discovery cohort, and returns the genes that separate its clusters in most folds.
fn discover(ctx: &Context, cohort: &Expression) -> Result<Vec<String>> {
    let (genes, samples) = (cohort.genes.len(), cohort.samples.len());
    let mut scores = vec![0.0; genes * samples];
    standardize_genes(ctx, cohort.matrix()?, &mut scores)?;
    let x = Matrix::row_major(&scores, genes, samples)?.with_sample_names(&cohort.samples)?;
    let cluster =
        cut_tree(ctx, &cluster_tree(ctx, x, &TreeOptions::default())?, &CutOptions::default())?;
    let first = cluster.iter().filter(|&&cluster| cluster == 1).count();
    println!("discovery: {genes} genes, subtypes of {first} and {} samples", samples - first);

    let selection =
        select_signature(ctx, x, Labels::new(&cluster).into(), &SignatureOptions::default())?;
    let signature: Vec<String> =
        selection.genes.iter().map(|&gene| cohort.genes[gene].clone()).collect();
    println!("signature: {}", signature.join(" "));
    println!("outer-loop accuracy: {:.3}", selection.performance);
    let stability = selection.stability;
    println!(
        "stability: {:.3} (95% interval {:.3} to {:.3})",
        stability.estimate, stability.lower, stability.upper
    );
    Ok(signature)
}

fn validate(
    ctx: &Context,
    cohort: &Expression,
    follow_up: &FollowUp,
    signature: &[String],
) -> Result<()> {
    let y = Survival {
        samples: (&follow_up.samples).into(),
        ..Survival::new(&follow_up.time, &follow_up.event)
    };
    let found = find_subtypes(
        ctx,
        cohort.matrix()?,
        y,
        Genes::Names(signature.into()),
        &SubtypeOptions::default(),
    )?;
    let (samples, outcomes) = (found.dropped.samples.len(), found.dropped.outcomes.len());
    if samples + outcomes > 0 {
        println!(
            "left out: {samples} samples without follow-up, {outcomes} follow-up rows without a sample"
        );
    }
    let groups = &found.curves.medians;
    for (row, &median) in groups.median.iter().enumerate() {
        let median = if median.is_nan() { "not reached".into() } else { format!("{median:.1}") };
        let (subtype, size, events) = (groups.group[row], groups.n[row], groups.events[row]);
        println!("subtype {subtype}: {size} samples, {events} events, median survival {median}");
    }
    if found.test.p_method != PMethod::Asymptotic {
        let (count, asymptotic) = (found.test.arrangements, found.test.p_asymptotic);
        println!(
            "few events: p comes from {count} permutations; the asymptotic p is {asymptotic:.3e}"
        );
    }
    println!("log-rank p = {:.3e}", found.test.p_value);
    Ok(())
}

/// A gene that the validation cohort lacks must not take a place in the signature.
fn shared_genes(cohort: Expression, other: &Expression) -> Result<Expression> {
    let known: HashSet<&String> = other.genes.iter().collect();
    let mut shared = Expression { samples: cohort.samples, genes: Vec::new(), values: Vec::new() };
    for (gene, values) in cohort.genes.iter().zip(cohort.values.chunks(shared.samples.len())) {
        if known.contains(gene) {
            shared.genes.push(gene.clone());
            shared.values.extend(values);
        }
    }
    if shared.genes.is_empty() {
        let (first, second) = (&cohort.genes[0], &other.genes[0]);
        return Err(format!(
            "the cohorts share no gene: one has names like {first:?}, the other like {second:?}"
        )
        .into());
    }
    Ok(shared)
}

/// Two cohorts with one truth, and the follow-up of the second.
fn simulate(ctx: &Context) -> Result<(Expression, Expression, FollowUp)> {
    const GENES: usize = 1000;
    const SAMPLES: usize = 200;
    let model =
        simulate_truth(ctx, GENES, &TruthOptions { relevant: 100, ..TruthOptions::default() })?;
    let names =
        |noun: &str, count: usize| (1..=count).map(|number| format!("{noun}{number}")).collect();
    let draw = |seed: u64| -> Result<_> {
        let mut x = vec![0.0; GENES * SAMPLES];
        let cohort = simulate_cohort(
            ctx,
            &model,
            SAMPLES,
            &mut x,
            &CohortOptions { seed, ..Default::default() },
        )?;
        let values = (0..GENES).flat_map(|gene| x[gene..].iter().step_by(GENES).copied()).collect();
        Ok((
            Expression { genes: names("gene", GENES), samples: names("sample", SAMPLES), values },
            cohort,
        ))
    };
    let ((discovery, _), (validation, cohort)) = (draw(1)?, draw(2)?);
    let follow_up =
        FollowUp { samples: validation.samples.clone(), time: cohort.time, event: cohort.event };
    Ok((discovery, validation, follow_up))
}
