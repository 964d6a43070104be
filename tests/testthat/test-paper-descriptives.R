trial <- trial_data(gaps = c("x", "site", "arm", "z"))
trial_imputation <- impute_stochastic(y ~ arm + x + site, trial, m = 4, seed = 1)

test_that("each statistic is the mean of those of the completed data sets, in imputed groups too", {
  numbers <- descriptive_table(trial_imputation, by = ~arm, text = FALSE)
  by_hand <- rowMeans(sapply(completed(trial_imputation, "all"), function(set) {
    own <- set$arm == "treated"
    x <- set$x[own]
    c(sum(own), sum(is.na(trial$x[own])), mean(x), var(x), quantile(x, 1:3 / 4), mean(set$site[own] == "b"))
  }))
  treated <- numbers[numbers$group %in% "treated", ]
  x <- treated[treated$variable == "x", ]
  ours <- c(x$n, x$missing, x$mean, x$sd^2, x$q1, x$median, x$q3, treated$share[treated$level %in% "b"])
  expect_equal(ours, unname(by_hand))
})

test_that("the text has counts, spreads and the number missing, and says what was not imputed", {
  table <- descriptive_table(trial_imputation, ~ y + x + z + cured, by = ~dead, median = ~y, labels = c(y = "Score"))
  expect_named(table, c("Variable", "Level", "Overall", "dead: 0", "dead: 1"))
  expect_identical(table$Variable, c("N", "Score", "x", "", "z", "", "cured", ""))
  expect_identical(table$Level[c(4, 6)], c("missing, imputed", "missing, not imputed"))
  tally <- function(flag) sprintf("%d (%.1f%%)", sum(flag), 100 * mean(flag))
  expect_identical(table$Overall[c(1, 4, 8)], c("300", tally(is.na(trial$x)), tally(trial$cured == 1)))
  expect_identical(
    table$Overall[2],
    do.call(sprintf, c("%.1f (%.1f, %.1f)", as.list(quantile(trial$y, c(2, 1, 3) / 4))))
  )
  expect_identical(table$`dead: 0`[6], tally(is.na(trial$z[trial$dead == 0])))
})

test_that("rows that were left out are not described, and value labels name the levels", {
  data <- trial_data(gaps = c("x", "time"))
  attr(data$cured, "labels") <- c(no = 0, yes = 1)
  table <- descriptive_table(impute_stochastic(Surv(time, dead) ~ x, data, m = 2, seed = 1), ~cured)
  expect_identical(table$Overall[1], as.character(sum(!is.na(data$time))))
  expect_identical(table$Level[-1], c("no", "yes"))
})

test_that("weighted statistics are survey's, averaged over the data sets", {
  skip_if_not_installed("survey")
  data <- transform(trial, w = replace(exp(y / 2), 1:10, 0))
  imp <- impute_stochastic(y ~ arm + x + site, data, weights = ~w, m = 3, seed = 1)
  reference <- rowMeans(sapply(completed(imp, "all"), function(set) {
    set <- set[set$arm == "treated" & set$w > 0, ]
    design <- survey::svydesign(~1, weights = ~w, data = set)
    quartiles <- survey::svyquantile(~x, design, 1:3 / 4, ci = FALSE)
    means <- lapply(list(survey::svymean(~ x + site, design), survey::svyvar(~x, design), quartiles), coef)
    c(nrow(set), table(set$site), unlist(means))
  }))
  numbers <- descriptive_table(imp, ~ x + site, by = ~arm, text = FALSE, weights = ~w)
  x <- numbers[numbers$group %in% "treated" & numbers$variable == "x", ]
  site <- numbers[numbers$group %in% "treated" & numbers$variable == "site", ]
  expect_equal(c(x$n, site$count, x$mean, site$share, x$sd^2, x$q1, x$median, x$q3), unname(reference))
  expect_identical(descriptive_table(imp, ~y, weights = ~w)$Level, c("counts are unweighted", "weighted mean (SD)"))

  expect_message(plain <- descriptive_table(imp, ~y, text = FALSE), class = "congenial_message_unweighted")
  expect_equal(plain$mean, mean(data$y))
  expect_identical(expect_silent(descriptive_table(imp, ~y, text = FALSE, weights = NULL)), plain)
  expect_error(descriptive_table(imp, weights = ~y), "negative", class = "congenial_error_argument")
  expect_error(descriptive_table(imp, weights = ~z), "gaps", class = "congenial_error_argument")
})

test_that("what cannot be described is refused", {
  expect_error(descriptive_table(trial_imputation, ~weight), class = "congenial_error")
  expect_error(descriptive_table(trial_imputation, by = ~y), class = "congenial_error_levels")
  expect_error(descriptive_table(trial_imputation, labels = "a"), class = "congenial_error_argument")
  expect_error(descriptive_table(impute_deterministic(y ~ x, trial)), class = "congenial_error_unsupported")
})

test_that("a censored time stays in the default table, with a message", {
  imp <- impute_stochastic(Surv(time, dead == 1) ~ x, trial, m = 2, seed = 1)
  expect_message(table <- descriptive_table(imp, text = FALSE), "`time`", class = "congenial_message_censored")
  expect_setequal(table$variable, c("time", "dead", "x"))
  expect_silent(descriptive_table(imp, ~ time + x))
  expect_silent(descriptive_table(trial_imputation))
  whole <- transform(trial, both = survival::Surv(time, dead))
  expect_silent(descriptive_table(impute_stochastic(both ~ x, whole, m = 2, seed = 1)))
})
