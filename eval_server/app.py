"""The ASGI application: the middleware, the API's routes, the static files and the Gradio pages."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import gradio as gr
from fastapi import APIRouter, FastAPI
from fastapi.staticfiles import StaticFiles

from eval_server.api.cache import ResponseCache
from eval_server.api.error_handler import ERROR_RESPONSES, HANDLED_ERRORS, handle_error
from eval_server.api.middleware import RequestValidationMiddleware
from eval_server.api.policy import check_routes_have_policies
from eval_server.api.routes import admin, data, demo, health, leaderboard, openapi, sessions, submissions
from eval_server.service import Service
from eval_server.ui.blocks import create_blocks
from eval_server.ui.rendering import STATIC_DIRECTORY

ROUTERS = (
    submissions.router,
    leaderboard.router,
    data.router,
    demo.router,
    sessions.router,
    admin.router,
    health.router,
    openapi.router,
)


def create_app(service: Service, routers: Sequence[APIRouter] = ROUTERS) -> FastAPI:
    """Return an application that serves `routers` and the pages, and that runs `service` during its lifespan."""

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        with service.run_background_threads():
            yield

    # `openapi_url=None` also disables FastAPI's documentation pages, which load scripts from other sites.
    app = FastAPI(title="DPD-300 leaderboard", lifespan=lifespan, openapi_url=None, responses=ERROR_RESPONSES)
    app.state.service = service
    app.state.response_cache = ResponseCache(service.leaderboard.get_version)
    app.add_middleware(RequestValidationMiddleware, is_public=service.settings.is_public)
    for error_type in HANDLED_ERRORS:
        app.add_exception_handler(error_type, handle_error)
    for router in routers:
        app.include_router(router)
    check_routes_have_policies(app)

    # These two mounts are public. The Data tab checks the permission to view photos itself.
    app.mount("/files", StaticFiles(directory=STATIC_DIRECTORY))
    gr.mount_gradio_app(
        app,
        create_blocks(service),
        "/",
        footer_links=[],
        run_history=False,
        blocked_paths=[str(service.workspace.private_root)],
        show_error=False,
        max_file_size=1,
        ssr_mode=False,
        enable_monitoring=False,
        mcp_server=False,
        head='<link rel="stylesheet" href="/files/pages.css">',
    )
    return app
