//! The one rule by which two lists of samples, or of genes, are paired.

use std::collections::{HashMap, HashSet};

use strum::{Display, EnumString, VariantArray};

use super::names::Names;
use super::sets::NameSets;
use crate::base::runtime::context::Context;
use crate::base::runtime::context::begin;
use crate::base::runtime::error::{Result, ensure, invalid};

/// What a list names. It changes only the words of messages.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[repr(i32)]
pub enum Named {
    /// Samples or subjects.
    #[default]
    Sample,
    /// Genes.
    Gene,
}

/// Settings of [`match_names`].
#[derive(Debug, Clone, Default)]
pub struct MatchOptions {
    /// What the lists name. Default: samples.
    pub named: Named,
}

/// The pairs of equal names, in the order of the first list.
#[derive(Debug, Clone, PartialEq)]
pub struct Matches {
    /// Each pair's position in the first list.
    pub first: Vec<usize>,
    /// Its position in the second.
    pub second: Vec<usize>,
}

/// Pairs the names of two lists.
///
/// This is how every analysis pairs what has names. An empty name has no partner. A shared name may
/// repeat only if the shared names stand in the same order in both lists. Lists with no name in
/// common are refused, unless one just numbers its rows, and so are lists that would match far
/// better but for letter case or punctuation. The lists' labels stand for them in messages.
pub fn match_names(ctx: &Context, lists: NameSets, options: &MatchOptions) -> Result<Matches> {
    begin!(ctx);
    lists.validate("lists")?;
    ensure!(lists.sizes.len() == 2, "lists: has {} lists, but 2 are matched", lists.sizes.len());
    let labels = [0, 1].map(|list| match lists.labels.is_empty() {
        true => ["first", "second"][list].to_owned(),
        false => lists.labels.text(list),
    });
    let members = ctx.collect(lists.members.iter(), "the names")?;
    let (first, second) = members.split_at(lists.sizes[0]);
    let [wanted, given] = [(&labels[0], first), (&labels[1], second)]
        .map(|(label, names)| Side::new(label, Names::of_bytes(names), names.len()));
    let partners = pair(ctx, options.named, wanted, given)?;
    Ok(Matches {
        first: ctx.collect((0..first.len()).filter(|&at| partners[at].is_some()), "the names")?,
        second: ctx.collect(partners.into_iter().flatten(), "the names")?,
    })
}

/// One of two lists that are paired.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub argument: &'a str,
    /// Empty if the list has no names.
    pub names: Names<'a>,
    pub len: usize,
}

impl<'a> Side<'a> {
    pub fn new(argument: &'a str, names: Names<'a>, len: usize) -> Self {
        Self { argument, names, len }
    }

    /// Whether the names are those that a table, or some rows of one, gets by default.
    fn numbers_rows(&self) -> bool {
        let number = |name: &[u8]| std::str::from_utf8(name).ok()?.parse::<usize>().ok();
        let last = self.names.iter().try_fold(0, |last, name| number(name).filter(|&n| n > last));
        last.is_some_and(|last| last <= 10 * self.len)
    }
}

