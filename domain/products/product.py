from domain.actors import Stamp
from domain.events import Entry, Source
from domain.products.events import ProductFacts, ProductRecorded
from domain.streams import Stream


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
