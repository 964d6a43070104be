positive <- transform(trial_data(gaps = c("x", "cured", "visits")), x = exp(x), size = exp(z))
lacking <- is.na(positive$x)
logged <- impute_stochastic(y ~ log(x), positive, m = 2, seed = 1)
shifted_x <- function(imputation, ...) completed(shift_imputation(imputation, list(...), seed = 1), 2)$x[lacking]

test_that("a predictor moves on the scale that is named, and nothing else moves", {
  before <- completed(logged, 2)
  x <- before$x[lacking]
  shifted <- expect_silent(shift_imputation(logged, list("log(x)" = -log(50))))
  expect_equal(completed(shifted, 2), transform(before, x = x / ifelse(lacking, 50, 1)))
  expect_equal(shifted$shift$table$reached, -log(50))
  expect_identical(shifted_x(logged, "log(x)" = 0), x)
  expect_equal(shifted_x(logged, "log2( x )" = 1), 2 * x)
  expect_equal(shifted_x(logged, "I(1/x)" = 1), 1 / (1 / x + 1))
  expect_equal(shifted_x(logged, "sqrt(x)" = 1), (sqrt(x) + 1)^2)
  expect_equal(shifted_x(logged, "x / size" = 1), x + positive$size[lacking])
  expect_equal(shifted_x(logged, "scale(x)" = 1), x + sd(positive$x, na.rm = TRUE))
  treated <- shift_imputation(logged, list("log(x)" = c(treated = log(3))), by = ~arm)
  expect_equal(completed(treated, 2)$x, before$x * ifelse(lacking & positive$arm == "treated", 3, 1))
})

test_that("a term keeps the constants that it had in the analysis", {
  imp <- local({
    added <- 2
    impute_stochastic(y ~ log(x + added), positive, m = 2, seed = 1)
  })
  expect_equal(shifted_x(imp, "log(x + added)" = log(2)), 2 * completed(imp, 2)$x[lacking] + 2)
})

test_that("a shift off the end of its scale stops at the limit, and never folds back", {
  imp <- impute_stochastic(y ~ sqrt(x), positive, bounds = list(x = c(0, 90)), m = 2, seed = 1)
  x <- completed(imp, 2)$x[lacking]
  expect_warning(lower <- shifted_x(imp, "sqrt(x)" = -1), class = "congenial_warning_stopped")
  expect_equal(lower, pmax(sqrt(x) - 1, 0)^2)
  expect_warning(higher <- shifted_x(imp, "1/x" = -1), "limit of 90 ")
  expect_equal(higher, 1 / pmax(1 / x - 1, 1 / 90))
  expect_error(shifted_x(logged, "1/x" = -1), "can hold", class = "congenial_error_shift")
})

test_that("whole numbers stay whole and on the scale", {
  data <- transform(positive, x = as.integer(ceiling(20 * x)))
  for (formula in c(y ~ log(x), y ~ x)) {
    imp <- impute_stochastic(formula, data, method = "pmm", m = 2, seed = 1)
    expect_identical(shifted_x(imp, "log(x)" = log(2)), 2L * completed(imp, 2)$x[lacking])
    expect_warning(lowest <- shifted_x(imp, "log(x)" = -20), "limit of 1 ")
    expect_identical(unique(lowest), 1L)
  }
})

test_that("a name that is no invertible function of one imputed number is refused", {
  imp <- impute_stochastic(y ~ x + cured + visits, transform(positive, x = log(x)), m = 2, seed = 1)
  names <- c("log(x)", "x^2", "abs(x)", "x + x", "poly(x, 2)", "x + visits", "exp(cured)", "log(size)", "log(x", "1")
  for (name in names) {
    expect_error(shift_imputation(imp, setNames(list(1), name)), class = "congenial_error_shift")
  }
  expect_error(shifted_x(logged, x = 1, "log(x)" = 1), "more than one scale", class = "congenial_error_argument")
})
