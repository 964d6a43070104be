# The work that is sent to a worker. A task is one data set and every method applied to it. Tasks are numbered through
# all conditions of replicate 1, then of replicate 2, so that any run of them costs about the same.

task_replicate <- function(tasks, design) (tasks - 1L) %/% nrow(design$conditions) + 1L

task_condition <- function(tasks, design) (tasks - 1L) %% nrow(design$conditions) + 1L

#' @param design Result of `new_study_design()`.
#' @param tasks Increasing integer vector.
#' @param streams Integer matrix: in each column, the stream of a task's replicate.
#' @param stop_file String or `NULL`. Once that file exists, nobody waits for the result, and the work ends.
#' @return A list of `tasks`; `values`, a matrix with a column for each task that runs through terms, then the four
#'   quantities of `extract_estimates()`, then methods; `problems`, a list of `task`, `source` (a method's position,
#'   or 0 for the generator), `type` and `message`; and the `seconds` taken.
#' @noRd
run_study_chunk <- function(design, tasks, streams, stop_file = NULL) {
  started <- proc.time()[["elapsed"]]
  local_random_stream()
  # Recorded messages must not depend on the console of the process that ran them.
  rlang::local_options(cli.unicode = FALSE, cli.condition_unicode_bullets = FALSE, cli.condition_width = Inf)
  conditions <- task_condition(tasks, design)
  replicates <- task_replicate(tasks, design)
  frames <- list()
  frames[unique(conditions)] <- lapply(unique(conditions), condition_frame, conditions = design$conditions)

  values <- matrix(NA_real_, 4L * nrow(design$truth) * length(design$methods), length(tasks))
  problems <- list()
  record <- function(source, type, message) {
    problems[[length(problems) + 1L]] <<- list(task = tasks[i], source = source, type = type, message = message)
  }
  for (i in seq_along(tasks)) {
    if (!is.null(stop_file) && file.exists(stop_file)) {
      return(NULL)
    }
    if (i == 1L || replicates[i] != replicates[i - 1L]) {
      stream <- skip_substreams(streams[, i], 2L * (conditions[i] - 1L))
    } else {
      stream <- skip_substreams(stream, 2L * (conditions[i] - conditions[i - 1L]))
    }
    values[, i] <- run_study_task(design, frames[[conditions[i]]], stream, record)
  }
  list(tasks = tasks, values = values, problems = bind_problems(problems), seconds = proc.time()[["elapsed"]] - started)
}

#' @param design Result of `new_study_design()`.
#' @param frame Environment that holds the condition's values.
#' @param stream A value of `.Random.seed`, for the generator.
#' @param record Function of `source`, `type` and `message` that notes a problem.
#' @noRd
run_study_task <- function(design, frame, stream, record) {
  # A fresh child of `frame` for each call, since the function may leave its arguments unevaluated until later.
  invoke <- function(position, f, data) eval(design$calls[[position]], list(.f = f, .data_set = data), frame)
  set_random_stream(stream)
  generated <- attempt_step(list(invoke(1L, design$generate, NULL)), 0L, record)
  if (is.null(generated)) {
    return(NA_real_)
  }
  stream <- parallel::nextRNGSubStream(stream)
  values <- matrix(NA_real_, 4L * nrow(design$truth), length(design$methods))
  for (j in seq_along(design$methods)) {
    set_random_stream(stream)
    estimates <- attempt_step(
      extract_estimates(invoke(j + 1L, design$methods[[j]], unshared(generated[[1L]])), design),
      j,
      record
    )
    if (is.null(estimates)) {
      next
    }
    values[, j] <- estimates
    if (!is.null(attr(estimates, "fault"))) record(j, "error", attr(estimates, "fault"))
  }
  values
}

#' Evaluate `code`, noting its first warning and any error
#' @param source Integer, passed to `record`.
#' @inheritParams run_study_task
#' @return The value of `code`, or `NULL` after an error.
#' @noRd
attempt_step <- function(code, source, record) {
  warned <- FALSE
  note <- function(type, condition) {
    record(source, type, cli::ansi_strip(paste(conditionMessage(condition), collapse = " ")))
    NULL
  }
  tryCatch(
    withCallingHandlers(
      code,
      warning = function(condition) {
        if (!warned) {
          note("warning", condition)
        }
        warned <<- TRUE
        tryInvokeRestart("muffleWarning")
      },
      message = function(condition) tryInvokeRestart("muffleMessage")
    ),
    error = function(condition) note("error", condition)
  )
}

#' @param parts List of lists, each with vectors `task`, `source`, `type` and `message`.
#' @noRd
bind_problems <- function(parts) {
  field <- function(name) unlist(lapply(parts, `[[`, name))
  list(
    task = as.integer(field("task")),
    source = as.integer(field("source")),
    type = as.character(field("type")),
    message = as.character(field("message"))
  )
}

# Replicate r uses stream r of L'Ecuyer's generator. Within it, condition c generates its data from substream
# 2c - 2 and starts each method at substream 2c - 1.

#' @param seed Integer.
#' @param replicates Integer.
#' @return Integer matrix with one value of `.Random.seed` in each column. The current stream is overwritten.
#' @noRd
replicate_streams <- function(seed, replicates) {
  set.seed(seed, kind = "L'Ecuyer-CMRG", normal.kind = "Inversion", sample.kind = "Rejection")
  stream <- globalenv()$.Random.seed
  vapply(seq_len(replicates), function(replicate) stream <<- parallel::nextRNGStream(stream), stream)
}

#' @param stream A value of `.Random.seed`.
#' @param steps Integer.
#' @noRd
skip_substreams <- function(stream, steps) {
  for (step in seq_len(steps)) {
    stream <- parallel::nextRNGSubStream(stream)
  }
  stream
}

set_random_stream <- function(stream) {
  global <- globalenv()
  global[[".Random.seed"]] <- stream
}

#' When `frame` ends, put back the random stream and its kind, or the lack of a stream
#'
#' `withr::local_preserve_seed()` would leave the kind changed where there was no stream.
#' @param frame Environment.
#' @noRd
local_random_stream <- function(frame = parent.frame()) {
  stream <- globalenv()$.Random.seed
  kind <- RNGkind()
  restore <- function() {
    # RNGkind() warns of the old "Rounding" sampler, which the user has already chosen.
    suppressWarnings(RNGkind(kind[1L], kind[2L], kind[3L]))
    if (is.null(stream)) rm(".Random.seed", envir = globalenv()) else set_random_stream(stream)
  }
  withr::defer(restore(), frame)
}
