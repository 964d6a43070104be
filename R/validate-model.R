#' Cross-validate or bootstrap the whole pipeline
#'
#' Estimates how well a model will predict new rows. In each split everything is done again on the training part
#' alone: the choice of methods, the knots, the imputation and the fit. The other rows are then predicted without
#' their outcome.
#'
#' Cross-validation balances the folds on a categorical outcome or an event. It scores all the held-out predictions
#' together, but the AUC and concordance compare only rows of the same fold, whose predictions come from the same
#' model. The bootstrap takes from the apparent score its optimism: the mean difference between a resampled model's
#' score on its own rows and on the original rows.
#'
#' Clusters stay whole, and weights weight the metrics. A row without the outcome is never scored. A level that the
#' training part of a split lacks counts as a gap in the other rows, with a warning. A split that cannot be fitted
#' is left out with a warning, and if most cannot, that is an error.
#'
#' The metrics are those of [score_model()].
#'
#' @param fit The result of [fit_analysis()].
#' @param method `"cv"` or `"bootstrap"`.
#' @param folds Whole number of folds. The default is 10, or the number of rows or clusters if that is less.
#' @param repeats Whole number of cross-validations to average, 1 by default, or of bootstrap samples, 100 by default.
#' @param ... Named arguments of the imputer to change inside the splits, such as `iterations` or `threads`.
#' @param m Whole number of stochastic imputations in each split, or `NULL` for as many as the fit has.
#' @param seed `NULL` to draw from R's random stream, or a whole number, which leaves that stream alone.
#' @inheritParams predict.congenial_fit
#' @return A data frame with the columns `metric`; `estimate`, for new rows; and `apparent`, the score on the
#'   training rows, which flatters the model.
#' @examples
#' fit <- fit_analysis(impute_deterministic(Temp ~ Ozone + Solar.R + Wind, airquality))
#' validate_model(fit, seed = 1)
#' validate_model(fit, "bootstrap", repeats = 20, seed = 1)
#' @export
validate_model <- function(
  fit,
  method = c("cv", "bootstrap"),
  folds = NULL,
  repeats = NULL,
  ...,
  m = NULL,
  available = NULL,
  seed = NULL
) {
  if (!inherits(fit, "congenial_fit")) {
    refuse_argument(fit, "fit", "the result of fit_analysis()")
  }
  cv <- check_choice(method, c("cv", "bootstrap"), "method") == "cv"
  repeats <- check_whole(repeats %||% if (cv) 1L else 100L, arg = "repeats")
  m <- check_whole(m %||% fit$m, arg = "m")
  check_repeatable(fit$imputation)
  arguments <- names(formals(paste0("impute_", fit$kind)))
  settable <- setdiff(arguments, c("formula", "data", "family", "weights"))
  do.call(check_dots_unused, c(list(...)[!rlang::names2(list(...)) %in% settable], if (!cv) c(folds = folds)))
  data <- check_version(fit)$imputation$data
  observed <- observed_outcomes(fit, data, "data")
  score <- function(predicted, rows = TRUE) {
    score_predictions(fit$family, take_rows(observed, rows), predicted[rows, , drop = FALSE])
  }
  fitted <- predict_for_scores(fit, data, available)
  apparent <- score(fitted)
  units <- if (is.null(fit$cluster)) seq_len(nrow(data)) else match(data[[fit$cluster]], unique(data[[fit$cluster]]))
  folds <- check_whole(folds %||% min(10L, max(units)), min = 2L, max = max(units), arg = "folds")

  tally <- new_tally(repeats * if (cv) folds else 1L)
  predict_split <- function(training, rows) {
    tally$run(predict_held_out(
      refit(fit, take_rows(data, training), ..., m = m),
      take_rows(data, rows),
      available,
      fit
    ))
  }
  cross_validate <- function() {
    fold <- assign_folds(units, folds, if (!is.null(outcome_reader(fit)$labels)) observed$y, observed$weight > 0)
    predicted <- NA * fitted
    for (k in seq_len(folds)) {
      predicted[fold == k, ] <- predict_split(fold != k, fold == k) %||% NA
    }
    predicted[, 1L] <- predicted[, 1L] * folds + fold
    score(predicted)
  }
  members <- if (!cv) split(seq_along(units), units)
  bootstrap <- function() {
    rows <- unlist(members[sample.int(max(units), replace = TRUE)], use.names = FALSE)
    predicted <- predict_split(rows, seq_along(units))
    if (is.null(predicted)) NA * apparent else apparent - (score(predicted, rows) - score(predicted))
  }
  estimates <- with_optional_seed(seed, replicate(repeats, if (cv) cross_validate() else bootstrap()))
  tally$report()
  estimate <- rowMeans(matrix(estimates, length(apparent)), na.rm = TRUE)
  new_table(
    list(metric = names(apparent), estimate = replace(estimate, is.nan(estimate), NA), apparent = unname(apparent)),
    "congenial_scores"
  )
}

