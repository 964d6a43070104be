Surv <- survival::Surv # nolint: object_name_linter.
strata <- survival::strata
times <- c(0.2, 0.6, 1.5)

test_that("survival and its interval are those of survfit()", {
  train <- prediction_data(300)
  new <- prediction_data(5, seed = 2)
  formulas <- c(
    Surv(time, status) ~ x + g,
    Surv(entry, time, status) ~ x * z + strata(h),
    Surv(time, status) ~ x + offset(z)
  )
  for (formula in formulas) {
    fit <- fit_analysis(impute_deterministic(formula, train))
    reference <- survival::coxph(formula, train, model = TRUE)
    curves <- summary(survival::survfit(reference, new[c("x", "g", "z", "h")], conf.type = "log-log"), times)
    predicted <- predict(fit, new, type = "survival", times = times)
    expect_equal(c(t(predicted)), c(curves$surv), tolerance = 1e-6)
    expect_equal(predict(fit, new, type = "incidence", times = times), 1 - predicted)
    fit$df[] <- Inf
    interval <- predict(fit, new, type = "survival", times = times[2], interval = "confidence")
    expect_equal(
      unname(interval[, -1]),
      cbind(matrix(curves$lower, 3)[2, ], matrix(curves$upper, 3)[2, ]),
      tolerance = 1e-5
    )
  }
})

test_that("weights and ties are handled as by survfit(), and a long baseline is close to it", {
  new <- prediction_data(5, seed = 2)
  train <- transform(prediction_data(300), time = ceiling(10 * time) / 10)
  fit <- fit_analysis(impute_deterministic(Surv(time, status) ~ x, train, weights = ~w))
  curves <- survival::survfit(survival::coxph(Surv(time, status) ~ x, train, weights = w), new)
  expect_equal(c(t(predict(fit, new, "survival", times))), c(summary(curves, times)$surv), tolerance = 1e-6)

  train <- prediction_data(3000)
  fit <- fit_analysis(impute_deterministic(Surv(time, status) ~ x, train))
  curves <- survival::survfit(survival::coxph(Surv(time, status) ~ x, train), new)
  expect_lt(max(abs(t(predict(fit, new, "survival", times)) - summary(curves, times)$surv)), 0.003)
  expect_identical(unname(predict(fit, new, "survival", c(-1, 0))), matrix(1, 5, 2))
  expect_identical(predict(fit, new, "survival", Inf), predict(fit, new, "survival", max(train$time)))
})

test_that("each stratum has its own baseline, also where one has no rows or no events", {
  train <- subset(prediction_data(400), g != "low" | h != "v")
  train$status[train$g == "mid" & train$h == "u"] <- 0
  formula <- Surv(time, status) ~ z + strata(g, h)
  fit <- fit_analysis(impute_deterministic(formula, train))
  new <- data.frame(z = 0.3, g = c("high", "high", "mid", "mid"), h = c("u", "v", "u", "v"))
  train$both <- paste(train$g, train$h)
  reference <- survival::coxph(Surv(time, status) ~ z + strata(both), train)
  curves <- summary(survival::survfit(reference, transform(new, both = paste(g, h))), 0.5)
  expect_equal(unname(predict(fit, new, "survival", 0.5)), curves$surv, tolerance = 1e-6)
  expect_error(predict(fit, data.frame(z = 0, g = "low", h = "v"), "survival", 1), "stratum", class = "congenial_error")

  unknown <- predict(fit, data.frame(z = 0.3, g = "high", h = NA), "survival", 0.5)
  expect_true(findInterval(unknown, sort(curves$surv[1:2])) == 1)
  expect_equal(
    predict(fit, data.frame(z = 0, g = "low", h = NA), "survival", 0.5),
    predict(fit, data.frame(z = 0, g = "low", h = "u"), "survival", 0.5)
  )
})

test_that("cumulative incidence is that of a multi-state survfit()", {
  train <- transform(prediction_data(200), id = 1:200)
  new <- prediction_data(3, seed = 2)[c("x", "z")]
  fit <- fit_analysis(impute_deterministic(Surv(time, cause) ~ x + z, train))
  curves <- survival::survfit(survival::coxph(Surv(time, cause) ~ x + z, train, id = id), new)
  expected <- curves$pstate[findInterval(times, curves$time), , ]
  expect_equal(c(t(predict(fit, new, "survival", times))), c(asplit(expected, 3)[[1]]), tolerance = 1e-6)
  expect_equal(c(t(predict(fit, new, "incidence", times, cause = 1))), c(asplit(expected, 3)[[2]]), tolerance = 1e-6)
  expect_equal(
    c(t(predict(fit, new, "incidence", times, cause = "move"))),
    c(asplit(expected, 3)[[3]]),
    tolerance = 1e-6
  )
})

test_that("a Weibull model predicts as survreg() does", {
  train <- prediction_data(200)
  new <- prediction_data(5, seed = 2)
  fit <- fit_analysis(impute_deterministic(Surv(time, status) ~ x + g, train, "weibull"))
  reference <- survival::survreg(Surv(time, status) ~ x + g, train)
  expect_equal(predict(fit, new), predict(reference, new), tolerance = 1e-6)
  quantile <- predict(reference, new[1, ], "uquantile", p = 0.3, se.fit = TRUE)
  margin <- qt(0.975, fit$df[[1]]) * quantile$se.fit / reference$scale
  expect_equal(
    c(predict(fit, new[1, ], "survival", exp(quantile$fit), interval = "confidence")),
    0.7^exp(c(0, 1, -1) * c(margin)),
    tolerance = 1e-5
  )
})

test_that("with gaps, a stochastic fit's curve is the mean of those of its draws", {
  train <- prediction_data(300, 0.2, c("x", "h"))
  new <- all_patterns(c("x", "z", "h"))[c(2, 4, 5, 8), ]
  imp <- prediction_imputers$stochastic(Surv(time, cause) ~ x + z + strata(h), train, m = 1)
  fit <- fit_analysis(imp)
  draws <- matrix(predict(fit, predict(imp, new[rep(1:4, 3000), ], seed = 1)[[1]], "incidence", 1, 1), 4)
  expect_lt(max(abs(predict(fit, new, "incidence", 1, 1) - rowMeans(draws)) / apply(draws, 1, sd)) * sqrt(3000), 4)
})

test_that("a cause is not taken by number where that is another's name", {
  data <- transform(analysis_data(), cause = factor(cause, labels = c(0, 2, 4)))
  fit <- fit_analysis(impute_stochastic(Surv(time, cause) ~ x, data, m = 2L))
  expect_refusal(predict(fit, data, type = "incidence", cause = 2, times = 5), "argument", "quotes")
  expect_warning(predict(fit, data, type = "survival", cause = "2", times = 5), class = "congenial_warning_cause")
})
