# Problems with values missing at random and known slopes, for coverage.R and bias.R.
#
# Each has the analysis (`formula`, `family`, `auxiliary`), its `slopes`, and `draw(n)`, which gives the data before
# (`full`) and after (`data`) the deletion.

Surv <- survival::Surv # nolint: object_name_linter.

#' @param columns Function of `n` that returns a data frame.
#' @param incomplete Names of the columns that get gaps, each independently.
#' @param driver One-sided formula. The log odds of a gap are `log_odds` plus 0.8 for each of its standard deviations.
new_scenario <- function(
  formula,
  slopes,
  columns,
  incomplete = "x",
  driver = ~y,
  log_odds = -0.7,
  family = "gaussian",
  auxiliary = NULL
) {
  draw <- function(n) {
    full <- columns(n)
    chance <- plogis(log_odds + 0.8 * c(scale(eval(driver[[2L]], full))))
    data <- full
    data[incomplete] <- lapply(full[incomplete], function(column) replace(column, runif(n) < chance, NA))
    list(full = full, data = data)
  }
  list(formula = formula, family = family, auxiliary = auxiliary, slopes = slopes, draw = draw)
}

#' A standard normal z, `x(z)`, and the columns that `outcome(x, z)` returns
given_z <- function(outcome, x = function(z) rnorm(length(z), z / 2)) {
  function(n) {
    z <- rnorm(n)
    values <- x(z)
    data.frame(x = values, z = z, outcome(values, z))
  }
}

linear_product <- function(x, z) list(y = rnorm(length(x), x + z + x * z / 2))
mild_product <- function(x, z) 0.5 * x - 0.5 * z + 0.3 * x * z

parabola <- function(linear, square, centre = 0, intercept = 0, noise = 1) {
  function(n) {
    x <- rnorm(n, centre)
    data.frame(x, y = rnorm(n, intercept + linear * x + square * x^2, noise))
  }
}

in_quadratic <- function(x) {
  outcome <- function(x, z) list(y = rnorm(length(x), x + 0.3 * x^2 + z))
  new_scenario(y ~ x + I(x^2) + z, c(1, 0.3, 1), given_z(outcome, x))
}

