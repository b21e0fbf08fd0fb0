use markerstat::survival::*;
use markerstat::{MISSING, Result};
use rand::RngExt;
use rand::seq::SliceRandom;
use strum::VariantArray;

use crate::support::*;

#[derive(Clone, Default)]
pub struct Data {
    pub time: Vec<f64>,
    pub event: Vec<i32>,
    pub entry: Vec<f64>,
    pub strata: Vec<i32>,
    pub group: Vec<i32>,
}

impl Data {
    /// Groups such as "2 4 4+", where + marks censoring.
    pub fn of(groups: &[&str]) -> Self {
        let mut data = Self::default();
        for (group, text) in (0..).zip(groups) {
            for subject in text.split(' ') {
                data.time.push(subject.trim_end_matches('+').parse().unwrap());
                data.event.push(i32::from(!subject.ends_with('+')));
                data.group.push(group);
            }
        }
        data
    }

    /// Deaths at 1, 2, …, of which the first `marked` are in group 0.
    pub fn deaths(count: i32, marked: i32) -> Self {
        let (time, group) =
            (1..=count).map(|time| (f64::from(time), i32::from(time > marked))).unzip();
        Self { time, event: vec![1; count as usize], group, ..Self::default() }
    }

    /// By chance with heavy ties, entry times and strata.
    pub fn random(random: &mut Random, subjects: usize, groups: i32) -> Self {
        let span = if random.random() { 8 } else { 100_000 };
        let (delayed, stratified) = (random.random_bool(0.4), random.random_bool(0.4));
        let mut data = Self::default();
        for subject in 0..subjects as i32 {
            let time = random.random_range(1..span);
            data.time.push(f64::from(time));
            data.event.push(i32::from(random.random_bool(0.7)));
            data.group.push(if subject < groups {
                subject
            } else {
                random.random_range(0..groups)
            });
            data.entry.extend(delayed.then(|| f64::from(random.random_range(0..time))));
            data.strata.extend(stratified.then(|| random.random_range(0..2)));
        }
        data
    }

    pub fn view(&self) -> Survival<'_> {
        Survival {
            entry: &self.entry,
            strata: &self.strata,
            ..Survival::new(&self.time, &self.event)
        }
    }

    pub fn rows(&self, rows: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().filter_map(|&row| values.get(row).copied()).collect()
        }
        let (time, event, entry) =
            (pick(&self.time, rows), pick(&self.event, rows), pick(&self.entry, rows));
        Self {
            time,
            event,
            entry,
            strata: pick(&self.strata, rows),
            group: pick(&self.group, rows),
        }
    }

    pub fn stratum(&self, row: usize) -> i32 {
        self.strata.get(row).copied().unwrap_or(0)
    }

    pub fn at_risk(&self, time: f64, stratum: i32) -> impl Iterator<Item = usize> + Clone {
        let entered = move |row: usize| self.entry.get(row).is_none_or(|&entry| entry < time);
        (0..self.time.len()).filter(move |&row| {
            self.time[row] >= time && entered(row) && self.stratum(row) == stratum
        })
    }

    pub fn distinct_times(&self) -> Vec<f64> {
        let mut times = self.time.clone();
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }

    pub fn fit(&self, conf_type: ConfType) -> Result<KaplanMeier> {
        kaplan_meier(
            &ctx(),
            self.view(),
            &self.group,
            &KaplanMeierOptions { conf_type, ..Default::default() },
        )
    }

    pub fn curves(&self) -> Curves {
        self.fit(ConfType::Log).unwrap().curves
    }

    pub fn test(&self, options: &LogrankOptions) -> Logrank {
        logrank(&ctx(), self.view(), &self.group, options).unwrap()
    }
}

#[test]
fn times_tie_by_rounding_but_never_by_their_unit() {
    assert_eq!(
        Data::of(&["0.3+ 0.30000000000000004 0.7 0.9+"]).curves().survival,
        [0.75, 0.375, 0.375]
    );
    assert_all_close(
        &Data::of(&["1e-9 2e-9 3e-9 4e-9"]).curves().survival,
        &[0.75, 0.5, 0.25, 0.0],
        1e-15,
    );
    assert_eq!(Data::of(&["0 0+ 3 5+"]).curves().survival, [0.75, 0.375, 0.375]);
}

