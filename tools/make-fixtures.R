# Saves objects of the installed package's format version, with their predictions, for the tests of later versions.
# Run it from the package's root. It leaves alone the files that exist.
library(congenial)
source("tests/testthat/helper-predict.R")

train <- prediction_data(150, 0.2)
newdata <- all_patterns(c("x", "z", "g", "s"))
divisor <- 2
half <- function(x) x / divisor
new_case <- function(object, arguments = list()) {
  list(object = object, arguments = arguments, expected = do.call(predict, c(list(object, newdata), arguments)))
}

kinds <- rep_len(c("deterministic", "stochastic"), length(prediction_families))
cases <- Map(prediction_families, names(prediction_families), kinds, f = function(family, name, kind) {
  terms <- c("splines::ns(x, 2)", "half(z)", "g", "log(s)", if (name == "cox") "strata(h)")
  imputation <- prediction_imputers[[kind]](reformulate(terms, str2lang(family[[1]])), train, family[[2]])
  new_case(for_deployment(fit_analysis(imputation)), family[[3]])
})
deterministic <- impute_deterministic(y ~ x + z + g + s, train, auxiliary = ~a, by = ~h)
stochastic <- prediction_imputers$stochastic(Surv(time, status) ~ x + z + g + s, train, method = "pmm")
survival <- list(type = "survival", times = 1, interval = "confidence")
cases <- c(
  cases,
  list(
    deployed_imputation = new_case(for_deployment(deterministic, ~ a + h)),
    deployed_survival = new_case(for_deployment(fit_analysis(stochastic)), survival),
    imputation = new_case(deterministic, list(available = "a")),
    fit = new_case(fit_analysis(stochastic), survival)
  )
)

save_fixture <- function(value, name) {
  path <- sprintf("tests/testthat/fixtures/%s-%d.rds", name, deterministic$version)
  if (!file.exists(path)) saveRDS(value, path, compress = "xz", version = 3)
}
scores <- as.data.frame(score_model(cases$binomial$object, newdata))
save_fixture(list(newdata = newdata, cases = cases, scores = scores), "version")
mixed <- prediction_imputers$stochastic(case ~ x + z + g + s, train, method = c(s = "mixture"))
save_fixture(list(newdata = newdata, case = new_case(for_deployment(fit_analysis(mixed)))), "mixture")
