test_that("the portable kernels give the same imputations and fits as the vector ones", {
  skip_on_cran()
  skip_if(core_kernels() == "portable" || !dir.exists(system.file("Meta", package = "congenial")))
  job <- quote({
    set.seed(1)
    x <- matrix(rnorm(300 * 50), 300)
    data <- data.frame(y = rbinom(300, 1, plogis(x[, 1] * x[, 2])), x, g = gl(3, 100))
    data[c(2:3, 52)] <- lapply(data[c(2:3, 52)], replace, sample(300, 60), NA)
    imputation <- congenial::impute_stochastic(y ~ . + X1:X2, data, m = 2, iterations = 3, method = "normal")
    list(kernels = congenial:::core_kernels(), result = coef(congenial::fit_analysis(imputation)))
  })
  script <- withr::local_tempfile()
  saved <- withr::local_tempfile()
  writeLines(deparse(call("saveRDS", job, saved)), script)
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  with_kernels <- function(name) {
    withr::with_envvar(c(CONGENIAL_PORTABLE = name), system2(file.path(R.home("bin"), "Rscript"), shQuote(script)))
    expect_identical(readRDS(saved)$kernels, name)
    readRDS(saved)$result
  }
  expect_equal(with_kernels("portable"), eval(job)$result, tolerance = 1e-9)
  expect_identical(with_kernels("avx2"), eval(job)$result)
})

test_that("a factorisation of several panels agrees with lm(), aliased columns included", {
  set.seed(1)
  data <- as.data.frame(matrix(rnorm(200 * 70), 200))
  data$V30 <- data$V2 - data$V27
  data$V61 <- 2 * data$V50
  fit <- imp_model(V1 ~ ., data)
  expect_equal(coef(fit), coef(lm(V1 ~ ., data)), tolerance = 1e-9)
  expect_equal(vcov(fit), vcov(lm(V1 ~ ., data)), tolerance = 1e-9)
})
