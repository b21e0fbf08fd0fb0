//! Lists of names as places in a universe of genes.

use std::collections::HashMap;

use crate::base::counts::Expression;
use crate::base::data::pairing::{Named, Side, ensure_spelled_alike};
use crate::base::runtime::error::ensure;
use crate::{Context, NameSets, Names, Result, Sets};

/// Lists per task.
const BLOCK: usize = 64;

/// The genes that count, each once.
pub(super) struct Universe<'a> {
    argument: &'a str,
    names: Names<'a>,
    /// Each name's first position.
    places: HashMap<&'a [u8], usize>,
}

impl<'a> Universe<'a> {
    pub fn new(argument: &'a str, names: Names<'a>) -> Result<Self> {
        let places = names.first_positions();
        ensure!(
            !places.is_empty(),
            "{argument}: is empty; give the genes that could have been selected"
        );
        Ok(Self { argument, names, places })
    }

    /// The names of the genes of a matrix that are analysed.
    pub fn names_of<'x>(
        ctx: &Context,
        argument: &str,
        expression: &Expression<'x>,
    ) -> Result<Vec<&'x [u8]>> {
        let names = expression.source().row_names();
        ensure!(!names.is_empty(), "{argument}: has no gene names");
        ctx.collect(expression.rows(ctx)?.into_iter().map(|row| names.get(row)), "the genes")
    }

    /// How many different genes there are.
    pub fn size(&self) -> usize {
        self.places.len()
    }

    /// The place of each of the universe's own names, repeats included; `None` for a missing one.
    pub fn own_places(&self) -> impl ExactSizeIterator<Item = Option<usize>> {
        self.names.iter().map(|name| self.places.get(name).copied())
    }

    /// Each list's genes, as ascending places.
    pub fn find(&self, ctx: &Context, lists: NameSets, argument: &str) -> Result<Sets> {
        lists.validate(argument)?;
        ensure!(!lists.members.is_empty(), "{argument}: is empty");
        let spans = ctx.collect(lists.spans(), "the sets")?;
        let blocks =
            ctx.map(50 * lists.members.len(), spans.len().div_ceil(BLOCK), |ctx, block| {
                let places = |span: &std::ops::Range<usize>| {
                    let known = span
                        .clone()
                        .filter_map(|at| self.places.get(lists.members.get(at)).copied());
                    let mut found = ctx.collect(known, "a set")?;
                    found.sort_unstable();
                    found.dedup();
                    Ok(found)
                };
                spans[block * BLOCK..].iter().take(BLOCK).map(places).collect::<Result<Vec<_>>>()
            })?;
        let found: Sets = blocks.iter().flatten().collect();
        if 2 * found.members.len() < lists.members.len() {
            let own = Side::new(argument, lists.members, lists.members.len());
            ensure_spelled_alike(
                Named::Gene,
                own,
                Side::new(self.argument, self.names, self.names.len()),
            )?;
        }
        ensure!(
            !found.members.is_empty(),
            "{argument}: none is in the universe: they have names like {}, and the universe like {}",
            lists.members.quote(0),
            self.names.quote(0)
        );
        Ok(found)
    }

    /// For each place, the lists that hold it.
    pub fn holders(&self, ctx: &Context, lists: &Sets) -> Result<Holders> {
        let mut starts: Vec<usize> = ctx.zeros(self.names.len() + 1, "the sets")?;
        lists.members.iter().for_each(|&place| starts[place] += 1);
        (1..starts.len()).for_each(|place| starts[place] += starts[place - 1]);
        let mut holders = ctx.zeros(lists.members.len(), "the sets")?;
        for (list, members) in lists.iter().enumerate() {
            for &place in members {
                starts[place] -= 1;
                holders[starts[place]] = list;
            }
        }
        Ok(Holders { lists: holders, starts })
    }
}

pub(super) struct Holders {
    lists: Vec<usize>,
    starts: Vec<usize>,
}

impl Holders {
    pub fn of(&self, place: usize) -> &[usize] {
        &self.lists[self.starts[place]..self.starts[place + 1]]
    }
}
