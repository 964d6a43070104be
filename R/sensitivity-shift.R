#' Shift the imputed values, to see what data missing not at random would do
#'
#' An imputation assumes that the missing values are like the observed ones, given the other variables. A shift, or
#' delta adjustment, assumes instead that they differ by a stated amount. Only imputed cells of the named variables
#' move: the other variables are not drawn again. So a shift of an auxiliary variable does not reach the analysis.
#'
#' @section Numbers:
#' The shift is added, in the variable's units. To move it on another scale, name an invertible function of it:
#' ``list(`log(x)` = log(2))`` doubles each imputed `x`. The function may be made of logs, `exp()`, `sqrt()`, powers,
#' `qlogis()`, `scale()` and arithmetic with constants or complete columns. An outcome such as `log(y)` goes by its
#' name in the formula. Whole numbers are rounded up or down at random, so that their mean moves by the shift.
#'
#' A value stops at the imputation's `bounds`, at the end of a term's domain, and at zero if all the variable's
#' observed and imputed values have one sign. Nothing else limits it, so give a percentage its `bounds`. If a term
#' cannot be computed at the limit, as `log(x)` at zero, the value stops halfway between the limit and the nearest
#' observed value. A warning gives the limit, and the mean shift that was reached.
#'
#' @section Categories:
#' For a variable that was imputed by the method `"logistic"` or `"ordinal"`, the shift is added to the log odds of a
#' higher level, given all else in the row, the outcome included. `log(2)` doubles those odds. Each cell keeps its
#' quantile in its own distribution, whose parameters are estimated from that completed data set. So a shift of zero
#' changes nothing, and a larger shift never gives a lower level.
#'
#' @param imputation The result of [impute_stochastic()], or for numbers of [from_mids()].
#' @param shift A list named by variable. Each element is one number, or with `by` numbers named by group. A group
#'   that is not named stays as it is.
#' @param by A one-sided formula that names a complete column, such as the arm of a trial.
#' @inheritParams impute_stochastic
#' @return An imputation of class `congenial_shifted`, to be used as any other. Its `shift$table` has a row for each
#'   variable and group: the `delta`, its `scale`, the number of `cells`, the mean change `reached` (for categories
#'   in levels), the share `stopped`, and the `limit` that stopped them, in the units of the column or
#'   the outcome (`NA` if there is no single one).
#' @seealso [tipping_point()] to try many shifts.
#' @examples
#' imp <- impute_stochastic(Temp ~ log(Ozone) + Wind, airquality, seed = 1)
#' higher <- shift_imputation(imp, list(Ozone = c("6" = 20, "7" = 10)), by = ~Month, seed = 1)
#' higher
#' coef(fit_analysis(higher))
#'
#' doubled <- shift_imputation(imp, list(`log(Ozone)` = log(2)), seed = 1)
#' coef(fit_analysis(doubled))
#' @export
shift_imputation <- function(imputation, shift, by = NULL, seed = NULL) {
  plan <- plan_shift(imputation, shift, by, seed, parent.frame())
  if (any(lengths(plan$deltas) != 1L)) {
    refuse(
      "argument",
      c(
        "{.arg shift} must have one number for each variable and group.",
        i = "To try several, use {.fn tipping_point}."
      ),
      argument = "shift"
    )
  }
  table <- imputation$blueprint$table
  auxiliary <- intersect(shifted_columns(plan), table$name[table$role == roles[["auxiliary"]]])
  if (length(auxiliary) > 0L && !is.null(imputation$blueprint$outcome)) {
    caution(
      "inert",
      c("Shifting {.var {auxiliary}} leaves the stated analysis as it is.", i = inert_shift_cause),
      column = auxiliary
    )
  }
  shifted <- apply_shift(imputation, plan, unlist(plan$deltas))
  warn_of_stops(shifted$shift$table, plan)
  shifted
}

inert_shift_cause <- "A shift does not draw the other variables again, so shift one that the analysis uses."

#' @param plan A list with the `targets` of a shift.
#' @return A character vector, named as the shifts are.
#' @noRd
shifted_columns <- function(plan) vapply(plan$targets, `[[`, "", "column")

