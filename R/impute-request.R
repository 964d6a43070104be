# The arguments that both imputers share.

#' @param kind "stochastic" or "deterministic". The rest are as the imputers document them.
#' @return A list of the checked arguments, with `method` as a list and `by` and `weights` as column names.
#' @noRd
new_request <- function(
  kind,
  formula,
  data,
  family,
  auxiliary,
  use_outcome,
  method,
  models,
  by,
  bounds,
  weights,
  skip
) {
  if (missing(formula) || missing(data) || is.data.frame(formula)) {
    refuse("argument", "Give the analysis formula first and the data second, as to {.fn lm}.", argument = "data")
  }
  check_formula(formula)
  check_not_bare(auxiliary)
  check_not_bare(by)
  check_not_bare(weights)
  if (row_count(check_data(data)) == 0L) {
    refuse("empty", "{.arg data} has no rows.")
  }
  list(
    kind = kind,
    formula = formula,
    family = check_family(family),
    use_outcome = check_flag(use_outcome),
    auxiliary = if (!is.null(auxiliary)) list(as_column_formula(auxiliary, "auxiliary")),
    method = if (!is.null(method)) check_methods(method, kind),
    models = if (!is.null(models)) check_models(models),
    by = if (!is.null(by)) complete_column(by, data, "by"),
    weights = if (!is.null(weights)) check_weights(complete_column(weights, data, "weights"), data),
    bounds = if (!is.null(bounds)) check_bounds(bounds),
    skip = if (!is.null(skip)) check_skip(skip)
  )
}

# lm() takes `weights = w`, so users write it here too.
check_not_bare <- function(x, arg = deparse1(substitute(x))) {
  if (missing(x)) {
    return(x)
  }
  withCallingHandlers(x, error = function(error) {
    error$call <- NULL
    refuse(
      "argument",
      "{.arg {arg}} must name its columns in a formula, such as {.code ~ w}.",
      argument = arg,
      parent = error
    )
  })
}

#' @param x A one-sided formula of column names, or a character vector of them.
#' @noRd
as_column_formula <- function(x, arg) {
  if (is.character(x) && !anyNA(x) && all(nzchar(x))) {
    check_size(0L, 0L, length(x))
    sum <- Reduce(function(a, b) call("+", a, b), lapply(x, as.symbol), 1)
    return(stats::as.formula(call("~", sum), emptyenv()))
  }
  check_formula(x, sides = 1L, arg = arg)
  if (anyNA(match(all.names(x), c("~", "+", "-", "(", all.vars(x))))) {
    refuse(
      "argument",
      c(
        "{.arg {arg}} must name columns, as in {.code ~ a + b}.",
        i = "To use a function of a column, make it a column first."
      ),
      argument = arg
    )
  }
  x
}

#' @return The name of the one column that `x` names, which has no gaps.
#' @noRd
complete_column <- function(x, data, arg) {
  if (!inherits(x, "formula") && !is.character(x)) {
    refuse_argument(x, arg, "a formula that names one column, such as ~ g")
  }
  name <- all.vars(as_column_formula(x, arg))
  if (length(name) != 1L) {
    refuse("argument", "{.arg {arg}} must name one column.", argument = arg)
  }
  check_columns_exist(name, data)
  if (any(is_gap(data[[name]]))) {
    refuse(
      "argument",
      "{.arg {arg}} needs a complete column, and {.var {name}} has gaps.",
      argument = arg,
      column = name
    )
  }
  name
}

check_weights <- function(name, data) {
  weights <- unclass(data[[name]])
  if (!is.numeric(data[[name]]) || any(weights < 0) || !any(weights > 0)) {
    refuse("argument", "The weights in {.var {name}} must be numbers, none negative and not all zero.", column = name)
  }
  name
}

check_methods <- function(method, kind) {
  if (is.function(method)) {
    method <- list(method)
  }
  valid <- (is.character(method) || is.list(method)) &&
    length(method) > 0L &&
    (if (is.null(names(method))) length(method) == 1L else has_distinct_names(method))
  if (!valid) {
    refuse_argument(method, "method", "one name, or a vector or list named by variable")
  }
  method <- as.list(method)
  for (one in method) {
    if (!is.function(one)) {
      check_method_name(one)
    }
    if (kind == "deterministic" && (is.function(one) || one == "pmm")) {
      refuse(
        "method",
        c(
          "Matching and a user's imputer draw at random, so deterministic imputation cannot use them.",
          i = "Use {.fn impute_stochastic}."
        ),
        argument = "method"
      )
    }
  }
  method
}

