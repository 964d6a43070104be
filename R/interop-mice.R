#' To and from mice
#'
#' `as_mids()` hands an imputation to mice, for its `with()`, `pool()`, `densityplot()` and `stripplot()`.
#' `from_mids()` takes one from mice, for [completed()], [`with()`][with.congenial_imputation], [fit_analysis()] and
#' the tables. Neither draws a value.
#'
#' An imported imputation is only as compatible with the analysis as mice's models were, and prints what they used.
#' It has no chains of this package, so check it with mice's own tools. Likewise mice cannot continue the chains of an
#' exported one, or `plot()` them: its traces come from `plot(imputation, type = "trace")`.
#'
#' @param imputation The result of [impute_stochastic()].
#' @param mids The result of `mice::mice()` or `mice::as.mids()`.
#' @param formula The analysis. With `~ .` there is none, and only `with()` can fit models.
#' @inheritParams impute_stochastic
#' @return `as_mids()` gives a `mids`, and `from_mids()` an imputation of class `congenial_imported`.
#' @seealso `vignette("from-mice")`, and [other packages][congenial_interop].
#' @examplesIf rlang::is_installed("mice")
#' imp <- impute_stochastic(chl ~ bmi + age, mice::nhanes, m = 5, seed = 1)
#' mice::pool(with(as_mids(imp), lm(chl ~ bmi + age)))
#'
#' imported <- from_mids(mice::mice(mice::nhanes, printFlag = FALSE, seed = 1), chl ~ bmi + age)
#' imported
#' fit_analysis(imported)
#' @export
as_mids <- function(imputation) {
  check_multiple(imputation, "mice")
  check_installed("mice")
  data <- as.data.frame(imputation$data)
  check_columns_exist(names(data), data)
  cells <- imputed_cells(imputation, names(data))
  mids <- mice_shell(names(data), imputation$m)
  mids$where <- matrix(FALSE, nrow(data), ncol(data), dimnames = dimnames(data))
  for (name in names(cells)) {
    rows <- cells[[name]]$rows
    data[[name]][rows] <- NA
    mids$where[rows, name] <- TRUE
    values <- stats::setNames(cells[[name]]$values, seq_len(imputation$m))
    mids$imp[[name]] <- structure(values, row.names = attr(data, "row.names")[rows], class = "data.frame")
    mids$method[[name]] <- "congenial"
  }
  mids$data <- data
  mids$ignore <- logical(nrow(data))
  mids$nmis[] <- vapply(data, function(column) sum(is_gap(column)), 1L)
  mids$predictorMatrix[] <- 0
  mids$call <- match.call()
  mids
}

#' A `mids` with no gaps and no models
#'
#' It is built from stand-in columns, because mice refuses some types that need no imputing here.
#' @param names Character vector, the columns.
#' @noRd
mice_shell <- function(names, m) {
  if (length(names) < 2L || !identical(names, make.names(names))) {
    refuse("column", "mice needs two or more columns, all with syntactic names.")
  }
  stand_in <- as.data.frame(matrix(1:3, 3L, length(names), dimnames = list(NULL, names)))
  withr::with_seed(
    1L,
    mice::mice(stand_in, m, method = "", maxit = 0L, remove.collinear = FALSE, remove.constant = FALSE)
  )
}

#' @rdname as_mids
#' @export
from_mids <- function(mids, formula, family = NULL, weights = NULL) {
  if (!inherits(mids, "mids")) {
    refuse_argument(mids, "mids", "the result of mice::mice()")
  }
  check_installed("mice")
  sets <- lapply(seq_len(mids$m), function(number) mice::complete(mids, number))
  data <- mids_data(mids, sets)
  used <- mids_predictors(mids)
  imputed <- names(data)[vapply(data, anyNA, NA) & !vapply(sets[[1L]], anyNA, NA)]
  known <- union(imputed, names(which(!vapply(data[unique(unlist(used[imputed]))], anyNA, NA))))
  request <- new_request("stochastic", formula, data, family, known, TRUE, NULL, NULL, NULL, NULL, weights, NULL)
  planned <- make_blueprint(request, data)
  imputation <- new_imputation(request, data, planned, m = as.integer(mids$m), compatible = FALSE)
  imputation <- import_fills(imputation, sets, environment(formula))
  imputation$groups <- split_by(planned$blueprint, planned$columns)
  imputation$imported <- mids_record(mids, imputation, used)
  imputation$use_outcome <- !identical(imputation$imported$with_outcome, FALSE)
  class(imputation) <- c("congenial_imported", class(imputation))
  if (length(planned$left_out) > 0L) {
    caution(
      "left_out",
      "Rows with {.or {names(planned$left_out)}} stay as they are, outside every fit: {sum(planned$left_out)} in all."
    )
  }
  imputation
}

#' The incomplete data, with room in an integer column for the fractions that mice may have put there
#' @param sets List of the completed data frames.
#' @noRd
mids_data <- function(mids, sets) {
  data <- mids$data
  for (name in names(data)) {
    if (any(mids$where[, name] & !is.na(data[[name]])) && any(nzchar(mids$method[name]), na.rm = TRUE)) {
      refuse("mids", "mice imputed observed cells of {.var {name}}, and here those never change.", column = name)
    }
    is_fraction <- function(set) is.double(set[[name]]) && any(set[[name]] %% 1 != 0, na.rm = TRUE)
    if (is.integer(data[[name]]) && any(vapply(sets, is_fraction, NA))) storage.mode(data[[name]]) <- "double"
  }
  data
}

