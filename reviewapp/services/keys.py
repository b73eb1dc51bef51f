"""Reviewers' keys, as they are stored: encrypted with the installation's secret."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac

from reviewapp.models import Reviewer


def encrypted(key: str) -> str:
    return _cipher(settings.SECRET_KEY).encrypt(key.encode()).decode()


def decrypted(stored: str, secret: str = "") -> str | None:
    """None if it was encrypted with another secret."""
    try:
        return _cipher(secret or settings.SECRET_KEY).decrypt(stored).decode()
    except InvalidToken:
        return None


def take_over(secret: str) -> None:
    """Make keys that were stored under that secret readable under ours."""
    for reviewer in Reviewer.objects.exclude(encrypted_key=""):
        if secret != settings.SECRET_KEY and (key := decrypted(reviewer.encrypted_key, secret)):
            reviewer.encrypted_key = encrypted(key)
            reviewer.save(update_fields=["encrypted_key"])


def _cipher(secret: str) -> Fernet:
    derived = salted_hmac("reviewer-keys", "", secret, algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(derived))
