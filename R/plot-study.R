#' Plot a simulation study
#'
#' @param x,object The result of [run_study()].
#' @param type What to draw:
#' * `"performance"`: the measures with 95% Monte Carlo intervals, and a dashed line at no bias and at nominal coverage.
#' * `"estimates"`: box plots of the estimates, with their mean and the truth.
#' * `"zip"`: the confidence intervals, ranked by how far the truth is from their centre relative to their width.
#'   Those that miss gather at the top: on one side if the method is biased, on both if its intervals are too narrow.
#'   At most 200, evenly spaced in rank, are drawn in a panel.
#' @param term The term to draw. By default the first in `truth`.
#' @param measures For `"performance"`, the measures to draw: see [summary.congenial_study()].
#' @param along For `"performance"`, the condition on the horizontal axis, as a name or a formula. By default the one
#'   with the most values. Other conditions form panels.
#' @param ... For `plot()`, arguments of `autoplot()`.
#'
#' @return `autoplot()` returns a ggplot. `plot()` draws it and returns it invisibly.
#' @examples
#' generate <- function(rate) {
#'   x <- rnorm(100)
#'   make_missing(data.frame(x, y = x + rnorm(100)), "x", rate, given = "y")
#' }
#' study <- run_study(
#'   generate, list(complete_cases = function(data) lm(y ~ x, data)), truth = c(x = 1),
#'   conditions = list(rate = c(0.1, 0.3, 0.5)), replicates = 50, seed = 1
#' )
#' plot(study, measures = c("bias", "coverage"))
#' plot(study, type = "zip")
#' @export
plot.congenial_study <- function(x, ...) invisible(print(autoplot.congenial_study(x, ...)))

#' @rdname plot.congenial_study
#' @exportS3Method ggplot2::autoplot
autoplot.congenial_study <- function(
  object,
  type = c("performance", "estimates", "zip"),
  term = NULL,
  measures = c("bias", "empirical_se", "model_se", "rmse", "coverage"),
  along = NULL,
  ...
) {
  check_dots_unused(...)
  type <- check_choice(type, c("performance", "estimates", "zip"))
  term <- check_choice(term %||% object$terms, object$terms, arg = "term")
  estimates <- object$estimates <- object$estimates[object$estimates$term == term, ]
  if (all(estimates$failed)) {
    refuse("plot", "There is nothing to draw: every estimate of {.var {term}} failed.")
  }
  labels <- list2DF(condition_labels(object$conditions), nrow(object$conditions))
  varying <- labels[vapply(labels, function(values) length(unique(values)) > 1L, NA)]
  plot <- switch(
    type,
    performance = plot_study_performance(object, varying, measures, along),
    estimates = plot_study_estimates(usable_estimates(object, varying, ", ")),
    zip = plot_study_intervals(usable_estimates(object, varying, "\n"), object$level)
  )
  failures <- if (any(estimates$failed)) {
    sprintf(
      "Left out: %s of %s estimates, which failed.",
      format_tally(sum(estimates$failed)),
      format_tally(nrow(estimates))
    )
  }
  plot + ggplot2::labs(caption = paste(c(plot$labels$caption, failures), collapse = "\n"))
}

#' @param columns Data frame of conditions, perhaps with no column.
#' @param sep String that goes between columns.
#' @return A factor that labels each condition's panel.
#' @noRd
condition_panels <- function(columns, sep) {
  text <- if (length(columns) > 0L) describe_conditions(columns, sep) else character(nrow(columns))
  factor(text, unique(text))
}

#' @param study A `congenial_study` that holds one term.
#' @param varying Data frame, the conditions that have more than one value.
#' @inheritParams condition_panels
#' @noRd
usable_estimates <- function(study, varying, sep) {
  columns <- c("condition", "method", "term", "truth", "estimate", "conf.low", "conf.high")
  estimates <- study$estimates[!study$estimates$failed, columns]
  estimates$method <- factor(estimates$method, study$methods)
  estimates$panel <- condition_panels(varying, sep)[estimates$condition]
  estimates
}

#' @param estimates Result of `usable_estimates()`.
#' @noRd
plot_study_estimates <- function(estimates) {
  ggplot2::ggplot(estimates, ggplot2::aes(.data$estimate, .data$method)) +
    ggplot2::geom_boxplot(orientation = "y", width = 0.6, fill = "grey92", outlier.size = 0.6, outlier.alpha = 0.5) +
    ggplot2::geom_vline(ggplot2::aes(xintercept = .data$truth), unique(estimates[c("panel", "truth")]), linetype = 2) +
    ggplot2::stat_summary(
      fun = mean,
      geom = "point",
      orientation = "y",
      shape = 18,
      size = 3,
      colour = plot_colours[["vermilion"]]
    ) +
    ggplot2::scale_y_discrete(limits = rev(levels(estimates$method))) +
    list(if (nlevels(estimates$panel) > 1L) ggplot2::facet_wrap("panel")) +
    ggplot2::labs(
      x = paste("Estimate of", estimates$term[1L]),
      y = NULL,
      caption = "Diamond: mean. Dashed line: true value."
    ) +
    plot_theme()
}

#' @param estimates Result of `usable_estimates()`.
#' @param level Number, the confidence level.
#' @noRd
plot_study_intervals <- function(estimates, level) {
  term <- estimates$term[1L]
  estimates <- estimates[!is.na(estimates$conf.low) & !is.na(estimates$conf.high), ]
  if (nrow(estimates) == 0L) {
    refuse("plot", "There is nothing to draw: no method gives intervals for {.var {term}}.")
  }
  low <- estimates$conf.low <- estimates$conf.low - estimates$truth
  high <- estimates$conf.high <- estimates$conf.high - estimates$truth
  misses <- low > 0 | high < 0
  estimates$result <- factor(misses, c(FALSE, TRUE), c("Covers", "Misses"))
  cells <- split(seq_along(low), estimates[c("condition", "method")], drop = TRUE)
  drawn <- do.call(
    rbind,
    lapply(cells, function(rows) {
      rows <- rows[order(misses[rows], abs(low[rows] + high[rows]) / (high[rows] - low[rows]))]
      shown <- min(length(rows), 200L)
      centile <- (seq_len(shown) - 0.5) / shown
      cbind(estimates[rows[ceiling(centile * length(rows))], ], centile = 100 * centile, half = 50 / shown)
    })
  )
  ggplot2::ggplot(drawn) +
    ggplot2::geom_rect(ggplot2::aes(
      xmin = .data$conf.low,
      xmax = .data$conf.high,
      ymin = .data$centile - .data$half,
      ymax = .data$centile + .data$half,
      fill = .data$result
    )) +
    ggplot2::geom_vline(xintercept = 0) +
    ggplot2::geom_hline(yintercept = 100 * level, linetype = 2) +
    ggplot2::scale_fill_manual(values = c(Covers = plot_colours[["sky"]], Misses = plot_colours[["vermilion"]])) +
    ggplot2::facet_grid(if (nlevels(drawn$panel) > 1L) panel ~ method else . ~ method) +
    ggplot2::labs(
      x = sprintf("%s%% interval for %s, less the true value", format(100 * level), term),
      fill = NULL,
      y = "Centile of distance",
      caption = "Dashed line: nominal coverage."
    ) +
    plot_theme() +
    ggplot2::theme(strip.text.y = ggplot2::element_text(angle = 0))
}