#' @return For each column of a block, the columns that its model used.
#' @noRd
mids_predictors <- function(mids) {
  used <- lapply(names(mids$blocks), function(block) {
    kept <- if (block %in% rownames(mids$predictorMatrix)) names(which(mids$predictorMatrix[block, ] != 0))
    written <- all.vars(mids$formulas[[block]][[3L]])
    if (is.null(kept)) {
      written
    } else if (is.null(mids$formulas[[block]])) {
      kept
    } else {
      intersect(kept, written)
    }
  })
  stats::setNames(rep(used, lengths(mids$blocks)), unlist(mids$blocks))
}

import_fills <- function(imputation, sets, env) {
  table <- imputation$blueprint$table
  outcome <- imputation$blueprint$outcome
  imputation$fills <- vector("list", length(table$name))
  for (k in which(lengths(imputation$gaps) > 0L)) {
    rows <- data_rows(imputation, imputation$gaps[[k]])
    gather <- function(read, codec) {
      matrix(vapply(sets, function(set) encode_column(read(set)[rows], codec), double(length(rows))), length(rows))
    }
    if (table$derived[k]) {
      imputation$outcome_fills <- gather(function(set) set[[outcome$source]], outcome$source_codec)
      fills <- gather(function(set) outcome_value(outcome, set, env), outcome$codec)
      allowed <- outcome$levels
    } else {
      fills <- gather(function(set) set[[table$name[k]]], table$codec[[k]])
      allowed <- if (table$categorical[k]) table$levels[[k]]
    }
    if (!all(is.finite(fills)) || (!is.null(allowed) && !all(fills %in% allowed))) {
      refuse(
        "mids",
        "mice left gaps in {.var {table$name[k]}}, or filled them with levels that were never observed.",
        column = table$name[k]
      )
    }
    imputation$fills[[k]] <- if (table$derived[k] && outcome$family == "binomial") 1 * (fills == allowed[2L]) else fills
  }
  imputation
}

#' What a `mids` says of how it was made
#' @param used What `mids_predictors()` returns.
#' @return A list: mice's `version` and `iterations`, each variable's `method`, and `with_outcome`, whether the model
#'   of every incomplete predictor had the outcome. One that mice never iterated was filled elsewhere, or with
#'   starting values, so its methods and `with_outcome` are unknown.
#' @noRd
mids_record <- function(mids, imputation, used) {
  table <- imputation$blueprint$table
  outcome <- imputation$blueprint$outcome
  ran <- mids$iteration > 0L
  methods <- stats::setNames(rep(mids$method[names(mids$blocks)], lengths(mids$blocks)), unlist(mids$blocks))
  method <- unname(methods[replace(table$name, table$derived, outcome$source %||% "")])
  method[startsWith(method, "~") %in% TRUE] <- "passive"
  drawn <- table$name[lengths(imputation$gaps) > 0L & table$role == roles[["predictor"]] & method != "passive"]
  with_outcome <- vapply(used[drawn], function(columns) any(outcome$columns %in% columns), NA)
  list(
    version = as.character(mids$version),
    iterations = mids$iteration,
    method = if (ran) method else rep("unknown", length(method)),
    with_outcome = if (ran && !is.null(outcome)) all(with_outcome) else NA
  )
}

#' @export
summary.congenial_imported <- function(object, ...) {
  variables <- NextMethod()
  method <- object$imported$method[match(variables$variable, object$blueprint$table$name)]
  variables$method <- ifelse(variables$gaps > 0L, method, NA_character_)
  variables
}

#' @export
print.congenial_imported <- function(x, ...) {
  write_paragraphs(c(
    sprintf("Imputation from mice (m = %d) of %s", check_version(x)$m, counted_noun(count_rows(x), "row")),
    deparse1(x$blueprint$formula),
    sprintf("Left as they are, outside every fit: %d with %s.", x$left_out, names(x$left_out))
  ))
  variables <- summary(x)
  variables <- variables[variables$gaps > 0L, ]
  variables$gaps <- format_tally(variables$gaps)
  cat("\n")
  write_columns(variables[c("variable", "role", "gaps", "method")], left = c("variable", "role", "method"))
  write_paragraphs(describe_import(x), before = "\n")
  invisible(x)
}

#' @return A character vector of sentences.
#' @noRd
describe_import <- function(imputation) {
  record <- imputation$imported
  if (record$iterations == 0L) {
    return("The values were read from a mids object that ran no iterations, so it does not say how they were drawn.")
  }
  improper <- intersect(record$method[lengths(imputation$gaps) > 0L], c("mean", "sample", "norm.predict", "norm.nob"))
  c(
    sprintf(
      "The values were drawn by chained equations in mice %s, with %s.",
      record$version,
      counted_noun(record$iterations, "iteration")
    ),
    if (isTRUE(record$with_outcome)) {
      "The outcome was among the predictors, but the imputation models were not derived from the analysis model."
    },
    if (isFALSE(record$with_outcome)) "The outcome was left out of the model of a predictor, which biases the slopes.",
    sprintf("The method %s is not a proper imputation, so the standard errors are not valid.", improper)
  )
}
