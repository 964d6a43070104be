# Observed against imputed values. R/plot-imputation.R describes a `brief`.

#' A variable's observed values, with `draw` zero, and its fills
#' @param most Whole number, about the most of either.
#' @param draws Whole number, the most imputations.
#' @noRd
stacked_values <- function(imputation, variable, most, draws = imputation$m) {
  own <- variable_values(imputation, variable)
  observed <- thin_evenly(which(!is.na(own$values)), most)
  draws <- min(draws, imputation$m)
  kept <- thin_evenly(seq_along(own$gaps), max(1000, most %/% draws))
  data <- data.frame(
    row = c(observed, rep(own$gaps[kept], draws)),
    draw = c(integer(length(observed)), rep(seq_len(draws), each = length(kept))),
    value = c(own$values[observed], own$fills[kept, seq_len(draws)])
  )
  structure(data, codec = own$codec)
}

#' Panels share one kind of axis, so dates are shown as dates only where all the variables are alike
#' @noRd
axis_values <- function(values, brief) {
  codecs <- brief$imputation$blueprint$table$codec[brief$variables]
  classes <- unique(lapply(codecs, function(codec) intersect(codec$attributes$class, c("Date", "POSIXct"))))
  if (length(classes) == 1L && length(classes[[1L]]) > 0L) decode_column(values, codecs[[1L]]) else values
}

only_numbers <- function(brief) {
  narrow_brief(brief, !is_discrete(brief$imputation, brief$variables), "for categories, use type = \"bars\"")
}

plot_densities <- function(brief) {
  brief <- only_numbers(brief)
  data <- panel_data(brief, function(k) stacked_values(brief$imputation, k, 30000L), density_curves)
  data$height <- data$height / stats::ave(data$height, data$variable, FUN = max)
  data$value <- axis_values(data$value, brief)
  data$source <- as_source(data$draw)
  single <- data$draw > 0 & is.finite(data$draw)
  ggplot2::ggplot(data[!single, ], ggplot2::aes(.data$value, .data$height, colour = .data$source)) +
    ggplot2::geom_line(ggplot2::aes(group = .data$draw), data[single, ], linewidth = 0.2, alpha = 0.35) +
    ggplot2::geom_line(ggplot2::aes(linetype = .data$source), linewidth = 0.8) +
    ggplot2::scale_colour_manual(NULL, values = source_colours(), breaks = names(source_colours())) +
    ggplot2::scale_linetype_manual(NULL, values = c(Observed = "solid", Imputed = "31")) +
    ggplot2::scale_y_continuous(breaks = NULL, limits = c(0, 1)) +
    ggplot2::labs(x = "Value", y = "Density") +
    finish_panels(brief, "x", if (any(single)) "Thin lines: single imputations.") +
    ggplot2::theme(legend.key.width = ggplot2::unit(2, "lines"))
}

#' The densities of the observed values, of all fills (`draw` is infinite), and of single imputations
#'
#' All have one bandwidth, so that they are smoothed alike, and none runs past the variable's last value, so that
#' a limit shows.
#' @param part,whole What `stacked_values()` returns, for one group and for all.
#' @noRd
density_curves <- function(part, whole) {
  observed <- whole$value[whole$draw == 0L]
  width <- if (length(observed) > 1L) stats::bw.nrd0(observed) else 1
  width <- width * (length(observed) / max(20, min(length(observed), sum(part$draw == 1L))))^0.1
  ends <- range(stats::quantile(observed, c(0.001, 0.999)), stats::quantile(whole$value, c(0.002, 0.998)))
  sets <- split(part$value, pmin(part$draw, 11L))
  sets <- sets[names(sets) == "0" | (names(sets) != "11" & lengths(sets) >= 15L & max(whole$draw) > 1L)]
  sets[["Inf"]] <- part$value[part$draw > 0L]
  curves <- Map(
    function(values, draw) {
      span <- pmin(pmax(range(values) + c(-3, 3) * width, ends[1L]), ends[2L])
      if (diff(span) < width) {
        span <- span + c(-1, 1) * width
      }
      curve <- stats::density(values, width, from = span[1L], to = span[2L], n = 128L)
      data.frame(draw = as.double(draw), value = curve$x, height = curve$y)
    },
    sets[lengths(sets) > 0L],
    names(sets)[lengths(sets) > 0L]
  )
  do.call(rbind, curves)
}

