test_that("every plot builds in silence, alone and in groups, and leaves the random stream alone", {
  set.seed(1)
  data <- planted_with_factor()
  imputation <- quick_draws(data, y ~ x + z + f)
  before <- .Random.seed
  for (type in c("density", "bars", "scatter", "residuals", "quantiles", "overlap")) {
    expect_silent(alone <- ggplot2::ggplot_build(ggplot2::autoplot(imputation, type))$layout$layout)
    expect_silent(grouped <- ggplot2::ggplot_build(ggplot2::autoplot(imputation, type, by = ~y))$layout$layout)
    expect_identical(nrow(grouped), 3L * nrow(alone))
  }
  expect_silent(ggplot2::ggplot_build(ggplot2::autoplot(imputation, "residuals", against = ~f)))
  expect_silent(ggplot2::ggplot_build(ggplot2::autoplot(imputation, "scatter", against = ~f)))
  expect_identical(.Random.seed, before)
  withr::local_pdf(NULL)
  expect_s3_class(expect_invisible(plot(impute_deterministic(y ~ x + z, data))), "ggplot")
})

test_that("the plots hold the values of the completed data", {
  set.seed(2)
  data <- planted_with_factor()
  imputation <- quick_draws(data, y ~ x + z + f, iterations = 6)
  long <- completed(imputation, "long")
  bars <- ggplot2::autoplot(imputation, "bars")$data
  expect_equal(bars$share, c(proportions(table(data$f)), proportions(table(long$f[is.na(data$f)]))), ignore_attr = TRUE)
  points <- ggplot2::autoplot(imputation, "scatter")$data
  expect_equal(points$value, completed(imputation, 1)$x[points$row])
  expect_equal(points$x, data$y[points$row])
  trace <- ggplot2::autoplot(imputation, "trace", variables = ~x)$data
  expect_equal(trace$value[trace$sweep == 6][1:5], colMeans(matrix(long$x[is.na(data$x)], ncol = 5)))
})

test_that("residuals are those of lm()", {
  set.seed(3)
  data <- planted_data(n = 200)
  points <- ggplot2::autoplot(quick_draws(data, method = "normal"), "residuals")$data
  fit <- stats::lm(x ~ y + z, data)
  expect_equal(points$score[order(points$row)], unname(stats::residuals(fit) / stats::sigma(fit)), tolerance = 0.02)
})

test_that("many variables and many rows are cut down, and the caption says so", {
  set.seed(4)
  wide <- as.data.frame(matrix(hide_some(stats::rnorm(300 * 30), -2), 300))
  plot <- ggplot2::autoplot(quick_draws(wide, ~., iterations = 2))
  expect_identical(nlevels(plot$data$variable), 12L)
  expect_match(plot$labels$caption, "18 more variables")
  expect_lte(nrow(ggplot2::autoplot(quick_draws(planted_data(n = 5e4)), "scatter")$data), 3000L)
})

test_that("a plot that cannot be drawn is refused with the reason", {
  set.seed(5)
  data <- planted_with_factor()
  imputation <- quick_draws(data, y ~ x + f)
  expect_error(plot(impute_deterministic(y ~ x, data), "trace"), "no chains", class = "congenial_error_plot")
  expect_error(plot(imputation, "density", variables = "f"), "bars", class = "congenial_error_plot")
  expect_error(plot(quick_draws(data, ~ x + z), "scatter"), "against", class = "congenial_error_plot")
  expect_error(plot(imputation, "trace", by = ~z), "by", class = "congenial_error_argument")
  expect_error(plot(imputation, "pie"), "type", class = "congenial_error_argument")
  expect_error(plot(imputation, by = ~nowhere), "nowhere", class = "congenial_error")
})

test_that("the residuals of a model without predictors are marked at their mean and two SD", {
  set.seed(8)
  plot <- ggplot2::autoplot(quick_draws(planted_data(), y ~ x, method = "mean"), "residuals")
  scores <- drawn_layer(plot, "GeomPoint")$y
  marks <- Filter(function(layer) identical(layer$shape, 3), ggplot2::ggplot_build(plot)$data)
  spread <- sqrt(mean((scores - mean(scores))^2))
  expect_equal(vapply(marks, `[[`, 1, "y"), mean(scores) + c(0, -2, 2) * spread, ignore_attr = TRUE)
})

test_that("a bare column name is refused with the form to use", {
  imputation <- quick_draws(airquality, Temp ~ Ozone + Wind, seed = 1)
  expect_error(plot(imputation, by = Temp), "by.*formula", class = "congenial_error_argument")
  expect_error(plot(imputation, "scatter", against = Wind), "against.*formula", class = "congenial_error_argument")
})
