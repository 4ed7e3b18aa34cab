import pytest

from dmlab.grading.run import pool
from dmlab.grading.run.sandbox import Sandbox


@pytest.fixture(scope="module")
def shared_runner():
    """Starting the runner is most of the time that a tiny class takes, so a module's tests may share one."""
    made = {}

    class Shared(Sandbox):
        def close(self):
            pass

    def sandbox(*arguments):
        if repr(arguments) not in made:
            made[repr(arguments)] = Shared(*arguments)
        return made[repr(arguments)]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "Sandbox", sandbox)
        patch.setattr("dmlab.grading.grade.default_jobs", lambda limits: 1)
        yield
    for shared in made.values():
        Sandbox.close(shared)
