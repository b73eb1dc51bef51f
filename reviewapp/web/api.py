"""Where the API is mounted. It shares nothing else with the browser's pages."""

from django.urls import include, path

urlpatterns = [path("api/v1/", include("reviewapp.api.urls"))]
