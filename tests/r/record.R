# Records R's answers for the tests: Rscript tests/r/record.R, from the repository's root.
# It needs the en_US.UTF-8 locale, so that text sorts as it does on a desktop.
suppressMessages({library(MASS); library(klaR); library(class); library(nnet); library(splines)})
stopifnot(Sys.setlocale("LC_COLLATE", "en_US.UTF-8") != "")
options(warn = -1)

dataset <- function(name) read.csv(file.path("datasets", paste0(name, ".csv")), stringsAsFactors = TRUE)
iris <- dataset("iris")
penguins <- dataset("penguins")
phones <- dataset("smartphone_simulated")[-2]
wine <- transform(dataset("wine"), cultivar = factor(cultivar))
flea <- transform(dataset("flea"), type = factor(type))
Default <- dataset("Default")
tables <- list(
  iris = list(Species ~ ., iris), wine = list(cultivar ~ ., wine), flea = list(type ~ ., flea),
  smartphone_simulated = list(Smartphone ~ ., phones), Default = list(default ~ ., Default)
)

some <- function(x) as.matrix(x)[round(seq(1, NROW(x), length.out = 8)), , drop = FALSE]
shown <- function(x, start = "") {
  lines <- sub(" +$", "", capture.output(print(x)))
  I(lines[grep(start, lines)[1]:max(which(nzchar(lines)))])
}
quietly <- function(expression) { capture.output(value <- suppressMessages(expression)); value }

discriminant <- function(fitter) lapply(tables, function(table) {
  fit <- function(...) fitter(table[[1]], table[[2]], ...)
  posterior <- function(model, ...) some(predict(model, table[[2]], ...)$posterior)
  plain <- fit()
  prior <- prop.table(seq_along(plain$prior))
  scaling <- if (is.matrix(plain$scaling)) plain$scaling else plain$scaling[, , 2]
  list(
    text = shown(plain, "^Prior"), scaling = scaling, spread = c(plain$svd, plain$ldet),
    plain = posterior(plain), mle = posterior(fit(method = "mle")), prior = posterior(fit(prior = prior)),
    new_prior = posterior(plain, prior = prior), dimen = posterior(plain, dimen = 1),
    predictive = posterior(plain, method = "predictive"), debiased = posterior(plain, method = "debiased"),
    cv = some(fit(CV = TRUE)$posterior), cv_mle = some(fit(CV = TRUE, method = "mle")$posterior)
  )
})

formulas <- c(
  "species ~ . - island", "species ~ . - island - year + I(year == 2008)", "sex ~ .",
  "sex ~ species * bill_length_mm", "sex ~ species/bill_depth_mm", "sex ~ body_mass_g + bill_depth_mm %in% species",
  "sex ~ body_mass_g + species:factor(year)", "sex ~ species + body_mass_g - 1", "sex ~ 0 + body_mass_g:species + island",
  "sex ~ bill_depth_mm + body_mass_g:bill_depth_mm", "sex ~ body_mass_g:bill_depth_mm + body_mass_g:species",
  "species ~ (bill_length_mm + bill_depth_mm + sex)^2 - sex:bill_depth_mm", "species ~ ordered(year) * bill_depth_mm",
  "species ~ log(body_mass_g,base=10) + sqrt(bill_length_mm) + I(-bill_depth_mm**2/1.50) + I(year%%2) + I(body_mass_g%/%100000+year)",
  "species ~ scale(body_mass_g) + scale(bill_depth_mm, center=F) + poly(year, 2) + poly(bill_length_mm, 2, raw=TRUE)",
  "species ~ ns(body_mass_g, df=4) + bs(bill_length_mm, df=5) + ns(bill_depth_mm, knots=c(16,18))",
  "species ~ cbind(bill_length_mm, mass=log(body_mass_g)) + pmin(bill_depth_mm, 18) + round(flipper_length_mm/7, 1)",
  "species ~ cut(bill_length_mm, c(0,40,45,Inf), right=FALSE) + relevel(sex, ref='male') + offset(year)",
  "species ~ ifelse(is.na(sex), 'unknown', as.character(sex)) + I(!(year %in% c(2007,2009)) | body_mass_g>5000) + body_mass_g",
  "species ~ round(bill_length_mm + 0.05, 1) + as.integer(bill_depth_mm) + splines::ns(body_mass_g, 2)",
  "interaction(species, sex) ~ bill_length_mm + body_mass_g", "paste(sex, year) ~ bill_length_mm + as.numeric(island)",
  "cut(body_mass_g, 3) ~ . - year", "factor(year, levels=c(2009,2007), labels=c('late','early')) ~ body_mass_g + sex",
  "body_mass_g > median(body_mass_g, na.rm=TRUE) ~ flipper_length_mm + sex"
)
formula_answers <- sapply(formulas, simplify = FALSE, function(text) {
  fit <- lda(as.formula(text), penguins)
  list(columns = I(colnames(fit$means)), classes = fit$lev, N = fit$N, means = fit$means,
       posterior = predict(fit, penguins[c(1, 2, 160, 300), ])$posterior)
})

