test_that("a deployed object does not grow with the training rows, and holds none", {
  deploy <- function(n, impute, outcome, ...) {
    train <- prediction_data(n, 0.2)
    attr(train$x, "original") <- train$x
    divisor <- 2
    half <- function(x) x / divisor
    formula <- reformulate(c("splines::ns(x, 2)", "g", "half(z)", "s", "p"), outcome)
    imp <- impute(formula, train, ...)
    fit <- estimate_analysis(imp, imp$blueprint, with_covariance = FALSE)
    list(train = train, bytes = serialize(for_deployment(fit), NULL))
  }
  cases <- list(
    list(prediction_imputers$deterministic, quote(I(half(y) > median(y))), by = ~h, auxiliary = ~a),
    list(prediction_imputers$stochastic, quote(Surv(time, status)), method = "pmm", weights = ~w)
  )
  for (case in cases) {
    small <- do.call(deploy, c(600, case), quote = TRUE)
    large <- do.call(deploy, c(3000, case), quote = TRUE)
    expect_lt(length(large$bytes), 1.1 * length(small$bytes))
    found <- function(value) length(grepRaw(writeBin(value, raw(), endian = "big"), small$bytes, fixed = TRUE)) > 0
    for (name in c("x", "z", "s", "y")) {
      expect_lte(sum(vapply(na.omit(small$train[[name]]), found, NA)), 5)
    }
  }
})

test_that("the auxiliaries named at deployment become the default", {
  train <- prediction_data(200, 0.2)
  fit <- fit_analysis(impute_deterministic(y ~ x + z, train, auxiliary = ~ a + s))
  deployed <- for_deployment(fit, ~a)
  expect_identical(predict(deployed, train), predict(fit, train, available = ~a))
  expect_identical(predict(deployed, train, available = ~1), predict(fit, train))
  expect_identical(predict(for_deployment(fit), train, available = ~ s + a), predict(fit, train, available = ~.))
  expect_error(predict(deployed, train, available = ~s), "not deployed", class = "congenial_error_argument")
  expect_output(print(deployed), "Reads x, z, a, with gaps")
  deployed$version <- deployed$version + 1L
  expect_error(predict(deployed, train), class = "congenial_error_version")
  expect_error(for_deployment(lm(y ~ z, train)), class = "congenial_error_argument")
})

test_that("objects of format version 1 still predict, in a process that has nothing else", {
  path <- normalizePath(test_path("fixtures", "version-1.rds"))
  fixtures <- readRDS(path)
  predicted <- function(case) do.call(predict, c(list(case$object, fixtures$newdata), case$arguments))
  expected <- lapply(fixtures$cases, `[[`, "expected")
  expect_equal(lapply(fixtures$cases, predicted), expected, tolerance = 1e-6)
  expect_equal(
    as.data.frame(score_model(fixtures$cases$binomial$object, fixtures$newdata)),
    fixtures$scores,
    tolerance = 1e-6
  )

  skip_on_cran()
  home <- find.package("congenial")
  skip_if_not(dir.exists(file.path(home, "Meta")), "the package is not installed")
  output <- withr::local_tempfile()
  script <- withr::local_tempfile(
    lines = deparse(bquote({
      loadNamespace("congenial", c(.(dirname(home)), .(.libPaths())))
      fixtures <- readRDS(.(path))
      saveRDS(lapply(fixtures$cases, function(case) .(body(predicted))), .(output))
    }))
  )
  system2(file.path(R.home("bin"), "Rscript"), c("--vanilla", shQuote(script)), stdout = FALSE)
  expect_equal(readRDS(output), expected, tolerance = 1e-6)
})

test_that("a function written in the formula leaves its source file behind", {
  formula <- eval(parse(text = "y ~ sapply(x, function(v) v^2) # a private remark", keep.source = TRUE))
  fit <- fit_analysis(impute_deterministic(formula, prediction_data(50)))
  expect_length(grepRaw("private remark", serialize(for_deployment(fit), NULL)), 0)
  expect_identical(predict(for_deployment(fit), data.frame(x = 1:2)), predict(fit, data.frame(x = 1:2)))
})

test_that("a deployed fit has its coefficients", {
  imp <- impute_deterministic(Temp ~ Ozone + Wind, airquality)
  expect_identical(coef(for_deployment(fit_analysis(imp))), coef(fit_analysis(imp)))
  expect_error(coef(for_deployment(imp)), class = "congenial_error_argument")
})

test_that("a large deterministic imputation is deployed", {
  skip_on_cran()
  withr::local_seed(1)
  values <- matrix(rnorm(6e4 * 8), ncol = 8) + rnorm(6e4)
  values[, -1][runif(6e4 * 7) < 0.3] <- NA
  deployed <- for_deployment(impute_deterministic(~., as.data.frame(values)))
  # Every correlation is a half, so seven values of 1 predict the eighth as 7 / 8.
  expect_equal(predict(deployed, as.data.frame(t(c(NA, rep(1, 7)))))$V1, 7 / 8, tolerance = 0.02)
})
