use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use markerstat::cluster::{Linkage, TreeOptions, cluster_tree};
use markerstat::{ErrorKind, Matrix};

use crate::support::*;

#[test]
fn progress_runs_on_the_calling_thread_and_can_cancel() {
    for_cases(1, |random| {
        let x = normals(random, 50, 900);
        let (caller, calls) = (std::thread::current().id(), AtomicUsize::new(0));
        for allowed in [0, 5, 25] {
            calls.store(0, Relaxed);
            let progress = |done: f64| {
                assert!((0.0..=1.0).contains(&done) && std::thread::current().id() == caller);
                calls.fetch_add(1, Relaxed) < allowed
            };
            let ctx = ctx().with_threads(3).with_progress(&progress);
            let error = cluster_tree(&ctx, x.view().into(), &TreeOptions::default()).unwrap_err();
            assert_eq!((error.kind(), calls.load(Relaxed)), (ErrorKind::Cancelled, allowed + 1));
        }
    });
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
