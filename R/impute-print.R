#' @export
print.congenial_imputation <- function(x, ...) {
  blueprint <- check_version(x)$blueprint
  outcome <- blueprint$outcome
  kind <- if (x$kind == "stochastic") paste0("Stochastic imputation (m = ", x$m, ")") else "Deterministic imputation"
  purpose <- if (!is.null(outcome)) paste0(" for a ", families[[outcome$family]]$title, " model")
  write_paragraphs(c(
    paste0(kind, " of ", counted_noun(count_rows(x), "row"), purpose),
    deparse1(blueprint$formula),
    describe_causes(x),
    sprintf(
      "Left as they are, outside every fit: %s with %s.",
      vapply(x$left_out, counted_noun, "", "row"),
      names(x$left_out)
    )
  ))
  variables <- summary(x)
  incomplete <- variables[variables$gaps > 0L, ]
  if (nrow(incomplete) == 0L) {
    cat("\nNo model variable has a gap.\n")
    return(invisible(x))
  }
  shown <- utils::head(incomplete, 40L)
  cat("\n")
  write_columns(
    list(
      variable = shown$variable,
      role = shown$role,
      gaps = format_tally(shown$gaps),
      " " = format_share(shown$share),
      method = shown$method
    ),
    left = c("variable", "role", "method"),
    omitted = nrow(incomplete) - nrow(shown)
  )
  complete <- variables$variable[variables$gaps == 0L & variables$role == "auxiliary"]
  write_paragraphs(
    before = "\n",
    c(
      if (length(complete) > 0L) paste0("Complete auxiliary variables: ", toString(complete, width = 200L), "."),
      if (!is.null(blueprint$by)) {
        sprintf("Each of the %d groups of %s has its own models.", length(x$groups), blueprint$by)
      },
      describe_outcome_use(x),
      describe_chains(x)
    )
  )
  invisible(x)
}

#' What was imputed, and how
#'
#' @param object The result of [impute_stochastic()] or [impute_deterministic()].
#' @param ... Not used.
#' @return A data frame with a row for each variable of the imputation: `variable`, `role`, the number of `gaps`,
#'   their `share`, and the `method`, which is `NA` for a complete variable. A cell is no gap where an observed
#'   condition in `skip` says that it does not apply.
#' @examples
#' summary(impute_stochastic(Temp ~ Ozone + Solar.R + Wind, airquality, seed = 1))
#' @export
summary.congenial_imputation <- function(object, ...) {
  table <- object$blueprint$table
  gaps <- lengths(object$gaps)
  for (k in which(table$applies > 0L)) {
    gaps[k] <- length(missing_rows(object, k))
  }
  method <- rep(NA_character_, length(gaps))
  method[gaps > 0L] <- vapply(which(gaps > 0L), describe_method, "", imputation = object)
  shown <- !table$derived | (table$role == roles[["outcome"]] & is.null(object$blueprint$outcome$causes))
  new_table(lapply(
    list(
      variable = table$name,
      role = names(roles)[table$role],
      gaps = gaps,
      share = gaps / count_rows(object),
      method = method
    ),
    `[`,
    shown
  ))
}

#' The form that each group's model of each variable took
#' @return A list over the variables, with `NULL` for those that were not imputed.
#' @noRd
group_forms <- function(imputation, group) {
  forms <- vector("list", length(imputation$gaps))
  forms[group$order] <- group$forms[group$order]
  for (model in c(group$joint$head, group$joint$block)) {
    forms[[model$variable]] <- model$form
  }
  forms
}

describe_method <- function(variable, imputation) {
  table <- imputation$blueprint$table
  if (length(table$levels[[variable]]) == 1L) {
    return("constant")
  }
  forms <- lapply(imputation$groups, function(group) group_forms(imputation, group)[[variable]])
  method <- paste(unique(unlist(lapply(forms, describe_form))), collapse = "; ")
  if (!is.null(table$custom[[variable]])) {
    method <- paste0(method, ", own formula")
  }
  if (table$applies[variable] > 0L) {
    method <- paste0(method, ", where it applies")
  }
  method
}

