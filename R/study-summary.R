study_measures <- c("bias", "empirical_se", "model_se", "rmse", "coverage", "width")

#' Performance of the methods in a simulation study
#'
#' `summary()` gives every performance measure with its Monte Carlo standard
#' error. `print()` shows the main ones, and what went wrong in any replicate.
#'
#' @details
#' Over the `n` replicates that did not fail, with `error = estimate - truth`:
#'
#' | measure | value | Monte Carlo standard error |
#' |---|---|---|
#' | `bias` | `mean(error)` | `sd(error) / sqrt(n)` |
#' | `empirical_se` | `sd(estimate)` | `empirical_se / sqrt(2 * (n - 1))` |
#' | `model_se` | `sqrt(mean(std.error^2))` | `sd(std.error^2) / (2 * model_se * sqrt(n))` |
#' | `rmse` | `sqrt(mean(error^2))` | `sd(error^2) / (2 * rmse * sqrt(n))` |
#' | `coverage` | share of intervals that hold `truth` | `sqrt(coverage * (1 - coverage) / n)` |
#' | `width` | mean width of the intervals | `sd(conf.high - conf.low) / sqrt(n)` |
#'
#' The error of `empirical_se` assumes normal estimates, and is too small if they have heavy tails. That of `coverage`
#' is zero when all intervals or none cover, which is not certainty; the plot uses Wilson's interval instead. Methods
#' share their data sets, so a difference between two is often more precise than their separate errors suggest.
#'
#' @param object,x The result of [run_study()].
#' @param n The most lines of results to print. `Inf` prints all.
#' @param ... Not used.
#'
#' @return `summary()` returns a data frame with a row for each condition, method and term. It has the row number of
#'   the `condition` and its values, `method`, `term`, `truth`, the numbers of replicates `used` and `failed`, the mean
#'   `estimate`, and each measure followed by its Monte Carlo standard error, as in `bias` and `bias_mcse`. A measure is
#'   `NA` if the method does not give what it needs. `print()` returns `x` invisibly.
#' @references Morris TP, White IR, Crowther MJ (2019). Using simulation studies to evaluate statistical methods.
#'   *Statistics in Medicine*, 38, 2074-2102. \doi{10.1002/sim.8086}
#' @examples
#' # How well does the t interval cover the mean of skewed data?
#' study <- run_study(
#'   function(n) rexp(n), list(t = function(y) lm(y ~ 1)), truth = c("(Intercept)" = 1),
#'   conditions = list(n = c(5, 50)), replicates = 200, seed = 1
#' )
#' study
#' summary(study)[c("n", "coverage", "coverage_mcse")]
#' @export
summary.congenial_study <- function(object, ...) {
  check_dots_unused(...)
  estimates <- object$estimates
  labels <- c("condition", names(object$conditions), "method", "term", "truth")
  key <- paste(estimates$condition, match(estimates$method, object$methods), match(estimates$term, object$terms))
  cells <- unname(split(seq_along(key), first_occurrence(key)))
  columns <- as.list(estimates[c("truth", study_quantities)])
  used <- lapply(cells, function(rows) rows[!estimates$failed[rows]])
  measures <- lapply(used, function(rows) performance_measures(lapply(columns, `[`, rows)))
  data.frame(
    estimates[vapply(cells, `[`, 1L, 1L), labels],
    used = lengths(used),
    failed = lengths(cells) - lengths(used),
    do.call(rbind, measures),
    row.names = NULL,
    check.names = FALSE
  )
}

#' @param x List of numeric vectors of one length: `truth`, `estimate`, `std.error`, `conf.low` and `conf.high`.
#' @return Named numeric vector.
#' @noRd
performance_measures <- function(x) {
  n <- length(x$estimate)
  average <- function(values) c(mean(values), stats::sd(values) / sqrt(n))
  # The delta method: d sqrt(m) = dm / (2 sqrt(m)).
  root_mean <- function(squares) {
    mean <- average(squares)
    c(sqrt(mean[1L]), if (identical(mean[2L], 0)) 0 else mean[2L] / (2 * sqrt(mean[1L])))
  }
  error <- x$estimate - x$truth
  spread <- stats::sd(x$estimate)
  coverage <- mean((x$conf.low <= x$truth) * (x$truth <= x$conf.high))
  values <- c(
    mean(x$estimate),
    average(error),
    spread,
    spread / sqrt(2 * max(n - 1, 0)),
    root_mean(x$std.error^2),
    root_mean(error^2),
    coverage,
    sqrt(coverage * (1 - coverage) / n),
    average(x$conf.high - x$conf.low)
  )
  values[is.na(values)] <- NA_real_
  stats::setNames(values, c("estimate", rbind(study_measures, paste0(study_measures, "_mcse"))))
}

