"""The bus protocol as an AsyncAPI 3.0 document. Run as a module, it prints docs/asyncapi.json."""

import json
from importlib import import_module
from importlib.metadata import version
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue, models_json_schema
from pydantic_core import CoreSchema

from emlin.contracts.base import Model
from emlin.contracts.registry import all_calls
from emlin.contracts.requests import Channel, Request, request_subject
from emlin.platform.plugins import plugins

Document = dict[str, Any]

_PLAYER = {"player": "The user name in your credential."}
_DESCRIPTION = (
    "What a bot may send to emlin over NATS, and what it gets back. Connect with inbox.{player} as the inbox prefix."
    " Replies and events may gain fields and types in later releases, so ignore those that you do not know."
)


class _Draft7(GenerateJsonSchema):
    """Writes schemas in JSON Schema draft 7, which AsyncAPI uses, where pydantic would use 2020-12."""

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


def document() -> Document:
    calls = all_calls()
    pushed: dict[str, Channel] = {}
    for _, plugin in plugins():
        if plugin.calls:
            pushed |= getattr(import_module(plugin.calls.partition(":")[0]), "CHANNELS", {})
    sent = [model for call in calls.values() for model in (call.reply, call.request.refusal_model)]
    sent += [model for channel in pushed.values() for model in (*channel.messages.values(), channel.envelope) if model]
    models: list[tuple[type[Model], JsonSchemaMode]] = [(call.request, "validation") for call in calls.values()]
    models += [(model, "serialization") for model in sent]
    references, schemas = models_json_schema(
        models, ref_template="#/components/schemas/{model}", schema_generator=_Draft7
    )

    def message(model: type[Model], name: str = "", envelope: type[Model] | None = None) -> Document:
        payload = references[model, "validation" if issubclass(model, Request) else "serialization"]
        if envelope:
            fields = {"type": {"const": name}, "data": payload}
            payload = {"allOf": [references[envelope, "serialization"], {"properties": fields}]}
        return {"payload": payload}

    channels: Document = {}
    operations: Document = {}
    for name, channel in sorted(pushed.items()):
        messages = {kind: message(model, kind, channel.envelope) for kind, model in channel.messages.items()}
        channels[name] = _address(channel.subject, **channel.parameters) | {"messages": messages}
        operations[name] = {"action": "receive", "summary": channel.summary, "channel": _channel(name)}
    for name, call in sorted(calls.items()):
        asking, answering = (f"{name.replace('.', '-')}{suffix}" for suffix in ("", "-reply"))
        channels[asking] = _address(request_subject("{player}", name)) | {
            "messages": {"request": message(call.request)}
        }
        channels[answering] = {
            "address": None,
            "description": "The request's reply subject, which must lie under your inbox prefix.",
            "messages": {"reply": message(call.reply), "refusal": message(call.request.refusal_model)},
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


def _address(subject: str, **parameters: str) -> Document:
    described = (_PLAYER if "{player}" in subject else {}) | parameters
    return {"address": subject, "parameters": {name: {"description": text} for name, text in described.items()}}


def _channel(name: str) -> Document:
    return {"$ref": f"#/channels/{name}"}


if __name__ == "__main__":
    print(json.dumps(document(), indent=1))
