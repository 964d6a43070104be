test_that("a study resumes, grows and shrinks without redoing its work", {
  path <- file.path(withr::local_tempdir(), "study {1}.rds")
  calls <- 0
  generate <- function(n) {
    calls <<- calls + 1
    study_generator(n)
  }
  small_study(generate, replicates = 4, checkpoint = path)
  expect_identical(small_study(generate, seed = NULL, checkpoint = path), small_study())
  expect_identical(calls, 12 + 2)
  expect_identical(small_study(generate, replicates = 2, checkpoint = path), small_study(replicates = 2))
  expect_message(run_study(generate, study_methods, c(x = 2), list(n = c(10, 20)), 6, checkpoint = path), "12 data")
  expect_identical(list.files(dirname(path)), basename(path))
})

test_that("an interrupt keeps the finished chunks", {
  path <- withr::local_tempfile()
  calls <- 0
  generate <- function(n) {
    if ((calls <<- calls + 1) == 8) {
      signalCondition(structure(list(), class = c("interrupt", "condition")))
    }
    study_generator(n)
  }
  tryCatch(small_study(generate, checkpoint = path, chunk_size = 3), interrupt = identity)
  expect_identical(readRDS(path)$tasks, 1:6)
  expect_identical(small_study(generate, checkpoint = path), small_study())
})

test_that("a process that is killed resumes to the same numbers", {
  skip_on_cran()
  skip_on_os("windows")
  skip_unless_installed_build()
  withr::local_dir(withr::local_tempdir())
  writeLines(
    con = "study.R",
    c(
      "calls <- 0",
      "generate <- function(n) {",
      "  if ((calls <<- calls + 1) == Sys.getenv('DIE_AT')) tools::pskill(Sys.getpid(), tools::SIGKILL)",
      "  rnorm(n)",
      "}",
      "run <- function(...) congenial::run_study(generate, mean, c(x = 0), list(n = 2:3), 10, seed = 1, ...)"
    )
  )
  withr::with_envvar(
    c(DIE_AT = "12", R_TESTS = "", R_LIBS = paste(.libPaths(), collapse = ":")),
    system2(
      file.path(R.home("bin"), "Rscript"),
      c("-e", shQuote("source('study.R'); run(checkpoint = 'a', chunk_size = 3)")),
      stdout = FALSE,
      stderr = FALSE
    )
  )
  expect_true(length(readRDS("a")$tasks) %in% c(3, 6, 9))
  script <- new.env(parent = globalenv())
  sys.source("study.R", script)
  expect_identical(suppressMessages(script$run(checkpoint = "a")), script$run())
})

test_that("a checkpoint from another study is refused, with the reason, and kept", {
  path <- withr::local_tempfile()
  shift <- 0
  generate <- function(n) (study_generator(n) + shift)^getOption("study_test_power", 1)
  small_study(generate, checkpoint = path)
  before <- tools::md5sum(path)
  refused <- function(text, ...) {
    expect_error(small_study(..., checkpoint = path), text, class = "congenial_error_checkpoint")
  }
  refused("seed", generate, seed = 2)
  refused("level", generate, level = 0.9)
  refused("truth", generate, truth = c(x = 1))
  refused("conditions", generate, conditions = list(n = c(10, 30)))
  refused("methods", generate, rev(study_methods))
  refused("resampled", generate, replace(study_methods, 2, study_methods[1]))
  refused("generate", study_generator)
  withr::with_options(list(study_test_power = 2), refused("other numbers", generate))
  shift <- 1e-12
  refused("`shift`", generate)
  expect_identical(tools::md5sum(path), before)
})

test_that("failures that have been cured are run again", {
  path <- withr::local_tempfile()
  generate <- function(n) if (n == 10 && getOption("study_test_broken", FALSE)) stop("no") else study_generator(n)
  withr::with_options(list(study_test_broken = TRUE), expect_warning(small_study(generate, checkpoint = path)))
  expect_identical(small_study(generate, checkpoint = path), small_study())
})

test_that("a file that is no checkpoint is never overwritten", {
  path <- withr::local_tempfile()
  for (write in list(function() writeLines("notes", path), function() saveRDS(iris, path))) {
    write()
    before <- tools::md5sum(path)
    expect_error(small_study(checkpoint = path), class = "congenial_error_checkpoint")
    expect_identical(tools::md5sum(path), before)
  }
  expect_error(small_study(checkpoint = file.path(path, "a")), "folder", class = "congenial_error_checkpoint")
})

test_that("losing the checkpoint's folder does not lose the study", {
  folder <- withr::local_tempdir()
  generate <- function(n) {
    unlink(folder, recursive = TRUE)
    study_generator(n)
  }
  expect_warning(
    study <- small_study(generate, checkpoint = file.path(folder, "a"), chunk_size = 12),
    class = "congenial_warning_checkpoint"
  )
  expect_identical(study, small_study())
})

test_that("checkpoints saved by version 0.1.0 resume under any version of R", {
  # Each file holds the first three replicates of this study: one from R 4.2, one from R 4.5.
  study <- new.env(parent = globalenv())
  study$shift <- 0.5
  run <- evalq(envir = study, function(...) {
    methods <- list(fit = function(y) lm(y ~ 1), fragile = function(y) if (y[1] > shift) stop("no") else y[1])
    congenial::run_study(function(n) rnorm(n) + shift, methods, c("(Intercept)" = 0.5), list(n = 4:5), seed = 1, ...)
  })
  expected <- suppressWarnings(run(replicates = 5))
  for (file in c("checkpoint-1.rds", "checkpoint-1-r45.rds")) {
    path <- withr::local_tempfile()
    file.copy(test_path("fixtures", file), path, copy.mode = FALSE)
    expect_message(resumed <- suppressWarnings(run(replicates = 5, checkpoint = path)), "6 data sets")
    expect_equal(resumed, expected)
  }
})
