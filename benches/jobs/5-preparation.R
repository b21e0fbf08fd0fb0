set.seed(1)
human <- matrix(rnorm(20000 * 200), 20000, dimnames = list(paste0("G", 1:20000), paste0("h", 1:200)))
compare(
  "filter by fold change", "20,000 x 200", "`apply(median)`, `rowSums`", 5,
  seconds(function() filter_genes(human, 2, 70)),
  seconds(function() human[rowSums(abs(human - apply(human, 1L, median)) >= 1) >= 70, ])
)
compare(
  "filter by variance", "20,000 x 200", "`rowSums`, `order`", 2,
  seconds(function() filter_genes(human, most_variable = 1000)),
  seconds(function() human[sort(order(-rowSums((human - rowMeans(human))^2))[1:1000]), ])
)
compare(
  "smooth along samples", "20,000 x 200", "shifted matrices", 5,
  seconds(function() smooth_expression(human)),
  seconds(
    function() (2 * human + cbind(0, human[, -200]) + cbind(human[, -1], 0)) / rep(c(3, rep(4, 198), 3), each = 20000)
  )
)

mouse <- matrix(rnorm(20000 * 100), 20000, dimnames = list(paste0("g", sample(20000)), paste0("m", 1:100)))
orthologs <- data.frame(human = paste0("G", 1:17000), mouse = paste0("g", 1:17000))
compare(
  "merge two species", "20,000 x 300", "`match`, `scale`", 2,
  seconds(function() merge_species(list(human, mouse), c("human", "mouse"), orthologs)$x),
  seconds(function() cbind(t(scale(t(human[orthologs$human, ]))), t(scale(t(mouse[orthologs$mouse, ])))))
)

universe <- rownames(human)
pathways <- lapply(sample(10:100, 2500, replace = TRUE), sample, x = universe)
signatures <- replicate(25, sample(universe, 200), simplify = FALSE)
compare(
  "enrichment", "25 signatures x 2,500 sets", "`%in%`, `phyper`", 5,
  seconds(function() enrich(signatures, pathways, universe)$p_adjusted),
  seconds(function() {
    size <- lengths(pathways)
    vapply(signatures, function(genes) {
      overlap <- vapply(pathways, function(set) sum(set %in% genes), 0L)
      p.adjust(phyper(overlap - 1, size, 20000 - size, 200, lower.tail = FALSE), "BH")
    }, numeric(2500))
  })
)
