"""`context.ask`. An evaluation that lacks answers comes to a stop, and is run again once there are some."""

from __future__ import annotations

import asyncio
import json

from ramify.host import Host, plain

# Other tasks get this long to add their questions. One that is later only waits for the next run.
GATHER_SECONDS = 0.02

questions: dict[str, None] = {}


async def answer(host: Host, prompt: object) -> str:
    answers: dict[str, str] | None = host.setup.get("answers")
    if answers is None:
        raise RuntimeError('context.ask() needs a limit in problem.yaml, such as "ask: { calls: 50 }".')
    question = json.dumps(plain(prompt))
    if question not in answers:
        questions[question] = None
        count = 0
        while count < len(questions):
            count = len(questions)
            await asyncio.sleep(GATHER_SECONDS)
        host.finish(questions=list(questions))
    return answers[question]
