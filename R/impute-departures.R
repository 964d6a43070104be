# The variables of an analysis whose draws do not follow the analysis model, and what comes of that.

#' The incomplete variables of the analysis, by how a stochastic imputation that uses the outcome drew them
#' @return A list of vectors of names: filled by the `mean`; from a formula that is `blind` to the outcome, or from
#'   another own `formula`; by a `user`'s function; those that define the `strata`; and the `rest`.
#' @noRd
sort_draws <- function(imputation) {
  blueprint <- imputation$blueprint
  table <- blueprint$table
  strata <- blueprint$analysis$strata
  k <- which(lengths(imputation$gaps) > 0L & lengths(table$levels) != 1L)
  k <- k[table$role[k] %in% roles[c("predictor", "outcome")]]
  kinds <- cbind(
    mean = table$method[k] == "mean",
    blind = lacks_outcome(imputation, k),
    user = table$method[k] == "user",
    formula = !vapply(table$custom[k], is.null, NA),
    strata = imputation$compatible & k %in% node_variables(blueprint, strata[strata > 0L]),
    rest = rep(TRUE, length(k))
  )
  split(table$name[k], factor(max.col(kinds, "first"), seq_len(ncol(kinds)), colnames(kinds)))
}

#' Whether variables were drawn from formulas in `models` that lack the outcome, which the imputation was to use
#' @param variables Integer vector.
#' @noRd
lacks_outcome <- function(imputation, variables) {
  blueprint <- imputation$blueprint
  table <- blueprint$table
  # The time of entry is derived too, but is no outcome.
  outcome <- which(table$derived & table$role != roles[["predictor"]])
  lacks <- function(k) {
    !is.null(table$custom[[k]]) && !any(c(k, node_variables(blueprint, table$custom[[k]])) %in% outcome)
  }
  applies <- imputation$kind == "stochastic" && imputation$use_outcome && !is.null(blueprint$outcome)
  applies & table$method[variables] != "mean" & vapply(variables, lacks, NA)
}

#' @param draws What `sort_draws()` returns.
#' @return A list of two vectors of sentences: on the draws that bias the slopes, and on those that may.
#' @noRd
describe_departures <- function(draws, imputation) {
  list(
    biased = c(mean_doubt(draws$mean), blind_doubt(draws$blind, imputation$blueprint$analysis)),
    unsure = c(
      sprintf(
        paste(
          "The draws of %s came from a separately specified regression, not from the analysis model,",
          "so the slopes are biased unless the two agree."
        ),
        in_words(draws$formula)
      ),
      sprintf(
        paste(
          "The draws of %s came from a supplied function, as in classic chained equations, not from the analysis",
          "model, so the slopes are biased unless the two agree."
        ),
        in_words(draws$user)
      ),
      sprintf("%s defines the strata, so it was imputed as in classic chained equations.", draws$strata)
    )
  )
}

#' @param names Character vector of variables. If it is empty, so is the result.
#' @noRd
mean_doubt <- function(names) {
  sprintf("Filling %s with the mean ignores the other variables, which biases the slopes.", in_words(names))
}

blind_doubt <- function(names, analysis) {
  sprintf("The outcome was left out of the formula for %s, so %s.", in_words(names), slope_bias(analysis, FALSE))
}
