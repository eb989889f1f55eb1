"""How far an answer can be trusted, or why there is none."""

import numpy as np

from ..applicability.similar import FEWEST_SIMILAR
from .answers import Answers, Said, say, say_plainly
from .voice import Voice

_FEW_PATIENTS = 100
_SPARSE = (
    f"The cohort has fewer than {FEWEST_SIMILAR} similar patients, "
    "so this rests more on the model than on experience."
)


def withheld(reason: str) -> str:
    return f"No number can be given. {reason}"


def few_patients(count: int) -> list[str]:
    sentence = f"These numbers rest on only {count} patients, so take them as a rough guide."
    return [sentence] if count < _FEW_PATIENTS else []


def about_unknowns(has_site: bool, has_gaps: bool) -> list[str]:
    sentences = {
        "For “Another site”, the numbers are averages over sites, and each interval allows for how "
        "sites differ. A site's own answer, and its benefit, can be much surer.": has_site,
        "Where something is marked as not known, the number is an average over what it could be. "
        "Knowing it may change the answer by more than the interval shows.": has_gaps,
    }
    return [sentence for sentence, applies in sentences.items() if applies]


def trust_sentences(voice: Voice, answers: Answers) -> dict[str, Said]:
    said = {
        "withheld": say(withheld, answers.reasons, when=~answers.answered),
        "similar": _similar_patients(answers),
        "sparse": say_plainly(_SPARSE, when=answers.sparse),
    }
    if voice.framing.treatment is not None:
        unmatched = answers.answered & np.isnan(answers.control[voice.focus])
        said["unmatched"] = say_plainly(voice.framing.unmatched, when=unmatched)
    if len(answers.rivals) == 2 and voice.disagreement is not None:
        said["rivals"] = _rivals(voice, answers, voice.disagreement)
    return said


def _similar_patients(answers: Answers) -> Said:
    counts = np.where(answers.similar < 100, answers.similar, answers.similar.round(-1))
    sentence = "The cohort has about {:,.0f} similar patients.".format
    return say(sentence, counts, when=answers.answered & ~answers.sparse)


def _rivals(voice: Voice, answers: Answers, disagreement: float) -> Said:
    """Two benefits disagree at half the distance at which two estimates do."""

    def sentence(on_estimate: bool, on_benefit: bool, line: float, curve: float) -> str:
        if on_estimate:
            return (
                f"The models disagree here: a straight line gives {voice.figure(line)}, "
                f"a flexible one {voice.figure(curve)}."
            )
        if on_benefit:
            return (
                "The models disagree on the difference that treatment makes here: a straight line "
                f"gives {line:+,g}, a flexible one {curve:+,g}."
            )
        return "A straight-line model and a flexible one agree here."

    estimates, benefits = (
        np.stack([rivals["linear"][voice.focus], rivals["spline"][voice.focus]])
        for rivals in (answers.rivals, answers.rival_benefits)
    )
    on_estimate = np.ptp(estimates, axis=0) > disagreement
    on_benefit = (np.ptp(benefits, axis=0) > disagreement / 2) & answers.compared(voice.focus)
    # Where they agree their figures are not said, and must not make the sentence a distinct one.
    figures = voice.rounded(np.select([on_estimate, on_benefit], [estimates, benefits]))
    return say(sentence, on_estimate, on_benefit, *figures, when=answers.answered)
