use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use markerstat::cluster::{
    ConsensusOptions, Linkage, TreeOptions, cluster_tree, consensus_clusters,
    highly_connected_edges,
};
use markerstat::stability::stability;
use markerstat::{ErrorKind, MISSING, Matrix, Sets};

use crate::support::*;

#[test]
fn progress_runs_on_the_calling_thread_and_can_cancel() {
    for_cases(1, |random| {
        let x = normals(random, 50, 100);
        let endless = ConsensusOptions { resamples: 1 << 40, ..Default::default() };
        let (caller, calls) = (std::thread::current().id(), AtomicUsize::new(0));
        for allowed in [0, 1, 5] {
            calls.store(0, Relaxed);
            let progress = |done: f64| {
                assert!((0.0..1.0).contains(&done) && std::thread::current().id() == caller);
                calls.fetch_add(1, Relaxed) < allowed
            };
            let ctx = ctx().with_threads(3).with_progress(&progress);
            let error = consensus_clusters(&ctx, x.view().into(), &endless).unwrap_err();
            assert_eq!((error.kind(), calls.load(Relaxed)), (ErrorKind::Cancelled, allowed + 1));
        }
    });
}

#[test]
fn progress_is_paced_only_rises_and_ends_at_one() {
    for_cases(1, |random| {
        let (x, shares) = (normals(random, 1000, 60), Mutex::new(Vec::new()));
        let progress = |done: f64| {
            shares.lock().unwrap().push(done);
            true
        };
        let ctx = ctx().with_progress(&progress);
        // The second call starts afresh.
        for _ in 0..2 {
            let start = Instant::now();
            let options = ConsensusOptions { resamples: 100, references: 19, ..Default::default() };
            consensus_clusters(&ctx, x.view().into(), &options).unwrap();
            // This bound holds however slow the machine is.
            let most = 2 + start.elapsed().as_millis() as usize / 25;
            let shares = std::mem::take(&mut *shares.lock().unwrap());
            assert!((2..=most).contains(&shares.len()) && shares.is_sorted(), "{shares:?}");
            assert_eq!(shares.iter().position(|&done| done == 1.0), Some(shares.len() - 1));
        }
    });
}

#[test]
fn a_ceiling_takes_threads_away_before_it_refuses() {
    for_cases(1, |random| {
        let options = ConsensusOptions { resamples: 16, references: 0, ..Default::default() };
        let under = |x: Matrix, bytes: usize, threads: usize| {
            consensus_clusters(&ctx().with_memory_limit(bytes).with_threads(threads), x, &options)
        };
        // Each thread's counts take 3.8 MB, and the rest of the call as much again.
        let x = normals(random, 10, 400);
        let free = under(x.view().into(), 0, 1).unwrap();
        assert_eq!(under(x.view().into(), 12_000_000, 8).unwrap().consensus, free.consensus);
        let x = normals(random, 10, 2800);
        for threads in [1, 8] {
            let error = under(x.view().into(), 200_000_000, threads).unwrap_err();
            assert!(error.to_string().contains("376.2 MB of memory, above the ceiling"), "{error}");
        }
    });
}

#[test]
fn numbers_that_lie_far_apart_size_no_working_memory() {
    let ids = [7157, 1956, 100_287_102];
    let (vertices, to) = (ids[2] + 1, [ids[1], ids[2], ids[0]]);
    let only_the_result = ctx().with_memory_limit(4 * vertices + 1000);
    let found =
        highly_connected_edges(&only_the_result, vertices, &ids, &to, &Default::default()).unwrap();
    assert_eq!((ids.map(|id| found.cluster[id]), found.cluster[0]), ([1; 3], MISSING));

    let agreement = |[a, b, c]: [usize; 3]| {
        let sets = Sets { members: vec![a, b, c, a, a], sizes: vec![2, 3] };
        format!(
            "{:?}",
            stability(&ctx().with_memory_limit(10_000), &sets, vertices, &Default::default())
                .unwrap()
        )
    };
    assert_eq!(agreement(ids), agreement([0, 1, 2]));
}

#[test]
fn a_tree_too_large_for_the_ceiling_names_its_size_at_once() {
    let values: Vec<f64> = (0..65_537).map(f64::from).collect();
    let x = Matrix::row_major(&values, 1, values.len()).unwrap();
    let error =
        cluster_tree(&ctx().with_memory_limit(1 << 30), x, &TreeOptions::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
    assert!(error.to_string().contains("65537 items would take 17.2 GB"), "{error}");
}

#[test]
fn single_linkage_holds_no_distance_matrix() {
    for_cases(1, |random| {
        let (x, ctx) = (normals(random, 5, 2000), ctx().with_memory_limit(4 << 20));
        let tree = |linkage| {
            cluster_tree(&ctx, x.view().into(), &TreeOptions { linkage, ..Default::default() })
        };
        assert_eq!(tree(Linkage::Single).unwrap().height.len(), 1999);
        assert_eq!(tree(Linkage::Average).unwrap_err().kind(), ErrorKind::OutOfMemory);
    });
}

#[test]
fn a_context_can_move_to_another_thread_and_errors_have_codes() {
    let (ctx, x) = (ctx(), [1.0, f64::INFINITY]);
    let filter = move || {
        markerstat::prepare::filter_genes(
            &ctx,
            markerstat::Matrix::row_major(&x, 1, 2)?,
            &Default::default(),
        )
    };
    let error = std::thread::spawn(filter).join().unwrap().unwrap_err();
    assert_eq!((error.code(), error.argument()), (markerstat::ErrorCode::InfiniteValue, "x"));
}
