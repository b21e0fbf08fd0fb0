set.seed(1)
class <- rep(c("a", "b"), each = 4L)
counts <- draw_counts(rep(1, 8L), 600L, rep(c(1, 4), each = 4L))
counts[1:60 * 10L, ] <- rpois(480L, 0.3)
logs <- log2(counts + 1) + 0.01
named <- function(x, genes) `rownames<-`(x, genes)
same_as <- function(table, x) expect_identical(quietly(rank_genes(table, class)), quietly(rank_genes(x, class)))

test_that("a column of numeric identifiers names the genes, whatever its heading", {
  for (ids in list(8100000L + 7L * 1:600, sample(1e5, 600L), 1:600)) {
    for (heading in c("ID_REF", "GeneID", "Geneid", "gene_id", "ENTREZID", "probe", "X", "affy")) {
      for (x in list(logs, counts)) {
        table <- setNames(data.frame(ids, x, row.names = NULL), c(heading, colnames(x)))
        same_as(table, named(x, ids))
      }
    }
    same_as(as.matrix(table), named(x, ids))
  }
})

test_that("annotation is left out, and reported", {
  genes <- rownames(counts)
  start <- sample(1e8, 600L)
  length <- sample(200:9000, 600L, TRUE)
  table <- as.data.frame(counts, row.names = FALSE)
  features <- cbind(
    Geneid = genes, Chr = sample(c(1:22, "X"), 600L, TRUE), Start = start, End = start + length,
    Strand = c("+", "-"), Length = length, table
  )
  expect_message(standardize_genes(features, "as_is"), "left out: Chr, Start, End, Strand, Length")
  tables <- list(
    features, transform(features, Start = paste0(start, c("", ";5"))), `rownames<-`(features[-1L], genes),
    cbind(Name = genes, Description = "na", table), cbind(symbol = genes, bases = length, share = runif(600L), table),
    cbind(table, symbol = genes, biotype = "coding"), cbind(gene = genes, table, X = NA)
  )
  for (table in tables) {
    same_as(table, counts)
  }
  tallies <- matrix(1e6L, 2L, 8L, dimnames = list(c("__no_feature", "N_unmapped"), NULL))
  expect_message(standardize_genes(rbind(counts, tallies), "as_is"), "left out: __no_feature, N_unmapped")
  same_as(rbind(counts, tallies), counts)
  same_as(rbind(tables[[4L]], c(list("", ""), rep(NA, 8L))), counts)
})

test_that("a sample is not taken for annotation", {
  failed <- replace(counts, 1:600, rpois(600L, 0.5))
  odd <- replace(logs, 1:600, sample(logs[, 1L]))
  rounded <- replace(2^logs, 1:600, counts[, 1L] + 1)
  for (x in list(failed, odd, rounded, counts + 1L, `colnames<-`(counts, c("start", 2:7, "end")))) {
    for (form in list(x, as.data.frame(x))) {
      expect_identical(ncol(expect_silent(standardize_genes(form, "as_is"))), 8L)
    }
  }
})

test_that("a table that was read wrongly names the cause", {
  lines <- capture.output(write.csv(logs))
  expect_refused(rank_genes(read.delim(text = lines), class), "check the separator")
  expect_refused(rank_genes(read.csv(text = c("Our data,,,,,,,,", lines)), class), "title above its headings")
  expect_refused(rank_genes(read.csv(text = capture.output(write.csv2(logs)), sep = ";"), class), "decimal mark")
})

test_that("distances in a matrix are not clustered as expression", {
  distances <- as.matrix(dist(c(0, 1, 4, 11, 31)))
  for (analysis in list(cluster_tree, distance_matrix, cluster_graph, consensus_clusters, cluster_support)) {
    expect_refused(analysis(distances), "as.dist")
  }
  expect_s3_class(cluster_tree(distances, values = "as_is"), "hclust")
})

test_that("genes in another letter case are refused, though one is spelled alike", {
  skip_if_not_installed("survival")
  mouse <- c("C3", paste0("Cdk", 1:599))
  x <- named(logs, mouse)
  human <- named(logs, toupper(mouse))
  sets <- list(cycle = toupper(mouse[1:40]))
  expect_refused(enrich(mouse[1:20], sets, mouse), "letter case")
  expect_refused(enrich(mouse[1:20], sets, toupper(mouse)), "letter case")
  expect_refused(find_subtypes(x, survival::Surv(1:8, rep(1, 8L)), sets$cycle), "letter case")
  cohort <- matrix(rnorm(600L * 30L), 600L, dimnames = list(toupper(mouse), NULL))
  signature <- select_signature(cohort, rep(1:2, 15L), sizes = 600, seed = 1)
  expect_refused(predict(signature, x[600:1, ]), "letter case")
  expect_refused(predict(train_classifier(human, class), x), "letter case")
  expect_refused(merge_species(list(human, x), c("human", "human")), "letter case")
})

test_that("gene lists are read as their makers wrote them", {
  path <- tempfile()
  locale <- Sys.getlocale("LC_CTYPE")
  on.exit(c(unlink(path), Sys.setlocale("LC_CTYPE", locale)))
  accent <- rawToChar(as.raw(c(0x67, 0xc3, 0xa9)))
  writeLines(paste0("set\t\tTP53,1.0\tMYC,-2e-3\t", accent), path, useBytes = TRUE)
  Sys.setlocale("LC_CTYPE", "C")
  expect_identical(read_gmt(path)$set[1:2], c("TP53", "MYC"))
  expect_identical(enrich(c(accent, "TP53"), read_gmt(path), c(accent, "TP53", "MYC", letters))$overlap, 2L)
  statistics <- setNames(rnorm(26L), letters)
  expect_refused(enrich(statistics, list(letters[1:5]), letters), "pass the names of the selected genes")
  expect_refused(enrich(rank(statistics), list(letters[1:5]), letters), "pass only the selected genes")
})
