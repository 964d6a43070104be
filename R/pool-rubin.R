# Rubin's rules and the tests built on them, as functions of numbers alone.

#' @param values Matrix with a named row for each parameter and a column for each fit.
#' @param within Matrix, the mean of the fits' covariances.
#' @param complete_df The degrees of freedom had no value been missing: one number, which may be infinite, or one for
#'   each parameter. The result has the least as `complete_df`, and all as `own_df`.
#' @param exact Flag. Whether `within` is the whole variance, so that one fit is enough.
#' @return A list: `estimate`; the covariances `within`, `between` and `total`; `df`, by Barnard and Rubin (1999);
#'   `riv`, the relative increase in variance; `fmi`, the fraction of missing information; `monte_carlo_error`.
#' @noRd
pool_estimates <- function(values, within, complete_df, exact = FALSE) {
  m <- dim(values)[2L]
  size <- dim(values)[1L]
  estimate <- .rowMeans(values, size, m)
  names(estimate) <- dimnames(values)[[1L]]
  if (anyNA(estimate)) {
    values[is.na(values)] <- estimate[is.na(estimate)] <- NA
    within[is.na(estimate), ] <- within[, is.na(estimate)] <- NA
  }
  between <- if (m > 1L) tcrossprod(values - estimate) / (m - 1) else matrix(if (exact) 0 else NA_real_, size, size)
  diagonal <- seq.int(1L, by = size + 1L, length.out = size)
  # Rounding can take a sandwich variance below zero, where the data say nothing of it.
  within[diagonal[within[diagonal] < 0]] <- NA
  dimnames(within) <- dimnames(between) <- list(names(estimate), names(estimate))
  total <- within + (1 + 1 / m) * between
  added <- (1 + 1 / m) * between[diagonal]
  # Where the fills decide everything the degrees of freedom tend to zero, at which no t distribution exists.
  share <- pmin.int(added / total[diagonal], 1 - 1e-9)
  share[added == 0] <- 0
  own_df <- rep_len(complete_df, size)
  observed_df <- if (all(is.finite(own_df))) (own_df + 1) / (own_df + 3) * own_df * (1 - share) else Inf
  df <- if (exact) own_df else pmax.int(1 / (share^2 / (m - 1) + 1 / observed_df), 0.01)
  riv <- share / (1 - share)
  list(
    estimate = estimate,
    within = within,
    between = between,
    total = total,
    df = df,
    complete_df = min(complete_df),
    own_df = own_df,
    riv = riv,
    fmi = if (exact) share else (riv + 2 / (df + 3)) / (riv + 1),
    monte_carlo_error = sqrt(between[diagonal] / m),
    values = values
  )
}

#' The denominator degrees of freedom of Li, Raghunathan and Rubin (1991)
#' @param riv Number, the mean relative increase in variance.
#' @param k Number of parameters tested.
#' @noRd
large_sample_df <- function(riv, k, m) {
  t <- k * (m - 1)
  if (riv == 0) {
    Inf
  } else if (t > 4) {
    4 + (t - 4) * (1 + (1 - 2 / t) / riv)^2
  } else {
    t * (1 + 1 / k) * (1 + 1 / riv)^2 / 2
  }
}

# Reiter (2007), where his expansion is defined.
small_sample_df <- function(riv, k, m, complete_df) {
  t <- k * (m - 1)
  if (m == 1L || !is.finite(complete_df)) {
    return(min(complete_df, large_sample_df(riv, k, m)))
  }
  observed <- (complete_df + 1) / (complete_df + 3) * complete_df
  a <- riv * t / (t - 2)
  two <- observed - 2 * (1 + a)
  four <- observed - 4 * (1 + a)
  if (t <= 4 || four <= 0) {
    return(1 / (1 / large_sample_df(riv, k, m) + (1 + riv) / observed))
  }
  terms <- two /
    ((1 + a)^2 * four) +
    8 * two / ((1 + a) * four^2) +
    4 / ((1 + a) * four) +
    4 / (four * two) +
    16 * two / four^3 +
    8 / four^2
  4 + 1 / (1 / four + a^2 * terms / (t - 4))
}

#' The Wald test D1 that some parameters are zero
#' @param pooled What `pool_estimates()` returns.
#' @param tested Integer vector of their places.
#' @return A numeric vector: the statistic, its two degrees of freedom, and the relative increase in variance.
#' @noRd
wald_test <- function(pooled, tested) {
  k <- length(tested)
  m <- ncol(pooled$values)
  if (k == 0L || anyNA(pooled$total[tested, tested]) || any(names(pooled$estimate)[tested] %in% pooled$unbounded)) {
    return(c(NA, k, NA, NA))
  }
  unit <- 1 / sqrt(diag(pooled$within)[tested])
  standardise <- function(covariance) covariance[tested, tested, drop = FALSE] * tcrossprod(unit)
  within <- qr(standardise(pooled$within), tol = 1e-12)
  riv <- (1 + 1 / m) * sum(diag(qr.coef(within, standardise(pooled$between)))) / k
  z <- pooled$estimate[tested] * unit
  statistic <- sum(z * qr.coef(within, z)) / (k * (1 + riv))
  c(statistic, k, if (is.na(riv)) NA else small_sample_df(riv, k, m, min(pooled$own_df[tested])), riv)
}

#' The likelihood ratio test D3 of Meng and Rubin (1992)
#' @param own,common Numeric vectors, twice the gain in log-likelihood in each data set: at that data set's own
#'   estimates, and at the pooled ones.
#' @return As `wald_test()`.
#' @noRd
likelihood_ratio_test <- function(own, common, k) {
  m <- length(own)
  riv <- if (m == 1L) 0 else max(0, (m + 1) / (k * (m - 1)) * mean(own - common))
  c(mean(common) / (k * (1 + riv)), k, large_sample_df(riv, k, m), riv)
}
