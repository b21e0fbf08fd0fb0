//! One data set drawn from a Boolean model, for the studies that draw many.

use crate::base::data::samples::Classes;
use crate::simulate::{ExpressionModel, ExpressionOptions, simulate_expression};
use crate::{Context, Labels, Matrix, Result, Values};

pub(crate) struct Synthetic {
    values: Vec<f64>,
    genes: usize,
    class: Vec<i32>,
}

impl Synthetic {
    /// Empty `samples` means the model's.
    pub fn draw(
        ctx: &Context,
        model: &ExpressionModel,
        samples: &[usize],
        label_noise: f64,
        seed: u64,
    ) -> Result<Self> {
        let options = ExpressionOptions { samples: samples.to_vec(), label_noise, seed };
        let [first, second] = options.sizes(model)?;
        let len = model.genes.saturating_mul(first.saturating_add(second));
        let mut values = ctx.zeros(len, "a simulated data set")?;
        let class = simulate_expression(ctx, model, &mut values, &options)?.label;
        Ok(Self { values, genes: model.genes, class })
    }

    pub fn x(&self) -> Result<Matrix<'_>> {
        Matrix::column_major(&self.values, self.genes, self.class.len())
            .map(|x| x.with_values(Values::AsIs))
    }

    pub fn labels(&self) -> Labels<'_> {
        Labels::new(&self.class)
    }

    pub fn classes(&self, ctx: &Context) -> Result<Classes> {
        Ok(Classes::matched(ctx, &self.x()?, self.labels())?.0)
    }
}
