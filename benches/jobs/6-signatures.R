cohort <- simulate_cohort(7129, 72, relevant = 200, effect = 1)
compare(
  "select a signature by the ensemble", "7,129 x 72", "a script on limma and e1071", 50,
  seconds(function() select_signature(cohort$x, cohort$subtype, rule = "ensemble")$performance),
  seconds(function() scripted_signature(cohort$x, factor(cohort$subtype))), tolerance = 0.05
)
