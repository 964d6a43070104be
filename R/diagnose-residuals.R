# The mean, the spread and the shape of a conditional model's residuals.

#' @param model An element of a view's `models`, with its `name`.
#' @param alpha Number, the chance of a false alarm that each check may spend.
#' @return A list of the results of `linearity`, `spread` and `normality`, as far as they apply.
#' @noRd
diagnose_residuals <- function(model, view, imputation, alpha) {
  own <- judge_residuals(model, view, imputation, alpha / 2)
  further <- if (model$tilted) {
    list(linearity = diagnose_auxiliary_curves(model, view, alpha / 2))
  } else if (!is.null(model$margin)) {
    judge_residuals(replace(model, names(model$margin), model$margin), view, imputation, alpha / 2)
  }
  telling <- Filter(function(check) is.null(own[[check]]) || isFALSE(further[[check]]$ok), names(further))
  results <- replace(own, telling, further[telling])
  if (
    view$problem$variables$role[model$variable] == roles[["predictor"]] && lacks_outcome(imputation, model$variable)
  ) {
    results$linearity <- failed(
      "The outcome %s is absent from the formula of %s in `models`, which biases the slopes: add it there.",
      imputation$blueprint$outcome$label,
      model$name
    )
  }
  results
}

judge_residuals <- function(model, view, imputation, alpha) {
  table <- view$problem$variables
  k <- model$variable
  if (length(model$score) < 10L || length(view$problem$summaries$values[[k]]) == 1L) {
    return(list())
  }
  against <- residual_predictors(model, view, imputation)
  if (model$form$method == "pmm") {
    model$score <- local_scores(model$score, model$mean)
  }
  curved <- k %in% node_variables(imputation$blueprint, imputation$blueprint$analysis$curves)
  mean_is_all <- imputation$kind == "deterministic" && imputation$blueprint$table$method[k] == "auto" && !curved
  shaped <- !is_categorical_form(model$form) && !mean_is_all
  # The fills among a model's rows follow it by construction, and so dilute any departure.
  model$dilution <- if (model$tilted) length(model$observed) / (length(model$observed) + length(model$gaps)) else 1
  model$weight <- 1
  model$residual <- model$score
  if (model$form$method == "logistic") {
    # Pearson's residuals on weighted columns give the score test, and have none of a normal score's added noise.
    chance <- pmin(pmax(model$probability, 1e-4), 1 - 1e-4)
    model$weight <- sqrt(chance * (1 - chance))
    model$residual <- sign(model$value - model$mean) * (1 - chance) / model$weight
  }
  against[c("residual", "size")] <- polynomial_correlations(
    against$values,
    cbind(model$residual * model$weight, score_sizes(model$score))
  )
  linearity <- if (length(against$names) > 0L) diagnose_linearity(model, against, view, alpha)
  # A curve that is missed would pass for unequal spread too.
  level <- model
  if (!is.null(linearity$column)) {
    level$score <- qr.resid(qr(cbind(1, model$mean, hinge_columns(against$values[, linearity$column]))), model$score)
    against$size <- polynomial_correlations(against$values, cbind(score_sizes(level$score)))[[1L]]
  }
  list(
    linearity = linearity,
    spread = if (shaped && length(against$names) > 0L) diagnose_spread(level, against, alpha),
    normality = if (shaped && table$method[k] != "pmm") diagnose_normality(model, alpha)
  )
}

score_sizes <- function(score) {
  size <- abs(score - stats::median(score))
  pmin(size, 4.5 * mean(size))
}

#' The predictors to hold the residuals against: the model's own, and for a model that was cut down, all others
#' @return A list: their standardised `values`, their `names`, and the names of those `absent` from an own formula.
#' @noRd
residual_predictors <- function(model, view, imputation) {
  table <- view$problem$variables
  values <- model$predictors
  blueprint <- imputation$blueprint
  table$name <- written_names(table$name, blueprint$outcome)
  names <- table$name[model$nodes]
  for (j in which(is.na(names))) {
    names[j] <- paste(table$name[node_variables(blueprint, model$nodes[j])], collapse = ":")
  }
  absent <- NULL
  if (model$form$method == "mean" || !is.null(table$custom[[model$variable]])) {
    further <- view$owner %in% model$others & !view$owner %in% model$nodes
    values <- cbind(values, view$design[model$rows, further, drop = FALSE])
    absent <- setdiff(view$owner[further], node_variables(blueprint, model$nodes))
    if (lacks_outcome(imputation, model$variable)) {
      table$name[table$role == roles[["outcome"]]] <- "the outcome"
    } else if (!is.null(blueprint$outcome$causes)) {
      # The formula has the time and the status, for which the hazard and the event stand here.
      absent <- absent[table$role[absent] != roles[["outcome"]]]
    }
    names <- c(names, table$name[view$owner[further]])
  }
  list(values = unit_columns(values), names = names, absent = table$name[absent])
}

