"""litellm, loaded on first use and set up to contact no host but the reviewer's."""

import logging
import os
import threading
from functools import cache
from typing import Any

# litellm reads these as it is imported. Without them it fetches price lists from GitHub, and
# takes keys and addresses from whatever .env file it finds.
_OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",
}
_loading = threading.Lock()


def load_litellm() -> Any:
    """The import takes seconds and hundreds of megabytes, so only a model call pays for it."""
    with _loading:
        return _configured()


@cache
def _configured() -> Any:
    os.environ.update(_OFFLINE)
    import litellm

    litellm.disable_hf_tokenizer_download = True
    # Otherwise it prints advice on standard output, in the middle of `--format json`.
    litellm.suppress_debug_info = True
    litellm.turn_off_message_logging = True
    # Their debug lines hold whole prompts, and their errors hold whatever the server echoed.
    for name in ("LiteLLM", "openai._base_client"):
        logging.getLogger(name).disabled = True
    return litellm
