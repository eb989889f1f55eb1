"""Charts as they stand in the report."""

from plotly.graph_objects import Figure

HALF_WIDTH = 325
FULL_WIDTH = 660


def drawn(figure: Figure, width: int = HALF_WIDTH) -> str:
    figure.update_layout(width=width, font={"size": 11, "family": "sans-serif"})
    figure.update_xaxes(exponentformat="none")
    config = {"staticPlot": True, "showSendToCloud": False}
    return figure.to_html(config=config, include_plotlyjs=False, full_html=False)
