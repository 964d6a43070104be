test_that("observed cells never change, no gap is left, and fills respect bounds and levels", {
  for (seed in 1:8) {
    data <- varied_data(seed)
    bounds <- list(x = range(data$x, na.rm = TRUE), count = c(0, max(data$count, na.rm = TRUE)))
    for (impute in both_imputers) {
      filled <- completed(impute(y ~ x * z + count + band, data, bounds = bounds), 1L)
      expect_equal(replace(filled, is.na(data), NA), data, tolerance = 0)
      expect_false(anyNA(filled) || any(filled$band == "unused"))
      expect_identical(findInterval(filled$x[is.na(data$x)], bounds$x, left.open = TRUE), rep(1L, sum(is.na(data$x))))
      expect_true(all(filled$count >= 0 & filled$count <= bounds$count[2L]))
    }
  }
})

test_that("rescaling or shifting a column rescales its fills, and changes no others", {
  # A long chain can amplify rounding errors until two runs agree only in distribution.
  imputers <- list(function(...) both_imputers$stochastic(..., iterations = 2L), impute_deterministic)
  for (seed in 1:4) {
    data <- varied_data(seed)
    for (impute in imputers) {
      expected <- completed(impute(y ~ x * z + count + band, data), 1L)
      for (unit in c(1e-6, 1e9)) {
        rescale <- function(data) transform(data, x = unit * (x - 50), z = (z + 1000) / unit, y = unit * y)
        filled <- completed(impute(y ~ x * z + count + band, rescale(data)), 1L)
        expect_equal(filled$x / unit + 50, expected$x, tolerance = 1e-4)
        expect_equal(filled[c("count", "band")], expected[c("count", "band")], tolerance = 1e-4)
      }
    }
  }
})

test_that("renaming or reordering columns changes nothing", {
  data <- varied_data(1L)
  renamed <- setNames(data, c("total score", "y", "it's \"{n}\"", "gr\u00f6\u00dfe", "2nd-dose"))
  skip_if_not(l10n_info()$`UTF-8`)
  for (impute in both_imputers) {
    expected <- completed(impute(y ~ ., data), 1L)
    expect_identical(setNames(completed(impute(`total score` ~ ., renamed), 1L), names(data)), expected)
    expect_identical(rev(completed(impute(y ~ x + count + band + z, rev(data)), 1L)), expected)
  }
})

test_that("threads change neither a deterministic fill nor its standard errors", {
  data <- varied_data(1L)
  data <- data[rep_len(seq_len(nrow(data)), 3500L), ]
  results <- lapply(1:2, function(threads) {
    imp <- impute_deterministic(y ~ x * z + band, data, threads = threads)
    list(completed(imp), vcov(fit_analysis(imp, threads = threads)))
  })
  expect_identical(results[[1L]], results[[2L]])
})

test_that("the seed decides the draws, and the threads do not", {
  data <- varied_data(1L)
  fills <- function(...) impute_stochastic(y ~ x * z + band, data, m = 4L, ...)$fills
  withr::local_seed(1L)
  stream <- .Random.seed
  expect_identical(fills(seed = 2L, threads = 1L), fills(seed = 2L, threads = 2L))
  expect_identical(.Random.seed, stream)
  expect_false(identical(fills(), fills()))
  expect_identical(withr::with_seed(3L, fills()), withr::with_seed(3L, fills()))
})
