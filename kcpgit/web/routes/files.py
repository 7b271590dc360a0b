"""A memory file or a page as plain text."""

from typing import Any

from starlette.responses import Response

from kcpgit.errors import KcpgitError
from kcpgit.memory.merge.edits import EditConflictError
from kcpgit.web.backend import Backend
from kcpgit.web.inputs import ApiCall
from kcpgit.web.replies import JsonReply, settled_json


def show(backend: Backend, call: ApiCall) -> dict[str, str]:
    return {"path": call.name, "text": backend.store.file_text(call.name)}


def save(backend: Backend, call: ApiCall) -> Response:
    fields = call.fields({"text": str, "base": str})
    if fields.keys() != {"text", "base"}:
        raise KcpgitError("A field is missing; send the new `text`, and as `base` the text that you read.")
    try:
        return JsonReply(settled_json(backend, backend.store.save_file(call.name, **fields)))
    except EditConflictError as error:
        facts = {"current": {"path": call.name, "text": error.current}, "ours": error.ours, "theirs": error.theirs}
        return JsonReply({"error": str(error), **facts}, 409)


def delete(backend: Backend, call: ApiCall) -> dict[str, Any]:
    return settled_json(backend, backend.store.delete_file(call.name))
