test_that("a column that cannot be used is named, with the cause and the user's call", {
  data <- simple_data()
  faults <- list(
    empty = NA_real_,
    infinite = replace(data$z, 5L, Inf),
    extreme = data$z * 1e200,
    levels = factor(sprintf("r%03d", 1:100)),
    text = sub(".", ",", format(data$z, digits = 3L), fixed = TRUE),
    text = replace(as.character(round(data$z, 2L)), 3L, "<0.1"),
    text = format(as.Date("2021-01-01") + 1:20),
    text = format(as.Date("2021-01-01") + 1:20, "%d.%m.%Y"),
    labels = c("North", "north ", "south", "south"),
    labels = c("yes", "no", "N/A", "no"),
    column = complex(real = data$z),
    column = cbind(data$z, data$y)
  )
  for (i in seq_along(faults)) {
    data[["the {culprit}"]] <- faults[[i]]
    error <- expect_refusal(impute_stochastic(y ~ ., data), names(faults)[i], "the {culprit}")
    expect_identical(error$column, "the {culprit}")
    expect_identical(conditionCall(error), quote(impute_stochastic(y ~ ., data)))
    expect_refusal(impute_deterministic(y ~ ., data), names(faults)[i], "the {culprit}")
  }
})

test_that("a column is never taken from the calling environment", {
  outside <- rnorm(100L)
  expect_refusal(impute_stochastic(y ~ x + outside, simple_data()), "absent", "outside")
  expect_refusal(impute_stochastic(y ~ x + log(outside), simple_data()), "absent", "outside")
  expect_refusal(impute_stochastic(y ~ X, simple_data()), "absent", "It has `x`")
  expect_refusal(impute_stochastic(y ~ x, utils::read.csv(text = "y;x\n1;2")), "absent", "separator")
})

test_that("too few observed values for the model are refused", {
  wide <- cbind(simple_data(12L), withr::with_seed(2L, matrix(rnorm(240L), 12L)))
  for (impute in both_imputers) {
    expect_refusal(impute(y ~ ., wide), "too_few", "`x`")
  }
})

test_that("a job past a limit is refused before it starts", {
  data <- transform(simple_data(6000L), many = gl(600L, 10L), a = gl(100L, 60L), b = gl(100L, 1L, 6000L))
  expect_refusal(impute_stochastic(y ~ x + many, data), "levels", "500")
  expect_refusal(impute_stochastic(y ~ x + a * b, data), "limit", "5000")
  expect_refusal(impute_stochastic(V1 ~ ., as.data.frame(matrix(0, 2L, 6000L))), "limit", "5000")
  withr::local_options(congenial.max_bytes = 1e8)
  expect_refusal(impute_stochastic(y ~ x, data, m = 100000L), "limit", "congenial.max_bytes")
})
