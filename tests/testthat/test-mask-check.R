test_that("scores match their closed forms", {
  set.seed(1)
  # x given y has variance 1/2.
  data <- planted_data(e, y = x + stats::rnorm(n), n = 6000)
  scores <- mask_check(quick_draws(data, y ~ x), threads = 1)
  expect_identical(scores$cells[1], sum(scores$cells[-1]))
  expect_equal(scores$rmse[1], sqrt(1 / 2 * (1 + 1 / 39)), tolerance = 0.05)
  expect_equal(scores$coverage, rep(0.9, 4), tolerance = 0.03)
  expect_lt(max(abs(scores$bias)), 0.1)

  # Without y the bias is minus the mean of x in each third of y.
  blind <- mask_check(impute_deterministic(y ~ x, data))
  expect_equal(blind$bias[c(2, 4)], c(1, -1) * 3 * stats::dnorm(stats::qnorm(1 / 3)) / sqrt(2), tolerance = 0.1)
  expect_true(all(is.na(blind$coverage)))
})

test_that("categories are scored against their own chances", {
  set.seed(2)
  data <- planted_data(ifelse(stats::runif(n) < 0.2, "rare", "common"), y = e, n = 4000)
  scores <- mask_check(quick_draws(data), threads = 1)[1, ]
  expect_equal(scores$misclassified, 0.2, tolerance = 0.15)
  expect_equal(scores$brier, 2 * 0.2 * 0.8, tolerance = 0.15)
})

test_that("rows that are left out do not shift the cells, and complete columns can be hidden", {
  set.seed(3)
  data <- planted_data(z + e / 100, gaps = hide_some(x, -2))
  data$y[1:50] <- NA
  scores <- mask_check(impute_deterministic(y ~ x + z, data), variables = ~x, repeats = 20)
  expect_lt(scores$rmse[1], 0.02)
  expect_lte(scores$cells[1], sum(!is.na(data$x[-(1:50)])))
  expect_identical(unique(mask_check(quick_draws(data), "z", repeats = 1, threads = 1)$variable), "z")
})

test_that("a seed repeats the result, and bad arguments are refused", {
  imputation <- quick_draws(airquality, Temp ~ Ozone + Wind, seed = 1)
  expect_identical(mask_check(imputation, repeats = 1, seed = 2), mask_check(imputation, repeats = 1, seed = 2))
  for (bad in list(list(share = 0.6), list(m = 10), list(variables = "Day"), list(variables = 1), list(level = 1))) {
    expect_error(do.call(mask_check, c(list(imputation), bad)), names(bad), class = "congenial_error_argument")
  }
})

test_that("by default large data are hidden only until there are 5,000 cells", {
  set.seed(4)
  data <- data.frame(x = c(NA, stats::rnorm(30000)), y = stats::rnorm(30001))
  imputation <- impute_deterministic(y ~ x, data)
  expect_identical(mask_check(imputation)$cells[1], 6000L)
  expect_identical(mask_check(imputation, repeats = 3)$cells[1], 9000L)
  expect_identical(mask_check(imputation, share = 0.01)$cells[1], 1500L)
})

test_that("variables that cannot be hidden are refused with the cause", {
  imputation <- impute_deterministic(Temp ~ Ozone + Wind, airquality, by = ~Month)
  refused <- function(code, text) expect_error(code, text, class = "congenial_error_argument")
  refused(mask_check(imputation, ~Month), "Month.*stay complete")
  refused(mask_check(imputation, Ozone), "variables.*formula")
  refused(mask_check(imputation, ~ Ozone - Wind), "variables")
})
