#' Plot the gaps in a data set
#'
#' @param x,object The result of [missing_patterns()].
#' @param type What to draw:
#' * `"patterns"`: a column for each of the commonest combinations of gaps, and a row for each incomplete variable.
#' * `"variables"`: the share missing from each incomplete variable.
#' * `"predictors"`: how strongly each variable predicts the gaps in each other, with a dot on the flagged pairs.
#' @param max_patterns,max_variables The most patterns and variables to draw. Those with the most rows, the most gaps
#'   or the largest effects are kept, and a caption says what is left out.
#' @param ... For `plot()`, arguments of `autoplot()`.
#'
#' @return `autoplot()` returns a ggplot. `plot()` draws it and returns it invisibly.
#' @examples
#' patterns <- missing_patterns(airquality)
#' plot(patterns)
#' plot(patterns, type = "predictors")
#' @export
plot.congenial_patterns <- function(x, ...) invisible(print(autoplot.congenial_patterns(x, ...)))

#' @rdname plot.congenial_patterns
#' @exportS3Method ggplot2::autoplot
autoplot.congenial_patterns <- function(
  object,
  type = c("patterns", "variables", "predictors"),
  max_patterns = 20,
  max_variables = 50,
  ...
) {
  check_dots_unused(...)
  type <- check_choice(type, c("patterns", "variables", "predictors"))
  max_patterns <- check_whole(max_patterns)
  max_variables <- check_whole(max_variables)
  if (type == "predictors") {
    return(plot_gap_predictors(object, max_variables))
  }
  variables <- incomplete_variables(object)
  if (nrow(variables) == 0L) {
    variables <- object$variables
  }
  shown <- utils::head(variables, max_variables)
  complete <- nrow(object$variables) - nrow(variables)
  hidden <- c(
    if (nrow(shown) < nrow(variables)) counted_noun(nrow(variables) - nrow(shown), "incomplete variable"),
    if (complete > 0L) counted_noun(complete, "complete variable")
  )
  if (type == "patterns") plot_gap_patterns(object, shown, max_patterns, hidden) else plot_gap_shares(shown, hidden)
}

#' @param x A `congenial_patterns`.
#' @param variables Data frame, the rows of `x$variables` to draw, from the top down.
#' @param max_patterns Integer.
#' @param hidden Character vector of phrases for what is not drawn.
#' @noRd
plot_gap_patterns <- function(x, variables, max_patterns, hidden) {
  shown <- seq_len(min(max_patterns, length(x$counts)))
  if (length(shown) < length(x$counts)) {
    rarer <- counted_noun(length(x$counts) - length(shown), "rarer pattern")
    hidden <- c(sprintf("%s (%s of rows)", rarer, format_share(sum(x$counts[-shown]) / x$rows)), hidden)
  }
  cells <- expand.grid(pattern = factor(shown), variable = factor(variables$variable, rev(variables$variable)))
  cells$state <- factor(c(x$patterns[shown, variables$variable]), c(FALSE, TRUE), c("Observed", "Missing"))
  counts <- format_tally(x$counts[shown])
  crowded <- length(shown) * max(nchar(counts)) > 45L
  ggplot2::ggplot(cells, ggplot2::aes(.data$pattern, .data$variable, fill = .data$state)) +
    ggplot2::geom_tile(colour = "white", linewidth = 0.4) +
    ggplot2::scale_fill_manual(values = c(Observed = "grey85", Missing = plot_colours[["vermilion"]])) +
    ggplot2::scale_x_discrete(labels = counts, expand = c(0, 0), guide = ggplot2::guide_axis(angle = if (crowded) 90)) +
    ggplot2::scale_y_discrete(
      labels = rev(sprintf("%s (%s)", short_axis_text(variables$variable), format_share(variables$share))),
      expand = c(0, 0)
    ) +
    ggplot2::labs(
      x = "Number of rows with the pattern",
      y = "Variable (share missing)",
      fill = NULL,
      caption = not_shown(hidden)
    ) +
    variable_axis_theme(nrow(variables))
}

