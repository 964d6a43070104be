# The chains, and the conditional models. R/plot-imputation.R describes a `brief`.

plot_traces <- function(brief) {
  imputation <- brief$imputation
  if (imputation$kind == "deterministic") {
    refuse("plot", "A deterministic imputation has no chains to trace.")
  }
  check_own_models(imputation)
  runs <- Filter(function(group) !is.null(group$trace), imputation$groups)
  rates <- function(k) vapply(runs, function(run) if (k %in% run$order) slowest_monitor(run, k) else -1, 1)
  if (!brief$named) {
    brief$variables <- brief$variables[order(-vapply(brief$variables, function(k) max(rates(k)), 1))]
  }
  brief <- narrow_brief(brief, most = 5L)
  statistics <- c("mean", "SD", if (!is.null(imputation$blueprint$outcome)) "link to outcome")
  panels <- Map(
    function(k, label) {
      run <- runs[[which.max(rates(k))]]
      label <- paste0(label, if (!is.null(run$label)) sprintf(" (%s)", short_axis_text(run$label)))
      Map(trace_panel, own_monitors(run, k)[seq_along(statistics)], statistics, MoreArgs = list(run$trace, label))
    },
    brief$variables,
    brief$names
  )
  data <- do.call(rbind, unlist(panels, recursive = FALSE))
  data$panel <- factor(data$panel, unique(data$panel))
  note <- c(
    describe_chains(imputation),
    if (length(statistics) == 3L) {
      "Link to outcome: the mean product of the centred fills and the standardised outcome."
    },
    if (length(runs) > 1L) sprintf("In brackets: the group of %s that mixes slowest.", imputation$blueprint$by),
    brief$caption
  )
  marks <- if (max(data$sweep) > 1L) ggplot2::geom_line(linewidth = 0.35) else ggplot2::geom_point()
  ggplot2::ggplot(data, ggplot2::aes(.data$sweep, .data$value, colour = .data$chain)) +
    marks +
    ggplot2::facet_wrap("panel", scales = "free_y", ncol = length(statistics)) +
    ggplot2::scale_colour_manual(values = unname(plot_colours), guide = "none") +
    ggplot2::scale_x_continuous(breaks = function(limits) unique(pmax(1, round(pretty(limits, 4L))))) +
    ggplot2::scale_y_continuous(n.breaks = 4L) +
    ggplot2::labs(
      x = "Sweep",
      y = "Statistic of the fills",
      caption = if (length(note) > 0L) paste(note, collapse = "\n")
    ) +
    plot_theme()
}

#' @param monitor Whole number.
#' @param trace Array of monitors, sweeps and chains.
#' @noRd
trace_panel <- function(monitor, statistic, trace, label) {
  sweeps <- thin_evenly(seq_len(dim(trace)[2L]), 1000L)
  chains <- seq_len(min(dim(trace)[3L], length(plot_colours)))
  rhat <- monitor_rhat(monitor, trace)
  data.frame(
    panel = paste0(label, if (is.finite(rhat)) sprintf(", R-hat %.2f", rhat), "\n", statistic),
    sweep = sweeps,
    chain = factor(rep(chains, each = length(sweeps))),
    value = c(trace[monitor, sweeps, chains])
  )
}

#' A function that puts together, over the groups of `by`, what `extract` says of a variable's model
#' @param extract Function of a model and its view that returns a data frame.
#' @noRd
over_models <- function(imputation, extract) {
  views <- imputation_views(imputation)
  function(variable) {
    parts <- lapply(views, function(view) {
      lapply(Filter(function(model) model$variable == variable, view$models), extract, view = view)
    })
    do.call(rbind, unlist(parts, recursive = FALSE))
  }
}

only_modelled <- function(brief) {
  table <- brief$imputation$blueprint$table
  suits <- table$method != "user" & lengths(table$levels) != 1L
  narrow_brief(brief, suits[brief$variables], "a constant, or a variable with its own imputer, has no residuals")
}

model_scores <- function(model, view) data.frame(row = view$rows[model$rows], x = model$mean, score = model$score)

