# The data of the sweep. Each shape is a matrix with classes, two groups and follow-up.

make_shape <- function(genes, samples, classes = 2L, change = identity) {
  cohort <- markerstat::simulate_cohort(genes, samples, effect = 1, seed = 1)
  class <- rep_len(seq_len(classes), samples)
  x <- cohort$x + 0.7 * outer(seq_len(genes) %% 50L, class, `==`)
  list(
    x = change(x), class = factor(class), pair = factor(class %% 2L),
    y = survival::Surv(cohort$time, cohort$event)
  )
}

as_counts <- function(x) {
  counts <- rpois(length(x), 2^(x - 8))
  attributes(counts) <- attributes(x)
  counts
}

shapes <- list(
  "100 x 20" = function() make_shape(100L, 20L),
  "10,000 x 100" = function() make_shape(10000L, 100L),
  "20,000 x 500" = function() make_shape(20000L, 500L),
  "60,000 x 6" = function() make_shape(60000L, 6L),
  "2,000 x 20,000" = function() make_shape(2000L, 20000L),
  counts = function() make_shape(10000L, 100L, change = as_counts),
  missing = function() make_shape(10000L, 100L, change = function(x) replace(x, sample(length(x), length(x) / 20), NA)),
  sparse = function() make_shape(10000L, 1000L, change = function(x) Matrix::Matrix(pmax(x - 10.3, 0), sparse = TRUE)),
  "20 classes" = function() make_shape(10000L, 100L, 20L)
)
