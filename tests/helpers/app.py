"""The application in this process, without its background threads. It starts quickly, and scores nothing."""

from contextlib import closing, contextmanager

from starlette.testclient import TestClient

from dpd300.workspace import Workspace
from eval_server.app import ROUTERS, create_app
from eval_server.service import Service
from eval_server.settings import Settings
from tests.helpers.server import ApiRequests, make_auth_headers


class AppClient(ApiRequests, TestClient):
    def __init__(self, service, routers):
        super().__init__(create_app(service, routers), base_url="http://127.0.0.1", follow_redirects=False)
        self.service, self.home = service, service.workspace.home
        self.organiser_key = service.authorizer.local_organiser_key

    def post_admin_action(self, action, **arguments):
        return self.post(f"/api/admin/{action}", json=arguments, headers=make_auth_headers(self.organiser_key))


@contextmanager
def open_app(home, routers=ROUTERS, **settings):
    """Yield a client of an application with `routers` and the fields `settings`, on the workspace `home`."""
    with closing(Service(Workspace.resolve(home), Settings(baseline_names=[], **settings))) as service:
        yield AppClient(service, routers)
