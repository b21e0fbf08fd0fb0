source("benches/data.R", local = TRUE)

# Every program gets the same penalties, and the fits are compared by their scores at the last one.
# Rivals want genes in columns, and get them so before their clocks start.
against_rivals <- function(job, size, x, y, ...) {
  delayedAssign("ours", seconds(function() penalized_path(x, y, ...)))
  scores <- function(weights) c(crossprod(x - rowMeans(x), weights))
  last <- function(timing) checking(timing, function(path) scores(path$coefficients[, length(path$lambda)]))
  family <- if (inherits(y, "Surv")) "cox" else "binomial"
  compare(job, size, "glmnet 5", 2, last(ours), checking(in_other_r(
    function(d) glmnet::glmnet(d$x, d$y, d$family, alpha = 0.5, lambda = d$lambda, cox.ties = "efron")$beta,
    list(x = t(x), y = y, family = family, lambda = ours$value$lambda)
  ), function(beta) scores(beta[, ncol(beta)])), tolerance = 0.02)
  compare(job, size, "adelie", 2, last(ours), checking(in_program(
    Sys.getenv("RIVAL_ADELIE"), c("benches/rivals/elastic_net.py", family, dim(x), length(ours$value$lambda)),
    c(ours$value$lambda, t(x), unclass(y))
  ), scores), tolerance = 0.02)
}
loadNamespace("Matrix")

x <- matrix(rnorm(20000 * 500), 20000)
class <- rbinom(500, 1, plogis(colSums(x[1:20, ]) / 2))
against_rivals("logistic elastic net, 100 penalties", "20,000 x 500", x, class)

if (dir.exists(data_file())) {
  delayedAssign("prostate", read_logged("prostate"))
  delayedAssign("ours", seconds(function() penalized_path(prostate$x, prostate$class, folds = 10, seed = 1)))
  compare(
    "logistic elastic net, ten folds", "prostate", "`cv.glmnet` 5", 4, checking(ours, function(path) path$cv_deviance),
    in_other_r(
      function(d) glmnet::cv.glmnet(d$x, d$y, family = "binomial", alpha = 0.5, lambda = d$lambda, foldid = d$fold)$cvm,
      c(list(x = t(prostate$x), y = prostate$class), ours$value[c("lambda", "fold")])
    ), tolerance = 0.02
  )
  lymphoma <- read_logged("dlbcl_rosenwald")
  # glmnet refuses times of zero.
  against_rivals(
    "Cox elastic net, 50 penalties", "dlbcl_rosenwald", lymphoma$x, Surv(lymphoma$time + 1, lymphoma$event),
    penalties = 50, min_ratio = 0.1
  )
}
