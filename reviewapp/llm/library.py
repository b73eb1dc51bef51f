"""litellm, loaded on first use and set up to contact no host but the reviewer's."""

import logging
import os
import threading
import warnings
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


def declare_free(model: str, provider: str) -> None:
    """To price an unlisted Ollama model litellm asks its server, outside the call's time limit."""
    entry = {"litellm_provider": provider, "mode": "chat"}
    prices = {"input_cost_per_token": 0.0, "output_cost_per_token": 0.0}
    load_litellm().model_cost.setdefault(model, entry | prices)


@cache
def _configured() -> Any:
    os.environ.update(_OFFLINE)
    # Remarks on litellm's own types, which would reach a writer's terminal on the first call.
    warnings.filterwarnings("ignore", ".*`ReadOnly` qualifier", UserWarning, "pydantic")
    import litellm

    litellm.disable_hf_tokenizer_download = True
    # Otherwise it prints advice on standard output, in the middle of `--format json`.
    litellm.suppress_debug_info = True
    litellm.turn_off_message_logging = True
    # Their debug lines hold whole prompts, and their errors hold whatever the server echoed.
    # A filter, because setting up logging again would switch a disabled logger back on.
    for name in ("LiteLLM", "openai._base_client"):
        logging.getLogger(name).addFilter(lambda _: False)
    return litellm
