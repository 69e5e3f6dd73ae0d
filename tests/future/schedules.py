"""Run seeded schedules with `toolbox.call` and with its twin, and compare what happens.

The loop's clock counts its turns, so a schedule has one outcome.
"""

import asyncio
import functools
import random

import toolbox


async def twin(function):
    return await asyncio.ensure_future(function())


async def turns(count):
    for _ in range(count):
        await asyncio.sleep(0)


async def plain(queue, note):
    return await queue.get()


async def tidy(queue, note):
    try:
        return await queue.get()
    finally:
        note("tidying")
        await turns(3)
        note("tidied")


async def stubborn(queue, note):
    try:
        return await queue.get()
    except asyncio.CancelledError as error:
        note(f"caught {error.args}")
        await turns(1)
        return "gave up"


async def careless(queue, note):
    try:
        return await queue.get()
    finally:
        raise KeyError("in finally")


async def impatient(queue, note):
    return await asyncio.wait_for(queue.get(), 4)


async def quick(queue, note):
    return "at once"


def play(seed, call):
    """Give the events of each job with their turns, and the items that nobody took."""
    choose, events, clock, made, left = random.Random(seed), {}, [0], [], []

    async def job(queue, note, function, limit):
        try:
            note(f"got {await asyncio.wait_for(function(), limit)}")
        except BaseException as error:
            note(f"raised {type(error).__name__}")

    def start(queue, name):
        def note(event):
            events.setdefault(name, []).append((clock[0], event))

        worker = choose.choice([plain, tidy, stubborn, careless, impatient, quick])
        function = functools.partial(worker, queue, note)
        for _ in range(choose.randint(1, 3)):
            function = functools.partial(call, function)
        limit = choose.choice([None, None, 1, 2, 3, 5, 8])
        return asyncio.ensure_future(job(queue, note, function, limit))

    def make_task(loop, coroutine, **options):
        made.append(asyncio.Task(coroutine, loop=loop, **options))
        return made[-1]

    def tasks_left(_loop):
        """Stand for the set in whose order `asyncio.run` cancels the tasks."""
        tasks = [task for task in made if not task.done()]
        return choose.sample(tasks, len(tasks))

    async def main():
        loop, queue, tasks = asyncio.get_running_loop(), asyncio.Queue(), []
        loop.time = lambda: clock[0]
        loop.set_task_factory(make_task)
        # `asyncio.run` reports the inner tasks that fail as it ends. Rust takes their errors.
        loop.set_exception_handler(lambda *_: None)
        left.append(queue)
        for step in range(choose.randint(5, 60)):
            action = choose.random()
            if action < 0.2:
                tasks.append(start(queue, step))
            elif action < 0.35 and tasks:
                choose.choice(tasks[-3:]).cancel()
            elif action < 0.5:
                queue.put_nowait(step)
            else:
                clock[0] += 1
                await turns(1)
        return tasks

    asyncio.tasks.all_tasks = tasks_left
    asyncio.run(main())
    return events, [left[0].get_nowait() for _ in range(left[0].qsize())]


seen = set()
for seed in range(150):
    expected, got = play(seed, twin), play(seed, toolbox.call)
    assert got == expected, f"seed {seed}:\n{got}\n{expected}"
    seen.update(event for events in got[0].values() for _, event in events)
endings = {"got gave up", "tidied", "raised KeyError", "raised TimeoutError"}
assert seen >= {*endings, "raised CancelledError"}, seen
