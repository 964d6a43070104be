normal_mean <- function(y) list(estimate = mean(y), std.error = sd(y) / sqrt(length(y)), df = length(y) - 1)

test_that("the measures match the exact theory of a shifted t interval", {
  study <- small_study(function(n) rnorm(n, 0.2), normal_mean, c(mean = 0), list(n = 10), replicates = 3000)
  results <- summary(study)
  quantile <- qt(0.975, 9)
  exact <- c(
    bias = 0.2,
    empirical_se = sqrt(0.1),
    model_se = sqrt(0.1),
    rmse = sqrt(0.14),
    coverage = diff(pt(c(-quantile, quantile), 9, ncp = 0.2 * sqrt(10))),
    width = 2 * quantile / sqrt(10) * sqrt(2 / 9) * gamma(5) / gamma(4.5)
  )
  expect_lt(max(abs(results[names(exact)] - exact) / results[paste0(names(exact), "_mcse")]), 4)
})

test_that("each Monte Carlo error is the spread of its measure over repeated studies", {
  withr::local_seed(1)
  studies <- replicate(2000, {
    estimate <- rnorm(100, 0.7)
    error <- sqrt(rchisq(100, 9) / 9)
    performance_measures(list(
      truth = 0,
      estimate = estimate,
      std.error = error,
      conf.low = estimate - error,
      conf.high = estimate + error
    ))
  })
  ratio <- sqrt(rowMeans(studies[paste0(study_measures, "_mcse"), ]^2)) / apply(studies[study_measures, ], 1, sd)
  expect_lt(max(abs(ratio - 1)), 4 / sqrt(2 * 1999))
})

test_that("an estimate alone has no coverage", {
  results <- summary(small_study(methods = function(data) mean(data$y)))
  expect_false(anyNA(results[c("bias", "empirical_se", "rmse")]))
  expect_true(all(is.na(results[c("model_se", "coverage", "width")])))
})

test_that("a study prints its measures, failures and warnings", {
  methods <- c(study_methods[1], fragile = function(data) {
    if (data$x[1] > 1) {
      stop("An outlier came first.")
    }
    if (data$x[1] < -1) {
      warning("A low value came first.")
    }
    c(x = sum(data$x * data$y) / sum(data$x^2))
  })
  expect_warning(study <- small_study(methods = methods, replicates = 30), "10 of 120 estimates failed")
  expect_snapshot(study)
  expect_output(print(study, n = 1), "3 more in summary()", fixed = TRUE)
})
