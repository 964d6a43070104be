#' Run a simulation study
#'
#' Generates data many times under each condition, applies every method to each
#' data set, and measures the methods against the truth, with Monte Carlo errors.
#'
#' @details
#' # What a method may return
#' | value | interval |
#' |---|---|
#' | a data frame with `term`, `estimate` and any of `std.error`, `df`, `conf.low`, `conf.high` | as given, else t |
#' | a result of `mice::pool()` | t, on its degrees of freedom |
#' | a fit of `lm()`, `glm()`, `nls()` or `MASS::polr()` | Wald: t if the scale is estimated, else normal |
#' | a mixed model from nlme or lme4 | Wald, for the fixed effects: t for nlme, normal for lme4 |
#' | any other fit with `coef()` and `vcov()`, this package's included | its own `confint()`, else normal |
#' | any other object with a `tidy()` method | as for a data frame |
#' | a named numeric vector | none |
#'
#' Without `df`, a t interval is a normal one. Limits that a method gives itself must be at `level`.
#'
#' # Failures
#' A replicate fails for a method if the generator or the method stops with an error. It fails for one term if the
#' estimate is absent or not finite, or lacks a standard error or interval that other replicates have. Failures are
#' counted, left out of the performance measures, and announced in one warning. They are seldom a random sample of the
#' replicates, so look into them: [study_data()] gives back the data. Warnings are recorded but do not count as
#' failures, and messages are dropped.
#'
#' # Random numbers
#' Every replicate of every condition has its own L'Ecuyer-CMRG streams: one for the generator, and one at which each
#' method starts afresh. So the numbers do not depend on the plan, on `chunk_size`, on interruptions or on which other
#' methods are run, and further replicates leave the earlier ones as they were. Do not set a seed inside the generator
#' or a method.
#'
#' Each condition therefore has its own data sets. To compare settings of a method, such as `m`, on the same data, make
#' them separate methods.
#'
#' # Many cores, and progress
#' The study runs on the current [future::plan()], or in sequence if future is not installed. For example,
#' `future::plan("multisession", workers = 4)` moves it to four cores. The objects and attached packages that the
#' functions name are sent to the workers; one that is named only inside a string, as in `get("k")`, is not.
#' Wrap the call in [progressr::with_progress()] to see progress.
#'
#' After an interrupt, workers on the same computer stop at the end of their current data set. Those that are slow to
#' do so, and those elsewhere, are cancelled if the plan and the version of future allow it.
#'
#' # Checkpoints
#' Finished chunks of replicates are saved as the study runs, and when it is interrupted. The file is replaced in one
#' step, so a process that is killed leaves the last complete version. Repeat the call to resume, on any plan, with
#' more `replicates` if you wish.
#'
#' A checkpoint is refused, and left as it is, if the seed, conditions, truth or level differ, or the code of the
#' functions, or any constant or function that they name. Comments and layout do not count, nor do counters set with
#' `<<-`. An object that only shares its name with a column, as `x` might in `with(data, mean(x))`, does. Two saved
#' replicates are also run again and must give what they gave before, which catches most changes in packages, options
#' and files. If one of them failed before and now succeeds, all failed replicates are run again.
#'
#' @param generate A function that returns one data set. It is called with the conditions that it has arguments for,
#'   or all of them if it has `...`.
#' @param methods A named list of functions, or one function. Each is called with a data set, and with the conditions
#'   that it has further arguments for.
#' @param truth The true values, named as the methods name their terms: `c(x = 2)`. Other terms are ignored. If the
#'   values depend on the conditions, a function that returns them, called as `generate` is. It runs before the
#'   study's streams start, so one that simulates the truth should set its own seed.
#' @param conditions A data frame with one condition in each row, a named list of values to be crossed, or `NULL` for
#'   one condition. Factors are passed as text. Use a named list for values such as functions or vectors.
#' @param replicates The number of data sets for each condition.
#' @param level The confidence level of the intervals.
#' @param seed A whole number, which leaves the caller's random stream alone. If `NULL`, the checkpoint's seed, or else
#'   one drawn from that stream.
#' @param checkpoint The path of a file in which to save progress, or `NULL`.
#' @param chunk_size The number of data sets that a worker handles at a time. By default, enough for about a second's
#'   work, or more where workers are slow to start.
#'
#' @return A list of class `congenial_study`, with [summary()][summary.congenial_study], `print()` and
#'   [plot()][plot.congenial_study] methods:
#' * `estimates`: a data frame with a row for each condition, method, term and replicate. It has the row number of the
#'   `condition` and its values, then `method`, `term`, `replicate`, `truth`, `estimate`, `std.error`, `conf.low`,
#'   `conf.high` and `failed`.
#' * `problems`: a data frame with the `condition`, `replicate`, `method`, `type` (`"error"` or `"warning"`) and
#'   `message` of each failure and each first warning. `method` is `NA` where the generator was the source.
#' * `conditions`, `methods` (their names), `terms`, `replicates`, `level` and `seed`.
#'
#' @seealso [make_missing()] for use in a generator, [expected_slopes()] for results known in closed form.
#' @examples
#' generate <- function(rate) {
#'   x <- rnorm(50)
#'   make_missing(data.frame(x, y = x + rnorm(50)), "x", rate)
#' }
#' methods <- list(
#'   complete_cases = function(data) lm(y ~ x, data),
#'   predicted_from_y = function(data) {
#'     gaps <- is.na(data$x)
#'     data$x[gaps] <- predict(lm(x ~ y, data), data[gaps, ])
#'     lm(y ~ x, data)
#'   }
#' )
#' file <- tempfile(fileext = ".rds")
#' study <- run_study(generate, methods, truth = c(x = 1), conditions = list(rate = c(0.2, 0.5)),
#'                    replicates = 50, seed = 1, checkpoint = file)
#' study
#'
#' # Only the new replicates are left to run.
#' run_study(generate, methods, truth = c(x = 1), conditions = list(rate = c(0.2, 0.5)),
#'           replicates = 80, seed = 1, checkpoint = file)
#' unlink(file)
#' @export
run_study <- function(
  generate,
  methods,
  truth,
  conditions = NULL,
  replicates = 1000,
  level = 0.95,
  seed = NULL,
  checkpoint = NULL,
  chunk_size = NULL
) {
  if (!is.null(seed)) {
    seed <- check_whole(seed, min = -.Machine$integer.max)
    # A function that gives the truth may draw random numbers.
    local_random_stream()
  }
  design <- new_study_design(generate, methods, truth, conditions, check_fraction(level))
  replicates <- check_whole(replicates, max = .Machine$integer.max %/% (length(design$truth) * length(design$methods)))
  if (!is.null(chunk_size)) {
    chunk_size <- check_whole(chunk_size)
  }
  if (!is.null(checkpoint)) {
    checkpoint <- check_checkpoint_path(checkpoint)
  }

  # Drawn even if a checkpoint supplies the seed, so that resuming leaves the caller's stream where a first run does.
  drawn <- if (is.null(seed)) sample.int(.Machine$integer.max, 1L)
  local_random_stream()

  backend <- study_backend(design)
  state <- open_study_state(design, checkpoint, seed, drawn, backend)
  state <- run_remaining_tasks(design, state, replicates, backend, chunk_size, checkpoint)
  study <- new_study(design, state, replicates)
  announce_study_faults(study)
  study
}

