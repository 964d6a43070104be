#' Slopes expected under four ways to impute a predictor
#'
#' Gives the large-sample variance of an imputed predictor, its covariance with
#' the outcome, and the regression slope that follows, when the imputation is
#' deterministic or stochastic and does or does not use the outcome.
#'
#' @details
#' The analysis model is \eqn{Y = \alpha + \beta X + e}{Y = a + b X + e}. A share \eqn{\pi}{pi} of \eqn{X} is
#' missing, with a chance that depends at most on a complete variable \eqn{Z}. It is imputed by linear regression
#' on \eqn{Z}, or on \eqn{Z} and \eqn{Y}. With \eqn{R^2_Z}{R2(Z)} and \eqn{R^2_{ZY}}{R2(Z, Y)} the shares of the
#' variance of \eqn{X} that those two regressions explain, let
#' \deqn{w = 1 - \pi (1 - R^2_Z), \qquad k = 1 - \pi (1 - R^2_{ZY}).}{
#'   w = 1 - pi (1 - R2(Z)),  k = 1 - pi (1 - R2(Z, Y)).}
#'
#' | approach | outcome used | variance ratio | covariance ratio | slope |
#' |---|---|---|---|---|
#' | deterministic | no | w | w | `beta` |
#' | deterministic | yes | k | 1 | `beta` / k |
#' | stochastic | no | 1 | w | `beta` w |
#' | stochastic | yes | 1 | 1 | `beta` |
#'
#' The results need \eqn{X} to have a linear mean and a constant variance given \eqn{Z}, and \eqn{e} to be
#' independent of both. They do not need normality. The first row is a narrow result: it fails when missingness
#' depends on \eqn{Y}, when \eqn{Z} affects \eqn{Y} other than through \eqn{X}, and for logistic or Cox slopes.
#'
#' The defaults describe \eqn{Z} ~ Bernoulli(0.5), \eqn{X = Z} + N(0, 1) and \eqn{Y = 2X} + N(0, 1), with \eqn{X}
#' missing in a quarter of the rows where \eqn{Z = 0} and half of those where \eqn{Z = 1}.
#'
#' @param rate Share of \eqn{X} that is missing: at least 0 and below 1.
#' @param r_squared Share of the variance of \eqn{X} that \eqn{Z} explains, from 0 to 1.
#' @param beta True slope of \eqn{Y} on \eqn{X}.
#' @param var_x Variance of \eqn{X} before any of it is lost.
#' @param sigma Standard deviation of \eqn{e}.
#'
#' @return A data frame with four rows for every combination of the values given. After the five arguments come:
#' * `approach`, `"deterministic"` or `"stochastic"`, and `use_outcome`;
#' * `variance` of the filled \eqn{X}, its `covariance` with \eqn{Y}, and their quotient, the `slope`;
#' * `variance_ratio` and `covariance_ratio`, as in the table: each relative to its value with nothing missing.
#'
#' @references D'Agostino McGowan L, Lotspeich SC, Hepler SA (2024). The "Why" behind including "Y" in your
#'   imputation model. *Statistical Methods in Medical Research*. Preprint: <https://arxiv.org/abs/2310.17434>.
#' @seealso [run_study()] to check these values by simulation, [compare_imputations()] for your own data.
#' @examples
#' expected_slopes()
#'
#' # Drawing without the outcome flattens the slope more as more is missing.
#' grid <- expected_slopes(rate = c(0.1, 0.3, 0.5), r_squared = c(0, 0.5))
#' xtabs(slope ~ rate + r_squared, grid, subset = approach == "stochastic" & !use_outcome)
#' @export
expected_slopes <- function(rate = 0.375, r_squared = 0.2, beta = 2, var_x = 1.25, sigma = 1) {
  grid <- expand.grid(
    rate = check_grid_values(rate, function(x) x >= 0 & x < 1, "numbers that are at least 0 and below 1"),
    r_squared = check_grid_values(r_squared, function(x) x >= 0 & x <= 1, "numbers from 0 to 1"),
    beta = check_grid_values(beta, is.finite, "finite numbers"),
    var_x = check_grid_values(var_x, function(x) x > 0, "positive numbers"),
    sigma = check_grid_values(sigma, function(x) x > 0, "positive numbers"),
    KEEP.OUT.ATTRS = FALSE
  )
  unexplained_by_z <- 1 - grid$r_squared
  # Precisions add: 1 / Var(X | Z, Y) = 1 / Var(X | Z) + beta^2 / sigma^2.
  unexplained_by_zy <- unexplained_by_z / (1 + unexplained_by_z * grid$var_x * (grid$beta / grid$sigma)^2)
  w <- 1 - grid$rate * unexplained_by_z
  k <- 1 - grid$rate * unexplained_by_zy
  variance_ratio <- c(rbind(w, k, 1, 1))
  covariance_ratio <- c(rbind(w, 1, w, 1))

  grid <- grid[rep(seq_len(nrow(grid)), each = 4L), ]
  data.frame(
    grid,
    approach = rep(c("deterministic", "stochastic"), each = 2L),
    use_outcome = c(FALSE, TRUE),
    variance = grid$var_x * variance_ratio,
    covariance = grid$beta * grid$var_x * covariance_ratio,
    slope = grid$beta * covariance_ratio / variance_ratio,
    variance_ratio,
    covariance_ratio,
    row.names = NULL
  )
}
