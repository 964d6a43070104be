# Times every exported function, method and family, small and large: Rscript breadth.R [PATTERN]
#
# Run it in this folder. It writes results/breadth.csv unless a pattern picks some of the jobs. One thread, m = 5 and
# otherwise the defaults. The last column is near 1 where the time is mostly overhead, and near 1,000 where it is
# proportional to the rows. A study has replicates for rows. pool_effects() takes the time of the function that it is
# given, and is left out.

# lintr does not follow source().
# nolint start: object_usage_linter.
library(congenial)
library(splines)
library(survival)
source("workloads.R")
source("timing.R")
options(congenial.threads = 1)

skewed_data <- function(n) {
  z <- rnorm(n)
  x <- exp(0.3 * z + 0.6 * rnorm(n))
  data <- data.frame(
    y = x + z + 0.5 * x * z + rnorm(n),
    z,
    skewed = x,
    two_part = x * rbinom(n, 1, plogis(z)),
    count = rnbinom(n, mu = x + 1, size = 3),
    logistic = factor(rbinom(n, 1, plogis(z))),
    ordinal = cut(z + rlogis(n), c(-Inf, -1, 0, 1, Inf), ordered_result = TRUE),
    many = factor(sample(30, n, replace = TRUE)),
    g = factor(rep_len(1:4, n))
  )
  with_gaps(data, 3:8, data$y, 0.3)
}

impute <- function(formula, data, m = 5, ...) impute_stochastic(formula, data, m = m, ...)
job <- function(prepare, run) list(prepare = prepare, run = run)
on_skewed <- function(formula, ...) job(skewed_data, function(data) impute(formula, data, ...))
by_method <- function(method, column = method) {
  on_skewed(reformulate(paste(column, "* z"), "y"), method = setNames(method, column))
}
by_family <- function(family) {
  job(function(n) curved_data(family, n), function(data) {
    fit_analysis(impute(curved_formula(family), data, family = family))
  })
}
curved_imputation <- function(n, family = "gaussian") impute(curved_formula(family), curved_data(family, n))
on_imputation <- function(run) job(curved_imputation, run)
on_fit <- function(run, family = "gaussian") job(function(n) fit_analysis(curved_imputation(n, family)), run)
on_numeric <- function(run) job(function(n) numeric_data(n, 10), run)
built <- function(types) function(x) lapply(types, function(type) ggplot2::ggplot_build(ggplot2::autoplot(x, type)))
five_normals <- function() rnorm(5)
study_of <- function(n) {
  estimator <- function(x) list(estimate = mean(x), std.error = sd(x) / sqrt(5))
  run_study(five_normals, estimator, c(x = 0), replicates = n, seed = 1)
}
soft_root <- function(x) sign(x) * sqrt(abs(x))

