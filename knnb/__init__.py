"""k-nearest neighbors and naive Bayes from scratch, written to be read."""

from knnb.bayes.bernoulli import BernoulliNaiveBayes
from knnb.bayes.categorical import CategoricalNaiveBayes
from knnb.bayes.complement import ComplementNaiveBayes
from knnb.bayes.gaussian import GaussianNaiveBayes
from knnb.bayes.mixed import MixedNaiveBayes
from knnb.bayes.multinomial import MultinomialNaiveBayes
from knnb.bayes.path import alpha_path
from knnb.neighbors.classifier import KNNClassifier
from knnb.neighbors.indexes import BallTree, InvertedIndex, KDTree, LSHIndex
from knnb.neighbors.pairwise import pairwise_distances
from knnb.neighbors.path import k_path
from knnb.neighbors.regressor import KNNRegressor

__all__ = [
    "BallTree", "BernoulliNaiveBayes", "CategoricalNaiveBayes", "ComplementNaiveBayes",
    "GaussianNaiveBayes", "InvertedIndex", "KDTree", "KNNClassifier", "KNNRegressor", "LSHIndex",
    "MixedNaiveBayes", "MultinomialNaiveBayes", "alpha_path", "k_path", "pairwise_distances",
]  # fmt: skip
