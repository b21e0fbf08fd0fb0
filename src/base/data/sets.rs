//! Lists of genes.

use std::ops::Range;

use super::names::Names;
use crate::base::runtime::context::Context;
use crate::base::runtime::error::{Result, ensure};

/// Several sets of indices, stored end to end.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sets {
    /// The first set's members, then the second's, and so on.
    pub members: Vec<usize>,
    /// How many members each set has.
    pub sizes: Vec<usize>,
}

impl Sets {
    /// Each set's members.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[usize]> {
        let mut rest = self.members.as_slice();
        self.sizes.iter().map(move |&size| {
            let (set, later) = rest.split_at(size);
            rest = later;
            set
        })
    }

    /// For each gene, the share of the sets that hold it. No set may repeat a gene.
    pub(crate) fn frequency(&self, ctx: &Context, genes: usize) -> Result<Vec<f64>> {
        let mut frequency: Vec<f64> = ctx.zeros(genes, "the genes' frequencies")?;
        self.members.iter().for_each(|&gene| frequency[gene] += 1.0);
        frequency.iter_mut().for_each(|count| *count /= self.sizes.len() as f64);
        Ok(frequency)
    }

    pub(crate) fn validate(&self, argument: &str) -> Result<()> {
        ensure_total(&self.sizes, self.members.len(), argument)
    }
}

fn ensure_total(sizes: &[usize], members: usize, argument: &str) -> Result<()> {
    let total = sizes.iter().fold(0_usize, |total, &size| total.saturating_add(size));
    ensure!(
        total == members,
        "{argument}: the sizes add up to {total}, not to the {members} members"
    );
    Ok(())
}

impl<S: AsRef<[usize]>> FromIterator<S> for Sets {
    fn from_iter<I: IntoIterator<Item = S>>(sets: I) -> Self {
        let mut all = Self::default();
        for set in sets {
            all.members.extend(set.as_ref());
            all.sizes.push(set.as_ref().len());
        }
        all
    }
}

/// Several lists of names, stored end to end: gene sets, signatures, or the columns of a table.
#[derive(Debug, Clone, Copy, Default)]
pub struct NameSets<'a> {
    /// The first list's names, then the second's, and so on. An empty name is missing.
    pub members: Names<'a>,
    /// How many names each list has.
    pub sizes: &'a [usize],
    /// Optional names of the lists.
    pub labels: Names<'a>,
}

impl<'a> NameSets<'a> {
    /// Lists without labels.
    pub fn new(members: impl Into<Names<'a>>, sizes: &'a [usize]) -> Self {
        Self { members: members.into(), sizes, labels: Names::default() }
    }

    /// Where each list lies among the members.
    pub(crate) fn spans(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        let mut end = 0;
        self.sizes.iter().map(move |&size| {
            end += size;
            end - size..end
        })
    }

    pub(crate) fn validate(&self, argument: &str) -> Result<()> {
        let (lists, labels) = (self.sizes.len(), self.labels.len());
        ensure!(
            labels == 0 || labels == lists,
            "{argument}: has {lists} lists but {labels} labels"
        );
        ensure_total(self.sizes, self.members.len(), argument)
    }
}
