# An imputation keeps its arguments, so that it can be repeated on other data.

#' Repeat an imputation from the start: methods, knots and models are all chosen afresh
#'
#' @param data A data frame with the same columns.
#' @param ... Arguments of the imputer that replace the original ones, such as `m`, `seed` or `bounds = NULL`. The
#'   original `seed` and `threads` are not kept. Those that the imputer of this `kind` lacks are passed over.
#' @param kind "stochastic" or "deterministic".
#' @noRd
impute_again <- function(imputation, data = imputation$data, ..., kind = imputation$kind) {
  check_repeatable(imputation)
  arguments <- c(restore_arguments(imputation$arguments), if (imputation$kind == kind) list(m = imputation$m))
  arguments[c("compatible", "iterations")] <- list(imputation$compatible %||% TRUE, imputation$iterations_asked)
  arguments[...names()] <- list(...)
  imputer <- paste0("impute_", kind)
  do.call(imputer, c(list(data = quote(data)), arguments[names(arguments) %in% names(formals(imputer))]))
}

check_repeatable <- function(imputation) {
  if (!is.null(imputation$imported) || !is.null(imputation$shift)) {
    refuse(
      "unsupported",
      c(
        "This imputation was imported or shifted, so it cannot be repeated on other rows.",
        i = "Use the result of {.fn impute_stochastic} or {.fn impute_deterministic} itself."
      )
    )
  }
}

#' The arguments that both imputers share, without the caller's frame
#' @param request What `new_request()` returns.
#' @param columns Character vector, the names of the data.
#' @noRd
keep_arguments <- function(request, columns) {
  request$kind <- NULL
  request$auxiliary <- request$auxiliary[[1L]]
  keep <- function(x) {
    if (is.call(x)) {
      return(keep_formula(x, columns))
    }
    for (k in seq_along(if (is.list(x)) x)) {
      if (is.recursive(x[[k]])) x[[k]] <- keep(x[[k]])
    }
    if (is.function(x) && is_users_code(x)) detach_function(x) else x
  }
  keep(request[lengths(request) > 0L])
}

#' A formula as a call that has, in place of an environment, a list of the functions and constants that it names
#' @noRd
keep_formula <- function(formula, columns) {
  words <- all.names(formula)
  words <- words[is.na(match(words, c("~", "+", "-", "*", ":", "(", "Surv", "strata", "cluster")))]
  is_column <- !is.na(match(words, c(columns, ".")))
  is_base <- function(name) identical(get0(name, environment(formula) %||% globalenv()), baseenv()[[name]])
  # The full search takes a third of a millisecond. A name may be both a column and a function.
  only_columns <- sum(is_column) == sum(!is.na(match(all.names(formula, functions = FALSE), c(columns, ".")))) &&
    (all(is_column) || all(vapply(words[!is_column], is_base, NA)))
  named <- if (!only_columns) as.list(needed_environment(formula, columns), all.names = TRUE, sorted = TRUE)
  attributes(formula) <- list(named = named)
  formula
}

#' @param kept What `keep_arguments()` or `keep_formula()` returns.
#' @noRd
restore_arguments <- function(kept) {
  if (is.call(kept)) {
    env <- list2env(as.list(attr(kept, "named")), parent = baseenv())
    attributes(kept) <- list(class = "formula", .Environment = env)
  }
  if (is.list(kept)) lapply(kept, restore_arguments) else kept
}
