# How new rows are read and filled. A "plan" is a list:
#
# readable:    the variables that are read. None stands for the outcome, so nothing can read it.
# constraints: the nodes that must be finite.
# routes:      each has a `joint` model, for the rows that have all its `given` variables and, if it has a `group`,
#              the `value` in the variable `by`. A row takes the first that it can, and the last takes any row.

# The last few plans, with the models that they have needed so far. They only save time.
recent_plans <- new.env(parent = emptyenv())

#' @param object An imputation, a fit or a deployed object.
#' @param available `NULL`, a one-sided formula or a character vector.
#' @noRd
find_plan <- function(object, available) {
  if (inherits(object, "congenial_deployed")) {
    return(deployed_plan(object, available))
  }
  imputation <- imputation_of(object)
  if (is.call(available)) {
    environment(available) <- NULL
  }
  # The summaries have a hash of the data, which are not held. For the same object identical() compares addresses.
  fields <- c("kind", "use_outcome", "summaries", "fills", "groups")
  key <- list(available, class(object), .subset2(object, "blueprint"), .subset(imputation, fields))
  for (i in seq_along(recent_plans$entries)) {
    if (identical(recent_plans$entries[[i]]$key, key)) {
      recent_plans$entries[[i]]$key <- key
      return(recent_plans$entries[[i]]$plan)
    }
  }
  plan <- c(make_plan(object, readable_variables(object, available)), fitted = new.env(parent = emptyenv()))
  recent_plans$entries <- c(list(list(key = key, plan = plan)), utils::head(recent_plans$entries, 3L))
  plan
}

imputation_of <- function(object) .subset2(object, "imputation") %||% object

#' @return What `rough_ranges()` returns, or `NULL` for a deployed object that has none.
#' @noRd
training_ranges <- function(object) {
  moments <- imputation_of(object)[["summaries"]]$moments
  if (is.null(moments)) .subset2(object, "ranges") else rough_ranges(moments[4:5, , drop = FALSE])
}

#' The variables that are read from new rows
#' @inheritParams find_plan
#' @return An integer vector.
#' @noRd
readable_variables <- function(object, available) {
  blueprint <- object$blueprint
  table <- blueprint$table
  own <- which(!table$derived)
  required <- own[table$role[own] == roles[["predictor"]]]
  if (!is.null(object$family)) {
    # To a sub-model, the predictors that it drops are auxiliary.
    used <- node_variables(blueprint, unlist(blueprint$analysis[c("design", "offset", "strata")]))
    required <- intersect(own, used)
  }
  names <- if (!is.null(available)) all.vars(formula <- as_column_formula(available, "available"))
  if ("." %in% names) {
    names <- read_formula(formula, new_table(stats::setNames(vector("list", length(own)), table$name[own])))$columns
  }
  unknown <- setdiff(names, table$name[own])
  if (length(unknown) > 0L) {
    refuse(
      "argument",
      c(
        "{.arg available} names {.var {unknown}}, which {?is/are} not among the auxiliary variables.",
        i = if (any(unknown %in% blueprint$outcome$columns)) "The outcome is never available to new rows."
      ),
      argument = "available",
      column = unknown
    )
  }
  own[own %in% required | table$name[own] %in% names]
}

#' A plan whose routes have no models yet, but for those that the imputation already holds
#' @param readable Integer vector of variables.
#' @noRd
make_plan <- function(object, readable) {
  blueprint <- object$blueprint
  check_outcome_unread(blueprint$outcome, blueprint$table$name[readable])
  for (name in names(blueprint$table$skips)) {
    rule <- blueprint$table$skips[[name]]
    if (rule$variable %in% readable && !all(rule$inputs %in% readable)) {
      refuse_skip(name, paste("needs", toString(blueprint$table$name[rule$inputs]), "to be available too"))
    }
  }
  list(
    readable = readable,
    constraints = Filter(function(node) all(node_variables(blueprint, node) %in% readable), blueprint$constraints),
    routes = plan_routes(imputation_of(object), readable)
  )
}

# A baseline value or an entry time may be both a predictor and part of the outcome, so long as the rest is unknown.
check_outcome_unread <- function(outcome, read) {
  for (part in utils::tail(outcome_expressions(outcome), 2L)) {
    columns <- intersect(all.vars(part), outcome$columns)
    if (length(columns) > 0L && all(columns %in% read)) {
      refuse(
        "outcome",
        "New rows cannot be predicted: the terms use {.var {columns}}, which would give away their outcome.",
        column = columns
      )
    }
  }
}

