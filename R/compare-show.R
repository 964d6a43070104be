#' Print or plot a comparison of imputations
#'
#' @param x,object The result of [compare_imputations()].
#' @param terms Names of the coefficients to draw. The default is all.
#' @param digits Number of significant digits to print.
#' @param ... For `plot()`, arguments of `autoplot()`. Otherwise not used.
#' @return `autoplot()` returns a ggplot of each estimate, give or take two standard errors, with a panel for each
#'   term. `plot()` draws it and returns it invisibly. `print()` returns `x` invisibly.
#' @examples
#' comparison <- compare_imputations(Temp ~ Ozone + Wind, airquality, seed = 1)
#' print(comparison, digits = 2)
#' plot(comparison, terms = "Ozone")
#' @export
plot.congenial_comparison <- function(x, ...) invisible(print(autoplot.congenial_comparison(x, ...)))

#' @rdname plot.congenial_comparison
#' @exportS3Method ggplot2::autoplot
autoplot.congenial_comparison <- function(object, terms = NULL, ...) {
  check_dots_unused(...)
  if (!is_whole_comparison(object)) {
    refuse("plot", "There is nothing to draw: the comparison has lost its rows or some of its columns.")
  }
  terms <- terms %||% object$term
  if (!is.atomic(terms) || length(terms) == 0L || !all(terms %in% object$term)) {
    refuse("argument", "{.arg terms} must be among {.val {unique(object$term)}}.", argument = "terms")
  }
  shown <- as.data.frame(object)[object$term %in% terms, ]
  shown$term <- factor(shown$term, unique(terms))
  shown$way <- way_labels(shown)
  shown$advised <- shown$approach == "stochastic" & shown$use_outcome
  ggplot2::ggplot(shown, ggplot2::aes(.data$estimate, .data$way, colour = .data$advised)) +
    ggplot2::geom_vline(ggplot2::aes(xintercept = .data$estimate), shown[shown$advised, ], linetype = 2, na.rm = TRUE) +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$estimate - 2 * .data$std.error, xmax = .data$estimate + 2 * .data$std.error),
      na.rm = TRUE
    ) +
    ggplot2::geom_point(size = 2, na.rm = TRUE) +
    ggplot2::scale_colour_manual(
      values = c("FALSE" = plot_colours[["grey"]], "TRUE" = plot_colours[["blue"]]),
      guide = "none"
    ) +
    ggplot2::scale_y_discrete(limits = rev(unique(shown$way))) +
    ggplot2::facet_wrap("term", scales = "free_x") +
    ggplot2::labs(
      x = "Estimate, give or take two standard errors",
      y = NULL,
      caption = if (any(shown$advised)) "Dashed line: stochastic with the outcome, the one to report."
    ) +
    plot_theme() +
    ggplot2::theme(panel.spacing.x = ggplot2::unit(1, "lines"))
}

#' @rdname plot.congenial_comparison
#' @export
print.congenial_comparison <- function(x, digits = 3L, ...) {
  if (!is_whole_comparison(x)) {
    return(NextMethod())
  }
  digits <- check_whole(digits, max = 22L)
  analysis <- attr(x, "analysis")
  if (!is.null(analysis)) {
    sizes <- sprintf("%s, %s complete.", counted_noun(analysis$rows, "row"), format_tally(analysis$complete))
    write_paragraphs(c(analysis$formula, sizes))
  }
  for (rows in split(seq_len(nrow(x)), factor(x$term, unique(x$term)))) {
    numbers <- lapply(unclass(x)[comparison_numbers], function(column) format(column[rows], digits = digits))
    term <- x$term[rows[1L]]
    cat("\n")
    write_columns(c(stats::setNames(list(way_labels(x[rows, ])), term), numbers), left = term)
  }
  write_paragraphs(
    before = "\n",
    c(
      "For slopes, report stochastic imputation with the outcome.",
      if (length(analysis$doubts) > 0L) paste(c("Deterministic, no outcome:", analysis$doubts), collapse = " ")
    )
  )
  invisible(x)
}

comparison_numbers <- c("estimate", "std.error", "variance", "covariance")

# The class outlives subsetting and added columns, after which the object is an ordinary data frame.
is_whole_comparison <- function(x) {
  nrow(x) > 0L && setequal(names(x), c("approach", "use_outcome", "term", comparison_numbers))
}

#' @param x Data frame with the columns `approach` and `use_outcome`.
#' @noRd
way_labels <- function(x) {
  key <- function(ways) paste(ways$approach, ways$use_outcome)
  compared_ways$label[match(key(x), key(compared_ways))]
}
