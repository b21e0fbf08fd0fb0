//! Single linkage by SLINK (Sibson 1973), which reads each row of distances once and keeps none.

use super::merges::Merge;
use crate::{Context, Result};

/// A distance followed by its two items, so that ties are ordered and the tree is unique.
type Link = u128;

const NONE: Link = Link::MAX;
const SIGN: u64 = 1 << 63;

#[inline(always)]
fn link(distance: f64, a: usize, b: usize) -> Link {
    let bits = (distance + 0.0).to_bits();
    let ordered = bits ^ (((bits as i64 >> 63) as u64) | SIGN);
    Link::from(ordered) << 64 | Link::from((a as u64) << 32 | b as u64)
}

fn merge(link: Link) -> Merge {
    let ordered = (link >> 64) as u64;
    let height = f64::from_bits(if ordered >= SIGN { ordered ^ SIGN } else { !ordered });
    Merge { items: [(link >> 32) as u32 as usize, link as u32 as usize], height }
}

/// The tree of the items inserted so far, from the last item to the first.
pub(crate) struct Slink {
    /// The link by which each item first meets a lower-numbered one.
    level: Vec<Link>,
    /// The lowest-numbered item of the cluster that it then joins.
    pointer: Vec<u32>,
    nearest: Vec<Link>,
}

impl Slink {
    pub fn new(ctx: &Context, items: usize) -> Result<Self> {
        let (level, pointer) = (ctx.zeros(items, "the tree")?, ctx.zeros(items, "the tree")?);
        Ok(Self { level, pointer, nearest: ctx.zeros(items, "the tree")? })
    }

    /// Adds an item, given its distances to all later ones.
    pub fn insert(&mut self, item: usize, distances: &[f64]) {
        let items = item + 1 + distances.len();
        let (level, pointer) = (&mut self.level[..items], &mut self.pointer[..items]);
        let nearest = &mut self.nearest[..items];
        (level[item], pointer[item]) = (NONE, item as u32);
        for (other, &distance) in (item + 1..items).zip(distances) {
            nearest[other] = link(distance, item, other);
        }
        for other in (item + 1..items).rev() {
            let next = pointer[other] as usize;
            let mut higher = nearest[other];
            if higher <= level[other] {
                std::mem::swap(&mut higher, &mut level[other]);
                pointer[other] = item as u32;
            }
            if higher < nearest[next] {
                nearest[next] = higher;
            }
        }
        for other in item + 1..items {
            if level[other] >= level[pointer[other] as usize] {
                pointer[other] = item as u32;
            }
        }
    }

    pub fn into_merges(mut self) -> Vec<Merge> {
        self.level[1..].sort_unstable();
        self.level[1..].iter().copied().map(merge).collect()
    }
}
