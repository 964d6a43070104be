# Numbers such as -999 that may stand for a missing value. They are ambiguous, so they are used, with a warning.

missing_codes <- local({
  nines <- 10^(2:7) - 1
  long <- c(nines, nines - 1, nines - 2, nines / 9 * 8, nines / 9 * 7, (10 * nines + 9) / 10, (100 * nines + 99) / 100)
  c(-(1:9), 7:9, long, -long)
})

#' The columns whose lowest or highest value could be a code
#' @param ranges Matrix with those two values of each column.
#' @noRd
suspect_columns <- function(ranges) {
  suspect <- match(ranges, missing_codes, 0L) > 0L
  if (any(suspect)) which(.colSums(suspect, 2L, ncol(ranges)) > 0)
}

#' @param columns List of encoded columns.
#' @inheritParams suspect_columns
#' @param names Character vector, one for each column.
#' @param numeric Logical vector: which of them are numbers.
#' @noRd
check_missing_codes <- function(columns, ranges, names, numeric) {
  for (k in suspect_columns(ranges)) {
    values <- if (numeric[k]) sort(unique(columns[[k]])) else double()
    codes <- codes_at_end(values, columns[[k]], -1)
    codes <- sort(c(codes, codes_at_end(setdiff(values, codes), columns[[k]], 1)))
    if (length(codes) > 0L) {
      warn_of_codes(names[k], codes, "its other values", range(setdiff(values, codes)))
    }
  }
}

#' The same for an imputation. Its own column of survival times marks censoring by a sign.
#' @param time `NULL`, or the survival times as given.
#' @noRd
check_table_codes <- function(columns, summaries, table, time = NULL) {
  ranges <- summaries$moments[4:5, , drop = FALSE]
  check_missing_codes(columns, ranges, table$name, !table$categorical & table$role != roles[["passive"]])
  if (!is.null(time)) {
    check_missing_codes(list(time), core_ranges(list(time)), table$name[match(TRUE, table$derived)], TRUE)
  }
}

#' The codes at one end of a column that a wide step, or their sign, sets apart from its other values
#' @param values Its distinct values, ascending.
#' @param side -1 for the lower end, 1 for the upper.
#' @noRd
codes_at_end <- function(values, column, side) {
  values <- if (side > 0) values else rev(values)
  last <- length(values)
  steps <- abs(diff(values))
  for (i in which(rev(cumprod(rev(values %in% missing_codes))) == 1 & seq_len(last) > 2L)) {
    codes <- values[i:last]
    apart <- if (sum(column %in% codes) > 1L) {
      steps[i - 1L] > max(steps[seq_len(i - 2L)]) * if (abs(values[i]) < 100) 3 else 1
    } else {
      steps[i - 1L] > 2 * abs(values[i - 1L] - values[1L]) && abs(codes) >= 99
    }
    by_sign <- values[i - 1L] >= 0 && all(codes < 0) && min(codes) <= -9 && length(codes) <= 3L
    if (apart || by_sign) {
      return(codes)
    }
  }
  NULL
}

#' The ranges of the training columns, rounded outward so that they give no row away
#' @inheritParams suspect_columns
#' @noRd
rough_ranges <- function(ranges) {
  unit <- 10^floor(log10(pmax(ranges[2L, ] - ranges[1L, ], 1e-9)))
  rbind(floor(ranges[1L, ] / unit) * unit, ceiling(ranges[2L, ] / unit) * unit)
}

#' @param ranges Those of the new columns.
#' @param trained `NULL`, or what `rough_ranges()` returns. It is evaluated only if it is needed.
#' @noRd
check_new_codes <- function(ranges, trained, table) {
  for (k in suspect_columns(ranges)) {
    if (is.null(trained) || table$categorical[k]) {
      next
    }
    codes <- intersect(ranges[, k], missing_codes[abs(missing_codes) >= 9])
    beyond <- pmax(trained[1L, k] - codes, codes - trained[2L, k]) / diff(trained[, k])
    codes <- codes[which(beyond >= ifelse(abs(codes) == 9, 1, 0.2) | (codes < 0 & trained[1L, k] >= 0))]
    if (length(codes) > 0L) {
      warn_of_codes(table$name[k], codes, "its values in training", trained[, k])
    }
  }
}

#' @param others String that names the values within `range`.
#' @noRd
warn_of_codes <- function(name, codes, others, range) {
  caution(
    "code",
    c(
      "Column {.var {name}} holds {codes}, and {others} lie between {signif(range, 6)}.",
      i = "If that is a code for a missing value, set it to {.code NA}: it was taken as a number."
    ),
    column = name
  )
}
