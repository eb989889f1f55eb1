# Times one expression on cohorts that peers.py wrote as doubles. Reading them is not timed.
suppressMessages(library(mgcv))
given <- commandArgs(trailingOnly = TRUE)
rows <- as.integer(given[4])
columns <- strsplit(given[5], ",")[[1]]
input <- file(given[1], "rb")
output <- file(given[2], "wb")
times <- c()
for (cohort in seq_len(as.integer(given[3]))) {
  d <- setNames(as.data.frame(matrix(readBin(input, "double", rows * length(columns)), rows)), columns)
  eval(str2lang(given[7]))
  runs <- c()
  repeat {
    start <- Sys.time()
    result <- suppressWarnings(eval(str2lang(given[6])))
    runs <- c(runs, as.numeric(Sys.time() - start, units = "secs"))
    if (given[8] == "False" || runs[1] > 5 || length(runs) > 15 || sum(runs[-1]) > 2) break
  }
  times <- c(times, if (length(runs) > 1) runs[-1] else runs)
  if (inherits(result, "glm")) result <- fitted(result)
  writeBin(as.double(if (is.numeric(result)) result else 0), output)
}
close(output)
cat(median(times))
