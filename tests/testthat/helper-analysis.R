# Complete data with an outcome of every family.
analysis_data <- function(n = 240, seed = 1) {
  withr::with_seed(seed, {
    z <- rnorm(n)
    x <- rnorm(n, z / 2)
    g <- factor(sample(c("a", "b", "c"), n, TRUE))
    eta <- 0.6 * x - 0.4 * z + 0.5 * (g == "b")
    years <- runif(n, 0.5, 3)
    time <- ceiling(10 * rweibull(n, 1.3, exp(-eta)))
    data.frame(
      x,
      z,
      g,
      years,
      time,
      y = rnorm(n, eta),
      event = rbinom(n, 1, plogis(eta)),
      count = rnbinom(n, size = 2, mu = years * exp(eta)),
      grade = cut(rlogis(n, eta), c(-Inf, -1, 0, 1.5, Inf), c("none", "mild", "fair", "bad"), ordered_result = TRUE),
      status = rbinom(n, 1, 0.75),
      entry = floor(time * runif(n, 0, 0.6)),
      cause = factor(sample(3, n, TRUE), 1:3, c("censored", "relapse", "death")),
      w = runif(n, 0.5, 3),
      site = sample(25, n, TRUE)
    )
  })
}

# Every `step`th value of each column becomes a gap, from a different first row in each.
blank_cells <- function(data, columns, step = 4L) {
  for (k in seq_along(columns)) {
    data[[columns[k]]][seq(k, nrow(data), by = step)] <- NA
  }
  data
}

expect_same_fit <- function(fit, reference, tolerance = 1e-6, covariance = stats::vcov(reference)) {
  estimate <- stats::coef(reference)
  testthat::expect_equal(coef(fit), estimate, tolerance = tolerance)
  kept <- names(estimate)[!is.na(estimate)]
  if (is.null(rownames(covariance))) {
    dimnames(covariance) <- list(names(estimate), names(estimate))
  }
  testthat::expect_equal(vcov(fit)[kept, kept], covariance[kept, kept], tolerance = 10 * tolerance)
}

# Five versions of a data set that differ in a third of x, made without the package.
fixed_completions <- function() {
  rows <- seq(1, 80, by = 3)
  lapply(1:5, function(k) {
    data <- analysis_data(80)
    data$x[rows] <- data$x[rows] + sin(k * rows)
    data
  })
}

# For tests of the arithmetic of pooling, which fit many models to one imputation that was not made for them.
pool_any <- function(fits) suppressWarnings(pool_fits(fits), classes = "congenial_warning_uncongenial")
