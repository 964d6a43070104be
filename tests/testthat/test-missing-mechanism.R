mechanism_data <- withr::with_seed(
  1,
  data.frame(x = rnorm(2e4, 50, 10), z = rexp(2e4), site = sample(c("east", "north", "west"), 2e4, TRUE))
)

expect_log_odds <- function(formula, expected, ...) {
  data <- mechanism_data
  data$gap <- is.na(make_missing(data, "x", 0.3, ..., seed = 2)$x)
  table <- coef(summary(glm(formula, binomial, data)))[-1, , drop = FALSE]
  expect_lt(max(abs(table[, 1] - expected) / table[, 2]), 4)
  expect_lt(abs(mean(data$gap) - 0.3), 4 * sqrt(0.21 / nrow(data)))
}

test_that("logistic regression recovers the stated mechanism", {
  both <- gap ~ scale(x) + scale(z)
  for (exact in c(TRUE, FALSE)) {
    expect_log_odds(both, c(0, 0), exact = exact)
    expect_log_odds(both, c(0, 1), given = "z", exact = exact)
    expect_log_odds(both, c(-2, 0.5), given = "z", mechanism = "mnar", strength = c(x = -2, z = 0.5), exact = exact)
  }
  expect_log_odds(gap ~ scale(x) + scale(abs(x - mean(x))), c(0, 1), mechanism = "mnar", shape = "tails")
})

test_that("categories act by position, or by log odds of their own", {
  step <- 1 / sd(as.integer(factor(mechanism_data$site)))
  expect_log_odds(gap ~ site, c(step, 2 * step), given = "site")
  expect_log_odds(
    gap ~ site + scale(z),
    c(2, -1, 0.5),
    given = ~ z + site,
    strength = list(site = c(west = -1, east = 0, north = 2), z = 0.5)
  )
})

test_that("independent deletions give a binomial count", {
  withr::local_seed(1)
  counts <- replicate(1000, length(draw_deletions(numeric(50), 0.5, exact = FALSE)))
  expect_lt(abs(var(counts) / 12.5 - 1), 4 * sqrt(2 / 999))
})

test_that("a driver that cannot drive is reported", {
  data <- data.frame(x = 1:4, flat = 0.1, wild = c(1, 2, 3, Inf), arm = c("a", "b", "a", "c"))
  expect_warning(make_missing(data, "x", given = "flat"), "flat", class = "congenial_warning_constant")
  expect_error(make_missing(data, "x", given = "wild"), "wild", class = "congenial_error_column")
  for (strength in list(c(other = 1), 1:2, NA, list(arm = "1"), list(arm = c(b = 1)))) {
    expect_error(make_missing(data, "x", given = "arm", strength = strength), "strength", class = "congenial_error")
  }
})