#' All that does not depend on the size of the shift, the random numbers included
#' @param env The environment in which the outcome's expression and the names of `shift` are evaluated.
#' @return A list: the `variable`, `group` and `deltas` of each entry of `shift`, and each variable's `targets`.
#' @noRd
plan_shift <- function(imputation, shift, by, seed, env) {
  check_multiple(imputation, "A shift")
  if (!is.null(imputation$shift)) {
    refuse("shift", c("The imputation is already shifted.", i = "Give all shifts in one call, to the original."))
  }
  groups <- NULL
  if (!is.null(by)) {
    by <- complete_column(by, imputation$data, "by")
    groups <- as.character(plain_columns(imputation$data, by)[[1L]])
  }
  plan <- read_shift(shift, unique(groups))
  seed <- seed %||% sample.int(.Machine$integer.max, 1L)
  plan$targets <- with_optional_seed(seed, Map(shift_target, names(shift), MoreArgs = list(imputation, groups, env)))
  columns <- unname(shifted_columns(plan))
  if (anyDuplicated(columns)) {
    twice <- columns[anyDuplicated(columns)]
    refuse("argument", "{.arg shift} moves {.var {twice}} on more than one scale.", argument = "shift", column = twice)
  }
  c(plan, list(by = by, seed = seed, env = env))
}

#' @param groups `NULL`, or a character vector of the values of `by`.
#' @noRd
read_shift <- function(shift, groups) {
  if (!(is.list(shift) || is.numeric(shift)) || length(shift) == 0L || !has_distinct_names(shift)) {
    refuse_argument(shift, "shift", "a list named by variable, such as list(x = -2)")
  }
  entries <- lapply(names(shift), function(name) {
    own <- shift[[name]]
    if (is.null(names(own))) {
      return(stats::setNames(list(own), NA))
    }
    if (!has_distinct_names(own) || !all(names(own) %in% groups)) {
      refuse(
        "argument",
        c(
          "The shifts of {.var {name}} are named {.val {names(own)}}, which must be distinct groups of {.arg by}.",
          i = if (is.null(groups)) "Name the column of groups in {.arg by}." else "Its groups are {.val {groups}}."
        ),
        argument = "shift",
        column = name
      )
    }
    as.list(own)
  })
  deltas <- do.call(c, entries)
  if (!all(vapply(deltas, function(delta) is.numeric(delta) && length(delta) > 0L && all(is.finite(delta)), NA))) {
    refuse("argument", "{.arg shift} must hold finite numbers.", argument = "shift")
  }
  if (!is.null(groups) && all(is.na(names(deltas)))) {
    refuse("argument", "With {.arg by}, name the shifts by group: {.val {groups}}.", argument = "shift")
  }
  list(variable = rep(names(shift), lengths(entries)), group = names(deltas), deltas = unname(deltas))
}

#' @param name String, a variable or a function of one.
#' @param groups `NULL`, or the group of each row of the data.
#' @return A list: the variable's place `k` and its `column`; for each gap its `group` and whether it is `counted`,
#'   which a skipped cell is not; the `scale`, and a function to `measure` fills on it; and `move`, from a mover.
#' @noRd
shift_target <- function(name, imputation, groups, env) {
  table <- imputation$blueprint$table
  scale <- read_scale(name, imputation, env)
  k <- scale$k
  rows <- data_rows(imputation, imputation$gaps[[k]])
  in_odds <- is_shifted_in_odds(imputation, k)
  uniform <- array(stats::runif(length(imputation$fills[[k]])), dim(imputation$fills[[k]]))
  list(
    k = k,
    column = table$name[k],
    group = groups[rows],
    counted = imputation$gaps[[k]] %in% missing_rows(imputation, k),
    scale = if (in_odds) "log odds" else "value",
    measure = if (in_odds) function(fills) replace(fills, TRUE, match(fills, table$levels[[k]])) else scale$forward,
    move = if (in_odds) level_mover(imputation, k, uniform) else number_mover(imputation, k, uniform, scale)
  )
}

is_shifted_in_odds <- function(imputation, k) {
  table <- imputation$blueprint$table
  table$categorical[k] ||
    table$method[k] %in% c("logistic", "ordinal", "multinomial") && is.null(imputation$imported) ||
    table$derived[k] && !is.null(imputation$blueprint$outcome$levels) ||
    length(table$levels[[k]]) == 2L
}

