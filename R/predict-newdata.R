# New rows, matched to the training columns by name and by label.

#' @param newdata A data frame.
#' @param variables Integer vector, the variables to read. No other column is looked at.
#' @inheritParams check_new_codes
#' @return A list with an encoded column for each variable of the blueprint, and `NULL` for those not read.
#' @noRd
encode_newdata <- function(newdata, blueprint, variables, trained = NULL) {
  table <- blueprint$table
  names <- attr(newdata, "names")
  places <- match(table$name[variables], names)
  if (anyNA(places) || sum(match(names, table$name[variables], 0L) > 0L) > length(places)) {
    check_columns_exist(table$name[variables], newdata, "newdata")
  }
  columns <- vector("list", length(table$name))
  columns[variables] <- .subset(newdata, places)
  plain <- table$plain
  for (k in variables) {
    x <- columns[[k]]
    if (!plain[k] || !is.null(attributes(x))) {
      columns[[k]] <- encode_new_column(x, table, k)
    } else if (!is.double(x)) {
      columns[[k]] <- if (is.integer(x)) as.double(x) else encode_new_column(x, table, k)
    }
  }
  ranges <- core_ranges(columns)
  if (any(is.infinite(ranges))) {
    name <- table$name[colSums(is.infinite(ranges)) > 0L]
    refuse("infinite", "In {.arg newdata}, {.var {name}} {?has/have} infinite values.", column = name)
  }
  check_new_codes(ranges, trained, table)
  columns
}

#' @param x A column of the new data.
#' @param k Its variable.
#' @noRd
encode_new_column <- function(x, table, k) {
  name <- table$name[k]
  codec <- table$codec[[k]]
  check_column_shape(x, name)
  if (!has_type_of(x, codec)) {
    if (all(is_gap(x))) {
      return(rep(NA_real_, length(x)))
    }
    types <- c(describe_type(codec$type, codec$attributes$class), describe_type(column_type(x), class(x))) # nolint
    refuse("type", "{.var {name}} was {types[1L]} in training, and is {types[2L]} in {.arg newdata}.", column = name)
  }
  if (inherits(x, "difftime")) {
    units(x) <- codec$attributes$units
  }
  if (!table$categorical[k] || codec$type == "logical") {
    return(encode_column(x, codec))
  }
  values <- match_levels(x, table, k)
  if (any(unseen <- is_unseen(x, values))) {
    unseen <- unique(as.character(x[unseen]))
    known <- as.character(decode_column(table$levels[[k]], codec))
    alike <- duplicated(plain_labels(c(known, unseen)))[-seq_along(known)]
    refuse(
      "level",
      c(
        "In {.arg newdata}, {.var {name}} has {cli::qty(unseen)}{?a new level/new levels}: {.val {unseen}}.",
        i = "Training had {.val {known}}.",
        i = if (any(alike)) "Only case, spaces or encoding tell {.val {unseen[alike]}} from another level.",
        i = if (any(unseen %in% codec$labels)) "No row that took part in the imputation had that level."
      ),
      column = name,
      levels = unseen
    )
  }
  values
}

#' The training codes of a categorical column's labels, `NA` where there is none
#' @inheritParams encode_new_column
#' @noRd
match_levels <- function(x, table, k) {
  codes <- as.double(table$levels[[k]])
  known <- table$codec[[k]]$labels[codes] %||% codes
  if (is.factor(x)) {
    return(codes[match(attr(x, "levels"), known)][x])
  }
  values <- codes[match(if (is.character(x)) unclass(x) else encode_column(x, table$codec[[k]]), known)]
  if (is.object(x)) replace(values, is_gap(x), NA) else values
}

#' @param values What `match_levels()` makes of `x`.
#' @noRd
is_unseen <- function(x, values) {
  unseen <- is.na(values) & !is.na(x)
  if (any(unseen)) unseen & !is_gap(x) else unseen
}

has_type_of <- function(x, codec) {
  describe_type(column_type(x), oldClass(x)) == describe_type(codec$type, codec$attributes$class)
}

describe_type <- function(type, class) {
  if (type != "number") {
    return(if (type == "logical") type else "text or a factor")
  }
  kind <- match(TRUE, c("Date", "POSIXct", "difftime") %in% class, 4L)
  c("a date", "a date and time", "a length of time", "numeric")[kind]
}

#' Refuse observed values under which a term cannot be computed
#' @param nodes Integer vector.
#' @noRd
check_terms_defined <- function(blueprint, columns, rows, nodes) {
  values <- core_evaluate(runnable_program(blueprint$program, blueprint$table), columns, rows, nodes)
  for (j in which(!is.finite(.colSums(values, rows, length(nodes))))) {
    used <- node_variables(blueprint, nodes[j])
    undefined <- which(!is.finite(values[, j]) & !is.na(Reduce(`+`, columns[used])))
    if (length(undefined) > 0L) {
      name <- blueprint$table$name[used]
      analysis <- blueprint$analysis
      term <- analysis$labels[analysis$assign[match(nodes[j], analysis$design, 0L)]]
      refuse(
        "domain",
        c(
          "A term in {.var {name}} cannot be computed in {length(undefined)} row{?s} of {.arg newdata}.",
          i = if (length(term) > 0L) "The term is {.code {term}}.",
          i = "In row {undefined[1L]} a value is outside the term's domain, or gives a level not seen in training."
        ),
        column = name
      )
    }
  }
}
