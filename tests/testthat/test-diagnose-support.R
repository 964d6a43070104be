test_that("gaps beyond the observed rows are found", {
  set.seed(1)
  data <- planted_data(gaps = replace(hide_some(x), z > 1, NA))
  expect_flag(quick_draws(data), "support", "z is above 0.9")
  expect_flag(impute_deterministic(y ~ x + z, data), "support", "z is above 0.9")
  data <- planted_data()
  data$site <- sample(c("north", "south"), 600, TRUE)
  data$site[which(is.na(data$x))[1:20]] <- "east"
  expect_flag(quick_draws(data, auxiliary = ~site), "support", "site is east")
  data$z[which(is.na(data$x))[1:6]] <- -10
  expect_flag(quick_draws(data), "support", "z is below")
})

test_that("separation is found by one predictor, by the outcome and by several together", {
  set.seed(2)
  expect_flag(quick_draws(planted_data(z > 0)), "separation", "predicted by z")
  expect_flag(impute_deterministic(y ~ x + z, planted_data(z > 0)), "separation", "predicted by z")
  ordered <- planted_data(cut(z, c(-9, -1, 0, 9), ordered_result = TRUE), y = e)
  expect_flag(quick_draws(ordered), "separation", "predicted by z")
  expect_flag(quick_draws(planted_data(e > 1, y = e > 0)), "separation", "no observed row where x is TRUE and y is 0")
  expect_flag(quick_draws(planted_data(z + e > 0, y = e)), "separation", "together")
  expect_no_flag(quick_draws(planted_data(3 * z + stats::rlogis(n) > 0)), "separation")
})

test_that("a declared skip pattern is not separation", {
  set.seed(3)
  smoker <- stats::runif(400) < 0.5
  data <- data.frame(y = stats::rnorm(400), x = hide_some(smoker), z = hide_some(smoker * exp(stats::rnorm(400))))
  expect_no_flag(quick_draws(data, skip = list(z = !x ~ 0)), "separation")
})

test_that("impossible fills are found, and bounds mend them", {
  set.seed(4)
  data <- planted_data(exp(e))
  expect_flag(quick_draws(data, method = "normal"), "range", "negative.*bounds = list\\(x = c\\(0, Inf\\)\\)")
  expect_no_flag(quick_draws(data, method = "normal", bounds = list(x = c(0, Inf))), "range")
  expect_flag(quick_draws(data, x ~ z), "range", "negative.*another scale")
  expect_no_flag(quick_draws(data, log(x) ~ z), "range")
  expect_flag(impute_deterministic(y ~ x + z, planted_data(exp(z + e / 9)), method = "normal"), "range", "negative")
  flat <- planted_data(stats::runif(n, 20, 30), y = e)
  expect_flag(quick_draws(flat, method = "normal"), "range", "outside the observed range")
})

test_that("the farthest fill is measured, and flagged beyond two observed ranges", {
  set.seed(5)
  data <- planted_data()
  imp <- quick_draws(data)
  k <- match("x", imp$blueprint$table$name)
  seen <- range(data$x, na.rm = TRUE)
  imp$fills[[k]][1, 2] <- seen[2] + 1.5 * diff(seen)
  expect_no_flag(imp, "range")
  expect_match(one_check(imp, "range")$detail, "farthest by 1.5 times")
  imp$fills[[k]][1, 2] <- seen[1] - 2.5 * diff(seen)
  expect_flag(imp, "range", "farthest by 2.5 times.*bounds")
})