searches <- list(
  list(method = "lda"), list(method = "lda", improvement = 0.001), list(method = "qda", improvement = 0.002, fold = 4),
  list(method = "lda", direction = "backward", fold = 3), list(method = "lda", maxvar = 4, direction = "forward"),
  list(method = "lda", criterion = "AC", improvement = 0.002), list(method = "qda", criterion = "AS", improvement = 0.01),
  list(method = "lda", criterion = "CF", improvement = 0.005, start.vars = c("Age", "Openness")),
  list(method = "lda", improvement = 0.001, min1var = FALSE), list(method = "lda", improvement = 0.02, fold = 529)
)
search_answers <- lapply(seq_along(searches), function(seed) {
  set.seed(seed)
  trace <- capture.output(found <- suppressMessages(do.call(stepclass, c(list(quote(phones[-1]), quote(phones$Smartphone)), searches[[seed]]))))
  list(options = searches[[seed]], variables = I(as.character(found$model$name)), rates = I(found$process$result.pm),
       trace = I(sub("^[^:]*: ", "", grep("variables", trace, value = TRUE))))
})

seeded <- function(seed, expression) { set.seed(seed); expression }
on_wine <- function(fit) some(predict(fit, wine[-1])$posterior)
mixed <- na.omit(penguins)[c("species", "bill_length_mm", "body_mass_g", "sex", "island")]
logistic <- glm(sex ~ body_mass_g + I(body_mass_g/2) + species + bill_depth_mm, binomial, penguins)
multinomial <- multinom(cultivar ~ ash + magnesium + hue, wine, reltol = 1e-16, maxit = 5000, trace = FALSE)
variance <- manova(cbind(ash, magnesium) ~ cultivar, wine)
held_out <- lda(Species ~ ., iris, CV = TRUE)
folds <- (seq_len(nrow(phones)) - 1) %% 5
accuracy <- function(fitter, table = phones, ...) mean(unlist(lapply(0:4, function(fold) {
  predict(fitter(table[folds != fold, ]), table[folds == fold, ], ...) == table$Smartphone[folds == fold]
})))
odd <- seq_len(nrow(wine)) %% 2 == 1
words <- c("b", "A", "a", "B", "iPhone", "Android", "Samsung", "\u00e9t\u00e9", "ete", "eu", "Z", "a10", "a2", "\u00c9a")
numbers <- list(c(1, 0.5), c(100000, 1), 100000, 123456789012, c(1e-5, 1), c(0.0001234, 12345.678), c(-1.5, NA, Inf), 1e-300, c(0, 0), 1234567.8, c(1e15, 1), 0.1 + 0.2)

