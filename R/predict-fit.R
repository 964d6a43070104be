#' Predict from a fitted analysis, with gaps allowed
#'
#' The outcome columns of `newdata` are never read. A row's prediction depends on that row alone: not on the other
#' rows, their order, or the random stream.
#'
#' A fit to a stochastic imputation averages its prediction over the distribution of the missing predictors, by
#' numerical integration. A fit to a deterministic imputation uses the expected design, as it did in training.
#'
#' Intervals use the t distribution on the link scale. They include the uncertainty of the coefficients and of the
#' missing predictors, so a row with gaps has a wider one, and for survival that of the baseline hazard. They take the
#' models of the missing predictors as known. The slopes of a deterministic fit are biased unless the model is linear,
#' so there its confidence intervals cover too seldom: use a stochastic imputation for those.
#'
#' With competing risks there are no intervals for survival or incidence, only for `"response"` and `"link"`. For a
#' curve, bootstrap the imputation and the fit together.
#'
#' A Cox model's baseline hazard is kept at up to 200 times in each stratum: exactly if there are no more event times
#' than that, and otherwise with straight lines between them. It stays flat after the last event. With delayed entry,
#' survival is counted from time zero.
#'
#' An aliased coefficient counts as zero. A warning of class `congenial_warning_inestimable` names the `rows` whose
#' prediction depends on that choice, such as those in a cell of an interaction that no training row was in.
#'
#' To a sub-model, the predictors that it drops are auxiliary variables.
#'
#' @param object The result of [fit_analysis()].
#' @param newdata A data frame with every predictor, or `NULL` for the training data, whose outcome is then not
#'   used either.
#' @param type
#' * `"response"`: the mean or risk. For a Cox model the hazard relative to the mean of the training design, for a
#'   Weibull model the characteristic time, as from `survreg()`, and for an ordinal model the chance of each level.
#' * `"link"`: the linear predictor.
#' * `"survival"`: the chance of no event by each of `times`.
#' * `"incidence"`: the chance of an event of `cause` by each of `times`.
#' @param times Numeric vector. An `interval` needs a single time.
#' @param cause For competing risks, the name or number of a cause. `type = "incidence"` needs it. For `"response"` and
#'   `"link"` the default is the first.
#' @param interval `"confidence"` for an interval around the value that the row would be given were all its
#'   predictors known, or for a linear model `"prediction"` for one around its outcome.
#' @param level Number between 0 and 1.
#' @param available A one-sided formula of the auxiliary variables that are known when a prediction is made. The
#'   others may have been measured after the outcome, so they are not read.
#' @param ... Not used.
#' @return A numeric vector with an element for each row. It is a matrix for several `times`, for the levels of an
#'   ordinal model, and, with the columns `fit`, `lwr` and `upr`, for intervals.
#' @examples
#' imp <- impute_stochastic(Temp ~ Ozone + Wind, airquality[1:100, ], seed = 1)
#' predict(fit_analysis(imp), airquality[101:104, ], interval = "prediction")
#'
#' cox <- impute_stochastic(Surv(time, status == 2) ~ age + log(bili) + log(chol),
#'   survival::pbc, seed = 1)
#' predict(fit_analysis(cox), data.frame(age = 50, bili = c(1, NA), chol = NA),
#'   type = "survival", times = 1826)
#' @export
predict.congenial_fit <- function(
  object,
  newdata = NULL,
  type = c("response", "link", "survival", "incidence"),
  times = NULL,
  cause = NULL,
  interval = c("none", "confidence", "prediction"),
  level = 0.95,
  available = NULL,
  ...
) {
  check_dots_unused(...)
  newdata <- newdata %||% object$imputation$data
  routed <- route_rows(object, newdata, available)
  fit <- unclass(object)
  analysis <- fit$blueprint$analysis
  type <- check_choice(type, c("response", "link", "survival", "incidence"))
  interval <- check_choice(interval, c("none", "confidence", "prediction"))
  check_prediction(fit, type, times, interval)
  cause <- check_cause(cause, fit$blueprint$outcome$causes, type)
  timed <- !is.null(times)
  routed <- add_linear_predictors(routed, fit, if (timed) seq_len(analysis$causes) else cause)
  if (timed && fit$family == "cox") {
    fit$baseline <- fit$baseline %||% baseline_hazards(object, with_errors = interval != "none")
    routed$stratum <- if (analysis$strata > 0L) analysis$strata
  }
  linear <- type == "link" || fit$family == "gaussian"
  transform <- if (linear) {
    function(values) values[[1L]]
  } else if (timed) {
    survival_function(fit, type, times, cause)
  } else {
    inverse_link(fit)
  }

  expected <- expected_columns(routed, c(routed$linear, routed$stratum))
  values <- transform(expected)
  averaged <- fit$kind == "stochastic" && !linear
  if (averaged || !is.null(routed$stratum)) {
    # A deterministic fit keeps its expected linear predictors, and averages over an unknown stratum alone.
    held <- if (!averaged) seq_along(routed$linear)
    values <- average_over_gaps(routed, values, function(points, rows) {
      transform(replace(points, held, lapply(expected[held], `[`, rows)))
    })
  }
  check_predicted(values, fit)
  if (anyNA(fit$estimate) && any(aliased_columns(fit))) {
    warn_of_inestimable(routed, object, available)
  }
  if (interval != "none") {
    margin <- prediction_margin(routed, fit, expected, cause, times, interval, check_fraction(level))
    ends <- lapply(c(-1, 1), function(side) c(transform(replace(expected, 1L, list(expected[[1L]] + side * margin)))))
    values <- cbind(fit = c(values), lwr = do.call(pmin, ends), upr = do.call(pmax, ends))
  }
  names <- as.character(attr(newdata, "row.names"))
  if (is.matrix(values) && ncol(values) > 1L) `rownames<-`(values, names) else `names<-`(c(values), names)
}

