//! A tree of merges: its leaf order and its cuts.

use crate::base::runtime::context::begin;
use crate::base::runtime::error::ensure;
use crate::{Context, Result};

/// A hierarchical clustering of n items.
///
/// Nodes below n are items, and node n + s is the cluster that merge s made.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tree {
    /// The lower-numbered node of each merge.
    pub left: Vec<usize>,
    /// The higher-numbered node of each merge.
    pub right: Vec<usize>,
    /// The height of each merge. Centroid and median linkage can make it fall.
    pub height: Vec<f64>,
    /// The items in an order in which no branches cross.
    pub order: Vec<usize>,
}

/// The joining of the clusters that hold two items.
#[derive(Clone, Copy)]
pub(crate) struct Merge {
    pub items: [usize; 2],
    pub height: f64,
}

/// A node's root in a union-find forest. Halves the path on its way.
pub(crate) fn root(parent: &mut [u32], mut node: u32) -> u32 {
    while parent[node as usize] != node {
        parent[node as usize] = parent[parent[node as usize] as usize];
        node = parent[node as usize];
    }
    node
}

impl Tree {
    pub(crate) fn from_merges(merges: &[Merge]) -> Self {
        let items = merges.len() + 1;
        let nodes = || Vec::with_capacity(items);
        let height = merges.iter().map(|merge| merge.height).collect();
        let mut tree = Self { left: nodes(), right: nodes(), height, order: nodes() };
        let mut parent: Vec<u32> = (0..2 * items as u32 - 1).collect();
        for (step, merge) in merges.iter().enumerate() {
            let [a, b] = merge.items.map(|item| root(&mut parent, item as u32) as usize);
            [parent[a], parent[b]] = [(items + step) as u32; 2];
            tree.left.push(a.min(b));
            tree.right.push(a.max(b));
        }
        let mut pending = vec![2 * items - 2];
        while let Some(node) = pending.pop() {
            match node.checked_sub(items) {
                Some(step) => pending.extend([tree.right[step], tree.left[step]]),
                None => tree.order.push(node),
            }
        }
        tree
    }

    /// The number of items, after checking that the merges make a tree.
    fn checked_items(&self, ctx: &Context) -> Result<usize> {
        let merges = self.height.len();
        ensure!(
            merges > 0 && self.left.len() == merges && self.right.len() == merges,
            "tree: needs two nodes and a height for each of one or more merges"
        );
        let mut used: Vec<bool> = ctx.zeros(2 * merges, "the tree")?;
        for step in 0..merges {
            for node in [self.left[step], self.right[step]] {
                ensure!(
                    node <= merges + step && !std::mem::replace(&mut used[node], true),
                    "tree: merge {} joins a node that is not made yet or already joined",
                    ctx.position(step)
                );
            }
        }
        Ok(merges + 1)
    }
}

/// Settings of [`cut_tree`].
#[derive(Debug, Clone)]
pub struct CutOptions {
    /// The number of clusters. Default: 2.
    pub k: usize,
    /// Unless NaN (the default), cut before the first merge above this height and ignore `k`.
    pub height: f64,
}

impl Default for CutOptions {
    fn default() -> Self {
        Self { k: 2, height: f64::NAN }
    }
}

/// Each item's cluster, numbered from 1 in order of first appearance.
///
/// The cut goes by merge order, so it gives exactly k clusters even with ties or inversions.
pub fn cut_tree(ctx: &Context, tree: &Tree, options: &CutOptions) -> Result<Vec<i32>> {
    begin!(ctx);
    let items = tree.checked_items(ctx)?;
    let k = options.k;
    let kept = if options.height.is_nan() {
        ensure!(
            (1..=items).contains(&k),
            "k: is {k}, but {items} items make 1 to {items} clusters"
        );
        items - k
    } else {
        tree.height.iter().take_while(|&&height| height <= options.height).count()
    };
    let mut root = ctx.collect(0..items + kept, "the tree")?;
    for step in (0..kept).rev() {
        root[tree.left[step]] = root[items + step];
        root[tree.right[step]] = root[items + step];
    }
    let mut numbers = ctx.zeros::<i32>(items + kept, "the tree")?;
    let mut clusters = 0;
    let numbered = root[..items].iter().map(|&root| {
        if numbers[root] == 0 {
            clusters += 1;
            numbers[root] = clusters;
        }
        numbers[root]
    });
    ctx.collect(numbered, "the clusters")
}
