# The logistic model by which make_missing() chooses cells.

#' @param strength The value that came.
#' @param drivers Character vector, the columns that drive the deletion.
#' @return A list with one element for each driver: a number, or log odds named by level.
#' @noRd
check_deletion_strength <- function(strength, drivers) {
  if (is_number(strength) && is.null(names(strength))) {
    return(rep(list(strength), length(drivers)))
  }
  if (length(strength) != length(drivers) || !setequal(names(strength), drivers)) {
    refuse(
      "argument",
      "{.arg strength} must be one number, or have an element named for each of {.var {drivers}}.",
      argument = "strength"
    )
  }
  lapply(as.list(strength)[drivers], function(element) {
    check_grid_values(element, is.finite, "finite numbers", arg = "strength")
    element
  })
}

#' One column's part of the log odds of deletion
#'
#' @param column Atomic vector. Its gaps contribute zero.
#' @param name String, the column's name.
#' @param strength A number, or log odds named by level.
#' @param shape `"linear"` or `"tails"`.
#' @return Numeric vector, one element for each row.
#' @noRd
deletion_log_odds <- function(column, name, strength, shape) {
  seen <- !is_gap(column)
  log_odds <- numeric(length(seen))
  if (length(strength) > 1L || !is.null(names(strength))) {
    log_odds[seen] <- level_log_odds(column, seen, name, strength)
    return(log_odds)
  }
  values <- if (inherits(column, "integer64")) as.double(column)[seen] else as.vector(unclass(column))[seen]
  if (is.character(values)) {
    values <- match(values, sort(unique(values), method = "radix"))
  }
  if (any(is.infinite(values))) {
    refuse("column", "Column {.var {name}} has infinite values, so it cannot drive the deletion.", column = name)
  }
  if (strength == 0 || length(values) == 0L) {
    return(log_odds)
  }
  if (shape == "tails") {
    values <- abs(values - mean(values))
  }
  spread <- stats::sd(values)
  if (!isTRUE(spread > 1e-14 * max(abs(values)))) {
    caution("constant", "Column {.var {name}} gives every row the same chance of deletion.", column = name)
    return(log_odds)
  }
  log_odds[seen] <- strength * (values - mean(values)) / spread
  log_odds
}

#' @inheritParams deletion_log_odds
#' @param seen Logical vector, the rows to look up.
#' @noRd
level_log_odds <- function(column, seen, name, strength) {
  levels <- as.character(if (is.factor(column)) column else unclass(column))[seen]
  position <- match(levels, names(strength))
  if (anyNA(position)) {
    refuse(
      "argument",
      "{.arg strength} has no log odds for {.val {levels[is.na(position)][1L]}} in {.var {name}}.",
      argument = "strength",
      column = name
    )
  }
  strength[position]
}

#' Choose cells with log odds `score` plus a constant
#'
#' A cell is deleted when its score plus a logistic draw passes a threshold. Fixing the threshold gives independent
#' deletions; fixing the number that pass gives the same model in large samples, and an exact count.
#'
#' @param score Numeric vector.
#' @param rate Number from 0 to 1.
#' @param exact Flag.
#' @return Integer vector of positions in `score`.
#' @noRd
draw_deletions <- function(score, rate, exact) {
  latent <- score + stats::rlogis(length(score))
  if (exact || rate %in% 0:1 || length(score) == 0L) {
    return(order(latent, decreasing = TRUE)[seq_len(round(rate * length(score)))])
  }
  ends <- stats::qlogis(rate) - rev(range(score))
  intercept <- if (ends[1L] == ends[2L]) {
    ends[1L]
  } else {
    stats::uniroot(function(a) mean(stats::plogis(a + score)) - rate, ends + c(-1, 1), tol = 1e-8)$root
  }
  which(latent + intercept > 0)
}
