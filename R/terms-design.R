# From a formula's right-hand side to the columns that model.matrix() would make.

#' Split a formula into what the design needs
#'
#' @param formula A formula.
#' @param data A data frame, to expand a dot.
#' @return A list: the expanded `formula`; its `variables`, which are expressions; `factors`, the matrix of
#'   `terms()` for them; `intercept`; the expressions of any `offset`, `strata` and `cluster`; and `columns`, the
#'   names that the right-hand side uses.
#' @noRd
read_formula <- function(formula, data) {
  names <- all.names(formula[[length(formula)]])
  check_supported(formula, names)
  dot <- any(names == ".")
  if (dot) {
    check_dot(data)
  }
  terms <- withCallingHandlers(stats::terms.formula(formula, data = if (dot) data), error = function(error) {
    refuse("formula", "The formula cannot be read.", parent = error)
  })
  variables <- as.vector(attr(terms, "variables"), "list")[-1L]
  factors <- attr(terms, "factors")
  if (length(factors) == 0L) {
    factors <- matrix(0L, length(variables), 0L)
  }
  read <- list(formula = terms, intercept = attr(terms, "intercept") == 1L, offset = variables[attr(terms, "offset")])
  attributes(read$formula) <- list(class = "formula", .Environment = globalenv())
  if (attr(terms, "response") == 1L && any(factors[1L, ] > 0L)) {
    refuse("formula", "The outcome {.code {deparse1(variables[[1L]])}} is also among the predictors.")
  }
  for (special in c("strata", "cluster")) {
    if (!any(names == special)) {
      next
    }
    found <- vapply(variables, rlang::is_call, NA, special, ns = c("", "survival"))
    with_special <- colSums(factors[found, , drop = FALSE]) > 0L
    if (any(attr(terms, "order")[match(colnames(factors)[with_special], attr(terms, "term.labels"))] > 1L)) {
      refuse("formula", c("{.fn {special}} cannot be part of a product.", i = "Use the variable itself there."))
    }
    read[[special]] <- unlist(lapply(variables[found], function(call) as.list(call)[-1L]), use.names = FALSE)
    factors <- factors[, !with_special, drop = FALSE]
  }
  used <- .rowSums(factors, length(variables), dim(factors)[2L]) > 0
  read$variables <- variables[used]
  read$factors <- factors[used, , drop = FALSE]
  read$columns <- used_names(as.call(c(quote(c), read$variables, read$offset, read$strata)))
  if (any(names == "C")) {
    # C() takes the bare names of contrasts.
    read$columns <- setdiff(read$columns, setdiff(c("treatment", "helmert", "SAS"), names(data)))
  }
  read
}

#' The names that a formula's right-hand side uses
#' @inheritParams read_formula
#' @noRd
formula_columns <- function(formula, data) {
  right <- formula[[length(formula)]]
  names <- all.vars(right)
  is_sum <- !anyNA(match(all.names(right), c("+", names[names != "."])))
  if (is_sum) names else read_formula(formula, data)$columns
}

check_supported <- function(formula, names) {
  special <- c("|", "||", "tt", "frailty", "pspline", "ridge", "s", "te", "Error")
  if (all(match(names, special, 0L) == 0L)) {
    return(invisible())
  }
  variables <- as.list(attr(stats::terms(formula, allowDotAsName = TRUE), "variables"))[-1L]
  for (term in Filter(function(term) rlang::is_call(term, special), variables)) {
    name <- rlang::call_name(term)
    if (name %in% c("s", "te") && is_users_code(get0(name, environment(formula), mode = "function"))) {
      next
    }
    advice <- switch(
      name,
      tt = "Split the follow-up with {.fn survival::survSplit}, and write the product with the period.",
      s = ,
      te = ,
      pspline = ,
      ridge = "Use {.fn splines::ns} for a curve.",
      "Impute with the grouping variable as a factor or as {.arg by}, then fit the mixed model inside {.fn with}."
    )
    refuse("unsupported", c("The term {.code {deparse1(term)}} is not supported.", i = advice))
  }
}

