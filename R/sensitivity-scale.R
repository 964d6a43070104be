# The scale on which a shift is added: a variable's own, or a function of it such as log(x).

#' @param name String, the name of a shift.
#' @param env The environment for what it names besides columns.
#' @return A list: the variable's place `k`; `forward`, a function from a value for each gap, or a matrix of them, to
#'   the scale; and, unless the scale is the variable's own, `inverse`.
#' @noRd
read_scale <- function(name, imputation, env) {
  table <- imputation$blueprint$table
  imputed <- table$name[lengths(imputation$gaps) > 0L]
  if (name %in% imputed) {
    return(list(k = match(name, table$name), forward = identity))
  }
  expr <- if (!name %in% names(imputation$data)) tryCatch(str2lang(name), error = function(error) NULL)
  columns <- intersect(used_names(expr), names(imputation$data))
  column <- intersect(columns, imputed)
  if (!is.call(expr) || length(column) == 0L) {
    refuse(
      "shift",
      c("{.var {name}} has no imputed values.", i = if (length(imputed) > 0L) "These have: {.var {imputed}}."),
      column = name
    )
  }
  k <- match(column[1L], table$name)
  if (length(column) > 1L || is_shifted_in_odds(imputation, k)) {
    refuse(
      "shift",
      c("{.var {name}} must be a function of one imputed number.", i = "Shift {.or {.var {column}}} by name."),
      column = column
    )
  }
  # A term of the analysis keeps the constants that it had there.
  frozen <- Find(function(pair) identical(pair$written, expr), imputation$blueprint$frozen)$frozen %||%
    freeze_outcome(list(expr = expr, columns = columns), imputation$data, env)
  rows <- data_rows(imputation, imputation$gaps[[k]])
  known <- lapply(plain_columns(imputation$data, setdiff(columns, column)), `[`, rows)
  beside <- function(values) lapply(known, rep_len, length(values))
  scale <- list(
    k = k,
    forward = function(values) {
      replace(values, TRUE, evaluate_term(frozen, replace(beside(values), column, list(c(values))), env, name))
    },
    inverse = function(values) {
      inverse <- suppressWarnings(invert_outcome(frozen, column, c(values), beside(values), env))
      replace(values, TRUE, inverse %||% NaN)
    }
  )
  fills <- imputation$fills[[k]]
  scaled <- if (!is.null(suppressWarnings(invert_outcome(frozen, column, c(fills), beside(fills), env)))) {
    scale$forward(fills)
  }
  if (is.null(scaled) || !all(is.finite(scaled) & is_close(scale$inverse(scaled), fills))) {
    refuse(
      "shift",
      c(
        "{.var {name}} cannot be computed and then inverted at every imputed value of {.var {column}}.",
        i = "Shift {.var {column}} itself, or a function such as a log or a square root that is defined there."
      ),
      column = column
    )
  }
  scale
}

is_close <- function(x, target) is.finite(x) & abs(x - target) <= 1e-8 * (abs(target) + mean(abs(target)))

#' @param scale What `read_scale()` returns, with an `inverse`.
#' @param fills Matrix of the variable's fills.
#' @return A function from a shift for each gap to the change in each fill. That is infinite where the shift leaves
#'   the scale, as for a square root below zero or a reciprocal across it.
#' @noRd
change_on_scale <- function(scale, fills) {
  start <- scale$forward(fills)
  step <- 1e-7 * (abs(fills) + (fills == 0))
  slope <- scale$forward(fills + step) - start
  slope <- ifelse(is.finite(slope), slope, start - scale$forward(fills - step))
  function(delta) {
    wanted <- scale$inverse(start + delta)
    direction <- sign(slope * delta)
    on_scale <- is_close(scale$forward(wanted), start + delta) &
      (sign(wanted - fills) == direction | is_close(wanted, fills))
    ifelse(direction == 0, 0, ifelse(on_scale, wanted - fills, direction * Inf))
  }
}
