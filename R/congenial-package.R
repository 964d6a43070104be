#' @keywords internal
#' @section Options:
#' * `congenial.threads`: the number of threads for large imputations and fits. The default is
#'   [parallelly::availableCores()].
#' * `congenial.max_bytes`: the most memory that one job may ask for. The default is 64 GB.
#'
#' If the environment variable `CONGENIAL_PORTABLE` is set when the package first computes, it uses no AVX
#' instructions, and results differ by rounding error. The value `avx2` turns off only AVX-512, which changes no result.
#' @useDynLib congenial, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom rlang .data %||%
#' @importFrom stats anova coef confint df.residual fitted formula model.matrix nobs predict residuals sigma
#' @importFrom stats simulate vcov
"_PACKAGE"

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

# Of every object that users may save. See "Saved objects" in CONTRIBUTING.md before changing what they hold.
format_version <- 1L

#' A data frame from columns that are known to be sound, without the cost of `data.frame()`
#' @param columns Named list of vectors of one length.
#' @noRd
new_table <- function(columns, class = NULL) {
  attr(columns, "row.names") <- .set_row_names(if (length(columns) > 0L) length(columns[[1L]]) else 0L) # nolint
  class(columns) <- c(class, "data.frame")
  columns
}

#' As `nrow()` of a data frame, without its two dispatches
#' @noRd
row_count <- function(data) .row_names_info(data, 2L)

#' @param x An object of this package that has a `version`.
#' @noRd
check_version <- function(x) {
  if (!isTRUE(x$version <= format_version)) {
    refuse("version", c("This object was saved by a later version of congenial.", i = "Update the package."))
  }
  x
}
