"""Every number that shapes a signature. Changing a default calls for a new `SIGNATURE_VERSION`."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Weights:
    share_exponent: float = 0.2
    """A channel weighs its share of the page to this power: being there matters more than size."""

    share_cap: float = 0.3
    """The wrappers around a whole page are the same all over a site, so no share counts as more than this."""

    boilerplate: float = 0.15
    """Menus and footers are the same all over a site, and would hide what tells its templates apart."""

    boilerplate_duration: float = 0.3
    """How long an element of boilerplate lasts, so that a huge menu does not squeeze the content."""

    boilerplate_limit: float = 0.5
    """Whatever its name, a subtree with this share of the elements is the page itself (`div.has-sidebar`)."""

    prose: float = 0.5
    """Paragraphs, emphasis and links with no class are chosen by the page's author, not by its template."""

    named_share: float = 0.25
    """With fewer of its channels named than this, a template is made of plain tags: prose is damped less."""

    path_steps: int = 8
    """An element with no name is known by this many ancestors at most, or up to one that has a name."""

    xml_path_steps: int = 1
    """XML tags are names already; the parent's tells apart formats that use the same ones differently."""

    sibling_ids: int = 8
    """More siblings with ids than this are records, whose ids are data and no part of the template."""

    rhythm: float = 0.4
    """The frequencies above zero tell a part that comes once from one that recurs all along the page."""


DEFAULT_WEIGHTS = Weights()