check_prediction <- function(object, type, times, interval) {
  timed <- type %in% c("survival", "incidence")
  if (timed && is.null(object$blueprint$outcome$causes)) {
    refuse_argument(type, "type", "\"response\" or \"link\" without a survival outcome")
  }
  if (timed && (!is.numeric(times) || length(times) == 0L || anyNA(times))) {
    refuse_argument(times, "times", "one or more numbers")
  }
  if (!timed && !is.null(times)) {
    refuse("argument", "{.arg times} needs {.code type = \"survival\"}.", argument = "times")
  }
  if (interval != "none") check_interval(object, type, times, interval)
}

check_interval <- function(object, type, times, interval) {
  if (interval == "prediction" && object$family != "gaussian") {
    refuse_argument(interval, "interval", "\"none\" or \"confidence\" for a model that is not linear")
  }
  if (!is.null(times) && object$blueprint$analysis$causes > 1L) {
    refuse(
      "unsupported",
      c(
        "With competing risks there are no intervals for survival or incidence.",
        i = "Bootstrap the imputation and the fit together. Or ask for one cause's {.code type = \"link\"}."
      ),
      argument = "interval"
    )
  }
  if (length(times) > 1L || (object$family == "ordinal" && type == "response")) {
    refuse(
      "unsupported",
      c(
        "Intervals are for one prediction in each row, from one linear predictor.",
        i = "Ask for one time, or for {.code type = \"link\"}."
      ),
      argument = "interval"
    )
  }
}

check_cause <- function(cause, causes, type) {
  if (is.null(cause)) {
    if (type == "incidence" && length(causes) > 1L) {
      refuse("argument", "The incidence needs a {.arg cause}: {.or {.val {causes}}}.", argument = "cause")
    }
    return(1L)
  }
  if (type == "survival" && length(causes) > 1L) {
    caution(
      "cause",
      c("Survival is from all causes, so {.arg cause} is not used.", i = "See {.code type = \"incidence\"}.")
    )
  }
  if (is.character(cause)) {
    return(match(check_choice(cause, causes %||% ""), causes))
  }
  number <- check_whole(cause, max = max(1L, length(causes)))
  if (match(as.character(number), causes, number) != number) {
    refuse(
      "argument",
      "{.arg cause} may be the name or the number of a cause. Give its name in quotes: {.or {.val {causes}}}.",
      argument = "cause"
    )
  }
  number
}

