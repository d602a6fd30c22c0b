from uuid import UUID

from api.rest.parameters import Calling, Paging
from api.rest.routing import Routes
from application.ledger.use_cases import Upserted
from application.products import products
from application.products.products import NewProduct, ProductView
from projections.paging import Page

routes = Routes("Products", prefix="/v1/products")


@routes.write("", products.put_product, creates=True)
def put_product(call: Calling, body: NewProduct) -> Upserted:
    """Records a product, or newer rates for the one with this name."""
    return products.put_product(call, body)


@routes.read("", products.list_products)
def list_products(call: Calling, window: Paging) -> Page[ProductView]:
    """The products, with their defect rates."""
    return products.list_products(call, window)


@routes.read("/{product_id}", products.get_product, past=True)
def read_product(call: Calling, product_id: UUID) -> ProductView:
    """One product, with its defect rate."""
    return products.get_product(call, product_id)
