cells <- expand.grid(arm = c("control", "treated"), site = c("a", "b", "c"), x = 1)
without_cell <- function(data, row) {
  data[!(data$arm == cells$arm[row] & data$site == cells$site[row]), ]
}
doubted_rows <- function(...) {
  tryCatch(
    {
      predict(...)
      integer()
    },
    congenial_warning_inestimable = function(warning) warning$rows
  )
}

test_that("only the row of an empty cell is doubted, whichever cell it is and whatever the family", {
  for (row in c(1L, 2L, 6L)) {
    data <- without_cell(trial_data(), row)
    for (outcome in c("y", "cured", "grade", "Surv(time, dead)")) {
      for (impute in prediction_imputers) {
        fit <- fit_analysis(impute(reformulate(c("arm * site", "x"), str2lang(outcome)), data))
        expect_identical(doubted_rows(fit, cells), row)
        expect_identical(doubted_rows(for_deployment(fit), transform(cells, x = NA)), row)
        expect_silent(predict(fit))
      }
    }
  }
})

test_that("the values are still those of lm(), and a gap that may hold the empty cell is doubted", {
  data <- without_cell(trial_data(gaps = NULL), 6L)
  fit <- fit_analysis(impute_deterministic(y ~ arm * site + x, data))
  expect_warning(values <- predict(fit, cells), "row 6 is not", class = "congenial_warning_inestimable")
  expect_equal(values, c(suppressWarnings(predict(lm(y ~ arm * site + x, data), cells))))
  expect_identical(doubted_rows(fit, transform(cells[1:2, ], site = NA)), 2L)
  expect_length(predict(fit, cells[0, ]), 0)
  deployed <- for_deployment(fit)
  deployed$relations <- NULL
  expect_identical(doubted_rows(deployed, cells), 6L)
})

test_that("a row that obeys the relation among collinear columns is estimable, in any units", {
  for (unit in c(1e-6, 1, 1e6)) {
    data <- transform(trial_data(), total = unit * (x + z + 3))
    fit <- fit_analysis(impute_stochastic(y ~ x + z + total, data, m = 2, seed = 1))
    expect_identical(doubted_rows(fit, data.frame(x = c(1, 1, 0), z = c(1, 1, 0), total = unit * c(5, 5.1, 3))), 2L)
  }
})

test_that("rows of weight zero show no cell, and strata and causes are allowed for", {
  data <- transform(trial_data(), w = 1 - (arm == "control" & site == "a"))
  expect_identical(doubted_rows(fit_analysis(impute_deterministic(y ~ arm * site + x, data, weights = ~w)), cells), 1L)
  data <- transform(data, dose = z + as.integer(site)^2, cause = factor(dead * (1 + (z > 0))))
  fit <- fit_analysis(impute_deterministic(Surv(time, cause) ~ x + z + dose + strata(site), data))
  new <- data.frame(x = 1, z = 0, site = c("a", "b", "b", NA), dose = c(1, 4, 9, 4))
  expect_identical(doubted_rows(fit, new, type = "survival", times = 1), 3L)
})
