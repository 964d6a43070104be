imputation <- impute_stochastic(event ~ x + g, blank_cells(analysis_data(), "x"), m = 5, seed = 1)
fit <- fit_analysis(imputation)

test_that("intervals, tests and ratios agree with each other", {
  table <- tidy(fit, conf.int = TRUE, conf.level = 0.9)
  expect_equal(table$conf.high, unname(coef(fit) + qt(0.95, table$df) * sqrt(diag(vcov(fit)))))
  expect_equal(confint(fit, level = 0.9), cbind(`5 %` = setNames(table$conf.low, table$term), `95 %` = table$conf.high))
  expect_equal(confint(fit, "x", 1 - table$p.value[2L])[[1L]], 0)
  expect_identical(confint(fit, 2:3), confint(fit, c("x", "gb")))
  ratios <- tidy(fit, conf.int = TRUE, conf.level = 0.9, exponentiate = TRUE)
  expect_equal(ratios[c("estimate", "conf.low")], exp(table[c("estimate", "conf.low")]))
  expect_identical(ratios$std.error, table$std.error)
  expect_error(confint(fit, "nothing"), class = "congenial_error_argument")
  expect_error(confint(fit, level = 95), class = "congenial_error_argument")
})

test_that("the printout says what was done", {
  expect_output(print(fit), "Logistic model: event ~ x \\+ g\n240 rows, pooled over 5 imputations")
  expect_output(print(summary(fit, exponentiate = TRUE)), "odds ratio.*fraction of missing information")
  expect_output(print(fit_analysis(imputation, cluster = ~site)), "clusters of site")
  expect_output(print(summary(fit_analysis(impute_stochastic(grade ~ x, analysis_data())))), "Thresholds: none\\|mild")
  expect_identical(glance(fit)[c("nobs", "m")], data.frame(nobs = 240L, m = 5L))
})

test_that("one imputation gives no standard errors", {
  one <- fit_analysis(impute_stochastic(Temp ~ Ozone, airquality, m = 1, seed = 1))
  expect_true(all(is.na(confint(one))))
  expect_output(print(summary(one)), "use a larger m")
  expect_true(is.na(anova(one)$p.value))
})

test_that("an aliased coefficient is NA throughout, never NaN", {
  data <- transform(airquality, twice = 2 * Wind)
  formula <- Temp ~ Ozone + Wind + twice
  imp <- impute_stochastic(formula, data, m = 3, seed = 1)
  fits <- list(fit_analysis(imp), fit_analysis(impute_deterministic(formula, data)), pool_fits(with(imp, lm(formula))))
  for (fit in fits) {
    row <- unlist(summary(fit)$coefficients[4, -1])
    expect_true(is.na(coef(fit)[["twice"]]))
    expect_false(any(is.nan(c(row, coef(fit), vcov(fit), fit$values))))
  }
})

test_that("what a pooled fit lacks is refused or NA", {
  fit <- fit_analysis(impute_stochastic(Surv(time, status) ~ 1, analysis_data(), m = 2))
  expect_identical(glance(fit)$max.fmi, NA_real_)
  expect_error(results_table(fit), "no coefficients", class = "congenial_error_argument")
  expect_error(residuals(fit), class = "congenial_error_unsupported")
  expect_error(fitted(fit), class = "congenial_error_unsupported")
})
