Surv <- survival::Surv # nolint: object_name_linter.
strata <- survival::strata
data <- analysis_data()
gappy <- blank_cells(data, c("x", "g"))

test_that("on complete data D1 is the F test and D3 the likelihood ratio test", {
  tests <- anova(fit_analysis(impute_stochastic(y ~ x + g + z, data, m = 2)))
  reference <- drop1(lm(y ~ x + g + z, data), test = "F")[-1L, ]
  expect_equal(tests$p.value, reference$`Pr(>F)`)
  expect_identical(row.names(tests), c("x", "g", "z"))

  skip_if_not_installed("MASS")
  fitters <- list(
    gaussian = list(y ~ x + g, lm),
    poisson = list(count ~ x + g + offset(log(years)), function(formula, data) glm(formula, poisson, data)),
    negbin = list(count ~ x + g, MASS::glm.nb),
    ordinal = list(grade ~ x + g, MASS::polr),
    weibull = list(Surv(time, status) ~ x + g, survival::survreg),
    cox = list(Surv(time, status) ~ x + g + strata(event), survival::coxph)
  )
  for (family in names(fitters)) {
    formula <- fitters[[family]][[1L]]
    likelihood <- function(formula) c(logLik(fitters[[family]][[2L]](formula, data)))
    tests <- anova(fit_analysis(impute_stochastic(formula, data, family, m = 2)), method = "D3")
    gains <- likelihood(formula) - c(likelihood(update(formula, ~ . - x)), likelihood(update(formula, ~ . - g)))
    expect_equal(tests$statistic * tests$df1, 2 * gains, tolerance = 1e-5, label = family)
  }
})

test_that("fit_analysis() and pool_fits() give the same tests", {
  cases <- list(
    list(y ~ x + g + z, "gaussian", lm),
    list(event ~ x + g + z, "binomial", function(formula, data) glm(formula, binomial, data)),
    list(count ~ x + g + offset(log(years)), "poisson", function(formula, data) glm(formula, poisson, data)),
    list(Surv(time, status) ~ x + g + strata(event), "cox", function(...) survival::coxph(..., model = TRUE)),
    list(Surv(entry, time, status) ~ x + years + offset(z), "cox", function(...) survival::coxph(..., model = TRUE))
  )
  for (case in cases) {
    imputation <- impute_stochastic(case[[1L]], gappy, case[[2L]], m = 4, seed = 1)
    formulas <- c(case[[1L]], update(case[[1L]], ~ . - x))
    own <- lapply(formulas, fit_analysis, imputation = imputation)
    pools <- lapply(formulas, function(formula) {
      pool_fits(lapply(completed(imputation, "all"), function(one) case[[3L]](formula, one)))
    })
    for (method in c("D1", "D3")) {
      expected <- unlist(anova(pools[[1L]], pools[[2L]], method = method))
      expect_equal(unlist(anova(own[[2L]], own[[1L]], method = method)), expected, tolerance = 1e-4)
      expect_equal(unlist(anova(own[[1L]], method = method)["x", ]), expected, tolerance = 1e-4)
    }
    expect_equal(anova(own[[1L]]), anova(pools[[1L]]), tolerance = 1e-4)
  }
})

test_that("a term of competing risks is tested in all causes at once", {
  fit <- fit_analysis(impute_stochastic(Surv(time, cause) ~ x + g, data, m = 2))
  gain <- function(name) {
    diff(vapply(
      c(~x, ~ x + g),
      function(rest) {
        c(logLik(survival::coxph(update(Surv(time, event) ~ 1, rest), transform(data, event = cause == name))))
      },
      1
    ))
  }
  expect_equal(anova(fit)$df1, c(2, 4))
  expect_equal(4 * anova(fit, method = "D3")["g", "statistic"], 2 * (gain("relapse") + gain("death")), tolerance = 1e-6)
})

test_that("aliased terms and empty models print", {
  imputation <- impute_stochastic(y ~ x + z + I(2 * z), gappy, m = 3, seed = 1)
  for (method in c("D1", "D3")) {
    tests <- anova(fit_analysis(imputation), method = method)
    expect_equal(tests$df1, c(1, 1, 0))
    expect_output(print(tests), "I\\(2 \\* z\\) +NA")
  }
  expect_identical(nrow(anova(fit_analysis(imputation, y ~ 1))), 0L)
})

test_that("comparisons that mean nothing are refused", {
  imputation <- impute_stochastic(y ~ x + g + z, gappy, m = 3, seed = 1)
  fit <- fit_analysis(imputation)
  other <- fit_analysis(impute_stochastic(y ~ x + g + z, gappy, m = 3, seed = 2), y ~ x)
  expect_error(anova(fit, other), class = "congenial_error_nesting")
  expect_error(anova(fit, fit), class = "congenial_error_nesting")
  for (method in c("D1", "D3")) {
    expect_error(
      anova(fit_analysis(imputation, y ~ z), fit_analysis(imputation, y ~ x + g), method = method),
      class = "congenial_error_nesting"
    )
    expect_error(
      anova(fit_analysis(imputation, y ~ x + offset(z)), fit_analysis(imputation, y ~ x + g), method = method),
      class = "congenial_error_nesting"
    )
    expect_error(
      anova(pool_fits(with(imputation, lm(y ~ z))), pool_fits(with(imputation, lm(y ~ x + g))), method = method),
      class = "congenial_error_nesting"
    )
  }
  expect_error(anova(fit_analysis(imputation, y ~ 0 + x + z), method = "D3"), class = "congenial_error_unsupported")
  expect_error(anova(fit, lm(y ~ x, data)), class = "congenial_error_argument")
  expect_error(anova(fit_analysis(imputation, robust = TRUE), method = "D3"), class = "congenial_error_unsupported")
})

test_that("D3 compares models that are nested without sharing coefficients", {
  imputation <- impute_stochastic(y ~ splines::ns(z, 3) + x, data, m = 2)
  tests <- anova(fit_analysis(imputation, y ~ z + x), fit_analysis(imputation), method = "D3")
  gain <- logLik(lm(y ~ splines::ns(z, 3) + x, data)) - logLik(lm(y ~ z + x, data))
  expect_equal(tests$statistic, c(gain))
})

test_that("D3 of other fits passes over rows of weight zero, and needs a likelihood", {
  imputation <- impute_stochastic(y ~ x + g + z, transform(gappy, w = w * (site > 3)), m = 3, seed = 1)
  d3 <- function(small, large) anova(pool_any(small), pool_any(large), method = "D3")
  expect_equal(
    d3(with(imputation, lm(y ~ x, weights = w)), with(imputation, lm(y ~ x + g, weights = w))),
    d3(
      with(imputation, lm(y ~ x, weights = w, subset = w > 0)),
      with(imputation, lm(y ~ x + g, weights = w, subset = w > 0))
    )
  )
  expect_error(
    d3(with(imputation, glm(count ~ x, quasipoisson)), with(imputation, glm(count ~ x + g, quasipoisson))),
    "quasi",
    class = "congenial_error_unsupported"
  )
  expect_error(
    d3(
      with(imputation, survival::coxph(survival::Surv(time, status) ~ x, cluster = site)),
      with(imputation, survival::coxph(survival::Surv(time, status) ~ x + g, cluster = site))
    ),
    "model-based",
    class = "congenial_error_unsupported"
  )
})