scenarios <- list(
  simple = new_scenario(y ~ x, 2, driver = ~z, auxiliary = ~z, function(n) {
    z <- rbinom(n, 1, 0.5)
    x <- rnorm(n, z)
    data.frame(x, z, y = rnorm(n, 2 * x))
  }),
  several_incomplete = new_scenario(
    y ~ x1 + x2 + x3,
    c(1, -1, 0.5),
    function(n) {
      x1 <- rnorm(n)
      x2 <- rnorm(n, 0.6 * x1, 0.8)
      x3 <- rnorm(n, 0.4 * x1 + 0.4 * x2, 0.7)
      data.frame(x1, x2, x3, y = rnorm(n, x1 - x2 + x3 / 2))
    },
    incomplete = c("x1", "x2", "x3"),
    log_odds = -1.2
  ),
  mostly_missing = new_scenario(y ~ x + I(x^2), c(2, 0.3), parabola(2, 0.3), log_odds = 1),
  incomplete_outcome = new_scenario(y ~ x * z, c(1, 1, 0.5), given_z(linear_product), c("x", "y"), ~z, -1.2),
  auxiliary_after_outcome = new_scenario(
    y ~ x + I(x^2),
    c(1, 0.3),
    function(n) transform(parabola(1, 0.3)(n), a = rnorm(n, x + y)),
    driver = ~a,
    log_odds = 0,
    auxiliary = ~a
  ),
  group_interaction = new_scenario(y ~ x * g, c(0.5, 1, 1.5), function(n) {
    g <- rbinom(n, 1, 0.5)
    x <- rnorm(n, g / 2)
    data.frame(x, g = factor(g), y = rnorm(n, x / 2 + g + 1.5 * x * g))
  }),
  both_in_interaction = new_scenario(
    y ~ x * z,
    c(1, 1, 1),
    given_z(function(x, z) list(y = rnorm(length(x), x + z + x * z, 1.5))),
    incomplete = c("x", "z"),
    log_odds = -1.2
  ),
  quadratic = new_scenario(y ~ x + I(x^2), c(-4, 1), parabola(-4, 1, centre = 2, intercept = 4, noise = 1.4)),
  categories = new_scenario(
    y ~ g * z + as.integer(grade),
    c(1, -1, 0.5, 0.4, 1, -0.5),
    function(n) {
      z <- rnorm(n)
      odds <- exp(outer(z, c(0, 0.7, -0.5)))
      point <- runif(n) * rowSums(odds)
      g <- factor(1 + (point > odds[, 1L]) + (point > odds[, 1L] + odds[, 2L]), 1:3, c("a", "b", "c"))
      grade <- ordered(findInterval(rlogis(n, z), -1:1), 0:3)
      mean <- z / 2 + (g == "b") * (1 + z) - (g == "c") * (1 + z / 2) + 0.4 * as.integer(grade)
      data.frame(g, grade, z, y = rnorm(n, mean))
    },
    incomplete = c("g", "grade"),
    log_odds = -1.2
  ),
  logistic_continuous = new_scenario(
    y ~ x * z,
    c(1.5, -1, 1),
    given_z(function(x, z) list(y = as.integer(rlogis(length(x), 1.5 * x - z + x * z) > 1))),
    driver = ~ y + z,
    family = "binomial"
  ),
  logistic_binary = new_scenario(
    y ~ x + z,
    c(3, 2),
    given_z(function(x, z) list(y = as.integer(rlogis(length(x), 3 * x + 2 * z) > 1.5)), function(z) {
      as.integer(rlogis(length(z), z / 2) > 0)
    }),
    driver = ~ y + z,
    family = "binomial"
  ),
  poisson_offset = new_scenario(
    y ~ x + z + offset(log(years)),
    c(0.5, -0.3),
    given_z(function(x, z) {
      years <- exp(runif(length(x), -1, 3))
      list(years = years, y = rpois(length(x), years * exp(x / 2 - 0.3 * z)))
    }),
    driver = ~ log1p(y),
    family = "poisson"
  ),
  cox = new_scenario(
    Surv(time, status) ~ b + x,
    c(1, 1),
    function(n) {
      b <- rbinom(n, 1, 0.5)
      x <- rnorm(n, b)
      risk <- exp(b + x)
      data.frame(b, x, time = rexp(n, 0.002 * (1 + risk)), status = rbinom(n, 1, risk / (1 + risk)))
    },
    incomplete = c("b", "x"),
    driver = ~status,
    log_odds = -1,
    family = "cox"
  ),
  logged_predictor = new_scenario(
    y ~ log(x) * z,
    c(1, 1, 0.5),
    given_z(function(x, z) linear_product(log(x), z), function(z) rlnorm(length(z), 0.3 * z))
  ),
  skewed = new_scenario(y ~ x * z, c(1, 1, 0.5), given_z(linear_product, function(z) rlnorm(length(z), 0.3 * z, 0.6))),
  spike_at_zero = new_scenario(
    y ~ x * z,
    c(1, 1, 0.5),
    given_z(linear_product, function(z) (rlogis(length(z), 0.3 + 0.7 * z) > 0) * rlnorm(length(z), 0.2 * z, 0.5))
  ),
  unequal_spread = new_scenario(
    y ~ x * z,
    c(1, 1, 0.5),
    given_z(linear_product, function(z) rnorm(length(z), z / 2, exp(0.4 * z)))
  ),
  two_clusters = in_quadratic(function(z) rnorm(length(z), 0.4 * z + ifelse(runif(length(z)) < 0.35, 1.5, -1), 0.5)),
  three_clusters = in_quadratic(function(z) rnorm(length(z), 0.3 * z + sample(c(-2, 0, 2), length(z), TRUE), 0.4)),
  exponential = in_quadratic(function(z) z / 2 + rexp(length(z))),
  beta = in_quadratic(function(z) 4 * rbeta(length(z), 3 * plogis(z / 2), 3 * plogis(-z / 2))),
  negbin = new_scenario(
    y ~ x * z,
    c(0.5, -0.5, 0.3),
    given_z(function(x, z) list(y = rnbinom(length(x), size = 2, mu = exp(1 + mild_product(x, z))))),
    driver = ~ rank(y),
    family = "negbin"
  ),
  ordinal = new_scenario(
    y ~ x * z,
    c(1, -1, 0.6),
    given_z(function(x, z) list(y = ordered(findInterval(rlogis(length(x), 2 * mild_product(x, z)), -1:1), 0:3))),
    driver = ~ as.integer(y),
    family = "ordinal"
  ),
  weibull = new_scenario(
    Surv(time, status) ~ x * z,
    c(0.5, -0.5, 0.3),
    given_z(function(x, z) {
      event <- rweibull(length(x), 1.5, exp(mild_product(x, z)))
      censoring <- rexp(length(x), 0.3)
      list(time = pmin(event, censoring), status = as.integer(event < censoring))
    }),
    driver = ~ rank(time),
    family = "weibull"
  ),
  competing_risks = new_scenario(
    Surv(time, status) ~ x * z,
    c(1, -1, 0.6, -0.5, 0.5, -0.3),
    given_z(function(x, z) {
      times <- rexp(3 * length(x)) / cbind(0.5, exp(2 * mild_product(x, z)), exp(-mild_product(x, z)))
      list(time = apply(times, 1L, min), status = factor(max.col(-times, "first"), 1:3, c("censored", "a", "b")))
    }),
    driver = ~ status == "a",
    family = "cox"
  )
)

#' The analysis, fitted by the reference function of its family
reference_fit <- function(scenario, data) {
  formula <- scenario$formula
  switch(
    scenario$family,
    gaussian = lm(formula, data),
    negbin = MASS::glm.nb(formula, data),
    ordinal = MASS::polr(formula, data, Hess = TRUE),
    weibull = survival::survreg(formula, data),
    cox = do.call(survival::coxph, list(formula, data, id = seq_len(nrow(data)))),
    glm(formula, scenario$family, data)
  )
}

without_intercept <- function(values) values[!startsWith(names(values), "(Intercept)")]

#' Replace the rows of one scenario in a table of results
save_rows <- function(rows, path) {
  kept <- if (file.exists(path)) read.csv(path)
  table <- rbind(kept[kept$scenario != rows$scenario[1L], ], rows)
  write.csv(table[order(match(table$scenario, names(scenarios))), ], path, row.names = FALSE, quote = FALSE)
}
