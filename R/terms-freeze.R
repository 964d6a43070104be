# Makes a term a function of one row: constants, summaries, knots, centres and breaks become numbers in the call.

# Functions of one row that the core computes.
# fmt: skip
core_unary <- c(
  "!", "sign", "abs", "sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tan", "asin", "atan",
  "tanh", "asinh", "floor", "ceiling", "trunc", "round", "plogis", "qlogis", "pnorm"
)
core_binary <- c("+", "-", "*", "/", "^", "<", ">", "<=", ">=", "==", "!=", "&", "|", "pmin", "pmax")
core_identity <- c("(", "I", "offset", "as.numeric", "as.double", "identity")
factor_makers <- c("factor", "as.factor", "ordered", "as.ordered", "as.character", "as_factor")
spline_makers <- c("ns", "bs")
spline_functions <- function() list(ns = splines::ns, bs = splines::bs)

#' As `all.vars()`, without the `k` of `options$k` or of `function(k)`
#' @param expr A language object.
#' @noRd
used_names <- function(expr) {
  names <- all.vars(expr)
  if (any(match(all.names(expr), c("$", "@", "function"), 0L) > 0L)) intersect(names, free_names(expr)$read) else names
}

#' The name of the standard function that a call uses, or "" if it is the user's own
#' @param call A call.
#' @param env The formula's environment.
#' @noRd
standard_name <- function(call, env) {
  head <- call[[1L]]
  if (is.call(head)) {
    known <- identical(head[[1L]], quote(`::`)) &&
      as.character(head[[2L]]) %in% c("base", "stats", "splines", "survival")
    return(if (known) as.character(head[[3L]]) else "")
  }
  if (!is.symbol(head)) {
    return("")
  }
  name <- as.character(head)
  found <- get0(name, env, mode = "function")
  if (is.null(found) || is.primitive(found)) {
    return(if (is.null(found) || identical(found, get0(name, baseenv()))) name else "")
  }
  home <- environmentName(topenv(environment(found)))
  if (home %in% c("base", "stats", "splines", "survival") || isS4(found)) name else ""
}

#' Evaluate part of a formula
#' @param expr A language object.
#' @param values Named list of columns.
#' @param env The formula's environment. `ns()` and `bs()` work also where splines is not attached.
#' @param label String that names the term in an error.
#' @noRd
evaluate_term <- function(expr, values, env, label = deparse1(expr)) {
  for (name in intersect(spline_makers, all.names(expr))) {
    if (!exists(name, env, mode = "function")) env <- list2env(spline_functions()[name], parent = env)
  }
  withCallingHandlers(suppressWarnings(eval(expr, values, env)), error = function(error) {
    refuse("term", "The term {.code {label}} cannot be computed.", parent = error, column = names(values))
  })
}

#' @param expr A language object.
#' @param source A list: `names`, of the data's columns, and `observed`, a function that gives the named columns
#'   in the rows where all are observed.
#' @param env The formula's environment.
#' @param inner Flag. Whether `expr` is the argument of another call.
#' @noRd
freeze_term <- function(expr, source, env, inner = FALSE) {
  used <- intersect(used_names(expr), source$names)
  if (length(used) == 0L) {
    return(freeze_constant(expr, env))
  }
  if (!is.call(expr) || identical(expr[[1L]], quote(`function`))) {
    return(expr)
  }
  name <- standard_name(expr, env)
  for (i in if (name %in% c("$", "@")) 2L else seq_along(expr)[-1L]) {
    if (!rlang::is_missing(expr[[i]])) expr[i] <- list(freeze_term(expr[[i]], source, env, TRUE))
  }
  used <- intersect(used_names(expr), source$names)
  if (length(used) > 0L && name %in% c(core_unary, core_binary, core_identity, "ifelse", "strata")) {
    return(expr)
  }
  freeze_call(expr, name, source$observed(used), env, inner)
}