plot_residuals <- function(brief) {
  brief <- only_modelled(brief)
  axis <- brief$against %||% list(label = "Fitted mean")
  discrete <- is.factor(axis$values)
  if (discrete) {
    axis$values <- axis_groups(axis, 8L)
  }
  points <- panel_data(brief, over_models(brief$imputation, model_scores), function(part, whole) {
    if (!is.null(axis$values)) {
      part$x <- as.double(axis$values[part$row])
    }
    part[thin_evenly(which(!is.na(part$x)), 2000L), ]
  })
  trends <- panel_trends(points, "score", c("variable", "group"), discrete)
  if (discrete) {
    points$x <- points$x + 0.5 * scatter_offsets(points$row)
  }
  # A model without predictors has one fitted mean, through which no line can be drawn.
  lone <- stats::ave(trends$x, trends$variable, trends$group, FUN = length) == 1L
  trend <- function(multiple, ...) {
    mapping <- ggplot2::aes(y = .data$mean + multiple * .data$sd)
    colour <- plot_colours[["vermilion"]]
    if (!discrete) {
      return(list(
        ggplot2::geom_line(mapping, trends[!lone, ], colour = colour, ...),
        if (any(lone)) ggplot2::geom_point(mapping, trends[lone, ], colour = colour, shape = 3, size = 4)
      ))
    }
    mapping <- ggplot2::aes(y = .data$mean + multiple * .data$sd, xmin = .data$x - 0.35, xmax = .data$x + 0.35)
    ggplot2::geom_linerange(mapping, trends, colour = colour, orientation = "y", ...)
  }
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$score)) +
    ggplot2::geom_point(colour = plot_colours[["blue"]], alpha = point_opacity(points), stroke = 0, size = 1.5) +
    ggplot2::geom_hline(yintercept = c(-2, 0, 2), linetype = "dashed", linewidth = 0.3) +
    list(trend(0, linewidth = 0.8), trend(-2, linewidth = 0.4), trend(2, linewidth = 0.4)) +
    horizontal_scale(axis) +
    ggplot2::labs(y = "Residual, as a normal score") +
    finish_panels(brief, "x", "Solid: the local mean, and two SD either side. Dashed: what the model expects.")
}

plot_quantiles <- function(brief) {
  brief <- only_modelled(brief)
  points <- panel_data(brief, over_models(brief$imputation, model_scores), function(part, whole) {
    n <- nrow(part)
    # The tails are drawn in full. The i-th of n uniform values has a beta distribution.
    ranks <- sort(unique(c(utils::head(seq_len(n), 50L), thin_evenly(seq_len(n), 300L), utils::tail(seq_len(n), 50L))))
    at <- function(share) stats::qnorm(stats::qbeta(share, ranks, n + 1 - ranks))
    data.frame(x = at(0.5), low = at(0.025), high = at(0.975), score = sort(part$score)[ranks])
  })
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$score)) +
    ggplot2::geom_ribbon(ggplot2::aes(ymin = .data$low, ymax = .data$high), fill = "grey85") +
    ggplot2::geom_abline(linetype = "dashed", linewidth = 0.3) +
    ggplot2::geom_point(colour = plot_colours[["blue"]], stroke = 0, size = 1.4) +
    ggplot2::labs(x = "Normal quantile", y = "Residual, as a normal score") +
    finish_panels(brief, "none", "Band: 95% limits for each point, if the model is right.")
}

plot_overlap <- function(brief) {
  brief <- narrow_brief(brief)
  data <- panel_data(brief, over_models(brief$imputation, gap_chances), function(part, whole) {
    step <- ceiling(10 * max(whole$chance, 0.01)) / 250
    counts <- table(factor(pmin(floor(part$chance / step), 24), 0:24), factor(part$gap, c(FALSE, TRUE)))
    data.frame(
      chance = (0:24 + 0.5) * step,
      step = step,
      share = 100 * c(counts) / rep(c(1, -1) * pmax(colSums(counts), 1), each = 25L),
      source = as_source(rep(0:1, each = 25L))
    )
  })
  ggplot2::ggplot(data, ggplot2::aes(.data$chance, .data$share, fill = .data$source)) +
    ggplot2::geom_rect(ggplot2::aes(
      xmin = .data$chance - 0.45 * .data$step,
      xmax = .data$chance + 0.45 * .data$step,
      ymin = 0,
      ymax = .data$share
    )) +
    ggplot2::geom_hline(yintercept = 0, linewidth = 0.3) +
    ggplot2::scale_fill_manual(NULL, values = source_colours()) +
    ggplot2::scale_x_continuous(n.breaks = 4L, labels = as.character) +
    ggplot2::scale_y_continuous(labels = abs) +
    ggplot2::labs(x = "Chance of being missing, given the other variables", y = "Share of rows (%)") +
    finish_panels(brief, "x")
}

#' Each row's chance of a gap, from no more predictors than the rarer state can support
#' @noRd
gap_chances <- function(model, view) {
  rows <- thin_evenly(sort(c(model$observed, model$gaps)), 5000L)
  gap <- rows %in% model$gaps
  design <- unit_columns(view$design[rows, view$owner %in% model$others, drop = FALSE])
  kept <- utils::head(order(-abs(crossprod(design, gap))), min(30L, max(1L, min(sum(gap), sum(!gap)) %/% 5L)))
  # Separation is what the plot is there to show.
  fit <- suppressWarnings(stats::glm.fit(cbind(1, design[, kept, drop = FALSE]), gap, family = stats::binomial()))
  data.frame(row = view$rows[rows], gap = gap, chance = fit$fitted.values)
}
