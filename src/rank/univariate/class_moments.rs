//! The scores that follow from one gene's class moments.

use crate::base::numeric::moments::Moments;
use crate::rank::score::{GeneStatus, Null, Score};

/// A one-way analysis of variance over the classes in which the gene has values.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Anova {
    /// The signed root of the between-class sum of squares for two classes, else the mean square.
    signal: f64,
    signed: bool,
    between_df: f64,
    pub within_df: f64,
    /// The pooled variance.
    pub variance: f64,
    pub effect: f64,
    pub status: GeneStatus,
}

impl Anova {
    /// A contrast for two classes, else the omnibus comparison.
    pub fn of(classes: &[Moments]) -> Self {
        if classes.len() == 2 { Self::contrast(classes) } else { Self::omnibus(classes) }
    }

    pub fn between_squares(&self) -> f64 {
        if self.signed { self.signal * self.signal } else { self.signal * self.between_df }
    }

    /// The comparison of two classes, whose effect is the difference of their means.
    pub fn contrast(classes: &[Moments]) -> Self {
        let (first, second) = (&classes[0], &classes[1]);
        let effect = difference(first, second);
        let signal = effect * (first.count * second.count / (first.count + second.count)).sqrt();
        Self { signal, signed: true, effect, ..Self::pooled(classes) }
    }

    /// The comparison of any number of classes, whose effect is the share of variance between them.
    pub fn omnibus(classes: &[Moments]) -> Self {
        let pooled = Self::pooled(classes);
        let Some(base) = classes.iter().find(|class| class.count > 0.0) else {
            return Self { effect: f64::NAN, ..pooled };
        };
        let total = pooled.within_df + pooled.between_df + 1.0;
        let grand =
            classes.iter().map(|class| class.count * class.minus(base)).sum::<f64>() / total;
        let between: f64 =
            classes.iter().map(|class| class.count * (class.minus(base) - grand).powi(2)).sum();
        let effect = between / (between + pooled.variance * pooled.within_df);
        Self { signal: between / pooled.between_df, effect, ..pooled }
    }

    /// The test of a linear model, from the squares and degrees of freedom that it explains and
    /// leaves. It is a contrast if there is a `slope`. `size` is the gene's uncentred sum of squares.
    pub fn fitted(between: [f64; 2], within: [f64; 2], slope: Option<f64>, size: f64) -> Self {
        let ([between, between_df], [within, within_df]) = (between, within);
        let status = match () {
            () if between_df < 1.0 || within_df < 1.0 => GeneStatus::TooFewValues,
            () if !size.is_finite() => GeneStatus::Overflow,
            () if within <= size * (32.0 * f64::EPSILON).powi(2) => GeneStatus::ZeroVariance,
            () => GeneStatus::Ok,
        };
        let (signal, effect) = match slope {
            _ if between_df < 1.0 => (f64::NAN, f64::NAN),
            Some(slope) => (between.sqrt().copysign(slope), slope),
            None => (between / between_df, between / (between + within)),
        };
        let signed = slope.is_some();
        let variance = within / within_df;
        Self { signal, signed, between_df, within_df, variance, effect, status }
    }

    /// Makes the F statistic that of these squares between classes.
    pub fn report(&mut self, squares: f64) {
        self.signal = squares / self.between_df;
    }

    fn pooled(classes: &[Moments]) -> Self {
        let (mut present, mut total, mut squares) = (0.0, 0.0, 0.0);
        for class in classes {
            present += f64::from(class.count > 0.0);
            (total, squares) = (total + class.count, squares + class.squares);
        }
        let within_df = total - present;
        let variance = squares / (total - present);
        let status = check(classes, squares, present >= 2.0 && within_df >= 1.0);
        Self { between_df: present - 1.0, within_df, variance, status, ..Self::default() }
    }

    /// Student's t for a contrast, else Fisher's F.
    pub fn score(&self) -> Score {
        self.score_against(self.variance, self.within_df)
    }

    /// The same with another estimate of the variance.
    pub fn score_against(&self, variance: f64, df: f64) -> Score {
        if self.status != GeneStatus::Ok {
            Score::failed(self.status, self.effect)
        } else if self.signed {
            Score::new(self.signal / variance.sqrt(), self.effect, Null::Student { df })
        } else {
            Score::new(
                self.signal / variance,
                self.effect,
                Null::Fisher { df1: self.between_df, df2: df },
            )
        }
    }
}

/// Welch's t, with Satterthwaite's degrees of freedom.
pub(crate) fn welch(classes: &[Moments]) -> Score {
    unpooled(classes, |first, second| {
        let (a, b) = (first.variance() / first.count, second.variance() / second.count);
        let share = a / (a + b);
        let df = 1.0
            / (share.powi(2) / (first.count - 1.0) + (1.0 - share).powi(2) / (second.count - 1.0));
        ((a + b).sqrt(), Null::Student { df })
    })
}

/// The signal-to-noise ratio of Golub et al. (1999).
pub(crate) fn golub(classes: &[Moments]) -> Score {
    unpooled(classes, |first, second| {
        (first.variance().sqrt() + second.variance().sqrt(), Null::Unknown)
    })
}

/// The difference of two means over a noise that needs each class's own variance.
fn unpooled(classes: &[Moments], noise: impl Fn(&Moments, &Moments) -> (f64, Null)) -> Score {
    let (first, second) = (&classes[0], &classes[1]);
    let effect = difference(first, second);
    match check(classes, first.squares + second.squares, first.count >= 2.0 && second.count >= 2.0)
    {
        GeneStatus::Ok => {
            let (noise, null) = noise(first, second);
            Score::new(effect / noise, effect, null)
        }
        status => Score::failed(status, effect),
    }
}

fn difference(first: &Moments, second: &Moments) -> f64 {
    if first.count > 0.0 && second.count > 0.0 { second.minus(first) } else { f64::NAN }
}

fn check(classes: &[Moments], squares: f64, enough_values: bool) -> GeneStatus {
    if !enough_values {
        GeneStatus::TooFewValues
    } else if !squares.is_finite() {
        GeneStatus::Overflow
    } else if classes.iter().all(Moments::is_constant) {
        GeneStatus::ZeroVariance
    } else {
        GeneStatus::Ok
    }
}
