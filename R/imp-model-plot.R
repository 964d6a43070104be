#' @rdname congenial_model
#' @export
plot.congenial_model <- function(x, ...) print(autoplot.congenial_model(x, ...))

#' @rdname congenial_model
#' @exportS3Method ggplot2::autoplot
autoplot.congenial_model <- function(object, ...) {
  check_dots_unused(...)
  problem <- model_problem(object)
  kept <- thin_evenly(seq_len(problem$rows), 5000L)
  score <- unname(residuals(object, "quantile"))[kept]
  mean <- c(core_predict_model(problem, object$fitted, problem$columns, problem$rows, "mean", c(0, 0)))[kept]
  panels <- c("Against the fitted mean", "Against normal quantiles")
  points <- data.frame(
    panel = factor(rep(panels, each = length(kept)), panels),
    x = c(mean, stats::qqnorm(score, plot.it = FALSE)$x),
    score = score
  )
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$score)) +
    ggplot2::geom_abline(
      ggplot2::aes(intercept = 0, slope = .data$slope),
      data.frame(panel = factor(panels, panels), slope = 0:1),
      colour = plot_colours[["grey"]]
    ) +
    ggplot2::geom_point(
      colour = plot_colours[["blue"]],
      alpha = min(0.8, 12 / sqrt(length(kept))),
      stroke = 0,
      size = 1.8
    ) +
    ggplot2::facet_wrap("panel", scales = "free_x", strip.position = "bottom") +
    ggplot2::labs(x = NULL, y = "Residual, as a normal score", title = paste("Residuals of", object$response)) +
    plot_theme() +
    ggplot2::theme(strip.placement = "outside", strip.background = ggplot2::element_blank())
}
