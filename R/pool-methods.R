#' Methods for pooled fits
#'
#' For the results of [fit_analysis()] and [pool_fits()]. Intervals and tests use the t distribution, with the
#' degrees of freedom of Barnard and Rubin (1999).
#'
#' @param object,x A pooled fit.
#' @param parm Names or numbers of coefficients. The default is all.
#' @param level,conf.level Number between 0 and 1, the coverage of the intervals.
#' @param conf.int `TRUE` to add intervals.
#' @param exponentiate `TRUE` to report odds, rate or hazard ratios. The standard errors stay those of the logs.
#' @param digits Number of significant digits to print.
#' @param ... Not used.
#' @return `tidy()` gives a data frame with a row for each coefficient: `term`, `estimate`, `std.error`,
#'   `statistic`, `df`, `p.value`, the fraction of missing information `fmi`, the relative increase in variance
#'   `riv`, and `mc.error`, the standard error that comes from `m` being finite. `summary()` holds that table, with
#'   intervals, as `coefficients`, and one for thresholds and scales as `ancillary`. `glance()` gives a data frame of
#'   one row. `sigma()` is the geometric mean of the residual standard deviations of a linear [fit_analysis()], and
#'   otherwise `NA`. The others are as for [lm()].
#' @examples
#' imp <- impute_stochastic(I(Temp > 80) ~ Ozone + Wind, airquality, seed = 1)
#' fit <- fit_analysis(imp)
#' summary(fit, exponentiate = TRUE)
#' confint(fit)
#' glance(fit)
#' @name congenial_pool
NULL

#' @rdname congenial_pool
#' @export
coef.congenial_pool <- function(object, ...) object$estimate[object$is_coefficient]

#' @rdname congenial_pool
#' @export
vcov.congenial_pool <- function(object, ...) object$total[object$is_coefficient, object$is_coefficient, drop = FALSE]

#' @rdname congenial_pool
#' @export
nobs.congenial_pool <- function(object, ...) object$nobs

#' @rdname congenial_pool
#' @export
sigma.congenial_pool <- function(object, ...) unname(exp(object$estimate["log(sigma)"]))

#' @rdname congenial_pool
#' @export
formula.congenial_pool <- function(x, ...) x$formula

# The default methods would give NULL.
#' @export
residuals.congenial_pool <- function(object, ...) {
  refuse(
    "unsupported",
    c(
      "A pooled fit has no residuals or fitted values of its own.",
      i = "Use {.fn predict}, or take them from each fit of {.code with(imputation, lm(...))}."
    )
  )
}

#' @export
fitted.congenial_pool <- residuals.congenial_pool

#' @rdname congenial_pool
#' @export
confint.congenial_pool <- function(object, parm = NULL, level = 0.95, ...) {
  table <- pooled_table(object, check_fraction(level))
  warn_of_doubts(object)
  limits <- matrix(c(table$conf.low, table$conf.high), ncol = 2L, dimnames = list(table$term, interval_labels(level)))
  if (is.null(parm)) {
    return(limits)
  }
  if (!all(parm %in% if (is.character(parm)) table$term else seq_along(table$term))) {
    refuse_argument(parm, "parm", "names or numbers of coefficients")
  }
  limits[parm, , drop = FALSE]
}

interval_labels <- function(level) paste(signif(50 + c(-50, 50) * level, 4L), "%")

#' @param which Logical vector over the parameters.
#' @return A list of columns.
#' @noRd
pooled_table <- function(pooled, level, exponentiate = FALSE, which = pooled$is_coefficient) {
  estimate <- unname(pooled$estimate[which])
  error <- sqrt(diag(pooled$total, names = FALSE)[which])
  df <- pooled$df[which]
  margin <- stats::qt((1 + level) / 2, df) * error
  scale <- if (exponentiate) exp else identity
  list(
    term = names(pooled$estimate)[which],
    estimate = scale(estimate),
    std.error = error,
    statistic = estimate / error,
    df = df,
    p.value = 2 * stats::pt(-abs(estimate / error), df),
    conf.low = scale(estimate - margin),
    conf.high = scale(estimate + margin),
    fmi = pooled$fmi[which],
    riv = pooled$riv[which],
    mc.error = pooled$monte_carlo_error[which]
  )
}

#' @rdname congenial_pool
#' @export
tidy.congenial_pool <- function(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE, ...) {
  table <- pooled_table(x, check_fraction(conf.level), check_flag(exponentiate))
  if (!check_flag(conf.int)) {
    table[c("conf.low", "conf.high")] <- NULL
  }
  warn_of_doubts(x)
  new_table(table)
}

#' @rdname congenial_pool
#' @export
glance.congenial_pool <- function(x, ...) {
  fmi <- x$fmi[x$is_coefficient]
  row <- list(
    nobs = x$nobs,
    nevent = x$events,
    m = x$m,
    df.complete = x$complete_df,
    sigma = if ("log(sigma)" %in% names(x$estimate)) sigma(x),
    max.fmi = if (all(is.na(fmi))) NA_real_ else max(fmi, na.rm = TRUE)
  )
  new_table(row[lengths(row) > 0L])
}

#' @rdname congenial_pool
#' @export
summary.congenial_pool <- function(object, level = 0.95, exponentiate = FALSE, ...) {
  check_dots_unused(...)
  summary <- list(
    heading = describe_fit(object),
    level = check_fraction(level),
    kind = object$kind,
    estimate = if (check_flag(exponentiate)) {
      ratio_name(object) %||% "exp(estimate)"
    } else {
      "estimate"
    },
    coefficients = new_table(pooled_table(object, level, exponentiate)),
    ancillary = new_table(pooled_table(object, level, which = !object$is_coefficient)),
    notes = fit_notes(object)
  )
  structure(summary, class = "congenial_summary")
}
