"""Have Inspect write logs into a folder, and print the scores that it gives them. It needs no network."""

import json
import sys

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import match
from inspect_ai.solver import solver

TASKS = {"sums": 12, "more_sums": 8}


def model(name, wrong_every):
    asked = {}

    def answer(messages, *_):
        question = messages[-1].text
        asked[question] = attempt = asked.get(question, 0) + 1
        number = int(question.split()[1])
        output = ModelOutput.from_content(
            name, "none" if (number + attempt) % wrong_every == 0 else str(2 * number)
        )
        # Without a count of tokens, the mock would download a tokenizer to make one.
        output.usage = ModelUsage(input_tokens=5, output_tokens=number, total_tokens=5 + number)
        return output

    return get_model(f"mockllm/{name}", custom_outputs=answer, memoize=False)


@solver
def answering(failing):
    async def solve(state, generate):
        if state.sample_id == failing:
            raise RuntimeError("The sandbox is gone.")
        return await generate(state)

    return solve


def run(folder, name, wrong_every, tasks, failing=None, **options):
    def task(title):
        samples = [
            Sample(f"{title} {n} twice?", target=str(2 * n), metadata={"odd": n % 2})
            for n in range(TASKS[title])
        ]
        return Task(samples, solver=answering(failing), scorer=match(), name=title)

    options |= {"log_dir": f"{sys.argv[1]}/{folder}", "display": "none", "max_samples": 1}
    logs = eval(list(map(task, tasks)), model(name, wrong_every), **options)
    return {log.eval.task: log.results and log.results.scores[0].metrics["accuracy"].value for log in logs}


print(
    json.dumps(
        {
            "base": run("base", "base", 2, TASKS, epochs=3),
            "tuned": run("tuned", "tuned", 5, TASKS, epochs=3, log_format="json"),
            "errored": run("errored", "tuned", 5, ["sums"], failing=3, fail_on_error=False),
            "failed": run("failed", "tuned", 5, ["sums"], failing=9),
        }
    )
)
