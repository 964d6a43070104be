# When the slopes of an imputation cannot be trusted.

#' @param fit A `congenial_fit`.
#' @param test Flag. Whether to look at the data as well as the settings.
#' @return A character vector of sentences.
#' @noRd
slope_doubts <- function(fit, test) {
  imputation <- fit$imputation
  table <- imputation$blueprint$table
  analysis <- fit$blueprint$analysis
  deterministic <- imputation$kind == "deterministic"
  if (
    !deterministic && imputation$use_outcome && !any(table$method == "mean") && is.null(imputation$arguments$models)
  ) {
    return(character())
  }
  used <- node_variables(fit$blueprint, c(analysis$design, analysis$offset[analysis$offset > 0L]))
  filled <- lengths(imputation$gaps) > 0L & seq_along(table$name) %in% used
  if (!any(filled)) {
    return(character())
  }
  varying <- filled & lengths(table$levels) != 1L
  by_mean <- varying & table$method == "mean"
  c(
    character(),
    if (imputation$use_outcome == deterministic) outcome_misuse(imputation, analysis),
    mean_doubt(table$name[by_mean]),
    blind_doubt(table$name[varying][lacks_outcome(imputation, which(varying))], analysis),
    if (deterministic && fit$family != "gaussian") {
      sprintf(
        "The slopes of a %s model are biased when predictors are replaced by their expectations.",
        families[[fit$family]]$title
      )
    },
    if (test) unseen_doubts(fit, which(filled), used),
    if (test && fit$family == "gaussian" && !imputation$use_outcome) residual_doubts(fit, which(filled), used)
  )
}

#' What the wrong choice of `use_outcome` does
#' @noRd
outcome_misuse <- function(imputation, analysis = imputation$blueprint$analysis) {
  did <- if (imputation$use_outcome) {
    "The outcome was used in a deterministic fill"
  } else {
    "The outcome was left out of the draws"
  }
  paste0(did, ", so ", slope_bias(analysis, imputation$use_outcome), ".")
}

#' The direction is known only for a lone predictor
#' @param inflated Flag. Whether its slope is too big.
#' @noRd
slope_bias <- function(analysis, inflated) {
  if (length(analysis$design) != 1L) {
    "the slopes are biased, in either direction"
  } else if (inflated) {
    "the slope is too big"
  } else {
    "the slope is too small"
  }
}

#' A relation that no row shows is set to zero by a deterministic fill, and its standard errors take that as known
#' @inheritParams residual_doubts
#' @noRd
unseen_doubts <- function(fit, filled, used) {
  table <- fit$imputation$blueprint$table
  problem <- training_problem(fit$imputation, fit$blueprint)
  gaps <- lengths(fit$imputation$gaps)
  modelled <- used[table$applies[used] == 0L & lengths(table$levels[used]) != 1L]
  doubts <- character()
  for (k in intersect(filled, modelled)) {
    seen <- which(!is.na(problem$columns[[k]]))
    where <- NULL
    for (other in setdiff(modelled, k)) {
      values <- problem$columns[[other]]
      levels <- if (table$categorical[other] || length(table$levels[[other]]) == 2L) table$levels[[other]]
      if (gaps[other] >= length(seen) && all(is.na(values[seen]))) {
        where <- c(where, if (other > k) paste("together with", table$name[other]))
      } else if (!is.null(levels) && !all(known <- levels %in% values[seen])) {
        labels <- toString(decode_column(levels[!known], table$codec[[other]]), width = 60L)
        where <- c(where, sprintf("where %s is %s", table$name[other], labels))
      }
    }
    where <- where %||% sprintf("in one of the groups of %s", unseen_terms(fit, problem, seen))
    doubts <- c(doubts, sprintf("%s is never observed %s", table$name[k], where))
  }
  sprintf("%s, so the slopes rest on a guess that their standard errors leave out.", doubts)
}

#' The complete terms, such as products and `cut()`, with a coefficient that some rows alone cannot estimate
#' @param seen Integer vector, those rows.
#' @noRd
unseen_terms <- function(fit, problem, seen) {
  analysis <- problem$analysis
  is_complete <- function(node) all(lengths(fit$imputation$gaps[node_variables(fit$blueprint, node)]) == 0L)
  if (!any(vapply(analysis$curves, is_complete, NA))) {
    return(character())
  }
  complete <- vapply(analysis$design, is_complete, NA) & !aliased_columns(fit)
  lost <- function(rows) {
    design <- core_evaluate(
      problem$program,
      lapply(problem$columns, `[`, rows),
      length(rows),
      analysis$design[complete]
    )
    decomposition <- qr(cbind(if (any(fit$terms$assign == 0L) || fit$family == "cox") 1, design))
    decomposition$pivot[-seq_len(decomposition$rank)] - (ncol(decomposition$qr) - ncol(design))
  }
  columns <- if (length(lost(thin_evenly(seen, 2000L))) > 0L) lost(seen)
  unique(analysis$labels[analysis$assign[complete][columns]])
}

