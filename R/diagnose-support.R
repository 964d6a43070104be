# Whether the observed rows can speak for the gaps: support and range.

fewest_flagged_rows <- 5L

#' The rows with the lowest and the highest values of each variable
#'
#' Gaps can lie beyond the observed rows only where all of one such set are gaps, which is quick to see.
#' @return An integer matrix with two columns for each of `view$used`.
#' @noRd
edge_rows <- function(view) {
  ends <- lapply(view$used, function(k) {
    sorted <- order(view$seen[, k], na.last = NA)
    cbind(sorted[seq_len(fewest_flagged_rows)], rev(sorted)[seq_len(fewest_flagged_rows)])
  })
  do.call(cbind, ends)
}

diagnose_support <- function(model, view, alpha) {
  table <- view$problem$variables
  others <- view$used %in% model$others
  if (!any(others) || length(model$gaps) == 0L) {
    return(NULL)
  }
  grouped <- (table$categorical | lengths(table$levels) == 2L)[view$used]
  all_gaps <- colSums(matrix(view$edges %in% model$gaps, fewest_flagged_rows)) == fewest_flagged_rows
  for (j in which(others & (grouped | colSums(matrix(all_gaps, 2L)) > 0L))) {
    k <- view$used[j]
    found <- unseen_values(view$seen[, k], grouped[j], model, alpha / (2 * sum(others)))
    if (!is.null(found)) {
      return(failed(
        paste(
          "In %s of the gaps %s %s %s, which it never is where %s is observed, so those fills are extrapolated:",
          "restrict `data` to the rows that overlap, or try other `models` to see how much depends on them."
        ),
        format_share(found$share),
        table$name[k],
        found$relation,
        format_values(found$value, table$codec[[k]]),
        model$name
      ))
    }
  }
  passed("The rows with gaps lie within, or close to, the observed rows in every predictor.")
}

#' @param values Numeric vector, a predictor in the rows of the view.
#' @param grouped Flag. Whether they are categories.
#' @noRd
unseen_values <- function(values, grouped, model, alpha) {
  find <- if (grouped) unseen_level else unseen_range
  values <- lapply(model[c("observed", "gaps")], function(rows) c(stats::na.omit(values[rows])))
  if (all(lengths(values) > 0L)) find(values$observed, values$gaps, alpha)
}

#' @param observed,gaps Numeric vectors: a predictor, where the variable is observed and where it is not.
#' @return `NULL`, or a list: the `share` of the gaps, and the `relation` to a `value` that sets them apart.
#' @noRd
unseen_level <- function(observed, gaps, alpha) {
  levels <- setdiff(gaps, observed)
  counts <- tabulate(match(gaps, levels), length(levels))
  count <- max(0L, counts)
  chance <- length(unique(gaps)) * (length(gaps) / (length(gaps) + length(observed)))^count
  if (count >= fewest_flagged_rows && chance < alpha) {
    list(share = count / length(gaps), relation = "is", value = levels[which.max(counts)])
  }
}

unseen_range <- function(observed, gaps, alpha) {
  for (side in c(1, -1)) {
    inner <- sort(side * observed, decreasing = TRUE)
    beyond <- side * gaps - inner[1L]
    count <- sum(beyond > 0)
    share <- count / length(gaps)
    # Gaps may be common near the edge. The rows just inside it say how likely a run of this length then is. They
    # understate it where gaps grow ever commoner outward, so the chance must be all the smaller.
    near <- inner[min(10L, length(inner))]
    shape <- c(1 + sum(beyond <= 0 & side * gaps >= near), sum(inner >= near))
    chance <- exp(lbeta(shape[1L] + count, shape[2L]) - lbeta(shape[1L], shape[2L]))
    far <- sum(beyond > (inner[1L] - inner[length(inner)]) / 2)
    many <- (share >= 0.1 && chance < alpha / 50) || (share >= 0.4 && count >= 25L)
    if (count >= fewest_flagged_rows && (many || (far >= max(fewest_flagged_rows, 0.6 * count) && share >= 0.005))) {
      return(list(share = share, relation = if (side > 0) "is above" else "is below", value = side * inner[1L]))
    }
  }
  NULL
}

