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
