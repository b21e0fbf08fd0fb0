//! The moments of genes from their stored entries alone. The zeros are added at the end, all at once.

use bytemuck::Zeroable;

use super::summary::Moments;
use crate::base::data::entries::end_to_end;
use crate::base::data::matrix::{Matrix, stored};
use crate::base::data::sparse::Sparse;
use crate::base::numeric::sort::Keyed;
use crate::base::runtime::context::Context;
use crate::base::runtime::error::Result;

/// Large classes are cut into parts, about this many in all, for the threads to share.
const PARTS: usize = 16;
/// A part has at least this many entries for each gene's sums that it needs.
const LEAST_ENTRIES: usize = 64;

/// The running sums of some entries, about the first of them. Two fill a cache line.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(32))]
pub(super) struct Sums {
    origin: f64,
    sum: f64,
    squares: f64,
    count: u32,
    detected: u32,
}

impl Sums {
    #[inline(always)]
    fn add(&mut self, value: f64, zero: f64) {
        self.origin = if self.count == 0 { value } else { self.origin };
        let deviation = value - self.origin;
        self.sum += deviation;
        self.squares += deviation * deviation;
        self.count += 1;
        self.detected += u32::from(value > zero);
    }

    /// With as many zeros as make `present` values.
    #[inline]
    fn moments(&self, present: usize, zero: f64) -> Moments {
        let count = f64::from(self.count);
        let offset = self.sum / count.max(1.0);
        let squares = (self.squares - self.sum * offset).abs();
        let entries =
            Moments { count, origin: self.origin, offset, squares, detected: self.detected.into() };
        Moments { count: present as f64 - count, origin: zero, ..Moments::default() }
            .merged(&entries)
    }
}

/// Every gene's sums, from one pass down compressed columns.
pub(super) struct ColumnSums(Vec<Part>);

struct Part {
    class: usize,
    samples: usize,
    sums: Vec<Sums>,
    missing: Vec<u32>,
}

impl ColumnSums {
    pub fn new(ctx: &Context, x: &Matrix, sparse: &Sparse, classes: &[Vec<usize>]) -> Result<Self> {
        let samples: usize = classes.iter().map(Vec::len).sum();
        let size =
            samples.div_ceil((sparse.len() / (LEAST_ENTRIES * sparse.length)).clamp(1, PARTS));
        let mut parts = ctx.reserve(classes.len() + 2 * PARTS, "the class moments")?;
        for (class, columns) in classes.iter().enumerate() {
            parts.extend(columns.chunks(size.max(1)).map(|columns| (class, columns)));
        }
        ctx.admit::<Sums>(parts.len().saturating_mul(sparse.length), "the class moments")?;
        let (zero, logs) = (x.zero(), x.logs());
        let of_part = |ctx: &Context, part: usize| {
            let (class, columns): (usize, &[usize]) = parts[part];
            let mut sums: Vec<Sums> = ctx.zeros(sparse.length, "the class moments")?;
            let mut missing: Vec<u32> = ctx.zeros(sparse.length, "the class moments")?;
            let line = |column: usize| sparse.line(stored(x.shown_columns(), column));
            for (place, &column) in columns.iter().enumerate() {
                if place % 256 == 255 {
                    ctx.poll(0.0)?;
                }
                columns
                    .get(place + 1)
                    .into_iter()
                    .for_each(|&next| sparse.prefetch(line(next).start));
                let mut add = |gene: usize, value: f64| match value.is_nan() {
                    true => missing[gene] += 1,
                    false => sums[gene].add(value, zero),
                };
                match logs.get(column) {
                    Some(scale) => {
                        sparse.visit(line(column), |gene, count| add(gene, scale.apply(count)))
                    }
                    None => sparse.visit(line(column), add),
                }
            }
            Ok(Part { class, samples: columns.len(), sums, missing })
        };
        ctx.map(2 * sparse.len(), parts.len(), of_part).map(Self)
    }

    pub fn moments(&self, gene: usize, zero: f64, classes: &mut [Moments]) {
        classes.fill(Moments::default());
        for part in &self.0 {
            let own = part.sums[gene].moments(part.samples - part.missing[gene] as usize, zero);
            classes[part.class] = classes[part.class].merged(&own);
        }
    }
}

/// What is needed to sum compressed rows, one at a time.
pub(super) struct RowSums<'a> {
    classes: &'a [Vec<usize>],
    pub columns: Vec<usize>,
    class_of: Vec<u32>,
}

/// Each class's sums with its missing values, and its moments.
type Workspace = (Vec<(Sums, usize)>, Vec<Moments>);

impl<'a> RowSums<'a> {
    pub fn new(ctx: &Context, classes: &'a [Vec<usize>]) -> Result<Self> {
        let (columns, class_of) = end_to_end(ctx, classes)?;
        Ok(Self { classes, columns, class_of })
    }

    pub fn workspace(&self, ctx: &Context) -> Result<Workspace> {
        Ok((
            ctx.zeros(self.classes.len(), "the classes")?,
            ctx.zeros(self.classes.len(), "the classes")?,
        ))
    }

    pub fn moments<'w>(
        &self,
        (sums, moments): &'w mut Workspace,
        entries: &[Keyed],
        zero: f64,
    ) -> &'w [Moments] {
        sums.fill(Zeroable::zeroed());
        for entry in entries {
            let (sums, missing) = &mut sums[self.class_of[entry.item as usize] as usize];
            if entry.key.is_nan() { *missing += 1 } else { sums.add(entry.key, zero) }
        }
        for ((moments, (sums, missing)), class) in moments.iter_mut().zip(sums).zip(self.classes) {
            *moments = sums.moments(class.len() - *missing, zero);
        }
        moments
    }
}
