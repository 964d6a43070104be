departure_data <- function() blank_cells(analysis_data(400), "x", 2L)

draw_with <- function(formula = y ~ x + z, ..., data = departure_data()) {
  impute_stochastic(formula, data, m = 3, seed = 1, threads = 1, ...)
}

printed_text <- function(x) gsub("\\s+", " ", paste(utils::capture.output(print(x)), collapse = " "))

test_that("neither text claims compatibility for draws that ignore the analysis model", {
  donor <- function(y, ry, x, wy, ...) sample(y[ry], sum(wy), replace = TRUE)
  cases <- list(
    "left out of the formula for x" = draw_with(models = list(x ~ z)),
    "left out of the formula for x" = draw_with(models = list(x ~ 1), compatible = FALSE),
    "left out of the formula for x" = draw_with(Surv(time, status) ~ x + z, models = list(x ~ z)),
    "draws of x came from a separately" = draw_with(y ~ x * z, models = list(x ~ y + z)),
    "draws of x came from a supplied function" = draw_with(method = list(x = donor)),
    "Filling x with the mean" = draw_with(method = "mean"),
    "draws of y came from a separately" = draw_with(models = list(y ~ z), data = blank_cells(analysis_data(), "y"))
  )
  for (k in seq_along(cases)) {
    for (text in c(printed_text(cases[[k]]), methods_paragraph(cases[[k]]))) {
      expect_match(text, names(cases)[k])
      expect_no_match(text, "preserve|model-compatible|outcome as a predictor")
    }
  }
})

test_that("the texts tell the compatible variables from the others", {
  data <- blank_cells(analysis_data(), c("x", "z", "w"))
  imputation <- draw_with(models = list(x ~ y + z), data = data)
  expect_match(printed_text(imputation), "For z the outcome was used in the form of the analysis model")
  expect_match(methods_paragraph(imputation), "model-compatible .*, except for x[.]")
  expect_match(printed_text(draw_with(models = list(w ~ z), data = data)), "the draws preserve its slopes")
})

test_that("a predictor's formula without the outcome is a caution, a doubt and a failed check", {
  imputation <- draw_with(models = list(x ~ z))
  expect_match(printed_text(imputation), "Caution: The outcome was left out")
  fit <- fit_analysis(imputation)
  expect_warning(tidy(fit), "Add the outcome", class = "congenial_warning_slopes")
  expect_length(gregexpr("left out of the formula", methods_paragraph(fit))[[1L]], 1L)
  expect_flag(imputation, "linearity", "outcome y is absent")
  expect_length(fit_analysis(imputation, y ~ z)$doubts, 0L)
  expect_length(fit_analysis(draw_with(models = list(x ~ y + z)))$doubts, 0L)
  expect_length(fit_analysis(draw_with(Surv(time, status) ~ x, models = list(x ~ log(time) + status)))$doubts, 0L)
  expect_flag(draw_with(models = list(x ~ y)), "linearity", "z is absent")
})
