"""Lists what reprokit offers to programs. `python tests/project/interface.py` prints the record of a release."""

import dataclasses
import importlib
import inspect
import json
import pkgutil
import typing

import typer
from pydantic import BaseModel

import reprokit.bundle
from reprokit import api, errors
from reprokit.cli import application

# What the API's `**options` and its results are made of.
DATA_CLASSES = {
    "capture options": "reprokit.capture.request.CaptureOptions",
    "replay options": "reprokit.replay.job.ReplayOptions",
    "bisect options": "reprokit.bisect.job.BisectOptions",
    "captured": "reprokit.capture.recording.Captured",
    "extracted": "reprokit.replay.extraction.Extracted",
    "issue": "reprokit.report.issue.Issue",
    "triage status": "reprokit.triage.status.Status",
}


def _commands(command, path="reprokit"):
    for position in range(sum(p.param_type_name == "argument" for p in command.params)):
        yield f"{path} argument {position}"
    for param in (p for p in command.params if p.param_type_name == "option"):
        yield from (f"{path} {flag}" for flag in (*param.opts, *param.secondary_opts))
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{path} {name}")


def _functions():
    for name in api.__all__:
        for position, param in enumerate(inspect.signature(getattr(api, name)).parameters.values()):
            yield f"api.{name} takes {param.name}"
            if param.kind == param.POSITIONAL_OR_KEYWORD:
                yield f"api.{name} takes {param.name} at {position}"
            if param.default is not param.empty:
                yield f"api.{name} may omit {param.name}"
    for name, error in inspect.getmembers(errors, inspect.isclass):
        yield f"errors.{name}({error.__base__.__name__}) exits {error.exit_status}"
    for label, path in DATA_CLASSES.items():
        module, _, name = path.rpartition(".")
        for field in dataclasses.fields(getattr(importlib.import_module(module), name)):
            yield f"{label}: {field.name}"


def _literals(annotation):
    if typing.get_origin(annotation) is typing.Literal:
        return list(typing.get_args(annotation))
    return [value for inner in typing.get_args(annotation) for value in _literals(inner)]


def _models():
    for found in pkgutil.iter_modules(reprokit.bundle.__path__, "reprokit.bundle."):
        for name, model in inspect.getmembers(importlib.import_module(found.name), inspect.isclass):
            if issubclass(model, BaseModel) and model.__module__ == found.name:
                for attribute, field in model.model_fields.items():
                    start = f"{found.name}.{name}.{attribute}"
                    yield f"{start} as {field.alias or attribute}"
                    yield from [] if field.is_required() else [f"{start} is optional"]
                    yield from (f"{start} may be {value}" for value in _literals(field.annotation))


def offered():
    return sorted({*_commands(typer.main.get_command(application())), *_functions(), *_models()})


if __name__ == "__main__":
    print(json.dumps(offered(), indent=0))
