# A part of the grid has other tipping points, so it is a plain data frame.
#' @export
`[.congenial_tipping` <- function(x, ...) {
  x <- new_table(c(x))
  x[...]
}

#' @export
print.congenial_tipping <- function(x, digits = 3L, ...) {
  about <- attr(x, "about")
  telling <- max(telling_digits(x, digits))
  number <- function(values) signif(values, telling)
  write_paragraphs(sprintf(
    "With no shift, the %s of %s is %s (%s%% interval %s to %s).",
    about$ratio %||% "coefficient",
    about$term,
    number(about$unshifted$estimate),
    100 * about$level,
    number(about$unshifted$conf.low),
    number(about$unshifted$conf.high)
  ))
  cat("\n")
  shown <- new_table(c(x))
  scaled <- c("estimate", "conf.low", "conf.high")
  shown[scaled] <- lapply(shown[scaled], format, digits = telling)
  print(shown, digits = digits, row.names = FALSE)
  tipping <- attr(x, "tipping")
  write_paragraphs(
    before = "\n",
    if (length(tipping) > 0L) {
      sprintf(
        "The conclusion changes at a shift of about %s in the imputed %s.",
        paste(signif(tipping, digits), collapse = " or "),
        about$axes[about$varying]
      )
    } else {
      sprintf(
        "The conclusion changes at %d of the %s tried.",
        sum(x$tipped, na.rm = TRUE),
        counted_noun(nrow(x), "shift")
      )
    }
  )
  invisible(x)
}

#' @rdname tipping_point
#' @param x,object The result of `tipping_point()`.
#' @param ... Not used.
#' @export
plot.congenial_tipping <- function(x, ...) {
  plot <- autoplot.congenial_tipping(x, ...)
  print(plot)
  invisible(plot)
}

#' @rdname tipping_point
#' @exportS3Method ggplot2::autoplot
autoplot.congenial_tipping <- function(object, ...) {
  check_dots_unused(...)
  about <- attr(object, "about")
  axes <- names(which(about$varying))
  if (!length(axes) %in% 1:2) {
    refuse("plot", "The plot needs one or two shifts that vary, not {length(axes)}.")
  }
  labels <- paste("Shift in the imputed", about$axes[about$varying])
  quantity <- paste(capitalise(about$ratio %||% "coefficient"), "of", about$term)
  table <- new_table(c(object))
  table$conclusion <- factor(table$tipped, c(FALSE, TRUE), c("As with no shift", "Changed"))
  colours <- stats::setNames(plot_colours[c("blue", "vermilion")], levels(table$conclusion))
  layers <- if (length(axes) == 1L) {
    list(
      ggplot2::geom_ribbon(ggplot2::aes(ymin = .data$conf.low, ymax = .data$conf.high), fill = "grey85"),
      ggplot2::geom_hline(yintercept = about$null),
      ggplot2::geom_vline(xintercept = attr(object, "tipping"), linetype = "dashed"),
      ggplot2::geom_line(ggplot2::aes(y = .data$estimate)),
      ggplot2::geom_point(ggplot2::aes(y = .data$estimate, colour = .data$conclusion), size = 2),
      if (!is.null(about$ratio)) ggplot2::scale_y_log10(),
      ggplot2::labs(y = sprintf("%s,\nwith %s%% interval", quantity, 100 * about$level))
    )
  } else {
    list(
      ggplot2::geom_point(
        ggplot2::aes(y = .data[[axes[2L]]], colour = .data$conclusion, shape = .data$conclusion),
        size = 4
      ),
      ggplot2::labs(y = labels[2L], shape = "Conclusion", subtitle = quantity)
    )
  }
  ggplot2::ggplot(table, ggplot2::aes(.data[[axes[1L]]])) +
    layers +
    ggplot2::scale_colour_manual(values = colours) +
    ggplot2::labs(x = labels[1L], colour = "Conclusion") +
    plot_theme()
}
