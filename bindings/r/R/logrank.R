#' Log-rank test
#'
#' Tests whether survival differs between groups.
#'
#' The chi-square law rejects too often when a group has few events. So by default the p-value follows
#' the permutation law, within strata, when a group expects under 5 events or its share of the
#' subjects times all events is under 20. It is exact up to 2,000 arrangements. Beyond that it has no
#' floor: two groups get importance sampling with a fixed seed, and more groups a saddlepoint.
#'
#' @inheritParams kaplan_meier
#' @param strata Labels within which subjects are compared. A formula may use `strata()`.
#' @param weights `"logrank"`, `"gehan"`, `"tarone_ware"`, `"peto"` or `"fleming_harrington"`.
#' @param rho,gamma The Fleming-Harrington exponents, which stress early and late times. Setting
#'   one chooses those weights.
#' @param trend `TRUE` tests for a trend along the groups: their values if they are numbers, else
#'   the order of their levels. Or give a score for each group.
#' @param p_method `"auto"`, `"asymptotic"`, `"exact"` or `"permutation"`.
#' @param permutations The size of the sample of `"permutation"`.
#' @param seed The seed of any sampling; `NULL` draws one from R's random stream.
#' @return An `htest` with `statistic`, `parameter` (degrees of freedom), `p.value`,
#'   `p_asymptotic`, `log_p`, the `p_method` used, `status` (`"ok"` or `"no_information"`) and
#'   `n_dropped`; and for each group `n`, `observed`, `expected` (both unweighted), `score` (weighted
#'   observed minus expected) and its `variance`. If the p-value follows the permutation law, it also has
#'   the number of `arrangements` and, for each group, whether it has `few_events`.
#' @examples
#' cohort <- simulate_cohort(genes = 1, samples = 120, seed = 1)
#' logrank(cohort$time, cohort$event, cohort$subtype)
#' logrank(c(3, 4, 6, 5, 8, 9), rep(1, 6), rep(c("A", "B"), each = 3))
#' @export
logrank <- function(time, event = NULL, group = NULL, strata = NULL, entry = NULL, weights = "logrank",
                    rho = 0, gamma = 0, trend = FALSE, p_method = "auto", permutations = 9999, seed = 1,
                    data = NULL) {
  input <- as_follow_up(time, event, group, strata, entry, data)
  labels <- as_labels(input$group, "group")
  options <- NULL
  # Three plain arguments are time, event and group, which leaves the library's defaults.
  if (nargs() > 3L || is.object(time)) {
    options <- with_trend_scores(labels, input$survival, list(
      weights = weights, p_method = p_method, rho = rho, gamma = gamma, permutations = permutations,
      seed = as_seed(seed), trend = trend
    ))
  }
  test <- .Call(C_call_library, "logrank", list(survival = input$survival, group = labels$codes, options = options))
  as_htest(test, labels$levels, !is.null(options) && isTRUE(as.logical(options$trend)))
}

#' Log-rank tests between each two groups
#'
#' @inheritParams logrank
#' @param adjustment A method of [adjust_p()].
#' @param ... Settings of each test: `weights`, `rho`, `gamma`, `p_method`, `permutations` and
#'   `seed`, as for [logrank()].
#' @return A data frame with a row for each pair: `first`, `second`, `statistic`, `p_value`,
#'   `p_adjusted`, `p_asymptotic` and `p_method`. Its attribute `n_dropped` counts the incomplete
#'   subjects.
#' @examples
#' cohort <- simulate_cohort(genes = 1, samples = 200, subtypes = 3, seed = 1)
#' pairwise_logrank(cohort$time, cohort$event, cohort$subtype)
#' @export
pairwise_logrank <- function(time, event = NULL, group = NULL, strata = NULL, entry = NULL,
                             adjustment = "holm", data = NULL, ...) {
  input <- as_follow_up(time, event, group, strata, entry, data)
  labels <- as_labels(input$group, "group")
  options <- list(test = list(...), adjustment = adjustment)
  pairs <- call_library("pairwise_logrank", survival = input$survival, group = labels$codes, options = options)
  pairs[1:2] <- lapply(pairs[1:2], label_names, labels = labels)
  structure(as_table(pairs[names(pairs) != "n_dropped"]), n_dropped = pairs$n_dropped)
}

