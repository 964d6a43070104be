# Checks of arguments at the public boundary. Each returns its argument, ready to use.

#' @param x The value that came.
#' @param arg String, the argument's name.
#' @param expected String that completes "must be".
#' @noRd
refuse_argument <- function(x, arg, expected) {
  came <- if (is.atomic(x) && length(x) == 1L && !is.object(x)) {
    deparse1(x)
  } else if (is.null(x)) {
    "NULL"
  } else {
    sprintf("an object of class %s and length %d", class(x)[1L], length(x))
  }
  refuse("argument", "{.arg {arg}} must be {expected}, not {came}.", argument = arg, came = came)
}

# An argument that was left out may still have a default.
check_given <- function(x, arg = deparse1(substitute(x))) {
  if (!missing(x)) {
    return(x)
  }
  withCallingHandlers(x, error = function(error) refuse("argument", "{.arg {arg}} must be given.", argument = arg))
}

is_number <- function(x) is.numeric(x) && length(x) == 1L && is.finite(x)

check_flag <- function(x, arg = deparse1(substitute(x))) {
  if (!is.logical(x) || length(x) != 1L || is.na(x)) {
    refuse_argument(x, arg, "TRUE or FALSE")
  }
  x
}

check_whole <- function(x, min = 1L, max = .Machine$integer.max, arg = deparse1(substitute(x))) {
  if (!is_number(x) || x != trunc(x) || x < min || x > max) {
    refuse_argument(x, arg, sprintf("a whole number from %d to %d", min, max))
  }
  as.integer(x)
}

check_fraction <- function(x, arg = deparse1(substitute(x))) {
  if (!is_number(x) || x <= 0 || x >= 1) {
    refuse_argument(x, arg, "a number between 0 and 1")
  }
  x
}

check_choice <- function(x, choices, arg = deparse1(substitute(x))) {
  if (identical(x, choices)) {
    return(choices[1L])
  }
  if (!is.character(x) || length(x) != 1L || !isTRUE(any(x == choices))) {
    refuse_argument(x, arg, paste("one of", toString(dQuote(choices, FALSE))))
  }
  x
}

check_data <- function(x, arg = deparse1(substitute(x))) {
  if (!is.data.frame(check_given(x, arg))) {
    refuse_argument(x, arg, "a data frame")
  }
  x
}

check_formula <- function(x, sides = 1:2, arg = deparse1(substitute(x))) {
  if (!inherits(check_given(x, arg), "formula") || all(length(x) - 1L != sides)) {
    example <- if (2L %in% sides) "y ~ x + z" else "~ a + b"
    refuse_argument(x, arg, paste("a formula such as", example))
  }
  x
}

check_dots_unused <- function(...) {
  if (...length() > 0L) {
    given <- ...names()
    given <- given[!is.na(given) & nzchar(given)]
    if (length(given) == 0L) {
      given <- "..."
    }
    refuse("argument", "Unknown argument{?s}: {.arg {given}}.", argument = given)
  }
}

#' Evaluate `code` under `seed`, leaving the caller's random stream alone
#' @param seed A whole number, or `NULL` to use and advance the caller's stream.
#' @noRd
with_optional_seed <- function(seed, code) {
  if (is.null(seed)) {
    return(code)
  }
  withr::with_seed(check_whole(seed, min = -.Machine$integer.max), code)
}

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
