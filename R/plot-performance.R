# The plot of a simulation study's performance measures.

#' @param study A `congenial_study` that holds one term.
#' @param varying Data frame, the conditions that have more than one value.
#' @param measures,along The values that came.
#' @noRd
plot_study_performance <- function(study, varying, measures, along) {
  if (length(measures) == 0L) {
    refuse_argument(measures, "measures", "the names of one or more measures")
  }
  for (measure in as.list(measures)) {
    check_choice(measure, study_measures, arg = "measures")
  }
  along <- check_names_given(along, "along")
  if (length(along) > 0L && length(varying) == 0L) {
    refuse_argument(along, "along", "NULL when no condition varies")
  }
  points <- performance_points(summary(study), unique(unlist(measures)))
  points$method <- factor(points$method, study$methods)
  targets <- unique(points[points$name %in% c("bias", "coverage"), c("name", "measure")])
  targets$value <- (targets$name == "coverage") * 100 * study$level
  plot <- if (length(varying) == 0L) {
    plot_performance_by_method(points, targets)
  } else {
    if (length(along) == 0L) {
      along <- names(which.max(lengths(lapply(varying, unique))))
    }
    plot_performance_by_condition(points, targets, varying, check_choice(along, names(varying)))
  }
  caption <- sprintf(
    "Estimates of %s in %s. Bars: 95%% Monte Carlo intervals.",
    study$estimates$term[1L],
    counted_noun(study$replicates, "replicate")
  )
  plot + ggplot2::labs(caption = caption)
}

#' @param results Data frame, the summary of a study.
#' @param measures Character vector.
#' @return Data frame with a row for each measure that is known: its `value`, and the limits `low` and `high`.
#' @noRd
performance_points <- function(results, measures) {
  titles <- c(
    bias = "Bias",
    empirical_se = "Empirical SE",
    model_se = "Model SE",
    rmse = "RMSE",
    coverage = "Coverage (%)",
    width = "Interval width"
  )
  z <- stats::qnorm(0.975)
  points <- do.call(
    rbind,
    lapply(measures, function(name) {
      centre <- value <- results[[name]]
      margin <- z * results[[paste0(name, "_mcse")]]
      scale <- 1
      if (name == "coverage") {
        # Wilson's interval stays between 0 and 1, and does not vanish at either.
        shrink <- z^2 / results$used
        centre <- (value + shrink / 2) / (1 + shrink)
        margin <- sqrt(margin^2 + shrink^2 / 4) / (1 + shrink)
        scale <- 100
      }
      data.frame(
        results[c("condition", "method")],
        name,
        value = scale * value,
        low = scale * (centre - margin),
        high = scale * (centre + margin)
      )
    })
  )
  points$measure <- factor(points$name, measures, titles[measures])
  points <- points[is.finite(points$value), ]
  if (nrow(points) == 0L) {
    refuse("plot", "There is nothing to draw: no method gives {.val {measures}}.")
  }
  points
}

#' A layer that puts the empirical and model standard errors on one scale, since they are read against each other
#' @param points Result of `performance_points()`.
#' @param mapping Aesthetic mapping of `value` to the measures' axis.
#' @noRd
shared_error_scale <- function(points, mapping) {
  errors <- points[points$name %in% c("empirical_se", "model_se"), ]
  if (nrow(errors) > 0L) {
    ends <- range(errors$value, errors$low, errors$high, finite = TRUE)
    ggplot2::geom_blank(mapping, expand.grid(measure = unique(errors$measure), value = ends), inherit.aes = FALSE)
  }
}

