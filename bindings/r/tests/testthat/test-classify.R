skip_if_not_installed("e1071")

libsvm <- function(z, y, cost = 1) {
  e1071::svm(z, y, kernel = "linear", scale = FALSE, tolerance = 1e-8, cost = cost, fitted = FALSE)
}

test_that("SVM weights match libsvm's", {
  for (name in c("colon", "leukemia")) {
    study <- read_study(name)
    y <- factor(study$class)
    # A few genes leave the classes inseparable.
    for (x in list(study$x, study$x[1:8, ])) {
      fit <- libsvm(scale(t(x)), y)
      sign <- if (fit$labels[1L] == 2L) 1 else -1
      model <- train_classifier(x, y)
      expect_equal(
        c(model$weights, model$intercepts), sign * c(crossprod(fit$coefs, fit$SV), -fit$rho), tolerance = 1e-5
      )
    }
  }
})

test_that("predictions match libsvm, naiveBayes and the nearest mean on four classes", {
  study <- read_study("srbct")
  x <- study$x[1:40, ]
  rownames(x) <- paste0("g", 1:40)
  y <- factor(study$class)
  held <- seq_along(y) %% 3L == 0L
  z <- scale(t(x), rowMeans(x[, !held]), apply(x[, !held], 1L, sd))
  ours <- function(method) predict(train_classifier(x[, !held], y[!held], method), x[40:1, held])
  expect_identical(unname(ours("svm")), unname(predict(libsvm(z[!held, ], y[!held]), z[held, ])))
  expect_identical(unname(ours("naive_bayes")), predict(e1071::naiveBayes(z[!held, ], y[!held]), z[held, ]))
  means <- rowsum(z[!held, ], y[!held]) / c(table(y[!held]))
  expect_identical(
    as.integer(ours("centroid")), unname(apply(z[held, ], 1L, function(v) which.min(colSums((t(means) - v)^2))))
  )
  expect_refused(predict(train_classifier(x, y), x[-3L, ]), "lacks 1 of the genes: g3")
  expect_refused(train_classifier(replace(x, 2L, NA), y), "gene 2 (\"g2\") in sample 1")
})

test_that("SVM-RFE agrees with a plain refitting loop", {
  study <- read_study("colon")
  z <- scale(t(study$x))
  left <- seq_len(ncol(z))
  while (length(left) > 50L) {
    # A linear SVM sees only the samples' products, and e1071 is slow on many columns.
    kept <- z[, left]
    products <- eigen(tcrossprod(kept), symmetric = TRUE)
    fit <- libsvm(products$vectors %*% diag(sqrt(pmax(products$values, 0))), factor(study$class))
    left <- left[-which.min(crossprod(fit$coefs, kept[fit$index, ])^2)]
  }
  expect_gte(sum(rank_genes(study$x, study$class, "svm_rfe")$rank[left] <= 50L), 48L)
})
