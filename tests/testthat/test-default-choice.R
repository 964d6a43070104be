# The slopes of y ~ x * z, with gaps that depend on y, as shares of those of the full data.
slope_ratios <- function(draw_x, formula = y ~ x * z, mean = function(x, z) x + z + x * z / 2, n = 12000) {
  z <- rnorm(n)
  x <- draw_x(z, n)
  full <- data.frame(y = rnorm(n, mean(x, z)), x, z)
  data <- full
  data$x[runif(n) < plogis(-0.7 + 0.8 * c(scale(full$y)))] <- NA
  imputation <- impute_stochastic(formula, data, m = 3, iterations = 15, threads = 1)
  list(method = summary(imputation)$method[1], ratios = (coef(fit_analysis(imputation)) / coef(lm(formula, full)))[-1])
}

test_that("the fills of a bounded variable keep close to its true ends, which no argument gave", {
  overshoot <- vapply(1:10, FUN.VALUE = 1, function(seed) {
    withr::local_seed(seed)
    x <- 1 + 4 * rbeta(600, 0.8, 0.8)
    y <- rnorm(600, x + 0.3 * x^2, 2)
    data <- data.frame(y, x = replace(x, runif(600) < plogis(scale(y) - 0.7), NA))
    max(abs(completed(impute_stochastic(y ~ x + I(x^2), data, m = 3), "long")$x - 3)) - 2
  })
  expect_lt(median(overshoot), 0.1)
})

test_that("the default finds a curve in a complete predictor", {
  set.seed(1)
  result <- slope_ratios(function(z, n) (z + z^2) / 2 + rnorm(n))
  expect_match(result$method, "curved")
  expect_lt(max(abs(result$ratios - 1)), 0.05)
})

test_that("the default tells a short count from a rating", {
  set.seed(2)
  count <- slope_ratios(function(z, n) rpois(n, exp(0.4 * z)))
  expect_identical(count$method, "count")
  expect_lt(max(abs(count$ratios - 1)), 0.05)
  expect_identical(slope_ratios(function(z, n) findInterval(z + rlogis(n), -1:2), n = 2000)$method, "ordinal")
})

test_that("gaps that depend on the outcome do not make a normal variable look skewed", {
  set.seed(3)
  expect_identical(slope_ratios(function(z, n) rnorm(n, z / 2))$method, "normal")
})

test_that("gaps with extreme outcomes do not capture a curve", {
  set.seed(4)
  result <- slope_ratios(function(z, n) rlnorm(n, 0.3 * z), y ~ x + I(x^2) + z, function(x, z) x + 0.3 * x^2 + z)
  expect_lt(max(abs(result$ratios - 1)), 0.1)
})

test_that("categories that a predictor tells apart are drawn apart", {
  set.seed(5)
  group <- gl(3, 50)
  data <- data.frame(y = rnorm(150, 8 * as.integer(group)), group = replace(group, sample(150, 45), NA))
  right <- vapply(completed(impute_stochastic(y ~ group, data), "all"), function(one) mean(one$group == group), 1)
  expect_gt(mean(right), 0.985)
})

test_that("EM converges with several incomplete factors", {
  set.seed(6)
  x <- matrix(rnorm(300 * 6), 300) + rnorm(300)
  data <- data.frame(y = rnorm(300), lapply(as.data.frame(x), cut, c(-Inf, -1, 0, 1, Inf)))
  data[-1] <- lapply(data[-1], function(column) replace(column, runif(300) < 0.4, NA))
  expect_silent(impute_deterministic(y ~ ., data))
})

test_that("the default finds two clusters, on the variable's own scale or on that of its logarithm", {
  set.seed(7)
  clusters <- function(z, n) ifelse(rlogis(n, z) > 0.5, 1.2, -1) + 0.2 * z + rnorm(n, sd = 0.4)
  for (draw_x in list(clusters, function(z, n) exp(clusters(z, n)))) {
    result <- slope_ratios(draw_x, y ~ x + I(x^2) + z, function(x, z) x + 0.3 * x^2 + z)
    expect_match(result$method, "mixture")
    expect_lt(max(abs(result$ratios - 1)), 0.06)
  }
})
