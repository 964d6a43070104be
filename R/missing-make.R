#' Delete cells by a known mechanism
#'
#' Sets cells of a data frame to `NA`: completely at random, at random given
#' other columns, or not at random.
#'
#' @details
#' The log odds that a cell is deleted are \eqn{a + \sum_j s_j z_j}{a + sum(s[j] * z[j])}. Each \eqn{z_j}{z[j]} is a
#' column that drives the deletion, scaled to mean 0 and standard deviation 1, and \eqn{s_j}{s[j]} is its
#' `strength`. The intercept \eqn{a} is whatever gives the stated `rate`.
#'
#' | `mechanism` | what drives the deletion |
#' |---|---|
#' | `"mcar"`, completely at random | nothing |
#' | `"mar"`, at random | the columns in `given` |
#' | `"mnar"`, not at random | the value being deleted, and any columns in `given` |
#'
#' A factor counts as the position of its level, and text as its position in the order of the C locale, unless
#' `strength` gives each level log odds of its own. Columns in `given` must be complete and cannot be among
#' `columns`: gaps that depend on values which are themselves unseen are not at random.
#'
#' @param data A data frame. It is never changed, even if it is a data.table.
#' @param columns The columns to delete from: names, or a formula such as `~ x + z`. By default, or with `~ .`, all
#'   that are not in `given`.
#' @param rate Share of each column's observed cells to delete, from 0 to 1: one number, or one for each of
#'   `columns`, in their order or named. Gaps that are already there stay, and are not counted.
#' @param given The columns on which the deletion depends: names, or a formula.
#' @param mechanism `"mcar"`, `"mar"` or `"mnar"`. By default `"mar"` if there is a `given`, else `"mcar"`.
#' @param strength Log odds ratio of deletion for one standard deviation of a driving column. Positive values delete
#'   where it is high, negative values where it is low. One number for all, or a vector or list that names each
#'   driving column. An element of the list may hold log odds named by level, as in
#'   `list(age = 0.5, site = c(east = 0, north = 2, west = -1))`; these are used as they are.
#' @param shape `"linear"`, or `"tails"` to let a column act through its distance from its mean, so that a positive
#'   `strength` deletes at both ends and a negative one in the middle.
#' @param exact If `TRUE`, exactly `round(rate * n)` of a column's `n` observed cells are deleted: those whose log odds
#'   plus a standard logistic draw are largest. If `FALSE`, cells are deleted independently, and `rate` is the
#'   expected share.
#' @param together If `TRUE`, the same rows are deleted from all `columns`, as when a visit is missed. There is then
#'   one `rate`, the share of all rows, and under `"mnar"` all `columns` drive the deletion.
#' @param seed A whole number, which leaves the caller's random stream alone, or `NULL` to use that stream.
#'
#' @return `data` with the chosen cells set to `NA`. Classes, levels, labels and other attributes are kept, except
#'   that a data.table loses its indices, and its key if cells of the key were deleted.
#' @seealso [missing_patterns()] to describe the result, [run_study()] to repeat it many times.
#' @examples
#' colMeans(is.na(make_missing(iris, ~ Sepal.Length + Species, rate = c(0.1, 0.4), seed = 1)))
#'
#' # At random: heavy cars lose their fuel consumption.
#' cars <- make_missing(mtcars, "mpg", rate = 0.25, given = "wt", strength = 2, seed = 1)
#' tapply(cars$wt, is.na(cars$mpg), mean)
#'
#' # Not at random: low values hide themselves.
#' cars <- make_missing(mtcars, "mpg", rate = 0.25, mechanism = "mnar", strength = -2, seed = 1)
#' c(all = mean(mtcars$mpg), seen = mean(cars$mpg, na.rm = TRUE))
#'
#' # A chance of 0.25 in one group and 0.5 in the other.
#' trial <- data.frame(arm = c("control", "treated"), x = rnorm(10000))
#' log_odds <- qlogis(c(control = 0.25, treated = 0.5))
#' trial <- make_missing(trial, "x", 0.375, given = "arm", strength = list(arm = log_odds),
#'   seed = 1)
#' tapply(is.na(trial$x), trial$arm, mean)
#' @export
make_missing <- function(
  data,
  columns = NULL,
  rate = 0.3,
  given = NULL,
  mechanism = NULL,
  strength = 1,
  shape = c("linear", "tails"),
  exact = TRUE,
  together = FALSE,
  seed = NULL
) {
  check_data(data)
  shape <- check_choice(shape, c("linear", "tails"))
  check_flag(exact)
  check_flag(together)
  roles <- deletion_roles(data, columns, given, mechanism)
  rate <- check_deletion_rate(rate, roles$columns, together)
  drivers <- c(roles$given, if (roles$mechanism == "mnar") roles$columns)
  if (length(drivers) == 0L && (!missing(strength) || shape != "linear")) {
    refuse(
      "argument",
      c(
        "{.arg strength} and {.arg shape} have no effect on deletion completely at random.",
        i = "Name columns in {.arg given}, or set {.code mechanism = \"mnar\"}."
      ),
      argument = "strength"
    )
  }
  strength <- check_deletion_strength(strength, drivers)
  log_odds <- Map(function(name, s) deletion_log_odds(data[[name]], name, s, shape), drivers, strength)

  units <- if (together) list(roles$columns) else as.list(roles$columns)
  rows <- with_optional_seed(
    seed,
    lapply(seq_along(units), function(i) {
      unit <- units[[i]]
      eligible <- if (together) seq_len(nrow(data)) else which(!is_gap(data[[unit]]))
      score <- Reduce(`+`, log_odds[drivers %in% c(roles$given, unit)], numeric(nrow(data)))
      eligible[draw_deletions(score[eligible], rate[i], exact)]
    })
  )
  delete_cells(data, roles$columns, rep_len(rows, length(roles$columns)))
}

