# Survival and cumulative incidence, from linear predictors.

most_hazard_times <- 200L

#' A Cox model's cumulative baseline hazards at the pooled slopes, averaged over the imputations
#'
#' @param with_errors Flag. Whether to add what intervals need.
#' @return A list named by the codes of the strata. Each has `time`, a matrix `hazard` with a column for each cause,
#'   and `exact`, which is true if every event time is there.
#' @noRd
baseline_hazards <- function(fit, with_errors) {
  imputation <- fit$imputation
  # The baseline differs little between imputations, and each holds a value for every event.
  imputation$m <- min(imputation$m, max(5L, 1e6 %/% fit$events))
  runs <- run_analysis(imputation, fit$blueprint, list(slopes = pooled_slopes(fit), hazards = TRUE))$hazards
  causes <- length(runs[[1L]])
  # A table for each imputation and cause. Its rows are stratum, time and hazard, and start each stratum at -Inf.
  tables <- unlist(runs, recursive = FALSE)
  moments <- do.call(rbind, tables)
  source <- rep(seq_along(tables), vapply(tables, nrow, 1L))
  strata <- if (fit$blueprint$analysis$strata > 0L) as.integer(moments[, 1L]) else 1L
  baselines <- lapply(split(seq_along(source), strata), function(rows) {
    times <- sort(unique(moments[rows, 2L]))[-1L]
    exact <- length(times) <= most_hazard_times
    if (!exact) {
      times <- times[round(seq(1, length(times), length.out = most_hazard_times))]
    }
    hazards <- lapply(split(rows, source[rows]), function(own) moments[own, 3L][findInterval(times, moments[own, 2L])])
    hazard <- rowMeans(array(unlist(hazards), c(length(times), causes, length(hazards) / causes)), dims = 2L)
    list(time = times, hazard = matrix(hazard, ncol = causes), exact = exact)
  })
  if (length(baselines) > 1L) {
    # The core also numbers the combinations of levels that no row has.
    seen <- design_values(imputation, training_problem(imputation, fit$blueprint), fit$blueprint$analysis$strata)
    baselines <- baselines[as.double(names(baselines)) %in% seen | lengths(lapply(baselines, `[[`, "time")) > 0L]
  }
  if (with_errors && causes == 1L) add_baseline_errors(baselines, fit) else baselines
}

#' @param baseline An element of `baseline_hazards()`.
#' @return A matrix with a row for each time and a column for each cause.
#' @noRd
hazard_at <- function(baseline, times) {
  before <- findInterval(times, baseline$time)
  hazard <- rbind(0, baseline$hazard)[before + 1L, , drop = FALSE]
  between <- which(!baseline$exact & before > 0L & before < length(baseline$time))
  before <- before[between]
  share <- (times[between] - baseline$time[before]) / (baseline$time[before + 1L] - baseline$time[before])
  hazard[between, ] <- (1 - share) * hazard[between, ] + share * baseline$hazard[before + 1L, ]
  hazard
}

#' A function from a list of the linear predictors, and then any stratum, to a matrix with a column for each time
#' @param type "survival" or "incidence".
#' @noRd
survival_function <- function(fit, type, times, cause) {
  causes <- fit$blueprint$analysis$causes
  from_hazard <- if (type == "survival") function(hazard) exp(-hazard) else function(hazard) -expm1(-hazard)
  function(values) {
    result <- matrix(NA_real_, length(values[[1L]]), length(times), dimnames = list(NULL, as.character(times)))
    if (fit$family == "weibull") {
      result[] <- from_hazard(exp(outer(-values[[1L]], log(pmax(times, 0)), `+`) / exp(fit$estimate[["log(scale)"]])))
      return(result)
    }
    strata <- if (length(values) > causes) values[[causes + 1L]] else rep(1, nrow(result))
    for (rows in split(seq_along(strata), match(strata, as.double(names(fit$baseline))))) {
      baseline <- fit$baseline[[as.character(as.integer(strata[rows[1L]]))]]
      risks <- lapply(values[seq_len(causes)], function(linear) exp(pmin(linear[rows], 500)))
      result[rows, ] <- if (type == "incidence" && causes > 1L) {
        cumulative_incidence(risks, baseline, times, cause)
      } else {
        hazard <- hazard_at(baseline, times)
        from_hazard(Reduce(
          `+`,
          lapply(seq_len(causes), function(k) risks[[k]] * rep(hazard[, k], each = length(rows)))
        ))
      }
    }
    result
  }
}

#' Within each step, those who fail are shared among the causes in proportion to their hazards
#' @param risks List with the relative hazards of each cause.
#' @noRd
cumulative_incidence <- function(risks, baseline, times, cause) {
  steps <- sort(unique(c(baseline$time[baseline$time <= max(times)], times)))
  increments <- diff(rbind(0, hazard_at(baseline, steps)))
  survival <- 1
  incidence <- 0
  result <- matrix(0, length(risks[[1L]]), length(times))
  for (i in seq_along(steps)) {
    total <- 0
    for (k in which(increments[i, ] > 0)) {
      total <- total + risks[[k]] * increments[i, k]
    }
    failing <- survival * -expm1(-total)
    if (increments[i, cause] > 0) {
      incidence <- incidence + failing * risks[[cause]] * increments[i, cause] / total
    }
    survival <- survival - failing
    result[, times == steps[i]] <- incidence
  }
  result
}
