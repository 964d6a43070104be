test_that("no draw is a code that the column declares to be missing", {
  skip_if_not_installed("haven")
  data <- simple_data(200L)
  columns <- list(
    haven::labelled_spss(replace(pmin(round(88 + 6 * data$x), 98), is.na(data$x), 99), na_values = 99),
    haven::labelled_spss(replace(round(3 * data$x), is.na(data$x), -9), na_values = c(-9, -1)),
    haven::labelled_spss(pmin(6 + 2 * data$x, 8.9), na_range = c(9, 99)),
    haven::labelled_spss(round(95 + 6 * data$x), na_range = c(96, 98))
  )
  for (column in columns) {
    data$x <- column
    for (formula in c(y ~ x + z, y ~ x * z)) {
      imputation <- impute_stochastic(formula, data, seed = 1)
      filled <- c(
        completed(imputation, "all"),
        predict(imputation, data),
        list(completed(impute_deterministic(formula, data)))
      )
      expect_false(any(vapply(filled, function(one) anyNA(haven::zap_missing(one$x)), NA)))
    }
  }
})

test_that("a time of day stays within the day", {
  data <- simple_data(200L)
  data$x <- structure(round(86399 * pnorm(data$x + 1)), class = c("hms", "difftime"), units = "secs")
  for (impute in both_imputers) {
    expect_true(all(findInterval(fills_of(impute(y ~ x + z, data), "x"), c(0, 86400)) == 1L))
  }
})

test_that("the expectation of a ratio is that of the log-normal", {
  set.seed(1)
  u <- rnorm(4000)
  data <- data.frame(a = exp(0.5 * u + 0.5 * rnorm(4000)), b = exp(0.7 * u))
  data$y <- rnorm(4000, data$a / data$b)
  data$a[1:1000] <- data$b[501:1500] <- NA
  expected <- model.matrix(impute_deterministic(y ~ I(a / b), data))[, 2L]
  expect_equal(unname(expected[1:500]), exp(-0.2 * u[1:500] + 0.125), tolerance = 0.04)
  expect_equal(unname(expected[501:1000]), rep(exp(0.145), 500), tolerance = 0.04)
})

test_that("fills keep off the pole of a reciprocal", {
  data <- transform(simple_data(300L), x = x - min(x, na.rm = TRUE) + 0.1)
  for (impute in both_imputers) {
    for (formula in c(y ~ I(z / x), y ~ I(z / x^2), y ~ I(x^-1), y ~ I(1 / sqrt(x)), y ~ I(1 / -x))) {
      expect_gte(min(fills_of(impute(formula, data, method = "normal"), "x")), 0.025)
    }
  }
})

test_that("a deterministic fill on a transformed scale stays near the data", {
  skip_if_not_installed("MASS")
  fills <- fills_of(impute_deterministic(medv ~ crim + black, blank_cells(MASS::Boston, c("crim", "black"))), "black")
  expect_true(all(fills >= 0 & fills <= max(MASS::Boston$black)))
})
