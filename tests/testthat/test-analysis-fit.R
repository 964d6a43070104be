Surv <- survival::Surv # nolint: object_name_linter.
strata <- survival::strata
data <- analysis_data()
analyse <- function(formula, ..., robust = NULL, cluster = NULL, from = data) {
  fit_analysis(impute_stochastic(formula, from, ..., m = 2, seed = 1), robust = robust, cluster = cluster)
}
exactly <- glm.control(epsilon = 1e-14, maxit = 100)

test_that("a linear analysis of complete data is lm()", {
  formulas <- list(
    y ~ x * g + z,
    y ~ 1,
    y ~ 0 + x,
    y ~ 0 + g + x,
    y ~ x + offset(2 * z),
    y ~ poly(x, 2) + splines::ns(z, 3) + grade,
    y ~ x + I(2 * x) + z,
    y ~ x + z + I(x + z) + g,
    log(time) ~ x:g
  )
  for (formula in formulas) {
    fit <- analyse(formula)
    reference <- lm(formula, data)
    expect_same_fit(fit, reference, 1e-9)
    expect_equal(confint(fit), confint(reference), tolerance = 1e-8)
    expect_equal(glance(fit)$sigma, sigma(reference))
    expect_identical(nobs(fit), nobs(reference))
    expect_false(any(is.nan(unlist(tidy(fit)[-1L]))))
  }
  expect_same_fit(fit_analysis(impute_deterministic(y ~ x * g, data)), lm(y ~ x * g, data), 1e-9)
})

test_that("logistic and Poisson analyses are glm()", {
  for (formula in c(event ~ x * g, event ~ 0 + x + z, event ~ x + I(-x) + offset(z), I(y > 0) ~ x, event ~ 1)) {
    expect_same_fit(analyse(formula), glm(formula, binomial, data, control = list(epsilon = 1e-10)), 1e-5)
  }
  for (formula in c(count ~ x * z + offset(log(years)), count ~ 0 + g, count ~ x + I(x / 3) + z)) {
    reference <- glm(formula, poisson, data, control = list(epsilon = 1e-10))
    expect_same_fit(analyse(formula, poisson), reference, 1e-5)
  }
})

test_that("negative binomial and ordinal analyses are those of MASS", {
  skip_if_not_installed("MASS")
  for (formula in c(count ~ x * z + g + offset(log(years)), count ~ 0 + x)) {
    fit <- analyse(formula, "negbin")
    reference <- MASS::glm.nb(formula, data, control = glm.control(1e-12, 100))
    expect_equal(coef(fit), coef(reference), tolerance = 1e-6)
    expect_equal(exp(fit$estimate[["log(theta)"]]), reference$theta, tolerance = 1e-5)
    # glm.nb() has the expected information, with theta fixed; the fit has the observed.
    minus_log_likelihood <- function(p) {
      mean <- exp(model.matrix(reference) %*% p[-length(p)] + (reference$offset %||% 0))
      -sum(dnbinom(data$count, size = exp(p[length(p)]), mu = mean, log = TRUE))
    }
    expect_equal(fit$total, solve(optimHess(fit$estimate, minus_log_likelihood)), tolerance = 1e-4)
  }
  for (formula in c(grade ~ x * z + g, grade ~ x + offset(z))) {
    fit <- analyse(formula)
    reference <- MASS::polr(formula, data, Hess = TRUE, control = list(reltol = 1e-14))
    expect_equal(fit$estimate, c(coef(reference), reference$zeta), tolerance = 1e-5)
    expect_equal(fit$total, vcov(reference), tolerance = 1e-3)
  }
})

test_that("a Weibull analysis is survreg()", {
  for (formula in c(Surv(time, status) ~ x * z + g, Surv(time, status) ~ x + offset(z), Surv(time, status) ~ 0 + g)) {
    fit <- analyse(formula, "weibull")
    reference <- survival::survreg(formula, data)
    expect_same_fit(fit, reference, covariance = reference$var[seq_along(coef(fit)), seq_along(coef(fit))])
    expect_equal(fit$estimate[["log(scale)"]], log(reference$scale), tolerance = 1e-6)
  }
})

cox_formulas <- list(
  Surv(time, status) ~ x * g + z,
  Surv(time + years, status) ~ x,
  Surv(time, status) ~ x + z + strata(g),
  Surv(time, status) ~ x + strata(g, event),
  Surv(entry, time, status) ~ x + z,
  Surv(entry, time, status) ~ x + offset(z) + strata(g),
  Surv(time, status) ~ 0 + g + x,
  Surv(time, status) ~ x + I(2 * x) + z
)

test_that("a Cox analysis is coxph(), with ties, strata, delayed entry and offsets", {
  for (formula in cox_formulas) {
    fit <- analyse(formula)
    expect_same_fit(fit, survival::coxph(formula, data))
    expect_equal(glance(fit)$nevent, sum(data$status))
  }
})

