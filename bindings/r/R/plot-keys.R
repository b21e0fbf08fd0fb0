# The colours of a heat map's cells and bars, and their legends.

missing_colour <- "grey45"

colour_key <- function(title, labels, fill) {
  list(title = title, legend = shorten(labels, 25L), fill = fill, border = NA)
}

on_ramp <- function(values, limits, colours) {
  colours[1 + round((length(colours) - 1) * (values - limits[1L]) / diff(limits))]
}

cell_key <- function(scale, colours, has_missing) {
  at <- seq(scale$limits[2L], scale$limits[1L], length.out = 5L)
  colour_key(
    scale$title, c(at, if (has_missing) "missing"),
    c(on_ramp(at, scale$limits, colours), if (has_missing) missing_colour)
  )
}

# Each sample's colour in the bar of this number, and the bar's key. Missing labels stay blank.
colour_bar <- function(values, title, number) {
  if (is.numeric(values) && length(unique(values[is.finite(values)])) > 10L) {
    values[!is.finite(values)] <- NA
    limits <- range(values, na.rm = TRUE)
    colours <- bar_ramp(64L, number)
    at <- rev(Filter(function(tick) tick >= limits[1L] && tick <= limits[2L], pretty(limits, 4L)))
    return(list(fill = on_ramp(values, limits, colours), key = colour_key(title, at, on_ramp(at, limits, colours))))
  }
  values <- factor(blank_to_na(values))
  labels <- if (nlevels(values) > 0L) levels(values) else "missing"
  colours <- if (number == 1L) group_colours(nlevels(values)) else bar_ramp(nlevels(values), number)
  list(fill = colours[values], key = colour_key(title, labels, colours[seq_along(labels)]))
}

# From light to dark, in hues that differ from bar to bar.
bar_ramp <- function(count, number) {
  ramps <- list(
    c("#B8E6F2", "#1F78B4", "#0B1F4B"), c("#E3E86B", "#35A868", "#0B3D2E"), c("#FBC5E0", "#C23AA3", "#3F0B5E"),
    c("#FFD98A", "#D9822B", "#4D2600"), c("#D9D9D9", "#000000"), c("#FFB3A7", "#A50F15")
  )
  grDevices::colorRampPalette(ramps[[(number - 1L) %% length(ramps) + 1L]])(count)
}
