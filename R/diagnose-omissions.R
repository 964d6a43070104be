# What the imputation leaves out: a term of the analysis, or a column of the data.

diagnose_interaction <- function(model, view, imputation) {
  blueprint <- imputation$blueprint
  analysis <- blueprint$analysis
  table <- blueprint$table
  k <- model$variable
  curves <- Filter(function(node) !is_straight(node, view, blueprint), analysis$curves)
  if (length(curves) == 0L || table$role[k] == roles[["auxiliary"]] || length(table$levels[[k]]) == 1L) {
    return(NULL)
  }
  custom <- !is.null(table$custom[[k]])
  if (imputation$kind == "deterministic" && model$form$method != "mean") {
    return(passed("The analysis uses the expectation of each product and curve, not the product of the fills."))
  }
  lacking <- if (!model$tilted) Filter(function(node) !has_term(node, model, view, blueprint), curves)
  if (length(lacking) == 0L) {
    return(passed("The draws allow for every product and curve of the analysis."))
  }
  remedy <- if (model$form$method %in% c("mean", "user")) {
    "leave its `method` unset"
  } else if (!imputation$use_outcome) {
    "use `use_outcome = TRUE`"
  } else if (custom) {
    "drop its formula from `models`, and use `compatible = TRUE`"
  } else if (!imputation$compatible) {
    "use `compatible = TRUE`"
  } else {
    "use it as a factor in `formula`, not as strata"
  }
  terms <- unique(analysis$labels[analysis$assign[match(lacking, analysis$design)]])
  failed(
    "The analysis has %s, which the model of %s lacks, so the fills distort it: %s.",
    toString(terms, width = 80L),
    model$name,
    remedy
  )
}

#' Whether a term only shifts and scales one variable, as `scale(x)` does, or recodes a category
#' @noRd
is_straight <- function(node, view, blueprint) {
  k <- node_variables(blueprint, node)
  if (length(k) != 1L) {
    return(length(k) == 0L)
  }
  if (blueprint$table$categorical[k]) {
    return(TRUE)
  }
  problem <- view$problem
  rows <- thin_evenly(which(!is.na(problem$columns[[k]])), 200L)
  values <- unit_columns(core_evaluate(problem$program, lapply(problem$columns, `[`, rows), length(rows), c(k, node)))
  isTRUE(abs(mean(values[, 1L] * values[, 2L])) > 1 - 1e-10)
}

#' Whether a model of classic chained equations allows for one term of the analysis
#'
#' A term in other variables must be among its predictors. A product of the variable with others makes its slope on
#' the outcome depend on them: separate groups allow for that, and so does their product with the outcome.
#' @noRd
has_term <- function(node, model, view, blueprint) {
  table <- blueprint$table
  inputs <- setdiff(node_variables(blueprint, node), match(blueprint$by, table$name))
  own <- lapply(model$nodes, node_variables, blueprint = blueprint)
  if (!model$variable %in% inputs) {
    within_groups <- length(inputs) < length(node_variables(blueprint, node)) && length(inputs) <= 1L
    return(node %in% model$nodes || within_groups)
  }
  if (length(node_variables(blueprint, node)) == 1L || !view$policy$use_outcome || model$form$method == "mean") {
    return(FALSE)
  }
  partners <- setdiff(inputs, model$variable)
  with_outcome <- Filter(function(used) any(table$role[used] == roles[["outcome"]]), own)
  length(partners) == 0L || any(vapply(with_outcome, function(used) all(partners %in% used), NA))
}

#' The columns of the data that the imputation does not use, and that go with some variable's gaps
#'
#' A deterministic fill is right to leave out the outcome, so that counts only for a stochastic one.
#' @return A named list. Each has the `column`, the `codes` of `predictor_groups()`, and `p`, named by variable.
#' @noRd
unused_columns <- function(view, imputation) {
  blueprint <- imputation$blueprint
  data <- imputation$data
  known <- c(blueprint$table$name[!blueprint$table$derived], blueprint$cluster)
  if (imputation$use_outcome || imputation$kind == "deterministic") {
    known <- c(known, blueprint$outcome$columns)
  }
  gaps <- lapply(view$models, `[[`, "gaps")
  names(gaps) <- vapply(view$models, `[[`, 1L, "variable")
  places <- which(!names(data) %in% known)
  columns <- lapply(places, function(j) {
    column <- .subset2(data, j)
    if (!is.null(dim(column))) {
      return(NULL)
    }
    column <- column[data_rows(imputation, view$rows)]
    groups <- predictor_groups(column, which(is_gap(column)))
    tests <- if (!is.null(groups)) compare_gaps_by_group(gaps, "", groups)
    if (!is.null(tests)) {
      list(
        codes = groups$codes,
        column = column,
        ordered = is.numeric(unclass(column)) && (!is.factor(column) || is.ordered(column)),
        is_outcome = names(data)[j] %in% blueprint$outcome$columns,
        p = stats::setNames(tests$p.value, tests$variable)
      )
    }
  })
  stats::setNames(columns, names(data)[places])[lengths(columns) > 0L]
}

