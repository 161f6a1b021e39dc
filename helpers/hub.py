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
    for name in files:
        if not (folder / name).is_file():
            folder = _download(repo, revision, name, remedy).parents[name.count("/")]
    return folder


def _download(repo: str, revision: str, name: str, remedy: str) -> Path:
    with warnings.catch_warnings():
        # In a notebook without ipywidgets, this import complains that its bars will be plain text.
        warnings.filterwarnings("ignore", message="IProgress not found")
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    try:
        # Without a network this fails at once, where the download would retry for half a minute.
        get_hf_file_metadata(hf_hub_url(repo, name, revision=revision), timeout=60)
        return Path(hf_hub_download(repo, name, revision=revision))
    except Exception as error:  # the hub's client passes on errors of several HTTP libraries
        raise OSError(
            f"the model {repo} is not cached, and its {name} could not be downloaded "
            f"({type(error).__name__}). Check your network and disk space. {remedy}".strip()
        ) from error
