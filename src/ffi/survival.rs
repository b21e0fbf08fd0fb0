//! Survival curves, tests and regression.

use super::support::context::{deliver, mstat_context, mstat_status};
use super::support::inputs::{mstat_matrix, mstat_survival};
use super::support::mirror::{
    Choice, Import, inputs, mstat_doubles, mstat_flag, mstat_ints, mstat_sizes, outputs,
};
use super::support::pointers::View;
use crate::Adjustment;
use crate::survival::{
    Baseline, ChiSquare, Coefficients, Concordance, ConfType, CoxFit, CoxOptions, Curves, Entries,
    KaplanMeier, KaplanMeierOptions, Landmarks, Logrank, LogrankOptions, Medians, PMethod,
    PairwiseLogrank, PairwiseOptions, Quantiles, RestrictedMeans, TermStatus, TestStatus, Ties,
    Weights, concordance_index, cox_fit, kaplan_meier, logrank, pairwise_logrank,
};

inputs! {
    #[mirrors(KaplanMeierOptions, mstat_kaplan_meier_options_init)]
    struct mstat_kaplan_meier_options {
        #[pad(reserved)]
        conf_type: Choice<ConfType>,
        conf_level: f64,
        quantiles: mstat_doubles,
        times: mstat_doubles,
        horizon: f64,
    }

    #[mirrors(LogrankOptions, mstat_logrank_options_init)]
    struct mstat_logrank_options {
        weights: Choice<Weights>,
        p_method: Choice<PMethod>,
        rho: f64,
        gamma: f64,
        permutations: usize,
        seed: u64,
        #[pad(reserved)]
        trend: mstat_flag,
        scores: mstat_doubles,
    }
}

outputs! {
    #[mirrors(Curves)]
    struct mstat_curves {
        group: mstat_ints,
        time: mstat_doubles,
        n_risk: mstat_ints,
        n_event: mstat_ints,
        n_censor: mstat_ints,
        survival: mstat_doubles,
        std_error: mstat_doubles,
        lower: mstat_doubles,
        upper: mstat_doubles,
    }

    #[mirrors(Medians)]
    struct mstat_medians {
        group: mstat_ints,
        n: mstat_sizes,
        events: mstat_sizes,
        median: mstat_doubles,
        lower: mstat_doubles,
        upper: mstat_doubles,
        follow_up: mstat_doubles,
    }

    #[mirrors(Quantiles)]
    struct mstat_quantiles {
        group: mstat_ints,
        probability: mstat_doubles,
        time: mstat_doubles,
        lower: mstat_doubles,
        upper: mstat_doubles,
    }

    #[mirrors(Landmarks)]
    struct mstat_landmarks {
        group: mstat_ints,
        time: mstat_doubles,
        n_risk: mstat_sizes,
        survival: mstat_doubles,
        std_error: mstat_doubles,
        lower: mstat_doubles,
        upper: mstat_doubles,
    }

    #[mirrors(RestrictedMeans)]
    struct mstat_restricted_means {
        group: mstat_ints,
        horizon: mstat_doubles,
        mean: mstat_doubles,
        std_error: mstat_doubles,
        lower: mstat_doubles,
        upper: mstat_doubles,
    }

    #[mirrors(Entries)]
    struct mstat_entries {
        group: mstat_ints,
        time: mstat_doubles,
    }

    #[mirrors(KaplanMeier)]
    struct mstat_kaplan_meier_result {
        curves: *const mstat_curves,
        medians: *const mstat_medians,
        n_dropped: usize,
        quantiles: *const mstat_quantiles,
        at_times: *const mstat_landmarks,
        restricted_means: *const mstat_restricted_means,
        entries: *const mstat_entries,
    }

    #[mirrors(Logrank)]
    struct mstat_logrank_result {
        statistic: f64,
        df: usize,
        p_value: f64,
        log_p: f64,
        p_asymptotic: f64,
        p_method: Choice<PMethod>,
        arrangements: usize,
        weights: Choice<Weights>,
        status: Choice<TestStatus>,
        group: mstat_ints,
        n: mstat_sizes,
        observed: mstat_sizes,
        expected: mstat_doubles,
        score: mstat_doubles,
        variance: mstat_doubles,
        n_dropped: usize,
        few_events: mstat_ints,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_kaplan_meier(
    ctx: *mut mstat_context,
    survival: mstat_survival,
    group: mstat_ints,
    options: *const mstat_kaplan_meier_options,
    out: *mut *const mstat_kaplan_meier_result,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            kaplan_meier(
                ctx,
                survival.view()?,
                group.slice("group")?,
                &options.import(ctx, "options")?,
            )
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_logrank(
    ctx: *mut mstat_context,
    survival: mstat_survival,
    group: mstat_ints,
    options: *const mstat_logrank_options,
    out: *mut *const mstat_logrank_result,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            logrank(ctx, survival.view()?, group.slice("group")?, &options.import(ctx, "options")?)
        })
    }
}