diagnose_range <- function(model, view, imputation) {
  k <- model$variable
  table <- view$problem$variables
  if (table$categorical[k] || is_categorical_form(model$form)) {
    return(NULL)
  }
  own <- variable_values(imputation, k)
  fills <- if (is.null(view$group$rows)) own$fills else own$fills[own$gaps %in% view$group$rows, ]
  if (length(fills) == 0L) {
    return(NULL)
  }
  seen <- range(own$values, na.rm = TRUE)
  count <- sum(!is.na(own$values))
  remedy <- function(limits) {
    sprintf(
      "set `bounds = list(%s = c(%s))`%s",
      as_code(model$name),
      toString(signif(limits, 4L)),
      if (table$derived[k]) ", or analyse the outcome on another scale" else ", or use another `method`"
    )
  }
  limits <- natural_limits(seen, count)
  impossible <- mean(fills < limits[1L] | fills > limits[2L])
  # A limit is believed if the observed values stop at it, or if at this rate some of them should have crossed it.
  believed <- imputation$kind == "deterministic" || any(seen == limits) || impossible * count >= 2
  if (impossible > 0 && believed && is.null(own$codec$attributes$class)) {
    return(failed(
      "%s of the fills are %s, and none of the %s observed values is: %s.",
      format_share(impossible),
      if (is.finite(limits[2L])) sprintf("outside 0 to %g", limits[2L]) else "negative",
      format_tally(count),
      remedy(limits)
    ))
  }
  outside <- mean(fills < seen[1L] | fills > seen[2L])
  beyond <- max(seen[1L] - min(fills), max(fills) - seen[2L], 0) / diff(seen)
  found <- paste0(
    format_share(outside),
    " of the fills are outside the observed range",
    if (outside > 0) sprintf(", the farthest by %s times its width", format(signif(beyond, 2L), scientific = FALSE))
  )
  if (isTRUE(beyond > 2)) {
    return(failed("%s. If values so far out are implausible, %s.", found, remedy(seen)))
  }
  if (is_too_often_outside(outside, count, model, view)) {
    return(failed(
      "%s. That is too many for %s observed values: if its ends are limits, %s.",
      found,
      format_tally(count),
      remedy(seen)
    ))
  }
  passed("%s.", found)
}

#' The limits that the observed values suggest: of a positive amount, a proportion or a percentage
#' @param seen Numeric vector, their range.
#' @param count Their number.
#' @noRd
natural_limits <- function(seen, count) {
  if (seen[1L] < 0 || count < 20L) {
    return(c(-Inf, Inf))
  }
  top <- c(1, 100)
  c(0, min(Inf, top[seen[2L] <= top & seen[2L] > c(0.75, 95) & (count >= c(20L, 100L)) & seen[1L] < top / 2]))
}

#' Gaps may rightly lie further out than the observed rows. But a right model puts only about two of the observed
#' rows themselves outside their range.
#' @param outside Number, the share of the fills.
#' @param count Number of observed values.
#' @noRd
is_too_often_outside <- function(outside, count, model, view) {
  if (outside < 0.06 || outside * count < 12) {
    return(FALSE)
  }
  if (outside >= 0.3 && outside * min(count, length(model$gaps)) >= 25) {
    return(TRUE)
  }
  observed <- model$rows %in% model$observed
  if (sum(observed) < 10L) {
    return(FALSE)
  }
  ends <- range(view$seen[model$observed, model$variable])
  spread <- stats::sd(model$value - model$mean)
  means <- model$mean[observed]
  chance <- mean(stats::pnorm(ends[1L], means, spread) + stats::pnorm(ends[2L], means, spread, lower.tail = FALSE))
  model$form$method == "normal" && chance >= 0.05 && chance * length(model$observed) >= 12
}
