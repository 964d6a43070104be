# The panels, axes and trends that the plots of an imputation share. R/plot-imputation.R describes a `brief`.

panel_groups <- function(axis) {
  groups <- axis_groups(axis)
  if (anyNA(groups)) {
    groups <- addNA(groups)
  }
  text <- short_axis_text(replace(levels(groups), is.na(levels(groups)), "(missing)"))
  levels(groups) <- make.unique(paste0(short_axis_text(axis$label), ":\n", text))
  groups
}

#' Keep the variables that a plot can show, and no more than can be read
#' @param suits Logical vector over the brief's variables.
#' @param cause String, why the others do not.
#' @noRd
narrow_brief <- function(brief, suits = TRUE, cause = NULL, most = if (is.null(brief$groups)) 12L else 4L) {
  suits <- rep_len(suits, length(brief$variables))
  names <- vapply(brief$variables, column_name, "", imputation = brief$imputation)
  if (!any(suits) || (brief$named && !all(suits))) {
    refuse("plot", "This plot cannot show {.var {names[!suits]}}: {cause}.", column = names[!suits])
  }
  kept <- utils::head(which(suits), if (brief$named) Inf else most)
  hidden <- sum(suits) - length(kept)
  brief$caption <- not_shown(
    if (hidden > 0L) paste0(counted_noun(hidden, "more variable"), ", which `variables` can name")
  )
  brief$variables <- brief$variables[kept]
  brief$names <- make.unique(short_axis_text(names[kept]))
  gaps <- vapply(lengths(brief$imputation$gaps)[brief$variables], counted_noun, "", "gap")
  asked <- brief$imputation$blueprint$table$applies[brief$variables] == 0L
  brief$labels <- paste0(brief$names, ifelse(asked & is.null(brief$groups), sprintf(" (%s)", gaps), ""))
  brief
}

#' One data frame from those of each variable and group
#' @param split_rows Function of a variable that returns a data frame with the column `row`, of the imputation.
#' @param summarise Function of such a data frame's part in one group, and of the whole, that returns a data frame.
#' @noRd
panel_data <- function(brief, split_rows, summarise = function(part, whole) part) {
  panels <- lapply(seq_along(brief$variables), function(j) {
    whole <- split_rows(brief$variables[j])
    parts <- if (is.null(brief$groups)) list(all = whole) else split(whole, brief$groups[whole$row], drop = TRUE)
    Map(
      function(part, group) {
        part <- summarise(part, whole)
        if (NROW(part) > 0L) data.frame(part, variable = brief$labels[j], group = group)
      },
      parts,
      names(parts)
    )
  })
  data <- do.call(rbind, unname(unlist(panels, recursive = FALSE)))
  if (is.null(data)) {
    refuse("plot", "There is nothing to draw: no row has all that this plot needs.")
  }
  data$variable <- factor(data$variable, brief$labels)
  data$group <- factor(data$group, levels(brief$groups) %||% "all")
  data
}

#' Panels, caption and theme
#' @param free "x" if the variables differ in their horizontal scales, "y" if in their vertical ones, or "none".
#' @noRd
finish_panels <- function(brief, free, note = NULL) {
  scales <- if (free == "none") "fixed" else paste0("free_", free)
  facets <- if (is.null(brief$groups)) {
    ggplot2::facet_wrap("variable", scales = scales, ncol = if (length(brief$variables) %in% 5:12) 3L)
  } else if (free == "y") {
    ggplot2::facet_grid(variable ~ group, scales = scales)
  } else {
    ggplot2::facet_grid(group ~ variable, scales = scales)
  }
  caption <- c(note, brief$caption)
  list(
    facets,
    ggplot2::labs(caption = if (length(caption) > 0L) paste(caption, collapse = "\n")),
    plot_theme(),
    ggplot2::theme(panel.spacing.x = ggplot2::unit(0.9, "lines"), plot.margin = ggplot2::margin(6, 12, 6, 6))
  )
}

source_colours <- function() c(Observed = plot_colours[["blue"]], Imputed = plot_colours[["vermilion"]])

as_source <- function(draw) factor(draw > 0L, c(FALSE, TRUE), names(source_colours()))

point_opacity <- function(data) min(0.8, 10 / sqrt(nrow(data) / nlevels(interaction(data$variable, data$group))))

#' Numbers between -0.5 and 0.5 that spread tied points, the same each time
#' @noRd
scatter_offsets <- function(rows) (rows^2 * 0.618033988749895) %% 1 - 0.5

#' The scale of an axis whose values are drawn as numbers
#' @param axis What `named_axis()` returns.
#' @noRd
horizontal_scale <- function(axis) {
  values <- axis$values
  if (is.factor(values)) {
    labels <- short_axis_text(levels(values))
    guide <- ggplot2::guide_axis(angle = if (sum(nchar(labels)) > 24L) 45)
    return(ggplot2::scale_x_continuous(axis$label, breaks = seq_along(labels), labels = labels, guide = guide))
  }
  if (!inherits(values, c("Date", "POSIXct"))) {
    return(ggplot2::scale_x_continuous(axis$label))
  }
  breaks <- pretty(range(values, na.rm = TRUE), 3L)
  ggplot2::scale_x_continuous(axis$label, breaks = as.double(breaks), labels = attr(breaks, "labels"))
}

#' The local `mean` and `sd` of one column along `x`
#' @param points Data frame.
#' @param column String.
#' @param keys Character vector, the columns whose combinations each get a trend.
#' @param discrete Flag. Whether `x` holds the codes of levels.
#' @noRd
panel_trends <- function(points, column, keys, discrete = FALSE) {
  trends <- lapply(split(points, points[keys], drop = TRUE), function(part) {
    y <- part[[column]]
    x <- sort(unique(part$x))
    if (discrete || (length(x) < 10L && length(y) >= 10L * length(x))) {
      smooth <- function(y) stats::ave(y, part$x)
    } else if (length(y) < 15L) {
      x <- double()
      smooth <- identity
    } else {
      # The curve stops short of the few extreme points, which would steer its ends.
      x <- thin_evenly(x[x >= stats::quantile(part$x, 0.02) & x <= stats::quantile(part$x, 0.98)], 100L)
      places <- rank(part$x, ties.method = "first")
      smooth <- function(y) stats::lowess(part$x, y, f = min(1, max(0.4, 120 / length(y))), iter = 0L)$y[places]
    }
    mean <- smooth(y)
    at <- match(x, part$x)
    data.frame(part[at, keys], x = x, mean = mean[at], sd = sqrt(pmax(smooth((y - mean)^2)[at], 0)))
  })
  do.call(rbind, unname(trends))
}