#' @inheritParams plot_gap_patterns
#' @noRd
plot_gap_shares <- function(variables, hidden) {
  variables$variable <- factor(variables$variable, rev(variables$variable))
  ggplot2::ggplot(variables, ggplot2::aes(100 * .data$share, .data$variable)) +
    ggplot2::geom_col(fill = plot_colours[["vermilion"]], width = 0.7, orientation = "y") +
    ggplot2::geom_text(
      ggplot2::aes(label = format_tally(.data$missing)),
      hjust = -0.2,
      size = axis_text_size(nrow(variables)) / ggplot2::.pt
    ) +
    ggplot2::scale_x_continuous(
      limits = c(0, if (any(variables$share > 0)) NA else 100),
      expand = ggplot2::expansion(c(0, 0.12))
    ) +
    ggplot2::scale_y_discrete(labels = short_axis_text) +
    ggplot2::labs(x = "Rows missing (%), with their number", y = NULL, caption = not_shown(hidden)) +
    variable_axis_theme(nrow(variables))
}

#' @param x A `congenial_patterns`.
#' @param max_variables Integer.
#' @noRd
plot_gap_predictors <- function(x, max_variables) {
  pairs <- x$predictors
  if (nrow(pairs) == 0L) {
    if (is.null(x$threshold)) {
      refuse("plot", "There are no predictors to draw: {.arg threshold} was NULL.")
    }
    refuse("plot", "There are no predictors to draw: no pair of variables has enough gaps to compare.")
  }
  ranked <- pairs[order(!pairs$flagged, -pairs$effect), ]
  kept <- lapply(ranked[c("variable", "predictor")], function(names) {
    intersect(x$variables$variable, utils::head(unique(names), max_variables))
  })
  cells <- pairs[pairs$variable %in% kept$variable & pairs$predictor %in% kept$predictor, ]
  cells$variable <- factor(cells$variable, rev(kept$variable))
  cells$predictor <- factor(cells$predictor, kept$predictor)
  most <- max(lengths(kept))
  caption <- c(
    sprintf("Dot: effect of %s or more, and adjusted p below 0.05. Grey: not compared.", format(x$threshold)),
    not_shown(if (nrow(cells) < nrow(pairs)) counted_noun(nrow(pairs) - nrow(cells), "weaker pair"))
  )
  ggplot2::ggplot(cells, ggplot2::aes(.data$predictor, .data$variable)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$effect), colour = "grey85") +
    ggplot2::geom_point(
      data = cells[cells$flagged, ],
      shape = 21,
      fill = "black",
      colour = "white",
      size = if (most > 25L) 1.5 else 3
    ) +
    ggplot2::scale_fill_gradient(
      low = "white",
      high = plot_colours[["blue"]],
      limits = c(0, max(cells$effect, 1)),
      breaks = function(limits) pretty(limits, 2L)
    ) +
    ggplot2::scale_x_discrete(
      labels = short_axis_text,
      expand = c(0, 0),
      guide = ggplot2::guide_axis(angle = if (sum(nchar(kept$predictor)) > 50L) 90)
    ) +
    ggplot2::scale_y_discrete(labels = short_axis_text, expand = c(0, 0)) +
    ggplot2::labs(
      x = "Predictor",
      y = "Variable with gaps",
      fill = "Standardised\ndifference",
      caption = paste(caption, collapse = "\n")
    ) +
    variable_axis_theme(most) +
    ggplot2::theme(panel.background = ggplot2::element_rect(fill = "grey75"))
}

#' @param n Integer, the number of variables along an axis.
#' @noRd
variable_axis_theme <- function(n) {
  plot_theme() +
    ggplot2::theme(
      panel.grid.major = ggplot2::element_blank(),
      axis.text = ggplot2::element_text(size = axis_text_size(n))
    )
}

axis_text_size <- function(n) if (n > 25L) 7 else 9
