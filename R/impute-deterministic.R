#' Single imputation by conditional expectations
#'
#' Fills each gap with its expected value given the observed values of its row. The outcome is left out, and no
#' random numbers are used. This suits prediction models. For slopes it is right only in a narrow case, which
#' [fit_analysis()] checks: a linear analysis, gaps that do not depend on the outcome, and auxiliary variables
#' that do not affect it.
#'
#' The incomplete variables get one joint model given the complete ones, fitted by the EM algorithm. In the data
#' frame a factor gets its likeliest level, and an integer column becomes double. The analysis uses the
#' *expected* design instead, which `model.matrix()` returns: probabilities for the indicators of a factor, and
#' the expectation of a square, not the square of the expectation.
#'
#' Rows without the outcome stay as they are, outside every fit, and are counted in the printout.
#'
#' @inheritParams impute_stochastic
#' @param method As for [impute_stochastic()], without `"pmm"` and functions. By default a numeric variable keeps
#'   the linear model unless the analysis bends it or another model predicts it better. A linear fill of a positive
#'   variable can be negative; `bounds` prevent that, at the price of a little bias in the slopes.
#' @param bounds A named list of `c(lower, upper)`. A fill is the mean of the truncated distribution.
#' @param models A list of formulas that replace single conditional models, such as `list(x ~ z * w)`. Other
#'   incomplete variables may appear only as main effects.
#' @return A list of class `congenial_imputation`, as from [impute_stochastic()], with one completed data set.
#' @examples
#' imp <- impute_deterministic(Temp ~ Ozone + Solar.R + Wind, airquality)
#' imp
#' head(completed(imp))
#' head(model.matrix(imp))
#' summary(fit_analysis(imp))
#' @export
impute_deterministic <- function(
  formula,
  data,
  family = NULL,
  auxiliary = NULL,
  use_outcome = FALSE,
  method = NULL,
  models = NULL,
  by = NULL,
  bounds = NULL,
  weights = NULL,
  skip = NULL,
  threads = NULL
) {
  request <- new_request(
    "deterministic",
    formula,
    data,
    family,
    auxiliary,
    use_outcome,
    method,
    models,
    by,
    bounds,
    weights,
    skip
  )
  planned <- make_blueprint(request, data)
  blueprint <- planned$blueprint
  problem <- core_problem(blueprint, planned$columns, planned$summaries)
  width <- count_columns(blueprint)
  check_size(problem$rows, length(problem$columns), width)
  problem$threads <- count_threads(
    threads,
    5 * problem$rows * width,
    problem$rows,
    length(blueprint$program$calls) > 0L
  )
  imputation <- new_imputation(request, data, planned, m = 1L)
  check_strata_complete(imputation)

  table <- blueprint$table
  present <- !table$derived | (use_outcome & table$role != roles[["passive"]])
  for (rule in table$skips) {
    present[rule$evidence] <- rule$telling
  }
  imputation$groups <- lapply(split_by(blueprint, problem$columns), function(group) {
    own <- group_problem(problem, group, blueprint$by)
    modelled <- own$summaries$moments[1L, ] < own$rows
    if (any(modelled)) {
      group$joint <- fit_joint(
        own,
        present,
        modelled,
        list(columns = own$columns, rows = seq_len(own$rows)),
        where = group$where
      )
    }
    group
  })
  imputation$fills <- expected_fills(imputation, problem)
  imputation
}

# The partial likelihood has no expectation over strata.
check_strata_complete <- function(imputation) {
  blueprint <- imputation$blueprint
  if (blueprint$analysis$strata == 0L) {
    return(invisible())
  }
  used <- node_variables(blueprint, blueprint$analysis$strata)
  name <- blueprint$table$name[used[lengths(imputation$gaps[used]) > 0L]]
  if (length(name) > 0L) {
    refuse(
      "unsupported",
      c(
        "Deterministic imputation needs complete strata, and {.var {name}} has gaps.",
        i = "Use {.fn impute_stochastic}, or use the variable as a factor."
      ),
      column = name
    )
  }
}

