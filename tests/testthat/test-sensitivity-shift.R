stacked <- function(imputation, name, rows = TRUE) {
  sapply(completed(imputation, "all"), function(set) c(unclass(set[[name]]))[rows])
}

test_that("a shift of the outcome moves the arms' difference by the shift times the share missing", {
  data <- trial_data(gaps = "y")
  imp <- impute_stochastic(y ~ arm, data, auxiliary = ~x, m = 5, seed = 1)
  shifted <- shift_imputation(imp, list(y = c(treated = -2, control = 0.5)), by = ~arm)
  share <- tapply(is.na(data$y), data$arm, mean)
  change <- c(0.5 * share[["control"]], -2 * share[["treated"]] - 0.5 * share[["control"]])
  expect_equal(unname(coef(fit_analysis(shifted)) - coef(fit_analysis(imp))), change)
  expect_equal(coef(pool_fits(with(shifted, lm(y ~ arm)))), coef(fit_analysis(shifted)))
  expect_equal(shifted$shift$table$cells, unname(c(table(data$arm[is.na(data$y)]))[2:1]))
})

test_that("only the imputed cells of the named variable and group move", {
  data <- trial_data(gaps = c("x", "y"))
  imp <- impute_stochastic(y ~ arm * x, data, m = 3, seed = 1)
  shifted <- shift_imputation(imp, list(x = c(treated = 1.5)), by = ~arm)
  expected <- completed(imp, 2)
  expected$x <- expected$x + 1.5 * (is.na(data$x) & data$arm == "treated")
  expect_equal(completed(shifted, 2), expected)
  expect_output(print(shifted), "shifted\\s+by\\s+1.5\\s+where\\s+arm\\s+is\\s+treated")
  new <- data.frame(arm = "treated", x = NA)
  expect_false(isTRUE(all.equal(predict(fit_analysis(shifted), new), predict(fit_analysis(imp), new))))
})

test_that("a transformed outcome moves on the formula's scale", {
  data <- transform(trial_data(gaps = "y"), y = exp(y))
  imp <- impute_stochastic(log(y) ~ arm, data, m = 2, seed = 1)
  shifted <- shift_imputation(imp, list(`log(y)` = log(2)))
  expect_equal(completed(shifted, 1)$y, completed(imp, 1)$y * ifelse(is.na(data$y), 2, 1))
  expect_error(shift_imputation(imp, list(y = 1)), "log\\(y\\)", class = "congenial_error_shift")
})

test_that("whole numbers stay whole, their mean moves by the shift, and counts stay counts", {
  data <- trial_data(2000, gaps = "visits")
  imp <- impute_stochastic(visits ~ arm + x, data, family = poisson, m = 10, seed = 1)
  change <- stacked(shift_imputation(imp, list(visits = 0.3), seed = 1), "visits") - stacked(imp, "visits")
  change <- change[is.na(data$visits), ]
  expect_setequal(change, 0:1)
  expect_lt(abs(mean(change) - 0.3), 4 * sqrt(0.21 / length(change)))
  expect_error(shift_imputation(imp, list(visits = 1e10)), "can hold", class = "congenial_error_shift")
  expect_warning(lower <- shift_imputation(imp, list(visits = -2)), class = "congenial_warning_stopped")
  expect_equal(stacked(lower, "visits", is.na(data$visits)), pmax(stacked(imp, "visits", is.na(data$visits)) - 2, 0))
})

test_that("bounds and the domains of terms hold", {
  data <- transform(trial_data(), x = exp(x), z = -abs(z))
  gaps <- is.na(data$x)
  imp <- impute_stochastic(y ~ x, data, bounds = list(x = c(0, 50)), m = 3, seed = 1)
  expect_warning(shifted <- shift_imputation(imp, list(x = 48)), class = "congenial_warning_stopped")
  expect_equal(stacked(shifted, "x", gaps), pmin(stacked(imp, "x", gaps) + 48, 50))
  expect_equal(shifted$shift$table$stopped, mean(stacked(imp, "x", gaps) > 2))

  imp <- impute_stochastic(y ~ log(x), data, m = 3, seed = 1)
  shifted <- suppressWarnings(shift_imputation(imp, list(x = -1000)))
  expect_equal(stacked(shifted, "x", gaps), pmin(stacked(imp, "x", gaps), min(data$x, na.rm = TRUE) / 2))

  data$x <- data$x + data$z
  imp <- impute_stochastic(y ~ log(x - z), data, m = 3, seed = 1)
  expect_warning(shifted <- shift_imputation(imp, list(x = -2)), class = "congenial_warning_stopped")
  expect_true(all(stacked(shifted, "x") > data$z))
  expect_true(all(stacked(shifted, "x") <= stacked(imp, "x")))
})

