#' @rdname gap_distribution
#' @export
as.data.frame.congenial_gap <- function(x, ...) x$grid[names(x$grid) != "width"]

#' @rdname gap_distribution
#' @export
print.congenial_gap <- function(x, digits = 3L, ...) {
  digits <- check_whole(digits, max = 22L)
  write_paragraphs(sprintf("The gap in %s, row %d. Method: %s.", x$variable, x$row, x$method))
  cat("\n")
  grid <- x$grid
  masses <- grid[grid$discrete & (is.null(x$moments) || sum(grid$discrete) <= 12L), ]
  figures <- rbind(if (!is.null(x$moments)) t(x$moments), as.matrix(masses[c("before", "after")]))
  names <- c(names(x$moments), sprintf("P(%s)", as.character(masses$value)))
  shown <- lapply(c(before = 1L, after = 2L), function(j) vapply(figures[, j], format, "", digits = digits))
  write_columns(c(list(" " = names), shown), left = " ")
  write_paragraphs(
    before = "\n",
    c(
      if (is.null(x$outcome)) {
        "The imputation did not use the outcome."
      } else {
        sprintf("Before and after taking account of %s.", toString(c(x$outcome, x$auxiliary)))
      },
      if (length(x$held) > 0L) sprintf("Held as in completed data set %d: %s.", x$number, toString(x$held))
    )
  )
  invisible(x)
}

#' @rdname gap_distribution
#' @export
plot.congenial_gap <- function(x, ...) invisible(print(autoplot.congenial_gap(x, ...)))

#' @rdname gap_distribution
#' @exportS3Method ggplot2::autoplot
autoplot.congenial_gap <- function(object, ...) {
  check_dots_unused(...)
  grid <- object$grid
  if (is.null(object$moments) || nrow(grid) <= 2L) {
    grid$value <- factor(grid$value, grid$value)
  } else {
    # The far tails are left out, and with them any pole of a density at its end.
    chance <- (grid$before + grid$after) * grid$width / 2 * (grid$discrete == all(grid$discrete))
    grid <- grid[grid$discrete > all(grid$discrete) | pmin(cumsum(chance), rev(cumsum(rev(chance)))) > 1e-3, ]
  }
  stages <- c("Before the outcome", "After the outcome")
  curves <- data.frame(
    grid[rep(seq_len(nrow(grid)), 2L), c("value", "discrete")],
    stage = factor(rep(stages, each = nrow(grid)), stages),
    height = c(grid$before, grid$after)
  )
  dense <- curves[!curves$discrete, ]
  masses <- curves[curves$discrete, ]
  beside <- if (nrow(dense) == 0L && object$method != "pmm") ggplot2::position_dodge(0.3) else "identity"
  colours <- stats::setNames(plot_colours[c("blue", "vermilion")], stages)
  ggplot2::ggplot(mapping = ggplot2::aes(.data$value, .data$height, colour = .data$stage)) +
    list(
      if (nrow(dense) > 0L) {
        ggplot2::geom_area(ggplot2::aes(fill = .data$stage), dense, "identity", "identity", alpha = 0.2)
      },
      if (nrow(masses) > 0L) {
        ends <- ggplot2::aes(ymin = 0, ymax = .data$height)
        ggplot2::geom_pointrange(ends, masses, position = beside, size = 0.3, show.legend = nrow(dense) == 0L)
      }
    ) +
    ggplot2::scale_colour_manual(NULL, values = colours, aesthetics = c("colour", "fill")) +
    ggplot2::labs(
      x = object$variable,
      y = c("Density", "Probability", "Density, and probability at the point")[
        (nrow(dense) > 0L) + 2L * (nrow(masses) > 0L)
      ],
      title = sprintf("The gap in %s, row %d", object$variable, object$row),
      caption = if (grepl("calibrated", object$method, fixed = TRUE)) {
        "The steps are those of the calibrating histogram."
      }
    ) +
    plot_theme()
}
