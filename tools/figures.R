# Draws the manual's figures into docs/figures. Run it from the root, with the package installed.
library(markerstat)

figure <- function(name, width, height, drawing) {
  grDevices::png(file.path("docs/figures", paste0(name, ".png")), width, height, res = 96)
  on.exit(grDevices::dev.off())
  graphics::par(mar = c(4, 4, 1.5, 1))
  drawing
}

set.seed(1)
discovery <- simulate_cohort(genes = 2000, samples = 100, seed = 1)
validation <- simulate_cohort(samples = 200, model = discovery$model, seed = 2)
signature <- select_signature(discovery$x, discovery$subtype)
subtypes <- find_subtypes(validation$x, survival::Surv(validation$time, validation$event), signature)
figure("subtypes", 620, 400, plot(subtypes))
figure("fingerprints", 720, 720, plot(simulate_fingerprints(seed = 1)))
figure("hcs-study", 620, 420, source("bindings/r/inst/examples/hcs-study.R"))
