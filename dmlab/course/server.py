"""What the JupyterLab extension in jupyter/ asks of the server: its words, and the student's progress.

Every Jupyter server of this environment imports this module, so whatever is slow to import waits for a request.
"""

import asyncio
import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado.web import HTTPError, authenticated

from dmlab.locale import LANGUAGES, SOURCE_LANGUAGE, _, language, speaking

STARTED = "DMLAB_STARTED"  # set by `dmlab start`, whose users want their progress in view


def words() -> dict[str, Any]:
    return {
        "language": language(),
        "asleep": _("Your work is still here, but Python has started afresh: sliders and checks must run again."),
        "wake": _("Pick up where I left off"),
        "stopped": _("A cell stopped with an error, so those after it were not run."),
        "continue": _("Run the other cells"),
        "waking": _("Your cells are running again. If one never ends, skip it and the others will follow."),
        "skip": _("Skip this cell"),
        "failed": _("Your notebook is running again, but a cell stopped with an error or was skipped."),
        "missing": _("That chapter is not in your folder. It may come with a later handout."),
        "show": _("Show me that cell"),
    }


def progress(folder: Path) -> dict[str, Any]:
    from dmlab.course.progress import progress_in

    chapters = [
        {
            "file": chapter.file,
            "title": chapter.title,
            "state": chapter.state,
            "share": chapter.earned / chapter.total if chapter.is_begun and chapter.total else None,
        }
        for chapter in progress_in(folder)
    ]
    note = _("These are the points of your checks, as last saved.")
    return {"title": _("My progress"), "note": note, "chapters": chapters, "isWanted": STARTED in os.environ}


class _Handler(APIHandler):
    auth_resource = "contents"

    def in_language(self) -> AbstractContextManager[None]:
        code = self.get_argument("language", SOURCE_LANGUAGE)
        return speaking(code if code in LANGUAGES else SOURCE_LANGUAGE)

    @authenticated
    @authorized
    async def get(self, topic: str) -> None:
        root = Path(os.path.abspath(self.contents_manager.root_dir))
        folder = Path(os.path.abspath(root / self.get_argument("folder", "", strip=False)))
        if not folder.is_relative_to(root):
            raise HTTPError(404)
        with self.in_language():
            answer = await (asyncio.to_thread(words) if topic == "words" else asyncio.to_thread(progress, folder))
        await self.finish(answer)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    server.web_app.add_handlers(".*$", [(url_path_join(server.base_url, "dmlab", "(words|progress)"), _Handler)])
