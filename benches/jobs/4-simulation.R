compare(
  "simulate a cohort", "20,000 x 500", "numpy `standard_normal`", 2,
  seconds(function() dim(simulate_cohort(20000, 500)$x)), in_python("normals", matrix(0, 20000, 500))
)

plain <- simulate_expression(20000, c(250, 250))$model
compare(
  "draw from a Boolean model", "20,000 x 500", "`rnorm`", 2,
  seconds(function() length(simulate_expression(model = plain)$x)), seconds(function() length(rnorm(20000 * 500)))
)
real <- simulate_cohort(7129, 72, relevant = 500, effect = 1, modules = 70, module_size = 100)
fitted <- simulate_like(real$x, real$subtype, simulations = 0)$model
compare(
  "draw from a fitted model", "7,129 x 72", "`rnorm`", 2,
  seconds(function() length(simulate_expression(model = fitted)$x)), seconds(function() length(rnorm(7129 * 72)))
)