#' If the gaps do not depend on the outcome and no auxiliary variable affects it, the residuals of the analysis
#' have mean zero whatever is missing and whatever the auxiliary variables are. A predictor that a sub-model drops
#' is auxiliary to it.
#' @param filled,used Integer vectors: the analysis's incomplete variables, and all of them.
#' @noRd
residual_doubts <- function(fit, filled, used) {
  imputation <- fit$imputation
  problem <- training_problem(imputation, fit$blueprint)
  table <- fit$blueprint$table
  analysis <- fit$blueprint$analysis
  rows <- thin_evenly(seq_len(problem$rows), 50000L)
  further <- setdiff(which(!table$derived), c(used, analysis$weights))
  further_nodes <- lapply(further, function(k) table$indicators[[k]] %||% k)
  values <- expected_nodes(
    imputation,
    problem,
    c(analysis$design, unlist(further_nodes), analysis$offset[analysis$offset > 0L]),
    rows
  )
  values[!is.finite(values)] <- 0 # as in the fit
  design <- cbind(if (analysis$intercept) 1, values[, seq_along(analysis$design), drop = FALSE])
  y <- problem$columns[[analysis$response]][rows] - if (analysis$offset > 0L) values[, ncol(values)] else 0
  root <- sqrt(if (analysis$weights > 0L) problem$columns[[analysis$weights]][rows] else 1)
  fitted <- c(scale(y - qr.resid(qr(design), y)))
  gaps <- vapply(problem$columns[filled], function(column) as.double(is.na(column[rows])), double(length(rows)))

  # The fills' own sampling error shifts these residuals too, by about the ratio of missing to observed rows.
  inflation <- 1 / (1 - max(colMeans(gaps)))
  doubts <- character()
  if (!anyNA(fitted) && added_p_value(root * y, root * design, root * cbind(gaps, gaps * fitted), inflation) < 0.01) {
    doubts <- "The gaps appear to depend on the outcome, which biases the slopes of a deterministic fill."
  }
  complete <- rowSums(gaps) == 0
  if (length(further) > 0L) {
    added <- values[, length(analysis$design) + seq_along(unlist(further_nodes)), drop = FALSE]
    owner <- rep(further, lengths(further_nodes))
    p <- vapply(
      further,
      function(k) {
        added_p_value(
          (root * y)[complete],
          (root * design)[complete, , drop = FALSE],
          (root * added[, owner == k, drop = FALSE])[complete, , drop = FALSE]
        )
      },
      1
    )
    if (any(related <- p < 0.01 / length(further))) {
      doubts <- c(
        doubts,
        sprintf(
          "The auxiliary %s appears to affect the outcome but is not in the analysis, which biases the slopes.",
          toString(table$name[further[related]])
        )
      )
    }
  }
  doubts
}

#' The score test, robust to unequal variance, that `added` has no coefficients beside `design`
#' @param y Numeric vector.
#' @param design,added Matrices.
#' @param inflation Number by which the statistic is divided.
#' @noRd
added_p_value <- function(y, design, added, inflation = 1) {
  if (length(y) < ncol(design) + ncol(added) + 5L) {
    return(1)
  }
  decomposition <- qr(design)
  new <- qr.resid(decomposition, added)
  new <- new[, colSums(new^2) > 1e-12 * colSums(added^2), drop = FALSE]
  scores <- qr(qr.resid(decomposition, y) * new)
  if (scores$rank == 0L) {
    return(1)
  }
  stats::pchisq(sum(qr.fitted(scores, rep(1, length(y)))^2) / inflation, scores$rank, lower.tail = FALSE)
}

blind_advice <- "Add the outcome to that formula in `models`, or drop the formula."

doubt_advice <- function(fit) {
  if (fit$kind == "deterministic" && !fit$imputation$use_outcome && !any(grepl("never observed", fit$doubts))) {
    "For slopes, use impute_stochastic(). Predictions are not affected."
  } else if (any(startsWith(fit$doubts, "The outcome was left out of the formula"))) {
    blind_advice
  } else {
    "For slopes, use impute_stochastic() with its defaults."
  }
}

warn_of_doubts <- function(fit) {
  if (length(fit$doubts) > 0L) {
    rlang::warn(c(fit$doubts, i = doubt_advice(fit)), class = c("congenial_warning_slopes", "congenial_warning"))
  }
}
