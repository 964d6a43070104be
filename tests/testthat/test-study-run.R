test_that("each estimate is the method applied to that replicate's data", {
  study <- small_study(truth = c(x = 2, "(Intercept)" = 0), level = 0.8)
  expect_identical(nrow(study$estimates), 48L)
  for (condition in 1:2) {
    data <- study_data(study, study_generator, replicate = 5, condition)
    expect_identical(nrow(data), 10L * condition)
    fit <- lm(y ~ x, data)
    rows <- study$estimates[study$estimates$n == 10 * condition, ]
    rows <- rows[rows$method == "all" & rows$replicate == 5, ]
    expect_equal(rows$estimate, unname(coef(fit)[rows$term]))
    expect_equal(cbind(rows$conf.low, rows$conf.high), unname(confint(fit, rows$term, 0.8)))
  }
})

test_that("one of everything is a study", {
  study <- small_study(methods = function(data) mean(data$y), conditions = NULL, replicates = 1)
  expect_identical(summary(study)$used, 1L)
  expect_output(print(study), "1 method: 1 condition, 1 replicate")
})

test_that("a method cannot change the data that the next one sees", {
  skip_if_not_installed("data.table")
  spoil <- function(data) mean(data.table::set(data, j = "y", value = 0)$y)
  study <- small_study(function(n) data.table::data.table(y = runif(n)), list(a = spoil, b = function(d) mean(d$y)))
  expect_identical(study$estimates$estimate > 0, study$estimates$method == "b")
})

test_that("bad arguments are refused by name", {
  wrong <- list(replicates = 0, level = 95, seed = 1.5, chunk_size = 0, checkpoint = TRUE, generate = iris)
  for (name in names(wrong)) {
    expect_error(do.call(small_study, wrong[name]), name, class = "congenial_error_argument")
  }
  expect_error(study_data(small_study(), study_generator, 7), "replicate", class = "congenial_error_argument")
})

test_that("an absent argument, an empty grid and a truth that fails are refused by name", {
  refused <- function(code, text) expect_error(code, text, class = "congenial_error_argument")
  refused(run_study(), "generate")
  refused(run_study(study_generator, study_methods), "truth")
  refused(study_data(), "study")
  refused(small_study(conditions = data.frame()), "conditions")
  refused(small_study(truth = function(n) if (n > 10) stop("no") else c(x = 2)), "truth. failed in condition 2")
})

test_that("a simulated truth leaves the caller's stream alone", {
  set.seed(1)
  before <- .Random.seed
  small_study(truth = function() c(x = mean(rnorm(10, 2))))
  expect_identical(.Random.seed, before)
})
