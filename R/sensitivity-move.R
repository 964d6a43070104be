# How one variable's fills move under a shift.
#
# A "mover" takes the imputation, the variable's place `k`, and `uniform`, a matrix of random numbers like its fills.
# It returns a function from a shift for each gap to a list of the new `fills`, which of them were `stopped`, and the
# `limit` that each was moving towards.

#' @param scale What `read_scale()` returns.
#' @noRd
number_mover <- function(imputation, k, uniform, scale) {
  fills <- imputation$fills[[k]]
  limits <- shift_limits(imputation, k, scale$forward)
  whole <- imputation$blueprint$table$whole[k] && all(fills == round(fills))
  change <- if (is.null(scale$inverse)) identity else change_on_scale(scale, fills)
  function(delta) {
    wanted <- fills + if (whole) floor(change(delta) + uniform) else change(delta)
    moved <- pmin(pmax(wanted, pmin(fills, limits$lower)), pmax(fills, limits$upper))
    limit <- ifelse(wanted < fills, limits$lower, limits$upper)
    # Rounding may land on the end of the scale, as on zero for a log.
    off <- which(whole & !is.finite(scale$forward(moved)))
    moved[off] <- limit[off] <- moved[off] + sign(fills[off] - moved[off])
    list(fills = moved, stopped = moved != wanted, limit = limit)
  }
}

#' The bounds, the terms' domains and the sign. The cuts of the variable's own model only keep its draws in check.
#' @param forward Function to the scale of the shift.
#' @return A list: the `lower` and `upper` limit of each of the variable's gaps.
#' @noRd
shift_limits <- function(imputation, k, forward) {
  table <- imputation$blueprint$table
  signed <- sign_limits(imputation, k)
  ends <- c(max(table$lower[k], signed[1L]), min(table$upper[k], signed[2L]))
  limits <- matrix(ends, length(imputation$gaps[[k]]), 2L, byrow = TRUE)
  seen <- range(training_columns(imputation)[[k]], na.rm = TRUE)
  for (side in which(is.finite(ends))) {
    # A shift of log(x) never reaches zero, and need not be kept away from it.
    open <- is.finite(forward(limits[, side])) & !terms_defined(imputation, k, limits[, side], 1L)
    limits[open, side] <- (limits[open, side] + seen[side]) / 2
  }
  if (table$whole[k]) {
    limits <- cbind(ceiling(limits[, 1L]), floor(limits[, 2L]))
  }
  list(lower = limits[, 1L], upper = limits[, 2L])
}

#' The interval in which a variable keeps the sign that all its values have, observed and imputed
#' @noRd
sign_limits <- function(imputation, k) {
  outcome <- imputation$blueprint$outcome
  derived <- imputation$blueprint$table$derived[k]
  side_of <- function(...) c(if (min(..., na.rm = TRUE) >= 0) 0 else -Inf, if (max(..., na.rm = TRUE) <= 0) 0 else Inf)
  values <- range(training_columns(imputation)[[k]], imputation$fills[[k]], na.rm = TRUE)
  if (!derived || !is.call(outcome$expr) || outcome$family %in% c("poisson", "negbin")) {
    return(side_of(values))
  }
  # The sign that counts is that of y, not of log(y).
  ends <- if (length(outcome$columns) == 1L) {
    own <- side_of(encode_column(imputation$data[[outcome$source]], outcome$source_codec), imputation$outcome_fills)
    sort(c(evaluate_term(outcome$frozen, stats::setNames(list(own), outcome$source), asNamespace("stats"))))
  }
  if (length(ends) == 2L && ends[1L] <= values[1L] && ends[2L] >= values[2L]) ends else c(-Inf, Inf)
}

#' Whether every term can be computed, in each gap of a variable
#' @param values Numeric vector, a value for each gap.
#' @param number The completed data set that gives the rest of the row.
#' @noRd
terms_defined <- function(imputation, k, values, number) {
  blueprint <- imputation$blueprint
  if (length(blueprint$constraints) == 0L) {
    return(rep(TRUE, length(values)))
  }
  columns <- lapply(completed_columns(imputation, number), `[`, imputation$gaps[[k]])
  columns[[k]] <- values
  program <- runnable_program(blueprint$program, blueprint$table)
  is.finite(rowSums(core_evaluate(program, columns, length(values), blueprint$constraints)))
}

