#' Hide observed cells, impute them, and score the result
#'
#' Hides a random share of the observed cells, repeats the imputation from the start, and compares the fills with
#' the hidden values: overall, and within groups of the outcome.
#'
#' @section The lowest error is not the best imputation:
#' The error is least when every gap gets its conditional mean, given everything, the outcome included. But such
#' fills vary too little and follow the outcome too closely, so that slopes are biased and standard errors are too
#' small. Good imputations are as uncertain as the values that they stand for. So read the table in this order:
#'
#' 1. `coverage` should be near `level`, overall and in each group. Its own standard error is about
#'    `sqrt(level * (1 - level) / cells)`. Ties make it higher for a variable with few values.
#' 2. `bias` should be near zero in each group. Fills that are too high for low outcomes and too low for high ones,
#'    or the reverse, weaken the slope. A deterministic fill shows that pattern by design, as it leaves the
#'    outcome out.
#' 3. Only among imputations that pass both do a lower `rmse` and `width` mean that more was learnt.
#'
#' The cells are hidden completely at random, among the observed ones. So the scores say nothing about values that
#' are missing not at random, or about gaps in rows unlike any observed row.
#'
#' @inheritParams diagnose_imputation
#' @param variables The variables to hide cells of, as names or a one-sided formula. The default is those with gaps.
#'   The columns of `by` and `weights` cannot be named, nor an outcome that was not imputed.
#' @param share The share of each variable's observed cells to hide at a time, at most a half.
#' @param repeats Whole number of times to hide cells. No cell is hidden twice, so at most `1 / share` are run. The
#'   default is five, or fewer if they hide 5,000 cells of each variable. Each costs one imputation with `m` draws.
#' @param level The coverage that the intervals aim for.
#' @param m Whole number of draws for each cell, if the imputation is stochastic. An interval runs between order
#'   statistics of the draws, which cover `level` on average; that needs at least `(1 + level) / (1 - level)`.
#' @inheritParams impute_stochastic
#' @return A data frame with a row for each `variable` and group of the `outcome`. The groups are `"all"`, then the
#'   outcome's thirds or levels; for survival, censored and event. The other columns are the number of `cells` and:
#'
#'   * for numbers, the `bias` and `rmse` of the mean of the fills, and the `coverage` and mean `width` of the
#'     intervals;
#'   * for categories, the share `misclassified` by the commonest fill, and the `brier` score of the fills' shares.
#'
#'   What does not apply is `NA`. A deterministic imputation has no intervals and no `brier`.
#' @examples
#' imp <- impute_stochastic(Temp ~ Ozone + Wind, airquality, seed = 1)
#' mask_check(imp, seed = 1)
#'
#' # Without the outcome the fills are too high on cool days and too low on hot ones.
#' mask_check(impute_stochastic(Temp ~ Ozone + Wind, airquality, use_outcome = FALSE,
#'   seed = 1), seed = 1)
#' @export
mask_check <- function(
  imputation,
  variables = NULL,
  share = 0.1,
  repeats = NULL,
  level = 0.9,
  m = 39,
  seed = NULL,
  threads = NULL
) {
  check_own_models(check_imputation(imputation))
  variables <- chosen_variables(imputation, variables, complete = TRUE)
  if (length(variables) == 0L) {
    refuse("argument", "No variable has gaps, so name those to hide in {.arg variables}.", argument = "variables")
  }
  if (check_fraction(share) > 0.5) {
    refuse_argument(share, "share", "at most 0.5")
  }
  names <- vapply(variables, column_name, "", imputation = imputation)
  fixed <- intersect(names, c(imputation$arguments$by, imputation$arguments$weights))
  if (length(fixed) > 0L) {
    refuse(
      "argument",
      "{.arg variables} names {.var {fixed}}, which must stay complete for {.arg by} or {.arg weights}.",
      argument = "variables",
      column = fixed
    )
  }
  observed <- lapply(training_columns(imputation)[variables], function(column) which(!is.na(column)))
  sizes <- pmax(1, floor(share * lengths(observed)))
  repeats <- if (is.null(repeats)) min(5, ceiling(5000 / min(sizes))) else check_whole(repeats)
  repeats <- min(repeats, floor(1 / share + 1e-8))
  m <- check_whole(m, min = ceiling((1 + check_fraction(level)) / (1 - level) - 1e-8), max = 100000L)
  cells <- with_optional_seed(seed, {
    folds <- Map(deal_cells, observed, sizes, repeats)
    lapply(seq_len(repeats), function(i) {
      rows <- lapply(folds, function(fold) data_rows(imputation, fold[[i]]))
      hidden <- Map(function(name, own) replace(imputation$data[[name]], own, NA), names, rows)
      again <- impute_again(imputation, replace_columns(imputation$data, hidden), m = m, threads = threads)
      Map(score_cells, variables, rows, MoreArgs = list(imputation = imputation, again = again, level = level))
    })
  })
  axis <- outcome_axis(imputation, event = TRUE)
  groups <- if (!is.null(axis)) axis_groups(axis)
  tables <- lapply(seq_along(variables), function(j) {
    # Groups of a variable's own values would show regression to the mean, however good the fills.
    own <- if (!imputation$blueprint$table$derived[variables[j]]) groups
    scores <- do.call(rbind, lapply(cells, `[[`, j))
    rows <- match(scores[, "row"], data_rows(imputation, seq_len(count_rows(imputation))))
    summarise_cells(names[j], scores, own[rows])
  })
  do.call(rbind, tables)
}

