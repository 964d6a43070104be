#' Pool marginal effects, such as a risk difference
#'
#' Calls a function of marginaleffects on each completed data set, with that data set's own fit and rows, and pools
#' the results by Rubin's rules. Each result gets its own degrees of freedom, by Barnard and Rubin (1999).
#'
#' `marginaleffects::avg_slopes(fit)`, `avg_comparisons(fit)` and `avg_predictions(fit)` also work directly, if mice is
#' installed, and pool as they do for mice's fits. But marginaleffects pools only the table: `vcov()` and
#' `hypotheses()` of its result have the first data set's standard errors, which are too small. `pool_effects()` pools
#' the whole covariance, and also takes `hypotheses` as its `effect` and `datagrid()` in `newdata`.
#'
#' A ratio is best pooled as its log: ask for `comparison = "lnratioavg"`, and pass `exponentiate = TRUE` to `tidy()`.
#'
#' @param fit The result of [pool_fits()], or that of [fit_analysis()] for a stochastic imputation and a linear,
#'   logistic or count model.
#' @param effect A function such as `marginaleffects::avg_comparisons`, `avg_slopes` or `avg_predictions`.
#' @param ... Its further arguments, such as `variables` and `by`. It must give the same rows in every data set.
#'   Averages are unweighted unless `wts` names the column of weights.
#' @return A list of class `congenial_pool`, with a coefficient for each effect; see its [methods][congenial_pool].
#' @examplesIf rlang::is_installed("marginaleffects")
#' imp <- impute_stochastic(I(Temp > 80) ~ Ozone + Wind, airquality, m = 5, seed = 1)
#' summary(pool_effects(fit_analysis(imp), marginaleffects::avg_comparisons,
#'   variables = list(Ozone = 10)))
#' @export
pool_effects <- function(fit, effect, ...) {
  check_pool(fit)
  check_installed("marginaleffects")
  if (!is.function(effect)) {
    refuse_argument(effect, "effect", "a function such as marginaleffects::avg_comparisons")
  }
  if ("transform" %in% ...names()) {
    refuse(
      "argument",
      "Effects are pooled before any {.arg transform}: apply it to the result.",
      argument = "transform"
    )
  }
  check_has_effects(fit)
  local_single_class()
  results <- lapply(seq_len(fit$m), function(number) {
    result <- effect(single_fit(number, fit), ...)
    list(estimate = stats::setNames(result$estimate, effect_labels(result)), covariance = stats::vcov(result))
  })
  estimates <- lapply(results, `[[`, "estimate")
  labels <- names(estimates[[1L]])
  if (!all(vapply(estimates, function(estimate) identical(names(estimate), labels), NA))) {
    refuse(
      "pool",
      c("The effects are not the same in every completed data set.", i = "Give the values to compare as numbers.")
    )
  }
  within <- Reduce(`+`, lapply(results, `[[`, "covariance")) / fit$m
  about <- list(
    version = format_version,
    is_coefficient = rep(TRUE, length(labels)),
    nobs = fit$nobs,
    formula = fit$formula,
    terms = list(labels = labels, assign = seq_along(labels)),
    kind = fit$kind,
    m = fit$m,
    doubts = fit$doubts
  )
  pooled <- pool_estimates(do.call(cbind, estimates), within, fit$complete_df)
  structure(c(pooled, about), class = c("congenial_effects", "congenial_pool"))
}

#' @param result What a function of marginaleffects returns. The columns before `estimate` say what each row is.
#' @noRd
effect_labels <- function(result) {
  keys <- as.list(result)[seq_len(match("estimate", names(result)) - 1L)]
  own <- grepl("^(term|contrast|hypothesis)", names(keys))
  keys[!own] <- Map(paste, names(keys)[!own], "=", keys[!own])
  if (length(keys) == 0L) {
    keys <- list(rep("estimate", nrow(result)))
  }
  make.unique(do.call(paste, c(unname(keys), sep = ", ")))
}
