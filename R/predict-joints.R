# The models that fill new rows. They are fitted to the completed training rows, so they keep what the outcome and
# all the auxiliary variables taught the imputation, but they have only the variables that new rows may show.

#' @param route An element of a plan's `routes`.
#' @param present Integer vector, the variables of the model.
#' @return A joint model.
#' @noRd
fit_route <- function(route, imputation, present) {
  blueprint <- imputation$blueprint
  problem <- training_problem(imputation)
  groups <- if (is.null(route$group)) imputation$groups else imputation$groups[route$group]
  stochastic <- imputation$kind == "stochastic"
  sample <- (if (stochastic) stack_draws else stack_expectations)(imputation, problem, groups, present)
  # A model that is not given the weights describes the population only if it is weighted.
  if (!blueprint$analysis$weights %in% c(0L, present)) {
    weights <- problem$columns[[blueprint$analysis$weights]][sample$source]
    if (any(weights > 0)) sample$weights <- sample$weights * weights / stats::weighted.mean(weights, sample$weights)
  }
  sample$rows <- which(sample$weights > 0)
  given <- route$given
  for (rule in blueprint$table$skips) {
    shown <- rule$variable %in% present
    sample$columns[[rule$evidence]] <- problem$columns[[rule$evidence]][sample$source] * shown
    given <- c(given, if (shown && rule$telling) rule$evidence)
  }
  if (!is.null(route$group)) {
    problem <- group_problem(problem, groups[[1L]], blueprint$by)
  }
  # A user's own model can stay only if the row is sure to have what it uses.
  problem$variables$custom <- lapply(problem$variables$custom, function(nodes) {
    if (all(node_variables(blueprint, nodes) %in% route$given)) nodes
  })
  # A number that was imputed from donors, or by the user, gets the parametric model that suits it best.
  table <- problem$variables
  open <- table$method %in% c("pmm", "user") & !table$categorical & lengths(table$levels) != 2L
  problem$variables$method[open] <- "auto"
  variables <- seq_along(problem$columns)
  fit_joint(
    problem,
    variables %in% c(present, given),
    !variables %in% given,
    sample,
    forms = if (length(groups) == 1L) replace(group_forms(imputation, groups[[1L]]), open, list(NULL)),
    for_draws = stochastic,
    where = if (is.null(route$group)) "" else groups[[1L]]$where
  )
}

most_stacked_cells <- 2e7

#' The complete rows once, and the others once for each of up to 20 imputations
#' @return A list: the stacked `columns`, their `weights`, and the `source` row of each.
#' @noRd
stack_draws <- function(imputation, problem, groups, present) {
  rows <- unlist(lapply(groups, `[[`, "rows")) %||% seq_len(problem$rows)
  m <- min(imputation$m, 20L, max(3L, floor(most_stacked_cells / 10 / length(rows) / length(present))))
  rows <- thin_evenly(rows, max(2000, most_stacked_cells / m / length(present)))
  open <- rows %in% unlist(imputation$gaps[present])
  source <- c(rows[!open], rep(rows[open], m))
  columns <- vector("list", length(problem$columns))
  for (k in present) {
    columns[[k]] <- problem$columns[[k]][source]
    places <- match(rows[open], imputation$gaps[[k]], 0L)
    if (any(places > 0L)) {
      columns[[k]][is.na(columns[[k]])] <- imputation$fills[[k]][places, seq_len(m)]
    }
  }
  list(columns = columns, weights = rep(c(1, 1 / m), c(sum(!open), m * sum(open))), source = source)
}

#' Each row as weighted points that have the means and covariances of its gaps
#' @return As `stack_draws()`.
#' @noRd
stack_expectations <- function(imputation, problem, groups, present) {
  parts <- lapply(groups, function(group) {
    describe <- function(rows) {
      if (is.null(group$joint)) {
        return(list(source = rows, weight = rep(1, length(rows)), values = lapply(problem$columns[present], `[`, rows)))
      }
      points <- checked(core_describe(problem, group$joint, problem$columns, rows, present, 1L), problem$variables$name)
      c(points, list(source = rows[points$row]))
    }
    rows <- group$rows %||% seq_len(problem$rows)
    trial <- thin_evenly(rows, 2000)
    points <- describe(trial)
    # Each group gets the same share of its rows, if their points are alike in number.
    share <- most_stacked_cells / problem$rows / length(present) / (length(points$weight) / length(trial))
    if (length(rows) > length(trial)) {
      points <- describe(trial <- thin_evenly(rows, max(2000, share * length(rows))))
    }
    points$weight <- points$weight * length(rows) / length(trial)
    points
  })
  columns <- vector("list", length(problem$columns))
  columns[present] <- do.call(Map, c(c, lapply(parts, `[[`, "values")))
  list(
    columns = columns,
    weights = unlist(lapply(parts, `[[`, "weight")),
    source = unlist(lapply(parts, `[[`, "source"))
  )
}
