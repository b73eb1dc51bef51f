"""The lead's view: the register of sign-offs, and the team's charts."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from reviewapp.core.verdict import Decision
from reviewapp.models import Member, Role, Team
from reviewapp.queries import register, team_figures
from reviewapp.services import reports
from reviewapp.web import lookup
from reviewapp.web.downloads import attachment

_VERDICTS = [("", "Any"), *((each.value, each.label) for each in Decision)]


class _Asked(forms.Form):
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))
    person = forms.ModelChoiceField(
        Member.objects.none(), label="Signed by", empty_label="Anyone", required=False
    )
    verdict = forms.ChoiceField(choices=_VERDICTS, required=False)
    before = forms.IntegerField(min_value=1, required=False, widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest, team: Team) -> None:
        super().__init__(request.GET)
        person = self.fields["person"]
        assert isinstance(person, forms.ModelChoiceField)
        person.queryset = team.members.select_related("user").order_by("user__name")

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            self.add_error("until", "This is before the first date. Swap them.")

    @property
    def filters(self) -> register.Filters:
        given = self.cleaned_data
        person = given["person"].pk if given["person"] else None
        return register.Filters(given["since"], given["until"], person, given["verdict"])


def _lead(request: HttpRequest) -> Member:
    actor = lookup.member(request)
    lookup.require(actor, Role.APPROVER)
    return actor


@require_safe
def sign_offs(request: HttpRequest, as_csv: bool = False) -> HttpResponse:
    actor = _lead(request)
    asked = _Asked(request, actor.team)
    if not asked.is_valid():
        return render(request, "register/register.html", {"asked": asked}, status=422)
    if as_csv:
        exported = reports.export_register(asked.filters, actor=actor)
        return attachment(exported.content, exported.content_type, exported.filename)
    context = {
        "asked": asked,
        "page": register.page(actor.team, asked.filters, asked.cleaned_data["before"]),
        "is_filtered": asked.filters != register.Filters(),
    }
    return render(request, "register/register.html", context)


@require_safe
def charts(request: HttpRequest) -> HttpResponse:
    context = {"figures": team_figures.figures(_lead(request).team), "enough": team_figures.ENOUGH}
    return render(request, "register/charts.html", context)


urlpatterns = [
    path("register/", sign_offs, name="register"),
    path("register.csv", sign_offs, {"as_csv": True}, name="register-csv"),
    path("register/charts/", charts, name="team-charts"),
]
