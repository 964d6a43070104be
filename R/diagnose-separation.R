# The prior keeps every estimate finite, so separation is looked for in the observed values themselves.
diagnose_separation <- function(model, view, alpha) {
  table <- view$problem$variables
  if (!is_categorical_form(model$form)) {
    return(NULL)
  }
  values <- view$seen[model$observed, model$variable]
  levels <- sort(unique(values))
  ordinal <- model$form$method == "ordinal"
  # An ordinal model has one slope, which runs away only if a group has nothing but an end of the scale.
  splits <- if (ordinal) {
    range(levels)
  } else if (length(levels) == 2L) {
    levels[2L]
  } else {
    levels
  }
  predictors <- model_variables(model, view)
  remedy <- "so the prior decides the fills there: merge levels, use `skip` for a rule, or use `models` to leave out"
  for (k in predictors) {
    x <- view$seen[model$observed, k]
    known <- !is.na(x)
    level <- alpha / (length(predictors) * length(splits))
    grouped <- table$categorical[k] || length(table$levels[[k]]) == 2L
    apart <- function(split, ...) is_separated(split[known], x[known], grouped, level, ...)
    found <- if (ordinal && !grouped) {
      length(levels) > 1L && all(vapply(levels[-1L], function(cut) apart(values >= cut), NA))
    } else {
      any(vapply(splits, function(split) apart(values == split, only_all = ordinal), NA))
    }
    if (found) {
      fault <- if (grouped) describe_empty_cell(values[known], x[known], c(model$variable, k), table)
      fault <- fault %||% sprintf("A level of %s is perfectly predicted by %s", model$name, table$name[k])
      return(failed("%s, %s %s.", fault, remedy, table$name[k]))
    }
  }
  if (is_jointly_separated(model, view, predictors, if (ordinal) levels[-1L] else splits, ordinal)) {
    return(failed(
      "A level of %s is perfectly predicted by its predictors together, so the prior decides: use fewer, in `models`.",
      model$name
    ))
  }
  passed("No level is perfectly predicted.")
}

#' The empty cell of two categorical variables that is most at odds with their margins
#' @param a,b Numeric vectors, their values.
#' @param variables Their two numbers.
#' @noRd
describe_empty_cell <- function(a, b, variables, table) {
  levels <- list(sort(unique(a)), sort(unique(b)))
  counts <- table(match(a, levels[[1L]]), match(b, levels[[2L]]))
  cell <- arrayInd(which.max(outer(rowSums(counts), colSums(counts)) * (counts == 0L)), dim(counts))
  words <- vapply(1:2, FUN.VALUE = "", function(j) {
    paste(table$name[variables[j]], "is", format_values(levels[[j]][cell[j]], table$codec[[variables[j]]]))
  })
  sprintf("There is no observed row where %s and %s", words[1L], words[2L])
}

#' The variables that a model's draws are conditional on
#' @noRd
model_variables <- function(model, view) {
  problem <- view$problem
  custom <- problem$variables$custom[[model$variable]]
  if (is.null(custom)) {
    return(model$others)
  }
  node_variables(list(table = problem$variables, program = problem$program), custom)
}

#' Whether one predictor leaves no doubt about a category, beyond chance
#' @param is_level Logical vector.
#' @param x Numeric vector, the predictor.
#' @param grouped Flag. Whether its values are categories.
#' @param only_all Flag. Whether to pass over a group that has none of the category, and look only for one with all.
#' @noRd
is_separated <- function(is_level, x, grouped, alpha, only_all = FALSE) {
  count <- sum(is_level)
  n <- length(x)
  if (count == 0L || count == n) {
    return(FALSE)
  }
  if (!grouped) {
    # Turned so that the category lies on the high side. The two may share one value, at the border.
    x <- if (mean(x[is_level]) > mean(x[!is_level])) x else -x
    border <- min(x[is_level])
    if (max(x[!is_level]) > border) {
      return(FALSE)
    }
    below <- sum(x < border)
    above <- sum(x > border)
    chance <- stats::dhyper(0, count, n - count, below) * stats::dhyper(above, count, n - count - below, above)
    return(2 * chance < alpha)
  }
  codes <- match(x, unique(x))
  sizes <- tabulate(codes)
  hits <- tabulate(codes[is_level], length(sizes))
  pure <- hits == sizes | (hits == 0L & !only_all)
  any(pure & stats::dhyper(hits, count, n - count, sizes) < alpha / length(sizes))
}

#' Whether a plane through the predictors splits off a level, or for an ordinal variable every level
#' @param splits Numeric vector of levels.
#' @noRd
is_jointly_separated <- function(model, view, predictors, splits, ordinal) {
  rows <- model$observed[!is.na(rowSums(view$seen[model$observed, predictors, drop = FALSE]))]
  rows <- thin_evenly(rows, 2000L)
  design <- cbind(1, view$design[rows, view$owner %in% predictors, drop = FALSE])
  values <- view$seen[rows, model$variable]
  if (length(rows) < 3L * ncol(design) || length(splits) == 0L) {
    return(FALSE)
  }
  base <- qr(design)
  splits_off <- function(split) {
    y <- if (ordinal) values >= split else values == split
    # Fewer cases than this can be split off by chance, and least squares sorts nearly all of a level that can be.
    if (min(sum(y), sum(!y)) < max(8L, ncol(design))) {
      return(FALSE)
    }
    ranks <- rank(qr.fitted(base, as.double(y)))
    concordance <- (mean(ranks[y]) - (sum(y) + 1) / 2) / sum(!y)
    concordance > 0.97 && suppressWarnings(stats::glm.fit(design, y, family = stats::binomial()))$deviance < 0.5
  }
  found <- vapply(splits, splits_off, NA)
  if (ordinal) all(found) else any(found)
}