/// The partner in `given` of each of `wanted`: by name if both have names, else by position.
pub(crate) fn pair(
    ctx: &Context,
    noun: Named,
    wanted: Side,
    given: Side,
) -> Result<Vec<Option<usize>>> {
    let first = wanted.argument;
    let second = given.argument;
    let named = given.names.len();
    ensure!(
        named == 0 || named == given.len,
        "{second}: has {} entries but {named} {noun} names",
        given.len
    );
    let by_position = || {
        ensure!(
            wanted.len == given.len,
            Unpaired,
            "{second}: has {} entries, but {first} has {} {noun}s; name the {noun}s of both to \
             match them by name",
            given.len,
            wanted.len
        );
        ctx.collect((0..given.len).map(Some), "the partners")
    };
    if wanted.names.is_empty() || named == 0 || wanted.names.iter().eq(given.names.iter()) {
        return by_position();
    }
    let places = given.names.first_positions();
    let mut partners =
        ctx.collect(wanted.names.iter().map(|name| places.get(name).copied()), "the partners")?;
    let shared = partners.iter().flatten().count();
    if 2 * shared < wanted.len.min(given.len) {
        ensure_spelled_alike(noun, wanted, given)?;
    }
    if shared == 0 {
        if wanted.len == given.len && (wanted.numbers_rows() || given.numbers_rows()) {
            return by_position();
        }
        return Err(nothing_in_common(noun, wanted, given));
    }

    let own_places = wanted.names.first_positions();
    let in_both = |side: Side, other: &HashMap<&[u8], usize>| {
        ctx.collect((0..side.len).filter(|&at| other.contains_key(side.names.get(at))), "the names")
    };
    let (own, others) = (in_both(wanted, &places)?, in_both(given, &own_places)?);
    if own.iter().map(|&at| wanted.names.get(at)).eq(others.iter().map(|&at| given.names.get(at))) {
        own.iter().zip(others).for_each(|(&at, other)| partners[at] = Some(other));
        return Ok(partners);
    }
    for (side, shared, places) in [(wanted, own, own_places), (given, others, places)] {
        for at in shared {
            let earlier = places[side.names.get(at)];
            ensure!(
                earlier == at,
                Unpaired,
                "{}: the {noun} name {} is repeated, at {} and {}, so {noun}s cannot be matched by \
                 name; keep one of them, or remove the names to match by position",
                side.argument,
                side.names.quote(at),
                ctx.position(earlier),
                ctx.position(at)
            );
        }
    }
    Ok(partners)
}

pub(crate) fn nothing_in_common(noun: Named, wanted: Side, given: Side) -> crate::Error {
    let (first, second) = (wanted.argument, given.argument);
    invalid!(
        Unpaired,
        "{first} and {second} have no {noun} name in common: {first} has names like {}, {second} like {}",
        wanted.names.quote(0),
        given.names.quote(0)
    )
}

/// Refuses two lists of which more names match but for their spelling than match as they are. A few
/// do by chance: the gene C3 is spelled alike in human and mouse.
pub(crate) fn ensure_spelled_alike(noun: Named, wanted: Side, given: Side) -> Result<()> {
    let exact = given.names.first_positions();
    let (found, lacking): (Vec<_>, Vec<_>) =
        wanted.names.first_positions().into_iter().partition(|(name, _)| exact.contains_key(name));
    if lacking.len() <= found.len() {
        return Ok(());
    }
    let mut loose: HashMap<Vec<u8>, usize> = HashMap::new();
    given.names.iter().zip(0..).for_each(|(name, at)| _ = loose.entry(folded(name)).or_insert(at));
    let near: HashSet<(usize, usize)> =
        lacking.iter().filter_map(|&(name, at)| Some((at, *loose.get(&folded(name))?))).collect();
    let Some(&(own, other)) = near.iter().min().filter(|_| near.len() > found.len()) else {
        return Ok(());
    };
    let cause = match wanted.names.get(own).eq_ignore_ascii_case(given.names.get(other)) {
        true if noun == Named::Gene => {
            "letter case, as mouse and human symbols do; map them through a table of orthologues"
        }
        true => "letter case",
        false => {
            "punctuation, which R changes in headings unless it reads with check.names = FALSE"
        }
    };
    Err(invalid!(
        Unpaired,
        "{} and {} spell {} {noun} names differently, such as {} and {}: they differ in {cause}",
        wanted.argument,
        given.argument,
        near.len(),
        wanted.names.quote(own),
        given.names.quote(other)
    ))
}

/// A name without its letter case, its kind of punctuation, or the X that R puts before a digit.
fn folded(name: &[u8]) -> Vec<u8> {
    let name = match name {
        [b'X', rest @ ..] if rest.first().is_some_and(u8::is_ascii_digit) => rest,
        _ => name,
    };
    let fold = |byte: &u8| match byte.is_ascii_punctuation() || *byte == b' ' {
        true => b'.',
        false => byte.to_ascii_lowercase(),
    };
    name.iter().map(fold).collect()
}
