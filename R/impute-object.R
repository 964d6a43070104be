# An imputation is a plain list:
#
# blueprint, data: what was planned, and the user's data frame.
# rows, left_out:  the rows of the data that take part (NULL for all), and the others counted by reason.
# columns:         encoded columns; NULL where the data's own column serves.
# gaps, fills:     for each variable its missing rows, and a matrix of encoded values with one column for each
#                  imputation. `outcome_fills` has those of the outcome's column.
# groups:          for each group of `by`, its chains or its joint model.
# arguments:       what `impute_again()` needs.

#' @param planned What `make_blueprint()` returns.
#' @param ... Further fields.
#' @noRd
new_imputation <- function(request, data, planned, ...) {
  table <- planned$blueprint$table
  columns <- planned$columns
  incomplete <- planned$summaries$moments[1L, ] < length(columns[[1L]])
  gaps <- vector("list", length(columns))
  for (k in seq_along(columns)[incomplete]) {
    gaps[[k]] <- core_gaps(columns[[k]])
  }
  if (is.null(planned$rows) && is.null(request$skip)) {
    columns[table$plain & !table$derived] <- list(NULL)
  }
  # A data.table can be changed in place later.
  if (inherits(data, "data.table")) {
    data <- data.table::copy(data)
    columns <- data.table::copy(columns)
  }
  imputation <- list(
    version = format_version,
    kind = request$kind,
    use_outcome = request$use_outcome,
    blueprint = planned$blueprint,
    data = data,
    rows = planned$rows,
    left_out = planned$left_out,
    columns = columns,
    summaries = planned$summaries,
    gaps = gaps,
    arguments = keep_arguments(request, names(data)),
    ...
  )
  class(imputation) <- c(paste0("congenial_", request$kind), "congenial_imputation")
  imputation
}

check_imputation <- function(x, arg = deparse1(substitute(x))) {
  if (!inherits(check_given(x, arg), "congenial_imputation")) {
    refuse_argument(x, arg, "the result of impute_stochastic() or impute_deterministic()")
  }
  check_version(x)
}

#' The encoded columns of the rows that take part, with their gaps
#' @noRd
training_columns <- function(imputation) {
  columns <- imputation$columns
  for (k in seq_along(columns)[lengths(columns) == 0L]) {
    columns[[k]] <- as.double(.subset2(imputation$data, imputation$blueprint$table$name[k]))
  }
  columns
}

training_problem <- function(imputation, blueprint = imputation$blueprint) {
  core_problem(blueprint, training_columns(imputation), imputation$summaries)
}

#' The encoded columns of one completed data set
#' @param number Whole number.
#' @noRd
completed_columns <- function(imputation, number, columns = training_columns(imputation)) {
  for (k in which(lengths(imputation$gaps) > 0L)) {
    columns[[k]][imputation$gaps[[k]]] <- imputation$fills[[k]][, number]
  }
  columns
}

#' Rows of the imputation, as rows of the user's data
#' @noRd
data_rows <- function(imputation, rows) if (is.null(imputation$rows)) rows else imputation$rows[rows]

count_rows <- function(imputation) if (is.null(imputation$rows)) row_count(imputation$data) else length(imputation$rows)

#' Those of a variable's fills that belong to one group of `by`
#' @noRd
group_fills <- function(imputation, group) {
  if (is.null(group$rows)) {
    return(imputation$fills)
  }
  Map(function(fills, gaps) fills[gaps %in% group$rows, , drop = FALSE], imputation$fills, imputation$gaps)
}

#' The width of the matrix that the models regress on
#' @noRd
count_columns <- function(blueprint) {
  widths <- lengths(blueprint$table$indicators)
  sum(widths, widths == 0L) + length(blueprint$analysis$curves)
}