test_that("competing risks are one Cox model for each cause", {
  fit <- analyse(Surv(time, cause) ~ x * z)
  for (name in c("relapse", "death")) {
    reference <- survival::coxph(Surv(time, cause == name) ~ x * z, data)
    own <- paste0(names(coef(reference)), "_", name)
    expect_equal(coef(fit)[own], coef(reference), tolerance = 1e-6, ignore_attr = TRUE)
    expect_equal(vcov(fit)[own, own], vcov(reference), tolerance = 1e-5, ignore_attr = TRUE)
  }
  stacked <- rbind(
    transform(data, risk = "1", status = cause == "relapse"),
    transform(data, risk = "2", status = cause == "death")
  )
  design <- model.matrix(~ x * z, stacked)[, -1L]
  stacked$design <- cbind(design * (stacked$risk == "1"), design * (stacked$risk == "2"))
  reference <- survival::coxph(Surv(time, status) ~ design + strata(risk), stacked, cluster = site)
  clustered <- analyse(Surv(time, cause) ~ x * z, cluster = ~site)
  expect_equal(vcov(clustered), vcov(reference), tolerance = 1e-5, ignore_attr = TRUE)
})

test_that("weighted, robust and clustered errors are those of sandwich", {
  skip_if_not_installed("sandwich")
  fitters <- list(
    gaussian = function(...) lm(y ~ x * z + g, data, ...),
    binomial = function(...) glm(event ~ x * z, quasibinomial, data, ..., control = exactly),
    poisson = function(...) glm(count ~ x + offset(log(years)), poisson, data, ..., control = exactly)
  )
  for (family in names(fitters)) {
    plain <- fitters[[family]]()
    weighted <- do.call(fitters[[family]], list(weights = data$w))
    formula <- formula(plain)
    expect_same_fit(analyse(formula, family, robust = TRUE), plain, covariance = sandwich::vcovCL(plain))
    expect_same_fit(analyse(formula, family, cluster = ~site), plain, covariance = sandwich::vcovCL(plain, data$site))
    expect_same_fit(analyse(formula, family, weights = ~w), weighted, covariance = sandwich::vcovCL(weighted))
    both <- analyse(formula, family, weights = ~w, cluster = ~site)
    expect_same_fit(both, weighted, covariance = sandwich::vcovCL(weighted, data$site))
    expect_equal(tidy(both)$df, rep(24, length(coef(both))))
  }
  expect_same_fit(analyse(y ~ x, weights = ~w, robust = FALSE), lm(y ~ x, data, weights = w))
  data$w[1:30] <- 0
  expect_same_fit(analyse(y ~ x, weights = ~w, robust = FALSE, from = data), lm(y ~ x, data, weights = w))
})

test_that("weighted, robust and clustered errors are those of coxph() and survreg()", {
  for (formula in cox_formulas) {
    environment(formula) <- environment()
    rows <- seq_len(nrow(data))
    expect_same_fit(analyse(formula, robust = TRUE), survival::coxph(formula, data, cluster = rows))
    expect_same_fit(
      analyse(formula, weights = ~w, cluster = ~site),
      survival::coxph(formula, data, weights = w, cluster = site)
    )
  }
  formula <- Surv(time, status) ~ x + cluster(site)
  expect_same_fit(analyse(formula), survival::coxph(Surv(time, status) ~ x, data, cluster = site))
  reference <- survival::survreg(Surv(time, status) ~ x, data, weights = w, model = TRUE)
  influence <- rowsum(data$w * residuals(reference, "dfbeta"), data$site)[, 1:2]
  expect_same_fit(analyse(formula, "weibull", weights = ~w), reference, 1e-5, unname(crossprod(influence)) * 25 / 24)
})

test_that("weights count as copies of a row in ordinal and negative binomial analyses", {
  data$copies <- rep_len(1:3, nrow(data))
  long <- data[rep(seq_len(nrow(data)), data$copies), ]
  for (case in list(list(grade ~ x + g, "ordinal"), list(count ~ x + g, "negbin"))) {
    weighted <- analyse(case[[1L]], case[[2L]], weights = ~copies, robust = FALSE, from = data)
    expect_same_fit(weighted, analyse(case[[1L]], case[[2L]], from = long))
  }
})

test_that("the analysis is of exactly the completed data", {
  gappy <- blank_cells(data, c("x", "g", "y"))
  imputation <- impute_stochastic(y ~ x * g + I(x^2) + z, gappy, m = 3, seed = 1)
  expected <- pool_fits(lapply(completed(imputation, "all"), lm, formula = y ~ x * g + I(x^2) + z))
  expect_equal(tidy(fit_analysis(imputation)), tidy(expected), tolerance = 1e-8)

  formula <- Surv(entry, time, status) ~ x * z + strata(g)
  imputation <- impute_stochastic(formula, gappy, m = 3, seed = 1)
  expected <- pool_fits(lapply(completed(imputation, "all"), function(one) survival::coxph(formula, one, x = TRUE)))
  expect_equal(tidy(fit_analysis(imputation)), tidy(expected), tolerance = 1e-6)
})

