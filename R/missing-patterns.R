#' Describe the gaps in a data set
#'
#' Counts the gaps in each variable, finds the combinations in which they
#' occur, and reports which other variables predict them.
#'
#' @details
#' A gap is `NA` or `NaN`, text or a factor level that is blank or `NA`, or a code that an SPSS column read by haven
#' declares to be missing. A row of a matrix column is a gap if any of its cells is.
#'
#' # What predicts the gaps
#' Each incomplete variable is set against each other variable, one pair at a time, in the rows where that other
#' variable is observed. A number or date with more than five values is cut into fifths, so that outliers do no harm
#' and gaps at both ends of its range are noticed. Of a categorical variable, the commonest 20 levels with five or
#' more rows are kept and the rest form one group. Constants, text that never repeats, lists and matrices with
#' several columns are passed over, and a pair needs five rows with a gap and five without.
#'
#' The `effect` is a standardised difference between the rows with a gap and the rows without:
#' \deqn{\sqrt{\max(X^2 - df, 0) \, (1 / n_1 + 1 / n_0)},}{sqrt(max(X2 - df, 0) * (1 / n1 + 1 / n0)),}
#' where \eqn{X^2}{X2} is Pearson's statistic for the table of group by gap, and \eqn{n_1}{n1} and \eqn{n_0}{n0}
#' count the two kinds of row. For a predictor with two values this is the difference in means over the overall
#' standard deviation, less what chance alone would give. It does not grow with the number of rows, nor shrink when
#' gaps are rare.
#'
#' A pair is flagged when its effect reaches `threshold` and its p-value is below 0.05 after Holm's adjustment for all
#' pairs. The p-value comes from the smaller of Pearson's and the likelihood ratio statistic, which guards against
#' sparse tables.
#'
#' A flag is evidence against missingness completely at random. A flagged variable belongs in the imputation if it is
#' also related to the incomplete one. No flag, or lack of one, can tell missing at random from missing not at random.
#'
#' @param data A data frame.
#' @param threshold The smallest effect to flag, or `NULL` not to look for predictors.
#' @param x The result of `missing_patterns()`.
#' @param n The most lines to print in each table. `Inf` prints all.
#' @param ... Not used.
#'
#' @return A list of class `congenial_patterns`:
#' * `rows`: the number of rows, and `complete`, the number with no gap.
#' * `variables`: a data frame with each `variable`, the number `missing` and their `share`.
#' * `patterns`: a logical matrix with a column for each variable and a row for each combination of gaps, commonest
#'   first. `TRUE` is a gap.
#' * `counts`: the number of rows with each pattern, and `row_pattern`, the pattern of each row.
#' * `monotone`: whether the variables can be ordered so that a gap in one implies gaps in all that follow.
#' * `predictors`: a data frame with a row for each pair that could be compared, largest effect first within each
#'   `variable`. It has the `predictor`, the number of `rows` used, the `effect`, `p.value`, `p.adjusted` and
#'   `flagged`; and the predictor's groups in which gaps are rarest and commonest, with the share missing in each:
#'   `low_group`, `low_share`, `high_group` and `high_share`.
#' * `threshold`, as given.
#'
#' `print()` returns `x` invisibly.
#' @seealso [plot.congenial_patterns()]
#' @examples
#' patterns <- missing_patterns(airquality)
#' patterns
#' head(patterns$predictors)
#'
#' # The rows that lack both measurements.
#' both <- which(patterns$patterns[, "Ozone"] & patterns$patterns[, "Solar.R"])
#' airquality[patterns$row_pattern %in% both, ]
#' @export
missing_patterns <- function(data, threshold = 0.2) {
  check_data(data)
  if (!is.null(threshold) && !(is_number(threshold) && threshold >= 0)) {
    refuse_argument(threshold, "threshold", "a number that is not negative, or NULL")
  }
  rows <- nrow(data)
  if (rows == 0L || length(data) == 0L) {
    refuse("argument", "{.arg data} must have at least one row and one column.", argument = "data")
  }
  unclear <- which(duplicated(names(data)) | is_blank_text(names(data)))
  if (length(unclear) > 0L) {
    refuse(
      "column",
      "The name of column {unclear[1L]}, {.val {names(data)[unclear[1L]]}}, is blank or repeated.",
      column = names(data)[unclear[1L]]
    )
  }
  gaps <- lapply(data, function(column) which(is_gap(column)))
  numbers <- Filter(function(column) is.numeric(column) && is.null(dim(column)), as.list(data))
  numbers <- lapply(numbers, encode_column, list(type = "number"))
  check_missing_codes(numbers, core_ranges(numbers), names(numbers), rep(TRUE, length(numbers)))
  missing <- lengths(gaps, use.names = FALSE)
  found <- tabulate_patterns(gaps, rows)
  structure(
    list(
      rows = rows,
      complete = sum(found$counts[rowSums(found$patterns) == 0]),
      variables = data.frame(variable = names(data), missing, share = missing / rows),
      patterns = found$patterns,
      counts = found$counts,
      row_pattern = found$row_pattern,
      monotone = has_monotone_gaps(found$patterns, missing),
      predictors = gap_predictors(data, if (!is.null(threshold)) gaps, threshold),
      threshold = threshold
    ),
    class = "congenial_patterns"
  )
}

#' @param gaps Named list: for each variable, the rows in which it is missing.
#' @param rows Integer, the number of rows.
#' @noRd
tabulate_patterns <- function(gaps, rows) {
  # A row's key has one binary digit for each variable, and is renumbered before a double would lose a digit.
  key <- numeric(rows)
  digit <- 1
  for (missing_rows in gaps[lengths(gaps) > 0L]) {
    if (digit > 2^52) {
      key <- as.double(match(key, key))
      digit <- 2^ceiling(log2(rows + 1))
    }
    key[missing_rows] <- key[missing_rows] + digit
    digit <- 2 * digit
  }
  first <- match(key, key)
  counts <- tabulate(first, rows)
  examples <- which(counts > 0L)
  examples <- examples[order(-counts[examples], key[examples])]
  rank <- integer(rows)
  rank[examples] <- seq_along(examples)
  row_pattern <- rank[first]

  patterns <- matrix(FALSE, length(examples), length(gaps), dimnames = list(NULL, names(gaps)))
  for (j in seq_along(gaps)) {
    patterns[row_pattern[gaps[[j]]], j] <- TRUE
  }
  list(patterns = patterns, counts = counts[examples], row_pattern = row_pattern)
}

#' @param patterns Logical matrix of distinct patterns.
#' @param missing Integer vector, the number of gaps in each column.
#' @noRd
has_monotone_gaps <- function(patterns, missing) {
  if (nrow(patterns) > ncol(patterns) + 1L) {
    return(FALSE)
  }
  sorted <- patterns[, order(missing), drop = FALSE]
  all(sorted[, -1L] >= sorted[, -ncol(sorted)])
}