#' @return A list of the expressions of the outcome, or of any entry time, the time and the status.
#' @noRd
outcome_expressions <- function(outcome) {
  if (is.null(outcome$causes) || is.symbol(outcome$expr)) {
    return(list(outcome$expr))
  }
  parts <- as.list(match.call(function(time, time2, event, ...) NULL, outcome$expr))
  parts <- unname(parts[intersect(c("time", "time2", "event"), names(parts))])
  c(parts, if (length(parts) == 1L) TRUE)
}

# Most new rows have gaps where the training rows had them, and get a model of those variables alone.
plan_routes <- function(imputation, readable) {
  table <- imputation$blueprint$table
  by <- intersect(match(imputation$blueprint$by, table$name), readable)
  groups <- imputation$groups
  as_trained <- !imputation$use_outcome && length(readable) == sum(!table$derived)
  routes_of <- function(group, about = NULL) {
    is_complete <- function(gaps) length(gaps) == 0L || (!is.null(group$rows) && !any(gaps %in% group$rows))
    given <- readable[vapply(imputation$gaps[readable], is_complete, NA)]
    list(c(about, list(given = given, joint = if (as_trained) group$joint)), c(about, list(given = by)))
  }
  routes <- if (length(by) == 0L) {
    routes_of(if (length(groups) == 1L) groups[[1L]])
  } else {
    own <- lapply(seq_along(groups), function(g) {
      routes_of(groups[[g]], list(group = g, by = by, value = groups[[g]]$value))
    })
    c(unlist(own, recursive = FALSE), list(list(given = integer())))
  }
  repeated <- duplicated(lapply(routes, function(route) list(route$group, route$given)))
  routes[!repeated & vapply(routes, function(route) length(route$given) < length(readable), NA)]
}

#' Read new rows, and send each that has gaps to its route
#' @inheritParams find_plan
#' @return A list: the encoded `columns`, and those as `observed`, before skipped cells were blanked; their number
#'   of `rows`; the `readable` variables; the `model` for the core; and
#'   `batches`, each with its `rows` and their `joint` model. Complete rows are in none.
#' @noRd
route_rows <- function(object, newdata, available) {
  blueprint <- .subset2(check_version(object), "blueprint")
  plan <- find_plan(object, available)
  rows <- .row_names_info(check_data(newdata), 2L)
  model <- list(program = runnable_program(blueprint$program, blueprint$table), constraints = plan$constraints)
  columns <- observed <- encode_newdata(newdata, blueprint, plan$readable, training_ranges(object))
  if (!is.null(blueprint$table$skips)) {
    columns <- follow_skips(columns, blueprint$table, rows)
  }
  if (length(plan$constraints) > 0L) {
    check_terms_defined(blueprint, columns, rows, plan$constraints)
  }
  open <- core_incomplete_rows(columns, rows)
  batches <- list()
  for (number in seq_along(plan$routes)) {
    if (length(open) == 0L) {
      break
    }
    route <- plan$routes[[number]]
    takes <- rep.int(TRUE, rows)
    takes[core_incomplete_rows(columns[route$given], rows)] <- FALSE
    takes <- if (is.null(route$group)) takes[open] else takes[open] & columns[[route$by]][open] == route$value
    if (any(takes)) {
      joint <- route$joint %||% remembered_joint(plan, number, object)
      batches[[length(batches) + 1L]] <- list(rows = open[takes], joint = joint)
      open <- open[!takes]
    }
  }
  list(columns = columns, observed = observed, rows = rows, readable = plan$readable, model = model, batches = batches)
}

remembered_joint <- function(plan, number, object) {
  name <- as.character(number)
  plan$fitted[[name]] %||%
    assign(name, fit_route(plan$routes[[number]], imputation_of(object), plan$readable), plan$fitted)
}

#' Apply a function of the core to the rows with gaps
#' @param routed What `route_rows()` returns.
#' @param core `core_expect` or `core_draw`, whose further arguments are `...`.
#' @return A matrix with a row for each of `open_rows()` and a column for each node.
#' @noRd
over_batches <- function(routed, core, nodes, ...) {
  apply_to <- function(batch) {
    checked(core(routed$model, batch$joint, routed$columns, batch$rows, nodes, ...), character())
  }
  if (length(routed$batches) == 1L) apply_to(routed$batches[[1L]]) else do.call(rbind, lapply(routed$batches, apply_to))
}

open_rows <- function(routed) {
  if (length(routed$batches) == 1L) routed$batches[[1L]]$rows else unlist(lapply(routed$batches, `[[`, "rows"))
}
