# New rows that a fit with aliased coefficients cannot estimate.
#
# In the training rows each aliased column of the design is a combination of the others and a constant. A prediction
# is estimable if its row obeys those relations. Otherwise it depends on which column happened to be dropped.

#' @return A logical vector over the columns of the design.
#' @noRd
aliased_columns <- function(fit) {
  slopes <- fit$estimate[which(fit$terms$assign > 0L)]
  rowSums(matrix(is.na(slopes), ncol = fit$blueprint$analysis$causes)) > 0L
}

#' The relations that say no more than that each aliased column is zero
#' @return A list, with a column or element for each aliased column. The design times `slopes` equals `constants`,
#'   which has one row, or one named by each stratum. `size` is the scale of rounding errors.
#' @noRd
zero_relations <- function(fit) {
  aliased <- aliased_columns(fit)
  list(
    slopes = diag(1, length(aliased))[, aliased, drop = FALSE],
    constants = matrix(0, 1L, sum(aliased)),
    size = double(sum(aliased))
  )
}

#' The relations that the training rows obey
#' @param fit A `congenial_fit`.
#' @return As `zero_relations()`, whose relation stays for a column that the others do not determine.
#' @noRd
training_relations <- function(fit) {
  problem <- training_problem(fit$imputation, fit$blueprint)
  analysis <- problem$analysis
  aliased <- which(aliased_columns(fit))
  kept <- setdiff(seq_along(analysis$design), aliased)
  nodes <- c(analysis$design, if (analysis$strata > 0L) analysis$strata)
  weighted <- if (analysis$weights > 0L) problem$columns[[analysis$weights]] > 0 else TRUE
  values <- design_values(fit$imputation, problem, nodes)
  strata <- if (analysis$strata > 0L) values[, length(nodes)] else rep(1, problem$rows)
  regress <- function(rows) {
    design <- values[rows, seq_along(analysis$design), drop = FALSE]
    groups <- factor(strata[rows])
    means <- rowsum(design, groups) / tabulate(groups) * (analysis$intercept || fit$family == "cox")
    centred <- design - means[groups, , drop = FALSE]
    list(design = design, means = means, centred = centred, qr = qr(centred[, kept, drop = FALSE]))
  }
  # Fills need not obey a relation that holds wherever its terms are observed.
  observed <- weighted & !is.na(rowSums(core_evaluate(problem$program, problem$columns, problem$rows, nodes)))
  own <- if (any(observed)) regress(observed)
  if (is.null(own) || own$qr$rank < length(kept) || nrow(own$means) < length(unique(strata[weighted]))) {
    own <- regress(weighted)
  }
  relations <- zero_relations(fit)
  slopes <- relations$slopes
  slopes[kept, ] <- -qr.coef(own$qr, own$centred[, aliased, drop = FALSE])
  size <- colMeans(abs(own$design)) %*% abs(slopes)
  holds <- which(colMeans(abs(own$centred %*% slopes)) <= 1e-7 * size)
  relations$slopes[, holds] <- slopes[, holds]
  relations$size[holds] <- size[holds]
  relations$constants <- own$means %*% relations$slopes
  relations$constants[, setdiff(seq_along(aliased), holds)] <- 0
  relations
}

#' @param routed What `route_rows()` returns.
#' @param object A fit, deployed or not, with an aliased coefficient.
#' @noRd
warn_of_inestimable <- function(routed, object, available) {
  remembered <- find_plan(object, available)$fitted
  relations <- if (is.null(remembered)) {
    object$relations %||% zero_relations(object)
  } else {
    remembered$relations %||% assign("relations", training_relations(object), remembered)
  }
  analysis <- object$blueprint$analysis
  design <- do.call(cbind, expected_columns(routed, analysis$design))
  stratum <- rep(1L, routed$rows)
  if (nrow(relations$constants) > 1L) {
    strata <- core_evaluate(routed$model$program, routed$columns, routed$rows, analysis$strata)
    stratum <- match(strata, as.double(rownames(relations$constants)))
  }
  # A row of unknown stratum is held to the constants that all strata share.
  spread <- apply(relations$constants, 2L, function(constants) diff(range(constants)))
  departure <- design %*% relations$slopes - relations$constants[pmax(stratum, 1L, na.rm = TRUE), , drop = FALSE]
  size <- abs(design) %*% abs(relations$slopes) + rep(relations$size, each = routed$rows)
  broken <- abs(departure) > 1e-6 * size + outer(is.na(stratum), spread)
  rows <- which(unname(rowSums(broken)) > 0L)
  if (length(rows) > 0L) {
    terms <- analysis$names[aliased_columns(object)][colSums(broken[rows, , drop = FALSE]) > 0L]
    caution(
      "inestimable",
      c(
        "{cli::qty(length(rows))}The prediction{?s} of row{?s} {rows} {cli::qty(length(rows))}{?is/are} not estimable.",
        i = "No training row had that combination of predictors, or one that the row's gaps may hold.",
        i = "The fit has no coefficient for {.var {terms}}, and zero was used."
      ),
      rows = rows,
      terms = terms
    )
  }
}
