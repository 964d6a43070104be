skip_if_not_installed("marginaleffects")

trial <- trial_data()

test_that("a risk difference is the pool of each data set's own, by the delta method", {
  imp <- impute_stochastic(cured ~ arm * x, trial, m = 3, seed = 1)
  each <- sapply(completed(imp, "all"), function(set) {
    fit <- glm(cured ~ arm * x, binomial, set)
    arms <- lapply(0:1, function(treated) {
      design <- cbind(1, treated, set$x, treated * set$x)
      risk <- c(plogis(design %*% coef(fit)))
      c(mean(risk), colMeans(design * risk * (1 - risk)))
    })
    change <- arms[[2]] - arms[[1]]
    c(change[1], change[-1] %*% vcov(fit) %*% change[-1])
  })
  for (fit in list(fit_analysis(imp), pool_fits(with(imp, glm(cured ~ arm * x, binomial))))) {
    effect <- tidy(pool_effects(fit, marginaleffects::avg_comparisons, variables = "arm"))
    expect_equal(
      c(effect$estimate, effect$std.error, effect$df),
      rubin_by_hand(each[1, ], each[2, ], 296),
      tolerance = 1e-4
    )
    expect_match(effect$term, "treated - control")
  }
  expect_null(getOption("marginaleffects_model_classes"))
})

test_that("the slope of a linear model keeps its clustered standard error", {
  data <- transform(trial, clinic = rep(1:30, 10))
  fit <- fit_analysis(impute_stochastic(y ~ arm + x, data, m = 3, seed = 1), cluster = ~clinic)
  columns <- c("estimate", "std.error", "df")
  slope <- pool_effects(fit, marginaleffects::avg_slopes, variables = "x")
  expect_equal(unlist(tidy(slope)[columns]), unlist(tidy(fit)[3, columns]), tolerance = 1e-3)
})

test_that("predicted counts include the offset", {
  fit <- fit_analysis(impute_stochastic(visits ~ arm + x + offset(z / 3), trial, family = poisson, m = 2, seed = 1))
  counts <- pool_effects(fit, marginaleffects::avg_predictions, by = "arm")
  expect_equal(unname(coef(counts)), as.vector(tapply(trial$visits, trial$arm, mean)), tolerance = 1e-5)
})

test_that("hypotheses() and datagrid() are pooled", {
  fit <- fit_analysis(impute_stochastic(y ~ arm + x, trial, m = 3, seed = 1))
  columns <- c("estimate", "std.error", "df")
  slope <- pool_effects(fit, marginaleffects::hypotheses, hypothesis = "x = 0")
  expect_equal(unlist(tidy(slope)[columns]), unlist(tidy(fit)[3, columns]), tolerance = 1e-4)
  datagrid <- marginaleffects::datagrid
  origin <- pool_effects(fit, marginaleffects::predictions, newdata = datagrid(x = 0, arm = "control"))
  expect_equal(unlist(tidy(origin)[columns]), unlist(tidy(fit)[1, columns]), tolerance = 1e-4)
})

test_that("effects that cannot be pooled are refused", {
  fit <- fit_analysis(impute_stochastic(y ~ x, trial, m = 2, seed = 1))
  compare <- marginaleffects::avg_comparisons
  expect_error(pool_effects(fit, compare, transform = exp), class = "congenial_error_argument")
  expect_error(pool_effects(fit_analysis(impute_deterministic(y ~ x, trial)), compare), class = "congenial_error")
  expect_error(pool_effects(fit, marginaleffects::avg_predictions, by = "x"), class = "congenial_error_pool")
})
