# Threads, growth and memory: Rscript scaling.R
#
# Run it in this folder, on a quiet Linux machine with 12 GB free. It writes results/scaling.csv. Each memory figure
# is from a process of its own: the peak resident size while it reads the data and imputes them, less that of R before.

# lintr does not follow source().
# nolint start: object_usage_linter.
library(congenial)
source("workloads.R")
source("timing.R")

impute <- function(data, m = 5, threads = 1) {
  impute_stochastic(y ~ ., data, m = m, method = "normal", iterations = 10, threads = threads)
}

resident_gb <- function(field) {
  as.double(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) * 1024 / 1e9
}

# Column by column, which needs less memory than numeric_data().
large_data <- function(n) {
  shared <- sqrt(0.3) * rnorm(n)
  data <- list2DF(setNames(lapply(1:20, function(j) shared + rnorm(n, sd = sqrt(0.7))), paste0("x", 1:20)))
  data$y <- rnorm(n, 0.2 * Reduce(`+`, data))
  for (j in 1:10) {
    data <- with_gaps(data, j, data$y)
  }
  data
}

forked <- function(code) parallel::mccollect(parallel::mcparallel(code))[[1]]

in_own_process <- function(n, threads) {
  path <- withr::local_tempfile()
  forked(saveRDS(large_data(n), path, compress = FALSE))
  forked({
    empty <- resident_gb("VmRSS")
    data <- readRDS(path)
    imputation <- impute(data, threads = threads)
    peak <- resident_gb("VmHWM") - empty
    allowed <- ((3 + threads) * as.double(object.size(data)) + as.double(object.size(imputation$fills))) / 1e9
    rm(imputation)
    time <- seconds(function(data) impute(data, threads = threads), data, budget = 8)
    data.frame(rows = n, m = 5, threads, seconds = time, peak_gb = signif(peak, 3), allowed_gb = signif(allowed, 3))
  })
}

set.seed(1)
sizes <- do.call(rbind, Map(in_own_process, c(1e5, 1e6, 1e7, 1e7), c(1, 1, 1, 2)))
data <- numeric_data()
# In turns, so that drift in the machine meets both alike. system.time() collects the garbage first.
turns <- replicate(25, vapply(1:2, function(threads) system.time(impute(data, 10, threads))[["elapsed"]], 1))
times <- round(apply(turns, 1, median), 3)
table <- rbind(sizes, data.frame(rows = 1e5, m = 10, threads = 1:2, seconds = times, peak_gb = NA, allowed_gb = NA))
print(table, row.names = FALSE)
write.csv(table, "results/scaling.csv", row.names = FALSE)
# nolint end
