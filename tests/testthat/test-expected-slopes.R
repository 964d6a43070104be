test_that("the defaults give the worked example", {
  slopes <- expected_slopes()
  expect_identical(slopes$approach, rep(c("deterministic", "stochastic"), each = 2))
  expect_identical(slopes$use_outcome, c(FALSE, TRUE, FALSE, TRUE))
  expect_equal(slopes$slope, c(2, 2 / 0.94, 1.4, 2))
  expect_equal(slopes$variance, c(0.875, 1.175, 1.25, 1.25))
  expect_equal(slopes$covariance, c(1.75, 2.5, 1.75, 2.5))
})

test_that("the closed forms match imputation by least squares over a grid", {
  withr::local_seed(1)
  expected <- expected_slopes(rate = c(0.2, 0.6), r_squared = c(0.1, 0.7), beta = -0.8, var_x = 3, sigma = 1.5)
  expect_identical(nrow(expected), 16L)
  n <- 4000
  once <- function(case) {
    z <- sample(c(-1, 1), n, TRUE)
    x <- sqrt(case$var_x) * (sqrt(case$r_squared) * z + sqrt(1 - case$r_squared) * (rexp(n) - 1))
    y <- case$beta * x + rnorm(n, sd = case$sigma)
    gap <- runif(n) < case$rate + 0.15 * z
    design <- cbind(1, z, if (case$use_outcome) y)
    fit <- .lm.fit(design[!gap, ], x[!gap])
    noise <- if (case$approach == "stochastic") rnorm(sum(gap), sd = sd(fit$residuals)) else 0
    x[gap] <- design[gap, ] %*% fit$coefficients + noise
    c(var(x), cov(x, y), cov(x, y) / var(x))
  }
  for (case in split(expected, seq_len(16))) {
    runs <- replicate(30, once(case))
    error <- rowMeans(runs) - c(case$variance, case$covariance, case$slope)
    expect_lt(max(abs(error) / (apply(runs, 1, sd) / sqrt(30))), 4.5)
  }
})

test_that("nothing is lost with no gaps, a perfect predictor or no slope", {
  expect_equal(expected_slopes(rate = 0)$slope, rep(2, 4))
  expect_equal(expected_slopes(r_squared = 1)$variance, rep(1.25, 4))
  expect_equal(expected_slopes(beta = 0)$slope, rep(0, 4))
})

test_that("impossible values are refused by name", {
  wrong <- list(rate = c(0.5, 1), r_squared = -0.1, beta = NA_real_, var_x = 0, sigma = "1", rate = numeric())
  for (i in seq_along(wrong)) {
    expect_error(do.call(expected_slopes, wrong[i]), names(wrong)[i], class = "congenial_error_argument")
  }
})
