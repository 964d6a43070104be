skip_if_not_installed("marginaleffects", "0.30.0")
skip_if_not_installed("mice")

trial <- trial_data(60)
withr::local_options(rlib_message_verbosity = "quiet")

test_that("marginaleffects takes a pooled fit, and gives Rubin's errors and degrees of freedom", {
  imp <- impute_stochastic(cured ~ arm * x, trial, m = 3, seed = 1)
  fits <- with(imp, glm(cured ~ arm * x, binomial))
  for (effect in c(marginaleffects::avg_slopes, marginaleffects::avg_comparisons, marginaleffects::avg_predictions)) {
    each <- lapply(fits, effect, type = "response")
    last <- function(result, column) utils::tail(result[[column]], 1)
    by_hand <- rubin_by_hand(sapply(each, last, "estimate"), sapply(each, last, "std.error")^2, 56)
    for (fit in list(fit_analysis(imp), pool_fits(fits))) {
      pooled <- sapply(c("estimate", "std.error", "df", "conf.high"), last, result = effect(fit), USE.NAMES = FALSE)
      expected <- c(by_hand, by_hand[1] + qt(0.975, by_hand[3]) * by_hand[2])
      expect_equal(pooled / expected, rep(1, 4), tolerance = 1e-3)
    }
  }
  expect_null(getOption("marginaleffects_model_classes"))
})

test_that("a clustered fit keeps its errors, and the user is told what is not pooled", {
  data <- transform(trial, clinic = rep(1:10, 6))
  fit <- fit_analysis(impute_stochastic(y ~ arm + x, data, m = 3, seed = 1), cluster = ~clinic)
  withr::local_options(rlib_message_verbosity = "verbose")
  expect_message(slope <- marginaleffects::avg_slopes(fit, variables = "x"), "pool_effects")
  expect_equal(c(slope$std.error, slope$df), c(tidy(fit)$std.error[3], tidy(fit)$df[3]), tolerance = 1e-3)
})

test_that("what marginaleffects would pool wrongly is refused", {
  fit <- fit_analysis(impute_stochastic(y ~ x, trial, m = 2, seed = 1))
  expect_error(marginaleffects::avg_predictions(fit, by = "x"), class = "congenial_error_pool")
  expect_error(marginaleffects::hypotheses(fit, "x = 1"), "pool_effects", class = "congenial_error_unsupported")
  for (imp in list(impute_deterministic(y ~ x, trial), impute_stochastic(Surv(time, dead) ~ x, trial, m = 2))) {
    expect_error(marginaleffects::avg_slopes(fit_analysis(imp)), class = "congenial_error_unsupported")
  }
})