#' The names of the variables, with the times of a survival outcome as a user would write them
#' @noRd
written_names <- function(names, outcome) {
  for (part in if (!is.null(outcome$causes)) c("hazard", "time", "entry")) {
    names[names == paste(part, "of", outcome$label)] <- written_time(outcome, part == "entry") %||% "the follow-up time"
  }
  names
}

diagnose_linearity <- function(model, against, view, alpha) {
  y <- model$residual
  weight <- model$weight
  screen <- rowSums(against$residual^2)
  candidates <- utils::head(order(-screen), max(1L, 24L %/% length(view$models)))
  own <- if (ncol(model$predictors) <= 40L) model$predictors else model$mean
  base <- qr(weight * cbind(1, own, if (model$form$method == "pmm") hinge_columns(model$mean)))
  tests <- vapply(
    candidates,
    function(j) {
      square <- added_effect(y, base, weight * outer(pull_in(against$values[, j]), 1:2, `^`))
      broken <- added_effect(y, base, weight * hinge_columns(against$values[, j]))
      c(min(square[["p"]], broken[["p"]]), max(square[["size"]], broken[["size"]]) / model$dilution)
    },
    double(2L)
  )
  found <- tests[1L, ] < alpha / (2 * length(screen)) & tests[2L, ] > 0.125
  if (!any(found)) {
    return(passed("The mean of the residuals follows no predictor by more than chance or a trifle."))
  }
  worst <- which.max(tests[2L, ] * found)
  name <- against$names[candidates[worst]]
  remedy <- if (model$form$method == "mean") {
    "leave `method` unset"
  } else if (name %in% against$absent) {
    sprintf("%s is absent from the formula of %s in `models`, so add it", name, model$name)
  } else if (name == "the follow-up time") {
    sprintf("transform %s, or write the outcome as Surv(time, status) and use a curve in time in `models`", model$name)
  } else {
    sprintf(
      "give %s a formula in `models` with a curve in %s, such as splines::ns(), or transform it",
      model$name,
      name
    )
  }
  result <- failed(
    "The mean of the residuals changes with %s, by %.2f of their SD, in a way that the model lacks: %s.",
    name,
    tests[2L, worst],
    remedy
  )
  c(result, list(column = candidates[worst]))
}

#' An auxiliary variable is no predictor of a tilted model: it weights the draws through a model of its own. If that
#' is right, the fills bend with it as the observed values do.
#' @noRd
diagnose_auxiliary_curves <- function(model, view, alpha) {
  table <- view$problem$variables
  columns <- which(view$owner %in% model$others)
  numbers <- table$role == roles[["auxiliary"]] & lengths(table$levels) == 0L
  candidates <- utils::head(columns[numbers[view$owner[columns]]], max(2L, 40L %/% length(view$models)))
  gap <- model$rows %in% model$gaps
  if (length(candidates) == 0L || length(columns) > 40L || min(sum(gap), sum(!gap)) < 20L) {
    return(NULL)
  }
  design <- unit_columns(view$design[model$rows, columns, drop = FALSE])
  for (j in candidates) {
    x <- pull_in(design[, match(j, columns)])
    test <- added_effect(model$score, qr(cbind(1, design, x, x^2, gap, gap * design, gap * x)), cbind(gap * x^2))
    if (test[["p"]] < alpha / length(candidates) && test[["size"]] > 0.125 * stats::sd(gap)) {
      name <- table$name[view$owner[j]]
      return(failed(
        "The fills miss a curve in %s that the observed values follow: transform it, or give %s a formula in `models`.",
        name,
        model$name
      ))
    }
  }
  passed("The fills follow the auxiliary variables as the observed values do.")
}

