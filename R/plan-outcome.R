# The left-hand side of the analysis formula.
#
# An "outcome" is a list: `family`; `expr`, its `label` and its `frozen` form; `columns`, the names it uses;
# `codec`, of its value; and `levels`, the encoded values of a binary or ordinal outcome, in order.

#' @param expr A language object.
#' @param family `NULL` or a name in `families`.
#' @return A list: the `outcome`; its encoded `values`, or for survival `time`, `status` and `entry`.
#' @noRd
read_outcome <- function(expr, data, family, env) {
  outcome <- list(expr = expr, label = if (is.symbol(expr)) as.character(expr) else deparse1(expr))
  outcome$columns <- if (is.symbol(expr)) outcome$label else data_columns(used_names(expr), data, env)
  check_columns_exist(outcome$columns, data)
  if (length(outcome$columns) == 0L) {
    refuse("formula", "The outcome {.code {outcome$label}} uses no column of {.arg data}.")
  }
  if (is_survival(expr, data)) {
    return(read_survival(outcome, data, family, env))
  }
  if (any(family == c("cox", "weibull"))) {
    refuse(
      "outcome",
      "The {family} family needs an outcome such as {.code Surv(time, status)}, not {.code {outcome$label}}."
    )
  }
  outcome$frozen <- freeze_outcome(outcome, data, env)
  value <- outcome_value(outcome, data, env)
  outcome$codec <- describe_column(value, outcome$label)
  values <- encode_column(value, outcome$codec)
  summaries <- core_summarise(list(values), length(values))
  check_summaries(summaries, outcome$label)
  levels <- summaries$values[[1L]]
  is_number <- outcome$codec$type == "number"
  if (!is_number && length(levels) == 0L) {
    levels <- sort(unique(values))
  }
  if (outcome$codec$type == "text") {
    check_labels(outcome$codec$labels, outcome$label, summaries$moments[1L], TRUE)
  }
  outcome$family <- family %||%
    if (length(levels) == 2L) {
      "binomial"
    } else if (is.ordered(value)) {
      "ordinal"
    } else {
      "gaussian"
    }
  check_outcome_values(outcome, levels, summaries$moments[, 1L])
  if (outcome$family == "ordinal") {
    outcome$levels <- sort(unique(values))
  }
  if (outcome$family == "binomial") {
    outcome$levels <- levels
    values <- as.double(values == levels[2L])
  }
  list(outcome = outcome, values = values)
}

#' Of the names in an expression, those that are not constants in its environment
#' @noRd
data_columns <- function(names, data, env) {
  places <- match(names, names(data))
  if (!anyNA(places)) {
    return(names)
  }
  outside <- which(is.na(places))
  is_constant <- vapply(
    names[outside],
    function(name) {
      value <- get0(name, env)
      !is.null(value) && (is.function(value) || NROW(value) != nrow(data))
    },
    NA
  )
  if (any(is_constant)) names[-outside[is_constant]] else names
}

#' Columns with every kind of gap as `NA`, and no class that arithmetic would trip on
#' @noRd
plain_columns <- function(data, names) {
  stats::setNames(
    lapply(names, function(name) {
      codec <- describe_column(data[[name]], name)
      decode_column(encode_column(data[[name]], codec), codec)
    }),
    names
  )
}

# Summaries such as median(y) are those of the observed values.
freeze_outcome <- function(outcome, data, env) {
  if (is.symbol(outcome$expr)) {
    return(outcome$expr)
  }
  columns <- plain_columns(data, outcome$columns)
  observed <- function(names) lapply(columns[names], `[`, !Reduce(`|`, lapply(columns[names], is.na)))
  freeze_term(outcome$expr, list(names = outcome$columns, observed = observed), env)
}

outcome_value <- function(outcome, data, env) {
  if (is.symbol(outcome$expr)) {
    return(.subset2(data, outcome$label))
  }
  columns <- plain_columns(data, outcome$columns)
  value <- evaluate_term(outcome$frozen %||% outcome$expr, columns, env, outcome$label)
  if (NCOL(value) > 1L || NROW(value) != nrow(data)) {
    refuse(
      "outcome",
      c(
        "The outcome {.code {outcome$label}} must have one value in each row.",
        i = "For counts of successes and failures, give each trial a row."
      ),
      column = outcome$columns
    )
  }
  missing <- Reduce(`|`, lapply(columns, is.na))
  undefined <- sum(!missing & is.numeric(value) & !is.finite(unclass(value)))
  if (undefined > 0L) {
    refuse(
      "domain",
      "The outcome {.code {outcome$label}} is not finite in {undefined} observed row{?s}.",
      column = outcome$columns
    )
  }
  replace(value, missing, NA)
}

check_outcome_values <- function(outcome, levels, moments) {
  family <- outcome$family
  is_number <- any(outcome$codec$type == c("number", "logical"))
  cause <- if (moments[4L] == moments[5L]) {
    "has only one value"
  } else if (family == "binomial") {
    if (length(levels) != 2L) "must have two values for the binomial family"
  } else if (family == "ordinal") {
    if (outcome$codec$type == "text") {
      "must be an ordered factor, not text"
    } else if (is_number && length(levels) == 0L) {
      "has too many values for the ordinal family: make it an ordered factor"
    }
  } else if (!is_number) {
    "has more than two categories: make it an ordered factor, or analyse two of them"
  } else if (family != "gaussian" && (moments[4L] < 0 || moments[6L] == 0)) {
    "must be counts: whole numbers from zero"
  }
  if (!is.null(cause)) refuse("outcome", "The outcome {.var {outcome$label}} {cause}.", column = outcome$columns)
}