#' Settle which columns lose cells, which drive the loss, and by what mechanism
#' @inheritParams make_missing
#' @noRd
deletion_roles <- function(data, columns, given, mechanism) {
  given <- named_columns(given, "given", data)
  if (is.null(check_not_bare(columns)) && length(given) < length(data)) {
    columns <- "."
  }
  columns <- named_columns(columns, "columns", data, besides = given)
  if ("." %in% given && !"." %in% names(data)) {
    given <- setdiff(names(data), columns)
  }
  if (length(columns) == 0L) {
    refuse("argument", "{.arg columns} names no column to delete from.", argument = "columns")
  }
  for (name in c(columns, given)) {
    check_deletion_column(data, name)
  }
  check_deletion_given(data, columns, given)
  grouping <- if (inherits(data, "grouped_df")) intersect(columns, names(attr(data, "groups")))
  if (length(grouping) > 0L) {
    refuse("column", "{.arg data} is grouped by {.var {grouping}}: ungroup it first.", column = grouping)
  }
  list(columns = columns, given = given, mechanism = check_deletion_mechanism(mechanism, given))
}

#' @param x `NULL`, column names, or a one-sided formula of names joined by `+`.
#' @param arg String, the argument's name.
#' @param data Data frame.
#' @param besides Character vector: the columns that a dot leaves out. If `NULL`, a dot is returned as it is.
#' @return Character vector.
#' @noRd
named_columns <- function(x, arg, data, besides = NULL) {
  x <- check_names_given(x, arg)
  absent <- setdiff(x, c(names(data), "."))
  if (length(absent) > 0L) {
    refuse("column", "{.arg {arg}} names {.var {absent}}, which {?is/are} not in {.arg data}.", column = absent)
  }
  if ("." %in% x && !is.null(besides)) {
    x <- c(setdiff(x, "."), setdiff(names(data), besides))
  }
  unique(x)
}

holds_single_values <- function(column) {
  typeof(column) %in% c("logical", "integer", "double", "character") && NCOL(column) == 1L
}

