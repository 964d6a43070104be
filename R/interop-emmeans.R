# emmeans asks for the predictors, and then for the linear functions of the coefficients at its grid of them.

#' @exportS3Method emmeans::recover_data
recover_data.congenial_pool <- function(object, data = NULL, ...) {
  if (!is.null(object$fits)) {
    sets <- lapply(object$fits, emmeans::recover_data, data = data, ...)
    return(if (is.character(sets[[1L]])) sets[[1L]] else do.call(rbind, sets))
  }
  terms <- analysis_terms(object)
  data <- data %||% stack_tables(lapply(seq_len(object$m), analysed_data, fit = object))
  weights <- object$blueprint$table$name[object$blueprint$analysis$weights]
  # emmeans takes the left-hand side for a transformation, which it is only in a linear model.
  formula <- if (object$family == "gaussian") object$formula else outcome ~ 1
  recovered <- emmeans::recover_data(call("fit_analysis", formula), terms, NULL, data = data, ...)
  if (length(weights) > 0L && is.data.frame(recovered)) {
    recovered[["(weights)"]] <- data[[weights]]
  }
  recovered
}

#' `rbind()`, without matching a factor's labels again for each table
#' @param tables List of data frames with the same columns, all vectors.
#' @noRd
stack_tables <- function(tables) new_table(do.call(Map, c(c, tables)))

#' @exportS3Method emmeans::emm_basis
emm_basis.congenial_pool <- function(object, trms, xlev, grid, ...) {
  warn_of_doubts(object)
  basis <- if (is.null(object$fits)) analysis_basis(object, grid) else fits_basis(object$fits, trms, xlev, grid, ...)
  estimable <- !is.na(basis$bhat)
  exact <- ncol(basis$values) == 1L && !anyNA(object$df[!is.na(object$estimate)])
  df <- if (isTRUE(object$blueprint$analysis$causes > 1L)) object$own_df[estimable] else object$complete_df
  pooled <- pool_estimates(basis$values[estimable, , drop = FALSE], basis$within, df, exact)
  basis$V <- pooled$total
  basis$dfargs <- list(pooled = pooled, exact = exact, contrast_df = contrast_df)
  basis$dffun <- structure(function(k, dfargs) dfargs$contrast_df(k, dfargs), mesg = "Barnard-Rubin")
  basis
}

#' @param k Numeric vector, a linear function of the estimable coefficients.
#' @noRd
contrast_df <- function(k, dfargs) {
  pooled <- dfargs$pooled
  k <- matrix(k, 1L)
  df <- min(pooled$own_df[which(k != 0)], max(pooled$own_df))
  pool_estimates(k %*% pooled$values, k %*% pooled$within %*% t(k), df, dfargs$exact)$df
}

#' @return emmeans' basis, with each fit's `values` and the mean covariance `within` of the estimable ones.
#' @noRd
fits_basis <- function(fits, ...) {
  bases <- lapply(fits, emmeans::emm_basis, ...)
  basis <- bases[[1L]]
  basis$values <- do.call(cbind, lapply(bases, `[[`, "bhat"))
  basis$within <- as.matrix(Reduce(`+`, lapply(bases, `[[`, "V"))) / length(bases)
  basis$bhat <- rowMeans(basis$values)
  basis
}

analysis_basis <- function(fit, grid) {
  analysis <- fit$blueprint$analysis
  ordinal <- fit$family == "ordinal"
  thresholds <- if (ordinal) sum(!fit$is_coefficient) else 0L
  expand <- function(design) {
    if (fit$family == "cox") {
      design <- sweep(design, 2L, fit$centres)
    }
    design <- cbind(if (analysis$intercept && !ordinal) 1, design, matrix(-1 / thresholds, nrow(design), thresholds))
    diag(analysis$causes) %x% design
  }
  kept <- fit$is_coefficient | ordinal
  estimate <- fit$estimate[kept]
  link <- families[[fit$family]]$link
  misc <- if (link != "identity" && !ordinal) {
    list(tran = link, inv.lbl = switch(fit$family, binomial = "prob", poisson = "rate", cox = "hazard", "response"))
  }
  if (analysis$causes > 1L) {
    misc$ylevs <- list(cause = fit$blueprint$outcome$causes)
  }
  estimable <- which(kept & !is.na(fit$estimate))
  list(
    X = expand(nodes_at(fit$blueprint, grid, analysis$design)),
    bhat = unname(estimate),
    nbasis = if (anyNA(estimate)) aliased_basis(fit, expand) else matrix(NA),
    misc = as.list(misc),
    values = fit$values[kept, , drop = FALSE],
    within = fit$within[estimable, estimable, drop = FALSE]
  )
}

#' The directions in which the coefficients are not estimable
#' @param expand Function from the design to a column for each parameter.
#' @noRd
aliased_basis <- function(fit, expand) {
  design <- design_values(
    fit$imputation,
    training_problem(fit$imputation, fit$blueprint),
    fit$blueprint$analysis$design
  )
  estimability::nonest.basis(expand(design))
}
