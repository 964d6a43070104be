# What each variable is, and how it is to be imputed.

continuous_methods <- c("normal", "unequal_spread", "skewed", "two_part", "mixture")
numeric_methods <- c(continuous_methods, "count", "mean")
all_methods <- c(numeric_methods, "pmm", "logistic", "multinomial", "ordinal")

#' Add each variable's levels, method and wholeness to the table
#' @param declared Character vector, the columns that the formula wraps in `factor()`.
#' @noRd
describe_variables <- function(table, columns, summaries, declared, request, outcome) {
  moments <- summaries$moments
  types <- vapply(table$codec, `[[`, "", "type")
  table$categorical <- types != "number" | table$name %in% declared
  table$plain <- !table$categorical & lengths(lapply(table$codec, `[[`, "attributes")) == 0L
  levels <- summaries$values
  for (k in which(table$categorical)) {
    if (length(levels[[k]]) == 0L) {
      levels[[k]] <- sort(unique(columns[[k]]))
    }
    labels <- table$codec[[k]]$labels[levels[[k]]] %||% paste0("v", seq_along(levels[[k]]))
    is_text <- types[k] == "text" && !table$name[k] %in% declared
    if (is_text || length(labels) > 2L || types[k] == "factor") {
      check_labels(labels, table$name[k], moments[1L, k], is_text)
    }
  }
  counts <- lengths(levels)
  method <- rep("auto", length(counts))
  method[table$categorical] <- "multinomial"
  method[vapply(table$codec, function(codec) "ordered" %in% codec$attributes$class, NA)] <- "ordinal"
  method[counts == 2L] <- "logistic"
  response <- match(roles[["outcome"]], table$role, 0L)
  if (isTRUE(outcome$family == "ordinal")) {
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
  loose <- table$method %in% numeric_methods & table$method != "count" & !(table$derived & table$method == method)
  table$whole <- table$whole & (!loose | vapply(table$codec, `[[`, NA, "integer"))
  if (!is.null(outcome) && !is.symbol(outcome$expr)) {
    table$whole[table$derived] <- FALSE
  }
  table
}

apply_methods <- function(table, request, columns, moments, outcome) {
  method <- request$method
  if (is.null(method)) {
    return(table)
  }
  incomplete <- moments[1L, ] < length(columns[[1L]])
  if (is.null(names(method))) {
    two_valued <- lengths(table$levels) == 2L & !(identical(method, list("mean")) || identical(method, list("pmm")))
    numeric <- !table$categorical & !two_valued & (!table$derived | identical(outcome$family, "gaussian"))
    targets <- which(numeric & (incomplete | identical(method, list("normal"))))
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
    if (method[[i]] %in% c("multinomial", "ordinal") && length(table$levels[[k]]) == 0L) {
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
  } else if (method %in% c("multinomial", "ordinal") && levels > min(most_levels, max(10, moments[1L] / 2))) {
    "it has too many distinct values"
  } else if (method == "count" && (moments[4L] < 0 || moments[6L] == 0)) {
    "it is not whole numbers from zero"
  } else if (method %in% c("two_part", "skewed", "mixture") && levels %in% 2:3) {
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
  for (k in which(table$categorical | skips$applies > 0L)) {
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
  table$lower <- builder$lower
  table$upper <- builder$upper
  limit_draws(table, request$bounds, outcome, summaries)
}

#' Narrow the domains of the terms by all else that limits a variable
#' @param bounds The user's, or `NULL`.
#' @noRd
limit_draws <- function(table, bounds, outcome, summaries) {
  # Where the end of R's integers is within reach, draws stop at it.
  size <- pmax.int(-summaries$moments[4L, ], summaries$moments[5L, ])
  for (k in which(table$whole & size > 1e8 & size <= .Machine$integer.max)) {
    if (table$codec[[k]]$integer && !"integer64" %in% table$codec[[k]]$attributes$class) {
      table <- apply_bounds(table, k, c(-1, 1) * .Machine$integer.max, summaries$moments)
    }
  }
  places <- find_variables(names(bounds), table, outcome, "bounds")
  for (i in seq_along(bounds)) {
    if (!table$derived[places[i]]) table <- apply_bounds(table, places[i], bounds[[i]], summaries$moments)
  }
  if (!is.null(outcome$limits)) {
    table <- apply_bounds(table, match(roles[["outcome"]], table$role), outcome$limits, summaries$moments)
  }
  table
}

compile_custom_model <- function(builder, formula, data, outcome, use_outcome) {
  target <- as.character(formula[[2L]])
  usable <- builder$table$name[use_outcome | !builder$table$derived]
  read <- read_formula(formula, unclass(data)[intersect(usable, names(data))])
  if (length(c(read$offset, read$strata)) > 0L || !read$intercept || target %in% read$columns) {
    refuse(
      "formula",
      "The model of {.var {target}} must have an intercept, and no offset, strata or term in {.var {target}}.",
      column = target
    )
  }
  of_outcome <- setdiff(intersect(read$columns, outcome$columns), builder$table$name[!builder$table$derived])
  if (length(of_outcome) > 0L && !use_outcome) {
    refuse(
      "formula",
      "The model of {.var {target}} uses the outcome, and {.arg use_outcome} is {.code FALSE}.",
      column = target
    )
  }
  builder$env <- environment(formula)
  compile_design(builder, name_outcome(read, outcome, builder$table$name[builder$table$derived], target))$design
}

# In a user's model the outcome is written as in the analysis, or by the columns of Surv().
name_outcome <- function(read, outcome, names, target) {
  written <- list(outcome$expr)
  if (!is.null(outcome$causes) && is.call(outcome$expr)) {
    written <- as.list(match.call(function(time, time2, event, ...) NULL, outcome$expr))[-1L]
    written <- written[if (length(written) == 3L) c(2L, 3L, 1L) else seq_along(written)]
  }
  rename <- function(expr) {
    k <- Position(function(known) identical(known, expr), written)
    if (!is.na(k)) {
      return(as.symbol(names[k]))
    }
    if (is.symbol(expr) && as.character(expr) %in% setdiff(outcome$columns, names) && is.null(outcome$causes)) {
      refuse(
        "formula",
        "In the model of {.var {target}}, write the outcome as {.code {outcome$label}}.",
        column = target
      )
    }
    if (is.call(expr)) as.call(c(expr[[1L]], lapply(as.list(expr)[-1L], rename))) else expr
  }
  read$variables <- lapply(read$variables, rename)
  read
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
