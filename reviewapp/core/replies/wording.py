"""The words reviewers use in place of the ones they were asked for."""

import re

from reviewapp.core.vocabulary import Severity


def _words(spaced: str) -> list[str]:
    return spaced.split()


# Keys are compared as `key_name` gives them, and are listed in order of preference.
FINDINGS = _words(
    "findings issues problems errors defects concerns weaknesses comments results items "
    "befunde probleme constats problèmes hallazgos problemas"
)
SEVERITY = _words("severity level priority impact importance schweregrad gravité severidad")
TITLE = _words("title headline name issue problem finding summary titel titre título")
WHY = _words(
    "why whyitmatters explanation reason reasoning rationale description detail details "
    "message comment problem issue begründung warum pourquoi explication motivo explicación"
)
QUOTES = _words(
    "quotes quote quotation quotations excerpt excerpts passage passages snippet snippets "
    "evidence original quotedtext zitate zitat citations citation citas cita"
)
FIX = ["fix", "suggestedfix", "suggestion", "recommendation", "replacement", "correction"]
SHIP = ["ship", "shipit", "ready", "readytoship", "approved", "approve", "verdict", "decision"]

_SEVERITY_WORDS = {
    Severity.BLOCKER: "blocker blocking critical fatal severe showstopper p0 kritisch bloquant "
    "critique bloqueante crítico crítica",
    Severity.MAJOR: "major high serious significant important medium moderate p1 p2 schwer hoch "
    "mittel majeur majeure grave mayor alta",
    Severity.MINOR: "minor low small nonblocking noncritical p3 gering niedrig mineur mineure "
    "menor leve baja",
    Severity.POLISH: "polish nit nitpick style stylistic cosmetic trivial suggestion optional "
    "info p4 stil estilo",
}
_SEVERITIES = {word: level for level, words in _SEVERITY_WORDS.items() for word in words.split()}
_YES = _words("true yes y ship shipit ready approve approved pass met ja oui sí")
_NO = _words(
    "false no n noship dontship donotship notready hold reject rejected revise fail unmet "
    "notmet needsrevision needswork partial partly partially partiallymet nein non"
)


def key_name(key: str) -> str:
    return re.sub(r"[\W_]+", "", key.casefold())


def severity_named(label: str) -> Severity | None:
    """The severity that a label consists of, as in "Major" or "Critical issues"."""
    name = re.sub(r"(?:issue|finding|problem|error|severity|priority)s?$", "", key_name(label))
    return _SEVERITIES.get(name) or _SEVERITIES.get(name.removesuffix("s"))


def severity_in(value: str) -> Severity | None:
    """The worst severity that a field mentions, so that "minor/major" is not rounded down."""
    named = [level for word in re.findall(r"\w+", value) if (level := severity_named(word))]
    return severity_named(value) or max(named, key=lambda level: level.rank, default=None)


def yes_or_no(value: object) -> bool | None:
    if isinstance(value, int):
        return bool(value)
    name = key_name(value) if isinstance(value, str) else ""
    return True if name in _YES else False if name in _NO else None
