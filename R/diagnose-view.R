# A view is what the checks and the plots see of one group of `by`: at most some thousand rows, with each
# conditional model refitted to one completed data set.
#
# group, rows: the group, and the rows of the imputation that are in the view.
# problem:     those rows as the core takes them, and `policy`, how their chains are run.
# seen:        matrix of each variable's observed values, NA at the gaps.
# design:      matrix of the completed main effects, and `owner`, the variable of each of its columns.
# used:        the variables that the imputation learns from.
# models:      for each variable that is imputed, its `form`, its `observed` rows and its `gaps`, the `others` that may
#              predict it, and what `core_inspect_models()` says of it.

most_view_rows <- 10000L

# The core takes its randomness from here, so a diagnosis is the same each time and leaves R's stream alone.
view_seed <- c(0.25, 0.75)

#' @return A list with a view for each group that has gaps.
#' @noRd
imputation_views <- function(imputation) {
  check_own_models(imputation)
  problem <- training_problem(imputation)
  groups <- Filter(function(group) !is.null(group$order) || !is.null(group$joint), imputation$groups)
  lapply(groups, new_view, imputation = imputation, problem = problem)
}

check_own_models <- function(imputation) {
  if (!is.null(imputation$imported)) {
    refuse(
      "unsupported",
      c(
        "An imported imputation has no models or chains to examine.",
        i = "Its fills can be plotted, with {.code type = \"density\"}, {.val bars} or {.val scatter}."
      )
    )
  }
  if (!is.null(imputation$shift)) {
    refuse(
      "unsupported",
      c("Shifted fills depart from their models on purpose.", i = "Examine the imputation from before the shift.")
    )
  }
}

#' Some of `rows`, among them a few observed values and a few gaps of every variable that has any
#' @param columns List of encoded columns.
#' @noRd
sample_rows <- function(columns, rows, most) {
  kept <- thin_evenly(rows, most)
  if (length(kept) == length(rows)) {
    return(rows)
  }
  few <- 50L + length(columns)
  for (column in Filter(anyNA, columns)) {
    gaps <- sum(is.na(column[kept]))
    if (min(gaps, length(kept) - gaps) < few) {
      kept <- union(kept, thin_evenly(rows[is.na(column[rows]) == (gaps < few)], few))
    }
  }
  sort(kept)
}

#' The problem of some rows of a group, ready to be drawn again with the same forms of model
#' @param rows Integer vector.
#' @noRd
view_problem <- function(imputation, problem, group, rows) {
  own <- group_problem(problem, list(rows = rows, where = group$where), imputation$blueprint$by)
  if (imputation$kind == "deterministic") {
    forms <- group_forms(imputation, group)
    chosen <- lengths(forms) > 0L & own$variables$method == "auto"
    own$variables$method[chosen] <- vapply(forms[chosen], `[[`, "", "method")
  }
  own
}

#' Short chains of a problem. A user's imputer is not kept in the imputation, so matching stands in for it.
#' @param policy List of `compatible` and `use_outcome`.
#' @param sweeps Whole number.
#' @noRd
trial_chain <- function(problem, policy, sweeps, where) {
  problem$variables$method[problem$variables$method == "user"] <- "pmm"
  settings <- c(policy, list(m = 1L, iterations = sweeps, threads = 1L, seed = view_seed))
  checked(core_run_chains(problem, settings, function(done, planned) NULL), problem$variables$name, where)
}

