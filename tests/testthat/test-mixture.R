clustered <- withr::with_seed(1, {
  z <- rnorm(3000)
  second <- rlogis(3000, z - 0.5) > 0
  data.frame(z, x = 10 + z + ifelse(second, rnorm(3000, 6, 2), rnorm(3000)))
})

# The chance of a value below x, or its density, for the parameters of the two clusters.
clusters <- function(f, x, z, at) {
  chance <- plogis(at[3] + at[4] * z)
  mean <- at[1] + at[2] * z
  (1 - chance) * f(x, mean, exp(at[5])) + chance * f(x, mean + at[6] * exp(at[5]), exp(at[5] + at[7]))
}

best <- optim(
  c(10, 1, -0.5, 1, 0, 6, 0.7),
  function(at) -sum(log(clusters(dnorm, clustered$x, clustered$z, at))),
  method = "BFGS",
  hessian = TRUE,
  control = list(reltol = 1e-12)
)

test_that("but for its weak prior, the mixture has the maximum likelihood estimates and their errors", {
  fit <- imp_model(x ~ z, clustered, "mixture")
  errors <- sqrt(diag(solve(best$hessian)))[1:4]
  expect_lt(max(abs(coef(fit) - best$par[1:4]) / errors), 0.1)
  expect_equal(unname(sqrt(diag(vcov(fit)))), errors, tolerance = 0.01)
})

test_that("its draws and means follow the two clusters", {
  fit <- imp_model(x ~ z, clustered, "mixture")
  draws <- simulate(fit, seed = 1, newdata = data.frame(z = rep(0.5, 20000)), proper = FALSE)$sim_1
  expect_gt(ks.test(draws, function(x) clusters(pnorm, x, 0.5, best$par))$p.value, 0.001)
  mean <- integrate(function(x) x * clusters(dnorm, x, 0.5, best$par), 0, 35)$value
  expect_equal(unname(predict(fit, data.frame(z = 0.5))), mean, tolerance = 0.01)
})

test_that("it serves both imputers and new rows, also with tied values", {
  data <- transform(clustered[1:400, ], y = x + z + withr::with_seed(2, rnorm(400)))
  data$x[seq(1, 400, 4)] <- NA
  for (impute in both_imputers) {
    for (given in list(data, transform(data, x = 4 * round(x / 4) + 0.5))) {
      fit <- fit_analysis(impute(y ~ x + z, given, method = "mixture"))
      expect_equal(coef(fit)[["x"]], coef(lm(y ~ x + z, given))[["x"]], tolerance = 0.1)
      expect_true(is.finite(predict(for_deployment(fit), data.frame(x = NA, z = 0))))
    }
  }
})

test_that("a saved mixture of format version 1 still predicts", {
  saved <- readRDS(test_path("fixtures", "mixture-1.rds"))
  expect_equal(predict(saved$case$object, saved$newdata), saved$case$expected, tolerance = 1e-6)
})

test_that("a deterministic fill of a square finds two far clusters, and their moments", {
  set.seed(1)
  z <- rnorm(3000)
  data <- data.frame(y = rnorm(3000), z, x = replace(100 * rbinom(3000, 1, plogis(z)) + rnorm(3000, sd = 5), 1:500, NA))
  design <- unname(model.matrix(impute_deterministic(y ~ x + I(x^2) + z, data))[1:500, 2:3])
  expect_equal(design, cbind(100 * plogis(z[1:500]), 1e4 * plogis(z[1:500]) + 25), tolerance = 0.05)
})
