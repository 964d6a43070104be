# Further checks of arguments: of names, of several values, and of being given at all.

has_distinct_names <- function(x) !is.null(names(x)) && !any(is_blank_text(names(x))) && !anyDuplicated(names(x))

#' @param x The value that came.
#' @param allowed Vectorised predicate on finite numbers.
#' @param expected String that completes "must be".
#' @noRd
check_grid_values <- function(x, allowed, expected, arg = deparse1(substitute(x))) {
  if (!is.numeric(x) || length(x) == 0L) {
    refuse_argument(x, arg, expected)
  }
  wrong <- !is.finite(x) | !allowed(x)
  if (any(wrong)) {
    refuse_argument(unname(x[wrong][1L]), arg, expected)
  }
  as.double(x)
}

#' @param x `NULL`, column names, or a one-sided formula of names joined by `+`.
#' @param arg String, the argument's name.
#' @return Character vector of distinct names.
#' @noRd
check_names_given <- function(x, arg) {
  check_not_bare(x, arg)
  if (inherits(x, "formula") && length(x) == 2L && all(all.names(x) %in% c("~", "+", "(", all.vars(x)))) {
    return(all.vars(x))
  }
  if (!is.null(x) && (!is.character(x) || anyNA(x))) {
    refuse_argument(x, arg, "column names, or a formula of names such as ~ a + b")
  }
  unique(as.character(x))
}

check_given <- function(x, arg = deparse1(substitute(x))) if (missing(x)) force_given(x, arg) else x