# Numbers are their own scores; other groups are evenly spaced, leaving no gaps for unused levels.
with_trend_scores <- function(labels, survival, options) {
  used <- function() {
    call_library("logrank", survival = survival, group = labels$codes, options = list(p_method = "asymptotic"))$group
  }
  if (is.numeric(options$trend)) {
    scores <- by_sample(
      options$trend, if (!is.null(names(options$trend))) label_names(labels, used()), "trend", "group"
    )
    options[c("trend", "scores")] <- list(TRUE, scores)
  } else if (isTRUE(options$trend) && !is.null(labels$levels)) {
    options$scores <- if (is.numeric(labels$levels)) labels$levels[used()] else seq_along(used())
  }
  options
}

# A small test takes microseconds, so its path avoids every call and copy that it can.
as_htest <- function(test, levels = NULL, trend = FALSE) {
  is_asymptotic <- test$p_method == "asymptotic"
  is_usual <- test$weights == "logrank" && is_asymptotic && test$df > 0L && !trend
  dropped <- test$n_dropped
  observed <- test$observed
  expected <- test$expected
  names(observed) <- names(expected) <- if (is.null(levels)) test$group else levels[test$group]
  result <- c(
    list(
      statistic = c(Chisq = test$statistic), parameter = c(df = test$df), p.value = test$p_value,
      observed = observed, expected = expected, method = if (is_usual) "Log-rank test" else test_title(test, trend),
      data.name = if (dropped == 0L) "survival by group" else paste(dropped, "incomplete subjects dropped")
    ),
    test[test_details]
  )
  if (is_asymptotic) {
    class(result) <- "htest"
  } else {
    result$arrangements <- test$arrangements
    result$few_events <- test$few_events == 1L
    class(result) <- c("markerstat_permuted", "htest")
  }
  result
}

#' @export
print.markerstat_permuted <- function(x, digits = 4L, ...) {
  cat("", strwrap(x$method, prefix = "\t"), "", paste("data: ", x$data.name), sep = "\n")
  cat(
    "Chisq = ", format(x$statistic, digits = digits + 1L), ", df = ", x$parameter, ", p-value ", test_p_text(x, digits),
    "\n\n", sep = ""
  )
  small <- names(x$observed)[x$few_events]
  if (length(small) > 0L) {
    groups <- list(group = names(x$observed), n = x$n, observed = x$observed, expected = round(x$expected, 2L))
    print(as_table(groups), row.names = FALSE)
    writeLines(strwrap(paste0(
      "Too few events for the chi-square law in: ", some(paste0("\"", small, "\""), 10L), ".",
      if (length(x$n) > 2L) " Such a group costs power, so consider merging or dropping it."
    )))
  }
  invisible(x)
}

# Fields by position, which the ABI fixes, because by name they take a tenth of a small test's time.
test_details <- c(
  p_asymptotic = 5L, log_p = 4L, p_method = 6L, status = 9L, n = 11L, score = 14L, variance = 15L, n_dropped = 16L
)

test_title <- function(test, trend) {
  family <- c(
    logrank = "Log-rank", gehan = "Gehan", tarone_ware = "Tarone-Ware", peto = "Peto-Peto",
    fleming_harrington = "Fleming-Harrington"
  )
  note <- if (test$status != "ok") {
    " (the data hold no information)"
  } else if (test$p_method != "asymptotic") {
    source <- switch(test$p_method,
      exact = paste("exact p from all", test$arrangements, "arrangements"),
      permutation = paste("permutation p from", test$arrangements, "arrangements"),
      tilted = "permutation p by importance sampling",
      "permutation p by saddlepoint"
    )
    paste0(" (", source, "; asymptotic p = ", signif(test$p_asymptotic, 3L), ")")
  }
  paste0(family[[test$weights]], " test", if (trend) " for trend", note)
}
