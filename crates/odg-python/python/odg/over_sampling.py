"""Samplers that add rows, under the module name that imbalanced-learn uses."""

from ._odg import CCR, ODG, LocalODG
from ._plain import ROSE, GeometricSMOTE, Marginals, ProWSyn, RandomOverSampler
from ._smote import ADASYN, SMOTE, SMOTEN, SMOTENC, BorderlineSMOTE, KMeansSMOTE

__all__ = [
    "ADASYN",
    "CCR",
    "ODG",
    "ROSE",
    "SMOTE",
    "SMOTEN",
    "SMOTENC",
    "BorderlineSMOTE",
    "GeometricSMOTE",
    "KMeansSMOTE",
    "LocalODG",
    "Marginals",
    "ProWSyn",
    "RandomOverSampler",
]
