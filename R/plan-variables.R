# What each variable is, and how it is to be imputed.

continuous_methods <- c("normal", "unequal_spread", "skewed", "two_part", "mixture")
numeric_methods <- c(continuous_methods, "count", "mean")
all_methods <- c(numeric_methods, "pmm", "logistic", "multinomial", "ordinal")

#' Add each variable's levels, method and wholeness to the table
#' @param declared Character vector, the columns that the formula wraps in `factor()`.
#' @noRd
describe_variables <- function(table, columns, summaries, declared, request, outcome) {
  moments <- summaries$moments
  levels <- summaries$values
  method <- rep.int("auto", length(levels))
  categorical <- plain <- integer <- logical(length(levels))
  for (k in seq_along(levels)) {
    codec <- table$codec[[k]]
    is_declared <- any(declared == table$name[k])
    categorical[k] <- codec$type != "number" || is_declared
    plain[k] <- !categorical[k] && length(codec$attributes) == 0L
    integer[k] <- codec$integer
    if (!categorical[k]) {
      next
    }
    method[k] <- if (any(codec$attributes$class == "ordered")) "ordinal" else "multinomial"
    if (length(levels[[k]]) == 0L) {
      levels[[k]] <- sort(unique(columns[[k]]))
    }
    check_categories(levels[[k]], codec, table$name[k], moments[1L, k], is_declared)
  }
  table$categorical <- categorical
  table$plain <- plain
  counts <- lengths(levels)
  # Two fractions, seen once each, are two measurements.
  method[counts == 2L & (categorical | moments[6L, ] == 1 | moments[1L, ] > 2)] <- "logistic"
  response <- match(roles[["outcome"]], table$role, 0L)
  if (any(outcome$family == "ordinal")) {
    levels[[response]] <- outcome$levels
  }
  if (!is.null(outcome) && !(outcome$family == "gaussian" && counts[response] == 2L)) {
    method[table$derived] <- families[[outcome$family]]$method %||% "normal"
  }
  table$levels <- levels
  table$method <- method
  table$whole <- moments[6L, ] == 1 & !table$categorical
  table <- apply_methods(table, request, columns, moments, outcome)
  table$method[counts == 1L] <- "mean"

  # Whole numbers stay whole however they are stored, unless a continuous model was asked for.
  loose <- table$method != "count" &
    match(table$method, numeric_methods, 0L) &
    !(table$derived & table$method == method)
  table$whole <- table$whole & (!loose | integer)
  if (!is.null(outcome) && !is.symbol(outcome$expr)) {
    table$whole[table$derived] <- FALSE
  }
  table
}

#' @param levels Double vector, the encoded values that occur.
#' @param observed Number of observed values.
#' @param is_declared Flag. Whether the formula wraps the column in `factor()`.
#' @noRd
check_categories <- function(levels, codec, name, observed, is_declared) {
  labels <- codec$labels[levels] %||% paste0("v", seq_along(levels))
  is_text <- codec$type == "text" && !is_declared
  if (is_text || length(labels) > 2L || codec$type == "factor") {
    check_labels(labels, name, observed, is_text)
  }
}

apply_methods <- function(table, request, columns, moments, outcome) {
  method <- request$method
  if (is.null(method)) {
    return(table)
  }
  incomplete <- moments[1L, ] < length(columns[[1L]])
  if (is.null(names(method))) {
    name <- if (is.character(method[[1L]])) method[[1L]] else "user"
    two_valued <- lengths(table$levels) == 2L & name != "mean" & name != "pmm"
    numeric <- !table$categorical & !two_valued & (!table$derived | identical(outcome$family, "gaussian"))
    targets <- seq_along(numeric)[numeric & (incomplete | name == "normal")]
    if (name == "normal") {
      table$method[targets] <- "normal"
      return(table)
    }
    method <- rep(method, length(targets))
  } else {
    targets <- find_variables(names(method), table, outcome, "method")
  }
  for (i in seq_along(targets)) {
    k <- targets[i]
    if (is.function(method[[i]])) {
      table$method[k] <- "user"
      next
    }
    if (any(method[[i]] == c("multinomial", "ordinal")) && length(table$levels[[k]]) == 0L) {
      table$levels[[k]] <- sort(unique(columns[[k]]))
    }
    check_method_fits(method[[i]], table$name[k], table$categorical[k], length(table$levels[[k]]), moments[, k])
    table$method[k] <- method[[i]]
  }
  table
}

