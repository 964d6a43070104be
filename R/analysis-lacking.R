# What an analysis has and its imputation lacked.

#' Which of some columns the imputation did not allow for
#'
#' It allowed for any linear combination, within the groups of `by`, of its analysis's columns and of the main effects
#' of its other variables. So `log2(x)` is as good as `log(x)`, and a factor covers any recoding of it.
#' @param columns Matrix, from the first completed data set.
#' @param rows Integer vector, the rows of the imputation that it holds.
#' @return A logical vector.
#' @noRd
is_lacking <- function(imputation, columns, rows = seq_len(nrow(columns))) {
  blueprint <- imputation$blueprint
  table <- blueprint$table
  analysis <- blueprint$analysis
  mains <- which(table$categorical | table$role %in% roles[c("auxiliary", "outcome")])
  nodes <- c(analysis$design, analysis$offset, unlist(lapply(mains, function(k) table$indicators[[k]] %||% k)))
  kept <- thin_evenly(seq_along(rows), 2000L + 5L * length(nodes))
  values <- lapply(completed_columns(imputation, 1L), `[`, rows[kept])
  known <- core_evaluate(training_problem(imputation)$program, values, length(kept), unique(nodes[nodes > 0L]))
  columns <- columns[kept, , drop = FALSE]
  usable <- which(is.finite(rowSums(known) + rowSums(columns)))
  groups <- if (is.null(blueprint$by)) {
    list(usable)
  } else {
    split(usable, values[[match(blueprint$by, table$name)]][usable])
  }
  lacking <- lapply(groups, function(own) {
    centre <- function(x) sweep(x[own, , drop = FALSE], 2L, x[own[1L], ])
    colSums(qr.resid(qr(cbind(1, centre(known))), centre(columns))^2) > 1e-10 * colSums(centre(columns)^2)
  })
  Reduce(`|`, lacking, logical(ncol(columns)))
}

#' @param blueprint That of a sub-model.
#' @noRd
check_sub_model_terms <- function(imputation, blueprint) {
  analysis <- blueprint$analysis
  incomplete <- which(lengths(imputation$gaps) > 0L)
  new <- which(!analysis$design %in% imputation$blueprint$analysis$design)
  new <- Filter(function(j) any(node_variables(blueprint, analysis$design[j]) %in% incomplete), new)
  if (length(new) > 0L) {
    columns <- first_design(list(imputation = imputation, blueprint = blueprint))[, new, drop = FALSE]
    warn_of_lacking(unique(analysis$labels[analysis$assign[new[is_lacking(imputation, columns)]]]))
  }
}

#' @param pooled The result of `pool_fits()` on fits from `with(imputation, ...)`.
#' @noRd
check_pooled_terms <- function(imputation, pooled) {
  blueprint <- imputation$blueprint
  incomplete <- vapply(which(lengths(imputation$gaps) > 0L), column_name, "", imputation = imputation)
  used <- intersect(all.vars(pooled$formula), names(imputation$data))
  if (!any(used %in% incomplete)) {
    return(invisible())
  }
  unknown <- setdiff(used, c(blueprint$table$name, blueprint$outcome$columns, blueprint$cluster))
  unknown <- Filter(function(name) !restates_known(imputation, imputation$data[[name]]), unknown)
  suspects <- Filter(function(term) any(term_variables(term) %in% incomplete), pooled$terms$labels)
  suspects <- Filter(function(term) !any(term_variables(term) %in% unknown), suspects)
  first <- pooled$fits[[1L]]
  # The rows of a fit to a data frame of its own cannot be matched with the imputation's.
  design <- if (length(suspects) > 0L && is.null(quietly(stats::getCall(first)$data))) quietly(first_design(pooled))
  rows <- seq_len(count_rows(imputation))
  if (NROW(design) != length(rows)) {
    rows <- match(rownames(design), rows)
  }
  terms <- c(NA, pooled$terms$labels)[attr(design, "assign") + 1L]
  tested <- which(terms %in% suspects)
  lacking <- if (length(tested) > 0L && length(rows) > 0L && !anyNA(rows)) {
    terms[tested][is_lacking(imputation, design[, tested, drop = FALSE], rows)]
  }
  warn_of_lacking(unique(c(unknown, lacking)))
}

#' Whether a column of the data only restates what the imputation had, as `died` does `status == 2`
#' @noRd
restates_known <- function(imputation, column) {
  (is.numeric(column) || is.logical(column)) &&
    !anyNA(column) &&
    !is_lacking(imputation, cbind(as.double(column)[data_rows(imputation, seq_len(count_rows(imputation)))]))
}

#' @param terms Character vector.
#' @noRd
warn_of_lacking <- function(terms) {
  if (length(terms) > 0L) {
    caution(
      "uncongenial",
      c(
        "The imputation lacked the term{?s} {.code {terms}}, so the estimates may be biased.",
        i = "Impute with the largest model that you will fit."
      ),
      terms = terms
    )
  }
}
