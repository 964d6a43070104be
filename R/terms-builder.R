# A builder gathers the expression graph that the core evaluates. Nodes are numbered from one, variables first.

#' @param table The variables: `name`, `codec` and `levels`, one element each, and `categorical`, a flag each.
#' @param columns List of encoded columns, one for each variable.
#' @param env The formula's environment.
#' @param program A finished program to add to, or `NULL`.
#' @noRd
new_builder <- function(table, columns, env, program = NULL) {
  builder <- new.env(hash = FALSE, parent = emptyenv())
  builder$table <- table
  for (rule in table$skips) {
    if (!is.null(rule$program)) columns[[rule$variable]] <- effective_column(rule, table, columns)
  }
  builder$columns <- columns
  builder$env <- env
  builder$program <- program %||% list(operation = character(), inputs = list(), constants = list(), calls = list())
  builder$keys <- new.env(parent = emptyenv())
  builder$lower <- rep(-Inf, length(columns))
  builder$upper <- rep(Inf, length(columns))
  for (k in seq_along(program$operation)) {
    builder$keys[[rlang::hash(lapply(unname(program[1:3]), `[[`, k))]] <- length(columns) + k
  }
  builder
}

#' The number of a node, which is added unless it is there already
#' @param operation String, a name from src/terms/operations.cpp.
#' @param inputs Integer vector of nodes.
#' @param constants Numeric vector.
#' @noRd
add_node <- function(builder, operation, inputs = integer(), constants = double()) {
  node <- list(operation, as.integer(inputs) + 0L, as.double(constants) + 0)
  key <- rlang::hash(node)
  if (is.null(builder$keys[[key]])) {
    program <- builder$program
    builder$program <- NULL # so that the lists below grow in place
    k <- length(program$operation) + 1L
    program$operation[k] <- operation
    program$inputs[[k]] <- node[[2L]]
    program$constants[[k]] <- node[[3L]]
    builder$program <- program
    builder$keys[[key]] <- length(builder$columns) + k
  }
  builder$keys[[key]]
}

constant_node <- function(builder, value) add_node(builder, "constant", constants = value)

equals_node <- function(builder, node, value) add_node(builder, "==", c(node, constant_node(builder, value)))

#' @param codes Whole numbers from one: the values that `node` takes.
#' @param values Numeric vector, what each is to become.
#' @noRd
lookup_node <- function(builder, node, codes, values) {
  if (!anyNA(values) && sum(values == 1) == 1L && sum(values != 0) == 1L) {
    return(equals_node(builder, node, codes[values == 1]))
  }
  add_node(builder, "lookup", node, replace(rep(NaN, max(codes)), codes, values))
}

#' @return A matrix of the nodes' values in the training rows, `NaN` where they depend on a gap.
#' @noRd
node_values <- function(builder, nodes) {
  core_evaluate(runnable_program(builder$program, builder$table), builder$columns, length(builder$columns[[1L]]), nodes)
}

#' The named variables as R's functions should see them, in the rows where all are observed
#' @noRd
observed_values <- function(builder, names, expr = NULL) {
  variables <- match(names, builder$table$name)
  columns <- builder$columns[variables]
  if (anyNA(columns, recursive = TRUE)) {
    seen <- !Reduce(`|`, lapply(columns, is.na))
    columns <- lapply(columns, `[`, seen)
  }
  term_inputs(columns, builder$table, variables, reads_labels(expr))
}

reads_labels <- function(expr) "as_factor" %in% all.names(expr)

#' Encoded columns as a term is to see them
#' @param variables Integer vector, the variables of `columns`.
#' @param with_labels Flag. Whether they keep haven's class and value labels, which hinder other functions.
#' @return A named list.
#' @noRd
term_inputs <- function(columns, table, variables, with_labels) {
  codecs <- table$codec[variables]
  inputs <- stats::setNames(Map(decode_column, columns, codecs), table$name[variables])
  for (k in seq_along(if (with_labels) inputs)) {
    attributes(inputs[[k]]) <- codecs[[k]]$attributes
  }
  inputs
}

#' The program as the core takes it, with the function through which it calls back
#' @param table The variables, as for `new_builder()`.
#' @noRd
runnable_program <- function(program, table) {
  if (length(program$calls) == 0L) {
    return(program)
  }
  program$evaluate <- function(number, inputs) {
    call <- program$calls[[number]]
    call_result(call, term_inputs(inputs, table, call$variables, isTRUE(call$with_labels)))
  }
  program
}

#' @param call An element of a program's `calls`.
#' @param values Named list of columns.
#' @return A double vector: the result's columns, end to end.
#' @noRd
call_result <- function(call, values) {
  rows <- length(values[[1L]])
  # Some functions, poly() among them, treat a single row in a way of their own.
  if (rows == 1L) {
    values <- lapply(values, rep, 2L)
  }
  value <- evaluate_term(call$expr, values, call$env, call$label)
  if (length(value) != max(rows, 2L) * call$width || !is.atomic(value)) {
    refuse("term", "The term {.code {call$label}} must give one value for each row.", column = names(values))
  }
  value <- as.double(if (is.null(call$levels)) unclass(value) else match(as.character(value), call$levels))
  if (rows == 1L) value[c(TRUE, FALSE)] else value
}
