# Prints what irace makes of each row of a table: its active parameters, or `forbidden`.
arguments <- commandArgs(trailingOnly = TRUE)
invisible(capture.output(parameters <- irace::readParameters(arguments[1])))
rows <- read.delim(arguments[2], colClasses = "character", check.names = FALSE, quote = "")

is_allowed <- function(row) {
  nrow(irace:::filter_forbidden(data.table::as.data.table(row), parameters$forbidden)) == 1
}

for (index in seq_len(nrow(rows))) {
  row <- rows[index, , drop = FALSE]
  outside <- FALSE
  for (name in names(sort(parameters$hierarchy))) {
    parameter <- parameters$get(name)
    if (parameter$type %in% c("i", "r")) row[[name]] <- as.numeric(row[[name]])
    active <- irace:::conditionsSatisfied(parameter$condition, row)
    if (active && isTRUE(parameter$is_dependent)) {
      bounds <- irace:::get_dependent_domain(parameter, row)
      active <- !anyNA(bounds)
      is_outside <- active && (row[[name]] < bounds[1] || row[[name]] > bounds[2])
      outside <- outside || is_outside
    }
    if (!active) row[[name]] <- NA
  }
  verdict <- if (!is_allowed(row)) "forbidden" else if (outside) "outside" else as.integer(!is.na(row))
  cat(verdict, "\n", sep = "")
}
