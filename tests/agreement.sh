#!/usr/bin/env bash
# The main job gives the same answer from Rust, C, C++ and R. tests/run.sh builds what this runs.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rust=target/debug/examples/subtypes

expect_significant() {
  tail -n 1 | awk '/^log-rank p = / && $4 < 0.001 { print; found = 1 } END { exit !found }'
}

# Runs all four on a discovery, a validation and a follow-up table.
expect_agreement() {
  "$rust" "$@" --log2 | sed -e '/^discovery\|^few events/d' -e 's/ (95% interval.*//' -e 's/, median survival.*//' >"$work/rust"
  target/cmake/subtypes_c "$@" >"$work/c"
  target/cmake/subtypes_cpp "$@" >"$work/cpp"
  Rscript bindings/r/inst/examples/subtypes.R "$@" >"$work/r"
  for language in c cpp r; do
    # C writes exponents with at least two digits.
    sed '$s/e-0/e-/' "$work/$language" | diff "$work/rust" -
  done
  expect_significant <"$work/rust"
}

"$rust" | expect_significant

Rscript - "$work" <<'R'
setwd(commandArgs(TRUE))
save <- function(table, file) write.table(table, file, sep = "\t", quote = FALSE, row.names = FALSE)
first <- markerstat::simulate_cohort(400, 80, relevant = 80, seed = 1)
second <- markerstat::simulate_cohort(samples = 150, model = first$model, seed = 2)
save(data.frame(gene = rownames(first$x), signif(2^first$x, 5)), "discovery.tsv")
save(data.frame(gene = rownames(second$x), signif(2^second$x, 5))[-(1:20), ], "validation.tsv")
save(data.frame(sample = colnames(second$x), time = second$time, event = second$event)[150:1, ], "follow-up.tsv")
R
expect_agreement "$work"/{discovery,validation,follow-up}.tsv

# A model from either of R and C++ predicts the same bits in the other.
Rscript - <<'R'
library(markerstat)
first <- simulate_cohort(300, 60, seed = 1)
x <- simulate_cohort(samples = 40, model = first$model, seed = 2)$x
signature <- select_signature(first$x, first$subtype, seed = 1)
lines <- system2("target/cmake/models_cpp", "-", stdout = TRUE, input = c(export_model(signature), sprintf("%a", x)))
scores <- c(predict(signature, x, "score"), suppressMessages(predict(import_model(lines[81L]), x, "score")))
stopifnot(identical(sprintf("%a", unname(scores)), lines[1:80]))
R

if [ -z "${MARKERSTAT_DATA:-}" ]; then
  echo "skipped: the liver cancer cohorts, because the real data sets are absent"
  exit
fi
packed=("$MARKERSTAT_DATA"/hcc_{tcga,icgc}/expression.tsv.gz)
gzip -dc "${packed[0]}" >"$work/discovery.tsv"
gzip -dc "${packed[1]}" >"$work/validation.tsv"
expect_agreement "$work"/{discovery,validation}.tsv "$MARKERSTAT_DATA/hcc_icgc/samples.tsv"
"$rust" "${packed[@]}" "$MARKERSTAT_DATA/hcc_icgc/samples.tsv" --log2 | tail -n 1 | diff - <(tail -n 1 "$work/rust")