# The share of draws in an event, against its chances, in standard errors.
standard_gap <- function(events, chances) (sum(events) - sum(chances)) / sqrt(sum(chances * (1 - chances)))

test_that("a binary outcome's log odds move by the shift, in rare and common cells alike", {
  data <- trial_data(3000, gaps = NULL)
  data$cured <- withr::with_seed(2, replace(rbinom(3000, 1, plogis(2 * data$x - 1)), runif(3000) < 0.2, NA))
  gaps <- is.na(data$cured)
  imp <- impute_stochastic(cured ~ x, data, m = 5, seed = 1)
  draws <- stacked(shift_imputation(imp, list(cured = 2), seed = 1), "cured", gaps)
  chances <- sapply(completed(imp, "all"), function(set) plogis(predict(glm(cured ~ x, binomial, set))[gaps] + 2))
  for (cells in split(seq_along(chances), cut(chances, c(0, 0.3, 0.7, 1)))) {
    expect_lt(abs(standard_gap(draws[cells], chances[cells])), 4)
  }
  expect_true(all(draws >= stacked(imp, "cured", gaps)))
  expect_identical(completed(shift_imputation(imp, list(cured = 0)), "all"), completed(imp, "all"))
})

test_that("a binary predictor's chances are those given the outcome, as Bayes' rule has them", {
  data <- withr::with_seed(3, {
    z <- rnorm(1500)
    b <- rbinom(1500, 1, plogis(z))
    data.frame(z, b = replace(b, runif(1500) < 0.3, NA), y = rbinom(1500, 1, plogis(2 * b - 2 * b * z + z - 1)))
  })
  gaps <- is.na(data$b)
  imp <- impute_stochastic(y ~ b * z, data, m = 5, seed = 1)
  log_odds <- sapply(completed(imp, "all"), function(set) {
    outcome <- glm(y ~ b * z, binomial, set)
    likelihood <- function(value) dbinom(set$y, 1, predict(outcome, transform(set, b = value), type = "response"))
    unname(predict(glm(b ~ z, binomial, set)) + log(likelihood(1) / likelihood(0)))[gaps]
  })
  chances <- level_chances(imp, match("b", imp$blueprint$table$name), c(0, 1), 2L)
  expect_equal(log(chances[, 2] / chances[, 1]), log_odds[, 2], tolerance = 0.02)
  draws <- stacked(shift_imputation(imp, list(b = -1.5), seed = 1), "b", gaps)
  expect_lt(abs(standard_gap(draws, plogis(log_odds - 1.5))), 4)
})

test_that("every cumulative log odds of an ordinal variable moves by the shift, within the groups of `by` too", {
  skip_if_not_installed("MASS")
  data <- trial_data(3000, gaps = "grade")
  imp <- impute_stochastic(grade ~ x, data, by = ~arm, m = 5, seed = 1)
  shifted <- shift_imputation(imp, list(grade = c(treated = -1)), by = ~arm, seed = 1)
  treated <- data$arm == "treated"
  gaps <- is.na(data$grade) & treated
  fit <- MASS::polr(grade ~ x, data[treated, ])
  for (cut in 1:2) {
    chances <- matrix(plogis(fit$zeta[[cut]] - coef(fit) * data$x[gaps] + 1), sum(gaps), 5)
    expect_lt(abs(standard_gap(stacked(shifted, "grade", gaps) <= cut, chances)), 4)
  }
  expect_identical(stacked(shifted, "grade", !treated), stacked(imp, "grade", !treated))
})

test_that("skipped cells keep their value, and follow a shifted condition", {
  data <- trial_data(gaps = c("cured", "x"))
  data$x[data$cured %in% 0] <- 0
  data$x[is.na(data$cured)] <- NA
  imp <- impute_stochastic(y ~ cured + x, data, skip = list(x = cured == 0 ~ 0), m = 3, seed = 1)
  shifted <- shift_imputation(imp, list(x = 5, cured = -2), seed = 1)
  expect_identical(stacked(shifted, "x") == 0, stacked(shifted, "cured") == 0)
  expect_lt(mean(stacked(shifted, "cured")), mean(stacked(imp, "cured")))
})

