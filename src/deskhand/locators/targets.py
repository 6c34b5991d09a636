"""What is aimed at, and what it should lead to."""

from dataclasses import dataclass

from deskhand.core.geometry import Point, Rect
from deskhand.locators.pictures import Picture
from deskhand.screen.queries import Query


@dataclass(frozen=True)
class Target(Query):
    """A query, and what else can identify a thing. docs/routine-format.md says what each field means."""

    neighbours: tuple[str, ...] = ()
    image: Picture | None = None
    at: Rect | None = None
    offset: Point | None = None
    tooltip: str = ""

    @property
    def around(self) -> tuple[str, ...]:
        """The words of which one must be on the screen: its own, or those that its learned picture keeps."""
        legend = self.image.legend if self.image else None
        return self.neighbours or (legend.around if legend and legend.naming == self.naming else ())

    @property
    def is_whole(self) -> bool:
        """A learned target has a `*` wherever more words followed. Without one, "1041 (copy)" is another thing."""
        return bool(self.image and self.image.legend)

    @property
    def needs_ocr(self) -> bool:
        return any(self.naming) or bool(self.kind or self.within)

    def __str__(self) -> str:
        if self.text:
            name = f'"{self.text}"'
        elif self.label:
            name = f'the {self.kind or "field"} "{self.label}"'
        elif self.tooltip:
            name = f'the icon "{self.tooltip}"'
        else:
            name = f"the image {self.image.name}".strip() if self.image and not self.kind else f"the {self.kind}"
        if self.offset and not self.label:
            name = f"a place {'beside' if self.text else 'on'} {name}"
        name += f' in the row "{self.row}"' if self.row else f' near "{self.near}"' if self.near else ""
        return name + (f' within "{self.within}"' if self.within else "")


@dataclass(frozen=True)
class Expect:
    """All of these must come true."""

    text: tuple[str, ...] = ()
    line: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    image: Picture | None = None
    change: bool = False
    checked: bool | None = None
    typed: bool | None = None
    value: str | None = None
    """What the field shows, where it reformats what is typed."""

    @property
    def words(self) -> tuple[str, ...]:
        return *self.text, *self.line, *self.gone, *self.order
