"""Descriptions of the public surface. The recorder takes them of a release, and the tests of the present code."""

import inspect
import json
import shlex
import ssl
from html.parser import HTMLParser

import click
import httpx
from mcp_client import call_tools
from release.compare import as_set, shape
from release.stored import TOKENS, WORKSPACE

import rulefold
from rulefold.cli import cli

SAMPLE_VALUES = ("word", "-1", "0", "0.5", "1", "100", "65535", "100000", "2025-01-31")
SCHEMA_PROSE = ("title", "description", "$defs", "$schema", "$id")
# The servers speak plain HTTP, and loading certificates for each client is slow.
NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def commands(command=cli, name="rulefold", parent=None):
    """Each command's flags by their spelling, and its arguments by their position."""
    context = click.Context(command, parent, **command.context_settings)
    parameters = command.get_params(context)
    arguments = [one for one in parameters if isinstance(one, click.Argument)]
    own = {f"argument {number}": _parameter(one, context) for number, one in enumerate(arguments, 1)}
    for option in parameters:
        if isinstance(option, click.Option):
            own |= dict.fromkeys([*option.opts, *option.secondary_opts], _parameter(option, context))
    found = {name: own}
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            found |= commands(command.get_command(context, child), f"{name} {child}", context)
    return found


def _parameter(parameter, context):
    takes_value = not getattr(parameter, "is_flag", False)
    found = {
        "takesValue": takes_value,
        "repeatable": parameter.multiple or parameter.nargs == -1,
        "required": parameter.required,
    }
    if not takes_value:
        return found
    if hasattr(parameter.type, "choices"):
        found["choices"] = as_set(parameter.type.normalize_choice(one, context) for one in parameter.type.choices)
    else:
        accepted = [value for value in SAMPLE_VALUES if _accepts(parameter, value, context)]
        if accepted and "word" not in accepted:  # a number or a date
            found["accepts"] = as_set(accepted)
    # What is promised of --project is that the working folder serves without it, which other tests rely on.
    if (
        isinstance(parameter.default, str | int | float)
        and parameter.default != ""
        and "--project" not in parameter.opts
    ):
        found["default"] = parameter.default
    if parameter.envvar:
        found["variable"] = parameter.envvar
    return found


def _accepts(parameter, value, context):
    try:
        parameter.type.convert(value, parameter, context)
    except click.BadParameter:
        return False
    return True


def python_api():
    found = {}
    for name in rulefold.__all__:
        value = getattr(rulefold, name)
        found[name] = {"call": _signature(value)}
        if inspect.isclass(value):
            for member_name, member in inspect.getmembers(value, inspect.isfunction):
                if not member_name.startswith("_"):
                    found[name][member_name] = _signature(member)
    return found


def _signature(function):
    found = {}
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        has_default = parameter.default is not parameter.empty
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        described = {"kind": parameter.kind.description, "required": not has_default and not is_variadic}
        if parameter.kind is not parameter.KEYWORD_ONLY:
            described["position"] = position
        if has_default:
            described["default"] = repr(parameter.default)
        found[parameter.name] = described
    return found


def plain_schema(schema, document):
    """A JSON Schema without prose or references, whose names are those of internal classes."""
    found = {}
    if "$ref" in schema:
        target = document
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        found = plain_schema(target, document)
    for key, value in schema.items():
        if key == "properties":
            found[key] = {
                name: plain_schema(one, document) | {"required": name in schema.get("required", ())}
                for name, one in value.items()
            }
        elif key in ("anyOf", "oneOf"):
            alternatives = [plain_schema(one, document) for one in value]
            found[key] = {str(one.get("type", "enum")): one for one in alternatives}
        elif key == "enum":
            found[key] = as_set(value)
        elif key in ("items", "additionalProperties") and isinstance(value, dict):
            found[key] = plain_schema(value, document)
        elif key not in ("$ref", "required", *SCHEMA_PROSE):
            found[key] = value
    return found


def file_schemas(project):
    printed = {name: project.run("schema", name).stdout for name in ("settings", "frontmatter", "manifest", "receipt")}
    schemas = {name: json.loads(text) for name, text in printed.items()}
    return {name: plain_schema(schema, schema) for name, schema in schemas.items()}


def json_output(project, command):
    return shape(project.json(*shlex.split(command)))


def mcp(calls):
    tools, answers = call_tools(*calls)
    schemas = {name: json.loads(tool)["inputSchema"] for name, tool in tools.items()}
    return {
        "tools": {name: plain_schema(schema, schema) for name, schema in schemas.items()},
        "answers": [{"isError": is_error, "text": text} for is_error, text in answers],
    }


def hook_reply(project, agent, event):
    fields = dict(event)
    return project.hook(fields.pop("hook_event_name"), agent, **fields)


def client(url, token_name=None):
    headers = {}
    if token_name:
        headers["Authorization"] = f"Bearer {TOKENS[token_name]}"
    return httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=False, verify=NO_CERTIFICATES)


def routes(url):
    with client(url) as http:
        document = http.get("/openapi.json").json()
    found = {}
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            inputs = {
                f"{one['in']} {one['name']}": plain_schema(one["schema"], document)
                | {"required": one.get("required", False)}
                for one in route.get("parameters", ())
            }
            if "requestBody" in route:
                body = route["requestBody"]["content"]["application/json"]["schema"]
                inputs["body"] = plain_schema(body, document) | {"required": True}
            found[f"{method.upper()} {path}"] = inputs
    return found


def http_answer(url, request):
    """The status and shape of the answer to a request, sent as a client of the release sends it."""
    target = httpx.URL(request["target"]).copy_add_param("workspace", WORKSPACE)
    with client(url, request["token"]) as http:
        reply = http.request(request["method"], target, json=request["body"])
    found = {"status": reply.status_code}
    if reply.content:
        found["shape"] = shape(reply.json())
    return found


class Forms(HTMLParser):
    """The forms of a page, by method and action, each with its fields' names and values."""

    def __init__(self, page):
        super().__init__()
        self.found = {}
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self._fields = self.found[f"{given['method'].upper()} {given['action']}"] = {}
        elif tag in ("input", "textarea", "button") and "name" in given:
            self._fields[given["name"]] = given.get("value")


def review_pages(url):
    """The pages for people, which /openapi.json leaves out."""

    def described(reply):
        forms = {action: as_set(fields) for action, fields in Forms(reply.text).found.items()}
        return {"status": reply.status_code, "location": reply.headers.get("location"), "forms": forms}

    with client(url) as http:
        return {
            "GET /": described(http.get("/")),
            "GET /review, signed out": described(http.get("/review")),
            "POST /review/sign-in": described(http.post("/review/sign-in", data={"token": TOKENS["lead"]})),
            "GET /review": described(http.get("/review")),
            "GET /review/P-3": described(http.get("/review/P-3")),
        }
