logged_imputation <- function(formula = y ~ log(w) + z + g, ...) {
  impute_stochastic(formula, blank_cells(analysis_data(), c("w", "g", "x")), m = 3, seed = 1, threads = 1, ...)
}

lacked <- function(code) tryCatch(if (is.null(code)) NA, congenial_warning_uncongenial = function(found) found$terms)

test_that("both routes name a term in an incomplete variable that the imputation lacked", {
  imputation <- logged_imputation(auxiliary = ~ x + years)
  cases <- list(
    list(y ~ w + z, "w"),
    list(y ~ log(w) * z, "log(w):z"),
    list(y ~ I(x^2), "I(x^2)"),
    list(y ~ log2(w) + I(g == "b"), NULL),
    list(y ~ 0 + g + x, NULL),
    list(y ~ log(w) + z * years + I(z^2), NULL)
  )
  for (case in cases) {
    model <- case[[1L]]
    expect_identical(lacked(fit_analysis(imputation, model)), case[[2L]])
    expect_identical(lacked(pool_fits(with(imputation, lm(model)))), case[[2L]])
    expect_identical(lacked(pool_fits(with(imputation, lm(model, subset = z > 0)))), case[[2L]])
  }
})

test_that("a column outside the imputation matters only beside an imputed one", {
  imputation <- logged_imputation(Surv(time, status) ~ log(w) + z)
  outside <- with(imputation, survival::coxph(survival::Surv(time, status) ~ log(w) + years))
  expect_identical(lacked(pool_fits(outside)), "years")
  expect_null(lacked(pool_fits(with(imputation, survival::coxph(survival::Surv(time, status) ~ z + years)))))
  expect_identical(lacked(pool_fits(with(imputation, lm(years ~ log(w))))), "years")
})

test_that("separate groups allow for products with the grouping variable", {
  expect_null(lacked(fit_analysis(logged_imputation(y ~ x + event, by = ~event), y ~ x * event)))
})
