extracted <- function(result, term = "wt") {
  c(extract_estimates(result, list(truth = matrix(0, dimnames = list(term, NULL)), level = 0.9)))
}

expect_wald <- function(fit, limits = confint.default(fit, "wt", 0.9)) {
  testthat::expect_equal(extracted(fit), unname(c(coef(fit)["wt"], sqrt(vcov(fit)["wt", "wt"]), limits)))
}

test_that("fits get the interval that goes with their summary", {
  linear <- lm(mpg ~ hp + I(2 * hp) + wt, mtcars)
  expect_wald(linear, confint(linear, "wt", 0.9))
  expect_wald(glm(formula(linear), gaussian, mtcars), confint(linear, "wt", 0.9))
  expect_wald(glm(am ~ wt, binomial, mtcars))
  expect_wald(survival::coxph(survival::Surv(mpg, am) ~ wt, mtcars))
  expect_wald(survival::survreg(survival::Surv(mpg, am) ~ wt, mtcars))
  curve <- nls(mpg ~ a + wt * weight, list(mpg = mtcars$mpg, weight = mtcars$wt), list(a = 1, wt = 1))
  expect_equal(extracted(curve), extracted(lm(mpg ~ wt, mtcars)), tolerance = 1e-6)
  skip_if_not_installed("MASS")
  expect_wald(MASS::polr(factor(gear) ~ wt, mtcars, Hess = TRUE))
})

test_that("a mixed model gives its fixed effects", {
  skip_if_not_installed("nlme")
  fit <- nlme::lme(mpg ~ wt, mtcars, ~ 1 | cyl)
  expect_equal(extracted(fit)[c(3, 1, 4)], unname(nlme::intervals(fit, 0.9, "fixed")$fixed["wt", ]))
})

test_that("an S4 fit is read", {
  fit <- stats4::mle(function(wt = 3) sum((mtcars$wt - wt)^2) / 2, method = "BFGS")
  expect_equal(extracted(fit)[1:2], c(mean(mtcars$wt), 1 / sqrt(32)), tolerance = 1e-5)
})

test_that("a class's own confint() or tidy() is used", {
  registerS3method("vcov", "own_limits", function(object, ...) matrix(4))
  registerS3method("confint", "own_limits", function(object, parm, level, ...) rbind(wt = c(-level, level)))
  expect_equal(extracted(structure(list(coefficients = c(wt = 1)), class = "own_limits")), c(1, 2, -0.9, 0.9))
  tidier <- function(x, ...) data.frame(term = "wt", estimate = 1, conf.low = 0, conf.high = list(...)$conf.level)
  registerS3method("tidy", "tidy_only", tidier, asNamespace("generics"))
  expect_equal(extracted(structure(list(), class = "tidy_only")), c(1, NA, 0, 0.9))
})

test_that("tables and numbers are read", {
  table <- data.frame(term = factor(c("z", "wt")), estimate = 1:2, std.error = 3)
  expect_equal(extracted(table), c(2, 3, 2 + 3 * qnorm(c(0.05, 0.95))))
  expect_equal(extracted(cbind(table, df = 4:5)), c(2, 3, 2 + 3 * qt(c(0.05, 0.95), 5)))
  expect_equal(extracted(cbind(table, df = 4, conf.low = 0, conf.high = 9)), c(2, 3, 0, 9))
  expect_equal(extracted(list(estimate = 2, std.error = 3)), extracted(table))
  expect_equal(extracted(c(z = 1, wt = 2)), c(2, NA, NA, NA))
  expect_equal(extracted(c(z = 1)), rep(NA_real_, 4))
})

test_that("a pooled mice result agrees with its summary", {
  skip_if_not_installed("mice")
  fits <- with(mice::mice(mice::nhanes, m = 3, maxit = 1, printFlag = FALSE, seed = 1), lm(chl ~ bmi))
  pooled <- mice::pool(fits)
  table <- summary(pooled, conf.int = TRUE, conf.level = 0.9)
  expected <- unlist(table[2, c("estimate", "std.error", "5 %", "95 %")], use.names = FALSE)
  expect_equal(extracted(pooled, "bmi"), expected)
  expect_equal(extracted(summary(pooled), "bmi"), expected)
  expect_error(extracted(fits), "pool")
})

test_that("a result that cannot be read says why", {
  expect_error(extracted(mtcars), "no column `estimate`")
  expect_error(extracted(c(wt = 1, wt = 2)), "more than one")
  expect_error(extracted(data.frame(term = "wt", estimate = factor(7))), "not numeric")
  expect_error(extracted(structure(list(), class = "unknown_fit")), "unknown_fit")
})
