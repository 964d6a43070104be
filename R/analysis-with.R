#' Run any analysis on each completed data set
#'
#' Evaluates `expr` in each completed data set, without the rows that were left out of the imputation. Inside it,
#' `ns()`, `bs()`, `poly()`, `scale()` and the terms of the imputation's formula use knots and centres that are
#' fixed from the observed values, so that the coefficients mean the same in every fit.
#'
#' @param data The result of [impute_stochastic()].
#' @param expr An expression, such as a call to [lm()] with no `data` argument. Its formula may be stored in a
#'   variable.
#' @param ... Not used.
#' @return A list with one result for each completed data set, for [pool_fits()].
#' @examples
#' imp <- impute_stochastic(Temp ~ splines::ns(Ozone, 2) + Wind, airquality, m = 5, seed = 1)
#' fits <- with(imp, lm(Temp ~ splines::ns(Ozone, 2) + Wind))
#' pool_fits(fits)
#' @export
with.congenial_imputation <- function(data, expr, ...) {
  check_dots_unused(...)
  expr <- substitute(expr)
  masks <- basis_masks(check_version(data), all.names(expr), parent.frame())
  # A model looks for its variables where its formula was made, so a stored formula is moved into the data.
  stored <- mget(setdiff(all.vars(expr), names(data$data)), parent.frame(), ifnotfound = list(NULL), inherits = TRUE)
  stored <- Filter(function(value) inherits(value, "formula"), stored)
  own_masks <- lapply(stored, function(formula) basis_masks(data, all.names(formula), environment(formula) %||% masks))
  results <- lapply(seq_len(data$m), function(number) {
    columns <- as.list(data$data)
    filled <- filled_columns(data, number, columns)
    columns[names(filled)] <- filled
    if (!is.null(data$rows)) {
      columns <- lapply(columns, repeat_rows, data$rows)
    }
    moved <- Map(stored, own_masks, f = function(formula, own) {
      structure(formula, .Environment = eval(quote(environment()), columns, own))
    })
    eval(expr, c(columns, moved), masks)
  })
  structure(results, kind = data$kind, rows = count_rows(data), imputation = data, class = c("congenial_fits", "list"))
}

#' @export
print.congenial_fits <- function(x, ...) {
  cat(
    "Results from ",
    counted_noun(length(x), "completed data set"),
    ". Combine them with pool_fits(). The first:\n",
    sep = ""
  )
  print(x[[1L]], ...)
  invisible(x)
}

#' An environment in which data-dependent functions are replaced by ones that use the fixed basis
#' @param names Character vector, the names in the user's expression.
#' @param caller The user's environment.
#' @noRd
basis_masks <- function(imputation, names, caller) {
  frozen <- imputation$blueprint$frozen
  bases <- c(spline_makers, "poly", "scale")
  heads <- unlist(lapply(frozen, function(pair) rlang::call_name(pair$written)))
  data <- imputation$data
  source <- list(names = names(data), observed = function(names) {
    columns <- lapply(plain_columns(data, names), function(column) {
      column[data_rows(imputation, seq_len(count_rows(imputation)))]
    })
    lapply(columns, `[`, !Reduce(`|`, lapply(columns, is.na)))
  })
  mask <- function(name, original) {
    force(name)
    force(original)
    function(...) {
      call <- sys.call()
      known <- Find(
        function(pair) identical(pair$written[-1L], call[-1L]) && rlang::call_name(pair$written) == name,
        frozen
      )
      if (is.null(known) && name %in% bases && is_of_columns(call, data, parent.frame(), caller)) {
        known <- list(written = call, frozen = freeze_term(call, source, caller))
        frozen <<- c(frozen, list(known))
      }
      if (is.null(known)) {
        call[[1L]] <- original
        return(eval(call, parent.frame()))
      }
      suppressWarnings(eval(replace(known$frozen, 1L, list(original)), parent.frame()))
    }
  }
  masks <- new.env(parent = caller)
  for (name in union(bases, heads)) {
    original <- get0(name, caller, mode = "function") %||% if (name %in% spline_makers) spline_functions()[[name]]
    is_own <- name %in% bases && !name %in% heads && is_users_code(original)
    if (!is.null(original) && !is_own) masks[[name]] <- mask(name, original)
  }
  if ("::" %in% names) {
    masks$`::` <- function(package, name) {
      name <- as.character(substitute(name))
      original <- getExportedValue(as.character(substitute(package)), name)
      if (name %in% c(bases, heads)) mask(name, original) else original
    }
  }
  masks
}

# Whether a call uses columns of the data, and otherwise only constants of the user's environment.
is_of_columns <- function(call, data, frame, caller) {
  names <- all.vars(call)
  others <- setdiff(names, names(data))
  same <- vapply(others, function(name) identical(get0(name, frame), get0(name, caller)), NA)
  length(others) < length(names) && all(same) && length(data_columns(others, data, caller)) == 0L
}
