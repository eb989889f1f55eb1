"""How should a score that lives between two bounds be modelled?"""

from pages.bounded import advice, explorer, score_choice
from pages.shared.text import say
from pages.shared.visit import Visit, current_visit
from pages.shared.widgets import tabs


def show(visit: Visit) -> None:
    say(
        "Scores and proportions stop at a lowest value a and a highest value b, and an ordinary "
        "regression does not. See how three common tricks behave, and what suits your own score."
    )
    score = score_choice.choose(visit.analysis)
    sections = {
        "Beta prior": lambda: explorer.beta_prior(score),
        "ε-logit": lambda: explorer.epsilon_logit(score),
        "Clipping": lambda: explorer.clipping(score),
        "Which should I use?": lambda: advice.show(score),
    }
    tabs(sections, "bounded-tab")


show(current_visit())
