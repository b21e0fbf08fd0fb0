# Rivals that a practised R user would write around matrix products.

# Step-down max-T p-values for Welch's t.
max_t_script <- function(x, second, permutations) {
  x <- x - rowMeans(x)
  squares <- x^2
  total <- rowSums(squares)
  n <- c(sum(!second), sum(second))
  welch <- function(labels) {
    sums <- x %*% labels
    own <- squares %*% labels
    noise <- (own - sums^2 / n[2L]) / (n[2L] * (n[2L] - 1)) + (total - own - sums^2 / n[1L]) / (n[1L] * (n[1L] - 1))
    abs(sums) * sum(1 / n) / sqrt(noise)
  }
  observed <- c(welch(cbind(second + 0)))
  ascending <- order(observed)
  hits <- 0
  for (batch in seq_len(permutations / 100L)) {
    statistics <- welch(replicate(100L, sample(second + 0)))[ascending, ]
    hits <- hits + rowSums(apply(statistics, 2L, cummax) >= observed[ascending])
  }
  rev(cummax(rev((hits + 1) / (permutations + 1))))[order(ascending)]
}

# The share of resamples, over ten scales, that show each cluster of average linkage on 1 - r.
bootstrap_script <- function(x, replicates) {
  keys <- round(stats::runif(ncol(x)) * 2^40)
  clusters <- function(values) {
    gram <- stats::cov2cor(crossprod(values) - tcrossprod(colSums(values)) / nrow(values))
    merge <- fastcluster::hclust(stats::as.dist(1 - gram), "average")$merge
    sums <- numeric(nrow(merge))
    for (step in seq_along(sums)) {
      parts <- merge[step, ]
      sums[step] <- sum(keys[-parts[parts < 0L]], sums[parts[parts > 0L]])
    }
    sums
  }
  own <- clusters(x)
  sizes <- rep(nrow(x) * 5:14 / 10, replicates)
  rowMeans(vapply(sizes, function(size) own %in% clusters(x[sample.int(nrow(x), size, TRUE), ]), logical(length(own))))
}

# The outer-loop accuracy of select_signature()'s default procedure, with the same sharing of rankings.
scripted_signature <- function(x, y, sizes = c(25, 50, 100, 200)) {
  deal <- function(samples) replace(samples, order(y[samples], runif(length(samples))), seq_along(samples) %% 5L + 1L)
  ranking <- function(samples) {
    order(-abs(limma::eBayes(limma::lmFit(x[, samples], cbind(1, as.integer(y[samples]))))$t[, 2L]))
  }
  train <- function(genes, samples) e1071::svm(t(x[genes, samples]), y[samples], kernel = "linear", fitted = FALSE)
  hits <- function(genes, samples, test) sum(predict(train(genes, samples), t(x[genes, test])) == y[test])
  procedure <- function(samples) {
    part <- deal(samples)
    without <- function(a, b) samples[part != a & part != b]
    orders <- lapply(1:5, function(a) lapply(seq_len(a), function(b) ranking(without(a, b))))
    curve <- function(a, b) {
      vapply(
        sizes, function(size) hits(orders[[max(a, b)]][[min(a, b)]][seq_len(size)], without(a, b), samples[part == b]),
        0
      )
    }
    sets <- lapply(1:5, function(a) orders[[a]][[a]][seq_len(sizes[which.max(rowSums(mapply(curve, a, (1:5)[-a])))])])
    mean_rank <- rowMeans(sapply(1:5, function(a) order(orders[[a]][[a]])))
    order(-tabulate(unlist(sets), nrow(x)), mean_rank)[seq_len(sizes[which.max(rowSums(mapply(curve, 1:5, 1:5)))])]
  }
  all <- seq_along(y)
  train(procedure(all), all)
  part <- deal(all)
  sum(sapply(1:5, function(a) hits(procedure(all[part != a]), all[part != a], all[part == a]))) / length(y)
}
