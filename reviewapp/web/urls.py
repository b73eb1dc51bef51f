"""Every address. Each subject's module lists its own."""

from django.urls import include, path

_SUBJECTS = (
    "decisions",
    "desk",
    "document_settings",
    "findings",
    "health",
    "home",
    "passes",
    "paste",
    "review",
    "reviewers",
    "shipping",
    "signing_in",
)
urlpatterns = [path("", include(f"reviewapp.web.{subject}")) for subject in _SUBJECTS]

handler400 = "reviewapp.web.errors.bad_request"
handler403 = "reviewapp.web.errors.forbidden"
handler404 = "reviewapp.web.errors.not_found"
handler500 = "reviewapp.web.errors.own_fault"