#[test]
fn medians_follow_the_conventions() {
    let median = |data: Data| data.fit(ConfType::Log).unwrap().medians.median[0];
    assert_eq!((median(Data::deaths(6, 0)), median(Data::deaths(24, 0))), (3.5, 12.5));
    assert_eq!(median(Data::of(&["2 5 9+ 14+"])), 5.0);
    assert!(median(Data::of(&["2 5+ 6+ 9+"])).is_nan());
}

#[test]
fn intervals_match_the_worked_case() {
    for (conf_type, limits) in
        [(ConfType::Log, [0.299507, 1.0]), (ConfType::LogLog, [0.054073, 0.945206])]
    {
        let curves = Data::of(&["1+ 3 4 8"]).fit(conf_type).unwrap().curves;
        assert_six_decimals(&[curves.lower[1], curves.upper[1]], &limits);
        assert!(curves.survival[3] == 0.0 && curves.lower[3].is_nan() && curves.upper[3].is_nan());
    }
}

#[test]
fn a_subject_is_not_at_risk_at_its_entry() {
    let curves = Data { entry: vec![0.0, 0.0, 4.0, 4.0], ..Data::of(&["4 7 6 9+"]) }.curves();
    assert_eq!(curves.n_risk, [2, 3, 2, 1]);
    assert_all_close(&curves.survival, &[1.0 / 2.0, 1.0 / 3.0, 1.0 / 6.0, 1.0 / 6.0], 1e-15);
}

#[test]
fn curves_match_counting() {
    for_cases(200, |random| {
        let subjects = random.random_range(3..80);
        let data = Data { strata: Vec::new(), ..Data::random(random, subjects, 3) };
        let (curves, mut row) = (data.curves(), 0);
        for group in 0..3 {
            let own = data
                .rows(&(0..subjects).filter(|&row| data.group[row] == group).collect::<Vec<_>>());
            let (mut survival, mut greenwood) = (1.0, 0.0);
            for time in own.distinct_times() {
                let at_risk = own.at_risk(time, 0);
                let events: i32 = at_risk
                    .clone()
                    .filter(|&row| own.time[row] == time)
                    .map(|row| own.event[row])
                    .sum();
                let (n, d) = (at_risk.count() as f64, f64::from(events));
                (survival, greenwood) = (survival * (1.0 - d / n), greenwood + d / (n * (n - d)));
                assert_eq!(
                    (curves.group[row], curves.time[row], curves.n_event[row]),
                    (group, time, events)
                );
                let found =
                    [f64::from(curves.n_risk[row]), curves.survival[row], curves.std_error[row]];
                assert_all_close(&found, &[n, survival, survival * greenwood.sqrt()], 1e-13);
                row += 1;
            }
        }
        assert_eq!(row, curves.time.len());
    });
}

#[test]
fn without_censoring_the_curve_is_one_minus_the_ecdf() {
    for_cases(6, |random| {
        // Enough for the threaded sort, with ties, and spread over many orders of magnitude.
        let (skew, count) = (random.random_range(0.1..3.0), 70_000);
        let time: Vec<f64> =
            normals(random, 1, count).iter().map(|z| (1e3 * (skew * z).exp()).round()).collect();
        let data = Data { time, event: vec![1; count], ..Data::default() };
        let (curves, mut sorted) = (data.curves(), data.time.clone());
        sorted.sort_by(f64::total_cmp);
        assert_eq!(curves.time, data.distinct_times());
        for (&time, &survival) in curves.time.iter().zip(&curves.survival) {
            assert_close(
                survival,
                1.0 - sorted.partition_point(|&t| t <= time) as f64 / count as f64,
                1e-11,
            );
        }
    });
}

