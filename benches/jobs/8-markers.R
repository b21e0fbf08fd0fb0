# Log-normalised single cells, with 8% of the entries stored.
draw_cells <- function(genes, cells) {
  chance <- pmin(rlnorm(genes, 0, 1.5), 40)
  chance <- 0.08 * chance / mean(chance)
  rows <- lapply(seq_len(cells), function(cell) which(runif(genes) < chance * 1.02) - 1L)
  counts <- 1 + rgeom(sum(lengths(rows)), 0.6)
  methods::new(
    methods::getClass("dgCMatrix", where = asNamespace("Matrix")), Dim = c(genes, cells), i = unlist(rows),
    p = c(0L, cumsum(lengths(rows))), x = log1p(counts * rep(rlnorm(cells, 1, 0.4), lengths(rows)))
  )
}
delayedAssign("x", draw_cells(15000L, 40000L))
group <- sample(12L, 40000L, TRUE)
size <- "sparse 15,000 x 40,000"
ours <- function(x, method, column) {
  # Drawing the cells must not count as our time.
  force(x)
  checking(seconds(function() rank_markers(x, group, method)), function(all) all[[column]][seq_len(nrow(x))])
}
theirs <- function(x, job) {
  python <- c("LOGURU_LEVEL=ERROR", "TQDM_DISABLE=1", Sys.getenv("RIVAL_PYTHON"))
  in_program("env", c(python, "benches/rivals/markers.py", job, dim(x)), c(group, x@p, x@i, x@x))
}
compare(
  "markers of 12 groups, Wilcoxon", size, "illico", 3, ours(x, "wilcoxon", "p_value"), theirs(x, "by_ranks"), 1e-4
)
compare("markers by moments", size, "scranpy without AUC", 2, ours(x, "welch", "detected"), theirs(x, "by_moments"))
