"""The bus protocol as an AsyncAPI 3.0 document. Run as a module, it prints docs/asyncapi.json."""

import json
from importlib.metadata import version
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue, models_json_schema
from pydantic_core import CoreSchema

from emlin.contracts import pause
from emlin.contracts.base import Event, Model, PublicEvent
from emlin.contracts.patterns import game, host, venue
from emlin.contracts.patterns.dealing import OfferAnswered
from emlin.contracts.patterns.requests import FeedItem
from emlin.contracts.quadrature.remote import QuadratureCall, calls_subject
from emlin.contracts.registry import all_calls, all_events
from emlin.contracts.requests import Refusal, Request, inbox_prefix, request_subject

Document = dict[str, Any]

_PLAYER = {"player": {"description": "The user name in your credential."}}
_ARENA_MODULES = {module.__name__ for module in (game, host, pause, venue)}
_DESCRIPTION = (
    "What a bot may send to emlin over NATS, and what it gets back. Connect with inbox.{player} as the inbox prefix."
    " Replies and events may gain fields and types in later releases, so ignore those that you do not know."
)


class _Draft7(GenerateJsonSchema):
    """AsyncAPI's schemas are of JSON Schema draft 7, and pydantic's of 2020-12."""

    def tuple_schema(self, schema: Any) -> JsonSchemaValue:
        described = super().tuple_schema(schema)
        return {"items" if name == "prefixItems" else name: value for name, value in described.items()}

    def tagged_union_schema(self, schema: Any) -> JsonSchemaValue:
        return {name: value for name, value in super().tagged_union_schema(schema).items() if name != "discriminator"}

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        described = super().model_schema(schema)
        if not issubclass(schema["cls"], Request):  # A client that is generated from this must let it grow.
            described.pop("additionalProperties", None)
        return described

    def field_title_should_be_set(self, schema: CoreSchema | Any) -> bool:
        return False


def public_events() -> list[type[Event]]:
    """An arena's, without the classes that only others are made from."""
    kinds = [kind for _, kind in sorted(all_events().items()) if issubclass(kind, PublicEvent)]
    return [kind for kind in kinds if kind.__module__ in _ARENA_MODULES and not kind.__subclasses__()]


def document() -> Document:
    events: list[type[Event]] = [*public_events(), OfferAnswered]
    sent: list[type[Model]] = [
        Refusal,
        FeedItem,
        QuadratureCall,
        *events,
        *(call.reply for call in all_calls().values()),
    ]
    models: list[tuple[type[Model], JsonSchemaMode]] = [(call.request, "validation") for call in all_calls().values()]
    models += [(model, "serialization") for model in sent]
    references, schemas = models_json_schema(
        models, ref_template="#/components/schemas/{model}", schema_generator=_Draft7
    )

    def payload(model: type[Model]) -> Document:
        return references[model, "validation" if issubclass(model, Request) else "serialization"]

    def item(kind: type[Event]) -> Document:
        fields = {"type": {"const": kind.__name__}, "data": payload(kind)}
        return {"payload": {"allOf": [payload(FeedItem), {"properties": fields}]}}

    channels: Document = {
        "public-events": {
            "address": "pub.{arena}.{type}",
            "parameters": {"arena": {"description": "The arena's name."}, "type": {"description": "The event's type."}},
            "messages": {kind.__name__: item(kind) for kind in public_events()},
        },
        "private-events": {
            "address": inbox_prefix("{player}") + ".events",
            "parameters": _PLAYER,
            "messages": {OfferAnswered.__name__: item(OfferAnswered)},
        },
    }
    hint = "As they happen. One can be missed or repeated; the feed request is exact."
    operations: Document = {
        name: {"action": "receive", "summary": hint, "channel": _channel(name)} for name in channels
    }
    channels["quadrature-calls"] = {
        "address": calls_subject("{player}"),
        "parameters": _PLAYER,
        "messages": {"call": {"payload": payload(QuadratureCall)}},
    }
    operations["quadrature-calls"] = {
        "action": "receive",
        "summary": "A call in a Quadrature game. Publish quadrature.answer with its id.",
        "channel": _channel("quadrature-calls"),
    }
    for name, call in all_calls().items():
        asking, answering = (f"{name.replace('.', '-')}{suffix}" for suffix in ("", "-reply"))
        channels[asking] = {
            "address": request_subject("{player}", name),
            "parameters": _PLAYER,
            "messages": {"request": {"payload": payload(call.request)}},
        }
        channels[answering] = {
            "address": None,
            "description": "The request's reply subject, which must lie under your inbox prefix.",
            "messages": {"reply": {"payload": payload(call.reply)}, "refusal": {"payload": payload(Refusal)}},
        }
        operations[asking] = {
            "action": "send",
            "summary": call.summary,
            "channel": _channel(asking),
            "reply": {"channel": _channel(answering)},
        }
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "emlin's bus protocol", "version": version("emlin"), "description": _DESCRIPTION},
        "defaultContentType": "application/json",
        "servers": {
            "local": {"host": "127.0.0.1:4222", "protocol": "nats", "security": [{"type": "userPassword"}]},
        },
        "channels": channels,
        "operations": operations,
        "components": {"schemas": schemas["$defs"]},
    }


def _channel(name: str) -> Document:
    return {"$ref": f"#/channels/{name}"}


if __name__ == "__main__":
    print(json.dumps(document(), indent=1))
