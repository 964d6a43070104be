three_clusters <- function(n) {
  x <- rnorm(n, sample(c(-2, 0, 2), n, TRUE), 0.4)
  full <- data.frame(x, y = rnorm(n, x + 0.3 * x^2))
  list(full = full, data = transform(full, x = replace(x, runif(n) < plogis(0.4 * full$y - 1), NA)))
}

test_that("a shape that no method has leaves a curve unbiased, unless a method is named", {
  drawn <- withr::with_seed(1, three_clusters(20000))
  full <- coef(lm(y ~ x + I(x^2), drawn$full))
  error <- function(...) {
    fit <- fit_analysis(impute_stochastic(y ~ x + I(x^2), drawn$data, m = 3, seed = 1, threads = 1, ...))
    max(abs(coef(fit) - full) / sqrt(diag(fit$within))[1:3])
  }
  expect_lt(error(), 2.5)
  expect_gt(error(method = "mixture"), 2.5)
})

test_that("the fills have the three clusters, and the printout and the checks know of it", {
  data <- withr::with_seed(2, three_clusters(6000))$data
  imp <- impute_stochastic(y ~ x + I(x^2), data, m = 2, seed = 1, threads = 1)
  fills <- completed(imp, 1)$x[is.na(data$x)]
  # Between the clusters, as under the true density.
  expect_lt(mean(abs(abs(fills) - 1) < 0.25), 2 * 4 / 3 * (pnorm(-0.75 / 0.4) - pnorm(-1.25 / 0.4)))
  expect_output(print(imp), "calibrated")
  expect_match(methods_paragraph(fit_analysis(imp)), "non-parametric correction")
  checks <- diagnose_imputation(imp)
  expect_true(checks$ok[checks$check == "normality"])
})

test_that("a straight term, a normal predictor and a named method are not calibrated", {
  data <- withr::with_seed(3, three_clusters(1000))$data
  normal <- withr::with_seed(3, data.frame(x = c(rnorm(700), rep(NA, 300)), y = rnorm(1000)))
  methods <- function(...) toString(summary(impute_stochastic(..., m = 2, seed = 1))$method)
  expect_no_match(methods(y ~ x, data), "calibrated")
  expect_no_match(methods(y ~ x + I(x^2), normal), "calibrated")
  expect_no_match(methods(y ~ x + I(x^2), data, method = "mixture"), "calibrated")
})

test_that("the sampler keeps to the calibrated density, also with a mass at zero", {
  data <- withr::with_seed(4, three_clusters(4000))$data
  data[1L, ] <- list(NA, 0)
  for (given in list(data, transform(data, x = pmax(x, 0)))) {
    imp <- impute_stochastic(y ~ x + I(x^2), given, m = 1, seed = 1)
    expect_match(toString(summary(imp)$method), "calibrated")
    draws <- inspect_gap(locate_gap(imp, 1, "x", 1), draws = 10000L, updates = 30L)$draws
    grid <- gap_distribution(imp, 1, "x")$grid
    chances <- grid$after * grid$width
    # The 0.1% point of the Kolmogorov-Smirnov distance is 0.0195.
    expect_lt(max(abs(ecdf(draws)(grid$value) - cumsum(chances) + ifelse(grid$discrete, 0, chances / 2))), 0.0195)
  }
})