#' Take back as much of a move as the terms need, where no limit of one variable says how much, as for log(x - z)
#' @param fills Matrix of the variable's new fills.
#' @noRd
keep_terms_defined <- function(imputation, k, fills) {
  table <- imputation$blueprint$table
  most_halvings <- if (length(table$levels[[k]]) > 0L) 0L else 10L
  for (number in seq_len(ncol(fills))) {
    start <- imputation$fills[[k]][, number]
    for (halvings in 0:most_halvings) {
      outside <- !terms_defined(imputation, k, fills[, number], number)
      if (!any(outside)) {
        break
      }
      step <- (fills[outside, number] - start[outside]) / 2 * (halvings < most_halvings)
      fills[outside, number] <- start[outside] + if (table$whole[k]) trunc(step) else step
    }
  }
  fills
}

# A cell at level j lies at a uniform quantile u between F(j - 1) and F(j). The shifted distribution is
# logit F'(j) = logit F(j) - delta, so the new level is the first with logit F(j) > logit u + delta. The share of the
# m draws at each level would not do for F: a cell that never drew the rarer level could never move.
level_mover <- function(imputation, k, uniform) {
  check_has_odds(imputation, k)
  fills <- imputation$fills[[k]]
  levels <- imputation$blueprint$table$levels[[k]]
  margins <- lapply(seq_len(ncol(fills)), function(number) {
    chances <- pmax(level_chances(imputation, k, levels, number), 1e-100)
    below <- outer(seq_along(levels), seq_along(levels)[-1L], `<`)
    place <- match(fills[, number], levels)
    share <- (col(chances) < place) + (col(chances) == place) * uniform[, number]
    quantile <- log(rowSums(chances * share)) - log(rowSums(chances * (1 - share)))
    log(chances %*% below) - log(chances %*% !below) - quantile
  })
  function(delta) {
    moved <- vapply(margins, function(margin) levels[1L + rowSums(margin < delta)], double(nrow(fills)))
    fills[delta != 0, ] <- matrix(moved, nrow(fills))[delta != 0, ]
    list(fills = fills, stopped = FALSE, limit = NA_real_)
  }
}

check_has_odds <- function(imputation, k) {
  table <- imputation$blueprint$table
  name <- table$name[k]
  is_ordered <- table$method[k] == "ordinal" || length(table$levels[[k]]) == 2L
  has_chances <- table$method[k] %in% c("logistic", "ordinal", "multinomial")
  if (!is.null(imputation$imported) || !is_ordered || !has_chances) {
    refuse(
      "shift",
      c(
        "{.var {name}} is categorical, and a shift needs the odds of a higher level, which its imputation lacks.",
        i = "Impute it by {.fn impute_stochastic} with the method {.val logistic} or {.val ordinal}."
      ),
      column = name
    )
  }
}

#' Each gap's chance of each level, up to a constant, given the rest of its row in one completed data set
#' @return A matrix with a row for each gap and a column for each level.
#' @noRd
level_chances <- function(imputation, k, levels, number) {
  problem <- training_problem(imputation)
  gaps <- imputation$gaps[[k]]
  heights <- matrix(0, length(gaps), length(levels))
  imputation$fills <- lapply(imputation$fills, function(fills) fills[, number, drop = FALSE])
  for (group in Filter(function(group) k %in% group$order, imputation$groups)) {
    own <- group_problem(problem, group, imputation$blueprint$by)
    settings <- list(
      compatible = imputation$compatible,
      use_outcome = imputation$use_outcome,
      force_tilt = seq_along(problem$columns) %in% group$order[group$tilted],
      forms = group$forms,
      fills = group_fills(imputation, group),
      number = 1L,
      seed = group$seed
    )
    seen <- levels %in% own$columns[[k]]
    rows <- gaps %in% (group$rows %||% gaps)
    heights[rows, ] <- if (sum(seen) == 1L) {
      rep(log(seen), each = sum(rows))
    } else {
      checked(core_inspect_levels(own, settings, k, levels), problem$variables$name, group$where)
    }
  }
  exp(heights - heights[cbind(seq_along(gaps), max.col(heights, "first"))])
}