#' @param observed Integer vector, the rows in which a variable is observed.
#' @param size Whole number of them to hide at a time.
#' @return A list with the observed rows to hide in each repeat.
#' @noRd
deal_cells <- function(observed, size, repeats) {
  dealt <- observed[sample.int(length(observed), min(size * repeats, length(observed)))]
  split(dealt, factor(rep_len(seq_len(repeats), length(dealt)), seq_len(repeats)))
}

#' @param rows Integer vector, the rows of the data in which the variable was hidden.
#' @param again The imputation of the data without them.
#' @return A matrix with a row for each cell that was filled. A row that lost its last observed value is not.
#' @noRd
score_cells <- function(variable, rows, imputation, again, level) {
  scores <- c("row", "error", "covered", "width", "wrong", "brier")
  own <- if (length(again$gaps[[variable]]) > 0L) variable_values(again, variable, most = Inf)
  places <- match(rows, data_rows(again, own$gaps))
  rows <- rows[!is.na(places)]
  result <- matrix(NA_real_, length(rows), length(scores), dimnames = list(NULL, scores))
  if (length(rows) == 0L) {
    return(result)
  }
  fills <- own$fills[places[!is.na(places)], , drop = FALSE]
  truth <- encode_column(imputation$data[[column_name(imputation, variable)]], own$codec)[rows]
  result[, "row"] <- rows
  table <- imputation$blueprint$table
  numeric <- own$codec$type == "number" && !table$categorical[variable]
  two_valued <- length(table$levels[[variable]]) == 2L
  found <- if (numeric && !two_valued) {
    score_numbers(fills, truth, level)
  } else if (numeric && again$m == 1L) {
    # The fill of a two-valued number is its expectation.
    cbind(wrong = c(abs(fills - truth) > diff(table$levels[[variable]]) / 2))
  } else {
    score_categories(fills, truth)
  }
  result[, colnames(found)] <- found
  result
}

#' @param fills Matrix of encoded values, with a row for each cell and a column for each draw.
#' @param truth Numeric vector, the hidden values.
#' @noRd
score_numbers <- function(fills, truth, level) {
  error <- rowMeans(fills) - truth
  m <- ncol(fills)
  if (m == 1L) {
    return(cbind(error))
  }
  sorted <- matrix(fills[order(row(fills), fills)], m)
  ends <- lapply(c(1 - level, 1 + level) / 2 * (m + 1), function(place) {
    place <- min(max(round(place, 8L), 1), m)
    sorted[floor(place), ] + (place %% 1) * (sorted[ceiling(place), ] - sorted[floor(place), ])
  })
  cbind(error, covered = truth >= ends[[1L]] & truth <= ends[[2L]], width = ends[[2L]] - ends[[1L]])
}

#' @inheritParams score_numbers
#' @noRd
score_categories <- function(fills, truth) {
  levels <- sort(unique(c(fills)))
  cells <- nrow(fills)
  counts <- tabulate(row(fills) + cells * (match(fills, levels) - 1L), cells * length(levels))
  shares <- matrix(counts / ncol(fills), cells)
  # A level of text that was hidden altogether has no code, and no fill can match it.
  truth[is.na(truth)] <- 0
  cbind(
    wrong = levels[max.col(shares, "first")] != truth,
    brier = if (ncol(fills) > 1L) 1 - 2 * rowMeans(fills == truth) + rowSums(shares^2)
  )
}

#' @param scores What `score_cells()` returns.
#' @param groups A factor with an element for each of its rows, or `NULL`.
#' @noRd
summarise_cells <- function(name, scores, groups) {
  rows <- seq_len(nrow(scores))
  parts <- c(list(all = rows), if (!is.null(groups)) split(rows, groups, drop = TRUE))
  average <- function(x) vapply(parts, function(part) mean(x[part]), 1, USE.NAMES = FALSE)
  data.frame(
    variable = name,
    outcome = names(parts),
    cells = unname(lengths(parts)),
    bias = average(scores[, "error"]),
    rmse = sqrt(average(scores[, "error"]^2)),
    coverage = average(scores[, "covered"]),
    width = average(scores[, "width"]),
    misclassified = average(scores[, "wrong"]),
    brier = average(scores[, "brier"])
  )
}
