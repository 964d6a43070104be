# modelsummary reads tidy() and glance(), and shows every digit of a statistic that it does not know.
#' @exportS3Method modelsummary::glance_custom
glance_custom.congenial_pool <- function(x, ...) {
  row <- glance(x)
  new_table(lapply(row[intersect(c("sigma", "max.fmi"), names(row))], function(value) format(value, digits = 3L)))
}