check_predicted <- function(values, fit) {
  if (anyNA(values)) {
    rows <- which(is.na(rowSums(as.matrix(values))))
    refuse(
      "domain",
      c(
        "{cli::qty(length(rows))}Row{?s} {rows} of {.arg newdata} cannot be predicted.",
        i = "A term cannot be computed there, whatever the gaps hold.",
        i = if (fit$blueprint$analysis$strata > 0L) "Or no training row was in the same stratum."
      ),
      rows = rows
    )
  }
}

#' The places, among a fit's parameters, of one cause's slopes
#' @noRd
slope_places <- function(fit, cause) {
  count <- length(fit$blueprint$analysis$design)
  which(fit$terms$assign > 0L)[(cause - 1L) * count + seq_len(count)]
}

#' Add to the routed rows' program a node for each cause's linear predictor, and list them as `linear`
#' @noRd
add_linear_predictors <- function(routed, fit, causes) {
  analysis <- fit$blueprint$analysis
  program <- routed$model$program
  estimate <- as.double(fit$estimate)
  estimate[is.na(estimate)] <- 0
  offset <- analysis$offset[analysis$offset > 0L]
  routed$linear <- length(routed$columns) + length(program$operation) + seq_along(causes)
  for (cause in causes) {
    slopes <- estimate[slope_places(fit, cause)]
    intercept <- if (fit$family == "cox") -sum(slopes * fit$centres) else sum(estimate[which(fit$terms$assign == 0L)])
    k <- length(program$operation) + 1L
    inputs <- c(analysis$design, offset)
    program$operation[k] <- if (length(inputs) > 0L) "combination" else "constant"
    program$inputs[[k]] <- inputs
    program$constants[[k]] <- c(slopes, rep(1, length(offset)), intercept)
  }
  routed$model$program <- program
  routed
}

#' The expectations of some nodes in every new row, as a list of vectors
#' @noRd
expected_columns <- function(routed, nodes) {
  open <- open_rows(routed)
  values <- if (length(open) < routed$rows) {
    core_evaluate(routed$model$program, routed$columns, routed$rows, nodes)
  } else {
    matrix(NA_real_, routed$rows, length(nodes))
  }
  if (length(open) > 0L) {
    values[open, ] <- over_batches(routed, core_expect, nodes)
  }
  lapply(seq_along(nodes), function(j) values[, j])
}

#' The mean over each row's gaps of a function of its linear predictors and any stratum
#' @param values Vector or matrix with the function's values in the complete rows.
#' @param integrand Function of a list of those nodes' values at some points, and of the row of each point. It is
#'   `NA` in a stratum that training did not have, and such points are left out.
#' @return A matrix with a row for each new row.
#' @noRd
average_over_gaps <- function(routed, values, integrand) {
  values <- as.matrix(values)
  nodes <- c(routed$linear, routed$stratum)
  detail <- if (length(routed$linear) == 1L) 2L else 3L
  for (batch in routed$batches) {
    # A row may have thousands of points.
    for (start in seq.int(1L, length(batch$rows), by = 500L)) {
      rows <- batch$rows[start:min(start + 499L, length(batch$rows))]
      points <- checked(core_describe(routed$model, batch$joint, routed$columns, rows, nodes, detail), character())
      at_points <- as.matrix(integrand(points$values, rows[points$row]))
      sum_of <- function(x) core_group_sums(x, points$weight, points$row, length(rows))
      usable <- !is.na(at_points[, 1L])
      at_points[!usable, ] <- 0
      total <- sum_of(as.double(usable))
      for (j in seq_len(ncol(values))) {
        values[rows, j] <- sum_of(at_points[, j]) / total
      }
    }
  }
  values
}

#' A function from a list that holds the linear predictor to the response
#' @noRd
inverse_link <- function(fit) {
  outcome <- fit$blueprint$outcome
  switch(
    fit$family,
    binomial = function(values) 1 / (1 + exp(-values[[1L]])),
    ordinal = function(values) {
      below <- 1 / (1 + exp(outer(values[[1L]], c(-Inf, unname(fit$estimate[!fit$is_coefficient]), Inf), `-`)))
      chances <- below[, -1L, drop = FALSE] - below[, -ncol(below), drop = FALSE]
      `colnames<-`(chances, as.character(decode_column(outcome$levels, outcome$codec)))
    },
    function(values) exp(values[[1L]])
  )
}