plot_bars <- function(brief) {
  discrete <- is_discrete(brief$imputation, brief$variables)
  brief <- narrow_brief(brief, discrete, "for numbers, use type = \"density\"", if (is.null(brief$groups)) 9L else 4L)
  as_levels <- function(k) {
    data <- stacked_values(brief$imputation, k, 50000L)
    levels <- sort(unique(data$value))
    labels <- make.unique(short_axis_text(format_values(levels, attr(data, "codec"))))
    data$value <- axis_groups(list(values = factor(data$value, levels, labels)), most = 12L)
    # Variables may share labels and yet order them differently, so each level is keyed by its variable.
    levels(data$value) <- paste(k, levels(data$value))
    data
  }
  data <- panel_data(brief, as_levels, level_shares)
  data$level <- factor(data$level, rev(unique(data$level)))
  several <- brief$imputation$m > 1L
  dodge <- ggplot2::position_dodge(0.8)
  order <- ggplot2::aes(100 * .data$share, .data$level, group = -as.integer(.data$source))
  ggplot2::ggplot(data, order) +
    ggplot2::geom_col(ggplot2::aes(fill = .data$source), position = dodge, width = 0.75, orientation = "y") +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = 100 * .data$low, xmax = 100 * .data$high),
      position = dodge,
      linewidth = 0.4,
      orientation = "y"
    ) +
    ggplot2::scale_fill_manual(NULL, values = source_colours()) +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(c(0, 0.05))) +
    ggplot2::scale_y_discrete(labels = function(keys) sub("^[0-9]+ ", "", keys)) +
    ggplot2::labs(x = "Share of values (%)", y = NULL) +
    finish_panels(brief, "y", if (several) "Lines: the range over the imputations.") +
    ggplot2::theme(panel.grid.major.y = ggplot2::element_blank())
}

#' @inheritParams density_curves
#' @noRd
level_shares <- function(part, whole) {
  summarise <- function(draw) {
    own <- (part$draw > 0L) == (draw > 0L)
    shares <- if (any(own)) proportions(table(part$value[own], part$draw[own]), 2L) else cbind(0 * table(part$value))
    data.frame(
      level = rownames(shares),
      source = as_source(draw),
      share = rowMeans(shares),
      low = apply(shares, 1L, min),
      high = apply(shares, 1L, max),
      row.names = NULL
    )
  }
  rbind(summarise(0L), summarise(1L))
}

plot_scatter <- function(brief) {
  imputation <- brief$imputation
  axis <- brief$against %||% outcome_axis(imputation)
  if (is.null(axis)) {
    refuse("plot", "The imputation has no outcome, so name a column in {.arg against}.", argument = "against")
  }
  names <- vapply(brief$variables, column_name, "", imputation = imputation)
  is_axis <- if (is.null(brief$against)) imputation$blueprint$table$derived[brief$variables] else names == axis$label
  brief <- narrow_brief(
    brief,
    !is_discrete(imputation, brief$variables) & !is_axis,
    "it is for numbers other than the one on the horizontal axis"
  )
  if (is.factor(axis$values)) {
    axis$values <- axis_groups(axis, 8L)
  }
  points <- panel_data(brief, function(k) {
    data <- stacked_values(imputation, k, 1500L, draws = 1L)
    data$x <- as.double(axis$values[data$row])
    data[!is.na(data$x), ]
  })
  points$source <- as_source(points$draw)
  trends <- panel_trends(points, "value", c("variable", "group", "source"), is.factor(axis$values))
  points$value <- axis_values(points$value, brief)
  trends$mean <- axis_values(trends$mean, brief)
  if (is.factor(axis$values)) {
    points$x <- points$x + 0.4 * (points$draw - 0.5) + 0.3 * scatter_offsets(points$row)
    trends$x <- trends$x + 0.4 * (as.integer(trends$source) - 1.5)
  }
  trend <- ggplot2::aes(y = .data$mean)
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$value, colour = .data$source)) +
    ggplot2::geom_point(ggplot2::aes(shape = .data$source), alpha = point_opacity(points), stroke = 0, size = 1.7) +
    (if (is.factor(axis$values)) {
      ggplot2::geom_point(trend, trends, shape = 23, size = 2.5, colour = "black", fill = "white")
    } else {
      list(
        ggplot2::geom_line(
          ggplot2::aes(y = .data$mean, group = .data$source),
          trends,
          colour = "white",
          linewidth = 1.6
        ),
        ggplot2::geom_line(trend, trends, linewidth = 0.8)
      )
    }) +
    horizontal_scale(axis) +
    ggplot2::scale_colour_manual(NULL, values = source_colours()) +
    ggplot2::scale_shape_manual(NULL, values = c(Observed = 16, Imputed = 17)) +
    ggplot2::guides(shape = ggplot2::guide_legend(override.aes = list(alpha = 1, size = 2.5))) +
    ggplot2::labs(y = "Value") +
    finish_panels(brief, "y", if (is.factor(axis$values)) "Diamonds: means." else "Lines: local means.")
}
