# Sorting the rows of an imputation by its outcome or by another column, for plots and for scores.

#' A column of the data in the rows of the imputation
#' @param formula A one-sided formula that names it, or its name.
#' @param arg String, the argument that it came from.
#' @return A list: its `label`, and its `values` as a factor or as numbers.
#' @noRd
named_axis <- function(imputation, formula, arg) {
  name <- check_names_given(formula, arg)
  if (length(name) != 1L || name == ".") {
    refuse_argument(formula, arg, "a formula that names one column, such as ~ g")
  }
  check_columns_exist(name, imputation$data)
  column <- imputation$data[[name]]
  codec <- describe_column(column, name)
  new_axis(name, encode_column(column, codec)[data_rows(imputation, seq_len(count_rows(imputation)))], codec)
}

#' The outcome as `named_axis()` would give it; `NULL` if there is none
#' @param event Flag. Whether to take, of a survival outcome, the status and not the time.
#' @noRd
outcome_axis <- function(imputation, event = FALSE) {
  blueprint <- imputation$blueprint
  outcome <- blueprint$outcome
  if (is.null(outcome)) {
    return(NULL)
  }
  k <- blueprint$analysis$response
  columns <- training_columns(imputation)
  if (!is.null(outcome$causes)) {
    if (event) {
      return(list(label = "status", values = factor(columns[[k + 1L]] > 0, c(FALSE, TRUE), c("censored", "event"))))
    }
    # The Weibull family keeps the status in the sign of the time.
    return(list(
      label = "Follow-up time",
      values = if (outcome$family == "weibull") abs(columns[[k]]) else columns[[k]]
    ))
  }
  values <- if (outcome$family == "binomial") outcome$levels[columns[[k]] + 1] else columns[[k]]
  new_axis(outcome$label, values, outcome$codec)
}

new_axis <- function(label, values, codec) {
  values[!is.finite(values)] <- NA
  levels <- sort(unique(thin_evenly(values, 1000L)))
  if (codec$type == "number" && length(levels) > 5L) {
    return(list(label = label, values = decode_column(values, codec)))
  }
  levels <- sort(unique(values))
  labels <- make.unique(format_values(levels, codec))
  list(label = label, values = structure(match(values, levels), levels = labels, class = "factor"))
}

#' The rows in a few groups: the thirds of a number, or the commonest levels of a factor
#' @param axis What `named_axis()` returns.
#' @return A factor, `NA` at the gaps.
#' @noRd
axis_groups <- function(axis, most = 5L) {
  values <- axis$values
  if (is.factor(values)) {
    sizes <- tabulate(values, nlevels(values))
    kept <- sort(utils::head(order(-sizes), if (length(sizes) > most) most - 1L else most))
    codes <- match(seq_along(sizes), kept, length(kept) + 1L)[values]
    labels <- c(levels(values)[kept], if (length(kept) < length(sizes)) "(other)")
  } else {
    numbers <- as.double(values)
    cuts <- unique(stats::quantile(thin_evenly(numbers, 1e5), c(1, 2) / 3, na.rm = TRUE, names = FALSE, type = 1L))
    codes <- findInterval(numbers, cuts, left.open = TRUE) + 1L
    labels <- cut_labels(cuts, values)
  }
  structure(codes, levels = make.unique(labels), class = "factor")
}