#' @param data Data frame.
#' @param name String, a column of `data`.
#' @noRd
check_deletion_column <- function(data, name) {
  if (sum(names(data) == name) > 1L) {
    refuse("column", "{.arg data} has more than one column called {.var {name}}.", column = name)
  }
  if (!holds_single_values(data[[name]])) {
    refuse("column", "Column {.var {name}} must hold one number, category, date or text in each row.", column = name)
  }
}

#' @param data Data frame.
#' @param columns,given Character vectors of column names.
#' @noRd
check_deletion_given <- function(data, columns, given) {
  both <- intersect(columns, given)
  if (length(both) > 0L) {
    refuse(
      "column",
      c(
        "{.var {both}} cannot be in both {.arg columns} and {.arg given}.",
        i = "For gaps that depend on the deleted values, set {.code mechanism = \"mnar\"}."
      ),
      column = both
    )
  }
  incomplete <- Filter(function(name) any(is_gap(data[[name]])), given)
  if (length(incomplete) > 0L) {
    refuse(
      "column",
      "Columns in {.arg given} must be complete, but {.var {incomplete}} {?has/have} gaps.",
      column = incomplete
    )
  }
}

#' @param mechanism The value that came.
#' @param given Character vector of column names.
#' @noRd
check_deletion_mechanism <- function(mechanism, given) {
  implied <- if (length(given) > 0L) "mar" else "mcar"
  if (is.null(mechanism)) {
    return(implied)
  }
  if (is.character(mechanism)) {
    mechanism <- tolower(mechanism)
  }
  mechanism <- check_choice(mechanism, c("mcar", "mar", "mnar"))
  if (mechanism == "mar" && implied == "mcar") {
    refuse("argument", "Deletion at random needs {.arg given}, the columns that it depends on.", argument = "given")
  }
  if (mechanism == "mcar" && implied == "mar") {
    refuse("argument", "Deletion completely at random depends on nothing: leave out {.arg given}.", argument = "given")
  }
  mechanism
}

#' @param rate The value that came.
#' @param columns Character vector of column names.
#' @param together Flag.
#' @return One rate for each column.
#' @noRd
check_deletion_rate <- function(rate, columns, together) {
  values <- check_grid_values(rate, function(x) x >= 0 & x <= 1, "shares from 0 to 1")
  if (together && length(rate) > 1L) {
    refuse_argument(rate, "rate", "one number when `together` is TRUE")
  }
  if (length(rate) == 1L && !any(names(rate) %in% columns)) {
    return(rep(values, length(columns)))
  }
  position <- if (is.null(names(rate))) seq_along(columns) else match(columns, names(rate))
  if (length(rate) != length(columns) || anyNA(position)) {
    refuse("argument", "{.arg rate} must be one number, or one for each of {.var {columns}}.", argument = "rate")
  }
  values[position]
}

#' @param data Data frame.
#' @param columns Character vector of column names.
#' @param rows List of integer vectors, one for each column.
#' @noRd
delete_cells <- function(data, columns, rows) {
  classes <- oldClass(data)
  data <- unclass(data)
  for (i in seq_along(columns)) {
    data[[columns[i]]] <- set_to_na(data[[columns[i]]], rows[[i]])
  }
  oldClass(data) <- classes
  if (!inherits(data, "data.table")) {
    return(data)
  }
  attr(data, "index") <- NULL
  if (any(columns %in% attr(data, "sorted"))) {
    attr(data, "sorted") <- NULL
  }
  unshared(data)
}

#' Bypasses the class's own assignment, which may change the storage type or pick a factor's `NA` level
#' @param column Atomic vector.
#' @param rows Integer vector.
#' @noRd
set_to_na <- function(column, rows) {
  # The exception keeps whole numbers in the bits of a double, and has an NA of its own.
  if (inherits(column, "integer64")) {
    return(replace(column, rows, NA))
  }
  `attributes<-`(replace(unclass(column), rows, NA), attributes(column))
}

#' A data.table can be changed in place, so it must share no column with another. Anything else is returned as it is.
#' @param data Any object.
#' @noRd
unshared <- function(data) {
  if (inherits(data, "data.table") && requireNamespace("data.table", quietly = TRUE)) data.table::copy(data) else data
}
