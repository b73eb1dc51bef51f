"""Django's settings. Everything that can be changed comes from the environment."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from reviewapp import home
from reviewapp.core import limits

STET_HOME = home.data_folder()
STET_URL = os.environ.get("STET_URL", "").rstrip("/")
REDIS_URL = os.environ.get("REDIS_URL", "")
# How long a pass stays claimed by a worker that has stopped answering.
STET_LEASE_SECONDS = float(os.environ.get("STET_LEASE_SECONDS", "30"))

SECRET_KEY = home.secret_key(STET_HOME)
DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if STET_URL:
    ALLOWED_HOSTS.append(urlsplit(STET_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [STET_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = STET_URL.startswith("https://")
# Every app on localhost shares one cookie jar.
SESSION_COOKIE_NAME = "stet_session"
CSRF_COOKIE_NAME = "stet_csrf"
SESSION_COOKIE_AGE = 90 * 24 * 3600
CSRF_FAILURE_VIEW = "reviewapp.web.errors.expired_form"

DATABASES: dict[str, Any] = {
    "default": dj_database_url.parse(os.environ["DATABASE_URL"])
    if os.environ.get("DATABASE_URL")
    else {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": str(STET_HOME / "stet.sqlite3"),
        "OPTIONS": {
            # A transaction that starts as a read and then writes fails at once when another
            # process is writing. One that starts as a write waits its turn.
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL",
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "reviewapp",
]
AUTH_USER_MODEL = "reviewapp.User"
LOGIN_URL = "sign-in"

ROOT_URLCONF = "reviewapp.web.urls"
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "reviewapp.web.middleware.content_security_policy",
]
# Pasted text may be as large as a file, and a form's encoding can triple it.
DATA_UPLOAD_MAX_MEMORY_SIZE = 3 * limits.FILE_BYTES

# A wheel has these folders inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
                "reviewapp.web.lookup.abilities",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

USE_I18N = False
USE_TZ = True
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
