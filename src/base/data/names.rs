//! Optional names of genes, samples and classes.

use std::collections::HashMap;
use std::fmt;

use crate::base::runtime::context::Context;

/// Names kept elsewhere and read on demand, so that a call which never looks at them pays nothing.
pub(crate) trait NameSource: Sync {
    fn len(&self) -> usize;
    fn get(&self, index: usize) -> &[u8];
}

/// A borrowed list of names; empty when there are none. Made from a slice of `String` or `&str`.
#[derive(Clone, Copy)]
pub struct Names<'a>(Source<'a>);

#[derive(Clone, Copy)]
enum Source<'a> {
    Owned(&'a [String]),
    Borrowed(&'a [&'a str]),
    Bytes(&'a [&'a [u8]]),
    Foreign(&'a dyn NameSource),
}

impl<'a> Names<'a> {
    pub(crate) fn foreign(source: &'a dyn NameSource) -> Self {
        Self(Source::Foreign(source))
    }

    pub(crate) fn of_bytes(names: &'a [&'a [u8]]) -> Self {
        Self(Source::Bytes(names))
    }

    pub(crate) fn len(self) -> usize {
        match self.0 {
            Source::Owned(names) => names.len(),
            Source::Borrowed(names) => names.len(),
            Source::Bytes(names) => names.len(),
            Source::Foreign(names) => names.len(),
        }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub(crate) fn get(self, index: usize) -> &'a [u8] {
        match self.0 {
            Source::Owned(names) => names[index].as_bytes(),
            Source::Borrowed(names) => names[index].as_bytes(),
            Source::Bytes(names) => names[index],
            Source::Foreign(names) => names.get(index),
        }
    }

    pub(crate) fn iter(self) -> impl ExactSizeIterator<Item = &'a [u8]> {
        (0..self.len()).map(move |index| self.get(index))
    }

    pub(crate) fn text(self, index: usize) -> String {
        String::from_utf8_lossy(self.get(index)).into_owned()
    }

    /// The names at these positions; none if there are no names.
    pub(crate) fn texts(self, positions: &[usize]) -> Vec<String> {
        positions.iter().filter(|_| !self.is_empty()).map(|&at| self.text(at)).collect()
    }

    /// The name in quotes, for a message.
    pub(crate) fn quote(self, index: usize) -> String {
        format!("{:?}", self.text(index))
    }

    /// Where each name first occurs. An empty name is missing, and so matches nothing.
    pub(crate) fn first_positions(self) -> HashMap<&'a [u8], usize> {
        let mut positions = HashMap::with_capacity(self.len());
        for (index, name) in self.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            positions.entry(name).or_insert(index);
        }
        positions
    }
}

impl fmt::Debug for Names<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter().map(String::from_utf8_lossy)).finish()
    }
}

impl Context<'_> {
    /// For messages: `gene 3`, or `gene 3 ("TP53")` when there are names.
    pub(crate) fn describe(&self, noun: &str, names: Names, index: usize) -> String {
        let position = self.position(index);
        if index < names.len() {
            format!("{noun} {position} ({})", names.quote(index))
        } else {
            format!("{noun} {position}")
        }
    }
}

impl Default for Names<'_> {
    fn default() -> Self {
        Self(Source::Borrowed(&[]))
    }
}

impl<'a> From<&'a [String]> for Names<'a> {
    fn from(names: &'a [String]) -> Self {
        Self(Source::Owned(names))
    }
}

impl<'a> From<&'a Vec<String>> for Names<'a> {
    fn from(names: &'a Vec<String>) -> Self {
        Self(Source::Owned(names))
    }
}

impl<'a> From<&'a [&'a str]> for Names<'a> {
    fn from(names: &'a [&'a str]) -> Self {
        Self(Source::Borrowed(names))
    }
}

impl<'a, const N: usize> From<&'a [&'a str; N]> for Names<'a> {
    fn from(names: &'a [&'a str; N]) -> Self {
        Self(Source::Borrowed(names))
    }
}
