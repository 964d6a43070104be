#' Pool any fits by Rubin's rules
#'
#' If fits from `with()` left out rows, the printout says so. If they are also identical, they are refused: that is
#' what a `data` argument inside `with()` gives.
#'
#' If a model from `with()` uses an imputed variable, a warning names any of its columns that the imputation lacked,
#' and any term in an imputed variable that it lacked. Another names the coefficients of `glm` and `coxph` fits that
#' have no finite estimate.
#'
#' @param fits A list of two or more fits of one model, as from [`with()`][with.congenial_imputation]. Each needs
#'   `coef()` and `vcov()` methods. Mixed models are pooled by their fixed effects.
#' @param df The degrees of freedom that the fit would have on complete data. The default is the residual degrees
#'   of freedom of the first fit, for a Cox model its events less its coefficients, and otherwise infinite. A survey fit
#'   has those of its design. Those of a mixed model count the rows, which is too many for a predictor that varies
#'   only between a few clusters: give `df` then.
#' @return A list of class `congenial_pool`; see its [methods][congenial_pool].
#' @examples
#' imp <- impute_stochastic(Temp ~ Ozone + Wind, airquality, m = 10, seed = 1)
#' pooled <- pool_fits(with(imp, lm(Temp ~ Ozone + Wind)))
#' summary(pooled)
#' @export
pool_fits <- function(fits, df = NULL) {
  if (inherits(fits, "mira")) {
    fits <- fits$analyses
  }
  check_poolable(fits)
  if (!is.null(df) && !(is.numeric(df) && length(df) == 1L && isTRUE(df > 0))) {
    refuse_argument(df, "df", "a positive number")
  }
  parts <- lapply(fits, estimates_of)
  names <- names(parts[[1L]]$estimate)
  for (part in parts) {
    if (!identical(names(part$estimate), names)) {
      differing <- union(setdiff(names, names(part$estimate)), setdiff(names(part$estimate), names))
      refuse(
        "pool",
        c(
          "The fits do not have the same coefficients.",
          i = if (length(differing) > 0L) "Some lack {.val {differing}}."
        ),
        terms = differing
      )
    }
  }
  check_same_bases(fits)
  first <- fits[[1L]]
  values <- matrix(unlist(lapply(parts, `[[`, "estimate")), length(names), dimnames = list(names, NULL))
  within <- Reduce(`+`, lapply(parts, `[[`, "covariance")) / length(fits)
  events <- if (inherits(first, "coxph")) first$nevent
  df <- df %||% if (inherits(first, "svycoxph")) first$degf.resid
  df <- df %||% if (is.null(events)) quietly(stats::df.residual(first)) else max(1, events - sum(!is.na(values[, 1L])))
  rows <- vapply(fits, rows_used, 1L, USE.NAMES = FALSE)
  check_fits_differ(values, rows[1L], attr(fits, "rows"))
  pooled <- c(
    pool_estimates(values, within, if (isTRUE(df > 0)) df else Inf),
    list(
      version = format_version,
      is_coefficient = parts[[1L]]$is_coefficient,
      events = events,
      nobs = rows[1L],
      rows_used = range(rows),
      rows_offered = attr(fits, "rows"),
      family = reference_family(first),
      formula = plain_formula(first),
      terms = terms_of(first, names),
      kind = "stochastic",
      m = length(fits),
      fits = structure(unclass(fits), imputation = NULL)
    )
  )
  class(pooled) <- "congenial_pool"
  if (!is.null(attr(fits, "imputation"))) {
    check_pooled_terms(attr(fits, "imputation"), pooled)
  }
  mark_unbounded_pool(pooled)
}

rows_used <- function(fit) {
  if (inherits(fit, "coxph")) {
    return(as.integer(fit$n))
  }
  # For a model of categories, nobs() is the sum of the weights.
  fitted <- quietly(stats::fitted(fit))
  as.integer(if (is.matrix(fitted)) sum(!is.na(fitted[, 1L])) else quietly(stats::nobs(fit)) %||% NA)[1L]
}

#' @param values Matrix of estimates, with a column for each fit.
#' @param used,offered Numbers of rows: in a fit, and in a completed data set if that is known.
#' @noRd
check_fits_differ <- function(values, used, offered) {
  if (isTRUE(used < offered) && all(values == values[, 1L], na.rm = TRUE)) {
    refuse(
      "pool",
      c(
        "The fits are identical and use {used} of the {offered} rows, so no imputed value is in them.",
        i = "The likely cause is {.code data =} in the model's call. Inside {.fn with}, leave it out.",
        i = "If the model needs no imputed value, fit it once to the original data."
      )
    )
  }
}

#' "146 of the 153" if a fit left out rows, and otherwise `NULL`
#' @param offered The number of rows in a completed data set, or `NULL`.
#' @noRd
describe_rows_used <- function(fit, offered = fit$rows_offered) {
  used <- unique(fit$rows_used %||% fit$nobs)
  if (isTRUE(used[1L] < offered)) paste(paste(format_tally(used), collapse = " to "), "of the", format_tally(offered))
}

# The fits of survival keep the model-based covariance aside when theirs is robust.
is_robust <- function(pooled) {
  first <- pooled$fits[[1L]]
  isTRUE(pooled$robust) || (inherits(first, c("coxph", "survreg")) && !is.null(first$naive.var))
}

# For what a class of fit may have no method to tell.
quietly <- function(code) tryCatch(code, error = function(error) NULL)

