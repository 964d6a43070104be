# The variables of an imputation as the user knows them, for checks, plots and scores.

#' The variables that a user's `variables` names, or else those with gaps, the most gaps first
#' @param complete Flag. Whether a variable without gaps may be named.
#' @noRd
chosen_variables <- function(imputation, variables, complete = FALSE) {
  gaps <- lengths(imputation$gaps)
  names <- check_names_given(variables, "variables")
  if (is.null(variables)) {
    return(utils::head(order(-gaps), sum(gaps > 0L)))
  }
  if (length(names) == 0L) {
    refuse_argument(variables, "variables", "names of columns, or a formula such as ~ a + b")
  }
  blueprint <- imputation$blueprint
  places <- find_variables(names, blueprint$table, blueprint$outcome, "variables")
  whole <- names[gaps[places] == 0L & (!complete | blueprint$table$derived[places])]
  if (length(whole) > 0L) {
    refuse("argument", "{.arg variables} names {.var {whole}}, which {?was/were} not imputed.", column = whole)
  }
  places
}

#' The name by which the user's arguments know a variable: for an outcome such as `log(y)`, its column
#' @noRd
column_name <- function(imputation, variable) {
  blueprint <- imputation$blueprint
  source <- if (blueprint$table$derived[variable]) blueprint$outcome$source
  source %||% blueprint$table$name[variable]
}

#' The observed values and the fills of one variable, as they stand in the completed data
#' @param most Whole number, about the most fills to return.
#' @return A list: `values`, encoded, for all rows of the imputation; `gaps`, some of its missing rows; their
#'   `fills`, a matrix; and the `codec`.
#' @noRd
variable_values <- function(imputation, variable, most = 1e5) {
  table <- imputation$blueprint$table
  derived <- table$derived[variable]
  codec <- if (derived) imputation$blueprint$outcome$source_codec else table$codec[[variable]]
  values <- encode_column(imputation$data[[column_name(imputation, variable)]], codec)
  if (!is.null(imputation$rows)) {
    values <- values[imputation$rows]
  }
  gaps <- imputation$gaps[[variable]]
  fills <- if (derived) imputation$outcome_fills else imputation$fills[[variable]]
  if (table$applies[variable] > 0L && imputation$kind == "stochastic") {
    fills <- matrix(effective_fills(imputation, variable, seq_len(imputation$m)), length(gaps))
  }
  kept <- thin_evenly(which(is.na(values[gaps])), max(1000, most %/% imputation$m))
  list(values = values, gaps = gaps[kept], fills = fills[kept, , drop = FALSE], codec = codec)
}

#' Encoded values as text
#' @noRd
format_values <- function(values, codec) {
  decoded <- decode_column(values, codec)
  if (is.numeric(decoded)) vapply(decoded, format, "", digits = 4L) else as.character(decoded)
}

#' A name as it is written in code
#' @noRd
as_code <- function(name) deparse1(as.symbol(name), backtick = TRUE)