diagnose_missingness <- function(model, view, alpha) {
  p <- vapply(view$unused, function(column) unname(column$p[as.character(model$variable)]), 1)
  suspects <- utils::head(order(p), min(10L, sum(p < 0.05, na.rm = TRUE)))
  effects <- vapply(view$unused[suspects], omission_effect, double(2L), model = model, view = view)
  # A column must pass two tests, and may truly pass one, so chance is spent on the weaker.
  found <- suspects[effects[1L, ] < alpha / length(suspects) & effects[2L, ] > 0.1]
  if (length(found) == 0L) {
    return(passed("No column that is left out predicts both the gaps and the values."))
  }
  names <- names(view$unused)[found]
  is_outcome <- vapply(view$unused[found], `[[`, NA, "is_outcome")
  apart <- !is_outcome & vapply(view$unused[found], would_lack_support, NA, view = view, alpha = alpha)
  useful <- names[!is_outcome & !apart]
  remedies <- c(
    if (any(is_outcome)) "use `use_outcome = TRUE`",
    if (length(useful) > 0L) sprintf("add `auxiliary = ~ %s`", paste(vapply(useful, as_code, ""), collapse = " + "))
  )
  failed(
    "The imputation leaves out %s, which %s both where %s is missing and its values%s.%s",
    toString(names),
    if (length(names) == 1L) "predicts" else "predict",
    model$name,
    if (length(remedies) > 0L) paste(":", paste(remedies, collapse = ", and ")) else "",
    if (any(apart)) {
      sprintf(
        paste(
          " Adding %s is no remedy: gaps lie beyond the observed rows there, so their fills would be extrapolated.",
          "If those rows may differ from the rest, see how much that matters with tipping_point()."
        ),
        in_words(names[apart])
      )
    } else {
      ""
    }
  )
}

#' Whether any variable would fail the check of support in a column, were that added
#' @param unused An element of `unused_columns()`.
#' @noRd
would_lack_support <- function(unused, view, alpha) {
  column <- unused$column
  grouped <- is.factor(column) || is.character(column) || length(unique(column[unused$codes > 0L])) == 2L
  values <- replace(if (grouped) match(column, unique(column)) else as.double(column), unused$codes == 0L, NA)
  lacks <- function(model) !is.null(unseen_values(values, grouped, model, alpha / (2 * (length(model$others) + 1))))
  any(vapply(view$models, lacks, NA))
}

#' What a column adds to the variables in use, for the gaps and for the values
#' @param column An element of `unused_columns()`.
#' @return The larger of the two p-values and the smaller of the two sizes.
#' @noRd
omission_effect <- function(column, model, view) {
  k <- model$variable
  effect <- function(rows, responses, given = model$others) {
    rows <- thin_evenly(rows[column$codes[rows] > 0L], max(500L, 1e5 %/% length(view$owner)))
    if (length(rows) < 10L) {
      return(c(1, 0))
    }
    codes <- column$codes[rows]
    base <- qr(cbind(1, view$design[rows, view$owner %in% given, drop = FALSE]))
    bases <- c(list(outer(codes, unique(codes), `==`) + 0), if (column$ordered) list(cbind(codes)))
    tests <- do.call(
      cbind,
      lapply(bases, function(added) {
        apply(responses[rows, , drop = FALSE], 2L, added_effect, base = base, added = added)
      })
    )
    c(min(tests[1L, ]) * ncol(tests), max(tests[2L, ]))
  }
  values <- view$design[, view$owner == k, drop = FALSE]
  if (ncol(values) == 0L) {
    return(c(1, 0))
  }
  of_values <- effect(model$observed, values)
  # The outcome may hide the link to the values. It stays in the test of the gaps, which it may itself explain.
  outcome <- which(view$problem$variables$role == roles[["outcome"]])
  if (any(outcome %in% model$others)) {
    without <- effect(model$observed, values, setdiff(model$others, outcome))
    of_values <- c(2 * min(of_values[1L], without[1L]), max(of_values[2L], without[2L]))
  }
  of_gaps <- effect(sort(c(model$observed, model$gaps)), cbind(seq_along(view$rows) %in% model$gaps) + 0)
  c(max(of_values[1L], of_gaps[1L]), min(of_values[2L], of_gaps[2L]))
}
