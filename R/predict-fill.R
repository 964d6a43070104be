#' Fill the gaps of new rows, without their outcome
#'
#' Uses models that were fitted to the training rows alone. The outcome columns of `newdata` are never read, and
#' need not be there. Any pattern of gaps works, also in a column that was complete in training.
#'
#' Columns are matched by name, and levels by label. A deterministic fill depends on its own row alone. Stochastic
#' fills are independent draws for each row, from parametric models, also for a variable that was imputed by
#' matching.
#'
#' To predict the outcome, give [`predict()`][predict.congenial_fit] of the fit the rows with their gaps. It averages
#' over what is missing. A deterministic fill does not: a category gets its likeliest level, and `skip` follows that.
#'
#' @param object The result of [impute_stochastic()] or [impute_deterministic()].
#' @param newdata A data frame with every predictor. A column that is all `NA` may have any type.
#' @param available A one-sided formula of the auxiliary variables that are known when a prediction is made. The
#'   others may have been measured after the outcome, so they are not read, and are returned as they came.
#' @param seed `NULL`, or a whole number, which leaves R's random stream alone.
#' @param ... Not used.
#' @return `newdata` with its gaps filled, or for a stochastic imputation a list of `m` of them.
#' @examples
#' imp <- impute_deterministic(Temp ~ Ozone + Wind, airquality[1:100, ], auxiliary = ~Solar.R)
#' predict(imp, airquality[101:104, ])
#' predict(imp, airquality[101:104, ], available = ~Solar.R)
#' @export
predict.congenial_imputation <- function(object, newdata, available = NULL, seed = NULL, ...) {
  check_dots_unused(...)
  if (missing(newdata)) {
    refuse(
      "argument",
      c("{.arg newdata} is needed.", i = "For the training rows, use {.fn completed}."),
      argument = "newdata"
    )
  }
  routed <- route_rows(object, newdata, available)
  object <- unclass(object)
  table <- object$blueprint$table
  exact <- object$kind == "deterministic"
  gaps <- vector("list", length(table$name))
  for (k in routed$readable) {
    if (anyNA(routed$observed[[k]])) gaps[[k]] <- core_gaps(routed$observed[[k]])
  }
  variables <- which(lengths(gaps) > 0L)
  if (length(variables) == 0L) {
    return(if (exact) newdata else rep(list(newdata), object$m))
  }
  gaps <- gaps[variables]
  open <- open_rows(routed)
  place <- integer(routed$rows)
  place[open] <- seq_along(open)
  places <- lapply(gaps, function(rows) place[rows])
  write <- function(values) {
    filled <- .subset(newdata, table$name[variables])
    for (i in seq_along(variables)) {
      filled[[i]] <- fill_new_column(filled[[i]], gaps[[i]], values[[i]], table, variables[i], exact)
    }
    replace_columns(newdata, filled)
  }
  if (exact) {
    return(write(likeliest_values(table, variables, function(nodes) over_batches(routed, core_expect, nodes), places)))
  }
  whole <- table$whole & seq_along(table$whole) %in% variables
  draw <- function(number) {
    draws <- over_batches(routed, function(...) core_draw(..., whole, stats::runif(2L)), table$effective[variables])
    write(lapply(seq_along(variables), function(i) check_filled(draws[places[[i]], i], table, variables[i])))
  }
  with_optional_seed(seed, lapply(seq_len(object$m), draw))
}

#' Fill a column whose class or levels may differ from those of training
#' @inheritParams fill_column
#' @param k The column's variable in `table`.
#' @noRd
fill_new_column <- function(x, rows, values, table, k, exact) {
  if (table$plain[k] && is.double(x) && is.null(attributes(x))) {
    x[rows] <- values
    return(x)
  }
  codec <- table$codec[[k]]
  if (!has_type_of(x, codec)) {
    x <- decode_storage(rep(NA_real_, length(x)), codec)
    attributes(x) <- type_attributes(codec)
  }
  if (is.factor(x)) {
    # The levels gain those of training that they lack, and take their order if they have no others.
    levels <- if (all(levels(x) %in% codec$labels)) codec$labels else union(levels(x), codec$labels)
    codes <- replace(match(levels(x), levels)[x], rows, match(codec$labels, levels)[values])
    attributes(codes) <- replace(attributes(x), "levels", list(levels))
    if (length(levels) != nlevels(x) || any(levels != levels(x), na.rm = TRUE)) {
      attr(codes, "contrasts") <- NULL
    }
    return(codes)
  }
  if (is.character(x)) {
    codec$type <- "text"
  }
  if (inherits(x, "difftime")) {
    values <- as.double(as.difftime(values, units = codec$attributes$units), units = units(x))
  }
  codec$integer <- codec$integer && is.integer(x) && all(values == round(values))
  fill_column(x, rows, values, codec, exact && !table$categorical[k])
}