#[test]
fn incomplete_rows_are_dropped_and_impossible_ones_refused() {
    let mut data = Data::of(&["1 2 3 4", "NaN", "5 6+ 7"]);
    (data.event[0], data.group[7]) = (MISSING, MISSING);
    let (fit, clean) = (data.fit(ConfType::Log).unwrap(), data.rows(&[1, 2, 3, 5, 6]));
    assert_eq!((fit.n_dropped, fit.medians.group), (3, vec![0, 2]));
    assert_identical(&fit.curves, &clean.curves());
    assert_identical(
        &data.test(&Default::default()),
        &Logrank { n_dropped: 3, ..clean.test(&Default::default()) },
    );

    let refused = |data: Data, words| assert_refused(data.fit(ConfType::Log), words);
    refused(Data::of(&["1 -2"]), "negative (-2) for subject 2");
    refused(Data::of(&["1 inf"]), "infinite for subject 2");
    refused(Data { event: vec![1, 2], ..Data::of(&["1 2"]) }, "recode it");
    refused(Data { entry: vec![0.0, 2.0], ..Data::of(&["1 2"]) }, "must come before");
    refused(Data { entry: vec![0.0, 2.0 - 1e-12], ..Data::of(&["1 2"]) }, "no more than rounding");
    refused(Data { event: vec![1], ..Data::of(&["1 2"]) }, "event: has 1 entries");
}

#[test]
fn data_without_information_say_so() {
    for groups in [["1+ 2+", "3+ 4+"], ["5 5", "5 5"]] {
        let test = Data::of(&groups).test(&Default::default());
        assert_eq!(
            (test.statistic, test.df, test.p_value, test.status),
            (0.0, 0, 1.0, TestStatus::NoInformation)
        );
    }
}

#[test]
fn an_uninformative_group_takes_no_degree_of_freedom_and_no_part_in_permutations() {
    let test = Data::of(&["3 4 6", "5 8 9", "1+ 2+"]).test(&Default::default());
    assert_eq!((test.df, test.p_method, test.arrangements), (1, PMethod::Exact, 20));
    assert_six_decimals(
        &[test.statistic, test.p_asymptotic, test.p_value],
        &[2.556653, 0.109831, 0.2],
    );
}

#[test]
fn tails_stay_accurate_and_small_groups_are_permuted() {
    let large = Data::deaths(80, 40).test(&Default::default());
    assert_all_close(&[large.statistic, large.p_value * 1e22], &[96.1943, 1.04144], 5e-6);
    let alone = Data::deaths(50, 1).test(&Default::default());
    assert_all_close(&[alone.statistic, alone.p_value], &[49.0, 0.02], 1e-12);
    assert_close(alone.p_asymptotic * 1e12, 2.56, 1e-3);
    let extreme = Data::deaths(4000, 2000).test(&Default::default());
    let asymptote =
        -extreme.statistic / 2.0 - (extreme.statistic * std::f64::consts::FRAC_PI_2).ln() / 2.0;
    assert_eq!(extreme.p_value, 0.0);
    assert_close(extreme.log_p, asymptote, 1e-6);
}

#[test]
fn weights_match_the_worked_case() {
    let data = Data::of(&["2 4 4+ 7 9+", "3+ 6 8 11 12+"]);
    let plain = data.test(&Default::default());
    assert_six_decimals(
        &[plain.statistic, plain.p_value, plain.p_asymptotic],
        &[0.899009, 0.365079, 0.343047],
    );
    for (weights, rho, gamma, expected) in [
        (Weights::Gehan, 0.0, 0.0, 1.396552),
        (Weights::TaroneWare, 0.0, 0.0, 1.172171),
        (Weights::Peto, 0.0, 0.0, 1.236013),
        (Weights::FlemingHarrington, 1.0, 0.0, 1.210838),
        (Weights::FlemingHarrington, 0.0, 1.0, 0.053420),
    ] {
        assert_six_decimals(
            &[data.test(&LogrankOptions { weights, rho, gamma, ..Default::default() }).statistic],
            &[expected],
        );
    }
}

