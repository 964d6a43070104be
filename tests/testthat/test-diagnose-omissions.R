test_that("a product or curve that the imputation lacks is found", {
  set.seed(1)
  data <- planted_data()
  data$g <- rep(c("a", "b"), 300)
  classic <- function(formula, ...) quick_draws(data, formula, compatible = FALSE, ...)
  expect_flag(classic(y ~ x * z), "interaction", "has x:z.*compatible = TRUE")
  expect_flag(classic(y ~ x + I(x^2), by = ~g), "interaction", "I\\(x\\^2\\)")
  expect_flag(classic(y ~ x + z + I(z^2)), "interaction", "I\\(z\\^2\\)")
  expect_flag(quick_draws(data, y ~ x * z, models = list(x ~ y + z)), "interaction", "`models`")
  expect_no_flag(quick_draws(data, y ~ x * z), "interaction")
  expect_no_flag(classic(y ~ x * g, by = ~g), "interaction")
  expect_no_flag(classic(y ~ x * z, models = list(x ~ y * z)), "interaction")
  expect_no_flag(impute_deterministic(y ~ x * z, data), "interaction")
  expect_identical(nrow(one_check(classic(y ~ scale(x) + z), "interaction")), 0L)
})

test_that("a column that is left out is flagged only if it predicts both the gaps and the values", {
  set.seed(2)
  data <- planted_data(n = 1000)
  expect_flag(quick_draws(data, y ~ x), "missingness", "auxiliary = ~ z")
  expect_flag(impute_deterministic(y ~ x, data), "missingness", "auxiliary = ~ z")
  data$proxy <- data$z + stats::rnorm(1000) / 2
  expect_no_flag(quick_draws(data, y ~ x, auxiliary = ~z), "missingness")
  expect_no_flag(quick_draws(planted_data(gaps = hide_some(x)), y ~ x), "missingness")
  expect_no_flag(quick_draws(planted_data(e, y = x + stats::rnorm(n)), y ~ x), "missingness")
  expect_flag(quick_draws(data[1:2], y ~ x, use_outcome = FALSE), "missingness", "use_outcome = TRUE")
})

test_that("a column that would fail the check of support is not recommended", {
  formula <- Surv(time, status == 2) ~ age + log(bili) + log(alk.phos)
  draw <- function(...) impute_stochastic(formula, survival::pbc, m = 3, seed = 1, threads = 1, ...)
  expect_flag(draw(auxiliary = ~id), "support", "id is above", "alk.phos")
  detail <- one_check(draw(), "missingness", "alk.phos")$detail
  expect_match(detail, "Adding id is no remedy")
  expect_no_match(detail, "auxiliary = ~ id")
})