#' The value of the outcome's one incomplete column that gives each of `values`
#'
#' @param expr The outcome's expression.
#' @param name String, that column.
#' @param known Named list of the outcome's other columns, in the same rows as `values`.
#' @return `NULL` if the expression has no inverse.
#' @noRd
invert_outcome <- function(expr, name, values, known, env) {
  if (is.symbol(expr)) {
    return(values)
  }
  inner <- which(vapply(as.list(expr), function(part) name %in% used_names(part), NA))
  if (length(inner) != 1L) {
    return(NULL)
  }
  other <- if (length(expr) == 3L) evaluate_term(expr[[5L - inner]], known, env)
  first <- inner == 2L
  values <- switch(
    standard_name(expr, env),
    "(" = ,
    I = ,
    as.numeric = ,
    as.double = values,
    log = if (first) exp(values * log(other %||% exp(1))),
    log1p = expm1(values),
    log2 = 2^values,
    log10 = 10^values,
    sqrt = values^2,
    exp = log(values),
    scale = values * (if (expr$scale) expr$scale else 1) + expr$center,
    qlogis = stats::plogis(values),
    "+" = values - (other %||% 0),
    "-" = if (is.null(other)) {
      -values
    } else if (first) {
      values + other
    } else {
      other - values
    },
    "*" = values / other,
    "/" = if (first) values * other else other / values,
    "^" = if (first) values^(1 / other)
  )
  if (!is.null(values)) invert_outcome(expr[[inner]], name, values, known, env)
}

#' How the drawn outcomes will be written to the data
#'
#' @param values The encoded outcome, with gaps.
#' @param bounds Numeric vector of two for the outcome's column, or `NULL`.
#' @return The outcome, with its incomplete `source` column and that one's codec, and `limits` for the draws.
#' @noRd
plan_outcome_gaps <- function(outcome, values, data, bounds, env) {
  if (is.symbol(outcome$expr)) {
    return(c(outcome, list(source = outcome$label, source_codec = outcome$codec, limits = bounds)))
  }
  columns <- plain_columns(data, outcome$columns)
  source <- outcome$columns[vapply(columns, anyNA, NA)]
  known <- columns[setdiff(outcome$columns, source)]
  by_donor <- !is.null(outcome$levels) && length(known) == 0L
  trial <- rep(1, nrow(data))
  if (length(source) != 1L || (!by_donor && is.null(invert_outcome(outcome$frozen, source, trial, known, env)))) {
    refuse(
      "outcome",
      c(
        "The gaps in {.var {source}} cannot be filled from draws of {.code {outcome$label}}.",
        i = "Make the outcome a column of the data first."
      ),
      column = source
    )
  }
  outcome <- c(
    outcome,
    list(source = source, source_codec = describe_column(data[[source]], source), by_donor = by_donor)
  )
  if (!by_donor && length(known) == 0L) {
    lowest <- min(columns[[source]], na.rm = TRUE)
    bent <- any(c("sqrt", "^", "log", "log1p", "log2", "log10") %in% all.names(outcome$expr)) ||
      rlang::is_call(outcome$expr, "I")
    natural <- if (bent && lowest >= 0) as.double(outcome$source_codec$integer && lowest >= 1) else -Inf
    ends <- c(max(natural, bounds[1L]), min(Inf, bounds[2L]))
    limits <- sort(unclass(evaluate_term(outcome$frozen, stats::setNames(list(ends), source), env)))
    if (length(limits) == 2L && all(findInterval(range(values, na.rm = TRUE), limits, rightmost.closed = TRUE) == 1L)) {
      outcome$limits <- limits
    }
  }
  outcome
}

#' @param draws Matrix of drawn outcomes, one row for each of `rows`.
#' @param rows Integer vector, the rows of `data` that lack the outcome.
#' @return A list of two matrices like `draws`: the `source` column's encoded fills, and the outcome's own
#'   `values` once those are rounded.
#' @noRd
write_back_outcome <- function(outcome, draws, rows, data, env) {
  if (is.symbol(outcome$expr)) {
    source <- if (outcome$family == "binomial") replace(draws, TRUE, outcome$levels[draws + 1]) else draws
    return(list(source = source, values = draws))
  }
  source <- draws
  if (outcome$by_donor) {
    seen <- encode_column(outcome_value(outcome, data, env), outcome$codec)
    donors <- encode_column(data[[outcome$source]], outcome$source_codec)
    drawn <- if (outcome$family == "binomial") outcome$levels[draws + 1] else draws
    for (level in outcome$levels) {
      pool <- donors[which(seen == level)]
      source[drawn == level] <- pool[sample.int(length(pool), sum(drawn == level), replace = TRUE)]
    }
    return(list(source = source, values = draws))
  }
  known <- lapply(plain_columns(data, outcome$columns), function(column) rep(column[rows], ncol(draws)))
  source[] <- invert_outcome(outcome$frozen, outcome$source, c(draws), known, env)
  if (outcome$source_codec$integer) {
    source <- round(source)
  }
  known[[outcome$source]] <- c(source)
  draws[] <- evaluate_term(outcome$frozen, known, env)
  if (!all(is.finite(draws))) {
    refuse(
      "outcome",
      c(
        "Some draws of {.code {outcome$label}} match no value of {.var {outcome$source}}.",
        i = "Make the outcome a column of the data first."
      ),
      column = outcome$source
    )
  }
  list(source = source, values = draws)
}
