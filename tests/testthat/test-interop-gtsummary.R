skip_if_not_installed("gtsummary", "2.0.0")
skip_if_not_installed("broom.helpers")

trial <- trial_data(120, gaps = c("x", "site"))
attr(trial$x, "label") <- "Marker"

heading_of <- function(table) with(table$table_styling$header, label[column == "estimate"])

test_that("gtsummary shows the pooled odds ratios, with labels and reference levels", {
  imp <- impute_stochastic(cured ~ x + site, trial, m = 3, seed = 1)
  fits <- with(imp, glm(cured ~ x + site, binomial))
  by_hand <- rubin_by_hand(sapply(fits, coef)["x", ], sapply(fits, function(fit) vcov(fit)["x", "x"]), 116)
  limits <- exp(by_hand[1] + c(0, -1, 1) * qt(0.975, by_hand[3]) * by_hand[2])
  for (fit in list(fit_analysis(imp), pool_fits(fits))) {
    table <- expect_no_message(gtsummary::tbl_regression(fit, exponentiate = TRUE))
    rows <- table$table_body
    expect_identical(heading_of(table), "**OR**")
    expect_identical(rows$label, c("Marker", "site", "a", "b", "c"), ignore_attr = TRUE)
    expect_identical(which(rows$reference_row), 3L, ignore_attr = TRUE)
    expect_equal(c(rows$estimate[1], rows$conf.low[1], rows$conf.high[1]), limits, tolerance = 1e-3, ignore_attr = TRUE)
  }
})

test_that("a Cox model with a spline and strata, and competing risks, keep every coefficient", {
  trial$cause <- factor(trial$dead * (1 + trial$cured), 0:2, c("none", "a", "b"))
  pieces <- 2
  for (formula in c(Surv(time, dead) ~ splines::ns(x, pieces) + site + strata(arm), Surv(time, cause) ~ x + site)) {
    fit <- fit_analysis(impute_stochastic(formula, trial, m = 3, seed = 1))
    table <- suppressMessages(gtsummary::tbl_regression(fit, exponentiate = TRUE))
    expect_identical(heading_of(table), "**HR**")
    expect_equal(na.omit(table$table_body$estimate), exp(coef(fit)), ignore_attr = TRUE)
  }
})
