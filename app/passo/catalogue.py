"""The built-in lessons, in the order of the course. An entry point in pyproject.toml registers `CHAPTERS`."""

from passo.i18n import _
from passo.lessons import (
    adversarial_examples,
    attention,
    autoencoder,
    backpropagation,
    bias_variance,
    boosting,
    convolution,
    cross_validation,
    decision_tree,
    eight_puzzle,
    feature_effects,
    feature_selection,
    gan,
    gaussian_mixture,
    gradient_descent,
    k_means,
    knn,
    learning_curves,
    local_explanations,
    logistic_regression,
    minimax,
    naive_bayes,
    neuron,
    pca,
    perceptron,
    preprocessing,
    q_learning,
    random_forest,
    recurrent_networks,
    regularisation,
    roc,
    search,
    self_organising_map,
    semi_supervised,
    stacking,
    svm,
    value_iteration,
    word2vec,
)
from passo.sdk import Chapter

CHAPTERS = [
    Chapter(
        _("Search and games"),
        [search.LESSON, eight_puzzle.LESSON, minimax.LESSON],
        keywords=_("problem solving agents"),
    ),
    Chapter(
        _("Sequential decisions"),
        [value_iteration.LESSON, q_learning.LESSON],
        keywords=_("reinforcement learning planning"),
    ),
    Chapter(
        _("Preparing data"),
        [preprocessing.LESSON, pca.LESSON, feature_selection.LESSON],
        keywords=_("attributes features"),
    ),
    Chapter(
        _("Evaluating models"),
        [roc.LESSON, cross_validation.LESSON, bias_variance.LESSON, learning_curves.LESSON],
        keywords=_("evaluation generalisation"),
    ),
    Chapter(
        _("Linear models"),
        [gradient_descent.LESSON, regularisation.LESSON, logistic_regression.LESSON],
        keywords=_("supervised learning regression optimisation"),
    ),
    Chapter(
        _("Classifiers"),
        [knn.LESSON, naive_bayes.LESSON, decision_tree.LESSON, svm.LESSON],
        keywords=_("supervised learning classification"),
    ),
    Chapter(
        _("Ensembles"),
        [random_forest.LESSON, boosting.LESSON, stacking.LESSON],
        keywords=_("supervised learning classification committees"),
    ),
    Chapter(
        _("Learning with few labels or none"),
        [k_means.LESSON, gaussian_mixture.LESSON, self_organising_map.LESSON, semi_supervised.LESSON],
        keywords=_("unlabelled data"),
    ),
    Chapter(
        _("Neural networks"),
        [neuron.LESSON, perceptron.LESSON, backpropagation.LESSON, convolution.LESSON],
        keywords=_("deep learning"),
    ),
    Chapter(
        _("Sequences and language"),
        [recurrent_networks.LESSON, word2vec.LESSON, attention.LESSON],
        keywords=_("neural networks deep learning NLP text"),
    ),
    Chapter(
        _("Generative models"),
        [autoencoder.LESSON, gan.LESSON],
        keywords=_("neural networks deep learning generative AI"),
    ),
    Chapter(
        _("Attacking and explaining models"),
        [adversarial_examples.LESSON, feature_effects.LESSON, local_explanations.LESSON],
        keywords=_("trustworthy AI"),
    ),
]
LESSONS = {lesson.slug: lesson for chapter in CHAPTERS for lesson in chapter.lessons}
# The catalogue page lists these first.
CORE = [
    "search",
    "minimax",
    "value-iteration",
    "q-learning",
    "gradient-descent",
    "decision-tree",
    "k-means",
    "perceptron",
]
