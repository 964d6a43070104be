test_that("errors are counted and reported, and spare the other methods", {
  generate <- function() if ((u <- runif(1)) < 0.2) stop("no {data}") else u
  methods <- list(steady = identity, fragile = function(u) if (u > 0.7) stop("too {big}") else u)
  u <- small_study(function() runif(1), identity, conditions = NULL, replicates = 40)$estimates$estimate
  expect_warning(
    study <- small_study(generate, methods, conditions = NULL, replicates = 40),
    class = "congenial_warning_study_failures"
  )
  expect_identical(summary(study)$failed, c(sum(u < 0.2), sum(u < 0.2 | u > 0.7)))
  expect_equal(summary(study)$estimate, c(mean(u[u >= 0.2]), mean(u[u >= 0.2 & u <= 0.7])))
  expect_identical(study$problems$replicate, which(u < 0.2 | u > 0.7))
  expect_setequal(paste(study$problems$method, study$problems$message), c("NA no {data}", "fragile too {big}"))
})

test_that("the first warning is recorded, is no failure, and makes no noise", {
  noisy <- function(data) {
    message("hello")
    warning("first")
    warning("second")
    mean(data$y)
  }
  withr::local_options(warn = 2)
  expect_silent(study <- run_study(study_generator, noisy, c(x = 0), replicates = 3, seed = 1))
  expect_identical(paste(study$problems$type, study$problems$message), rep("warning first", 3))
  expect_false(any(study$estimates$failed))
})

test_that("no two replicates, conditions or stages share random numbers", {
  study <- small_study(function(n) runif(1), list(data = identity, own = function(data) runif(1)), replicates = 50)
  expect_identical(anyDuplicated(study$estimates$estimate), 0L)
  expect_gt(ks.test(study$estimates$estimate, "punif")$p.value, 0.001)
})

test_that("further methods and replicates leave the others' numbers alone", {
  first <- small_study(methods = study_methods[2])$estimates
  more <- small_study(methods = c(noise = function(data) runif(1), study_methods), replicates = 8)$estimates
  expect_identical(more$estimate[more$method == "resampled" & more$replicate <= 6], first$estimate)
})

test_that("set.seed() governs when there is no seed", {
  study <- withr::with_seed(3, small_study(seed = NULL))
  expect_identical(withr::with_seed(3, small_study(seed = NULL)), study)
  expect_identical(small_study(seed = study$seed), study)
  expect_false(identical(withr::with_seed(4, small_study(seed = NULL))$estimates, study$estimates))
})

test_that("the caller's generator neither matters nor changes", {
  expected <- small_study()
  local_random_stream()
  set.seed(1, "Knuth-TAOCP", "Ahrens-Dieter")
  before <- .Random.seed
  expect_identical(small_study(), expected)
  study_data(expected, study_generator, 1)
  expect_identical(.Random.seed, before)

  rm(".Random.seed", envir = globalenv())
  small_study()
  expect_false(exists(".Random.seed", globalenv()))
  expect_identical(RNGkind()[1:2], c("Knuth-TAOCP", "Ahrens-Dieter"))
})
