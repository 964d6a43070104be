# Skip patterns in the counts of gaps, in new rows and in deterministic fills.

#' The rows of an imputation in which an observed condition says that a variable does not apply
#' @noRd
skipped_rows <- function(imputation, name) {
  table <- imputation$blueprint$table
  rule <- table$skips[[name]]
  if (is.null(rule)) integer() else which(is_skipped(rule, table, training_columns(imputation)))
}

#' A variable's gaps, less the cells that hold the skipped value or are known to be skipped
#' @noRd
missing_rows <- function(imputation, k) {
  table <- imputation$blueprint$table
  gaps <- imputation$gaps[[k]]
  if (table$applies[k] == 0L) {
    return(gaps)
  }
  blank <- is_gap(imputation$data[[table$name[k]]])[data_rows(imputation, gaps)]
  setdiff(gaps[blank], skipped_rows(imputation, table$name[k]))
}

#' Blank the cells of new rows that do not apply, and add their evidence
#' @param columns List of encoded columns, `NULL` for those that were not read.
#' @param rows Their number of rows.
#' @noRd
follow_skips <- function(columns, table, rows) {
  for (name in names(table$skips)) {
    rule <- table$skips[[name]]
    columns[[rule$evidence]] <- rep(evidence_codes[["none"]], rows)
    if (rows == 0L || is.null(columns[[rule$variable]])) {
      next
    }
    if (any(unread <- lengths(columns[rule$inputs]) == 0L)) {
      refuse_skip(name, paste("needs", toString(table$name[rule$inputs[unread]]), "to be available too"))
    }
    split <- split_skipped(rule, columns[[rule$variable]], is_skipped(rule, table, columns), table)
    columns[c(rule$variable, rule$evidence)] <- split
  }
  columns
}

#' Deterministic fills that obey the rules
#'
#' A variable follows the filled condition: it has the skipped value, or else its expectation given that it applies.
#' A number's fill, such as 0.1 for a 0/1 column, does not decide a condition. So under a numeric condition a number
#' keeps its plain expectation, and a category is skipped where that is the likelier.
#'
#' @param variables Integer vector.
#' @param expect Function from nodes to the matrix of their expectations.
#' @return A list over all variables, with values for `variables` and their conditions in every row of that matrix.
#' @noRd
likeliest_with_skips <- function(table, variables, expect) {
  for (rule in rev(table$skips)) {
    if (rule$variable %in% variables) variables <- union(variables, rule$inputs)
  }
  rules <- Filter(function(rule) rule$variable %in% variables, table$skips)
  expected <- expected_by_variable(table, variables, expect)
  applies <- if (length(rules) > 0L) expect(table$applies[vapply(rules, `[[`, 1L, "variable")])
  columns <- vector("list", length(table$name))
  columns[variables] <- Map(likeliest_value, expected, table$levels[variables], table$categorical[variables])
  for (i in seq_along(rules)) {
    rule <- rules[[i]]
    k <- rule$variable
    when_skipped <- if (table$categorical[k]) table$levels[[k]] == rule$value else rule$value
    given <- (expected[[match(k, variables)]] - outer(1 - applies[, i], when_skipped)) / applies[, i]
    decided <- all(table$categorical[rule$inputs])
    if (decided || table$categorical[k]) {
      columns[[k]] <- likeliest_value(given, table$levels[[k]], table$categorical[k])
    }
    least <- if (!decided && table$categorical[k]) 0.5 else 1e-8
    columns[[k]][which(applies[, i] < least | is_skipped(rule, table, columns))] <- rule$value
  }
  columns
}
