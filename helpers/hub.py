"""Model files from the Hugging Face hub: pinned, and fetched only when they are not here yet."""

import warnings
from collections.abc import Sequence
from pathlib import Path

__all__ = ["model_folder"]


def model_folder(repo: str, revision: str, files: Sequence[str], *, remedy: str = "") -> Path:
    """The local folder that holds `files` of `repo` at the commit `revision`.

    Files that are already cached never touch the network. If one cannot be fetched, the
    OSError ends with `remedy`, which should tell the user what they can do instead.
    """
    from huggingface_hub import constants

    # The cache's layout is documented, and looking for ourselves spares a slow import.
    folder = Path(
        constants.HF_HUB_CACHE, f"models--{repo.replace('/', '--')}", "snapshots", revision
    )
    if all((folder / name).is_file() for name in files):
        return folder
    paths = [_download(repo, revision, name, remedy) for name in files]
    return paths[0].parents[files[0].count("/")]


def _download(repo: str, revision: str, name: str, remedy: str) -> Path:
    with warnings.catch_warnings():
        # In a notebook without ipywidgets, this import complains that its bars will be plain text.
        warnings.filterwarnings("ignore", message="IProgress not found")
        from huggingface_hub import hf_hub_download
    try:
        return Path(hf_hub_download(repo, name, revision=revision))
    except Exception as error:  # the hub's client passes on errors of several HTTP libraries
        raise OSError(
            f"the model {repo} is not cached, and its {name} could not be downloaded "
            f"({type(error).__name__}). Check your network and disk space. {remedy}".strip()
        ) from error
