# Handing out tasks in chunks and collecting them. Nothing here can change a number.

#' Where chunks run: in this process, or in futures
#'
#' @param design Result of `new_study_design()`.
#' @return A list of `workers`, a count; `start(tasks, streams)`, which returns a job; `ready(job)`; `value(job)`,
#'   which is that of `run_study_chunk()`; and `stop(jobs)`.
#' @noRd
study_backend <- function(design) {
  if (!requireNamespace("future", quietly = TRUE) || inherits(future::plan(), "sequential")) {
    return(list(
      workers = 1L,
      start = function(tasks, streams) run_study_chunk(design, tasks, streams),
      ready = function(job) TRUE,
      value = identity,
      stop = identity
    ))
  }
  needs <- worker_needs(list(design$generate, design$methods, design$conditions))
  stop_file <- tempfile("study-stopped-")
  start <- function(tasks, streams) {
    chunk <- list(run = run_study_chunk, arguments = list(design, tasks, streams, stop_file))
    future::future(
      quote(do.call(.congenial_chunk$run, .congenial_chunk$arguments)),
      substitute = FALSE,
      globals = c(needs$globals, list(.congenial_chunk = chunk)),
      packages = needs$packages,
      seed = NULL
    )
  }
  guarded <- function(f) {
    function(...) {
      tryCatch(f(...), error = function(error) {
        refuse(
          "study_worker",
          c(
            "The study stopped because a worker could not run its share.",
            i = "With a {.arg checkpoint}, the same call resumes from the finished replicates."
          ),
          parent = error
        )
      })
    }
  }
  list(
    # A job scheduler reports infinitely many workers.
    workers = min(future::nbrOfWorkers(), 1000L),
    start = guarded(start),
    ready = guarded(future::resolved),
    value = guarded(future::value),
    stop = function(jobs) stop_futures(jobs, stop_file)
  )
}

#' Ask workers to stop, and cancel those that do not, which costs their processes
#' @param jobs List of futures.
#' @param stop_file String, as for `run_study_chunk()`.
#' @noRd
stop_futures <- function(jobs, stop_file) {
  file.create(stop_file, showWarnings = FALSE)
  quietly <- function(job, f) try(suppressWarnings(f(job)), silent = TRUE)
  have_ended <- function() {
    Sys.sleep(0.15)
    vapply(jobs, function(job) isTRUE(quietly(job, future::resolved)), NA)
  }
  # Older versions of future cannot cancel.
  cancel <- get0("cancel", asNamespace("future"), inherits = FALSE, ifnotfound = identity)
  lapply(jobs[!have_ended()], quietly, cancel)
  # One that is left uncollected raises a warning in the user's next future.
  lapply(jobs[have_ended()], quietly, future::value)
}

#' @param design Result of `new_study_design()`.
#' @param state Result of `open_study_state()`.
#' @param replicates Integer.
#' @param backend Result of `study_backend()`.
#' @param chunk_size Integer or `NULL`.
#' @param path String, the checkpoint, or `NULL`.
#' @return `state`, with every task done.
#' @noRd
run_remaining_tasks <- function(design, state, replicates, backend, chunk_size, path) {
  tasks <- setdiff(seq_len(replicates * nrow(design$conditions)), state$tasks)
  streams <- replicate_streams(state$seed, replicates)
  progress <- if (length(tasks) > 0L && isNamespaceLoaded("progressr")) progressr::progressor(length(tasks))
  ledger <- study_ledger(state, path)
  running <- list()
  on.exit(ledger$save(), add = TRUE)
  on.exit(if (length(running) > 0L) backend$stop(lapply(running, `[[`, "job")), add = TRUE)

  size <- chunk_size %||% 1L
  started <- 0L
  overhead <- Inf
  while (started < length(tasks) || length(running) > 0L) {
    while (started < length(tasks) && length(running) < backend$workers) {
      chunk <- tasks[started + seq_len(min(size, length(tasks) - started))]
      started <- started + length(chunk)
      since <- proc.time()[["elapsed"]]
      job <- backend$start(chunk, streams[, task_replicate(chunk, design), drop = FALSE])
      running <- c(running, list(list(job = job, since = since)))
    }
    while (is.na(first <- Position(function(entry) backend$ready(entry$job), running))) {
      Sys.sleep(0.01)
    }
    result <- backend$value(running[[first]]$job)
    overhead <- min(overhead, proc.time()[["elapsed"]] - running[[first]]$since - result$seconds)
    running[[first]] <- NULL
    ledger$add(result)
    if (!is.null(progress)) {
      progress(amount = length(result$tasks))
    }
    size <- chunk_size %||% next_chunk_size(result, overhead, length(tasks) - started, backend$workers)
  }
  ledger$state()
}

#' Enough tasks to dwarf the cost of sending them, but not so many that one worker is left with the last of them
#'
#' @param result Value of `run_study_chunk()`, for the latest chunk.
#' @param overhead Seconds that a chunk costs beyond its own work.
#' @param remaining,workers Counts.
#' @noRd
next_chunk_size <- function(result, overhead, remaining, workers) {
  done <- length(result$tasks)
  per_second <- done / max(result$seconds, 0.001)
  # Chunks are sent one at a time, so each must last while all the other workers are served.
  seconds <- max(1, overhead * max(20, 2 * workers))
  # Growth is limited because a few tasks are a poor guide to the cost of the rest.
  size <- min(per_second * seconds, 50 * done, max(remaining / workers, per_second * overhead))
  max(ceiling(size), 1)
}

#' What must be sent with `x` for it to run in a fresh R process
#'
#' Local environments travel with their functions. The search path does not.
#'
#' @param x List that holds the user's functions.
#' @return A list of `globals`, a named list, and `packages` to attach, a character vector.
#' @noRd
worker_needs <- function(x) {
  # Methods are found by dispatch, so no code names them.
  dispatched <- ls(globalenv(), pattern = "^(coef|vcov|confint|tidy|predict|summary)[.]")
  globals <- Filter(is.function, mget(dispatched, globalenv()))
  search_path <- lapply(seq_along(search()), as.environment)
  attached <- integer()
  for (binding in reachable_bindings(list(x, globals))) {
    position <- Position(function(env) identical(env, binding$home), search_path)
    if (is.na(position)) {
      next
    }
    if (is_package_scope(binding$home)) {
      attached <- c(attached, position)
    } else {
      globals[binding$name] <- list(binding$value)
    }
  }
  # Attached last to first, so that packages mask one another as they do here.
  list(globals = globals, packages = sub("^package:", "", search()[sort(unique(attached), decreasing = TRUE)]))
}
