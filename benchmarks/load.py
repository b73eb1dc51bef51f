"""Many passes from many people, on PostgreSQL, Redis and Celery, all on loopback.

    python -m benchmarks.load [--passes N] [--users N] [--delay SECONDS] [--seed N]

Each pass is one call to a scripted model that answers after a fixed delay. The people ask through
the API, all at once. The same load is run with one worker, with two, and with two that are killed
at random and replaced. A run lasts from the first request to the last pass's end, with the workers
already warm. What the concurrency allows is a call in every slot all the time. Exits with 1 if a
target is missed, or anything is lost or duplicated.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.held_reviewer import SHORT, HeldReviewer, answer_to
from tests.support.installation import PATIENCE, Installation, eventually
from tests.support.long_texts import prose
from tests.support.office import Office
from tests.support.scripted_model import ScriptedModel
from tests.support.servers import Postgres

SLOTS = 4  # A worker's default.
LEAST_SHARE, LEAST_GAIN = 0.8, 1.7
WORDS = 500
# Seconds. A new worker needs about five before its first call.
BETWEEN_KILLS, LEASE = (4, 12), 6


class Load:
    def __init__(self, office, model, options):
        self.office, self.model, self.options = office, model, options
        self.draw = random.Random(options.seed)
        self.asked = []  # When each prompt reached the model.
        self.documents = self.kills = 0

    def warm_up(self):
        """Until every slot has a call under way, and so every worker has loaded litellm."""
        held, slots = HeldReviewer(self.model), SLOTS * len(self.office.installation.workers)
        held.allow(0)
        self._ask(self._add(slots))
        held.wait_until_holding(slots)
        held.allow()
        eventually(lambda: not self.office.in_hand())
        self.model.respond_with(self._answer)

    def run(self, *, killing=False):
        """Passes a second."""
        documents = self._add(self.options.passes)
        began = next_kill = time.time()
        deadline = began + PATIENCE + len(documents) * self.options.delay
        with ThreadPoolExecutor(1) as background:
            asking = background.submit(self._ask, documents)
            while not asking.done() or self.office.in_hand():
                if time.time() > deadline:
                    sys.exit(f"{self.office.in_hand()} passes never ended.")
                time.sleep(0.5)
                if killing and time.time() > next_kill:
                    self._kill_a_worker()
                    next_kill = time.time() + self.draw.uniform(*BETWEEN_KILLS)
            asking.result()
        return len(documents) / (max(self.office.column("pass", "finished")).timestamp() - began)

    def harm(self):
        """Over all the runs. `settled` also checks the audit trail."""
        office = self.office
        saved = dict(office.rows("SELECT prompt, created FROM reviewapp_call"))
        found = Counter(office.column("sighting", "review_pass_id", "look_id IS NOT NULL"))
        return {
            "passes not done": self.documents - office.settled().count("done"),
            "findings lost": self.documents - len(found),
            "findings duplicated": found.total() - len(found),
            "calls repeated after their reply was saved": sum(
                prompt in saved and when > saved[prompt].timestamp() for prompt, when in self.asked
            ),
        }

    def _answer(self, prompt):
        self.asked.append((prompt, time.time()))
        time.sleep(self.options.delay)
        return answer_to(prompt)

    def _add(self, count):
        first, self.documents = self.documents, self.documents + count
        return [
            self.office.add(f"Paper {n}", f"{SHORT}\n{prose(WORDS, n)}", n % self.options.users)
            for n in range(first, self.documents)
        ]

    def _ask(self, documents):
        def ask(person):
            for document in documents[person :: self.options.users]:
                self.office.post(f"{document}/passes", person, reviewers=["scripted"])

        with ThreadPoolExecutor(self.options.users) as people:
            list(people.map(ask, range(self.options.users)))

    def _kill_a_worker(self):
        installation = self.office.installation
        installation.workers.pop(self.draw.randrange(len(installation.workers))).kill()
        installation.add_worker()
        self.kills += 1


def measure(load):
    rates, is_met = [], True
    for workers in (1, 2):
        if workers > 1:
            load.office.installation.add_worker()
        load.warm_up()
        rates.append(load.run())
        share = rates[-1] / (workers * SLOTS / load.options.delay)
        is_met &= share >= LEAST_SHARE
        print(
            f"{workers} x {SLOTS} slots: {rates[-1]:.2f} passes a second, "
            f"{share:.0%} of what they allow (target {LEAST_SHARE:.0%})"
        )
    gain = rates[1] / rates[0]
    print(f"two workers against one: {gain:.2f} (target {LEAST_GAIN})")
    rate = load.run(killing=True)
    resumed = load.office.count("pass", "attempts > 1")
    print(f"with {load.kills} kills: {rate:.2f} passes a second, and {resumed} taken up again")
    harm = load.harm()
    for what, count in harm.items():
        print(f"{what}: {count}")
    return is_met and gain >= LEAST_GAIN and not any(harm.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--passes", type=int, default=200)
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--delay", type=float, default=2.0)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedModel() as model,
        Postgres() as postgres,
        Installation(Path(folder), postgres) as installation,
    ):
        # The model stands in for a hosted one, so the slots set the pace.
        installation.env["STET_PARALLEL_LOCAL_CALLS"] = str(2 * SLOTS)
        installation.env["STET_LEASE_SECONDS"] = str(LEASE)
        office = Office(installation, model, teams=[options.users])
        installation.serve()
        return int(not measure(Load(office, model, options)))


if __name__ == "__main__":
    sys.exit(main())