/// The chi-square and its rank, from the table at each event time and Gaussian elimination.
pub fn naive_logrank(data: &Data, groups: usize, trend: bool) -> (f64, usize) {
    let (mut u, mut v) = (vec![0.0; groups], vec![vec![0.0; groups]; groups]);
    for (stratum, time) in (0..2)
        .flat_map(|stratum| data.distinct_times().into_iter().map(move |time| (stratum, time)))
    {
        let (mut at_risk, mut events) = (vec![0.0; groups], vec![0.0; groups]);
        for row in data.at_risk(time, stratum) {
            at_risk[data.group[row] as usize] += 1.0;
            events[data.group[row] as usize] +=
                f64::from(data.time[row] == time && data.event[row] == 1);
        }
        let (n, d): (f64, f64) = (at_risk.iter().sum(), events.iter().sum());
        for a in (0..groups).filter(|_| n > 1.0) {
            u[a] += events[a] - d * at_risk[a] / n;
            for b in 0..groups {
                v[a][b] +=
                    d * (n - d) / (n - 1.0) * at_risk[a] / n * (f64::from(a == b) - at_risk[b] / n);
            }
        }
    }
    if trend {
        let along = |values: &[f64]| {
            values.iter().enumerate().map(|(g, value)| g as f64 * value).sum::<f64>()
        };
        (u, v) = (
            vec![along(&u)],
            vec![vec![along(&v.iter().map(|row| along(row)).collect::<Vec<_>>())]],
        );
    }
    let (mut statistic, mut df) = (0.0, 0);
    for a in 0..u.len() {
        let pivot = v[a].clone();
        if pivot[a] > 1e-10 {
            (statistic, df) = (statistic + u[a] * u[a] / pivot[a], df + 1);
            for b in a + 1..u.len() {
                u[b] -= pivot[b] / pivot[a] * u[a];
                v[b].iter_mut()
                    .zip(&pivot)
                    .for_each(|(to, from)| *to -= pivot[b] / pivot[a] * from);
            }
        }
    }
    (statistic, df)
}

#[test]
fn the_statistic_matches_the_tables() {
    for_cases(600, |random| {
        let (groups, trend) = (random.random_range(2..6), random.random_bool(0.3));
        let subjects = if random.random() { 8 } else { 60 };
        let data = Data::random(random, subjects, groups);
        let test = data.test(&LogrankOptions {
            trend,
            p_method: PMethod::Asymptotic,
            ..Default::default()
        });
        let (statistic, df) = naive_logrank(&data, groups as usize, trend);
        assert_eq!(test.df, df);
        assert_absolutely_close(test.statistic, statistic, 1e-20 + 1e-10 * statistic);
    });
}

#[test]
fn exact_p_values_match_brute_force() {
    for_cases(120, |random| {
        let (groups, trend) = (random.random_range(2..4), random.random_bool(0.3));
        let subjects = if groups == 2 { 10 } else { 7 };
        let data = Data::random(random, subjects, groups);
        let test =
            data.test(&LogrankOptions { trend, p_method: PMethod::Exact, ..Default::default() });
        let margins = |data: &Data| {
            let mut margins: Vec<_> =
                (0..subjects).map(|row| (data.stratum(row), data.group[row])).collect();
            margins.sort_unstable();
            margins
        };
        let stays = |row: usize| test.variance[data.group[row] as usize] == 0.0;
        let (mut hits, mut total) = (0.0, 0.0);
        for number in 0..groups.pow(subjects as u32) {
            let group = (0..subjects as u32).map(|row| number / groups.pow(row) % groups).collect();
            let other = Data { group, ..data.clone() };
            if margins(&other) == margins(&data)
                && (0..subjects).all(|r| !stays(r) || other.group[r] == data.group[r])
            {
                hits += f64::from(
                    naive_logrank(&other, groups as usize, trend).0 >= test.statistic - 1e-9,
                );
                total += 1.0;
            }
        }
        assert_close(test.p_value, hits / total, 1e-12);
    });
}

