# Intervals around predictions: symmetric on the scale of the linear predictor.

#' Half the width of each row's interval
#' @param routed What `add_linear_predictors()` returns.
#' @param expected List of each row's expected linear predictor, and any stratum.
#' @param times `NULL`, or the one time of a survival probability.
#' @noRd
prediction_margin <- function(routed, fit, expected, cause, times, interval, level) {
  intercept <- which(fit$terms$assign == 0L)
  places <- c(intercept, slope_places(fit, cause))
  gradient <- c(rep(list(1), length(intercept)), expected_columns(routed, fit$blueprint$analysis$design))
  variance <- gap_variance(routed, expected[[1L]])
  if (fit$family == "cox") {
    gradient <- Map(`-`, gradient, fit$centres)
  }
  if (fit$family == "cox" && !is.null(times)) {
    errors <- baseline_errors_at(routed, fit, times)
    variance <- variance + errors[, 1L]
    gradient <- lapply(seq_along(gradient), function(j) gradient[[j]] - errors[, 1L + j])
  }
  if (fit$family == "weibull" && !is.null(times)) {
    # The log of the cumulative hazard is (log(time) - linear predictor) / scale.
    places <- c(places, match("log(scale)", names(fit$estimate)))
    gradient <- c(gradient, list(if (times > 0 && is.finite(times)) log(times) - expected[[1L]] else 0))
  }
  estimable <- which(!is.na(fit$estimate[places]))
  estimated <- 0
  # Term by term, since a matrix product would round a row differently in batches of different sizes.
  for (i in estimable) {
    for (j in estimable[estimable <= i]) {
      estimated <- estimated + (2 - (i == j)) * fit$total[places[i], places[j]] * gradient[[i]] * gradient[[j]]
    }
  }
  if (interval == "prediction") {
    variance <- variance + (fit$residual_variance %||% residual_variance(fit))
  }
  variance <- variance + pmax(estimated, 0)
  # Satterthwaite: the coefficients' degrees of freedom, which few imputations make small, count for their share only.
  df <- min(Inf, fit$df[places], na.rm = TRUE)
  df <- pmin(df * pmax(1, variance / estimated, na.rm = TRUE)^2, max(df, fit$nobs - length(estimable)))
  stats::qt((1 + level) / 2, df) * sqrt(variance)
}

#' The variance of the linear predictor over each row's missing predictors
#' @param centre Numeric vector, its expectation.
#' @noRd
gap_variance <- function(routed, centre) {
  c(average_over_gaps(routed, double(routed$rows), function(points, rows) (points[[1L]] - centre[rows])^2))
}

#' The variance of a linear model's outcome given all its predictors
#' @noRd
residual_variance <- function(fit) {
  imputation <- fit$imputation
  problem <- training_problem(imputation, fit$blueprint)
  weighted <- problem$analysis$weights > 0L
  weights <- if (weighted) problem$columns[[problem$analysis$weights]] else rep(1, problem$rows)
  variance <- exp(2 * fit$estimate[["log(sigma)"]]) / mean(weights[weights > 0])
  if (!uses_expectations(imputation)) {
    return(variance)
  }
  # The residuals of a deterministic fit also hold what the fills miss. That part is taken out.
  rows <- thin_evenly(which(weights > 0), 5000)
  batches <- lapply(imputation$groups, function(group) {
    list(rows = if (!is.null(group$joint)) which(rows %in% (group$rows %||% rows)), joint = group$joint)
  })
  routed <- list(
    model = problem,
    columns = lapply(problem$columns, `[`, rows),
    rows = length(rows),
    batches = Filter(function(batch) length(batch$rows) > 0L, batches)
  )
  routed <- add_linear_predictors(routed, fit, 1L)
  missed <- gap_variance(routed, expected_columns(routed, routed$linear)[[1L]])
  max(variance - stats::weighted.mean(missed, weights[rows]), 0.01 * variance)
}

#' What the errors of a Cox model's baseline hazard need, from the first completed data set
#'
#' The log of a row's cumulative hazard H has the variance v + (x - a)' V (x - a), where V is that of the slopes, v is
#' the sum of the squared steps of H over H squared, and a is the mean of the design over the risk sets, weighted by
#' those steps.
#'
#' @param baselines What `baseline_hazards()` has found.
#' @return The same, each with `errors`: a matrix of v and then a, with a row for each of its times.
#' @noRd
add_baseline_errors <- function(baselines, fit) {
  problem <- training_problem(fit$imputation, fit$blueprint)
  analysis <- problem$analysis
  routed <- add_linear_predictors(list(model = problem, columns = problem$columns), fit, 1L)
  nodes <- c(routed$linear, analysis$design, if (analysis$strata > 0L) analysis$strata)
  values <- design_values(fit$imputation, routed$model, nodes)
  column <- function(k, otherwise) if (k > 0L) problem$columns[[k]] else rep(otherwise, problem$rows)
  time <- column(analysis$response)
  weights <- column(analysis$weights, 1)
  failed <- column(analysis$cause) == 1 & weights > 0
  entry <- column(analysis$entry, -Inf)
  design <- values[, 1L + seq_along(analysis$design), drop = FALSE] - rep(fit$centres, each = problem$rows)
  risks <- weights * exp(values[, 1L]) * cbind(1, design)
  strata <- split(seq_len(problem$rows), if (analysis$strata > 0L) as.integer(values[, length(nodes)]) else 1L)
  cumulate <- function(x) apply(rbind(0, x), 2L, cumsum)
  add_errors <- function(baseline, rows) {
    events <- rows[failed[rows]]
    events <- events[order(time[events])]
    baseline$errors <- matrix(0, length(baseline$time), ncol(risks))
    if (length(events) == 0L) {
      return(baseline)
    }
    later <- function(times) {
      sorted <- rows[order(-times[rows])]
      cumulate(risks[sorted, , drop = FALSE])[1L + findInterval(-time[events], -times[sorted]), , drop = FALSE]
    }
    at_risk <- later(time) - later(entry)
    step <- weights[events] / at_risk[, 1L]
    sums <- cumulate(step * cbind(1, step, at_risk[, -1L, drop = FALSE] / at_risk[, 1L]))
    sums <- sums[1L + pmax(1L, findInterval(baseline$time, time[events])), , drop = FALSE]
    baseline$errors[] <- cbind(sums[, 2L] / sums[, 1L], sums[, -(1:2), drop = FALSE]) / sums[, 1L]
    baseline
  }
  Map(add_errors, baselines, strata[names(baselines)])
}

#' @return A matrix with, for each new row, that row of its stratum's `errors` which holds at `time`.
#' @noRd
baseline_errors_at <- function(routed, fit, time) {
  strata <- rep(1, routed$rows)
  if (!is.null(routed$stratum)) {
    strata <- c(core_evaluate(routed$model$program, routed$columns, routed$rows, routed$stratum))
  }
  if (anyNA(strata)) {
    name <- fit$blueprint$table$name[node_variables(fit$blueprint, routed$stratum)]
    refuse(
      "unsupported",
      "An interval for survival needs the stratum, and {.var {name}} {?has/have} gaps.",
      column = name
    )
  }
  errors <- lapply(fit$baseline, function(own) rbind(0, own$errors)[1L + findInterval(time, own$time), ])
  do.call(rbind, errors)[match(strata, as.double(names(errors))), , drop = FALSE]
}
