"""R-style discriminant analysis: R's formulas, R's numbers, R's printout."""

from discrim.assumptions import check_assumptions
from discrim.datasets import list_datasets, load_dataset
from discrim.design.statistics import group_statistics
from discrim.errors import DiscrimError, DiscrimWarning
from discrim.generics import coef, plot, predict, summary, update
from discrim.inference.anova import disc_power, manova
from discrim.inference.box import box_m
from discrim.inference.mardia import mardia_test
from discrim.metrics.confusion_matrix import confusion
from discrim.metrics.measures import ucpm
from discrim.metrics.roc_curve import roc
from discrim.metrics.tables import errormatrix, table
from discrim.models.linear import lda
from discrim.models.quadratic import qda
from discrim.random.draws import rnorm, runif, sample, set_seed
from discrim.selection.exhaustive import best_subset
from discrim.selection.stepwise import stepclass
from discrim.selection.wilks import greedy_wilks
from discrim.standardize import scale
from discrim.validation.comparison import compare
from discrim.validation.cross_validation import cv