test_that("a seed repeats the shift and leaves the random stream alone", {
  imp <- impute_stochastic(cured ~ x, trial_data(gaps = "cured"), m = 3, seed = 1)
  withr::local_seed(5)
  before <- .Random.seed
  first <- shift_imputation(imp, list(cured = 1), seed = 2)
  expect_identical(.Random.seed, before)
  expect_identical(shift_imputation(imp, list(cured = 1), seed = 2), first)
})

test_that("a shift that has no meaning is refused", {
  data <- trial_data(gaps = c("x", "site", "cured"))
  imp <- impute_stochastic(y ~ x + site + z + cured, data, method = c(cured = "pmm"), m = 2, seed = 1)
  for (shift in list(list(z = 1), list(site = 1), list(cured = 1))) {
    expect_error(shift_imputation(imp, shift), names(shift), class = "congenial_error_shift")
  }
  for (shift in list(1, list(x = NA), list(x = "1"), list(x = 1:2), list(x = c(treated = 1)), list(x = 1, x = 2))) {
    expect_error(shift_imputation(imp, shift), class = "congenial_error_argument")
  }
  expect_error(shift_imputation(imp, list(x = c(placebo = 1)), by = ~arm), "control", class = "congenial_error")
  expect_error(shift_imputation(imp, list(x = 1), by = ~arm), class = "congenial_error_argument")
  expect_error(shift_imputation(shift_imputation(imp, list(x = 1)), list(x = 1)), class = "congenial_error_shift")
  expect_error(shift_imputation(impute_deterministic(y ~ x, data), list(x = 1)), class = "congenial_error_unsupported")
})

test_that("the sampler's own cuts do not stop a shift, the sign does, and the warning gives the limit", {
  data <- transform(trial_data(gaps = c("x", "visits")), x = exp(x))
  data$minus <- -data$x
  gaps <- is.na(data$x)
  for (method in c("skewed", "unequal_spread", "mixture", "pmm")) {
    imp <- impute_stochastic(y ~ x, data, method = method, m = 2, seed = 1)
    if (method != "pmm") {
      expect_lt(imp$groups[[1]]$forms[[1]]$upper, 2000)
    }
    expect_equal(stacked(expect_silent(shift_imputation(imp, list(x = 2000))), "x"), stacked(imp, "x") + 2000 * gaps)
  }
  expect_warning(lower <- shift_imputation(imp, list(x = -1)), "limit of 0 ", class = "congenial_warning_stopped")
  expect_equal(stacked(lower, "x", gaps), pmax(stacked(imp, "x", gaps) - 1, 0))
  imp <- impute_stochastic(y ~ minus, data, method = "pmm", m = 2, seed = 1)
  expect_warning(higher <- shift_imputation(imp, list(minus = 1)), "limit of 0 ")
  expect_equal(stacked(higher, "minus", gaps), pmin(stacked(imp, "minus", gaps) + 1, 0))
  imp <- impute_stochastic(y ~ visits, data, method = "count", m = 2, seed = 1)
  expect_equal(shift_imputation(imp, list(visits = 500))$shift$table$reached, 500)
  imp <- impute_stochastic(y ~ x, data, bounds = list(x = c(0, 75)), m = 2, seed = 1)
  expect_identical(expect_warning(shift_imputation(imp, list(x = 2000)), "limit of 75 ")$limit, 75)
})

test_that("a transformed outcome keeps the sign of its column, not of the transformation", {
  data <- transform(trial_data(gaps = "y"), y = exp(y / 4 + 3))
  imp <- impute_stochastic(log(y) ~ arm, data, m = 2, seed = 1)
  expect_equal(expect_silent(shift_imputation(imp, list(`log(y)` = -10)))$shift$table$reached, -10)
  imp <- impute_stochastic(y / 10 ~ arm, data, m = 2, seed = 1)
  expect_warning(lower <- shift_imputation(imp, list(`y/10` = -100)), class = "congenial_warning_stopped")
  expect_true(all(stacked(lower, "y", is.na(data$y)) == 0))
})