#' The numeric columns that the formula declares to be categories
#' @param read What `read_formula()` returns.
#' @noRd
declared_factors <- function(read) {
  search <- function(expr) {
    if (!is.call(expr)) {
      return(NULL)
    }
    wraps <- rlang::is_call(expr, factor_makers) && length(expr) > 1L && is.symbol(expr[[2L]])
    if (wraps) as.character(expr[[2L]]) else unlist(lapply(Filter(is.call, as.list(expr)), search))
  }
  declared <- if (length(read$strata) > 0L) as.character(Filter(is.symbol, read$strata))
  for (variable in read$variables) {
    if (is.call(variable)) declared <- c(search(variable), declared)
  }
  declared
}

#' Freeze and compile one variable of a formula, and note what that entails
#' @param expr A language object.
#' @noRd
compile_formula_variable <- function(builder, expr) {
  if (is.symbol(expr)) {
    return(compile_variable(builder, as.character(expr)))
  }
  check_no_gap_test(builder, expr)
  source <- list(names = builder$table$name, observed = function(names) observed_values(builder, names, expr))
  frozen <- freeze_term(expr, source, builder$env)
  if (!is.language(frozen)) {
    refuse("term", "The term {.code {deparse1(expr)}} does not vary with the columns of {.arg data}.")
  }
  if (!identical(frozen, expr)) {
    builder$frozen <- c(builder$frozen, list(list(written = expr, frozen = frozen)))
  }
  builder$partial <- FALSE
  value <- compile_term(builder, frozen)
  if (builder$partial) {
    check_defined(builder, value$nodes, expr)
    builder$constraints <- c(builder$constraints, value$nodes[1L])
  }
  value
}

check_no_gap_test <- function(builder, expr) {
  used <- intersect(used_names(expr), builder$table$name)
  tests <- any(c("is.na", "addNA", "complete.cases") %in% all.names(expr))
  if (tests && anyNA(builder$columns[match(used, builder$table$name)], recursive = TRUE)) {
    refuse(
      "term",
      c(
        "The term {.code {deparse1(expr)}} asks which values are missing, and after imputation none is.",
        i = "Make it a column of the data first."
      ),
      column = used
    )
  }
}

check_defined <- function(builder, nodes, expr) {
  used <- intersect(used_names(expr), builder$table$name)
  inputs <- builder$columns[match(used, builder$table$name)]
  for (rule in builder$table$skips[intersect(used, names(builder$table$skips))]) {
    inputs <- c(inputs, builder$columns[rule$inputs])
  }
  undefined <- sum(!is.finite(rowSums(node_values(builder, nodes))) & !is.na(Reduce(`+`, inputs)))
  if (undefined > 0L) {
    refuse(
      "domain",
      c(
        "The term {.code {deparse1(expr)}} is not finite in {undefined} row{?s} with {.var {used}} observed.",
        i = "Change the term, or set impossible values to {.code NA}."
      ),
      column = used
    )
  }
}

#' The design's columns
#' @param read What `read_formula()` returns.
#' @param intercept Flag. Whether something else takes up one level of the first factor.
#' @return A list: `design`, the nodes; their `names`; `assign`, each one's term; the terms' `labels`; `curves`,
#'   the nodes that are not plain main effects; and the nodes `offset` and `strata`, or zero.
#' @noRd
compile_design <- function(builder, read, intercept = read$intercept) {
  factors <- read$factors
  values <- lapply(read$variables, compile_formula_variable, builder = builder)
  if (!intercept) {
    first <- which(factors > 0L & vapply(values, `[[`, "", "kind") != "number")[1L]
    if (!is.na(first)) factors[first] <- 2L
  }
  labels <- dimnames(factors)[[1L]]
  columns <- vector("list", dim(factors)[2L])
  is_main <- logical(length(columns))
  for (term in seq_along(columns)) {
    parts <- seq_along(values)[factors[, term] > 0L]
    first <- parts[1L]
    if (length(parts) > 1L) {
      widths <- vapply(values[parts], function(value) max(length(value$nodes), length(value$codes) - 1L), 1)
      check_size(0L, 0L, prod(widths))
    } else {
      is_main[term] <- is.symbol(read$variables[[first]]) && values[[first]]$nodes[1L] <= length(builder$columns)
    }
    nodes <- term_columns(builder, values[[first]], labels[first], factors[first, term])
    for (part in parts[-1L]) {
      further <- term_columns(builder, values[[part]], labels[part], factors[part, term])
      nodes <- multiply_columns(builder, nodes, further)
    }
    columns[[term]] <- nodes
  }
  design <- c(integer(), unlist(columns))
  assign <- rep.int(seq_along(columns), lengths(columns))
  list(
    design = as.integer(design),
    names = as.character(names(design)),
    assign = assign,
    labels = dimnames(factors)[[2L]],
    curves = as.integer(design[!is_main[assign]]),
    intercept = intercept,
    offset = if (length(read$offset) == 0L) 0L else compile_offset(builder, read$offset),
    strata = if (length(read$strata) == 0L) 0L else compile_strata(builder, read$strata)
  )
}

