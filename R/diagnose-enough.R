#' How many imputations are enough?
#'
#' Another seed would give other estimates and other standard errors. This says by how much, and how many
#' imputations would keep both changes within limits.
#'
#' Let `B` be the variance of an estimate between imputations, `W` its mean variance within them, and
#' `f = B / (W + B)` the fraction of missing information. With `m` imputations:
#'
#' * the Monte Carlo error of the estimate is `sqrt(f / m)` of its standard error;
#' * the standard error has a coefficient of variation of `f / sqrt(2 * (m - 1))`.
#'
#' `B` is itself estimated, and poorly from few imputations. So `needed` takes its upper 80% confidence limit, and
#' may fall when you ask again after imputing more.
#'
#' @param x A stochastic imputation, or a pooled fit from [fit_analysis()] or [pool_fits()].
#' @param estimate_error The largest Monte Carlo error to accept in an estimate, as a share of its standard error.
#' @param std_error_error The largest coefficient of variation to accept in a standard error.
#' @return A data frame of class `congenial_enough`, with a row for each `term`: the fraction of missing
#'   information `fmi`, as in [`summary()`][congenial_pool]; the present `estimate_error` and `std_error_error`;
#'   and the number of imputations `needed`. It prints with the advice.
#' @examples
#' imp <- impute_stochastic(Temp ~ Ozone + Solar.R + Wind, airquality, m = 5, seed = 1)
#' imputations_needed(imp)
#' @export
imputations_needed <- function(x, estimate_error = 0.1, std_error_error = 0.05) {
  check_fraction(estimate_error)
  check_fraction(std_error_error)
  if (!inherits(check_given(x), c("congenial_imputation", "congenial_pool"))) {
    refuse_argument(x, "x", "an imputation or a pooled fit")
  }
  m <- check_version(x)$m
  if (x$kind == "deterministic") {
    refuse("argument", "A deterministic imputation has no Monte Carlo error: one fill is all there is.", argument = "x")
  }
  if (m < 2L) {
    refuse(
      "argument",
      c("One imputation cannot show how much another would differ.", i = "Start with {.code m = 20}."),
      argument = "x"
    )
  }
  fit <- if (inherits(x, "congenial_pool")) x else fit_analysis(x)
  between <- unname(diag(fit$between))
  within <- unname(diag(fit$within))
  fraction <- function(between) ifelse(between == 0, 0, between / (within + between))
  high <- fraction(between * (m - 1) / stats::qchisq(0.2, m - 1))
  table <- list(
    term = names(fit$estimate),
    fmi = unname(fit$fmi),
    estimate_error = sqrt(fraction(between) / m),
    std_error_error = fraction(between) / sqrt(2 * (m - 1)),
    needed = ceiling(pmax(2, high / estimate_error^2, 1 + (high / std_error_error)^2 / 2))
  )
  structure(new_table(lapply(table, `[`, fit$is_coefficient), "congenial_enough"), m = m)
}

#' @export
print.congenial_enough <- function(x, ...) {
  m <- attr(x, "m", exact = TRUE)
  print(as.data.frame(x), digits = 2L, row.names = FALSE)
  if (!is.null(m) && !is.null(x$term) && any(is.finite(x$needed))) {
    worst <- which.max(x$needed)
    advice <- if (x$needed[worst] <= m) {
      sprintf("The %d imputations are enough for every term.", m)
    } else {
      sprintf("The %d imputations are too few: use m = %.0f, which %s needs.", m, x$needed[worst], x$term[worst])
    }
    write_paragraphs(advice, before = "\n")
  }
  invisible(x)
}
