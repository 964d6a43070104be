test_that("on complete data the table holds coxph()'s hazard ratios, with reference rows and labels", {
  data <- trial_data(3000, gaps = NULL)
  attr(data$arm, "label") <- "Treatment"
  formula <- survival::Surv(time, dead) ~ arm + site + x
  table <- results_table(fit_analysis(impute_stochastic(formula, data, m = 2)), labels = c(x = "Marker"))
  reference <- summary(survival::coxph(formula, data))$conf.int
  text <- sprintf("%.2f (%.2f to %.2f)", reference[, 1], reference[, 3], reference[, 4])
  expect_named(table, c("Variable", "Level", "Hazard ratio (95% CI)", "p"))
  expect_identical(table$Variable, c("Treatment", "", "site", "", "", "Marker"))
  expect_identical(table$Level, c("control", "treated", "a", "b", "c", ""))
  expect_identical(table[[3]], c("1 (reference)", text[1], "1 (reference)", text[2:4]))
  expect_identical(table$p[1:2], c("", "<0.001"))
  expect_output(print(table), "Treatment +control +1 \\(reference\\)")
})

test_that("a pool of glm() fits gives the table of the same analysis", {
  imp <- impute_stochastic(cured ~ arm * x + site, trial_data(), m = 3, seed = 1)
  table <- results_table(fit_analysis(imp), level = 0.9)
  expect_identical(results_table(pool_fits(with(imp, glm(cured ~ arm * x + site, binomial))), level = 0.9), table)
  expect_identical(names(table)[3], "Odds ratio (90% CI)")
  expect_identical(results_table(fit_analysis(imp), exponentiate = FALSE)[1, 3], "0 (reference)")
})

test_that("other contrasts have no reference level, and causes have a column", {
  data <- transform(trial_data(), cause = factor(dead * (1 + cured), 0:2, c("none", "a", "b")))
  data$site <- factor(as.integer(data$site))
  contrasts(data$site) <- contr.sum(3)
  table <- results_table(fit_analysis(impute_stochastic(y ~ site + grade, data, m = 2)))
  expect_no_match(table[[3]], "reference")
  table <- results_table(fit_analysis(impute_stochastic(Surv(time, cause) ~ arm + x, data, m = 2, seed = 1)))
  expect_identical(table$Cause, c("a", "", "a", "b", "", "b"))
  expect_identical(table$Level, rep(c("control", "treated", ""), 2))
})

test_that("a narrow interval gets the decimals that it needs", {
  expect_identical(
    format_intervals(c(1.0012, 2, NA), c(1.0007, 1, NA), c(1.0017, 4, NA), 2L),
    c("1.0012 (1.0007 to 1.0017)", "2.00 (1.00 to 4.00)", "not estimable")
  )
  expect_error(results_table(lm(mpg ~ wt, mtcars)), class = "congenial_error_argument")
})

test_that("labels reach inside terms, and a spline has one row with its joint test", {
  formula <- Ozone ~ log(Wind) + splines::ns(Day, df = 3)
  data <- stats::na.omit(airquality)
  fit <- fit_analysis(impute_stochastic(formula, data, m = 2))
  table <- results_table(fit, labels = c(Wind = "Wind speed", Day = "Date"))
  expect_identical(table$Variable, c("log(Wind speed)", "splines::ns(Date, df = 3)"))
  expect_identical(table[[3]][2], "")
  expect_equal(as.double(table$p[2]), anova(lm(formula, data))[2, 5], tolerance = 0.05)
  expect_warning(results_table(fit, labels = c(wind = "Wind")), "wind", class = "congenial_warning_labels")
})

test_that("a product's rows are labelled by their levels, wherever the factors stand", {
  data <- transform(blank_cells(analysis_data(), "x"), sex = factor(event, 0:1, c("m", "f:1")))
  imputation <- impute_stochastic(y ~ sex * log(w) + sex * g + x * z, data, m = 2, seed = 1)
  pooled <- pool_fits(with(imputation, lm(y ~ sex * log(w) + sex * g + x * z)))
  for (fit in list(fit_analysis(imputation), pooled)) {
    expect_identical(utils::tail(results_table(fit)$Level, 4L), c("f:1", "f:1, b", "f:1, c", ""))
  }
})

test_that("quasi-likelihood, negative binomial and ordinal fits of other packages get their ratios", {
  skip_if_not_installed("MASS")
  heading <- function(fit) names(results_table(pool_fits(lapply(fixed_completions(), fit))))[2L]
  expect_match(heading(function(d) glm(event ~ x, quasibinomial, d)), "Odds ratio")
  expect_match(heading(function(d) glm(event ~ x, quasibinomial("probit"), d)), "Estimate")
  expect_match(heading(function(d) glm(count ~ x, quasipoisson, d)), "Rate ratio")
  expect_match(heading(function(d) MASS::glm.nb(count ~ x, d)), "Rate ratio")
  expect_match(heading(function(d) MASS::polr(grade ~ x, d, Hess = TRUE)), "Odds ratio")
  expect_match(heading(function(d) MASS::polr(grade ~ x, d, Hess = TRUE, method = "probit")), "Estimate")
})

test_that("a limit just below zero shows a digit", {
  expect_identical(format_intervals(0.03, -0.0031, 0.0631, 2L), "0.030 (-0.003 to 0.063)")
})
