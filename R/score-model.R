#' How well a model predicts test rows
#'
#' Predicts each row without its outcome, as [`predict()`][predict.congenial_fit] does, and then compares. Rows
#' without the outcome are not scored. If the analysis has weights and `test` has their column, the metrics are
#' weighted.
#'
#' @section Metrics:
#' | outcome | `metric` | meaning |
#' |---|---|---|
#' | numbers and counts | `rmse`, `mae` | root mean squared error and mean absolute error |
#' | | `r_squared` | one less the mean squared error over the variance of the test outcomes |
#' | two values | `auc` | the chance that a case has a higher risk than a non-case; ties count half |
#' | | `brier` | mean squared error of the risk |
#' | | `calibration_intercept` | of a logistic regression with the logit of the risk as an offset; ideally 0 |
#' | | `calibration_slope` | of a logistic regression on the logit of the risk; ideally 1 |
#' | ordinal | `concordance` | of the linear predictor with the outcome |
#' | | `brier` | averaged over the thresholds, which is the ranked probability score |
#' | survival | `concordance` | Harrell's, of the linear predictor, among rows of the same stratum |
#' | competing risks | `concordance_<cause>` | the same for each cause, with the others as censoring |
#'
#' A metric that the rows do not define, such as the AUC where all have the same outcome, is `NA`.
#'
#' @param fit The result of [fit_analysis()], or of [for_deployment()] on one.
#' @param test A data frame with the outcome and every predictor. Gaps are allowed.
#' @inheritParams predict.congenial_fit
#' @return A data frame with the columns `metric` and `estimate`.
#' @seealso [validate_model()] where there are no separate test rows.
#' @examples
#' odd <- seq(1, 153, 2)
#' fit <- fit_analysis(impute_deterministic(Temp > 80 ~ Ozone + Wind, airquality[odd, ]))
#' score_model(fit, airquality[-odd, ])
#' @export
score_model <- function(fit, test, available = NULL) {
  if (!inherits(fit, c("congenial_fit", "congenial_deployed")) || is.null(fit$family)) {
    refuse_argument(fit, "fit", "the result of fit_analysis(), or of for_deployment() on one")
  }
  check_data(test)
  observed <- observed_outcomes(check_version(fit), test)
  scores <- score_predictions(fit$family, observed, predict_for_scores(fit, test, available))
  new_table(list(metric = names(scores), estimate = unname(scores)), "congenial_scores")
}

#' @export
print.congenial_scores <- function(x, digits = 3L, ...) {
  # Errors are in the outcome's units, which may be tiny. The other metrics have none.
  has_units <- (x[["metric"]] %||% character(nrow(x))) %in% c("rmse", "mae")
  shown <- lapply(x, function(values) {
    if (!is.double(values)) {
      return(as.character(values))
    }
    in_units <- vapply(values, format, "", digits = digits + 1L, scientific = FALSE)
    ifelse(has_units, in_units, sprintf("%.*f", digits, round(values, digits) + 0))
  })
  write_columns(shown, left = "metric")
  invisible(x)
}

#' What the metrics need of each row
#' @param outcome The outcome whose levels or causes the columns follow. A fit to part of the rows may lack some.
#' @return A matrix. Its first column is the `stratum`, within which rows are ranked.
#' @noRd
predict_for_scores <- function(fit, data, available, outcome = fit$blueprint$outcome) {
  predicted <- function(...) unname(predict.congenial_fit(fit, data, ..., available = available))
  stratum <- rep(1, nrow(data))
  blueprint <- fit$blueprint
  if (blueprint$analysis$strata > 0L) {
    columns <- encode_newdata(data, blueprint, find_plan(fit, available)$readable)
    program <- runnable_program(blueprint$program, blueprint$table)
    stratum <- c(core_evaluate(program, columns, nrow(data), blueprint$analysis$strata))
    stratum[is.na(stratum)] <- 0
  }
  values <- if (!is.null(outcome$causes)) {
    links <- lapply(outcome$causes, function(cause) predicted(type = "link", cause = cause))
    do.call(cbind, stats::setNames(links, outcome$causes))
  } else if (fit$family == "ordinal") {
    labels <- function(outcome) as.character(decode_column(outcome$levels, outcome$codec))
    places <- match(labels(blueprint$outcome), labels(outcome))
    cbind(predicted(type = "link"), predicted() %*% outer(places, seq_along(outcome$levels)[-1L], `<`))
  } else {
    predicted()
  }
  cbind(stratum, values)
}

