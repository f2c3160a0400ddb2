import random

from solvable.pool.jobs import Demand
from solvable.pool.local import Packer


def test_memory_bounds_the_jobs_as_cores_do():
    packer = Packer(range(8), 3000)
    assert [bool(packer.claim(Demand(1, 1000, False))) for _ in range(4)] == [True] * 3 + [False]


def test_fractions_share_a_core_and_leave_the_other_whole():
    packer = Packer([4, 5], 1000)
    slots = [packer.claim(Demand(0.5, 1, False)) for _ in range(2)]
    assert [slot.cores for slot in (*slots, packer.claim(Demand(0.5, 1, True)))] == [
        (4,),
        (4,),
        (5,),
    ]
    assert packer.claim(Demand(0.1, 1, False)) is None


def test_a_job_larger_than_the_machine_gets_all_of_it():
    assert Packer([0, 1], 1000).claim(Demand(64, 99_000, False)).cores == (0, 1)


def test_a_timed_job_never_shares_a_core():
    draw, packer, held = random.Random(0), Packer(range(4), 8000), []
    for _ in range(2000):
        demand = Demand(draw.choice([0.25, 1, 1.5, 3]), draw.randint(1, 3000), draw.random() < 0.3)
        if slot := packer.claim(demand):
            held.append((demand, slot))
        elif held:
            packer.release(held.pop(draw.randrange(len(held)))[1])
        cores = [core for _, slot in held for core in slot.cores]
        assert all(cores.count(c) == 1 for d, slot in held if d.exclusive for c in slot.cores)
        assert sum(d.cpus for d, _ in held) <= 4 and sum(d.memory_mb for d, _ in held) <= 8000
