gappy <- blank_cells(analysis_data(), c("x", "g"))

test_that("with() sees each completed data set and the caller's variables", {
  imputation <- impute_stochastic(y ~ x + g, gappy, m = 3, seed = 1)
  shift <- 2
  results <- with(imputation, data.frame(x = x + shift, g, w))
  expected <- lapply(completed(imputation, "all"), function(one) data.frame(x = one$x + 2, g = one$g, w = one$w))
  expect_equal(unclass(results), expected, ignore_attr = TRUE)
  expect_output(print(with(imputation, mean(x))), "3 completed data sets")
  expect_error(with(imputation, x, 1), class = "congenial_error_argument")
})

test_that("the formula's bases are those of fit_analysis()", {
  ns <- splines::ns
  formulas <- c(
    y ~ ns(x, 3) + z,
    y ~ splines::bs(x, df = 4),
    y ~ poly(x, 2) * z,
    y ~ scale(x) + g,
    y ~ I(x - mean(x)) * z,
    y ~ cut(x, 3),
    y ~ cut(x, quantile(x), include.lowest = TRUE)
  )
  for (formula in formulas) {
    imputation <- impute_stochastic(formula, gappy, m = 3, iterations = 5, seed = 1)
    fits <- eval(bquote(with(imputation, lm(.(formula[[2L]]) ~ .(formula[[3L]])))))
    expect_equal(tidy(pool_fits(fits)), tidy(fit_analysis(imputation)), tolerance = 1e-7)
  }
})

test_that("a formula made outside with() gets the completed data and the fixed basis", {
  formula <- y ~ poly(x, 2) + g
  imputation <- impute_stochastic(formula, gappy, m = 3, seed = 1)
  expect_equal(tidy(pool_fits(with(imputation, lm(formula)))), tidy(fit_analysis(imputation)))
  expect_identical(environment(formula), environment())
})

test_that("a basis that the formula lacks is fixed from the observed values", {
  imputation <- impute_stochastic(y ~ x, gappy, m = 3, seed = 1)
  observed <- gappy$x[!is.na(gappy$x)]
  filled <- completed(imputation, 2)$x
  expect_equal(c(with(imputation, scale(x))[[2L]]), (filled - mean(observed)) / sd(observed))
  expect_equal(c(with(imputation, poly(x, 2))[[2L]]), c(predict(poly(observed, 2), filled)))
  fits <- with(imputation, lm(y ~ splines::ns(x, 3)))
  basis <- splines::ns(observed, 3)
  reference <- lm(gappy$y ~ predict(basis, filled))
  expect_equal(coef(fits[[2L]]), coef(reference), ignore_attr = TRUE)
  expect_equal(predict(fits[[2L]], data.frame(x = filled[1:3])), fitted(reference)[1:3])
  expect_length(coef(pool_any(fits)), 4L)
})

test_that("a basis of other values, and a user's function of the same name, are left alone", {
  imputation <- impute_stochastic(y ~ scale(x), gappy, m = 2, seed = 1)
  expect_equal(with(imputation, c(scale(1:3)))[[1L]], -1:1)
  poly <- function(x) "mine"
  expect_identical(with(imputation, poly(x))[[1L]], "mine")
})

test_that("rows that were left out stay out", {
  gappy$time[1:5] <- NA
  imputation <- impute_stochastic(Surv(time, status) ~ x, gappy, m = 2, seed = 1)
  expect_identical(with(imputation, w)[[1L]], gappy$w[-(1:5)])
})
