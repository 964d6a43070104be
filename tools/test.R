# Installs the package and tests the installed copy: Rscript tools/test.R

source("tools/setup.R")
install_testthat()
install_package()

Sys.setenv(NOT_CRAN = "true")
tests <- testthat::test_dir(
  "tests/testthat",
  package = "congenial",
  load_package = "installed",
  reporter = "check",
  stop_on_failure = FALSE
)

met <- function(classes) vapply(tests, function(test) any(vapply(test$results, inherits, NA, classes)), NA)
failed <- met(c("expectation_failure", "expectation_error"))
skipped <- met("expectation_skip") & !failed
cat(sprintf("%d passed, %d failed, %d skipped\n", sum(!failed & !skipped), sum(failed), sum(skipped)))
quit(status = as.integer(any(failed)))
