# Turns a frozen term into nodes. The result is a "value": `nodes`, one for each column; `kind`, one of "number",
# "logical" and "factor"; for a matrix its column `names`; for a factor its `codes`, `levels`, `ordered` and
# `contrasts`; and, where it is slope * variable + intercept, those three as `line`, which a power of it has as `root`.

number_value <- function(nodes, line = NULL, names = NULL) {
  list(kind = "number", nodes = nodes, line = line, names = names)
}

#' @param expr A frozen term.
#' @param guarded Flag. Whether the term is a branch of `ifelse()`, and so need not be defined in every row.
#' @noRd
compile_term <- function(builder, expr, guarded = FALSE) {
  if (is.symbol(expr)) {
    return(compile_variable(builder, as.character(expr)))
  }
  if (!is.call(expr)) {
    is_scalar <- length(expr) == 1L && typeof(expr) %in% c("double", "integer", "logical")
    if (is_scalar && !is.finite(expr)) {
      builder$partial <- TRUE
    }
    return(if (is_scalar) number_value(constant_node(builder, unclass(expr)), c(0, 0, unclass(expr))))
  }
  used <- intersect(used_names(expr), builder$table$name)
  variable <- match(used, builder$table$name)
  if (length(used) == 1L && builder$table$categorical[variable]) {
    return(compile_by_level(builder, expr, variable))
  }
  compile_standard(builder, expr, guarded) %||% compile_callback(builder, expr, used)
}

compile_variable <- function(builder, name) {
  table <- builder$table
  variable <- match(name, table$name)
  if (is.na(variable)) {
    return(NULL)
  }
  codec <- table$codec[[variable]]
  node <- variable_node(builder, variable)
  if (codec$type == "number") {
    return(number_value(node, if (node == variable) c(variable, 1, 0)))
  }
  if (codec$type == "logical") {
    return(list(kind = "logical", nodes = node))
  }
  codes <- table$levels[[variable]]
  list(
    kind = "factor",
    nodes = node,
    codes = codes,
    levels = codec$labels[codes],
    ordered = "ordered" %in% codec$attributes$class,
    contrasts = if (length(codes) == length(codec$labels)) codec$attributes$contrasts
  )
}

# A variable that applies only in some rows is represented by the node that says so.
variable_node <- function(builder, variable) builder$table$effective[variable] %||% variable

# Any function of one categorical variable is a table with an entry for each level.
compile_by_level <- function(builder, expr, variable) {
  table <- builder$table
  levels <- table$levels[[variable]]
  inputs <- term_inputs(list(rep(levels, 2L)), table, variable, reads_labels(expr))
  if (is.factor(inputs[[1L]]) && standard_name(expr, builder$env) == "C") {
    inputs[[1L]] <- droplevels(inputs[[1L]])
  }
  result <- evaluate_term(expr, inputs, builder$env)
  check_row_wise(builder, expr, table$name[variable], tabled = TRUE)
  node <- variable_node(builder, variable)
  codes <- levels
  if (!table$codec[[variable]]$type %in% c("factor", "text")) {
    node <- add_node(builder, "match", node, levels)
    codes <- seq_along(levels)
  }
  value <- describe_result(result, expr)
  by_level <- if (value$kind == "factor") match(as.character(result), value$levels) else unclass(result)
  by_level <- matrix(as.double(by_level), 2L * length(levels))[seq_along(levels), , drop = FALSE]
  if (!all(is.finite(by_level))) {
    builder$partial <- TRUE
  }
  value$nodes <- apply(by_level, 2L, function(values) lookup_node(builder, node, codes, values))
  value
}

#' A value, still without nodes, from what a term gives in R
#' @noRd
describe_result <- function(result, expr) {
  if (is.factor(result) || is.character(result)) {
    used <- droplevels(as.factor(result))
    contrasts <- if (nlevels(used) == nlevels(result)) attr(result, "contrasts")
    return(list(
      kind = "factor",
      codes = seq_len(nlevels(used)),
      levels = levels(used),
      ordered = is.ordered(result),
      contrasts = contrasts
    ))
  }
  if (inherits(result, "coxph.penalty") || !typeof(result) %in% c("double", "integer", "logical")) {
    refuse("term", "The term {.code {deparse1(expr)}} is not numbers, logical values or a factor.")
  }
  if (is.logical(result) && !is.matrix(result)) {
    return(list(kind = "logical"))
  }
  number_value(NULL, names = if (NCOL(result) > 1L) colnames(result) %||% seq_len(ncol(result)))
}

