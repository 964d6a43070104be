# The log-likelihoods that the test D3 compares.

check_has_likelihood <- function(fit, alone) {
  first <- fit$fits[[1L]]
  cause <- if (fit$kind == "deterministic" || is_robust(fit)) {
    "stochastic imputations and model-based standard errors"
  } else if (fit$m == 1L && anyNA(fit$df)) {
    "more than one imputation"
  } else if (!is.null(first) && (alone || !class(first)[1L] %in% c("lm", "glm", "coxph"))) {
    "results of fit_analysis(), or two pools of lm, glm or coxph fits"
  } else if (!is.null(first) && is.na(stats::logLik(first))) {
    "a likelihood, which a quasi family lacks"
  } else if (!isTRUE(fit$family %in% c("cox", "ordinal")) && !any(fit$terms$assign == 0L)) {
    "models with an intercept"
  }
  if (!is.null(cause)) {
    refuse("unsupported", c("The likelihood ratio test needs {cause}.", i = "Use {.code method = \"D1\"}."))
  }
}

#' @param small,large What `log_likelihoods()` returns.
#' @param k Number of parameters tested.
#' @noRd
compare_likelihoods <- function(small, large, k) {
  gain <- large - small
  likelihood_ratio_test(2 * gain[, 1L], 2 * gain[, 2L], k)
}

#' The fit without one term, and without the columns that were aliased
#' @param fit A `congenial_fit`.
#' @param term The term's number.
#' @noRd
without_term <- function(fit, term) {
  blueprint <- fit$blueprint
  assign <- blueprint$analysis$assign
  kept <- assign != term & !is.na(coef(fit)[fit$terms$assign > 0L][seq_along(assign)])
  for (field in c("design", "names", "assign")) {
    blueprint$analysis[[field]] <- blueprint$analysis[[field]][kept]
  }
  suppressWarnings(estimate_analysis(fit$imputation, blueprint), classes = "congenial_warning_separation")
}

check_nested <- function(small, large) {
  inner <- first_design(small)
  if (any(colSums(qr.resid(qr(cbind(1, first_design(large))), inner)^2) > 1e-10 * colSums(inner^2))) {
    refuse("nesting", "The smaller model is not a special case of the larger.")
  }
}

# The design matrix of the first completed data set.
first_design <- function(fit) {
  if (!is.null(fit$fits)) {
    return(stats::model.matrix(fit$fits[[1L]]))
  }
  design_values(fit$imputation, training_problem(fit$imputation, fit$blueprint), fit$blueprint$analysis$design)
}

#' @return A matrix with a row for each data set: the log-likelihood at its own slopes, and at the pooled ones.
#' @noRd
log_likelihoods <- function(fit) {
  if (!is.null(fit$fits)) {
    return(t(vapply(fit$fits, function(one) c(stats::logLik(one), held_log_likelihood(one, coef(fit))), double(2L))))
  }
  held <- run_analysis(fit$imputation, fit$blueprint, list(slopes = pooled_slopes(fit)))
  if (fit$family != "gaussian") {
    return(cbind(fit$log_likelihood, held$log_likelihood))
  }
  profile <- function(log_sigma, rank) -fit$nobs * (log_sigma + log(fit$nobs - rank) / 2)
  cbind(profile(fit$values["log(sigma)", ], count_coefficients(fit)), profile(held$values[2L, ], 1L))
}

#' The pooled coefficients of the design's columns, with zero for those that are aliased
#' @noRd
pooled_slopes <- function(fit) {
  slopes <- unname(coef(fit)[fit$terms$assign > 0L])
  replace(slopes, is.na(slopes), 0)
}

#' @param fit An `lm`, `glm` or `coxph` fit.
#' @param coefficients Numeric vector at which its slopes are held.
#' @noRd
held_log_likelihood <- function(fit, coefficients) {
  frame <- stats::model.frame(fit)
  held <- list(
    y = fit$y %||% stats::model.response(frame),
    weights = fit$prior.weights %||% fit$weights %||% rep(1, nrow(frame)),
    fixed = c(stats::model.matrix(fit) %*% replace(coefficients, is.na(coefficients), 0)) +
      (stats::model.offset(frame) %||% 0)
  )
  if (!inherits(fit, "coxph")) {
    used <- held$weights > 0
    refit <- stats::glm.fit(
      matrix(1, sum(used)),
      unname(held$y)[used],
      unname(held$weights)[used],
      offset = held$fixed[used],
      family = stats::family(fit)
    )
    return(c(stats::logLik(structure(refit, class = "glm"))))
  }
  strata <- frame[attr(stats::terms(fit), "specials")$strata]
  survival::agreg.fit(
    matrix(0, nrow(frame), 0L),
    if (ncol(held$y) == 2L) cbind(min(held$y[, 1L]) - 1, held$y) else held$y,
    if (length(strata) > 0L) as.integer(interaction(strata)),
    held$fixed - mean(held$fixed),
    NULL,
    survival::coxph.control(),
    held$weights,
    fit$method,
    NULL,
    resid = FALSE
  )$loglik[1L]
}
