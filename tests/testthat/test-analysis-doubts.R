# x has gaps with log odds `driver`.
planted <- function(n, driver = ~z, effect_of_z = 0) {
  z <- rnorm(n)
  x <- rnorm(n, z / 2)
  y <- rnorm(n, 2 * x + effect_of_z * z)
  data.frame(y, z, x = replace(x, runif(n) < plogis(eval(driver[[2L]]) - 0.5), NA))
}
deterministic <- function(data, ...) fit_analysis(impute_deterministic(y ~ x, data, auxiliary = ~z, ...))

test_that("the four slopes come out, and the two wrong ones say so", {
  withr::local_seed(1)
  z <- rbinom(1e5, 1, 0.5)
  x <- rnorm(1e5, z)
  data <- data.frame(z, y = rnorm(1e5, 2 * x), x = replace(x, runif(1e5) < 0.25 + 0.25 * z, NA))
  stochastic <- function(...) fit_analysis(impute_stochastic(y ~ x, data, auxiliary = ~z, m = 2, threads = 1, ...))
  fits <- list(
    deterministic(data),
    deterministic(data, use_outcome = TRUE),
    stochastic(use_outcome = FALSE),
    stochastic()
  )
  slopes <- vapply(fits, function(fit) coef(fit)[["x"]], 1)
  expect_lt(max(abs(slopes - c(2, 2.128, 1.4, 2))), 0.03)
  expect_silent(confint(fits[[1L]]))
  expect_warning(confint(fits[[2L]]), "too big", class = "congenial_warning_slopes")
  expect_false(any(grepl("not affected", fit_notes(fits[[2L]]))))
  expect_warning(tidy(fits[[3L]]), "too small", class = "congenial_warning_slopes")
  expect_silent(tidy(fits[[4L]]))
})

test_that("planted faults are named, and clean data are rarely doubted", {
  withr::local_seed(1)
  expect_warning(confint(deterministic(planted(1000, ~ y / 2))), "depend on the outcome")
  expect_output(print(summary(deterministic(planted(1000, effect_of_z = 0.3)))), "auxiliary z.*impute_stochastic")
  results <- replicate(200, {
    fit <- deterministic(planted(300))
    c(doubted = length(fit$doubts) > 0L, covered = prod(suppressWarnings(confint(fit, "x")) - 2) < 0)
  })
  expect_lt(mean(results["doubted", ]), 0.06)
  expect_gt(mean(results["covered", ]), 0.9)
})

test_that("deterministic standard errors are those of the stacked estimating equations", {
  data <- withr::with_seed(1, planted(400))
  fit <- deterministic(data, method = "normal")
  seen <- !is.na(data$x)
  equations <- function(p) {
    filled <- ifelse(seen, data$x, p[1L] + p[2L] * data$z)
    cbind(cbind(1, data$z) * (filled - p[1L] - p[2L] * data$z), cbind(1, filled) * (data$y - p[3L] - p[4L] * filled))
  }
  at <- c(coef(lm(x ~ z, data)), coef(fit))
  slope <- vapply(1:4, function(k) colSums(equations(at + 1e-6 * (1:4 == k)) - equations(at)) / 1e-6, double(4L))
  expected <- tcrossprod(solve(slope, t(equations(at))))[3:4, 3:4] * 400 / 398
  expect_equal(vcov(fit), expected, tolerance = 1e-3, ignore_attr = TRUE)
})

test_that("a curved link, a mean fill and several predictors each get their own words", {
  data <- blank_cells(analysis_data(), "x")
  doubts <- function(imputation) fit_analysis(imputation)$doubts
  expect_match(doubts(impute_deterministic(event ~ x + z, data)), "logistic")
  expect_match(doubts(impute_deterministic(Surv(time, status) ~ x + z, data)), "Cox")
  expect_match(doubts(impute_stochastic(y ~ x + z, data, method = "mean", m = 2)), "with the mean")
  expect_match(doubts(impute_deterministic(y ~ x + z, data, use_outcome = TRUE)), "either direction")
  expect_length(doubts(impute_deterministic(event ~ z, data, auxiliary = ~x)), 0L)
})

test_that("a sub-model is doubted for a predictor that it drops, and not for gaps that it does not use", {
  data <- withr::with_seed(1, planted(1000, effect_of_z = 0.5))
  imputation <- impute_deterministic(y ~ x + z, data)
  expect_length(fit_analysis(imputation)$doubts, 0L)
  expect_match(fit_analysis(imputation, y ~ x)$doubts, "z appears to affect the outcome", all = FALSE)
  data$event <- data$y > 0
  expect_length(fit_analysis(impute_deterministic(event ~ x + z, data), event ~ z)$doubts, 0L)
})

test_that("deterministic standard errors with factors, curves and transforms are those of the jackknife", {
  data <- prediction_data(500, 0.3, c("x", "g", "s", "a"))
  data$y <- 3 * data$eta + data$s + data$x^2 + withr::with_seed(2, rnorm(500, sd = 0.3))
  fit <- function(rows) {
    method <- c(x = "normal", a = "normal", s = "skewed")
    fit_analysis(impute_deterministic(y ~ x + I(x^2) + g + s + z, data[rows, ], auxiliary = ~a, method = method))
  }
  left_out <- sapply(1:500, function(row) coef(fit(-row)))
  expect_equal(sqrt(diag(vcov(fit(1:500)))), sqrt(499 * apply(left_out, 1, var)), tolerance = 0.1)
})

test_that("many incomplete factors leave standard errors a little above those of the full data", {
  set.seed(1)
  x <- matrix(rnorm(1500 * 7), 1500) + rnorm(1500) / 2
  full <- data.frame(y = rnorm(1500, rowSums(x) / 5), lapply(as.data.frame(x), cut, c(-Inf, -1, 0, 1, Inf)))
  data <- replace(full, -1, lapply(full[-1], with_gaps, 0.3))
  ratios <- sqrt(diag(vcov(fit_analysis(impute_deterministic(y ~ ., data)))) / diag(vcov(lm(y ~ ., full))))
  expect_true(all(ratios > 1 & ratios < 1.6))
})