check_method_name <- function(name) {
  if (!rlang::is_string(name, all_methods)) {
    refuse(
      "argument",
      c(
        "Each {.arg method} must be a function, or one of {.val {all_methods}}.",
        i = if (rlang::is_string(name)) "{.val {name}} is none of them.",
        i = "For a method of mice, give its function, as in {.code list(x = mice::mice.impute.cart)}."
      ),
      argument = "method"
    )
  }
}

check_models <- function(models) {
  if (inherits(models, "formula")) {
    models <- list(models)
  }
  is_model <- function(x) inherits(x, "formula") && length(x) == 3L && is.symbol(x[[2L]])
  if (!is.list(models) || !all(vapply(models, is_model, NA)) || anyDuplicated(lapply(models, `[[`, 2L)) > 0L) {
    refuse_argument(models, "models", "a list of formulas such as list(x ~ y * z), one for each variable")
  }
  models
}

check_bounds <- function(bounds) {
  is_pair <- function(x) is.numeric(unclass(x)) && length(x) == 2L && !anyNA(x) && x[1L] < x[2L]
  if (!is.list(bounds) || !has_distinct_names(bounds) || !all(vapply(bounds, is_pair, NA))) {
    refuse_argument(bounds, "bounds", "a named list of c(lower, upper), such as list(x = c(0, Inf))")
  }
  lapply(bounds, function(pair) as.double(unclass(pair)))
}

check_skip <- function(skip) {
  is_rule <- function(x) inherits(x, "formula") && length(x) == 3L
  if (!is.list(skip) || !has_distinct_names(skip) || !all(vapply(skip, is_rule, NA))) {
    refuse_argument(
      skip,
      "skip",
      "a named list of formulas condition ~ value, such as list(cigarettes = smoker == \"no\" ~ 0)"
    )
  }
  skip
}

#' @param threads A whole number, or `NULL` to decide.
#' @param work Number of cells that the job goes through.
#' @param tasks Number of pieces that can run at once, at most.
#' @param calls_r Flag. Whether the job calls R, which only the main thread may.
#' @noRd
count_threads <- function(threads, work, tasks, calls_r) {
  if (!is.null(threads)) {
    threads <- check_whole(threads)
  }
  if (calls_r || (is.null(threads) && (work < 2e6 || parallelly::isForkedChild()))) {
    return(1L)
  }
  threads <- threads %||% getOption("congenial.threads") %||% parallelly::availableCores()
  min(check_whole(threads, arg = "congenial.threads"), tasks)
}

#' The groups of `by`, or one group of all rows
#' @param columns List of encoded columns.
#' @return For each group its `label`, the `value` of the column, its `rows` or `NULL` for all, and `where`, the
#'   words that name it in a message.
#' @noRd
split_by <- function(blueprint, columns) {
  if (is.null(blueprint$by)) {
    return(list(list(where = "")))
  }
  k <- match(blueprint$by, blueprint$table$name)
  if (is.na(k)) {
    refuse("argument", "{.arg by} cannot be the outcome.", argument = "by")
  }
  values <- sort(unique(columns[[k]]))
  if (length(values) > min(most_levels, length(columns[[k]]) / 3)) {
    refuse(
      "levels",
      "{.arg by} needs a few large groups, and {.var {blueprint$by}} has {length(values)} values.",
      column = blueprint$by
    )
  }
  labels <- as.character(decode_column(values, blueprint$table$codec[[k]]))
  rows <- split(seq_along(columns[[k]]), match(columns[[k]], values))
  Map(
    function(label, value, rows) {
      list(label = label, value = value, rows = rows, where = sprintf(" where %s is %s", blueprint$by, label))
    },
    labels,
    values,
    rows,
    USE.NAMES = FALSE
  )
}

#' The problem of one group of `split_by()`
#' @param problem What `core_problem()` returns, for all rows.
#' @noRd
group_problem <- function(problem, group, by) {
  if (is.null(group$rows)) {
    return(problem)
  }
  problem$rows <- length(group$rows)
  problem$columns <- lapply(problem$columns, `[`, group$rows)
  problem$summaries <- core_summarise(problem$columns, problem$rows)
  check_summaries(problem$summaries, problem$variables$name, group$where)
  constant <- lengths(problem$summaries$values) == 1L
  problem$variables$method[constant] <- "mean"
  problem$variables$role[problem$variables$name == by] <- roles[["passive"]]
  problem
}
