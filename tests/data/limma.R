# Writes limma_reference.csv. Run it in this folder: Rscript limma.R
library(limma)
set.seed(1)
values <- round(matrix(rnorm(60 * 12, 8), 60) * sqrt(rchisq(60, 4) / 4), 2)
values[1:6, 1:4] <- round(values[1:6, 1:4] + 2, 2)
values[7, ] <- rep(c(1, 2, 3), each = 4)
classes <- factor(rep(c("a", "b", "c"), each = 4))
two <- eBayes(lmFit(values[, 1:8], model.matrix(~ droplevels(classes[1:8]))))
three <- eBayes(lmFit(values, model.matrix(~classes))[, 2:3])
gappy <- values[, 1:4]
gappy[cbind(c(9, 20, 21), c(1, 2, 2))] <- NA
reference <- data.frame(
  x = values, t = two$t[, 2], t_p = two$p.value[, 2], f = three$F, f_p = three$F.p.value,
  quantile = normalizeQuantiles(gappy)
)
write.csv(signif(reference, 10), "limma_reference.csv", row.names = FALSE)
