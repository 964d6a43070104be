#' Completed data sets
#'
#' @param imputation The result of [impute_stochastic()] or [impute_deterministic()].
#' @param which The number of one completed data set, `"all"` or `"long"`. It may be left out where there is only
#'   one.
#' @return For a number, a data frame of the class of the original. For `"all"`, a list of them. For `"long"`,
#'   all of them stacked, with the further columns `.imp`, the imputation, and `.id`, the row of the original.
#' @examples
#' imp <- impute_stochastic(Temp ~ Ozone + Solar.R, airquality, m = 3, seed = 1)
#' head(completed(imp, 2))
#' dim(completed(imp, "long"))
#' @export
completed <- function(imputation, which = NULL) {
  m <- check_imputation(imputation)$m
  if (is.null(which) && m > 1L) {
    refuse(
      "argument",
      c(
        "There are {m} completed data sets, so {.arg which} is needed: a number, {.val all} or {.val long}.",
        i = "An analysis of only one has standard errors that are too small. Use {.fn fit_analysis} or {.fn with}."
      ),
      argument = "which"
    )
  }
  if (!is.character(which)) {
    return(completed_data(imputation, check_whole(which %||% 1L, max = m, arg = "which")))
  }
  if (check_choice(which, c("all", "long")) == "all") {
    return(lapply(seq_len(m), completed_data, imputation = imputation))
  }
  data <- imputation$data
  if (any(taken <- c(".imp", ".id") %in% names(data))) {
    refuse(
      "column",
      "The data already have a column {.var {c('.imp', '.id')[taken]}}.",
      column = c(".imp", ".id")[taken]
    )
  }
  ids <- rep.int(seq_len(nrow(data)), m)
  long <- lapply(data, repeat_rows, ids)
  filled <- filled_columns(imputation, seq_len(m), long)
  long[names(filled)] <- filled
  class <- setdiff(class(data), c("grouped_df", "rowwise_df", "data.frame"))
  long <- new_table(c(list(.imp = rep(seq_len(m), each = nrow(data)), .id = ids), long), class)
  replace_columns(long, list())
}

# Subsetting drops the attributes of a plain vector, such as a label.
repeat_rows <- function(column, rows) {
  if (length(dim(column)) == 2L) {
    return(column[rows, , drop = FALSE])
  }
  repeated <- column[rows]
  kept <- attributes(column)
  for (name in setdiff(names(kept), c("names", "tsp", names(attributes(repeated))))) {
    attr(repeated, name) <- kept[[name]]
  }
  repeated
}

completed_data <- function(imputation, number) {
  replace_columns(imputation$data, filled_columns(imputation, number, imputation$data))
}

#' @param numbers Integer vector of imputations.
#' @param data List of the data's columns, repeated once for each of `numbers`.
#' @return A named list of those that have gaps, filled.
#' @noRd
filled_columns <- function(imputation, numbers, data) {
  table <- imputation$blueprint$table
  outcome <- imputation$blueprint$outcome
  starts <- (seq_along(numbers) - 1L) * nrow(imputation$data)
  exact <- imputation$kind == "deterministic"
  filled <- list()
  for (k in which(lengths(imputation$gaps) > 0L)) {
    derived <- table$derived[k]
    name <- if (derived) outcome$source else table$name[k]
    fills <- (if (derived) imputation$outcome_fills else imputation$fills[[k]])[, numbers]
    rows <- data_rows(imputation, imputation$gaps[[k]])
    if (table$applies[k] > 0L) {
      # The cells that hold the skipped value were blanked for the models, and are no gaps.
      blank <- is_gap(.subset2(imputation$data, name))[rows]
      fills <- (if (exact) fills else effective_fills(imputation, k, numbers))[blank]
      rows <- rows[blank]
    }
    codec <- if (derived) outcome$source_codec else table$codec[[k]]
    filled[[name]] <- fill_column(
      .subset2(data, name),
      rows + rep(starts, each = length(rows)),
      c(fills),
      codec,
      exact && !table$categorical[k] && length(rows) > 0L
    )
  }
  filled
}

# A variable that may be skipped is stored as if it always applied.
effective_fills <- function(imputation, variable, numbers) {
  problem <- training_problem(imputation)
  gaps <- imputation$gaps[[variable]]
  vapply(
    numbers,
    function(number) {
      columns <- lapply(completed_columns(imputation, number, problem$columns), `[`, gaps)
      c(core_evaluate(problem$program, columns, length(gaps), problem$variables$effective[variable]))
    },
    double(length(gaps))
  )
}

#' The design that the analysis uses
#'
#' @param object The result of [impute_deterministic()] or [impute_stochastic()].
#' @param which For a stochastic imputation, the number of a completed data set.
#' @param ... Not used.
#' @return A matrix as from [model.matrix()], with a row for each row that takes part. For a deterministic
#'   imputation it holds the expectation of each column, given what is observed in the row.
#' @examples
#' imp <- impute_deterministic(Temp ~ Solar.R + I(Solar.R^2), airquality)
#' model.matrix(imp)[4:6, ]
#' completed(imp)$Solar.R[4:6]^2
#' @export
model.matrix.congenial_imputation <- function(object, which = NULL, ...) {
  check_dots_unused(...)
  if (is.null(which) && object$m > 1L) {
    refuse_argument(which, "which", "the number of a completed data set")
  }
  analysis <- object$blueprint$analysis
  design <- design_values(
    object,
    training_problem(object),
    analysis$design,
    check_whole(which %||% 1L, max = object$m, arg = "which")
  )
  if (analysis$intercept) {
    design <- cbind(1, design)
  }
  dimnames(design) <- list(
    row.names(object$data)[data_rows(object, seq_len(nrow(design)))],
    c(if (analysis$intercept) "(Intercept)", analysis$names)
  )
  attr(design, "assign") <- c(if (analysis$intercept) 0L, analysis$assign)
  design
}

#' The values of some nodes in each training row: completed, or for a deterministic imputation expected
#' @noRd
design_values <- function(imputation, problem, nodes, number = 1L) {
  stochastic <- imputation$kind == "stochastic"
  columns <- if (stochastic) completed_columns(imputation, number, problem$columns) else problem$columns
  values <- core_evaluate(problem$program, columns, problem$rows, nodes)
  open <- if (!stochastic) which(is.na(rowSums(values)))
  if (length(open) > 0L) {
    values[open, ] <- expected_nodes(imputation, problem, nodes, open)
  }
  values
}
