eventless_level <- function(formula) {
  data <- blank_cells(analysis_data(), "x")
  data[data$g == "c", c("event", "status", "count")] <- 0L
  impute_stochastic(formula, data, family = if (formula[[2L]] == "count") "poisson", m = 3, seed = 1, threads = 1)
}

test_that("a level without events is named, and is not estimable", {
  for (formula in c(event ~ x + g, count ~ x + g, Surv(time, status) ~ x + g)) {
    for (robust in c(FALSE, TRUE)) {
      expect_warning(fit <- fit_analysis(eventless_level(formula), robust = robust), "coefficient `gc` has no")
      table <- results_table(fit)
      expect_identical(table[[3L]] == "not estimable", table$Level == "c")
      expect_identical(table$p[table$Level == "c"], "")
      expect_identical(is.na(anova(fit)$statistic), c(FALSE, TRUE))
    }
  }
})

test_that("anova() explains its NA, and D3 tests the term", {
  formula <- Surv(time, factor(status)) ~ age + factor(stage)
  expect_warning(fit <- fit_analysis(impute_stochastic(formula, survival::pbc, m = 3, seed = 1)), "stage\\)2_1")
  expect_identical(fit$unbounded, paste0("factor(stage)", 2:4, "_1"))
  expect_output(print(anova(fit)), "no finite estimate.*D3")
  expect_output(print(summary(fit)), "No finite estimate")
  expect_false(anyNA(expect_no_warning(anova(fit, method = "D3"))$p.value))
})

test_that("pooled glm and coxph fits are treated alike, and collinearity is not mistaken for separation", {
  imputation <- eventless_level(event ~ x + g + z + time + status)
  fits <- suppressWarnings(list(
    with(imputation, glm(event ~ x + g, binomial)),
    with(imputation, survival::coxph(survival::Surv(time, status) ~ x + g, robust = TRUE))
  ))
  for (one in fits) {
    expect_warning(pooled <- pool_fits(one), "coefficient `gc` has no")
    expect_identical(sum(results_table(pooled)[[3L]] == "not estimable"), 1L)
  }
  expect_no_warning(pool_fits(with(imputation, glm(event ~ x + z + I(z + 1e-5 * sin(time)), binomial))))
})
