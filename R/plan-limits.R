# The values that a fill may take.

#' Narrow the domains of the terms by all else that limits a variable
#' @param bounds The user's, or `NULL`.
#' @noRd
limit_draws <- function(table, bounds, outcome, summaries) {
  # Where the end of R's integers is within reach, draws stop at it.
  size <- if (any(table$whole)) pmax.int(-summaries$moments[4L, ], summaries$moments[5L, ])
  for (k in seq_along(size)[table$whole & size > 1e8 & size <= .Machine$integer.max]) {
    if (table$codec[[k]]$integer && !"integer64" %in% table$codec[[k]]$attributes$class) {
      table <- apply_bounds(table, k, c(-1, 1) * .Machine$integer.max, summaries$moments)
    }
  }
  places <- if (!is.null(bounds)) find_variables(names(bounds), table, outcome, "bounds")
  for (i in seq_along(bounds)) {
    if (!table$derived[places[i]]) table <- apply_bounds(table, places[i], bounds[[i]], summaries$moments)
  }
  if (!is.null(outcome$limits)) {
    table <- apply_bounds(table, match(roles[["outcome"]], table$role), outcome$limits, summaries$moments)
  }
  table
}

apply_bounds <- function(table, k, bounds, moments) {
  name <- table$name[k]
  if (table$categorical[k]) {
    refuse("bounds", "{.var {name}} is categorical, and cannot have bounds.", column = name)
  }
  if (moments[4L, k] < bounds[1L] || moments[5L, k] > bounds[2L]) {
    refuse(
      "bounds",
      c(
        "Some observed values of {.var {name}} are outside its bounds.",
        i = "They run from {signif(moments[4L, k], 6)} to {signif(moments[5L, k], 6)}."
      ),
      column = name
    )
  }
  if (table$whole[k]) {
    bounds <- c(ceiling(bounds[1L]), floor(bounds[2L]))
  }
  table$lower[k] <- max(table$lower[k], bounds[1L])
  table$upper[k] <- min(table$upper[k], bounds[2L])
  table
}

#' Keep fills off the codes that an SPSS column declares to be missing, and a time of day within the day
#' @param k Whole number, the variable.
#' @param seen Numeric vector: its lowest and highest observed values.
#' @param drawn Flag. Whether the fills are draws: an expectation lands on no single code.
#' @noRd
limit_by_class <- function(builder, k, seen, drawn) {
  about <- builder$table$codec[[k]]$attributes
  whole <- builder$table$whole[k]
  codes <- if (drawn && whole) as.double(about$na_values)
  ends <- c(codes, about$na_range, if (any(about$class == "hms") && seen[1L] >= 0 && seen[2L] < 86400) c(-1e-6, 86400))
  ends <- ends[abs(ends - mean(seen)) < 3 * diff(seen)]
  domain <- c(max(-Inf, ends[ends < seen[1L]]), min(Inf, ends[ends > seen[2L]]))
  restrict_variable(builder, c(k, 1, 0), domain + if (whole) 0 else c(1e-6, -1e-6), FALSE)
  inside <- function(values) values[values > seen[1L] & values < seen[2L]]
  taken <- lapply(inside(codes), equals_node, builder = builder, node = k)
  if (drawn && length(inside(about$na_range)) == 2L) {
    beyond <- function(operation, end) add_node(builder, operation, c(k, constant_node(builder, end)))
    taken <- c(taken, add_node(builder, "&", unlist(Map(beyond, c(">=", "<="), about$na_range))))
  }
  for (node in taken) {
    allowed <- c(node, constant_node(builder, NaN), constant_node(builder, 0))
    builder$constraints <- c(builder$constraints, add_node(builder, "ifelse", allowed))
  }
}

# Where a function's domain is an interval of one variable, draws are truncated to it.
note_domain <- function(builder, name, values) {
  exponent <- if (name == "^") values[[2L]]$line
  if (name == "/" || isTRUE(exponent[1L] == 0 && exponent[3L] < 0)) {
    denominator <- values[[if (name == "/") 2L else 1L]]
    keep_off_pole(builder, denominator$line %||% denominator$root)
  }
  fractional <- !is.null(exponent) && exponent[1L] == 0 && exponent[3L] != abs(round(exponent[3L]))
  domain <- switch(
    name,
    log = ,
    log2 = ,
    log10 = ,
    sqrt = c(0, Inf),
    "^" = if (fractional) c(0, Inf),
    log1p = c(-1, Inf),
    qlogis = c(0, 1),
    asin = c(-1, 1)
  )
  if (!is.null(domain)) {
    restrict_variable(builder, values[[1L]]$line, domain, name %in% c("sqrt", "asin", "^"))
  }
}

# A reciprocal has no mean unless its denominator stays clear of zero. Fills may come four times as near as the data do.
keep_off_pole <- function(builder, line) {
  if (!is.null(line) && line[1L] > 0) {
    seen <- range(line[2L] * builder$columns[[line[1L]]] + line[3L], na.rm = TRUE)
    restrict_variable(builder, line, if (seen[1L] > 0) c(seen[1L] / 4, Inf) else c(-Inf, min(seen[2L] / 4, 0)), TRUE)
  }
}

#' @param line The `line` of a value, or `NULL`.
#' @param domain Numeric vector of two: the interval in which that value must lie.
#' @param closed Flag, or one for each end. Whether the ends belong to it.
#' @noRd
restrict_variable <- function(builder, line, domain, closed) {
  if (is.null(line) || line[1L] == 0 || !is.finite(line[2L]) || line[2L] == 0) {
    return(invisible())
  }
  variable <- line[1L]
  ends <- (domain - line[3L]) / line[2L]
  closed <- rep_len(closed, 2L)[order(ends)]
  ends <- sort(ends)
  if (builder$table$whole[variable]) {
    ends <- ifelse(closed, c(ceiling(ends[1L]), floor(ends[2L])), c(floor(ends[1L]) + 1, ceiling(ends[2L]) - 1))
  }
  seen <- range(builder$columns[[variable]], na.rm = TRUE)
  if (seen[1L] >= ends[1L] && seen[2L] <= ends[2L]) {
    builder$lower[variable] <- max(builder$lower[variable], ends[1L])
    builder$upper[variable] <- min(builder$upper[variable], ends[2L])
  }
}