new_view <- function(group, imputation, problem) {
  rows <- sample_rows(problem$columns, group$rows %||% seq_len(problem$rows), most_view_rows)
  own <- view_problem(imputation, problem, group, rows)
  table <- own$variables
  policy <- list(compatible = imputation$compatible %||% !imputation$use_outcome, use_outcome = imputation$use_outcome)
  # Fills that are means have no residuals, and would flatter the models of the other variables.
  run <- if (imputation$kind == "deterministic") {
    trial_chain(own, policy, 3L, group$where)
  } else {
    list(forms = group$forms, fills = group_fills(imputation, list(rows = rows)))
  }
  filled <- own$columns
  incomplete <- which(vapply(filled, anyNA, NA))
  for (k in incomplete) {
    filled[[k]][is.na(filled[[k]])] <- run$fills[[k]][, 1L]
  }
  evaluate <- function(columns, nodes) core_evaluate(own$program, columns, own$rows, as.integer(nodes))
  used <- which(table$role != roles[["passive"]] & (table$role != roles[["outcome"]] | imputation$use_outcome))
  nodes <- lapply(used, function(k) table$indicators[[k]] %||% k)
  view <- list(
    group = group,
    rows = rows,
    problem = own,
    policy = policy,
    seen = evaluate(own$columns, table$effective),
    design = evaluate(filled, unlist(nodes)),
    owner = rep(used, lengths(nodes)),
    used = used
  )
  most <- as.integer(min(5000, max(200, 1.5e6 / (length(incomplete) * length(view$owner)))))
  settings <- c(policy, run[c("forms", "fills")], list(number = 1L, seed = view_seed))
  fits <- checked(core_inspect_models(own, settings, most), table$name, group$where)
  skipped <- which(table$applies > 0L)
  view$models <- lapply(incomplete, function(k) {
    applies <- if (table$applies[k] > 0L) c(evaluate(filled, table$applies[k])) == 1 else TRUE
    gap <- is.na(own$columns[[k]])
    about <- list(variable = k, form = run$forms[[k]], observed = which(applies & !gap), gaps = which(applies & gap))
    # A variable that is skipped on a condition is a function of that condition, and cannot predict it.
    follows <- vapply(skipped, function(j) k %in% node_variables(imputation$blueprint, table$effective[j]), NA)
    about$others <- setdiff(used, c(k, skipped[follows]))
    model <- c(about, fitted_part(fits[[k]]))
    if (implies_normal_margin(model, run$forms, imputation)) {
      nodes <- setdiff(model$nodes, imputation$blueprint$analysis$response)
      rows <- thin_evenly(sort(c(model$observed, model$gaps)), most)
      model$margin <- margin_part(rows, filled[[k]][rows], nodes, evaluate(filled, nodes)[rows, , drop = FALSE])
    }
    model
  })
  view
}

#' The rows of an inspected model that it was fitted on
#' @param fit An element of the result of `core_inspect_models()`; `NULL` for a user's imputer.
#' @noRd
fitted_part <- function(fit) {
  if (is.null(fit)) {
    return(list(tilted = FALSE))
  }
  kept <- which(!is.na(fit$score[seq_len(fit$fitted)]))
  fit$score <- pmin(pmax(fit$score, -40), 40)
  c(
    fit[c("tilted", "nodes")],
    lapply(fit[c("rows", "value", "mean", "score", "probability")], `[`, kept),
    list(predictors = fit$predictors[kept, , drop = FALSE])
  )
}

#' Whether a predictor's model given the outcome stands for a normal model given the other predictors alone
#'
#' Beside a linear analysis it does. Faults of the latter are plainer, since the outcome soaks up much of them.
#' @param forms List over the variables.
#' @noRd
implies_normal_margin <- function(model, forms, imputation) {
  blueprint <- imputation$blueprint
  k <- model$variable
  response <- blueprint$analysis$response
  if (!response %in% model$nodes || length(model$nodes) > 40L || blueprint$analysis$family != "gaussian") {
    return(FALSE)
  }
  untransformed <- vapply(forms[model$nodes], function(form) is.null(form) || form$transform[["kind"]] == 0, NA)
  model$form$method == "normal" &&
    all(untransformed) &&
    blueprint$table$role[k] == roles[["predictor"]] &&
    is.null(blueprint$table$custom[[k]]) &&
    length(model$observed) >= 10L + length(model$nodes)
}

#' A normal model fitted to completed rows, in the form of `fitted_part()`
#' @noRd
margin_part <- function(rows, value, nodes, predictors) {
  fit <- stats::lm.fit(cbind(1, unit_columns(predictors)), value)
  spread <- max(sqrt(sum(fit$residuals^2) / fit$df.residual), 1e-10 * stats::sd(value))
  list(
    tilted = TRUE,
    nodes = nodes,
    rows = rows,
    value = value,
    mean = fit$fitted.values,
    score = fit$residuals / spread,
    predictors = predictors
  )
}

is_categorical_form <- function(form) form$method %in% c("logistic", "multinomial", "ordinal")
