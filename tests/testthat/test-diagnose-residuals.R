test_that("a missed curve is found, and its remedy works", {
  set.seed(1)
  data <- planted_data(0.7 * z^2 + e)
  expect_flag(quick_draws(data, method = "normal"), "linearity", "changes with z.*`models`")
  expect_flag(impute_deterministic(y ~ x + z, data, method = "normal"), "linearity", "changes with z")
  expect_no_flag(quick_draws(data, models = list(x ~ y + z + I(z^2))), "linearity")
  expect_no_flag(quick_draws(data, y ~ x + z + I(z^2)), "linearity")
  expect_flag(quick_draws(planted_data(stats::rbinom(n, 1, stats::plogis(z^2 - 1)))), "linearity", "changes with z")
  expect_flag(quick_draws(planted_data(), models = list(x ~ z)), "linearity", "outcome y is absent")
})

test_that("a curve in an auxiliary variable is found where the draws are tilted", {
  set.seed(2)
  binary <- function(data) quick_draws(transform(data, y = y > 0), y ~ x, auxiliary = ~z, method = "normal")
  expect_flag(binary(planted_data(z^2 + e, y = x + 3 * stats::rlogis(n), n = 1000)), "linearity", "curve in z")
  expect_no_flag(binary(planted_data(y = x + 3 * stats::rlogis(n), n = 1000)), "linearity")
})

test_that("unequal spread is found, and its remedy works", {
  set.seed(3)
  data <- planted_data(z + exp(z / 2) * e)
  expect_flag(quick_draws(data, method = "normal"), "spread", "changes with z.*unequal_spread")
  expect_flag(impute_deterministic(y ~ x + z, data, method = "normal"), "spread", "changes with z")
  expect_no_flag(quick_draws(data, method = "unequal_spread"), "spread")
})

test_that("skew, heavy tails and outliers are found", {
  set.seed(4)
  skewed <- planted_data(exp(z / 4 + 0.6 * e))
  expect_flag(quick_draws(skewed, method = "normal"), "normality", "are skewed")
  expect_flag(impute_deterministic(y ~ x + z, skewed, method = "normal"), "normality", "are skewed")
  expect_no_flag(quick_draws(skewed, method = "skewed"), "normality")
  expect_identical(nrow(one_check(quick_draws(skewed, method = "pmm"), "normality")), 0L)
  expect_flag(quick_draws(planted_data(z + stats::rt(n, 3)), method = "normal"), "normality", "residuals")
  expect_flag(
    quick_draws(planted_data(gaps = replace(hide_some(x), 1, 30)), method = "normal"),
    "normality",
    "outliers"
  )
})

test_that("a slight departure passes however many rows show it", {
  set.seed(5)
  data <- planted_data(z + 0.04 * z^2 + exp(0.04 * z) * e, n = 1e5)
  expect_lt(summary(stats::lm(x ~ z + I(z^2), data))$coefficients[3, 4], 1e-10)
  expect_true(all(diagnose_imputation(quick_draws(data, method = "normal"))$ok))
})

test_that("a curve in the hazard is advised as one in the time, which can be followed", {
  set.seed(9)
  data <- data.frame(days = stats::rexp(600), dead = stats::rbinom(600, 1, 0.8), z = stats::rnorm(600))
  data$x <- hide_some(3 * abs(data$days - 1) + stats::rnorm(600))
  draw <- function(...) quick_draws(data, Surv(days, dead) ~ z, auxiliary = ~x, method = "normal", ...)
  expect_flag(draw(), "linearity", "a curve in days,")
  expect_no_flag(draw(models = list(x ~ z + dead + splines::ns(days, 6))), "linearity")
})

test_that("two clusters of unequal size are found, and a flat or skewed density is not taken for them", {
  set.seed(11)
  data <- planted_data(e + 4 * (stats::runif(n) < 0.3), y = x * z + stats::rnorm(n), n = 2000)
  expect_flag(quick_draws(data, y ~ x * z, method = "normal"), "normality", "two modes.*mixture")
  for (draw in list(stats::runif, stats::rexp, stats::rnorm)) {
    expect_false(has_trough(draw(2000)))
  }
})
