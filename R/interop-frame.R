# The terms and rows of a fit_analysis(), in the forms that other packages and the tables expect.

#' The right-hand side, without the strata
#' @param fit A `congenial_fit`.
#' @param frozen Flag. Whether its knots and constants are written in.
#' @noRd
analysis_terms <- function(fit, frozen = TRUE) {
  blueprint <- fit$blueprint
  rewrite <- function(expr) {
    known <- if (frozen) Find(function(pair) identical(pair$written, expr), blueprint$frozen)
    if (!is.null(known)) {
      known$frozen
    } else if (rlang::is_call(expr, c("strata", "cluster"))) {
      1
    } else if (is.call(expr)) {
      as.call(lapply(expr, rewrite))
    } else {
      expr
    }
  }
  env <- list2env(spline_functions(), parent = globalenv())
  stats::terms(stats::as.formula(call("~", rewrite(fit$formula[[3L]])), with_known_functions(env, blueprint)))
}

#' The analysed rows of one completed data set, with the columns of the models alone
#' @noRd
analysed_data <- function(fit, number) {
  imputation <- fit$imputation
  table <- fit$blueprint$table
  names <- union(table$name[!table$derived], fit$blueprint$outcome$columns)
  names <- Filter(function(name) is.null(dim(imputation$data[[name]])), names)
  columns <- lapply(plain_columns(completed_data(imputation, number), names), function(column) {
    column <- if (is.null(imputation$rows)) column else column[imputation$rows]
    if (is.factor(column)) used_levels(column) else column
  })
  new_table(columns)
}

# droplevels() takes as long when it has nothing to drop.
used_levels <- function(x) if (all(tabulate(x, nlevels(x)) > 0L)) x else droplevels(x)

#' Some nodes' values in complete new rows
#' @param data A data frame.
#' @noRd
nodes_at <- function(blueprint, data, nodes) {
  table <- blueprint$table
  variables <- unique(unlist(lapply(nodes, node_variables, blueprint = blueprint)))
  for (k in variables) {
    # These packages make a factor of a number that the formula wraps in factor(), and of a logical.
    column <- data[[table$name[k]]]
    if (is.factor(column) && is.null(table$codec[[k]]$labels)) {
      data[[table$name[k]]] <- utils::type.convert(as.character(column), as.is = TRUE)
    }
  }
  columns <- encode_newdata(data, blueprint, variables)
  core_evaluate(runnable_program(blueprint$program, table), columns, nrow(data), nodes)
}