#' @param observed What `observed_outcomes()` returns.
#' @param predicted What `predict_for_scores()` returns, for the same rows.
#' @return A named numeric vector.
#' @noRd
score_predictions <- function(family, observed, predicted) {
  scored <- observed$weight > 0 & !is.na(predicted[, 1L])
  observed <- take_rows(observed, scored)
  stratum <- predicted[scored, 1L]
  values <- predicted[scored, -1L, drop = FALSE]
  y <- observed$y
  weight <- observed$weight / mean(observed$weight)
  average <- function(x) mean(weight * x)
  error <- y - values[, 1L]
  scores <- switch(
    family,
    binomial = c(
      auc = area_under_curve(y, values[, 1L], weight, stratum),
      brier = average(error^2),
      calibration(y, values[, 1L], weight)
    ),
    ordinal = c(
      concordance = concordance(y, values[, 1L], weight, stratum),
      brier = average((outer(y, seq_len(ncol(values) - 1L), `<`) - values[, -1L])^2)
    ),
    cox = ,
    weibull = stats::setNames(
      vapply(seq_len(ncol(values)), FUN.VALUE = 1, function(cause) {
        times <- do.call(
          survival::Surv,
          unname(c(observed[intersect(c("entry", "time"), names(observed))], list(y == cause)))
        )
        concordance(times, if (family == "cox") -values[, cause] else values[, cause], weight, stratum)
      }),
      if (ncol(values) == 1L) "concordance" else paste0("concordance_", colnames(values))
    ),
    c(
      rmse = sqrt(average(error^2)),
      mae = average(abs(error)),
      r_squared = if (any(y != y[1L])) 1 - average(error^2) / average((y - average(y))^2) else NA
    )
  )
  replace(scores, !is.finite(scores), NA)
}

# The same as concordance(), without the second that it takes to load survival.
area_under_curve <- function(y, risk, weight, stratum) {
  pairs <- vapply(split(seq_along(y), stratum), FUN.VALUE = c(1, 1), function(rows) {
    sums <- rowsum(weight[rows] * cbind(y[rows], 1 - y[rows]), risk[rows])
    c(sum(sums[, 1L] * (cumsum(sums[, 2L]) - sums[, 2L] / 2)), prod(colSums(sums)))
  })
  sum(pairs[1L, ]) / sum(pairs[2L, ])
}

#' @param y Numeric vector or `Surv` object, which should rise with `x`.
#' @noRd
concordance <- function(y, x, weight, stratum) {
  pairs <- vapply(split(seq_along(x), stratum), FUN.VALUE = c(1, 1), function(rows) {
    if (length(rows) < 2L || (inherits(y, "Surv") && !any(y[rows, ncol(y)] == 1))) {
      return(c(0, 0))
    }
    count <- c(survival::concordancefit(y[rows], x[rows], weights = weight[rows])$count)
    c(count[[1L]] + count[[3L]] / 2, sum(count[1:3]))
  })
  sum(pairs[1L, ]) / sum(pairs[2L, ])
}

calibration <- function(y, risk, weight) {
  logit <- stats::qlogis(pmin(pmax(risk, 1e-15), 1 - 1e-15))
  # The root of the score, which falls as the intercept rises.
  intercept <- function() {
    score <- function(shift) sum(weight * (y - stats::plogis(logit + shift)))
    stats::uniroot(score, c(-1, 1), extendInt = "downX", tol = 1e-10)$root
  }
  slope <- function() {
    suppressWarnings(stats::glm.fit(cbind(1, logit), y, weight, family = stats::quasibinomial()))$coefficients[[2L]]
  }
  both <- any(y != y[1L])
  # Where the risks separate the outcomes, the slope has no finite estimate.
  overlap <- both && min(logit[y == 1]) < max(logit[y == 0]) && min(logit[y == 0]) < max(logit[y == 1])
  c(calibration_intercept = if (both) intercept() else NA, calibration_slope = if (overlap) slope() else NA)
}