#' The variables that some nodes use, apart from the hidden ones of skip patterns
#' @param nodes Integer vector.
#' @noRd
node_variables <- function(blueprint, nodes) {
  count <- length(blueprint$table$name)
  while (any(inner <- nodes > count)) {
    nodes <- unique(c(nodes[!inner], unlist(blueprint$program$inputs[nodes[inner] - count])))
  }
  used <- logical(count)
  used[nodes] <- TRUE
  used[evidence_variables(blueprint$table)] <- FALSE
  seq_len(count)[used]
}

#' @param problem What `core_problem()` returns. The models are chosen on its rows.
#' @param present,modelled Logical vectors over the variables. Those present but not modelled are given.
#' @param sample List of the `columns`, `rows` and any `weights` to fit on.
#' @param forms List with the form of each variable for which that is settled, or `NULL`.
#' @param for_draws Flag.
#' @noRd
fit_joint <- function(problem, present, modelled, sample, forms = NULL, for_draws = FALSE, where = "") {
  parts <- 1L + present + (present & modelled)
  fitted <- checked(core_fit_joint(problem, parts, forms, for_draws, sample), problem$variables$name, where)
  if (!fitted$converged) {
    caution(
      "unsettled",
      c(
        "The EM algorithm had not converged{where} at its last step.",
        i = "The data say little about some of the models: use fewer variables."
      )
    )
  }
  fitted$joint
}

#' The expectations of some nodes in the training rows of a deterministic imputation
#' @param rows Integer vector, ascending.
#' @return A matrix with one row for each of `rows`.
#' @noRd
expected_nodes <- function(imputation, problem, nodes, rows) {
  result <- matrix(NA_real_, length(rows), length(nodes))
  for (group in imputation$groups) {
    own <- if (is.null(group$rows)) seq_along(rows) else which(rows %in% group$rows)
    result[own, ] <- if (is.null(group$joint)) {
      core_evaluate(problem$program, lapply(problem$columns, `[`, rows[own]), length(own), nodes)
    } else {
      checked(core_expect(problem, group$joint, problem$columns, rows[own], nodes), problem$variables$name)
    }
  }
  result
}

expected_fills <- function(imputation, problem) {
  table <- imputation$blueprint$table
  incomplete <- which(lengths(imputation$gaps) > 0L)
  fills <- vector("list", length(table$name))
  if (length(incomplete) == 0L) {
    return(fills)
  }
  place <- integer(problem$rows)
  place[unlist(imputation$gaps)] <- 1L
  rows <- which(place == 1L)
  place[rows] <- seq_along(rows)
  expect <- function(nodes) expected_nodes(imputation, problem, nodes, rows)
  places <- lapply(imputation$gaps[incomplete], function(gaps) place[gaps])
  fills[incomplete] <- lapply(likeliest_values(table, incomplete, expect, places), as.matrix)
  fills
}

#' Each number's expectation and each category's likeliest level
#' @param variables Integer vector.
#' @param expect Function from nodes to the matrix of their expectations.
#' @param places List with, for each variable, the rows of that matrix that are wanted.
#' @return A list of encoded values.
#' @noRd
likeliest_values <- function(table, variables, expect, places) {
  values <- if (is.null(table$skips)) {
    expected <- expected_by_variable(table, variables, expect, places)
    Map(likeliest_value, expected, table$levels[variables], table$categorical[variables])
  } else {
    Map(`[`, likeliest_with_skips(table, variables, expect)[variables], places)
  }
  lapply(seq_along(variables), function(i) check_filled(values[[i]], table, variables[i]))
}

#' @inheritParams likeliest_values
#' @return For each variable a matrix: of its expectation, or of the probabilities of its levels.
#' @noRd
expected_by_variable <- function(table, variables, expect, places = rep(list(TRUE), length(variables))) {
  nodes <- table$level_nodes[variables]
  numbers <- lengths(nodes) == 0L
  nodes[numbers] <- table$effective[variables[numbers]]
  expected <- expect(unlist(nodes))
  before <- cumsum(lengths(nodes)) - lengths(nodes)
  lapply(seq_along(variables), function(i) expected[places[[i]], before[i] + seq_along(nodes[[i]]), drop = FALSE])
}

likeliest_value <- function(expected, levels, categorical) {
  if (categorical) levels[max.col(expected, "first")] else c(expected)
}

check_filled <- function(values, table, variable) {
  if (anyNA(values)) {
    refuse_failure("domain", table$name[variable])
  }
  values
}
