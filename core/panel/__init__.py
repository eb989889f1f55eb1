"""The Patient panel's HTML, CSS and JavaScript, which the dashboard and the calculator share."""

from pathlib import Path

FOLDER = Path(__file__).parent


def source(*paths: Path) -> dict[str, str]:
    """The HTML, CSS and JavaScript of these files and folders, each folder's in name order."""
    files = [
        file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])
    ]
    return {
        kind: "\n".join(file.read_text("utf-8") for file in files if file.suffix == f".{kind}")
        for kind in ("html", "css", "js")
    }