jobs <- c(
  lapply(setNames(nm = c("gaussian", "binomial", "poisson", "negbin", "ordinal", "weibull", "cox")), by_family),
  lapply(setNames(nm = c("skewed", "two_part", "count", "logistic")), by_method),
  lapply(setNames(nm = c("normal", "unequal_spread", "mixture", "pmm", "mean")), by_method, "skewed"),
  list(
    `ordinal predictor` = by_method("ordinal"),
    `30 levels` = on_skewed(y ~ many + z),
    `chosen method` = on_skewed(y ~ skewed * z),
    by = on_skewed(y ~ skewed + z, by = ~g),
    `90% missing` = job(function(n) numeric_data(n, 4, 0.9), function(data) impute(y ~ ., data)),
    `a pattern for each row` = job(function(n) numeric_data(n, 60, 0.3), function(data) impute(y ~ ., data)),
    splines = on_numeric(function(data) impute(y ~ ns(x1, 4) + x2 + x6, data)),
    `user's function` = on_numeric(function(data) impute(y ~ soft_root(x1) + x2 + x6, data)),
    `m = 100` = on_numeric(function(data) impute(y ~ ., data, m = 100)),
    impute_deterministic = on_numeric(function(data) impute_deterministic(y ~ ., data)),
    `deterministic, mixed` = job(mixed_data, function(data) impute_deterministic(y ~ ., data)),
    `deterministic fit` = job(function(n) impute_deterministic(y ~ ., numeric_data(n, 10)), fit_analysis),
    `deterministic fit, mixed` = job(function(n) impute_deterministic(y ~ ., mixed_data(n)), fit_analysis),
    imp_model = on_numeric(function(data) simulate(imp_model(x1 ~ x6 + x7 + y, data), 5)),
    compare_imputations = on_numeric(function(data) compare_imputations(y ~ x1 + x6, data)),
    missing_patterns = on_numeric(missing_patterns),
    make_missing = on_numeric(function(data) make_missing(data, "x6", given = "y")),
    completed = on_imputation(function(x) completed(x, "long")),
    `with and pool_fits` = on_imputation(function(x) pool_fits(with(x, lm(y ~ x1 + x2)))),
    diagnose_imputation = on_imputation(diagnose_imputation),
    mask_check = on_imputation(mask_check),
    gap_distribution = on_imputation(function(x) gap_distribution(x, match(NA, x$data$x1), "x1")),
    shift_imputation = on_imputation(function(x) shift_imputation(x, list(x1 = 1))),
    tipping_point = on_imputation(function(x) suppressWarnings(tipping_point(x, list(x1 = -2:2), "x1"))),
    descriptive_table = on_imputation(descriptive_table),
    `predict an imputation` = on_imputation(function(x) predict(x, x$data)),
    anova = on_fit(function(fit) anova(fit, method = "D3")),
    `predict a risk` = on_fit(predict, "binomial"),
    `predict survival` = on_fit(function(fit) predict(fit, type = "survival", times = 5), "cox"),
    for_deployment = on_fit(for_deployment),
    score_model = on_fit(function(fit) score_model(fit, fit$imputation$data), "cox"),
    validate_model = on_fit(validate_model),
    `predict an interval` = on_fit(function(fit) predict(fit, interval = "prediction")),
    `for_deployment, 30 levels` = job(function(n) fit_analysis(impute(y ~ g + many, skewed_data(n))), for_deployment),
    `tidy, glance and summary` = on_fit(function(fit) list(tidy(fit), glance(fit), summary(fit), confint(fit))),
    `as_mids and as_imputation_list` = on_imputation(function(x) list(as_mids(x), as_imputation_list(x))),
    from_mids = job(function(n) as_mids(curved_imputation(n)), function(x) from_mids(x, curved_formula("gaussian"))),
    emmeans = on_fit(function(fit) suppressMessages(emmeans::emmeans(fit, ~x3))),
    step_impute_congenial = on_numeric(function(data) {
      recipes::prep(step_impute_congenial(recipes::recipe(y ~ ., data), x1))
    }),
    run_study = job(identity, study_of),
    `summary and study_data` = job(study_of, function(x) list(summary(x), study_data(x, five_normals, x$replicates))),
    expected_slopes = job(function(n) seq(0, 0.9, length.out = n / 4), expected_slopes),
    `plots of a study` = job(study_of, built(c("performance", "estimates", "zip"))),
    `plots of an imputation` = on_imputation(built(c("density", "bars", "scatter", "trace", "residuals", "overlap"))),
    `plots of patterns` = job(function(n) missing_patterns(numeric_data(n, 10)), built(c("patterns", "predictors"))),
    `tables and text` = on_fit(function(fit) list(results_table(fit), methods_paragraph(fit), imputations_needed(fit)))
  )
)

measure <- function(name) {
  set.seed(1)
  jobs[[name]]$run(jobs[[name]]$prepare(200)) # loads what the job needs
  times <- vapply(c(200, 2e5), function(n) seconds(jobs[[name]]$run, jobs[[name]]$prepare(n), budget = 0.1), 1)
  row <- data.frame(job = name, rows_200 = times[1], rows_200000 = times[2], growth = round(times[2] / times[1]))
  write.table(row, quote = FALSE, row.names = FALSE, col.names = FALSE, sep = "\t")
  flush(stdout())
  row
}

pattern <- commandArgs(trailingOnly = TRUE)
chosen <- grep(c(pattern, "")[1], names(jobs), value = TRUE)
stopifnot(`The pattern matches no job in results/breadth.csv.` = length(chosen) > 0)
table <- do.call(rbind, lapply(chosen, measure))
if (length(pattern) == 0) {
  write.csv(table, "results/breadth.csv", row.names = FALSE)
}
# nolint end
