"""The headings and captions around a patient's sentences, on the screen and in the handout."""

from ..cohort.variable import Variable
from .voice import Voice


def captions(
    voice: Voice, mapped: Variable | None, source: str, patients: int, origin: str
) -> dict[str, str]:
    """`mapped` is the predictor that the second chart runs along."""
    target_unit = f" ({voice.target_unit.strip()})" if voice.target_unit else ""
    by_mapped = f"The same by {mapped.title}." if mapped else ""
    measure = voice.measure_by("by then")
    return {
        "title": "What to expect" + (" from treatment" if voice.framing.treatment else ""),
        "fictional": "Demonstration only: the patients behind these numbers are fictional.",
        "icons": "Of 100 patients like this",
        "difference": "What difference does treatment make?",
        "trust": "How sure is this?",
        "measure": measure,
        "against": f"Against {voice.framing.control}" if voice.framing.treatment else "",
        "curve": f"{measure}, with its 95% interval",
        "course": f"{voice.measure_by('over time')}, with 95% intervals",
        "shift": f"{voice.variable.title}: how many of 100 patients like this have each grade",
        "map": f"{by_mapped} Blank: no such patients were studied.",
        "along": f"{measure}, by {mapped.title}" if mapped else "",
        "goal": f"Find the lowest dose for a target{target_unit}",
        "none": "No number",
        "source": f"Source: {patients:,} patients in {source}. {origin}".strip(),
    }