#' Some rows, without the cost of making the names of repeated ones unique
#' @param rows Logical or integer vector.
#' @noRd
take_rows <- function(data, rows) {
  rows <- seq_len(nrow(data))[rows]
  structure(lapply(data, repeat_rows, rows), row.names = .set_row_names(length(rows)), class = "data.frame")
}

#' Deal the units into folds, class by class
#' @param units Integer vector: each row's cluster, or its own number.
#' @param classes Numeric vector to balance the folds on, or `NULL`.
#' @param scored Logical vector.
#' @return Each row's fold.
#' @noRd
assign_folds <- function(units, folds, classes, scored) {
  sums <- rowsum(cbind(scored, ifelse(scored, classes %||% 0, 0)), units)
  dealt <- order(sums[, 2L] / sums[, 1L], sample.int(max(units)))
  rep_len(seq_len(folds), max(units))[order(dealt)][units]
}

#' The same imputation and analysis on other rows, without standard errors
#' @param ... For `impute_again()`.
#' @noRd
refit <- function(fit, data, ...) {
  imputation <- impute_again(fit$imputation, data, ...)
  blueprint <- imputation$blueprint
  if (!is.null(fit$kept_formula)) {
    formula <- restore_arguments(fit$kept_formula)
    blueprint <- suppressWarnings(sub_model(imputation, formula), "congenial_warning_uncongenial")
  }
  estimate_analysis(imputation, blueprint, threads = list(...)$threads, with_covariance = FALSE)
}

#' `predict_for_scores()`, with any level that the fit has not seen as a gap
#' @param whole The fit to all rows.
#' @noRd
predict_held_out <- function(fit, data, available, whole) {
  table <- fit$blueprint$table
  for (k in intersect(which(table$categorical), readable_variables(fit, available))) {
    name <- table$name[k]
    unseen <- !is.logical(data[[name]]) & is_unseen(data[[name]], match_levels(data[[name]], table, k))
    if (any(unseen)) {
      caution("level", "A level of {.var {name}} was not in the training part, and counted as a gap.", column = name)
      data[[name]][unseen] <- NA
    }
  }
  predict_for_scores(fit, data, available, whole$blueprint$outcome)
}

#' Runs the splits, and speaks once of each kind of trouble
#' @param splits Whole number.
#' @return A list of functions. `run(code)` gives the value of `code`, or `NULL` if the package refused it.
#' @noRd
new_tally <- function(splits, frame = parent.frame()) {
  errors <- list()
  warnings <- list()
  bar <- cli::cli_progress_bar("Validating", total = splits, .envir = frame)
  run <- function(code) {
    own <- list()
    on.exit({
      warnings <<- c(warnings, own)
      cli::cli_progress_update(id = bar)
    })
    note_warning <- function(warning) {
      own[[paste(class(warning)[1L], toString(warning$column))]] <<- warning
      invokeRestart("muffleWarning")
    }
    note_error <- function(error) {
      errors <<- c(errors, list(error))
      if (length(errors) > splits / 2 || inherits(error, "congenial_error_argument")) {
        refuse("splits", "The model cannot be fitted and used in the splits.", parent = errors[[1L]])
      }
    }
    tryCatch(withCallingHandlers(code, congenial_warning = note_warning), congenial_error = note_error)
  }
  report <- function() {
    for (same in split(warnings, names(warnings) %||% character())) {
      kind <- sub("congenial_warning_", "", class(same[[1L]])[1L], fixed = TRUE)
      caution(kind, "{length(same)} of {splits} splits gave a warning.", parent = same[[1L]])
    }
    if (length(errors) > 0L) {
      caution("splits", "{length(errors)} of {splits} splits failed, and are left out.", parent = errors[[1L]])
    }
  }
  list(run = run, report = report)
}