#' A call whose arguments are frozen, and which may itself learn from the data
#' @param name String, from `standard_name()`.
#' @param observed Named list of the columns that it uses.
#' @noRd
freeze_call <- function(expr, name, observed, env, inner) {
  if (name == "cut") {
    return(freeze_cut(expr, observed, env))
  }
  if (name == "poly") {
    expr$simple <- NULL
  }
  value <- evaluate_term(expr, observed, env)
  if (length(observed) == 0L || NROW(value) != length(observed[[1L]])) {
    return(value)
  }
  # What is done with a factor, such as relevel(), must not depend on the levels that a batch of rows happens to have.
  if (inner && name %in% factor_makers && is.factor(value) && length(expr) == 2L) {
    return(call("factor", expr[[2L]], levels = levels(value), ordered = is.ordered(value)))
  }
  freeze_basis(expr, name, value)
}

# A name that is not a value, such as `sum` in `C(g, sum)`, stays a name.
freeze_constant <- function(expr, env) {
  if (is.symbol(expr)) {
    value <- get0(as.character(expr), env, ifnotfound = expr)
    return(if (is.function(value) || is.symbol(value)) expr else value)
  }
  if (is.call(expr) && !identical(expr[[1L]], quote(`function`))) evaluate_term(expr, list(), env) else expr
}

freeze_basis <- function(expr, name, value) {
  kept <- switch(
    name,
    ns = attributes(value)[c("knots", "Boundary.knots", "intercept")],
    bs = attributes(value)[c("degree", "knots", "Boundary.knots", "intercept")],
    scale = list(center = attr(value, "scaled:center") %||% FALSE, scale = attr(value, "scaled:scale") %||% FALSE),
    poly = if (!is.null(attr(value, "coefs"))) list(coefs = attr(value, "coefs")),
    return(stats::makepredictcall(value, expr))
  )
  if (name == "poly") {
    return(rlang::call_modify(expr, !!!kept))
  }
  first <- if ("x" %in% names(expr)) expr$x else expr[[2L]]
  as.call(c(expr[[1L]], first, kept))
}

# Breaks that were found from the data end where the data happen to. Those ends are opened, so that a draw or
# a new row beyond them falls in the outer interval.
freeze_cut <- function(expr, observed, env) {
  labels <- levels(evaluate_term(expr, observed, env))
  call <- match.call(base::cut.default, expr)
  x <- evaluate_term(call$x, observed, env)
  if (is.object(x)) {
    return(expr)
  }
  breaks <- call$breaks
  ends <- range(x, finite = TRUE)
  breaks <- if (length(breaks) == 1L) seq(ends[1L], ends[2L], length.out = breaks + 1L) else sort(unname(breaks))
  outer <- c(1L, length(breaks))
  open <- breaks[outer] == ends
  breaks[outer[open]] <- c(-Inf, Inf)[open]
  rlang::call_modify(call, breaks = breaks, labels = labels %||% FALSE)
}

#' An environment with only what `code` names, so that nothing else of the caller's is kept or saved
#' @param code A closure, or a formula.
#' @param columns Character vector, names that the data will supply.
#' @param done Environment of the closures already detached, by name.
#' @noRd
needed_environment <- function(code, columns = character(), done = new.env()) {
  needed <- new.env(parent = baseenv())
  for (binding in captured_bindings(code)) {
    value <- binding$value
    is_column <- binding$name %in% columns && !is.function(value)
    if (is_column || identical(binding$home, baseenv()) || identical(binding$home, .BaseNamespaceEnv)) {
      next
    }
    if (is.function(value) && is_users_code(value)) {
      value <- detach_function(value, done)
    }
    assign(binding$name, value, needed)
  }
  needed
}

detach_function <- function(fn, done = new.env()) {
  for (known in done$pairs) {
    if (identical(known$original, fn)) {
      return(known$detached)
    }
  }
  detached <- utils::removeSource(fn)
  environment(detached) <- new.env(parent = baseenv())
  done$pairs <- c(done$pairs, list(list(original = fn, detached = detached)))
  list2env(as.list(needed_environment(fn, done = done), all.names = TRUE), environment(detached))
  detached
}
