"""What a file holds beyond the text that was read, said alike for every format."""

from collections import Counter
from dataclasses import dataclass, field

from reviewapp.core.wording import counted


@dataclass
class Omitted:
    unread: Counter[str] = field(default_factory=Counter)
    """By a writer's name for the thing: "picture", "equation"."""
    hidden: bool = False
    faint: bool = False
    struck: bool = False
    tracked: bool = False
    comments: int = 0
    margins: bool = False
    navigation: bool = False

    def told(self) -> tuple[str, ...]:
        unread = ", ".join(counted(count, noun) for noun, count in sorted(self.unread.items()))
        notes = {
            f"Not read: {unread}.": unread,
            "Tracked changes were read as if accepted.": self.tracked,
            "This file has hidden text, which was left out. Anyone you send the file to can "
            "still reveal it.": self.hidden,
            "Some text is white or too small to see. It was read like the rest.": self.faint,
            "Some text is struck through. It was read like the rest.": self.struck,
            f"Left out: {counted(self.comments, 'comment')}.": self.comments,
            "Page headers and footers were left out.": self.margins,
            "The web page's menus and buttons were left out.": self.navigation,
        }
        return tuple(note for note, applies in notes.items() if applies)