#' @param points Result of `performance_points()`.
#' @param targets Data frame: the `value` at which a `measure` gets a dashed line.
#' @noRd
plot_performance_by_method <- function(points, targets) {
  colour <- plot_colours[["blue"]]
  ggplot2::ggplot(points, ggplot2::aes(.data$value, .data$method)) +
    ggplot2::geom_vline(ggplot2::aes(xintercept = .data$value), targets, linetype = 2, colour = "grey40") +
    ggplot2::geom_linerange(ggplot2::aes(xmin = .data$low, xmax = .data$high), colour = colour, na.rm = TRUE) +
    ggplot2::geom_point(colour = colour) +
    shared_error_scale(points, ggplot2::aes(x = .data$value)) +
    ggplot2::scale_x_continuous(breaks = inner_breaks, expand = ggplot2::expansion(0.1)) +
    ggplot2::scale_y_discrete(limits = rev(levels(points$method))) +
    ggplot2::facet_wrap("measure", scales = "free_x") +
    ggplot2::labs(x = NULL, y = NULL) +
    plot_theme() +
    ggplot2::theme(panel.spacing.x = ggplot2::unit(1, "lines"))
}

#' A few round numbers, none so near an end that its label would run into the next panel's
#' @param limits Numeric vector, the ends of an axis.
#' @noRd
inner_breaks <- function(limits) {
  for (n in 3:8) {
    breaks <- pretty(limits, n)
    breaks <- breaks[abs(breaks - mean(limits)) <= 0.45 * diff(limits)]
    if (length(breaks) >= 2L) break
  }
  breaks
}

#' @inheritParams plot_performance_by_method
#' @param varying Data frame, the conditions that have more than one value.
#' @param along String, one of its names.
#' @noRd
plot_performance_by_condition <- function(points, targets, varying, along) {
  values <- varying[[along]]
  numeric <- is.numeric(values) && all(is.finite(values))
  if (!numeric) {
    values <- if (is.factor(values)) values else factor(values, unique(values), exclude = NULL)
  }
  points$x <- values[points$condition]
  points$panel <- condition_panels(varying[names(varying) != along], "\n")[points$condition]
  breaks <- sort(unique(values))
  dodge <- ggplot2::position_dodge(if (numeric) min(0.5 * diff(breaks), 0.08 * diff(range(breaks))) else 0.6)
  methods <- levels(points$method)
  colours <- unname(plot_colours)
  if (length(methods) > length(colours)) {
    colours <- grDevices::hcl.colors(length(methods) + 1L)
  }
  shapes <- rep_len(c(16, 17, 15, 1, 2, 0, 4), length(methods))
  legend <- ggplot2::guide_legend(nrow = ceiling(length(methods) / 4), byrow = TRUE)
  facets <- if (nlevels(points$panel) > 1L) {
    ggplot2::facet_grid(measure ~ panel, scales = "free_y")
  } else {
    ggplot2::facet_wrap("measure", scales = "free_y")
  }
  joined <- numeric && anyDuplicated(points[c("measure", "panel", "method")]) > 0L
  mapping <- ggplot2::aes(.data$x, .data$value, colour = .data$method, shape = .data$method, group = .data$method)
  ggplot2::ggplot(points, mapping) +
    ggplot2::geom_hline(ggplot2::aes(yintercept = .data$value), targets, linetype = 2, colour = "grey40") +
    list(if (joined) ggplot2::geom_line(position = dodge, linewidth = 0.3)) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$low, ymax = .data$high),
      position = dodge,
      na.rm = TRUE,
      show.legend = FALSE
    ) +
    ggplot2::geom_point(position = dodge) +
    shared_error_scale(points, ggplot2::aes(y = .data$value)) +
    list(
      if (numeric && length(breaks) <= 6L) {
        ggplot2::scale_x_continuous(
          breaks = breaks,
          labels = format_condition(breaks),
          guide = ggplot2::guide_axis(check.overlap = TRUE)
        )
      }
    ) +
    ggplot2::scale_colour_manual(values = stats::setNames(colours[seq_along(methods)], methods)) +
    ggplot2::scale_shape_manual(values = stats::setNames(shapes, methods)) +
    ggplot2::guides(colour = legend, shape = legend) +
    facets +
    ggplot2::labs(x = along, y = NULL, colour = NULL, shape = NULL) +
    plot_theme() +
    ggplot2::theme(strip.text.y = ggplot2::element_text(angle = 0))
}
