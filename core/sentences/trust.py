"""How far an answer can be trusted, or why there is none."""

import numpy as np

from ..applicability.support import FEWEST_SIMILAR
from .answers import Answers, Said, say, say_plainly
from .voice import Voice

_SPARSE = (
    f"The cohort has fewer than {FEWEST_SIMILAR} similar patients, "
    "so this rests more on the model than on experience."
)


def withheld(reason: str) -> str:
    return f"No number can be given. {reason}"


def trust_sentences(voice: Voice, answers: Answers) -> dict[str, Said]:
    said = {
        "withheld": say(withheld, answers.reasons, when=~answers.answered),
        "similar": _similar_patients(voice, answers),
        "sparse": say_plainly(_SPARSE, when=answers.sparse),
    }
    if voice.framing.treatment is not None:
        unmatched = answers.answered & np.isnan(answers.control[voice.focus])
        said["unmatched"] = say_plainly(voice.framing.unmatched, when=unmatched)
    if len(answers.rivals) == 2 and voice.disagreement is not None:
        said["rivals"] = _rivals(voice, answers, voice.disagreement)
    return said


def _similar_patients(voice: Voice, answers: Answers) -> Said:
    def sentence(count: float, mean: float) -> str:
        opening = f"The cohort has about {count:,.0f} similar patients"
        fared = voice.how_similar_patients_fared(mean)
        return f"{opening}; {fared}." if fared else f"{opening}."

    counts = np.where(answers.similar < 100, answers.similar, answers.similar.round(-1))
    means = voice.rounded(answers.similar_outcomes[voice.focus])
    return say(sentence, counts, means, when=answers.answered & ~answers.sparse)


def _rivals(voice: Voice, answers: Answers, disagreement: float) -> Said:
    def sentence(disagree: bool, line: float, curve: float) -> str:
        if not disagree:
            return "A straight-line model and a flexible one agree here."
        return (
            f"The models disagree here: a straight line gives {voice.figure(line)}, "
            f"a flexible one {voice.figure(curve)}."
        )

    line = answers.rivals["linear"][voice.focus]
    curve = answers.rivals["spline"][voice.focus]
    disagree = np.abs(line - curve) > disagreement
    # Where they agree their figures are not said, and must not make the sentence a distinct one.
    figures = [np.where(disagree, voice.rounded(values), 0) for values in (line, curve)]
    return say(sentence, disagree, *figures, when=answers.answered)
