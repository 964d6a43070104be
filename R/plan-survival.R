# Survival outcomes, read as Surv() reads them but without loading survival, which takes a second.

is_survival <- function(expr, data) {
  if (is.symbol(expr)) inherits(.subset2(data, as.character(expr)), "Surv") else rlang::is_call(expr, "Surv")
}

#' @inheritParams read_outcome
#' @return As `read_outcome()`. The status is 0 for censored, or else the number of one of `outcome$causes`.
#' @noRd
read_survival <- function(outcome, data, family, env) {
  outcome$family <- family %||% "cox"
  if (!outcome$family %in% c("cox", "weibull")) {
    refuse("outcome", "A survival outcome needs the family {.val cox} or {.val weibull}, not {.val {family}}.")
  }
  parts <- survival_parts(outcome, data, env)
  outcome$causes <- parts$causes
  outcome$censoring <- parts$levels[1L]
  check_censoring_level(parts$levels, outcome)
  if (outcome$family == "weibull" && (length(parts$causes) > 1L || !is.null(parts$entry))) {
    refuse(
      "unsupported",
      c("The Weibull family takes neither delayed entry nor competing risks.", i = "Use {.code family = \"cox\"}.")
    )
  }
  cause <- if (outcome$family == "weibull" && any(parts$time <= 0, na.rm = TRUE)) {
    "has times that are not positive"
  } else if (any(parts$entry >= parts$time, na.rm = TRUE)) {
    "has rows that end no later than they start"
  } else if (any(is.infinite(c(parts$time, parts$entry)))) {
    "has infinite times"
  } else if (length(parts$causes) == 0L || !all(seq_along(parts$causes) %in% parts$status[!is.na(parts$time)])) {
    "has no events"
  }
  if (!is.null(cause)) {
    refuse("outcome", "The outcome {.code {outcome$label}} {cause}.", column = outcome$columns)
  }
  c(list(outcome = outcome), parts[c("time", "status", "entry")])
}

survival_parts <- function(outcome, data, env) {
  if (is.symbol(outcome$expr)) {
    column <- data[[outcome$label]]
    type <- attr(column, "type")
    arguments <- lapply(seq_len(ncol(column)), function(k) unclass(column)[, k])
    states <- attr(column, "states")
    if (!is.null(states)) {
      first <- c(setdiff(attr(column, "inputAttributes")$event$levels, states), "(first level)")[1L]
      arguments[[ncol(column)]] <- factor(arguments[[ncol(column)]], 0:length(states), c(first, states))
    }
  } else {
    call <- tryCatch(
      as.list(match.call(function(time, time2, event, type, origin) NULL, outcome$expr))[-1L],
      error = function(error) refuse("outcome", "{.code {outcome$label}} has an argument that {.fn Surv} lacks.")
    )
    arguments <- lapply(call, evaluate_term, plain_columns(data, outcome$columns), env)
    type <- if (is.null(arguments$origin)) arguments$type %||% "right" else "shifted"
    arguments <- arguments[intersect(c("time", "time2", "event"), names(arguments))]
    if (type == "mstate") arguments[[length(arguments)]] <- as.factor(arguments[[length(arguments)]])
  }
  if (!type %in% c("right", "counting", "mstate", "mright", "mcounting")) {
    refuse("unsupported", "The outcome {.code {outcome$label}} must be censored on the right, and timed from zero.")
  }
  if (length(arguments) == 1L) {
    arguments <- c(arguments, list(rep(1, nrow(data))))
  }
  last <- length(arguments)
  if (length(arguments[[last]]) != nrow(data)) {
    refuse("outcome", "The status in {.code {outcome$label}} must have one value in each row.")
  }
  times <- lapply(arguments[-last], function(time) {
    if (!is.numeric(unclass(time)) || is.factor(time) || length(time) != nrow(data)) {
      refuse("outcome", "The times in {.code {outcome$label}} must be numeric.", column = outcome$columns)
    }
    as.double(unclass(time))
  })
  c(list(time = times[[last - 1L]], entry = if (last == 3L) times[[1L]]), read_status(arguments[[last]], outcome))
}

