# Times the installed package beside its peers: Rscript run.R [WORKLOAD ...]
#
# Run it in this folder, on a quiet machine, with OPENBLAS_NUM_THREADS=1 and a package installed from its tarball.
# Install the peers first: miceFast, mice, jomo, smcfcs and recipes. The workloads are named in results/ratios.csv.
# Debian's OpenBLAS may not know a new processor. If it has AVX-512, and only then, set OPENBLAS_CORETYPE=SKYLAKEX.
# The package and its peers take turns of a second, or of one call, for seven rounds or until 30 seconds have passed.
# A full run writes results/ratios.csv.

# lintr does not follow source().
# nolint start: object_usage_linter.
library(congenial)
library(survival)
source("workloads.R")
source("peers.R")
source("timing.R")
options(congenial.threads = 1)

matched <- function(formula, data, m = 5, ...) impute_stochastic(formula, data, m = m, iterations = 10, ...)

#' @param target The ratio aimed at.
#' @param prepare Function that makes the input.
#' @param ours,... Functions of that input. The peers are named by their packages; the fastest counts.
workload <- function(target, prepare, ours, ...) {
  list(target = target, prepare = prepare, ours = ours, peers = list(...))
}

curved <- function(target, family, ...) {
  ours <- function(data) matched(curved_formula(family), data, method = "normal")
  workload(target, function() curved_data(family), ours, ...)
}

# Everything at its default, but for m.
by_default <- function(family) {
  ours <- function(data) impute_stochastic(curved_formula(family), data, m = 5)
  workload(5, function() curved_data(family), ours, smcfcs = function(data) smcfcs_chains(data, family))
}

new_rows <- function(target, rows) {
  prepare <- function() {
    train <- numeric_data(1e4)
    new <- numeric_data(1e5)
    list(
      ours = impute_deterministic(y ~ ., train),
      recipe = if (requireNamespace("recipes", quietly = TRUE)) recipes_imputer(train),
      new = if (rows == 1) new[match(NA, new$x1), ] else new
    )
  }
  workload(target, prepare, function(x) predict(x$ours, x$new), recipes = function(x) recipes::bake(x$recipe, x$new))
}

workloads <- list(
  single = workload(
    20,
    single_data,
    function(data) fit_analysis(impute_stochastic(y ~ x, data, auxiliary = ~z, method = "normal")),
    miceFast = micefast_single
  ),
  numeric = workload(
    20,
    numeric_data,
    function(data) matched(y ~ ., data, method = "normal"),
    miceFast = micefast_chains
  ),
  matching = workload(8, numeric_data, function(data) matched(y ~ ., data, method = "pmm"), miceFast = function(data) {
    micefast_chains(data, matching = TRUE)
  }),
  wide = workload(
    8,
    function() numeric_data(2000, 200),
    function(data) matched(y ~ ., data, m = 1, method = "normal"),
    miceFast = function(data) micefast_chains(data, m = 1)
  ),
  mixed = workload(
    100,
    mixed_data,
    function(data) matched(y ~ ., data, method = "pmm", compatible = FALSE),
    mice = function(data) mice::mice(data, m = 5, maxit = 10, printFlag = FALSE)
  ),
  linear = curved(20, "gaussian", jomo = function(data) jomo_chains(data, "gaussian")),
  logistic = curved(60, "binomial", smcfcs = function(data) smcfcs_chains(data, "binomial")),
  cox = curved(80, "cox", jomo = function(data) jomo_chains(data, "cox")),
  fit_and_pool = workload(
    15,
    function() {
      ours <- impute_stochastic(y ~ ., numeric_data(1e4), method = "normal")
      list(ours = ours, mids = if (requireNamespace("mice", quietly = TRUE)) as_mids(ours))
    },
    function(x) fit_analysis(x$ours),
    mice = function(x) mice::pool(do.call(with, list(x$mids, call("lm", str2lang(deparse1(x$ours$blueprint$formula))))))
  ),
  one_new_row = new_rows(50, 1),
  many_new_rows = new_rows(2, 1e5),
  default_linear = by_default("gaussian"),
  default_logistic = by_default("binomial"),
  default_cox = by_default("cox")
)

measure <- function(name) {
  set.seed(1)
  job <- workloads[[name]]
  input <- job$prepare()
  installed <- vapply(names(job$peers), function(peer) suppressMessages(requireNamespace(peer, quietly = TRUE)), NA)
  times <- in_turns(c(ours = job$ours, job$peers[installed]), input)
  ours <- times[["ours"]]
  theirs <- times[-1]
  peer <- names(which.min(theirs))
  absent <- paste("not measured:", toString(names(job$peers)), "is not installed")
  row <- data.frame(workload = name, seconds = ours, peer = absent, peer_seconds = NA, target = job$target)
  if (length(peer) == 1) {
    row[c("peer", "peer_seconds")] <- list(paste(peer, packageVersion(peer)), min(theirs))
  }
  row$ratio <- signif(row$peer_seconds / ours, 3)
  message(name, ": ratio ", row$ratio)
  row
}

chosen <- commandArgs(trailingOnly = TRUE)
running <- if (length(chosen) > 0) rlang::arg_match(chosen, names(workloads), multiple = TRUE) else names(workloads)
writeLines(machine())
ratios <- do.call(rbind, lapply(running, measure))
print(ratios, row.names = FALSE)
if (length(chosen) == 0) {
  write.csv(ratios, "results/ratios.csv", row.names = FALSE)
  writeLines(machine(), "results/machine.txt")
}
# nolint end
