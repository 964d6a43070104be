#' One analysis under six ways to handle its gaps
#'
#' Fits the analysis after deterministic and after stochastic imputation, each without and with the outcome, then on
#' the complete cases, and after filling with the mean. It shows how much the choice matters in your data. It is not
#' a way to choose: for slopes, report stochastic imputation with the outcome.
#'
#' All six fits use the same knots, centres and contrasts, so their coefficients mean the same. The complete cases are
#' the rows with no gap in the analysis; gaps in auxiliary variables do not count. Mean filling gives a number its
#' observed mean and a category its commonest level, and its standard errors treat those fills as data. If there are
#' too few complete cases, or a term cannot be computed at the mean, those rows of the result are `NA`, with a warning.
#'
#' In a linear model with one predictor, the slope is `covariance / variance`: exactly, or for stochastic imputation
#' nearly. [expected_slopes()] gives all three in closed form, and `vignette("outcome")` explains them.
#'
#' @inheritParams impute_stochastic
#' @param formula The analysis, as for [impute_stochastic()]. It needs an outcome and a predictor.
#' @param method,by,bounds,weights Passed to both [impute_deterministic()] and [impute_stochastic()].
#' @return A data frame of class `congenial_comparison`, with `print()` and [plot()][plot.congenial_comparison]
#'   methods. It has a row for each of the six fits and each coefficient but the intercept:
#' * `approach`: `"deterministic"`, `"stochastic"`, `"complete_case"` or `"mean"`.
#' * `use_outcome`: whether the outcome was used to fill the gaps.
#' * `term`, `estimate` and `std.error`, as from [fit_analysis()].
#' * `variance` of the term's column of the design, and its `covariance` with the outcome, averaged over the
#'   imputations and weighted by any `weights`. A binary outcome counts as 0 and 1. For a survival outcome the
#'   covariance is `NA`.
#' @examples
#' comparison <- compare_imputations(Temp ~ Ozone, airquality, auxiliary = ~Solar.R, seed = 1)
#' comparison
#' plot(comparison)
#' @export
compare_imputations <- function(
  formula,
  data,
  family = NULL,
  auxiliary = NULL,
  m = 20,
  method = NULL,
  by = NULL,
  bounds = NULL,
  weights = NULL,
  seed = NULL,
  threads = NULL
) {
  check_formula(formula, sides = 2L)
  check_data(data)
  m <- check_whole(m, min = 2L, max = 100000L)
  impute <- function(imputer, ...) {
    imputer(
      formula,
      data,
      family,
      auxiliary,
      method = method,
      by = by,
      bounds = bounds,
      weights = weights,
      threads = threads,
      ...
    )
  }
  plain <- impute(impute_deterministic)
  if (length(plain$blueprint$analysis$design) == 0L) {
    refuse("formula", "The formula has no predictor, so there is no slope to compare.", argument = "formula")
  }
  draw <- function(use_outcome) impute(impute_stochastic, use_outcome = use_outcome, m = m)
  drawn <- with_optional_seed(seed, lapply(c(FALSE, TRUE), draw))
  compare <- function(imputation) compared_slopes(fit_analysis(imputation, threads = threads))
  first <- fit_analysis(plain, threads = threads)
  slopes <- c(
    list(compared_slopes(first)),
    lapply(c(list(impute(impute_deterministic, use_outcome = TRUE)), drawn), compare)
  )
  complete <- complete_rows(plain)
  # In the complete cases only auxiliary variables are filled, which the analysis does not read.
  filled <- mean_filled_columns(plain)
  without_model <- function(rows, way) {
    give_up <- function(cause) {
      caution("comparison", c("The analysis cannot be fitted to the {length(rows)} {way} rows.", x = "{cause}"))
      replace(slopes[[1L]], -1L, list(NA_real_ * slopes[[1L]]$estimate))
    }
    if (length(rows) <= length(coef(first))) {
      return(give_up("There must be more rows than coefficients."))
    }
    given <- with_given_columns(plain, filled, rows)
    if (length(complete_rows(given)) < length(rows)) {
      return(give_up("A term cannot be computed at the mean."))
    }
    tryCatch(compare(given), congenial_error = function(error) give_up(conditionMessage(error)))
  }
  slopes[5:6] <- list(without_model(complete, "complete"), without_model(seq_along(filled[[1L]]), "mean-filled"))

  ways <- lapply(compared_ways[c("approach", "use_outcome")], rep, each = length(slopes[[1L]]$term))
  structure(
    new_table(c(ways, do.call(Map, c(c, slopes))), "congenial_comparison"),
    analysis = list(formula = deparse1(formula), rows = nrow(data), complete = length(complete), doubts = first$doubts)
  )
}

