# What a study is made of, checked once.

#' @inheritParams run_study
#' @return A list. `calls` holds a call for the generator and then one for each method, in which `.f` stands for the
#'   function and `.data_set` for the data. `truth` is a matrix of terms by conditions.
#' @noRd
new_study_design <- function(generate, methods, truth, conditions, level) {
  check_generator(generate)
  check_given(methods)
  check_given(truth)
  methods <- check_study_methods(methods)
  conditions <- check_study_conditions(conditions)
  columns <- names(conditions)
  calls <- c(
    list(study_call(generate, columns, "generate")),
    Map(study_call, methods, list(columns), paste0("methods$", names(methods)), takes_data = TRUE)
  )
  truth_call <- if (is.function(truth)) study_call(truth, columns, "truth")
  unused <- setdiff(columns, unlist(lapply(c(calls, truth_call), names)))
  if (length(unused) > 0L) {
    refuse(
      "argument",
      c(
        "No function has an argument for {.var {unused}} in {.arg conditions}.",
        i = "If that is meant, give {.arg generate} a {.code ...} argument."
      ),
      argument = "conditions"
    )
  }
  list(
    generate = generate,
    methods = methods,
    calls = unname(calls),
    conditions = conditions,
    truth = study_truth(truth, conditions),
    level = level,
    # Packages that may hold tidy() methods, which a worker has to load to find them.
    tidiers = getNamespaceUsers("generics")
  )
}

check_generator <- function(generate) {
  if (!is.function(check_given(generate))) {
    refuse_argument(generate, "generate", "a function")
  }
}

#' @param methods The value that came.
#' @return Named list of functions.
#' @noRd
check_study_methods <- function(methods) {
  if (is.function(methods)) {
    methods <- list(method = methods)
  }
  if (!is.list(methods) || length(methods) == 0L) {
    refuse_argument(methods, "methods", "a named list of functions")
  }
  if (!has_distinct_names(methods)) {
    refuse("argument", "Each of {.arg methods} must have a name of its own.", argument = "methods")
  }
  for (name in names(methods)) {
    if (!is.function(methods[[name]])) refuse_argument(methods[[name]], paste0("methods$", name), "a function")
  }
  methods
}

#' @param conditions The value that came.
#' @return Plain data frame with at least one row, and perhaps no column.
#' @noRd
check_study_conditions <- function(conditions) {
  if (is.null(conditions)) {
    return(data.frame(row.names = 1L))
  }
  if (!is.list(conditions) || length(conditions) == 0L || !has_distinct_names(conditions)) {
    refuse_argument(conditions, "conditions", "a data frame, or a list with a distinct name for each element")
  }
  for (name in names(conditions)) {
    check_condition_values(conditions[[name]], name)
  }
  columns <- as.list(conditions)
  if (!is.data.frame(conditions)) {
    columns <- Map(`[`, columns, expand.grid(lapply(columns, seq_along)))
  }
  conditions <- list2DF(columns)
  repeated <- anyDuplicated(do.call(paste, unname(lapply(columns, first_occurrence))))
  if (repeated > 0L) {
    refuse("argument", "Condition {repeated} in {.arg conditions} repeats an earlier one.", argument = "conditions")
  }
  conditions
}

#' @param values Vector or list.
#' @return Integer vector: for each value, the position of the first that is identical to it.
#' @noRd
first_occurrence <- function(values) {
  if (!is.list(values)) {
    return(match(values, values))
  }
  vapply(values, function(value) Position(function(other) identical(other, value), values), 1L, USE.NAMES = FALSE)
}

#' @param values One element of `conditions`.
#' @param name String, its name.
#' @noRd
check_condition_values <- function(values, name) {
  if (!(is.atomic(values) || is.list(values)) || length(values) == 0L || length(dim(values)) > 1L) {
    refuse_argument(values, paste0("conditions$", name), "a vector or list with at least one value")
  }
  labels <- c("condition", "method", "term", "replicate", "truth", "failed", "used", ".f", ".data_set")
  reserved <- c(labels, study_quantities, study_measures, paste0(study_measures, "_mcse"))
  if (name %in% reserved) {
    refuse("argument", "Rename {.var {name}} in {.arg conditions}: the results use that name.", argument = "conditions")
  }
}

#' The call by which a user's function is given its conditions
#'
#' Arguments are symbols, not values, so that a fit's stored call does not hold a copy of the data.
#'
#' @param f Function.
#' @param columns Character vector, the names of the conditions.
#' @param arg String that names `f` in messages.
#' @param takes_data Flag: is the first argument the data set?
#' @noRd
study_call <- function(f, columns, arg, takes_data = FALSE) {
  formals <- as.list(formals(if (is.primitive(f)) args(f) else f))
  if (takes_data && length(formals) == 0L) {
    refuse("argument", "{.arg {arg}} must take the data set as its first argument.", argument = arg)
  }
  if (takes_data) {
    formals <- formals[-1L]
  }
  passed <- if (!takes_data && "..." %in% names(formals)) columns else intersect(columns, names(formals))
  # Methods are often other people's functions, whose arguments without a default may well be optional.
  required <- if (!takes_data) names(formals)[vapply(formals, rlang::is_missing, NA)]
  absent <- setdiff(required, c(passed, "..."))
  if (length(absent) > 0L) {
    refuse("argument", "{.arg {arg}} needs {.var {absent}}, which {?is/are} not in {.arg conditions}.", argument = arg)
  }
  as.call(c(quote(.f), if (takes_data) quote(.data_set), lapply(stats::setNames(nm = passed), as.name)))
}

#' @param conditions Data frame.
#' @param row Integer.
#' @return An environment that holds the values of that row.
#' @noRd
condition_frame <- function(conditions, row) {
  value <- function(column) if (is.factor(column)) as.character(column[row]) else column[[row]]
  list2env(lapply(conditions, value), NULL, baseenv())
}

#' @inheritParams study_call
#' @inheritParams condition_frame
#' @noRd
call_with_condition <- function(f, conditions, row, arg) {
  eval(study_call(f, names(conditions), arg), list(.f = f), condition_frame(conditions, row))
}

#' @param truth The value that came.
#' @param conditions Data frame.
#' @return Numeric matrix of terms by conditions.
#' @noRd
study_truth <- function(truth, conditions) {
  values <- lapply(seq_len(nrow(conditions)), function(row) {
    fail <- function(error) {
      refuse("argument", "{.arg truth} failed in condition {row}.", argument = "truth", parent = error)
    }
    value <- truth
    if (is.function(truth)) {
      value <- withCallingHandlers(call_with_condition(truth, conditions, row, "truth"), error = fail)
    }
    if (!is.numeric(value) || length(value) == 0L || !all(is.finite(value)) || !has_distinct_names(value)) {
      refuse_argument(value, "truth", "finite numbers named by term, such as c(x = 2), or a function that gives them")
    }
    value
  })
  terms <- names(values[[1L]])
  odd <- Position(function(value) !setequal(names(value), terms), values)
  if (!is.na(odd)) {
    refuse("argument", "{.arg truth} names different terms in conditions 1 and {odd}.", argument = "truth")
  }
  matrix(as.double(unlist(lapply(values, `[`, terms))), length(terms), dimnames = list(terms, NULL))
}
