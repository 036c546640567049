#!/bin/sh
# Draws the pictures in this folder. It runs the `odg` on the path, or the one in $ODG.
set -eu
cd "$(dirname "$0")"

plot() {
    "${ODG:-odg}" plot ../../examples/data/moons.csv --method "$1" -o "$2"
}

plot odg-local,odg,smote overview.png
for method in odg-local odg ccr smote borderline1 borderline2 adasyn prowsyn kmeans-smote \
    geometric-smote random-over rose marginals smote-enn enn-smote smote-tomek enn tomek \
    random-under cluster-centroids; do
    plot "$method" "$method.svg"
done
