"""Compare discrim with live R on random cases: python benchmarks/differential.py [COUNT [FIRST]]

Fails if a disagreement is not one of those in docs/differences.md.
"""

import json
import re
import sys
import warnings
from collections import Counter

import numpy as np
from r_session import RError, RSession
from random_cases import random_case

from discrim import DiscrimError

_SHOWN = r"""
shown <- function(x, start) {
  lines <- sub(" +$", "", capture.output(print(x)))
  lines <- lines[grep(start, lines)[1]:max(which(nzchar(lines)))]
  lines <- lines[!grepl("observations? deleted due to missingness", lines)]
  gsub("Null Deviance:\t", "Null Deviance:  ", lines)
}
nearly_collinear <- function(code) {
  formula <- as.formula(sub(".*?(y ~ .*?), (d[,)]|binomial).*", "\\1", code, perl = TRUE))
  x <- model.matrix(formula, d)
  values <- eigen(cor(x[, apply(x, 2, sd) > 0]))$values
  any(values < 1e-7 & values > 1e-15)
}
0"""
_TEXTS = ("text", "short", "trace")
_R_FAULTS = {
    "constant within groups": "constant columns, and columns in small units, are no error",
    "unexpected end of input": "an empty selection is no error",
    "rank deficiency": "qda judges rank whatever the units and offsets",
}


def difference(ours, theirs, tolerance):
    """The first part that differs, and how."""
    for part, expected in theirs.items():
        if isinstance(ours[part], list) and all(isinstance(line, str) for line in ours[part]):
            found, expected = (
                [" ".join(x.split()) if "AIC" in x else x for x in side]
                for side in (ours[part], expected)
            )
            for left, right in zip([*found, None], [*expected, None]):
                if left != right:
                    return part, f"\n  discrim {left!r}\n  R       {right!r}"
            continue
        found, expected = (
            np.ravel(ours[part]).astype(float),
            np.array(expected, dtype=float).ravel(),
        )
        if found.shape != expected.shape:
            return part, f"{found.size} numbers against R's {expected.size}"
        floor = tolerance * (1e-3 if tolerance < 1e-4 else 1) * np.nanmax(np.abs(expected))
        if not np.allclose(found, expected, tolerance, floor):
            return part, f"by {np.abs(found - expected).max():.3g}"
    return None


def printed_numbers(lines):
    return np.sort(
        np.array(re.findall(r"(?<= )-?\d+\.\d+(?:e[-+]\d+)?", " " + " ".join(lines)), dtype=float)
    )


def is_rounding(ours, theirs):
    """Whether printed numbers differ, but only by noise. If they are equal, the layout differs."""
    if ours.shape != theirs.shape or (ours == theirs).all():
        return False
    return np.allclose(ours, theirs, 2e-6, 1e-12)


def listed_difference(case, ours, theirs, found, warned):
    """The name of the manual's difference that explains a disagreement, if one does."""
    if "Separation" in warned:
        return "separation is named, and has no standard errors"
    if any(
        np.isnan(np.array(theirs[part], dtype=float)).any()
        for part in theirs.keys() & {"posterior"}
    ):
        return "R gives NaN"
    if "CV = TRUE" in case.in_r:
        in_r = np.array(theirs["posterior"])
        sound = (in_r > 0).all(axis=1)
        if np.allclose(ours["posterior"][sound], in_r[sound], case.tolerance, 1e-9):
            return "R's CV=TRUE underflows on a distant row"
    if "glm(" in case.in_r and np.abs(theirs["table"]).max() > 1e12:
        return "R's glm diverges where discrim halves its step"
    numbers = {part: value for part, value in theirs.items() if part not in _TEXTS}
    if found[0] in _TEXTS and not difference(ours, numbers, case.tolerance):
        printed = [printed_numbers(side[found[0]]) for side in (ours, theirs)]
        if is_rounding(*printed):
            return "printed digits beyond the precision of the arithmetic"
    if found[0] in ("text", "scaling", "x") and "scaling" in ours:
        signs = np.sign(
            (ours["scaling"].to_numpy() * np.reshape(theirs["scaling"], ours["scaling"].shape)).sum(
                0
            )
        )
        flipped = ours | {
            "scaling": ours["scaling"] * signs,
            "x": ours["x"] * signs[: ours["x"].shape[1]],
        }
        if (signs < 0).any() and not difference(flipped, numbers, case.tolerance):
            return "the sign of a discriminant"
    return None


def outcome(case, r):
    r.assign("d", case.table)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            ours = case.compute()
        except DiscrimError as error:
            ours = error
    try:
        theirs = r(case.in_r)
    except RError as error:
        fault = next((name for text, name in _R_FAULTS.items() if text in str(error)), None)
        if fault is None:
            return "DISAGREE", f"R refuses: {error}"
        return "both refuse" if isinstance(ours, DiscrimError) else f"listed: {fault}", str(error)
    if isinstance(ours, DiscrimError):
        if "qda(" in case.in_r and "collinear" in str(ours):
            return "listed: qda refuses columns that are collinear to six digits", str(ours)
        return "DISAGREE", f"discrim refuses: {ours}"
    found = difference(ours, theirs, case.tolerance)
    if found is None:
        return "agree", ""
    warned = " ".join(str(warning.message) for warning in caught)
    listed = listed_difference(case, ours, theirs, found, warned)
    if not listed and "y ~ " in case.in_r and r(f"nearly_collinear({json.dumps(case.in_r)})"):
        listed = "nearly collinear columns keep fewer digits"
    return (f"listed: {listed}" if listed else "DISAGREE"), " ".join(found)


def main(count=2_000, first=0):
    r, tally = RSession(), Counter()
    r(_SHOWN)
    for seed in range(first, first + count):
        case = random_case(seed)
        verdict, detail = outcome(case, r)
        tally[verdict] += 1
        if verdict != "agree":
            print(f"case {seed}, {verdict}: {detail}\n  {case.in_r[:200]}", flush=True)
    print(r.versions())
    for verdict, cases in tally.most_common():
        print(f"{cases:>6} {verdict}")
    return "DISAGREE" in tally


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
