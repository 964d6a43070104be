# Okabe and Ito's colours, which colour-blind readers can tell apart.
plot_colours <- c(
  blue = "#0072B2",
  vermilion = "#D55E00",
  green = "#009E73",
  orange = "#E69F00",
  purple = "#CC79A7",
  sky = "#56B4E9",
  grey = "#666666",
  black = "#000000"
)

plot_theme <- function() {
  ggplot2::theme_bw() +
    ggplot2::theme(
      panel.grid.minor = ggplot2::element_blank(),
      strip.background = ggplot2::element_rect(fill = "grey95"),
      legend.position = "bottom"
    )
}
