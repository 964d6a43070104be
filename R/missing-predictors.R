# Which variables predict another's gaps. The help page of missing_patterns() gives the method.

fewest_group_rows <- 5L

#' @param data Data frame.
#' @param gaps Named list: for each column, the rows in which it is missing. `NULL` gives an empty table.
#' @param threshold Number, the smallest effect to flag.
#' @return Data frame, the `predictors` element of `missing_patterns()`.
#' @noRd
gap_predictors <- function(data, gaps, threshold) {
  targets <- gaps[pmin(lengths(gaps), nrow(data) - lengths(gaps)) >= fewest_group_rows]
  pairs <- lapply(if (length(targets) > 0L) names(data), function(predictor) {
    groups <- predictor_groups(data[[predictor]], gaps[[predictor]])
    others <- targets[names(targets) != predictor]
    if (!is.null(groups) && length(others) > 0L) compare_gaps_by_group(others, predictor, groups)
  })
  none <- data.frame(
    variable = character(),
    predictor = character(),
    rows = integer(),
    effect = double(),
    p.value = double(),
    low_group = character(),
    low_share = double(),
    high_group = character(),
    high_share = double()
  )
  pairs <- do.call(rbind, c(list(none), pairs))
  adjusted <- stats::p.adjust(pairs$p.value, "holm")
  pairs <- cbind(pairs[1:5], p.adjusted = adjusted, flagged = adjusted < 0.05 & pairs$effect >= threshold, pairs[6:9])
  pairs <- pairs[order(match(pairs$variable, names(data)), -pairs$effect), ]
  row.names(pairs) <- NULL
  pairs
}

#' Sort the rows into a few groups by one column
#'
#' @param column A column of a data frame.
#' @param missing_rows Integer vector, its gaps.
#' @return `NULL` if the column cannot predict, else a list of `labels` and integer `codes`, which are zero at a gap.
#' @noRd
predictor_groups <- function(column, missing_rows) {
  if (inherits(column, "POSIXlt")) {
    column <- as.POSIXct(column)
  }
  if (!holds_single_values(column)) {
    return(NULL)
  }
  values <- if (inherits(column, "integer64")) as.double(column) else as.vector(unclass(column))
  if (is.object(column) || is.character(values)) {
    values[missing_rows] <- NA
  }
  groups <- if (is.factor(column)) {
    level_groups(values, levels(column))
  } else if (is.numeric(values)) {
    quantile_groups(values, column)
  } else {
    levels <- unique(values)
    level_groups(match(values, levels, incomparables = NA), as.character(levels))
  }
  if (length(groups$labels) < 2L) {
    return(NULL)
  }
  groups$codes[missing_rows] <- 0L
  groups
}

#' @param codes Integer vector of positions in `levels`, `NA` at a gap.
#' @param levels Character vector.
#' @noRd
level_groups <- function(codes, levels) {
  sizes <- tabulate(codes, length(levels))
  kept <- utils::head(order(-sizes), min(20L, sum(sizes >= fewest_group_rows)))
  position <- match(seq_along(levels), kept, nomatch = length(kept) + 1L)
  list(codes = position[codes], labels = c(levels[kept], if (sum(sizes[kept]) < sum(sizes)) "(other)"))
}

#' @param values Numeric vector, `NA` at a gap.
#' @param column The column that they came from.
#' @noRd
quantile_groups <- function(values, column) {
  # Cut points need not be exact.
  some <- thin_evenly(values, 2e4)
  if (sum(!is.na(some)) < 1000L) {
    some <- values
  }
  some <- sort(some)
  distinct <- unique(some)
  if (length(distinct) <= 5L) {
    distinct <- sort(unique(values))
  }
  if (length(distinct) <= 5L) {
    return(list(codes = match(values, distinct), labels = format_cut_points(distinct, column)))
  }
  cuts <- unique(some[ceiling(length(some) * (1:4) / 5)])
  # A pile of values at the maximum becomes a group of its own.
  cuts <- unique(pmin(cuts, distinct[length(distinct) - 1L]))
  list(codes = findInterval(values, cuts, left.open = TRUE) + 1L, labels = cut_labels(cuts, column))
}

#' Test one predictor against the gaps of many variables
#'
#' @param gaps Named list: for each variable, the rows in which it is missing.
#' @param predictor String.
#' @param groups Result of `predictor_groups()`.
#' @noRd
compare_gaps_by_group <- function(gaps, predictor, groups) {
  bins <- length(groups$labels)
  sizes <- as.double(tabulate(groups$codes, bins))
  missing <- vapply(gaps, function(rows) tabulate(groups$codes[rows], bins), integer(bins))
  rows <- sum(sizes)
  missing <- missing[, pmin(colSums(missing), rows - colSums(missing)) >= fewest_group_rows, drop = FALSE]
  if (ncol(missing) == 0L) {
    return(NULL)
  }
  share <- colSums(missing) / rows
  observed <- rbind(missing, sizes - missing)
  expected <- rbind(outer(sizes, share), outer(sizes, 1 - share))
  pearson <- colSums((observed - expected)^2 / expected)
  deviance <- 2 * colSums(observed * log(pmax(observed, 1) / expected))

  # The extremes are quoted from groups large enough to mean something.
  quoted <- which(sizes >= min(rows / 100, sort(sizes, decreasing = TRUE)[2L]))
  shares <- (missing / sizes)[quoted, , drop = FALSE]
  data.frame(
    variable = colnames(missing),
    predictor,
    rows = as.integer(rows),
    effect = sqrt(pmax(pearson - (bins - 1L), 0) / (rows * share * (1 - share))),
    p.value = stats::pchisq(pmin(pearson, deviance), bins - 1L, lower.tail = FALSE),
    low_group = groups$labels[quoted][apply(shares, 2L, which.min)],
    low_share = apply(shares, 2L, min),
    high_group = groups$labels[quoted][apply(shares, 2L, which.max)],
    high_share = apply(shares, 2L, max),
    row.names = NULL
  )
}
