import re


class Outline:
    def __init__(self, text: str) -> None:
        self.text = text

    def address(self, offset: int) -> str:
        headings = re.finditer(r"^#+ (.*)", self.text, re.M)
        return ["", *(each[1] for each in headings if each.start() <= offset)][-1]