read_status <- function(status, outcome) {
  if (is.factor(status)) {
    causes <- intersect(levels(status)[-1L], as.character(status))
    codes <- match(as.character(status), c(levels(status)[1L], causes)) - 1
    return(list(status = codes, causes = causes, levels = levels(status)))
  }
  seen <- unique(status[!is.na(status)])
  if (is.character(status) || !(all(seen %in% 0:1) || all(seen %in% 1:2))) {
    refuse(
      "outcome",
      c(
        "The status in {.code {outcome$label}} must be 0 and 1, 1 and 2, logical, or a factor.",
        i = "It has the values {.val {sort(seen)}}.",
        i = "Name the event, as in {.code status == 2}. For competing risks, use a factor with censoring first."
      ),
      column = outcome$columns
    )
  }
  list(status = as.double(status) - (2 %in% seen), causes = "event")
}

#' @param levels Character vector, those of a factor status, or `NULL`.
#' @noRd
check_censoring_level <- function(levels, outcome) {
  misplaced <- levels[-1L][tolower(trimws(levels[-1L])) %in% c("censored", "censor", "cens", "alive", "none", "0")]
  if (length(misplaced) > 0L) {
    refuse(
      "outcome",
      c(
        "In {.code {outcome$label}}, {.val {levels[1L]}} would mean censored, and {.val {misplaced[1L]}} an event.",
        i = "The first level of the status is censoring. Use {.fn relevel} with {.code ref = \"{misplaced[1L]}\"}.",
        i = "Merge the levels if several mean censored, or rename this one if it is an event."
      ),
      column = outcome$columns
    )
  }
}

#' The number of events of each cause, or `NULL` without a survival outcome
#' @noRd
count_events <- function(imputation) {
  blueprint <- imputation$blueprint
  causes <- blueprint$outcome$causes
  if (!is.null(causes)) tabulate(imputation$columns[[blueprint$analysis$response + 1L]], length(causes))
}

#' A sentence on how a factor status was read, or `NULL`
#' @param imputation An imputation, or `NULL`.
#' @noRd
describe_causes <- function(imputation) {
  outcome <- imputation$blueprint$outcome
  if (!is.null(outcome$censoring)) {
    events <- count_events(imputation)
    sprintf(
      "Censored: \"%s\" (%s). %s: %s.",
      outcome$censoring,
      counted_noun(count_rows(imputation) - sum(events), "row"),
      if (length(events) > 1L) "Competing causes" else "Event",
      toString(sprintf("\"%s\" (%s)", outcome$causes, vapply(events, counted_noun, "", "event")))
    )
  }
}

#' The time of a survival outcome as the formula has it, or `NULL` if the outcome is a `Surv` column
#' @param entry Flag. Whether to give the time of entry instead.
#' @noRd
written_time <- function(outcome, entry = FALSE) {
  if (is.call(outcome$expr)) {
    call <- match.call(function(time, time2, event, type, origin) NULL, outcome$expr)
    has_entry <- all(c("time2", "event") %in% names(call))
    deparse1(call[[if (has_entry && !entry) "time2" else "time"]], backtick = TRUE)
  }
}

#' The variables that stand for a survival outcome
#'
#' As a predictor it is an event indicator and the Nelson-Aalen cumulative hazard for each cause (White and
#' Royston, 2009). The entry time is a predictor like any other.
#'
#' @param read What `read_survival()` returns, for the rows that are used.
#' @param strata Double vector of codes, or `NULL`.
#' @return A named list of columns.
#' @noRd
survival_columns <- function(read, strata = NULL) {
  columns <- list(time = read$time, status = read$status, entry = read$entry)
  if (read$outcome$family == "weibull") {
    columns$time <- read$time * (2 * read$status - 1)
  }
  for (cause in seq_along(read$outcome$causes)) {
    hazard <- core_nelson_aalen(list(read$time, read$status, read$entry, strata), length(read$time), cause)
    columns <- c(columns, list(event = as.double(read$status == cause), hazard = hazard))
  }
  columns[lengths(columns) > 0L]
}