test_that("a sub-model is fitted to the same completed data", {
  imputation <- impute_stochastic(y ~ x * z + g, blank_cells(data, c("x", "g")), auxiliary = ~years, m = 3, seed = 1)
  by_lm <- function(formula) tidy(pool_fits(lapply(completed(imputation, "all"), lm, formula = formula)))
  expect_equal(tidy(fit_analysis(imputation, y ~ g + x)), by_lm(y ~ g + x))
  expect_equal(tidy(fit_analysis(imputation, . ~ . - x:z)), by_lm(y ~ x + z + g))
  expect_equal(tidy(fit_analysis(imputation, ~ x + years)), by_lm(y ~ x + years))
  expect_equal(tidy(fit_analysis(imputation, y ~ 1)), by_lm(y ~ 1))
  expect_equal(
    vcov(fit_analysis(imputation, y ~ x + cluster(site))),
    vcov(fit_analysis(imputation, ~x, cluster = ~site))
  )
  expect_warning(fit <- fit_analysis(imputation, y ~ x + I(x^2)), class = "congenial_warning_uncongenial")
  expect_equal(tidy(fit), by_lm(y ~ x + I(x^2)))
  expect_error(fit_analysis(imputation, y ~ x + w), "`w`", class = "congenial_error_formula")
  expect_error(fit_analysis(imputation, z ~ x), class = "congenial_error_formula")
})

test_that("a Cox model with a product of logs uses every row of pbc", {
  formula <- Surv(time, status == 2) ~ age + log(bili) * log(chol)
  imputation <- impute_stochastic(formula, survival::pbc, m = 5, seed = 1)
  fit <- fit_analysis(imputation)
  expect_identical(nobs(fit), 418L)
  expect_equal(tidy(fit), tidy(pool_fits(with(imputation, survival::coxph(formula)))), tolerance = 1e-6)
  expect_true(all(completed(imputation, "long")$chol > 0))
})

test_that("one seed gives one result on any number of threads, and in a forked child", {
  gappy <- blank_cells(analysis_data(1500), c("x", "g", "z"))
  run <- function(threads, formula) {
    imputation <- impute_stochastic(formula, gappy, m = 4, iterations = 4, seed = 3, threads = threads)
    deterministic <- impute_deterministic(y ~ x + z, gappy)
    fits <- lapply(list(imputation, deterministic), fit_analysis, threads = threads)
    list(imputation$fills, deterministic$fills, lapply(fits, `[`, c("estimate", "total")))
  }
  for (formula in c(y ~ x * z + g, Surv(time, status) ~ x + z + g)) {
    one <- run(1, formula)
    expect_identical(run(2, formula), one)
  }
  skip_on_os("windows")
  expect_identical(parallel::mclapply(1:2, run, formula, mc.cores = 2), list(one, one))
})

test_that("separation is warned of, and bad input is refused", {
  data$sure <- as.integer(data$x > 0)
  expect_warning(analyse(sure ~ x, from = data), class = "congenial_warning_separation")
  data$status[data$g == "c"] <- 0
  expect_warning(analyse(Surv(time, status) ~ g, from = data), class = "congenial_warning_separation")
  expect_error(fit_analysis(data), class = "congenial_error_argument")
  expect_error(fit_analysis(impute_stochastic(~ x + z, data, m = 2)), class = "congenial_error_formula")
  expect_error(analyse(y ~ x + z, from = data[1:3, ]), class = "congenial_error_too_few")
  expect_error(analyse(y ~ x, robust = NA), class = "congenial_error_argument")
  expect_error(analyse(y ~ x, cluster = ~nowhere), class = "congenial_error")
})

test_that("clustered negative binomial errors are a sandwich of the observed information", {
  skip_if_not_installed("MASS")
  reference <- MASS::glm.nb(count ~ x + z, data, control = exactly)
  estimate <- c(coef(reference), log(reference$theta))
  design <- model.matrix(reference)
  heights <- function(p) dnbinom(data$count, exp(p[4L]), mu = exp(c(design %*% p[1:3])), log = TRUE)
  scores <- apply(1e-5 * diag(4L), 2L, function(step) (heights(estimate + step) - heights(estimate - step)) / 2e-5)
  influence <- rowsum(scores, data$site) %*% solve(optimHess(estimate, function(p) -sum(heights(p))))
  expected <- unname(crossprod(influence))[1:3, 1:3] * 25 / 24
  expect_same_fit(analyse(count ~ x + z, "negbin", cluster = ~site), reference, 1e-5, expected)
})
