#' Pooled descriptive statistics: a "table 1"
#'
#' Describes the rows that take part in the imputation, overall and by group. Each statistic is computed in every
#' completed data set and averaged, the standard deviation as a variance. So counts need not be whole, and are rounded
#' for display.
#'
#' A factor, text, a logical, or a number with at most five values is counted by level. A column that was not part of
#' the imputation is described where it is observed, and its row of missing values says so.
#'
#' The table describes the sample, unless `weights` is given. Then the shares of the levels, the means, the standard
#' deviations and the quartiles are weighted, as by the survey package's `svymean()`, `svyvar()` and `svyquantile()`.
#' The counts and the share missing stay those of the rows, and a row of weight zero is left out.
#'
#' @param imputation The result of [impute_stochastic()] or [from_mids()].
#' @param variables A one-sided formula of columns, or their names. The default is those of the analysis.
#'   That includes a survival time, whose summary mixes events with censoring, and a message says so.
#' @param by A one-sided formula that names a column of groups. It may have been imputed.
#' @param median A one-sided formula or the names of the numeric columns to show as median and quartiles, in place
#'   of mean and standard deviation.
#' @param digits Whole number: the significant digits of a numeric column's spread, which set its decimals.
#' @param text `FALSE` for the numbers.
#' @param weights A one-sided formula that names a complete column of case weights, or `NULL` for none. If the
#'   imputation has weights and this argument is not given, a message says that they were not used.
#' @inheritParams results_table
#' @return A data frame of text, of class `congenial_table`. With `text = FALSE`, a data frame with a row for each
#'   `variable`, `level` and `group`: the number of rows `n`, how many of them were `missing`, the level's `count` and
#'   `share`, and the `mean`, `sd`, `q1`, `median` and `q3`. The group is `NA` for all rows together.
#' @seealso [results_table()], [methods_paragraph()]
#' @examples
#' imp <- impute_stochastic(Surv(time, status == 2) ~ age + sex + log(chol) + stage,
#'   survival::pbc, m = 5, seed = 1)
#' descriptive_table(imp, ~ age + chol + stage, by = ~sex, median = ~chol)
#' @export
descriptive_table <- function(
  imputation,
  variables = NULL,
  by = NULL,
  median = NULL,
  digits = 2,
  labels = NULL,
  text = TRUE,
  weights = NULL
) {
  data <- check_multiple(imputation, "A table of spreads")$data
  blueprint <- imputation$blueprint
  digits <- check_whole(digits, max = 10L)
  check_labels_argument(labels)
  by <- chosen_columns(by, data, "by")
  if (length(by) > 1L) {
    refuse("argument", "{.arg by} must name one column.", argument = "by")
  }
  analysed <- intersect(all.vars(blueprint$formula), names(Filter(is_describable, unclass(data))))
  by_default <- is.null(variables)
  variables <- setdiff(chosen_columns(variables, data, "variables") %||% analysed, by)
  if (length(variables) == 0L) {
    refuse("argument", "{.arg variables} names no column to describe.", argument = "variables")
  }
  median <- chosen_columns(median, data, "median")
  weighted <- !is.null(weights)
  if (weighted) {
    weights <- check_weights(complete_column(weights, data, "weights"), data)
  } else if (missing(weights) && isTRUE(blueprint$analysis$weights > 0L)) {
    cli::cli_inform(
      c(
        "The analysis is weighted by {.var {blueprint$table$name[blueprint$analysis$weights]}}, and this table is not.",
        i = "Name that column in {.arg weights} to weight it, or pass {.code weights = NULL}."
      ),
      class = "congenial_message_unweighted"
    )
  }
  if (by_default) {
    note_censored_time(blueprint$outcome, variables)
  }
  statistics <- pooled_descriptives(imputation, variables, by, weights)
  if (!check_flag(text)) {
    return(statistics[names(statistics) != "unfilled"])
  }
  groups <- unique(statistics$group)
  rows <- lapply(variables, function(name) {
    own <- statistics[statistics$variable == name, ]
    descriptive_rows(own, label_of(name, labels, data), name %in% median, digits, weighted)
  })
  sizes <- format_tally(round(statistics$n[match(groups, statistics$group)]))
  cells <- rbind(c("N", if (weighted) "counts are unweighted" else "", sizes), do.call(rbind, rows))
  columns <- lapply(seq_len(ncol(cells)), function(j) cells[, j])
  names(columns) <- c(
    "Variable",
    "Level",
    "Overall",
    sprintf("%s: %s", label_of(c(by, "")[1L], labels, data), groups[-1L])
  )
  new_table(columns, "congenial_table")
}

#' @param variables Character vector, the columns in the table.
#' @noRd
note_censored_time <- function(outcome, variables) {
  time <- if (!is.null(outcome$causes)) intersect(all.vars(rev(outcome_expressions(outcome))[2L][[1L]]), variables)
  if (length(time) > 0L) {
    cli::cli_inform(
      c(
        "The survival time is censored, so the table's summary of {.var {time}} does not estimate survival.",
        i = "For a paper, name the baseline columns in {.arg variables}."
      ),
      class = "congenial_message_censored"
    )
  }
}

#' @param x `NULL`, a one-sided formula or a character vector.
#' @noRd
chosen_columns <- function(x, data, arg) {
  if (is.null(x)) {
    return(NULL)
  }
  names <- read_formula(as_column_formula(x, arg), data)$columns
  check_columns_exist(names, data)
  names
}

#' @param own One variable's rows of `pooled_descriptives()`.
#' @return A character matrix: the label, the level, and a column for each group.
#' @noRd
descriptive_rows <- function(own, label, as_median, digits, weighted) {
  share <- function(count, share) {
    sprintf("%s (%s)", format_tally(round(count)), format_share(replace(share, is.na(share), 0)))
  }
  spread <- if (as_median) own$q3[1L] - own$q1[1L] else own$sd[1L]
  decimals <- if (isTRUE(spread > 0)) max(0, digits - 1 - floor(log10(spread))) else digits
  number <- function(x) sprintf("%.*f", as.integer(decimals), round(x, decimals) + 0) # no negative zero
  levels <- unique(own$level)
  if (!anyNA(levels)) {
    cells <- share(own$count, own$share)
  } else if (as_median) {
    levels <- paste0(if (weighted) "weighted ", "median (quartiles)")
    cells <- sprintf("%s (%s, %s)", number(own$median), number(own$q1), number(own$q3))
  } else {
    levels <- paste0(if (weighted) "weighted ", "mean (SD)")
    cells <- sprintf("%s (%s)", number(own$mean), number(own$sd))
  }
  cells[is.na(own$mean) & is.na(own$level)] <- "-"
  rows <- cbind("", levels, matrix(cells, length(levels)), deparse.level = 0L)
  rows[1L] <- label
  groups <- own[!duplicated(own$group), ]
  if (groups$missing[1L] == 0) {
    return(rows)
  }
  missing <- if (groups$unfilled[1L]) "missing, not imputed" else "missing, imputed"
  rbind(rows, c("", missing, share(groups$missing, groups$missing / groups$n)))
}
