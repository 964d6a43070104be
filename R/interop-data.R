#' Use an imputation or a fit in other packages
#'
#' None of these packages is needed to install this one.
#'
#' | package | call | |
#' |---|---|---|
#' | mice | [as_mids()], [from_mids()] | |
#' | tidyr, mice | `complete(imp, 2)` | as [completed()], with `"all"` and `"long"` |
#' | mitools, survey | `svydesign(data = as_imputation_list(imp))` | pool with [pool_fits()] or `MIcombine()` |
#' | broom | `tidy(fit)`, `glance(fit)` | see [pooled fits][congenial_pool] |
#' | modelsummary | `modelsummary(fit)` | |
#' | gtsummary | `tbl_regression(fit)` | counts by level, as from `add_n()`, are those of the first data set |
#' | emmeans | `emmeans(fit, ~ group)` | each mean and contrast has its own pooled degrees of freedom |
#' | marginaleffects | `avg_slopes(fit)`, [pool_effects()] | likewise |
#' | recipes | [step_impute_congenial()] | fills predictors without the outcome |
#'
#' For emmeans, a covariate is held at its mean over all the completed data sets. A Cox model's hazards are relative
#' to the mean of the design, an ordinal model's means are of its latent variable, and competing risks add
#' the factor `cause` to the grid.
#'
#' @param imputation The result of [impute_stochastic()].
#' @return `as_imputation_list()` gives mitools' `imputationList` of the completed data sets. Rows that were left out
#'   of the imputation are in them, with their gaps, so that a survey design stays whole.
#' @name congenial_interop
#' @examplesIf rlang::is_installed(c("mitools", "survey", "emmeans"))
#' imp <- impute_stochastic(Temp ~ Ozone + factor(Month), airquality, m = 5, seed = 1)
#' emmeans::emmeans(fit_analysis(imp), ~Month)
#'
#' design <- survey::svydesign(~Day, weights = ~1, data = as_imputation_list(imp))
#' pool_fits(with(design, survey::svymean(~Ozone)), df = 30)
#' @export
as_imputation_list <- function(imputation) {
  check_multiple(imputation, "mitools")
  check_installed("mitools")
  sets <- mitools::imputationList(lapply(completed(imputation, "all"), as.data.frame))
  sets$call <- match.call()
  sets
}

# mice exports tidyr's generic, and calls the argument `action`.
#' @exportS3Method tidyr::complete
complete.congenial_imputation <- function(data, action = NULL, ...) {
  check_dots_unused(...)
  completed(data, action)
}

#' The cells that were imputed, as they stand in the completed data sets
#' @param columns Character vector of columns.
#' @return A list named by those that were imputed. Each has the cells' `rows`, and a list of `m` vectors of `values`.
#' @noRd
imputed_cells <- function(imputation, columns) {
  data <- imputation$data
  first <- filled_columns(imputation, 1L, data)
  names <- intersect(names(first), columns)
  rows <- sapply(names, function(name) which(is_gap(data[[name]]) & !is_gap(first[[name]])), simplify = FALSE)
  sets <- lapply(seq_len(imputation$m), function(number) {
    Map(`[`, filled_columns(imputation, number, data)[names], rows)
  })
  sapply(names, function(name) list(rows = rows[[name]], values = lapply(sets, `[[`, name)), simplify = FALSE)
}
