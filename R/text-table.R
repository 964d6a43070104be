# Plain text for print methods and labels.

#' @param columns Named list of character vectors of one length.
#' @param left Character vector, the columns to align on the left.
#' @param omitted Number of further lines to mention.
#' @noRd
write_columns <- function(columns, left = character(), omitted = 0L) {
  cells <- Map(
    function(name, text) format(encodeString(c(name, text)), justify = if (name %in% left) "left" else "right"),
    names(columns),
    columns
  )
  writeLines(trimws(paste0("  ", do.call(paste, c(unname(cells), sep = "  "))), "right"))
  if (omitted > 0L) writeLines(paste("  ... and", format_tally(omitted), "more"))
}

#' @param x Vector of whole numbers.
#' @noRd
format_tally <- function(x) formatC(x, format = "d", big.mark = if (getOption("OutDec") == ",") " " else ",")

#' Percentages that read 0 or 100 only when they are
#' @param x Numeric vector of shares.
#' @noRd
format_share <- function(x) {
  text <- sprintf("%.1f%%", 100 * x)
  text[x > 0 & text == "0.0%"] <- "<0.1%"
  text[x < 1 & text == "100.0%"] <- ">99.9%"
  text
}

#' @param n Whole number.
#' @param noun String, a singular noun whose plural ends in "s".
#' @noRd
counted_noun <- function(n, noun) paste0(format_tally(n), " ", noun, if (n != 1) "s")

#' @param x Numeric vector of distinct values, stripped of the class of `column`.
#' @param column The column that they came from.
#' @noRd
format_cut_points <- function(x, column) {
  if (inherits(column, "Date")) {
    return(format(.Date(x)))
  }
  if (inherits(column, "POSIXct")) {
    return(format(.POSIXct(x, attr(column, "tzone"))))
  }
  for (digits in 3:15) {
    text <- vapply(x, format, "", digits = digits)
    if (!anyDuplicated(text)) break
  }
  text
}

#' The names of the intervals into which some increasing `cuts` divide a column
#' @inheritParams format_cut_points
#' @noRd
cut_labels <- function(cuts, column) {
  text <- format_cut_points(cuts, column)
  last <- length(text)
  c(paste("up to", text[1L]), sprintf("%s to %s", text[-last], text[-1L]), paste("above", text[last]))
}

#' The decimals that tell each estimate from the limits of its interval
#' @param estimate,low,high Numeric vectors.
#' @noRd
telling_decimals <- function(estimate, low, high) {
  needed <- ceiling(-log10(pmin(estimate - low, high - estimate)))
  as.integer(pmin(replace(needed, !is.finite(needed), 0), 12))
}

#' The same as significant digits, at least `digits`: a ratio near one needs more
#' @param table A list with `estimate`, `conf.low` and `conf.high`.
#' @noRd
telling_digits <- function(table, digits) {
  needed <- telling_decimals(table$estimate, table$conf.low, table$conf.high) + ceiling(log10(abs(table$estimate)))
  as.integer(pmin(pmax(digits, needed + 1, na.rm = TRUE), max(digits, 12L)))
}
