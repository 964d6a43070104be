test_that("chunking changes nothing", {
  methods <- c(study_methods, fragile = function(data) if (data$x[1] > 0) stop("no") else log(data$x[2]))
  run <- function(...) suppressWarnings(small_study(methods = methods, conditions = list(n = 5:7), ...))
  expected <- run()
  for (size in c(1, 4, 1000)) {
    expect_identical(run(chunk_size = size), expected)
  }
})

test_that("two workers give the same numbers, and find what the functions name", {
  skip_on_cran()
  skip_if_not_installed("future")
  skip_unless_installed_build()
  withr::local_package("splines")
  withr::defer(rm("study_test_df", "study_test_noise", envir = globalenv()))
  functions <- evalq(envir = globalenv(), {
    study_test_df <- 2
    study_test_noise <- function(n) rt(n, 5 * study_test_df)
    list(
      generate = function(n) data.frame(x = runif(n), y = study_test_noise(n)),
      spline = function(data) lm(y ~ ns(x, study_test_df), data[sample(nrow(data), 8), ]),
      fragile = function(data) if (data$y[1] > 0) stop("no") else data$y[1]
    )
  })
  run <- function(...) suppressWarnings(small_study(functions$generate, functions[-1], c("(Intercept)" = 0), ...))
  expected <- run()
  expect_identical(unique(expected$problems$method), "fragile")

  path <- withr::local_tempfile()
  run(replicates = 2, checkpoint = path)
  previous <- future::plan(future::cluster, workers = 2)
  withr::defer(future::plan(previous))
  expect_identical(run(checkpoint = path, chunk_size = 3), expected)
  expect_identical(run(), expected)
  processes <- small_study(methods = function(data) Sys.getpid(), chunk_size = 6)$estimates$estimate
  expect_length(setdiff(processes, Sys.getpid()), 2)
})

test_that("progress adds up to the number of data sets", {
  skip_if_not_installed("progressr")
  withr::local_options(progressr.enable = TRUE)
  amounts <- NULL
  progressr::with_progress(
    handlers = progressr::handler_void(),
    withCallingHandlers(small_study(chunk_size = 5), progression = function(update) {
      if (update$type == "update") amounts <<- c(amounts, update$amount)
    })
  )
  expect_equal(amounts, c(5, 5, 2))
})

test_that("chunks grow for quick tasks and slow workers, and stay small for slow tasks", {
  size <- function(seconds, overhead, remaining = 1e6) {
    next_chunk_size(list(tasks = 1:100, seconds = seconds), overhead, remaining, workers = 2)
  }
  expect_equal(c(size(0.1, 0), size(500, 0.1), size(100, 30), size(0.1, 0, remaining = 300)), c(1000, 1, 600, 150))
})

test_that("workers stop when the study is interrupted, and serve the next one", {
  skip_on_cran()
  skip_if_not_installed("future")
  skip_unless_installed_build()
  previous <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(previous))
  log <- withr::local_tempfile()
  generate <- function(n) {
    cat("x", file = log, append = TRUE)
    Sys.sleep(0.05)
    rnorm(n)
  }
  design <- new_study_design(generate, mean, c(x = 0), list(n = 2), 0.95)
  backend <- study_backend(design)
  backend$ready <- function(job) file.exists(log) && rlang::interrupt()
  state <- open_study_state(design, NULL, 1L, NULL, backend)
  local_random_stream()
  tryCatch(run_remaining_tasks(design, state, 400L, backend, 200L, NULL), interrupt = identity)
  expect_identical(small_study(function(n) n, identity)$estimates$estimate, rep(c(10, 20), each = 6))
  expect_lt(file.size(log), 200)
})
