cohort <- simulate_cohort(7129, 72, relevant = 200, effect = 1)
compare(
  "select a signature by the ensemble", "7,129 x 72", "a script on limma and e1071", 50,
  seconds(function() select_signature(cohort$x, cohort$subtype, rule = "ensemble")$performance),
  seconds(function() scripted_signature(cohort$x, factor(cohort$subtype))), tolerance = 0.05
)

# The rival is handed the predictions. Ours also makes them, looks for training patients, and fills its other tables.
training <- simulate_cohort(200, 200, seed = 1)
signature <- select_signature(training$x, Surv(training$time, training$event), sizes = 25, seed = 1)
patients <- simulate_cohort(samples = 10000, model = training$model, seed = 2)
follow_up <- data.frame(time = patients$time, event = patients$event)
times <- unname(quantile(training$time, 1:3 / 5))
risks <- 1 - predict(signature, patients$x, "survival", times = times)
compare(
  "AUC and Brier score with limits, at three times", "10,000", "`riskRegression::Score`", 2,
  seconds(function() {
    assess_signature(signature, patients$x, Surv(patients$time, patients$event), times = times)$metrics$lower[-1L]
  }),
  seconds(function() {
    found <- riskRegression::Score(list(risks), Surv(time, event) ~ 1, follow_up, times = times, null.model = FALSE)
    c(found$AUC$score$lower, found$Brier$score$lower)
  }), tolerance = 1e-6
)
