Surv <- survival::Surv # nolint: object_name_linter.
strata <- survival::strata
imputation <- impute_stochastic(y ~ x + g + z, blank_cells(analysis_data(), c("x", "g")), m = 3, seed = 1)

expect_rubin <- function(fits, estimates = coef, names = NULL) {
  values <- do.call(cbind, lapply(fits, estimates))
  kept <- seq_len(nrow(values))
  within <- Reduce(`+`, lapply(fits, function(fit) as.matrix(vcov(fit))[kept, kept])) / 3
  pooled <- pool_any(fits) # nolint: object_usage_linter.
  testthat::expect_equal(pooled$estimate, rowMeans(values), ignore_attr = TRUE)
  testthat::expect_equal(pooled$total, within + 4 / 3 * cov(t(values)), ignore_attr = TRUE)
  testthat::expect_identical(names(coef(pooled)), names %||% rownames(values))
  testthat::expect_identical(nobs(pooled), 240L, ignore_attr = TRUE, tolerance = 0)
  testthat::expect_output(print(summary(pooled)), "pooled over 3 imputations")
  testthat::expect_identical(nrow(glance(pooled)), 1L)
  testthat::expect_true(all(is.finite(tidy(pooled)$p.value)))
  testthat::expect_true(all(is.finite(anova(pooled)$p.value)))
  invisible(pooled)
}

test_that("fits of stats and survival are pooled", {
  expect_rubin(with(imputation, lm(y ~ x * g, weights = w)))
  expect_rubin(with(imputation, aov(y ~ x + g)))
  expect_rubin(with(imputation, glm(count ~ x + g, quasipoisson)))
  expect_rubin(with(imputation, nls(y ~ a + b * x, start = list(a = 0, b = 1))))
  expect_rubin(
    with(imputation, lm(cbind(y, z) ~ x)),
    function(fit) c(coef(fit)),
    c("y:(Intercept)", "y:x", "z:(Intercept)", "z:x")
  )
  cox <- expect_rubin(with(imputation, survival::coxph(Surv(time, status) ~ x + g + strata(event), cluster = site)))
  expect_equal(anova(cox)$df1, c(1, 2))
  weibull <- expect_rubin(with(imputation, survival::survreg(Surv(time, status) ~ x + g)))
  expect_equal(anova(weibull)$df1, c(1, 2))
})

test_that("fits of MASS and nnet are pooled", {
  skip_if_not_installed("MASS")
  expect_rubin(with(imputation, MASS::glm.nb(count ~ x + g)))
  expect_rubin(with(imputation, MASS::rlm(y ~ x + g)))
  fits <- with(imputation, MASS::polr(grade ~ x + g, Hess = TRUE))
  ordinal <- expect_rubin(fits, function(fit) c(coef(fit), fit$zeta), c("x", "gb", "gc"))
  expect_equal(anova(ordinal)$df1, c(1, 2))
  expect_equal(pool_any(with(imputation, MASS::polr(grade ~ x + g)))$total, ordinal$total, tolerance = 1e-3)

  skip_if_not_installed("nnet")
  fits <- with(imputation, nnet::multinom(cause ~ x + g, trace = FALSE))
  nominal <- expect_rubin(fits, function(fit) c(t(coef(fit))), rownames(vcov(fits[[1L]])))
  expect_equal(anova(nominal)$df1, c(2, 4))
  expect_rubin(with(imputation, nnet::multinom(event ~ x, trace = FALSE)))
})

test_that("mixed models are pooled by their fixed effects", {
  skip_if_not_installed("nlme")
  expect_rubin(with(imputation, nlme::lme(y ~ x + g, random = ~ 1 | site)), nlme::fixef)
  skip_if_not_installed("lme4")
  skip_on_cran()
  mixed <- expect_rubin(suppressMessages(with(imputation, lme4::lmer(y ~ x + g + (1 | site)))), lme4::fixef)
  expect_equal(anova(mixed)$df1, c(1, 2))
  fits <- suppressMessages(with(imputation, lme4::glmer(event ~ x + (1 | site), family = binomial, nAGQ = 0)))
  expect_output(print(expect_rubin(fits, lme4::fixef)), "Logistic")
})

