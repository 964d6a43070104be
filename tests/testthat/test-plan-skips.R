smoking_rules <- list(amount = habit == "never" ~ 0, brand = habit == "never" ~ "none")

expect_rules_followed <- function(filled, data) {
  never <- filled$habit == "never"
  testthat::expect_false(anyNA(filled[-1L]))
  testthat::expect_identical(filled$amount == 0, never)
  testthat::expect_identical(filled$brand == "none", never)
  testthat::expect_identical(filled$amount[!is.na(data$amount)], data$amount[!is.na(data$amount)])
}

test_that("skipped cells and their condition agree, in training and in new rows", {
  new <- data.frame(
    y = NA,
    habit = factor(c(NA, NA, NA, "never", "current", NA), c("never", "former", "current")),
    amount = c(12, 0, NA, NA, NA, NA),
    brand = factor(c(NA, NA, NA, NA, NA, "none"), c("a", "b", "none")),
    z = c(-3, 3, 0, 0, 0, 3)
  )
  for (data in list(smoking_data(), smoking_data(skipped = NA))) {
    for (impute in both_imputers) {
      imp <- impute(y ~ amount + brand + z, data, skip = smoking_rules)
      expect_rules_followed(completed(imp, 1L), data)
      filled <- predict(imp, new)
      expect_rules_followed(if (is.data.frame(filled)) filled else filled[[1L]], new)
    }
  }
})

test_that("the analysis sees the skipped values", {
  formula <- y ~ log1p(amount) + brand + z
  imp <- impute_stochastic(formula, smoking_data(skipped = NA), skip = smoking_rules, m = 2L, seed = 1L)
  expect_equal(coef(fit_analysis(imp)), rowMeans(sapply(completed(imp, "all"), function(d) coef(lm(formula, d)))))
})

test_that("a blank left by a skip counts as evidence on the condition", {
  # Of the rows with neither answer, 0.5 / (0.5 + 0.5 * 0.1) are non-smokers, against half of all rows.
  withr::local_seed(2L)
  smokes <- runif(3000L) < 0.5
  data <- data.frame(smokes = with_gaps(smokes), amount = replace(with_gaps(rnorm(3000L, 10), 0.1), !smokes, NA))
  data$z <- rnorm(3000L)
  imp <- impute_stochastic(~., data, skip = list(amount = !smokes ~ 0), m = 5L)
  blank <- is.na(data$amount[is.na(data$smokes)])
  expect_equal(mean(!fills_of(imp, "smokes")[blank, ]), 10 / 11, tolerance = 0.04)
})

test_that("a broken rule is refused", {
  data <- smoking_data()
  refused <- function(rule) expect_refusal(impute_stochastic(y ~ amount + z, data, skip = rule), "skip", names(rule))
  refused(list(amount = habit == "former" ~ 0))
  refused(list(amount = y < 0 ~ 0))
  refused(list(amount = z ~ 0))
  refused(list(brand = habit == "never" ~ "no such level"))
  imp <- impute_deterministic(y ~ amount + z, data, skip = smoking_rules["amount"])
  expect_refusal(predict(imp, data.frame(habit = "never", amount = 20, z = 0)), "skip", "amount")
})

test_that("a rule that names a value which its column lacks does not pass in silence", {
  data <- smoking_data(skipped = NA)
  text <- transform(data, habit = as.character(habit))
  impute <- function(data, rule) impute_stochastic(y ~ amount + z, data, skip = list(amount = rule), m = 2L)
  expect_refusal(impute(data, habit == "Never" ~ 0), "skip", c("Never", "former"))
  expect_refusal(impute(data, z < 9 & habit %in% c("never", "nevr") ~ 0), "skip", "nevr")
  expect_refusal(impute(data, 1 == habit ~ 0), "skip", "habit")
  expect_refusal(impute(text, habit == "never " ~ 0), "skip", "habit")
  expect_warning(impute(text, habit == "no" ~ 0), "habit", class = "congenial_warning_skip")
  coded <- transform(data, habit = as.integer(habit))
  expect_refusal(impute(coded, habit == "never" ~ 0), "skip", "habit")
  expect_warning(impute(coded, habit == 0 ~ 0), "habit", class = "congenial_warning_skip")
  expect_no_condition(impute(coded, habit %in% 0:1 ~ 0), class = "congenial_warning_skip")
  levels(data$habit) <- c(levels(data$habit), "refused")
  expect_no_condition(impute(data, habit %in% c("never", "refused") ~ 0), class = "congenial_warning_skip")
})

test_that("a cell that is known to be skipped is counted as no gap, however it was coded", {
  for (skipped in c(0, NA)) {
    data <- smoking_data(skipped = skipped)
    data$y[1:9] <- NA
    missing <- is.na(data$amount) & !data$habit %in% "never"
    imp <- impute_stochastic(y ~ amount + z, data, skip = smoking_rules["amount"], m = 2L, seed = 1L)
    expect_identical(with(summary(imp), gaps[variable == "amount"]), sum(missing))
    expect_equal(descriptive_table(imp, ~amount, text = FALSE)$missing, sum(missing))
    expect_equal(shift_imputation(imp, list(amount = 1))$shift$table$cells, sum(missing))
    expect_match(methods_paragraph(imp), sprintf("amount in %d ", sum(missing)))
    expect_match(methods_paragraph(imp), sprintf(", %d \\(", sum(missing | is.na(data$habit) | is.na(data$y))))
  }
})

test_that("a condition that never holds, or a code as the skipped value, gets a warning", {
  data <- smoking_data(skipped = NA)
  data <- data[!is.na(data$habit), ]
  impute <- function(rule) impute_stochastic(y ~ amount + z, data, skip = list(amount = rule), m = 2L)
  expect_warning(impute(as.integer(habit) == 0 ~ 0), "no row", class = "congenial_warning_skip")
  expect_warning(impute(habit == "never" ~ 888), "888", class = "congenial_warning_code")
  expect_no_condition(impute(habit == "never" ~ -1), class = "congenial_warning_code")
})

test_that("as_factor() sees value labels in a condition, and in a term of two columns", {
  skip_if_not_installed("haven")
  data <- smoking_data(skipped = NA)
  data$never <- haven::labelled(1 + (data$habit == "never"), c(no = 1, yes = 2))
  design <- function(rule, formula = y ~ amount + z) {
    imp <- impute_deterministic(formula, data, skip = list(amount = rule))
    unname(model.matrix(imp))
  }
  expect_equal(design(haven::as_factor(never) == "yes" ~ 0), design(never == 2 ~ 0), tolerance = 1e-4)
  expect_equal(
    design(never == 2 ~ 0, y ~ amount + mapply(prod, z, haven::as_factor(never) == "yes")),
    design(never == 2 ~ 0, y ~ amount + mapply(prod, z, never == 2)),
    tolerance = 1e-4
  )
})

test_that("a deterministic fill allows for a missing 0/1 condition", {
  data <- transform(smoking_data(skipped = NA), smokes = as.double(habit != "never"))
  rules <- list(amount = smokes == 0 ~ 0, brand = smokes == 0 ~ "none")
  imp <- impute_deterministic(y ~ smokes + amount + brand + z, data, skip = rules)
  filled <- completed(imp)
  expect_equal(filled$amount, unname(model.matrix(imp)[, "amount"]), tolerance = 1e-6)
  expect_identical(filled$brand == "none", filled$smokes < 0.5)
  expect_equal(predict(imp, data)$amount, filled$amount, tolerance = 1e-6)
})
