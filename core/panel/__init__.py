"""The Patient panel's HTML, CSS and JavaScript, which the dashboard and the calculator share."""

from pathlib import Path

FOLDER = Path(__file__).parent


def source(*folders: Path) -> dict[str, str]:
    """The panel's files of each kind, and then those of the folders, joined in name order."""
    return {
        kind: "\n".join(
            path.read_text("utf-8")
            for folder in (FOLDER, *folders)
            for path in sorted(folder.glob(f"*.{kind}"))
        )
        for kind in ("html", "css", "js")
    }