test_that("aliased coefficients stay NA, and df can be given", {
  pooled <- pool_fits(with(imputation, lm(y ~ x + I(2 * x) + z)), df = Inf)
  expect_equal(tidy(pooled)[-3L, ], tidy(pool_fits(with(imputation, lm(y ~ x + z)), df = Inf)), ignore_attr = TRUE)
  expect_identical(coef(pooled)[[3L]], NA_real_)
  expect_output(print(summary(pooled)), "Not estimable")
  expect_identical(glance(pooled)$df.complete, Inf)
})

test_that("what cannot be pooled is refused", {
  sets <- completed(imputation, "all")
  expect_refusal <- function(fits, ...) expect_error(pool_fits(fits), ..., class = "congenial_error_pool")
  expect_refusal(lapply(sets, function(one) lm(y ~ splines::ns(x, 3), one)), "knots")
  expect_refusal(lapply(sets, function(one) lm(y ~ scale(x), one)), "knots")
  expect_refusal(list(lm(y ~ x, sets[[1L]]), lm(y ~ z, sets[[2L]])), "same coefficients")
  expect_refusal(list(lm(event ~ x, sets[[1L]]), glm(event ~ x, binomial, sets[[2L]])), "one kind")
  expect_refusal(with(imputation, mean(x)), "vcov")
  expect_refusal(with(impute_deterministic(Temp ~ Ozone, airquality), lm(Temp ~ Ozone)), "fit_analysis")
  expect_error(pool_fits(lm(y ~ x, sets[[1L]])), class = "congenial_error_argument")
  expect_error(pool_fits(list(lm(y ~ x, sets[[1L]]))), class = "congenial_error_argument")
  expect_error(pool_fits(with(imputation, lm(y ~ x)), df = 0), class = "congenial_error_argument")
})

test_that("fits that ignore the imputation are refused, and dropped rows are stated", {
  imp <- impute_stochastic(Temp ~ Ozone + Wind, airquality, m = 3, seed = 1)
  ignoring <- with(imp, lm(Temp ~ Ozone, data = airquality))
  expect_error(pool_fits(ignoring), "data =", class = "congenial_error_pool")
  expect_warning(pooled <- pool_fits(with(imp, lm(Temp ~ Ozone + Solar.R))), "lacked the term `Solar.R`")
  expect_output(print(pooled), "used 146 of the 153 rows")
  expect_match(methods_paragraph(imp, pooled), "used 146 of the 153 records")
  expect_no_match(methods_paragraph(imp, pooled), "153 records analysed")
  expect_no_match(describe_fit(pool_fits(with(imp, lm(Temp ~ Wind)))), "dropped")
})

test_that("the rows of a weighted ordinal fit are not the sum of its weights", {
  skip_if_not_installed("MASS")
  fits <- lapply(fixed_completions(), function(d) MASS::polr(grade ~ x, d, weights = site, Hess = TRUE))
  expect_identical(nobs(pool_fits(fits)), 80L)
})

test_that("the thresholds of svyolr() are pooled, and are no odds ratios", {
  skip_if_not_installed("survey")
  fits <- lapply(fixed_completions(), function(d) {
    survey::svyolr(grade ~ x, survey::svydesign(~site, weights = ~w, data = d))
  })
  pooled <- pool_fits(fits)
  expect_equal(tidy(pooled)$estimate, unname(rowMeans(sapply(fits, coef))))
  expect_identical(results_table(pooled)$Variable, "x")
})

test_that("a survey Cox model has the degrees of freedom of its design", {
  skip_if_not_installed("survey")
  fits <- lapply(fixed_completions(), function(d) {
    survey::svycoxph(survival::Surv(time, status) ~ x, survey::svydesign(~ I(site %% 8), weights = ~w, data = d))
  })
  expect_equal(tidy(pool_fits(fits)), tidy(pool_fits(fits, df = 8 - 1)))
})
