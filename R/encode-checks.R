# Faults of a training column that would give a wrong result in silence.

most_levels <- 500L
most_columns <- 5000L

#' @param names Character vector, the columns that a model needs.
#' @param data A data frame.
#' @param arg String, what `data` is called.
#' @noRd
check_columns_exist <- function(names, data, arg = "data") {
  present <- names(data)
  absent <- names[is.na(match(names, present))]
  if (length(absent) > 0L) {
    alike <- present[tolower(trimws(present)) %in% tolower(absent)]
    refuse(
      "absent",
      c(
        "{.arg {arg}} has no {cli::qty(absent)}column{?s} {.var {absent}}.",
        i = if (length(alike) > 0L) "It has {.var {alike}}.",
        i = if (length(present) == 1L && grepl(absent[1L], present, fixed = TRUE)) {
          "Its only column is {.var {present}}: was the file read with the wrong separator?"
        }
      ),
      column = absent
    )
  }
  if (anyDuplicated.default(present) > 0L && any(twice <- names %in% present[duplicated(present)])) {
    refuse("column", "{.arg {arg}} has more than one column called {.var {names[twice]}}.", column = names[twice])
  }
}

#' A dot stands for all columns, so each needs a name of its own
#' @param data A data frame, or a list of columns.
#' @noRd
check_dot <- function(data) {
  check_size(0L, 0L, length(data))
  unnamed <- which(is.na(names(data)) | !nzchar(names(data)))
  if (length(unnamed) > 0L) {
    refuse("column", "Column {unnamed[1L]} of {.arg data} has no name, so the dot in the formula cannot stand for it.")
  }
  check_columns_exist(names(data), data)
}

#' @param summaries What `core_summarise()` returns.
#' @param names Character vector, one for each summarised column.
#' @param where String that ends the message, to name a group.
#' @noRd
check_summaries <- function(summaries, names, where = "") {
  moments <- summaries$moments
  if (any(empty <- moments[1L, ] == 0)) {
    refuse(
      "empty",
      c(
        "{cli::qty(sum(empty))}Column{?s} {.var {names[empty]}} {?has/have} no observed value{where}.",
        i = "Nothing can be learnt about such a column: take it out of the model."
      ),
      column = names[empty]
    )
  }
  size <- abs(moments[4L, ]) / 2 + abs(moments[5L, ]) / 2
  if (any(infinite <- size == Inf)) {
    refuse(
      "infinite",
      c(
        "{cli::qty(sum(infinite))}Column{?s} {.var {names[infinite]}} {?has/have} infinite values.",
        i = "Correct them, or set them to {.code NA} to have them imputed."
      ),
      column = names[infinite]
    )
  }
  if (any(extreme <- size > 1e140 | (size > 0 & size < 1e-140))) {
    refuse(
      "extreme",
      c("The values of {.var {names[extreme]}} are too large or too small to be squared.", i = "Change the unit."),
      column = names[extreme]
    )
  }
}

#' @param rows,variables,columns,cells,copies Numbers: of rows, variables, predictor columns, imputed cells over
#'   all imputations, and working copies.
#' @noRd
check_size <- function(rows, variables, columns, cells = 0, copies = 1L) {
  if (columns > most_columns) {
    refuse(
      "limit",
      c(
        "The models would have {columns} columns, and the limit is {most_columns}.",
        i = "Use fewer variables or products, or merge levels."
      )
    )
  }
  bytes <- 8 * (as.double(rows) * copies * (variables + columns) + cells)
  most <- getOption("congenial.max_bytes", 64e9)
  if (bytes > most) {
    refuse(
      "limit",
      c(
        "The job needs about {signif(bytes / 1e9, 2)} GB of memory, and the limit is {signif(most / 1e9, 2)} GB.",
        i = "Lower {.arg m} or {.arg threads}, use fewer variables, or raise {.code options(congenial.max_bytes)}."
      )
    )
  }
}
