from domain.events import Event, Source
from domain.model import Code, Model, Personal
from domain.money import Number, plain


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
