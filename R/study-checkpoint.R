# The state of a study is a list of its `format`, `seed` and `fingerprint`, and the `tasks`, `values` and `problems`
# of all finished chunks. A checkpoint is that list in a file.

checkpoint_format <- "congenial study checkpoint 1"

#' @param path The value that came.
#' @return An absolute path, which stays right if a method changes the working directory.
#' @noRd
check_checkpoint_path <- function(path) {
  if (!is.character(path) || length(path) != 1L || is_blank_text(path) || dir.exists(path)) {
    refuse_argument(path, "checkpoint", "the path of a file")
  }
  if (!dir.exists(dirname(path))) {
    refuse("checkpoint", "The folder of {.arg checkpoint}, {.file {dirname(path)}}, does not exist.", path = path)
  }
  file.path(normalizePath(dirname(path)), basename(path))
}

#' Start a study, or take it up from its checkpoint
#'
#' @param design Result of `new_study_design()`.
#' @param path String or `NULL`.
#' @param seed,drawn Integer or `NULL`: the user's seed, and one to use failing that.
#' @param backend Result of `study_backend()`.
#' @noRd
open_study_state <- function(design, path, seed, drawn, backend) {
  state <- list(
    format = checkpoint_format,
    seed = c(seed, drawn),
    fingerprint = if (!is.null(path)) study_fingerprint(design),
    tasks = integer(),
    values = NULL,
    problems = bind_problems(list())
  )
  if (is.null(path)) {
    return(state)
  }
  if (!file.exists(path)) {
    write_checkpoint(state, path)
    return(state)
  }
  saved <- read_checkpoint(path)
  parts <- union(names(state$fingerprint), names(saved$fingerprint))
  # Under R 4.4 and later, version 0.1.0 of the package hashed NULL as text.
  same <- saved$fingerprint[parts] == state$fingerprint[parts] |
    saved$fingerprint[parts] == study_fingerprint(design, null = "NULL")[parts]
  changed <- c(if (!is.null(seed) && seed != saved$seed) "`seed`", parts[is.na(same) | !same])
  if (length(changed) > 0L) {
    refuse_checkpoint(path, paste0("What differs: ", toString(changed), "."))
  }
  if (length(saved$tasks) > 0L) {
    saved <- replay_checkpoint(design, saved, path, backend)
  }
  cli::cli_inform(
    "Resuming from {.file {path}}, with seed {saved$seed}: {length(saved$tasks)} data set{?s} already done.",
    class = "congenial_message_resume"
  )
  saved
}

#' @param path String.
#' @param reason String, a sentence.
#' @noRd
refuse_checkpoint <- function(path, reason) {
  refuse(
    "checkpoint",
    c(
      "The {.arg checkpoint} {.file {path}} comes from a different study.",
      x = "{reason}",
      i = "Name another file, or delete this one to start again."
    ),
    path = path
  )
}

#' Run the first and last saved tasks again, and refuse the checkpoint if their values have changed
#' @param saved State of a study.
#' @inheritParams open_study_state
#' @return `saved`. If a failure has been cured, say by attaching a package, its failed tasks are left to do again.
#' @noRd
replay_checkpoint <- function(design, saved, path, backend) {
  tasks <- unique(range(saved$tasks))
  replicates <- task_replicate(tasks, design)
  streams <- replicate_streams(saved$seed, max(replicates))[, replicates, drop = FALSE]
  now <- backend$value(backend$start(tasks, streams))$values
  before <- saved$values[, match(tasks, saved$tasks), drop = FALSE]
  # Another machine's linear algebra may round differently.
  known <- is.finite(before)
  if (!isTRUE(all.equal(before[known], now[known], tolerance = 1e-6))) {
    refuse_checkpoint(
      path,
      paste(
        "A saved replicate gave other numbers when it was run again.",
        "A package, option or file may have changed, or a function may not be reproducible from R's random stream."
      )
    )
  }
  if (any(is.finite(now[!known]))) {
    failed <- saved$problems$task[saved$problems$type == "error"]
    saved$values <- saved$values[, !saved$tasks %in% failed, drop = FALSE]
    saved$tasks <- setdiff(saved$tasks, failed)
    saved$problems <- lapply(saved$problems, `[`, !saved$problems$task %in% failed)
  }
  saved
}

read_checkpoint <- function(path) {
  saved <- tryCatch(readRDS(path), error = function(error) NULL, warning = function(warning) NULL)
  if (!is.list(saved) || !identical(saved[["format"]], checkpoint_format)) {
    refuse(
      "checkpoint",
      c(
        "{.file {path}} exists, but is not a {.arg checkpoint} that this version of {.fn run_study} can read.",
        i = "It has been left as it is. Name another file, or delete this one."
      ),
      path = path
    )
  }
  saved
}

#' Write beside the checkpoint and then rename, so that it is never half written
#' @param state State of a study.
#' @param path String.
#' @noRd
write_checkpoint <- function(state, path) {
  draft <- tempfile(paste0(basename(path), "-"), dirname(path), ".part")
  on.exit(unlink(draft))
  problem <- tryCatch(
    {
      saveRDS(state, draft, compress = FALSE)
      if (!file.rename(draft, path)) stop("The file could not be replaced.")
    },
    error = identity,
    warning = identity
  )
  if (!is.null(problem)) {
    refuse("checkpoint", "Cannot write the {.arg checkpoint} {.file {path}}.", path = path, parent = problem)
  }
}

#' Gather finished chunks, and keep the checkpoint up to date
#'
#' @param state State of a study.
#' @param path String or `NULL`.
#' @return A list of functions: `add(chunk)`, `save()` and `state()`.
#' @noRd
study_ledger <- function(state, path) {
  parts <- list(state)
  unsaved <- FALSE
  due <- 0
  merged <- function() {
    state$tasks <- unlist(lapply(parts, `[[`, "tasks"))
    state["values"] <- list(do.call(cbind, lapply(parts, `[[`, "values")))
    state$problems <- bind_problems(lapply(parts, `[[`, "problems"))
    parts <<- list(state)
    state
  }
  save <- function() {
    if (!unsaved) {
      return()
    }
    started <- proc.time()[["elapsed"]]
    # A disk that is full or away for a while is no reason to lose the results in memory.
    tryCatch(write_checkpoint(merged(), path), congenial_error_checkpoint = function(error) {
      caution("checkpoint", "Cannot update the {.arg checkpoint} {.file {path}}. The study goes on.", path = path)
    })
    unsaved <<- FALSE
    # Saving takes at most a twentieth of the time, however large the file grows.
    due <<- started + 20 * (proc.time()[["elapsed"]] - started)
  }
  add <- function(chunk) {
    parts[[length(parts) + 1L]] <<- chunk
    unsaved <<- !is.null(path)
    if (proc.time()[["elapsed"]] >= due) save()
  }
  list(add = add, save = save, state = merged)
}
