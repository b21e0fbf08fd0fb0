# How often each test rejects a true null hypothesis at the 5% level, with default settings.
# Usage, with the package installed: MARKERSTAT_DATA=FOLDER Rscript benches/calibration.R [PATTERN]
library(markerstat)
source("benches/data.R")

# `p_values(runs)` is called only if the setting was asked for. It gives a p-value per run, and may give the textbook's
# in a second row. Fails the command if over `limit`.
failed <- FALSE
report <- function(test, setting, p_values, runs = 10000L, limit = 0.06) {
  if (grepl(c(commandArgs(TRUE), "")[1L], paste(test, setting))) {
    set.seed(1)
    rates <- rowMeans(rbind(suppressMessages(p_values(runs))) <= 0.05)
    failed <<- failed || rates[1L] > limit
    cat(
      "|", paste(c(test, setting, format(runs, big.mark = ","), sprintf("%.1f%%", 100 * rates)), collapse = " | "),
      "|\n"
    )
  }
}

for (part in list.files("benches/calibration", full.names = TRUE)) {
  source(part, local = new.env())
}
quit(status = as.integer(failed))
