"""The catalogue of products, with their defect rates."""

from domain.actors import Stamp
from domain.events import Entry, Event, Source
from domain.model import Code, Model, Personal
from domain.money import Number, plain
from domain.streams import Stream


class ProductFacts(Model):
    name: Code
    defect_rate_percent: Number | None = None
    industry_average_percent: Number | None = None
    note: Personal | None = None


class ProductRecorded(ProductFacts, Event, name="product.recorded"):
    """The first facts about a product, or newer ones that replace them."""

    source: Source | None = None

    def describe(self) -> str:
        rate = self.defect_rate_percent
        return f"Product {self.name} recorded" + ("" if rate is None else f", defect rate {plain(rate)}%")


class Product(Stream, kind="product"):
    @property
    def latest(self) -> Entry[ProductRecorded]:
        return self.entries(ProductRecorded)[-1]

    @property
    def facts(self) -> ProductRecorded:
        return self.latest.event

    def revise(self, update: ProductFacts, source: Source | None, by: Stamp) -> None:
        """A fact that `update` leaves out keeps its value, and the name keeps its first spelling."""
        revised = self.facts.model_copy(update=update.model_dump(exclude_none=True, exclude={"name"}))
        if revised != self.facts:
            self.record(revised.model_copy(update={"source": source}), by)