#[test]
fn a_sampled_p_value_estimates_the_exact_one() {
    for_cases(8, |random| {
        let data = Data::random(random, 24, 2);
        let p = |p_method| data.test(&LogrankOptions { p_method, ..Default::default() }).p_value;
        let exact = p(PMethod::Exact);
        // This is four standard errors of 10,000 draws.
        assert_close(p(PMethod::Permutation), exact, 0.04 * ((1.0 - exact) / exact).sqrt());
    });
    let sampled = LogrankOptions { p_method: PMethod::Permutation, ..Default::default() };
    assert_eq!(Data::deaths(36, 18).test(&sampled).p_value, 1e-4);
    // Two of the 9,075,135,300 arrangements are as extreme.
    assert_close(
        Data::deaths(36, 18).test(&Default::default()).p_value * 9_075_135_300.0,
        2.0,
        0.25,
    );
}

#[test]
fn row_order_time_unit_and_group_codes_do_not_matter() {
    for_cases(60, |random| {
        let (groups, weights) =
            (random.random_range(2..4), Weights::VARIANTS[random.random_range(0..4)]);
        let data = Data::random(random, 40, groups);
        let mut rows: Vec<usize> = (0..40).collect();
        rows.shuffle(random);
        let mut other = data.rows(&rows);
        other.time.iter_mut().chain(&mut other.entry).for_each(|time| *time *= 1e-11);
        other.group.iter_mut().chain(&mut other.strata).for_each(|code| *code = 7 - 1000 * *code);
        let options = LogrankOptions { weights, permutations: 999, ..Default::default() };
        let (a, b) = (data.test(&options), other.test(&options));
        assert_all_close(&[a.statistic, a.p_value], &[b.statistic, b.p_value], 1e-11);
    });
}

#[test]
fn threads_do_not_matter() {
    for_cases(4, |random| {
        let (large, small) = (Data::random(random, 90_000, 3), Data::random(random, 40, 2));
        for data in [&large, &small] {
            assert_thread_free(|ctx| logrank(ctx, data.view(), &data.group, &Default::default()));
        }
        let unstratified = Survival { strata: &[], ..large.view() };
        assert_thread_free(|ctx| {
            kaplan_meier(ctx, unstratified, &large.group, &Default::default())
        });
    });
}

#[test]
fn summaries_match_a_worked_case() {
    // The curve is 4/5 from 2, 8/15 from 6 and 4/15 from 8, and ends at 10.
    let data = Data::of(&["2 4+ 6 8 10+"]);
    let options = KaplanMeierOptions {
        quantiles: vec![0.2, 0.6, 0.9],
        times: vec![0.0, 6.0, 7.0, 11.0],
        ..Default::default()
    };
    let fit = kaplan_meier(&ctx(), data.view(), &[], &options).unwrap();
    assert_all_close(&fit.quantiles.time, &[4.0, 8.0, f64::NAN], 0.0);
    assert_all_close(&fit.at_times.survival, &[1.0, 8.0 / 15.0, 8.0 / 15.0, f64::NAN], 1e-15);
    assert_eq!(fit.at_times.n_risk, [5, 3, 2, 0]);
    assert_all_close(
        &[fit.restricted_means.mean[0], fit.medians.follow_up[0]],
        &[6.8, 10.0],
        1e-15,
    );
}

#[test]
fn numbers_at_risk_at_any_time_allow_for_late_entry() {
    for_cases(60, |random| {
        let data = Data { strata: Vec::new(), ..Data::random(random, 30, 1) };
        let times: Vec<f64> = data.time.iter().flat_map(|time| [*time, time - 0.5]).collect();
        let expected: Vec<usize> =
            times.iter().map(|&time| data.at_risk(time, 0).count()).collect();
        let fit = kaplan_meier(
            &ctx(),
            data.view(),
            &[],
            &KaplanMeierOptions { times, ..Default::default() },
        );
        assert_eq!(fit.unwrap().at_times.n_risk, expected);
    });
}
