#' @rdname missing_patterns
#' @export
print.congenial_patterns <- function(x, n = 10, ...) {
  if (!identical(n, Inf)) {
    n <- check_whole(n)
  }
  incomplete <- incomplete_variables(x)
  size <- paste(counted_noun(x$rows, "row"), "and", counted_noun(nrow(x$variables), "variable"))
  if (nrow(incomplete) == 0L) {
    writeLines(paste0("No gaps in ", size, "."))
    return(invisible(x))
  }
  writeLines(c(
    paste("Missing data in", size),
    sprintf("Complete rows: %s (%s)", format_tally(x$complete), format_share(x$complete / x$rows))
  ))

  shown <- utils::head(incomplete, n)
  writeLines(c("", paste(counted_noun(nrow(incomplete), "variable"), "with gaps")))
  write_columns(
    list(variable = shown$variable, missing = format_tally(shown$missing), share = format_share(shown$share)),
    left = "variable",
    omitted = nrow(incomplete) - nrow(shown)
  )
  write_gap_patterns(x, incomplete$variable, n)
  if (!is.null(x$threshold)) {
    write_gap_predictors(x, n)
  }
  invisible(x)
}

#' The rows of `x$variables` that have gaps, most gaps first
#' @param x A `congenial_patterns`.
#' @noRd
incomplete_variables <- function(x) {
  incomplete <- x$variables[x$variables$missing > 0L, ]
  incomplete[order(-incomplete$missing), ]
}

#' @param x A `congenial_patterns`.
#' @param variables Character vector, the incomplete variables in the order to list them.
#' @param n Number, the most lines.
#' @noRd
write_gap_patterns <- function(x, variables, n) {
  shown <- seq_len(min(n, length(x$counts)))
  room <- max(getOption("width") - 34L, 20L)
  lacking <- vapply(
    shown,
    function(i) {
      names <- variables[x$patterns[i, variables]]
      # The variables that are seldom missing are the ones that tell long patterns apart.
      if (sum(nchar(names, "width") + 2L) > room) {
        names <- rev(names)
      }
      fitting <- max(sum(cumsum(nchar(names, "width") + 2L) <= room), 1L)
      more <- if (fitting < length(names)) paste(" and", length(names) - fitting, "more")
      if (length(names) == 0L) "(nothing)" else paste0(toString(names[seq_len(fitting)]), more)
    },
    ""
  )
  shape <- if (length(variables) > 1L) {
    if (x$monotone) ", monotone" else ", not monotone"
  }
  writeLines(c("", paste0(counted_noun(length(x$counts), "pattern"), shape)))
  write_columns(
    list(rows = format_tally(x$counts[shown]), share = format_share(x$counts[shown] / x$rows), missing = lacking),
    left = "missing",
    omitted = length(x$counts) - length(shown)
  )
}

#' @inheritParams write_gap_patterns
#' @noRd
write_gap_predictors <- function(x, n) {
  flagged <- x$predictors[x$predictors$flagged, ]
  rule <- sprintf("(effect of %s or more, and adjusted p below 0.05)", format(x$threshold))
  if (nrow(flagged) == 0L) {
    verdict <- paste0("No variable is flagged as predicting the gaps ", rule, ".")
    if (nrow(x$predictors) == 0L) {
      verdict <- "There is too little to compare to say what predicts the gaps."
    }
    return(writeLines(c("", strwrap(verdict, getOption("width")))))
  }
  # Each variable's best predictor is shown before any variable's second best.
  place <- stats::ave(flagged$effect, flagged$variable, FUN = seq_along)
  shown <- flagged[sort(utils::head(order(place, -flagged$effect), n)), ]
  writeLines(c("", paste("What predicts the gaps", rule)))
  write_columns(
    list(
      `gaps in` = shown$variable,
      predictor = shown$predictor,
      effect = sprintf("%.2f", shown$effect),
      rarest = sprintf("%s when %s", format_share(shown$low_share), shown$low_group),
      commonest = sprintf("%s when %s", format_share(shown$high_share), shown$high_group)
    ),
    left = c("gaps in", "predictor", "rarest", "commonest"),
    omitted = nrow(flagged) - nrow(shown)
  )
}
