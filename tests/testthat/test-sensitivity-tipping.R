trial <- trial_data(gaps = "y")
trial_imputation <- impute_stochastic(y ~ arm + x, trial, m = 5, seed = 1)

test_that("the tipping point is where the interval of a shift by hand reaches zero", {
  by_hand <- function(delta) {
    fits <- lapply(completed(trial_imputation, "all"), function(set) {
      lm(y + delta * (is.na(trial$y) & arm == "treated") ~ arm + x, set)
    })
    pooled <- rubin_by_hand(sapply(fits, coef)[2, ], sapply(fits, function(fit) vcov(fit)[2, 2]), 297)
    pooled[1] - qt(0.975, pooled[3]) * pooled[2]
  }
  deltas <- seq(-2, 0, 0.1)
  tipping <- tipping_point(trial_imputation, list(y = list(treated = rev(deltas))), by = ~arm)
  expect_equal(tipping$shift_y_treated, deltas)
  expect_equal(tipping$conf.low, sapply(deltas, by_hand))
  expect_identical(tipping$tipped, tipping$conf.low <= 0)
  expect_equal(attr(tipping, "tipping"), uniroot(by_hand, c(-2, 0), tol = 1e-8)$root, tolerance = 1e-3)
  coarse <- tipping_point(trial_imputation, list(y = list(treated = c(-30, 0))), by = ~arm)
  expect_equal(attr(coarse, "tipping"), attr(tipping, "tipping"), tolerance = 1e-3)
  expect_output(print(tipping), "changes at a shift of about")
  expect_identical(class(tipping[1:2, ]), "data.frame")
  expect_equal(ggplot2::layer_data(ggplot2::autoplot(tipping), 1)$ymin, tipping$conf.low)
})

test_that("an interval that covers the null tips on either side, and a narrow grid finds nothing", {
  estimate <- coef(fit_analysis(trial_imputation))[["armtreated"]]
  tipping <- tipping_point(trial_imputation, list(y = list(treated = -3:3)), by = ~arm, null = estimate)
  expect_identical(sign(attr(tipping, "tipping")), c(-1, 1))
  expect_equal(tipping$p.value[4], 1)
  expect_output(print(tipping_point(trial_imputation, list(y = c(0, 0.01)))), "at 0 of the 2 shifts")
})

test_that("two shifts are crossed, under any pooled analysis", {
  analysis <- function(imp) pool_fits(with(imp, lm(y ~ arm)))
  tipping <- tipping_point(
    trial_imputation,
    list(y = list(treated = -2:0, control = 0:1)),
    by = ~arm,
    analysis = analysis
  )
  share <- tapply(is.na(trial$y), trial$arm, mean)
  change <- tipping$shift_y_treated * share[["treated"]] - tipping$shift_y_control * share[["control"]]
  expect_equal(tipping$estimate, coef(analysis(trial_imputation))[[2]] + change)
  expect_equal(nrow(ggplot2::layer_data(ggplot2::autoplot(tipping))), 6)
})

test_that("bad arguments are refused", {
  shift <- list(y = 0:1)
  expect_error(tipping_point(trial_imputation, shift, term = "arm"), "armtreated", class = "congenial_error_argument")
  expect_error(tipping_point(trial_imputation, shift, null = NA), class = "congenial_error_argument")
  expect_error(tipping_point(trial_imputation, shift, analysis = summary), class = "congenial_error_argument")
  expect_error(plot(tipping_point(trial_imputation, list(y = 1))), class = "congenial_error_plot")
})

test_that("without an interval there is no conclusion to change", {
  imp <- impute_stochastic(y ~ x, trial_data(), m = 1, seed = 1)
  expect_error(tipping_point(imp, list(x = -1:1)), "no interval", class = "congenial_error_unsupported")
})

test_that("a logged predictor tips on its own scale, and ratios are reported on request", {
  data <- transform(trial_data(), x = exp(x))
  imp <- impute_stochastic(Surv(time, dead) ~ log(x), data, m = 3, seed = 1)
  shift <- list("log(x)" = c(-20, 0, 1, 20))
  logs <- tipping_point(imp, shift, null = log(1.05))
  by_hand <- sapply(completed(imp, "all"), function(set) {
    coef(survival::coxph(survival::Surv(time, dead) ~ I(log(x) + is.na(data$x)), set))
  })
  expect_equal(logs$estimate[3], mean(by_hand), tolerance = 1e-6)
  ratios <- tipping_point(imp, shift, null = 1.05, exponentiate = TRUE)
  scaled <- c("estimate", "conf.low", "conf.high")
  expect_equal(ratios[scaled], exp(logs[scaled]))
  expect_equal(ratios[c("std.error", "p.value", "tipped")], logs[c("std.error", "p.value", "tipped")])
  expect_identical(sign(attr(ratios, "tipping")), c(-1, 1))
  expect_equal(attr(ratios, "tipping"), attr(logs, "tipping"))
  expect_equal(tipping_point(imp, shift, exponentiate = TRUE)$p.value, tipping_point(imp, shift)$p.value)
  expect_output(print(ratios), paste("hazard ratio of log(x) is", signif(ratios$estimate[2], 3)), fixed = TRUE)
  expect_equal(10^ggplot2::layer_data(ggplot2::autoplot(ratios), 2)$yintercept, 1.05)
  expect_error(tipping_point(imp, shift, null = 0, exponentiate = TRUE), class = "congenial_error_argument")
  expect_error(tipping_point(imp, shift, exponentiate = NA), class = "congenial_error_argument")
})

test_that("a shift that cannot reach the analysis does not pass for a robust conclusion", {
  imp <- impute_stochastic(Temp ~ Ozone, airquality, auxiliary = ~Solar.R, m = 3L, seed = 1L)
  expect_refusal(tipping_point(imp, list(Ozone = 0:1, Solar.R = 0:1)), "shift", "Solar.R")
  expect_warning(shift_imputation(imp, list(Solar.R = 5)), "Solar.R", class = "congenial_warning_inert")
  ignoring <- function(shifted) fit_analysis(imp)
  expect_warning(tipping_point(imp, list(Ozone = 0:1), analysis = ignoring), class = "congenial_warning_inert")
  renamed <- function(imp) {
    pool_fits(lapply(completed(imp, "all"), function(d) lm(y ~ x, list(y = d$Temp, x = d[[2L]]))))
  }
  expect_length(unique(tipping_point(imp, list(Solar.R = c(0, 50)), analysis = renamed)$estimate), 2L)
})