# NULL where the core has no operation for the call.
compile_standard <- function(builder, expr, guarded) {
  name <- standard_name(expr, builder$env)
  if (name %in% c(spline_makers, "poly", "scale", "cut")) {
    return(compile_basis(builder, expr, name))
  }
  arguments <- as.list(expr)[-1L]
  positional <- is.null(names(arguments)) || (name == "log" && identical(names(arguments), c("", "base")))
  if (!positional || !name %in% c(core_unary, core_binary, core_identity, "ifelse", "as.integer")) {
    return(NULL)
  }
  values <- lapply(arguments, compile_term, builder = builder, guarded = guarded || name == "ifelse")
  if (name %in% c("(", "I")) {
    return(values[[1L]])
  }
  is_plain <- function(value) !is.null(value) && value$kind != "factor" && length(value$nodes) == 1L
  if (!all(vapply(values, is_plain, NA)) || uses_dates(builder, expr, name)) {
    return(NULL)
  }
  if (!guarded) {
    note_domain(builder, name, values)
  }
  compile_operation(builder, name, values)
}

# A difference of times has a unit that R picks, and a date is compared with text.
uses_dates <- function(builder, expr, name) {
  codecs <- builder$table$codec[match(used_names(expr), builder$table$name, 0L)]
  any(vapply(codecs, function(codec) "POSIXct" %in% codec$attributes$class, NA)) && !name %in% core_identity
}

compile_operation <- function(builder, name, values) {
  nodes <- vapply(values, `[[`, 1L, "nodes")
  lines <- lapply(values, `[[`, "line")
  if (length(values) == 1L) {
    if (name %in% c(core_identity, "+")) {
      return(number_value(nodes, lines[[1L]]))
    }
    if (name == "-") {
      return(compile_operation(builder, "*", list(compile_term(builder, -1), values[[1L]])))
    }
    if (name == "as.integer") name <- "trunc"
  }
  if (name == "log" && length(values) == 2L) {
    return(number_value(add_node(builder, "/", vapply(nodes, add_node, 1L, builder = builder, operation = "log"))))
  }
  if (name == "^" && isTRUE(lines[[2L]][2L] == 0 && lines[[2L]][3L] %in% 2:6)) {
    power <- Reduce(function(a, b) add_node(builder, "*", c(a, b)), rep(nodes[1L], lines[[2L]][3L]))
    return(c(number_value(power), list(root = lines[[1L]])))
  }
  if (length(values) != 1L + (name %in% core_binary) + 2L * (name == "ifelse")) {
    return(NULL)
  }
  if (name %in% c("log", "log1p", "log2", "log10", "sqrt", "qlogis", "asin", "/", "^")) {
    builder$partial <- TRUE
  }
  operation_value(add_node(builder, name, nodes), name, values, lines)
}

#' @param node The node of the operation `name`.
#' @param values,lines Lists: the values of its arguments, and their lines.
#' @noRd
operation_value <- function(node, name, values, lines) {
  is_logical <- name %in%
    c("!", "<", ">", "<=", ">=", "==", "!=", "&", "|") ||
    (name == "ifelse" && values[[2L]]$kind == "logical" && values[[3L]]$kind == "logical")
  if (is_logical) {
    return(list(kind = "logical", nodes = node))
  }
  c(number_value(node, combine_lines(name, lines)), if (name %in% c("sqrt", "^")) list(root = lines[[1L]]))
}

combine_lines <- function(name, lines) {
  if (length(lines) != 2L || any(lengths(lines) == 0L) || min(lines[[1L]][1L], lines[[2L]][1L]) > 0) {
    return(NULL)
  }
  a <- lines[[1L]]
  b <- lines[[2L]]
  switch(
    name,
    "+" = a + b,
    "-" = a + b * c(1, -1, -1),
    "*" = c(a[1L] + b[1L], a[2L] * b[3L] + b[2L] * a[3L], a[3L] * b[3L]),
    "/" = if (b[1L] == 0) a / c(1, b[3L], b[3L])
  )
}
