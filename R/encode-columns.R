# Between a column as the user has it and the doubles that the core sees. A codec holds no data.

#' @param x A column.
#' @param name String.
#' @return The codec: `type`, one of "number", "logical", "factor" and "text"; `labels`, of the codes 1, 2, ...
#'   of the last two; `integer`, a flag; and the `attributes` to restore.
#' @noRd
describe_column <- function(x, name) {
  kept <- attributes(x)
  if (is.null(kept) && is.numeric(x)) {
    return(list(type = "number", integer = is.integer(x)))
  }
  check_column_shape(x, name)
  kept[c("names", "dim", "dimnames", "tsp")] <- NULL
  type <- column_type(x)
  labels <- switch(type, factor = levels(x), text = sort(unique(as.vector(unclass(x))[!is_gap(x)])))
  list(type = type, integer = is.integer(x) || inherits(x, "integer64"), labels = labels, attributes = kept)
}

column_type <- function(x) {
  if (is.factor(x)) {
    "factor"
  } else if (is.character(x)) {
    "text"
  } else if (is.logical(x)) {
    "logical"
  } else {
    "number"
  }
}

check_column_shape <- function(x, name) {
  if (inherits(x, c("POSIXlt", "Period", "Interval"))) {
    converter <- if (inherits(x, "POSIXlt")) "as.POSIXct" else "lubridate::as.duration" # nolint
    refuse(
      "column",
      c("Column {.var {name}} is of class {class(x)[1L]}.", i = "Convert it with {.fn {converter}}."),
      column = name
    )
  }
  if (!typeof(x) %in% c("double", "integer", "logical", "character")) {
    refuse("column", "Column {.var {name}} is of type {typeof(x)}, which a model cannot use.", column = name)
  }
  if (length(x) != NROW(x)) {
    refuse(
      "column",
      c("Column {.var {name}} is a matrix with {NCOL(x)} columns.", i = "Make each of them a column of the data."),
      column = name
    )
  }
}

#' @param x A column of the type that `codec` describes.
#' @return A double vector without attributes, `NA` at the gaps.
#' @noRd
encode_column <- function(x, codec) {
  if (is.null(attributes(x)) && codec$type != "text") {
    return(as.double(x))
  }
  values <- if (codec$type == "text") {
    as.double(match(as.vector(unclass(x)), codec$labels))
  } else {
    as.double(if (inherits(x, "integer64")) x else unclass(x))
  }
  values[is_gap(x)] <- NA
  values
}

#' Encoded values in the column's own storage, without its attributes
#' @param exact Flag. Whether an integer column may become double, to hold a fraction.
#' @noRd
decode_storage <- function(values, codec, exact = FALSE) {
  switch(
    codec$type,
    number = if (codec$integer && !exact) as_whole(values) else values,
    logical = values != 0,
    factor = as.integer(values),
    text = codec$labels[values]
  )
}

# A draw too large for an integer makes the column double, rather than a gap.
as_whole <- function(values) {
  values <- round(values)
  if (any(abs(values) > .Machine$integer.max, na.rm = TRUE)) values else as.integer(values)
}

#' Encoded values as a column that R's functions can work on
#' @noRd
decode_column <- function(values, codec) {
  column <- decode_storage(values, codec, exact = TRUE)
  if (codec$type == "factor" || any(c("Date", "POSIXct", "difftime") %in% codec$attributes$class)) {
    attributes(column) <- codec$attributes
  }
  column
}

#' Put values into some cells of a column, and keep all else about it
#' @param x A column.
#' @param rows Integer vector.
#' @param values Double vector, encoded.
#' @inheritParams decode_storage
#' @noRd
fill_column <- function(x, rows, values, codec, exact = FALSE) {
  if (inherits(x, "integer64")) {
    if (exact) {
      x <- as.double(x)
    }
    x[rows] <- if (exact) values else round(values)
    return(x)
  }
  kept <- attributes(x)
  attributes(x) <- NULL
  if (exact && !is.null(kept$na_range)) {
    # An expectation may lie between valid values, and must not read as a gap.
    ends <- kept$na_range + c(-1e-6, 1e-6)
    inside <- values > ends[1L] & values < ends[2L]
    values[inside] <- ends[1L + (values[inside] > mean(ends))]
  }
  was_integer <- is.integer(x)
  x[rows] <- decode_storage(values, codec, exact)
  if (was_integer && is.double(x) && !is.null(kept$class)) {
    # A labelled column's codes must have the type of its values.
    kept$class[kept$class == "integer"] <- "double"
    kept$class <- setdiff(kept$class, "IDate")
    for (name in intersect(c("labels", "na_values", "na_range"), names(kept))) {
      storage.mode(kept[[name]]) <- "double"
    }
  }
  attributes(x) <- kept
  x
}

#' A copy of `data` with some columns replaced
#' @param data A data frame of any class.
#' @param columns Named list of columns.
#' @noRd
replace_columns <- function(data, columns) {
  classes <- class(data)
  class(data) <- NULL
  data[names(columns)] <- columns
  class(data) <- classes
  if (inherits(data, "data.table")) {
    # A key or an index on a filled column is no longer true.
    if (any(attr(data, "sorted") %in% names(columns))) {
      attr(data, "sorted") <- NULL
    }
    attr(data, "index") <- NULL
    return(data.table::copy(data))
  }
  groups <- attr(data, "groups")
  if (inherits(data, c("grouped_df", "rowwise_df")) && any(names(groups) %in% names(columns))) {
    by <- setdiff(names(groups), ".rows")
    regrouped <- if (inherits(data, "rowwise_df")) {
      dplyr::rowwise(dplyr::ungroup(data), dplyr::all_of(by))
    } else {
      dplyr::grouped_df(dplyr::ungroup(data), by, drop = !isFALSE(attr(groups, ".drop")))
    }
    attr(data, "groups") <- attr(regrouped, "groups")
  }
  data
}