compared_ways <- data.frame(
  approach = c("deterministic", "deterministic", "stochastic", "stochastic", "complete_case", "mean"),
  use_outcome = c(FALSE, TRUE, FALSE, TRUE, FALSE, FALSE),
  label = c(
    "deterministic, no outcome",
    "deterministic, with outcome",
    "stochastic, no outcome",
    "stochastic, with outcome",
    "complete cases",
    "mean filling"
  )
)

#' @param fit A `congenial_fit`.
#' @return A list of the columns from `term` on.
#' @noRd
compared_slopes <- function(fit) {
  imputation <- fit$imputation
  analysis <- fit$blueprint$analysis
  problem <- training_problem(imputation)
  weights <- if (analysis$weights > 0L) problem$columns[[analysis$weights]] else rep(1, problem$rows)
  weights <- weights / sum(weights)
  moments <- function(number) {
    values <- design_values(imputation, problem, c(analysis$design, analysis$response), number)
    values <- values - tcrossprod(rep(1, nrow(values)), crossprod(values, weights))
    cbind(crossprod(values * values, weights), crossprod(values, weights * values[, ncol(values)]))
  }
  sums <- Reduce(`+`, lapply(seq_len(imputation$m), moments))
  average <- sums[-nrow(sums), , drop = FALSE] / (imputation$m * (1 - sum(weights^2)))
  if (!is.null(fit$events)) {
    average[, 2L] <- NA
  }
  slope <- fit$terms$assign > 0L
  list(
    term = names(coef(fit))[slope],
    estimate = unname(coef(fit))[slope],
    std.error = sqrt(diag(vcov(fit), names = FALSE))[slope],
    variance = rep(average[, 1L], analysis$causes),
    covariance = rep(average[, 2L], analysis$causes)
  )
}

#' The rows of a deterministic imputation, which all have an outcome, where every term is known
#' @noRd
complete_rows <- function(imputation) {
  problem <- training_problem(imputation)
  analysis <- imputation$blueprint$analysis
  nodes <- c(analysis$design, analysis$offset, analysis$strata)
  which(stats::complete.cases(core_evaluate(problem$program, problem$columns, problem$rows, nodes[nodes > 0L])))
}

mean_filled_columns <- function(imputation) {
  fill <- function(column, gaps, categorical) {
    if (length(gaps) > 0L) {
      seen <- column[-gaps]
      levels <- if (categorical) sort(unique(seen))
      column[gaps] <- if (categorical) levels[which.max(tabulate(match(seen, levels)))] else mean(seen)
    }
    column
  }
  Map(fill, training_columns(imputation), imputation$gaps, imputation$blueprint$table$categorical)
}

#' An imputation with nothing to fill, which keeps the blueprint and so the meaning of each coefficient
#' @param columns List of encoded columns, without gaps.
#' @param rows Integer vector, the rows of `columns` to keep.
#' @noRd
with_given_columns <- function(imputation, columns, rows) {
  imputation$columns <- lapply(columns, `[`, rows)
  imputation$summaries <- core_summarise(imputation$columns, length(rows))
  imputation$rows <- data_rows(imputation, rows)
  imputation$gaps <- imputation$fills <- vector("list", length(columns))
  imputation
}