#' @rdname summary.congenial_study
#' @export
print.congenial_study <- function(x, n = 40, ...) {
  if (!identical(n, Inf)) {
    n <- check_whole(n)
  }
  writeLines(c(
    sprintf(
      "Simulation study of %s: %s, %s, seed %d",
      counted_noun(length(x$methods), "method"),
      counted_noun(nrow(x$conditions), "condition"),
      counted_noun(x$replicates, "replicate"),
      x$seed
    ),
    sprintf("Monte Carlo standard errors in brackets. Coverage is of %s%% intervals.", format(100 * x$level))
  ))
  results <- summary(x)
  results <- results[order(results$condition, match(results$term, x$terms)), ]
  shown <- utils::head(results, n)
  headings <- sprintf("true %s = %s", shown$term, vapply(shown$truth, format, "", digits = 4L))
  if (length(x$conditions) > 0L) {
    headings <- paste0(describe_conditions(shown[names(x$conditions)]), "; ", headings)
  }
  for (rows in split(seq_len(nrow(shown)), first_occurrence(paste(shown$condition, shown$term)))) {
    writeLines(c("", headings[rows[1L]]))
    write_performance(shown[rows, ], any(results$failed > 0L))
  }
  if (nrow(shown) < nrow(results)) {
    writeLines(c("", sprintf("... and %s more in summary().", format_tally(nrow(results) - nrow(shown)))))
  }
  write_problems(x$problems[x$problems$type == "error", ], "Failures, left out of the measures")
  write_problems(x$problems[x$problems$type == "warning", ], "Warnings")
  invisible(x)
}

#' @param columns Data frame of atomic columns.
#' @param sep String that goes between them.
#' @return Character vector such as "n = 50, rate = 0.2", one for each row.
#' @noRd
describe_conditions <- function(columns, sep = ", ") {
  phrases <- Map(function(name, values) paste(name, "=", format_condition(values)), names(columns), columns)
  do.call(paste, c(unname(phrases), sep = sep))
}

#' @param values Atomic vector.
#' @noRd
format_condition <- function(values) {
  if (!is.numeric(values)) {
    return(as.character(values))
  }
  distinct <- unique(values)
  format_cut_points(distinct, values)[match(values, distinct)]
}

#' @param rows Data frame, the rows of a study's summary for one condition and term.
#' @param with_failed Flag.
#' @noRd
write_performance <- function(rows, with_failed) {
  # One digit of the smallest error of a bias, and two where that digit is a 1 or 2.
  errors <- rows$bias_mcse[is.finite(rows$bias_mcse) & rows$bias_mcse > 1e-12 * abs(rows$estimate)]
  decimals <- if (length(errors) > 0L) as.integer(max(ceiling(-log10(min(errors) / 3)), 0)) else 3L
  cell <- function(measure, scale = 1, digits = decimals) {
    value <- scale * rows[[measure]]
    error <- scale * rows[[paste0(measure, "_mcse")]]
    number <- function(x) if (digits > 6L) sprintf("%.1e", x) else sprintf("%.*f", digits, round(x, digits) + 0)
    ifelse(is.na(value), "-", paste0(number(value), ifelse(is.na(error), "", paste0(" (", number(error), ")"))))
  }
  columns <- list(
    method = rows$method,
    bias = cell("bias"),
    `empirical SE` = cell("empirical_se"),
    `model SE` = cell("model_se"),
    RMSE = cell("rmse"),
    `coverage %` = cell("coverage", 100, 1L)
  )
  if (with_failed) {
    columns$failed <- format_tally(rows$failed)
  }
  write_columns(columns, left = "method")
}

#' @param problems Data frame, some rows of a study's `problems`.
#' @param heading String.
#' @noRd
write_problems <- function(problems, heading) {
  if (nrow(problems) == 0L) {
    return()
  }
  lines <- problem_lines(problems)
  writeLines(c(
    "",
    paste0(heading, ":"),
    strwrap(utils::head(lines, 5L), getOption("width"), indent = 2L, exdent = 4L),
    if (length(lines) > 5L) sprintf("  ... and %s in $problems", counted_noun(length(lines) - 5L, "other message"))
  ))
}
