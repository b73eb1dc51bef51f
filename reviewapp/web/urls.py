"""Every address. Each subject's module lists its own, as `urlpatterns`."""

from importlib import import_module
from pkgutil import iter_modules

from django.urls import include, path

from reviewapp import web

_names = (each.name for each in iter_modules(web.__path__, "reviewapp.web."))
_modules = (import_module(name) for name in _names if name != __name__)
urlpatterns = [path("", include(each)) for each in _modules if hasattr(each, "urlpatterns")]

handler400 = "reviewapp.web.errors.bad_request"
handler403 = "reviewapp.web.errors.forbidden"
handler404 = "reviewapp.web.errors.not_found"
handler500 = "reviewapp.web.errors.own_fault"
