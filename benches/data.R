# The real data sets, from the folder that MARKERSTAT_DATA names.

data_file <- function(...) {
  file.path(Sys.getenv("MARKERSTAT_DATA", "../shared/data"), ...)
}

read_study <- function(name) {
  is_counts <- name == "mammary"
  file <- data_file(name, if (is_counts) "counts_as_downloaded.tsv.gz" else "expression.tsv.gz")
  table <- utils::read.delim(file, check.names = FALSE)
  x <- as.matrix(table[-seq_len(1L + is_counts)])
  rownames(x) <- table[[1L]]
  c(list(x = x), utils::read.delim(data_file(name, "samples.tsv")))
}

# The sets on which defaults are judged.
panels <- list(
  classes = c("colon", "prostate", "breast_west", "dlbcl_fl"),
  survival = c("dlbcl_rosenwald", "hcc_tcga", "breast_chemo", "breast_vdv"),
  subtypes = c("colon", "leukemia", "dlbcl_fl", "srbct", "hcc_lee", "prostate", "tissues", "breast_west", "sarcoma")
)

# A study on a logarithmic scale, without constant genes.
read_logged <- function(name) {
  study <- read_study(name)
  x <- switch(name, colon = , hcc_tcga = log2(study$x + 1), leukemia = , dlbcl_fl = log2(pmax(study$x, 100)), study$x)
  study$x <- x[rowSums(x != x[, 1L]) > 0, ]
  study
}
