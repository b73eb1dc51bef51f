"""OpenID Connect. Nothing of allauth is imported unless a provider is set."""

from django.conf import settings

if settings.STET_OIDC_NAME:
    from reviewapp.web.oidc.views import urlpatterns as urlpatterns
