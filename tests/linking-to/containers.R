library(markerclient)
counts <- matrix(c(2L, 1L, 4L, 2L, 3L, 3L, 1L, 4L, 2L, 5L, 3L, 6L, 9L, 0L), 2L)
x <- counts + 0.5
p <- c(0.01, 0.04)
codes <- c(0L, 0L, 0L, 1L, 1L, 1L, NA)
ranking <- suppressMessages(markerstat::rank_genes(x, codes))
statistic <- ranking$statistic[order(ranking$gene)]
expected <- c(statistic, statistic, p.adjust(p, "BH"), t(scale(t(x))))
for (routine in c("through_rcpp", "through_cpp11")) {
  found <- .Call(routine, x, counts, p, codes, c("a", "b")[codes + 1L], PACKAGE = "markerclient")
  stopifnot(all.equal(found, expected))
}
