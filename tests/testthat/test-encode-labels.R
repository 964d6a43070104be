labelled <- function(labels) transform(simple_data(120L), g = rep_len(labels, 120L))

test_that("levels that only look alike are named, and invisible text is a gap", {
  skip_if_not(l10n_info()[["UTF-8"]])
  expect_refusal(impute_deterministic(y ~ x + g, labelled(c("caf\u00e9", "cafe\u0301", "tea"))), "labels", "encoded")
  expect_refusal(impute_deterministic(y ~ x + g, labelled(c("tea\u200b", "tea", "rum"))), "labels", "encoded")
  expect_no_condition(impute_deterministic(y ~ x + g, labelled(c("caf\u00e9", "caf\u00e8", "th\u00e9"))))
  expect_setequal(completed(impute_deterministic(y ~ x + g, labelled(c("a", "\u200b", "b"))))$g, c("a", "b"))
})

test_that("text that stands for a gap or a measurement is named", {
  for (code in c("<NA>", "n.a.", "#DIV/0!")) {
    expect_refusal(impute_deterministic(y ~ x + g, labelled(c("a", "b", code))), "labels", code)
  }
  expect_warning(impute_deterministic(y ~ g, labelled(factor(c("a", "N/A")))), class = "congenial_warning_labels")
  for (labels in list(paste(60:75, "kg"), sprintf("%02d:30", 6:20))) {
    expect_refusal(impute_deterministic(y ~ x + g, labelled(labels)), "text", "numbers as text")
  }
  expect_no_condition(impute_deterministic(y ~ x + g, labelled(paste0(5 * 0:11, "-", 5 * 0:11 + 4))))
})

test_that("a new level that is nearly a known one, or that no used row had, is explained", {
  data <- labelled(c("a", "b"))
  data[1L, c("y", "g")] <- list(NA, "c")
  imputation <- impute_deterministic(y ~ x + g, data)
  expect_refusal(predict(imputation, data.frame(x = 1, g = "A ")), "level", "Only case")
  expect_refusal(predict(imputation, data), "level", "No row that took part")
})

test_that("two measurements are not taken for two categories", {
  data <- transform(simple_data(), x = c(0.3, 1.7, rep(NA, 98)))
  expect_refusal(impute_stochastic(y ~ x + z, data), "too_few", "x")
})
