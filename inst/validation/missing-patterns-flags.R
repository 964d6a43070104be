# How often missing_patterns() flags anything when cells are missing completely at random,
# and how often it finds a planted predictor. Run with the package installed: Rscript missing-patterns-flags.R

library(congenial)
set.seed(1)

generate <- function(n) {
  data.frame(
    a = rnorm(n),
    b = rlnorm(n),
    count = rpois(n, 1),
    rare = runif(n) < 0.05,
    site = sample(letters[1:12], n, TRUE, 1 / (1:12)),
    z = rnorm(n)
  )
}

flags <- function(n, rate) {
  clean <- missing_patterns(make_missing(generate(n), rate = rate))$predictors
  planted <- missing_patterns(make_missing(generate(n), "a", rate, given = "z"))$predictors
  c(any_false_flag = any(clean$flagged), planted_found = any(planted$flagged & planted$predictor == "z"))
}

grid <- expand.grid(n = c(60, 300, 3000), rate = c(0.1, 0.4))
results <- cbind(grid, t(mapply(function(n, rate) rowMeans(replicate(200, flags(n, rate))), grid$n, grid$rate)))
print(results)
stopifnot(all(results$any_false_flag <= 0.1))
