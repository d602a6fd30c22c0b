from api.console.addresses import ROOT
from api.console.rendering import static_file
from api.console.routing import serve_console
from api.rest.routing import Routes

routes = Routes("Console", prefix="")

routes.router.add_api_route(ROOT + "/static/{name}", static_file, include_in_schema=False)
for path in (ROOT, ROOT + "/{rest:path}"):
    routes.router.add_api_route(path, serve_console, methods=["GET", "POST"], include_in_schema=False)
