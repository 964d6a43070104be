trial <- trial_data(gaps = c("x", "site"))

expect_says <- function(paragraph, ...) {
  for (words in c(...)) {
    testthat::expect_match(paragraph, words, fixed = TRUE)
  }
}

test_that("the paragraph has the counts, models and settings of what was run", {
  data <- transform(trial, w = exp(z / 4), clinic = rep(1:30, 10))
  imp <- impute_stochastic(
    cured ~ x + site,
    data,
    m = 7,
    method = c(x = "pmm"),
    by = ~arm,
    weights = ~w,
    bounds = list(x = c(-9, 9)),
    seed = 1
  )
  fit <- fit_analysis(shift_imputation(imp, list(x = 0.5)), cured ~ x, cluster = ~clinic)
  expect_says(
    methods_paragraph(fit),
    sprintf("300 records analysed, %d (", sum(is.na(data$x) | is.na(data$site))),
    sprintf("x in %d (", sum(is.na(data$x))),
    "7 imputed data sets",
    "compatible chained equations, for the logistic model cured ~ x + site.",
    "x by predictive mean matching; site by multinomial logistic regression",
    "each group of arm",
    "from -9 to 9",
    "shifted by 0.5",
    "logistic model cured ~ x to each data set, weighted by w",
    "clusters of clinic",
    sprintf("missing information was %.2f", max(tidy(fit)$fmi))
  )
})

test_that("it claims nothing that was not done", {
  classic <- impute_stochastic(Surv(time, dead) ~ x, trial_data(gaps = c("x", "time")), compatible = FALSE, seed = 1)
  expect_says(methods_paragraph(classic), "Nelson-Aalen", "We excluded")
  expect_no_match(methods_paragraph(classic), "compatible|Rubin|shifted")

  blind <- impute_stochastic(y ~ x, trial, use_outcome = FALSE, seed = 1)
  expect_says(methods_paragraph(fit_analysis(blind)), "without the outcome", "slope is too small")

  filled <- methods_paragraph(fit_analysis(impute_deterministic(y ~ x + z, trial)))
  expect_says(filled, "expectation", "without the outcome", "include the imputation step")
  expect_no_match(filled, "Rubin|data sets")

  complete <- methods_paragraph(fit_analysis(impute_stochastic(y ~ z, trial)))
  expect_says(complete, "none was imputed")
  expect_no_match(complete, "Rubin|at random")
})

test_that("a pool of other fits is described with its imputation", {
  imp <- impute_stochastic(~ x + y, trial, m = 3, seed = 1)
  pooled <- pool_fits(with(imp, lm(y ~ x)))
  expect_says(methods_paragraph(imp, pooled), "imputed from the others", "linear model y ~ x", "Rubin's rules")
  expect_error(methods_paragraph(pooled), class = "congenial_error_argument")
})

test_that("it gives the formula once, in a journal's words", {
  paragraph <- methods_paragraph(fit_analysis(impute_stochastic(Temp ~ Ozone + Solar.R, airquality, m = 2, seed = 1)))
  expect_length(gregexpr("Temp ~", paragraph, fixed = TRUE)[[1]], 1)
  expect_no_match(paragraph, "shaped|sweep|settled|curved|spread|mirrored|[(](log|power)")
  expect_says(paragraph, "transformation", "iterations")
})

test_that("each limit is stated once, and the robust errors of another package's fits are named", {
  bounds <- list(x = c(-9, Inf), time = c(0, Inf))
  methods <- c(x = "normal", time = "pmm")
  data <- trial_data(gaps = c("x", "time"))
  imp <- impute_stochastic(y ~ x + time, data, method = methods, bounds = bounds, m = 2, seed = 1)
  text <- methods_paragraph(imp)
  expect_match(text, "lower limit of -9.*values of time were kept at or above 0[.]")
  expect_no_match(text, "Inf|values of x")
  fits <- with(imp, survival::coxph(survival::Surv(time, dead) ~ x, cluster = visits))
  expect_match(methods_paragraph(imp, pool_any(fits)), "robust standard errors")
})
