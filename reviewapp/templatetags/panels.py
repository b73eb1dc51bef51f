"""What the desk and its cards show of second opinions."""

from typing import cast

from django import template
from django.template import Context

from reviewapp.core.unseen import FLOOR
from reviewapp.queries import controls, opinions
from reviewapp.queries.desk import Desk
from reviewapp.queries.ledger import Entry

register = template.Library()


@register.simple_tag(takes_context=True)
def tier_of(context: Context, entry: Entry, desk: Desk) -> opinions.Tiered | None:
    # The outermost scope lasts for the whole page, so the panels are worked out once for all cards.
    page = cast(dict[str, opinions.Panels], context.render_context.dicts[0])
    if "panels" not in page:
        page["panels"] = opinions.Panels(desk.passes)
    return page["panels"].tier_of(entry)


@register.simple_tag
def second_opinions(desk: Desk) -> dict[str, object]:
    return {
        "left": opinions.how_much_is_left(desk),
        "floor": FLOOR,
        "controls": [each for each in controls.controls(desk) if each.waiting],
    }
