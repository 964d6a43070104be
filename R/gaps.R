#' Which cells of a column hold no value?
#'
#' A gap is `NA` or `NaN`, text or a factor level that is blank or `NA`, or a
#' code that an SPSS column declares to be missing. Infinite values are not gaps.
#'
#' @param column A column of a data frame. Where it has columns of its own, a
#'   row is a gap if any of its cells is.
#' @return A logical vector with one element for each row, and no attributes.
#' @noRd
is_gap <- function(column) {
  if (is.numeric(column) && is.null(attributes(column))) {
    return(is.na(column))
  }
  if (is.data.frame(column)) {
    return(Reduce(`|`, lapply(column, is_gap), logical(nrow(column))))
  }
  gap <- if (is.factor(column)) {
    codes <- as.integer(column)
    is.na(codes) | is_blank_text(levels(column))[codes]
  } else if (inherits(column, "haven_labelled_spss")) {
    is_declared_missing(column)
  } else if (is.character(column)) {
    is_blank_text(as.vector(unclass(column)))
  } else {
    is.na(column)
  }
  if (length(gap) > NROW(column)) rowSums(matrix(gap, NROW(column))) > 0 else as.vector(gap)
}

#' @param text Character vector without attributes, in any encoding, valid or not.
#' @noRd
is_blank_text <- function(text) {
  # ASCII white space, then the UTF-8 bytes of the no-break, typographic, zero-width and ideographic spaces.
  blank <- "^(?:[ \\t-\\r]|\\xC2\\xA0|\\xE2\\x80[\\x80-\\x8D\\xAF]|\\xEF\\xBB\\xBF|\\xE3\\x80\\x80)*+$"
  values <- unique(text)
  text %in% values[is.na(values) | grepl(blank, enc2utf8(values), perl = TRUE, useBytes = TRUE)]
}

#' @param column A `haven_labelled_spss` vector. Only its attributes are read, so haven need not be installed.
#' @noRd
is_declared_missing <- function(column) {
  values <- as.vector(unclass(column))
  gap <- is_gap(values) | values %in% attr(column, "na_values", exact = TRUE)
  range <- attr(column, "na_range", exact = TRUE)
  if (is.null(range)) gap else gap | (values >= range[1L] & values <= range[2L])
}