/// Borrowed sources of p-values.
pub type mstat_p_methods = View<PMethod>;

inputs! {
    #[mirrors(PairwiseOptions, mstat_pairwise_options_init)]
    struct mstat_pairwise_options {
        test: *const mstat_logrank_options,
        #[pad(reserved)]
        adjustment: Choice<Adjustment>,
    }
}

outputs! {
    #[mirrors(PairwiseLogrank)]
    struct mstat_pairwise_result {
        first: mstat_ints,
        second: mstat_ints,
        statistic: mstat_doubles,
        p_value: mstat_doubles,
        p_adjusted: mstat_doubles,
        p_asymptotic: mstat_doubles,
        p_method: mstat_p_methods,
        n_dropped: usize,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_pairwise_logrank(
    ctx: *mut mstat_context,
    survival: mstat_survival,
    group: mstat_ints,
    options: *const mstat_pairwise_options,
    out: *mut *const mstat_pairwise_result,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            pairwise_logrank(
                ctx,
                survival.view()?,
                group.slice("group")?,
                &options.import(ctx, "options")?,
            )
        })
    }
}

/// Borrowed statuses, one per covariate.
pub type mstat_term_statuses = View<TermStatus>;

inputs! {
    #[mirrors(CoxOptions, mstat_cox_options_init)]
    struct mstat_cox_options {
        #[pad(reserved)]
        ties: Choice<Ties>,
        conf_level: f64,
    }
}

outputs! {
    #[mirrors(Coefficients)]
    struct mstat_coefficients {
        estimate: mstat_doubles,
        std_error: mstat_doubles,
        hazard_ratio: mstat_doubles,
        lower: mstat_doubles,
        upper: mstat_doubles,
        p_value: mstat_doubles,
        log_p: mstat_doubles,
        status: mstat_term_statuses,
        ph_statistic: mstat_doubles,
        ph_p_value: mstat_doubles,
    }

    #[mirrors(ChiSquare)]
    struct mstat_chi_square {
        statistic: f64,
        df: usize,
        p_value: f64,
        log_p: f64,
    }

    #[mirrors(Concordance)]
    struct mstat_concordance_result {
        estimate: f64,
        std_error: f64,
        concordant: f64,
        discordant: f64,
        tied: f64,
        n_dropped: usize,
    }

    #[mirrors(Baseline)]
    struct mstat_baseline {
        strata: mstat_ints,
        origin: mstat_doubles,
        center: f64,
        sizes: mstat_sizes,
        time: mstat_doubles,
        hazard: mstat_doubles,
    }

    #[mirrors(CoxFit)]
    struct mstat_cox_result {
        coefficients: *const mstat_coefficients,
        covariance: mstat_doubles,
        loglik: mstat_doubles,
        likelihood_ratio: *const mstat_chi_square,
        wald: *const mstat_chi_square,
        score: *const mstat_chi_square,
        proportional_hazards: *const mstat_chi_square,
        concordance: *const mstat_concordance_result,
        risk: mstat_doubles,
        n: usize,
        events: usize,
        n_dropped: usize,
        baseline: *const mstat_baseline,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_cox_fit(
    ctx: *mut mstat_context,
    survival: mstat_survival,
    covariates: mstat_matrix,
    options: *const mstat_cox_options,
    out: *mut *const mstat_cox_result,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| {
            cox_fit(
                ctx,
                survival.view()?,
                covariates.view("covariates")?,
                &options.import(ctx, "options")?,
            )
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn mstat_concordance_index(
    ctx: *mut mstat_context,
    survival: mstat_survival,
    risk: mstat_doubles,
    out: *mut *const mstat_concordance_result,
) -> mstat_status {
    unsafe {
        deliver(ctx, out, |ctx| concordance_index(ctx, survival.view()?, risk.slice("risk")?))
    }
}