#' @param coding 1 for contrasts, 2 for one column for each level.
#' @return A named integer vector of nodes.
#' @noRd
term_columns <- function(builder, value, label, coding) {
  nodes <- value$nodes
  if (value$kind == "number") {
    names(nodes) <- if (is.null(value$names)) label else paste0(label, value$names)
    return(nodes)
  }
  if (value$kind == "logical") {
    value <- list(codes = 0:1, levels = c("FALSE", "TRUE"), ordered = FALSE)
  }
  contrasts <- level_contrasts(value, coding)
  columns <- vapply(
    seq_len(ncol(contrasts)),
    function(k) {
      if (value$codes[1L] != 0L) {
        return(lookup_node(builder, nodes, value$codes, contrasts[, k]))
      }
      if (all(contrasts[, k] == 0:1)) {
        nodes
      } else {
        add_node(builder, "combination", nodes, c(diff(contrasts[, k]), contrasts[1L, k]))
      }
    },
    1L
  )
  stats::setNames(columns, paste0(label, colnames(contrasts) %||% seq_along(columns)))
}

# A factor with one level has one column, of zeros, so that its coefficient is reported as aliased.
level_contrasts <- function(value, coding) {
  levels <- value$levels
  if (coding == 2L || length(levels) == 1L) {
    return(matrix(diag(length(levels)) * (coding == 2L), length(levels), dimnames = list(NULL, levels)))
  }
  factor <- structure(
    integer(),
    levels = levels,
    class = c(if (value$ordered) "ordered", "factor"),
    contrasts = value$contrasts
  )
  stats::contrasts(factor)
}

multiply_columns <- function(builder, left, right) {
  i <- rep(seq_along(left), length(right))
  j <- rep(seq_along(right), each = length(left))
  nodes <- vapply(seq_along(i), function(k) add_node(builder, "*", sort(c(left[[i[k]]], right[[j[k]]]))), 1L)
  stats::setNames(nodes, paste(names(left)[i], names(right)[j], sep = ":"))
}

compile_offset <- function(builder, offsets) {
  nodes <- vapply(
    offsets,
    function(expr) {
      value <- compile_formula_variable(builder, expr)
      if (value$kind == "factor" || length(value$nodes) > 1L) {
        refuse("term", "{.code {deparse1(expr)}} must be numeric.")
      }
      value$nodes
    },
    1L
  )
  Reduce(function(a, b) add_node(builder, "+", c(a, b)), nodes)
}

# The node's value is a code from one, for each combination of the levels.
compile_strata <- function(builder, strata) {
  node <- 0L
  count <- 1
  for (expr in strata) {
    if (!is.language(expr)) {
      next
    }
    value <- compile_formula_variable(builder, call("factor", expr))
    inputs <- c(value$nodes, if (node > 0L) node)
    node <- add_node(builder, "combination", inputs, c(count, if (node > 0L) 1, if (node > 0L) -count else 0))
    count <- count * length(value$levels)
    if (count > 1e6) {
      refuse("limit", "The strata have over a million combinations of levels. Join them into one column.")
    }
  }
  node
}
