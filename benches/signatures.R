# Held-out performance and stability of the default signature, beside its ensemble and glmnet, on real data.
# Usage: Rscript benches/signatures.R [PATTERN]    the methods whose names match; glmnet takes half an hour
library(markerstat)
source("benches/data.R")

penalized <- function(alpha) {
  function(x, y, new, seed) {
    fit <- glmnet::cv.glmnet(t(x), y, family = if (is.factor(y)) "binomial" else "cox", alpha = alpha, nfolds = 5)
    list(score = drop(predict(fit, t(new), s = "lambda.min")))
  }
}
signature <- function(rule) {
  function(x, y, new, seed) {
    fit <- select_signature(x, y, rule = rule, seed = seed)
    predicted <- list(score = predict(fit, new, "score"), class = predict(fit, new))
    c(predicted, list(outer = fit$performance, genes = fit$model$genes))
  }
}
methods <- c(
  list(default = signature("auto"), ensemble = signature("ensemble")),
  lapply(c("glmnet 0" = 0, "glmnet 0.1" = 0.1, "glmnet 0.5" = 0.5, "glmnet 1" = 1), penalized)
)

# Means over twenty stratified splits of two to one.
judge <- function(study, method) {
  is_survival <- !is.null(study$time)
  # glmnet refuses a time of zero.
  y <- if (is_survival) survival::Surv(pmax(study$time, 1e-3), study$event) else factor(study$class)
  runs <- lapply(1:20, function(seed) {
    set.seed(seed)
    kinds <- split(seq_len(ncol(study$x)), if (is_survival) study$event else y)
    training <- sort(unlist(lapply(kinds, function(own) sample(own, round(2 / 3 * length(own))))))
    run <- suppressWarnings(suppressMessages(method(study$x[, training], y[training], study$x[, -training], seed)))
    truth <- if (is_survival) y[-training] else as.integer(y[-training])
    run$order <- survival::concordance(truth ~ run$score, reverse = is_survival)$concordance
    has_classes <- !is_survival && !is.null(run$class)
    run$held_out <- if (has_classes) mean(tapply(run$class == y[-training], truth, mean)) else run$order
    run
  })
  average <- function(part) mean(unlist(lapply(runs, `[[`, part)))
  genes <- lapply(runs, `[[`, "genes")
  c(order = average("order"), if (!is.null(genes[[1L]])) c(
    held_out = average("held_out"), outer = average("outer"), genes = mean(lengths(genes)),
    stability = stability(genes, nrow(study$x))$estimate
  ))
}

for (panel in panels[c("classes", "survival")]) {
  studies <- sapply(panel, read_logged, simplify = FALSE)
  for (name in grep(c(commandArgs(TRUE), "")[1L], names(methods), value = TRUE)) {
    table <- do.call(cbind, lapply(studies, judge, methods[[name]]))
    cat(name, "\n")
    print(round(cbind(table, mean = rowMeans(table)), 3L))
  }
}