# Levene's idea: regress the size of the residuals on each predictor, by a line and by a parabola.
diagnose_spread <- function(model, against, alpha) {
  size <- score_sizes(model$score)
  n <- length(size)
  of_mean <- polynomial_correlations(unit_columns(cbind(model$mean)), cbind(size))[[1L]]
  explained <- rbind(against$size, of_mean)[, 1:2]^2
  both <- pmin(rowSums(explained), 1 - 1e-12)
  p <- pmin(
    stats::pbeta(explained[, 1L], 1 / 2, (n - 2) / 2, lower.tail = FALSE),
    stats::pbeta(both, 1, (n - 3) / 2, lower.tail = FALSE)
  )
  change <- sqrt(pmax(both - 2 / n, 0)) * stats::sd(size) / max(mean(size), 1e-12) / model$dilution
  found <- p < alpha / (2 * length(p)) & change > 0.15
  if (!any(found)) {
    return(passed("The spread of the residuals follows no predictor by more than chance or a trifle."))
  }
  # The fitted mean is named only if no predictor can be.
  worst <- order(!found, seq_along(p) == length(p), -change)[1L]
  remedy <- if (model$form$spread) {
    "use `by` for groups that differ, or transform the predictor"
  } else {
    sprintf("use `method = c(%s = \"unequal_spread\")`, or `by` for groups that differ", as_code(model$name))
  }
  failed(
    "The spread of the residuals changes with %s, by about %.0f%% for one SD of it: %s.",
    c(against$names, "the fitted mean")[worst],
    100 * change[worst],
    remedy
  )
}

diagnose_normality <- function(model, alpha) {
  score <- thin_evenly(model$score, 5000L)
  n <- length(score)
  if (stats::sd(score) < 1e-6) {
    return(NULL)
  }
  z <- c(unit_columns(cbind(score)))
  skewness <- mean(z^3)
  kurtosis <- mean(z^4) - 3
  # Grubbs's test. The largest of n scores is held against the spread of the others.
  far <- max(z^2) / (n - 1)
  outlying <- n * stats::pbeta(far, 1 / 2, (n - 2) / 2, lower.tail = FALSE) < alpha / 4
  unlikely <- outlying || stats::shapiro.test(z)$p.value < alpha / 2
  # The scores have SD one, less what the coefficients take. Outliers in other rows, or overdispersion, change that.
  expected <- c(sqrt(max(0, 1 - (ncol(model$predictors) + 1) / length(model$observed))), 1)
  margin <- max(1.25, exp(stats::qnorm(alpha / 8, lower.tail = FALSE) / sqrt(2 * n)))
  # The fills would fill a trough in, so it is looked for in the observed rows.
  seen <- model$score[model$rows %in% model$observed]
  two_modes <- unlikely && (kurtosis < -1.3 || (length(seen) >= 10L && has_trough(seen)))
  fault <- if (two_modes) {
    "have two modes"
  } else if (unlikely && abs(skewness) > 0.5 * model$dilution) {
    if (outlying && mean(z^2 > 9) < 0.005) "have outliers" else "are skewed"
  } else if (unlikely && kurtosis > model$dilution) {
    "have heavy tails or outliers"
  } else if (stats::sd(score) < expected[1L] / margin || stats::sd(score) > expected[2L] * margin) {
    sprintf("have %.2f times the spread that the model gives them", stats::sd(score))
  }
  shape <- sprintf("skewness %.2f, excess kurtosis %.2f", skewness, kurtosis)
  if (is.null(fault)) {
    return(passed("The shape of the residuals is near enough to the model's (%s).", shape))
  }
  method <- if (!model$form$method %in% c("normal", "unequal_spread", "mean")) {
    "pmm"
  } else if (two_modes) {
    "mixture"
  } else {
    "skewed"
  }
  failed(
    "The residuals %s (%s): look for errors in the data, or use `method = c(%s = \"%s\")`.",
    fault,
    shape,
    as_code(model$name),
    method
  )
}

#' Whether a density falls by a quarter or more between two sizeable peaks, and by more than chance
#' @param x Numeric vector.
#' @noRd
has_trough <- function(x) {
  z <- c(unit_columns(cbind(x)))
  width <- 0.25
  height <- stats::density(z, width, n = 128L, from = -4, to = 4)$y
  peak <- pmin(cummax(height), rev(cummax(rev(height))))
  # The root of a Gaussian kernel estimate has about this SD, whatever its height.
  noise <- sqrt(1 / (8 * sqrt(pi) * length(z) * width))
  any(peak > 0.15 * max(height) & height < 0.75 * peak & sqrt(peak) - sqrt(height) > 4 * noise)
}