#' @param names Character vector from an argument. The outcome goes by the name of its column.
#' @return Their places in the table.
#' @noRd
find_variables <- function(names, table, outcome, arg) {
  places <- match(names, table$name)
  if (length(outcome$columns) == 1L && is.null(outcome$causes)) {
    places[names == outcome$columns & is.na(places)] <- match(roles[["outcome"]], table$role)
  }
  if (anyNA(places)) {
    unknown <- names[is.na(places)]
    refuse(
      "argument",
      "{.arg {arg}} names {.var {unknown}}, which {?is not a variable/are not variables} of the imputation.",
      argument = arg,
      column = unknown
    )
  }
  places
}

#' @param levels Number of distinct values, or zero if they are many.
#' @param moments The variable's column of the summaries.
#' @noRd
check_method_fits <- function(method, name, categorical, levels, moments) {
  cause <- if (levels == 1L) {
    NULL
  } else if (categorical && method %in% numeric_methods) {
    "it is categorical"
  } else if (method == "logistic" && levels != 2L) {
    "it has more than two values"
  } else if (any(method == c("multinomial", "ordinal")) && levels > min(most_levels, max(10, moments[1L] / 2))) {
    "it has too many distinct values"
  } else if (method == "count" && (moments[4L] < 0 || moments[6L] == 0)) {
    "it is not whole numbers from zero"
  } else if (any(method == c("two_part", "skewed", "mixture")) && levels %in% 2:3) {
    "it has too few distinct values"
  }
  if (!is.null(cause)) {
    refuse("method", "The method {.val {method}} cannot impute {.var {name}}: {cause}.", column = name)
  }
}

#' Add to the table what needs nodes, and the limits of the draws
#' @param skips What `compile_skips()` returns.
#' @noRd
compile_variables <- function(builder, request, data, outcome, summaries, skips) {
  force(skips)
  table <- builder$table
  count <- length(table$name)
  table$level_nodes <- table$indicators <- table$custom <- table$unidentified <- vector("list", count)
  for (k in seq_len(count)[table$categorical | skips$applies > 0L]) {
    node <- skips$effective[k]
    if (table$categorical[k]) {
      table$level_nodes[[k]] <- vapply(table$levels[[k]], equals_node, 1L, builder = builder, node = node)
    }
    is_factor <- table$categorical[k] && table$codec[[k]]$type != "logical" && length(table$levels[[k]]) > 1L
    table$indicators[k] <- list(
      if (is_factor) {
        table$level_nodes[[k]][-1L]
      } else if (node != k) {
        node
      }
    )
  }
  for (rule in table$skips) {
    table$indicators[[rule$evidence]] <- rule$silent
    table$unidentified[[rule$variable]] <- unidentified_nodes(rule, table, builder$columns)
  }
  for (formula in request$models) {
    k <- find_variables(as.character(formula[[2L]]), table, outcome, "models")
    table$custom[[k]] <- compile_custom_model(builder, formula, data, outcome, request$use_outcome)
  }
  for (k in seq_len(count)[!table$plain & !table$categorical & lengths(table$levels) == 0L]) {
    limit_by_class(builder, k, summaries$moments[4:5, k], request$kind == "stochastic")
  }
  table$lower <- builder$lower
  table$upper <- builder$upper
  limit_draws(table, request$bounds, outcome, summaries)
}