#' @param plan What `plan_shift()` returns.
#' @param deltas Numeric vector with one shift for each of its entries.
#' @noRd
apply_shift <- function(imputation, plan, deltas) {
  original <- imputation$fills
  cells <- reached <- stopped <- limit <- double(length(deltas))
  for (name in names(plan$targets)) {
    target <- plan$targets[[name]]
    k <- target$k
    entries <- which(plan$variable == name)
    entry <- entries[if (is.na(plan$group[entries[1L]])) 1L else match(target$group, plan$group[entries])]
    entry <- rep_len(entry, nrow(original[[k]]))
    moved <- target$move(ifelse(is.na(entry), 0, deltas[entry]))
    check_storable(moved$fills, imputation$blueprint$table$codec[[k]], target$column)
    inside <- keep_terms_defined(imputation, k, moved$fills)
    imputation <- replace_fills(imputation, k, inside, plan)
    change <- target$measure(imputation$fills[[k]]) - target$measure(original[[k]])
    held <- moved$stopped | inside != moved$fills
    limits <- ifelse(inside == moved$fills, moved$limit, NA_real_)
    for (j in entries) {
      own <- which(entry == j & target$counted)
      cells[j] <- length(own)
      reached[j] <- mean(change[own, ])
      stopped[j] <- mean(held[own, ])
      met <- unique(limits[own, ][held[own, ]])
      limit[j] <- if (length(met) == 1L) met else NA
    }
  }
  table <- new_table(list(
    variable = plan$variable,
    group = plan$group,
    delta = unname(deltas),
    scale = vapply(plan$targets[plan$variable], `[[`, "", "scale", USE.NAMES = FALSE),
    cells = cells,
    reached = replace(reached, cells == 0, 0),
    stopped = replace(stopped, cells == 0, 0),
    limit = limit
  ))
  imputation$shift <- list(table = table, by = plan$by, seed = plan$seed)
  class(imputation) <- c("congenial_shifted", class(imputation))
  imputation
}

# The outcome's own column follows, in the cells that changed.
replace_fills <- function(imputation, k, fills, plan) {
  changed <- fills != imputation$fills[[k]]
  table <- imputation$blueprint$table
  if (table$derived[k]) {
    rows <- data_rows(imputation, imputation$gaps[[k]])
    written <- with_optional_seed(
      plan$seed,
      write_back_outcome(imputation$blueprint$outcome, fills, rows, imputation$data, plan$env)
    )
    check_storable(written$source, imputation$blueprint$outcome$source_codec, table$name[k])
    imputation$outcome_fills[changed] <- written$source[changed]
    fills <- written$values
  }
  imputation$fills[[k]][changed] <- fills[changed]
  imputation
}

check_storable <- function(values, codec, name) {
  is_small <- codec$integer && !"integer64" %in% codec$attributes$class
  if (!all(abs(values) <= if (is_small) .Machine$integer.max else .Machine$double.xmax)) {
    refuse("shift", "The shift takes {.var {name}} beyond the numbers that its column can hold.", column = name)
  }
}

#' @param table The `table` of a shift.
#' @param plan What `plan_shift()` returns.
#' @noRd
warn_of_stops <- function(table, plan) {
  stops <- table[table$stopped > 0, ]
  if (nrow(stops) > 0L) {
    worst <- stops[which.max(stops$stopped), ]
    column <- plan$targets[[worst$variable]]$column
    cause <- if (is.na(worst$limit)) "the domain of a term" else "the limit of {signif(worst$limit, 6)}"
    caution(
      "stopped",
      c(
        paste("At a shift of {signif(worst$delta, 3)},", cause, "stopped some imputed values of {.var {column}}."),
        i = "It stopped {format_share(worst$stopped)}, and the mean of {.var {worst$variable}} moved by
             {signif(worst$reached, 3)}."
      ),
      column = column,
      limit = worst$limit
    )
  }
}

#' @param shift The `shift` of an imputation, or `NULL`.
#' @return A sentence, or `NULL`.
#' @noRd
describe_shift <- function(shift) {
  if (is.null(shift)) {
    return(NULL)
  }
  table <- shift$table
  parts <- paste0(
    ifelse(table$scale == "value", "the imputed values of ", "the log odds of a higher imputed level of "),
    table$variable,
    " were shifted by ",
    signif(table$delta, 3L),
    ifelse(is.na(table$group), "", paste0(" where ", shift$by, " is ", table$group)),
    ifelse(
      table$stopped > 0,
      sprintf(" (a limit stopped %s, so the mean moved by %.3g)", format_share(table$stopped), table$reached),
      ""
    )
  )
  paste0("To allow for data missing not at random, ", paste(parts, collapse = "; "), ".")
}

#' @export
print.congenial_shifted <- function(x, ...) {
  NextMethod()
  write_paragraphs(describe_shift(x$shift), before = "\n")
  invisible(x)
}