#' @param form A form as the core returns it, or `NULL`.
#' @noRd
describe_form <- function(form) {
  if (is.null(form) || form$method == "user") {
    return(if (!is.null(form)) "own function, as classic chained equations")
  }
  transform <- form$transform
  details <- c(
    if (transform[["kind"]] == 1) {
      paste0(if (transform[["unit"]] < 0) "mirrored ", if (transform[["power"]] == 0) "log" else "power")
    },
    if (transform[["kind"]] == 2) "logit",
    if (form$shape && form$method != "mixture") "shaped residuals",
    if (length(form$squares) > 0L) "curved",
    if (form$spread && form$method != "unequal_spread") "unequal spread",
    if (isTRUE(form$calibrated)) "calibrated",
    if (form$method == "normal" && any(is.finite(c(form$lower, form$upper)))) {
      paste(
        c(
          if (is.finite(form$lower)) paste("from", signif(form$lower, 4L)),
          if (is.finite(form$upper)) paste("to", signif(form$upper, 4L))
        ),
        collapse = " "
      )
    }
  )
  paste0(form$method, if (length(details) > 0L) paste0(" (", toString(details), ")"))
}

describe_outcome_use <- function(imputation) {
  blueprint <- imputation$blueprint
  stochastic <- imputation$kind == "stochastic"
  if (is.null(blueprint$outcome)) {
    return("There is no outcome: each variable is imputed from all the others, as main effects.")
  }
  if (imputation$use_outcome != stochastic) {
    return(paste("Caution:", outcome_misuse(imputation), "This setting is there to show the bias."))
  }
  if (!stochastic) {
    return(paste(
      "The outcome was not used, as is right for a deterministic fill. That suits prediction. Slopes are unbiased only",
      "for a linear model whose gaps do not depend on the outcome; fit_analysis() checks."
    ))
  }
  draws <- sort_draws(imputation)
  departures <- describe_departures(draws, imputation)
  if (length(unlist(departures)) == 0L) {
    return(describe_usual_draws(imputation))
  }
  form <- if (imputation$compatible) "in the form of the analysis model" else "as a main effect"
  c(
    sprintf("For %s the outcome was used %s.", in_words(draws$rest), form),
    departures$unsure,
    if (length(departures$biased) > 0L) {
      paste(c("Caution:", departures$biased, if (length(draws$blind) > 0L) blind_advice), collapse = " ")
    }
  )
}

describe_usual_draws <- function(imputation) {
  blueprint <- imputation$blueprint
  if (imputation$compatible) {
    return("The outcome was used, in the form of the analysis model, so the draws preserve its slopes.")
  }
  bent <- blueprint$analysis$family != "gaussian" ||
    any(lengths(imputation$gaps[node_variables(blueprint, blueprint$analysis$curves)]) > 0L)
  paste0(
    "The outcome was used as a main effect (classic chained equations)",
    if (bent) {
      ". That only approximates this analysis, so its slopes may be biased."
    } else {
      ", which preserves these slopes."
    }
  )
}

describe_chains <- function(imputation) {
  runs <- Filter(function(group) !is.null(group$iterations), imputation$groups)
  if (length(runs) == 0L) {
    return(NULL)
  }
  sweeps <- counted_noun(max(vapply(runs, `[[`, 1L, "iterations")), "sweep")
  if (all(vapply(runs, `[[`, NA, "independent"))) {
    "Each imputation is an exact draw, which needs no iteration."
  } else if (all(vapply(runs, `[[`, NA, "settled"))) {
    paste0("The chains had settled after ", sweeps, ".")
  } else {
    paste0("The chains ran ", sweeps, ", too few to show that they have settled.")
  }
}
