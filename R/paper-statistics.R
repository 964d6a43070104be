# The numbers of descriptive_table().

is_describable <- function(column) {
  is.atomic(column) && length(column) == NROW(column) && !inherits(column, c("Date", "POSIXt"))
}

#' @param variables Character vector of columns.
#' @param by,weights `NULL` or the name of a column.
#' @return What `descriptive_table(text = FALSE)` returns, and whether each variable has `unfilled` gaps.
#' @noRd
pooled_descriptives <- function(imputation, variables, by, weights) {
  rows <- data_rows(imputation, seq_len(count_rows(imputation)))
  if (!is.null(weights)) {
    weights <- as.double(unclass(imputation$data[[weights]]))[rows]
    rows <- rows[weights > 0]
    weights <- weights[weights > 0]
  }
  cells <- imputed_cells(imputation, c(variables, by))
  grouping <- if (!is.null(by)) described_column(imputation, by, rows, cells[[by]], is_grouping = TRUE)
  groups <- c(NA_character_, grouping$levels)
  places_in <- function(number) {
    group <- if (!is.null(by)) structure(values_in(grouping, number), levels = groups[-1L], class = "factor")
    c(list(seq_along(rows)), if (!is.null(by)) unname(split(seq_along(rows), group)))
  }
  parts <- lapply(variables, function(name) {
    column <- described_column(imputation, name, rows, cells[[name]])
    count <- length(column$levels)
    sets <- lapply(seq_len(if (length(c(column$open, grouping$open)) > 0L) imputation$m else 1L), function(number) {
      values <- values_in(column, number)
      do.call(
        rbind,
        lapply(places_in(number), function(own) {
          cbind(length(own), sum(column$gaps[own]), describe_values(values[own], weights[own], count))
        })
      )
    })
    means <- rowMeans(array(unlist(sets), c(dim(sets[[1L]]), length(sets))), na.rm = TRUE, dims = 2L)
    means[is.nan(means)] <- NA
    colnames(means) <- c("n", "missing", "count", "share", "mean", "sd", "q1", "median", "q3")
    means[, "sd"] <- sqrt(means[, "sd"])
    data.frame(
      variable = name,
      level = if (count > 0L) column$levels else NA_character_,
      group = rep(groups, each = max(1L, count)),
      means,
      unfilled = column$unfilled
    )
  })
  do.call(rbind, parts)
}

#' A column in every completed data set
#' @param rows Integer vector, the rows of the data to describe.
#' @param cells The column's element of `imputed_cells()`, or `NULL`.
#' @param is_grouping Flag. If so, the column has levels however many values it has, and one for unfilled gaps.
#' @return A list: the `values` in those rows, which are codes if there are `levels`; which of them are `gaps`, and
#'   whether any is `unfilled`; the places of the cells that were filled, `open`; and their `fills`, a matrix with a
#'   column for each data set.
#' @noRd
described_column <- function(imputation, name, rows, cells, is_grouping = FALSE) {
  column <- imputation$data[[name]]
  if (!is_describable(column)) {
    refuse("column", "Column {.var {name}} must hold numbers or categories to be described.", column = name)
  }
  plain <- function(x) plain_columns(stats::setNames(list(x), name), name)[[1L]]
  open <- match(cells$rows, rows)
  pieces <- c(list(plain(column)[rows]), lapply(cells$values, function(x) plain(x)[!is.na(open)]))
  open <- open[!is.na(open)]
  gaps <- is.na(pieces[[1L]])
  unfilled <- sum(gaps) > length(open)
  gaps[match(data_rows(imputation, skipped_rows(imputation, name)), rows, 0L)] <- FALSE
  values <- unlist(lapply(pieces, unclass), use.names = FALSE)
  distinct <- unique(values)
  table <- imputation$blueprint$table
  is_number <- is.numeric(values) && !is.factor(column) && !name %in% table$name[table$categorical]
  levels <- NULL
  if (is_grouping || !is_number || sum(!is.na(distinct)) <= 5L) {
    if (sum(!is.na(distinct)) > 100L) {
      refuse("levels", "Column {.var {name}} has {sum(!is.na(distinct))} levels, too many for a table.", column = name)
    }
    codes <- factor(distinct)
    values <- as.integer(codes)[match(values, distinct)]
    levels <- level_labels(levels(codes), column)
  }
  if (is_grouping && unfilled) {
    levels <- c(levels, "(missing)")
    values[is.na(values)] <- length(levels)
  }
  fills <- matrix(values[-seq_along(rows)], length(open), imputation$m)
  list(values = values[seq_along(rows)], levels = levels, gaps = gaps, unfilled = unfilled, open = open, fills = fills)
}

#' @param codes Character vector: a factor's codes, or another column's values, which may have labels.
#' @noRd
level_labels <- function(codes, column) {
  if (is.factor(column)) {
    return(levels(column)[as.integer(codes)])
  }
  labels <- attr(column, "labels", exact = TRUE)
  labelled <- match(codes, labels, 0L)
  replace(codes, labelled > 0L, as.character(names(labels)[labelled]))
}

#' @param column What `described_column()` returns.
#' @noRd
values_in <- function(column, number) replace(column$values, column$open, column$fills[, number])

#' @param values Numeric vector, which may have gaps.
#' @param weights `NULL` or positive numbers.
#' @param count The number of levels of which `values` are the codes, or zero.
#' @return A matrix with a row for each level, or one row: the count, share, mean, variance and quartiles.
#' @noRd
describe_values <- function(values, weights, count) {
  if (anyNA(values)) {
    weights <- weights[!is.na(values)]
    values <- values[!is.na(values)]
  }
  statistics <- matrix(NA_real_, max(1L, count), 7L)
  if (count > 0L) {
    counts <- tabulate(values, count)
    totals <- if (is.null(weights)) counts else rowsum(c(weights, double(count)), c(values, seq_len(count)))
    statistics[, 1:2] <- c(counts, totals / sum(totals))
  } else if (is.null(weights)) {
    statistics[3:7] <- c(mean(values), stats::var(values), stats::quantile(values, 1:3 / 4, names = FALSE))
  } else if (length(values) > 0L) {
    mean <- stats::weighted.mean(values, weights)
    variance <- stats::weighted.mean((values - mean)^2, weights) / (1 - 1 / length(values))
    # A quartile is the least value that has that share of the weight at or below it.
    sorted <- order(values)
    reached <- findInterval((1:3 / 4 - 1e-12) * sum(weights), cumsum(weights[sorted]))
    statistics[3:7] <- c(mean, variance, values[sorted[reached + 1L]])
  }
  statistics
}
