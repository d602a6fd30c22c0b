"""The catalogue of products."""

from uuid import UUID

from pydantic import ConfigDict
from sqlalchemy import select

from application.ledger.callers import CASEWORKERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Outcome, Upserted, View, command, query
from application.readers.rows import ProductRow
from domain.events import Source
from domain.products import Product, ProductFacts, ProductRecorded
from projections.indexes.fingerprints import products, products_named
from projections.paging import Page, Window


class NewProduct(ProductRow):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"name": "PV-40", "defect_rate_percent": "6.5", "industry_average_percent": "2.5"}]
        }
    )


class ProductView(ProductFacts, View):
    id: UUID
    version: int


def record_product(tx: Transaction, row: ProductRow, source: Source | None = None) -> tuple[Product, Outcome]:
    facts, before = ProductFacts(**row.model_dump(include=set(ProductFacts.model_fields))), tx.position
    if known := tx.get_many(Product, products_named(tx.db, [row.name])):
        known[0].revise(facts, source, tx.by)
        tx.save(known[0])
        return known[0], "updated" if tx.position > before else "unchanged"
    product = Product.start(ProductRecorded(**facts.model_dump(), source=source), tx.by)
    tx.save(product)
    return product, "created"


@command(*CASEWORKERS)
def put_product(tx: Transaction, row: NewProduct) -> Upserted:
    for known in tx.get_many(Product, products_named(tx.db, [row.name])):
        tx.about(known)
    product, outcome = record_product(tx, row)
    return Upserted(id=tx.about(product).id, outcome=outcome)


@query(*READERS)
def get_product(ledger: Reading, product_id: UUID) -> ProductView:
    return _view(ledger.get(Product, product_id))


@query(*READERS)
def list_products(ledger: Reading, window: Window) -> Page[ProductView]:
    rows, cursor = window.of_rows(ledger.db, select(products.c.id), products.c.position)
    return Page(items=[_view(p) for p in ledger.get_many(Product, (row.id for row in rows))], next=cursor)


def _view(product: Product) -> ProductView:
    return ProductView(**product.facts.model_dump(exclude={"source"}), id=product.id, version=product.version)
