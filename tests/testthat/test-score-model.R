scores <- function(...) with(score_model(...), setNames(estimate, metric))

test_that("errors are those of the predictions, on the scale of the outcome as it was fixed in training", {
  train <- prediction_data(200, 0.2)
  test <- prediction_data(100, 0.2, c("x", "y", "count"), seed = 2)
  cases <- list(
    list(y ~ x + g, NULL, test$y),
    list(I(y - mean(y)) ~ x + g, NULL, test$y - mean(train$y)),
    list(count ~ x + g, "poisson", test$count),
    list(count ~ x + g, "negbin", test$count)
  )
  for (case in cases) {
    fit <- fit_analysis(impute_deterministic(case[[1]], train, case[[2]]))
    error <- na.omit(case[[3]] - predict(fit, test))
    total <- sum(resid(lm(case[[3]] ~ 1))^2)
    expected <- c(rmse = sqrt(mean(error^2)), mae = mean(abs(error)), r_squared = 1 - sum(error^2) / total)
    expect_equal(scores(fit, test), expected)
    expect_identical(score_model(for_deployment(fit), test), score_model(fit, test))
  }
})

test_that("risks are scored as by wilcox.test() and glm(), with the outcome matched by label", {
  train <- transform(prediction_data(300, 0.2), ill = factor(case, 0:1, c("well", "ill")))
  test <- transform(prediction_data(200, 0.5, seed = 2), ill = factor(case, 1:0, c("ill", "well")))
  fit <- fit_analysis(prediction_imputers$stochastic(ill ~ x + g, train))
  risk <- predict(fit, test)
  y <- test$case
  expected <- c(
    auc = wilcox.test(risk[y == 1], risk[y == 0], exact = FALSE)$statistic[[1]] / sum(y) / sum(1 - y),
    brier = mean((y - risk)^2),
    calibration_intercept = coef(glm(y ~ offset(qlogis(risk)), binomial))[[1]],
    calibration_slope = coef(glm(y ~ qlogis(risk), binomial))[[2]]
  )
  expect_equal(scores(fit, test), expected)
  expect_identical(is.na(unname(scores(fit, test[y == 1, ]))), c(TRUE, FALSE, TRUE, TRUE))
  expect_error(score_model(fit, transform(test, ill = "dead")), "dead", class = "congenial_error_level")
  expect_error(score_model(fit, transform(test, ill = NA)), class = "congenial_error_empty")
  expect_error(score_model(fit, test[c("x", "g")]), "`ill`", class = "congenial_error_absent")
  expect_error(score_model(for_deployment(fit$imputation), test), class = "congenial_error_argument")
})

test_that("a weight counts as that many copies of the row", {
  train <- prediction_data(200, 0.2)
  test <- transform(prediction_data(100, 0.2, seed = 2), w = 0:3)
  copies <- test[rep(1:100, test$w), names(test) != "w"]
  for (formula in c(y ~ x, case ~ x, grade ~ x, Surv(time, status) ~ x)) {
    fit <- fit_analysis(impute_deterministic(formula, train, weights = ~w))
    expect_equal(score_model(fit, test), score_model(fit, copies), tolerance = 1e-6)
  }
})

test_that("concordance is the share of comparable pairs in the right order", {
  train <- prediction_data(200, 0.2)
  test <- prediction_data(120, 0.3, seed = 2)
  share <- function(comparable, risk) weighted.mean((1 + sign(outer(risk, risk, `-`))) / 2, comparable)
  earlier <- outer(test$time, test$time, `<`)
  fitted <- function(...) fit_analysis(impute_deterministic(..., data = train))

  fit <- fitted(Surv(entry, time, status) ~ x + strata(h))
  comparable <- earlier * test$status * outer(test$time, test$entry, `>`) * outer(test$h, test$h, `==`)
  expect_equal(scores(fit, test), c(concordance = share(comparable, predict(fit, test))))
  fit <- fitted(Surv(time, status + 1) ~ x, "weibull")
  expect_equal(scores(fit, test), c(concordance = share(earlier * test$status, -predict(fit, test))))
  expect_identical(scores(fit, test[test$status == 0, ]), c(concordance = NA_real_))

  fit <- fitted(Surv(time, cause) ~ x + z)
  expected <- vapply(c(concordance_death = "death", concordance_move = "move"), FUN.VALUE = 1, function(cause) {
    share(earlier * (test$cause == cause), predict(fit, test, cause = cause))
  })
  expect_equal(scores(fit, transform(test, cause = factor(cause, rev(levels(cause))))), expected)
  train$both <- survival::Surv(train$time, train$cause)
  test$both <- survival::Surv(test$time, test$cause)
  expect_equal(scores(fitted(both ~ x + z), test), expected)

  fit <- fitted(grade ~ x)
  grade <- as.integer(test$grade)
  expected <- c(
    concordance = share(outer(grade, grade, `>`), predict(fit, test, type = "link")),
    brier = mean((apply(predict(fit, test), 1, cumsum)[1:3, ] - outer(1:3, grade, `>=`))^2)
  )
  expect_equal(scores(fit, test), expected)
})

test_that("the calibration intercept is found for risks that are far too high", {
  fit <- fit_analysis(impute_deterministic(case ~ x, prediction_data(300, 0.2)))
  test <- transform(prediction_data(200, 0, seed = 2), x = 8 * x + 10)
  logit <- pmin(predict(fit, test, type = "link"), qlogis(1 - 1e-15))
  likelihood <- function(shift) sum(plogis((2 * test$case - 1) * (logit + shift), log.p = TRUE))
  best <- optimize(likelihood, c(-50, 50), maximum = TRUE)$maximum
  expect_equal(scores(fit, test)[["calibration_intercept"]], best, tolerance = 1e-4)
})
