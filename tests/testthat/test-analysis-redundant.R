grouped <- withr::with_seed(1, {
  z <- rnorm(300)
  g <- cut(z + rnorm(300, sd = 0.5), c(-Inf, -0.5, 0.5, Inf), c("a", "b", "c"))
  data.frame(y = z + 2 * (g == "c") + rnorm(300), z, g, first = g == "a", k = g != "a" & rnorm(300) > 0)
})

test_that("what is redundant wherever it is observed stays so after imputation", {
  dummies <- cbind(grouped[1:2], model.matrix(~ 0 + g, grouped))
  cases <- list(
    list(y ~ g + first, grouped, "g"),
    list(y ~ g * k, grouped, c("g", "k")),
    list(y ~ ga + gb + gc + z, dummies, c("ga", "gb"))
  )
  for (case in cases) {
    full <- lm(case[[1]], case[[2]])
    for (impute in both_imputers) {
      fit <- fit_analysis(impute(case[[1]], blank_cells(case[[2]], case[[3]], 5L)))
      expect_identical(is.na(coef(fit)), is.na(coef(full)))
      expect_lt(max(abs(coef(fit) - coef(full)) / sqrt(diag(vcov(full))), na.rm = TRUE), 2.5)
    }
  }
})

test_that("a level is kept although it occurs in no complete row, and a deterministic fit says what it guesses", {
  data <- transform(grouped, z = replace(z, g == "c", NA))
  expect_false(anyNA(coef(fit_analysis(both_imputers$stochastic(y ~ z + g, data)))))
  expect_warning(confint(fit_analysis(impute_deterministic(y ~ z + g, data))), "z is never observed where g is c")
  apart <- transform(grouped, x = replace(z + sin(y), 1:150, NA), z = replace(z, 151:300, NA))
  expect_warning(confint(fit_analysis(impute_deterministic(y ~ x + z, apart))), "x is never observed together with z")
})

test_that("a product with a timestamp is estimated, as lm() does", {
  data <- transform(grouped, time = as.POSIXct("2024-01-01", tz = "UTC") + 3600 * sin(1:300))
  expect_same_fit(fit_analysis(impute_deterministic(y ~ time * z, data)), lm(y ~ time * z, data), tolerance = 1e-4)
})

test_that("a Cox model takes a full set of dummies as coxph() does", {
  data <- cbind(time = exp(-grouped$y), died = 1, grouped["z"], model.matrix(~ 0 + g, grouped))
  for (impute in both_imputers) {
    fit <- fit_analysis(impute(Surv(time, died) ~ ., blank_cells(data, c("ga", "gb"))))
    expect_identical(names(which(is.na(coef(fit)))), "gc")
  }
})

test_that("a shift leaves the deterministic standard error of a product as it is", {
  data <- blank_cells(transform(grouped, time = 3600 * sin(1:300)), c("time", "z"))
  error <- function(data) sqrt(vcov(fit_analysis(impute_deterministic(y ~ time * z, data)))[4L, 4L])
  expect_equal(error(transform(data, time = time + 1.7e9)) / error(data), 1, tolerance = 0.01)
})

test_that("a level with one row has the standard error of lm(), and an unseen one gets no wild fills", {
  data <- transform(grouped, z = replace(z, 2:4, NA), rare = seq_along(y) == 1L)
  error <- function(fit) sqrt(vcov(fit)[3L, 3L])
  fit <- fit_analysis(impute_deterministic(y ~ z + rare, data))
  expect_equal(error(fit), error(lm(y ~ z + rare, data)), tolerance = 0.05)

  data$rare <- replace(is.na(data$z), 100:120, NA)
  expect_lt(max(abs(completed(impute_deterministic(y ~ z + rare, data))$z[2:4])), max(abs(grouped$z)))
})

test_that("a column that is constant within the strata has no Cox coefficient", {
  for (seed in 1:20) {
    data <- transform(analysis_data(200 * seed, seed), size = c(0.3, 1.7, 9.1)[g])
    fit <- fit_analysis(impute_deterministic(Surv(time, status) ~ size + x + strata(g), data))
    expect_identical(is.na(coef(fit)), c(size = TRUE, x = FALSE))
  }
})

test_that("nor has one with gaps", {
  data <- transform(analysis_data(300, 1), size = c(0.3, 1.7, 9.1)[g])
  data$size[seq(1, 300, 4)] <- NA
  for (impute in both_imputers) {
    fit <- fit_analysis(impute(Surv(time, status) ~ size + x + strata(g), data))
    expect_equal(coef(fit), c(size = NA, coef(fit_analysis(impute(Surv(time, status) ~ x + strata(g), data)))))
  }
})

test_that("a deterministic fit says when a variable is never observed in a group made by a term", {
  data <- transform(grouped, x = z + sin(3 * y))
  doubts <- function(formula, hidden) {
    fit_analysis(impute_deterministic(formula, transform(data, x = replace(x, hidden, NA))))$doubts
  }
  expect_match(
    doubts(y ~ x + cut(z, c(-9, -1, 1, 9)), data$z <= -1)[1L],
    "x is never observed in one of the groups of cut"
  )
  expect_match(doubts(y ~ x + k * I(z > 0), data$k & data$z > 0)[1L], "groups of k:I(z > 0)", fixed = TRUE)
  expect_no_match(toString(doubts(y ~ x + g * k, 1:50)), "never observed")
})