#' Recreate one data set of a simulation study
#'
#' Gives the data that the methods were handed in one replicate, so that a
#' failure or an odd estimate can be looked into.
#'
#' @param study The result of [run_study()].
#' @param generate The generator that the study was run with.
#' @param replicate,condition The numbers of the replicate and of the condition, as in `study$problems` and
#'   `study$estimates`.
#'
#' @return What `generate` returned. The caller's random stream is left alone.
#' @examples
#' generate <- function() data.frame(x = rbinom(8, 1, 0.2), y = rnorm(8))
#' study <- suppressWarnings(
#'   run_study(generate, function(data) lm(y ~ x, data), c(x = 0), replicates = 30, seed = 1)
#' )
#' study$problems
#' study_data(study, generate, replicate = study$problems$replicate[1])
#' @export
study_data <- function(study, generate, replicate, condition = 1) {
  if (!inherits(check_given(study), "congenial_study")) {
    refuse_argument(study, "study", "the result of run_study()")
  }
  check_generator(generate)
  check_given(replicate)
  replicate <- check_whole(replicate, max = study$replicates)
  condition <- check_whole(condition, max = nrow(study$conditions))
  local_random_stream()
  stream <- replicate_streams(study$seed, replicate)[, replicate]
  set_random_stream(skip_substreams(stream, 2L * (condition - 1L)))
  call_with_condition(generate, study$conditions, condition, "generate")
}