check_poolable <- function(fits) {
  if (identical(attr(fits, "kind"), "deterministic") || inherits(fits, "congenial_deterministic")) {
    refuse(
      "pool",
      c(
        "A deterministic imputation has one data set, and the standard errors of a fit to it ignore the imputation.",
        i = "Use {.fn fit_analysis}, whose standard errors include it."
      )
    )
  }
  if (!is.list(fits) || (is.object(fits) && !inherits(fits, "list")) || length(fits) < 2L) {
    refuse_argument(fits, "fits", "a list of two or more fits, as from with(imputation, lm(y ~ x))")
  }
  kinds <- unique(lapply(fits, function(fit) list(class(fit), reference_family(fit))))
  if (length(kinds) > 1L) refuse("pool", "The fits must all be of one kind of model.")
}

#' @return A list: the named `estimate`, its `covariance`, and `is_coefficient`, false for thresholds.
#' @noRd
estimates_of <- function(fit) {
  # vcov() would refit this too, but where the completed data cannot be seen.
  if (inherits(fit, "polr") && is.null(fit$Hessian)) {
    fit <- quietly(eval(stats::update(fit, Hess = TRUE, evaluate = FALSE), environment(fit$terms))) %||% fit
  }
  covariance <- withCallingHandlers(as.matrix(stats::vcov(fit)), error = function(error) {
    refuse("pool", "Each fit must have {.fn coef} and {.fn vcov} methods.", parent = error)
  })
  estimate <- if (inherits(fit, c("merMod", "lme"))) nlme::fixef(fit) else stats::coef(fit)
  if (is.matrix(estimate)) {
    estimate <- stats::setNames(c(if (inherits(fit, "mlm")) estimate else t(estimate)), rownames(covariance))
  }
  if (!is.numeric(estimate)) {
    refuse("pool", "{.fn coef} must give a numeric vector for each fit.")
  }
  names(estimate) <- names(estimate) %||% rownames(covariance) %||% paste0("b", seq_along(estimate))
  is_coefficient <- rep(TRUE, length(estimate))
  if (inherits(fit, "polr")) {
    is_coefficient <- c(is_coefficient, logical(length(fit$zeta)))
    estimate <- c(estimate, fit$zeta)
  }
  places <- match(names(estimate), rownames(covariance))
  if (anyNA(places[!is.na(estimate)]) || anyDuplicated(names(estimate)) > 0L) {
    places <- seq_along(estimate)
  }
  list(
    estimate = estimate,
    covariance = unname(covariance[places, places, drop = FALSE]),
    is_coefficient = is_coefficient
  )
}

thresholds_of <- function(fit) if (inherits(fit, c("polr", "svyolr"))) fit$zeta

# Coefficients of different knots or centres cannot be averaged.
check_same_bases <- function(fits) {
  bases <- lapply(fits, function(fit) as.list(attr(quietly(stats::terms(fit)), "predvars")))
  for (basis in bases[-1L]) {
    same <- length(basis) == length(bases[[1L]]) && all(mapply(identical, basis, bases[[1L]]))
    if (!same) {
      refuse(
        "pool",
        c(
          "The fits use different variables, knots or centres, so their coefficients do not mean the same.",
          i = "Fit them inside {.fn with}, which fixes the basis of {.fn ns}, {.fn bs}, {.fn poly} and {.fn scale}."
        )
      )
    }
  }
}

reference_family <- function(fit) {
  if (inherits(fit, "coxph")) {
    return("cox")
  }
  family <- if (inherits(fit, c("lm", "merMod"))) stats::family(fit)
  if (isTRUE(family$family %in% names(families)) && family$link == families[[family$family]]$link) family$family
}

#' What a pooled fit's coefficients are the logs of, or `NULL` if that is not known
#' @noRd
ratio_name <- function(pooled) {
  fit <- pooled$fits[[1L]]
  family <- if (inherits(fit, c("glm", "glmerMod"))) stats::family(fit)
  kindred <- if (!is.null(thresholds_of(fit)) && fit$method == "logistic") {
    "ordinal"
  } else if (
    inherits(fit, "survreg") && isTRUE(fit$dist %in% c("weibull", "exponential", "lognormal", "loglogistic"))
  ) {
    "weibull"
  } else if (!is.null(family)) {
    name <- sub("^Negative Binomial.*", "negbin", sub("^quasi", "", family$family))
    if (identical(families[[name]]$link, family$link)) name
  }
  families[[pooled$family %||% kindred %||% "gaussian"]]$ratio
}

plain_formula <- function(fit) {
  formula <- quietly(stats::formula(fit))
  if (inherits(formula, "formula")) {
    structure(as.call(as.list(formula)), class = "formula", .Environment = globalenv())
  }
}

#' The terms' `labels` and each coefficient's term, or one term for each coefficient if the fit does not tell
#' @noRd
terms_of <- function(fit, names) {
  design <- quietly(stats::model.matrix(fit))
  # A model with several sets of coefficients puts the set's name in front.
  own <- rep_len(colnames(design) %||% names, length(names))
  assign <- attr(design, "assign")[match(if (inherits(fit, c("multinom", "mlm"))) own else names, colnames(design))]
  labels <- attr(quietly(stats::terms(fit)), "term.labels")
  if (length(assign) == 0L || is.null(labels) || all(is.na(assign))) {
    labels <- setdiff(names, c("(Intercept)", names(thresholds_of(fit))))
    assign <- match(names, labels)
  }
  list(labels = labels, assign = replace(assign, is.na(assign), 0L))
}