answers <- list(
  versions = list(R = R.version.string, MASS = format(packageVersion("MASS")), klaR = format(packageVersion("klaR")),
                  class = format(packageVersion("class")), nnet = format(packageVersion("nnet")), e1071 = format(packageVersion("e1071"))),
  lda = discriminant(lda), qda = discriminant(qda), formulas = formula_answers, stepclass = search_answers,
  sorted = list(words = words, order = sort(words)),
  numbers = lapply(numbers, function(x) list(values = I(as.character(x)), text = I(trimws(format(x))))),
  random = list(
    runif = seeded(7, runif(5, c(0, 10), 20)), rnorm = seeded(-7, rnorm(6, 1:3, c(1, 0))),
    sample = seeded(1, sample(150, 75)), permutation = seeded(2, tail(sample(70000), 20)),
    replace = seeded(3, sample(100000, 20, TRUE)), hashed = seeded(4, sample(3e7, 10)),
    prob = seeded(5, sample(5, 30, TRUE, c(1, 3, 1, 3, 2))), prob_once = seeded(6, sample(6, 5, FALSE, c(1, 3, 1, 3, 2, 9))),
    after = seeded(8, c(sample(1, 1), sample(33), runif(1)))
  ),
  wilks = with(greedy.wilks(cultivar ~ ., wine, niveau = 0.01)$results,
               list(variables = as.character(vars), table = cbind(Wilks.lambda, F.statistics.overall, p.value.overall, F.statistics.diff))),
  ucpm = unlist(ucpm(held_out$posterior, iris$Species)),
  errormatrix = list(text = shown(errormatrix(iris$Species, held_out$class)), relative = errormatrix(iris$Species, held_out$class, TRUE)),
  table = shown(table(penguins$species, penguins$sex)), scale = some(scale(penguins[3:6])),
  manova = list(
    tests = sapply(c("Pillai", "Wilks", "Hotelling-Lawley", "Roy"), function(test) summary(variance, test = test)$stats[1, ], simplify = FALSE),
    text = shown(summary(variance)), univariate = shown(summary.aov(variance))
  ),
  cancor = cancor(wine[-1], model.matrix(~ cultivar, wine)[, -1])$cor,
  glm = list(table = coef(summary(logistic)), summary = shown(summary(logistic), "^Coefficients"), text = shown(logistic, "^Coefficients"),
             link = some(predict(logistic, na.omit(penguins))), no_intercept = coef(summary(glm(type ~ Y1 + Y2 - 1, binomial, flea)))),
  multinom = list(coefficients = coef(multinomial), errors = summary(multinomial)$standard.errors, fit = c(multinomial$deviance, multinomial$AIC)),
  posteriors = list(
    lda_t = on_wine(quietly(lda(cultivar ~ ., wine, method = "t", nu = 4))), qda_t = on_wine(quietly(qda(cultivar ~ ., wine, method = "t"))),
    lda_mve = on_wine(seeded(1, lda(cultivar ~ ., wine, method = "mve"))), qda_mve = on_wine(seeded(1, qda(cultivar ~ ash + hue, wine, method = "mve"))),
    rda = on_wine(rda(cultivar ~ ., wine, gamma = 0.001, lambda = 0.3)), loclda = on_wine(loclda(cultivar ~ ., wine, k = 120)),
    sknn = on_wine(sknn(cultivar ~ ., wine, kn = 7, gamma = 0.001)),
    kernel = some(predict(NaiveBayes(cultivar ~ ash + magnesium, wine, usekernel = TRUE), wine[1:8, c("ash", "magnesium")])$posterior)
  ),
  naive_bayes = lapply(c(0, 1), function(fL) some(predict(NaiveBayes(species ~ ., mixed, fL = fL), mixed[-1])$posterior)),
  rda_tuning = sapply(1:4, function(seed) unlist(seeded(seed, rda(Smartphone ~ ., phones))[c("regularization", "error.rate")])[-3]),
  knn = list(prob = attr(knn(wine[odd, -1], wine[!odd, -1], wine$cultivar[odd], k = 5, prob = TRUE), "prob"),
             doubt = is.na(knn(wine[odd, -1], wine[!odd, -1], wine$cultivar[odd], k = 5, l = 4)),
             cv = attr(knn.cv(flea[2], flea$type, k = 3, prob = TRUE), "prob")),
  accuracy = list(
    radial = accuracy(function(rows) e1071::svm(Smartphone ~ ., rows)),
    linear = accuracy(function(rows) e1071::svm(Smartphone ~ ., rows, kernel = "linear")),
    support_vectors = e1071::svm(cultivar ~ ., wine)$tot.nSV,
    decisions = some(e1071::svm(cultivar ~ ., wine)$decision.values),
    nnet = accuracy(function(rows) seeded(1, nnet(Smartphone ~ ., rows, size = 3, decay = 1, trace = FALSE)),
                    data.frame(phones[1], scale(phones[-1])), type = "class")
  )
)
sections <- sapply(answers, jsonlite::toJSON, digits = I(11), auto_unbox = TRUE, na = "null")
writeLines(c("{", paste0('"', names(answers), '": ', sections, c(rep(",", length(answers) - 1), "")), "}"), "tests/r/answers.json")
