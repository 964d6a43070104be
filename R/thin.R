#' At most `most` elements, spread over `x` by steps of the golden ratio, which follow no cycle in its order
#' @param x A vector.
#' @param most Number.
#' @noRd
thin_evenly <- function(x, most) {
  if (length(x) <= most) x else x[sort(unique(ceiling(length(x) * ((seq_len(most) * (sqrt(5) - 1) / 2) %% 1))))]
}
