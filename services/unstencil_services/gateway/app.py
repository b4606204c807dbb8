"""The Flask application."""

from __future__ import annotations

from apiflask import APIFlask
from flask import Flask

from unstencil.store.database import Store
from unstencil_services.gateway import access
from unstencil_services.gateway.context import Gateway
from unstencil_services.runtime.queue import Dispatcher
from unstencil_services.runtime.settings import Settings


def create_app(settings: Settings, store: Store, dispatcher: Dispatcher, *, any_host: bool = False) -> Flask:
    app = APIFlask(__name__)
    Gateway(settings, store, dispatcher, any_host).install(app)
    app.before_request(access.check)
    return app
