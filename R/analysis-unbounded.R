# Coefficients that have no finite estimate, because the likelihood rises without end.

#' Note such coefficients in a `congenial_fit` whose optimiser saw signs of them, and warn
#' @noRd
mark_unbounded <- function(fit) {
  # A sandwich variance stays small while its estimate runs away.
  within <- if (fit$robust) {
    name_parameters(run_analysis(fit$imputation, fit$blueprint, list(robust = FALSE)), fit$blueprint)$within
  } else {
    fit$within
  }
  design <- cbind(if (any(fit$terms$assign == 0L)) 1, first_design(fit))
  fit$unbounded <- unbounded_names(coef(fit), diag(within)[fit$is_coefficient], design)
  warn_of_unbounded(fit$unbounded)
  fit
}

#' The same for the result of `pool_fits()`, if its fits are of a kind that can have them
#' @noRd
mark_unbounded_pool <- function(pooled) {
  first <- pooled$fits[[1L]]
  counts <- inherits(first, "glm") && grepl("binomial|poisson", first$family$family, ignore.case = TRUE)
  if (!counts && !inherits(first, "coxph")) {
    return(pooled)
  }
  estimate <- coef(pooled)
  naive <- if (is_robust(pooled)) Reduce(`+`, lapply(pooled$fits, `[[`, "naive.var")) / pooled$m
  pooled$unbounded <- quietly(unbounded_names(
    estimate,
    diag(naive %||% pooled$within),
    first_design(pooled)[, names(estimate), drop = FALSE]
  ))
  if (length(pooled$unbounded) > 0L) {
    warn_of_unbounded(pooled$unbounded)
  }
  pooled
}

#' An estimate on its way to infinity has a standard error that dwarfs it, and is over 100 on the scale of the link
#' across its column. Collinearity can do that too, but then the variance of least squares is large as well.
#' @param estimate,variance Numeric vectors: the named coefficients, and their model-based variances.
#' @param design Matrix with a column for each coefficient of one cause. It is evaluated only if it is needed.
#' @return Their names, or `NULL`.
#' @noRd
unbounded_names <- function(estimate, variance, design) {
  dwarfed <- variance > 25 * estimate^2
  if (!any(dwarfed, na.rm = TRUE)) {
    return(NULL)
  }
  design <- design[is.finite(rowSums(design)), , drop = FALSE]
  width <- apply(design, 2L, function(column) diff(range(column)))
  decomposition <- qr(cbind(design, 1))
  kept <- decomposition$pivot[seq_len(decomposition$rank)]
  least_squares <- diag(chol2inv(decomposition$qr, length(kept)))[match(seq_along(width), kept)]
  found <- which(dwarfed & variance * replace(width, width == 0, 1)^2 > 1e4 & variance > 1e5 * least_squares)
  if (length(found) > 0L) names(estimate)[found]
}

#' @param names Character vector of coefficients, or `NULL` if they are not known.
#' @noRd
warn_of_unbounded <- function(names) {
  caution(
    "separation",
    c(
      if (is.null(names)) {
        "Some parameters of the analysis have no finite estimate."
      } else {
        "The coefficient{?s} {.code {names}} {?has/have} no finite estimate."
      },
      i = "A predictor separates the outcomes perfectly, or a level has no events. Merge levels or drop the term."
    ),
    terms = names
  )
}
