# Whole screens. A run counts if any gene, or set, has an adjusted p of at most 5%.

# `x` and `y` are functions that make a run's matrix and outcome.
any_gene <- function(setting, x, y, method = "auto", row = report) {
  least <- function() {
    ranking <- rank_genes(x(), y(), method)
    c(min(ranking$p_adjusted, na.rm = TRUE), min(p.adjust(ranking$p_asymptotic, "BH"), na.rm = TRUE))
  }
  row(paste0("`", method, "`"), setting, function(runs) replicate(runs, least()), 1000L, 0.07)
}

classes <- function(...) function() sample(rep(seq_along(c(...)), c(...)))

# Permuted follow-up in which all but so many events are censored.
events <- function(study, count) {
  function() {
    deaths <- which(study$event == 1)
    kept <- seq_along(study$time) %in% sample(deaths, min(count, length(deaths)))
    survival::Surv(study$time, kept)[sample(length(kept))]
  }
}

sizes <- list(
  leukemia = list(c(36, 36), c(65, 7), c(69, 3), c(35, 35, 2), c(36, 35, 1)),
  hcc_tcga = list(c(185, 185), c(333, 37), c(184, 183, 3)),
  dlbcl_rosenwald = list(c(120, 120), c(218, 22), c(119, 118, 3)),
  mammary = list(c(6, 6), c(10, 2), c(11, 1), c(5, 5, 2))
)
for (name in names(sizes)) {
  delayedAssign("study", read_study(name))
  x <- function() study$x
  for (own in sizes[[name]]) {
    any_gene(paste0(name, ", ", paste(own, collapse = ":")), x, classes(own))
  }
  any_gene(paste0(name, ", four stages"), x, function() ordered(sample(rep_len(1:4, ncol(study$x)))))
  any_gene(paste0(name, ", a log-normal trend"), x, function() rlnorm(ncol(study$x)))
  if (name == "leukemia") {
    any_gene("leukemia, 65:7", x, classes(65, 7), "welch")
    any_gene("leukemia, 69:3", x, classes(69, 3), "welch")
    any_gene("leukemia, 65:7", x, classes(65, 7), "wilcoxon")
  }
  counts <- list(hcc_tcga = c(5, 20, 131), dlbcl_rosenwald = c(5, 10, 20, 138))[[name]]
  for (method in c("auto", "logrank", "cutpoint")) {
    for (count in counts) {
      any_gene(paste0(name, ", ", count, " events"), x, events(study, count), method)
    }
  }
}

normal <- function(deviations, genes = 5000L) {
  function() matrix(rnorm(genes * length(deviations), sd = rep(deviations, each = genes)), genes)
}
noisy_class <- normal(rep(1:2, c(50, 10)))
noisy_sample <- normal(rep(c(1, 3), c(29, 1)))
any_gene("normal, 50:10, the ten twice as noisy", noisy_class, function() rep(1:2, c(50, 10)))
any_gene("normal, 25:5, one of the five three times as noisy", noisy_sample, function() rep(1:2, c(25, 5)))
any_gene("10,000 normal genes, 50 deaths", normal(rep(1, 50L), 10000L), function() survival::Surv(1:50), "logrank")
for (each in c(3L, 6L)) {
  depths <- rep(c(1, 5), each = each)
  reads <- function() matrix(rnbinom(5000L * 2L * each, mu = rlnorm(5000L, 4, 1.5) %o% depths, size = 20), 5000L)
  any_gene(paste0("counts, ", each, ":", each, ", one class five times as deep"), reads, function() depths)
}

report("`permute_genes`", "normal, 25:5, one of the five three times as noisy", function(runs) {
  replicate(runs, min(permute_genes(noisy_sample(), rep(1:2, c(25, 5)), permutations = 499)$p_fwer))
}, 1000L, 0.07)

report("`enrich`", "hcc_tcga's top 50 genes, Reactome", function(runs) {
  x <- log2(read_study("hcc_tcga")$x + 1)
  sets <- read_gmt(data_file("annotation", "reactome.gmt"))
  replicate(runs, {
    found <- enrich(rownames(x)[rank_genes(x, classes(185, 185)())$rank <= 50L], sets, x)
    c(min(found$p_adjusted), min(p.adjust(found$p_hypergeometric, "BH")))
  })
}, 1000L, 0.07)

# Single cells, of which 8% of the entries have reads. The genes of one group are tested.
markers <- function(size) {
  function(runs) {
    means <- rlnorm(5000, -4.2, 2) %o% rlnorm(2000, 0, 0.4)
    x <- Matrix::Matrix(log1p(matrix(rpois(length(means), means), 5000L)), sparse = TRUE)
    replicate(runs, {
      own <- rank_markers(x, sample(rep(1:2, c(size, 2000L - size))))[1:5000, ]
      c(min(own$p_adjusted, na.rm = TRUE), min(p.adjust(own$p_value, "BH"), na.rm = TRUE))
    })
  }
}
for (size in c(5L, 20L, 100L, 500L)) {
  report("`rank_markers`", paste("single cells,", size, "among 2,000"), markers(size), 1000L, 0.07)
}
