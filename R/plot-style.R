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

#' Shorten long names in the middle, since related names often differ only at the end
#' @param text Character vector.
#' @noRd
short_axis_text <- function(text) {
  ifelse(nchar(text) > 30L, paste0(substr(text, 1L, 17L), "...", substring(text, nchar(text) - 9L)), text)
}

#' @param hidden Character vector of phrases, or `NULL`.
#' @noRd
not_shown <- function(hidden) if (length(hidden) > 0L) paste0("Not shown: ", paste(hidden, collapse = "; "), ".")
